package org.exempla;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** An object in the native library. It is released when closed, or else once it is unreachable. */
final class Handle {
    private static final Cleaner CLEANER = Cleaner.create();

    private final long number;
    private final Cleaner.Cleanable release;

    Handle(long number) {
        this.number = number;
        this.release = CLEANER.register(this, () -> Native.call(new Request(Native.Operation.RELEASE).wide(number)));
    }

    Reply call(Native.Operation operation, Consumer<Request> arguments) {
        return call(operation, arguments, () -> false);
    }

    Reply call(Native.Operation operation, Consumer<Request> arguments, BooleanSupplier mustStop) {
        Request request = new Request(operation).wide(number);
        arguments.accept(request);
        try {
            return Native.call(request, mustStop);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Calls that are under way keep the object until they end. */
    void close() {
        release.clean();
    }
}
