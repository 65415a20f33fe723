//! What the steps do only for a task with text: its constants, and how the library's functions for text are called.

use super::evaluator::Evaluator;
use super::pool::{Id, NONE, Pool, Value, flag};
use super::rules::{BOUND, CHEAP, Class, JOINED, PLAIN, Pick, Rule, Rules, rule};
use super::step::{Scalar, Segments, Step};
use crate::lang::{Characters, Function, Kind, Library, Op, Returns};
use crate::resume::Meter;
use crate::search::costs::Cost;
use crate::search::literals;
use crate::task::Task;

pub(super) const TEXT: Pick = Pick::Main(Class::Text);
pub(super) const CHARACTER: Pick = Pick::Side(Class::Character, PLAIN);
/// A string from the examples costs so many bits, and one more for each byte.
const STRING: Cost = 3;
/// Functions for text take several constants at once, so those come earlier than their prices say.
const LITERAL_LEVEL: u8 = 3;
/// Some of them fill a table, so they may take this many times the steps of other functions.
pub(super) const MORE_FUEL: i32 = 3;
/// So many of a value's cells show whether it is text.
const TELLING_CELLS: usize = 16;

impl Evaluator<'_> {
    /// Lists the characters and the strings that the examples suggest.
    pub(super) fn list_literals(&mut self, task: Task<'_>) -> Option<()> {
        for character in self.costs.characters().iter() {
            let id = self.constant(character, false)?;
            self.list(id, &[character], self.pool.value(id).price, LITERAL_LEVEL)?;
        }
        for string in literals::strings(task).into_iter().chain([&[][..]]) {
            let level = if string.is_empty() { PLAIN } else { LITERAL_LEVEL };
            if let Some(id) = self.string(string) {
                self.list(id, string, STRING + string.len() as Cost, level)?;
            }
        }
        Some(())
    }

    /// Lists a copy of a constant, which has these cells in each row.
    fn list(&mut self, id: Id, cells: &[i32], price: Cost, level: u8) -> Option<()> {
        let value = *self.pool.value(id);
        self.pool.begin()?;
        (0..self.pool.rows()).try_for_each(|_| self.pool.push_row(cells))?;
        if !self.pool.knows(value.hash) {
            let flags = value.flags | flag::CONSTANT | flag::LISTED;
            self.pool.keep(
                Value { flags, level, price, ..value },
                self.pool.draft_hashes(value.has(flag::SEQUENCE)),
            );
        }
        Some(())
    }

    /// A constant sequence, which is not listed. A term holds four of its bytes.
    pub(super) fn string(&mut self, bytes: &[i32]) -> Option<Id> {
        bytes.iter().all(|byte| (1..=0xFF).contains(byte)).then_some(())?;
        let (start, last) = bytes.split_at(bytes.len().saturating_sub(size_of::<i32>()));
        let start = if start.is_empty() { None } else { Some(self.string(start)?) };
        self.pool.begin()?;
        (0..self.pool.rows()).try_for_each(|_| self.pool.push_row(last))?;
        let datum = last.iter().rev().fold(0, |datum, byte| datum << 8 | byte);
        let own_price = last.len() as Cost + if start.is_none() && !last.is_empty() { STRING } else { 0 };
        let value = Value {
            datum,
            own_price,
            flags: flag::SEQUENCE | flag::CONSTANT,
            ..Value::of_rule(self.rules.find(Step::Const)?, [NONE; 3])
        };
        let last = self.pool.keep(value, self.pool.draft_hashes(true));
        start.map_or(Some(last), |start| self.derive(Step::Concat, &[start, last], &mut Meter::default()))
    }
}

/// Whether a value's cells are what a class of text asks for. Any suit the other classes.
#[inline]
pub(super) fn suits(pool: &Pool<'_>, id: Id, class: Class) -> bool {
    let is_byte = |&cell: &i32| Characters::has_literal(cell) || (0x80..=0xFF).contains(&cell);
    !matches!(class, Class::Text | Class::Character) || pool.cells(id).iter().take(TELLING_CELLS).all(is_byte)
}

/// Whether a rule computes with the values of its arguments. On the codes of characters that seldom means
/// anything, and where it does, as in a hash, the banks do it.
pub(super) fn is_arithmetic(rule: &Rule, library: Library<'_>) -> bool {
    let computes = |scalar| match scalar {
        Scalar::Op(op) => !op.is_comparison(),
        Scalar::Call(at) => {
            library.function(at).signature().params().first() == Some(&Kind::Number)
                && library.function(at).text() & 1 == 0
        }
        Scalar::Idiom(_) | Scalar::Fields(_) => true,
        Scalar::Index => false,
    };
    match rule.step {
        Step::Fold(Scalar::Op(Op::Add | Op::Xor | Op::Max | Op::Min)) | Step::Indices => rule.over.is_some(),
        Step::Adjacent(Scalar::Op(Op::Sub)) => false,
        Step::Apply(scalar) | Step::Adjacent(scalar) => computes(scalar),
        Step::Fold(_) | Step::Scan(_) | Step::Pairs(_) | Step::Cross(_) | Step::Chains { .. } => true,
        step => matches!(step, Step::Mean | Step::Range { .. }),
    }
}

