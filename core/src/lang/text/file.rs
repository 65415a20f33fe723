//! Reads a whole text: its opening lines, its functions and its closing mark.

use super::cursor::Cursor;
use super::parse::{Callable, Parsed, Parser};
use super::{Mistake, ParseError, VERSION, is_built_in};
use crate::lang::library::{Header, Label};
use crate::lang::store::{Helpers, Store};
use crate::lang::{
    Flaw, Function, Library, LibraryBuf, MAX_ARGUMENTS, MAX_FUNCTIONS, Notation, Program, Radix, Sketch,
    Style, Types,
};

/// Reads a program, with the names and notation that its text gives.
pub fn parse(text: &str) -> Result<(Program, Style<'_>), ParseError<'_>> {
    let file = File::read(text, Labelled::Always)?;
    let (main, helpers) = (file.sections.len() - 1, file.helpers(Library::STANDARD)?);
    file.declared(&mut file.parser(main, helpers.library(), Library::STANDARD))
}

/// Reads a program that may have holes in its last function, and may leave out the version line.
///
/// ```
/// let (sketch, style) = exempla_core::lang::text::parse_sketch(
///     "fn millivolts(raw: int) -> int
///          return raw * ?? / 4095 + ??",
/// )
/// .unwrap();
/// assert_eq!((style.name, sketch.signature().params().len()), ("millivolts", 1));
/// ```
pub fn parse_sketch(text: &str) -> Result<(Sketch, Style<'_>), ParseError<'_>> {
    parse_sketch_with(text, Library::STANDARD)
}

/// [`parse_sketch`] for a sketch that may call the functions of `library`.
pub fn parse_sketch_with<'a>(
    text: &'a str,
    library: Library<'_>,
) -> Result<(Sketch, Style<'a>), ParseError<'a>> {
    let file = File::read(text, Labelled::Optionally)?;
    let (main, helpers) = (file.sections.len() - 1, file.helpers(library)?);
    let mut parser = file.parser(main, helpers.library(), library);
    parser.takes_holes = true;
    let (program, style) = file.declared(&mut parser)?;
    Ok((parser.sketch(&program), style))
}

/// Adds the functions of `text` to `library`. The version line is optional, and a saved program will do.
///
/// ```
/// use exempla_core::lang::{Library, LibraryBuf, text};
///
/// let mut own = Box::new(LibraryBuf::extending(Library::STANDARD));
/// text::parse_library("fn coprime(a: int, b: int) -> bool cost 4\nreturn gcd(a, b) == 1", &mut own).unwrap();
/// assert_eq!(own.library().find("coprime").unwrap().cost(), 4);
/// ```
pub fn parse_library<'a>(text: &'a str, library: &mut LibraryBuf) -> Result<(), ParseError<'a>> {
    let file = File::read(text, Labelled::Optionally)?;
    (0..file.sections.len()).try_for_each(|at| {
        file.define(at, &mut library.0, Library::EMPTY).map_err(|error| match error.mistake {
            Mistake::Full(_) => ParseError { mistake: Mistake::LibraryFull, ..error },
            _ => error,
        })
    })
}

/// Whether a text must start with its version.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Labelled {
    Always,
    Optionally,
}

/// The text of one function.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The number of its first line.
    pub line: usize,
}

#[derive(Default)]
struct File<'a> {
    /// 0 if the text gives none.
    version: u32,
    notation: Notation,
    /// With the number of their line.
    types: Option<(Types, usize)>,
    /// At least one.
    sections: heapless::Vec<Section<'a>, MAX_FUNCTIONS>,
    is_closed: bool,
}

