//! A loop shape whose holes are constants: a register that is stirred once for each element.
//!
//! The stirring constant and the starting value are swept across lanes. The constant that is mixed
//! into the result is solved for.

use super::builder::Builder;
use super::costs::{Cost, Part, Symbols, constant_cost};
use super::job::{Brief, Move, Search};
use super::machine::{ALL_LANES, Instruction, LaneSet, Machine, link};
use crate::arena::Arena;
use crate::lang::{Array, Line, Op, Operand, Returns, Signature, Span, Var};
use crate::resume::Meter;
use crate::task::{Example, Task};
use crate::vector::LANES;

/// Wider constants than this are not swept.
const MOST_VALUES: u32 = 1 << 16;
/// Sweeping both holes together is worth this many pairs.
const MOST_PAIRS: u64 = 1 << 21;
const EXAMPLES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stir {
    Rotate,
    Multiply,
    /// Shifts one bit out `turns` times, and flips the constant's bits whenever that bit was set.
    Feedback {
        leftward: bool,
        turns: u8,
    },
}

const STIRS: [Stir; 6] = [
    Stir::Rotate,
    Stir::Multiply,
    Stir::Feedback { leftward: true, turns: 8 },
    Stir::Feedback { leftward: false, turns: 8 },
    Stir::Feedback { leftward: true, turns: 1 },
    Stir::Feedback { leftward: false, turns: 1 },
];
/// How many elements the loop leaves out at each end, and what that costs.
const TRIMS: [(i32, i32, Cost); 5] = [(0, 0, 0), (1, 0, 4), (0, 1, 5), (2, 0, 5), (1, 1, 6)];

/// Which stirring constants go on to have their starting value swept.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sieve {
    /// Those that explain two examples from a start of all zeros.
    FromZeros,
    FromOnes,
    /// Those that explain two examples whose start cancels. Only from here on is every start tried.
    AnyStart,
    All,
}

#[derive(Clone, Copy)]
struct Template {
    stir: Stir,
    mix: Op,
    mixes_first: bool,
    bits: i32,
    trim: (i32, i32, Cost),
    sieve: Sieve,
}

impl Template {
    /// The templates in the order they are tried; `bits` is the narrowest register for the outputs.
    fn nth(mut index: usize, bits: i32) -> Option<Self> {
        let mut digit = |base: usize| {
            let digit = index % base;
            index /= base;
            digit
        };
        let (mix, mixes_first, stir) =
            ([Op::Xor, Op::Add][digit(2)], digit(2) == 0, STIRS[digit(STIRS.len())]);
        let (bits, sieve) = (
            [bits, 32][digit(if bits < 32 { 2 } else { 1 })],
            [Sieve::FromZeros, Sieve::FromOnes, Sieve::AnyStart, Sieve::All][digit(4)],
        );
        Some(Self { stir, mix, mixes_first, bits, sieve, trim: *TRIMS.get(index)? })
    }

    fn mask(&self) -> i32 {
        (u32::MAX >> (32 - self.bits)) as i32
    }

    fn constants(&self) -> u32 {
        if self.stir == Stir::Rotate { self.bits as u32 } else { self.starts() }
    }

    fn starts(&self) -> u32 {
        (self.mask() as u32).saturating_add(1).min(MOST_VALUES)
    }

    /// If stirring distributes over mixing, the start cancels between inputs of the same length.
    fn is_linear(&self) -> bool {
        (self.stir == Stir::Multiply) == (self.mix == Op::Add)
    }

    fn is_worth_trying(&self, twins: bool, output_bits: i32) -> bool {
        let plausible = match self.stir {
            Stir::Feedback { turns, .. } => {
                self.mix == Op::Xor && self.bits <= 16 && (self.mixes_first || turns == 1)
            }
            Stir::Rotate => self.bits == output_bits,
            Stir::Multiply => self.bits == output_bits || self.mix == Op::Add,
        };
        let pairs = u64::from(self.constants()) * u64::from(self.starts());
        let start_cancels = twins && self.is_linear();
        plausible
            && match self.sieve {
                Sieve::FromZeros => true,
                Sieve::FromOnes => !start_cancels,
                Sieve::AnyStart => start_cancels,
                Sieve::All => !start_cancels && pairs <= MOST_PAIRS,
            }
    }

