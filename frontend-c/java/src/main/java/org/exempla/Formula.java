package org.exempla;

/** A fitted formula. It never changes and needs no closing. */
public final class Formula {
    private final Handle handle;
    private final String text;
    private final double size;
    private final double rmsError;
    private final double maxError;
    private final double unseenError;

    Formula(Reply reply) {
        handle = new Handle(reply.wide());
        text = reply.text();
        size = reply.real();
        rmsError = reply.real();
        maxError = reply.real();
        unseenError = reply.real();
    }

    /**
     * Loads a formula that {@link #toBytes}, the C library or a device saved. A record does not hold the table, so
     * {@link #size}, {@link #rmsError} and {@link #maxError} are then NaN.
     *
     * @param record the bytes, which may go on after the record
     * @return the formula
     * @throws ExemplaException if the record is cut, damaged or of a later version
     */
    public static Formula fromBytes(byte[] record) {
        return new Formula(Native.call(new Request(Native.Operation.DECODE_FORMULA).bytes(record)));
    }

    /** {@return the formula as a short record with a version and a checksum, which firmware can load} */
    public byte[] toBytes() {
        return handle.call(Native.Operation.ENCODE_FORMULA, request -> {}).bytes();
    }

    /**
     * {@return the value for one row, computed in double precision}
     *
     * @param inputs one for each of the table's inputs
     * @throws ExemplaException if there are more or fewer
     */
    public double apply(double... inputs) {
        return handle.call(Native.Operation.RUN_FORMULA, request -> request.doubles(inputs)).real();
    }

    /** {@return the size in bits} */
    public double size() {
        return size;
    }

    /** {@return the root mean square of the errors on the table without its outliers} */
    public double rmsError() {
        return rmsError;
    }

    /** {@return the largest error on the table without its outliers} */
    public double maxError() {
        return maxError;
    }

    /** {@return the root mean square error to expect on new rows, which is infinite if no row was spare to tell} */
    public double unseenError() {
        return unseenError;
    }

    /** {@return a Java class with the formula as a static method, which does not need Exempla} */
    public String source() {
        return source(SourceOptions.java());
    }

    /**
     * {@return a source file with the formula}
     *
     * @param options the language and names
     * @throws ExemplaException if they declare types
     */
    public String source(SourceOptions options) {
        return handle.call(Native.Operation.PRINT_FORMULA, options::writeTo).text();
    }

    /** {@return the formula as one writes it, such as {@code 3 * x^2 + 1}} */
    @Override
    public String toString() {
        return text;
    }
}
