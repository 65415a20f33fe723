//! Reads the values of one set of examples, and remembers how they were written.

use exempla_core::emit::{Declared, Scalar, Types};
use exempla_core::lang::text::Literal;
use exempla_core::lang::{Kind, MAX_PARAMS, Notation, Radix, Returns, Signature};
use exempla_core::task::{Positions, Scalars};

use super::codes::{Code, Lengths, Unit};
use super::scanner::{BITS_ADVICE, Habits, Parsed, Scanner, unquoted};
use super::{BadLine, Digits, Order, Spelt, frames, quoted, strings};
use crate::Value;

/// The inputs have the slots before it. The one after serves inputs past the limit, which a task refuses.
const OUTPUT: usize = MAX_PARAMS;
/// More hex numbers between commas are the bytes of one frame, unless types say otherwise.
const MOST_HEX_NUMBERS: usize = 4;

/// Parses inputs and outputs. An error is a message that quotes the text at fault.
#[derive(Clone, Debug, Default)]
pub struct Values {
    digits: Digits,
    slots: [Slot; OUTPUT + 2],
    commas: Commas,
    types: Option<Types>,
    is_surveying: bool,
    /// Whether the survey must see every example, even if the first has no strings.
    surveys_all: bool,
    /// Whether `"12"` is text beside other text, as in a typed line. In JSON it stays a number.
    pub(super) quotes_mean_text: bool,
}

/// What is known of one input, or of the output.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    habits: Habits,
    declared: Option<Scalar>,
    /// Whether hex without brackets is an array even when it is one word.
    is_array: bool,
    /// Whether such an array has an element for each word, rather than for each byte.
    is_wide: bool,
    is_text: bool,
    /// What a survey saw: strings, strings that spell no value, values without quotes, and codes.
    has_strings: bool,
    has_words: bool,
    has_bare_values: bool,
    codes: Lengths,
}

/// What tells whether commas in hex separate inputs, or the bytes of one frame.
#[derive(Clone, Copy, Debug, Default)]
struct Commas {
    /// The number of inputs, if it is fixed.
    inputs: Option<usize>,
    first_count: Option<usize>,
    are_too_many_or_vary: bool,
    separate_lists: bool,
}

impl Values {
    /// A reader that knows nothing of the function yet.
    pub fn new(digits: Digits) -> Self {
        Self { digits, ..Self::default() }
    }

    /// How numbers without a prefix are read.
    pub fn digits(&self) -> Digits {
        self.digits
    }

    /// Reads hex frames as the values of a function with this signature.
    pub fn expecting(mut self, signature: Signature) -> Self {
        self.slots
            .iter_mut()
            .zip(signature.params())
            .for_each(|(slot, &kind)| slot.is_array = kind == Kind::Array);
        self.slots[OUTPUT].is_array = signature.returns == Returns::Array;
        self.commas.inputs = Some(signature.params().len());
        self
    }

    /// Reads values as those of a function with these types, and refuses those that do not fit.
    pub fn declared(mut self, types: Types) -> Self {
        for (at, declared) in types.params().iter().copied().enumerate().chain([(OUTPUT, types.result())]) {
            self.slots[at] = Slot {
                declared: Some(declared.scalar),
                is_array: declared.kind == Kind::Array,
                is_text: declared.scalar == Scalar::Char,
                is_wide: *declared.scalar.numbers().end() > 0xFF,
                ..self.slots[at]
            };
        }
        self.commas.inputs = Some(types.params().len());
        self.types = Some(types);
        self
    }

    /// The types that were declared.
    pub fn types(&self) -> Option<Types> {
        self.types
    }

    /// Reads text at these positions of the function that is [expected](Self::expecting).
    pub fn with_text(mut self, text: Positions) -> Self {
        let inputs = self.commas.inputs.unwrap_or(0);
        (0..=inputs)
            .filter(|at| text >> at & 1 == 1)
            .for_each(|at| self.expect_text((at < inputs).then_some(at)));
        self
    }

    /// Reads the input at a position, or else the output, as text, unless it is declared otherwise.
    pub fn expect_text(&mut self, input: Option<usize>) {
        let slot = &mut self.slots[slot_of(input)];
        slot.is_text |= slot.declared.is_none();
    }

    /// Whether any input or the output is known to be text.
    pub fn has_text(&self) -> bool {
        self.slots.iter().any(|slot| slot.is_text)
    }

    /// Whether quotes around all the inputs may be those of a text.
    pub(super) fn may_have_text(&self) -> bool {
        self.has_text() || (self.is_surveying && self.digits == Digits::Usual)
    }