impl<'a> File<'a> {
    fn read(text: &'a str, labelled: Labelled) -> Result<Self, ParseError<'a>> {
        let mut rest = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let mut file = Self::default();
        let mut line = 0;
        let mut is_first = true;
        for text in rest.split_inclusive('\n') {
            line += 1;
            let cursor = Cursor::new(text);
            if !cursor.is_empty() {
                let is_version = is_first && (labelled == Labelled::Always || { cursor }.keyword("exempla"));
                let read = if is_version { file.version(cursor) } else { file.line(cursor, rest, line) };
                read.map_err(|mistake| ParseError { line, mistake })?;
                is_first = false;
            }
            rest = &rest[text.len()..];
        }
        let mistake = match file.version {
            0 if labelled == Labelled::Always => Mistake::NoVersion,
            _ if file.sections.is_empty() => Mistake::Missing { wanted: "`fn`" },
            2.. if !file.is_closed => Mistake::NotClosed,
            _ => return Ok(file),
        };
        Err(ParseError { line: line.max(1), mistake })
    }

    fn version(&mut self, mut cursor: Cursor<'a>) -> Parsed<'a, ()> {
        let labelled = cursor.keyword("exempla") && cursor.keyword("program");
        let version = cursor.numeral().filter(|_| labelled).ok_or(Mistake::NoVersion)?;
        let known = version.parse().ok().filter(|number| (1..=VERSION).contains(number));
        self.version = known.ok_or(Mistake::OtherVersion(version))?;
        cursor.expect_end("the end of the line")
    }

    /// Takes in a line that holds more than a comment. `rest` is the text from its start.
    fn line(&mut self, mut cursor: Cursor<'a>, rest: &'a str, line: usize) -> Parsed<'a, ()> {
        if self.is_closed {
            return cursor.expect_end("nothing after `end program`");
        }
        let opened = cursor.attempt(|ahead| ahead.keyword("fn").then(|| ahead.name())?);
        let closes =
            |ahead: &mut Cursor<'a>| ahead.keyword("end") && ahead.keyword("program") && ahead.is_empty();
        self.is_closed = opened.is_none() && closes(&mut { cursor });
        match self.sections.last_mut() {
            Some(last) if opened.is_some() || self.is_closed => {
                last.text = &last.text[..last.text.len() - rest.len()];
            }
            None if opened.is_none() => return self.setting(cursor, line),
            _ => {}
        }
        let Some(name) = opened else { return Ok(()) };
        if self.version == 1 && !self.sections.is_empty() {
            return Err(Mistake::SecondFunction);
        }
        if self.sections.iter().any(|section| section.name == name) {
            return Err(Mistake::Taken(name));
        }
        self.sections.push(Section { name, text: rest, line }).map_err(|_| Mistake::LibraryFull)
    }

    /// A line above the first function.
    fn setting(&mut self, mut cursor: Cursor<'a>, line: usize) -> Parsed<'a, ()> {
        if cursor.keyword("types") {
            self.types = Some((cursor.rest().parse()?, line));
            return Ok(());
        }
        if !cursor.keyword("numbers") {
            cursor.expect("`fn`")?;
            return cursor.expect_name().map(drop);
        }
        let unsigned = cursor.keyword("unsigned");
        let radix = cursor.attempt(|ahead| match ahead.name()? {
            "decimal" => Some(Radix::Decimal),
            "hex" => Some(Radix::Hex),
            "binary" => Some(Radix::Binary),
            _ => None,
        });
        let radix = radix.ok_or(cursor.expected("`decimal`, `hex` or `binary`"))?;
        self.notation = Notation { radix, unsigned };
        cursor.expect_end("the end of the line")
    }

    fn parser<'l>(&'l self, at: usize, own: Library<'l>, library: Library<'l>) -> Parser<'a, 'l> {
        Parser::new(self.sections[at], Callable { own, library, below: &self.sections[at..] })
    }

    /// Every function but the last.
    fn helpers(&self, library: Library<'_>) -> Result<Helpers, ParseError<'a>> {
        let mut helpers = Helpers::default();
        (0..self.sections.len() - 1).try_for_each(|at| self.define(at, &mut helpers, library))?;
        Ok(helpers)
    }

    /// Adds one function to `store`, for those below it to call.
    #[inline(never)]
    fn define<const FUNCTIONS: usize, const LINES: usize>(
        &self,
        at: usize,
        store: &mut Store<FUNCTIONS, LINES>,
        library: Library<'_>,
    ) -> Result<(), ParseError<'a>> {
        let Section { name, line, .. } = self.sections[at];
        let error = |mistake| ParseError { line, mistake };
        let mut parser = self.parser(at, store.library(), library);
        let (mut program, style) = parser.program()?;
        let (cost, count) = (parser.cost, program.signature().params().len());
        let mut text = parser.text;
        drop(parser);
        if at + 1 == self.sections.len() {
            text |= self.types.map_or(0, |types| types.0.text());
            program = self.typed(program)?.converting().map_err(|flaw| error(flaw.into()))?;
        }
        if is_built_in(name) {
            return Err(error(Mistake::Taken(name)));
        }
        if count > MAX_ARGUMENTS {
            return Err(error(Flaw::TooManyArguments.into()));
        }
        let label = Label::of(name, &style.params[..count]).ok_or(error(Mistake::LongName(name)))?;
        let header = Header { label, cost, text, ..*program.main().header };
        store
            .link(Function { header: &header, ..program.main() })
            .map(drop)
            .map_err(|flaw| error(Mistake::Full(flaw)))
    }

    /// The last function, with the settings above the functions.
    fn declared(&self, parser: &mut Parser<'a, '_>) -> Result<(Program, Style<'a>), ParseError<'a>> {
        let (mut program, names) = parser.program()?;
        program.declare_text(parser.text);
        Ok((self.typed(program)?, Style { notation: self.notation, ..names }))
    }

    fn typed(&self, program: Program) -> Result<Program, ParseError<'a>> {
        let Some((types, line)) = self.types else { return Ok(program) };
        program.with_types(types).map_err(|cause| ParseError { line, mistake: cause.into() })
    }
}
