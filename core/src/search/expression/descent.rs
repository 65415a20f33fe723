//! Works back from the outputs to a stored term, undoing one operator at a time.
//!
//! A goal's reach is how many terms it is tried with. Undoing an operator with the term of rank `r` leaves a
//! goal of about `1 / r` of that reach, which is about how much less likely it is. Any term undoes a sum or an
//! exclusive or, so those are followed depth first. Few are a factor or a cover of the goal, so those are
//! collected, and the best of them get a reach that does not depend on their rank.

use bytemuck::Zeroable;
use fearless_simd::Level;

use super::beam::{Beam, Candidate};
use super::goal::{Goal, Kind, Samples};
use super::link::{DEPTH, Id, Link, Other, Path};
use super::scan::{self, Covers, Divides, Gives, Hits};
use super::terms::{Run, Runs, Terms};
use super::vocabulary::Vocabulary;
use crate::arena::Arena;
use crate::lang::{Op, Operators};
use crate::random::scramble;
use crate::resume::Meter;
use crate::vector::LANES;

/// How many terms a goal is tried with.
pub(super) type Reach = u64;

/// What a goal's reach is divided by for each kind of step. For a term, times its rank.
const PER_TERM: Reach = 16;
const PER_UNARY: Reach = 4;
const PER_ENDING: Reach = 32;
const PER_LEAD: Reach = 2;
/// What it is multiplied by for the tests that are quicker than a lookup.
const SIFT_SPEED: Reach = 4;
const MATCH_SPEED: Reach = 128;
/// A goal with less reach is not worth setting up.
const LEAST_REACH: Reach = 12;
/// Factors of two alone let many terms pass as a factor, which only a goal with this much reach can afford.
const LEAST_REACH_FOR_TWOS: Reach = 4096;

/// The most factors and covers on one path.
const GENERATIONS: usize = 4;
/// The most candidates of one generation and kind, and of one goal and operator.
const BEAM_WIDTH: usize = 128;
const LEADS_A_GOAL: usize = 4;
/// A factor or a cover must explain this many bits, and each node of its path counts against it.
const LEAST_EXPLAINED: u32 = 8;
const BITS_A_NODE: i32 = 4;
/// The most terms that one move tries.
const TERMS_A_MOVE: Id = 1 << 14;

const WORK_A_GOAL: u64 = 40;
const WORK_A_PHASE: u64 = 10;
const WORK_A_HIT: u64 = 10;
const WORK_A_CHECK: u64 = 60;
const WORK_A_LEAD: u64 = 200;
/// For sixteen lookups in the filter.
const WORK_A_MEET: u64 = 20;

const ALL_EXAMPLES: [u8; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The kinds of step that may be undone next. The others would repeat an earlier path.
mod steps {
    pub(super) const SUM: u8 = 1;
    pub(super) const XOR: u8 = 2;
    pub(super) const NEG: u8 = 4;
    pub(super) const NOT: u8 = 8;
    pub(super) const FACTOR: u8 = 16;
    pub(super) const XORSHIFT: u8 = 32;
    pub(super) const ENDING: u8 = 64;
    pub(super) const INNER: u8 = SUM | XOR | NEG | NOT | FACTOR;
}

/// The operators that any term undoes, and whether it comes first. A key is the same for a value's opposite,
/// and a dividend has none, so lookups need only the first three.
const INVERTIBLE: [(Op, bool); 5] =
    [(Op::Add, false), (Op::Xor, false), (Op::Sub, false), (Op::Sub, true), (Op::Div, false)];
const LOOKED_UP: usize = 3;

/// What a search works with.
pub(super) struct Context<'a, 'm> {
    pub(super) terms: &'a Terms<'m>,
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) samples: &'a Samples,
    pub(super) forbidden: Operators,
    pub(super) level: Level,
    pub(super) meter: &'a mut Meter,
    /// Larger expressions are of no interest.
    pub(super) largest: usize,
}

/// An expression that gives the outputs: a path around a term.
#[derive(Clone, Copy)]
pub(super) struct Find {
    pub(super) path: Path,
    pub(super) id: Id,
}

impl Find {
    pub(super) fn size(&self, terms: &Terms<'_>) -> usize {
        self.path.size() + terms.size(self.id)
    }
}

