//! Solves for a sequence whose terms are a weighted sum of the last few, from its terms at any places.
//!
//! The weights are small, so they are listed. Each term is then a linear function of the first ones and of a
//! constant, and those are solved for.

use super::backward::Goal;
use super::pool::{Id, Pool};
use super::rank::Question;
use super::subtask::{Binding, Solution};
use crate::lang::{Builder, Kind, Line, Op, Operand, Program, Returns, Signature, Span, Var};
use crate::resume::Meter;
use crate::search::costs::{Cost, Costs, Part};
use crate::search::focus::MAX_FOCUS;
use crate::solve::modular::weights;

/// The most earlier terms that a term reads, and the weights that each may have.
const ORDER: usize = 4;
const WEIGHTS: [i32; 6] = [0, 1, 2, 3, -1, 4];
/// The last place of a term.
const LAST_PLACE: usize = 96;
/// The different places that it takes to believe a solution, beyond one for each unknown.
const SPARE_PLACES: usize = 3;
/// The largest first term or constant.
const LARGEST: u32 = 100;

/// `term[n + order] = weights[0] * term[n] + ... + constant`, from `term[origin]` on.
#[derive(Clone, Copy)]
struct Recurrence<'a> {
    weights: &'a [i32],
    firsts: &'a [i32],
    constant: i32,
    origin: i32,
}

/// The cheapest recurrence whose terms at the places in `subject` are the goal.
pub(super) fn solve(
    pool: &Pool<'_>,
    goal: &Goal,
    subject: Id,
    costs: &Costs,
    meter: &mut Meter,
) -> Option<Solution> {
    let column = |id| goal.rows().map(|row| pool.row(id, row)[0]).collect::<heapless::Vec<i32, MAX_FOCUS>>();
    let (places, wanted) = (column(subject), column(goal.wanted));
    let (first, last) = (*places.iter().min()?, *places.iter().max()?);
    let is_new = |at: &usize| !places[..*at].contains(&places[*at]);
    let different = (0..places.len()).filter(is_new).count();
    (first >= 0 && last as usize <= LAST_PLACE).then_some(())?;
    let mut best: Option<(Program, Cost)> = None;
    for order in (2..=ORDER).filter(|order| order + SPARE_PLACES < different) {
        // Long recurrences only add their terms up.
        let choices = if order == ORDER { 2 } else { WEIGHTS.len() };
        for (number, origin) in (0..choices.pow(order as u32))
            .flat_map(|number| (0..=first.min(1)).map(move |origin| (number, origin)))
        {
            let all: [i32; ORDER] =
                core::array::from_fn(|at| WEIGHTS[number / choices.pow(at as u32) % choices]);
            let plain = Recurrence { weights: &all[..order], firsts: &[], constant: 0, origin };
            meter.spend(40 * last as u64);
            let Some(unknowns) = plain.unknowns(&places, &wanted, meter).filter(|_| all[0] != 0) else {
                continue;
            };
            let recurrence = Recurrence { firsts: &unknowns[..order], constant: unknowns[order], ..plain };
            let price = recurrence.price(costs);
            if best.as_ref().is_none_or(|best| price < best.1) {
                best = recurrence
                    .program()
                    .filter(|program| costs.allows(program))
                    .map(|program| (program, price))
                    .or(best);
            }
        }
    }
    best.map(|(program, price)| Solution {
        question: Question::Linear,
        program,
        bindings: [Binding::Value(subject)].into(),
        outer: None,
        price,
    })
}

impl Recurrence<'_> {
    /// The terms at `places`.
    fn terms(&self, places: &[i32]) -> heapless::Vec<i32, MAX_FOCUS> {
        let (mut terms, order) = ([0; LAST_PLACE + ORDER], self.weights.len());
        terms[..order].copy_from_slice(&self.firsts[..order]);
        for at in order..=places.iter().copied().max().unwrap_or(0) as usize {
            let earlier = self.weights.iter().zip(&terms[at - order..]);
            terms[at] = earlier
                .fold(self.constant, |sum, (weight, term)| sum.wrapping_add(weight.wrapping_mul(*term)));
        }
        places.iter().map(|place| terms[(place - self.origin) as usize]).collect()
    }

    /// The first terms and then the constant, if small ones give `wanted`.
    fn unknowns(&self, places: &[i32], wanted: &[i32], meter: &mut Meter) -> Option<[i32; ORDER + 1]> {
        let order = self.weights.len();
        let with = |unknowns: &[i32]| {
            Recurrence { firsts: unknowns, constant: unknowns[order], ..*self }.terms(places)
        };
        let units: heapless::Vec<_, { ORDER + 1 }> = (0..=order)
            .map(|one| with(&core::array::from_fn::<_, { ORDER + 1 }, _>(|at| i32::from(at == one))))
            .collect();
        let columns: heapless::Vec<&[i32], { ORDER + 1 }> = units.iter().map(|terms| &terms[..]).collect();
        // The solver adds an offset of its own, which is the same as other first terms and another constant.
        let (mut unknowns, offset) = weights::<{ ORDER + 1 }>(&columns, wanted, -1, meter)?;
        unknowns[..order].iter_mut().for_each(|first| *first = first.wrapping_add(offset));
        unknowns[order] =
            unknowns[order].wrapping_add(offset.wrapping_mul(1 - self.weights.iter().sum::<i32>()));
        let are_small = unknowns.iter().all(|unknown| unknown.unsigned_abs() <= LARGEST);
        (are_small && with(&unknowns) == *wanted).then_some(unknowns)
    }

    fn price(&self, costs: &Costs) -> Cost {
        let weight = |&weight: &i32| if matches!(weight, 0 | 1) { 1 } else { costs.of_constant(weight) };
        let constant =
            if self.constant == 0 { 0 } else { costs.of(Op::Add) + costs.of_constant(self.constant) };
        let firsts = self.firsts.iter().map(|&first| costs.of_constant(first) - 1);
        costs.of(Part::Recurrence) + self.weights.iter().map(weight).chain(firsts).sum::<Cost>() + constant
    }

    fn program(&self) -> Option<Program> {
        let mut code = Builder::default();
        let terms: heapless::Vec<Var, ORDER> =
            self.firsts.iter().map(|&first| code.variable(first)).collect();
        code.open_for(self.origin, Operand::Param(0), Span::Up);
        let mut next = Operand::Const(0);
        for (&weight, &term) in self.weights.iter().zip(&terms).rev().filter(|entry| *entry.0 != 0) {
            let product = code.op(Op::Mul, term, weight.abs());
            next = code.op(if weight < 0 { Op::Sub } else { Op::Add }, next, product);
        }
        next = code.op(Op::Add, next, self.constant);
        let next = code.variable(next);
        for (&term, later) in terms.iter().zip(terms[1..].iter().copied().chain([next])) {
            code.set(term, later);
        }
        code.close();
        code.line(Line::Return(Some(terms[0].into())));
        code.finish(Signature::new(&[Kind::Number], Returns::Number)?)
    }
}
