//! The curves that a person would try first. Their few numbers that are not linear start from values
//! that suit the input's range.

use bytemuck::Zeroable;

use super::columns;
use super::sample::Sample;
use super::tree::Function::{Acos, Asin, Atan, Exp, Log, Tan};
use super::tree::{Formula, Node, Number};

/// An input whose values are this many times their range, such as a time stamp, is counted from the least.
const FAR_FROM_ZERO: f64 = 50.0;

/// How many curves there are for this many inputs. Several have only the first: a plane.
pub fn count(inputs: usize) -> u32 {
    if inputs == 1 { 21 } else { 1 }
}

/// A curve with fitted coefficients, unless it is not defined on the sample's range.
#[inline(never)]
pub fn curve(sample: &Sample, index: u32, has_offset: bool) -> Option<Formula> {
    use Node::{Add, Call, Constant, Input, Max, Min, Multiply, Power, Scale};
    const X: Node = Input(0);
    const COEFFICIENT: Node = Scale(Number::free(1.0));
    const INVERT: Node = Power(Number::fixed(-1.0));
    let (low, high) = columns::range(sample.level, &sample.inputs[0])?;
    let origin = Some(low).filter(|low| index > 0 && low.abs() > FAR_FROM_ZERO * (high - low));
    let (low, high) = origin.map_or((low, high), |origin| (0.0, high - origin));
    let (width, middle, reach, free) = (high - low, f64::midpoint(low, high), high.max(-low), Number::free);
    let (square, cube) = (Power(Number::fixed(2.0)), Power(Number::fixed(3.0)));
    let nodes: &[Node] = match index {
        0 => &[X],
        1 => &[X, COEFFICIENT, X, square, COEFFICIENT, Add],
        2 if low >= 0.0 => &[X, Power(free(0.7))],
        3 if low > 0.0 => &[X, Power(free(-0.7))],
        4 => &[X, Scale(free(-1.0 / width)), Call(Exp)],
        5 => &[X, Scale(free(1.0 / width)), Call(Exp)],
        6 if low > 0.0 => &[X, Call(Log)],
        7 => &[X, Constant(free(0.5 * width - low)), Add, INVERT],
        8 => &[X, Constant(free(-0.5 * width - high)), Add, INVERT],
        9 if !has_offset => &[X, X, Constant(free(0.5 * width - low)), Add, INVERT, Multiply],
        10 if !has_offset => {
            &[X, Scale(free(-1.0 / width)), Call(Exp), Scale(Number::fixed(-1.0)), Constant(Number::ONE), Add]
        }
        11 if low > 0.0 => &[X, Call(Log), Constant(free(8.0 - libm::log(low))), Add, INVERT],
        12 => &[X, COEFFICIENT, X, square, COEFFICIENT, Add, X, cube, COEFFICIENT, Add],
        13 => &[X, Constant(free(middle)), Min],
        14 => &[X, Constant(free(middle)), Max],
        15 => &[X, Constant(free(middle - 0.25 * width)), Max, Constant(free(middle + 0.25 * width)), Min],
        16 => &[X, Constant(free(-middle)), Add, square],
        17 => &[X, Scale(free(2.0 / reach)), Call(Atan)],
        18 => &[X, Scale(free(1.0 / reach)), Call(Tan)],
        19 => &[X, Scale(free(0.8 / reach)), Call(Asin)],
        20 if !has_offset => &[X, Scale(free(0.8 / reach)), Call(Acos)],
        _ => return None,
    };
    let mut curve = Formula::zeroed();
    let others = (1..sample.inputs.count() as u8).flat_map(|input| [Input(input), COEFFICIENT, Add]);
    let offset = [Constant(free(0.0)), Add].into_iter().filter(|_| has_offset);
    for node in nodes.iter().copied().chain([COEFFICIENT]).chain(others).chain(offset) {
        curve.push(node);
        if let Some(origin) = origin.filter(|_| node == X) {
            curve.push(Constant(Number::fixed(-origin)));
            curve.push(Add);
        }
    }
    Some(curve)
}
