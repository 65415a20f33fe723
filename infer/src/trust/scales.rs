//! Other constants for a last step that scales and rounds. A few examples leave many ratios and roundings open,
//! and a search reports only one.

use exempla_core::lang::{Array, Expr, Kind, Line, MAX_VARS, Op, Operand, Program, Var};
use exempla_core::prior::constant_cost;
use exempla_core::search::roundest;
use exempla_core::task::Task;

use super::trial::Trial;
use super::variants::with_operand;

/// The divisors that are tried beside the small ones, with factors that need not be in lowest terms.
const ROUND_DIVISORS: [i64; 16] =
    [10, 60, 100, 128, 255, 256, 360, 512, 1000, 1023, 1024, 3600, 4095, 4096, 10_000, 65_535];
const SMALL_DIVISORS: i64 = 100;
/// The refits with the shortest constants are kept.
const MOST_REFITS: usize = 24;
const MOST_POINTS: usize = 64;

/// Operators with constants, applied in order.
type Steps = Vec<(Op, i64)>;

/// The answer with other last steps, and a number parameter with nothing but such steps. They may not fit.
pub(super) fn refits(answer: &Program, task: Task<'_>, trial: &mut Trial<'_>) -> Vec<Program> {
    let lines = answer.lines();
    let gives = |line: &Line| matches!(line, Line::Return(Some(_)) | Line::Push { array: Array::Out, .. });
    let mut places = (0..lines.len()).filter(|&at| gives(&lines[at]));
    let (Some(end), None, 0) = (places.next(), places.next(), task.tolerance()) else { return Vec::new() };
    let (start, scaled) = last_steps(lines, end);
    let mut refits = Vec::new();
    if lines[start..end].iter().any(|line| !matches!(line.op(), Some(Op::Add | Op::Sub | Op::Mul))) {
        refits.extend(refit(answer, [&lines[..end], &lines[end..]], scaled, trial));
    }
    if let (&[Kind::Number], Line::Return(_), 1..) = (task.signature().params(), lines[end], start) {
        refits.extend(refit(answer, [&[], &lines[end..=end]], Operand::Param(0), trial));
    }
    refits
}

/// Where the steps with constants start that lead to line `end`, and the value that they start from.
fn last_steps(lines: &[Line], end: usize) -> (usize, Operand) {
    let (mut start, mut value) = (end, lines[end].operands().next().unwrap_or(Operand::Const(0)));
    while let Some(&Line::Assign { var, value: Expr { a, b, .. } }) = lines[..start].last() {
        let input = match (a, b) {
            (input, Operand::Const(_)) | (Operand::Const(_), input) if input != var.into() => input,
            _ => break,
        };
        if value != var.into() {
            break;
        }
        (start, value) = (start - 1, input);
    }
    (start, value)
}

/// Programs that put steps on `scaled` between two runs of lines. The second starts by giving the result.
fn refit(
    answer: &Program,
    [above, below]: [&[Line]; 2],
    scaled: Operand,
    trial: &mut Trial<'_>,
) -> Vec<Program> {
    let spare = answer.lines().iter().filter_map(Line::target).map(|var| var.index() + 1).max().unwrap_or(0);
    let with = |steps: &Steps| {
        let (mut lines, mut value) = (above.to_vec(), scaled);
        for (&(op, constant), number) in steps.iter().zip(spare..MAX_VARS) {
            let (var, constant) = (Var(number as u8), i32::try_from(constant).ok()?);
            // A subtraction takes the value from the constant.
            let step =
                if op == Op::Sub { Expr::new(op, constant, value) } else { Expr::new(op, value, constant) };
            lines.push(Line::Assign { var, value: step.reduced() });
            value = var.into();
        }
        lines.push(with_operand(below[0], 0, value));
        answer.with_lines(&[&lines, &below[1..]].concat()).ok()
    };
    let points = with(&Steps::new()).map(|bare| trial.points(&bare, MOST_POINTS)).unwrap_or_default();
    let mut all = steps_through(points.iter().map(|&(x, y)| (x.into(), y.into())).collect());
    all.sort_by_cached_key(|steps| steps.iter().map(|step| 2 + constant_cost(step.1 as i32)).sum::<u32>());
    all.iter().filter_map(with).take(MOST_REFITS).collect()
}

