//! The model that needs no host: n-gram tables and a small network.
//!
//! The saved form holds
//! the features' version, the symbols' names, the rows and the
//! network's layers. A row is its context, padded with zeros, and a byte for each symbol: how often it
//! follows those words, in eighths of a bit. Rows and layers are borrowed, so they can stay in flash.

use super::network::{Layers, Network};
use super::probes::View;
use super::saved::{seal, unseal};
use super::{Beliefs, FEATURES, FEATURES_VERSION, Trust, features};
use crate::lang::{Kind, Returns};
use crate::search::{Costs, Guide, Symbol};
use crate::task::Task;

const LABEL: [u8; 4] = *b"EXPR";
/// Version 2 is the same, with weights of 8 bits and a stem as wide as the block.
const VERSION: u16 = 3;
/// Only this many examples, and elements of each, describe a task.
const SAMPLE: usize = 32;

/// The words that describe a task.
pub const CONTEXT: usize = 5;

/// Why bytes are not a prior.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadPrior {
    #[error("the model is damaged, or is not one of Exempla's")]
    Damaged,
    #[error("the model has version {0}, which this build does not read")]
    Version(u16),
    #[error("the model names a symbol that this language lacks, or reads other features")]
    OtherLanguage,
}

/// A borrowed model. A symbol that it does not name keeps its hand-set cost.
#[derive(Clone, Debug)]
pub struct Prior<'a> {
    symbols: heapless::Vec<Symbol, { Symbol::MOST_NAMED }>,
    rows: &'a [u8],
    pub(super) network: Network<'a>,
}

impl<'a> Prior<'a> {
    /// Checks and borrows a saved model.
    pub fn load(bytes: &'a [u8]) -> Result<Self, BadPrior> {
        let (names, rows, layers) = Self::parts(bytes)?;
        let mut symbols = heapless::Vec::new();
        for name in names.as_bytes().split(|&byte| byte == b' ') {
            let symbol = str::from_utf8(name).ok().and_then(Symbol::named);
            symbols.push(symbol.ok_or(BadPrior::OtherLanguage)?).map_err(|_| BadPrior::Damaged)?;
        }
        let whole = rows.len().is_multiple_of(CONTEXT + symbols.len()) && rows.starts_with(&[0; CONTEXT]);
        let network = Network::new(layers, symbols.len()).filter(|_| whole).ok_or(BadPrior::Damaged)?;
        Ok(Self { symbols, rows, network })
    }

    /// What a model was [saved](Self::save) from.
    pub fn parts(bytes: &'a [u8]) -> Result<(&'a str, &'a [u8], Layers<'a>), BadPrior> {
        let version = if bytes.get(LABEL.len()) == Some(&2) { 2 } else { VERSION };
        let (features, names, rows, layers): (u32, _, _, _) =
            postcard::from_bytes(unseal(LABEL, version, bytes)?).map_err(|_| BadPrior::Damaged)?;
        if features == FEATURES_VERSION { Ok((names, rows, layers)) } else { Err(BadPrior::OtherLanguage) }
    }

