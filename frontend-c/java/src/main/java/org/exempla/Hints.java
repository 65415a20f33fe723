package org.exempla;

import java.util.Objects;

/** What is known of a function beyond its examples. Hints never change: each {@code with} method gives new ones. */
public final class Hints {
    private static final Hints NONE = new Hints("", null, new int[0], 0, null, null);

    private final String forbidden;
    private final String allowed;
    private final int[] constants;
    private final int misses;
    private final String sketch;
    private final String library;

    private Hints(String forbidden, String allowed, int[] constants, int misses, String sketch, String library) {
        this.forbidden = forbidden;
        this.allowed = allowed;
        this.constants = constants;
        this.misses = misses;
        this.sketch = sketch;
        this.library = library;
    }

    /** {@return hints that say nothing} */
    public static Hints none() {
        return NONE;
    }

    /**
     * {@return hints under which the answer and its source do without some operators}
     *
     * @param operators symbols or names between spaces or commas, such as {@code "/ %"} or {@code "div,mod"}
     */
    public Hints withForbidden(String operators) {
        return new Hints(Objects.requireNonNull(operators), allowed, constants, misses, sketch, library);
    }

    /**
     * {@return hints under which the answer uses only some operators} Comparisons are always allowed.
     *
     * @param operators as for {@link #withForbidden}
     */
    public Hints withAllowed(String operators) {
        return new Hints(forbidden, Objects.requireNonNull(operators), constants, misses, sketch, library);
    }

    /**
     * {@return hints that suggest constants}
     *
     * @param constants up to eight that the answer is likely to use
     */
    public Hints withConstants(int... constants) {
        return new Hints(forbidden, allowed, constants.clone(), misses, sketch, library);
    }

    /**
     * {@return hints under which the answer may miss some examples, if that makes it much simpler}
     *
     * @param count the most that it may miss
     */
    public Hints withAllowedMisses(int count) {
        if (count < 0) {
            throw ExemplaException.badInput("the number of allowed misses is negative: " + count);
        }
        return new Hints(forbidden, allowed, constants, count, sketch, library);
    }

    /**
     * {@return hints under which the search only fills the holes of a program} Its names replace the examples'.
     *
     * @param program text with {@code ??} for a constant, {@code ?} for a value or a condition, {@code ?op} and
     *     {@code ?cmp} for operators, and {@code ...} for a line
     */
    public Hints withSketch(String program) {
        return new Hints(forbidden, allowed, constants, misses, Objects.requireNonNull(program), library);
    }

    /**
     * {@return hints under which the answer and the sketch may call your own functions, beside the standard ones}
     *
     * @param functions their text in Exempla's language, each starting with {@code fn}
     */
    public Hints withLibrary(String functions) {
        return new Hints(forbidden, allowed, constants, misses, sketch, Objects.requireNonNull(functions));
    }

    void writeOperatorsTo(Request request) {
        request.text(forbidden).optional(allowed, Request::text);
    }

    void writeTo(Request request) {
        writeOperatorsTo(request);
        request.integers(constants).integer(misses).optional(library, Request::text).optional(sketch, Request::text);
    }
}
