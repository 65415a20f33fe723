//! Backward steps: they undo a last operation, and leave one or two simpler outputs to look for.

mod text;

use super::evaluator::Evaluator;
use super::pool::{Id, NONE, Pool, Value, flag};
use super::rules::RuleId;
use super::step::{Cut, Scalar, Step};
use crate::lang::Op;
use crate::resume::Meter;
use crate::search::costs::{Cost, roundest};

pub(super) const MOST_GOALS: usize = 64;
/// Backward steps chain this deep.
const DEPTH: u8 = 2;
/// The levels up to which a value is taken from each cell of a goal, and from one of its ends.
const OPERAND_LEVEL: u8 = 6;
const FACTOR_LEVEL: u8 = 4;
const END_LEVEL: u8 = 16;
/// The most cells of an output that is split into numbers.
const TUPLE: usize = 5;
/// The most values that are taken from one end.
const ENDS: u8 = 3;

/// The odds against a goal, beside its parent: with evidence that the step simplified it, and without.
const REVERSED: u32 = 8;
const DIFFERENCES: [u32; 2] = [3, 30];
const INTERLEAVED: [u32; 2] = [2, 16];
const REPEATED: u32 = 3;
const DIGITS: [u32; 2] = [3, 24];
const FIELDS: [u32; 2] = [4, 40];
const RESIDUE: u32 = 3;
const REST: [u32; 2] = [2, 8];
const CONDITION: u32 = 2;

/// A goal's number. The task's own output is 0.
pub(super) type GoalId = u8;

/// An output to look for.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// A value with the wanted cells, and the rows where they matter.
    pub(super) wanted: Id,
    pub(super) rows: u64,
    pub(super) is_test: bool,
    /// The odds against its being the right one to look for.
    pub(super) odds: u32,
    /// What the steps back to the task's output cost.
    pub(super) price: Cost,
    /// The cheapest value that gives it, and that value's price.
    pub(super) best: Option<(Id, Cost)>,
    /// The step that makes its parent from it.
    pub(super) split: Option<Split>,
    depth: u8,
    /// For its start and its end: the most cells that a value explains there, and how many values have.
    ends: [(u32, u8); 2],
}

#[derive(Clone, Copy)]
pub(super) struct Split {
    pub(super) parent: GoalId,
    pub(super) rule: RuleId,
    pub(super) parts: [Part; 3],
}

/// An argument of the operation that was undone.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Known(Id),
    Wanted(GoalId),
}

/// An argument, before it has a goal.
#[derive(Clone, Copy)]
enum Half {
    Known(Id),
    Wanted(Id),
}

#[derive(Default)]
pub(super) struct Goals {
    pub(super) list: heapless::Vec<Goal, MOST_GOALS>,
    /// The values that give the task's output in some of the rows, and those rows.
    partial: heapless::Vec<(Id, u64), 24>,
}

/// Takes backward steps from one goal.
pub(super) struct Splitter<'a, 'm> {
    pub(super) goals: &'a mut Goals,
    pub(super) evaluator: &'a mut Evaluator<'m>,
    pub(super) meter: &'a mut Meter,
    pub(super) parent: GoalId,
}

impl Goals {
    pub(super) fn of_output(wanted: Id, rows: usize, is_test: bool) -> Self {
        let rows = u64::MAX >> (64 - rows);
        let root = Goal {
            wanted,
            rows,
            is_test,
            odds: 1,
            price: 0,
            best: None,
            split: None,
            depth: 0,
            ends: [(0, 0); 2],
        };
        Self { list: [root].into(), partial: heapless::Vec::new() }
    }
}

impl Goal {
    pub(super) fn is_met_by(&self, pool: &Pool<'_>, id: Id) -> bool {
        let (value, wanted) = (pool.value(id), pool.value(self.wanted));
        if self.rows.count_ones() as usize == pool.rows() {
            return value.hash == wanted.hash;
        }
        value.shape == wanted.shape && self.rows().all(|row| pool.row(id, row) == pool.row(self.wanted, row))
    }