    /// Writes a model for the symbols in `names`, which spaces separate. The first row is that of the
    /// empty context, and a context comes before those that extend it.
    pub fn save<Bytes>(names: &str, rows: &[u8], layers: Layers<'_>) -> postcard::Result<Bytes>
    where
        Bytes: Default + Extend<u8> + AsRef<[u8]>,
    {
        seal(LABEL, VERSION, &(FEATURES_VERSION, names, rows, layers))
    }

    /// A rate as a row holds it.
    pub fn encode(rate: f32) -> u8 {
        libm::roundf(-8.0 * libm::log2f(rate)) as u8
    }

    /// What the n-gram tables say, from the longest context that has a row.
    pub fn by_context(&self, task: Task<'_>) -> Beliefs {
        let words = context(task);
        let fits = |key: &[u8]| key.iter().zip(words).all(|(&key, word)| key == 0 || key == word);
        let here = self.rows().rfind(|row| fits(row.0)).map_or(&[][..], |row| row.1);
        Beliefs::new(self.usual(), here.iter().map(decode))
    }

    /// What the network says for a task's [`features`].
    pub fn by_features(&self, features: impl Iterator<Item = f32>) -> Beliefs {
        let mut sums = self.network.zeros();
        for (at, feature) in features.take(FEATURES).enumerate() {
            self.network.add(0, &mut sums, at, &[feature]);
        }
        Beliefs::new(self.usual(), self.network.rates(&sums))
    }

    /// What the network says, or the tables for a task that has no features.
    pub fn beliefs(&self, task: Task<'_>) -> Beliefs {
        features(task).map_or_else(|| self.by_context(task), |features| self.by_features(features))
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = (&[u8], &[u8])> {
        self.rows.chunks_exact(CONTEXT + self.symbols.len()).map(|row| row.split_at(CONTEXT))
    }

    pub(super) fn usual(&self) -> impl Iterator<Item = (Symbol, f32)> {
        self.symbols.iter().copied().zip(self.rows[CONTEXT..].iter().map(decode))
    }
}

fn decode(byte: &u8) -> f32 {
    libm::exp2f(f32::from(*byte) / -8.0)
}

impl Guide for Prior<'_> {
    fn costs(&self, task: Task<'_>) -> Costs {
        self.beliefs(task).costs(task, Trust::CAUTIOUS)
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
    use crate::guide::Layer;
    use crate::lang::{Op, Signature};
    use crate::search::HandSet;

    /// The network has one neuron a layer. It passes twice the first feature on, and weighs that by `last`.
    fn saved(names: &str, rows: &[u8], last: &[u8]) -> Vec<u8> {
        let (mut stem, unit) = ([0; FEATURES], [1f32, 0.0].map(f32::to_le_bytes));
        stem[0] = 1;
        let hidden = |weights| Layer { weights, scales: unit.as_flattened() };
        let scales = unit.as_flattened().repeat(last.len());
        let layers = [hidden(&stem), hidden(&[1]), hidden(&[1]), Layer { weights: last, scales: &scales }];
        Prior::save(names, rows, layers).unwrap()
    }

    #[test]
    fn the_longest_matching_context_and_the_network_set_the_costs() {
        let task =
            Task::new(Signature::new(&[Kind::Number], Returns::Number).unwrap(), &[2, 4], &[1, 2]).unwrap();
        let [result, params, ..] = context(task);
        let rows = [
            [0, 0, 0, 0, 0, 16, 16],
            [result, 0, 0, 0, 0, 16, 0],
            [result, params, 0, 0, 0, 40, 8],
            [result, params + 1, 0, 0, 0, 0, 0],
        ];
        let bytes = saved("Add Mul", rows.as_flattened(), &[-2i8 as u8, 3]);
        let changes = |beliefs: Beliefs| {
            let costs = beliefs.costs(task, Trust { discount: (1.0, 9.0), surcharge: (1.0, 9.0) });
            [Op::Add, Op::Mul, Op::Sub].map(|op| costs.of(op) as i32 - HandSet.costs(task).of(op) as i32)
        };
        let prior = Prior::load(&bytes).unwrap();
        assert_eq!(changes(prior.by_context(task)), [3, -1, 0]);
        // The logits are -4 and 6, and both symbols usually have a rate of a quarter.
        assert_eq!(changes(prior.by_features([1.0].into_iter())), [4, -2, 0]);
    }

    #[test]
    fn other_tables_are_refused() {
        let refusal = |bytes: &[u8]| Prior::load(bytes).unwrap_err();
        let mut bytes = saved("Add", &[0; 6], &[1]);
        (0..bytes.len()).for_each(|cut| assert_eq!(refusal(&bytes[..cut]), BadPrior::Damaged));
        for at in 5..bytes.len() {
            assert_eq!(
                refusal(&[&bytes[..at], &[bytes[at] ^ 4], &bytes[at + 1..]].concat()),
                BadPrior::Damaged
            );
        }
        assert_eq!(refusal(&saved("Add", &[0; 7], &[1])), BadPrior::Damaged);
        assert_eq!(refusal(&saved("Add", &[0; 6], &[1, 1])), BadPrior::Damaged);
        assert_eq!(refusal(&saved("Teleport", &[0; 6], &[1])), BadPrior::OtherLanguage);
        bytes[4] = 9;
        assert_eq!(refusal(&bytes), BadPrior::Version(9));
    }
}
