//! A state loop, and the ways of reading a result from it.

use crate::lang::Op;
use crate::search::bank::HAS_EXTRAS;
use crate::search::bank::rule::Rule;
use crate::search::bank::store::{Id, Store};
use crate::search::costs::{Cost, Costs, Part, Symbol};
use crate::search::tuning::state as tuning;

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub(super) start: Id,
    /// What the state of one turn earlier starts as, if the loop reads it.
    pub(super) older_start: Option<Id>,
    /// With one, it is a `while` loop.
    pub(super) condition: Option<Id>,
    /// A test that must hold for `update`, and the next state where it fails.
    pub(super) guard: Option<(Id, Id)>,
    pub(super) update: Id,
}

/// How a loop's turns become its result. A `bool` says on which side of a test the turns count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    /// The value after the loop.
    Last,
    Turns,
    Fold(Op),
    Count(bool),
    /// The index of the first turn that counts, or the length.
    Until(bool),
    /// The same, or -1.
    Find(bool),
    Any(bool),
    Never(bool),
    /// The value of each turn is an output.
    Each,
    /// The value of each turn that counts is one.
    Keep(bool),
}

/// The readings that give a number. A device has the first few.
pub(super) const READINGS: &[Reading] = {
    use Reading::*;
    let all: &[Reading] = &[
        Last,
        Fold(Op::Max),
        Turns,
        Fold(Op::Min),
        Fold(Op::Add),
        Count(false),
        Until(false),
        Find(false),
        Any(false),
        Never(false),
        Count(true),
        Until(true),
        Find(true),
        Any(true),
        Never(true),
    ];
    if HAS_EXTRAS { all } else { all.split_at(3).0 }
};

/// A set of readings, with a bit for each place in [`READINGS`] and then one for [`Reading::Each`].
pub(super) type Readings = u32;

impl Reading {
    #[inline]
    pub(super) fn bit(self) -> Readings {
        1 << READINGS.iter().position(|&reading| reading == self).unwrap_or(READINGS.len())
    }

    pub(super) fn all(wanted: impl Fn(Self) -> bool) -> Readings {
        READINGS.iter().rev().fold(0, |set, &reading| set << 1 | Readings::from(wanted(reading)))
    }

    /// The side of the test that it reads, if it reads one.
    pub(super) fn side(self) -> Option<bool> {
        use Reading::*;
        match self {
            Count(holds) | Until(holds) | Find(holds) | Any(holds) | Never(holds) | Keep(holds) => {
                Some(holds)
            }
            Last | Turns | Fold(_) | Each => None,
        }
    }

    pub(super) fn symbol(self) -> Option<Symbol> {
        Some(match self {
            Self::Last | Self::Turns | Self::Each => return None,
            Self::Fold(op) => op.into(),
            Self::Count(_) => Part::Count.into(),
            Self::Until(_) | Self::Find(_) => Part::First.into(),
            Self::Any(_) | Self::Never(_) => Part::Quantifier.into(),
            Self::Keep(_) => Part::Filter.into(),
        })
    }
}

/// A loop, and what is read of it.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) of: Loop,
    pub(super) reading: Reading,
    /// The value that is read, if it is not the state.
    pub(super) value: Option<Id>,
    /// The test that is read, if it is not the guard.
    pub(super) test: Option<Id>,
    /// Whether those see the state after the turn's update.
    pub(super) is_after: bool,
}

impl Candidate {
    pub(super) fn of(of: Loop) -> Self {
        Self { of, reading: Reading::Last, value: None, test: None, is_after: true }
    }

    /// The nodes that it is made of. An arm that keeps the state is not written, so it is not among them.
    pub(super) fn nodes(&self, store: &Store<'_>) -> heapless::Vec<Id, 8> {
        let Loop { start, older_start, condition, guard, update } = self.of;
        let (test, otherwise) = guard.unzip();
        let mut nodes = heapless::Vec::new();
        for id in [Some(start), older_start, condition, test, otherwise, Some(update), self.value, self.test]
        {
            nodes.extend(id.filter(|&id| store.rule(id) != Rule::State));
        }
        nodes
    }

    /// What it pays for beside its nodes.
    pub(super) fn symbols(&self, store: &Store<'_>) -> [Option<Symbol>; 2] {
        let guard = self.of.guard.map(|(_, otherwise)| {
            let keeps = store.rule(otherwise) == Rule::State || store.rule(self.of.update) == Rule::State;
            if keeps { Part::Guard.into() } else { Part::Choice.into() }
        });
        [guard, self.reading.symbol()]
    }

    #[inline(never)]
    pub(super) fn cost(&self, store: &Store<'_>, costs: &Costs) -> Cost {
        let nodes: Cost = self.nodes(store).iter().map(|&id| store.cost(id)).sum();
        let symbols: Cost = self.symbols(store).into_iter().flatten().map(|symbol| costs.of(symbol)).sum();
        // A condition nearly always compares the state, which the shape has paid for.
        let known = if self.of.condition.is_some() { tuning::USUAL_CONDITION } else { 0 };
        (1 + nodes + symbols).saturating_sub(known)
    }
}
