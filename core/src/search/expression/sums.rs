//! Weighted sums, whose weights are solved for: of monomials, perhaps divided by a constant; of bitwise
//! conjunctions; and of the digits of a number in a mixed radix.

use super::tree::Tree;
use crate::lang::{MAX_PARAMS, Op, Operand};
use crate::resume::{Meter, Work};
use crate::search::costs::roundest;
use crate::solve::modular;
use crate::solve::squares::Triangle;
use crate::task::Task;

const MOST_ROWS: usize = 24;
const MOST_TERMS: usize = 20;
/// The examples beyond the unknowns, without which any outputs would fit.
const SPARE_ROWS: usize = 3;
const HIGHEST_DEGREE: u8 = 6;
const DIVISORS: [i32; 30] = [
    2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 16, 20, 24, 25, 30, 32, 50, 60, 64, 100, 127, 128, 255, 256, 1000,
    1023, 1024, 4096, 65536,
];
/// The place values that people count in.
const UNITS: [i32; 25] = [
    2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 25, 30, 50, 60, 100, 200, 256, 365, 400, 1000, 3600, 10_000,
    86_400,
];
const MOST_UNITS: u32 = 4;
/// There are thousands of radices, so each is solved on few examples, and they take a part of the work.
const RADIX_ROWS: usize = 10;
const RADIX_PART: Work = 3;
/// Under a larger divisor, only the usual ways of rounding are believed.
const LARGEST_WITH_ANY_CONSTANT: i32 = 16;

type Column = heapless::Vec<i32, MOST_ROWS>;
type Columns = heapless::Vec<Column, MOST_TERMS>;
/// The power of each parameter.
type Monomial = [u8; MAX_PARAMS];
type Polynomial = heapless::Vec<(Monomial, i32), MOST_TERMS>;

/// Which monomials up to a degree are tried together.
#[derive(Clone, Copy)]
enum Family {
    All,
    /// No parameter twice.
    Multilinear,
    /// One parameter in each.
    Powers,
}

/// The next sum to try.
#[derive(Clone, Copy)]
pub(super) enum Sums {
    /// This family and degree, with this one of the [`DIVISORS`] or none.
    Polynomial {
        basis: u8,
        divisor: Option<u8>,
    },
    Conjunctions,
    /// A set of [`UNITS`].
    Radix(u32),
    /// The same units as plain divisors, which may say a solved radix more briefly.
    Quotients(u32),
    Done,
}

impl Default for Sums {
    fn default() -> Self {
        Self::Polynomial { basis: 0, divisor: None }
    }
}

impl Sums {
    /// Whether it is their turn, when they have had `own` of all the `work`.
    pub(super) fn is_due(&self, own: Work, work: Work) -> bool {
        match self {
            Self::Radix(_) => own * RADIX_PART <= work,
            sums => !matches!(sums, Self::Done),
        }
    }

    /// Tries one sum.
    pub(super) fn advance(&mut self, task: Task<'_>, meter: &mut Meter) -> Option<(Tree, Operand)> {
        const FAMILIES: [Family; 3] = [Family::All, Family::Multilinear, Family::Powers];
        let params = task.signature().params().len();
        let rows = Rows { task, count: task.count().min(MOST_ROWS) };
        let mut tree = Tree::default();
        meter.spend(300);
        let root = match *self {
            Self::Polynomial { basis, divisor } => {
                let (degree, family) = (1 + basis / 3, FAMILIES[usize::from(basis % 3)]);
                let monomials = monomials(params, degree, family).filter(|all| rows.can_solve(all.len()));
                let fit = monomials.as_ref().and_then(|monomials| match divisor {
                    None => rows.exact_polynomial(monomials, &mut tree, meter).map(Some),
                    Some(at) => {
                        rows.divided_polynomial(monomials, DIVISORS[usize::from(at)], &mut tree, meter)
                    }
                });
                let next = divisor.map_or(0, |at| at + 1);
                let is_near = monomials.is_some() && (divisor.is_none() || fit.is_some());
                *self = if is_near && usize::from(next) < DIVISORS.len() {
                    Self::Polynomial { basis, divisor: Some(next) }
                } else if basis + 1 < 3 * HIGHEST_DEGREE {
                    Self::Polynomial { basis: basis + 1, divisor: None }
                } else if params == 1 {
                    Self::Radix(1)
                } else {
                    Self::Conjunctions
                };
                fit??
            }
            Self::Conjunctions => {
                *self = Self::Done;
                let basis = conjunctions(params, &mut tree)?;
                rows.exact_sum(&basis, &mut tree, meter)?
            }
            Self::Radix(units) | Self::Quotients(units) => {
                let is_radix = matches!(self, Self::Radix(_));
                let largest = rows.input(0).iter().map(|value| value.unsigned_abs()).max()?;
                let usable = UNITS.partition_point(|&unit| unit as u32 <= largest);
                *self = next_set(units, usable as u32).map_or(Self::Done, Self::Radix);
                let basis = digits(units, is_radix, &mut tree)?;
                let root =
                    Rows { count: rows.count.min(RADIX_ROWS), ..rows }.exact_sum(&basis, &mut tree, meter)?;
                if is_radix {
                    *self = Self::Quotients(units);
                }
                root
            }
            Self::Done => return None,
        };
        Some((tree, root))
    }
}

