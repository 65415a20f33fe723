//! How much there is for a rule to explain.

use libm::log2f;

use super::mask;
use crate::search::Cost;

const FEW: usize = 6;

/// The bits that it takes to state `values` of `width` bits, in their order, without the messages that they go with.
/// It is the least of a few ways, so that constants, counters and readings that drift hold little.
///
/// The time grows with the square of their number.
pub fn evidence(values: &[u64], width: u32) -> Cost {
    let whole = as_numbers(values.iter().copied(), width);
    // In the wrong byte order, a reading looks random as a whole.
    let byte = |at: u32| as_numbers(values.iter().map(move |value| value >> (8 * at) & 0xFF), 8);
    if matches!(width, 16 | 24 | 32) { whole.min(2 + (0..width / 8).map(byte).sum::<Cost>()) } else { whole }
}

fn as_numbers(values: impl ExactSizeIterator<Item = u64> + Clone, width: u32) -> Cost {
    let first = values.clone().next().unwrap_or(0);
    let varied = values.clone().fold(0, |varied, value| varied | value ^ first);
    if varied == 0 {
        return width;
    }
    // The constant bits on either side are stated once. Among few values, bits stay the same by chance.
    let (low, high) =
        if values.len() < FEW { (0, width) } else { (varied.trailing_zeros(), varied.ilog2() + 1) };
    let (count, span, bits) = (values.len() as f32, high - low, (high - low) as f32);
    let cut = values.map(|value| value >> low & mask(span));
    let steps =
        cut.clone().zip(cut.clone().skip(1)).map(|(before, value)| value.wrapping_sub(before) & mask(span));
    let ways = [
        2.0 * bits + (count - 1.0) * varied.count_ones() as f32,
        within_range(cut.clone(), bits),
        with_repeats(cut, bits),
        bits + within_range(steps.clone().map(|step| step ^ 1 << (span - 1)), bits),
        bits + with_repeats(steps, bits),
    ];
    // Naming one of the other ways takes two bits.
    width - span + ways.into_iter().fold(count * bits, |least, way| least.min(way + 2.0)) as Cost
}

/// The bounds, and then each value between them.
fn within_range(values: impl ExactSizeIterator<Item = u64> + Clone, bits: f32) -> f32 {
    let spread = values.clone().max().unwrap_or(0) - values.clone().min().unwrap_or(0);
    2.0 * bits + values.len() as f32 * log2f(spread as f32 + 1.0)
}

/// Each value is new, or one of those before by how often that has come.
fn with_repeats(values: impl ExactSizeIterator<Item = u64> + Clone, bits: f32) -> f32 {
    let seen = |(at, value)| values.clone().take(at).filter(|&earlier| earlier == value).count();
    let counts = values.clone().enumerate().map(seen);
    let novelty = (counts.clone().filter(|&count| count == 0).count() as f32 / 2.0).max(1.0);
    let cost = |(at, count): (usize, usize)| match count {
        0 => log2f((at as f32 + novelty) / novelty) + bits,
        _ => log2f((at as f32 + novelty) / count as f32),
    };
    counts.enumerate().map(cost).sum()
}
