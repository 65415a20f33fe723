//! The cost table: how unlikely each piece of a program is, in bits.

use super::idiom::Idiom;
use crate::lang::{Characters, Op, Operators, Program};
pub use crate::prior::constant_cost;
use crate::prior::looks_like_bits;
use crate::task::Task;

/// A description length in bits. Of the programs that fit, the cheapest is the answer.
pub type Cost = u32;

macro_rules! parts {
    ($($(#[$doc:meta])* $name:ident = $bits:literal,)*) => {
        /// A piece of a program other than an operator or an idiom.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Part { $($(#[$doc])* $name),* }

        impl Part {
            /// Every part, in index order.
            pub const ALL: &[Self] = &[$(Self::$name),*];
            pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

            pub(crate) const fn hand_set_cost(self) -> u8 {
                match self { $(Self::$name => $bits),* }
            }
        }


    };
}

parts! {
    /// A number parameter.
    Param = 2,
    /// An array's length.
    Length = 3,
    /// The first or last element of an array.
    End = 4,
    /// An element at another fixed position.
    Field = 7,
    /// The element at the loop counter.
    Element = 2,
    /// An element beside the loop counter.
    Neighbour = 3,
    /// The element as far from the end as the loop counter is from the start.
    Mirror = 4,
    /// An element at a multiple of the loop counter.
    Stride = 4,
    /// An element at a computed index.
    Gather = 4,
    /// Reading an array in sorted order, or sorting the result.
    Sorted = 4,
    /// The loop counter.
    Counter = 3,
    /// The previous output, or a loop's own state.
    State = 2,
    /// The state one turn earlier.
    OlderState = 4,
    /// A constant that the outputs keep repeating.
    SeenConstant = 7,
    /// One of the constants that usually go with an operator.
    UsualConstant = 3,
    /// A constant that divides a value's range in two.
    Threshold = 9,
    /// A condition used as 0 or 1.
    AsNumber = 3,
    /// Two conditions joined by "and" or "or".
    Logic = 3,
    /// A choice between two values.
    Choice = 4,
    /// A value under a condition, and otherwise 0.
    ChoiceOrZero = 4,
    /// Accumulating over a loop, beside the operator's own cost.
    Fold = 0,
    /// Accumulating only under a condition.
    Guard = 1,
    /// Using the accumulator on each turn.
    Running = 3,
    /// Counting the turns where a condition holds.
    Count = 2,
    /// Whether a condition holds on any turn, or on all.
    Quantifier = 2,
    /// A value on the first turn where a condition holds.
    First = 3,
    /// A value on the last such turn.
    Last = 4,
    /// A value on the turn where a key is largest or smallest.
    Best = 4,
    /// For how many turns in a row a condition has held.
    Streak = 4,
    /// Whether a condition holds now, and did not on the turn before.
    Rise = 3,
    /// Whether an element starts or ends a run of equal ones.
    Edge = 6,
    /// Appending only under a condition.
    Filter = 1,
    /// Appending two values under a condition.
    Expand = 6,
    /// Reversing a run of elements.
    Reversed = 3,
    /// One more piece of an assembled output.
    Piece = 2,
    /// A loop with a state of its own.
    Recurrence = 3,
    /// A loop that leaves out the first or last element.
    TrimmedLoop = 2,
    /// A loop over pairs of elements.
    PairLoop = 5,
    /// A loop that takes two elements a turn.
    ChunkLoop = 6,
    /// A loop from 1 to a parameter.
    CountLoop = 2,
    /// A loop over a parameter's digits or bits.
    DigitLoop = 4,
    /// A `while` loop.
    WhileLoop = 4,
    /// A register that is updated once for each element.
    Register = 11,
    /// One line of a program that was built line by line.
    Line = 2,
    /// A variable that such a line reads.
    Variable = 1,
    /// A parameter that the program ignores.
    UnusedParam = 4,
    /// Leaning on an index out of range, a zero divisor or an oversized shift.
    Strain = 6,
    /// Stands for each symbol that only stored models name. No search pays for it.
    Retired = 0,
}

/// Symbols that stored models have opinions on, and that no search uses any more.
const RETIRED: [&str; 8] =
    ["DigitSum", "Tally", "FloorHalf", "Compare", "DivideUp", "Clamp", "Limit", "JoinBytes"];

// A set of symbols is a `u128`.
const _: () = assert!(Symbol::COUNT <= u128::BITS as usize);

/// An entry of the cost table: an [`Op`], an [`Idiom`] or a [`Part`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol(u8);

impl Symbol {
    /// The size of the cost table.
    pub const COUNT: usize = Op::ALL.len() + Idiom::ALL.len() + Part::ALL.len();

    /// The most symbols that a stored model names.
    pub const MOST_NAMED: usize = Self::COUNT + RETIRED.len();

    /// Its place in the table: operators come first, then idioms, then parts.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Every symbol, in index order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// The name by which models and tables know it: that of its variant.
    pub fn name(self) -> &'static str {
        Self::names().nth(self.index()).unwrap_or_default()
    }

    /// The symbol with this name.
    pub fn named(name: &str) -> Option<Self> {
        let name = if RETIRED.contains(&name) { "Retired" } else { name };
        Self::names().position(|known| known == name).map(|index| Self(index as u8))
    }

    /// Whether it makes a value from others, where the rest are leaves and loops.
    pub fn is_operator(self) -> bool {
        use Part::{AsNumber, Choice, ChoiceOrZero, Gather, Logic};
        self.index() < Op::ALL.len() + Idiom::ALL.len()
            || [AsNumber, Choice, ChoiceOrZero, Gather, Logic].map(Self::from).contains(&self)
    }

    fn names() -> impl Iterator<Item = &'static str> {
        Op::NAMES.iter().chain(Idiom::NAMES).chain(Part::NAMES).copied()
    }
}

