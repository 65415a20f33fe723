//! A small residual network whose 8-bit weights are used where they lie.

use serde::{Deserialize, Serialize};

use super::FEATURES;
use crate::search::Symbol;

/// The most neurons of a hidden layer.
pub const MOST_NEURONS: usize = 64;

/// One layer as it is saved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Layer<'a> {
    /// For each input, one signed byte for each output.
    pub weights: &'a [u8],
    /// For each output, the value of a weight of 1 and then the bias, as little-endian `f32`.
    pub scales: &'a [u8],
}

impl Layer<'_> {
    fn outputs(&self) -> usize {
        self.scales.len() / 8
    }

    /// The sums before any input.
    pub(super) fn zeros<const MOST: usize>(&self) -> heapless::Vec<f32, MOST> {
        core::iter::repeat_n(0.0, self.outputs()).collect()
    }

    /// Adds the inputs from number `first` on to the sums.
    pub(super) fn add(&self, sums: &mut [f32], first: usize, inputs: impl Iterator<Item = f32>) {
        let rows = self.weights.chunks_exact(self.outputs()).skip(first);
        for (input, row) in inputs.zip(rows).filter(|pair| pair.0 != 0.0) {
            for (sum, &weight) in sums.iter_mut().zip(row) {
                *sum += input * f32::from(weight as i8);
            }
        }
    }

    fn scale(&self, sums: &mut [f32]) {
        for (sum, [scale, bias]) in sums.iter_mut().zip(self.scales.as_chunks().0.as_chunks().0) {
            *sum = *sum * f32::from_le_bytes(*scale) + f32::from_le_bytes(*bias);
        }
    }

    pub(super) fn sums<const MOST: usize>(
        &self,
        inputs: impl Iterator<Item = f32>,
    ) -> heapless::Vec<f32, MOST> {
        let mut sums = self.zeros();
        self.add(&mut sums, 0, inputs);
        sums
    }

    fn activate(&self, mut sums: Sums) -> Sums {
        self.scale(&mut sums);
        sums.iter_mut().for_each(|sum| *sum = sum.max(0.0));
        sums
    }
}

/// A hidden layer's weighted sums.
pub(super) type Sums = heapless::Vec<f32, MOST_NEURONS>;

/// A stem, the two layers of one residual block, and the layer that gives a logit for each symbol.
pub type Layers<'a> = [Layer<'a>; 4];

/// Whether the layers fit each other, the features and this many symbols.
pub(super) fn is_whole(layers: &Layers<'_>, symbols: usize) -> bool {
    let width = layers[0].outputs();
    let shapes = [(FEATURES, width), (width, width), (width, width), (width, symbols)];
    let has_shape = |(layer, (inputs, outputs)): (&Layer<'_>, (usize, usize))| {
        layer.weights.len() == inputs * outputs && layer.scales.len() == 8 * outputs
    };
    (1..=MOST_NEURONS).contains(&width) && layers.iter().zip(shapes).all(has_shape)
}

/// The rate of each symbol, from the stem's sums of the features.
pub(super) fn rates(layers: &Layers<'_>, sums: Sums) -> impl Iterator<Item = f32> {
    let [stem, first, second, last] = layers;
    let stem = stem.activate(sums);
    let block = [first, second]
        .iter()
        .fold(stem.clone(), |inputs, layer| layer.activate(layer.sums(inputs.iter().copied())));
    let mut logits =
        last.sums::<{ Symbol::MOST_NAMED }>(stem.iter().zip(&block).map(|(skipped, added)| skipped + added));
    last.scale(&mut logits);
    logits.into_iter().map(|logit| 1.0 / (1.0 + libm::expf(-logit)))
}