    /// Whether a string holds numbers or other values, which is what it then means unless text is declared.
    pub(super) fn spells_values(&self, string: &str) -> bool {
        let inside = strings::inside(string).unwrap_or(string);
        let mut scanner = Scanner::new(inside, self.digits);
        let mut values = std::iter::from_fn(|| (!scanner.is_done()).then(|| scanner.value())).peekable();
        self.digits != Digits::Usual
            || Code::of(inside, self.digits).is_some()
            || (string.starts_with(['"', '“'])
                && values.peek().is_some()
                && values.all(|value| value.is_ok()))
    }

    /// What a word means may depend on the other examples: `"12"` is text if another has `"ab"` in its place, and in
    /// hex `F0` is an array if another has `A1 93`. If `text` may have such words, `read_all` is called to go
    /// through its values once beforehand. It may stop at the first error.
    pub fn survey(&mut self, text: &str, read_all: impl FnOnce(&mut Self)) {
        self.surveys_all = self.digits != Digits::Usual || Code::may_be_in(text);
        let is_new = self.commas.inputs.is_none();
        let may_be_text = is_new && strings::OPENING.iter().any(|&quote| text.contains(quote));
        if !self.surveys_all && !may_be_text {
            return;
        }
        self.is_surveying = true;
        read_all(self);
        self.is_surveying = false;
        let is_free =
            |slot: &&mut Slot| is_new && slot.declared.is_none() && slot.has_strings && !slot.has_bare_values;
        self.slots.iter_mut().filter(is_free).for_each(|slot| slot.is_text |= slot.has_words);
        let are_all_text = self.quotes_mean_text && self.has_text();
        self.slots.iter_mut().filter(is_free).for_each(|slot| slot.is_text |= are_all_text);
    }

