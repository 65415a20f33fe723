//! Cases as a person types them: `[1, 2, 3], 2 -> [3, 4, 5]`.

use super::scanner::unquoted;
use super::{BadLine, Digits, Order, Values, is_missing, positions, quoted, strings, yes_or_no};
use crate::Value;

/// More than a function has parameters, which leaves it to the task to say so.
const MOST_NAMES: usize = 100;

/// One case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The line's number, from 1.
    pub number: usize,
    /// Where it starts in the text.
    pub offset: usize,
    /// What stands before the arrow.
    pub inputs: Vec<Value<'static>>,
    /// What stands after it.
    pub output: Option<Value<'static>>,
}

/// The cases in a text. Above them there may be titles, and then one line that names the parameters.
#[derive(Debug)]
pub struct Lines<'a> {
    /// The parameters' names, once they have been passed.
    pub params: Vec<String>,
    /// Where the lines have each input.
    pub order: Order,
    wanted: &'a [&'a str],
    filled: Filled<'a>,
    values: &'a mut Values,
    needs_outputs: bool,
    in_preamble: bool,
}

impl<'a> Lines<'a> {
    /// Reads `text` with `values`. Unless it `needs_outputs`, a line may have inputs alone.
    pub fn new(text: &'a str, values: &'a mut Values, needs_outputs: bool) -> Self {
        Self {
            params: Vec::new(),
            order: Order::default(),
            wanted: &[],
            filled: Filled::new(text),
            values,
            needs_outputs,
            in_preamble: true,
        }
    }

    /// Gives the inputs in the order of these names, if the text names them too.
    pub fn matching(self, wanted: &'a [&'a str]) -> Self {
        Self { wanted, ..self }
    }

    /// Whether any line has an arrow.
    pub fn have_arrows(text: &str) -> bool {
        Filled::new(text).any(|(.., line)| split(line).is_some())
    }

    /// Whether a line is a title, a comment or the names, or is empty.
    pub fn is_heading(line: &str, digits: Digits) -> bool {
        Filled::new(line).all(|(.., line)| match split(line) {
            Some(_) if strings::all(line).next().is_some() => false,
            Some((inputs, output)) => are_names(arguments(inputs), output, digits),
            None => is_prose(line, digits) && !line.contains([',', ';', '\t']),
        })
    }

    /// Whether the first line that holds anything starts with text in quotes.
    pub fn start_with_text(text: &str) -> bool {
        Filled::new(text).next().is_some_and(|(.., line)| strings::all(line).next().is_some())
    }

    /// Whether the text is typed lines rather than a table, which has no arrow. Where outputs may be left
    /// out, typed lines may have none either, and a table is known by its header.
    pub fn are_typed(text: &str, digits: Digits, needs_outputs: bool) -> bool {
        let Some((.., first)) = Filled::new(text).next() else { return true };
        let is_table = is_prose(first, digits) || (needs_outputs && !first.contains(['=', '>', ':']));
        !is_table || Self::have_arrows(text)
    }

    fn values(
        &mut self,
        inputs: &str,
        output: Option<&str>,
    ) -> Result<(Vec<Value<'static>>, Option<Value<'static>>), String> {
        if output.is_none() && self.needs_outputs {
            return Err("expected `->` between the inputs and the output, as in [1, 2, 3] -> 6".into());
        }
        self.values.quotes_mean_text = true;
        let inputs = self.values.in_order(&self.order, |values| values.inputs(inputs))?;
        Ok((inputs, output.map(|output| self.values.output(output)).transpose()?))
    }

    /// Whether a line has strings that are text, rather than names in quotes above examples of numbers.
    fn has_text(&self, line: &str) -> bool {
        let mut below = self.filled.clone().peekable();
        let has_words = |line: &str| strings::all(line).any(|(_, string)| !self.values.spells_values(string));
        let is_example = split(line).is_some() || (!self.needs_outputs && line.starts_with(strings::OPENING));
        is_example
            && strings::all(line).next().is_some()
            && (self.values.has_text()
                || (self.values.digits() == Digits::Usual
                    && (below.peek().is_none() || below.any(|(.., line)| has_words(line)))))
    }

    /// Takes a line above the examples, if it is a title or the names.
    fn takes_heading(&mut self, inputs: &str, output: Option<&str>) -> Result<bool, String> {
        let digits = self.values.digits();
        let is_heading = match output {
            Some(output)
                if names(inputs).iter().all(|name| digits.may_name(name))
                    && digits.may_name(output.trim()) =>
            {
                return Err(format!(
                    "{} may be a name or hex; write 0x before a number, or use a name that is not hex",
                    quoted(output.trim())
                ));
            }
            Some(output) => are_names(inputs, output, digits),
            None => is_prose(inputs, digits) && !inputs.contains(['=', '[']),
        };
        if !is_heading {
            return Ok(false);
        }
        if !self.params.is_empty() {
            return Err(
                "this is no example, and the inputs are named already; correct it, or put `#` before it"
                    .into(),
            );
        }
        let mut names = names(inputs);
        // Without an arrow, only the function's own names tell the line from a title.
        if output.is_none() && names.len() == self.wanted.len() + 1 {
            names.pop();
        }
        let are_wanted = !names.is_empty()
            && names.len() == self.wanted.len()
            && positions(&names, self.wanted).iter().all(Option::is_some);
        if output.is_some() || are_wanted {
            self.order = Order::of(&names, self.wanted)?;
            self.order.arrange(&mut names);
            self.params = names;
        }
        Ok(true)
    }
}

