package org.exempla;

import java.util.function.BooleanSupplier;

/** The one call into the native library. {@code native/src/wire.rs} describes its messages. */
final class Native {
    /** Changes whenever a message does. {@code native/src/lib.rs} has the same number. */
    private static final int PROTOCOL = 3;

    private static volatile boolean loaded;

    enum Operation {
        VERSION,
        RELEASE,
        OPEN,
        READ_EXAMPLES,
        SYNTHESIZE,
        START_SYNTHESIS,
        STEP_SYNTHESIS,
        REPORT_SYNTHESIS,
        LOAD_PROGRAM,
        ENCODE_PROGRAM,
        DECODE_PROGRAM,
        RUN_PROGRAM,
        PRINT_PROGRAM,
        FIND_CHECKSUM,
        TEST_FRAME,
        SEAL_FRAME,
        PRINT_CHECKSUM,
        FIT,
        ENCODE_FORMULA,
        DECODE_FORMULA,
        RUN_FORMULA,
        PRINT_FORMULA,
        TOUR
    }

    private Native() {}

    static Reply call(Request request) {
        return call(request, () -> false);
    }

    /** A search asks {@code mustStop} about once a millisecond, on the calling thread. */
    static Reply call(Request request, BooleanSupplier mustStop) {
        if (!loaded) {
            load();
        }
        return new Reply(exchange(request.toBytes(), mustStop));
    }

    /** Not a static initialiser, whose failure would explain itself only to the first caller. */
    private static synchronized void load() {
        if (loaded) {
            return;
        }
        NativeLoader.load();
        int protocol = new Reply(exchange(new Request(Operation.VERSION).toBytes(), () -> false)).integer();
        if (protocol != PROTOCOL) {
            throw new ExemplaException(
                    ExemplaException.Reason.NO_LIBRARY,
                    "the native library has protocol version " + protocol + ", and this jar needs " + PROTOCOL);
        }
        loaded = true;
    }

    private static native byte[] exchange(byte[] request, BooleanSupplier mustStop);
}
