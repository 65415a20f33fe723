//! Fills the holes of a user's sketch.
//!
//! A shape puts a tree of pieces in every hole, and leaves constants unknown. Shapes are listed in
//! passes, each allowing one more bit of cost. One without unknowns is run once. One with unknowns goes to
//! the solver in every pass, with twice the attempts of two passes before. Where there are several holes, a
//! second job climbs toward a fit one hole at a time.

mod climb;
mod descent;
mod evaluator;
mod exact;
mod feedback;
mod filled;
mod guess;
mod menu;
mod shapes;
mod solver;

pub(crate) use self::climb::Climb;
use self::evaluator::{Evaluator, MOST_DOUBLINGS, TestSet};
use self::filled::{Filled, Values};
use self::guess::Guesser;
use self::menu::{Menu, Piece};
use self::shapes::{Node, Shapes, Step, excess};
use self::solver::Solver;
use super::costs::{Cost, Costs, Part, Symbols};
use super::driver::SetupError;
use super::job::{Env, Move, Search};
use crate::arena::Arena;
use crate::lang::sketch::Gap;
use crate::lang::{MAX_SCRATCH, Sketch};
use crate::resume::{Meter, Work};
use crate::task::Task;

/// A shape that ran out of fuel is run again after this many passes, with the fuel doubled as often.
const REFUELLING: Cost = 4;

pub(crate) struct Filler<'m> {
    sketch: &'m Sketch,
    tests: TestSet<'m>,
    solver: Solver<'m>,
    shapes: Shapes,
    strategy: Strategy,
    /// The attempts that the solver gets on the current shape; 0 once it is done with it.
    attempts: u32,
    has_clues: bool,
}

#[expect(clippy::large_enum_variant, reason = "there is no allocator to box with")]
enum Strategy {
    /// Up to the pass with the limit `last`, a shape that was already met deserves another try.
    Listing {
        limit: Cost,
        last: Cost,
    },
    Climbing(Climb),
}

impl Strategy {
    fn new(climbs: bool) -> Self {
        if climbs { Self::Climbing(Climb::default()) } else { Self::Listing { limit: 0, last: 0 } }
    }

    fn go_on_for(&mut self, passes: Cost) {
        if let Self::Listing { limit, last } = self {
            *last = (*last).max(*limit + passes);
        }
    }

    /// The most excess of a shape in this pass.
    fn limit(&self) -> Cost {
        match self {
            Self::Listing { limit, .. } => *limit,
            Self::Climbing(climb) => climb.limit(),
        }
    }
}

/// Refuses a sketch that no filling could make an answer.
pub(crate) fn check(sketch: &Sketch, task: Task<'_>, costs: &Costs) -> Result<(), SetupError> {
    if !sketch.suits(task.signature()) {
        return Err(SetupError::OtherSketch);
    }
    let forbidden = sketch.operations().map(|expr| expr.op).find(|&op| costs.forbidden().has(op));
    forbidden.map_or(Ok(()), |op| Err(SetupError::ForbiddenInSketch(op)))
}

/// The numbers that a sketch's arrays get from `bytes` of memory, which must hold that twice and the solver.
pub(crate) fn space_for(task: Task<'_>, bytes: usize) -> usize {
    // Enough for a table of 16-bit values, or for a few times the longest array.
    let wanted = (MAX_SCRATCH + 1) * (4 * task.longest()).max(1 << 16);
    wanted.min(bytes.saturating_sub(SOLVER_BYTES) / 2 / size_of::<i32>())
}

/// The memory that the search needs beside its arrays.
const SOLVER_BYTES: usize = size_of::<descent::Squares>() + size_of::<exact::Basis>() + 256;