    /// Writes the loop and gives the register.
    fn write(&self, code: &mut Builder, data: Array, constant: Operand, start: Operand) -> Var {
        let (register, mask) = (code.variable(start), self.mask());
        let end = code.op(Op::Sub, Operand::Len(data), self.trim.1);
        let index = code.open_for(self.trim.0, end, Span::Up);
        let mut element = code.load(data, index);
        if self.stir == (Stir::Feedback { leftward: true, turns: 8 }) {
            element = code.op(Op::Shl, element, self.bits - 8);
        }
        let mix = |code: &mut Builder| {
            let mixed = code.op(self.mix, register, element);
            let kept = code.op(Op::And, mixed, if self.mix == Op::Add { mask } else { -1 });
            code.set(register, kept);
        };
        if self.mixes_first {
            mix(code);
        }
        let repeats = matches!(self.stir, Stir::Feedback { turns: 2.., .. });
        let stirred = match self.stir {
            Stir::Multiply => code.op(Op::Mul, register, constant),
            Stir::Rotate => {
                let (left, rest) =
                    (code.op(Op::Shl, register, constant), code.op(Op::Sub, self.bits, constant));
                let right = code.op(Op::Ushr, register, rest);
                code.op(Op::Or, left, right)
            }
            Stir::Feedback { leftward, turns } => {
                if repeats {
                    code.open_for(0, i32::from(turns), Span::Up);
                }
                let falling = code.op(Op::And, register, if leftward { 1 << (self.bits - 1) } else { 1 });
                let shifted = code.op(if leftward { Op::Shl } else { Op::Ushr }, register, 1);
                let flipped = code.op(Op::Xor, shifted, constant);
                code.select(falling, flipped, shifted)
            }
        };
        let overflows = !matches!(self.stir, Stir::Feedback { leftward: false, .. })
            && (self.mixes_first || self.mix == Op::Xor);
        let kept = code.op(Op::And, stirred, if overflows { mask } else { -1 });
        code.set(register, kept);
        if repeats {
            code.close();
        }
        if !self.mixes_first {
            mix(code);
        }
        code.close();
        register
    }

    /// The constant that turns the register into `output`.
    fn finisher(&self, register: i32, output: i32) -> i32 {
        self.mask() & if self.mix == Op::Add { output.wrapping_sub(register) } else { output ^ register }
    }
}

/// Where an example's register ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// It is the result.
    Result,
    /// After a copy of the data, as bytes that are shifted right by these counts.
    Trailer(&'static [i32]),
}

impl Place {
    /// The places that suit a task whose array parameter is `data`.
    pub(crate) fn all(task: Task<'_>, data: u8) -> impl Iterator<Item = Self> {
        let places = [Self::Result, Self::Trailer(&[0]), Self::Trailer(&[8, 0]), Self::Trailer(&[0, 8])];
        places.into_iter().filter(move |&place| {
            let suits = |example: Example<'_>| {
                let data = example.inputs[usize::from(data)];
                let is_there = match place {
                    Self::Result => task.signature().returns == Returns::Number,
                    Self::Trailer(shifts) => {
                        example.output.strip_prefix(data).is_some_and(|rest| rest.len() == shifts.len())
                    }
                };
                is_there && data.iter().all(|&element| element >= 0)
            };
            let right_type = (place == Self::Result) != (task.signature().returns == Returns::Array);
            right_type
                && task.examples().all(suits)
                && task.examples().any(|example| place.read(&example) as u32 > 15)
        })
    }

    fn read(self, example: &Example<'_>) -> i32 {
        match self {
            Self::Result => example.output[0],
            Self::Trailer(shifts) => shifts
                .iter()
                .rev()
                .zip(example.output.iter().rev())
                .fold(0, |all, (shift, byte)| all | byte << shift),
        }
    }

    fn write(self, code: &mut Builder, data: Array, value: Operand) {
        let Self::Trailer(shifts) = self else { return code.line(Line::Return(Some(value))) };
        let element = code.open_each(data);
        code.push(Array::Out, element);
        code.close();
        for &shift in shifts {
            let byte = if shift == 0 && shifts.len() > 1 {
                code.op(Op::And, value, 0xFF)
            } else {
                code.op(Op::Shr, value, shift)
            };
            code.push(Array::Out, byte);
        }
    }
}

