//! The helpers in C.

crate::emit::print::helpers::templates! {
    MaxTurns "MAX_TURNS" "
/* A loop that might never end stops after this many turns. */
#ifndef $name
#define $name $value
#endif"
    MaxLength "MAX_LEN" "
/* The most elements of a scratch array. */
#ifndef $name
#define $name $value
#endif"
    ToUnsigned "u32" "
/* The same as a cast, but GCC's -Wconversion warns of that where a is a shorter type. */
static uint32_t $name(int32_t a) {
    return (uint32_t)a;
}"
    At "at" "
/* a[i], or 0 if i is out of range. */
static $type $name(const $type *a, size_t len, size_t i) {
    return i < len ? a[i] : $zero;
}"
    Min "min" "
static int32_t $name(int32_t a, int32_t b) {
    return a < b ? a : b;
}"
    Max "max" "
static int32_t $name(int32_t a, int32_t b) {
    return a > b ? a : b;
}"
    MinSize "min_size" "
static size_t $name(size_t a, size_t b) {
    return a < b ? a : b;
}"
    MaxSize "max_size" "
static size_t $name(size_t a, size_t b) {
    return a > b ? a : b;
}"
    Excess "excess" "
/* a - b, or 0 if that would be negative. */
static size_t $name(size_t a, size_t b) {
    return a > b ? a - b : 0;
}"
    Abs "abs32" "
/* Unlike abs, this is defined for INT32_MIN, which it returns. */
static int32_t $name(int32_t a) {
    return a < 0 && a != INT32_MIN ? -a : a;
}"
    Div "safe_div" "
/* a / b, or 0 if b is 0. INT32_MIN / -1 wraps. */
static int32_t $name(int32_t a, int32_t b) {
    if (b == 0) return 0;
    return a == INT32_MIN && b == -1 ? a : a / b;
}"
    Rem "safe_rem" "
/* a % b, or 0 if b is 0. INT32_MIN % -1 would be undefined. */
static int32_t $name(int32_t a, int32_t b) {
    return b == 0 || b == -1 ? 0 : a % b;
}"
    FloorDiv "floor_div" "
/* a / b rounded down, or 0 if b is 0. INT32_MIN / -1 wraps. */
static int32_t $name(int32_t a, int32_t b) {
    if (b == 0) return 0;
    if (a == INT32_MIN && b == -1) return a;
    if (a == 0 || (a < 0) == (b < 0)) return a / b;
    return (a < 0 ? a + 1 : a - 1) / b - 1;
}"
    FloorMod "floor_mod" "
/* The remainder with the sign of b, or 0 if b is 0. */
static int32_t $name(int32_t a, int32_t b) {
    int32_t rem = b == 0 || b == -1 ? 0 : a % b;
    return rem != 0 && (rem < 0) != (b < 0) ? rem + b : rem;
}"
    Sort "heap_sort" "
/* Sorts in place, ascending. */
static void $name($type *a, size_t len) {
    size_t root = len;
    while (len > 1) {
        $type value;
        if (root > 0) {
            value = a[--root];
        } else {
            value = a[--len];
            a[len] = a[0];
        }
        size_t hole = root;
        for (size_t child = hole + hole + 1; child < len; child += child + 1) {
            if (child + 1 < len && a[child + 1] > a[child]) child++;
            if (a[child] <= value) break;
            a[hole] = a[child];
            hole = child;
        }
        a[hole] = value;
    }
}"
    Reverse "reverse" "
static void $name($type *a, size_t len) {
    for (size_t i = 0, end = len; i + 1 < end; i++, end--) {
        $type old = a[i];
        a[i] = a[end - 1];
        a[end - 1] = old;
    }
}"
    Udiv "safe_udiv" "
/* a / b, or 0 if b is 0. */
static uint32_t $name(uint32_t a, uint32_t b) {
    return b == 0 ? 0 : a / b;
}"
    Urem "safe_urem" "
/* a % b, or 0 if b is 0. */
static uint32_t $name(uint32_t a, uint32_t b) {
    return b == 0 ? 0 : a % b;
}"
    Umin "umin" "
static uint32_t $name(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}"
    Umax "umax" "
static uint32_t $name(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}"
    MulDiv "mul_div" "
/* a * b / c with an exact product, or 0 if c is 0. */
static int32_t $name(int32_t a, int32_t b, int32_t c) {
    return c == 0 ? 0 : (int32_t)((int64_t)a * b / c);
}"
    UmulDiv "umul_div" "
/* a * b / c with an exact product, or 0 if c is 0. */
static uint32_t $name(uint32_t a, uint32_t b, uint32_t c) {
    return c == 0 ? 0 : (uint32_t)((uint64_t)a * b / c);
}"
}
