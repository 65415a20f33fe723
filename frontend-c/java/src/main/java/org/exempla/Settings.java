package org.exempla;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** The limits of each search. Settings never change: each {@code with} method gives new ones. */
public final class Settings {
    private static final Settings DEFAULTS = new Settings(null, null, null, null, null, null, false);
    /** Longer than anyone waits, and short enough to count in nanoseconds. */
    private static final Duration LONGEST = ChronoUnit.CENTURIES.getDuration();

    // Null leaves the native library's default.
    private final Long nanoseconds;
    private final Long budget;
    private final Long threads;
    private final Long seed;
    private final Long memory;
    private final byte[] model;
    private final boolean explains;

    private Settings(
            Long nanoseconds, Long budget, Long threads, Long seed, Long memory, byte[] model, boolean explains) {
        this.nanoseconds = nanoseconds;
        this.budget = budget;
        this.threads = threads;
        this.seed = seed;
        this.memory = memory;
        this.model = model;
        this.explains = explains;
    }

    /** {@return ten seconds, no budget, every processor, seed 0, 256 MiB and the shipped model} */
    public static Settings defaults() {
        return DEFAULTS;
    }

    /**
     * {@return settings under which a search ends after this time, with the best that it has}
     *
     * @param timeout not negative
     */
    public Settings withTimeout(Duration timeout) {
        if (timeout.isNegative()) {
            throw ExemplaException.badInput("the timeout is negative: " + timeout);
        }
        long nanoseconds = (timeout.compareTo(LONGEST) < 0 ? timeout : LONGEST).toNanos();
        return new Settings(nanoseconds, budget, threads, seed, memory, model, explains);
    }

    /**
     * {@return settings that limit the work of a search} Unlike a timeout, a budget gives the same answer on
     * every machine. The timeout still applies.
     *
     * @param work units of about a nanosecond each
     */
    public Settings withBudget(long work) {
        return new Settings(nanoseconds, positive("the budget", work), threads, seed, memory, model, explains);
    }

    /**
     * {@return settings that limit the threads of a search} They change how soon an answer comes, not which.
     *
     * @param count at least 1
     */
    public Settings withThreads(int count) {
        long threads = positive("the number of threads", count);
        return new Settings(nanoseconds, budget, threads, seed, memory, model, explains);
    }

    /**
     * {@return settings with other random choices}
     *
     * @param seed any number
     */
    public Settings withSeed(long seed) {
        return new Settings(nanoseconds, budget, threads, seed, memory, model, explains);
    }

    /**
     * {@return settings that limit the memory of a search} It lies outside the Java heap, and is touched only as
     * needed.
     *
     * @param bytes at least 1
     */
    public Settings withMemory(long bytes) {
        return new Settings(nanoseconds, budget, threads, seed, positive("the memory", bytes), model, explains);
    }

    /**
     * {@return settings under which another network guides synthesis}
     *
     * @param onnx the contents of a file that {@code exempla-train} wrote
     */
    public Settings withModel(byte[] onnx) {
        return new Settings(nanoseconds, budget, threads, seed, memory, onnx.clone(), explains);
    }

    /** {@return settings under which a synthesis has an {@linkplain Synthesis#explanation explanation}} */
    public Settings withExplanations() {
        return new Settings(nanoseconds, budget, threads, seed, memory, model, true);
    }

    void writeTo(Request request) {
        for (Long number : new Long[] {nanoseconds, budget, threads, seed, memory}) {
            request.optional(number, Request::wide);
        }
        request.optional(model, Request::bytes).flag(explains);
    }

    private static long positive(String name, long value) {
        if (value < 1) {
            throw ExemplaException.badInput(name + " must be at least 1, and is " + value);
        }
        return value;
    }
}
