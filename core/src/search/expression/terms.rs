//! The small expressions, smallest first, with their values on sixteen examples.
//!
//! Values lie example by example, so that one vector holds sixteen terms and a test that fails on the
//! first examples reads no others.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::link::{Id, Link, Other};
use crate::arena::Arena;
use crate::lang::Op;
use crate::random::scramble;
use crate::resume::Meter;
use crate::search::table::Table;
use crate::vector::{self, LANES, Lanes, Mask, first_lanes, load, store};

/// One value for each example.
pub(super) type Row = [i32; LANES];

/// The first so many examples make a term's key.
pub(super) const KEY_EXAMPLES: usize = 4;
/// With more terms than this, their filter no longer fits the processor's second cache.
const MOST_TERMS: usize = 200_000;
const LEAST_TERMS: usize = 256;
const LARGEST_SIZE: usize = 24;
/// Each table's bytes and the filter's bits for one term.
const TABLE_BYTES: usize = 36;
const FILTER_BITS: usize = 10;
/// The most terms that are kept under one key.
const LONGEST_CHAIN: usize = 8;

const WORK_TO_TRY: u64 = 8;
const WORK_TO_STORE: u64 = 70;

/// `link` applied to the term `operand`. Under `Op::Copy`, the parameter `operand`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub(super) link: Link,
    pub(super) operand: Id,
    /// The next term with the same key, or 0.
    next: Id,
    size: u32,
}

/// One link applied to each of a range of terms.
pub(super) struct Run {
    pub(super) link: Link,
    pub(super) ids: Range<Id>,
}

/// Walks through every way to make a term from stored ones, smallest first.
#[derive(Clone, Copy, Default)]
pub(super) struct Runs {
    size: usize,
    rule: usize,
    /// The smaller operand of a binary rule.
    other: Id,
    from: Id,
}

impl Runs {
    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// The next run of up to `most` terms. Nothing at the end of a size.
    pub(super) fn next(&mut self, terms: &Terms<'_>, rules: &[Link], most: Id) -> Option<Run> {
        while let Some(&rule) = rules.get(self.rule) {
            let rest = self.size.saturating_sub(rule.size());
            let found = match rule.other() {
                Other::Term(_) => (self.other < terms.count() && 2 * terms.size(self.other) <= rest)
                    .then(|| rule.with_term(self.other, terms.size(self.other))),
                _ => (self.other == 0 && rest > 0).then_some(rule),
            };
            let Some(link) = found else {
                self.rule += 1;
                self.other = 0;
                continue;
            };
            let ids = terms.of_size(self.size - link.size());
            let start = ids.start.max(self.other).max(self.from);
            if start < ids.end {
                self.from = ids.end.min(start + most);
                return Some(Run { link, ids: start..self.from });
            }
            self.other += 1;
            self.from = 0;
        }
        *self = Self { size: self.size + 1, ..Self::default() };
        None
    }
}

pub(super) struct Terms<'m> {
    cells: &'m mut [i32],
    /// The distance in `cells` from one example to the next.
    stride: usize,
    nodes: &'m mut [Node],
    count: Id,
    /// The number after the last term of each size.
    ends: [Id; LARGEST_SIZE + 1],
    /// Every term by all its values, and the smallest one for each key.
    by_values: Table<'m>,
    by_key: Table<'m>,
    /// A Bloom filter of the keys, with a key's bits in one word.
    filter: &'m mut [i32],
    /// Keys leave out so many high bits, which undoing a product may lose.
    pub(super) spare_bits: i32,
    /// What is to be stored next.
    pub(super) runs: Runs,
}

impl<'m> Terms<'m> {
    /// Takes what it can use of `arena`.
    pub(super) fn new(spare_bits: i32, arena: &mut Arena<'m>) -> Option<Self> {
        let each = size_of::<Row>() + size_of::<Node>() + 2 * TABLE_BYTES + FILTER_BITS;
        let room = Some((arena.bytes_left() / each).min(MOST_TERMS)).filter(|&room| room >= LEAST_TERMS)?;
        // An odd number of cache lines keeps the examples in different sets of the cache.
        let stride = ((room / LANES + 2) | 1) * LANES;
        Some(Self {
            cells: arena.take(stride * LANES)?,
            stride,
            nodes: arena.take(room)?,
            count: 0,
            ends: [0; LARGEST_SIZE + 1],
            by_values: Table::new(room * TABLE_BYTES, arena)?,
            by_key: Table::new(room * TABLE_BYTES, arena)?,
            filter: arena.take((room * FILTER_BITS / 32).next_power_of_two())?,
            spare_bits,
            runs: Runs::default(),
        })
    }

