//! The price of a finished program, in bits: how unlikely it is that someone meant it.
//!
//! It alone ranks answers and rivals. A program is described as a run of [choices](Choice), and
//! [n-gram tables](Tables) price each in its context. Where a search has a much shorter description, such as
//! "sorted, then the differences", that earns a [discount](Price::discount).
//!
//! ```
//! use exempla_core::lang::{Library, text};
//! use exempla_core::prior::{Prior, Tables};
//! use exempla_core::task::Task;
//!
//! let program = |value| text::parse(&format!("exempla program 1\nfn f(n: int) -> int\nreturn {value}")).unwrap().0;
//! let (usual, odd) = (program("(n + 7) / 8"), program("(n >> 3) + 1"));
//! let task = Task::new(usual.signature(), &[3, 1, 20, 3, 90, 12], &[1, 2, 3, 4, 5, 6]).unwrap();
//! let prior = Prior::new(Tables::SHIPPED, task, Library::STANDARD, &[]);
//! assert!(prior.price(&usual, &mut []) < prior.price(&odd, &mut []));
//! ```

mod describe;
mod flow;
mod hazard;
mod tables;
mod token;

use core::ops::{Add, AddAssign, Sub};

pub use describe::Choice;
pub use hazard::Hazards;
pub use tables::{BadTables, Tables};
pub use token::Key;

use self::describe::Describer;
use self::hazard::Ranges;
use crate::lang::{Array, Characters, Interpreter, Kind, Library, Operand, Program};
use crate::task::Task;

/// For each parameter that a program ignores. People seldom pass one for nothing.
const UNUSED_PARAM: Price = Price::of_bits(7);
/// For leaning, in an example, on an index out of range, a zero divisor or an oversized shift.
const STRAINED: Price = Price::of_bits(6);
/// For overflowing or dividing by zero within the inputs' ranges. It is more than the repair costs, so
/// such a program comes last among its like, and less than what a coincidence costs beyond the truth.
const UNSAFE: Price = Price::of_bits(10);

/// What the tables usually ask for each bit that a search pays. This cap and the blend with hand-set prices were
/// tuned together on 1,269 tasks, where they raised the right answers from 792 to 812.
const EIGHTHS_A_SEARCHED_BIT: u32 = 11;

/// A description length, in eighths of a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Price(u32);

impl Price {
    /// That of a certainty.
    pub const ZERO: Self = Self(0);
    /// What breaks a tie.
    const LEAST: Self = Self(1);
    const PER_BIT: u32 = 8;

    /// So many whole bits.
    pub const fn of_bits(bits: u32) -> Self {
        Self(bits * Self::PER_BIT)
    }

    /// The price of an event with this probability.
    pub fn of_probability(probability: f32) -> Self {
        Self(libm::roundf(-libm::log2f(probability) * Self::PER_BIT as f32) as u32)
    }

    fn of_one_in(count: u32) -> Self {
        Self(u128::from(count).saturating_pow(Self::PER_BIT).ilog2())
    }

    /// What comes off this price of a program's text, if a search paid `cost` for the program.
    ///
    /// The tables price every line of a loop that the search names in one word. So little counts of what they ask
    /// beyond their usual price for such a cost.
    pub fn discount(self, cost: u32) -> Self {
        let excess = self - Self(cost.saturating_mul(EIGHTHS_A_SEARCHED_BIT));
        excess - Self(excess.0 / 32)
    }

    /// This price, in the proportion of `part` to `whole` if that is less than 1.
    pub fn scaled(self, part: Self, whole: Self) -> Self {
        if part < whole {
            Self((u64::from(self.0) * u64::from(part.0) / u64::from(whole.0)) as u32)
        } else {
            self
        }
    }

    /// In bits.
    pub fn bits(self) -> f32 {
        self.0 as f32 / Self::PER_BIT as f32
    }

    /// To the nearest bit.
    pub const fn whole_bits(self) -> u32 {
        (self.0 + Self::PER_BIT / 2) / Self::PER_BIT
    }
}

impl Add for Price {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// It stops at 0.
impl Sub for Price {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl AddAssign for Price {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

/// What a description knows of the task.
#[derive(Clone, Copy, Debug)]
struct Setting<'a> {
    /// The kind of data: quantities, or bit patterns.
    flavour: Key,
    is_unsigned: bool,
    suggested: &'a [i32],
    characters: Characters,
}

/// Prices programs for one task.
#[derive(Clone, Copy, Debug)]
pub struct Prior<'a> {
    tables: Tables<'a>,
    task: Task<'a>,
    library: Library<'a>,
    setting: Setting<'a>,
    ranges: Ranges,
    /// The parameters that a program should read, as bits.
    wanted: u8,
}

impl<'a> Prior<'a> {
    /// A function of `library` costs as a call, and a `suggested` constant next to nothing.
    pub fn new(tables: Tables<'a>, task: Task<'a>, library: Library<'a>, suggested: &'a [i32]) -> Self {
        let flavour = Key::number(looks_like_bits(task).into());
        let setting = Setting {
            flavour,
            is_unsigned: task.unsigned() != 0,
            suggested,
            characters: Characters::default(),
        };
        let params = 0..task.signature().params().len() as u8;
        let wanted = params.filter(|&param| !repeats_a_length(task, param)).map(|param| 1 << param).sum();
        Self { tables, task, library, setting, ranges: hazard::ranges(task), wanted }
    }