impl From<Op> for Symbol {
    fn from(op: Op) -> Self {
        Self(op as u8)
    }
}

impl From<Idiom> for Symbol {
    fn from(idiom: Idiom) -> Self {
        Self(Op::ALL.len() as u8 + idiom as u8)
    }
}

impl From<Part> for Symbol {
    fn from(part: Part) -> Self {
        Self((Op::ALL.len() + Idiom::ALL.len()) as u8 + part as u8)
    }
}

/// How often a program's cost was paid for each symbol, up to seven times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Symbols {
    /// Bit `symbol.index()` of each is a binary digit of its count, lowest first.
    digits: [u128; 3],
}

impl Symbols {
    /// Once each symbol whose index is a bit of `set`.
    pub fn from_bits(set: u128) -> Self {
        Self { digits: [set, 0, 0] }
    }

    /// A bit for each symbol that was paid for at all.
    pub fn bits(self) -> u128 {
        self.digits.iter().fold(0, |set, digit| set | digit)
    }

    /// The same, and `symbol` once more.
    pub fn with(self, symbol: impl Into<Symbol>) -> Self {
        self.plus(Self::from_bits(1 << symbol.into().index()))
    }

    /// How often `symbol` was paid for.
    pub fn count(self, symbol: impl Into<Symbol>) -> u32 {
        let index = symbol.into().index();
        self.digits.iter().rev().fold(0, |count, digit| 2 * count + (digit >> index & 1) as u32)
    }

    /// Whether `symbol` was paid for.
    pub fn has(self, symbol: impl Into<Symbol>) -> bool {
        self.count(symbol) > 0
    }

    pub(crate) fn with_if(self, wanted: bool, symbol: impl Into<Symbol>) -> Self {
        if wanted { self.with(symbol) } else { self }
    }

    /// The counts of both.
    #[inline(never)]
    pub fn plus(mut self, other: Self) -> Self {
        let mut carry = 0;
        for (digit, added) in self.digits.iter_mut().zip(other.digits) {
            (*digit, carry) = (*digit ^ added ^ carry, *digit & added | (*digit ^ added) & carry);
        }
        Self { digits: self.digits.map(|digit| digit | carry) }
    }
}

/// The most constants that a user may suggest.
pub const MAX_SUGGESTED: usize = 8;

/// The cost of a character that the task's text suggests.
pub(super) const CHARACTER: Cost = 4;

/// The cost of everything a search can choose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Costs {
    bits: [u8; Symbol::COUNT],
    forbidden: Operators,
    is_unsigned: bool,
    suggested: heapless::Vec<i32, MAX_SUGGESTED>,
    characters: Characters,
}

