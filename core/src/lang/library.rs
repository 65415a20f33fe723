//! Lists of named functions, borrowed from a program, from a user's library or from flash.

use core::fmt;

use super::{LEAST_ROOM, Line, MAX_NAME, Positions, Returns, Signature};

/// The cost in bits of calling a function whose text states none.
pub const DEFAULT_COST: u8 = 5;

/// A function's name and then its parameters' names, with spaces between.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Label {
    len: u8,
    bytes: [u8; Self::CAPACITY],
}

impl Label {
    const CAPACITY: usize = MAX_NAME + 24;
    pub(crate) const EMPTY: Self = Self::new("");

    /// `text` must fit.
    pub(crate) const fn new(text: &str) -> Self {
        let mut bytes = [0; Self::CAPACITY];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self { len: text.len() as u8, bytes }
    }

    /// Nothing if the name is too long. The parameters keep their names only if all of those fit.
    pub(super) fn of(name: &str, params: &[&str]) -> Option<Self> {
        let mut text = heapless::String::<{ Self::CAPACITY }>::new();
        let mut parts = [name].into_iter().chain(params.iter().flat_map(|&param| [" ", param]));
        let all_fit = parts.all(|part| text.push_str(part).is_ok());
        (name.len() <= MAX_NAME).then(|| Self::new(if all_fit { &text } else { name }))
    }

    /// A label from its stored text, unless that or its name is too long.
    pub(crate) fn checked(text: &str) -> Option<Self> {
        (text.len() <= Self::CAPACITY && name_len(text) <= MAX_NAME).then(|| Self::new(text))
    }

    /// Whether it names no function, as that of a program's main one.
    pub(crate) fn is_nameless(&self) -> bool {
        self.len == 0 || self.bytes[0] == b' '
    }

    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len.into()]).unwrap_or_default()
    }
}

fn name_len(label: &str) -> usize {
    label.bytes().take_while(|&byte| byte != b' ').count()
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

/// All that is known of a function but its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Header {
    pub(crate) label: Label,
    pub(crate) signature: Signature,
    pub(crate) cost: u8,
    /// [`Function::text`].
    pub(crate) text: Positions,
    /// How many times the room for its arrays is doubled from the least.
    pub(crate) doublings: u8,
    /// Where its lines are among those of its list.
    pub(crate) start: u16,
    pub(crate) len: u8,
    pub(crate) scratch_count: u8,
    /// The most arrays and the most functions that are in use at once while it runs.
    pub(crate) array_count: u8,
    pub(crate) depth: u8,
}

impl Header {
    pub(super) fn range(&self) -> core::ops::Range<usize> {
        usize::from(self.start)..usize::from(self.start) + usize::from(self.len)
    }
}

/// A list of functions. Each calls only those before it, by their index in the list.
///
/// ```
/// use exempla_core::lang::{Interpreter, Library};
///
/// let gcd = Library::STANDARD.find("gcd").unwrap();
/// assert_eq!(Interpreter::new(&mut []).call(gcd, &[&[12], &[18]]).unwrap().value, [6]);
/// ```
#[derive(Clone, Copy)]
pub struct Library<'a> {
    pub(crate) headers: &'a [Header],
    pub(crate) lines: &'a [Line],
    /// For each line, [`Function::partner`]; or with no lines, the [packed](Self::packed) functions.
    pub(crate) partners: &'a [u8],
}

impl<'a> Library<'a> {
    /// No functions.
    pub const EMPTY: Self = Self { headers: &[], lines: &[], partners: &[] };

    /// The bytes of [`Library::PACKED`], and none for any other.
    pub(crate) fn packed(self) -> &'a [u8] {
        if self.lines.is_empty() { self.partners } else { &[] }
    }

    /// The number of functions.
    pub fn len(self) -> usize {
        self.headers.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.headers.is_empty()
    }

    /// The function at `index`, which must be below [`Self::len`].
    #[inline]
    pub fn function(self, index: impl Into<usize>) -> Function<'a> {
        Function { library: self, header: &self.headers[index.into()] }
    }

    /// Every function, in index order.
    pub fn functions(self) -> impl DoubleEndedIterator<Item = Function<'a>> + ExactSizeIterator + Clone {
        self.headers.iter().map(move |header| Function { library: self, header })
    }

    /// The last function with this name, so that a user's hides a standard one.
    pub fn find(self, name: &str) -> Option<Function<'a>> {
        self.functions().rfind(|function| function.name() == name)
    }
}

