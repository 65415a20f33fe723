//! Splits a task by cases: first a value for each case, and then the tests that tell them apart.
//!
//! An input or a constant that is the output in many examples is taken as a case. The banks look for one
//! value for the other examples, and for each test. So no search has to reach the whole.

use super::banks::{Banks, Found};
use super::pool::Id;
use super::sheet::{MOST_EXAMPLES, Sheet};
use crate::lang::{Argument, Array, Builder, Kind, Line, MAX_PARAMS, Operand, Program, Returns, Signature};
use crate::resume::Meter;
use crate::search::costs::{Cost, Part, evidence};
use crate::search::job::Env;
use crate::search::sort_few;
use crate::task::Task;

const MOST_CASES: usize = 4;
/// A plain value is a case if it is right in so many examples, and in one of so many that are left.
const LEAST_EXAMPLES: u32 = 3;
const LEAST_PART: u32 = 4;
/// A part may cost this much more than its outputs hold.
const SLACK: Cost = 6;
/// Each search gets this part of the attempt's work.
const SEARCHES: u64 = 3;

/// A set of examples, by their indices.
type Set = u128;
const _: () = assert!(MOST_EXAMPLES <= Set::BITS as usize);

/// A value, and the examples in which it is the output.
struct Case {
    value: Found,
    right: Set,
}

struct Splitter<'a, 'b> {
    banks: &'a mut Banks<'b>,
    task: Task<'a>,
    rows: &'a [u8],
    spare: Sheet<'a>,
    /// Its bound is what the parts that remain may cost.
    env: Env<'a>,
    meter: &'a mut Meter,
}

/// Nothing if the task has no plain case, or a part of it is not found.
pub(super) fn solve<'a>(
    banks: &'a mut Banks<'_>,
    sheet: &'a Sheet<'_>,
    spare: Sheet<'a>,
    task: Task<'a>,
    env: &Env<'a>,
    meter: &'a mut Meter,
) -> Option<Found> {
    let mut splitter = Splitter { banks, task, rows: sheet.rows(), spare, env: *env, meter };
    let mut cases = splitter.cases()?;
    let (mut left, mut branches) = (splitter.all(), heapless::Vec::<(Found, Found), MOST_CASES>::new());
    // The rarest case is likeliest to be the special one.
    sort_few(&mut cases, |case| case.right.count_ones());
    while cases.len() > 1 {
        let (at, test) = (0..cases.len()).find_map(|at| Some((at, splitter.test(&cases, at, left)?)))?;
        splitter.pay(test.price + env.costs.of(Part::Choice))?;
        left &= !splitter.examples_where(&test, |_, result| result != [0]);
        branches.push((test, cases.remove(at).value)).ok()?;
    }
    let (program, givens) = join(task.signature(), &branches, &cases.pop()?.value)?;
    Some(Found { program, givens, price: env.bound - splitter.env.bound })
}

impl Splitter<'_, '_> {
    fn all(&self) -> Set {
        Set::MAX >> (Set::BITS as usize - self.task.count())
    }

    fn pay(&mut self, price: Cost) -> Option<()> {
        self.env.bound = self.env.bound.checked_sub(price)?;
        Some(())
    }

    /// Values that are the output between them.
    fn cases(&mut self) -> Option<heapless::Vec<Case, MOST_CASES>> {
        let (mut cases, mut left) = (heapless::Vec::<Case, MOST_CASES>::new(), self.all());
        while left != 0 {
            let plain = self.plain_value(left, cases.len() + 1 == MOST_CASES);
            let task = self.task;
            let value = match plain {
                Some(plain) => plain,
                None if cases.is_empty() => return None,
                None => self.search(left, task.signature().returns, |at| task.example(at).output[0])?,
            };
            self.pay(value.price)?;
            let right = self.examples_where(&value, |at, result| task.example(at).accepts(result));
            left &= !right;
            cases.push(Case { value, right }).ok()?;
        }
        (cases.len() > 1).then_some(cases)
    }

