//! Runs a step on the examples, and keeps its value in the pool if that is new.

use fearless_simd::Level;

use super::compose::{Composer, Term, TermId};
use super::guided::{self, Guide};
use super::pool::{Id, LEVELS, NONE, Pool, Value, flag};
use super::rules::{Pick, Rule, RuleId, Rules};
use super::step::{Role, Scalar, Step};
use super::text;
use crate::arena::Arena;
use crate::lang::{Kind, Returns, Signature};
use crate::resume::{Meter, Work};
use crate::search::costs::{Cost, Costs};
use crate::search::machine::{Ending, Programs};
use crate::task::Task;
use crate::vector::{LANES, Slices};

/// What it costs to name a value that is already paid for.
pub(super) const REUSE: Cost = 2;
/// The constants that steps take, beside those that the user suggests.
const CONSTANTS: [i32; 18] = [0, 1, 2, 3, -1, 4, 8, 10, 255, 5, 7, 15, 16, 100, 256, 9, 60, 128];
/// The price of a constant that the inputs keep repeating.
const MARKER: Cost = 5;
const LISTED_NUMBERS: u8 = 5;
/// The loop turns that a rule may take on one row: so many, and so many more for each element of the longest.
const FUEL: (i32, i32) = (200, 25);
/// The machine's work counts this many times, since the shares were set for rows that ran one by one.
const LANE_WORK: Work = 4;
/// Beyond this many cells, each doubling delays a value by two levels.
const LARGE: usize = 320;
/// The delays of a value with far larger numbers than the task has, and of one that is mostly empty.
const OVERFLOWING: usize = 4;
const SPARSE: usize = 3;
/// The delay of a sequence that is made from numbers that were folded from another.
const COUNTED: usize = 4;
/// The delay of a number that is made from more than the inputs. Few are anything but a last step.
const SUMMARY: usize = 2;

/// The pool's part of the memory, in sixteenths, and the most bytes for the machine's arrays.
const POOL_MEMORY: usize = 10;
const MACHINE_MEMORY: usize = 2 << 20;

/// What works out values.
pub(super) struct Evaluator<'m> {
    pub(super) pool: Pool<'m>,
    pub(super) rules: Rules<'m>,
    pub(super) costs: Costs,
    pub(super) guide: Option<Guide<'m>>,
    /// For the interpreter's arrays.
    pub(super) space: &'m mut [i32],
    /// It holds the program of the last [`Self::prepare`], and whether that calls a function for text.
    machine: Programs<'m>,
    calls_text: bool,
    level: Level,
    /// The longest row of an input, and the magnitude from which a number looks like an overflow.
    longest: i32,
    huge: u32,
    pub(super) candidates: u64,
    /// For each rule, what [`Self::order_rules`] gave it, or 0 if it makes no values.
    pub(super) levels: &'m mut [u8],
}

/// Adds the terms of a rule.
pub(super) fn add_rule(composer: &mut Composer<'_>, rule: &Rule, arguments: &[TermId]) -> Option<TermId> {
    let Some(segments) = rule.over else { return composer.step(rule.step, 0, arguments) };
    let segment = composer.step(Step::Read(Role::Segment), 0, &[])?;
    let body = match (rule.step, rule.picks[2]) {
        (Step::Read(_), _) => segment,
        (step, Pick::None) => composer.step(step, 0, &[segment])?,
        (step, Pick::Same) => {
            let element = composer.step(Step::Read(Role::Element), 0, &[])?;
            composer.step(step, 0, &[segment, element])?
        }
        (step, _) => composer.step(step, 0, &[segment, arguments[2]])?,
    };
    composer.step(Step::Over(segments), 0, &[arguments[0], arguments[1], body])
}

impl<'m> Evaluator<'m> {
    /// Takes its share of `arena`.
    pub(super) fn new(rules: Rules<'m>, costs: Costs, level: Level, arena: &mut Arena<'m>) -> Option<Self> {
        let (space, levels) = (arena.take(super::SPACE)?, arena.take(rules.end().into())?);
        let machine = Programs::new((arena.bytes_left() / 16).min(MACHINE_MEMORY), arena)?;
        let pool = Pool::new(Arena::new(arena.blocks(arena.bytes_left() / 16 * POOL_MEMORY)?))?;
        Some(Self {
            pool,
            rules,
            costs,
            guide: None,
            space,
            machine,
            calls_text: false,
            level,
            longest: 0,
            huge: 0,
            candidates: 0,
            levels,
        })
    }

    /// By how much limits that are set in levels move.
    pub(super) fn slack(&self) -> usize {
        if self.guide.is_some() { guided::SLACK } else { 0 }
    }

