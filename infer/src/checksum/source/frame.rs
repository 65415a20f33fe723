//! The functions that test and seal a frame.

use exempla_core::checksum::Offset;
use exempla_core::emit::Target::{self, C, Java, Python, Rust};

use super::super::{Check, Checks};
use super::comment;

pub(super) struct Writer<'a> {
    pub(super) checks: &'a Checks,
    pub(super) target: Target,
    /// The name of each check's function.
    pub(super) rules: &'a [String],
    pub(super) access: &'a str,
}

/// A test that a part of a field is right, and a statement that makes it so.
struct Part {
    test: String,
    write: String,
}

impl Writer<'_> {
    pub(super) fn imports(&self) -> Vec<String> {
        let lines: &[_] = match self.target {
            C if self.checks.spelling.is_some() => &["#include <ctype.h>", "#include <stdbool.h>"],
            C => &["#include <stdbool.h>"],
            Java => &["import java.util.Arrays;"],
            Rust | Python => &[],
        };
        lines.iter().map(|&line| line.into()).collect()
    }

    pub(super) fn test(&self, name: &str) -> String {
        let head = match self.target {
            C => format!("bool {name}(const uint8_t *frame, size_t frame_len) {{"),
            Java => format!("{}static boolean {name}(byte[] frame) {{", self.access),
            Rust => format!("pub fn {name}(frame: &[u8]) -> bool {{"),
            Python => format!("def {name}(frame: bytes) -> bool:"),
        };
        let (mut body, mut tests) =
            (self.guard(if self.target == Python { " False" } else { " false" }), Vec::new());
        for (declaration, parts) in self.each_check() {
            body.push(declaration);
            tests.extend(parts.into_iter().map(|part| part.test));
        }
        let is_long = tests.iter().map(String::len).sum::<usize>() > 80;
        body.push(match (self.target, is_long) {
            (Python, false) => format!("return {}", tests.join(" and ")),
            (Python, true) => format!("return (\n        {}\n    )", tests.join("\n        and ")),
            (Rust, _) => tests.join(if is_long { "\n        && " } else { " && " }),
            _ => format!("return {};", tests.join(if is_long { "\n        && " } else { " && " })),
        });
        let about = if self.rules.len() == 1 {
            "whether a frame's check is right"
        } else {
            "whether a frame's checks are right"
        };
        self.function(about, head, body)
    }

    pub(super) fn seal(&self, name: &str) -> String {
        let head = match self.target {
            C => format!("void {name}(uint8_t *frame, size_t frame_len) {{"),
            Java => format!("{}static void {name}(byte[] frame) {{", self.access),
            Rust => format!("pub fn {name}(frame: &mut [u8]) {{"),
            Python => format!("def {name}(frame: bytearray) -> None:"),
        };
        let mut body = self.guard("");
        for (declaration, parts) in self.each_check() {
            body.push(declaration);
            body.extend(
                parts.into_iter().map(|part| part.write + if self.target == Python { "" } else { ";" }),
            );
        }
        let about = if self.rules.len() == 1 { "writes the check" } else { "writes the checks" };
        self.function(&format!("{about} into a frame, unless that is too short"), head, body)
    }

    fn function(&self, about: &str, head: String, body: Vec<String>) -> String {
        let end = if self.target == Python { "" } else { "}\n" };
        format!("{}{head}\n    {}\n{end}", comment(about, self.target), body.join("\n    "))
    }

    /// The lines that give up on a frame that is too short.
    fn guard(&self, result: &str) -> Vec<String> {
        let (len, least) = (self.len(), self.checks.least_len());
        match self.target {
            C | Java => vec![format!("if ({len} < {least}) return{result};")],
            Rust => vec![format!(
                "let len = frame.len();\n    if len < {least} {{\n        return{result};\n    }}"
            )],
            Python => vec![format!("if {len} < {least}:\n        return{result}")],
        }
    }

    fn len(&self) -> &'static str {
        match self.target {
            C => "frame_len",
            Java => "frame.length",
            Rust => "len",
            Python => "len(frame)",
        }
    }

    fn index(&self, offset: Offset) -> String {
        match offset {
            Offset::Start(index) => index.to_string(),
            Offset::End(0) if matches!(self.target, Rust | Python) => String::new(),
            Offset::End(0) => self.len().into(),
            Offset::End(back) if self.target == Python => format!("-{back}"),
            Offset::End(back) => format!("{} - {back}", self.len()),
        }
    }

    /// Some bytes of the frame, as a function takes them.
    fn slice(&self, from: Offset, to: Offset) -> String {
        let is_whole_start = from == Offset::Start(0) && matches!(self.target, Rust | Python);
        let (start, end) = (if is_whole_start { String::new() } else { self.index(from) }, self.index(to));
        match (self.target, from, to) {
            (C, Offset::Start(0), _) => format!("frame, {end}"),
            (C, Offset::Start(from), Offset::Start(to)) => format!("frame + {from}, {}", to - from),
            (C, Offset::Start(from), Offset::End(back)) => {
                format!("frame + {from}, frame_len - {}", from + back)
            }
            (C, Offset::End(_), _) => {
                unreachable!("a range is counted from the start, and C reads a field by its bytes")
            }
            (Java, ..) => format!("Arrays.copyOfRange(frame, {start}, {end})"),
            (Rust, ..) => format!("frame[{start}..{end}]"),
            (Python, ..) => format!("frame[{start}:{end}]"),
        }
    }

    /// For each check, the line that works it out and the parts of its field.
    fn each_check(&self) -> impl Iterator<Item = (String, Vec<Part>)> {
        self.checks.checks.iter().zip(self.rules).enumerate().map(|(at, (check, rule))| {
            let variable = if self.rules.len() == 1 { "check".into() } else { format!("check{}", at + 1) };
            // Digits take twice the room of the bytes that they spell.
            let to = match (check.place.to, self.checks.spelling) {
                (Offset::End(back), Some(spelling)) => Offset::End(back + spelling.bytes),
                (to, _) => to,
            };
            let (data, bits) = (self.slice(Offset::Start(check.place.from), to), check.type_bits());
            let declaration = match self.target {
                C => format!("uint{bits}_t {variable} = {rule}({data});"),
                Java => format!("{} {variable} = {rule}({data});", if bits > 32 { "long" } else { "int" }),
                Rust => format!("let {variable} = {rule}(&{data});"),
                Python => format!("{variable} = {rule}({data})"),
            };
            let parts = match self.checks.spelling {
                Some(spelling) => self.digits(check, &variable, spelling.is_upper),
                None => self.bytes(check, &variable),
            };
            (declaration, parts)
        })
    }

    /// `variable` moved right by `count` bits, or left if that is negative.
    fn shifted(&self, variable: &str, count: i32) -> String {
        match count {
            0 => variable.into(),
            1.. => format!("({variable} {} {count})", if self.target == Java { ">>>" } else { ">>" }),
            _ => format!("({variable} << {})", -count),
        }
    }

    fn bytes(&self, check: &Check, variable: &str) -> Vec<Part> {
        let (at, field) = (check.place.at, check.place.field);
        let is_whole = field.bytes > 1 && field.width == 8 * field.bytes as u32;
        if is_whole && (self.target == Python || self.target == Rust && field.width == check.type_bits()) {
            let place = self.slice(at, at.plus(field.bytes));
            return vec![if self.target == Rust {
                let value = format!("{variable}.to_{}_bytes()", if field.low_first { "le" } else { "be" });
                Part {
                    test: format!("{place} == {value}"),
                    write: format!("{place}.copy_from_slice(&{value})"),
                }
            } else {
                let value = format!(
                    "{variable}.to_bytes({}, \"{}\")",
                    field.bytes,
                    if field.low_first { "little" } else { "big" }
                );
                Part { test: format!("bytes({place}) == {value}"), write: format!("{place} = {value}") }
            }];
        }
        let part = |index: usize| {
            let (byte, bits) = (format!("frame[{}]", self.index(at.plus(index))), field.bits_in(index));
            let value = self.shifted(variable, field.bits_below(index) as i32 - field.shift as i32);
            let narrowed = |value: &str, is_narrow: bool| match self.target {
                Java => format!("(byte) {value}"),
                _ if is_narrow => value.into(),
                C => format!("(uint8_t){value}"),
                Rust => format!("{value} as u8"),
                Python => format!("{value} & 0xFF"),
            };
            if bits == 0xFF {
                let value = narrowed(&value, field.width == 8);
                return Part { test: format!("{byte} == {value}"), write: format!("{byte} = {value}") };
            }
            let value = if self.target == Rust { narrowed(&value, check.type_bits() == 8) } else { value };
            let (value, rest) = (format!("({value} & 0x{bits:02X})"), format!("({byte} & 0x{:02X})", !bits));
            let merged = match self.target {
                C | Java => narrowed(&format!("({rest} | {value})"), false),
                Rust | Python => format!("{rest} | {value}"),
            };
            Part { test: format!("({byte} & 0x{bits:02X}) == {value}"), write: format!("{byte} = {merged}") }
        };
        (0..field.bytes).map(part).collect()
    }

    /// A check in hex digits, which is read in either case.
    fn digits(&self, check: &Check, variable: &str, is_upper: bool) -> Vec<Part> {
        let (field, case) = (check.place.field, if is_upper { "upper" } else { "lower" });
        let alphabet = if is_upper { "\"0123456789ABCDEF\"" } else { "\"0123456789abcdef\"" };
        let part = |index: usize| {
            let byte = format!("frame[{}]", self.index(Offset::End(2 * field.bytes - index)));
            let below = field.bits_below(index / 2) + if index.is_multiple_of(2) { 4 } else { 0 };
            let nibble = format!("{} & 0xF", self.shifted(variable, below as i32));
            let (read, digit, cast) = match self.target {
                C => (format!("to{case}({byte})"), format!("{alphabet}[{nibble}]"), "(uint8_t)"),
                Java => {
                    let method = if is_upper { "toUpperCase" } else { "toLowerCase" };
                    let nibble = if field.width > 32 { format!("(int) ({nibble})") } else { nibble };
                    (
                        format!("Character.{method}((char) {byte})"),
                        format!("{alphabet}.charAt({nibble})"),
                        "(byte) ",
                    )
                }
                Rust => {
                    (format!("{byte}.to_ascii_{case}case()"), format!("b{alphabet}[({nibble}) as usize]"), "")
                }
                Python => (format!("bytes([{byte}]).{case}()[0]"), format!("b{alphabet}[{nibble}]"), ""),
            };
            Part { test: format!("{read} == {digit}"), write: format!("{byte} = {cast}{digit}") }
        };
        (0..2 * field.bytes).map(part).collect()
    }
}
