package org.exempla;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Inputs of a function with the output that each should give. The first example sets the types, and a search
 * checks that the others agree. Only one thread at a time may add to them.
 */
public final class Examples {
    private final List<String> names;
    /** What the native library read from the way the values were written, such as which are unsigned. */
    private final int[] marks;

    private final List<Example> examples;
    private int tolerance;

    /**
     * One example.
     *
     * @param inputs one value for each parameter
     * @param output what they should give
     */
    public record Example(List<Value> inputs, Value output) {}

    /** Inputs that wait for their output. */
    @FunctionalInterface
    public interface Given {
        /**
         * Adds the example.
         *
         * @param output what the inputs should give, as {@link Value#of} takes it
         * @return the examples
         */
        Examples expect(Object output);
    }

    /**
     * Starts with no examples.
     *
     * @param names the parameters' names for source code, or none
     */
    public Examples(String... names) {
        this(List.of(names), new int[0], List.of());
    }

    private Examples(List<String> names, int[] marks, List<Example> examples) {
        this.names = names;
        this.marks = marks;
        this.examples = new ArrayList<>(examples);
    }

    /**
     * Reads lines as a person types them, such as {@code [1, 2, 3], 2 -> [3, 4, 5]}.
     *
     * @param lines one example a line, perhaps under a line of names
     * @return the examples
     * @throws ExemplaException naming the first line that is no example
     */
    public static Examples parse(String lines) {
        return read(lines, false);
    }

    /**
     * Reads captured frames, such as {@code A1 93 66 -> 72}. Every number is hex, bytes in a row make an array,
     * and commas separate inputs.
     *
     * @param lines one example a line, perhaps under a line of names
     * @return the examples
     * @throws ExemplaException naming the first line that is no example
     */
    public static Examples parseHex(String lines) {
        return read(lines, true);
    }

    /**
     * Starts an example: {@code examples.given(xs, 2).expect(6)}.
     *
     * @param inputs one to eight values, as {@link Value#of} takes them
     * @return what takes the output
     */
    public Given given(Object... inputs) {
        List<Value> values = Collections.unmodifiableList(Value.listOf(inputs));
        return output -> {
            examples.add(new Example(values, Value.of(output)));
            return this;
        };
    }

    /**
     * Accepts results that are a little off, as sensor readings are. A yes or no, and an array's length, must
     * still be right.
     *
     * @param tolerance how far each number of an output may be off; 0 at first
     * @return these examples
     */
    public Examples within(int tolerance) {
        if (tolerance < 0) {
            throw ExemplaException.badInput("the tolerance is negative: " + tolerance);
        }
        this.tolerance = tolerance;
        return this;
    }

    /** {@return a read-only view of the examples, in order} */
    public List<Example> asList() {
        return Collections.unmodifiableList(examples);
    }

    Examples copy() {
        return new Examples(names, marks, examples).within(tolerance);
    }

    void writeTo(Request request) {
        request.list(names, Request::text).integer(tolerance).integers(marks);
        request.list(examples, (to, example) -> to.list(example.inputs, Request::value).value(example.output));
    }

    private static Examples read(String lines, boolean isHex) {
        Reply reply = Native.call(new Request(Native.Operation.READ_EXAMPLES).flag(isHex).text(lines));
        return new Examples(
                reply.list(Reply::text),
                reply.integers(),
                reply.list(from -> new Example(from.list(Value::read), Value.read(from))));
    }
}
