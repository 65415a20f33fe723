//! Weights by hashed key, in a fixed amount of memory.

use bytemuck::{Pod, Zeroable};

use crate::arena::Block;

const WAYS: usize = 8;

/// One cache line of entries. A free entry has weight zero.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Bucket {
    keys: [u32; WAYS],
    weights: [f32; WAYS],
}

/// A set-associative table. A full bucket keeps its heaviest entries.
#[derive(Debug)]
pub(super) struct Table<'m> {
    buckets: &'m mut [Bucket],
}

impl<'m> Table<'m> {
    /// The size at which about one key in a thousand finds its bucket full.
    pub const fn bytes_for(keys: usize) -> usize {
        (keys / 3 + 1).saturating_mul(size_of::<Bucket>())
    }

    pub fn new(memory: &'m mut [Block]) -> Option<Self> {
        let mut table = Self { buckets: bytemuck::cast_slice_mut(memory) };
        table.clear();
        (!table.buckets.is_empty()).then_some(table)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.buckets)
    }

    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(self.buckets);
    }

    #[inline]
    fn home(&self, key: u32) -> usize {
        ((u64::from(key) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline]
    pub fn get(&self, key: u32) -> f32 {
        let Bucket { keys, weights } = &self.buckets[self.home(key)];
        // At most one match has a weight, so this branchless form picks it.
        let matches = (0..WAYS).map(|way| if keys[way] == key { weights[way].to_bits() } else { 0 });
        f32::from_bits(matches.fold(0, |all, bits| all | bits))
    }

    /// Adds to the weight of `key`, which does not go below zero.
    #[inline]
    pub fn add(&mut self, key: u32, weight: f32) {
        let Bucket { keys, weights } = &mut self.buckets[self.home(key)];
        if let Some(way) = keys.iter().position(|&held| held == key) {
            weights[way] = (weights[way] + weight).max(0.0);
            return;
        }
        let lightest = (1..WAYS).fold(0, |best, way| if weights[way] < weights[best] { way } else { best });
        if weights[lightest] < weight {
            (keys[lightest], weights[lightest]) = (key, weight);
        }
    }

    /// Multiplies every weight, and frees the entries that end up below `least`.
    pub fn scale(&mut self, factor: f32, least: f32) {
        for weight in self.buckets.iter_mut().flat_map(|bucket| &mut bucket.weights) {
            *weight = if *weight * factor < least { 0.0 } else { *weight * factor };
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (u32, f32)> {
        let all = self.buckets.iter().flat_map(|bucket| bucket.keys.into_iter().zip(bucket.weights));
        all.filter(|&(_, weight)| weight > 0.0)
    }
}
