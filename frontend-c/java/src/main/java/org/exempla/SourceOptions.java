package org.exempla;

import java.util.Objects;

/**
 * How to print a program or a formula. Any text is made a valid name. Options never change: each {@code with}
 * method gives new ones.
 */
public final class SourceOptions {
    private final String language;
    private final String name;
    private final String packageName;
    private final String className;
    private final String types;

    private SourceOptions(String language, String name, String packageName, String className, String types) {
        this.language = language;
        this.name = Objects.requireNonNull(name);
        this.packageName = Objects.requireNonNull(packageName);
        this.className = Objects.requireNonNull(className);
        this.types = types;
    }

    /** {@return options for one Java class} */
    public static SourceOptions java() {
        return new SourceOptions("JAVA", "", "", "", null);
    }

    /** {@return options for one C99 file} */
    public static SourceOptions c() {
        return new SourceOptions("C", "", "", "", null);
    }

    /** {@return options for one Rust function} */
    public static SourceOptions rust() {
        return new SourceOptions("RUST", "", "", "", null);
    }

    /** {@return options for one Python module} */
    public static SourceOptions python() {
        return new SourceOptions("PYTHON", "", "", "", null);
    }

    /**
     * {@return options that name the function}
     *
     * @param name in place of the program's own, or {@code f}
     */
    public SourceOptions withName(String name) {
        return new SourceOptions(language, name, packageName, className, types);
    }

    /**
     * {@return options that put Java code in a package, and make it public}
     *
     * @param packageName such as {@code com.example.frames}
     */
    public SourceOptions withPackage(String packageName) {
        return new SourceOptions(language, name, packageName, className, types);
    }

    /**
     * {@return options that name the class of Java code, and make it public}
     *
     * @param className in place of the function's name in camel case
     */
    public SourceOptions withClass(String className) {
        return new SourceOptions(language, name, packageName, className, types);
    }

    /**
     * {@return options that declare the types of a program's parameters and result}
     *
     * @param types such as {@code "u8[],u16"}, from {@code i8 u8 i16 u16 i32 u32 bool}; the result comes last
     */
    public SourceOptions withTypes(String types) {
        return new SourceOptions(language, name, packageName, className, Objects.requireNonNull(types));
    }

    void writeTo(Request request) {
        request.text(language).text(name).text(packageName).text(className).optional(types, Request::text);
    }
}
