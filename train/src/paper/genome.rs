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
    /// Up to nine of `options`, padded with no-ops.
    fn padded(options: impl IntoIterator<Item = u16>) -> Self {
        let mut options = options.into_iter();
        Self(std::array::from_fn(|_| options.next().unwrap_or(NO_OP)))
    }

    /// # Panics
    /// If a line is not in the paper's language.
    pub fn from_lines(lines: &[Line]) -> Self {
        let option = |&line| LINES.iter().position(|&it| it == Some(line)).expect("a line of the paper's");
        Self::padded(lines.iter().map(|line| option(line) as u16))
    }

    pub fn random(rng: &mut Rng) -> Self {
        Self::padded((0..rng.random_range(1..=PAPER_LINES)).map(|_| random_option(rng)))
    }

    /// The lines as written, before blocks are repaired, without the no-ops.
    pub fn lines(self) -> impl Iterator<Item = Line> {
        self.0.into_iter().filter_map(|option| LINES[usize::from(option)])
    }

    pub fn program(self) -> Program {
        paper_program(&self.0).expect("repair makes a program of any options")
    }

    /// A copy with one edit or more: a line inserted, removed, moved, replaced or given other operands.
    pub fn mutated(self, rng: &mut Rng) -> Self {
        let mut options: Vec<_> = self.0.into_iter().filter(|&option| option != NO_OP).collect();
        loop {
            let gap = rng.random_range(0..=options.len());
            let at = rng.random_range(0..options.len().max(1));
            match if options.is_empty() { 0 } else { rng.random_range(0..5) } {
                0 => options.insert(gap, random_option(rng)),
                1 => _ = options.remove(at),
                2 => {
                    let moved = options.remove(at);
                    options.insert(gap.min(options.len()), moved);
                }
                3 => options[at] = random_option(rng),
                _ => options[at] = related_option(options[at], rng),
            }
            if rng.random_ratio(2, 3) {
                return Self::padded(options);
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
