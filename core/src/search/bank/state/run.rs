//! Runs a state loop with the examples across lanes, and gives up once no reading of it can be right.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::candidate::{Candidate, Loop, READINGS, Reading, Readings};
use crate::resume::Work;
use crate::search::bank::HAS_EXTRAS;
use crate::search::bank::evaluate::{pointwise, pointwise_work};
use crate::search::bank::rule::{Rule, Scope};
use crate::search::bank::store::{Id, Store, flag};
use crate::search::tuning::state as tuning;
use crate::vector::{LANES, Lanes, Mask, first_lanes, load, store};

/// The most operations of a turn that depend on the state.
const MOST_STEPS: usize = 10;

/// The columns of the store's batch that runs write, while it is idle.
#[derive(Clone, Copy)]
pub(super) enum Trace {
    /// A view's values. It comes first, so that it is there however small the batch is.
    View,
    Before,
    After,
    /// Where the guard holds, or the test that keeps turns.
    Flag,
    Unused,
}

impl Trace {
    /// Whether there is room for all.
    pub(super) fn fits(store: &Store<'_>) -> bool {
        HAS_EXTRAS && store.batch > Self::Unused as usize
    }

    /// Where it starts among the store's cells.
    pub(super) fn start(self, store: &Store<'_>) -> usize {
        self as usize * store.batch_stride()
    }
}

/// Where a step finds an argument: in a register, or in the column that starts at a cell of the store.
#[derive(Clone, Copy)]
enum Slot {
    Register(u8),
    Column(u32),
}

const STATE: usize = MOST_STEPS;
const OLDER_STATE: usize = MOST_STEPS + 1;

/// One turn of a loop. Each step leaves its value in the register of its index.
pub(super) struct Code {
    steps: heapless::Vec<(Rule, u32, [Slot; 3]), MOST_STEPS>,
    /// What the state and the older state stand for.
    states: [Slot; 2],
    /// The columns that they start from.
    starts: [u32; 2],
    condition: Option<Slot>,
    flag: Slot,
    next: Slot,
    /// Where the state before each turn, the state after it and the flag are written.
    traces: [Trace; 3],
    /// Whether it reads anything but the state that changes from turn to turn.
    pub(super) reads_turn: bool,
    work: Work,
}

impl Code {
    pub(super) fn new() -> Self {
        let slot = Slot::Register(STATE as u8);
        Self {
            steps: heapless::Vec::new(),
            states: [slot, Slot::Register(OLDER_STATE as u8)],
            starts: [0; 2],
            condition: None,
            flag: slot,
            next: slot,
            traces: [Trace::Before, Trace::After, Trace::Flag],
            reads_turn: false,
            work: 3,
        }
    }

    /// Makes new code run `of`. Nothing if it has too many steps.
    pub(super) fn write_loop(&mut self, store: &Store<'_>, of: &Loop) -> Option<()> {
        self.starts = [of.start, of.older_start.unwrap_or(of.start)].map(|id| store.node(id).column);
        if let Some(condition) = of.condition {
            self.condition = Some(self.add(store, condition)?);
        }
        self.next = self.add(store, of.update)?;
        if let Some((test, otherwise)) = of.guard {
            self.flag = self.add(store, test)?;
            let arguments = [self.flag, self.next, self.add(store, otherwise)?];
            self.next = self.push(Rule::Choice, 0, arguments)?;
        }
        Some(())
    }

    /// Makes new code work out `view` on the states that the last loop went through.
    pub(super) fn write_view(&mut self, store: &Store<'_>, of: &Candidate, view: Id) -> Option<()> {
        self.starts = [store.node(of.of.start).column; 2];
        let state = if of.is_after { Trace::After } else { Trace::Before };
        self.states = [state, Trace::Before].map(|trace| Slot::Column(trace.start(store) as u32));
        self.traces = [Trace::Unused, Trace::View, Trace::Unused];
        self.next = self.add(store, view)?;
        self.flag = self.next;
        Some(())
    }

    fn add(&mut self, store: &Store<'_>, id: Id) -> Option<Slot> {
        let node = store.node(id);
        if !node.has(flag::STATE) {
            self.reads_turn |= node.has(flag::TURN);
            return Some(Slot::Column(node.column));
        } else if !node.has(flag::COMPOUND) {
            return Some(self.states[usize::from(node.has(flag::OLDER_STATE))]);
        }
        let mut arguments = [Slot::Register(0); 3];
        for (slot, &argument) in arguments.iter_mut().zip(store.arguments(id)) {
            *slot = self.add(store, argument)?;
        }
        self.push(store.rule(id), node.args[1], arguments)
    }

