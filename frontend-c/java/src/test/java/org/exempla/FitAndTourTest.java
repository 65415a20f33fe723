package org.exempla;

import static org.exempla.Tasks.assertRefused;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public final class FitAndTourTest {
    private static final double[] X = IntStream.rangeClosed(1, 30).mapToDouble(at -> at / 7.0).toArray();

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final Exempla exempla = new Exempla(Tasks.PATIENT.withBudget(50_000_000));

    @After
    public void close() {
        exempla.close();
    }

    @Test
    public void fitsAFormulaOfNamedInputs() throws Exception {
        double[][] rows = Arrays.stream(X).mapToObj(x -> new double[] {x, 2 + Math.sin(9 * x)}).toArray(double[][]::new);
        double[] watts = Arrays.stream(rows).mapToDouble(row -> row[0] * row[0] / row[1]).toArray();
        Fit fit = exempla.fit(Table.of(rows, watts).withNames("volts", "ohms"));
        assertTrue(fit.isExact() && fit.formulas().contains(fit.best()));
        assertEquals("volts^2 / ohms", fit.best().toString());
        exempla.close();
        assertEquals(12.5, fit.best().apply(10, 8), 1e-12);
        byte[] record = fit.best().toBytes();
        assertEquals(fit.best().source(), Formula.fromBytes(record).source());
        assertEquals(12.5, Formula.fromBytes(record).apply(10, 8), 1e-12);
        assertRefused("cut short", () -> Formula.fromBytes(Arrays.copyOf(record, record.length - 1)));
        assertRefused("the formula takes 2", () -> fit.best().apply(10));
        assertRefused("no integer types", () -> fit.best().source(SourceOptions.c().withTypes("u8,u8")));
    }

    @Test
    public void singlePrecisionCodeHasTheReportedError() throws Exception {
        double[] y = Arrays.stream(X).map(x -> 0.1 * x * x + 3).toArray();
        Formula formula = exempla.fit(Table.of(X, y), FitOptions.defaults().withSinglePrecision()).best();
        Map<String, String> sources = Map.of("Curve", formula.source(SourceOptions.java().withClass("Curve")));
        try (URLClassLoader loader = Tasks.compile(folder.getRoot().toPath(), sources)) {
            double largest = 0;
            for (int row = 0; row < X.length; row++) {
                float value = (Float) loader.loadClass("Curve").getMethod("f", float.class).invoke(null, (float) X[row]);
                largest = Math.max(largest, Math.abs(value - y[row]));
            }
            assertTrue(largest > 1e-9);
            assertEquals(largest, formula.maxError(), 1e-12);
        }
    }

    @Test
    public void fitKeepsToTheOperators() throws Exception {
        Table table = Table.of(X, Arrays.stream(X).map(Math::exp).toArray());
        Fit fit = exempla.fit(table, FitOptions.defaults().withOperators("+ *"));
        assertFalse(fit.best().toString(), fit.isExact() || fit.best().toString().contains("exp"));
        assertRefused("`erf` is not one of", () -> exempla.fit(table, FitOptions.defaults().withOperators("erf")));
    }

    @Test
    public void fitsAFormWithoutItsOutlier() throws Exception {
        double[] y = Arrays.stream(X).map(x -> 5 * Math.exp(-0.8 * x) + 1 + 0.01 * Math.sin(900 * x * x)).toArray();
        y[11] = -127;
        FitOptions form = FitOptions.defaults().withForm("a * exp(rate * t) + c");
        Fit fit = exempla.fit(Table.of(X, y).withNames("t"), form);
        assertArrayEquals(new int[] {11}, fit.outliers());
        Fit.Constant rate = fit.constants().get(1);
        assertEquals("rate", rate.name());
        assertEquals(-0.8, rate.value(), 3 * rate.uncertainty());
        assertTrue(rate.uncertainty() < 0.01 && fit.best().unseenError() < 0.02 && !fit.explainsNothing());
        assertTrue(fit.best().source().contains("// Valid for"));

        double[] sigmas = IntStream.range(0, X.length).mapToDouble(row -> row == 11 ? 1000 : 0.01).toArray();
        Fit weighted = exempla.fit(Table.of(X, y).withNames("t").withSigmas(sigmas), form.withOutliersKept());
        assertEquals(0, weighted.outliers().length);
        assertEquals(rate.value(), weighted.constants().get(1).value(), 1e-3);
        assertRefused("uses no input", () -> exempla.fit(Table.of(X, y), form));
        assertRefused("1 standard deviations for 30", () -> exempla.fit(Table.of(X, y).withSigmas(1)));
    }

    @Test
    public void badTablesAreRefusedByName() {
        assertRefused("row 2, column 1", () -> exempla.fit(Table.of(new double[] {1, Double.NaN}, new double[2])));
        assertRefused("at least 2 rows", () -> exempla.fit(Table.of(new double[0], new double[0])));
        assertRefused("there are 0 inputs", () -> exempla.fit(Table.of(new double[2][0], new double[2])));
        assertRefused("2 names for 1", () -> exempla.fit(Table.of(X, X).withNames("a", "b")));
        assertRefused("row 2 has 1", () -> Table.of(new double[][] {{1, 2}, {3}}, new double[2]));
        assertRefused("30 rows but 1", () -> Table.of(X, new double[1]));
    }

    @Test
    public void findsRoundTripsInEachSpace() throws Exception {
        Tour square = exempla.tour(Cities.onPlane(new double[][] {{0, 0}, {0.5, 0.5}, {0, 0.5}, {0.5, 0}}));
        assertArrayEquals(new int[] {0, 2, 1, 3}, square.order());
        assertEquals(2, square.length(), 1e-6);
        Tour equator = exempla.tour(Cities.onEarth(new double[][] {{0, 0}, {0, 180}, {0, 90}, {0, -90}}));
        assertEquals(40_030, equator.length(), 1);
        int[][] distances = {{0, 9, 1, 2}, {9, 0, 3, 4}, {1, 3, 0, 9}, {2, 4, 9, 0}};
        assertEquals(10, exempla.tour(Cities.byDistances(distances)).length(), 0);
    }

    @Test
    public void findsPathsAndOneWayTours() throws Exception {
        Cities line = Cities.onPlane(new double[][] {{1, 0}, {7, 0}, {0, 0}, {3, 0}});
        assertArrayEquals(new int[] {1, 3, 0, 2}, exempla.tour(line, Route.path()).order());
        assertArrayEquals(new int[] {0, 2, 3, 1}, exempla.tour(line, Route.pathFrom(0)).order());
        assertArrayEquals(new int[] {1, 3, 2, 0}, exempla.tour(line, Route.pathTo(0)).order());
        assertEquals(12, exempla.tour(line, Route.path(0, 3)).length(), 1e-9);
        assertEquals(3, exempla.tour(line, Route.roundTrip(3)).order()[0]);

        double none = Double.POSITIVE_INFINITY;
        Cities oneWay = Cities.byDistances(new double[][] {{0, 9, 0.25}, {0.5, 0, none}, {none, 1.5, 0}});
        assertArrayEquals(new int[] {0, 2, 1}, exempla.tour(oneWay).order());
        assertEquals(2.25, exempla.tour(oneWay).length(), 0);
        assertEquals(
                ExemplaException.Reason.NO_ANSWER,
                assertThrows(ExemplaException.class, () -> exempla.tour(oneWay, Route.path(0, 2))).reason());
    }

    @Test
    public void badCitiesAreRefusedByName() {
        assertRefused("there are 0 cities", () -> exempla.tour(Cities.onPlane(new double[0][])));
        assertRefused("city 2", () -> exempla.tour(Cities.onEarth(new double[][] {{0, 0}, {91, 0}})));
        assertRefused("city 1", () -> exempla.tour(Cities.onPlane(new double[][] {{Double.NaN, 0}})));
        assertRefused("city 2 to city 1", () -> exempla.tour(Cities.byDistances(new double[][] {{0, 1}, {-1, 0}})));
        assertRefused("index 2", () -> exempla.tour(Cities.onPlane(new double[2][2]), Route.pathTo(2)));
        assertRefused("below 0", () -> Route.pathFrom(-1));
        assertRefused("city 2 has 1 coordinates", () -> Cities.onPlane(new double[][] {{0, 0}, {1}}));
    }
}