const CONSTANT: Var = Var(0);
const START: Var = Var(1);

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
            candidates: 0,
        })
    }

    /// Compiles the next template. Nothing when there are no more.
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
        (self.constant, self.sieved, self.machine.fuel) = (0, 0, u32::MAX);
        Some((template, register))
    }

    /// The lanes in which one last constant explains the first `count` examples, and that constant.
    fn run(
        &mut self,
        (template, register): (Template, Var),
        holes: [[i32; LANES]; 2],
        count: usize,
        brief: &Brief<'_>,
        meter: &mut Meter,
    ) -> (LaneSet, [i32; LANES]) {
        let (mut lanes, mut first) = (ALL_LANES, None);
        self.candidates += LANES as u64;
        for example in self.examples.iter().take(count) {
            self.machine.load_all(example);
            (*self.machine.row_mut(CONSTANT.0), *self.machine.row_mut(START.0)) = holes.into();
            self.machine.run(brief.level, &self.code, meter);
            let finishers =
                self.machine.row(register.0).map(|value| template.finisher(value, self.place.read(example)));
            let differs =
                finishers.iter().zip(*first.get_or_insert(finishers)).map(|(&this, first)| this != first);
            lanes &=
                !differs.enumerate().fold(0, |set, (lane, differs)| set | LaneSet::from(differs) << lane);
            meter.spend(40);
            if lanes == 0 {
                break;
            }
        }
        (lanes, first.unwrap_or_default())
    }

    /// Tries sixteen starts with the first sieved constant.
    fn sweep_starts(&mut self, open: (Template, Var), brief: &Brief<'_>, meter: &mut Meter) -> Option<Move> {
        let (template, mask) = (open.0, open.0.mask());
        let constant = (self.constant - LANES as u32 + self.sieved.trailing_zeros()) as i32;
        // The count begins at -1, which is all ones.
        let starts = core::array::from_fn(|lane| (self.start as i32 + lane as i32 - 1) & mask);
        self.start += LANES as u32;
        let base = brief.costs.of(Part::Register) + template.trim.2 + constant_cost(constant);
        let usual_only = matches!(template.sieve, Sieve::FromZeros | Sieve::FromOnes);
        if usual_only
            || self.start >= template.starts()
            || base + if self.start > LANES as u32 { 7 } else { 0 } >= brief.bound
        {
            (self.start, self.sieved) = (0, self.sieved & (self.sieved - 1));
        }
        let (lanes, finishers) = self.run(open, [[constant; LANES], starts], EXAMPLES, brief, meter);
        let extra = |value: i32| {
            if value == 0 {
                0
            } else if value == mask {
                2
            } else {
                2 + constant_cost(value)
            }
        };
        let cost = |lane: usize| base + extra(starts[lane]) + extra(finishers[lane]);
        let lane = (0..LANES)
            .filter(|&lane| lanes >> lane & 1 == 1 && cost(lane) < brief.bound)
            .min_by_key(|&lane| cost(lane))?;
        let mut code = Builder::default();
        let register =
            template.write(&mut code, Array::Param(self.data), constant.into(), starts[lane].into());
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

    /// Sieves the next sixteen stirring constants.
    fn sweep_constants(&mut self, open: (Template, Var), brief: &Brief<'_>, meter: &mut Meter) {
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
        let (lanes, _) = self.run(open, [constants, [start; LANES]], count, brief, meter);
        let in_range = !ALL_LANES.unbounded_shl(template.constants() - self.constant);
        // A constant of 0 does not stir.
        self.sieved = lanes & in_range & !LaneSet::from(self.constant == 0);
        self.constant += LANES as u32;
    }
}

impl Search for Sweep<'_> {
    fn name(&self) -> &'static str {
        "sweep"
    }

    fn step(&mut self, brief: &Brief<'_>, meter: &mut Meter) -> Move {
        while meter.has_credit() {
            match self.template {
                Some(open) if self.sieved != 0 => {
                    if let Some(found) = self.sweep_starts(open, brief, meter) {
                        return found;
                    }
                }
                Some(open) if self.constant < open.0.constants() => self.sweep_constants(open, brief, meter),
                _ => {
                    self.template = self.open_template(meter);
                    if self
                        .template
                        .is_none_or(|open| brief.costs.of(Part::Register) + open.0.trim.2 + 3 >= brief.bound)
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
