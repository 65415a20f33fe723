//! Chooses the searches that suit a task's types and lengths, and their shares of the work.

use super::bank::{Aim, Frame, MOST_PER_TURN, Order, Shape};
use super::checksum::Checksums;
use super::costs::{Cost, Costs, Part, Symbols};
use super::driver::{Config, Language};
#[cfg(feature = "large-programs")]
use super::expression::Outlook;
use super::tuning::{self, bank_share};
use crate::lang::{Kind, MAX_PARAMS, Returns};
use crate::resume::Work;
use crate::task::{Example, Task};

/// The most searches that any task gets.
pub const MAX_JOBS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Method {
    Bank(Shape),
    #[cfg(feature = "large-programs")]
    Expression(Outlook),
    Checksum,
    #[cfg(feature = "large-programs")]
    Steps,
    /// Calls of one library function, where steps do not fit.
    Calls,
    Enumeration,
    /// Repairs differ in their random streams.
    Repair {
        stream: u8,
    },
    /// Filling the user's sketch. No other method runs beside it.
    Sketch {
        climbs: bool,
    },
}

impl Method {
    /// The entries of the cost table that say how likely this search is to be the right one.
    fn symbols(self) -> Symbols {
        match self {
            Self::Bank(shape) => shape.symbols(),
            #[cfg(feature = "large-programs")]
            Self::Steps | Self::Expression(_) => Symbols::default(),
            Self::Calls => Symbols::default(),
            Self::Checksum => Symbols::default().with(Part::Register),
            Self::Enumeration | Self::Repair { .. } | Self::Sketch { .. } => {
                Symbols::default().with(Part::Line)
            }
        }
    }

    /// The memory below which the search is not worth having, given a task's longest array and what a bank
    /// needs for its shortest example.
    pub(crate) fn least_memory(self, (longest, for_example): (usize, usize)) -> usize {
        let bytes = match self {
            Self::Bank(_) => tuning::LEAST_BANK_MEMORY.max(for_example),
            #[cfg(feature = "large-programs")]
            Self::Steps => super::steps::LEAST_MEMORY,
            #[cfg(feature = "large-programs")]
            Self::Expression(_) => tuning::LEAST_EXPRESSION_MEMORY,
            Self::Repair { .. } | Self::Sketch { .. } => tuning::LEAST_REPAIR_MEMORY,
            Self::Checksum | Self::Calls | Self::Enumeration => tuning::LEAST_CHECKSUM_MEMORY,
        };
        bytes + tuning::MEMORY_PER_ELEMENT * longest
    }

    /// How many times longer than a bank's its work takes on a small processor. Nothing if it has no use for
    /// little memory.
    pub(crate) fn slowness_in_turns(self) -> Option<Work> {
        match self {
            Self::Bank(_) | Self::Calls => Some(1),
            // There is no vector unit.
            Self::Checksum => Some(3),
            _ => None,
        }
    }

    /// The work that the searches with a quicker start get to themselves.
    pub(crate) fn delay(self) -> Work {
        match self {
            Self::Bank(Shape { aim: Aim::PlainMap, .. }) => tuning::LONG_DELAY,
            Self::Bank(_) | Self::Calls | Self::Sketch { .. } => 0,
            Self::Checksum => tuning::SHORT_DELAY,
            #[cfg(feature = "large-programs")]
            Self::Steps | Self::Expression(Outlook::Likely) => tuning::SHORT_DELAY,
            #[cfg(feature = "large-programs")]
            Self::Expression(Outlook::Possible) => tuning::MEDIUM_DELAY,
            Self::Enumeration | Self::Repair { .. } => tuning::LONG_DELAY,
        }
    }
}

/// Which searches may run. Switching one off shows what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Searches {
    /// The value bank, in all its loop shapes.
    pub bank: bool,
    /// Steps that make smaller tasks for the bank.
    pub steps: bool,
    /// The solvers for checksums.
    pub sweep: bool,
    /// Ranked enumeration over lines.
    pub enumeration: bool,
    /// Stochastic repair.
    pub repair: bool,
    /// EM's adapting of the lines that repair draws.
    pub em: bool,
}

