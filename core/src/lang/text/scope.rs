//! What the names in a program's text stand for.

use super::cursor::{Cursor, is_word_letter};
use super::{KEYWORDS, Mistake, ParseError, SCRATCH, Series, VARS};
use crate::lang::{Array, Builder, Flaw, Kind, MAX_PARAMS, MAX_SCRATCH, MAX_VARS, Operand, Var};

#[derive(Clone, Copy)]
enum Meaning {
    Number(Operand),
    Array(Array),
}

struct Entry<'a> {
    name: &'a str,
    meaning: Meaning,
    /// The line that first named it, for as long as no line sets it.
    unset_since: Option<usize>,
}

/// Whether a line reads a name or sets it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Set,
}

pub struct Scope<'a> {
    entries: heapless::Vec<Entry<'a>, { MAX_PARAMS + MAX_VARS + MAX_SCRATCH }>,
    /// It hands out the variables and the scratch arrays.
    pub code: Builder,
    /// The variables that have a name in the text, as a bit set.
    pub named: u64,
    /// The scratch arrays that hold the results of nested calls, and those that this statement uses.
    temporaries: u8,
    pub busy: u8,
    /// The line being read.
    pub line: usize,
}

impl<'a> Scope<'a> {
    /// For a function whose `text` follows `line`.
    pub fn new(text: &str, line: usize) -> Self {
        let named = |series: Series| {
            let words = text.lines().flat_map(|line| Cursor::new(line).rest().split(|c| !is_word_letter(c)));
            words.filter_map(|word| series.number(word)).fold(0u64, |set, number| set | 1 << number)
        };
        let code = Builder { vars: named(VARS), scratch: named(SCRATCH) as u8, ..Builder::default() };
        Self { entries: heapless::Vec::new(), named: code.vars, code, temporaries: 0, busy: 0, line }
    }

    /// An array for a result that only this statement reads.
    pub fn temporary(&mut self) -> Array {
        let array = match self.temporaries & !self.busy {
            0 => self.code.scratch(),
            idle => Array::Scratch(idle.trailing_zeros() as u8),
        };
        self.temporaries |= array.scratch_bit();
        self.busy |= array.scratch_bit();
        array
    }

    /// Declares the next parameter.
    pub fn param(&mut self, name: &'a str, kind: Kind) -> Result<(), Mistake<'a>> {
        let at = self.entries.len();
        if at == MAX_PARAMS {
            return Err(Mistake::TooManyParams);
        }
        let meaning = match kind {
            Kind::Number => Meaning::Number(Operand::Param(at as u8)),
            Kind::Array => Meaning::Array(Array::Param(at as u8)),
        };
        self.declare(name, meaning, Access::Set)
    }

    pub fn number(&mut self, name: &'a str, access: Access) -> Result<Operand, Mistake<'a>> {
        match self.resolve(name, Kind::Number, access)? {
            Meaning::Number(operand) => Ok(operand),
            Meaning::Array(_) => Err(Mistake::NotNumber(name)),
        }
    }

    /// A variable that a line sets.
    pub fn target(&mut self, name: &'a str) -> Result<Var, Mistake<'a>> {
        match self.number(name, Access::Set)? {
            Operand::Var(var) => Ok(var),
            _ => Err(Flaw::ChangesParam.into()),
        }
    }

    pub fn array(&mut self, name: &'a str, access: Access) -> Result<Array, Mistake<'a>> {
        match self.resolve(name, Kind::Array, access)? {
            Meaning::Array(array) => Ok(array),
            Meaning::Number(_) => Err(Mistake::NotArray(name)),
        }
    }

    /// A name that is only ever read is most likely misspelt.
    pub fn check_all_set(&self) -> Result<(), ParseError<'a>> {
        let unset = self.entries.iter().find_map(|entry| Some((entry.unset_since?, entry.name)));
        unset.map_or(Ok(()), |(line, name)| Err(ParseError { line, mistake: Mistake::NeverSet(name) }))
    }

    fn resolve(&mut self, name: &'a str, kind: Kind, access: Access) -> Result<Meaning, Mistake<'a>> {
        let var = |number| Meaning::Number(Var(number).into());
        let scratch = |number| Meaning::Array(Array::Scratch(number));
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.name == name) {
            entry.unset_since.take_if(|_| access == Access::Set);
            return Ok(entry.meaning);
        }
        let meaning = match (kind, VARS.number(name), SCRATCH.number(name)) {
            _ if name == "out" => return Ok(Meaning::Array(Array::Out)),
            (Kind::Number, Some(number), _) => return Ok(var(number)),
            (Kind::Array, _, Some(number)) => return Ok(scratch(number)),
            (Kind::Number, ..) => {
                let fresh = self.code.fresh();
                self.named |= fresh.bit();
                var(fresh.0)
            }
            (Kind::Array, ..) => Meaning::Array(self.code.scratch()),
        };
        self.declare(name, meaning, access).map(|()| meaning)
    }

    fn declare(&mut self, name: &'a str, meaning: Meaning, access: Access) -> Result<(), Mistake<'a>> {
        if KEYWORDS.contains(&name) || self.entries.iter().any(|entry| entry.name == name) {
            return Err(Mistake::Taken(name));
        }
        let entry = Entry { name, meaning, unset_since: (access == Access::Read).then_some(self.line) };
        self.entries.push(entry).map_err(|_| Flaw::TooManyVars.into())
    }
}
