package org.exempla;

/** Something that Exempla refused or could not do. The message names the place and the cause. */
public final class ExemplaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kinds of failure. */
    public enum Reason {
        /** An argument is malformed, contradicts another or is past a limit. */
        BAD_INPUT,
        /** The program of a search that found none was asked for, or no tour was found along the given legs. */
        NO_ANSWER,
        /** The memory is too small, or the system would not give it. */
        OUT_OF_MEMORY,
        /** The native library could not be loaded. */
        NO_LIBRARY,
        /** A fault in Exempla itself. */
        INTERNAL,
        /** A program took more steps than {@link Program#withStepLimit} allows. */
        OUT_OF_STEPS,
        /** The thread was interrupted while a program ran. It is still marked as interrupted. */
        INTERRUPTED
    }

    /** The kind of this failure. */
    private final Reason reason;

    ExemplaException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    static ExemplaException badInput(String message) {
        return new ExemplaException(Reason.BAD_INPUT, message);
    }

    /** {@return the kind of failure} */
    public Reason reason() {
        return reason;
    }
}
