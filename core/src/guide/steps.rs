//! The network that ranks the choices of the steps.
//!
//! The saved form is framed like that of [`Prior`](super::Prior). It holds the known words, in order, and rows
//! of little-endian `f32`: one for each fact, one for each word and one of biases; the same for each of a
//! residual block's two layers; the last layer's weights; and its bias, first in a row of its own.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};

use super::BadPrior;
use super::saved::{seal, unseal};
use crate::search::{Choice, FACT_UNIT, FACTS, Word};

const LABEL: [u8; 4] = *b"EXST";
/// Changes whenever a fact does.
const VERSION: u16 = 1;

/// The neurons of each hidden layer.
pub const STEP_NEURONS: usize = 32;

type SavedRow = [u8; size_of::<[f32; STEP_NEURONS]>()];

/// A borrowed network. It ignores words that it does not know.
#[derive(Clone, Copy, Debug)]
pub struct StepModel<'a> {
    words: &'a [[u8; 4]],
    stem: &'a [SavedRow],
    rest: &'a [SavedRow; 2 * (STEP_NEURONS + 1) + 2],
}

impl<'a> StepModel<'a> {
    /// Checks and borrows a saved model.
    pub fn load(bytes: &'a [u8]) -> Result<Self, BadPrior> {
        let contents = unseal(LABEL, VERSION, bytes)?;
        let (words, rows): (&[u8], &[u8]) = postcard::from_bytes(contents).map_err(|_| BadPrior::Damaged)?;
        let (words, rows) = (words.as_chunks().0, rows.as_chunks().0);
        let (stem, rest) = rows.split_at_checked(FACTS + words.len() + 1).ok_or(BadPrior::Damaged)?;
        Ok(Self { words, stem, rest: rest.try_into().map_err(|_| BadPrior::Damaged)? })
    }

    /// Writes a model from its sorted words and its rows, both as little-endian bytes.
    pub fn save<Bytes>(words: &[u8], rows: &[u8]) -> postcard::Result<Bytes>
    where
        Bytes: Default + Extend<u8> + AsRef<[u8]>,
    {
        seal(LABEL, VERSION, &(words, rows))
    }

    /// See [`Ranker::bits`](crate::search::Ranker::bits). It is the same on every `level`.
    pub fn bits(&self, level: Level, choice: &Choice<'_>) -> f32 {
        libm::log2f(1.0 + libm::expf(-dispatch!(level, simd => self.log_odds(simd, choice))))
    }

    #[inline(always)]
    fn log_odds<S: Simd>(&self, simd: S, choice: &Choice<'_>) -> f32 {
        let mut stem = Row::zero(simd);
        for (&fact, row) in
            choice.facts.map(|fact| f32::from(fact) / f32::from(FACT_UNIT)).iter().zip(self.stem)
        {
            stem = stem.plus(fact, row);
        }
        for word in choice.words.into_iter().filter(|&word| word != Word::NONE) {
            if let Ok(at) = self.words.binary_search_by_key(&word.0, |&bytes| u32::from_le_bytes(bytes)) {
                stem = stem.plus(1.0, &self.stem[FACTS + at]);
            }
        }
        let stem = stem.plus(1.0, &self.stem[FACTS + self.words.len()]).rectified();
        let (layers, [last, bias]) = self.rest.as_chunks::<{ STEP_NEURONS + 1 }>() else { return 0.0 };
        let mut block = stem;
        for rows in layers {
            let mut sums = Row::zero(simd).plus(1.0, &rows[STEP_NEURONS]);
            for (&input, row) in block.iter().zip(rows) {
                sums = sums.plus(input, row);
            }
            block = sums.rectified();
        }
        (0..STEP_NEURONS).map(|at| (stem[at] + block[at]) * weight(last, at)).sum::<f32>() + weight(bias, 0)
    }
}

#[inline(always)]
fn weight(row: &SavedRow, at: usize) -> f32 {
    f32::from_le_bytes(row.as_chunks().0[at])
}

/// The sums of a layer's neurons.
#[derive(Clone, Copy)]
struct Row<S: Simd>([f32x16<S>; 2]);

impl<S: Simd> Row<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self([f32x16::splat(simd, 0.0); 2])
    }

    #[inline(always)]
    fn plus(mut self, factor: f32, row: &SavedRow) -> Self {
        for (half, sums) in self.0.iter_mut().enumerate() {
            *sums += f32x16::from_fn(
                sums.simd,
                #[inline(always)]
                |at| weight(row, 16 * half + at),
            ) * factor;
        }
        self
    }

    #[inline(always)]
    fn rectified(self) -> [f32; STEP_NEURONS] {
        bytemuck::cast([self.0[0].max(0.0).to_array(), self.0[1].max(0.0).to_array()])
    }
}
