//! The helpers in Python.

crate::emit::print::helpers::templates! {
    MaxTurns "MAX_TURNS" "
# A loop that might never end stops after this many turns.
$name = $value"
    Wrap "wrap" "
def $name(n: int) -> int:
    \"\"\"The low 32 bits of n, as a signed number.\"\"\"
    return ((n + 0x80000000) & 0xFFFFFFFF) - 0x80000000"
    Signed8 "int8" "
def $name(n: int) -> int:
    \"\"\"The low 8 bits of n, as a signed number.\"\"\"
    return ((n + 0x80) & 0xFF) - 0x80"
    Signed16 "int16" "
def $name(n: int) -> int:
    \"\"\"The low 16 bits of n, as a signed number.\"\"\"
    return ((n + 0x8000) & 0xFFFF) - 0x8000"
    At "at" "
def $name(a: list[$type], i: int) -> $type:
    \"\"\"a[i], or 0 if i is out of range.\"\"\"
    return a[i] if 0 <= i < len(a) else $zero"
    Div "div" "
def $name(a: int, b: int) -> int:
    \"\"\"a / b rounded toward zero, or 0 if b is 0.\"\"\"
    return int(a / b) if b else 0"
    Rem "rem" "
def $name(a: int, b: int) -> int:
    \"\"\"The remainder with the sign of a, or 0 if b is 0.\"\"\"
    if b == 0:
        return 0
    return a % abs(b) if a >= 0 else a % -abs(b)"
    FloorDiv "floor_div" "
def $name(a: int, b: int) -> int:
    \"\"\"a // b, or 0 if b is 0.\"\"\"
    return a // b if b else 0"
    FloorMod "floor_mod" "
def $name(a: int, b: int) -> int:
    \"\"\"a % b, or 0 if b is 0.\"\"\"
    return a % b if b else 0"
    MulDiv "mul_div" "
def $name(a: int, b: int, c: int) -> int:
    \"\"\"a * b / c rounded toward zero, or 0 if c is 0.\"\"\"
    quotient = abs(a * b) // abs(c) if c else 0
    return quotient if (a * b < 0) == (c < 0) else -quotient"
}
