//! A loop shape whose holes are constants: a register that is updated once for each element.
//!
//! The update constant and the starting value are swept across lanes, or solved for where the
//! update allows it. The constant that is mixed into the result is always solved for.

mod place;
mod taps;
mod template;

pub(crate) use place::Place;

use self::template::{Sieve, Template};
use super::costs::{Cost, Part, Symbols};
use super::job::{Env, Move, Search};
use super::machine::{ALL_LANES, Instruction, LaneSet, Machine, link};
use crate::arena::Arena;
use crate::lang::Builder;
use crate::lang::{Array, Op, Returns, Signature, Var};
use crate::resume::Meter;
use crate::solve::lift::Lift;
use crate::task::{Example, Task};
use crate::vector::LANES;

const EXAMPLES: usize = 6;
/// A move lifts this many bits of each constant, so that the lanes hold every choice.
const LIFTED_BITS: u32 = LANES.ilog2() / 2;
const MOST_LIFTING_MOVES: u32 = 3000;

const CONSTANT: Var = Var(0);
const START: Var = Var(1);

/// What becomes of the lanes that survive a pass.
#[derive(Clone, Copy)]
enum Purpose {
    Sieve,
    /// Only these bits of the register count.
    Lift(i32),
    Propose,
}

/// A run of sixteen pairs of a constant and a start, one example a move.
struct Pass {
    open: (Template, Var),
    holes: [[i32; LANES]; 2],
    purpose: Purpose,
    /// The examples that are left.
    examples: core::ops::Range<usize>,
    /// The lanes in which one last constant explains the examples so far, and that constant.
    lanes: LaneSet,
    finishers: Option<[i32; LANES]>,
}

pub(crate) struct Sweep<'m> {
    task: Task<'m>,
    data: u8,
    place: Place,
    bits: i32,
    machine: Machine<'m>,
    /// Short ones first; if `twins`, the first two are as long as each other.
    examples: heapless::Vec<Example<'m>, EXAMPLES>,
    twins: bool,
    next_template: usize,
    template: Option<(Template, Var)>,
    code: heapless::Vec<Instruction, 24>,
    /// The constant in the first lane, and the lanes whose starts remain to be swept.
    constant: u32,
    sieved: LaneSet,
    start: u32,
    lift: Lift<LIFTED_BITS>,
    pass: Option<Pass>,
    candidates: u64,
}

impl<'m> Sweep<'m> {
    pub(crate) fn new(task: Task<'m>, data: u8, place: Place, mut arena: Arena<'m>) -> Option<Self> {
        let machine = Machine::new(task.signature(), task.longest(), arena.bytes_left() / 2, &mut arena)?;
        let widest = task.examples().map(|example| place.read(&example) as u32).max()?;
        let len = |example: &Example<'_>| example.inputs[usize::from(data)].len();
        let usable = || {
            task.examples()
                .take(256)
                .filter(|example| machine.size_of(*example) != usize::MAX && len(example) > 1)
        };
        let twin_of =
            |one: &Example<'_>| usable().find(|other| len(other) == len(one) && other.output != one.output);
        let twins = usable().filter(|one| twin_of(one).is_some()).min_by_key(len);
        let mut examples: heapless::Vec<_, EXAMPLES> =
            twins.into_iter().chain(twins.as_ref().and_then(twin_of)).collect();
        // Other lengths come first, for they alone tell the start from the last constant.
        while let Some(next) = usable()
            .filter(|one| !examples.contains(one))
            .min_by_key(|one| (examples.iter().any(|known| len(known) == len(one)), len(one)))
            && examples.push(next).is_ok()
        {}
        let bits = [8, 16].into_iter().find(|bits| widest >> bits == 0).unwrap_or(32);
        let (twins, code) = (twins.is_some(), heapless::Vec::new());
        (examples.len() >= 3).then_some(Self {
            task,
            data,
            place,
            bits,
            machine,
            examples,
            twins,
            next_template: 0,
            template: None,
            code,
            constant: 0,
            sieved: 0,
            start: 0,
            lift: Lift::default(),
            pass: None,
            candidates: 0,
        })
    }

