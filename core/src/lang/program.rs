//! Whole programs: a main function and the helpers that it calls.

use super::library::{Header, Label};
use super::store::Helpers;
use super::{
    BadTypes, Flaw, Function, Invalid, Library, Line, MAX_LINES, Operand, Positions, Returns, Scalar,
    Signature, Types,
};

/// A valid function with the helpers that it calls, and no others. Its blocks balance, and it names only
/// what exists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    main: Header,
    types: Option<Types>,
    code: Helpers,
}

impl Program {
    /// Checks `lines`, which call nothing, and makes them a program.
    pub fn new(signature: Signature, lines: &[Line]) -> Result<Self, Invalid> {
        Self::linked(signature, lines, Library::EMPTY)
    }

    /// Checks `lines`, whose calls are indices of `library`, and copies the functions that they need.
    pub fn linked(signature: Signature, lines: &[Line], library: Library<'_>) -> Result<Self, Invalid> {
        let mut program = Self::default();
        program.link(signature, lines, library)?;
        Ok(program)
    }

    /// [`Self::linked`] in place of the default program.
    pub(super) fn link(
        &mut self,
        signature: Signature,
        lines: &[Line],
        library: Library<'_>,
    ) -> Result<(), Invalid> {
        for (at, line) in lines.chunks(1).enumerate() {
            self.code.append(line, library).map_err(|flaw| Invalid { line: at, flaw })?;
        }
        self.main = self.code.check(signature)?;
        Ok(())
    }

    /// A program that does what `function` does, unless that is past a program's limits.
    pub fn of(function: Function<'_>) -> Result<Self, Invalid> {
        Self::linked(function.signature(), function.lines(), function.library)
    }

    /// The same program with other `lines` in its main function. They may call its helpers.
    pub fn with_lines(&self, lines: &[Line]) -> Result<Self, Invalid> {
        let mut program = Self { types: self.types, ..Self::default() };
        program.link(self.signature(), lines, self.helpers())?;
        Ok(program)
    }

    /// The same program with declared types, which its text and its code then have. It still computes in 32
    /// bits, and a run [converts](Scalar::convert) its result.
    pub fn with_types(mut self, types: Types) -> Result<Self, BadTypes> {
        types.suit(self.signature())?;
        self.declare(types);
        Ok(self)
    }

    /// Declares the arrays at these positions to be text, unless it has types already.
    pub fn declare_text(&mut self, text: Positions) {
        self.types = self.types.or(Types::of_text(self.signature(), text));
    }

    /// The declared types, if there are any.
    #[inline]
    pub fn types(&self) -> Option<Types> {
        self.types
    }

    /// Changes the main function's lines in place, which spares a small stack the copies. After an error,
    /// the program must not be used.
    pub(crate) fn rewrite(
        &mut self,
        change: impl FnOnce(&mut heapless::Vec<Line, MAX_LINES>),
    ) -> Result<(), Invalid> {
        if !self.helpers().is_empty() {
            return self.rewrite_and_link(change);
        }
        change(&mut self.code.lines);
        self.main = self.code.check(self.signature())?;
        Ok(())
    }

    #[inline(never)]
    fn rewrite_and_link(
        &mut self,
        change: impl FnOnce(&mut heapless::Vec<Line, MAX_LINES>),
    ) -> Result<(), Invalid> {
        let too_long = |_| Invalid { line: MAX_LINES, flaw: Flaw::TooLong };
        let mut lines = heapless::Vec::from_slice(self.lines()).map_err(too_long)?;
        change(&mut lines);
        *self = self.with_lines(&lines)?;
        Ok(())
    }

