//! Assembles a result from pieces: single numbers, slices, repeats and mapped arrays.
//!
//! A best-first search moves through every example's output at once. Its states are how much of
//! each output is explained.

use bytemuck::{Pod, Zeroable};

use super::evaluate::hash_of;
use super::lower::Lowerer;
use super::rule::{Scope, Sort, Source};
use super::solve::constants::{self, Wanted};
use super::solve::{Solution, Workspace};
use super::store::Id;
use crate::arena::Arena;
use crate::lang::{Array, Kind, MAX_PARAMS, Span};
use crate::resume::Status;
use crate::search::costs::{Cost, Part, constant_cost};
use crate::search::focus::MAX_FOCUS;

const MOST_PIECES: usize = 30;
const EXPANSIONS: usize = 48;
/// How many of the cheapest nodes are tried as bounds, with constants, and as mapped arrays.
const BOUNDS: usize = 96;
const NUMBERS: usize = 1200;
const MAPS: usize = 400;
/// What a state is expected to pay for each output that it has yet to explain.
const BITS_A_CELL: u32 = 7;

const NUMBER: u8 = 0;
const FORWARD: u8 = 1;
const BACKWARD: u8 = 2;
const REPEAT: u8 = 3;
const MAPPED: u8 = 4;

/// A number `a`, a slice from `a` to `b`, `a` repeated `b` times, or `a` on each turn of the frame.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Piece {
    kind: u8,
    param: u8,
    sorted: u8,
    padding: u8,
    a: Id,
    b: Id,
}

impl Piece {
    fn new(kind: u8, a: Id, b: Id) -> Self {
        Self { kind, a, b, ..Self::zeroed() }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    piece: Piece,
    parent: u32,
    cost: Cost,
    /// The cost with that of the unexplained outputs; 0 once expanded.
    estimate: u32,
}

/// What a search does next. All but the first two extend the state that was last picked.
#[derive(Clone, Copy)]
enum Stage {
    Start,
    Pick,
    /// After this many starts of slices.
    Slices(usize),
    Loops,
    /// After this many nodes were tried with constants, with the best number so far.
    Number(usize, Option<Solution>),
    Done,
}

type Lengths = [u32; MAX_FOCUS];

pub(super) struct Pieces<'m> {
    states: &'m mut [State],
    /// For each state, how many outputs of each example it explains.
    progress: &'m mut [u32],
    count: usize,
    lanes: usize,
    /// The pieces of the best assembly, last first.
    chosen: &'m mut [Piece],
    chosen_count: usize,
    stage: Stage,
    /// The state being extended, and how many have been.
    from: usize,
    expansions: usize,
    /// The cheapest nodes that could be an index or a count.
    bounds: heapless::Vec<Id, BOUNDS>,
    pub(super) best: Option<Cost>,
}

impl<'m> Pieces<'m> {
    pub(super) fn new(examples: usize, bytes: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let room = (bytes / (size_of::<State>() + 4 * examples)).clamp(8, 192);
        let (states, progress, chosen) =
            (arena.take(room)?, arena.take(room * examples)?, arena.take(MOST_PIECES)?);
        Some(Self {
            states,
            progress,
            count: 0,
            lanes: 0,
            chosen,
            chosen_count: 0,
            stage: Stage::Done,
            from: 0,
            expansions: 0,
            bounds: heapless::Vec::new(),
            best: None,
        })
    }

    pub(super) fn begin(&mut self) {
        self.stage = Stage::Start;
    }

    /// Makes a move of the search.
    pub(super) fn search(&mut self, workspace: &mut Workspace<'_, '_>) -> Status {
        workspace.tighten(self.best);
        self.stage = match self.stage {
            Stage::Start => self.start(workspace),
            Stage::Pick => self.pick(workspace),
            Stage::Slices(tried) => self.add_slices(workspace, self.from, tried),
            Stage::Loops => {
                self.add_maps(workspace, self.from);
                Stage::Number(0, None)
            }
            Stage::Number(tried, best) => self.add_number(workspace, self.from, tried, best),
            Stage::Done => return Status::Finished,
        };
        Status::Running
    }