#[derive(Clone, Copy)]
enum Phase {
    /// Tries the stored terms as factors and covers.
    Sift,
    /// Looks for two terms that make a goal with a key, by this one of [`INVERTIBLE`].
    Meet(usize, Id),
    /// Tries each stored term on a goal without a key, and then the terms that are too many to store.
    Match(Id),
    Stream(Runs, Reach),
    /// Undoes this one of the steps without a term.
    Fixed(usize),
    /// Undoes this one of [`INVERTIBLE`] with this term.
    Undo(usize, Id),
}

struct Frame {
    goal: Goal,
    path: Path,
    reach: Reach,
    steps: u8,
    phase: Phase,
}

pub(super) struct Descent<'m> {
    outputs: Goal,
    reach: Reach,
    stack: heapless::Vec<Frame, DEPTH>,
    /// The candidates that are being followed, and those found on the way: products, then covers.
    followed: [Beam<'m>; 2],
    collected: [Beam<'m>; 2],
    generation: usize,
    /// How many candidates of this generation have been taken, and the bits that the current one explains.
    taken: usize,
    explained: i32,
    pub(super) goals: u64,
}

impl<'m> Descent<'m> {
    pub(super) fn new(arena: &mut Arena<'m>) -> Option<Self> {
        let width = (arena.bytes_left() / 32 / size_of::<Candidate>()).clamp(1, BEAM_WIDTH);
        let mut beam = || Beam::new(width, arena);
        Some(Self {
            outputs: Goal::new([0; LANES]),
            reach: 0,
            stack: heapless::Vec::new(),
            followed: [beam()?, beam()?],
            collected: [beam()?, beam()?],
            generation: GENERATIONS,
            taken: 0,
            explained: 0,
            goals: 0,
        })
    }

    /// Starts over.
    pub(super) fn begin(&mut self, outputs: Goal, reach: Reach) {
        self.followed.iter_mut().chain(&mut self.collected).for_each(Beam::clear);
        self.outputs = outputs;
        self.reach = reach;
        self.generation = 0;
        self.taken = 0;
        self.explained = 0;
        self.stack.clear();
        let _ = self.stack.push(Frame {
            goal: outputs,
            path: Path::zeroed(),
            reach,
            steps: !0,
            phase: Phase::Sift,
        });
    }

    pub(super) fn is_over(&self) -> bool {
        self.stack.is_empty() && self.generation >= GENERATIONS
    }

    /// Makes one move.
    pub(super) fn advance(&mut self, context: &mut Context<'_, '_>) -> Option<Find> {
        context.meter.spend(WORK_A_PHASE);
        let Some(frame) = self.stack.last_mut() else { return self.follow_lead(context) };
        match frame.phase {
            Phase::Sift => {
                frame.phase = if frame.goal.has_key { Phase::Meet(0, 0) } else { Phase::Match(0) };
                if self.generation < GENERATIONS && frame.goal.kind != Kind::Range {
                    let [products, covers] = &mut self.collected;
                    if frame.goal.kind == Kind::LowBits && frame.steps & steps::FACTOR != 0 {
                        frame.sift(Op::Mul, self.explained, products, context);
                    }
                    frame.sift(Op::And, self.explained, covers, context);
                    frame.sift(Op::Or, self.explained, covers, context);
                }
                None
            }
            Phase::Meet(way, from) => frame.meet(way, from, context),
            Phase::Match(from) => frame.match_stored(from, context),
            Phase::Stream(runs, left) => frame.match_unstored(runs, left, context),
            Phase::Fixed(index) => {
                let (link, reach, steps) = frame.next_fixed(index, context)?;
                self.descend(link, reach, steps, context)
            }
            Phase::Undo(way, id) => {
                let Some((link, reach, steps)) = frame.next_undo(way, id, context) else {
                    self.stack.pop();
                    return None;
                };
                self.descend(link, reach, steps, context)
            }
        }
    }

    fn descend(
        &mut self,
        link: Link,
        reach: Reach,
        steps: u8,
        context: &mut Context<'_, '_>,
    ) -> Option<Find> {
        let frame = self.stack.last()?;
        let path = frame.path.then(link).filter(|_| !context.forbidden.has(link.op()))?;
        let goal = frame.goal.undo(link, &context.terms.other_row(link), context.samples)?;
        // The parent has already met each term that its steps are undone with.
        let is_new = !matches!(link.other(), Other::Term(_));
        self.enter(Frame { goal, path, reach, steps, phase: Phase::Sift }, is_new, context)
    }

    fn enter(&mut self, frame: Frame, is_new: bool, context: &mut Context<'_, '_>) -> Option<Find> {
        context.meter.spend(WORK_A_GOAL);
        self.goals += 1;
        let found = (is_new && frame.goal.has_key).then(|| {
            let key = dispatch!(context.level, simd => scan::key_of(simd, context.terms, &frame.goal))?;
            look_up(&frame.goal, frame.path, key, context)
        });
        if frame.reach >= LEAST_REACH && frame.path.size() < context.largest {
            let _ = self.stack.push(frame);
        }
        found?
    }

    /// Takes products and covers by turns, and then goes on to the candidates that they gave.
    fn follow_lead(&mut self, context: &mut Context<'_, '_>) -> Option<Find> {
        let rank = self.taken / 2;
        let reach = self.reach / (PER_LEAD * ((1 + rank as Reach) << (self.generation.max(1) - 1)));
        if self.followed.iter().all(|beam| rank >= beam.candidates().len()) || reach < LEAST_REACH {
            core::mem::swap(&mut self.followed, &mut self.collected);
            self.collected.iter_mut().for_each(Beam::clear);
            self.generation += 1;
            self.taken = 0;
            return None;
        }
        let beam = &self.followed[self.taken % 2];
        self.taken += 1;
        let Candidate { path, score, .. } = *beam.candidates().get(rank)?;
        self.explained = score + BITS_A_NODE * path.size() as i32;
        let undo =
            |goal: Goal, &link: &Link| goal.undo(link, &context.terms.other_row(link), context.samples);
        let goal = path.links().iter().try_fold(self.outputs, undo)?;
        context.meter.spend(WORK_A_LEAD);
        self.enter(Frame { goal, path, reach, steps: steps::INNER, phase: Phase::Sift }, true, context)
    }
}

impl Frame {
    /// The end of the terms that are within `reach`, and small enough to go beside `others` more nodes.
    #[inline]
    fn end(&self, reach: Reach, others: usize, context: &Context<'_, '_>) -> Id {
        let room = context.largest.saturating_sub(self.path.size() + others);
        reach.next_multiple_of(LANES as Reach).min(context.terms.of_size(room).end.into()) as Id
    }

    /// Whether any term can undo `op` here.
    fn can_undo(&self, op: Op, context: &Context<'_, '_>) -> bool {
        let (step, suits) = match op {
            Op::Xor => (steps::XOR, self.goal.kind != Kind::Range),
            Op::Div => (steps::ENDING, !context.vocabulary.traits.is_ring),
            _ => (steps::SUM, self.goal.kind != Kind::SomeBits),
        };
        self.steps & step != 0 && suits && !context.forbidden.has(op)
    }

    /// Adds to `beam` the terms that explain most of the goal as an operand of `op`.
    fn sift(&self, op: Op, explained: i32, beam: &mut Beam<'_>, context: &mut Context<'_, '_>) {
        let Context { terms, samples, level, .. } = *context;
        let goal = &self.goal;
        let mut examples = heapless::Vec::<u8, LANES>::from(ALL_EXAMPLES);
        if op == Op::Mul {
            let exact = ALL_EXAMPLES.into_iter().filter(|&example| goal.is_exact(example.into(), samples));
            let others = ALL_EXAMPLES.into_iter().filter(|&example| !goal.is_exact(example.into(), samples));
            if exact.clone().count() < 2 && self.reach < LEAST_REACH_FOR_TWOS {
                return;
            }
            examples = exact.chain(others).collect();
        }
        let end = if context.forbidden.has(op) { 0 } else { self.end(self.reach * SIFT_SPEED, 2, context) };
        let mut best = heapless::Vec::<(i32, Id), LEADS_A_GOAL>::new();
        // A goal with few bits of one kind admits too many terms to weigh them all.
        let mut checks_left = 8 + self.reach * SIFT_SPEED / WORK_A_CHECK;
        let mut from = 0;
        while from < end && checks_left > 0 {
            let (found, vectors) = dispatch!(level, simd => match op {
                Op::And => scan::first(simd, terms, &Covers(Op::And, goal), &examples, from..end),
                Op::Or => scan::first(simd, terms, &Covers(Op::Or, goal), &examples, from..end),
                _ => scan::first(simd, terms, &Divides(goal, samples), &examples, from..end),
            });
            context.meter.spend(WORK_A_PHASE + if op == Op::Mul { 2 * vectors } else { vectors * 2 / 3 });
            let Some(id) = found else { break };
            context.meter.spend(WORK_A_CHECK);
            from = id + 1;
            checks_left -= 1;
            let bits = goal.explained_by(op, &terms.row(id), samples);
            let score =
                explained + bits as i32 - BITS_A_NODE * (self.path.size() + 1 + terms.size(id)) as i32;
            let place = best.partition_point(|known| known.0 >= score);
            if bits >= LEAST_EXPLAINED && score > beam.bar() && place < LEADS_A_GOAL {
                best.truncate(LEADS_A_GOAL - 1);
                let _ = best.insert(place, (score, id));
            }
        }
        for (score, id) in best {
            let link = Link::new(op, Other::Term(id), 1 + terms.size(id));
            context.meter.spend(WORK_A_LEAD);
            if let (Some(path), Some(rest)) = (self.path.then(link), goal.undo(link, &terms.row(id), samples))
            {
                let cells = rest.value.iter().chain(&rest.mask);
                let hash = cells.fold(0, |hash, &cell| scramble(hash ^ u64::from(cell as u32)));
                beam.add(Candidate { path, score, hash: (hash >> 32) as u32 });
            }
        }
    }

    fn meet(&mut self, way: usize, from: Id, context: &mut Context<'_, '_>) -> Option<Find> {
        let (terms, op) = (context.terms, INVERTIBLE[way].0);
        let end = if self.can_undo(op, context) { self.end(self.reach, 2, context) } else { 0 };
        let mut hits = Hits::new();
        let ids = from..end.min(from + TERMS_A_MOVE).max(from);
        let stop = dispatch!(context.level, simd => match op {
            Op::Add => scan::meet(simd, terms, &self.goal, Op::Add, ids, &mut hits),
            Op::Sub => scan::meet(simd, terms, &self.goal, Op::Sub, ids, &mut hits),
            _ => scan::meet(simd, terms, &self.goal, Op::Xor, ids, &mut hits),
        });
        context
            .meter
            .spend(WORK_A_MEET * u64::from(stop - from) / LANES as u64 + WORK_A_HIT * hits.len() as u64);
        self.phase = match way + 1 {
            _ if stop < end => Phase::Meet(way, stop),
            LOOKED_UP => Phase::Fixed(0),
            next => Phase::Meet(next, 0),
        };
        terms.touch(hits.iter().map(|hit| hit.key));
        let finds = hits.iter().filter_map(|hit| {
            let smallest = terms.with_key(hit.key).next()?;
            let link = Link::new(hit.op, Other::Term(hit.id), 1 + terms.size(hit.id));
            let path =
                self.path.then(link).filter(|path| path.size() + terms.size(smallest) <= context.largest)?;
            context.meter.spend(WORK_A_CHECK);
            look_up(&self.goal.undo(link, &terms.row(hit.id), context.samples)?, path, hit.key, context)
        });
        finds.min_by_key(|find| find.size(terms))
    }

    fn match_stored(&mut self, from: Id, context: &mut Context<'_, '_>) -> Option<Find> {
        let reach = self.reach * MATCH_SPEED;
        let end = self.end(reach, 0, context);
        let run = Run { link: Link::unary(Op::Copy, 0), ids: from..end.min(from + TERMS_A_MOVE) };
        self.phase = match reach.checked_sub(context.terms.count().into()) {
            _ if run.ids.end < end => Phase::Match(run.ids.end),
            Some(left) => Phase::Stream(context.terms.runs, left),
            None => Phase::Fixed(0),
        };
        Some(Find { path: self.path, id: self.first_match(&run, context)? })
    }

    fn match_unstored(&mut self, mut runs: Runs, left: Reach, context: &mut Context<'_, '_>) -> Option<Find> {
        let size = runs.size();
        if left == 0 || self.path.size() + size > context.largest || size > 2 * context.terms.runs.size() {
            self.phase = Phase::Fixed(0);
            return None;
        }
        let run = runs.next(context.terms, &context.vocabulary.rules, TERMS_A_MOVE);
        let tried = run.as_ref().map_or(0, |run| run.ids.len()) + LANES;
        self.phase = Phase::Stream(runs, left.saturating_sub(tried as Reach));
        let run = run?;
        let id = self.first_match(&run, context)?;
        Some(Find { path: self.path.then(run.link)?, id })
    }

    fn first_match(&self, run: &Run, context: &mut Context<'_, '_>) -> Option<Id> {
        let terms = context.terms;
        let test = Gives { run, other: terms.other_row(run.link), goal: &self.goal };
        let (found, vectors) =
            dispatch!(context.level, simd => scan::first(simd, terms, &test, &ALL_EXAMPLES, run.ids.clone()));
        context.meter.spend(2 * WORK_A_PHASE + vectors * if run.link.op().divides() { 4 } else { 1 });
        found
    }

    /// A step that needs no term, with the reach and the steps that it leaves.
    fn next_fixed(&mut self, index: usize, context: &Context<'_, '_>) -> Option<(Link, Reach, u8)> {
        let vocabulary = context.vocabulary;
        let has = |step: u8| self.steps & step != 0;
        let endings = if has(steps::ENDING) { &vocabulary.endings[..] } else { &[] };
        let is_within_reach = |&count: &usize| self.reach >= LEAST_REACH * (count * 2 / 3) as Reach;
        let xorshifts =
            Some(vocabulary.xorshifts()).filter(|count| has(steps::XORSHIFT) && is_within_reach(count));
        let xorshifts = xorshifts.unwrap_or(0);
        let unary = |op, step, steps| {
            let reach = self.reach / PER_UNARY;
            (has(step) && reach >= LEAST_REACH).then(|| (Link::unary(op, 1), reach, steps))
        };
        self.phase = Phase::Fixed(index + 1);
        match index.checked_sub(2) {
            None if index == 0 => unary(Op::Not, steps::NOT, steps::NEG | steps::FACTOR),
            None if self.goal.kind != Kind::LowBits => None,
            None => unary(Op::Neg, steps::NEG, steps::XOR | steps::NOT),
            Some(rank) if rank < endings.len() => {
                Some((endings[rank], self.reach / (PER_ENDING * (1 + rank as Reach)), steps::INNER))
            }
            Some(rank) if rank < endings.len() + xorshifts => {
                let reach = self.reach / (xorshifts * 2 / 3) as Reach;
                Some((vocabulary.xorshift(rank - endings.len()), reach, steps::XORSHIFT | steps::XOR))
            }
            Some(_) => {
                self.phase = Phase::Undo(0, 0);
                None
            }
        }
    }

    /// The first step from `way` and `id` on that is undone with a term. Nothing if none is within reach.
    fn next_undo(&mut self, way: usize, id: Id, context: &Context<'_, '_>) -> Option<(Link, Reach, u8)> {
        let usable =
            |from: usize| (from..INVERTIBLE.len()).find(|&way| self.can_undo(INVERTIBLE[way].0, context));
        let (way, id) = usable(way).map(|way| (way, id)).or_else(|| Some((usable(0)?, id + 1)))?;
        let reach = self.reach / (PER_TERM * (2 + Reach::from(id)));
        if reach < LEAST_REACH || id >= self.end(self.reach, 3, context) {
            return None;
        }
        self.phase = Phase::Undo(way + 1, id);
        let (op, is_flipped) = INVERTIBLE[way];
        let link = Link::new(op, Other::Term(id), 1 + context.terms.size(id));
        // Two sums in a row are one sum with a larger term, as long as that is stored.
        let repeats = match op {
            Op::Xor => steps::XOR | steps::NOT,
            Op::Div => 0,
            _ => steps::SUM | steps::NEG,
        };
        let again = if self.reach > context.terms.count().into() { steps::SUM | steps::XOR } else { 0 };
        Some((if is_flipped { link.flipped() } else { link }, reach, steps::INNER & !repeats | again))
    }
}

/// A stored term of this key that gives `goal`, perhaps negated or with a constant added.
pub(super) fn look_up(goal: &Goal, path: Path, key: i32, context: &mut Context<'_, '_>) -> Option<Find> {
    let terms = context.terms;
    let options =
        terms.with_key(key).flat_map(|id| [(id, 1), (id, -1)]).filter_map(|(id, sign): (Id, i32)| {
            context.meter.spend(WORK_A_CHECK / 2);
            let offset = goal.offset_from(|example| terms.on(example)[id as usize].wrapping_mul(sign))?;
            let size = 2 + offset.unsigned_abs().max(1).ilog2() as usize / 2;
            let path = match (sign, offset) {
                (1, 0) => path,
                (1, _) => path.then(Link::new(Op::Add, Other::Const(offset), size))?,
                (_, 0) => path.then(Link::unary(Op::Neg, 1))?,
                (_, -1) => path.then(Link::unary(Op::Not, 1))?,
                _ => path.then(Link::new(Op::Sub, Other::Const(offset), size).flipped())?,
            };
            Some(Find { path, id })
        });
    options.min_by_key(|find| find.size(terms))
}
