//! Bytes and bits that are the same in every example.

use exempla_core::lang::{Kind, Scalar};
use exempla_core::task::Task;

use super::Contender;
use super::gaps::{Case, Gap};
use super::probes::Probes;
use super::trial::Trial;

/// The bytes of a frame that are looked at, and the most whose bits are named.
const LONGEST: usize = 64;
const MOST_NAMED: usize = 4;
/// In fewer examples than this, most bits stay the same by chance.
const LEAST_EXAMPLES: usize = 3;

/// Whether a parameter is an array of bytes: by its type, or because its values fill a byte and no more.
pub(super) fn is_frame(task: Task<'_>, param: usize) -> bool {
    let bits =
        || task.examples().flat_map(|example| example.inputs[param]).fold(0, |bits, value| bits | value);
    task.signature().params()[param] == Kind::Array
        && task.text() >> param & 1 == 0
        && task.declared()[param].map_or_else(|| bits() == 0xFF, |scalar| scalar == Scalar::U8)
}

/// The bytes that never varied, and the bits that never did in those bytes that the answer or a rival reads.
pub(super) fn unvaried(probes: &Probes<'_>, rivals: &[Contender], trial: &mut Trial<'_>) -> Vec<Gap> {
    let task = probes.task();
    let holds_bytes = |&param: &usize| task.declared()[param] == Some(Scalar::U8) || is_frame(task, param);
    let params = (0..task.signature().params().len()).filter(|_| task.count() >= LEAST_EXAMPLES);
    let mut gaps = Vec::new();
    for param in params.filter(holds_bytes) {
        let inputs = || task.examples().map(|example| example.inputs[param]);
        let original = probes.original(probes.originals().len() - 1);
        let mut matters = |at: usize, mask: u8| {
            let mut changed = original.clone();
            changed.0[param].iter_mut().skip(at).take(1).for_each(|byte| *byte ^= i32::from(mask));
            trial.output(&changed) != trial.output(&original)
                || rivals.iter().any(|rival| trial.disputes(&rival.program, &changed))
        };
        let len = original.0[param].len();
        let is_record =
            task.signature().params()[param] == Kind::Array && inputs().all(|input| input.len() == len);
        if !is_record {
            let mask = fixed_bits(inputs().flatten());
            // A string of bits has no others.
            gaps.extend(
                (!matches!(mask, 0 | 0xFE) && matters(0, u8::MAX))
                    .then_some(Gap { param, case: Case::Bits { at: None, mask } }),
            );
            continue;
        }
        if inputs().flatten().all(|&bit| bit <= 1) {
            continue;
        }
        let masks: Vec<_> =
            (0..len.min(LONGEST)).map(|at| fixed_bits(inputs().map(|input| &input[at]))).collect();
        let set = (0..masks.len()).filter(|&at| masks[at] == u8::MAX).map(|at| 1 << at).sum();
        gaps.extend((set != 0).then_some(Gap { param, case: Case::Bytes(set) }));
        let partly = masks
            .iter()
            .enumerate()
            .filter(|&(at, &mask)| !matches!(mask, 0 | u8::MAX) && (matters(at, mask) || matters(at, !mask)));
        gaps.extend(
            partly.take(MOST_NAMED).map(|(at, &mask)| Gap { param, case: Case::Bits { at: Some(at), mask } }),
        );
    }
    gaps
}

fn fixed_bits<'a>(bytes: impl Iterator<Item = &'a i32>) -> u8 {
    let (all, any) = bytes.fold((u8::MAX, 0), |(all, any), &byte| (all & byte as u8, any | byte as u8));
    all | !any
}

/// A set of indices in words, such as `bytes 0 to 2, 5`.
pub(super) fn listed(set: u64) -> String {
    let indices: Vec<_> = (0..u64::BITS).filter(|at| set >> at & 1 == 1).collect();
    let runs = indices.chunk_by(|&one, &next| one + 1 == next).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => run.iter().map(u32::to_string).collect::<Vec<_>>().join(", "),
    });
    format!("byte{} {}", if indices.len() > 1 { "s" } else { "" }, runs.collect::<Vec<_>>().join(", "))
}