    fn start(&mut self, workspace: &mut Workspace<'_, '_>) -> Stage {
        let layout = &workspace.store.layout;
        self.lanes = layout.count(Scope::Example);
        let longest = (0..self.lanes).flat_map(|lane| {
            (0..4).map(move |param| {
                layout.input(Source::plain(param), lane as u32).len().max(layout.output(lane).len())
            })
        });
        let longest = longest.max().unwrap_or(0) as i32;
        let in_range =
            |&id: &Id| workspace.store.column(id).iter().all(|value| (-1..=longest).contains(value));
        self.bounds =
            workspace.store.ids(Sort::Number).take(20 * BOUNDS).filter(in_range).take(BOUNDS).collect();
        workspace.meter.spend(8 * workspace.store.count().min(20 * BOUNDS) as u64);
        self.progress[..self.lanes].fill(0);
        (self.states[0], self.count) = (State { estimate: 1, ..State::zeroed() }, 1);
        self.expansions = 0;
        Stage::Pick
    }

    fn pick(&mut self, workspace: &Workspace<'_, '_>) -> Stage {
        let open = (0..self.count)
            .filter(|&at| self.states[at].estimate != 0 && self.states[at].cost < workspace.limit);
        match open.min_by_key(|&at| self.states[at].estimate) {
            Some(from) if self.expansions < EXPANSIONS => {
                (self.from, self.expansions, self.states[from].estimate) = (from, self.expansions + 1, 0);
                Stage::Slices(0)
            }
            _ => Stage::Done,
        }
    }

    pub(super) fn lower(&self, lowerer: &mut Lowerer<'_>) -> Option<()> {
        for piece in self.chosen[..self.chosen_count].iter().rev() {
            let value = match piece.kind {
                NUMBER => lowerer.number(piece.a)?,
                MAPPED => {
                    lowerer.open(&[piece.a], None)?;
                    lowerer.in_turn(piece.a)?
                }
                REPEAT => {
                    let (value, count) = (lowerer.number(piece.a)?, lowerer.number(piece.b)?);
                    lowerer.code.open_for(0, count, Span::Up);
                    value
                }
                _ => {
                    let source = Source { param: piece.param, sorted: piece.sorted != 0 };
                    lowerer.open_slice(
                        source,
                        piece.a,
                        piece.b,
                        if piece.kind == FORWARD { Span::Up } else { Span::Down },
                    )?
                }
            };
            lowerer.code.push(Array::Out, value);
            match piece.kind {
                NUMBER => {}
                MAPPED => lowerer.close(),
                _ => lowerer.code.close(),
            }
        }
        Some(())
    }

    /// What a state leaves unexplained of one example's output.
    fn rest<'t>(&self, workspace: &Workspace<'_, 't>, state: usize, lane: usize) -> &'t [i32] {
        &workspace.store.layout.output(lane)[self.progress[state * self.lanes + lane] as usize..]
    }

    /// Tries each array, direction and start, for as long as there is credit.
    fn add_slices(&mut self, workspace: &mut Workspace<'_, '_>, from: usize, tried: usize) -> Stage {
        let rests: heapless::Vec<&[i32], MAX_FOCUS> =
            (0..self.lanes).map(|lane| self.rest(workspace, from, lane)).collect();
        let arrays = workspace.store.layout.task.signature().positions(Kind::Array);
        let joined = arrays.clone().nth(1).map(|_| Source { param: Source::JOINED, sorted: true });
        let sources: heapless::Vec<Source, { 2 * MAX_PARAMS + 1 }> = arrays
            .flat_map(|param| [false, true].map(|sorted| Source { param, sorted }))
            .chain(joined)
            .collect();
        let starts = self.bounds.len();
        for at in tried..2 * sources.len() * starts {
            if !workspace.meter.has_credit() {
                return Stage::Slices(at);
            }
            let (source, kind) = (sources[at / starts / 2], [FORWARD, BACKWARD][at / starts % 2]);
            self.add_slices_at(workspace, from, &rests, (source, kind, self.bounds[at % starts]));
        }
        Stage::Loops
    }

