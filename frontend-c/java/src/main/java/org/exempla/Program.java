package org.exempla;

import java.util.List;
import java.util.Objects;

/**
 * A function that can be run, printed as source, and saved as its {@linkplain #toString text}. It never changes
 * and needs no closing.
 *
 * <p>Running interprets the program. For a hot loop, compile its source.
 */
public final class Program {
    private final String text;
    private final long stepLimit;
    /** Most programs are only printed, so this is made on the first run. */
    private volatile Handle handle;

    private Program(String text, long stepLimit) {
        this.text = text;
        this.stepLimit = stepLimit;
    }

    /**
     * Loads a program that {@link #toString} or {@code exempla synth --emit program} gave, or that was typed.
     *
     * @param text the program
     * @return the program
     * @throws ExemplaException naming the first line with a mistake
     */
    public static Program parse(String text) {
        return load(text, null);
    }

    /**
     * Loads a program that {@link #toBytes}, the C library or a device saved.
     *
     * @param record the bytes, which may go on after the record
     * @return the program
     * @throws ExemplaException if the record is cut, damaged or of a later version
     */
    public static Program fromBytes(byte[] record) {
        return read(Native.call(new Request(Native.Operation.DECODE_PROGRAM).bytes(record)));
    }

    /** {@return the program as a short record with a version and a checksum, which firmware can load} */
    public byte[] toBytes() {
        return Native.call(new Request(Native.Operation.ENCODE_PROGRAM).text(text)).bytes();
    }

    /**
     * {@return the same function with declared types} Its text and its source have them, and running it converts
     * the inputs and the result as its source does.
     *
     * @param types as {@link SourceOptions#withTypes} takes them
     * @throws ExemplaException if they do not suit the function
     */
    public Program withTypes(String types) {
        return load(text, Objects.requireNonNull(types)).withStepLimit(stepLimit);
    }

    /**
     * {@return the same function, whose runs fail after so many steps} A step is one line of its text, and takes a few
     * nanoseconds. There is no limit by default, and saving does not keep one.
     *
     * @param steps at least 1
     */
    public Program withStepLimit(long steps) {
        if (steps < 1) {
            throw ExemplaException.badInput("the step limit must be at least 1, and is " + steps);
        }
        Program limited = new Program(text, steps);
        limited.handle = handle;
        return limited;
    }

    /**
     * {@return the result for some inputs}
     *
     * @param inputs one for each parameter, as {@link Value#of} takes them
     * @throws ExemplaException if they differ from the parameters in number or type, the step limit is passed, or
     *     this thread is interrupted during a long run
     */
    public Value apply(Object... inputs) {
        if (handle == null) {
            handle = parse(text).handle;
        }
        List<Value> values = Value.listOf(inputs);
        return Value.read(handle.call(
                Native.Operation.RUN_PROGRAM,
                request -> request.wide(stepLimit).list(values, Request::value),
                Thread.currentThread()::isInterrupted));
    }

    /**
     * {@return the result of a function that gives a number}
     *
     * @param inputs as for {@link #apply}
     */
    public int applyAsInt(Object... inputs) {
        return apply(inputs).asInt();
    }

    /**
     * {@return the result of a function that gives an array}
     *
     * @param inputs as for {@link #apply}
     */
    public int[] applyAsArray(Object... inputs) {
        return apply(inputs).asArray();
    }

    /**
     * {@return the result of a function that gives a yes or no}
     *
     * @param inputs as for {@link #apply}
     */
    public boolean test(Object... inputs) {
        return apply(inputs).asBoolean();
    }

    /** {@return a Java class with the function as a static method, which does not need Exempla} */
    public String source() {
        return source(SourceOptions.java());
    }

    /**
     * {@return a source file with the function}
     *
     * @param options the language, names and types
     * @throws ExemplaException if the types do not suit the function
     */
    public String source(SourceOptions options) {
        return print(options, Hints.none(), null, false);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Program program && text.equals(program.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    /** {@return the program's text, which {@link #parse} reads} */
    @Override
    public String toString() {
        return text;
    }

    private static Program load(String text, String types) {
        Request request = new Request(Native.Operation.LOAD_PROGRAM).text(text).optional(types, Request::text);
        Reply reply = Native.call(request);
        Program program = read(reply);
        program.handle = new Handle(reply.wide());
        return program;
    }

    static Program read(Reply reply) {
        return new Program(reply.text(), Long.MAX_VALUE);
    }

    String print(SourceOptions options, Hints hints, Examples examples, boolean asTest) {
        Request request = new Request(Native.Operation.PRINT_PROGRAM).text(text);
        options.writeTo(request);
        hints.writeOperatorsTo(request);
        request.optional(examples, (to, given) -> given.writeTo(to)).flag(asTest);
        return Native.call(request).text();
    }
}
