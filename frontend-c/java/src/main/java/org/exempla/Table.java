package org.exempla;

import java.util.Arrays;
import java.util.List;

/** Measurements for a fit: rows of inputs, each with a target. A table copies its numbers and never changes. */
public final class Table {
    private final int inputs;
    /** Row after row, each with its target last. */
    private final double[] cells;

    private final List<String> names;
    /** One for each row, or null. */
    private final double[] sigmas;

    private Table(int inputs, double[] cells, List<String> names, double[] sigmas) {
        this.inputs = inputs;
        this.cells = cells;
        this.names = names;
        this.sigmas = sigmas;
    }

    /**
     * {@return a table with one input}
     *
     * @param inputs one for each row
     * @param targets one for each row
     */
    public static Table of(double[] inputs, double[] targets) {
        return of(Arrays.stream(inputs).mapToObj(input -> new double[] {input}).toArray(double[][]::new), targets);
    }

    /**
     * {@return a table with any number of inputs}
     *
     * @param rows the inputs of each row
     * @param targets one for each row
     * @throws ExemplaException if the lengths disagree
     */
    public static Table of(double[][] rows, double[] targets) {
        if (rows.length != targets.length) {
            throw ExemplaException.badInput("there are " + rows.length + " rows but " + targets.length + " targets");
        }
        int inputs = rows.length == 0 ? 1 : rows[0].length;
        double[] cells = new double[Request.cells(rows.length, inputs + 1)];
        for (int row = 0; row < rows.length; row++) {
            if (rows[row].length != inputs) {
                throw ExemplaException.badInput(
                        "row " + (row + 1) + " has " + rows[row].length + " inputs, but the first has " + inputs);
            }
            System.arraycopy(rows[row], 0, cells, row * (inputs + 1), inputs);
            cells[row * (inputs + 1) + inputs] = targets[row];
        }
        return new Table(inputs, cells, List.of(), null);
    }

    /**
     * {@return this table with names for formulas to use}
     *
     * @param names one for each input
     */
    public Table withNames(String... names) {
        return new Table(inputs, cells, List.of(names), sigmas);
    }

    /**
     * {@return this table with error bars, which weight its rows}
     *
     * @param sigmas the standard deviation of each row's target; only their ratios matter
     */
    public Table withSigmas(double... sigmas) {
        return new Table(inputs, cells, names, sigmas.clone());
    }

    void writeTo(Request request) {
        request.integer(inputs).doubles(cells).list(names, Request::text).optional(sigmas, Request::doubles);
    }
}
