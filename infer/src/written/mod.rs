//! Examples as people write them: `[1, 2, 3], 2 -> [3, 4, 5]`, `"Hello World" -> "HW"`, or in hex `A1 93 66 -> 72`.
//!
//! [`Examples::push_lines`] reads a whole text. The other items serve hosts with file formats of
//! their own, so that values are spelt alike in all.

mod codes;
mod frames;
mod lines;
mod names;
mod scanner;
mod spelt;
mod strings;
mod values;

use exempla_core::lang::{Notation, Style};
pub use lines::{Line, Lines};
pub use names::{Order, positions};
pub use scanner::{is_missing, yes_or_no};
pub use spelt::{Spelt, quoted};
pub use values::Values;

use crate::Examples;

/// How numbers without a prefix are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Digits {
    /// In decimal. Hex needs `0x`.
    #[default]
    Usual,
    /// In hex. Bytes without brackets make an array, and commas separate inputs.
    Hex,
    /// In binary.
    Binary,
}

impl Digits {
    /// Whether `text` is values only because of these digits, though it may look like words.
    pub fn spell(self, text: &str) -> bool {
        self == Self::Hex && frames::is_hex(text)
    }

    /// Whether `word` is a number in these digits, but as likely a name: `adc`, unlike `AD` or `FFF`.
    pub fn may_name(self, word: &str) -> bool {
        let letters = word.as_bytes();
        self == Self::Hex
            && (3..8).contains(&letters.len())
            && letters.iter().all(|letter| letter.is_ascii_hexdigit() && letter.is_ascii_alphabetic())
            && letters.iter().any(|&letter| letter != letters[0])
    }
}

/// The names and the notation that examples were written with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wording {
    /// The parameters' names, or none.
    pub params: Vec<String>,
    /// How numbers were written.
    pub notation: Notation,
}

impl Wording {
    /// The style of a function called `name`.
    pub fn style<'a>(&'a self, name: &'a str) -> Style<'a> {
        let params = std::array::from_fn(|at| self.params.get(at).map_or("", String::as_str));
        Style { name, params, notation: self.notation }
    }
}

/// A line that is no example, or does not agree with the others.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct BadLine {
    /// Its number, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub cause: String,
}

impl Examples {
    /// Adds an example for each line of `text`. After an error, those above it stay added.
    ///
    /// ```
    /// use exempla_infer::{Digits, Examples};
    ///
    /// let mut examples = Examples::default();
    /// let wording = examples.push_lines("frame -> check\nF0 -> 10\nA1 93 66 -> 72", Digits::Hex)?;
    /// assert_eq!(wording.params, ["frame"]);
    /// assert_eq!(examples.task().unwrap().example(1).inputs[0], [0xA1, 0x93, 0x66]);
    /// # Ok::<(), exempla_infer::BadLine>(())
    /// ```
    pub fn push_lines(&mut self, text: &str, digits: Digits) -> Result<Wording, BadLine> {
        let mut values = Values::new(digits);
        if let Some(task) = self.task() {
            values = values.expecting(task.signature()).with_text(task.text());
        }
        values.survey(text, |values| Lines::new(text, values, true).take_while(Result::is_ok).for_each(drop));
        let mut lines = Lines::new(text, &mut values, true);
        for line in &mut lines {
            let Line { number, inputs, output, .. } = line?;
            let refused = output.and_then(|output| self.push(&inputs, &output).err());
            refused
                .map_or(Ok(()), |refused| Err(BadLine { line: number, cause: refused.cause.to_string() }))?;
        }
        let params = lines.params;
        values.check_digits(text)?;
        self.add_unsigned(self.task().map_or(0, |task| values.unsigned(task.signature().params().len())));
        self.declare(values.scalars());
        Ok(Wording { params, notation: values.notation() })
    }
}

#[cfg(test)]
mod tests;