    /// The input or the constant that is the output in most of `examples`, if that is enough of them.
    fn plain_value(&mut self, examples: Set, must_be_all: bool) -> Option<Found> {
        let (task, costs) = (self.task, self.env.costs);
        let inputs = task.signature().positions(Kind::Number).map(Operand::Param);
        let constants = members(examples).map(|at| Operand::Const(task.example(at).output[0]));
        let count = |operand: &Operand| {
            let is_right = |&at: &usize| match *operand {
                Operand::Param(position) => {
                    task.example(at).inputs[usize::from(position)] == task.example(at).output
                }
                _ => Operand::Const(task.example(at).output[0]) == *operand,
            };
            members(examples).filter(is_right).count() as u32
        };
        self.meter.spend(20 * u64::from(examples.count_ones().pow(2)));
        // Of equals, the last is taken, so an input wins over a constant.
        let operand = constants.chain(inputs).max_by_key(count)?;
        let (right, all) = (count(&operand), examples.count_ones());
        (right == all || (!must_be_all && right >= LEAST_EXAMPLES && LEAST_PART * right >= all))
            .then_some(())?;
        let mut code = Builder::default();
        code.line(Line::Return(Some(operand)));
        let price = if let Operand::Const(value) = operand {
            costs.of_constant(value)
        } else {
            costs.of(Part::Param)
        };
        Some(Found { program: code.finish(task.signature())?, givens: [].into(), price })
    }

    /// A test that holds, among the examples that are `left`, wherever only one case is right.
    fn test(&mut self, cases: &[Case], at: usize, left: Set) -> Option<Found> {
        let others =
            cases.iter().enumerate().filter(|entry| entry.0 != at).fold(0, |set, entry| set | entry.1.right);
        let (yes, no) = (left & !others, left & !cases[at].right);
        (yes != 0 && no != 0).then_some(())?;
        self.search(yes | no, Returns::YesNo, |at| (yes >> at & 1) as i32)
    }

    /// Searches on some of the examples, for other outputs.
    fn search(&mut self, examples: Set, returns: Returns, output: impl Fn(usize) -> i32) -> Option<Found> {
        let signature = self.task.signature();
        self.spare.clear();
        for at in members(examples) {
            let (inputs, output) = (self.task.example(at).inputs, [output(at)]);
            self.spare.push(
                self.rows[at].into(),
                inputs[..signature.params().len()].iter().copied().chain([&output[..]]),
            )?;
        }
        let task =
            self.spare.task(Signature::new(signature.params(), returns)?)?.within(self.task.tolerance());
        let budget = self.banks.budget() / SEARCHES;
        // A part that costs more than its outputs hold only memorises them.
        let env = Env { bound: self.env.bound.min(evidence(task) + SLACK), ..self.env };
        self.banks.search(task, self.spare.rows(), budget, &env, self.meter)
    }

    fn examples_where(&mut self, found: &Found, test: impl Fn(usize, &[i32]) -> bool) -> Set {
        let passes = |&at: &usize| {
            self.banks
                .passes(found, self.task.example(at), self.rows[at], self.meter, |result| test(at, result))
        };
        (0..self.task.count()).filter(passes).fold(0, |set, at| set | 1 << at)
    }
}

fn members(set: Set) -> impl Iterator<Item = usize> + Clone {
    (0..Set::BITS as usize).filter(move |at| set >> at & 1 == 1)
}

/// The program that takes the first branch whose test holds, and the values that it must be given.
fn join(
    signature: Signature,
    branches: &[(Found, Found)],
    last: &Found,
) -> Option<(Program, heapless::Vec<Id, MAX_PARAMS>)> {
    let (mut code, mut givens) = (Builder::default(), heapless::Vec::<Id, MAX_PARAMS>::new());
    let mut kinds = heapless::Vec::<Kind, MAX_PARAMS>::from_slice(signature.params()).ok()?;
    let mut write = |code: &mut Builder, part: &Found| {
        let input = |(at, &kind)| {
            if kind == Kind::Array { Array::Param(at).into() } else { Operand::Param(at).into() }
        };
        let mut arguments: heapless::Vec<Argument, MAX_PARAMS> =
            (0..).zip(signature.params()).map(input).collect();
        for &id in &part.givens {
            if !givens.contains(&id) {
                kinds.push(Kind::Number).ok()?;
                givens.push(id).ok()?;
            }
            let place = signature.params().len() + givens.iter().position(|&other| other == id)?;
            arguments.push(Operand::Param(place as u8).into()).ok()?;
        }
        Some(code.splice(&part.program, &arguments))
    };
    let result = code.fresh();
    for (test, value) in branches {
        let test = write(&mut code, test)?;
        code.open_if(test);
        let value = write(&mut code, value)?;
        code.set(result, value);
        code.line(Line::Else);
    }
    let value = write(&mut code, last)?;
    code.set(result, value);
    branches.iter().for_each(|_| code.close());
    code.line(Line::Return(Some(result.into())));
    Some((code.finish(Signature::new(&kinds, signature.returns)?)?, givens))
}
