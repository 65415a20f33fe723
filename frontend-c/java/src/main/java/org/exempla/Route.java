package org.exempla;

/** Where a tour starts and ends. Cities are given by their indices, from 0. */
public final class Route {
    private final Integer start;
    private final Integer end;
    private final boolean open;

    private Route(Integer start, Integer end, boolean open) {
        this.start = start;
        this.end = end;
        this.open = open;
    }

    /**
     * {@return a tour that returns to its start}
     *
     * @param start the city that is listed first
     */
    public static Route roundTrip(int start) {
        return new Route(index(start), null, false);
    }

    /** {@return a tour that does not return, between whichever two cities make it shortest} */
    public static Route path() {
        return new Route(null, null, true);
    }

    /**
     * {@return a path between two cities, or a round trip if they are the same}
     *
     * @param start the first city
     * @param end the last city
     */
    public static Route path(int start, int end) {
        return new Route(index(start), index(end), true);
    }

    /**
     * {@return a path that ends wherever makes it shortest}
     *
     * @param start the first city
     */
    public static Route pathFrom(int start) {
        return new Route(index(start), null, true);
    }

    /**
     * {@return a path that starts wherever makes it shortest}
     *
     * @param end the last city
     */
    public static Route pathTo(int end) {
        return new Route(null, index(end), true);
    }

    void writeTo(Request request) {
        request.optional(start, Request::integer).optional(end, Request::integer).flag(open);
    }

    private static int index(int city) {
        if (city < 0) {
            throw ExemplaException.badInput("a city's index is " + city + ", which is below 0");
        }
        return city;
    }
}
