//! A trained guide, and its ONNX file.

use anyhow::{Context, Result, ensure};
use exempla_core::guide::{FEATURES, Metadata};
use prost::Message;

use super::onnx::{GraphProto, ModelProto, NodeProto, OperatorSet, Property, TensorProto, ValueInfo};
use super::tasks::Label;
use crate::network::{Dense, Network};

/// A network that gives the rate at which each of some labels is expected.
pub struct Model {
    /// It has one logit for each label.
    pub network: Network,
    /// Each label, and its rate over the whole corpus.
    pub outputs: Vec<(Label, f32)>,
}

impl Model {
    /// The model as standard ONNX.
    pub fn to_onnx(&self) -> Vec<u8> {
        let mut graph = GraphProto {
            name: "guide".into(),
            input: vec![ValueInfo::row("features", FEATURES)],
            output: vec![ValueInfo::row("rates", self.outputs.len())],
            ..GraphProto::default()
        };
        let layers = self.network.layers();
        let (mut x, mut skipped) = ("features".to_owned(), String::new());
        for (at, layer) in layers.iter().enumerate() {
            let [weights, bias] = ["weights", "bias"].map(|part| format!("{part}{at}"));
            graph.initializer.push(TensorProto::floats(&weights, &layer.shape(), &layer.weights));
            graph.initializer.push(TensorProto::floats(&bias, &[1, layer.bias.len()], &layer.bias));
            let mut node = |op: &str, inputs: &[&str]| {
                let output =
                    if op == "Sigmoid" { "rates".to_owned() } else { format!("{op}{}", graph.node.len()) };
                let input = inputs.iter().map(|&name| name.to_owned()).collect();
                graph.node.push(NodeProto { input, output: vec![output.clone()], op_type: op.into() });
                output
            };
            x = node("MatMul", &[&x, &weights]);
            x = node("Add", &[&x, &bias]);
            x = node(if at + 1 == layers.len() { "Sigmoid" } else { "Relu" }, &[&x]);
            if at % 2 == 0 {
                x = if at == 0 { x } else { node("Add", &[&skipped, &x]) };
                skipped.clone_from(&x);
            }
        }
        let mut metadata = String::new();
        _ = Metadata::write(&mut metadata, self.outputs.iter().map(|(label, rate)| (label.output(), *rate)));
        let sum = Metadata::sum(graph.initializer.iter().map(|tensor| &tensor.raw_data[..]));
        let entries = [(Metadata::KEY, metadata), (Metadata::SUM_KEY, sum.to_string())];
        ModelProto {
            ir_version: 7,
            producer_name: env!("CARGO_PKG_NAME").into(),
            graph: Some(graph),
            opset_import: vec![OperatorSet { version: 13 }],
            metadata_props: entries.map(|(key, value)| Property { key: key.into(), value }).into(),
        }
        .encode_to_vec()
    }

    /// Reads what [`Self::to_onnx`] wrote.
    pub fn from_onnx(bytes: &[u8]) -> Result<Self> {
        let file = ModelProto::decode(bytes).context("it is not an ONNX file, or is damaged")?;
        let tensors = file.graph.unwrap_or_default().initializer;
        let entry = |key: &str| {
            file.metadata_props.iter().find(|entry| entry.key == key).map(|entry| &entry.value[..])
        };
        let metadata = Metadata::read(entry, tensors.iter().map(|tensor| &tensor.raw_data[..]))?;
        let outputs: Vec<_> = metadata.outputs().map(|(output, rate)| (output.into(), rate)).collect();
        let pairs = tensors.as_chunks().0.iter();
        let layers: Vec<_> =
            pairs.map(|[weights, bias]| Dense { weights: weights.values(), bias: bias.values() }).collect();
        let sizes = |inputs: usize, outputs: usize| (inputs * outputs, outputs);
        let width = layers.first().map_or(0, |stem| stem.bias.len());
        let hidden = std::iter::repeat_n(sizes(width, width), layers.len().saturating_sub(2) / 2 * 2);
        let wanted = [sizes(FEATURES, width)].into_iter().chain(hidden).chain([sizes(width, outputs.len())]);
        let is_ours =
            width > 0 && wanted.eq(layers.iter().map(|layer| (layer.weights.len(), layer.bias.len())));
        ensure!(is_ours, "its layers are not those that this trainer writes");
        Ok(Self { network: Network::from_layers(layers), outputs })
    }
}
