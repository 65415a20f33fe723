//! Ranked enumeration: every program of one cost, then every program of the next.
//!
//! It keeps only the current program and a sorted menu of lines, so it suits small memories.

use super::prune::{Prefix, RankedLine};
use super::screen::{Passed, Screen};
use super::vocabulary::{Choice, MOST_CHOICES, Shape, Vocabulary};
use crate::arena::Arena;
use crate::lang::Returns;
use crate::resume::Meter;
use crate::search::costs::{Cost, Costs, Part};
use crate::search::driver::Language;
use crate::search::job::{Env, Move, Search};
use crate::search::machine::{Instruction, link};
use crate::task::Task;
use crate::vector::LANES;

/// Lines that cost more than this are left off the menu.
const DEAREST_LINE: usize = 20;

pub(crate) struct CheapestFirst<'m> {
    vocabulary: Vocabulary,
    screen: Screen<'m>,
    /// Cheapest first. Empty until the first step, since easy tasks never get that far.
    menu: &'m mut [RankedLine],
    /// Where each cost starts on the menu.
    starts: [u16; DEAREST_LINE + 2],
    /// The cost of the programs being tried.
    cost: Cost,
    /// The lines before the last: each one's place on the menu, and the prefix that it ends.
    path: heapless::Vec<(usize, Prefix), MOST_CHOICES>,
    /// The next place to try for the last line, or, once that is done, for one more line.
    next: usize,
    extending: bool,
    /// The last lines of the latest batch, and those of its lanes that are still to be proposed.
    batch: heapless::Vec<Choice, LANES>,
    passed: Passed,
    candidates: u64,
}

impl<'m> CheapestFirst<'m> {
    pub(crate) fn new(task: Task<'m>, language: Language, mut arena: Arena<'m>) -> Option<Self> {
        let screen = Screen::new(task, language, &mut arena)?;
        let menu = arena.take((arena.bytes_left() / size_of::<RankedLine>()).min(u16::MAX.into()))?;
        let (vocabulary, starts) = (Vocabulary::new(language, task.signature()), [0; DEAREST_LINE + 2]);
        let (path, batch, passed) = Default::default();
        Some(Self {
            vocabulary,
            screen,
            menu,
            starts,
            cost: 0,
            path,
            next: 0,
            extending: false,
            batch,
            passed,
            candidates: 0,
        })
    }

    /// Fills the menu by counting sort. If it is too small, the dearest lines are left off.
    fn write_menu(&mut self, costs: &Costs, meter: &mut Meter) {
        let vocabulary = &self.vocabulary;
        let lines = || {
            vocabulary.choices().filter_map(|choice| {
                let (line, cost) = (vocabulary.line(choice)?, vocabulary.cost(choice, costs));
                RankedLine::new(choice, line, cost as u8).filter(|_| cost as usize <= DEAREST_LINE)
            })
        };
        let mut places = [0; DEAREST_LINE + 2];
        lines().for_each(|ranked| places[usize::from(ranked.cost) + 1] += 1);
        for cost in 1..places.len() {
            places[cost] += places[cost - 1];
        }
        self.starts = places.map(|place: usize| place.min(self.menu.len()) as u16);
        for ranked in lines() {
            if let Some(slot) = self.menu.get_mut(places[usize::from(ranked.cost)]) {
                *slot = ranked;
            }
            places[usize::from(ranked.cost)] += 1;
            meter.spend(80);
        }
    }

    fn prefix(&self) -> Prefix {
        self.path.last().map_or_else(Prefix::default, |step| step.1)
    }

    /// Where lines of at least `cost` start.
    fn start(&self, cost: Cost) -> usize {
        self.starts[(cost as usize).min(DEAREST_LINE + 1)].into()
    }

    /// The current prefix, `last`, and in the paper's language the `End`s that keep its loops loops.
    fn choices(&self, last: Choice) -> heapless::Vec<Choice, MOST_CHOICES> {
        let ends = if self.vocabulary.language == Language::Paper { self.prefix().depth.into() } else { 0 };
        let end = Choice {
            shape: self.vocabulary.shapes.iter().position(|&shape| shape == Shape::End).unwrap_or(0) as u8,
            ..Choice::default()
        };
        self.path
            .iter()
            .map(|step| self.menu[step.0].choice)
            .chain([last])
            .chain(core::iter::repeat_n(end, ends))
            .collect()
    }

