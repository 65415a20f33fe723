package org.exempla;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Creates, solves and frees many times, and fails if the memory grows. It needs Linux. */
final class Rounds {
    private static final int ROUNDS = 100_000;
    private static final int EARLY = ROUNDS / 5;
    /** A leak of 100 bytes a round would show. */
    private static final double MOST_GROWTH_MIB = 6;

    private Rounds() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        double early = residentMiBAfter(EARLY);
        double late = residentMiBAfter(ROUNDS - EARLY);
        System.out.printf(
                "create, solve, run, free: %.1f MiB resident after %,d rounds, %.1f MiB after %,d%n",
                early, EARLY, late, ROUNDS);
        if (late > early + MOST_GROWTH_MIB) {
            throw new AssertionError("the memory grows");
        }
    }

    private static double residentMiBAfter(int rounds) throws IOException, InterruptedException {
        Settings small = Settings.defaults().withThreads(1).withMemory(256 << 10).withBudget(60_000);
        Examples identity = Examples.parse("5 -> 5\n170 -> 170\n-4021 -> -4021\n99999 -> 99999");
        for (int round = 0; round < rounds; round++) {
            try (Exempla exempla = new Exempla(small)) {
                if (exempla.synthesize(identity).program().applyAsInt(round) != round) {
                    throw new AssertionError("a wrong answer in round " + round);
                }
            }
        }
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) {
                return Double.parseDouble(line.replaceAll("\\D", "")) / 1024;
            }
        }
        throw new IOException("the system does not tell the resident memory");
    }
}
