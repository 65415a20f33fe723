//! Where a synthesis gets its costs.

use exempla_core::guide::Prior;
use exempla_core::search::{Costs, Guide, HandSet};
use exempla_core::task::Task;

/// The saved n-gram tables that were learned with the shipped model, for [`Prior::load`].
pub const SHIPPED_PRIOR: &[u8] = include_bytes!("../models/prior.bin");

/// What steers the searches and ranks their answers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Guidance {
    /// Costs set by hand.
    HandSet,
    /// The shipped n-gram tables.
    #[cfg_attr(not(feature = "network"), default)]
    NGrams,
    /// The tables, with the shipped network scouting ahead on a task that they do not settle quickly.
    #[cfg(feature = "network")]
    #[default]
    Shipped,
    /// The same with another network.
    #[cfg(feature = "network")]
    Model(crate::Model),
}

impl Guidance {
    /// The costs that a search starts with.
    pub(crate) fn first_costs(&self, task: Task<'_>) -> Costs {
        match self {
            Self::HandSet => HandSet.costs(task),
            _ => Prior::load(SHIPPED_PRIOR).expect("a test loads it").costs(task),
        }
    }

    /// Whether a network joins later.
    pub(crate) fn has_network(&self) -> bool {
        !matches!(self, Self::HandSet | Self::NGrams)
    }

    /// The costs that it scouts with.
    pub(crate) fn scout_costs(&self, task: Task<'_>) -> Costs {
        match self {
            #[cfg(feature = "network")]
            Self::Shipped => crate::Model::shipped().costs(task),
            #[cfg(feature = "network")]
            Self::Model(model) => model.costs(task),
            _ => self.first_costs(task),
        }
    }
}
