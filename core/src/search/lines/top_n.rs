//! Wild and Porter's search: every combination of the N best options of each line.

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use super::screen::Screen;
use super::vocabulary::{Choice, MOST_CHOICES, Vocabulary, suits_paper};
use crate::arena::{Arena, Block};
use crate::lang::{Interpreter, Kind, Line, Program, Returns, Signature};
use crate::resume::{Meter, Resumable, Status, Work};
use crate::search::costs::Cost;
use crate::search::driver::{Language, SetupError};
use crate::search::machine::{ALL_LANES, Instruction, LaneSet, link};
use crate::task::Task;
use crate::vector::LANES;

/// The lines of a program in the paper's language.
pub const PAPER_LINES: usize = 9;
/// The options for each of them, numbered from 0, which does nothing.
pub const PAPER_OPTIONS: usize = 997;

fn vocabulary() -> Vocabulary {
    let signature = Signature::new(&[Kind::Array, Kind::Number], Returns::Array);
    Vocabulary::new(Language::Paper, signature.expect("two parameters are within the limit"))
}

/// The line that an option stands for. It may store into `Array::Param(0)`, which
/// [`paper_program`] turns into a store into a copy.
pub fn paper_line(option: usize) -> Option<Line> {
    let vocabulary = vocabulary();
    vocabulary.line(vocabulary.choices().nth(option)?)
}

/// The program that one option a line stands for, with its blocks repaired as in the paper.
pub fn paper_program(options: &[u16; PAPER_LINES]) -> Option<Program> {
    let vocabulary = vocabulary();
    let choices = options.iter().map(|&option| vocabulary.choices().nth(option.into()));
    vocabulary.program(&choices.collect::<Option<heapless::Vec<_, PAPER_LINES>>>()?)
}

/// One of a line's best options.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Ranked {
    cost: Cost,
    choice: Choice,
    /// Its lanes are those of the current batch; a line that does nothing has none.
    instruction: Instruction,
    option: u16,
    is_line: u8,
    is_control: u8,
}

/// Runs all `N^9` programs and keeps the cheapest that fits.
///
/// Programs with the same block lines run together: each lane takes its own option of every other
/// line.
pub struct TopN<'m> {
    task: Task<'m>,
    level: Level,
    vocabulary: Vocabulary,
    screen: Screen<'m>,
    space: &'m mut [i32],
    /// `n` options for each line, the plain ones first.
    ranked: &'m mut [Ranked],
    code: &'m mut [Instruction],
    n: usize,
    plain: [usize; PAPER_LINES],
    /// Each line's option. Among plain ones it counts through the batches.
    picks: [usize; PAPER_LINES],
    /// The repaired block lines, each before the plain line of its position.
    blocks: heapless::Vec<(usize, Instruction), { 2 * MOST_CHOICES }>,
    /// The lines whose option is plain and does not stand alone.
    varying: heapless::Vec<usize, PAPER_LINES>,
    best: Option<([u16; PAPER_LINES], Cost)>,
    meter: Meter,
    candidates: u64,
    status: Status,
}

impl<'m> TopN<'m> {
    /// Takes each line's `n` cheapest options by `cost(line, option)`; ties go to the lower number.
    pub fn new(
        task: Task<'m>,
        n: usize,
        cost: impl Fn(usize, usize) -> Cost,
        level: Level,
        memory: &'m mut [Block],
    ) -> Result<Self, SetupError> {
        if !suits_paper(task) {
            return Err(SetupError::NotForPaper);
        }
        Self::build(task, n.clamp(1, PAPER_OPTIONS), cost, level, Arena::new(memory))
            .ok_or(SetupError::OutOfMemory)
    }

    fn build(
        task: Task<'m>,
        n: usize,
        cost: impl Fn(usize, usize) -> Cost,
        level: Level,
        mut arena: Arena<'m>,
    ) -> Option<Self> {
        let (vocabulary, ranked) = (vocabulary(), arena.take::<Ranked>(PAPER_LINES * n)?);
        let (code, space) = (arena.take(PAPER_LINES * (LANES + 1))?, arena.take(2 * task.longest())?);
        let mut screen = Screen::new(task, Language::Paper, &mut arena)?;
        let mut plain = [0; PAPER_LINES];
        for (line, best) in ranked.chunks_exact_mut(n).enumerate() {
            for (option, choice) in vocabulary.choices().enumerate() {
                let (cost, kept) = (cost(line, option), option.min(n));
                let place = best[..kept].partition_point(|other| other.cost <= cost);
                if place < n {
                    best.copy_within(place..kept.min(n - 1), place + 1);
                    best[place] = Ranked { cost, choice, option: option as u16, ..Ranked::zeroed() };
                }
            }
            for entry in &mut *best {
                entry.is_control = vocabulary.shape(entry.choice).is_control().into();
                if let Some(line) = vocabulary.line(entry.choice) {
                    (entry.instruction, entry.is_line) = (screen.machine.compile(line)?, 1);
                }
            }
            best.sort_unstable_by_key(|entry| (entry.is_control, entry.cost, entry.option));
            plain[line] = best.partition_point(|entry| entry.is_control == 0);
        }
        let (picks, blocks, varying) = ([0; PAPER_LINES], heapless::Vec::new(), heapless::Vec::new());
        let (meter, status) = (Meter::default(), Status::Running);
        let mut search = Self {
            task,
            level,
            vocabulary,
            screen,
            space,
            ranked,
            code,
            n,
            plain,
            picks,
            blocks,
            varying,
            best: None,
            meter,
            candidates: 0,
            status,
        };
        search.lay_out_blocks();
        Some(search)
    }

