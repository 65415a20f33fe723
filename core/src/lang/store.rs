//! Owned lists of functions, and the linking of one list's functions into another.

use super::check::{self, Flaw, Invalid};
use super::library::{Header, Label};
use super::{Function, Library, Line, MAX_FUNCTIONS, MAX_HELPERS, MAX_LIBRARY_LINES, MAX_LINES, Signature};

/// Up to `FUNCTIONS` functions with `LINES` lines in all. Lines after the last function's are open: they
/// belong to a function that is still being written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Store<const FUNCTIONS: usize, const LINES: usize> {
    headers: heapless::Vec<Header, FUNCTIONS, u8>,
    pub(super) lines: heapless::Vec<Line, LINES>,
    partners: heapless::Vec<u8, LINES, u16>,
}

/// A program's helpers. The open lines are those of its main function.
pub(crate) type Helpers = Store<MAX_HELPERS, MAX_LINES>;

impl<const FUNCTIONS: usize, const LINES: usize> Store<FUNCTIONS, LINES> {
    #[inline]
    pub(crate) fn library(&self) -> Library<'_> {
        Library { headers: &self.headers, lines: &self.lines, partners: &self.partners }
    }

    /// Where the open lines start.
    #[inline]
    pub(super) fn closed(&self) -> usize {
        self.headers.last().map_or(0, |header| header.range().end)
    }

    /// The index of `function`, which is copied here with all that it calls unless it is here already.
    pub(crate) fn link(&mut self, function: Function<'_>) -> Result<u8, Flaw> {
        if let Some(index) = self.library().functions().position(|known| known == function) {
            return Ok(index as u8);
        }
        function.callees().try_for_each(|callee| self.link(callee).map(drop))?;
        let start = self.closed();
        if self.headers.is_full() {
            return Err(Flaw::TooManyHelpers);
        }
        self.append(function.lines(), function.library)?;
        self.lines[start..].rotate_right(function.lines().len());
        self.partners.truncate(start);
        self.partners.extend_from_slice(function.partners()).map_err(|_| Flaw::TooLong)?;
        let header = Header { start: start as u16, ..*function.header };
        self.headers.push(header).map_err(|_| Flaw::TooManyHelpers)?;
        Ok(self.headers.len() as u8 - 1)
    }

    /// [`Self::link`] for a program's main function, which has no name yet.
    pub(super) fn link_as(&mut self, function: Function<'_>, label: Label, cost: u8) -> Result<u8, Flaw> {
        self.link(Function { header: &Header { label, cost, ..*function.header }, ..function })
    }

    /// Adds open lines that call functions of `library`, and links those.
    pub(super) fn append(&mut self, lines: &[Line], library: Library<'_>) -> Result<(), Flaw> {
        for mut line in lines.iter().copied() {
            if let Some(index) = line.callee_mut() {
                let callee = library.functions().nth(usize::from(*index)).ok_or(Flaw::NoSuchFunction)?;
                *index = self.link(callee)?;
            }
            self.lines.push(line).map_err(|_| Flaw::TooLong)?;
        }
        Ok(())
    }

    /// Makes the open lines, which have been checked, a function.
    pub(super) fn close(&mut self, header: Header) -> Result<(), Flaw> {
        self.headers.push(header).map_err(|_| Flaw::TooManyHelpers)
    }

    pub(super) fn clear(&mut self) {
        self.headers.clear();
        self.lines.clear();
        self.partners.clear();
    }

    /// Checks the open lines as a function, and gives its header.
    pub(super) fn check(&mut self, signature: Signature) -> Result<Header, Invalid> {
        let start = self.closed();
        let header = check::function(signature, &self.lines[start..], self.library())?;
        self.partners.truncate(start);
        self.partners.extend(core::iter::repeat_n(0, header.len.into()));
        check::pair_blocks(&self.lines[start..], &mut self.partners[start..])?;
        check::last_line(signature, &self.lines[start..])?;
        Ok(Header { start: start as u16, ..header })
    }
}

/// A library that can grow, as [`text::parse_library`](super::text::parse_library) makes it. It is large, so a
/// host keeps it in a box.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LibraryBuf(pub(super) Store<MAX_FUNCTIONS, MAX_LIBRARY_LINES>);

impl LibraryBuf {
    /// A copy of `library`, to add functions to.
    pub fn extending(library: Library<'_>) -> Self {
        let mut copy = Self::default();
        copy.replace(library);
        copy
    }

    /// Makes this a copy of `library` in place, which spares the stack.
    pub fn replace(&mut self, library: Library<'_>) {
        self.0.clear();
        let Store { headers, lines, partners } = &mut self.0;
        let len = library.headers.last().map_or(0, |header| header.range().end);
        headers.extend(library.headers.iter().copied());
        lines.extend(library.lines[..len].iter().copied());
        partners.extend(library.partners[..len].iter().copied());
    }

    /// Its functions.
    pub fn library(&self) -> Library<'_> {
        self.0.library()
    }
}