    fn push(&mut self, rule: Rule, constant: u32, arguments: [Slot; 3]) -> Option<Slot> {
        self.work += 2 + pointwise_work(rule);
        self.steps.push((rule, constant, arguments)).ok()?;
        Some(Slot::Register(self.steps.len() as u8 - 1))
    }
}

/// What a run is held against.
#[derive(Clone, Copy)]
pub(super) struct Check<'a> {
    /// The wanted column: of turns for [`Reading::Each`], and otherwise of examples.
    pub(super) wanted: &'a [i32],
    /// The readings that may give it. With none, the run goes on to its end regardless.
    pub(super) readings: Readings,
}

/// Why a run was given up.
#[derive(PartialEq, Eq)]
pub(super) enum Failure {
    /// The condition holds at the start in under a third of the examples.
    Idle,
    /// No reading is right, or the loop strains or does not end.
    Wrong,
}

/// The readings that give the wanted column.
/// A run that ends leaves its traces, and in `totals` a vector for each group and reading.
#[inline(never)]
pub(super) fn run(
    level: Level,
    bank: &mut Store<'_>,
    code: &Code,
    check: Check<'_>,
    totals: &mut [i32],
    work: &mut Work,
) -> Result<Readings, Failure> {
    *work += 25 + 6 * code.steps.len() as Work;
    dispatch!(level, simd => run_groups(simd, bank, code, check, totals, work))
}

#[inline(always)]
fn run_groups<S: Simd>(
    simd: S,
    bank: &mut Store<'_>,
    code: &Code,
    check: Check<'_>,
    totals: &mut [i32],
    work: &mut Work,
) -> Result<Readings, Failure> {
    let traces = Trace::fits(bank).then(|| code.traces.map(|trace| trace.start(bank)));
    let most_turns = if bank.is_small { tuning::MOST_TURNS_IF_SMALL } else { tuning::MOST_TURNS };
    let (layout, cells, zero) = (&bank.layout, &mut *bank.cells, Lanes::splat(simd, 0));
    let (is_checked, mut alive) = (check.readings != 0, check.readings);
    let is_map = HAS_EXTRAS && alive == Reading::Each.bit();
    let mut registers = [zero; MOST_STEPS + 2];
    for group in 0..layout.groups() {
        let (strips, first) = (layout.strips(group), group * LANES);
        // Sets of lanes are bit masks here, as they mostly decide branches.
        let real = (1u64 << (layout.count(Scope::Example) - first).min(LANES)) - 1;
        registers[STATE] = load(simd, &cells[code.starts[0] as usize + first..]);
        registers[OLDER_STATE] = load(simd, &cells[code.starts[1] as usize + first..]);
        let mut tally = Tally::new(simd);
        // Comparing with the state at the last power of two catches every cycle.
        let (mut landmark, mut rising, mut longest_rise) = (registers[STATE], zero, tuning::LONGEST_RISE);
        for turn in 0usize.. {
            let strip = strips.get(if code.condition.is_some() { 0 } else { turn });
            let (start, count) = strip.map_or((0, 0), |strip| (strip.start as usize, strip.count as usize));
            let (state, mut strained) = (registers[STATE], Mask::splat(simd, false));
            let mut active = first_lanes(simd, count);
            if count > 0 {
                *work += code.work;
                for (at, &(rule, constant, [a, b, c])) in code.steps.iter().enumerate() {
                    let a = read(a, &registers, cells, start);
                    let (b, c) = (read(b, &registers, cells, start), read(c, &registers, cells, start));
                    registers[at] = pointwise(rule, constant, [a, b, c], &mut strained);
                }
            }
            let mut looping = (1u64 << count) - 1;
            if let Some(condition) = code.condition {
                active &= read(condition, &registers, cells, start).simd_ne(0);
                looping = active.to_bitmask();
                if turn + group == 0 && 3 * (looping.count_ones() as usize) < count {
                    return Err(Failure::Idle);
                }
            }
            let (ended, mut trouble) = (real & !looping, strained.to_bitmask());
            // The examples that end first rule out nearly every loop.
            if looping == 0 || (is_checked && !is_map && turn % 2 == 0 && ended != 0) {
                *work += 8;
                let totals = &mut totals[first * READINGS.len()..];
                tally.write(state, totals);
                if is_checked && !is_map {
                    alive = matching(alive, totals, load(simd, &check.wanted[first..]), ended)
                        .ok_or(Failure::Wrong)?;
                }
            }
            if looping == 0 {
                break;
            }
            let (next, flag) =
                (read(code.next, &registers, cells, start), read(code.flag, &registers, cells, start));
            if code.condition.is_some() {
                *work += 4;
                if turn as i32 == tuning::LONGEST_RISE && ended & tally.turns.simd_gt(1).to_bitmask() != 0 {
                    longest_rise = if is_checked { i32::MAX } else { tuning::LONGEST_UNCHECKED_RISE };
                }
                rising = next.unsigned_abs().simd_gt(state.unsigned_abs()).select(rising + 1, zero);
                let runs_away = next.unsigned_abs().simd_gt(tuning::RUNAWAY).to_bitmask()
                    | rising.simd_gt(longest_rise).to_bitmask();
                let overshot = state.simd_lt(0).to_bitmask() & registers[OLDER_STATE].simd_gt(0).to_bitmask();
                let cycles = if turn > 1 { next.simd_eq(landmark).to_bitmask() } else { 0 };
                trouble |= if turn < most_turns { runs_away | overshot | cycles } else { looping };
                if turn.is_power_of_two() {
                    landmark = next;
                }
            } else if let Some([before, after, flags]) = traces {
                store(state, &mut cells[before + start..]);
                store(next, &mut cells[after + start..]);
                store(flag, &mut cells[flags + start..]);
            }
            if is_map {
                trouble |= next.simd_ne(load(simd, &check.wanted[start..])).to_bitmask();
            }
            if trouble & looping != 0 {
                return Err(Failure::Wrong);
            }
            registers[OLDER_STATE] = active.select(state, registers[OLDER_STATE]);
            registers[STATE] = active.select(next, state);
            tally.add(active, next, flag);
        }
    }
    Ok(alive)
}

