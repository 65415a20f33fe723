//! Runs a loop whose body reads its own state, with the examples across lanes.

use fearless_simd::prelude::*;

use super::evaluate::{Stored, pointwise, pointwise_work};
use super::rule::{Rule, Scope, Yield};
use super::store::{Id, Node, flag};
use crate::lang::Op;
use crate::resume::Work;
use crate::search::sort_few;
use crate::vector::{LANES, Lanes, Mask, first_lanes, load, store};

/// The most operations of a body that depend on the state.
const MOST_STEPS: usize = 8;
/// A `while` loop that is still going after this many turns is given up; sooner where moves must be short.
const MOST_TURNS: usize = 320;
const MOST_TURNS_IF_SMALL: usize = 48;
/// So is one whose state passes this size.
const RUNAWAY: u32 = 1 << 30;
/// Or grows on this many turns in a row.
const LONGEST_RISE: i32 = 12;

/// Where a step finds an argument: a register, or the column of a node that ignores the state.
#[derive(Clone, Copy)]
enum Slot<'a> {
    Register(usize),
    Column(&'a [i32]),
}

const STATE: usize = MOST_STEPS;
const OLDER_STATE: usize = MOST_STEPS + 1;

/// The steps of a body in order; each leaves its value in the register of its index.
struct Body<'a> {
    steps: heapless::Vec<(Rule, u32, [Slot<'a>; 3]), MOST_STEPS>,
    work: Work,
}

impl<'a> Body<'a> {
    fn new(stored: Stored<'a>, root: Id) -> Option<Self> {
        let node = |id: Id| &stored.nodes[id as usize];
        let rule = |id: Id| stored.grammar.productions()[usize::from(node(id).production)].rule;
        let arguments =
            |id: Id| if rule(id).holds_constant() { [node(id).args[0]; 3] } else { node(id).args };
        let is_step = |id: Id| node(id).has(flag::STATE) && node(id).has(flag::COMPOUND);
        let mut ids = heapless::Vec::<Id, MOST_STEPS>::from_iter(is_step(root).then_some(root));
        let mut next = 0;
        while let Some(&id) = ids.get(next) {
            for argument in arguments(id) {
                if is_step(argument) && !ids.contains(&argument) {
                    ids.push(argument).ok()?;
                }
            }
            next += 1;
        }
        sort_few(&mut ids, |&id| id);
        let slot = |id: Id| match rule(id) {
            Rule::State => Slot::Register(STATE),
            Rule::OlderState => Slot::Register(OLDER_STATE),
            _ => ids
                .iter()
                .position(|&step| step == id)
                .map_or_else(|| Slot::Column(stored.column(id)), Slot::Register),
        };
        let steps = ids.iter().map(|&id| (rule(id), node(id).args[1], arguments(id).map(slot))).collect();
        (!ids.is_empty())
            .then(|| Self { steps, work: ids.iter().map(|&id| 2 + pointwise_work(rule(id))).sum() })
    }

    /// The next state. Columns are read from the strip at `start`.
    #[inline(always)]
    fn turn<S: Simd>(
        &self,
        registers: &mut [Lanes<S>; MOST_STEPS + 2],
        start: usize,
        strained: &mut Mask<S>,
    ) -> Lanes<S> {
        let mut value = registers[STATE];
        for (at, &(rule, constant, [a, b, c])) in self.steps.iter().enumerate() {
            let arguments = [read(a, registers, start), read(b, registers, start), read(c, registers, start)];
            value = pointwise(rule, constant, arguments, strained);
            registers[at] = value;
        }
        value
    }
}

#[inline(always)]
fn read<S: Simd>(slot: Slot<'_>, registers: &[Lanes<S>], start: usize) -> Lanes<S> {
    match slot {
        Slot::Register(at) => registers[at],
        Slot::Column(column) => load(registers[0].simd, &column[start..]),
    }
}

/// Writes the column of a [`Rule::Loop`]. False if the loop strains or does not end.
#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    stored: Stored<'_>,
    rule: Rule,
    node: &Node,
    out: &mut [i32],
    work: &mut Work,
) -> bool {
    let (Rule::Loop { until, gives, two_states }, Some(body)) = (rule, Body::new(stored, node.args[0]))
    else {
        return false;
    };
    *work += 40;
    let most_turns = if stored.is_small { MOST_TURNS_IF_SMALL } else { MOST_TURNS };
    let (layout, zero) = (stored.layout, Lanes::splat(simd, 0));
    for group in 0..layout.groups() {
        let strips = layout.strips(group);
        let mut registers = [zero; MOST_STEPS + 2];
        registers[STATE] = load(simd, &stored.column(node.args[1])[group * LANES..]);
        if two_states {
            registers[OLDER_STATE] = load(simd, &stored.column(node.args[2])[group * LANES..]);
        }
        let (mut peak, mut turns) = (Lanes::splat(simd, i32::MIN), zero);
        // Comparing with the state at the last power of two catches every cycle.
        let (mut landmark, mut rising) = (registers[STATE], zero);
        for turn in 0usize.. {
            let state = registers[STATE];
            let (active, start) = match (until.condition(), strips.get(turn)) {
                (None, None) => break,
                (None, Some(strip)) => (first_lanes(simd, strip.count as usize), strip.start),
                (Some((op, limit)), _) => {
                    let real = first_lanes(simd, layout.count(Scope::Example) - group * LANES);
                    (
                        real & if op == Op::Ne { state.simd_ne(limit) } else { state.simd_gt(limit) },
                        strips[0].start,
                    )
                }
            };
            if !active.any_true() {
                break;
            }
            *work += 2 + body.work;
            let mut trouble = Mask::splat(simd, false);
            let next = body.turn(&mut registers, start as usize, &mut trouble);
            if until.condition().is_some() {
                rising = next.unsigned_abs().simd_gt(state.unsigned_abs()).select(rising + 1, zero);
                let runs_away = next.unsigned_abs().simd_gt(RUNAWAY) | rising.simd_gt(LONGEST_RISE);
                let overshoots = next.simd_lt(0) & state.simd_gt(0);
                let cycles = next.simd_eq(landmark) & Mask::splat(simd, turn > 1);
                trouble |= runs_away | overshoots | cycles | Mask::splat(simd, turn >= most_turns);
                if turn.is_power_of_two() {
                    landmark = next;
                }
            }
            if (trouble & active).any_true() {
                return false;
            }
            registers[OLDER_STATE] = active.select(state, registers[OLDER_STATE]);
            registers[STATE] = active.select(next, state);
            peak = active.select(peak.max(next), peak);
            turns = active.select(turns + 1, turns);
        }
        let result = match gives {
            Yield::State => registers[STATE],
            Yield::Peak => peak,
            Yield::Turns => turns,
        };
        store(result, &mut out[group * LANES..]);
    }
    true
}
