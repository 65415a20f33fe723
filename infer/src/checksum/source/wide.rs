//! Rules of over 32 bits. Exempla's language needs two words for them, but every target has a type that holds one.

use exempla_core::checksum::{Crc, Hash, Rule, Step};
use exempla_core::emit::Target::{self, C, Java, Python, Rust};

/// A file with the function `name`, from bytes to their check.
pub(super) fn source(rule: &Rule, target: Target, name: &str) -> String {
    let words = Words(target);
    let (start, turn, result) = match rule {
        Rule::Crc(crc) => words.crc(crc),
        Rule::Hash(hash) => words.hash(hash),
        _ => unreachable!("no other rule is that wide"),
    };
    let (start, end) = (words.number(start), if target == Python { "" } else { ";" });
    let ending = |line: &str| if line.ends_with(['{', ':']) || line == "}" { "" } else { end };
    let turn: String = turn.iter().map(|line| format!("        {line}{}\n", ending(line))).collect();
    match target {
        C => format!(
            "#include <stddef.h>\n#include <stdint.h>\n\nuint64_t {name}(const uint8_t *data, size_t data_len) {{\n    \
             uint64_t acc = {start};\n    for (size_t i = 0; i < data_len; i++) {{\n{turn}    }}\n    return {result};\n}}\n"
        ),
        Java => {
            let method = format!(
                "static long {name}(byte[] data) {{\n    long acc = {start};\n    for (byte b : data) {{\n{turn}    }}\n    \
                 return {result};\n}}\n"
            );
            method.lines().map(|line| format!("    {line}\n")).collect()
        }
        Rust => format!(
            "pub fn {name}(data: &[u8]) -> u64 {{\n    let mut acc: u64 = {start};\n    for &byte in data {{\n{turn}    }}\n    \
             {result}\n}}\n"
        ),
        Python => format!(
            "def {name}(data: bytes) -> int:\n    acc = {start}\n    for byte in data:\n{turn}    return {result}\n"
        ),
    }
}

struct Words(Target);

/// The register's first value, the lines of one turn, and the result.
type Body = (u64, Vec<String>, String);

impl Words {
    fn number(&self, value: u64) -> String {
        match self.0 {
            _ if value == 0 => "0".into(),
            C => format!("0x{value:X}ULL"),
            Java => format!("0x{value:X}L"),
            Rust | Python => format!("0x{value:X}"),
        }
    }

    fn byte(&self) -> &'static str {
        match self.0 {
            C => "(uint64_t)data[i]",
            Java => "(b & 0xFFL)",
            Rust => "u64::from(byte)",
            Python => "byte",
        }
    }

    /// Python's numbers do not wrap by themselves.
    fn wrapped(&self, value: String) -> String {
        if self.0 == Python { format!("({value}) & 0xFFFFFFFFFFFFFFFF") } else { value }
    }

    fn crc(&self, crc: &Crc) -> Body {
        let (taps, start, spare) = crc.in_register(64);
        let (taps, right) = (self.number(taps), if self.0 == Java { ">>>" } else { ">>" });
        let (mixed, test, shifted) = match crc.reflect_in {
            true => (self.byte().into(), "(acc & 1) != 0".into(), format!("acc {right} 1")),
            false => (format!("{} << 56", self.byte()), format!("(acc {right} 63) != 0"), "acc << 1".into()),
        };
        let next = match self.0 {
            C | Java => format!("{test} ? ({shifted}) ^ {taps} : {shifted}"),
            Rust => format!("if {test} {{ ({shifted}) ^ {taps} }} else {{ {shifted} }}"),
            Python if crc.reflect_in => format!("({shifted}) ^ {taps} if {test} else {shifted}"),
            Python => self.wrapped(format!("({shifted}) ^ {taps} if {test} else {shifted}")),
        };
        let head = match self.0 {
            C | Java => "for (int bit = 0; bit < 8; bit++) {",
            Rust => "for _ in 0..8 {",
            Python => "for _ in range(8):",
        };
        let mut turn = vec![format!("acc ^= {mixed}"), head.into(), format!("    acc = {next}")];
        turn.extend((self.0 != Python).then(|| "}".into()));
        let result = match (spare, crc.xor_out) {
            (0, 0) => "acc".into(),
            (0, xor) => format!("acc ^ {}", self.number(xor)),
            (_, 0) => format!("acc {right} {spare}"),
            (_, xor) => format!("(acc {right} {spare}) ^ {}", self.number(xor)),
        };
        (start, turn, result)
    }

    fn hash(&self, hash: &Hash) -> Body {
        let factor = self.number(if let Step::Multiply(factor) = hash.step { factor } else { 1 });
        let assigned = |sign: &str, method: &str, operand: &str| match self.0 {
            Rust => format!("acc = acc.wrapping_{method}({operand})"),
            Python => format!("acc = {}", self.wrapped(format!("acc {sign} {operand}"))),
            C | Java => format!("acc {sign}= {operand}"),
        };
        let mix =
            if hash.adds { assigned("+", "add", self.byte()) } else { format!("acc ^= {}", self.byte()) };
        let mut turn = vec![assigned("*", "mul", &factor), mix];
        turn.rotate_left(hash.mixes_first.into());
        (hash.start, turn, "acc".into())
    }
}