    fn add_slices_at(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        from: usize,
        rests: &[&[i32]],
        (source, kind, start): (Source, u8, Id),
    ) {
        let (mut runs, mut stuck) = ([0; MAX_FOCUS], 0);
        for (lane, (run, rest)) in runs.iter_mut().zip(rests).enumerate() {
            let input = workspace.store.layout.input(source, lane as u32);
            let at = usize::try_from(workspace.store.column(start)[lane]).ok();
            let (before, after) = at.and_then(|at| input.split_at_checked(at)).unwrap_or_default();
            let same = |pair: &(&i32, &i32)| pair.0 == pair.1;
            *run = match kind {
                FORWARD => after.iter().zip(*rest).take_while(same).count(),
                _ => before.iter().rev().zip(*rest).take_while(same).count(),
            } as u32;
            workspace.meter.spend(6);
            stuck += usize::from(*run == 0 && !rest.is_empty());
            if 2 * stuck > self.lanes {
                return;
            }
        }
        if runs[..self.lanes].iter().all(|&run| run == 0) {
            return;
        }
        let extra = if source.sorted { workspace.costs.of(Part::Sorted) } else { 0 }
            + if kind == BACKWARD { workspace.costs.of(Part::Reversed) } else { 0 };
        for at in 0..self.bounds.len() {
            let (a, b) = if kind == FORWARD { (start, self.bounds[at]) } else { (self.bounds[at], start) };
            let piece = Piece { param: source.param, sorted: source.sorted.into(), ..Piece::new(kind, a, b) };
            let (low, high) = (workspace.store.column(a), workspace.store.column(b));
            workspace.meter.spend(10);
            if let Some(lengths) = self.within(&runs, |lane| high[lane] - low[lane]) {
                // A slice that reaches an end of its array has one bound fewer to choose.
                let cost = (workspace.store.cost(a) + workspace.store.cost(b)).saturating_sub(3) + extra;
                self.reach(workspace, from, piece, cost, &lengths);
            }
        }
    }

    fn add_maps(&mut self, workspace: &mut Workspace<'_, '_>, from: usize) {
        let store = &*workspace.store;
        let mut lengths = [0; MAX_FOCUS];
        for (lane, length) in lengths[..self.lanes].iter_mut().enumerate() {
            *length = store.layout.cells_of(lane).len() as u32;
            if *length as usize > self.rest(workspace, from, lane).len() {
                return;
            }
        }
        let gives = |&id: &Id| {
            (0..self.lanes).all(|lane| {
                store
                    .layout
                    .cells_of(lane)
                    .zip(self.rest(workspace, from, lane))
                    .all(|(at, &wanted)| store.column(id)[at] == wanted)
            })
        };
        let found = store.ids(Sort::TurnNumber).take(MAPS).find(gives);
        workspace.meter.spend(12 * store.count().min(MAPS) as u64);
        if let Some(id) = found {
            self.reach(workspace, from, Piece::new(MAPPED, id, 0), workspace.store.cost(id) + 2, &lengths);
        }
    }

    /// Looks for the cheapest number that comes next in each example, for as long as there is credit.
    fn add_number(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        from: usize,
        tried: usize,
        mut best: Option<Solution>,
    ) -> Stage {
        let next = |lane: usize| self.rest(workspace, from, lane).first().copied();
        let Some(any) = (0..self.lanes).find_map(next) else { return Stage::Pick };
        let mut wanted = [next(0).unwrap_or(any); MAX_FOCUS];
        (1..self.lanes).for_each(|lane| wanted[lane] = next(lane).unwrap_or(any));
        let padded = &wanted[..workspace.store.layout.width(Scope::Example)];
        if tried == 0 {
            let stored = workspace.store.table.get(hash_of(workspace.level, Sort::Number, padded));
            best = stored
                .filter(|&id| workspace.store.column(id) == padded)
                .map(|id| Solution { id, cost: workspace.store.cost(id) });
        }
        let wanted = &wanted[..self.lanes];
        if best.is_none() && wanted.iter().all(|&value| value == any) {
            best = Some(Solution { id: workspace.store.draft_constant(any), cost: constant_cost(any) });
        } else {
            let (facts, limit) = (Wanted::new(wanted), workspace.limit);
            for at in tried..NUMBERS {
                let Some(id) = workspace.store.ids(Sort::Number).nth(at) else { break };
                if !workspace.meter.has_credit() {
                    return Stage::Number(at, best);
                }
                workspace.limit = best.map_or(limit, |best| best.cost);
                best = constants::solve(workspace, id, wanted, &facts, at < NUMBERS / 2).or(best);
            }
            workspace.limit = limit;
        }
        best.into_iter().for_each(|number| self.add_repeats(workspace, from, number, wanted));
        Stage::Pick
    }

