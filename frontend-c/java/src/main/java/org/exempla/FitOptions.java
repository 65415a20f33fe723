package org.exempla;

import java.util.Objects;

/** What kind of formula to look for. Options never change: each {@code with} method gives new ones. */
public final class FitOptions {
    private final String operators;
    private final boolean single;

    private FitOptions(String operators, boolean single) {
        this.operators = operators;
        this.single = single;
    }

    /** {@return every operator, in double precision} */
    public static FitOptions defaults() {
        return new FitOptions(null, false);
    }

    /**
     * {@return options that allow only some operators}
     *
     * @param operators some of {@code + - * / ^ sqrt exp log sin cos tanh abs}
     */
    public FitOptions withOperators(String operators) {
        return new FitOptions(Objects.requireNonNull(operators), single);
    }

    /** {@return options under which source code computes in {@code float}, and errors are those of that code} */
    public FitOptions withSinglePrecision() {
        return new FitOptions(operators, true);
    }

    void writeTo(Request request) {
        request.optional(operators, Request::text).flag(single);
    }
}
