package org.exempla;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Times a job for frontend-c/examples/timings.rs: {@code Timer JOB FILE COLUMNS BUDGET ROUNDS}. */
final class Timer {
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    /** The process's CPU clock is this coarse. */
    private static final long TICK = Duration.ofMillis(10).toNanos();
    /** The CPU time that the compiler gets to warm up. */
    private static final long WARMING = Duration.ofSeconds(2).toNanos();

    private Timer() {}

    public static void main(String[] arguments) throws Exception {
        byte[] file = Files.readAllBytes(Path.of(arguments[1]));
        long[] times = new long[Integer.parseInt(arguments[4])];
        try (Exempla exempla = new Exempla(Tasks.PATIENT.withThreads(1).withBudget(Long.parseLong(arguments[3])))) {
            Callable<Effort> job = job(exempla, arguments[0], file, Integer.parseInt(arguments[2]));
            long work = job.call().work();
            for (long warm = SYSTEM.getProcessCpuTime() + WARMING; SYSTEM.getProcessCpuTime() < warm; ) {
                job.call();
            }
            for (int round = 0; round < times.length; round++) {
                long cpu = SYSTEM.getProcessCpuTime();
                long start = System.nanoTime();
                job.call();
                // Either is at least the job's CPU time.
                times[round] = Math.min(System.nanoTime() - start, SYSTEM.getProcessCpuTime() - cpu + TICK);
            }
            Arrays.sort(times);
            System.out.println(times[times.length / 2] / 1e3 + " " + work);
        }
    }

    /** From lines of text, or from numbers in arrays, to an answer. */
    private static Callable<Effort> job(Exempla exempla, String name, byte[] file, int columns) {
        String lines = new String(file, StandardCharsets.ISO_8859_1);
        if (name.equals("text")) {
            return () -> exempla.synthesize(Examples.parse(lines)).effort();
        } else if (name.equals("checksum")) {
            return () -> exempla.checksum(Capture.parse(lines)).orElseThrow().effort();
        }
        DoubleBuffer cells = ByteBuffer.wrap(file).order(ByteOrder.nativeOrder()).asDoubleBuffer();
        double[][] rows = new double[cells.remaining() / columns][columns];
        Arrays.stream(rows).forEach(cells::get);
        int last = rows[0].length - 1;
        double[][] inputs = Arrays.stream(rows).map(row -> Arrays.copyOf(row, last)).toArray(double[][]::new);
        double[] targets = Arrays.stream(rows).mapToDouble(row -> row[last]).toArray();
        int[][] arrays = Arrays.stream(inputs).map(Timer::rounded).toArray(int[][]::new);
        return switch (name) {
            case "fit" -> () -> exempla.fit(Table.of(inputs, targets)).effort();
            case "tour" -> () -> exempla.tour(Cities.onPlane(rows)).effort();
            default -> () -> {
                Examples examples = new Examples();
                for (int row = 0; row < rows.length; row++) {
                    examples.given(arrays[row]).expect((int) targets[row]);
                }
                return exempla.synthesize(examples).effort();
            };
        };
    }

    private static int[] rounded(double[] numbers) {
        return Arrays.stream(numbers).mapToInt(number -> (int) number).toArray();
    }
}
