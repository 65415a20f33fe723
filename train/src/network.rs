//! The residual network.
//!
//! ```text
//! x = relu(stem(inputs))
//! x = x + relu(second(relu(first(x))))      once for each block
//! logits = last(x)                          every head, side by side
//! ```
//!
//! Dropout follows each `relu` in training.

use burn::module::{Module, Param, ParamId};
use burn::nn::Linear;
use burn::tensor::activation::{log_softmax, relu};
use burn::tensor::{Device, Int, Tensor, TensorData};
use rand::{Rng as _, RngExt};
use serde::{Deserialize, Serialize};

use crate::random::Rng;

/// The sizes of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// The features of one sample.
    pub inputs: usize,
    /// The neurons of each hidden layer.
    pub width: usize,
    /// The residual blocks, of two layers each.
    pub blocks: usize,
    /// The logits of all heads together. The loss decides where one head ends.
    pub outputs: usize,
}

/// One layer's parameters: `y = x * weights + bias`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dense {
    /// One row of `bias.len()` values for each input.
    pub weights: Vec<f32>,
    /// One value for each output.
    pub bias: Vec<f32>,
}

impl Dense {
    /// The number of inputs and of outputs.
    pub fn shape(&self) -> [usize; 2] {
        [self.weights.len() / self.bias.len(), self.bias.len()]
    }
}

/// The network. Its randomness comes from the caller, because burn's generator is shared by threads.
#[derive(Module, Debug)]
pub struct Network {
    layers: Vec<Linear>,
}

impl Network {
    /// A network with fresh weights.
    pub fn new(sizes: Sizes, rng: &mut Rng) -> Self {
        let Sizes { inputs, width, blocks, outputs } = sizes;
        let hidden = std::iter::repeat_n((width, width), 2 * blocks);
        let shapes = [(inputs, width)].into_iter().chain(hidden).chain([(width, outputs)]);
        let layers = shapes.map(|(inputs, outputs)| {
            let bound = (inputs as f32).sqrt().recip();
            let weights = (0..inputs * outputs).map(|_| rng.random_range(-bound..bound)).collect();
            Dense { weights, bias: vec![0.0; outputs] }
        });
        Self::from_layers(layers.collect())
    }

    /// The network that [`Self::layers`] came from.
    pub fn from_layers(layers: Vec<Dense>) -> Self {
        // An optimiser files its state under these ids, so they must be the same after a resume.
        fn param<const D: usize>(id: u64, values: Vec<f32>, shape: [usize; D]) -> Param<Tensor<D>> {
            Param::initialized(ParamId::from(id), tensor(values, shape).require_grad())
        }
        let layers = layers.into_iter().zip(0..).map(|(layer, at)| {
            let shape = layer.shape();
            let bias = Some(param(2 * at + 1, layer.bias, [shape[1]]));
            Linear { weight: param(2 * at, layer.weights, shape), bias }
        });
        Self { layers: layers.collect() }
    }

    /// The stem, then each block's two layers, then the last layer.
    pub fn layers(&self) -> Vec<Dense> {
        let dense = |layer: &Linear| Dense {
            weights: values(layer.weight.val()),
            bias: layer.bias.iter().flat_map(|bias| values(bias.val())).collect(),
        };
        self.layers.iter().map(dense).collect()
    }

    /// A row of logits for each sample of `inputs`, with neurons dropped at the rate `dropout`.
    pub fn forward(&self, inputs: Vec<f32>, dropout: f32, rng: &mut Rng) -> Tensor<2> {
        self.logits(inputs, |x| if dropout > 0.0 { drop_out(x, dropout, rng) } else { x })
    }

    /// The logits of each sample of `inputs`, one sample after another, without dropout.
    pub fn predict(&self, inputs: Vec<f32>) -> Vec<f32> {
        values(self.logits(inputs, |x| x))
    }

    fn logits(&self, inputs: Vec<f32>, mut thin: impl FnMut(Tensor<2>) -> Tensor<2>) -> Tensor<2> {
        let [stem, hidden @ .., last] = &self.layers[..] else { panic!("a network has two layers or more") };
        let features = stem.weight.dims()[0];
        let shape = [inputs.len() / features, features];
        let mut activate = |layer: &Linear, x| thin(relu(layer.forward(x)));
        let mut x = activate(stem, tensor(inputs, shape));
        for [first, second] in hidden.as_chunks().0 {
            let inner = activate(first, x.clone());
            x = x + activate(second, inner);
        }
        last.forward(x)
    }
}

fn drop_out(x: Tensor<2>, rate: f32, rng: &mut Rng) -> Tensor<2> {
    let (shape, threshold, gain) = (x.dims(), (rate * u32::MAX as f32) as u32, (1.0 - rate).recip());
    let mask = (0..shape[0] * shape[1]).map(|_| f32::from(rng.next_u32() >= threshold) * gain);
    x * tensor(mask.collect(), shape)
}

/// The mean cross-entropy, in nats, of softmax heads of one size: `logits` holds a head for each of
/// `targets`, in order.
pub fn cross_entropy(logits: Tensor<2>, targets: Vec<i32>) -> Tensor<1> {
    let heads = targets.len();
    let options = logits.shape().num_elements() / heads;
    let targets = Tensor::<2, Int>::from_data(TensorData::new(targets, [heads, 1]), &logits.device());
    log_softmax(logits.reshape([heads, options]), 1).gather(1, targets).mean().neg()
}

/// A tensor that a loss can combine with logits.
pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), &Device::flex().autodiff())
}

/// A tensor's elements, row by row.
pub fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec().expect("every tensor here holds f32")
}
