package org.exempla;

/** A round trip. */
public final class Tour {
    private final int[] order;
    private final double length;
    private final Effort effort;

    Tour(Reply reply) {
        order = reply.integers();
        length = reply.real();
        effort = Effort.read(reply);
    }

    /** {@return every city's index once, starting from 0} */
    public int[] order() {
        return order.clone();
    }

    /** {@return the length, the way home included} */
    public double length() {
        return length;
    }

    /** {@return how the search went} */
    public Effort effort() {
        return effort;
    }
}