    /// Runs the prefix with the next sixteen last lines that bring it to the current cost.
    fn try_last_lines(&mut self, env: &Env<'_>, meter: &mut Meter) -> Option<()> {
        let (prefix, returns) = (self.prefix(), self.vocabulary.signature.returns);
        let left = self.cost - prefix.cost;
        let places = self.next.max(self.start(left))..self.start(left + 1);
        (self.next, self.extending) = (0, true);
        self.batch.clear();
        meter.spend(10 + places.len() as u64);
        for place in places {
            let ranked = self.menu[place];
            if prefix.unread & !ranked.reads() & !ranked.sets() != 0 || prefix.owed & !ranked.sets() != 0 {
                continue;
            }
            let shape = self.vocabulary.shape(ranked.choice);
            let returned = if returns == Returns::Array { 0 } else { ranked.sets() };
            let matters = !shape.is_control() && (returns == Returns::Array || returned != 0);
            if matters
                && prefix
                    .then(ranked, shape)
                    .is_some_and(|whole| whole.unread & !returned == 0 && whole.owed == 0)
                && self.batch.push(ranked.choice).is_err()
            {
                (self.next, self.extending) = (place, false);
                break;
            }
        }
        let (mut code, mut results) =
            (heapless::Vec::<Instruction, { 2 * MOST_CHOICES + LANES }>::new(), [0; LANES]);
        let (choices, machine) = (self.choices(*self.batch.first()?), &mut self.screen.machine);
        self.vocabulary.balance(&choices, |at, line| {
            if at != self.path.len() {
                return code.extend(machine.compile(line));
            }
            for (lane, &choice) in self.batch.iter().enumerate() {
                let instruction = self.vocabulary.line(choice).and_then(|line| machine.compile(line));
                code.extend(instruction.map(|instruction| instruction.on_lanes(1 << lane)));
                results[lane] = choice.var;
            }
        });
        link(&mut code);
        meter.spend(12 * code.len() as u64);
        self.candidates += self.batch.len() as u64;
        self.passed =
            self.screen.run(env.level, &code, u16::MAX >> (LANES - self.batch.len()), &results, meter);
        Some(())
    }

    /// Moves to the next prefix: one line longer if there is room, and otherwise a sibling.
    fn next_prefix(&mut self, meter: &mut Meter) {
        let prefix = self.prefix();
        let cheapest_last = self.menu.first().map_or(0, |ranked| Cost::from(ranked.cost) + 2);
        let places = self.next..self.start((self.cost - prefix.cost + 1).saturating_sub(cheapest_last));
        let ends = |longer: &Prefix| {
            if self.vocabulary.language == Language::Paper { longer.depth.into() } else { 0 }
        };
        let longer = places.clone().find_map(|place| {
            let longer = prefix.then(self.menu[place], self.vocabulary.shape(self.menu[place].choice))?;
            (longer.cost + longer.debt(cheapest_last) <= self.cost
                && self.path.len() + 2 + ends(&longer) <= self.vocabulary.length())
            .then_some((place, longer))
        });
        meter.spend(20 + 5 * longer.map_or(places.len(), |step| step.0 - places.start) as u64);
        (self.next, self.extending) = match longer.filter(|&step| self.path.push(step).is_ok()) {
            Some(_) => (0, false),
            None => self.path.pop().map_or_else(
                || {
                    self.cost += 1;
                    (0, false)
                },
                |step| (step.0 + 1, true),
            ),
        };
    }
}

impl Search for CheapestFirst<'_> {
    fn name(&self) -> &'static str {
        "enumeration"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        if self.cost == 0 {
            self.write_menu(env.costs, meter);
            self.cost = 1;
        }
        while meter.has_credit() {
            if self.passed.lanes != 0 {
                let lane = self.passed.lanes.trailing_zeros() as usize;
                self.passed.lanes &= self.passed.lanes - 1;
                let cost =
                    self.cost + Cost::from(self.passed.strained >> lane & 1) * env.costs.of(Part::Strain);
                if let Some(program) =
                    self.vocabulary.program(&self.choices(self.batch[lane])).filter(|_| cost < env.bound)
                {
                    return super::propose(program, cost);
                }
            } else if self.cost >= env.bound {
                return Move::Finished;
            } else if self.extending {
                self.next_prefix(meter);
            } else {
                self.try_last_lines(env, meter);
            }
        }
        Move::Paused
    }

    fn reject(&mut self, missed: Option<usize>) {
        missed.into_iter().for_each(|index| self.screen.admit(index));
    }

    fn floor(&self) -> Cost {
        self.cost
    }

    fn candidates(&self) -> u64 {
        self.candidates
    }
}
