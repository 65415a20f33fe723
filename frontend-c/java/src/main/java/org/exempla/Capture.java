package org.exempla;

import java.util.List;
import java.util.Objects;

/**
 * Raw frames, and what is known of their check. A capture never changes: each {@code with} method gives a new one.
 *
 * <p>Bytes are written as {@code 2..6}, {@code 2..}, {@code ..6} or one index. The end is not included, and a negative
 * index counts from the frame's end.
 */
public final class Capture {
    private final String text;
    private final String format;
    private final List<byte[]> frames;
    private final String field;
    private final String range;
    private final Integer width;

    private Capture(String text, String format, List<byte[]> frames, String field, String range, Integer width) {
        this.text = text;
        this.format = format;
        this.frames = frames;
        this.field = field;
        this.range = range;
        this.width = width;
    }

    /**
     * {@return a capture of these frames}
     *
     * @param frames in the order that they came; they are copied
     */
    public static Capture of(List<byte[]> frames) {
        return new Capture(null, null, frames.stream().map(byte[]::clone).toList(), null, null, null);
    }

    /**
     * {@return a capture that is read when it is searched}
     *
     * @param text in any format that {@code exempla checksum} reads
     */
    public static Capture parse(String text) {
        return new Capture(Objects.requireNonNull(text), null, List.of(), null, null, null);
    }

    /**
     * {@return a capture whose text is read in this format, whatever it looks like}
     *
     * @param format one of {@code hex bits rtl_433 candump csv dump text}
     */
    public Capture withFormat(String format) {
        return new Capture(text, Objects.requireNonNull(format), frames, field, range, width);
    }

    /**
     * {@return a capture whose check is in these bytes}
     *
     * @param bytes such as {@code "-2.."} for the last two
     */
    public Capture withField(String bytes) {
        return new Capture(text, format, frames, Objects.requireNonNull(bytes), range, width);
    }

    /**
     * {@return a capture whose check covers these bytes}
     *
     * @param bytes such as {@code "2..-2"}
     */
    public Capture withRange(String bytes) {
        return new Capture(text, format, frames, field, Objects.requireNonNull(bytes), width);
    }

    /**
     * {@return a capture whose check has this many bits}
     *
     * @param bits from 1 to 64
     */
    public Capture withWidth(int bits) {
        return new Capture(text, format, frames, field, range, bits);
    }

    void writeTo(Request request) {
        request.optional(text, Request::text).optional(format, Request::text).list(frames, Request::bytes);
        request.optional(field, Request::text).optional(range, Request::text).optional(width, Request::integer);
    }
}
