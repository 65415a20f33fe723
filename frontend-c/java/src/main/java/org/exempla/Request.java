package org.exempla;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;

/** A message to the native library. */
final class Request {
    /** More than the largest input that any search takes, and less than an array holds. */
    private static final int MOST_BYTES = 2_000_000_000;

    private ByteBuffer buffer = ByteBuffer.allocate(128).order(ByteOrder.LITTLE_ENDIAN);

    Request(Native.Operation operation) {
        text(operation.name());
    }

    Request integer(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    Request wide(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    Request flag(boolean value) {
        return integer(value ? 1 : 0);
    }

    Request bytes(byte[] values) {
        integer(values.length).room(values.length).put(values);
        return this;
    }

    /** JNI's own strings are not quite UTF-8, so text goes as bytes. */
    Request text(String text) {
        return bytes(text.getBytes(StandardCharsets.UTF_8));
    }

    Request integers(int[] values) {
        integer(values.length).room((long) Integer.BYTES * values.length).asIntBuffer().put(values);
        buffer.position(buffer.position() + Integer.BYTES * values.length);
        return this;
    }

    Request doubles(double[] values) {
        integer(values.length).room((long) Double.BYTES * values.length).asDoubleBuffer().put(values);
        buffer.position(buffer.position() + Double.BYTES * values.length);
        return this;
    }

    <T> Request list(Collection<T> items, BiConsumer<Request, T> writer) {
        integer(items.size());
        items.forEach(item -> writer.accept(this, item));
        return this;
    }

    /** Null is absent. */
    <T> Request optional(T item, BiConsumer<Request, T> writer) {
        flag(item != null);
        if (item != null) {
            writer.accept(this, item);
        }
        return this;
    }

    Request value(Value value) {
        value.writeTo(this);
        return this;
    }

    byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    /** The length of an array that holds {@code rows} of {@code width} numbers, if a request has room for them. */
    static int cells(int rows, int width) {
        return checked((long) rows * width * Double.BYTES) / Double.BYTES;
    }

    private static int checked(long bytes) {
        if (bytes > MOST_BYTES) {
            throw ExemplaException.badInput("the input is larger than the limit of " + MOST_BYTES + " bytes");
        }
        return (int) bytes;
    }

    private ByteBuffer room(long bytes) {
        if (bytes > buffer.remaining()) {
            int needed = checked(buffer.position() + bytes);
            int capacity = (int) Math.min(Math.max(needed + 128L, 2L * buffer.capacity()), MOST_BYTES);
            buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
        }
        return buffer;
    }
}
