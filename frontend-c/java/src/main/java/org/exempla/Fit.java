package org.exempla;

import java.util.List;

/** What a search for a formula found. */
public final class Fit {
    private final List<Formula> formulas;
    private final int chosen;
    private final boolean exact;
    private final Effort effort;

    Fit(Reply reply) {
        formulas = reply.list(Formula::new);
        chosen = reply.integer();
        exact = reply.flag();
        effort = Effort.read(reply);
    }

    /** {@return the formula that best trades size for error} */
    public Formula best() {
        return formulas.get(chosen);
    }

    /** {@return the best formula and its neighbours, from the smallest to the most exact} */
    public List<Formula> formulas() {
        return formulas;
    }

    /** {@return whether the best formula leaves nothing but floating-point rounding} */
    public boolean isExact() {
        return exact;
    }

    /** {@return how the search went} */
    public Effort effort() {
        return effort;
    }
}