    /// The options of the cheapest program so far that fits every example, and their total cost.
    pub fn best(&self) -> Option<([u16; PAPER_LINES], Cost)> {
        self.best
    }

    /// How many programs have been run.
    pub fn candidates(&self) -> u64 {
        self.candidates
    }

    fn picked(&self, picks: [usize; PAPER_LINES]) -> [Ranked; PAPER_LINES] {
        core::array::from_fn(|line| self.ranked[line * self.n + picks[line]])
    }

    fn lay_out_blocks(&mut self) {
        let choices = self.picked(self.picks).map(|entry| entry.choice);
        self.blocks.clear();
        self.vocabulary.balance(&choices, |at, line| {
            if at == PAPER_LINES || self.picks[at] >= self.plain[at] {
                self.blocks.extend(self.screen.machine.compile(line).map(|instruction| (at, instruction)));
            }
        });
        self.varying = (0..PAPER_LINES)
            .rev()
            .filter(|&line| self.picks[line] < self.plain[line] && self.plain[line] > 1)
            .collect();
        self.meter.spend(200);
    }

    /// Moves to the next choice of block lines. All of a line's plain options count as one.
    fn next_blocks(&mut self) {
        for line in (0..PAPER_LINES).rev() {
            self.picks[line] = (self.picks[line] + 1).max(self.plain[line]);
            if self.picks[line] < self.n {
                return self.lay_out_blocks();
            }
            self.picks[line] = 0;
        }
        self.status = Status::Finished;
    }

    /// Counts `picks` up by one, telling `changed` each line's old and new option. False once it wraps.
    #[inline]
    fn count_up(
        varying: &[usize],
        plain: &[usize; PAPER_LINES],
        picks: &mut [usize; PAPER_LINES],
        mut changed: impl FnMut(usize, usize, usize),
    ) -> bool {
        varying.iter().any(|&line| {
            let old = picks[line];
            picks[line] = if old + 1 == plain[line] { 0 } else { old + 1 };
            changed(line, old, picks[line]);
            picks[line] != 0
        })
    }

    fn run_batch(&mut self) {
        let (first, n) = (self.picks, self.n);
        for (line, &pick) in first.iter().enumerate() {
            self.ranked[line * n..][..self.plain[line]]
                .iter_mut()
                .for_each(|entry| entry.instruction.lanes = 0);
            self.ranked[line * n + pick].instruction.lanes = ALL_LANES;
        }
        let (mut count, mut more) = (0, true);
        while more && count < LANES {
            count += 1;
            let later = ALL_LANES.unbounded_shl(count as u32);
            more = Self::count_up(&self.varying, &self.plain, &mut self.picks, |line, old, new| {
                self.ranked[line * n + old].instruction.lanes &= !later;
                self.ranked[line * n + new].instruction.lanes |= later;
            });
        }
        let (lanes, mut len) = (!ALL_LANES.unbounded_shl(count as u32), 0);
        let mut blocks = self.blocks.iter().peekable();
        for (line, pick) in first.into_iter().map(Some).chain([None]).enumerate() {
            while let Some(block) = blocks.next_if(|block| block.0 == line) {
                (self.code[len], len) = (block.1, len + 1);
            }
            if pick.is_some_and(|pick| pick < self.plain[line]) {
                for entry in &self.ranked[line * n..][..self.plain[line]] {
                    self.code[len] = entry.instruction;
                    len += usize::from(entry.is_line == 1 && entry.instruction.lanes & lanes != 0);
                }
            }
        }
        link(&mut self.code[..len]);
        self.meter.spend(80);
        self.candidates += count as u64;
        let passed = self.screen.run(self.level, &self.code[..len], lanes, &[0; LANES], &mut self.meter);
        if passed.lanes != 0 {
            self.check(first, passed.lanes);
        }
        if !more {
            self.next_blocks();
        }
    }

    /// Runs the batch's survivors on the plain interpreter and every example.
    fn check(&mut self, mut picks: [usize; PAPER_LINES], lanes: LaneSet) {
        for lane in 0..LANES {
            let picked = self.picked(picks);
            let found = (
                picked.map(|entry| entry.option),
                picked.iter().fold(0, |sum: Cost, entry| sum.saturating_add(entry.cost)),
            );
            if lanes >> lane & 1 == 1
                && self.best.is_none_or(|best| found.1 < best.1)
                && let Some(program) = self.vocabulary.program(&picked.map(|entry| entry.choice))
            {
                let mut interpreter = Interpreter::new(self.space);
                // A loop that was short on the screened examples may be all but endless on another.
                interpreter.fuel = PAPER_LINES as u64 * (self.task.longest() as u64 + 8).pow(2);
                match self.task.examples().position(|example| !interpreter.fits(&program, example)) {
                    Some(missed) => self.screen.admit(missed),
                    None => self.best = Some(found),
                }
                self.meter.spend(500 + 3 * interpreter.steps());
            }
            Self::count_up(&self.varying, &self.plain, &mut picks, |_, _, _| {});
        }
    }
}

impl Resumable for TopN<'_> {
    fn step(&mut self, budget: Work) -> Status {
        self.meter.grant(budget);
        while self.status == Status::Running && self.meter.has_credit() {
            self.run_batch();
        }
        self.status
    }
}
