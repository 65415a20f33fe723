//! The guide's network: an ONNX file, run by tract.

use std::sync::{Arc, OnceLock};

use exempla_core::guide::{Beliefs, FEATURES, Metadata, Mismatch, features};

use exempla_core::task::Task;
use tract_onnx::Onnx;
use tract_onnx::tract_hir::internal::*;
use tract_onnx::tract_hir::ops::{
    activations, binary::BinIntoHir, element_wise::ElementWiseIntoHir, math, matmul, nn,
};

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
    plan: Arc<TypedRunnableModel>,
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
        let onnx = reader();
        let file = onnx.proto_model_for_read(&mut bytes).map_err(|_| BadModel::Unreadable)?;
        let entry = file.metadata_props.iter().find(|entry| entry.key == Metadata::KEY);
        let metadata = Metadata::parse(entry.map(|entry| &entry.value[..]))?;
        let unrunnable = |cause: TractError| BadModel::Unrunnable(cause.root_cause().to_string());
        let load = || {
            let plan =
                onnx.model_for_proto_model(&file)?.into_typed()?.into_decluttered()?.into_runnable()?;
            let model = Self { plan, metadata: metadata.into() };
            Ok((model.rates(vec![0.0; FEATURES])?, model))
        };
        // tract indexes by what the file says, so a damaged graph can make it panic.
        let loaded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(load));
        let (rates, model) = loaded.map_err(|_| BadModel::Unreadable)?.map_err(unrunnable)?;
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
        outputs.first().map_or(Ok(Vec::new()), |rates| Ok(rates.view().as_slice()?.to_vec()))
    }
}

/// Knows only the operators that a guide is made of. That keeps the rest of tract out of the binary,
/// and loops out of models.
fn reader() -> Onnx {
    let mut onnx = Onnx::default();
    let known = &mut onnx.op_register;
    known.insert("MatMul", |_, _| Ok((expand(matmul::MatMulInference::default()), Vec::new())));
    known.insert("Add", |_, _| Ok((math::Add.into_hir(), Vec::new())));
    known.insert("Relu", |_, _| Ok((expand(activations::Clip::new(Some(0.0), None)), Vec::new())));
    known.insert("Sigmoid", |_, _| Ok((nn::sigmoid().into_hir(), Vec::new())));
    onnx
}
