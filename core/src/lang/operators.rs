//! Sets of operators, as users name them in hints.

use super::{Function, Line, Op, Program};

/// The operators that a hint can name, with their words. Each stands for those that need the same
/// hardware, or that the simplifier turns into one another. Comparisons are always allowed.
const FAMILIES: [(&str, &[Op]); 15] = [
    ("+ add", &[Op::Add]),
    ("- sub", &[Op::Sub, Op::Neg]),
    ("* mul", &[Op::Mul]),
    ("/ div floor_div", &[Op::Div, Op::FloorDiv, Op::Udiv]),
    ("% rem mod floor_mod", &[Op::Rem, Op::FloorMod, Op::Urem]),
    ("& and", &[Op::And]),
    ("| or", &[Op::Or]),
    ("^ xor", &[Op::Xor]),
    ("~ not", &[Op::Not]),
    ("<< shl", &[Op::Shl]),
    (">> shr >>>", &[Op::Shr, Op::Ushr]),
    ("min", &[Op::Min, Op::Umin]),
    ("max", &[Op::Max, Op::Umax]),
    ("abs", &[Op::Abs]),
    ("cast i8 i16", &[Op::Signed8, Op::Signed16]),
];

/// A word in a list of operators that names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not one of + - * / % & | ^ ~ << >> min max abs cast, or of their names add, sub, mul, div, mod, \
     and, or, xor, not, shl, shr; comparisons are always allowed"
)]
pub struct UnknownOperator<'a>(pub &'a str);

/// A set of operators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operators(u64);

const _: () = assert!(Op::ALL.len() <= u64::BITS as usize);

impl Operators {
    /// Reads symbols or names, separated by commas or spaces: `/ %` or `div,mod`.
    pub fn parse(list: &str) -> Result<Self, UnknownOperator<'_>> {
        let mut words = list.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
        words.try_fold(Self::default(), |set, word| {
            let is_named = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(word));
            let family = FAMILIES.iter().find(|family| is_named(family.0)).ok_or(UnknownOperator(word))?;
            Ok(set.union(Self::of(family.1.iter().copied())))
        })
    }

    /// The operators that `program` uses, in its helpers too.
    pub fn used_by(program: &Program) -> Self {
        Self::used_in(program.main())
    }

    /// The operators that `function` uses, and the functions that it calls.
    pub fn used_in(function: Function<'_>) -> Self {
        let own = Self::of(function.lines().iter().flat_map(Line::operations).map(|expr| expr.op));
        function.callees().map(Self::used_in).fold(own, Self::union)
    }

    /// What to forbid so that only these are allowed.
    pub fn others(self) -> Self {
        Self(Self::of(FAMILIES.iter().flat_map(|family| family.1).copied()).0 & !self.0)
    }

    /// The operators of both sets.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `op` is in the set.
    pub fn has(self, op: Op) -> bool {
        self.meets(Self::of([op]))
    }

    /// Whether the sets share an operator.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn of(ops: impl IntoIterator<Item = Op>) -> Self {
        Self(ops.into_iter().fold(0, |set, op| set | 1 << op as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stand_for_families_and_comparisons_stay_allowed() {
        let divider = Operators::parse("/ %").unwrap();
        assert_eq!(Operators::parse("Div, MOD,"), Ok(divider));
        assert!(Op::ALL.iter().all(|&op| divider.has(op) == op.divides()));
        let is_left_out = |op: Op| op.divides() || op.is_comparison() || op == Op::Copy;
        assert!(Op::ALL.iter().all(|&op| divider.others().has(op) != is_left_out(op)));
        assert_eq!(Operators::parse("+ <"), Err(UnknownOperator("<")));
    }
}
