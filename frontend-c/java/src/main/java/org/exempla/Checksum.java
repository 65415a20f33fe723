package org.exempla;

import java.util.List;
import java.util.Optional;

/** The checks of a protocol's frames. Any number of threads may use it, also after its {@link Exempla} is closed. */
public final class Checksum {
    private final String sentence;
    private final Handle handle;
    private final boolean sure;
    private final List<Integer> corrupt;
    private final List<String> open;
    private final Optional<String> next;
    private final Effort effort;

    Checksum(Reply reply) {
        sentence = reply.text();
        handle = new Handle(reply.wide());
        sure = reply.flag();
        corrupt = reply.list(Reply::integer);
        open = reply.list(Reply::text);
        next = reply.optional(Reply::text);
        effort = Effort.read(reply);
    }

    /**
     * {@return whether every check of a frame is right}
     *
     * @param frame all of its bytes
     */
    public boolean test(byte[] frame) {
        return handle.call(Native.Operation.TEST_FRAME, request -> request.bytes(frame)).flag();
    }

    /**
     * Writes the checks into a frame.
     *
     * @param frame all of its bytes, with anything in the places of the checks
     * @throws ExemplaException if it is too short to hold them
     */
    public void seal(byte[] frame) {
        int[] sealed = handle.call(Native.Operation.SEAL_FRAME, request -> request.bytes(frame)).integers();
        for (int at = 0; at < frame.length; at++) {
            frame[at] = (byte) sealed[at];
        }
    }

    /**
     * {@return a whole file with a function that tests a frame and one that seals it}
     *
     * @param options the language and the names; types do not count
     */
    public String source(SourceOptions options) {
        return handle.call(Native.Operation.PRINT_CHECKSUM, options::writeTo).text();
    }

    /** {@return whether the checks are likely to hold for further frames like the capture's} */
    public boolean isSure() {
        return sure;
    }

    /** {@return the indices of the capture's frames that fail the checks} */
    public List<Integer> corrupt() {
        return corrupt;
    }

    /** {@return what the capture leaves open, in words, with the gravest first} */
    public List<String> open() {
        return open;
    }

    /** {@return the frame that would show the most, such as "a frame of another length"} */
    public Optional<String> next() {
        return next;
    }

    /** {@return how the search went} */
    public Effort effort() {
        return effort;
    }

    /** {@return one sentence on what the checks are} */
    @Override
    public String toString() {
        return sentence;
    }
}