impl<'m> Filler<'m> {
    /// If it `climbs`, it varies one hole at a time. Otherwise it lists every shape.
    pub(crate) fn new(
        task: Task<'m>,
        (sketch, climbs): (&'m Sketch, bool),
        seed: u64,
        space: usize,
        mut arena: Arena<'m>,
    ) -> Option<Self> {
        let tests = TestSet::new(task, arena.take(space)?)?;
        let solver = Solver::new(Guesser::new(seed ^ u64::from(climbs), &tests), &mut arena)?;
        let (shapes, strategy) = (Shapes::default(), Strategy::new(climbs));
        Some(Self { sketch, tests, solver, shapes, strategy, attempts: 0, has_clues: false })
    }

    /// Makes one move, and says so if it must be heard.
    fn advance(&mut self, terms: &Terms<'_>, meter: &mut Meter) -> Option<Move> {
        if self.attempts > 0 {
            return self.solve(terms, meter);
        }
        match self.shapes.advance(
            self.sketch,
            &terms.menu,
            self.strategy.limit().min(terms.most_excess),
            meter,
        ) {
            Step::Shape => self.meet(terms, meter),
            Step::Paused => None,
            Step::Done => (!self.next_pass(terms)).then_some(Move::Finished),
        }
    }

    /// False if no other pass could find anything.
    fn next_pass(&mut self, terms: &Terms<'_>) -> bool {
        match &mut self.strategy {
            Strategy::Climbing(climb) => {
                self.shapes = climb.next_sweep(self.sketch);
                climb.limit() <= terms.most_excess
            }
            Strategy::Listing { limit, last } => {
                let has_more = *limit < *last || self.shapes.is_cut && *limit < terms.most_excess;
                (*limit, self.shapes) = (*limit + 1, Shapes::default());
                has_more
            }
        }
    }

    /// Runs a new shape, or hands it to the solver.
    fn meet(&mut self, terms: &Terms<'_>, meter: &mut Meter) -> Option<Move> {
        let (nodes, age) = (self.shapes.current()?, self.strategy.limit() - self.shapes.excess());
        let has_unknowns = nodes.iter().any(|node| terms.menu.item(node.item).piece == Piece::Unknown);
        let is_retry = age > 0 && matches!(self.strategy, Strategy::Listing { .. });
        let is_starving = self.tests.starved > 0 && age.is_multiple_of(REFUELLING) && age <= MOST_DOUBLINGS;
        if is_retry && !has_unknowns && !is_starving {
            return None;
        }
        meter.spend(200 + 25 * (self.sketch.lines.len() + nodes.len()) as Work);
        if has_unknowns {
            let is_only_shape = self.sketch.holes.iter().all(|hole| hole.gap == Gap::Constant);
            self.attempts = if is_only_shape { u32::MAX } else { (2 + age % 2) << (age / 2).min(28) >> 1 };
            self.solver.start_shape();
            return None;
        }
        let (mut filled, values) = (Filled::new(self.sketch, &terms.menu, &nodes)?, Values::default());
        let starved = self.tests.starved;
        let mut evaluator =
            Evaluator::new(&mut self.tests, &mut filled, if is_retry { age } else { 0 }, meter);
        if let Strategy::Climbing(climb) = &mut self.strategy {
            let score = evaluator.score(&values, climb.cutoff());
            climb.consider(nodes.clone(), score, &mut self.solver.guesser);
            if score > 0 {
                return None;
            }
        }
        let proposal = terms.propose(&mut evaluator, &nodes, &values);
        if self.tests.starved > starved {
            self.strategy.go_on_for(REFUELLING);
        }
        proposal
    }

    /// Makes one move of the solver. The program is written again at no charge, so that slicing changes nothing.
    fn solve(&mut self, terms: &Terms<'_>, meter: &mut Meter) -> Option<Move> {
        let attempts = core::mem::take(&mut self.attempts);
        let nodes = self.shapes.current()?;
        let room = terms.most_excess.checked_sub(excess(&nodes))?;
        let mut filled = Filled::new(self.sketch, &terms.menu, &nodes)?;
        let mut evaluator = Evaluator::new(&mut self.tests, &mut filled, self.solver.doublings(), meter);
        let found = self.solver.advance(&mut evaluator, terms.costs, room);
        self.attempts = if self.solver.attempts() < attempts { attempts } else { 0 };
        self.strategy.go_on_for(1);
        if let (Strategy::Climbing(climb), 0) = (&mut self.strategy, self.attempts) {
            climb.consider(nodes.clone(), self.solver.score(), &mut self.solver.guesser);
        }
        // The move may have used up its evaluator.
        let mut evaluator = Evaluator::new(&mut self.tests, &mut filled, self.solver.doublings(), meter);
        terms.propose(&mut evaluator, &nodes, &found?)
    }
}

/// What holds until the bound changes.
struct Terms<'a> {
    costs: &'a Costs,
    menu: Menu,
    /// The cost of the cheapest shape, and how much more an answer may cost.
    least: Cost,
    most_excess: Cost,
}

impl<'a> Terms<'a> {
    /// Nothing if no shape is below the bound.
    fn new(sketch: &Sketch, env: &Env<'a>) -> Option<Self> {
        let menu = Menu::new(sketch, env.costs);
        // Hints can forbid all that would fill a hole.
        let least = sketch.holes.iter().map(|hole| menu.least(hole.gap)).fold(0, Cost::saturating_add);
        Some(Self {
            costs: env.costs,
            menu,
            least,
            most_excess: env.bound.checked_sub(least)?.checked_sub(1)?,
        })
    }

    fn propose(&self, evaluator: &mut Evaluator<'_, '_>, nodes: &[Node], values: &Values) -> Option<Move> {
        if !evaluator.fits(values) {
            return None;
        }
        let strain = if evaluator.is_strained { self.costs.of(Part::Strain) } else { 0 };
        let excess = excess(nodes) + evaluator.filled.surcharge(values, self.costs) + strain;
        (excess <= self.most_excess)
            .then(|| Move::Propose(evaluator.filled.tidied(), self.least + excess, Symbols::default()))
    }
}

impl Search for Filler<'_> {
    fn name(&self) -> &'static str {
        "sketch"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        let Some(terms) = Terms::new(self.sketch, env) else { return Move::Finished };
        if !core::mem::replace(&mut self.has_clues, true) {
            self.solver.guesser.gather_clues(self.sketch, &self.tests, env.costs, meter);
        }
        while meter.has_credit() {
            if let Some(news) = self.advance(&terms, meter) {
                return news;
            }
        }
        Move::Paused
    }

    fn reject(&mut self, missed: Option<usize>) {
        if missed.is_some_and(|index| self.tests.admit(index)) {
            self.solver.doubt_best();
            // The shape has come near, so it gets more time.
            self.attempts = self.attempts.saturating_add(if self.attempts > 0 { 2 } else { 0 });
        }
    }

    fn floor(&self) -> Cost {
        0
    }

    fn candidates(&self) -> u64 {
        self.tests.runs
    }
}
