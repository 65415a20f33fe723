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

    fn apply<const MOST: usize>(&self, inputs: impl Iterator<Item = f32>) -> heapless::Vec<f32, MOST> {
        let mut sums: heapless::Vec<f32, MOST> = core::iter::repeat_n(0.0, self.outputs()).collect();
        for (input, row) in inputs.zip(self.weights.chunks_exact(self.outputs())).filter(|pair| pair.0 != 0.0)
        {
            for (sum, &weight) in sums.iter_mut().zip(row) {
                *sum += input * f32::from(weight as i8);
            }
        }
        for (sum, [scale, bias]) in sums.iter_mut().zip(self.scales.as_chunks().0.as_chunks().0) {
            *sum = *sum * f32::from_le_bytes(*scale) + f32::from_le_bytes(*bias);
        }
        sums
    }

    fn activate(&self, inputs: impl Iterator<Item = f32>) -> impl Iterator<Item = f32> + Clone {
        self.apply::<MOST_NEURONS>(inputs).into_iter().map(|sum| sum.max(0.0))
    }
}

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

/// The rate of each symbol.
pub(super) fn rates(layers: &Layers<'_>, features: impl Iterator<Item = f32>) -> impl Iterator<Item = f32> {
    let [stem, first, second, last] = layers;
    let stem = stem.activate(features);
    let block = second.activate(first.activate(stem.clone()));
    let logits = last.apply::<{ Symbol::COUNT }>(stem.zip(block).map(|(skipped, added)| skipped + added));
    logits.into_iter().map(|logit| 1.0 / (1.0 + libm::expf(-logit)))
}
