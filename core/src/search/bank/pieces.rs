//! Assembles a result from pieces: single numbers, slices, repeats and mapped arrays.
//!
//! A best-first search moves through every example's output at once. Its states are how much of
//! each output is explained.

use bytemuck::{Pod, Zeroable};

use super::evaluate::hash_of;
use super::lower::Lowerer;
use super::rule::{Scope, Sort, Source};
use super::solve::constants::{self, Wanted};
use super::solve::{Bench, Solution};
use super::store::{Id, flag};
use crate::arena::Arena;
use crate::lang::{Array, Kind, Span};
use crate::search::costs::{Cost, Part, constant_cost};
use crate::search::focus::MAX_FOCUS;

const MOST_PIECES: usize = 30;
const EXPANSIONS: usize = 48;
/// How many of the cheapest nodes are tried as bounds, with constants, and as mapped arrays.
const BOUNDS: usize = 96;
const NUMBERS: usize = 1200;
const MAPS: usize = 400;
const FILTERS: usize = 100;
/// What a state is expected to pay for each output that it has yet to explain.
const BITS_A_CELL: u32 = 7;

const NUMBER: u8 = 0;
const FORWARD: u8 = 1;
const BACKWARD: u8 = 2;
const REPEAT: u8 = 3;
const MAPPED: u8 = 4;
const FILTERED: u8 = 5;

/// A number `a`, a slice from `a` to `b`, `a` repeated `b` times, or `a` on each turn of the frame,
/// perhaps only where `b` holds.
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

    pub(super) best: Option<Cost>,
}

impl<'m> Pieces<'m> {
    pub(super) fn new(examples: usize, bytes: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let room = (bytes / (size_of::<State>() + 4 * examples)).clamp(8, 192);
        let (states, progress, chosen) =
            (arena.take(room)?, arena.take(room * examples)?, arena.take(MOST_PIECES)?);
        Some(Self { states, progress, count: 0, lanes: 0, chosen, chosen_count: 0, best: None })
    }

    pub(super) fn search(&mut self, bench: &mut Bench<'_, '_>) {
        bench.limit = bench.limit.min(self.best.unwrap_or(Cost::MAX));
        let layout = &bench.store.layout;
        self.lanes = layout.count(Scope::Example);
        let longest = (0..self.lanes).flat_map(|lane| {
            (0..4).map(move |param| {
                layout.input(Source::plain(param), lane as u32).len().max(layout.output(lane).len())
            })
        });
        let longest = longest.max().unwrap_or(0) as i32;
        let in_range = |&id: &Id| bench.store.column(id).iter().all(|value| (-1..=longest).contains(value));
        let bounds: heapless::Vec<Id, BOUNDS> =
            bench.store.ids(Sort::Number).take(20 * BOUNDS).filter(in_range).take(BOUNDS).collect();
        bench.meter.spend(8 * bench.store.count().min(20 * BOUNDS) as u64);
        self.progress[..self.lanes].fill(0);
        (self.states[0], self.count) = (State { estimate: 1, ..State::zeroed() }, 1);
        for _ in 0..EXPANSIONS {
            let open = (0..self.count)
                .filter(|&at| self.states[at].estimate != 0 && self.states[at].cost < bench.limit);
            let Some(from) = open.min_by_key(|&at| self.states[at].estimate) else { break };
            self.states[from].estimate = 0;
            self.add_slices(bench, from, &bounds);
            self.add_maps(bench, from);
            self.add_filters(bench, from);
            self.add_number(bench, from, &bounds);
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
                FILTERED => {
                    lowerer.open(&[piece.a, piece.b], None)?;
                    let test = lowerer.in_turn(piece.b)?;
                    lowerer.code.open_if(test);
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
                FILTERED => {
                    lowerer.code.close();
                    lowerer.close();
                }
                _ => lowerer.code.close(),
            }
        }
        Some(())
    }

    /// What a state leaves unexplained of one example's output.
    fn rest<'t>(&self, bench: &Bench<'_, 't>, state: usize, lane: usize) -> &'t [i32] {
        &bench.store.layout.output(lane)[self.progress[state * self.lanes + lane] as usize..]
    }

