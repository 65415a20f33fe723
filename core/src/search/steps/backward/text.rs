//! Backward steps from a goal that is text.

use super::{Half, Splitter};
use crate::search::steps::pool::{Id, flag};
use crate::search::steps::rules::Class;
use crate::search::steps::step::{Cut, Step};
use crate::search::steps::text::suits;

/// Text is often many pieces, one after another, so its backward steps chain this deep.
pub(super) const DEPTH: u8 = 6;
/// The odds against the two sides of a separator, and against the numbers that a goal spells.
const SIDES: u32 = 2;
const NUMBERS: u32 = 1;

impl Splitter<'_, '_> {
    pub(super) fn is_text(&self) -> bool {
        let wanted = self.goal().wanted;
        self.evaluator.rules.has_text
            && self.pool().value(wanted).has(flag::SEQUENCE)
            && suits(self.pool(), wanted, Class::Text)
    }

    /// Takes the steps that need no other value.
    pub(super) fn split_text(&mut self) {
        let (wanted, depth) = (self.goal().wanted, self.goal().depth);
        if depth >= DEPTH || self.unformat(wanted).is_some() || self.take_character(wanted).is_some() {
            return;
        }
        for separator in self.evaluator.costs.characters().iter() {
            self.unjoin(wanted, separator);
            self.cut_at(wanted, separator);
        }
        if depth == 0 {
            self.untuple(wanted);
            self.unzip(wanted);
            self.unrepeat(wanted);
            self.unreverse(wanted);
        }
    }

    fn all_rows(&self, id: Id, holds: impl Fn(&[i32]) -> bool) -> Option<()> {
        self.goal().rows().all(|row| holds(self.pool().row(id, row))).then_some(())
    }

    /// Text of one character is that number.
    fn take_character(&mut self, wanted: Id) -> Option<()> {
        self.all_rows(wanted, |row| row.len() == 1)?;
        let (nothing, character) = (self.evaluator.string(&[])?, self.derive(Step::First, &[wanted])?);
        self.add(Step::Concat, &[Half::Known(nothing), Half::Wanted(character)], NUMBERS)
    }

    /// Undoes writing a number.
    fn unformat(&mut self, wanted: Id) -> Option<()> {
        self.all_rows(wanted, |row| row.iter().all(|&cell| is_digit(cell, 16) || cell == i32::from(b'-')))?;
        let rules = self.evaluator.rules;
        let is_in = |base| {
            self.pool().cells(wanted).iter().all(|&cell| is_digit(cell, base) || cell == i32::from(b'-'))
        };
        let base = [2, 10, 16].into_iter().find(|&base| is_in(base))?;
        if base != 10 {
            let base = self.evaluator.constant(base as i32, false)?;
            let number = self.call("parse_radix", &[wanted, base])?;
            self.add(rules.named("format_radix")?, &[Half::Wanted(number), Half::Known(base)], NUMBERS);
            // These may as well be characters that only look like digits.
            return None;
        }
        let number = self.call("parse_int", &[wanted])?;
        self.add(rules.named("format_int")?, &[Half::Wanted(number)], NUMBERS).or_else(|| {
            let width = self.goal().rows().map(|row| self.pool().row(wanted, row).len()).min()?;
            let width = self.evaluator.constant(width as i32, false)?;
            self.add(rules.named("format_padded")?, &[Half::Wanted(number), Half::Known(width)], NUMBERS)
        })
    }

    /// Undoes writing numbers with a separator between them.
    fn unjoin(&mut self, wanted: Id, separator: i32) -> Option<()> {
        self.all_rows(wanted, |row| row.iter().all(|&cell| is_digit(cell, 10) || cell == separator))?;
        let (numbers, separator) =
            (self.call("numbers_in", &[wanted])?, self.evaluator.constant(separator, false)?);
        self.add(
            self.evaluator.rules.named("join_numbers")?,
            &[Half::Wanted(numbers), Half::Known(separator)],
            NUMBERS,
        )
    }

    /// Cuts the goal before its first separator, if every row has as many of those.
    fn cut_at(&mut self, wanted: Id, separator: i32) -> Option<()> {
        let count = |row: &[i32]| row.iter().filter(|&&cell| cell == separator).count();
        let first = count(self.pool().row(wanted, 0));
        self.all_rows(wanted, |row| first > 0 && count(row) == first && row[0] != separator)?;
        let separator = self.evaluator.constant(separator, false)?;
        let place = self.call("index_of", &[wanted, separator])?;
        let before = self.derive(Step::Slice(Cut::Before), &[wanted, place])?;
        let rest = self.derive(Step::Slice(Cut::From), &[wanted, place])?;
        self.add(Step::Concat, &[Half::Wanted(before), Half::Wanted(rest)], SIDES)
    }
}

fn is_digit(cell: i32, base: u32) -> bool {
    char::from_u32(cell as u32).is_some_and(|digit| digit.is_digit(base))
}
