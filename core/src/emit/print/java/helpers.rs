//! The helpers in Java.

crate::emit::print::helpers::templates! {
    MaxTurns "MAX_TURNS" "
/** A loop that might never end stops after this many turns. */
static final int $name = $value;"
    MaxLength "MAX_LENGTH" "
/** The limit to an array that could be far longer than the inputs. */
static final int $name = $value;"
    At "at" "
/** {@code a[i]}, or 0 if i is out of range. */
private static $type $name($type[] a, int i) {
    return i >= 0 && i < a.length ? a[i] : $zero;
}"
    AtWithin "within" "
/** {@code a[i]}, or 0 unless it is one of the first len elements. */
private static $type $name($type[] a, int len, int i) {
    return i >= 0 && i < len ? a[i] : $zero;
}"
    Div "safeDiv" "
/** {@code a / b}, or 0 if b is 0. */
private static int $name(int a, int b) {
    return b == 0 ? 0 : a / b;
}"
    Rem "safeRem" "
/** {@code a % b}, or 0 if b is 0. */
private static int $name(int a, int b) {
    return b == 0 ? 0 : a % b;
}"
    FloorDiv "floorDiv" "
/** {@code a / b} rounded down, or 0 if b is 0. */
private static int $name(int a, int b) {
    return b == 0 ? 0 : Math.floorDiv(a, b);
}"
    FloorMod "floorMod" "
/** The remainder with the sign of b, or 0 if b is 0. */
private static int $name(int a, int b) {
    return b == 0 ? 0 : Math.floorMod(a, b);
}"
    Reverse "reverse" "
private static void $name($type[] a, int len) {
    for (int i = 0, j = len - 1; i < j; i++, j--) {
        $type old = a[i];
        a[i] = a[j];
        a[j] = old;
    }
}"
    Reserve "reserve" "
/** The array, or a longer copy of it, with room for len elements. */
private static $type[] $name($type[] a, int len) {
    if (len > $limit) {
        throw new IllegalArgumentException(\"array too long\");
    }
    return len <= a.length ? a : Arrays.copyOf(a, Math.max(len, a.length + a.length));
}"
    Udiv "safeDivUnsigned" "
/** {@code a / b} of unsigned numbers, or 0 if b is 0. */
private static int $name(int a, int b) {
    return b == 0 ? 0 : Integer.divideUnsigned(a, b);
}"
    Urem "safeRemUnsigned" "
/** {@code a % b} of unsigned numbers, or 0 if b is 0. */
private static int $name(int a, int b) {
    return b == 0 ? 0 : Integer.remainderUnsigned(a, b);
}"
    Umin "minUnsigned" "
private static int $name(int a, int b) {
    return Integer.compareUnsigned(a, b) < 0 ? a : b;
}"
    Umax "maxUnsigned" "
private static int $name(int a, int b) {
    return Integer.compareUnsigned(a, b) > 0 ? a : b;
}"
    MulDiv "mulDiv" "
/** {@code a * b / c} with an exact product, or 0 if c is 0. */
private static int $name(int a, int b, int c) {
    return c == 0 ? 0 : (int) ((long) a * b / c);
}"
    UmulDiv "mulDivUnsigned" "
/** {@code a * b / c} of unsigned numbers with an exact product, or 0 if c is 0. */
private static int $name(int a, int b, int c) {
    long product = Integer.toUnsignedLong(a) * Integer.toUnsignedLong(b);
    return c == 0 ? 0 : (int) Long.divideUnsigned(product, Integer.toUnsignedLong(c));
}"
    UmulShift "mulShiftUnsigned" "
/** {@code a * b >>> count} of unsigned numbers, with an exact product. */
private static int $name(int a, int b, int count) {
    return (int) ((Integer.toUnsignedLong(a) * Integer.toUnsignedLong(b)) >>> count);
}"
}