impl Costs {
    /// A table in which every symbol costs the same.
    pub fn flat(cost: u8) -> Self {
        Self {
            bits: [cost; Symbol::COUNT],
            forbidden: Operators::default(),
            is_unsigned: false,
            suggested: heapless::Vec::new(),
            characters: Characters::default(),
        }
    }

    /// One entry, widened for adding up.
    #[inline]
    pub fn of(&self, symbol: impl Into<Symbol>) -> Cost {
        self.bits[symbol.into().index()].into()
    }

    /// Changes one entry.
    pub fn set(&mut self, symbol: impl Into<Symbol>, cost: u8) {
        self.bits[symbol.into().index()] = cost;
    }

    /// The cost of writing `value` in a program.
    #[inline]
    pub fn of_constant(&self, value: i32) -> Cost {
        match value {
            _ if self.suggested.contains(&value) => constant_cost(0),
            _ if self.characters.has(value) => CHARACTER,
            _ => constant_cost(value),
        }
    }

    /// The characters that the task's text suggests as constants.
    pub fn characters(&self) -> Characters {
        self.characters
    }

    /// Makes `value` as cheap as 0. False if there are [`MAX_SUGGESTED`] others.
    pub fn suggest(&mut self, value: i32) -> bool {
        self.suggested.contains(&value) || self.suggested.push(value).is_ok()
    }

    /// The constants that were suggested.
    pub fn suggested(&self) -> &[i32] {
        &self.suggested
    }

    /// Keeps `operators` out of every answer.
    pub fn forbid(&mut self, operators: Operators) {
        self.forbidden = self.forbidden.union(operators);
        for &op in Op::ALL.iter().filter(|&&op| operators.has(op)) {
            self.set(op, u8::MAX);
        }
        for &idiom in Idiom::ALL.iter().filter(|idiom| idiom.steps().iter().any(|step| operators.has(step.0)))
        {
            self.set(idiom, u8::MAX);
        }
    }

    /// The same, with the forbidden operators and the suggested constants of `other`.
    pub(crate) fn hinted_like(mut self, other: &Self) -> Self {
        self.forbid(other.forbidden);
        Self { suggested: other.suggested.clone(), ..self }
    }

    /// The same, with the characters of `other` too.
    pub(crate) fn with_characters_of(mut self, other: &Self) -> Self {
        other.characters.iter().for_each(|character| self.characters.insert(character));
        self
    }

    /// Whether the searches try the unsigned operators too.
    pub fn is_unsigned(&self) -> bool {
        self.is_unsigned
    }

    /// The operators that no answer may use.
    pub fn forbidden(&self) -> Operators {
        self.forbidden
    }

    /// Whether `program` does without the forbidden operators.
    pub fn allows(&self, program: &Program) -> bool {
        !self.forbidden.meets(Operators::used_by(program))
    }
}

