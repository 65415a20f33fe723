use super::*;
use crate::Value;

/// The examples that `text` is read as, in decimal.
fn read(text: &str, mut values: Values) -> Result<String, String> {
    values.survey(text, |values| Lines::new(text, values, true).take_while(Result::is_ok).for_each(drop));
    let spelt = |value: &Value<'_>| Spelt(value, Notation::default()).to_string();
    let lines = Lines::new(text, &mut values, true).map(|line| {
        let Line { inputs, output, .. } = line.map_err(|error| error.to_string())?;
        Ok(format!("{} {}", inputs.iter().map(spelt).collect::<Vec<_>>().join(" "), spelt(&output.unwrap())))
    });
    lines.collect::<Result<Vec<_>, String>>().map(|lines| lines.join("; "))
}

fn hex() -> Values {
    Values::new(Digits::Hex)
}

#[test]
fn frames_read_alike_however_they_were_pasted() {
    for text in [
        "F0 -> 10\nA1 93 66 0B 05 -> 72",
        "\u{feff}Captured on the bus\r\nframe -> crc\r\nf0 -> 10\r\na1:93:66:0b:05 → 72 # second\r\n",
        "a -> b\rF0 => 10\rA1-93-66-0B-05 => 72",
        "F0 -> 10\nA193660B05 -> 72",
        "f0 -> 10\na193 660b 05 -> 72",
        "0xF0 -> 0x10\n0xA1, 0x93, 0x66, 0x0B, 0x05, -> 0x72",
        "\\xF0 -> 10h\n\"\\xA1\\x93\\x66\\x0b\\x05\" -> $72",
        "```\n[F0] -> 10\n{A1, 93, 66, B, 5} -> 72\n```",
    ] {
        assert_eq!(read(text, hex()).as_deref(), Ok("[240] 16; [161, 147, 102, 11, 5] 114"), "{text}");
    }
}

#[test]
fn the_other_lines_and_the_types_tell_what_a_word_is() {
    let typed = |types: &str| hex().declared(types.parse().unwrap());
    for (text, values, wanted) in [
        ("AB -> CD\nFACE -> BEEF", hex(), "171 205; 64206 48879"),
        ("AB CD -> EF", hex(), "[171, 205] 239"),
        ("01, 02, 03, 04, 05 -> 0F", hex(), "[1, 2, 3, 4, 5] 15"),
        ("10, 20 -> -30", hex(), "16 32 -48"),
        ("01, 05 -> 0102\n01 02, 10 -> 03 04", hex(), "[1] 5 [1, 2]; [1, 2] 16 [3, 4]"),
        ("-> 00\n01 02 -> 03", hex(), "[] 0; [1, 2] 3"),
        ("1234 -> yes\n[100 2] -> no", hex(), "[4660] true; [256, 2] false"),
        ("0102 -> 03", typed("u8[],u8"), "[1, 2] 3"),
        ("0102 0003 -> 03", typed("u16[],u8"), "[258, 3] 3"),
        ("01 02 -> 03", typed("u8,u8,u8"), "1 2 3"),
    ] {
        assert_eq!(read(text, values).as_deref(), Ok(wanted), "{text}");
    }
}

#[test]
fn doubtful_text_is_refused_with_its_line() {
    let typed = |types: &str| Values::default().declared(types.parse().unwrap());
    for (text, values, message) in [
        ("A1 G3 -> BEEF", hex(), "line 1: `G3` is not hex"),
        ("01 -> 2\r\nA1 936 -> 00", hex(), "line 2: `936` is not whole bytes"),
        ("A1 93 66\n01 -> 02", hex(), "line 1: expected `->`"),
        ("0010: A1 93 -> 72", hex(), "line 1: `0010` may be an address"),
        ("- 5 -> 5", Values::default(), "line 1: `-` is not"),
        ("01 ->\n02 -> 03", hex(), "line 1: a value is missing"),
        ("1 -> 2\r\rA1 -> 72", Values::default(), "line 3: `A1` is not a whole number; hex needs"),
        ("[1,000, 2,500] -> 2", Values::default(), "line 1: `1,000` may hold a thousands separator"),
        ("[1, 256] -> 2", typed("u8[],u8"), "256 does not fit the type u8, which runs from 0 to 255"),
        ("1 -> -1", typed("i8,u32"), "-1 does not fit the type u32"),
        ("4000000000 -> 1", typed("i32,bool"), "4000000000 does not fit the type i32"),
        ("1 -> 2", typed("i32,bool"), "2 does not fit the type bool"),
    ] {
        let read = read(text, values);
        assert!(read.as_ref().is_err_and(|error| error.contains(message)), "{text}: {read:?}");
    }
}

#[test]
fn word_processors_and_lists_change_nothing() {
    for text in [
        "[–1, 2] —> −3",
        "[-1, 2] ⟶ –3",
        "[-1,\u{200b} 2] \u{f0e0} -3.",
        "“[-1, 2]” ➔ “-3”",
        "[-1, 2] ↦ -3;",
        "1. [-1, 2] -> -3",
        "=====\nxs: int[] -> int\n---\n12) [-1, 2u] -> -3L\n\u{1a}",
        "- [-1, 2] -> -3",
        "•\t[-1, 2] -> -3",
    ] {
        assert_eq!(read(text, Values::default()).as_deref(), Ok("[-1, 2] -3"), "{text}");
    }
}

#[test]
fn later_lines_join_the_examples_that_are_there() {
    let mut examples = Examples::default();
    examples.push_lines("01 02 -> 03", Digits::Hex).unwrap();
    examples.push_lines("04 -> 04", Digits::Hex).unwrap();
    let refused = examples.push_lines("\n04 -> 05", Digits::Hex).unwrap_err().to_string();
    assert!(refused.starts_with("line 2: this contradicts example 2") && examples.count() == 2, "{refused}");
}
