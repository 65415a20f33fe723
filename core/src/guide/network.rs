//! A small residual network whose weights of up to 8 bits are used where they lie.

use serde::{Deserialize, Serialize};

use super::FEATURES;
use crate::search::Symbol;

/// The most neurons of a hidden layer.
pub const MOST_NEURONS: usize = 64;

/// One layer as it is saved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Layer<'a> {
    /// For each input, a row of whole bytes with a signed number for each output, lowest bits first. The numbers have
    /// as many bits as the rows have room for.
    pub weights: &'a [u8],
    /// For each output, the value of a weight of 1 and then the bias, as little-endian `f32`.
    pub scales: &'a [u8],
}

/// A stem, the two layers of one residual block, and the layer that gives a logit for each symbol. The stem may be
/// narrower than the block.
pub type Layers<'a> = [Layer<'a>; 4];

/// A hidden layer's weighted sums.
pub(super) type Sums = heapless::Vec<f32, MOST_NEURONS>;

/// Layers that fit each other, the features and some symbols.
#[derive(Clone, Debug)]
pub(super) struct Network<'a>(pub(super) Layers<'a>);

impl Layer<'_> {
    /// The number of its outputs.
    pub fn outputs(&self) -> usize {
        self.scales.len() / 8
    }

    fn activate(&self, sums: &mut [f32], least: f32) {
        for (sum, [scale, bias]) in sums.iter_mut().zip(self.scales.as_chunks().0.as_chunks().0) {
            *sum = (*sum * f32::from_le_bytes(*scale) + f32::from_le_bytes(*bias)).max(least);
        }
    }
}

impl<'a> Network<'a> {
    pub(super) fn new(layers: Layers<'a>, symbols: usize) -> Option<Self> {
        let network = Self(layers);
        let [stem, first, second, last] = layers.each_ref().map(Layer::outputs);
        let is_whole = |at: usize| {
            let (Layer { weights, scales }, outputs) = (layers[at], layers[at].outputs());
            let row = weights.len() / network.inputs(at);
            scales.len().is_multiple_of(8)
                && row * network.inputs(at) == weights.len()
                && (outputs.div_ceil(8)..=outputs).contains(&row)
        };
        let fits = (1..=first).contains(&stem) && first == second && second <= MOST_NEURONS;
        (fits && last == symbols && symbols > 0 && (0..layers.len()).all(is_whole)).then_some(network)
    }

    fn inputs(&self, layer: usize) -> usize {
        layer.checked_sub(1).map_or(FEATURES, |before| self.0[before].outputs())
    }

    /// The stem's sums before any feature.
    pub(super) fn zeros(&self) -> Sums {
        core::iter::repeat_n(0.0, self.0[0].outputs()).collect()
    }

    /// Adds a layer's inputs from number `first` on to its sums.
    pub(super) fn add(&self, layer: usize, sums: &mut [f32], first: usize, inputs: &[f32]) {
        let (weights, outputs) = (self.0[layer].weights, self.0[layer].outputs());
        let row = weights.len() / self.inputs(layer);
        let bits = 8 * row / outputs;
        for (at, &input) in inputs.iter().enumerate().filter(|pair| *pair.1 != 0.0) {
            if cfg!(feature = "large-programs") && bits == 8 {
                let weights = &weights[(first + at) * row..][..outputs];
                sums.iter_mut()
                    .zip(weights)
                    .for_each(|(sum, &weight)| *sum += input * f32::from(weight as i8));
                continue;
            }
            // The next weight's bits are the lowest that `held` has.
            let (mut next, mut held, mut count) = ((first + at) * row, 0u32, 0);
            for sum in &mut sums[..outputs] {
                if count < bits {
                    (held, next, count) = (held | u32::from(weights[next]) << count, next + 1, count + 8);
                }
                *sum += input * ((held << (32 - bits)) as i32 >> (32 - bits)) as f32;
                (held, count) = (held >> bits, count - bits);
            }
        }
    }

    /// The rate of each symbol, from the stem's sums of the features.
    pub(super) fn rates(&self, sums: &Sums) -> impl Iterator<Item = f32> {
        let mut values =
            [[0.0; if Symbol::MOST_NAMED > MOST_NEURONS { Symbol::MOST_NAMED } else { MOST_NEURONS }]; 4];
        values[0][..sums.len()].copy_from_slice(sums);
        for (at, layer) in self.0.iter().enumerate() {
            let (earlier, own) = values.split_at_mut(at);
            if let [stem, _, block] = earlier {
                block.iter_mut().zip(stem).for_each(|(added, skipped)| *added += *skipped);
            }
            if let Some(inputs) = earlier.last() {
                self.add(at, &mut own[0], 0, &inputs[..self.inputs(at)]);
            }
            layer.activate(&mut own[0], if at < 3 { 0.0 } else { f32::MIN });
        }
        (0..self.0[3].outputs())
            .map(move |at| 1.0 / (1.0 + libm::exp2f(-core::f32::consts::LOG2_E * values[3][at])))
    }
}