/// The next set of members below `end`: the smaller sets first.
fn next_set(set: u32, end: u32) -> Option<u32> {
    let size = set.count_ones();
    let carried = set + (set & set.wrapping_neg());
    let next = carried | ((1 << (size - carried.count_ones())) - 1);
    if next >> end == 0 { Some(next) } else { (size < MOST_UNITS.min(end)).then(|| (2 << size) - 1) }
}

/// How often each unit goes into the number or, in a radix, into what the larger units leave. Then the rest.
fn digits(units: u32, is_radix: bool, tree: &mut Tree) -> Option<heapless::Vec<Operand, MOST_TERMS>> {
    let mut digits = heapless::Vec::new();
    let mut rest = Operand::Param(0);
    for (_, &unit) in UNITS.iter().enumerate().rev().filter(|(at, _)| units >> at & 1 == 1) {
        digits.push(tree.op(Op::Div, rest, unit)?).ok()?;
        if is_radix {
            rest = tree.op(Op::Rem, rest, unit)?;
        }
    }
    digits.push(rest).ok()?;
    Some(digits)
}

/// Every bitwise function of the parameters is a weighted sum of these.
fn conjunctions(params: usize, tree: &mut Tree) -> Option<heapless::Vec<Operand, MOST_TERMS>> {
    let mut all = heapless::Vec::new();
    for param in (0..params as u8).map(Operand::Param) {
        for earlier in all.clone() {
            all.push(tree.op(Op::And, earlier, param)?).ok()?;
        }
        all.push(param).ok()?;
    }
    Some(all)
}

/// Lowest degree first. Nothing if they are too many, or if an earlier degree or family has the same.
fn monomials(params: usize, degree: u8, family: Family) -> Option<heapless::Vec<Monomial, MOST_TERMS>> {
    let is_new = match family {
        Family::All => true,
        Family::Multilinear => degree > 1 && usize::from(degree) <= params,
        Family::Powers => degree > 1 && params > 1,
    };
    let mut all = is_new.then(heapless::Vec::<Monomial, MOST_TERMS>::new)?;
    let mut lower = heapless::Vec::<Monomial, MOST_TERMS>::from([Monomial::default()]);
    for _ in 0..degree {
        let start = all.len();
        for (monomial, param) in lower.iter().flat_map(|&monomial| (0..params).map(move |at| (monomial, at)))
        {
            let mut next = monomial;
            next[param] += 1;
            let belongs = match family {
                Family::All => true,
                Family::Multilinear => next[param] == 1,
                Family::Powers => next[param] == next.iter().sum(),
            };
            if belongs && !all.contains(&next) {
                all.push(next).ok()?;
            }
        }
        lower = all[start..].iter().copied().collect();
    }
    Some(all)
}

/// The first examples of a task.
#[derive(Clone, Copy)]
struct Rows<'a> {
    task: Task<'a>,
    count: usize,
}