    /// Adds `number`, which is `wanted` in each example, once and as often as a node says.
    fn add_repeats(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        from: usize,
        number: Solution,
        wanted: &[i32],
    ) {
        let everywhere = (0..self.lanes).all(|lane| !self.rest(workspace, from, lane).is_empty());
        if everywhere {
            self.reach(workspace, from, Piece::new(NUMBER, number.id, 0), number.cost, &[1; MAX_FOCUS]);
        }
        let mut runs = [0; MAX_FOCUS];
        for (lane, run) in runs[..self.lanes].iter_mut().enumerate() {
            *run = self.rest(workspace, from, lane).iter().take_while(|&&value| value == wanted[lane]).count()
                as u32;
        }
        if runs.iter().all(|&run| run <= 1) {
            return;
        }
        for at in 0..self.bounds.len() {
            let count = self.bounds[at];
            let counts = workspace.store.column(count);
            if let Some(lengths) = self.within(&runs, |lane| counts[lane]) {
                self.reach(
                    workspace,
                    from,
                    Piece::new(REPEAT, number.id, count),
                    number.cost + workspace.store.cost(count) + 2,
                    &lengths,
                );
            }
        }
    }

    /// The length of a piece in each example, if none is beyond its run and some are not 0.
    fn within(&self, runs: &Lengths, length: impl Fn(usize) -> i32) -> Option<Lengths> {
        let length = |lane| length(lane).max(0) as u32;
        let fits = (0..self.lanes).all(|lane| length(lane) <= runs[lane])
            && (0..self.lanes).any(|lane| length(lane) > 0);
        fits.then(|| core::array::from_fn(|lane| if lane < self.lanes { length(lane) } else { 0 }))
    }

    /// Records the state that `piece` leads to.
    fn reach(
        &mut self,
        workspace: &mut Workspace<'_, '_>,
        from: usize,
        piece: Piece,
        cost: Cost,
        lengths: &Lengths,
    ) {
        let (lanes, cost) = (self.lanes, self.states[from].cost + cost + workspace.costs.of(Part::Piece));
        if cost >= workspace.limit {
            return;
        }
        workspace.meter.spend(60 + 2 * self.count as u64);
        let (mut progress, mut left) = ([0; MAX_FOCUS], 0);
        for lane in 0..lanes {
            progress[lane] = self.progress[from * lanes + lane] + lengths[lane];
            left += self.rest(workspace, from, lane).len() as u32 - lengths[lane];
        }
        let state = State {
            piece,
            parent: from as u32,
            cost,
            estimate: 1 + cost + left * BITS_A_CELL / lanes as u32,
        };
        if left == 0 {
            return self.choose(workspace, state);
        }
        let same = self.progress[..self.count * lanes]
            .chunks_exact(lanes)
            .enumerate()
            .filter(|known| *known.1 == progress[..lanes]);
        let at = match same.map(|known| known.0).min_by_key(|&at| self.states[at].cost) {
            Some(at) if self.states[at].cost <= cost => return,
            Some(at) if self.states[at].estimate != 0 => at,
            _ if self.count < self.states.len() => {
                self.count += 1;
                self.count - 1
            }
            _ => match (0..self.count).max_by_key(|&at| self.states[at].estimate) {
                Some(worst) if self.states[worst].estimate > state.estimate => worst,
                _ => return,
            },
        };
        self.states[at] = state;
        self.progress[at * lanes..][..lanes].copy_from_slice(&progress[..lanes]);
    }

    fn choose(&mut self, workspace: &mut Workspace<'_, '_>, last: State) {
        let path = core::iter::successors(Some(last), |state| {
            (state.parent != 0).then(|| self.states[state.parent as usize])
        });
        if path.clone().count() <= MOST_PIECES && workspace.store.keep_drafts() {
            self.chosen_count =
                self.chosen.iter_mut().zip(path).map(|(slot, state)| *slot = state.piece).count();
            (self.best, workspace.limit) = (Some(last.cost), last.cost);
        }
    }
}
