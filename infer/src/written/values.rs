//! Reads the values of one set of examples, and remembers how they were written.

use exempla_core::emit::{Scalar, Types};
use exempla_core::lang::{Kind, MAX_PARAMS, Notation, Radix, Returns, Signature};
use exempla_core::task::Positions;

use super::scanner::{BITS_ADVICE, Habits, Parsed, Scanner, unquoted};
use super::{BadLine, Digits, Order, Spelt, frames, quoted};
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
    is_surveying: bool,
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
                is_wide: *declared.scalar.numbers().end() > 0xFF,
                ..self.slots[at]
            };
        }
        self.commas.inputs = Some(types.params().len());
        self
    }

    /// In hex, `F0` is an array if the next example has `A1 93` in its place. So `read_all` is called
    /// to go through all the values once beforehand. Other digits need no survey.
    pub fn survey(&mut self, read_all: impl FnOnce(&mut Self)) {
        if self.digits == Digits::Hex {
            self.is_surveying = true;
            read_all(self);
            self.is_surveying = false;
        }
    }

    /// All the inputs of one example.
    pub fn inputs(&mut self, text: &str) -> Parsed<Vec<Value<'static>>> {
        if self.digits == Digits::Hex {
            return self.hex_inputs(text);
        }
        let (mut scanner, mut inputs) = (Scanner::new(text, self.digits), Vec::new());
        while !scanner.is_done() {
            if inputs.len() == MAX_PARAMS {
                return Err(too_many_inputs());
            }
            let value = scanner.value()?;
            inputs.push(self.slots[inputs.len()].accept(value, std::mem::take(&mut scanner.habits))?);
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
        let advice = "write decimal numbers without leading zeros";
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
        self.single(if position < OUTPUT { position } else { OUTPUT + 1 }, text)
    }

    /// The output.
    pub fn output(&mut self, text: &str) -> Parsed<Value<'static>> {
        self.single(OUTPUT, text)
    }

    fn single(&mut self, at: usize, text: &str) -> Parsed<Value<'static>> {
        let (text, slot) = (unquoted(text.trim()), &mut self.slots[at]);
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

    /// Whether a program can meet a negative number in an input: not in bytes, nor in a short unsigned type.
    pub fn may_be_negative(&self, position: usize) -> bool {
        let slot = self.slots[position];
        let is_frame = self.digits == Digits::Hex && slot.is_array && !slot.is_wide;
        slot.declared.map_or(!is_frame, |scalar| scalar.holds(-1))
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

fn too_many_inputs() -> String {
    format!("a function has at most {MAX_PARAMS} inputs; write an array in brackets: [1, 2, 3]")
}
