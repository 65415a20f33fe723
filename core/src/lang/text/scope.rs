//! What the names in a program's text stand for.

use super::cursor::{Cursor, is_word_letter};
use super::{KEYWORDS, Mistake, ParseError, SCRATCH, Series, VARS};
use crate::lang::draft::Draft;
use crate::lang::{Array, Flaw, Kind, MAX_PARAMS, MAX_SCRATCH, MAX_VARS, Operand, Var};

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
    /// It hands out the variables.
    pub draft: Draft,
    /// The variables that have a name in the text, as a bit set.
    pub named: u64,
    /// The scratch arrays that are handed out, or that the text names outright.
    scratch: u64,
    /// The line being read.
    pub line: usize,
}

impl<'a> Scope<'a> {
    pub fn new(text: &str) -> Self {
        let named = |series: Series| {
            let words = text.lines().flat_map(|line| Cursor::new(line).rest().split(|c| !is_word_letter(c)));
            words.filter_map(|word| series.number(word)).fold(0, |set, number| set | 1 << number)
        };
        let (named, scratch) = (named(VARS), named(SCRATCH));
        Self { entries: heapless::Vec::new(), draft: Draft::new(named), named, scratch, line: 0 }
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
                let fresh = self.draft.fresh()?;
                self.named |= fresh.bit();
                var(fresh.0)
            }
            (Kind::Array, ..) => {
                let number = self.scratch.trailing_ones();
                if number as usize == MAX_SCRATCH {
                    return Err(Mistake::TooManyArrays);
                }
                self.scratch |= 1 << number;
                scratch(number as u8)
            }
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
