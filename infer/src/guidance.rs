//! What orders the work of a synthesis.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use exempla_core::Level;
use exempla_core::guide::{Prior, StepModel, Trust};
use exempla_core::search::{Choice, Costs, Guide, HandSet, Ranker, Rate, Word};
use exempla_core::task::Task;

/// The saved n-gram tables and small network that were learned with the shipped model, for [`Prior::load`].
pub const SHIPPED_PRIOR: &[u8] = include_bytes!("../models/prior.bin");

static PRIOR: LazyLock<Prior<'static>> =
    LazyLock::new(|| Prior::load(SHIPPED_PRIOR).expect("a test loads it"));
static STEPS: LazyLock<StepModel<'static>> =
    LazyLock::new(|| StepModel::load(include_bytes!("../models/steps.bin")).expect("a test loads it"));

/// What steers the searches.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Guidance {
    /// Costs set by hand.
    HandSet,
    /// The same for the searches, while answers are judged as under [`Self::Shipped`].
    Unguided,
    /// The shipped n-gram tables.
    NGrams,
    /// The shipped networks. Those for steps are loaded only for a task that is not settled quickly.
    #[default]
    Shipped,
    /// Another network, in place of those that read whole tasks.
    #[cfg(feature = "network")]
    Model(crate::Model),
}

impl Guidance {
    /// What the banks start with. Nothing has to be loaded for it.
    pub(crate) fn costs(&self, task: Task<'_>) -> Costs {
        match self {
            Self::HandSet | Self::Unguided => HandSet.costs(task),
            Self::NGrams => PRIOR.by_context(task).costs(task, Trust::CAUTIOUS),
            Self::Shipped => PRIOR.costs(task),
            // A user's model knows their kind of task.
            #[cfg(feature = "network")]
            Self::Model(model) => model.beliefs(task).costs(task, Trust::BOLD),
        }
    }

    /// Nothing if steps go by hand-set odds.
    pub(crate) fn ranker<'a>(&'a self, task: Task<'a>, level: Level) -> Option<Networks<'a>> {
        let has_networks = match self {
            Self::HandSet | Self::Unguided | Self::NGrams => false,
            // They saw too little text, and lose tasks on it.
            Self::Shipped => task.text() == 0,
            #[cfg(feature = "network")]
            Self::Model(_) => true,
        };
        has_networks.then(|| Networks { guidance: self, task, level, rates: OnceLock::new() })
    }

    #[cfg_attr(
        not(feature = "network"),
        expect(unused_variables, reason = "only that network reads the task")
    )]
    fn rates(&self, task: Task<'_>) -> BTreeMap<Word, Rate> {
        match self {
            #[cfg(feature = "network")]
            Self::Shipped => crate::Model::shipped().rates(task),
            #[cfg(feature = "network")]
            Self::Model(model) => model.rates(task),
            _ => BTreeMap::new(),
        }
    }
}

/// The networks' opinions on one task.
#[derive(Debug)]
pub(crate) struct Networks<'a> {
    guidance: &'a Guidance,
    task: Task<'a>,
    level: Level,
    rates: OnceLock<BTreeMap<Word, Rate>>,
}

impl Ranker for Networks<'_> {
    fn rate(&self, word: Word) -> Option<Rate> {
        self.rates.get_or_init(|| self.guidance.rates(self.task)).get(&word).copied()
    }

    fn bits(&self, choice: &Choice<'_>) -> f32 {
        STEPS.bits(self.level, choice)
    }
}