    /// The main function.
    #[inline]
    pub fn main(&self) -> Function<'_> {
        Function { library: self.helpers(), header: &self.main }
    }

    /// The helpers, each after those that it calls. A line's call is an index of this list.
    #[inline]
    pub fn helpers(&self) -> Library<'_> {
        self.code.library()
    }

    /// The helpers, and then the main function.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> + Clone {
        self.helpers().functions().chain([self.main()])
    }

    /// The parameter and result types.
    pub fn signature(&self) -> Signature {
        self.main.signature
    }

    /// The elements that its code has room for in each array, at least. It is a power of two, and enough for
    /// the examples that the program was found from.
    pub fn room(&self) -> usize {
        self.functions().map(Function::room).fold(0, usize::max)
    }

    /// Raises [`Self::room`] to hold `len` elements, up to [`MOST_ROOM`](super::MOST_ROOM).
    pub fn make_room(&mut self, len: usize) {
        let doublings = (len.min(super::MOST_ROOM).div_ceil(super::LEAST_ROOM)).next_power_of_two().ilog2();
        self.main.doublings = self.main.doublings.max(doublings as u8);
    }

    /// The main function's lines, in order.
    pub fn lines(&self) -> &[Line] {
        &self.code.lines[self.main.range()]
    }

    /// The type that results are converted to, if that can change them.
    #[inline]
    pub(super) fn narrowing(&self) -> Option<Scalar> {
        let scalar = self.types.as_ref()?.result().scalar;
        (!matches!(scalar, Scalar::I32 | Scalar::U32)).then_some(scalar)
    }

    /// The constant that is operand number `position` of line `at`, for changing it.
    pub fn constant_mut(&mut self, at: usize, position: usize) -> Option<&mut i32> {
        let line = &mut self.code.lines[self.main.range()][at];
        let Operand::Const(value) = line.operands_mut().nth(position)? else { return None };
        Some(value)
    }

    /// One more than the highest number of the main function's scratch arrays.
    pub fn scratch_count(&self) -> usize {
        self.main().scratch_count()
    }

    /// Into how many parts a run divides its space.
    pub fn array_count(&self) -> usize {
        self.main().array_count()
    }
}

/// The function of no parameters that gives an empty array.
impl Default for Program {
    #[inline]
    fn default() -> Self {
        Self { main: Self::NO_LINES, types: None, code: Helpers::default() }
    }
}

/// Loading in place, a function at a time and callees first. Until the last is closed, and after an error, the
/// program must not be used.
impl Program {
    const NO_LINES: Header = Header::unchecked(Signature::new(&[], Returns::Array).unwrap());

    /// Makes it the default program.
    pub(crate) fn clear(&mut self) {
        (self.main, self.types) = (Self::NO_LINES, None);
        self.code.clear();
    }

    /// Adds a line, whose call is an index of the helpers so far.
    pub(crate) fn push_line(&mut self, line: Line) -> Result<(), Flaw> {
        if line.callee().is_some_and(|index| usize::from(index) >= self.helpers().len()) {
            return Err(Flaw::NoSuchFunction);
        }
        self.code.lines.push(line).map_err(|_| Flaw::TooLong)
    }

    /// Checks the lines since the last helper, and makes them the main function.
    pub(crate) fn close(
        &mut self,
        signature: Signature,
        label: Label,
        cost: u8,
        doublings: u8,
        text: Positions,
    ) -> Result<(), Flaw> {
        let header = self.code.check(signature).map_err(|invalid| invalid.flaw)?;
        self.main = Header { label, cost, doublings, text, ..header };
        Ok(())
    }

    /// Declares types that were made from its signature.
    pub(crate) fn declare(&mut self, types: Types) {
        self.types = Some(types);
    }

    /// Makes the main function a helper of those that follow.
    pub(crate) fn make_helper(&mut self) -> Result<(), Flaw> {
        self.code.close(self.main)
    }

    /// As functions call only earlier ones, the main function then reaches them all.
    pub(crate) fn calls_every_helper(&self) -> bool {
        (0..self.helpers().len() as u8)
            .all(|index| self.code.lines.iter().any(|line| line.callee() == Some(index)))
    }
}
