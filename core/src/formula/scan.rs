//! Finds the columns that would explain the most of what a basis leaves, without fitting any.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use super::columns::{self, Columns, four_dots};
use super::limits::Limits;
use super::random::Random;
use super::sample::Sample;
use super::scramble;
use super::squares::Basis;
use crate::arena::Arena;
use crate::resume::Work;

/// The columns before the basis's: the multiplier, then the residual times it.
const MULTIPLIER: usize = 0;
const RESIDUAL: usize = 1;
const FIRST_UNIT: usize = 2;
/// The random directions that a pair is matched on.
const PROBES: usize = 3;
/// Two columns are parallel if their signatures agree to about this many bits.
const SIGNATURE_BITS: u32 = 13;

/// The columns that are scanned together stay in the fastest cache.
const BLOCK: usize = 16;

fn blocks(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(BLOCK).map(move |first| first..range.end.min(first + BLOCK))
}

/// A column worth adding.
#[derive(Clone, Copy, Debug)]
pub struct Pick<T> {
    pub item: T,
    /// The bits of error it should save, less its own size.
    pub gain: f32,
    pub coefficient: f64,
}

/// The best few picks, best first.
#[derive(Clone, Debug)]
pub struct Picks<T, const N: usize>(pub heapless::Vec<Pick<T>, N>);

impl<T, const N: usize> Picks<T, N> {
    pub fn new() -> Self {
        Self(heapless::Vec::new())
    }

    fn least_gain(&self) -> f32 {
        self.0.get(N - 1).map_or(f32::NEG_INFINITY, |pick| pick.gain)
    }

    fn insert(&mut self, pick: Pick<T>) {
        let place = self.0.partition_point(|kept| kept.gain >= pick.gain);
        self.0.truncate(N - 1);
        _ = self.0.insert(place, pick);
    }
}

/// A column's direction once the basis and the residual are taken out, and its lean to the residual.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Signature {
    direction: [f32; 2],
    lean: f32,
    /// One more than the caller's label, or zero in an empty slot.
    label: u32,
}

/// Tests columns, each times a multiplier, against a basis.
#[derive(Debug)]
pub struct Scanner<'m> {
    level: Level,
    directions: Columns<'m>,
    units: usize,
    squares: f64,
    evidence: f32,
    probes: Columns<'m>,
    signatures: &'m mut [Signature],
    slots: usize,
    /// The most convincing pair so far, after its doubt.
    pair: Option<(f32, [u32; 2])>,
    passes: usize,
}

impl<'m> Scanner<'m> {
    pub fn bytes_for(limits: &Limits) -> usize {
        limits.column_bytes(FIRST_UNIT + limits.columns + PROBES) + 3 * limits.terms * size_of::<Signature>()
    }

