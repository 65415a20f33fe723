//! The constant that a shift register feeds back, read off the examples.

use super::evaluator::TestSet;
use crate::checksum::{Family, Rule, Sample, Samples, Solver};
use crate::lang::{Kind, Returns};
use crate::resume::Meter;

const LONGEST_MESSAGE: usize = 128;
const MOST_SAMPLES: usize = 16;

/// Gives `found` each feedback constant that would explain the examples.
pub(super) fn each_divisor(tests: &TestSet<'_>, meter: &mut Meter, found: &mut dyn FnMut(i32)) {
    let signature = tests.task.signature();
    let Some(data) = signature.positions(Kind::Array).next().filter(|_| signature.returns == Returns::Number)
    else {
        return;
    };
    let samples = tests.examples().map(|example| Sample {
        message: example.inputs[usize::from(data)],
        check: (example.output[0] as u32).into(),
    });
    let all: heapless::Vec<_, MOST_SAMPLES> =
        samples.filter(|sample| sample.message.len() <= LONGEST_MESSAGE).take(MOST_SAMPLES).collect();
    let bits = all.iter().fold(1, |bits, sample| bits | sample.check).ilog2() + 1;
    let widths = [Some(bits), Some(bits.next_multiple_of(8)).filter(|&width| width != bits)];
    let mut words = [0; Solver::words_for(LONGEST_MESSAGE)];
    for width in widths.into_iter().flatten().filter(|_| all.len() > 1) {
        let samples = Samples { all: &all, width, element_bits: 8, last_bits: None };
        Solver::new(samples, &mut words, meter).solve(Family::Crc, &mut |rule| {
            let Rule::Crc(crc) = rule else { return };
            found(crc.in_register(width).0 as i32);
            // Feeding back the top bit too clears it, which saves a mask.
            if !crc.reflect_in && width < 32 {
                found(crc.poly as i32 | 1 << width);
            }
        });
    }
}