    /// All the inputs of one example.
    pub fn inputs(&mut self, text: &str) -> Parsed<Vec<Value<'static>>> {
        if self.digits == Digits::Hex && !self.slots[..OUTPUT].iter().any(|slot| slot.is_text) {
            return self.hex_inputs(text);
        }
        let is_plain =
            !self.is_surveying && (0..OUTPUT).all(|at| !self.slots[at].is_text && self.unit(at).is_none());
        let (mut scanner, mut inputs) = (Scanner::new(text, self.digits), Vec::new());
        while !scanner.is_done() {
            if inputs.len() == MAX_PARAMS {
                return Err(too_many_inputs());
            }
            let at = inputs.len();
            inputs.push(match if is_plain { None } else { scanner.token()? } {
                Some(token) => self.single(at, token)?,
                None if self.slots[at].is_text => {
                    return Err(format!("input {} is text; put text in quotes", at + 1));
                }
                None => {
                    self.slots[at].has_bare_values = true;
                    self.slots[at].accept(scanner.value()?, std::mem::take(&mut scanner.habits))?
                }
            });
        }
        Ok(inputs)
    }

    /// Has `read` read the inputs of one example, which a file has in `order`, and gives them in the function's.
    pub fn in_order<E>(
        &mut self,
        order: &Order,
        read: impl FnOnce(&mut Self) -> Result<Vec<Value<'static>>, E>,
    ) -> Result<Vec<Value<'static>>, E> {
        if order.len() > OUTPUT || !order.moves(order.len()) {
            return read(self);
        }
        self.arrange_slots(&order.inverse());
        let inputs = read(self);
        self.arrange_slots(order);
        let mut inputs = inputs?;
        order.arrange(&mut inputs);
        Ok(inputs)
    }

    fn arrange_slots(&mut self, order: &Order) {
        let mut slots = self.slots[..order.len()].to_vec();
        order.arrange(&mut slots);
        self.slots[..order.len()].copy_from_slice(&slots);
    }

    /// Refuses `text`, once it is read, if an input or the output was all ones and zeros and had leading zeros.
    pub fn check_digits(&self, text: &str) -> Result<(), BadLine> {
        let bits = |slot: &Slot| slot.habits.padded.filter(|_| !slot.habits.has_other_digits);
        let Some((width, value)) = self.slots.iter().find_map(bits) else { return Ok(()) };
        let word = format!("{value:00$}", width.into());
        let line = text.lines().position(|line| line.contains(&word)).unwrap_or(0) + 1;
        let advice = "write decimal numbers without leading zeros, or declare the type text";
        Err(BadLine {
            line,
            cause: format!("{} may be bits or decimal; {BITS_ADVICE}; {advice}", quoted(&word)),
        })
    }

    fn hex_inputs(&mut self, text: &str) -> Parsed<Vec<Value<'static>>> {
        let (groups, commas) = (frames::groups(text), &mut self.commas);
        let count = groups.clone().count();
        commas.separate_lists |= count > 1 && groups.clone().any(frames::is_list);
        commas.are_too_many_or_vary |=
            count > MOST_HEX_NUMBERS || *commas.first_count.get_or_insert(count) != count;
        let is_one_frame = commas.inputs.map_or(commas.are_too_many_or_vary, |inputs| inputs == 1);
        let is_spaced =
            count == 1 && commas.inputs > Some(1) && !self.slots[..OUTPUT].iter().any(|slot| slot.is_array);
        match count {
            _ if is_spaced => text
                .split_whitespace()
                .take(MAX_PARAMS + 1)
                .enumerate()
                .map(|(at, word)| self.input(at, word))
                .collect(),
            _ if count == 0 || (is_one_frame && !commas.separate_lists) => Ok(vec![self.input(0, text)?]),
            ..=MAX_PARAMS => groups.enumerate().map(|(at, group)| self.input(at, group)).collect(),
            _ => Err(too_many_inputs()),
        }
    }

    /// The input at `position`, from 0.
    pub fn input(&mut self, position: usize, text: &str) -> Parsed<Value<'static>> {
        self.single(slot_of(Some(position)), text)
    }

    /// The output.
    pub fn output(&mut self, text: &str) -> Parsed<Value<'static>> {
        let output = self.single(OUTPUT, text)?;
        if self.is_surveying && !self.surveys_all && !self.slots.iter().any(|slot| slot.has_strings) {
            return Err("the survey has seen enough".into());
        }
        Ok(output)
    }

    /// A cell of a table as the input at a position or else as the output, if that is text.
    pub fn text_cell(&self, input: Option<usize>, cell: &str) -> Option<Parsed<Value<'static>>> {
        self.slots[slot_of(input)].is_text.then(|| strings::verbatim(cell))
    }

    /// What the elements are, if a string of bits or of hex digits is an array here. Whole bytes of hex are frames.
    fn unit(&self, at: usize) -> Option<Unit> {
        let Slot { codes, declared, is_array, .. } = self.slots[at];
        let is_code = match self.digits {
            _ if declared.is_some() && !is_array => false,
            Digits::Hex => codes.exceed_a_number && codes.have_part_bytes(),
            _ => is_array || codes.exceed_a_number,
        };
        is_code.then(|| match declared {
            Some(Scalar::Bool) => Unit::Bit,
            _ if self.commas.inputs.is_some() => Unit::Byte,
            _ => codes.unit(at == OUTPUT),
        })
    }

    /// Reads further values as those of a function with this signature, which has just been read. An array of
    /// bits is declared one, since only that tells later strings of bits from bytes.
    pub fn settled(self, signature: Signature, text: Positions) -> Self {
        let are_bits = |at| self.types.is_none() && self.unit(at) == Some(Unit::Bit);
        let scalar = |at, plain: &Declared| if are_bits(at) { Scalar::Bool } else { plain.scalar };
        let plain = Types::of_text(signature, text).unwrap_or(Types::of(signature));
        let params = plain.params().iter().enumerate().map(|(at, declared)| scalar(at, declared));
        let types = plain.taking(params).giving(scalar(OUTPUT, &plain.result()));
        if types == plain { self.expecting(signature) } else { self.declared(types) }
    }

    fn single(&mut self, at: usize, text: &str) -> Parsed<Value<'static>> {
        if self.slots[at].is_text {
            return strings::parse(text.trim());
        }
        if self.is_surveying && self.note(at, text.trim()) {
            return Ok(0.into());
        }
        let (text, unit) = (unquoted(text.trim()), self.unit(at));
        let slot = &mut self.slots[at];
        if let Some((unit, code)) = unit.and_then(|unit| Some((unit, Code::of(text, self.digits)?))) {
            let mut habits = Habits::default();
            habits.note(Literal { value: 0, notation: Notation { radix: code.radix, unsigned: false } });
            return slot.accept(code.elements(unit).into(), habits);
        }
        if self.is_surveying && text.is_empty() {
            return Ok(0.into());
        }
        if self.digits == Digits::Hex
            && !text.starts_with(['[', '{'])
            && (slot.is_array || frames::is_list(text))
        {
            slot.is_array = true;
            let (elements, habits) = frames::elements(text, slot.is_wide)?;
            return slot.accept(elements.into(), habits);
        }
        let mut scanner = Scanner::new(text, self.digits);
        let value = scanner.value()?;
        if !scanner.is_done() {
            let advice = "write an array in brackets, [1, 2, 3], and a number without thousands separators";
            return Err(format!("{} is not one value; {advice}", quoted(text)));
        }
        if let (Digits::Hex, Value::Array(elements)) = (self.digits, &value) {
            slot.is_array = true;
            slot.is_wide |= elements.iter().any(|&element| element as u32 > 0xFF);
        }
        slot.accept(value, scanner.habits)
    }

    /// Notes what a survey sees. Whether that is all there is to do, since its meaning depends on the others.
    fn note(&mut self, at: usize, text: &str) -> bool {
        let is_string = strings::inside(text).is_some();
        let is_word = is_string && !self.spells_values(text);
        let (code, slot) = (Code::of(unquoted(text), self.digits), &mut self.slots[at]);
        slot.has_strings |= is_string;
        slot.has_words |= is_word;
        slot.has_bare_values |= !is_string;
        code.into_iter().for_each(|code| slot.codes.add(code));
        match self.digits {
            Digits::Hex => code.is_some() && self.unit(at).is_some(),
            _ => is_string || code.is_some(),
        }
    }

    /// The type of each input that was declared, or written as a frame of bytes.
    pub fn scalars(&self) -> Scalars {
        std::array::from_fn(|position| {
            let slot = self.slots[position];
            let is_frame =
                (self.digits == Digits::Hex && slot.is_array && !slot.is_wide) || slot.codes.exceed_a_number;
            slot.declared.or(slot.is_text.then_some(Scalar::Char)).or(is_frame.then_some(Scalar::U8))
        })
    }

    /// Which of so many inputs, and the output, are declared `u32`, or were written from 2^31 up and never negative.
    pub fn unsigned(&self, inputs: usize) -> Positions {
        let is_unsigned = |slot: &Slot| {
            slot.declared
                .map_or(slot.habits.unsigned && !slot.habits.negative, |scalar| scalar == Scalar::U32)
        };
        let slots = self.slots[..inputs].iter().chain([&self.slots[OUTPUT]]);
        slots.rev().fold(0, |set, slot| set << 1 | Positions::from(is_unsigned(slot)))
    }

    /// What a reader is told of so many inputs and the output, where they are text or codes: `; the output is text`.
    pub fn remarks(&self, inputs: usize) -> String {
        let remark = |at: usize| {
            let form = match (self.slots[at], self.unit(at)) {
                (Slot { is_text: true, .. }, _) => "text",
                (Slot { codes, .. }, _) if !codes.exceed_a_number => return None,
                (_, Some(Unit::Bit)) => "an array of bits",
                (Slot { codes, .. }, Some(Unit::Byte)) if codes.have_part_bytes() => {
                    "an array of bytes, the last filled up with zeros"
                }
                (_, Some(Unit::Byte)) => "an array of bytes",
                (_, None) => return None,
            };
            Some(if at == OUTPUT {
                format!("; the output is {form}")
            } else {
                format!("; input {} is {form}", at + 1)
            })
        };
        (0..inputs.min(OUTPUT)).chain([OUTPUT]).filter_map(remark).collect()
    }

    /// Results are printed in this notation, so the outputs decide its sign before the inputs do.
    pub fn notation(&self) -> Notation {
        let inputs = self.slots[..OUTPUT].iter().fold(Habits::default(), |all, slot| all.and(slot.habits));
        let both = [self.slots[OUTPUT].habits, inputs];
        let radix = both.iter().find_map(|habits| habits.radix).unwrap_or_default();
        let telling = both.iter().find(|habits| habits.unsigned || habits.negative);
        let is_declared_unsigned = self.slots[OUTPUT].declared == Some(Scalar::U32);
        let unsigned = telling.map_or(radix != Radix::Decimal, |habits| habits.unsigned);
        Notation { radix, unsigned: unsigned || is_declared_unsigned }
    }
}

