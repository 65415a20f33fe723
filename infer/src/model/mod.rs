//! The guide's network: an ONNX file, run by tract.

mod graph;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use exempla_core::guide::{Beliefs, FEATURES, Metadata, Mismatch, Output, features};
use exempla_core::search::{Rate, Symbol, Word};
use exempla_core::task::Task;
use tract_onnx::Onnx;
use tract_onnx::tract_core::internal::*;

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
    /// The place and the usual rate of each output.
    symbols: Arc<[(Symbol, usize, f32)]>,
    words: Arc<[(Word, usize, f32)]>,
}

impl Model {
    /// The model built into this library. The first call loads it.
    pub fn shipped() -> &'static Self {
        static SHIPPED: OnceLock<Model> = OnceLock::new();
        SHIPPED.get_or_init(|| {
            Self::from_onnx(include_bytes!("../../models/guide.onnx")).expect("a test loads it")
        })
    }

    /// Loads and tries out a model that `exempla-train` wrote, or that another tool made from one.
    pub fn from_onnx(mut bytes: &[u8]) -> Result<Self, BadModel> {
        let file = Onnx::default().proto_model_for_read(&mut bytes).map_err(|_| BadModel::Unreadable)?;
        let graph = file.graph.unwrap_or_default();
        let entry = |key: &str| {
            file.metadata_props.iter().find(|entry| entry.key == key).map(|entry| &entry.value[..])
        };
        let metadata = Metadata::read(entry, graph::weights(&graph))?;
        let unrunnable = |cause: TractError| BadModel::Unrunnable(cause.root_cause().to_string());
        let plan = graph::wire(&graph).and_then(TypedModel::into_runnable).map_err(unrunnable)?;
        let (mut symbols, mut words) = (Vec::new(), Vec::new());
        for (at, (output, usual)) in metadata.outputs().enumerate() {
            match output {
                Output::Symbol(symbol) => symbols.push((symbol, at, usual)),
                Output::Word(word) => words.push((Word::of(word), at, usual)),
            }
        }
        let model = Self { plan: plan.into(), symbols: symbols.into(), words: words.into() };
        let rates = model.run(vec![0.0; FEATURES]).map_err(unrunnable)?;
        let symbols = model.symbols.len() + model.words.len();
        let is_sound = rates.len() == symbols && rates.iter().all(|rate| (0.0..=1.0).contains(rate));
        is_sound.then_some(model).ok_or(BadModel::OtherOutputs(symbols))
    }

    /// What the network says of a task. It has no opinion on one without features.
    pub fn beliefs(&self, task: Task<'_>) -> Beliefs {
        let rates = self.outputs(task);
        let usual = self.symbols.iter().map(|&(symbol, _, usual)| (symbol, usual));
        Beliefs::new(usual, self.symbols.iter().filter_map(|output| rates.get(output.1).copied()))
    }

    /// The same for the words of steps and searches.
    pub(crate) fn rates(&self, task: Task<'_>) -> BTreeMap<Word, Rate> {
        let rates = self.outputs(task);
        let rate =
            |&(word, at, usual): &(Word, usize, f32)| Some((word, Rate { here: *rates.get(at)?, usual }));
        self.words.iter().filter_map(rate).collect()
    }

    fn outputs(&self, task: Task<'_>) -> Vec<f32> {
        features(task).and_then(|features| self.run(features.collect()).ok()).unwrap_or_default()
    }

    fn run(&self, features: Vec<f32>) -> TractResult<Vec<f32>> {
        let outputs = self.plan.run(tvec![Tensor::from_shape(&[1, FEATURES], &features)?.into()])?;
        outputs.first().map_or(Ok(Vec::new()), |rates| Ok(rates.as_slice()?.to_vec()))
    }
}
