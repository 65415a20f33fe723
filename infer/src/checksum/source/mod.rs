//! Checks as source code. The emitters print each rule as a function of the bytes that it covers, and two functions
//! around those test and seal a frame.

mod frame;
mod wide;

use exempla_core::emit::{self, Class, Names, Target, Types};
use exempla_core::lang::{Notation, Program, Radix, Style, text};

use self::frame::Writer;
use super::{Check, Checks, Method};

const NOTATION: Notation = Notation { radix: Radix::Hex, unsigned: true };
/// Comments are wrapped at this column.
const COMMENT_WIDTH: usize = 100;

impl Checks {
    /// One file with the function `name`, which tests a frame, and one that seals it. `class` is for Java.
    pub fn source(&self, target: Target, name: &str, class: Class<'_>) -> String {
        let mut names = Names::<8>::new(target);
        let name = names.function(name, "f");
        let mut named = |word: &str| match target {
            Target::Java => {
                names.claim(format!("{name}{}{}", word[..1].to_uppercase(), &word[1..]), word).to_string()
            }
            _ => names.claim(format!("{}_{word}", name.trim_end_matches('_')), word).to_string(),
        };
        let (seal, rules) =
            (named("seal"), self.checks.iter().map(|check| named(check.kind())).collect::<Vec<_>>());
        let writer = Writer { checks: self, target, rules: &rules, access: class.access() };
        let (mut imports, mut parts) = (writer.imports(), Vec::new());
        for (check, rule) in self.checks.iter().zip(&rules) {
            let code = check.source(target, rule);
            let (own_imports, own_parts) = split(&code, target);
            imports.extend(own_imports);
            for mut part in own_parts {
                if part.contains(&format!(" {rule}(")) {
                    part.insert_str(0, &comment(&self.sentence(check), target));
                }
                // Two rules may need the same helper.
                if !parts.contains(&part) {
                    parts.push(part);
                }
            }
        }
        parts.extend([writer.test(&name), writer.seal(&seal)]);
        imports.sort();
        imports.dedup();
        let gap = if target == Target::Python { "\n\n" } else { "\n" };
        let imports = if imports.is_empty() { String::new() } else { imports.join("\n") + "\n" + gap };
        if target != Target::Java {
            return imports + &parts.join(gap);
        }
        let indented = |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
        format!(
            "{}{}}}\n",
            class.opening(&name, imports),
            parts.join(gap).lines().map(indented).collect::<String>()
        )
    }
}

impl Check {
    /// The bits of the narrowest type that holds it.
    fn type_bits(&self) -> u32 {
        self.place.field.width.next_power_of_two().max(8)
    }

    fn typed(&self) -> Program {
        let program = self.program().expect("the interpreter has run it");
        let result = if self.type_bits() > 32 { "u32[]".into() } else { format!("u{}", self.type_bits()) };
        let types: Types = format!("u8[],{result}").parse().expect("these are types");
        program.with_types(types).expect("it takes an array, and gives a number or two")
    }

    fn style(name: &str) -> Style<'_> {
        let mut style = Style { name, notation: NOTATION, ..Style::default() };
        style.params[0] = "data";
        style
    }

    /// [`Self::program`] as text that `exempla run` and `exempla emit` read.
    pub fn program_text(&self, name: &str) -> String {
        text::styled(&self.typed(), &Self::style(name)).to_string()
    }

    /// A file with the function from the covered bytes to the check.
    fn source(&self, target: Target, name: &str) -> String {
        match &self.method {
            Method::Solved(rule) if rule.width() > 32 => wide::source(rule, target, name),
            _ => emit::source(&self.typed(), &Self::style(name), target).to_string(),
        }
    }
}

/// A file's imports, and its other items. Java's come out of their class.
fn split(code: &str, target: Target) -> (Vec<String>, Vec<String>) {
    let (mut imports, mut parts, mut is_new) = (Vec::new(), Vec::<String>::new(), true);
    for line in code.lines() {
        if ["#include ", "import ", "from ", "use "].iter().any(|word| line.starts_with(word)) {
            imports.push(line.to_owned());
            continue;
        }
        let line = if target == Target::Java { line.strip_prefix("    ").unwrap_or("") } else { line };
        match parts.last_mut() {
            _ if line.is_empty() => {}
            Some(part) if !is_new || line.starts_with(' ') => part.extend([line, "\n"]),
            _ => parts.push(format!("{line}\n")),
        }
        is_new = line.is_empty();
    }
    (imports, parts)
}

/// A sentence as lines of comment.
fn comment(sentence: &str, target: Target) -> String {
    let mut lines = vec![String::new()];
    for word in format!("{}{}.", sentence[..1].to_uppercase(), &sentence[1..]).split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < COMMENT_WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(format!(" {word}")),
        }
    }
    match target {
        Target::C => format!("/*{} */\n", lines.join("\n  ")),
        Target::Java => format!("/**{} */\n", lines.join("\n *")),
        Target::Rust => format!("///{}\n", lines.join("\n///")),
        Target::Python => format!("#{}\n", lines.join("\n#")),
    }
}
