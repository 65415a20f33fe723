//! The operators that a formula may use.

use serde::{Deserialize, Serialize};

use super::tree::{Formula, Function, Node};

/// An operator as a user names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tanh,
    Abs,
    Tan,
    Asin,
    Acos,
    Atan,
    Min,
    Max,
}

impl Operator {
    /// Every operator, with its spelling.
    pub const ALL: [(Self, &str); 18] = [
        (Self::Add, "+"),
        (Self::Subtract, "-"),
        (Self::Multiply, "*"),
        (Self::Divide, "/"),
        (Self::Power, "^"),
        (Self::Sqrt, "sqrt"),
        (Self::Exp, "exp"),
        (Self::Log, "log"),
        (Self::Sin, "sin"),
        (Self::Cos, "cos"),
        (Self::Tanh, "tanh"),
        (Self::Abs, "abs"),
        (Self::Tan, "tan"),
        (Self::Asin, "asin"),
        (Self::Acos, "acos"),
        (Self::Atan, "atan"),
        (Self::Min, "min"),
        (Self::Max, "max"),
    ];

    /// How the operator is written.
    pub fn spelling(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

impl From<Function> for Operator {
    fn from(function: Function) -> Self {
        Self::ALL[Self::Exp as usize + function as usize].0
    }
}

/// A word in a list of operators that names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0:.40}` is not one of + - * / ^ sqrt exp log sin cos tan asin acos atan tanh abs min max")]
pub struct UnknownOperator<'a>(pub &'a str);

/// A set of operators. Constant factors are always allowed, so either of `+` and `-` allows sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operators(u32);

impl Operators {
    /// Every operator.
    pub const ALL: Self = Self((1 << Operator::ALL.len()) - 1);

    /// Reads spellings in any letter case, such as `+ * / sqrt` or `+-*/,exp`. `**` is `^`.
    pub fn parse(list: &str) -> Result<Self, UnknownOperator<'_>> {
        let (mut set, mut rest) = (0, list);
        loop {
            rest = rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
            let Some(first) = rest.chars().next() else { return Ok(Self(set)) };
            let letters = rest.len() - rest.trim_start_matches(char::is_alphanumeric).len();
            let word;
            (word, rest) =
                rest.split_at(if rest.starts_with("**") { 2 } else { letters.max(first.len_utf8()) });
            let spelling = if word == "**" { "^" } else { word };
            let known = Operator::ALL.iter().find(|known| known.1.eq_ignore_ascii_case(spelling));
            set |= 1 << known.ok_or(UnknownOperator(word))?.0 as u32;
        }
    }

    /// Whether `operator` is in the set.
    pub fn has(self, operator: impl Into<Operator>) -> bool {
        self.0 >> operator.into() as u32 & 1 == 1
    }

    /// Whether `formula` can be written with these operators.
    pub fn allow(self, formula: &Formula) -> bool {
        let is_divisor = |at| matches!(formula.node(at), Node::Power(exponent) if exponent.value < 0.0);
        self == Self::ALL
            || formula.nodes().enumerate().all(|(at, node)| {
                let is_quotient = || is_divisor(at - 1) || is_divisor(formula.left(at));
                self.allow_node(node)
                    || (node == Node::Multiply && is_quotient() && self.has(Operator::Divide))
            })
    }

    pub(super) fn allow_node(self, node: Node) -> bool {
        match node {
            Node::Input(_) | Node::Constant(_) | Node::Scale(_) => true,
            Node::Add => self.has(Operator::Add) || self.has(Operator::Subtract),
            Node::Multiply => self.has(Operator::Multiply),
            Node::Raise => self.has(Operator::Power),
            Node::Min => self.has(Operator::Min),
            Node::Max => self.has(Operator::Max),
            Node::Call(function) => self.has(function),
            Node::Power(_) if self.has(Operator::Power) => true,
            Node::Power(exponent) => exponent.plus(exponent).integer().is_some_and(|halves| {
                (halves > 0 || self.has(Operator::Divide))
                    && (halves % 2 == 0 || self.has(Operator::Sqrt))
                    && (halves.abs() <= 2 || (halves.abs() <= 24 && self.has(Operator::Multiply)))
            }),
        }
    }
}

impl FromIterator<Operator> for Operators {
    fn from_iter<I: IntoIterator<Item = Operator>>(operators: I) -> Self {
        Self(operators.into_iter().fold(0, |set, operator| set | 1 << operator as u32))
    }
}