/// Turns a task into the costs that steer every search.
pub trait Guide {
    /// The costs for `task`.
    fn costs(&self, task: Task<'_>) -> Costs;
}

/// Costs set by hand.
#[derive(Clone, Copy, Debug, Default)]
pub struct HandSet;

impl Guide for HandSet {
    fn costs(&self, task: Task<'_>) -> Costs {
        let is_arithmetic = task.text() != 0 || !looks_like_bits(task);
        let surcharge = |works_on_bits: bool| if works_on_bits && is_arithmetic { 3 } else { 0 };
        // The two right shifts differ only where the top bit is set.
        let has_top_bits = task.any_early_input(&mut |value| value < -65536);
        let op_cost = |op| match op {
            Op::Ushr if has_top_bits => 3,
            Op::Copy => 1,
            Op::Add | Op::Eq | Op::Lt | Op::Gt => 2,
            Op::Sub | Op::Mul | Op::Min | Op::Max | Op::Ne | Op::Le | Op::Ge => 3,
            Op::Div | Op::Rem | Op::Abs => 4,
            Op::Neg => 5,
            Op::FloorDiv | Op::FloorMod => 6,
            Op::And | Op::Xor => 3,
            Op::Or | Op::Shl | Op::Shr => 4,
            Op::Ushr | Op::Not | Op::Signed8 | Op::Signed16 => 6,
            Op::Ult | Op::Ule | Op::Ugt | Op::Uge | Op::Udiv | Op::Urem | Op::Umin | Op::Umax => 24,
        };
        let mut costs = Costs::flat(0);
        Op::ALL.iter().for_each(|&op| costs.set(op, op_cost(op) + surcharge(op.works_on_bits())));
        if task.text() != 0 {
            costs.characters = super::literals::characters(task);
        }
        costs.is_unsigned = task.unsigned() != 0;
        for &op in Op::ALL.iter().filter(|op| op.is_unsigned() && task.unsigned() != 0) {
            // Where both fit, the signed one is plainer for the values that are not unsigned.
            costs.set(op, op_cost(op.signed()) + 1);
        }
        Idiom::ALL
            .iter()
            .for_each(|&idiom| costs.set(idiom, idiom.hand_set_cost() + surcharge(idiom.works_on_bits())));
        Part::ALL.iter().for_each(|&part| costs.set(part, part.hand_set_cost()));
        if task.count() > 2 && task.has_fixed_lengths() {
            // Arrays of one length are records, whose positions have meanings.
            costs.set(Part::Field, Part::End.hand_set_cost() + 1);
        }
        costs
    }
}

/// The cheapest constant from `low` to `high`.
pub fn roundest(low: i32, high: i32) -> i32 {
    let mut best = (Cost::MAX, true, 0, low);
    // Whether it is in the range.
    let mut offer = |value: i64| {
        let Ok(value) = i32::try_from(value) else { return false };
        let rank = (constant_cost(value), value % 10 != 0, value.unsigned_abs(), value);
        best = if value >= low { best.min(rank) } else { best };
        value >= low
    };
    if high.abs_diff(low) < 8 {
        (low..=high).for_each(|value| _ = offer(value.into()));
        return best.3;
    }
    offer(low.into());
    // The last multiple of each power of ten or two, and each of the latter less 1, for as long as the range holds it.
    let mut step = Some(10);
    while let Some(ten) = step.filter(|&ten| offer(i64::from(high) - i64::from(high.rem_euclid(ten)))) {
        step = ten.checked_mul(10);
    }
    for less in 0..2 {
        let mut mask = -2;
        while mask >= -1 << 32 && offer(((i64::from(high) + less) & mask) - less) {
            mask *= 2;
        }
    }
    best.3
}

/// Roughly how many bits the outputs hold. A program far cheaper than this is no coincidence.
pub fn evidence(task: Task<'_>) -> Cost {
    const ENOUGH: usize = 64;
    let outputs = || task.examples().take(ENOUGH).flat_map(|example| example.output.iter().take(ENOUGH));
    let yes_no = outputs().all(|value| matches!(value, 0 | 1));
    let blur = (2 * u64::from(task.tolerance()) + 1).ilog2();
    let per_example = task.examples().take(4 * ENOUGH).map(|example| {
        // Repeating one of very few inputs says little.
        let choice = example.inputs.iter().map(|input| input.len()).sum::<usize>().min(3) as Cost;
        let bits = |&value: &i32| match value {
            _ if yes_no => 1,
            0 => 2,
            _ if example.inputs.iter().any(|input| input.iter().take(ENOUGH).any(|&seen| seen == value)) => {
                choice
            }
            _ => (3 + value.unsigned_abs().ilog2()).saturating_sub(blur).max(1),
        };
        example.output.iter().take(ENOUGH).map(bits).sum::<Cost>().max(1)
    });
    per_example.sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_are_counted_up_to_seven() {
        let mut symbols = Symbols::default().with(Op::Mul);
        for count in 0..10 {
            assert_eq!([Op::Add, Op::Sub, Op::Mul].map(|op| symbols.count(op)), [count.min(7), 0, 1]);
            symbols = symbols.with(Op::Add);
        }
    }

    #[test]
    fn the_roundest_constant_is_the_one_a_person_would_write() {
        for (low, high, round) in
            [(-4, 9, 0), (47, 52, 50), (93, 120, 100), (981, 1019, 1000), (-57, -41, -50), (77, 77, 77)]
        {
            assert_eq!(roundest(low, high), round);
        }
    }
}