impl Iterator for Lines<'_> {
    type Item = Result<Line, BadLine>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (number, offset, line) = self.filled.next()?;
            let (inputs, output) =
                split(line).map_or((line, None), |(inputs, output)| (inputs, Some(output)));
            let refuse = |cause| BadLine { line: number, cause };
            self.in_preamble = self.in_preamble && !self.has_text(line);
            let inputs = if self.values.may_have_text() { call_arguments(inputs) } else { arguments(inputs) };
            if self.in_preamble {
                match self.takes_heading(arguments(inputs), output) {
                    Ok(true) => continue,
                    Ok(false) => self.in_preamble = false,
                    Err(cause) => return Some(Err(refuse(cause))),
                }
            }
            let line =
                self.values(inputs, output).map(|(inputs, output)| Line { number, offset, inputs, output });
            return Some(line.map_err(refuse));
        }
    }
}

/// The lines that hold more than a comment, a rule or a Markdown fence: each one's number, offset and text.
#[derive(Clone, Debug)]
struct Filled<'a> {
    text: &'a str,
    /// Older Macs end their lines with a carriage return alone.
    end: char,
    number: usize,
    offset: usize,
}

impl<'a> Filled<'a> {
    fn new(text: &'a str) -> Self {
        let end = if text.contains('\n') || !text.trim_end().contains('\r') { '\n' } else { '\r' };
        Self { text, end, number: 0, offset: text.len() - text.trim_start_matches('\u{feff}').len() }
    }
}

impl<'a> Iterator for Filled<'a> {
    type Item = (usize, usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, line) = (self.offset, self.text.get(self.offset..)?.split(self.end).next()?);
            (self.number, self.offset) = (self.number + 1, start + line.len() + 1);
            let line = without_comment(line).trim();
            // DOS ends a file with Ctrl-Z.
            let is_rule = line.chars().all(|c| matches!(c, '-' | '=' | '_' | '*' | '\u{1a}'));
            if !is_rule && !line.starts_with("```") {
                return Some((self.number, start, without_marker(line)));
            }
        }
    }
}

/// Searches for single characters, which is fast on long lines.
fn without_comment(line: &str) -> &str {
    let masked = strings::masked(line);
    let code = masked.split('#').next().unwrap_or_default();
    let slashes = code.match_indices('/').find(|&(at, _)| code[at..].starts_with("//"));
    &line[..slashes.map_or(code.len(), |(at, _)| at)]
}

/// An item of a list without its `1.`, `1)` or bullet. A dash before a number may be its sign, so it stays.
fn without_marker(line: &str) -> &str {
    let marker = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let item = match marker.len() < line.len() {
        true => marker.strip_prefix(')').or(marker.strip_prefix('.').filter(|item| !item.contains('.'))),
        false => {
            line.strip_prefix(['*', '•']).or(line.strip_prefix('-').filter(|item| item.starts_with(" [")))
        }
    };
    item.filter(|item| item.starts_with([' ', '\t'])).map_or(line, str::trim_start)
}

/// The two sides of an arrow, as it is typed or as word processors change it.
fn split(line: &str) -> Option<(&str, &str)> {
    const SHAFTS: [char; 5] = ['-', '=', '−', '–', '—'];
    // The last two are what Word makes of `-->` and `==>`, in its symbol font.
    const ARROWS: [char; 9] = ['→', '⇒', '⟶', '⟹', '↦', '➔', '➡', '\u{f0e0}', '\u{f0e8}'];
    let masked = strings::masked(line);
    let typed = masked.split_once('>').filter(|(left, _)| left.ends_with(SHAFTS));
    let typed = typed.map(|(left, right)| (left.trim_end_matches(SHAFTS), right));
    let (left, right) = typed.or_else(|| masked.split_once(ARROWS))?;
    Some((&line[..left.len()], &line[line.len() - right.len()..]))
}

/// [`call_arguments`], without any quotes around them all.
fn arguments(text: &str) -> &str {
    let text = text.trim();
    call_arguments(Some(unquoted(text)).filter(|inside| !inside.contains(['"', '“'])).unwrap_or(text))
}

/// The inside of `(1, 2)` or `f(1, 2)`, or else the text itself.
fn call_arguments(text: &str) -> &str {
    let text = text.trim();
    let after_name = match text.starts_with(char::is_alphabetic) {
        true => text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_'),
        false => text,
    };
    after_name.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text)
}

/// Whether the text starts with a word that is no value.
fn is_prose(text: &str, digits: Digits) -> bool {
    let text = text.trim_start_matches(['"', ',', ';', ' ']);
    let word = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
    !word.is_empty() && yes_or_no(word).is_none() && !digits.spell(text)
}

/// `A1 B2 -> FF` is more likely hex without `0x`, which must be refused rather than lost.
fn are_names(inputs: &str, output: &str, digits: Digits) -> bool {
    let is_byte = |word: &str| word.len() == 2 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_word = |text: &str| is_prose(text, digits) || digits.may_name(text.trim());
    is_word(inputs) && is_word(output) && !is_byte(output.trim()) && !is_missing(output)
}

fn names(text: &str) -> Vec<String> {
    let separators: &[char] = if text.contains([',', ';']) { &[',', ';'] } else { &[' ', '\t'] };
    // A name may have a type: `xs: int[]`.
    let separators = if text.contains(':') { &[',', ';'] } else { separators };
    text.split(separators)
        .map(|name| name.split(':').next().unwrap_or(name).trim())
        .filter(|name| !name.is_empty())
        .take(MOST_NAMES)
        .map(str::to_owned)
        .collect()
}