    /// The same, for a task whose text suggests these characters. They cost little, whatever their codes.
    pub fn with_characters(self, characters: Characters) -> Self {
        Self { setting: Setting { characters, ..self.setting }, ..self }
    }

    /// The price of `program`, which has the task's types. It is run a few times, with its arrays in `space`.
    pub fn price(&self, program: &Program, space: &mut [i32]) -> Price {
        self.price_of_text(program) + self.hazards(program, &mut Interpreter::new(space)).price()
    }

    /// [`Self::price`] less the [discount](Price::discount) for a search's `cost`.
    pub fn price_of_find(&self, program: &Program, cost: u32, space: &mut [i32]) -> Price {
        let text = self.price_of_text(program);
        text - text.discount(cost) + self.hazards(program, &mut Interpreter::new(space)).price()
    }

    /// The part of the price that takes no run.
    pub fn price_of_text(&self, program: &Program) -> Price {
        let mut price = Price(UNUSED_PARAM.0 * self.unused_params(program));
        self.describe(program, &mut |choice| price += self.tables.price(choice));
        price
    }

    /// What the rest of the price is for.
    pub fn hazards(&self, program: &Program, interpreter: &mut Interpreter<'_>) -> Hazards {
        hazard::find(program, self.task, &self.ranges, interpreter)
    }

    /// Shows `choose` the choices that write `program`, but for those in the library's functions.
    pub fn describe(&self, program: &Program, choose: &mut dyn FnMut(&Choice)) {
        let is_own = |function: &_| !self.library.functions().any(|known| known == *function);
        for function in program.helpers().functions().filter(is_own).chain([program.main()]) {
            Describer::describe(function, &self.setting, choose);
        }
    }

    /// How many parameters `program` ignores, apart from those that repeat an array's length.
    pub fn unused_params(&self, program: &Program) -> u32 {
        (0..8).filter(|&param| self.wanted >> param & 1 == 1 && !reads(program, param)).count() as u32
    }
}

impl Hazards {
    /// What they add to a program's price.
    pub fn price(self) -> Price {
        Price(STRAINED.0 * u32::from(self.is_strained) + UNSAFE.0 * u32::from(self.is_unsafe))
    }
}

/// Whether `program` reads a parameter.
pub(crate) fn reads(program: &Program, position: usize) -> bool {
    program.lines().iter().any(|line| {
        line.operands().any(|operand| operand == Operand::Param(position as u8))
            || line.arrays().any(|array| array == Array::Param(position as u8))
    })
}

/// Whether a number only repeats an array's length, as C passes it.
pub(crate) fn repeats_a_length(task: Task<'_>, param: u8) -> bool {
    task.signature().positions(Kind::Array).any(|array| {
        (0..task.count().min(16)).all(|index| {
            let inputs = &task.example(index).inputs;
            matches!(*inputs[usize::from(param)], [number] if number == inputs[usize::from(array)].len() as i32)
        })
    })
}

/// Bit patterns are rarely small negative numbers, and are often large or just 0 and 1.
pub(crate) fn looks_like_bits(task: Task<'_>) -> bool {
    let mut largest = 0;
    let is_signed = task.any_early_input(&mut |value| {
        largest = largest.max(value as u32);
        (-65536..0).contains(&value)
    });
    !is_signed && !(2..100).contains(&largest)
}

/// The cost of writing `value` in a program: small and round numbers are cheap.
#[inline]
pub fn constant_cost(value: i32) -> u32 {
    // The banks ask for every byte at every level.
    static BYTES: [u8; 256] = {
        let (mut costs, mut size) = ([0; 256], 0);
        while size < 256 {
            (costs[size], size) = (magnitude_cost(size as u32) as u8, size + 1);
        }
        costs
    };
    let size = value.unsigned_abs();
    BYTES.get(size as usize).map_or_else(|| magnitude_cost(size), |&cost| cost.into())
        + 2 * u32::from(value < 0)
}

const fn magnitude_cost(size: u32) -> u32 {
    let digits = u32::BITS - size.leading_zeros();
    let binary_round = size.is_power_of_two() || size.wrapping_add(1).is_power_of_two();
    match size {
        0..=2 => 3,
        3 => 5,
        4 | 8 | 10 | 255 => 6,
        5 | 7 | 15 | 16 | 100 | 256 => 7,
        6 | 9 | 32 | 60 | 127 | 128 | 1000 | 65535 => 8,
        _ if binary_round => 9 + digits / 12,
        _ => {
            let (mut rest, mut tens) = (size, 0);
            while rest.is_multiple_of(10) {
                (rest, tens) = (rest / 10, tens + 1);
            }
            let cost = (5 + digits).saturating_sub(5 * tens / 2 + size.trailing_zeros() / 4 * 2);
            if cost < 9 { 9 } else { cost }
        }
    }
}
