//! Where a synthesis gets its costs.

use std::sync::LazyLock;

use exempla_core::guide::{Beliefs, Prior};
use exempla_core::task::Task;

/// The saved n-gram tables and small network that were learned with the shipped model, for [`Prior::load`].
pub const SHIPPED_PRIOR: &[u8] = include_bytes!("../models/prior.bin");

static PRIOR: LazyLock<Prior<'static>> =
    LazyLock::new(|| Prior::load(SHIPPED_PRIOR).expect("a test loads it"));

/// What steers the searches and ranks their answers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Guidance {
    /// Costs set by hand.
    HandSet,
    /// The shipped n-gram tables.
    NGrams,
    /// The shipped small network, and the large one for a task that it does not settle quickly.
    #[default]
    Shipped,
    /// Another network.
    #[cfg(feature = "network")]
    Model(crate::Model),
}

impl Guidance {
    /// What a search starts with. Nothing has to be loaded for it.
    pub(crate) fn first_beliefs(&self, task: Task<'_>) -> Beliefs {
        match self {
            Self::HandSet => Beliefs::default(),
            Self::NGrams => PRIOR.by_context(task),
            Self::Shipped => PRIOR.beliefs(task),
            #[cfg(feature = "network")]
            Self::Model(model) => model.beliefs(task),
        }
    }

    /// Whether it says enough for a guided driver to follow.
    pub(crate) fn has_network(&self) -> bool {
        !matches!(self, Self::HandSet | Self::NGrams)
    }

    /// The large network's beliefs, if they are not the first ones. This loads it.
    #[cfg_attr(
        not(feature = "network"),
        expect(unused_variables, reason = "only that network reads the task")
    )]
    pub(crate) fn second_beliefs(&self, task: Task<'_>) -> Option<Beliefs> {
        match self {
            #[cfg(feature = "network")]
            Self::Shipped => Some(crate::Model::shipped().beliefs(task)),
            _ => None,
        }
    }
}
