package org.exempla;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.Test;

/** Timeouts, interruption, closing and threads. */
public final class LifetimeTest {
    private static final Examples SUM = Tasks.onBytes(10, data -> Arrays.stream(data).sum());

    /** A call on a thread of its own. */
    private static final class Running<T> extends FutureTask<T> {
        private final Thread thread;

        Running(long stackBytes, Callable<T> call) {
            super(call);
            thread = new Thread(null, this, "test", stackBytes);
            thread.setDaemon(true);
            thread.start();
        }

        T result() throws Exception {
            return get(1, TimeUnit.MINUTES);
        }

        Class<?> failure() {
            return assertThrows(ExecutionException.class, this::result).getCause().getClass();
        }

        void awaitNativeCode() throws InterruptedException {
            while (!isDone() && Arrays.stream(thread.getStackTrace()).noneMatch(Running::isExchange)) {
                Thread.sleep(1);
            }
        }

        private static boolean isExchange(StackTraceElement frame) {
            return frame.getMethodName().equals("exchange");
        }
    }

    /** One search of each kind that would take many minutes. */
    private static List<Running<?>> longSearches(Exempla exempla) throws InterruptedException {
        Random random = new Random(3);
        double[][] points = new double[50_000][];
        Arrays.setAll(points, at -> random.doubles(2).toArray());
        Table table = Table.of(points, random.doubles(points.length).toArray());
        List<Running<?>> searches = new ArrayList<>();
        for (Callable<?> search : List.<Callable<?>>of(
                () -> exempla.synthesize(Tasks.noise()),
                () -> exempla.tour(Cities.onPlane(points)),
                () -> exempla.fit(table))) {
            Running<?> running = new Running<>(0, search);
            running.awaitNativeCode();
            searches.add(running);
        }
        return searches;
    }

    @Test
    public void aTimeoutOrABudgetEndsASearch() throws Exception {
        for (Duration timeout : List.of(Duration.ZERO, Duration.ofMillis(20))) {
            try (Exempla exempla = new Exempla(Settings.defaults().withTimeout(timeout))) {
                assertEquals(Effort.Stop.TIMEOUT, exempla.synthesize(Tasks.noise()).effort().stop());
            }
        }
        Settings budgeted = Settings.defaults().withTimeout(ChronoUnit.FOREVER.getDuration()).withBudget(1_000_000);
        try (Exempla exempla = new Exempla(budgeted)) {
            Synthesis none = exempla.synthesize(Tasks.noise());
            assertEquals(Effort.Stop.BUDGET, none.effort().stop());
            assertFalse(none.answer().isPresent() || none.isSure());
        }
    }

    @Test
    public void interruptionStopsOnlyThatSearch() throws Exception {
        try (Exempla exempla = new Exempla(Tasks.PATIENT)) {
            List<Running<?>> searches = longSearches(exempla);
            for (Running<?> search : List.of(searches.get(2), searches.get(1), searches.get(0))) {
                assertFalse(search.isDone());
                search.thread.interrupt();
                assertEquals(InterruptedException.class, search.failure());
            }
            Thread.currentThread().interrupt();
            assertThrows(InterruptedException.class, () -> exempla.synthesize(SUM));
            assertTrue(exempla.synthesize(SUM).isSure());
        }
    }

    @Test
    public void aRunEndsAtItsStepLimitOrAnInterruption() throws Exception {
        Program slow = Program.parse("exempla program 1\nfn f(n: int) -> int\n"
                + "for i in 0..n\nfor j in 0..n\nturns += 1\nend\nend\nreturn turns");
        assertEquals(1_000_000, slow.applyAsInt(1000));
        ExemplaException limited = assertThrows(ExemplaException.class, () -> slow.withStepLimit(900_000).apply(1000));
        assertEquals(ExemplaException.Reason.OUT_OF_STEPS, limited.reason());
        Thread.currentThread().interrupt();
        ExemplaException stopped = assertThrows(ExemplaException.class, () -> slow.apply(Integer.MAX_VALUE));
        assertTrue(Thread.interrupted() && stopped.reason() == ExemplaException.Reason.INTERRUPTED);
    }

    @Test
    public void stepsGiveTheAnswerOfAWholeSearch() throws Exception {
        try (Exempla exempla = new Exempla(Tasks.PATIENT);
                Search search = exempla.start(SUM, Hints.none())) {
            assertFalse(search.result().answer().isPresent());
            Thread.currentThread().interrupt();
            assertThrows(InterruptedException.class, () -> search.step(1000));
            int steps = 0;
            while (search.step(1000)) {
                steps++;
            }
            Synthesis whole = exempla.synthesize(SUM);
            assertTrue(steps > 1);
            assertEquals(whole.program(), search.result().program());
            assertEquals(whole.effort().work(), search.result().effort().work());
        }
    }

    @Test
    public void eachClassLoaderGetsTheLibrary() throws Exception {
        URL[] classes = {Program.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(classes, null)) {
            String text = Program.parse("exempla program 1\nfn f(n: int) -> int\nreturn n").toString();
            Object other = loader.loadClass("org.exempla.Program").getMethod("parse", String.class).invoke(null, text);
            assertEquals(text, other.toString());
        }
    }

    @Test
    public void closingStopsEverySearchAndRefusesLaterOnes() throws Exception {
        Exempla exempla = new Exempla(Tasks.PATIENT);
        List<Running<?>> searches = longSearches(exempla);
        exempla.close();
        exempla.close();
        searches.forEach(search -> assertEquals(IllegalStateException.class, search.failure()));
        assertThrows(IllegalStateException.class, () -> exempla.synthesize(SUM));
    }

    @Test
    public void closingMayRaceWithAnyCall() throws Exception {
        for (int round = 0; round < 50; round++) {
            Exempla exempla = new Exempla(Tasks.PATIENT);
            List<Running<?>> users = new ArrayList<>();
            for (int user = 0; user < 4; user++) {
                users.add(new Running<>(0, () -> {
                    while (true) {
                        assertEquals(3, exempla.synthesize(SUM).program().applyAsInt(new int[] {1, 2}));
                    }
                }));
            }
            Thread.sleep(round % 5);
            exempla.close();
            users.forEach(user -> assertEquals(IllegalStateException.class, user.failure()));
        }
    }

    @Test
    public void manyThreadsWithAnyStackGetTheSameAnswer() throws Exception {
        // The search is long enough to load the network, and printing takes the most stack.
        try (Exempla exempla = new Exempla(Tasks.PATIENT.withBudget(40_000_000))) {
            Callable<String> work = () -> exempla.synthesize(Tasks.noise()).effort().work()
                    + exempla.synthesize(SUM).testSource(SourceOptions.java());
            List<Running<String>> threads = new ArrayList<>();
            for (long stackBytes = 192 << 10; stackBytes <= 1 << 20; stackBytes += 64 << 10) {
                threads.add(new Running<>(stackBytes, work));
            }
            String alone = work.call();
            for (Running<String> thread : threads) {
                assertEquals(alone, thread.result());
            }
        }
    }

    @Test
    public void tooLittleOrTooMuchMemoryIsAnException() {
        for (long bytes : new long[] {100, Long.MAX_VALUE}) {
            ExemplaException failure = assertThrows(ExemplaException.class, () -> {
                try (Exempla exempla = new Exempla(Settings.defaults().withMemory(bytes))) {
                    exempla.synthesize(SUM);
                }
            });
            assertEquals(failure.getMessage(), ExemplaException.Reason.OUT_OF_MEMORY, failure.reason());
        }
    }
}
