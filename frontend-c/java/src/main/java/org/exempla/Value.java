package org.exempla;

import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;

/** An input or an output of a function: a 32-bit number, a yes or no, an array of numbers or text. It never changes. */
public final class Value {
    /** The types of value, in the order that messages to the native library number them. */
    public enum Type {
        /** An {@code int}. */
        NUMBER,
        /** A {@code boolean}. */
        YES_NO,
        /** An {@code int[]}. */
        ARRAY,
        /** A {@code String}. A function sees the bytes of its UTF-8. */
        TEXT
    }

    private static final Type[] TYPES = Type.values();

    private final Type type;
    private final int[] numbers;

    private Value(Type type, int... numbers) {
        this.type = type;
        this.numbers = numbers;
    }

    /**
     * Converts what Java programs hold. Every method that takes an {@code Object} as a value does this.
     *
     * <ul>
     *   <li>A number is an {@code int}, {@code short}, {@code char}, {@code byte} or {@code long}. A {@code byte}
     *       is read as 0 to 255. A {@code long} may be signed or unsigned, and must fit 32 bits.
     *   <li>A yes or no is a {@code boolean}.
     *   <li>An array is an array or a collection of numbers. It is copied.
     *   <li>Text is a {@code String} or any other {@code CharSequence}.
     * </ul>
     *
     * @param value one of those, or a {@code Value}
     * @return the value
     * @throws ExemplaException if it is anything else
     */
    public static Value of(Object value) {
        if (Objects.requireNonNull(value, "a value") instanceof Value known) {
            return known;
        } else if (value instanceof Boolean yes) {
            return new Value(Type.YES_NO, yes ? 1 : 0);
        } else if (value instanceof CharSequence text) {
            return new Value(Type.TEXT, of(text.toString().getBytes(StandardCharsets.UTF_8)).numbers);
        } else if (value instanceof int[] array) {
            return new Value(Type.ARRAY, array.clone());
        } else if (value instanceof byte[] bytes) {
            return array(bytes.length, at -> bytes[at] & 0xFF);
        } else if (value instanceof Collection<?> items) {
            return new Value(Type.ARRAY, items.stream().mapToInt(Value::number).toArray());
        } else if (value.getClass().isArray()) {
            return array(Array.getLength(value), at -> number(Array.get(value, at)));
        }
        return new Value(Type.NUMBER, number(value));
    }

    /** {@return which of the accessors applies} */
    public Type type() {
        return type;
    }

    /**
     * {@return the number, or 1 for yes and 0 for no}
     *
     * @throws ExemplaException if this is an array or text
     */
    public int asInt() {
        if (type == Type.ARRAY || type == Type.TEXT) {
            throw ExemplaException.badInput("this value is " + (type == Type.TEXT ? "text" : "an array") + ", not a number");
        }
        return numbers[0];
    }

    /**
     * {@return whether this is yes, or a number other than 0}
     *
     * @throws ExemplaException if this is an array or text
     */
    public boolean asBoolean() {
        return asInt() != 0;
    }

    /**
     * {@return a copy of the elements}
     *
     * @throws ExemplaException if this is no array
     */
    public int[] asArray() {
        if (type != Type.ARRAY) {
            throw ExemplaException.badInput("this value is " + this + ", not an array");
        }
        return numbers.clone();
    }

    /**
     * {@return the text}
     *
     * @throws ExemplaException if this is no text
     */
    public String asText() {
        if (type != Type.TEXT) {
            throw ExemplaException.badInput("this value is " + this + ", not text");
        }
        byte[] bytes = new byte[numbers.length];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) numbers[at];
        }
        return new String(bytes, StandardCharsets.UTF_8);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Value value && type == value.type && Arrays.equals(numbers, value.numbers);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(numbers) + type.ordinal();
    }

    /** {@return the value as an example spells it} */
    @Override
    public String toString() {
        return switch (type) {
            case NUMBER -> String.valueOf(asInt());
            case YES_NO -> String.valueOf(asBoolean());
            case ARRAY -> Arrays.toString(numbers);
            case TEXT -> quoted(asText());
        };
    }

    static List<Value> listOf(Object[] values) {
        List<Value> list = new ArrayList<>(values.length);
        for (Object value : values) {
            list.add(of(value));
        }
        return list;
    }

    static Value read(Reply reply) {
        Type type = TYPES[reply.integer()];
        return switch (type) {
            case NUMBER, YES_NO -> new Value(type, reply.integer());
            case ARRAY -> new Value(type, reply.integers());
            case TEXT -> of(reply.text());
        };
    }

    void writeTo(Request request) {
        request.integer(type.ordinal());
        if (type == Type.ARRAY) {
            request.integers(numbers);
        } else if (type == Type.TEXT) {
            request.text(asText());
        } else {
            request.integer(numbers[0]);
        }
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            quoted.append(letter == '"' || letter == '\\' ? "\\" : "");
            quoted.append(letter < ' ' ? String.format("\\u%04x", (int) letter) : String.valueOf(letter));
        }
        return quoted.append('"').toString();
    }

    private static Value array(int length, IntUnaryOperator element) {
        int[] numbers = new int[length];
        Arrays.setAll(numbers, element);
        return new Value(Type.ARRAY, numbers);
    }

    private static int number(Object value) {
        if (value instanceof Integer || value instanceof Short) {
            return ((Number) value).intValue();
        } else if (value instanceof Byte bits) {
            return bits & 0xFF;
        } else if (value instanceof Character letter) {
            return letter;
        } else if (value instanceof Long wide) {
            if (wide < Integer.MIN_VALUE || wide > 0xFFFF_FFFFL) {
                throw ExemplaException.badInput(wide + " does not fit 32 bits");
            }
            return wide.intValue();
        }
        throw ExemplaException.badInput("a " + value.getClass().getSimpleName() + " is not a whole number");
    }
}
