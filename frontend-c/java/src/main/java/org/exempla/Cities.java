package org.exempla;

import java.util.function.Consumer;

/** The places of a tour. They are copied, and never change. */
public final class Cities {
    private static final int AXES = 3;

    private final Consumer<Request> writer;

    private Cities(Consumer<Request> writer) {
        this.writer = writer;
    }

    /**
     * {@return cities with straight lines between them}
     *
     * @param points for each city, x and y, and optionally z
     */
    public static Cities onPlane(double[][] points) {
        return at("PLANE", points, points.length > 0 && points[0].length == AXES ? AXES : 2);
    }

    /**
     * {@return cities with great circles between them, in kilometres}
     *
     * @param points for each city, its latitude and longitude in degrees
     */
    public static Cities onEarth(double[][] points) {
        return at("EARTH", points, 2);
    }

    /**
     * {@return cities with given distances}
     *
     * @param distances a square matrix, whose row {@code a} holds the distances from city {@code a}
     */
    public static Cities byDistances(int[][] distances) {
        int count = distances.length;
        int[] cells = new int[Request.cells(count, count)];
        for (int city = 0; city < count; city++) {
            check(city, distances[city].length, count, "distances");
            System.arraycopy(distances[city], 0, cells, city * count, count);
        }
        return new Cities(request -> request.text("MATRIX").integer(count).integers(cells));
    }

    /**
     * {@return cities with given distances, which need not be whole numbers}
     *
     * @param distances a square matrix, whose row {@code a} holds the distances from city {@code a}; infinity means
     *     that there is no such leg
     */
    public static Cities byDistances(double[][] distances) {
        int count = distances.length;
        double[] cells = new double[Request.cells(count, count)];
        for (int city = 0; city < count; city++) {
            check(city, distances[city].length, count, "distances");
            System.arraycopy(distances[city], 0, cells, city * count, count);
        }
        return new Cities(request -> request.text("REAL_MATRIX").integer(count).doubles(cells));
    }

    void writeTo(Request request) {
        writer.accept(request);
    }

    private static Cities at(String space, double[][] points, int axes) {
        double[] cells = new double[Request.cells(points.length, AXES)];
        for (int city = 0; city < points.length; city++) {
            check(city, points[city].length, axes, "coordinates");
            System.arraycopy(points[city], 0, cells, city * AXES, axes);
        }
        return new Cities(request -> request.text(space).doubles(cells));
    }

    private static void check(int city, int found, int wanted, String things) {
        if (found != wanted) {
            throw ExemplaException.badInput("city " + (city + 1) + " has " + found + " " + things + ", not " + wanted);
        }
    }
}
