//! The functions of a file. A helper has a version for each combination of types that its arrays come in.

use super::analysis::{Extent, Range};
use super::tree::{Stmt, Tree};
use super::{BadTypes, Scalar, Types};
use crate::lang::{Argument, Array, Function, Line, MAX_HELPERS, Program, Returns};

/// The most functions of a file, the main one included.
pub const MAX_VERSIONS: usize = 4 * MAX_HELPERS;

#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub function: Function<'a>,
    /// Its index among the program's functions.
    pub index: u8,
    pub types: Types,
}

impl Version<'_> {
    /// Whether calls need its result to be built in 32 bits, whatever type is declared for it.
    pub fn stages_result(&self) -> bool {
        let has = |holds: fn(&Line) -> bool| self.function.lines().iter().any(holds);
        let is_passed = has(|line| line.arguments().iter().any(|argument| argument == Array::Out.into()));
        let is_reused = has(|line| matches!(line, Line::CallInto { array: Array::Out, .. }))
            && has(|line| {
                matches!(line, Line::Load { array: Array::Out, .. } | Line::Sort { array: Array::Out, .. })
            });
        self.types.result().scalar != Scalar::I32 && (is_passed || is_reused)
    }

    /// The version that a line of this one calls.
    fn callee(&self, line: &Line) -> Option<Self> {
        let index = line.callee()?;
        let function = self.function.callee(index);
        let scalar = |array| match array {
            Some(Array::Param(at)) => self.types.params()[usize::from(at)].scalar,
            Some(Array::Out) if !self.stages_result() => self.types.result().scalar,
            _ => Scalar::I32,
        };
        let is_yes_no = function.signature().returns == Returns::YesNo;
        let result = if is_yes_no { Scalar::Bool } else { scalar(line.changed_array()) };
        let params = line.arguments().iter().map(Argument::array).map(scalar);
        Some(Self { function, index, types: Types::of(function.signature()).taking(params).giving(result) })
    }

    fn is(&self, other: &Version<'_>) -> bool {
        (self.index, self.types) == (other.index, other.types)
    }
}

/// Each comes after those that it calls, so the main function is last.
pub struct Versions<'a>(heapless::Vec<Version<'a>, MAX_VERSIONS>);

impl<'a> Versions<'a> {
    pub fn of(program: &'a Program, types: Types) -> Result<Self, BadTypes> {
        let mut versions = Self(heapless::Vec::new());
        versions.add(Version { function: program.main(), index: program.helpers().len() as u8, types })?;
        Ok(versions)
    }

    fn add(&mut self, version: Version<'a>) -> Result<(), BadTypes> {
        if self.0.iter().any(|known| known.is(&version)) {
            return Ok(());
        }
        let mut callees = version.function.lines().iter().filter_map(|line| version.callee(line));
        callees.try_for_each(|callee| self.add(callee))?;
        self.0.push(version).map_err(|_| BadTypes::TooManyVersions(MAX_VERSIONS - 1))
    }

    pub fn all(&self) -> &[Version<'a>] {
        &self.0
    }

    /// The position of the version that a line of `caller` calls.
    pub fn called_by(&self, caller: &Version<'_>, line: &Line) -> Option<u8> {
        let callee = caller.callee(line)?;
        self.0.iter().position(|known| known.is(&callee)).map(|at| at as u8)
    }
}

/// What the callers of a function know of it.
#[derive(Clone, Copy)]
pub struct Summary {
    /// The values of a number result.
    pub range: Range,
    /// A limit to the length of an array result, at any time, in terms of the function's parameters.
    pub extent: Option<Extent>,
    pub is_yes_no: bool,
    /// Whether it can give up on an array that is too long.
    pub may_refuse: bool,
}

impl Summary {
    pub fn of(tree: &Tree, extent: Option<Extent>, may_refuse: bool) -> Self {
        let results = tree.stmts.iter().filter_map(|stmt| match *stmt {
            Stmt::Return(Some(value)) => Some(tree.range(value)),
            _ => None,
        });
        let range = results.reduce(Range::join).unwrap_or(Range::FULL);
        Self { range, extent, is_yes_no: tree.signature.returns == Returns::YesNo, may_refuse }
    }
}