    pub fn new(sample: &Sample, limits: &Limits, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            level: sample.level,
            directions: Columns::new(FIRST_UNIT + limits.columns, sample.padded(), arena)?,
            units: 0,
            squares: 0.0,
            evidence: 0.5 * sample.rows as f32,
            probes: Columns::new(PROBES, sample.padded(), arena)?,
            signatures: arena.take(3 * limits.terms)?,
            slots: 0,
            pair: None,
            passes: 0,
        })
    }

    pub fn work(&self) -> Work {
        columns::work(self.passes, self.probes.rows())
    }

    pub fn take_work(&mut self) -> Work {
        columns::work(core::mem::take(&mut self.passes), self.probes.rows())
    }

    /// Where the multiplier goes, before [`Self::aim`] or [`Self::aim_at_pairs`].
    pub fn multiplier(&mut self) -> &mut [f64] {
        &mut self.directions[MULTIPLIER]
    }

    fn set_direction(directions: &mut Columns, level: Level, index: usize, column: &[f64]) {
        let (out, other) = directions.edit(index);
        columns::multiply(level, out, other(MULTIPLIER), column);
    }

    pub fn aim(&mut self, basis: &Basis) {
        (self.units, self.squares) = (basis.len(), basis.squares());
        Self::set_direction(&mut self.directions, self.level, RESIDUAL, basis.residual);
        for unit in 0..self.units {
            Self::set_direction(&mut self.directions, self.level, FIRST_UNIT + unit, &basis.columns[unit]);
        }
        self.passes += self.units + 2;
    }

    /// For each of a few columns: its dot products with four directions from `first` on.
    fn dots(
        &mut self,
        columns: &Columns,
        block: &Range<usize>,
        first: usize,
        last: usize,
    ) -> [[f64; 4]; BLOCK] {
        let with = [0, 1, 2, 3].map(|offset| &self.directions[(first + offset).min(last)]);
        let mut dots = [[0.0; 4]; BLOCK];
        let rows = dots.iter_mut().zip(block.clone());
        match first {
            MULTIPLIER => dispatch!(self.level, simd => for (dots, index) in rows {
                *dots = four_dots::<_, true>(simd, &columns[index], with);
            }),
            _ => dispatch!(self.level, simd => for (dots, index) in rows {
                *dots = four_dots::<_, false>(simd, &columns[index], with);
            }),
        }
        self.passes += 2 * block.len();
        dots
    }

    /// Offers `picks` each column in `range` that `describe` gives a size in bits and an item.
    pub fn test<T, const N: usize>(
        &mut self,
        columns: &Columns,
        range: Range<usize>,
        describe: impl Fn(usize) -> Option<(f32, T)>,
        picks: &mut Picks<T, N>,
    ) {
        let last = RESIDUAL + self.units;
        for block in blocks(range) {
            let mut sums = self.dots(columns, &block, MULTIPLIER, last).map(|[whole, along, a, b]| {
                (whole, along, whole - [a, b].iter().take(self.units).map(|share| share * share).sum::<f64>())
            });
            for first in (4..=last).step_by(4) {
                for ((.., outside), shares) in sums.iter_mut().zip(self.dots(columns, &block, first, last)) {
                    *outside -= shares.iter().take(last + 1 - first).map(|share| share * share).sum::<f64>();
                }
            }
            for (index, (whole, along, outside)) in block.zip(sums) {
                let Some((bits, item)) = describe(index).filter(|_| outside > 1e-12 * whole) else {
                    continue;
                };
                let (explained, total) = (along * along, outside * self.squares);
                let left = (total - explained).max(1e-15 * whole * self.squares);
                // A bound on the logarithm spares most columns the real one.
                if f64::from(1.45 * self.evidence) * explained > f64::from(picks.least_gain() + bits) * left {
                    let gain = self.evidence * libm::log2f((total / left) as f32) - bits;
                    if gain > picks.least_gain() {
                        picks.insert(Pick { item, gain, coefficient: along / outside });
                    }
                }
            }
        }
    }

    /// Starts looking, among up to `count` columns, for two that together leave no residual.
    ///
    /// Apart from the basis and the residual, two such columns are parallel. Hashing directions
    /// finds them in one pass, where trying pairs would take a pass for each column.
    pub fn begin_pairs(&mut self, basis: &Basis, count: usize, random: &mut Random) {
        (self.slots, self.pair) = ((count + count / 2).min(self.signatures.len()), None);
        self.signatures[..self.slots].fill(Signature::zeroed());
        for index in 0..PROBES {
            let probe = &mut self.probes[index];
            probe.fill_with(|| random.between(-1.0, 1.0));
            basis.orthogonalise(probe);
            let along = columns::dot(self.level, probe, basis.residual) / basis.squares();
            columns::add_multiple(self.level, probe, basis.residual, -along);
        }
        self.passes += PROBES * (20 + 2 * basis.len());
    }

    pub fn aim_at_pairs(&mut self, basis: &Basis) {
        Self::set_direction(&mut self.directions, self.level, RESIDUAL, basis.residual);
        for index in 0..PROBES {
            Self::set_direction(&mut self.directions, self.level, FIRST_UNIT + index, &self.probes[index]);
        }
        self.squares = basis.squares();
    }

    /// Matches each of the first `count` columns that has a label against those before it.
    pub fn match_up(&mut self, columns: &Columns, count: usize, label: impl Fn(usize) -> Option<u32>) {
        for block in blocks(0..count) {
            let dots = self.dots(columns, &block, RESIDUAL, RESIDUAL + PROBES);
            block
                .zip(dots)
                .for_each(|(index, dots)| label(index).into_iter().for_each(|label| self.file(dots, label)));
        }
    }

    fn file(&mut self, [along, a, b, c]: [f64; 4], label: u32) {
        self.passes += 3;
        let (direction, lean) =
            ([(a / c) as f32, (b / c) as f32], (along / (c * libm::sqrt(self.squares))) as f32);
        let bucket =
            |direction: [f32; 2]| direction[0].to_bits() >> (f32::MANTISSA_DIGITS - 1 - SIGNATURE_BITS);
        let home = (((scramble(bucket(direction).into()) >> 32) * self.slots as u64) >> 32) as usize;
        for slot in (home..self.slots).take(8) {
            let other = self.signatures[slot];
            if other.label == 0 {
                self.signatures[slot] = Signature { direction, lean, label: label + 1 };
                return;
            }
            if bucket(other.direction) == bucket(direction) {
                let size = 1.0 + direction[0].abs() + direction[1].abs();
                let apart =
                    (direction[0] - other.direction[0]).abs() + (direction[1] - other.direction[1]).abs();
                let doubt = (apart + 1e-7 * size) / (lean - other.lean).abs();
                if apart < 1e-3 * size && doubt < self.pair.map_or(1e-3, |(least, _)| 0.25 * least) {
                    self.pair = Some((doubt, [other.label - 1, label]));
                }
                if apart < 1e-6 * size {
                    return;
                }
            }
        }
    }

    /// The labels of the two columns, if any matched.
    pub fn pair(&self) -> Option<[u32; 2]> {
        self.pair.map(|(_, labels)| labels)
    }
}