#[inline(always)]
fn read<S: Simd>(slot: Slot, registers: &[Lanes<S>], cells: &[i32], start: usize) -> Lanes<S> {
    match slot {
        Slot::Register(at) => registers[usize::from(at)],
        Slot::Column(column) => load(registers[0].simd, &cells[column as usize + start..]),
    }
}

/// Those of `readings` whose totals are as wanted in `lanes`, if there is any.
#[inline(always)]
fn matching<S: Simd>(readings: Readings, totals: &[i32], wanted: Lanes<S>, lanes: u64) -> Option<Readings> {
    let (mut untried, mut right) = (readings, 0);
    while untried != 0 {
        let at = untried.trailing_zeros() as usize;
        let is_wrong = load(wanted.simd, &totals[at * LANES..]).simd_ne(wanted).to_bitmask() & lanes != 0;
        (untried, right) = (untried & (untried - 1), right | Readings::from(!is_wrong) << at);
    }
    (right != 0).then_some(right)
}

/// What a loop has accumulated so far.
struct Tally<S: Simd> {
    turns: Lanes<S>,
    max: Lanes<S>,
    min: Lanes<S>,
    sum: Lanes<S>,
    /// The turns on which the flag held.
    count: Lanes<S>,
    /// The turns before the flag first failed, and before it first held.
    until: [Lanes<S>; 2],
}

impl<S: Simd> Tally<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = Lanes::splat(simd, 0);
        let (max, min) = (Lanes::splat(simd, i32::MIN), Lanes::splat(simd, i32::MAX));
        Self { turns: zero, max, min, sum: zero, count: zero, until: [zero; 2] }
    }

    #[inline(always)]
    fn add(&mut self, active: Mask<S>, value: Lanes<S>, flag: Lanes<S>) {
        self.turns = active.select(self.turns + 1, self.turns);
        self.max = active.select(self.max.max(value), self.max);
        if HAS_EXTRAS {
            self.min = active.select(self.min.min(value), self.min);
            self.sum = active.select(self.sum + value, self.sum);
            self.count = active.select(self.count + flag, self.count);
            self.until[0] = self.count.simd_eq(self.turns).select(self.turns, self.until[0]);
            self.until[1] = self.count.simd_eq(0).select(self.turns, self.until[1]);
        }
    }

    /// Writes a vector for each reading, in the order of [`READINGS`].
    #[inline(always)]
    fn write(&self, state: Lanes<S>, totals: &mut [i32]) {
        let totals = &mut totals[..READINGS.len() * LANES];
        store(state, totals);
        store(self.max, &mut totals[LANES..]);
        store(self.turns, &mut totals[2 * LANES..]);
        if HAS_EXTRAS {
            store(self.min, &mut totals[3 * LANES..]);
            store(self.sum, &mut totals[4 * LANES..]);
            let (zero, one) = (Lanes::splat(state.simd, 0), Lanes::splat(state.simd, 1));
            for holds in 0..2 {
                let (until, totals) = (self.until[holds], &mut totals[(5 + 5 * holds) * LANES..]);
                let never = until.simd_eq(self.turns);
                store(if holds == 1 { self.count } else { self.turns - self.count }, totals);
                store(until, &mut totals[LANES..]);
                store(never.select(zero - one, until), &mut totals[2 * LANES..]);
                store(never.select(zero, one), &mut totals[3 * LANES..]);
                store(never.select(one, zero), &mut totals[4 * LANES..]);
            }
        }
    }
}