    /// The level by which a value may be an argument. A guide only puts it off.
    pub(super) fn standing(&self, value: &Value) -> u8 {
        if self.guide.is_some() {
            value.level.min(value.price.min(u8::MAX.into()) as u8)
        } else {
            value.level
        }
    }

    /// Starts over from the inputs of these examples, and the constants.
    pub(super) fn restart(&mut self, task: Task<'_>, examples: &[u32]) -> Option<()> {
        let examples = || examples.iter().map(|&index| task.example(index as usize));
        let rows = || examples().flat_map(|example| example.inputs.into_iter().chain([example.output]));
        let largest = rows().flatten().map(|cell| cell.unsigned_abs()).max()?;
        self.longest = rows().map(<[i32]>::len).max()?.max(8) as i32;
        self.huge = largest.max(1 << 12).saturating_mul(1 << 8);
        self.pool.clear(examples().len());
        let input = self.rules.find(Step::Input)?;
        for (position, &kind) in task.signature().params().iter().enumerate() {
            self.pool.begin()?;
            examples().try_for_each(|example| self.pool.push_row(example.inputs[position]))?;
            // Inputs are found by their positions, so equal ones are both kept.
            self.keep_leaf(
                input,
                position as i32,
                REUSE,
                flag::when(kind == Kind::Array, flag::SEQUENCE),
                true,
            );
        }
        let suggested = heapless::Vec::<i32, 8>::from_iter(self.costs.suggested().iter().copied());
        suggested
            .into_iter()
            .chain(CONSTANTS)
            .try_for_each(|constant| self.constant(constant, true).map(drop))?;
        if self.rules.has_text {
            self.list_literals(task)?;
        }
        let params = task.signature().params().len() as Id;
        if let Some(marker) = (0..params).find_map(|input| self.marker(input)) {
            self.pool.begin()?;
            (0..self.pool.rows()).try_for_each(|_| self.pool.push_row(&[marker]))?;
            self.keep_leaf(self.rules.find(Step::Const)?, marker, MARKER, flag::CONSTANT, true);
        }
        self.list_numbers(task.signature());
        self.pool.end_leaves();
        Some(())
    }

    /// An element that is in most rows of a varied input, as a separator or an escape is.
    fn marker(&self, input: Id) -> Option<i32> {
        let (cells, rows) = (self.pool.cells(input), self.pool.rows());
        let count = |cell: &i32| cells.iter().filter(|&other| other == cell).count();
        let commonest = cells.iter().take(64).max_by_key(|cell| count(cell))?;
        let holders = (0..rows).filter(|&row| self.pool.row(input, row).contains(commonest)).count();
        (cells.len() > rows && 2 * holders > rows && 6 * count(commonest) > cells.len()).then_some(*commonest)
    }

    /// Lists three or more numbers as one sequence, so that they can be sorted or counted.
    fn list_numbers(&mut self, signature: Signature) -> Option<()> {
        let mut numbers = signature.positions(Kind::Number).map(Id::from);
        (numbers.clone().count() >= 3).then_some(())?;
        let (first, mut meter) = (numbers.next()?, Meter::default());
        let all =
            numbers.try_fold(first, |list, number| self.derive(Step::Concat, &[list, number], &mut meter))?;
        let value = *self.pool.value(all);
        self.pool.draft_pointwise(all, all, |cell, _| cell);
        let price = REUSE * self.pool.row(all, 0).len() as Cost;
        let value = Value { flags: value.flags | flag::LISTED, level: LISTED_NUMBERS, price, ..value };
        self.pool.keep(value, self.pool.draft_hashes(true));
        Some(())
    }

    pub(super) fn constant(&mut self, constant: i32, is_listed: bool) -> Option<Id> {
        self.pool.begin()?;
        (0..self.pool.rows()).try_for_each(|_| self.pool.push_row(&[constant]))?;
        let (rule, price) = (self.rules.find(Step::Const)?, self.costs.of_constant(constant));
        Some(self.keep_leaf(rule, constant, price, flag::CONSTANT, is_listed))
    }

    /// Keeps the draft as a value that no step made.
    pub(super) fn keep_leaf(
        &mut self,
        rule: RuleId,
        datum: i32,
        price: Cost,
        flags: u8,
        is_listed: bool,
    ) -> Id {
        let hashes = self.pool.draft_hashes(flags & flag::SEQUENCE != 0);
        let listed = if is_listed && !self.pool.knows(hashes.1) { flag::LISTED } else { 0 };
        let flags = flags | listed | self.draft_flags();
        // Steps take 0 and 1 far more often than other constants.
        let level = if flags & flag::CONSTANT != 0 && flags & flag::BINARY != 0 {
            1 + datum as u8
        } else {
            price as u8
        };
        let value = Value { datum, price, own_price: price, level, flags, ..Value::of_rule(rule, [NONE; 3]) };
        self.pool.keep(value, hashes)
    }

