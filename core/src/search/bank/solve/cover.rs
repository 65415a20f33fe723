//! Finds two columns whose bitwise and, or bitwise or, is the wanted one.

use super::constants::Wanted;
use super::formula::Formula;
use super::{Solution, Workspace};
use crate::lang::Op;
use crate::search::bank::store::Id;

const MOST_KEPT: usize = 24;

/// The cheapest columns that hold all the wanted bits, and those that hold no others.
#[derive(Default)]
pub(super) struct Covers([heapless::Vec<Id, MOST_KEPT>; 2]);

impl Covers {
    pub(super) fn add(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        id: Id,
        wanted: &[i32],
        facts: &Wanted,
    ) -> Option<Solution> {
        let pairs = facts.pairs(workspace.store.column(id));
        let (missing, surplus) =
            pairs.iter().fold((0, 0), |bits, (has, wants)| (bits.0 | wants & !has, bits.1 | has & !wants));
        let (op, kept) = match (missing, surplus) {
            (0, _) => (Op::And, &mut self.0[0]),
            (_, 0) => (Op::Or, &mut self.0[1]),
            _ => return None,
        };
        workspace.meter.spend(4 * kept.len() as u64);
        let found = kept.iter().find_map(|&other| {
            let partners = facts.pairs(workspace.store.column(other));
            let fits = pairs.iter().zip(partners).all(|(&(a, wants), (b, _))| op.apply(a, b) == wants);
            fits.then(|| workspace.realise(&Formula::pair(op, id, other), wanted))?
        });
        if !workspace.store.is_draft(id) {
            let _ = kept.push(id);
        }
        found
    }
}
