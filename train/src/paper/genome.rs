//! A program as the paper sees it: one numbered option for each of nine lines.

use std::sync::LazyLock;

use exempla_core::lang::{Expr, Line, Op, Operand, Program};
use exempla_core::search::{PAPER_LINES, PAPER_OPTIONS, paper_line, paper_program};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::random::Rng;

const NO_OP: u16 = 0;

/// The operators of Figure 1, and the closing brace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    Loop,
    IfPositive,
    IfEqual,
    Else,
    End,
    Arithmetic(Op),
    Literal,
    Increment,
    Load,
    Store,
    AddTo,
}

impl Operator {
    pub fn of(line: Line) -> Self {
        match line {
            Line::For { .. } => Self::Loop,
            Line::If(Expr { op: Op::Eq, .. }) => Self::IfEqual,
            Line::If(_) => Self::IfPositive,
            Line::Else => Self::Else,
            Line::Assign { value: Expr { op: Op::Copy, .. }, .. } => Self::Literal,
            Line::Assign { value: Expr { b: Operand::Const(_), .. }, .. } => Self::Increment,
            Line::Assign { value, .. } => Self::Arithmetic(value.op),
            Line::Load { .. } => Self::Load,
            Line::Store { op: None, .. } => Self::Store,
            Line::Store { .. } => Self::AddTo,
            _ => Self::End,
        }
    }

    pub fn is_flow(self) -> bool {
        self <= Self::End
    }
}

static LINES: LazyLock<Vec<Option<Line>>> = LazyLock::new(|| (0..PAPER_OPTIONS).map(paper_line).collect());

/// The options of each operator.
static FAMILIES: LazyLock<Vec<Vec<u16>>> = LazyLock::new(|| {
    let mut options: Vec<_> = (NO_OP + 1..PAPER_OPTIONS as u16).collect();
    options.sort_by_key(|&option| operator(option));
    options.chunk_by(|&a, &b| operator(a) == operator(b)).map(Vec::from).collect()
});

fn operator(option: u16) -> Option<Operator> {
    LINES[usize::from(option)].map(Operator::of)
}

/// Every operator is as likely as any other, however many options it has.
fn random_option(rng: &mut Rng) -> u16 {
    *FAMILIES.choose(rng).and_then(|family| family.choose(rng)).expect("every operator has options")
}

/// Another option of the same operator, with the fewest changes among a few tries.
fn related_option(option: u16, rng: &mut Rng) -> u16 {
    let Some(line) = LINES[usize::from(option)] else { return option };
    let changes = |other: &u16| {
        LINES[usize::from(*other)].map(|other| {
            let operands = line.operands().zip(other.operands()).filter(|(a, b)| a != b).count();
            operands + usize::from(line.target() != other.target())
        })
    };
    let family = FAMILIES.iter().find(|family| operator(family[0]) == operator(option));
    let tries = (0..8).filter_map(|_| family?.choose(rng).copied());
    tries.filter(|&other| other != option).min_by_key(changes).unwrap_or(option)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Genome(pub [u16; PAPER_LINES]);

impl Genome {
    /// `lines` at `places`, and no-ops elsewhere.
    ///
    /// # Panics
    /// If a line is not in the paper's language.
    pub fn placed(lines: &[Line], places: impl IntoIterator<Item = usize>) -> Self {
        let mut options = [NO_OP; PAPER_LINES];
        for (&line, at) in lines.iter().zip(places) {
            options[at] =
                LINES.iter().position(|&it| it == Some(line)).expect("a line of the paper's") as u16;
        }
        Self(options)
    }

    pub fn random(rng: &mut Rng) -> Self {
        let length = rng.random_range(1..=PAPER_LINES);
        Self(std::array::from_fn(|at| if at < length { random_option(rng) } else { NO_OP }))
    }

    /// The lines as written, before blocks are repaired, without the no-ops.
    pub fn lines(self) -> impl Iterator<Item = Line> {
        self.0.into_iter().filter_map(|option| LINES[usize::from(option)])
    }

    pub fn program(self) -> Program {
        paper_program(&self.0).expect("repair makes a program of any options")
    }

    /// A copy with two edits on average: a line replaced, blanked, swapped with the next or given other
    /// operands. The others keep their places, because the network learns each place apart.
    pub fn mutated(self, rng: &mut Rng) -> Self {
        let mut options = self.0;
        loop {
            let at = rng.random_range(0..PAPER_LINES);
            match rng.random_range(0..5) {
                0 | 1 => options[at] = random_option(rng),
                2 => options[at] = NO_OP,
                3 => options.swap(at, (at + 1) % PAPER_LINES),
                _ => options[at] = related_option(options[at], rng),
            }
            if rng.random() {
                return Self(options);
            }
        }
    }

    /// The lines of `self` up to a random point, then those of `other`.
    pub fn crossed(self, other: Self, rng: &mut Rng) -> Self {
        let cut = rng.random_range(0..=PAPER_LINES);
        Self(std::array::from_fn(|at| if at < cut { self.0[at] } else { other.0[at] }))
    }
}

/// A program's own lines: those after the ones that copy its input and make its output.
pub fn body(program: &Program) -> &[Line] {
    let lines = program.lines();
    &lines[lines.iter().position(|line| matches!(line, Line::Resize { .. })).map_or(0, |at| at + 1)..]
}