impl Default for Searches {
    fn default() -> Self {
        Self { bank: true, steps: true, sweep: true, enumeration: true, repair: true, em: true }
    }
}

/// Searches with their shares, largest first.
pub(crate) type Plan = heapless::Vec<(Method, u32), MAX_JOBS>;

struct Planner<'a> {
    task: Task<'a>,
    costs: &'a Costs,
    searches: Searches,
    plan: Plan,
}

pub(crate) fn plan(task: Task<'_>, config: &Config<'_>) -> Plan {
    let mut planner = Planner { task, costs: &config.costs, searches: config.searches, plan: Plan::new() };
    match (config.language, task.signature().returns) {
        (Language::Paper, _) => {}
        (_, Returns::Array) => planner.for_array(),
        _ => planner.for_number(),
    }
    #[cfg(feature = "large-programs")]
    if let (Language::Full, Some(outlook)) = (config.language, Outlook::of(task)) {
        planner.add(Method::Expression(outlook), outlook.share());
    }
    #[cfg(feature = "large-programs")]
    if config.language == Language::Full {
        planner.add(Method::Steps, tuning::STEPS_SHARE);
    }
    if config.language == Language::Full && Checksums::suits(task) {
        planner.add(Method::Checksum, tuning::CHECKSUM_SHARE);
    }
    // The searches over lines win no task that the bank misses, so they run only without the bank.
    if cfg!(feature = "paper") && (!config.searches.bank || config.language == Language::Paper) {
        planner.add(Method::Enumeration, tuning::LINES_SHARE);
        (0..2).for_each(|stream| planner.add(Method::Repair { stream }, tuning::LINES_SHARE));
    }
    planner.plan
}

/// Fits `plan` to little memory.
pub(crate) fn plan_turns(task: Task<'_>, config: &Config<'_>, mut plan: Plan) -> Plan {
    plan.retain(|entry| entry.0.slowness_in_turns().is_some());
    let mut planner = Planner { task, costs: &config.costs, searches: config.searches, plan };
    if config.language == Language::Full {
        planner.add(Method::Calls, tuning::CALLS_SHARE);
    }
    planner.plan
}

/// The banks that suit a smaller task, with their shares.
pub(crate) fn banks(task: Task<'_>, costs: &Costs) -> heapless::Vec<(Shape, u32), MAX_JOBS> {
    let mut planner = Planner { task, costs, searches: Searches::default(), plan: Plan::new() };
    if task.signature().returns == Returns::Array {
        planner.for_array()
    } else {
        planner.for_number()
    }
    let bank = |(method, share)| match method {
        Method::Bank(shape @ Shape { aim: Aim::Recurrence, .. }) => {
            Some((shape, u32::div_ceil(share, bank_share::SMALLER_RECURRENCE_DIVISOR)))
        }
        Method::Bank(shape) => Some((shape, share)),
        _ => None,
    };
    planner.plan.into_iter().filter_map(bank).collect()
}

/// The plan that replaces the usual one when there is a sketch.
#[cfg(feature = "sketch")]
pub(crate) fn plan_filling(sketch: &crate::lang::Sketch) -> Plan {
    let strategies =
        [false, true].into_iter().filter(|&climbs| !climbs || super::sketch::Climb::suits(sketch));
    strategies.map(|climbs| (Method::Sketch { climbs }, 1)).collect()
}

