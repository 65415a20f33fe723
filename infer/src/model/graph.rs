//! Builds tract's graph from the few operators that a guide is made of, each taking and giving one row.
//!
//! tract's own importer would bring in its shape solver and optimiser, which are most of its size and loading
//! time, and would trust the file's shapes.

use std::collections::HashSet;

use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{GraphProto, NodeProto, TensorProto};
use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ops::einsum::prefix_matmul::PrefixMatMul;
use tract_onnx::tract_core::ops::{math, nn};

use super::FEATURES;

/// The most nodes and tensors of a network. tract builds a graph in quadratic time.
const MAX_NODES: usize = 1000;

/// The bytes of each tensor, in the order of first use. An optimiser keeps that order, and not the file's.
pub(super) fn weights(graph: &GraphProto) -> impl Iterator<Item = &[u8]> {
    let tensors: HashMap<_, _> =
        graph.initializer.iter().map(|tensor| (&tensor.name, &tensor.raw_data[..])).collect();
    let mut seen = HashSet::new();
    let used = graph.node.iter().flat_map(|node| &node.input).filter(move |&name| seen.insert(name));
    used.filter_map(move |name| tensors.get(name).copied())
}

pub(super) fn wire(graph: &GraphProto) -> TractResult<TypedModel> {
    ensure!(graph.node.len() + graph.initializer.len() <= MAX_NODES, "it has over {MAX_NODES} parts");
    let (mut model, mut outlets) = (TypedModel::default(), HashMap::new());
    for tensor in &graph.initializer {
        outlets.insert(&tensor.name, model.add_const(&tensor.name, matrix(tensor)?)?);
    }
    // Older exporters list the weights as inputs too.
    let input = graph.input.iter().find(|input| !outlets.contains_key(&input.name));
    let (input, output) = input.zip(graph.output.first()).context("it has no input or output")?;
    outlets.insert(&input.name, model.add_source(&input.name, f32::fact([1, FEATURES]))?);
    for node in &graph.node {
        let names = node.input.iter().filter(|name| !name.is_empty());
        let inputs = names.map(|name| outlets.get(name).copied().context("a node lacks an input"));
        let inputs = inputs.collect::<TractResult<Vec<_>>>()?;
        let name = node.output.first().context("a node lacks an output")?;
        let outlet = match (&node.op_type[..], &inputs[..]) {
            ("Identity", &[input]) => input,
            ("Gemm" | "FusedGemm", [row, weights, bias @ ..]) => {
                gemm(&mut model, node, [*row, *weights], bias)?
            }
            (op, _) => apply(&mut model, op, &inputs)?,
        };
        outlets.insert(name, outlet);
    }
    model.with_output_outlets(&[*outlets.get(&output.name).context("no node gives its output")?])
}

/// A product, perhaps a bias, and in onnxruntime's fused form an activation.
fn gemm(
    model: &mut TypedModel,
    node: &NodeProto,
    factors: [OutletId; 2],
    bias: &[OutletId],
) -> TractResult<OutletId> {
    let attribute = |name| node.attribute.iter().find(|attribute| attribute.name == name);
    let is_scaled = ["alpha", "beta"].into_iter().filter_map(attribute).any(|factor| factor.f != 1.0);
    let transposes = |name| attribute(name).is_some_and(|flag| flag.i != 0);
    ensure!(
        !is_scaled && !transposes("transA"),
        "a guide's Gemm has no factors, and does not transpose its row"
    );
    let product = apply(model, if transposes("transB") { TRANSPOSED } else { "MatMul" }, &factors)?;
    let sum = bias.iter().try_fold(product, |sum, &bias| apply(model, "Add", &[sum, bias]))?;
    attribute("activation").map_or(Ok(sum), |name| apply(model, &String::from_utf8_lossy(&name.s), &[sum]))
}

const TRANSPOSED: &str = "Gemm with transB";