    fn add_slices(&mut self, bench: &mut Bench<'_, '_>, from: usize, bounds: &[Id]) {
        let rests: [&[i32]; MAX_FOCUS] =
            core::array::from_fn(|lane| if lane < self.lanes { self.rest(bench, from, lane) } else { &[] });
        let arrays = bench.store.layout.task.signature().positions(Kind::Array);
        let joined = arrays.clone().nth(1).map(|_| Source { param: Source::JOINED, sorted: true });
        for source in
            arrays.flat_map(|param| [false, true].map(|sorted| Source { param, sorted })).chain(joined)
        {
            for (kind, &start) in
                [FORWARD, BACKWARD].into_iter().flat_map(|kind| bounds.iter().map(move |start| (kind, start)))
            {
                let (mut runs, mut stuck) = ([0; MAX_FOCUS], 0);
                for (lane, run) in runs[..self.lanes].iter_mut().enumerate() {
                    let input = bench.store.layout.input(source, lane as u32);
                    let at = usize::try_from(bench.store.column(start)[lane]).ok();
                    let (before, after) = at.and_then(|at| input.split_at_checked(at)).unwrap_or_default();
                    let same = |pair: &(&i32, &i32)| pair.0 == pair.1;
                    *run = match kind {
                        FORWARD => after.iter().zip(rests[lane]).take_while(same).count(),
                        _ => before.iter().rev().zip(rests[lane]).take_while(same).count(),
                    } as u32;
                    bench.meter.spend(6);
                    stuck += usize::from(*run == 0 && !rests[lane].is_empty());
                    if 2 * stuck > self.lanes {
                        break;
                    }
                }
                if 2 * stuck > self.lanes || runs.iter().all(|&run| run == 0) {
                    continue;
                }
                let extra = if source.sorted { bench.costs.of(Part::Sorted) } else { 0 }
                    + if kind == BACKWARD { bench.costs.of(Part::Reversed) } else { 0 };
                for &end in bounds {
                    let (a, b) = if kind == FORWARD { (start, end) } else { (end, start) };
                    let piece =
                        Piece { param: source.param, sorted: source.sorted.into(), ..Piece::new(kind, a, b) };
                    let (low, high) = (bench.store.column(a), bench.store.column(b));
                    bench.meter.spend(10);
                    if let Some(lengths) = self.within(&runs, |lane| high[lane] - low[lane]) {
                        // A slice that reaches an end of its array has one bound fewer to choose.
                        let cost = (bench.store.cost(a) + bench.store.cost(b)).saturating_sub(3) + extra;
                        self.reach(bench, from, piece, cost, &lengths);
                    }
                }
            }
        }
    }

    fn add_maps(&mut self, bench: &mut Bench<'_, '_>, from: usize) {
        let store = &*bench.store;
        let mut lengths = [0; MAX_FOCUS];
        for (lane, length) in lengths[..self.lanes].iter_mut().enumerate() {
            *length = store.layout.cells_of(lane).len() as u32;
            if *length as usize > self.rest(bench, from, lane).len() {
                return;
            }
        }
        let gives = |&id: &Id| {
            (0..self.lanes).all(|lane| {
                store
                    .layout
                    .cells_of(lane)
                    .zip(self.rest(bench, from, lane))
                    .all(|(at, &wanted)| store.column(id)[at] == wanted)
            })
        };
        let found = store.ids(Sort::TurnNumber).take(MAPS).find(gives);
        bench.meter.spend(12 * store.count().min(MAPS) as u64);
        if let Some(id) = found {
            self.reach(bench, from, Piece::new(MAPPED, id, 0), bench.store.cost(id) + 2, &lengths);
        }
    }

    /// The cheapest value of a turn, which is the element, under each of the cheapest tests.
    fn add_filters(&mut self, bench: &mut Bench<'_, '_>, from: usize) {
        let store = &*bench.store;
        let Some(value) = store.ids(Sort::TurnNumber).find(|&id| store.node(id).has(flag::TURN)) else {
            return;
        };
        for test in store.ids(Sort::TurnTest).take(FILTERS) {
            let (store, mut lengths) = (&*bench.store, [0; MAX_FOCUS]);
            let fits = lengths[..self.lanes].iter_mut().enumerate().all(|(lane, length)| {
                let mut rest = self.rest(bench, from, lane).iter();
                let mut kept = store.layout.cells_of(lane).filter(|&at| store.column(test)[at] != 0);
                kept.all(|at| {
                    *length += 1;
                    rest.next() == Some(&store.column(value)[at])
                })
            });
            bench.meter.spend(25);
            if fits {
                let cost =
                    bench.store.cost(value) + bench.store.cost(test) + bench.costs.of(Part::Filter) + 1;
                self.reach(bench, from, Piece::new(FILTERED, value, test), cost, &lengths);
            }
        }
    }