impl Planner<'_> {
    /// `share` is for hand-set costs. Each bit by which the guide finds the search likelier doubles it.
    fn add(&mut self, method: Method, share: u32) {
        let symbols = method.symbols();
        let parts = Part::ALL.iter().filter(|&&part| symbols.has(part));
        let likelier: i32 =
            parts.map(|&part| i32::from(part.hand_set_cost()) - self.costs.of(part) as i32).sum();
        let doublings = likelier.clamp(-tuning::MOST_SHARE_HALVINGS, tuning::MOST_SHARE_DOUBLINGS);
        let share = share << (tuning::MOST_SHARE_HALVINGS + doublings);

        let share = match method {
            Method::Checksum if cfg!(feature = "checksum") => {
                share.max(self.plan.iter().map(|entry| entry.1).sum::<u32>() / tuning::CHECKSUM_SHARE_DIVISOR)
            }
            _ => share,
        };

        let place = self.plan.partition_point(|entry| entry.1 >= share);
        let allowed = match method {
            Method::Bank(_) => self.searches.bank,
            #[cfg(feature = "large-programs")]
            Method::Expression(_) => self.searches.bank,
            #[cfg(feature = "large-programs")]
            Method::Steps => self.searches.steps && self.searches.bank,
            Method::Calls => self.searches.steps,
            Method::Checksum => self.searches.sweep,
            Method::Enumeration => self.searches.enumeration,
            Method::Repair { .. } => self.searches.repair,
            Method::Sketch { .. } => true,
        };
        if allowed && place < MAX_JOBS {
            self.plan.truncate(MAX_JOBS - 1);
            let _ = self.plan.insert(place, (method, share));
        }
    }

    fn bank(&mut self, frame: Frame, aim: Aim, cost: Cost, share: u32) {
        self.add(Method::Bank(Shape { frame, aim, cost }), share);
    }

    fn always(&self, holds: impl Fn(Example<'_>) -> bool) -> bool {
        self.task.examples().all(holds)
    }

    /// One array of each length: a loop over it reads the others of that length too.
    fn arrays(&self) -> heapless::Vec<u8, MAX_PARAMS> {
        let mut arrays = heapless::Vec::<u8, MAX_PARAMS>::new();
        for array in self.task.signature().positions(Kind::Array) {
            let same_length = |&other: &u8| {
                self.always(|example| Frame::each(array).turns(example) == Frame::each(other).turns(example))
            };
            if !arrays.iter().any(same_length) {
                arrays.extend([array]);
            }
        }
        arrays
    }

    /// The loops that run on a number, each with its cost.
    fn number_frames(&self) -> heapless::Vec<(Frame, Cost), { 3 * MAX_PARAMS }> {
        const LONGEST_COUNT: i32 = 600;
        let mut frames = heapless::Vec::new();
        for param in self.task.signature().positions(Kind::Number) {
            let values = || self.task.examples().map(move |example| example.inputs[usize::from(param)][0]);
            if values().filter(|value| (2..=LONGEST_COUNT).contains(value)).count()
                >= self.task.count().min(4).div_ceil(2)
            {
                frames.extend([(Frame::Count { param }, self.costs.of(Part::CountLoop))]);
            }
            if values().any(|value| value.unsigned_abs() > 12) {
                frames.extend(
                    [true, false]
                        .map(|decimal| (Frame::Digits { param, decimal }, self.costs.of(Part::DigitLoop))),
                );
            }
        }
        frames
    }

    fn for_number(&mut self) {
        let (costs, arrays) = (self.costs, self.arrays());
        let recurrence = costs.of(Part::Recurrence);
        let is_record = self.task.has_fixed_lengths();
        for &array in &arrays {
            self.bank(Frame::each(array), Aim::Value, 0, bank_share::EACH / arrays.len() as u32);
        }
        if let [a, b, ..] = arrays[..] {
            self.bank(Frame::Zip { arrays: [a, b] }, Aim::Value, 2, bank_share::ZIP);
        }
        if let Some(&array) = arrays.first() {
            let trimmed = costs.of(Part::TrimmedLoop);
            self.bank(Frame::each(array), Aim::Recurrence, recurrence, bank_share::RECURRENCE);
            self.bank(
                Frame::Each { array, front: 1, back: 0 },
                Aim::Value,
                trimmed,
                bank_share::WITHOUT_FIRST,
            );
            self.bank(
                Frame::Each { array, front: 1, back: 1 },
                Aim::Value,
                trimmed + 1,
                bank_share::WITHOUT_ENDS,
            );
            self.bank(
                Frame::Each { array, front: 2, back: 0 },
                Aim::Value,
                trimmed + 1,
                bank_share::WITHOUT_FIRST_TWO,
            );
            self.bank(Frame::Pairs { array }, Aim::Value, costs.of(Part::PairLoop), bank_share::PAIRS);
            self.bank(Frame::Chunks { array }, Aim::Value, costs.of(Part::ChunkLoop), bank_share::CHUNKS);
        }
        let straight = match arrays[..] {
            [] => bank_share::STRAIGHT,
            _ if is_record => bank_share::STRAIGHT_ON_RECORD,
            _ => bank_share::STRAIGHT_ON_ARRAY,
        };
        self.bank(Frame::Straight, Aim::Value, 0, straight);
        if !arrays.is_empty() {
            return;
        }
        let frames = self.number_frames();
        for &(frame, cost) in &frames {
            let whole =
                if matches!(frame, Frame::Count { .. }) { bank_share::COUNT } else { bank_share::DIGITS };
            let share = whole / frames.len() as u32;
            self.bank(frame, Aim::Value, cost, share);
            self.bank(
                frame,
                Aim::Recurrence,
                cost + recurrence,
                share.div_ceil(bank_share::NUMBER_RECURRENCE_DIVISOR),
            );
        }
        if !frames.is_empty() {
            self.bank(
                Frame::Probe,
                Aim::Recurrence,
                costs.of(Part::WhileLoop).saturating_sub(1),
                bank_share::WHILE,
            );
        }
    }

    fn for_array(&mut self) {
        let (costs, arrays) = (self.costs, self.arrays());
        let (trimmed, sorted) = (costs.of(Part::TrimmedLoop), Order::of_outputs(self.task).is_some());
        let mut loops = heapless::Vec::<(Frame, Cost, u32), { 3 * MAX_PARAMS }>::new();
        loops.extend(arrays.iter().map(|&array| (Frame::each(array), 0, bank_share::ARRAY_EACH)));
        if let [a, b, ..] = arrays[..] {
            loops.extend([(Frame::Zip { arrays: [a, b] }, 0, bank_share::ARRAY_ZIP)]);
        }
        if let Some(&array) = arrays.first() {
            loops.extend([
                (Frame::Each { array, front: 1, back: 0 }, trimmed, bank_share::ARRAY_WITHOUT_FIRST),
                (Frame::Each { array, front: 1, back: 1 }, trimmed + 2, bank_share::ARRAY_WITHOUT_ENDS),
            ]);
        } else {
            loops.extend(
                self.number_frames()
                    .iter()
                    .map(|&(frame, cost)| (frame, cost, bank_share::ARRAY_FROM_NUMBER)),
            );
        }
        let mut has_own_loop = false;
        for (frame, cost, share) in loops {
            let ratio = (1..=MOST_PER_TURN)
                .find(|ratio| self.always(|example| example.output.len() == ratio * frame.turns(example)));
            if let Some(ratio) = ratio {
                self.bank(
                    frame,
                    Aim::Map { per_turn: ratio as u8 },
                    cost + 2 * (ratio as Cost - 1),
                    share.max(bank_share::MAP),
                );
                if ratio == 1 && cost == 0 && !core::mem::replace(&mut has_own_loop, true) {
                    self.bank(frame, Aim::PlainMap, 0, bank_share::PLAIN_MAP);
                }
            }
            if ratio.is_none()
                && cost == 0
                && self.always(|example| example.output.len() <= 2 * frame.turns(example))
            {
                self.bank(frame, Aim::Expand, 0, bank_share::EXPAND);
            }
            let filters =
                ratio.is_none() && self.always(|example| example.output.len() <= frame.turns(example));
            if filters || ratio == Some(1) {
                if cfg!(feature = "large-programs") && cost == 0 {
                    self.bank(
                        frame,
                        Aim::Recurrence,
                        costs.of(Part::Recurrence),
                        bank_share::ARRAY_RECURRENCE,
                    );
                }
                let share =
                    if filters || sorted { share } else { share / bank_share::IDLE_FILTER_DIVISOR + 1 };
                self.bank(frame, Aim::Filter, cost, share);
            }
        }
        if !has_own_loop {
            self.bank(Frame::Output, Aim::Map { per_turn: 1 }, 0, bank_share::MAP);
        }
        self.bank(
            arrays.first().map_or(Frame::Straight, |&array| Frame::each(array)),
            Aim::Pieces,
            0,
            if has_own_loop { bank_share::PIECES_BESIDE_MAP } else { bank_share::PIECES },
        );
    }
}
