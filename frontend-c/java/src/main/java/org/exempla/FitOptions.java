package org.exempla;

import java.util.Objects;

/** What kind of formula to look for. Options never change: each {@code with} method gives new ones. */
public final class FitOptions {
    private final String operators;
    private final boolean single;
    private final boolean keepOutliers;
    private final String form;

    private FitOptions(String operators, boolean single, boolean keepOutliers, String form) {
        this.operators = operators;
        this.single = single;
        this.keepOutliers = keepOutliers;
        this.form = form;
    }

    /** {@return every operator, in double precision} */
    public static FitOptions defaults() {
        return new FitOptions(null, false, false, null);
    }

    /**
     * {@return options that allow only some operators}
     *
     * @param operators some of {@code + - * / ^ sqrt exp log sin cos tan asin acos atan tanh abs min max}
     */
    public FitOptions withOperators(String operators) {
        return new FitOptions(Objects.requireNonNull(operators), single, keepOutliers, form);
    }

    /** {@return options under which source code computes in {@code float}, and errors are those of that code} */
    public FitOptions withSinglePrecision() {
        return new FitOptions(operators, true, keepOutliers, form);
    }

    /** {@return options under which every row counts, however far it lies from the rest} */
    public FitOptions withOutliersKept() {
        return new FitOptions(operators, single, true, form);
    }

    /**
     * {@return options that fit the constants of one formula, which need no starting values}
     *
     * @param form such as {@code a * exp(b * x) + c}, where each name that is not an input's is a constant
     */
    public FitOptions withForm(String form) {
        return new FitOptions(operators, single, keepOutliers, Objects.requireNonNull(form));
    }

    void writeTo(Request request) {
        request.optional(operators, Request::text).flag(single).flag(keepOutliers).optional(form, Request::text);
    }
}
