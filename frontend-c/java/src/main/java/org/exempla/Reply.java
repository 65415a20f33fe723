package org.exempla;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A message from the native library. */
final class Reply {
    private final ByteBuffer buffer;

    /** Throws the failure that the message holds, if any. */
    Reply(byte[] bytes) {
        buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        String reason = text();
        if (reason.equals("CLOSED")) {
            throw Exempla.closed();
        } else if (!reason.isEmpty()) {
            throw new ExemplaException(ExemplaException.Reason.valueOf(reason), text());
        }
    }

    int integer() {
        return buffer.getInt();
    }

    long wide() {
        return buffer.getLong();
    }

    double real() {
        return buffer.getDouble();
    }

    boolean flag() {
        return integer() != 0;
    }

    byte[] bytes() {
        byte[] bytes = new byte[integer()];
        buffer.get(bytes);
        return bytes;
    }

    String text() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    int[] integers() {
        int[] values = new int[integer()];
        buffer.asIntBuffer().get(values);
        buffer.position(buffer.position() + Integer.BYTES * values.length);
        return values;
    }

    <T> List<T> list(Function<Reply, T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = integer(); left > 0; left--) {
            items.add(reader.apply(this));
        }
        return Collections.unmodifiableList(items);
    }

    <T> Optional<T> optional(Function<Reply, T> reader) {
        return flag() ? Optional.of(reader.apply(this)) : Optional.empty();
    }
}