    /// Its length, if that is short and the same in every row.
    pub(super) fn tuple_len(&self, pool: &Pool<'_>) -> Option<usize> {
        let len = pool.row(self.wanted, 0).len();
        ((2..=TUPLE).contains(&len) && self.rows().all(|row| pool.row(self.wanted, row).len() == len))
            .then_some(len)
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let rows = self.rows;
        (0..64 - rows.leading_zeros() as usize).filter(move |row| rows >> row & 1 == 1)
    }
}

impl Splitter<'_, '_> {
    fn goal(&self) -> Goal {
        self.goals.list[usize::from(self.parent)]
    }

    fn pool(&self) -> &Pool<'_> {
        &self.evaluator.pool
    }

    fn derive(&mut self, step: Step, arguments: &[Id]) -> Option<Id> {
        self.evaluator.derive(step, arguments, self.meter)
    }

    fn call(&mut self, name: &str, arguments: &[Id]) -> Option<Id> {
        self.derive(self.evaluator.rules.named(name)?, arguments)
    }

    fn with_constant(&mut self, step: Step, argument: Id, constant: i32) -> Option<Id> {
        let constant = self.evaluator.constant(constant, false)?;
        self.derive(step, &[argument, constant])
    }

    /// Takes the steps that need no other value.
    pub(super) fn split(&mut self) {
        let Goal { wanted, depth, is_test, .. } = self.goal();
        if self.is_text() {
            return self.split_text();
        }
        if self.untuple(wanted).is_some() || depth >= DEPTH || is_test {
            return;
        }
        if self.pool().value(wanted).has(flag::SEQUENCE) {
            self.unscan(wanted);
            self.unzip(wanted);
            self.unrepeat(wanted);
            self.join_digits(wanted);
            if depth == 0 {
                self.unreverse(wanted);
            }
        } else if depth == 0 {
            for base in [10, 2, 256] {
                self.take_digits(wanted, base);
            }
            for bits in [8, 16, 4] {
                self.take_fields(wanted, bits);
            }
        }
    }

    /// Takes the first cell off an output whose length is short and fixed.
    fn untuple(&mut self, wanted: Id) -> Option<()> {
        let len = self.goal().tuple_len(self.pool())?;
        let first = self.derive(Step::First, &[wanted])?;
        let rest = if len == 2 {
            self.derive(Step::Last, &[wanted])
        } else {
            self.with_constant(Step::Slice(Cut::From), wanted, 1)
        };
        self.add(Step::Concat, &[Half::Wanted(first), Half::Wanted(rest?)], 1)
    }

    fn unreverse(&mut self, wanted: Id) -> Option<()> {
        let reversed = self.derive(Step::Reversed, &[wanted])?;
        self.add(Step::Reversed, &[Half::Wanted(reversed)], REVERSED)
    }

    fn unscan(&mut self, wanted: Id) -> Option<()> {
        let deltas = self.call("deltas", &[wanted])?;
        let odds = DIFFERENCES[usize::from(!self.simplifies(deltas))];
        self.add(Step::Scan(Scalar::Op(Op::Add)), &[Half::Wanted(deltas)], odds)
    }

    fn unzip(&mut self, wanted: Id) -> Option<()> {
        let even = self.with_constant(Step::Slice(Cut::Every(0)), wanted, 2)?;
        let odd = self.with_constant(Step::Slice(Cut::Every(1)), wanted, 2)?;
        let is_whole = self.pool().value(even).shape == self.pool().value(odd).shape;
        let redo = self.evaluator.rules.named("interleave")?;
        self.add(redo, &[Half::Wanted(even), Half::Wanted(odd)], INTERLEAVED[usize::from(!is_whole)])
    }

    fn unrepeat(&mut self, wanted: Id) -> Option<()> {
        let (values, counts) = (self.call("dedup", &[wanted])?, self.call("run_lengths", &[wanted])?);
        (3 * self.pool().cells(values).len() < 2 * self.pool().cells(wanted).len()).then_some(())?;
        self.add(Step::Repeat, &[Half::Wanted(values), Half::Wanted(counts)], REPEATED)
    }

    /// Undoes taking a number apart.
    fn join_digits(&mut self, wanted: Id) -> Option<()> {
        let most = *self.pool().cells(wanted).iter().max()?;
        self.undo_digits(wanted, if most < 2 { 2 } else { 10 }, true, DIGITS[0])
    }

    fn take_digits(&mut self, wanted: Id, base: i32) -> Option<()> {
        let long =
            self.pool().cells(wanted).iter().filter(|&&cell| cell / base >= base.clamp(1, 10) * 4).count();
        (3 * long > self.pool().rows()).then_some(())?;
        self.undo_digits(wanted, base, false, DIGITS[usize::from(base != 10)])
    }

    fn undo_digits(&mut self, wanted: Id, base: i32, are_digits: bool, odds: u32) -> Option<()> {
        let (names, arity) =
            if base == 10 { (["digits", "from_digits"], 1) } else { (["digits_in", "from_digits_in"], 2) };
        let base = self.evaluator.constant(base, false)?;
        let other = self.call(names[usize::from(are_digits)], &[wanted, base][..arity])?;
        let redo = self.evaluator.rules.named(names[usize::from(!are_digits)])?;
        self.add(redo, &[Half::Wanted(other), Half::Known(base)][..arity], odds)
    }

    fn take_fields(&mut self, wanted: Id, bits: u8) -> Option<()> {
        let all = self.pool().cells(wanted).iter().fold(0, |all, &cell| all | cell as u32);
        let width = u32::BITS - all.leading_zeros();
        (width > u32::from(bits) + 2 && width <= 2 * u32::from(bits) + 4).then_some(())?;
        let high = self.with_constant(Step::Apply(Scalar::Op(Op::Shr)), wanted, bits.into())?;
        let low = self.with_constant(Step::Apply(Scalar::Op(Op::And)), wanted, (1 << bits) - 1)?;
        let odds = FIELDS[usize::from(width != 2 * u32::from(bits) || bits < 8)];
        self.add(Step::Apply(Scalar::Fields(bits)), &[Half::Wanted(high), Half::Wanted(low)], odds)
    }

    /// Takes the steps that a new value allows.
    pub(super) fn split_by(&mut self, id: Id) {
        let goal = self.goal();
        let (value, wanted) = (*self.pool().value(id), *self.pool().value(goal.wanted));
        let level = self.evaluator.standing(&value);
        if goal.best.is_some() || goal.is_test {
            return;
        } else if !wanted.has(flag::SEQUENCE) {
            if value.shape == wanted.shape
                && level <= FACTOR_LEVEL
                && !value.has(flag::CONSTANT)
                && goal.odds == 1
            {
                self.take_operand(id, Op::Div, Op::Mul);
                self.take_dividend(id);
            }
            return;
        } else if goal.depth >= DEPTH {
            if goal.depth < text::DEPTH && level <= END_LEVEL && self.is_text() {
                self.take_end(id, false);
            }
            return;
        }
        let is_operand = value.shape == wanted.shape && level <= OPERAND_LEVEL && !value.has(flag::TEST);
        if is_operand && goal.depth == 0 && !self.is_text() {
            for (undo, redo) in [(Op::Sub, Op::Add), (Op::Xor, Op::Xor), (Op::Div, Op::Mul)] {
                self.take_operand(id, undo, redo);
            }
        }
        if level <= END_LEVEL {
            self.take_end(id, false);
            self.take_end(id, true);
        }
        if goal.depth == 0 && value.has(flag::SEQUENCE) {
            self.take_side(id);
        }
    }

    fn take_operand(&mut self, id: Id, undo: Op, redo: Op) -> Option<()> {
        let mut pairs = self.pool().cells(self.goal().wanted).iter().zip(self.pool().cells(id));
        (undo != Op::Div || pairs.all(|(&product, &factor)| product.checked_rem(factor) == Some(0)))
            .then_some(())?;
        let rest = self.derive(Step::Apply(Scalar::Op(undo)), &[self.goal().wanted, id])?;
        (undo == Op::Div || self.simplifies(rest)).then_some(())?;
        self.add(Step::Apply(Scalar::Op(redo)), &[Half::Known(id), Half::Wanted(rest)], RESIDUE)
    }

    fn take_dividend(&mut self, id: Id) -> Option<()> {
        let divide = Step::Apply(Scalar::Op(Op::Div));
        let mut pairs = self.pool().cells(id).iter().zip(self.pool().cells(self.goal().wanted));
        pairs.all(|(&dividend, &quotient)| dividend.checked_rem(quotient) == Some(0)).then_some(())?;
        let divisor = self.derive(divide, &[id, self.goal().wanted])?;
        self.add(divide, &[Half::Known(id), Half::Wanted(divisor)], RESIDUE)
    }

    /// A comparison of a number with a constant, if there is one that meets a goal of yes or no.
    pub(super) fn threshold(&mut self, id: Id) -> Option<Id> {
        let (goal, pool) = (self.goal(), self.pool());
        (pool.value(id).shape == pool.value(goal.wanted).shape).then_some(())?;
        let side = |wanted: i32| {
            goal.rows()
                .filter(move |&row| pool.row(goal.wanted, row) == [wanted])
                .map(|row| pool.row(id, row)[0])
        };
        let [no, yes] = [0, 1].map(|wanted| side(wanted).min().zip(side(wanted).max()));
        let (no, yes) = (no?, yes?);
        let (op, constant) = match () {
            () if no.1 < yes.0 => (Op::Gt, roundest(no.1, yes.0 - 1)),
            () if yes.1 < no.0 => (Op::Lt, roundest(yes.1 + 1, no.0)),
            () if yes.0 == yes.1 && side(0).all(|cell| cell != yes.0) => (Op::Eq, yes.0),
            () if no.0 == no.1 && side(1).all(|cell| cell != no.0) => (Op::Ne, no.0),
            () => return None,
        };
        self.with_constant(Step::Apply(Scalar::Op(op)), id, constant)
    }

    /// Cuts off a value that starts or ends the goal in every row, if it is the longest so far.
    fn take_end(&mut self, id: Id, at_end: bool) -> Option<()> {
        let (Goal { wanted, ends, .. }, pool) = (self.goal(), self.pool());
        let ((record, taken), cells) = (ends[usize::from(at_end)], pool.cells(id).len() as u32);
        let fits = |row| {
            let (whole, part) = (pool.row(wanted, row), pool.row(id, row));
            if at_end { whole.ends_with(part) } else { whole.starts_with(part) }
        };
        let is_longer = 4 * cells > 5 * record && (cells as usize) < pool.cells(wanted).len();
        (taken < ENDS && is_longer && 2 * cells as usize > pool.rows() && (0..pool.rows()).all(fits))
            .then_some(())?;
        let is_sequence = pool.value(id).has(flag::SEQUENCE);
        self.goals.list[usize::from(self.parent)].ends[usize::from(at_end)] = (cells, taken + 1);
        let len =
            if is_sequence { self.derive(Step::Len, &[id])? } else { self.evaluator.constant(1, false)? };
        let rest = self.derive(Step::Slice(if at_end { Cut::ButLast } else { Cut::From }), &[wanted, len])?;
        let (known, rest) = (Half::Known(id), Half::Wanted(rest));
        let is_piece =
            is_sequence || (self.is_text() && (!at_end || self.pool().value(id).has(flag::CONSTANT)));
        let odds = REST[usize::from(!is_piece)];
        self.add(Step::Concat, &if at_end { [rest, known] } else { [known, rest] }, odds)
    }

    /// If two values are the output between them, looks for the test that chooses.
    fn take_side(&mut self, id: Id) -> Option<()> {
        let (goal, pool) = (self.goal(), &self.evaluator.pool);
        self.meter.spend(3 * pool.rows() as u64);
        let right = goal.rows().filter(|&row| pool.row(id, row) == pool.row(goal.wanted, row));
        let rows = right.fold(0u64, |rows, row| rows | 1 << row);
        let is_covered = self.goals.partial.iter().any(|known| rows & !known.1 == 0);
        (rows.count_ones() >= 2 && rows != goal.rows && !is_covered).then_some(())?;
        let other = self.goals.partial.iter().copied().find(|known| known.1 | rows == goal.rows);
        _ = self.goals.partial.push((id, rows));
        let (other, other_rows) = other?;
        self.evaluator.pool.begin()?;
        goal.rows().try_for_each(|row| self.evaluator.pool.push_row(&[(rows >> row & 1) as i32]))?;
        let test = self.evaluator.keep_leaf(0, 0, 0, 0, false);
        self.add(Step::Either, &[Half::Wanted(test), Half::Known(id), Half::Known(other)], CONDITION)?;
        let added = self.goals.list.last_mut()?;
        (added.rows, added.is_test) = (rows ^ other_rows, true);
        Some(())
    }

    /// Whether `rest` takes clearly fewer bits to write down than the goal.
    fn simplifies(&mut self, rest: Id) -> bool {
        self.meter.spend(8000);
        5 * bits(self.pool().cells(rest)) < 4 * bits(self.pool().cells(self.goal().wanted))
    }

    /// Adds goals for the halves that are wanted, if `redo` makes the parent from the halves.
    fn add(&mut self, redo: Step, halves: &[Half], odds: u32) -> Option<()> {
        let parent = self.goal();
        let ids: heapless::Vec<Id, 3> =
            halves.iter().map(|&(Half::Known(id) | Half::Wanted(id))| id).collect();
        let redone = self.derive(redo, &ids)?;
        let (pool, rules) = (&self.evaluator.pool, self.evaluator.rules);
        let is_known =
            |id| self.goals.list.iter().any(|goal| pool.value(goal.wanted).hash == pool.value(id).hash);
        let repeats = halves.iter().any(|half| matches!(*half, Half::Wanted(id) if is_known(id)));
        (parent.is_met_by(pool, redone) && !repeats && self.goals.list.len() + halves.len() <= MOST_GOALS)
            .then_some(())?;
        let Value { rule, .. } = *pool.value(redone);
        let mut price = parent.price + rules.price(&rules.get(rule)?, &self.evaluator.costs);
        let (mut parts, mut next) = ([Part::Known(NONE); 3], self.goals.list.len() as GoalId..);
        for (part, &half) in parts.iter_mut().zip(halves) {
            *part = match half {
                Half::Known(id) => Part::Known(id),
                Half::Wanted(_) => Part::Wanted(next.next()?),
            };
            price +=
                if let Half::Known(id) = half { pool.value(id).price.min(OPERAND_LEVEL.into()) } else { 0 };
        }
        for &half in halves {
            if let Half::Wanted(wanted) = half {
                let split = Some(Split { parent: self.parent, rule, parts });
                let (odds, depth) = (parent.odds * odds, parent.depth + 1);
                self.goals.list.extend([Goal {
                    wanted,
                    odds,
                    price,
                    split,
                    depth,
                    best: None,
                    ends: [(0, 0); 2],
                    ..parent
                }]);
            }
        }
        Some(())
    }
}

/// Roughly how many bits it takes to write down the first cells, where a repeat need only be named.
fn bits(cells: &[i32]) -> u32 {
    let mut seen = heapless::Vec::<i32, 128>::new();
    let cell_bits = |&cell: &i32| {
        let spelt = 2 + (cell.unsigned_abs() / 2 + 1).ilog2();
        let Some(place) = seen.iter().position(|&other| other == cell) else {
            seen.extend([cell]);
            return spelt + 1;
        };
        // Recent values move to the front, so common ones are cheap.
        seen[place..].rotate_left(1);
        spelt.min(1 + ((seen.len() - place) as u32).ilog2())
    };
    cells.iter().take(128).map(cell_bits).sum()
}