impl fmt::Debug for Library<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.functions()).finish()
    }
}

/// A valid function of a [`Library`] or of a [`Program`](super::Program). Two are equal when their names
/// and lines are, and those of all that they call.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub(super) library: Library<'a>,
    pub(super) header: &'a Header,
}

impl<'a> Function<'a> {
    /// Its name, which is empty for a program's main function.
    pub fn name(self) -> &'a str {
        let label = self.header.label.as_str();
        label.get(..name_len(label)).unwrap_or_default()
    }

    /// The name of the parameter at `position`, or an empty one.
    pub fn param(self, position: usize) -> &'a str {
        self.header.label.as_str().split(' ').nth(position + 1).unwrap_or_default()
    }

    pub(crate) fn header(self) -> &'a Header {
        self.header
    }

    /// The parameter and result types.
    #[inline]
    pub fn signature(self) -> Signature {
        self.header.signature
    }

    /// What a search pays to call it, in bits.
    pub fn cost(self) -> u8 {
        self.header.cost
    }

    /// The positions where it takes or gives `text` or a `char`. They compute as `[int]` and `int` do, but a
    /// search calls such a function only for a task with text.
    pub fn text(self) -> Positions {
        self.header.text
    }

    /// [`Program::room`](super::Program::room).
    pub(super) fn room(self) -> usize {
        LEAST_ROOM << self.header.doublings
    }

    /// The lines, in order.
    #[inline]
    pub fn lines(self) -> &'a [Line] {
        &self.library.lines[self.header.range()]
    }

    /// The other end of the block line at `at`: an `If`'s `Else` or `End`, an `Else`'s or a loop's
    /// `End`, an `End`'s opening line, and a `Break`'s loop.
    pub fn partner(self, at: usize) -> usize {
        self.partners()[at].into()
    }

    #[inline]
    pub(super) fn partners(self) -> &'a [u8] {
        &self.library.partners[self.header.range()]
    }

    /// The function that one of its lines calls by this index.
    #[inline]
    pub fn callee(self, index: u8) -> Self {
        self.library.function(index)
    }

    /// Each function that it calls, in the order of their first calls.
    pub fn callees(self) -> impl Iterator<Item = Self> {
        let calls = self.lines().iter().enumerate().filter_map(|(at, line)| Some((at, line.callee()?)));
        calls.filter(move |&(at, index)| self.first_call(index) == at).map(move |call| self.callee(call.1))
    }

    fn first_call(self, index: u8) -> usize {
        self.lines().iter().take_while(|line| line.callee() != Some(index)).count()
    }

    /// Its lines, with each callee numbered by its first call, which is the same in any list.
    fn portable_lines(self) -> impl Iterator<Item = Line> {
        self.lines().iter().copied().map(move |mut line| {
            line.callee_mut().into_iter().for_each(|index| *index = self.first_call(*index) as u8);
            line
        })
    }

    /// One more than the highest number of its own scratch arrays.
    pub fn scratch_count(self) -> usize {
        self.header.scratch_count.into()
    }

    /// Its own scratch arrays, and its result if that is an array.
    #[inline]
    pub(super) fn own_array_count(self) -> usize {
        self.scratch_count() + usize::from(self.header.signature.returns == Returns::Array)
    }

    /// Into how many parts a run divides its space: its own arrays, and those of the functions that it calls.
    #[inline]
    pub fn array_count(self) -> usize {
        self.header.array_count.into()
    }
}

impl PartialEq for Function<'_> {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.header, other.header)
            || (Header { start: other.header.start, ..*self.header } == *other.header
                && self.portable_lines().eq(other.portable_lines())
                && self.callees().eq(other.callees()))
    }
}

impl Eq for Function<'_> {}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.header.label.fmt(f)
    }
}