/// Whether a rule is worth running on these arguments, as far as text goes.
#[inline]
pub(super) fn allows(pool: &Pool<'_>, rule: &Rule, arguments: [Id; 3]) -> bool {
    let [text, separator, _] = arguments;
    if rule.over == Some(Segments::Split) {
        let splits = |&row: &usize| pool.row(text, row).contains(&pool.row(separator, row)[0]);
        if 3 * (0..pool.rows()).filter(splits).count() < pool.rows() {
            return false;
        }
    }
    let is_text = |id| id != NONE && !pool.value(id).has(flag::SMALL) && suits(pool, id, Class::Text);
    let is_usual_constant = |id| pool.value(id).has(flag::CONSTANT) && pool.value(id).level > PLAIN;
    // What sizes the segments is not computed with.
    let computed = &arguments[..if rule.over.is_some() { 1 } else { 3 }];
    !rule.skips_text || computed.iter().all(|&id| !is_text(id) || is_usual_constant(id))
}

/// The text and the separator of the split that a value has a cell for each part of, or was folded from.
pub(super) fn split_behind(pool: &Pool<'_>, id: Id) -> Option<[Id; 3]> {
    let own = pool.value(id);
    let sources =
        core::iter::successors(Some(own), |value| (value.source != NONE).then(|| pool.value(value.source)));
    let split = sources.take(3).find(|value| Rules::splits(value.rule))?;
    let [text, separator, _] = split.arguments;
    let count =
        |row| 1 + pool.row(text, row).iter().filter(|&&cell| [cell] == pool.row(separator, row)).count();
    let has_each = |id| (0..pool.rows().min(3)).all(|row| pool.row(id, row).len() == count(row));
    (!own.has(flag::SEQUENCE) || has_each(id)).then_some(split.arguments)
}

/// The type of a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Param {
    Number,
    Array,
    Character,
    Text,
}

/// The ways of giving a function for text its arguments.
pub(super) fn call(function: Function<'_>, index: u8, variant: usize) -> Option<Rule> {
    use Param::{Array, Character, Number, Text};
    let param = |(at, &kind): (usize, &Kind)| {
        [[Number, Character], [Array, Text]][kind as usize][usize::from(function.text() >> at & 1)]
    };
    let signature = function.signature();
    let params: heapless::Vec<Param, { crate::lang::MAX_PARAMS }> =
        signature.params().iter().enumerate().map(param).collect();
    let side = |at: usize| match params.get(at) {
        None => Pick::None,
        Some(Number) => Pick::Side(Class::Number, if params.len() == 2 { CHEAP } else { CHEAP - 1 }),
        Some(Array) => Pick::Side(Class::Sequence, PLAIN),
        Some(Character) => CHARACTER,
        Some(Text) => Pick::Side(Class::Text, if params.len() == 2 { BOUND } else { PLAIN }),
    };
    let first = |class| [Pick::Main(class), side(1), side(2)];
    let second = |class| [Pick::Source(Class::Text), Pick::Main(class), side(2)];
    let of_split = |class| [Pick::Split(0), Pick::Split(1), Pick::Main(class)];
    let joining = if signature.returns == Returns::Array { JOINED } else { 0 };
    // Each with its delay.
    let ways: &[([Pick; 3], i8)] = match params[..] {
        [] | [_, _, _, _, ..] => &[],
        [Number, ..] => &[(first(Class::Varying), 0), (first(Class::Sequence), 1)],
        [Array, ..] => &[(first(Class::Sequence), 0)],
        [Character, ..] => &[(first(Class::Text), joining), (first(Class::Character), 1)],
        [Text, Character, Array] => &[(of_split(Class::Tests), 0), (of_split(Class::Sequence), 0)],
        [Text, Character, Number] => &[(first(Class::Text), 0), (of_split(Class::Small), 0)],
        [Text, Character] => &[(first(Class::Text), 0), (second(Class::Character), 1)],
        [Text, Text] => &[(first(Class::Text), 0), ([Pick::Side(Class::Text, CHEAP), TEXT, Pick::None], 1)],
        [Text, ..] => &[(first(Class::Text), 0)],
    };
    ways.get(variant).map(|&(picks, delay)| rule(Step::Apply(Scalar::Call(index)), 0, picks).delayed(delay))
}