    /// Starts over with the parameters alone.
    pub(super) fn restart(&mut self, level: Level, params: &[Row], meter: &mut Meter) {
        self.by_values.clear();
        self.by_key.clear();
        self.filter.fill(0);
        meter.spend(self.filter.len() as u64);
        self.count = 0;
        self.ends.fill(0);
        self.runs = Runs { size: 2, ..Runs::default() };
        // The parameters stand as the first terms while they are copied onto themselves.
        for (example, cells) in self.cells.chunks_exact_mut(self.stride).enumerate() {
            cells.iter_mut().zip(params).for_each(|(cell, param)| *cell = param[example]);
        }
        self.add(level, &Run { link: Link::unary(Op::Copy, 0), ids: 0..params.len() as Id }, 1, meter);
    }

    #[inline]
    pub(super) fn count(&self) -> Id {
        self.count
    }

    pub(super) fn can_grow(&self) -> bool {
        self.count as usize + LANES <= self.nodes.len()
            && !self.by_values.is_full()
            && self.runs.size <= LARGEST_SIZE
    }

    #[inline]
    pub(super) fn node(&self, id: Id) -> Node {
        self.nodes[id as usize]
    }

    #[inline]
    pub(super) fn size(&self, id: Id) -> usize {
        self.node(id).size as usize
    }

    pub(super) fn of_size(&self, size: usize) -> Range<Id> {
        let end = |size: usize| self.ends[size.min(LARGEST_SIZE)];
        end(size.saturating_sub(1))..end(size)
    }

    /// Every term's value on one example, with a vector to spare.
    #[inline(always)]
    pub(super) fn on(&self, example: usize) -> &[i32] {
        &self.cells[example * self.stride..][..self.stride]
    }

    #[inline]
    pub(super) fn row(&self, id: Id) -> Row {
        core::array::from_fn(|example| self.cells[example * self.stride + id as usize])
    }

    /// The values of the operand that `link` brings along.
    #[inline]
    pub(super) fn other_row(&self, link: Link) -> Row {
        match link.other() {
            Other::Const(value) => [value; LANES],
            Other::Term(id) => self.row(id),
            Other::Shifted { by, .. } => [by.into(); LANES],
        }
    }

    /// Tries a few more terms, and stores those with new values.
    pub(super) fn grow(&mut self, level: Level, rules: &[Link], meter: &mut Meter) {
        let mut runs = self.runs;
        meter.spend(10);
        if let Some(run) = runs.next(self, rules, LANES as Id) {
            self.add(level, &run, runs.size, meter);
        }
        self.runs = runs;
    }

    fn add(&mut self, level: Level, run: &Run, size: usize, meter: &mut Meter) {
        let mut batch = Batch::default();
        dispatch!(level, simd => self.evaluate(simd, run, &mut batch));
        let hash =
            |at: usize| scramble(u64::from(batch.keys[at] as u32) << 32 | u64::from(batch.hashes[at] as u32));
        self.by_values.touch(members(batch.sound).map(hash));
        self.by_key.touch(members(batch.sound).map(|at| spread(batch.keys[at])));
        meter.spend(WORK_TO_TRY * (LANES + run.ids.len()) as u64 / 2);
        // A key ignores these steps, so their operands already stand for them.
        let is_affine = matches!(run.link.op(), Op::Add | Op::Sub | Op::Neg | Op::Not)
            && matches!(run.link.other(), Other::Const(_));
        for at in members(batch.sound) {
            if self.by_values.get(hash(at)).is_some() {
                continue;
            }
            let id = self.count;
            self.by_values.insert(hash(at), id);
            for (example, values) in batch.values.iter().enumerate() {
                self.cells[example * self.stride + id as usize] = values[at];
            }
            let operand = run.ids.start + at as Id;
            self.nodes[id as usize] = Node { link: run.link, operand, next: 0, size: size as u32 };
            self.count += 1;
            if !is_affine {
                self.index(id, batch.keys[at]);
                self.filter[batch.words[at] as usize] |= batch.bits[at];
            }
            meter.spend(WORK_TO_STORE);
        }
        self.ends[size..].fill(self.count);
    }

