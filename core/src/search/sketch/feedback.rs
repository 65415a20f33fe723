//! The constant that a shift register feeds back, read off the examples.

use super::evaluator::TestSet;
use crate::lang::{Kind, Returns};
use crate::resume::Meter;
use crate::solve::polynomial::{Polynomial, Register};
use crate::task::Example;

const WORDS: usize = 17;
/// With few examples the divisor has chance factors. Those up to this degree are divided out.
const MOST_SPARE: usize = 6;

type Word = Polynomial<WORDS>;

/// Gives `found` each factor of the register's degree that all `words` share.
fn factor(
    register: Register,
    words: impl Iterator<Item = Word>,
    meter: &mut Meter,
    found: &mut dyn FnMut(i32),
) {
    let shared = words.fold(Word::default(), |shared, word| shared.gcd(word, meter));
    let spare = shared.degree().and_then(|degree| degree.checked_sub(register.width));
    for chance in spare.filter(|&spare| spare <= MOST_SPARE).map_or(0..0, |spare| 1 << spare..2 << spare) {
        let mut rest = shared;
        let feedback = rest.divide(&Word::small(chance), meter);
        if rest.degree().is_none() && feedback & 1 == 1 {
            found(register.taps(feedback));
            // Feeding back the top bit too clears it, which saves a mask.
            if !register.lowest_first {
                found(feedback as i32);
            }
        }
    }
}

/// Gives `found` each feedback constant that would explain the examples.
pub(super) fn each_divisor(tests: &TestSet<'_>, meter: &mut Meter, found: &mut dyn FnMut(i32)) {
    let signature = tests.task.signature();
    let Some(data) = signature.positions(Kind::Array).next().filter(|_| signature.returns == Returns::Number)
    else {
        return;
    };
    let frame = |example: Example<'_>| example.inputs[usize::from(data)].len() <= Word::LONGEST_MESSAGE;
    let frames = tests.examples().filter(|&example| frame(example));
    let frames = frames.map(|example| (example.inputs[usize::from(data)], example.output[0]));
    let bits = frames.clone().fold(1, |bits, frame| bits | frame.1 as u32).ilog2() as usize + 1;
    let widths = [Some(bits), Some(bits.next_multiple_of(8)).filter(|&width| width != bits)];
    for (width, lowest_first) in
        widths.into_iter().flatten().flat_map(|width| [(width, false), (width, true)])
    {
        let register = Register { width, lowest_first };
        // The register may start at zero or all ones, and its result may be inverted.
        for (start, inversion) in [(0, 0), (-1, 0), (0, -1), (-1, -1)] {
            let words = frames.clone().map(|(bytes, result)| register.word(start, bytes, result ^ inversion));
            factor(register, words, meter, found);
        }
        // Any other start and inversion cancel between two inputs of one length.
        let differences = frames.clone().filter_map(|(bytes, result)| {
            let (first, first_result) = frames.clone().find(|other| other.0.len() == bytes.len())?;
            Some(register.word(0, bytes, result).plus(&register.word(0, first, first_result)))
        });
        factor(register, differences, meter, found);
    }
}