    /// Sets the levels by which each rule's values come after their arguments.
    pub(super) fn order_rules(&mut self, meter: &mut Meter) {
        for (id, level) in (0..).zip(&mut *self.levels) {
            let rule = self.rules.suits(id).then(|| self.rules.get(id)).flatten();
            *level = rule.map_or(0, |rule| {
                let reuse = if matches!(rule.picks[0], Pick::Source(_) | Pick::Split(_)) { REUSE } else { 0 };
                let price = self.rules.price(&rule, &self.costs);
                let guided = self.guide.as_mut().map_or(0, |guide| guide.delay(self.rules, id, &rule, meter));
                let own = (price + reuse).saturating_add_signed(i32::from(rule.delay) + guided);
                if rule.ceiling == 0 { 0 } else { own.clamp(1, u8::MAX.into()) as u8 }
            });
            meter.spend(15);
        }
    }

    /// Readies the program of a rule for arguments like these, if it is `wanted` whether that gives a sequence,
    /// and tells whether it does.
    pub(super) fn prepare(
        &mut self,
        rule: &Rule,
        arguments: [Id; 3],
        wanted: impl Fn(bool) -> bool,
        meter: &mut Meter,
    ) -> Option<bool> {
        meter.spend(TEMPLATE / 8);
        let mut composer = Composer::new(self.rules.library, &|_| &[]);
        let (mut kinds, mut terms) = (heapless::Vec::<Kind, 3>::new(), heapless::Vec::<TermId, 3>::new());
        for (datum, id) in (0..).zip(arguments).filter(|argument| argument.1 != NONE) {
            let is_sequence = self.pool.value(id).has(flag::SEQUENCE);
            kinds.extend([if is_sequence { Kind::Array } else { Kind::Number }]);
            terms.extend([composer.add(Term {
                step: Step::Input,
                datum,
                is_sequence,
                arguments: [].into(),
            })?]);
        }
        let root = add_rule(&mut composer, rule, &terms)?;
        wanted(composer.is_sequence(root)).then_some(())?;
        meter.spend(TEMPLATE);
        let returns = if composer.is_sequence(root) { Returns::Array } else { Returns::Number };
        let program = composer.finish(root, Signature::new(&kinds, returns)?)?;
        self.costs.allows(&program).then(|| self.machine.compile(program.main()))??;
        self.calls_text = program.helpers().functions().next_back().is_some_and(|called| called.text() != 0);
        Some(returns == Returns::Array)
    }

    /// Runs the prepared program with up to sixteen lanes of `inputs`.
    fn run_lanes(&mut self, inputs: &[Slices], count: usize, is_strict: bool, meter: &mut Meter) -> Ending {
        let longest: i32 = inputs.iter().map(|input| input.lens.into_iter().fold(0, i32::max)).sum();
        let fuel = (FUEL.0 + FUEL.1 * longest) * if self.calls_text { text::MORE_FUEL } else { 1 };
        let (cells, mut own) = (self.pool.padded_cells(), Meter::default());
        let ending = self.machine.run(self.level, (cells, inputs, count), (fuel, is_strict), &mut own);
        meter.spend(30 * count as Work + LANE_WORK * own.spent());
        ending
    }

    /// Makes the draft the result of the prepared program. Nothing if it strains or takes too long.
    pub(super) fn run(&mut self, arguments: [Id; 3], meter: &mut Meter) -> Option<()> {
        self.pool.begin()?;
        let arity = arguments.iter().take_while(|&&id| id != NONE).count();
        for first in (0..self.pool.rows()).step_by(LANES) {
            let (count, mut inputs) = (LANES.min(self.pool.rows() - first), [Slices::default(); 3]);
            for (input, &id) in inputs.iter_mut().zip(&arguments[..arity]) {
                *input = self.pool.locate_rows(id, first..first + count);
            }
            (self.run_lanes(&inputs[..arity], count, true, meter).failed == 0).then_some(())?;
            self.machine.write_results(self.level, self.pool.push_rows(&self.machine.lens()[..count])?);
        }
        Some(())
    }