    fn add_number(&mut self, bench: &mut Bench<'_, '_>, from: usize, bounds: &[Id]) {
        let next = |lane: usize| self.rest(bench, from, lane).first().copied();
        let Some(any) = (0..self.lanes).find_map(next) else { return };
        let wanted: [i32; MAX_FOCUS] =
            core::array::from_fn(|lane| next(if lane < self.lanes { lane } else { 0 }).unwrap_or(any));
        let everywhere = (0..self.lanes).all(|lane| next(lane).is_some());
        let Some(number) = self.explain(bench, &wanted) else { return };
        if everywhere {
            self.reach(bench, from, Piece::new(NUMBER, number.id, 0), number.cost, &[1; MAX_FOCUS]);
        }
        let mut runs = [0; MAX_FOCUS];
        for (lane, run) in runs[..self.lanes].iter_mut().enumerate() {
            *run = self.rest(bench, from, lane).iter().take_while(|&&value| value == wanted[lane]).count()
                as u32;
        }
        for &count in bounds.iter().filter(|_| runs.iter().any(|&run| run > 1)) {
            let counts = bench.store.column(count);
            if let Some(lengths) = self.within(&runs, |lane| counts[lane]) {
                self.reach(
                    bench,
                    from,
                    Piece::new(REPEAT, number.id, count),
                    number.cost + bench.store.cost(count) + 2,
                    &lengths,
                );
            }
        }
    }

    /// The cheapest number that is `wanted` in each example.
    fn explain(&self, bench: &mut Bench<'_, '_>, wanted: &[i32; MAX_FOCUS]) -> Option<Solution> {
        let padded = &wanted[..bench.store.layout.width(Scope::Example)];
        let stored = bench.store.table.get(hash_of(bench.level, Sort::Number, padded));
        let mut best = stored
            .filter(|&id| bench.store.column(id) == padded)
            .map(|id| Solution { id, cost: bench.store.cost(id) });
        if best.is_none() && padded.iter().all(|&value| value == wanted[0]) {
            return Some(Solution {
                id: bench.store.draft_constant(wanted[0]),
                cost: constant_cost(wanted[0]),
            });
        }
        let (wanted, limit) = (&wanted[..self.lanes], bench.limit);
        let facts = Wanted::new(wanted);
        for (tried, id) in bench.store.ids(Sort::Number).take(NUMBERS).enumerate() {
            bench.limit = best.map_or(limit, |best| best.cost);
            best = constants::solve(bench, id, wanted, &facts, tried < NUMBERS / 2).or(best);
        }
        bench.limit = limit;
        best
    }

    /// The length of a piece in each example, if none is beyond its run and some are not 0.
    fn within(&self, runs: &Lengths, length: impl Fn(usize) -> i32) -> Option<Lengths> {
        let length = |lane| length(lane).max(0) as u32;
        let fits = (0..self.lanes).all(|lane| length(lane) <= runs[lane])
            && (0..self.lanes).any(|lane| length(lane) > 0);
        fits.then(|| core::array::from_fn(|lane| if lane < self.lanes { length(lane) } else { 0 }))
    }

    /// Records the state that `piece` leads to.
    fn reach(&mut self, bench: &mut Bench<'_, '_>, from: usize, piece: Piece, cost: Cost, lengths: &Lengths) {
        let (lanes, cost) = (self.lanes, self.states[from].cost + cost + bench.costs.of(Part::Piece));
        if cost >= bench.limit {
            return;
        }
        bench.meter.spend(60 + 2 * self.count as u64);
        let (mut progress, mut left) = ([0; MAX_FOCUS], 0);
        for lane in 0..lanes {
            progress[lane] = self.progress[from * lanes + lane] + lengths[lane];
            left += self.rest(bench, from, lane).len() as u32 - lengths[lane];
        }
        let state = State {
            piece,
            parent: from as u32,
            cost,
            estimate: 1 + cost + left * BITS_A_CELL / lanes as u32,
        };
        if left == 0 {
            return self.choose(bench, state);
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

    fn choose(&mut self, bench: &mut Bench<'_, '_>, last: State) {
        let path = core::iter::successors(Some(last), |state| {
            (state.parent != 0).then(|| self.states[state.parent as usize])
        });
        if path.clone().count() <= MOST_PIECES && bench.store.keep_drafts() {
            self.chosen_count =
                self.chosen.iter_mut().zip(path).map(|(slot, state)| *slot = state.piece).count();
            (self.best, bench.limit) = (Some(last.cost), last.cost);
        }
    }
}
