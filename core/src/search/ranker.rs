//! What a learned guide is asked while a search runs. It only orders the work.

use core::fmt::{self, Debug, Display, Write};

/// How many numbers describe a [`Choice`].
pub const FACTS: usize = 112;
/// The fact that stands for 1.
pub const FACT_UNIT: i8 = 32;
/// The most words of a [`Choice`].
pub const CHOICE_WORDS: usize = 12;

/// Names a kind of step, a function or a search, such as `fold:max`. It is a hash of that text.
#[derive(
    Clone, Copy, Debug, Default, Hash, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Word(pub u32);

impl Word {
    /// No word.
    pub const NONE: Self = Self(0);

    /// A space counts as `_`, so that a file can list words.
    pub fn of(text: impl Display) -> Self {
        let mut word = Self(0x811C_9DC5);
        _ = write!(word, "{text}");
        word
    }

    /// Another word, for this one in a role.
    pub(crate) fn with(self, role: u32) -> Self {
        Self((self.0 ^ role).wrapping_mul(0x0100_0193))
    }
}

impl Write for Word {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let bytes = text.bytes().map(|byte| if byte == b' ' { b'_' } else { byte });
        *self = bytes.fold(*self, |word, byte| word.with(byte.into()));
        Ok(())
    }
}

/// How often the answers to tasks have a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    /// For tasks like this one.
    pub here: f32,
    /// For all tasks.
    pub usual: f32,
}

/// A value that a step has made, or a smaller task that one suggests.
#[derive(Clone, Copy, Debug)]
pub struct Choice<'a> {
    /// Tells it from the search's other choices.
    pub id: u64,
    /// The values that it is made from, other than inputs and constants. The rest are 0.
    pub needs: [u64; 3],
    /// How the value and its main argument resemble the goal.
    pub facts: [i8; FACTS],
    /// Its step, those of its arguments, and what is asked.
    pub words: [Word; CHOICE_WORDS],
    /// The value's cells, and where each example's end.
    pub value: (&'a [i32], &'a [u32]),
    /// The hand-set bits against the value, beside those of what it needs. It is 0 for an input.
    pub step_bits: f32,
    /// For a smaller task, the hand-set bits against its goal and its question.
    pub question_bits: Option<f32>,
}

/// A part of a program that the steps have found.
#[derive(Clone, Copy)]
pub enum Taken<'a> {
    /// The parts of another program follow.
    Start,
    /// The text of a [`Word`] of one of its steps.
    Word(&'a dyn Display),
    /// The [`Choice::id`] of a value or a smaller task.
    Choice(u64),
}

/// A guide's opinions on one task. They must not depend on when they are asked for.
pub trait Ranker: Debug + Sync {
    /// Nothing for a word that it does not know.
    fn rate(&self, word: Word) -> Option<Rate>;

    /// The bits against a choice being part of the answer, if all that it needs is.
    fn bits(&self, choice: &Choice<'_>) -> f32;

    /// Lets a trainer see how a search succeeded.
    fn note(&self, _: Taken<'_>) {}
}