    /// Drops the candidates for which the prepared program gives no goal on the first row, as nearly all do.
    pub(super) fn screen(&mut self, candidates: &mut Group, aim: &Aim, meter: &mut Meter) {
        let arity = candidates[0].iter().take_while(|&&id| id != NONE).count();
        let mut inputs = [Slices::default(); 3];
        for (lane, arguments) in candidates.iter().enumerate() {
            for (input, &id) in inputs.iter_mut().zip(&arguments[..arity]) {
                (input.starts[lane], input.lens[lane]) = self.pool.locate_row(id, aim.first_row);
            }
        }
        let failed = self.run_lanes(&inputs[..arity], candidates.len(), false, meter).failed;
        let mut hits = 0;
        for &goal in &aim.goals {
            hits |= self.machine.lanes_giving(self.level, self.pool.row(goal, aim.first_row));
        }
        let mut lanes = 0..;
        candidates.retain(|_| lanes.next().is_some_and(|lane| (hits & !failed) >> lane & 1 == 1));
    }

    /// Works out a step for a backward one to use. It is not listed.
    pub(super) fn derive(&mut self, step: Step, given: &[Id], meter: &mut Meter) -> Option<Id> {
        let arguments = core::array::from_fn(|at| given.get(at).copied().unwrap_or(NONE));
        let id = self.rules.find(step)?;
        let is_sequence = self.prepare(&self.rules.get(id)?, arguments, |_| true, meter)?;
        self.run(arguments, meter)?;
        let flags = flag::when(is_sequence, flag::SEQUENCE) | self.draft_flags();
        let own_price =
            if step == Step::Concat { 0 } else { self.rules.price(&self.rules.get(id)?, &self.costs) };
        Some(self.pool.keep(
            Value { flags, own_price, ..Value::of_rule(id, arguments) },
            self.pool.draft_hashes(is_sequence),
        ))
    }

    /// The commonest rules need no program. With an `aim`, it gives nothing for a miss on the first row.
    pub(super) fn run_operator(
        &mut self,
        step: Step,
        [a, b, _]: [Id; 3],
        aim: Option<&Aim>,
        meter: &mut Meter,
    ) -> Option<()> {
        let (Step::Apply(Scalar::Op(op)), b) = (step, if b == NONE { a } else { b }) else { return None };
        meter.spend(20);
        if let Some(aim) = aim {
            let first = |id| self.pool.row(id, aim.first_row).first();
            let cell = first(a).zip(first(b)).map(|(&a, &b)| op.apply(a, b));
            aim.goals.iter().any(|&goal| first(goal) == cell.as_ref()).then_some(())?;
        }
        self.pool.begin()?;
        let mut strained = false;
        self.pool.draft_pointwise(a, b, |a, b| {
            strained |= op.is_strained_by(b);
            op.apply(a, b)
        });
        meter.spend(40 + 2 * self.pool.draft().len() as Work);
        (!strained).then_some(())
    }

    fn draft_flags(&self) -> u8 {
        let (least, most) = extremes(self.level, self.pool.draft());
        self.flags_between(least, most)
    }

    fn flags_between(&self, least: i32, most: i32) -> u8 {
        let is_small = least >= -1 && most <= self.longest + 1;
        flag::when(least >= 0 && most <= 1, flag::BINARY) | flag::when(is_small, flag::SMALL)
    }

    /// Lists the draft, unless it is known or says nothing.
    pub(super) fn consider(
        &mut self,
        (id, rule): (RuleId, &Rule),
        arguments: [Id; 3],
        level: usize,
        is_sequence: bool,
        meter: &mut Meter,
    ) {
        let hashes = self.pool.draft_hashes(is_sequence);
        let segments = (rule.over.is_some() && rule.step == Step::Len)
            .then(|| hashes.1.wrapping_mul(2 * (u64::from(arguments[0]) << 16 | u64::from(id)) + 3))
            .filter(|&hash| !self.pool.knows(hash));
        let is_known = self.pool.knows(hashes.1);
        if is_known && segments.is_none() {
            return;
        }
        let (least, most) = extremes(self.level, self.pool.draft());
        let empty_rows = self.pool.draft_ends().windows(2).filter(|ends| ends[0] == ends[1]).count();
        let level = level + 2 * (self.pool.draft().len().div_ceil(LARGE).max(1)).ilog2() as usize;
        let delay = if least.unsigned_abs().max(most.unsigned_abs()) > self.huge { OVERFLOWING } else { 0 }
            + if is_sequence && self.is_counted_from_summary(arguments) { COUNTED } else { 0 }
            + if !is_sequence && self.pool.value(arguments[0]).level > 2 * REUSE as u8 { SUMMARY } else { 0 }
            + if 4 * empty_rows > 3 * self.pool.rows() { SPARSE } else { 0 };
        let is_listed = least < most && level + delay < LEVELS && !is_known;
        if !is_listed && segments.is_none() {
            return;
        }
        segments.into_iter().for_each(|hash| self.pool.remember(hash));
        let own_price = self.rules.price(rule, &self.costs);
        let paid = rule.picks.iter().zip(arguments).map(|(pick, id)| match pick {
            Pick::None | Pick::Same | Pick::Split(1..) => 0,
            Pick::Source(_) | Pick::Split(0) => REUSE,
            Pick::Main(_) | Pick::Side(..) => self.pool.value(id).price,
        });
        let mut value =
            Value { own_price, price: own_price + paid.sum::<Cost>(), ..Value::of_rule(id, arguments) };
        value.hash = hashes.1;
        value.flags = self.flags_between(least, most)
            | flag::when(is_sequence, flag::SEQUENCE)
            | flag::when(is_listed, flag::LISTED)
            | flag::when(segments.is_some(), flag::SEGMENTS);
        self.trace(rule, &mut value);
        let guided = self
            .guide
            .as_mut()
            .map(|guide| guide.level(&self.pool, &value, [level, delay], self.rules.is_users(rule), meter));
        value.level = guided.unwrap_or(level + delay).min(LEVELS - 1) as u8;
        self.pool.keep(value, hashes);
    }

