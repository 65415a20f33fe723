//! Solves `wanted = A * a + B * b + ... + K` modulo a power of two.

use super::formula::{Chain, Formula, MOST_TERMS};
use crate::lang::Op;
use crate::resume::Meter;
use crate::search::bank::store::{Id, Store};
use crate::solve::modular;

/// The last steps of a sum under `mask`. A constant near the modulus is written as a subtraction.
pub(super) fn finish(constant: i32, mask: i32) -> Chain {
    let constant = constant & mask;
    let below = constant | !mask;
    Chain::EMPTY.then(Op::Add, if below > -8 && mask > 15 { below } else { constant }).then(Op::And, mask)
}

/// Earlier nodes are preferred where the cells leave a choice.
pub(super) fn solve(
    store: &Store<'_>,
    ids: &[Id],
    wanted: &[i32],
    mask: i32,
    meter: &mut Meter,
) -> Option<Formula> {
    let columns: heapless::Vec<&[i32], MOST_TERMS> = ids.iter().map(|&id| store.column(id)).collect();
    let (weights, constant) = modular::weights::<MOST_TERMS>(&columns, wanted, mask, meter)?;
    let terms = ids.iter().zip(weights).filter(|term| term.1 != 0);
    let terms = terms.map(|(&id, weight)| (id, Chain::EMPTY.then(Op::Mul, weight))).collect();
    Some(Formula { terms, join: Op::Add, finish: finish(constant, mask) })
}
