package org.exempla;

import java.util.List;

/** What a search for a formula found. */
public final class Fit {
    private final List<Formula> formulas;
    private final int chosen;
    private final boolean exact;
    private final boolean explainsNothing;
    private final int[] outliers;
    private final List<Constant> constants;
    private final Effort effort;

    Fit(Reply reply) {
        formulas = reply.list(Formula::new);
        chosen = reply.integer();
        exact = reply.flag();
        explainsNothing = reply.flag();
        outliers = reply.integers();
        constants = reply.list(Constant::new);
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

    /** {@return whether the best formula leaves nothing but floating-point rounding on every row, beyond chance} */
    public boolean isExact() {
        return exact;
    }

    /** {@return whether the targets vary, and their mean predicts them as well as the best formula} */
    public boolean explainsNothing() {
        return explainsNothing;
    }

    /** {@return the indices, from 0, of the rows that were left out} */
    public int[] outliers() {
        return outliers.clone();
    }

    /** {@return the constants of {@linkplain FitOptions#withForm the form}, in the order of their first use} */
    public List<Constant> constants() {
        return constants;
    }

    /** {@return how the search went} */
    public Effort effort() {
        return effort;
    }

    /** A fitted constant of a form. */
    public static final class Constant {
        private final String name;
        private final double value;
        private final double uncertainty;

        private Constant(Reply reply) {
            name = reply.text();
            value = reply.real();
            uncertainty = reply.real();
        }

        /** {@return its name in the form} */
        public String name() {
            return name;
        }

        /** {@return its value} */
        public double value() {
            return value;
        }

        /** {@return its standard error, which is infinite if the table does not determine every constant} */
        public double uncertainty() {
            return uncertainty;
        }

        @Override
        public String toString() {
            return name + " = " + value + " +- " + uncertainty;
        }
    }
}
