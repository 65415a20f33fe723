package org.exempla;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs searches. It keeps its memory from one to the next, so make one and reuse it.
 *
 * <pre>{@code
 * Examples examples = new Examples("xs")
 *         .given(new int[] {1, 2, 3}).expect(6)
 *         .given(new int[] {10, -4}).expect(6)
 *         .given(new int[] {7}).expect(7);
 * try (Exempla exempla = new Exempla()) {
 *     Program sum = exempla.synthesize(examples).program();
 *     int nine = sum.applyAsInt(new int[] {4, 5});
 * }
 * }</pre>
 *
 * <p>Any number of threads may search at once, each in memory of its own. Interrupting a thread stops its search.
 * Closing stops every search with an {@link IllegalStateException}, which later calls throw too. Results stay
 * usable after closing.
 */
public final class Exempla implements AutoCloseable {
    private final Handle handle;
    private volatile boolean closed;

    /**
     * Opens with the default settings.
     *
     * @throws ExemplaException if the native library or the memory cannot be had
     */
    public Exempla() {
        this(Settings.defaults());
    }

    /**
     * Reserves the memory that the settings allow, without touching it.
     *
     * @param settings the limits of each search
     * @throws ExemplaException if the native library or the memory cannot be had, or the model is unreadable
     */
    public Exempla(Settings settings) {
        Request request = new Request(Native.Operation.OPEN);
        settings.writeTo(request);
        handle = new Handle(Native.call(request).wide());
    }

    /**
     * Searches for the function behind some examples.
     *
     * @param examples the inputs and outputs
     * @return the answer if there is one, and how far to trust it
     * @throws InterruptedException if this thread is interrupted
     * @throws ExemplaException if there are no examples, or they disagree
     */
    public Synthesis synthesize(Examples examples) throws InterruptedException {
        return synthesize(examples, Hints.none());
    }

    /**
     * Searches for the function behind some examples, with more to go on.
     *
     * @param examples the inputs and outputs
     * @param hints what else is known of the function
     * @return the answer if there is one, and how far to trust it
     * @throws InterruptedException if this thread is interrupted
     * @throws ExemplaException if there are no examples, they disagree, or a hint is malformed
     */
    public Synthesis synthesize(Examples examples, Hints hints) throws InterruptedException {
        Examples snapshot = examples.copy();
        return search(
                handle, Native.Operation.SYNTHESIZE, task(snapshot, hints), reply -> new Synthesis(reply, snapshot, hints));
    }

    /**
     * Prepares a search for a function, which the caller advances in steps.
     *
     * @param examples the inputs and outputs
     * @param hints what else is known of the function, or {@link Hints#none}
     * @return the search, which has done no work yet
     * @throws ExemplaException if there are no examples, they disagree, or a hint is malformed
     */
    public Search start(Examples examples, Hints hints) {
        Examples snapshot = examples.copy();
        return new Search(this, handle.call(Native.Operation.START_SYNTHESIS, task(snapshot, hints)), snapshot, hints);
    }

    private static Consumer<Request> task(Examples examples, Hints hints) {
        return request -> {
            examples.writeTo(request);
            hints.writeTo(request);
        };
    }

    /**
     * Searches raw frames for their checks: each one's field, the bytes that it covers and its rule.
     *
     * @param capture the frames, and what is known of their check
     * @return the checks, unless none is found
     * @throws InterruptedException if this thread is interrupted
     * @throws ExemplaException if the capture cannot be read, or has fewer than two different frames
     */
    public Optional<Checksum> checksum(Capture capture) throws InterruptedException {
        return search(
                handle, Native.Operation.FIND_CHECKSUM, capture::writeTo, reply -> reply.optional(Checksum::new));
    }

    /**
     * Searches for the formula behind a table.
     *
     * @param table the measurements
     * @return the best formula and its neighbours
     * @throws InterruptedException if this thread is interrupted
     * @throws ExemplaException if the table is past a limit or holds a number that is not finite
     */
    public Fit fit(Table table) throws InterruptedException {
        return fit(table, FitOptions.defaults());
    }

    /**
     * Searches for a certain kind of formula behind a table.
     *
     * @param table the measurements
     * @param options the operators or the form, and the precision
     * @return the best formula and its neighbours
     * @throws InterruptedException if this thread is interrupted
     * @throws ExemplaException if the table is unfit, an operator is unknown, or the form cannot be read or fitted
     */
    public Fit fit(Table table, FitOptions options) throws InterruptedException {
        Consumer<Request> arguments = table::writeTo;
        return search(handle, Native.Operation.FIT, arguments.andThen(options::writeTo), Fit::new);
    }

    /**
     * Searches for a short round trip. It is not proved to be the shortest.
     *
     * @param cities the places to visit
     * @return the shortest trip found
     * @throws InterruptedException if this thread is interrupted
     * @throws ExemplaException if the cities are past a limit, or no trip is found along the given legs
     */
    public Tour tour(Cities cities) throws InterruptedException {
        return tour(cities, Route.roundTrip(0));
    }

    /**
     * Searches for a short tour with a chosen start or end, or one that does not return.
     *
     * @param cities the places to visit
     * @param route where the tour starts and ends
     * @return the shortest tour found
     * @throws InterruptedException if this thread is interrupted
     * @throws ExemplaException if the cities are past a limit, or no tour is found along the given legs
     */
    public Tour tour(Cities cities, Route route) throws InterruptedException {
        return search(
                handle,
                Native.Operation.TOUR,
                request -> {
                    route.writeTo(request);
                    cities.writeTo(request);
                },
                Tour::new);
    }

    /** Stops the searches under way, and gives the memory back as they end. Closing again does nothing. */
    @Override
    public void close() {
        closed = true;
        handle.close();
    }

    static IllegalStateException closed() {
        return new IllegalStateException("this Exempla is closed");
    }

    /** The reply is read even if it is not wanted, so that the handles in it get an owner. */
    <T> T search(Handle target, Native.Operation operation, Consumer<Request> arguments, Function<Reply, T> reader)
            throws InterruptedException {
        checkRunning();
        BooleanSupplier mustStop = () -> closed || Thread.currentThread().isInterrupted();
        T result = reader.apply(target.call(operation, arguments, mustStop));
        checkRunning();
        return result;
    }

    private void checkRunning() throws InterruptedException {
        if (closed) {
            throw closed();
        } else if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }
}
