//! How a search divides the memory it is lent.

use super::archive::Archive;
use super::bank::Bank;
use super::columns::LANES;
use super::sample::Sample;
use super::schedule::Schedule;
use super::squares::MAX_COLUMNS;
use super::table::Table;
use super::tree::MAX_NODES;
use super::worker::Worker;

/// The bank gains little beyond this many terms.
pub const MOST_TERMS: usize = 64_000;
/// A bank around a borrowed part is built anew for each job, so it stays small.
pub const MOST_OWN_TERMS: usize = 600;
/// Covers the rounding of each small slice to whole blocks.
const PADDING: usize = 512;

/// The capacities of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub rows: usize,
    /// The nodes of a formula.
    pub nodes: usize,
    /// The columns of a least-squares problem.
    pub columns: usize,
    /// The terms in the bank.
    pub terms: usize,
    /// The terms in a bank around a borrowed part, if there is room for one. At most `terms`.
    pub own_terms: usize,
    /// The archive's shelves, and the formulas on each.
    pub shelves: usize,
    pub depth: usize,
    /// The jobs that are planned together, and so may run at the same time.
    pub batch: usize,
    /// The entries of the n-gram model.
    pub entries: usize,
}

/// From a desktop to a microcontroller. The rows are the most taken, and the terms the fewest.
const TIERS: [Limits; 4] = [
    Limits {
        rows: usize::MAX,
        nodes: MAX_NODES,
        columns: MAX_COLUMNS,
        terms: MOST_OWN_TERMS,
        own_terms: MOST_OWN_TERMS,
        shelves: 24,
        depth: 6,
        batch: 32,
        entries: 2048,
    },
    Limits {
        rows: 64,
        nodes: 48,
        columns: 16,
        terms: 64,
        own_terms: 64,
        shelves: 16,
        depth: 2,
        batch: 4,
        entries: 512,
    },
    Limits {
        rows: 32,
        nodes: 24,
        columns: 8,
        terms: 24,
        own_terms: 0,
        shelves: 12,
        depth: 1,
        batch: 1,
        entries: 128,
    },
    Limits {
        rows: 16,
        nodes: 20,
        columns: 6,
        terms: 20,
        own_terms: 0,
        shelves: 8,
        depth: 1,
        batch: 1,
        entries: 64,
    },
];

impl Limits {
    /// The largest capacities for up to `rows` rows of `table` that take at most `bytes`.
    pub fn within(bytes: usize, table: &Table, rows: usize) -> Option<Self> {
        TIERS.into_iter().find_map(|tier| {
            let least = Self { rows: tier.rows.min(rows).min(table.rows()), ..tier };
            let spare = bytes.checked_sub(least.bytes(table.inputs()))?;
            let per_term =
                Self { terms: least.terms + 64, ..least }.bytes(table.inputs()) - least.bytes(table.inputs());
            let more = spare.saturating_sub(PADDING) / per_term.div_ceil(64);
            Some(Self { terms: (least.terms + more).min(MOST_TERMS), ..least })
        })
    }

    /// The capacities when memory is no object.
    pub fn ample(table: &Table, rows: usize) -> Self {
        Self { rows: rows.min(table.rows()), terms: MOST_TERMS, ..TIERS[0] }
    }

    pub fn bytes(&self, inputs: usize) -> usize {
        let shared = Sample::bytes_for(inputs, self.rows) + Bank::bytes_for(self.terms, self);
        shared + Archive::bytes_for(self) + Schedule::bytes_for(self) + Worker::bytes_within(self) + PADDING
    }

    pub fn column_bytes(&self, columns: usize) -> usize {
        columns * self.rows.next_multiple_of(LANES) * size_of::<f64>()
    }
}
