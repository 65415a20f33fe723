package org.exempla;

/**
 * A search for a function that goes on only while its {@link #step} is called. However the work is sliced, the answer
 * is that of {@link Exempla#synthesize}. It holds its memory until it stops or is closed.
 */
public final class Search implements AutoCloseable {
    private final Exempla owner;
    private final Handle handle;
    private final Examples examples;
    private final Hints hints;

    Search(Exempla owner, Reply reply, Examples examples, Hints hints) {
        this.owner = owner;
        this.handle = new Handle(reply.wide());
        this.examples = examples;
        this.hints = hints;
    }

    /**
     * Does about so much more work. Only the time inside steps counts toward the timeout.
     *
     * @param work units of about a nanosecond each
     * @return whether there is more to try
     * @throws InterruptedException if this thread is interrupted; a later step goes on from there
     * @throws IllegalStateException if this or its {@link Exempla} is closed
     */
    public boolean step(long work) throws InterruptedException {
        if (work < 0) {
            throw ExemplaException.badInput("the work is negative: " + work);
        }
        return owner.search(handle, Native.Operation.STEP_SYNTHESIS, request -> request.wide(work), Reply::flag);
    }

    /** {@return the best answer so far, and how far to trust it} */
    public Synthesis result() {
        return new Synthesis(handle.call(Native.Operation.REPORT_SYNTHESIS, request -> {}), examples, hints);
    }

    /** Gives the memory back. Closing again does nothing. */
    @Override
    public void close() {
        handle.close();
    }
}
