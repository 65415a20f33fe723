//! The guide's network: an ONNX file, run by tract.

use std::sync::{Arc, OnceLock};

use exempla_core::guide::{Beliefs, FEATURES, Metadata, Mismatch, features};
use exempla_core::task::Task;
use tract_onnx::Onnx;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{GraphProto, TensorProto};
use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ops::einsum::prefix_matmul::PrefixMatMul;
use tract_onnx::tract_core::ops::{math, nn};

/// The most nodes and tensors of a network. tract builds a graph in quadratic time.
const MAX_NODES: usize = 1000;

/// Why a file cannot be the guide.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadModel {
    #[error("it is not an ONNX file, or is damaged")]
    Unreadable,
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    #[error("its network cannot be run: {0}")]
    Unrunnable(String),
    #[error("its network does not give a rate from 0 to 1 for each of its {0} symbols")]
    OtherOutputs(usize),
}

/// A trained network that turns a task into costs. Clones share it.
#[derive(Clone, Debug)]
pub struct Model {
    plan: Arc<TypedRunnableModel<TypedModel>>,
    metadata: Arc<Metadata>,
}

impl Model {
    /// The model built into this library. The first call loads it.
    pub fn shipped() -> &'static Self {
        static SHIPPED: OnceLock<Model> = OnceLock::new();
        SHIPPED
            .get_or_init(|| Self::from_onnx(include_bytes!("../models/guide.onnx")).expect("a test loads it"))
    }

    /// Loads and tries out a model that `exempla-train` wrote.
    pub fn from_onnx(mut bytes: &[u8]) -> Result<Self, BadModel> {
        let file = Onnx::default().proto_model_for_read(&mut bytes).map_err(|_| BadModel::Unreadable)?;
        let graph = file.graph.unwrap_or_default();
        let entry = |key: &str| {
            file.metadata_props.iter().find(|entry| entry.key == key).map(|entry| &entry.value[..])
        };
        let metadata = Metadata::read(entry, graph.initializer.iter().map(|tensor| &tensor.raw_data[..]))?;
        let unrunnable = |cause: TractError| BadModel::Unrunnable(cause.root_cause().to_string());
        let plan = wire(&graph).and_then(TypedModel::into_runnable).map_err(unrunnable)?;
        let model = Self { plan: plan.into(), metadata: metadata.into() };
        let rates = model.rates(vec![0.0; FEATURES]).map_err(unrunnable)?;
        let symbols = model.metadata.0.len();
        let is_sound = rates.len() == symbols && rates.iter().all(|rate| (0.0..=1.0).contains(rate));
        is_sound.then_some(model).ok_or(BadModel::OtherOutputs(symbols))
    }

    /// What the network says of a task. It has no opinion on one without features.
    pub fn beliefs(&self, task: Task<'_>) -> Beliefs {
        let rates = features(task).and_then(|features| self.rates(features.collect()).ok());
        Beliefs::new(self.metadata.0.iter().copied(), rates.unwrap_or_default())
    }

    fn rates(&self, features: Vec<f32>) -> TractResult<Vec<f32>> {
        let outputs = self.plan.run(tvec![Tensor::from_shape(&[1, FEATURES], &features)?.into()])?;
        outputs.first().map_or(Ok(Vec::new()), |rates| Ok(rates.as_slice()?.to_vec()))
    }
}

/// Builds tract's graph from the four operators that a guide is made of, each taking and giving one row.
/// tract's own importer would bring in its shape solver and optimiser, which are most of its size and
/// loading time, and would trust the file's shapes.
fn wire(graph: &GraphProto) -> TractResult<TypedModel> {
    ensure!(graph.node.len() + graph.initializer.len() <= MAX_NODES, "it has over {MAX_NODES} parts");
    let (mut model, mut outlets) = (TypedModel::default(), HashMap::new());
    let (input, output) =
        graph.input.first().zip(graph.output.first()).context("it has no input or output")?;
    outlets.insert(&input.name, model.add_source(&input.name, f32::fact([1, FEATURES]))?);
    for tensor in &graph.initializer {
        outlets.insert(&tensor.name, model.add_const(&tensor.name, matrix(tensor)?)?);
    }
    for node in &graph.node {
        let inputs =
            node.input.iter().map(|name| outlets.get(name).copied().context("a node lacks an input"));
        let inputs = inputs.collect::<TractResult<Vec<_>>>()?;
        let shapes = inputs.iter().map(|&input| model.outlet_fact(input).ok()?.shape.as_concrete());
        let op: Box<dyn TypedOp> = match (&node.op_type[..], &shapes.flatten().collect::<Vec<_>>()[..]) {
            ("MatMul", [[1, columns], [rows, _]]) if columns == rows => MAT_MUL.into(),
            ("Add", [[1, left], [1, right]]) if left == right => math::add().into(),
            ("Relu", [[1, _]]) => nn::leaky_relu(0.0).into(),
            ("Sigmoid", [[1, _]]) => nn::sigmoid().into(),
            (name, shapes) => bail!(
                "a guide has no operator {:.40} on shapes {:?}",
                name.escape_debug().to_string(),
                &shapes[..shapes.len().min(4)]
            ),
        };
        let name = node.output.first().context("a node lacks an output")?;
        outlets.insert(name, model.wire_node(name, op, &inputs)?[0]);
    }
    model.with_output_outlets(&[*outlets.get(&output.name).context("no node gives its output")?])
}

const MAT_MUL: PrefixMatMul =
    PrefixMatMul { transpose_a: false, transpose_b: false, transpose_c: false, quantize_output: None };

/// A vector counts as one row.
fn matrix(tensor: &TensorProto) -> TractResult<Tensor> {
    let raw = tensor.raw_data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    let values: Vec<f32> = raw.chain(tensor.float_data.iter().copied()).collect();
    let [rows, columns] = match tensor.dims[..] {
        [columns] => [1, columns],
        [rows, columns] => [rows, columns],
        _ => [0, 0],
    };
    let is_whole = rows > 0 && columns > 0 && rows.checked_mul(columns) == Some(values.len() as i64);
    ensure!(
        is_whole && tensor.data_type == DataType::Float as i32,
        "a tensor is not a whole matrix of floats"
    );
    Tensor::from_shape(&[rows as usize, columns as usize], &values)
}
