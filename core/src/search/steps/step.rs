//! The operations that steps are made of. [`Composer`](super::compose::Composer) gives them their meaning.

use crate::lang::Op;
use crate::search::idiom::Idiom;

/// A function of numbers. Where it is given a sequence for a number, it is applied to each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Op(Op),
    Idiom(Idiom),
    /// A function of the library. It may take whole arrays too, and may give one.
    Call(u8),
    /// `a << bits | b`.
    Fields(u8),
    /// `a[b]`.
    Index,
}

/// A part of a sequence, given by one number `k` or by two, `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    /// `[..k]`.
    Before,
    /// `[..=k]`.
    Through,
    /// `[k..]`.
    From,
    /// `[k + 1..]`.
    After,
    /// The last `k`.
    Last,
    /// All but the last `k`.
    ButLast,
    /// All but the first and the last `k`.
    Inner,
    /// `[a..b]`.
    Between,
    /// `[a..=b]`.
    Spanning,
    /// Every `k`th element from this index on.
    Every(u8),
}

/// Which elements a sequence of tests selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Selection {
    Where,
    /// Those before the first failure.
    While,
    /// Those from the first success on.
    Since,
    /// The indices of the successes.
    Places,
}

/// The range of an inner loop on each turn of an outer one. `i` is the outer turn and `k` an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Segments {
    /// `[..i]`.
    Earlier,
    /// `[..=i]`.
    Prefixes,
    /// `[i..]`.
    Suffixes,
    /// `[i + 1..]`.
    Later,
    /// `[i..i + k]`, as long as that is whole.
    Windows,
    /// `[i * k..(i + 1) * k]`; the last may be short.
    Chunks,
    /// Every `k`th element from `i` on.
    Columns,
    /// `[a..b]` for every `a < b`.
    Slices,
    /// Each run in which the sequence `k` keeps its value.
    Runs,
    /// Each run in which the tests `k` hold.
    Fields,
    /// The parts between the elements that equal `k`, empty ones too. Sequences that bodies give are joined by `k`.
    Split,
}

impl Segments {
    /// Whether there is one for each element.
    pub(super) const fn follow_elements(self) -> bool {
        matches!(self, Self::Earlier | Self::Prefixes | Self::Suffixes | Self::Later)
    }

    /// Whether one can be found without passing those before it.
    pub(super) const fn are_indexed(self) -> bool {
        !matches!(self, Self::Slices | Self::Runs | Self::Fields | Self::Split)
    }
}

/// What the body of an outer loop can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Segment,
    Element,
    Counter,
    /// The last output, or 0.
    Previous,
    /// All the outputs so far.
    Outputs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// The parameter in the term's datum.
    Input,
    /// The number in the datum, or as a sequence its bytes up to the first 0, lowest first.
    Const,
    Apply(Scalar),
    Len,
    First,
    /// The first element, or this if there is none.
    FirstOr(i8),
    Last,
    Mean,
    Indices,
    /// From `low`, or else from a first argument, up to or through the last argument.
    Range {
        low: Option<u8>,
        through: bool,
    },
    Slice(Cut),
    Reversed,
    Sorted {
        descending: bool,
    },
    Fold(Scalar),
    /// The fold so far, on each turn.
    Scan(Scalar),
    /// Of each element and the one before it.
    Adjacent(Scalar),
    /// Of each element and each earlier one.
    Pairs(Scalar),
    /// Of each element and each of another sequence.
    Cross(Scalar),
    /// For each element, the length or the sum of the best chain that ends there. In a chain, each element
    /// stands in this relation to the one before; one that is no test must stay within a further argument.
    Chains {
        relation: Scalar,
        sums: bool,
    },
    Select(Selection),
    /// Two sequences or numbers, one after the other.
    Concat,
    /// Each element, as often as a number or an element of another sequence says.
    Repeat,
    /// The second sequence if a test holds, and else the third.
    Either,
    /// A body for each segment. The sequences that bodies give are joined.
    Over(Segments),
    /// The elements for which a body holds.
    Sift,
    Read(Role),
    /// The answer to a smaller task, by its number in the term's datum.
    Solved,
}

impl Step {
    /// The function that it applies, if it has one.
    pub(super) fn scalar(self) -> Option<Scalar> {
        use Step::{Adjacent, Apply, Chains, Cross, Fold, Pairs, Scan};
        match self {
            Apply(scalar) | Fold(scalar) | Scan(scalar) | Adjacent(scalar) | Pairs(scalar)
            | Cross(scalar) => Some(scalar),
            Chains { relation, .. } => Some(relation),
            _ => None,
        }
    }
}