    #[inline(always)]
    fn evaluate<S: Simd>(&self, simd: S, run: &Run, batch: &mut Batch) {
        let (op, other) = (run.link.op(), self.other_row(run.link));
        let mut hashes = Lanes::splat(simd, 0);
        let mut strained = Mask::splat(simd, false);
        let mut varies = Mask::splat(simd, false);
        for (example, &other) in other.iter().enumerate() {
            let operands = load(simd, &self.on(example)[run.ids.start as usize..]);
            let (a, b) = in_order(run.link, operands, Lanes::splat(simd, other));
            let values = vector::apply(op, a, b);
            store(values, &mut batch.values[example]);
            strained |= vector::strains(op, b);
            varies |= values.simd_ne(load(simd, &batch.values[0]));
            hashes = mix(hashes, values);
        }
        let [first, second, third, fourth, ..] = &batch.values;
        let keys = self.keys([load(simd, first), load(simd, second), load(simd, third), load(simd, fourth)]);
        let (words, bits) = self.filter_places(keys);
        batch.sound = (first_lanes(simd, run.ids.len()) & varies & !strained).to_bitmask();
        batch.hashes = hashes.to_array();
        batch.keys = keys.to_array();
        batch.words = words.to_array();
        batch.bits = bits.to_array();
    }

    fn index(&mut self, id: Id, key: i32) {
        match self.with_key(key).enumerate().last() {
            None => self.by_key.insert(spread(key), id),
            Some((place, last)) if place + 1 < LONGEST_CHAIN => self.nodes[last as usize].next = id,
            Some(_) => {}
        }
    }

    /// A hash of values on the first examples that stays the same if they are negated or a constant is added.
    #[inline(always)]
    pub(super) fn keys<S: Simd>(&self, values: [Lanes<S>; KEY_EXAMPLES]) -> Lanes<S> {
        let zero = Lanes::splat(values[0].simd, 0);
        let mut keys = zero;
        for &later in &values[1..] {
            let difference = vector::apply(Op::Shl, later - values[0], zero + self.spare_bits);
            keys = mix(keys, difference.max(zero - difference));
        }
        keys
    }

    /// The lanes whose keys some term may have.
    #[inline(always)]
    pub(super) fn may_have<S: Simd>(&self, keys: Lanes<S>) -> Mask<S> {
        let (words, bits) = self.filter_places(keys);
        let last = self.filter.len() - 1;
        let mut found = words.to_array();
        for word in &mut found {
            *word = self.filter[*word as usize & last];
        }
        (load(keys.simd, &found) & bits).simd_eq(bits)
    }

    /// Each key's word of the filter, and its bits in that.
    #[inline(always)]
    fn filter_places<S: Simd>(&self, keys: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
        let one = Lanes::splat(keys.simd, 1);
        let keys = keys * MIXER;
        let bits = vector::apply(Op::Shl, one, keys)
            | vector::apply(Op::Shl, one, shifted_right(keys, 5))
            | vector::apply(Op::Shl, one, shifted_right(keys, 10));
        (shifted_right(keys, 32 - self.filter.len().ilog2() as i32), bits)
    }

    /// Starts to read the places of `keys`, so that their cache misses overlap.
    pub(super) fn touch(&self, keys: impl Iterator<Item = i32>) {
        self.by_key.touch(keys.map(spread));
    }

    /// The terms with this key, smallest first.
    #[inline]
    pub(super) fn with_key(&self, key: i32) -> impl Iterator<Item = Id> {
        let next = |&id: &Id| Some(self.node(id).next).filter(|&next| next != 0);
        core::iter::successors(self.by_key.get(spread(key)), next)
    }
}

/// Sixteen new terms.
#[derive(Default)]
struct Batch {
    values: [[i32; LANES]; LANES],
    hashes: [i32; LANES],
    keys: [i32; LANES],
    words: [i32; LANES],
    bits: [i32; LANES],
    /// Those that are not constant, and lean on no zero divisor or oversized shift.
    sound: u64,
}

const MIXER: i32 = 0x2C1B_3C6D;

#[inline(always)]
fn mix<S: Simd>(hashes: Lanes<S>, values: Lanes<S>) -> Lanes<S> {
    let product = (hashes ^ values) * MIXER;
    product ^ shifted_right(product, 15)
}

#[inline(always)]
fn shifted_right<S: Simd>(lanes: Lanes<S>, by: i32) -> Lanes<S> {
    vector::apply(Op::Ushr, lanes, Lanes::splat(lanes.simd, by))
}

fn spread(key: i32) -> u64 {
    scramble(u64::from(key as u32))
}

/// The operands of `link`'s operator.
#[inline(always)]
pub(super) fn in_order<T>(link: Link, operand: T, other: T) -> (T, T) {
    if link.is_flipped() { (other, operand) } else { (operand, other) }
}

/// The places of the set bits, lowest first.
#[inline(always)]
pub(super) fn members(mut set: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
