//! Decides, for one target, how arrays are held and what each local's type, scope and name are.

mod arrange;
mod naming;
mod scope;
mod storage;
mod types;

pub use naming::Naming;
pub use scope::Scope;
pub use storage::{Sizing, Storage, copied_from};
pub use types::{Type, Types};

use super::Target;
use super::tree::{Local, MAX_LOCALS, Tree, WRITABLE, number, writable_arrays};
use crate::lang::{Array, MAX_PARAMS, Notation};

pub struct Plan<'t> {
    pub tree: &'t Tree,
    pub target: Target,
    pub types: Types<'t>,
    storages: [Storage; WRITABLE],
    scopes: [Option<Scope>; MAX_LOCALS],
}

impl<'t> Plan<'t> {
    /// Fits `tree`, which has its notes, to the target's habits, and plans the rest.
    pub fn new(tree: &'t mut Tree, target: Target, notation: Notation) -> Self {
        arrange::arrange(tree, target);
        let tree = &*tree;
        let types = Types::choose(tree, target, notation);
        let mut storages = [Storage::EMPTY; WRITABLE];
        for (storage, array) in storages.iter_mut().zip(writable_arrays()) {
            *storage = Storage::of(tree, array, target);
        }
        Self { tree, target, scopes: scope::find(tree, &types), types, storages }
    }

    /// How a writable array is held.
    pub fn storage(&self, array: Array) -> Storage {
        self.storages[number(array) - MAX_PARAMS]
    }

    /// Where a local lives, unless it is no longer used.
    pub fn scope(&self, local: Local) -> Option<Scope> {
        self.scopes[local.slot()]
    }
}