    fn is_counted_from_summary(&self, arguments: [Id; 3]) -> bool {
        let values = || arguments.iter().filter(|&&id| id != NONE).map(|&id| self.pool.value(id));
        !values().any(|value| value.has(flag::SEQUENCE))
            && values().any(|value| value.source != NONE && self.pool.value(value.source).has(flag::SEQUENCE))
    }

    /// Notes where a new value, whose cells are the draft, comes from.
    fn trace(&self, rule: &Rule, value: &mut Value) {
        let arguments = || value.arguments().map(|id| (id, self.pool.value(id)));
        let sequences = || arguments().filter(|argument| argument.1.has(flag::SEQUENCE));
        let aligned =
            sequences().filter(|argument| self.pool.ends(argument.1.shape) == self.pool.draft_ends());
        let keeps_places = rule.over.is_some_and(|segments| segments.follow_elements())
            || (rule.over.is_none() && matches!(rule.step, Step::Apply(_) | Step::Scan(_) | Step::Indices));
        let mapped =
            aligned.last().filter(|_| value.has(flag::SEQUENCE) && keeps_places && !self.reorders(rule.step));
        let varying = || arguments().find(|argument| !argument.1.has(flag::CONSTANT));
        let (source, from) = mapped.or(sequences().next()).or_else(varying).unwrap_or((NONE, value));
        let inherits = from.source != NONE && (from.has(flag::POINTWISE) || !from.has(flag::SEQUENCE));
        let is_test = value.has(flag::BINARY)
            && (self.compares(rule.step) || sequences().any(|it| it.1.has(flag::TEST)));
        value.source = if inherits { from.source } else { source };
        value.flags |= flag::when(mapped.is_some(), flag::POINTWISE) | flag::when(is_test, flag::TEST);
    }

    fn reorders(&self, step: Step) -> bool {
        let gives_array = |at| self.rules.library.function(at).signature().returns == Returns::Array;
        matches!(step, Step::Apply(Scalar::Call(at)) if gives_array(at))
    }

    fn compares(&self, step: Step) -> bool {
        let (Step::Apply(scalar) | Step::Adjacent(scalar)) = step else { return false };
        match scalar {
            Scalar::Op(op) => op.is_comparison(),
            Scalar::Idiom(idiom) => idiom.is_test(),
            Scalar::Call(at) => self.rules.library.function(at).signature().returns == Returns::YesNo,
            Scalar::Fields(_) | Scalar::Index => false,
        }
    }
}

/// The work of writing a rule's program.
pub(super) const TEMPLATE: Work = 1200;

/// The arguments of some candidates of one rule.
pub(super) type Group = heapless::Vec<[Id; 3], LANES>;

/// The values that a last step should give, and the row that best tells them from others.
pub(super) struct Aim {
    pub(super) goals: heapless::Vec<Id, 12>,
    pub(super) first_row: usize,
}

/// The compiler makes vector code of it.
fn extremes(level: Level, cells: &[i32]) -> (i32, i32) {
    dispatch!(level, _simd => {
        let (mut least, mut most) = (i32::MAX, i32::MIN);
        for &cell in cells {
            (least, most) = (least.min(cell), most.max(cell));
        }
        (least, most)
    })
}