impl Rows<'_> {
    fn can_solve(self, terms: usize) -> bool {
        1 + terms + SPARE_ROWS <= self.count
    }

    fn input(self, param: usize) -> Column {
        self.task.examples().take(self.count).map(|example| example.inputs[param][0]).collect()
    }

    fn outputs(self) -> Column {
        self.task.examples().take(self.count).map(|example| example.output[0]).collect()
    }

    fn column(self, tree: &Tree, operand: Operand) -> Column {
        match operand {
            Operand::Param(param) => self.input(param.into()),
            Operand::Const(value) => (0..self.count).map(|_| value).collect(),
            _ => {
                let expr = tree.expr(operand);
                let pairs = self.column(tree, expr.a).into_iter().zip(self.column(tree, expr.b));
                pairs.map(|(a, b)| expr.op.apply(a, b)).collect()
            }
        }
    }

    fn columns_of(self, monomials: &[Monomial], meter: &mut Meter) -> Columns {
        meter.spend((8 * self.count * monomials.len()) as Work);
        let value = |monomial: &Monomial, inputs: [&[i32]; MAX_PARAMS]| {
            let powers = inputs.iter().zip(monomial).filter(|factor| *factor.1 > 0);
            powers.fold(1i32, |product, (input, &power)| {
                product.wrapping_mul(input[0].wrapping_pow(power.into()))
            })
        };
        let examples = self.task.examples().take(self.count);
        monomials
            .iter()
            .map(|one| examples.clone().map(|example| value(one, example.inputs)).collect())
            .collect()
    }

    fn weights(self, columns: &Columns, meter: &mut Meter) -> Option<([i32; MOST_TERMS], i32)> {
        let columns: heapless::Vec<&[i32], MOST_TERMS> = columns.iter().map(|column| &column[..]).collect();
        modular::weights::<MOST_TERMS>(&columns, &self.outputs(), -1, meter)
    }

    fn exact_sum(self, basis: &[Operand], tree: &mut Tree, meter: &mut Meter) -> Option<Operand> {
        meter.spend((12 * self.count * basis.len()) as Work);
        let columns = basis.iter().map(|&term| self.column(tree, term)).collect();
        let (weights, constant) = self.weights(&columns, meter).filter(|_| self.can_solve(basis.len()))?;
        sum(tree, &basis.iter().copied().zip(weights).collect::<heapless::Vec<_, MOST_TERMS>>(), constant)
    }

    fn exact_polynomial(self, monomials: &[Monomial], tree: &mut Tree, meter: &mut Meter) -> Option<Operand> {
        let (weights, constant) = self.weights(&self.columns_of(monomials, meter), meter)?;
        horner(tree, monomials.iter().copied().zip(weights).collect(), constant)
    }

    /// Rounds the least-squares fit to whole weights over `divisor`. Nothing if no divisor will do.
    fn divided_polynomial(
        self,
        monomials: &[Monomial],
        divisor: i32,
        tree: &mut Tree,
        meter: &mut Meter,
    ) -> Option<Option<Operand>> {
        /// The standard deviation of an error of rounding.
        const NOISE: f64 = 0.29;
        let (columns, outputs) = (self.columns_of(monomials, meter), self.outputs());
        let mut cells = [0.0; (MOST_TERMS + 1) * (MOST_TERMS + 2)];
        // An unknown constant blurs the weights, so a quotient is first taken to be plainly cut off or rounded.
        for (lost, has_constant) in [(0.5, false), (0.0, false), (0.0, true)] {
            let first = usize::from(has_constant);
            let mut fit = Triangle::empty_sums(&mut cells, first + columns.len());
            let mut squares = 0.0;
            for (at, &output) in outputs.iter().enumerate() {
                let target = f64::from(output) + lost * f64::from(output.signum() | 1);
                let values = columns.iter().map(|column| f64::from(column[at]));
                let row: heapless::Vec<f64, { MOST_TERMS + 2 }> =
                    has_constant.then_some(1.0).into_iter().chain(values).chain([target]).collect();
                fit.add_row(&row, 1.0);
                squares += target * target;
            }
            fit.factorise();
            meter.spend((self.count * (2 + columns.len()).pow(2)) as Work);
            if squares - fit.explained() > self.count as f64 + 1e-12 * squares {
                if has_constant {
                    return None;
                }
                continue;
            }
            // With so large a divisor that the weights are in doubt, any nearly straight outputs would fit.
            if (first..fit.len).any(|at| 2.0 * NOISE * f64::from(divisor) > fit.length(at)) {
                continue;
            }
            let solution = fit.solve_whole(divisor.into(), first);
            let weights = solution[first..].iter().map(|&weight| weight as i32);
            let polynomial: Polynomial = monomials.iter().copied().zip(weights).collect();
            let totals = (0..self.count).map(|at| {
                let products =
                    polynomial.iter().zip(&columns).map(|(term, column)| term.1.wrapping_mul(column[at]));
                products.fold(0, i32::wrapping_add)
            });
            let totals: Column = totals.collect();
            let floor = if divisor.count_ones() == 1 {
                (Op::Shr, divisor.ilog2() as i32)
            } else {
                (Op::FloorDiv, divisor)
            };
            let truncated = (Op::Div, divisor);
            let is_shift = floor.0 == Op::Shr && divisor > LARGEST_WITH_ANY_CONSTANT;
            for (op, by) in if is_shift { [floor, truncated] } else { [truncated, floor] } {
                if let Some(constant) = constant_for(&totals, &outputs, op, divisor) {
                    return Some(horner(tree, polynomial, constant).and_then(|total| tree.op(op, total, by)));
                }
            }
        }
        Some(None)
    }
}