impl Slot {
    /// Checks a value, which was written with `habits`, against the declared type.
    fn accept(&mut self, value: Value<'static>, habits: Habits) -> Parsed<Value<'static>> {
        if let Some(scalar) = self.declared {
            // In hex or binary, all 32 bits may be written for a signed number.
            let has_other_sign = match scalar {
                Scalar::U32 => habits.negative,
                _ => habits.unsigned && habits.radix.is_none(),
            };
            let misfits = |&&bits: &&i32| !scalar.holds(bits) || (has_other_sign && bits < 0);
            if let Some(&misfit) = value.as_slice().iter().find(misfits) {
                let notation =
                    Notation { radix: habits.radix.unwrap_or_default(), unsigned: !habits.negative };
                let (least, most) = scalar.numbers().into_inner();
                let misfit = Spelt(&misfit.into(), notation).to_string();
                return Err(format!(
                    "{misfit} does not fit the type {scalar}, which runs from {least} to {most}"
                ));
            }
        }
        self.habits = self.habits.and(habits);
        Ok(value)
    }
}

/// The slot of the input at a position, or else of the output.
fn slot_of(input: Option<usize>) -> usize {
    input.map_or(OUTPUT, |position| if position < OUTPUT { position } else { OUTPUT + 1 })
}

fn too_many_inputs() -> String {
    format!("a function has at most {MAX_PARAMS} inputs; write an array in brackets: [1, 2, 3]")
}