/// Ways to get each point's second number from its first by one rounded division.
fn steps_through(points: Vec<(i64, i64)>) -> Vec<Steps> {
    let Some((&first, &last)) = points.iter().min().zip(points.iter().max()) else { return Vec::new() };
    let sign = (last.1 - first.1).signum();
    let stride = points.iter().fold(0, |stride, point| gcd(stride, point.1));
    let mut all = Vec::new();
    for stride in
        [1, stride].into_iter().take(if stride > 1 && sign > 0 { 2 } else { sign.unsigned_abs() as usize })
    {
        let points: Vec<_> = points.iter().map(|&(x, y)| (x, sign * y / stride)).collect();
        let (run, rise) = (last.0 - first.0, sign * (last.1 - first.1) / stride);
        let is_near_line = |&(x, y): &(i64, i64)| {
            (i128::from(x - first.0) * i128::from(rise)
                - i128::from(y - sign * first.1 / stride) * i128::from(run))
            .abs()
                < i128::from(2 * run)
        };
        if !points.iter().all(is_near_line) {
            continue;
        }
        let plain = (2..=SMALL_DIVISORS)
            .chain([stride, run / rise])
            .filter(|by| *by > 1 && !ROUND_DIVISORS.contains(by));
        for by in plain.chain(ROUND_DIVISORS) {
            // The line's ends are each known to within one unit.
            let [least, most] = [rise - 1, rise + 1].map(|rise| (rise * by / run).clamp(1, i32::MAX.into()));
            let factors = if most - least > 8 {
                let round = roundest(least as i32, most as i32).into();
                round..=round
            } else {
                least..=most + 1
            };
            for factor in factors.filter(|&factor| {
                gcd(factor, by) == 1
                    || ROUND_DIVISORS.contains(&by) && factor % by != 0 && (by % 2 == 1 || factor % 5 == 0)
            }) {
                for (mut steps, offset) in roundings(&points, factor, by) {
                    steps.extend([
                        (if sign > 0 { Op::Add } else { Op::Sub }, sign * offset),
                        (Op::Mul, stride),
                    ]);
                    steps.retain(|step| !matches!(step, (Op::Add, 0) | (Op::Mul, 1)));
                    all.extend(in_bits(&steps));
                    all.push(steps);
                }
            }
        }
    }
    all
}

/// The usual ways to round `x * factor / by` that pass through `points`, each with what is then left to add.
fn roundings(points: &[(i64, i64)], factor: i64, by: i64) -> Vec<(Steps, i64)> {
    let least = || points.iter().map(|&(x, y)| (y * by).saturating_sub(x * factor));
    let (low, high) = (least().max().unwrap_or(0), least().min().unwrap_or(0).saturating_add(by - 1));
    if low > high || i32::try_from(low).and(i32::try_from(high)).is_err() {
        return Vec::new();
    }
    let with = |added: i64| vec![(Op::Mul, factor), (Op::Add, added), (Op::Div, by)];
    let mut found = Vec::new();
    for added in [0, by / 2, by - 1] {
        let offset = (high - added).div_euclid(by);
        found.extend((added + offset * by >= low).then(|| (with(added), offset)));
    }
    let [first, last] = [low + factor - 1, high].map(|end| end.div_euclid(factor) as i32);
    if first <= last {
        found.push((vec![(Op::Add, roundest(first, last).into()), (Op::Mul, factor), (Op::Div, by)], 0));
    }
    found.push((with(roundest(low as i32, high as i32).into()), 0));
    found.dedup();
    found
}

/// The same with a shift or a mask, if the divisor is a power of two.
fn in_bits(steps: &Steps) -> Option<Steps> {
    let at = steps.iter().position(|step| step.0 == Op::Div && step.1.count_ones() == 1)?;
    let (by, rest) = (steps[at].1, &steps[at + 1..]);
    let (step, rest) = if rest == [(Op::Mul, by)] {
        ((Op::And, -by), &[][..])
    } else {
        ((Op::Shr, by.ilog2().into()), rest)
    };
    Some([&steps[..at], &[step], rest].concat())
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}