    /// Compiles the next template. Nothing when there are no more.
    #[inline(never)]
    fn open_template(&mut self, meter: &mut Meter) -> Option<(Template, Var)> {
        let template = loop {
            let template = Template::nth(self.next_template, self.bits)?;
            self.next_template += 1;
            if template.is_worth_trying(self.twins, self.bits) {
                break template;
            }
        };
        let mut code = Builder::default();
        let holes = [code.fresh(), code.fresh()];
        debug_assert_eq!(holes, [CONSTANT, START]);
        let register = template.write(&mut code, Array::Param(self.data), CONSTANT.into(), START.into());
        let program = code.finish(Signature::new(self.task.signature().params(), Returns::Array)?)?;
        self.machine.forget_code();
        self.code = program.lines().iter().filter_map(|&line| self.machine.compile(line)).collect();
        link(&mut self.code);
        meter.spend(1500);
        (self.constant, self.sieved, self.lift, self.machine.fuel) = (0, 0, Lift::default(), u32::MAX);
        Some((template, register))
    }

    /// Starts a pass over the first `count` examples.
    fn begin(&mut self, open: (Template, Var), holes: [[i32; LANES]; 2], count: usize, purpose: Purpose) {
        self.candidates += LANES as u64;
        let examples = 0..count.min(self.examples.len());
        self.pass = Some(Pass { open, holes, purpose, examples, lanes: ALL_LANES, finishers: None });
    }

    /// Runs the pass on its next example. False if it is over.
    #[inline(never)]
    fn run(&mut self, env: &Env<'_>, meter: &mut Meter) -> bool {
        let Some(pass) = self.pass.as_mut().filter(|pass| pass.lanes != 0) else { return false };
        let Some(example) = pass.examples.next().map(|at| &self.examples[at]) else { return false };
        let (template, register) = pass.open;
        let bits = if let Purpose::Lift(bits) = pass.purpose { bits } else { -1 };
        self.machine.load_all(example);
        (*self.machine.row_mut(CONSTANT.0), *self.machine.row_mut(START.0)) = pass.holes.into();
        self.machine.run(env.level, &self.code, meter);
        let finishers =
            self.machine.row(register.0).map(|value| template.finisher(value, self.place.read(example)));
        let firsts = pass.finishers.get_or_insert(finishers);
        let differs = finishers.iter().zip(firsts).map(|(this, first)| (this ^ *first) & bits != 0);
        pass.lanes &=
            !differs.enumerate().fold(0, |set, (lane, differs)| set | LaneSet::from(differs) << lane);
        meter.spend(40);
        true
    }

    /// Tries sixteen starts with the first sieved constant.
    fn sweep_starts(&mut self, open: (Template, Var), env: &Env<'_>) {
        let (template, mask) = (open.0, open.0.mask());
        let constant = (self.constant - LANES as u32 + self.sieved.trailing_zeros()) as i32;
        // The count begins at -1, which is all ones.
        let starts = core::array::from_fn(|lane| (self.start as i32 + lane as i32 - 1) & mask);
        self.start += LANES as u32;
        let base = template.cost(env.costs) + env.costs.of_constant(constant);
        let usual_only = matches!(template.sieve, Sieve::FromZeros | Sieve::FromOnes);
        if usual_only
            || self.start >= template.starts()
            || base + if self.start > LANES as u32 { 7 } else { 0 } >= env.bound
        {
            (self.start, self.sieved) = (0, self.sieved & (self.sieved - 1));
        }
        self.begin(open, [[constant; LANES], starts], EXAMPLES, Purpose::Propose);
    }

    /// Decides the next bits of both constants.
    fn lift(&mut self, open: (Template, Var)) {
        if self.lift.is_over(MOST_LIFTING_MOVES) {
            self.template = None;
            return;
        }
        let holes = [0, 1].map(|hole| {
            let known = self.lift.value(hole);
            core::array::from_fn(|lane| known | self.lift.next_bits(lane as u32, hole))
        });
        let bits = self.lift.mask(1);
        if bits == open.0.mask() {
            self.lift.follow(0);
            self.begin(open, holes, EXAMPLES, Purpose::Propose);
        } else {
            self.begin(open, holes, EXAMPLES, Purpose::Lift(bits));
        }
    }

    /// Works the taps out from each usual start.
    #[inline(never)]
    fn solve_taps(&mut self, open: (Template, Var), meter: &mut Meter) {
        self.template = None;
        let start = if open.0.sieve == Sieve::FromOnes { -1 } else { 0 };
        let (front, back) = (open.0.trim.0 as usize, open.0.trim.1 as usize);
        let examples = self.examples.iter().filter_map(|example| {
            let data = example.inputs[usize::from(self.data)];
            Some((data.get(front..data.len() - back)?, self.place.read(example)))
        });
        meter.spend(2000);
        if let Some(taps) = taps::solve(examples, start, open.0.is_leftward(), meter) {
            self.begin(open, [[taps; LANES], [start; LANES]], EXAMPLES, Purpose::Propose);
        }
    }

