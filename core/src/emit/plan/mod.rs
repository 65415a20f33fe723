//! Decides, for one target, how arrays are held and what each local's type, scope and name are.

mod arrange;
mod habits;
mod naming;
mod roles;
mod scope;
mod storage;
mod types;

pub use arrange::arrange;
pub use habits::{Habits, Walks};
pub use naming::{FileNames, Naming};
pub use scope::Scope;
pub use storage::{Sizing, Storage};
pub use types::{Type, Types, ignores_sign};

use super::Target;
use super::tree::{Local, MAX_LOCALS, Tree, WRITABLE, number, writable_arrays};
use crate::lang::{Array, MAX_PARAMS, Notation};

pub struct Plan<'t> {
    pub tree: &'t Tree,
    pub habits: &'static Habits,
    pub types: Types<'t>,
    storages: [Storage; WRITABLE],
    scopes: [Option<Scope>; MAX_LOCALS],
}

impl<'t> Plan<'t> {
    /// `tree` has its notes, and has been arranged.
    pub fn new(tree: &'t Tree, target: Target, notation: Notation) -> Self {
        let habits = target.language().habits();
        let types = Types::choose(tree, target, notation);
        let mut storages = [Storage::EMPTY; WRITABLE];
        for (storage, array) in storages.iter_mut().zip(writable_arrays()) {
            *storage = Storage::of(tree, array, habits);
        }
        Self { tree, habits, scopes: scope::find(tree, &types), types, storages }
    }

    /// How a writable array is held.
    pub fn storage(&self, array: Array) -> Storage {
        self.storages[number(array) - MAX_PARAMS]
    }

    /// How an array gets its memory, unless it is a parameter.
    pub fn sizing(&self, array: Array) -> Option<Sizing> {
        (!matches!(array, Array::Param(_))).then(|| self.storage(array).sizing)
    }

    /// Where a local lives, unless it is no longer used.
    pub fn scope(&self, local: Local) -> Option<Scope> {
        self.scopes[local.slot()]
    }
}
