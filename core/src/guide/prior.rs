//! N-gram tables: how often each symbol follows a few words that describe a task.
//!
//! The saved form is a postcard stream of the label, the version, the symbols' names and the rows.
//! A row is its context, padded with zeros, and a byte for each symbol: its rate as eighths of a bit.
//! Rows are borrowed, so they can stay in flash.

use super::probes::View;
use super::{Trust, steer};
use crate::lang::{Kind, Returns};
use crate::search::{Costs, Guide, HandSet, Symbol};
use crate::task::Task;

const LABEL: [u8; 4] = *b"EXPR";
const VERSION: u16 = 1;
/// Only this many examples, and elements of each, describe a task.
const SAMPLE: usize = 32;

/// The words that describe a task.
pub const CONTEXT: usize = 5;

/// Why bytes are not a prior.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadPrior {
    #[error("the n-gram tables are damaged")]
    Damaged,
    #[error("the n-gram tables have version {0}, and this build reads version {VERSION}")]
    Version(u16),
    #[error("the n-gram tables name a symbol that this language lacks")]
    OtherLanguage,
}

/// Borrowed n-gram tables. A symbol that they do not name keeps its hand-set cost.
#[derive(Clone, Debug)]
pub struct Prior<'a> {
    symbols: heapless::Vec<Symbol, { Symbol::COUNT }>,
    rows: &'a [u8],
}

impl<'a> Prior<'a> {
    /// Checks and borrows saved tables.
    pub fn load(bytes: &'a [u8]) -> Result<Self, BadPrior> {
        let Ok(((LABEL, version), rest)) = postcard::take_from_bytes::<([u8; 4], u16)>(bytes) else {
            return Err(BadPrior::Damaged);
        };
        if version != VERSION {
            return Err(BadPrior::Version(version));
        }
        let (names, rows): (&str, &[u8]) = postcard::from_bytes(rest).map_err(|_| BadPrior::Damaged)?;
        let mut symbols = heapless::Vec::new();
        for name in names.split(' ') {
            symbols
                .push(Symbol::named(name).ok_or(BadPrior::OtherLanguage)?)
                .map_err(|_| BadPrior::Damaged)?;
        }
        let whole = rows.len().is_multiple_of(CONTEXT + symbols.len()) && rows.starts_with(&[0; CONTEXT]);
        whole.then_some(Self { symbols, rows }).ok_or(BadPrior::Damaged)
    }

    /// What postcard must write to save `rows` for the symbols in `names`, which spaces separate. The
    /// first row is that of the empty context, and a context comes before those that extend it.
    pub fn saved_form<'b>(names: &'b str, rows: &'b [u8]) -> ([u8; 4], u16, &'b str, &'b [u8]) {
        (LABEL, VERSION, names, rows)
    }

    /// A rate as a row holds it.
    pub fn encode(rate: f32) -> u8 {
        libm::roundf(-8.0 * libm::log2f(rate)) as u8
    }

    /// The costs for `task` from the longest context that has a row.
    pub fn steered(&self, task: Task<'_>, trust: Trust) -> Costs {
        let words = context(task);
        let rows = || self.rows.chunks_exact(CONTEXT + self.symbols.len()).map(|row| row.split_at(CONTEXT));
        let fits = |key: &[u8]| key.iter().zip(words).all(|(&key, word)| key == 0 || key == word);
        let mut costs = HandSet.costs(task);
        if let Some(((_, usual), (_, here))) = rows().next().zip(rows().rfind(|row| fits(row.0))) {
            let rate = |byte: u8| libm::exp2f(f32::from(byte) / -8.0);
            for ((&symbol, &here), &usual) in self.symbols.iter().zip(here).zip(usual) {
                steer(&mut costs, symbol, rate(here), rate(usual), trust);
            }
        }
        costs
    }
}

impl Guide for Prior<'_> {
    fn costs(&self, task: Task<'_>) -> Costs {
        self.steered(task, Trust::PRIOR)
    }
}

/// Describes a task by its result, its parameters, its outputs' lengths, where their values come from
/// and what its inputs hold. No word is 0.
pub fn context(task: Task<'_>) -> [u8; CONTEXT] {
    let signature = task.signature();
    let views = || task.examples().take(SAMPLE).map(|example| View::new(signature, example));
    let always = |holds: fn(&View<'_>) -> bool| views().all(|view| holds(&view));
    let outputs = |holds: fn(&View<'_>, i32) -> bool| {
        views().all(|view| view.out.iter().take(SAMPLE).all(|&value| holds(&view, value)))
    };
    let inputs = |holds: fn(&i32) -> bool| {
        views().all(|view| view.xs.iter().take(SAMPLE).chain(view.numbers.iter().flatten()).all(holds))
    };
    let first_of = |facts: &[bool]| facts.iter().position(|&holds| holds).unwrap_or(facts.len()) as u8;
    let [arrays, numbers] =
        [Kind::Array, Kind::Number].map(|kind| signature.positions(kind).count().min(2) as u8);
    let words = [
        signature.returns as u8,
        3 * arrays + numbers,
        first_of(&[
            signature.returns != Returns::Array,
            always(|view| view.out.len() == view.xs.len()),
            always(|view| view.out.len() + 1 == view.xs.len()),
            always(|view| view.out.len() <= view.xs.len()),
        ]),
        first_of(&[
            outputs(|_, value| matches!(value, 0 | 1)),
            outputs(|view, value| view.xs.contains(&value) || view.numbers.contains(&Some(value))),
            outputs(|view, value| (-1..=view.xs.len() as i32).contains(&value)),
            outputs(|_, value| value >= 0),
        ]),
        first_of(&[inputs(|value| (0..100).contains(value)), inputs(|&value| value >= 0)]),
    ];
    words.map(|word| word + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::{Op, Signature};

    fn saved(names: &str, rows: &[u8]) -> Vec<u8> {
        postcard::to_slice(&Prior::saved_form(names, rows), &mut [0; 256]).unwrap().to_vec()
    }

    #[test]
    fn the_longest_matching_context_sets_the_costs() {
        let task =
            Task::new(Signature::new(&[Kind::Number], Returns::Number).unwrap(), &[2, 4], &[1, 2]).unwrap();
        let [result, params, ..] = context(task);
        let rows = [
            [0, 0, 0, 0, 0, 16, 16],
            [result, 0, 0, 0, 0, 16, 0],
            [result, params, 0, 0, 0, 40, 8],
            [result, params + 1, 0, 0, 0, 0, 0],
        ];
        let bytes = saved("Add Mul", rows.as_flattened());
        let costs =
            Prior::load(&bytes).unwrap().steered(task, Trust { discount: (1.0, 9.0), surcharge: (1.0, 9.0) });
        let change = |op: Op| costs.of(op) as i32 - HandSet.costs(task).of(op) as i32;
        assert_eq!([Op::Add, Op::Mul, Op::Sub].map(change), [3, -1, 0]);
    }

    #[test]
    fn other_tables_are_refused() {
        let refusal = |bytes: &[u8]| Prior::load(bytes).unwrap_err();
        let mut bytes = saved("Add", &[0; 6]);
        (0..bytes.len()).for_each(|cut| assert_eq!(refusal(&bytes[..cut]), BadPrior::Damaged));
        assert_eq!(refusal(&saved("Add", &[0; 7])), BadPrior::Damaged);
        assert_eq!(refusal(&saved("Teleport", &[0; 6])), BadPrior::OtherLanguage);
        bytes[4] = 9;
        assert_eq!(refusal(&bytes), BadPrior::Version(9));
    }
}
