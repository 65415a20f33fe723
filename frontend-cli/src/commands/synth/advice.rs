//! What would help a search that found nothing, on this kind of data.

use exempla_core::lang::{Kind, Returns};
use exempla_core::task::Task;

/// Only so many examples are looked at.
const SAMPLE: usize = 64;
/// The most bytes of a check.
const LONGEST_CHECK: usize = 8;

pub fn for_data(task: Task<'_>) -> Option<&'static str> {
    let examples = || task.examples().take(SAMPLE);
    let all_within = |at: u8, most: i32| {
        examples().flat_map(|example| example.inputs[usize::from(at)]).all(|cell| (0..=most).contains(cell))
    };
    let mut arrays = task.signature().positions(Kind::Array);
    let first_len = task.example(0).output.len();
    let may_be_check = task.signature().returns != Returns::YesNo
        && (1..=LONGEST_CHECK).contains(&first_len)
        && examples().all(|example| example.output.len() == first_len);
    let is_frame = |at: u8| task.text() >> at & 1 == 0 && all_within(at, 0xFF) && !all_within(at, 0x7F);
    if may_be_check && arrays.clone().any(is_frame) {
        Some(
            "If the output is a checksum, `exempla checksum` finds more kinds, from whole frames with their checks in place. \
             If it is a field, add frames that differ in only one bit.",
        )
    } else if task.text() != 0 {
        Some(
            "For text, it helps to keep the examples short, with the same separators and fixed words in several. \
             Find a long format piece by piece, and give the pieces back with --library.",
        )
    } else if arrays.any(|at| all_within(at, 1)) {
        Some(
            "The search knows more about bytes than about single bits. \
             Write the bits as one string with --binary, and declare that input `u8[]` with --types.",
        )
    } else {
        None
    }
}
