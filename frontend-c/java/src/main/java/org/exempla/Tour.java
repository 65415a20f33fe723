package org.exempla;

/** A round trip or a path. */
public final class Tour {
    private final int[] order;
    private final double length;
    private final Effort effort;

    Tour(Reply reply) {
        order = reply.integers();
        length = reply.real();
        effort = Effort.read(reply);
    }

    /** {@return every city's index once, in the order of travel} */
    public int[] order() {
        return order.clone();
    }

    /** {@return the length, with the way home if it is a round trip} */
    public double length() {
        return length;
    }

    /** {@return how the search went} */
    public Effort effort() {
        return effort;
    }
}