/// The plainest constant to add to `totals` so that `op` turns them into `outputs`.
fn constant_for(totals: &[i32], outputs: &[i32], op: Op, divisor: i32) -> Option<i32> {
    let (low, high) =
        totals.iter().zip(outputs).try_fold((i32::MIN, i32::MAX), |(low, high), (&total, &output)| {
            let (least, span) = modular::dividends(op == Op::Div, output, divisor)?;
            let least = least.checked_sub(total)?;
            Some((low.max(least), high.min(least.checked_add(span)?))).filter(|(low, high)| low <= high)
        })?;
    let whole = high.div_euclid(divisor).saturating_mul(divisor);
    let usual = [0, divisor / 2, divisor - 1].map(|rounding| whole.saturating_add(rounding));
    let plain = (divisor <= LARGEST_WITH_ANY_CONSTANT).then(|| roundest(low, high));
    [0].into_iter().chain(usual).chain(plain).find(|constant| (low..=high).contains(constant))
}

/// Takes out the parameter that most monomials share, for as long as two do.
fn horner(tree: &mut Tree, mut polynomial: Polynomial, mut constant: i32) -> Option<Operand> {
    let mut terms = heapless::Vec::<(Operand, i32), MOST_TERMS>::new();
    polynomial.retain(|&(monomial, weight)| {
        let is_constant = monomial == Monomial::default();
        constant = if is_constant { weight } else { constant };
        weight != 0 && !is_constant
    });
    while !polynomial.is_empty() {
        let sharing = |param: usize| polynomial.iter().filter(move |term| term.0[param] > 0);
        let param = (0..MAX_PARAMS).rev().max_by_key(|&param| sharing(param).count())?;
        let shared =
            sharing(param).fold(0, |shared, term| modular::gcd(shared, term.1.unsigned_abs())) as i32;
        let shared = if sharing(param).all(|term| term.1 < 0) { shared.wrapping_neg() } else { shared };
        let inner = sharing(param).map(|&(mut monomial, weight)| {
            monomial[param] -= 1;
            (monomial, weight.wrapping_div(shared))
        });
        let inner = horner(tree, inner.collect(), 0)?;
        terms.push((tree.op(Op::Mul, inner, Operand::Param(param as u8))?, shared)).ok()?;
        polynomial.retain(|term| term.0[param] == 0);
    }
    sum(tree, &terms, constant)
}

/// The positive terms come first, and the constant last unless there are none.
fn sum(tree: &mut Tree, terms: &[(Operand, i32)], constant: i32) -> Option<Operand> {
    let leading = if terms.iter().any(|term| term.1 > 0) { 0 } else { constant };
    let mut total = Operand::Const(leading);
    for (op, sign) in [(Op::Add, 1), (Op::Sub, -1)] {
        for &(term, weight) in terms.iter().filter(|term| term.1.signum() == sign) {
            let product = tree.op(Op::Mul, term, weight.wrapping_mul(sign))?;
            total = tree.op(op, total, product)?;
        }
    }
    tree.op(Op::Add, total, constant - leading)
}

#[test]
fn sets_come_smallest_first() {
    let sets: Vec<u32> = core::iter::successors(Some(1), |&set| next_set(set, 3)).collect();
    assert_eq!(sets, [1, 2, 4, 3, 5, 6, 7]);
}