fn apply(model: &mut TypedModel, op: &str, inputs: &[OutletId]) -> TractResult<OutletId> {
    let shapes = inputs.iter().map(|&input| model.outlet_fact(input).ok()?.shape.as_concrete());
    let product = |transpose_b| PrefixMatMul {
        transpose_a: false,
        transpose_b,
        transpose_c: false,
        quantize_output: None,
    };
    let op: Box<dyn TypedOp> = match (op, &shapes.flatten().collect::<Vec<_>>()[..]) {
        ("MatMul", [[1, columns], [rows, _]]) if columns == rows => product(false).into(),
        (TRANSPOSED, [[1, columns], [_, others]]) if columns == others => product(true).into(),
        ("Add", [[1, left], [1, right]]) if left == right => math::add().into(),
        ("Relu", [[1, _]]) => nn::leaky_relu(0.0).into(),
        ("Sigmoid", [[1, _]]) => nn::sigmoid().into(),
        (name, shapes) => bail!(
            "a guide has no operator {:.40} on shapes {:?}",
            name.escape_debug().to_string(),
            &shapes[..shapes.len().min(4)]
        ),
    };
    Ok(model.wire_node(format!("node {}", model.nodes().len()), op, inputs)?[0])
}

/// A vector counts as one row.
fn matrix(tensor: &TensorProto) -> TractResult<Tensor> {
    let name = tensor.name.escape_debug().to_string();
    ensure!(tensor.external_data.is_empty(), "its tensor `{name:.40}` lies in another file");
    ensure!(
        tensor.data_type == DataType::Float as i32,
        "its tensor `{name:.40}` does not hold 32-bit floats"
    );
    let raw = tensor.raw_data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    let values: Vec<f32> = raw.chain(tensor.float_data.iter().copied()).collect();
    let [rows, columns] = match tensor.dims[..] {
        [columns] => [1, columns],
        [rows, columns] => [rows, columns],
        _ => [0, 0],
    };
    let is_whole = rows > 0 && columns > 0 && rows.checked_mul(columns) == Some(values.len() as i64);
    ensure!(is_whole, "its tensor `{name:.40}` is not a whole matrix");
    Tensor::from_shape(&[rows as usize, columns as usize], &values)
}

#[cfg(test)]
mod tests {
    use tract_onnx::pb::{AttributeProto, ValueInfoProto};

    use super::*;

    #[test]
    fn fused_transposed_and_listed_weights_give_the_plain_result() {
        let tensor = |name: &str, dims: &[i64], float_data| TensorProto {
            name: name.into(),
            dims: dims.into(),
            data_type: DataType::Float as i32,
            float_data,
            ..TensorProto::default()
        };
        let node = |op: &str, input: &[&str], output: &str, attribute| NodeProto {
            op_type: op.into(),
            input: input.iter().map(|&name| name.into()).collect(),
            output: vec![output.into()],
            attribute,
            ..NodeProto::default()
        };
        let attribute = |name: &str, i, s: &str| AttributeProto {
            name: name.into(),
            i,
            s: s.into(),
            ..AttributeProto::default()
        };
        let named = |name: &str| ValueInfoProto { name: name.into(), ..ValueInfoProto::default() };
        let weights = [[1.0; FEATURES], [-1.0; FEATURES]].concat();
        let mut graph = GraphProto {
            initializer: vec![tensor("b", &[2], vec![3.0, 5.0]), tensor("w", &[2, FEATURES as i64], weights)],
            input: vec![named("w"), named("x")],
            node: vec![
                node(
                    "FusedGemm",
                    &["x", "w", "b"],
                    "h",
                    vec![attribute("transB", 1, ""), attribute("activation", 0, "Relu")],
                ),
                node("Identity", &["h"], "y", Vec::new()),
            ],
            output: vec![named("y")],
            ..GraphProto::default()
        };
        let row = Tensor::from_shape(&[1, FEATURES], &[1f32; FEATURES]).unwrap();
        let result = wire(&graph).unwrap().into_runnable().unwrap().run(tvec![row.into()]).unwrap();
        assert_eq!(result[0].as_slice::<f32>().unwrap(), [FEATURES as f32 + 3.0, 0.0]);
        graph.node[0].attribute.push(attribute("transA", 1, ""));
        assert!(wire(&graph).unwrap_err().to_string().contains("does not transpose"));
    }
}