    /// Proposes the cheapest lane whose constant and start explain the examples.
    #[inline(never)]
    fn propose(&self, pass: &Pass, env: &Env<'_>) -> Option<Move> {
        let (template, mask, [constants, starts]) = (pass.open.0, pass.open.0.mask(), pass.holes);
        let (lanes, finishers) = (pass.lanes, pass.finishers?);
        let extra = |value: i32| {
            if value == 0 {
                0
            } else if value == mask {
                2
            } else {
                2 + env.costs.of_constant(value)
            }
        };
        let cost = |lane: usize| {
            template.cost(env.costs)
                + env.costs.of_constant(constants[lane])
                + extra(starts[lane])
                + extra(finishers[lane])
        };
        let lane = (0..LANES)
            .filter(|&lane| lanes >> lane & 1 == 1 && cost(lane) < env.bound)
            .min_by_key(|&lane| cost(lane))?;
        let mut code = Builder::default();
        let register =
            template.write(&mut code, Array::Param(self.data), constants[lane].into(), starts[lane].into());
        let finished = code.op(template.mix, register, finishers[lane]);
        let result = code.op(
            Op::And,
            finished,
            if template.mix == Op::Add && finishers[lane] != 0 { mask } else { -1 },
        );
        self.place.write(&mut code, Array::Param(self.data), result);
        Some(Move::Propose(
            code.finish(self.task.signature())?,
            cost(lane),
            Symbols::default().with(Part::Register),
        ))
    }

    /// Sieves the next sixteen update constants.
    fn sweep_constants(&mut self, open: (Template, Var)) {
        let template = open.0;
        let constants = core::array::from_fn(|lane| self.constant as i32 + lane as i32);
        let start = if template.sieve == Sieve::FromOnes { template.mask() } else { 0 };
        let count = if template.sieve == Sieve::All {
            0
        } else if self.twins && template.is_linear() {
            2
        } else {
            3
        };
        self.begin(open, [constants, [start; LANES]], count, Purpose::Sieve);
    }

    fn keep_sieved(&mut self, template: Template, lanes: LaneSet) {
        let in_range = !ALL_LANES.unbounded_shl(template.constants() - self.constant);
        // A constant of 0 changes nothing.
        self.sieved = lanes & in_range & !LaneSet::from(self.constant == 0);
        self.constant += LANES as u32;
    }
}

impl Search for Sweep<'_> {
    fn name(&self) -> &'static str {
        "sweep"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        while meter.has_credit() {
            if self.run(env, meter) {
                continue;
            }
            if let Some(pass) = self.pass.take() {
                match pass.purpose {
                    Purpose::Sieve => self.keep_sieved(pass.open.0, pass.lanes),
                    Purpose::Lift(_) => self.lift.follow(pass.lanes),
                    Purpose::Propose if pass.lanes == 0 => {}
                    Purpose::Propose => return self.propose(&pass, env).unwrap_or(Move::Paused),
                }
                continue;
            }
            match self.template {
                Some(open) if open.0.can_be_lifted() => self.lift(open),
                Some(open) if open.0.has_wide_feedback() => self.solve_taps(open, meter),
                Some(open) if self.sieved != 0 => self.sweep_starts(open, env),
                Some(open) if self.constant < open.0.constants() => self.sweep_constants(open),
                _ => {
                    self.template = self.open_template(meter);
                    if self
                        .template
                        .is_none_or(|open| env.costs.of(Part::Register) + open.0.trim.2 + 3 >= env.bound)
                    {
                        return Move::Finished;
                    }
                }
            }
        }
        Move::Paused
    }

    fn reject(&mut self, missed: Option<usize>) {
        let example = missed.map(|index| self.task.example(index));
        if let Some(example) = example.filter(|&example| self.machine.size_of(example) != usize::MAX) {
            self.examples.truncate(EXAMPLES - 1);
            self.examples.extend([example]);
        }
    }

    fn floor(&self) -> Cost {
        0
    }

    fn candidates(&self) -> u64 {
        self.candidates
    }
}
