//! Which steps are tried on which values, and their hand-set costs.

use super::step::{Cut, Scalar, Segments, Selection, Step};
use super::text;
use crate::lang::{Function, Kind, Library, Op, Returns};
use crate::search::costs::{Cost, Costs};
use crate::search::idiom::Idiom;

/// The values that an argument may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A sequence that is not the result of a comparison.
    Sequence,
    /// A sequence of zeros and ones.
    Tests,
    /// The same two, as long in each example as the main argument.
    Aligned,
    AlignedTests,
    Number,
    /// A number that is not a constant.
    Varying,
    /// A number other than the constants 0 and 1, with which most operations do nothing.
    Operand,
    /// The same, if it could be a count.
    Size,
    /// A number that could be an index or a count.
    Small,
    /// A sequence, and a number, whose cells could be bytes of text.
    Text,
    Character,
}

impl Class {
    pub(super) const fn is_sequence(self) -> bool {
        !matches!(
            self,
            Self::Number | Self::Varying | Self::Operand | Self::Size | Self::Small | Self::Character
        )
    }
}

/// How an argument is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pick {
    None,
    /// The one argument that may have any level.
    Main(Class),
    /// One up to this level.
    Side(Class, u8),
    /// What the main argument was made from. It is paid for once.
    Source(Class),
    /// The main argument again.
    Same,
    /// The text (0) or the separator (1) of the split that the main argument was made from.
    Split(u8),
}

impl Pick {
    pub(super) fn class(self) -> Option<Class> {
        match self {
            Self::None | Self::Same | Self::Split(_) => None,
            Self::Main(class) | Self::Side(class, _) | Self::Source(class) => Some(class),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub(super) step: Step,
    /// Makes `step` the body of a loop over these segments of the first argument. The second argument
    /// sizes them, and the third goes to `step`.
    pub(super) over: Option<Segments>,
    pub(super) picks: [Pick; 3],
    /// In bits, beside the cost of its operator or function.
    pub(super) price: u8,
    /// By how many levels it is put off, beyond its price. A rule waits if it makes many values of little use.
    pub(super) delay: i8,
    /// The last level at which it makes values. Beyond that, it is tried only as a last step.
    pub(super) ceiling: u8,
    /// Whether it passes over arguments that are text or characters.
    pub(super) skips_text: bool,
}

pub(super) const fn rule<const N: usize>(step: Step, price: u8, given: [Pick; N]) -> Rule {
    let mut picks = [Pick::None; 3];
    picks.split_at_mut(N).0.copy_from_slice(&given);
    Rule { step, over: None, picks, price, delay: 0, ceiling: u8::MAX, skips_text: false }
}

impl Rule {
    pub(super) const fn delayed(self, delay: i8) -> Self {
        Self { delay, ..self }
    }

    const fn until(self, ceiling: u8) -> Self {
        Self { ceiling, ..self }
    }

    pub(super) fn takes_sequence(&self) -> bool {
        self.picks.iter().any(|pick| pick.class().is_some_and(Class::is_sequence))
    }

    /// Tells apart the rules of one step.
    pub(super) fn picks_code(&self) -> u32 {
        let code = |pick: &Pick| {
            let way = match pick {
                Pick::None => 0,
                Pick::Same => 1,
                Pick::Main(_) => 2,
                Pick::Source(_) => 3,
                Pick::Side(..) => 4,
                Pick::Split(_) => 5,
            };
            way << 4 | pick.class().map_or(0, |class| class as u32)
        };
        self.picks.iter().fold(0, |all, pick| all << 8 | code(pick))
    }

    /// A rule that only backward steps use.
    const fn backward(step: Step, price: u8) -> Self {
        rule(step, price, []).until(0)
    }
}

/// The levels up to which side arguments are tried.
pub(super) const PLAIN: u8 = 5;
pub(super) const CHEAP: u8 = 7;
pub(super) const BOUND: u8 = 10;
const PARTNER: u8 = 12;
/// The delay of joining the sequences that a function gives for each element or segment.
pub(super) const JOINED: i8 = 4;
/// The ceiling of a rule that is tried only as a last step.
pub(super) const LAST_STEP: u8 = 1;
/// The last level of plain arithmetic on numbers.
const ARITHMETIC: u8 = 11;

const SEQUENCE: Pick = Pick::Main(Class::Sequence);
const TESTS: Pick = Pick::Main(Class::Tests);
const NUMBER: Pick = Pick::Main(Class::Varying);
const PLACE: Pick = Pick::Main(Class::Small);
const OPERAND: Pick = Pick::Side(Class::Operand, CHEAP);
const INPUT: Pick = Pick::Side(Class::Varying, 2);
const VARIABLE: Pick = Pick::Side(Class::Varying, CHEAP);
const COUNT: Pick = Pick::Side(Class::Small, BOUND);
const SIZE: Pick = Pick::Side(Class::Size, CHEAP - 1);
const EDGE: Pick = Pick::Side(Class::Small, CHEAP - 1);
const ALIGNED: Pick = Pick::Side(Class::Aligned, BOUND);
const OTHER: Pick = Pick::Side(Class::Sequence, PARTNER);
const ORIGIN: Pick = Pick::Source(Class::Sequence);
const ALIGNED_ORIGIN: Pick = Pick::Source(Class::Aligned);

const fn op(op: Op) -> Scalar {
    Scalar::Op(op)
}

const fn apply(operator: Op) -> Step {
    Step::Apply(Scalar::Op(operator))
}

const fn idiom(idiom: Idiom) -> Step {
    Step::Apply(Scalar::Idiom(idiom))
}

const fn chains(relation: Scalar, sums: bool) -> Step {
    Step::Chains { relation, sums }
}

const DISTANCE: Scalar = Scalar::Idiom(Idiom::Distance);

const FIXED: &[Rule] = &[
    Rule::backward(Step::Input, 2),
    Rule::backward(Step::Const, 0),
    Rule::backward(Step::Solved, 0),
    Rule::backward(Step::Either, 4),
    Rule::backward(Step::Apply(Scalar::Op(Op::Eq)), 0),
    Rule::backward(Step::Apply(Scalar::Fields(4)), 7),
    Rule::backward(Step::Apply(Scalar::Fields(8)), 5),
    Rule::backward(Step::Apply(Scalar::Fields(16)), 6),
    // Sequences to numbers.
    rule(Step::Len, 1, [SEQUENCE]),
    rule(Step::First, 2, [SEQUENCE]),
    rule(Step::FirstOr(-1), 3, [SEQUENCE]),
    rule(Step::FirstOr(0), 4, [SEQUENCE]),
    rule(Step::Last, 2, [SEQUENCE]),
    rule(Step::Mean, 5, [SEQUENCE]),
    rule(Step::Fold(op(Op::Add)), 0, [SEQUENCE]),
    rule(Step::Fold(op(Op::Max)), 0, [SEQUENCE]),
    rule(Step::Fold(op(Op::Min)), 0, [SEQUENCE]),
    rule(Step::Fold(op(Op::Mul)), 1, [SEQUENCE]).delayed(1),
    rule(Step::Fold(op(Op::Xor)), 0, [SEQUENCE]).delayed(2),
    rule(Step::Fold(op(Op::Or)), 1, [SEQUENCE]).delayed(2),
    rule(Step::Fold(op(Op::Add)), 0, [TESTS]),
    rule(Step::Fold(op(Op::Max)), 0, [TESTS]),
    rule(Step::Fold(op(Op::Min)), 0, [TESTS]),
    rule(Step::Apply(Scalar::Index), 2, [SEQUENCE, COUNT]).delayed(1),
    rule(Step::Apply(Scalar::Index), 2, [ORIGIN, PLACE]),
    // Numbers to sequences.
    rule(Step::Range { low: Some(1), through: true }, 2, [NUMBER]).until(14),
    rule(Step::Range { low: Some(0), through: false }, 3, [NUMBER]).until(14),
    rule(Step::Range { low: Some(0), through: true }, 4, [NUMBER]).until(12),
    rule(Step::Range { low: Some(1), through: false }, 4, [NUMBER]).until(12),
    rule(Step::Range { low: None, through: true }, 3, [VARIABLE, NUMBER]).until(14),
    rule(Step::Range { low: None, through: false }, 4, [VARIABLE, NUMBER]).until(14),
    // Order and parts.
    rule(Step::Indices, 1, [SEQUENCE]).delayed(3).until(10),
    rule(Step::Reversed, 4, [SEQUENCE]),
    rule(Step::Sorted { descending: false }, 4, [SEQUENCE]).delayed(-1),
    rule(Step::Sorted { descending: true }, 5, [SEQUENCE]).delayed(-1),
    rule(Step::Slice(Cut::Before), 3, [SEQUENCE, COUNT]),
    rule(Step::Slice(Cut::From), 3, [SEQUENCE, COUNT]),
    rule(Step::Slice(Cut::Last), 4, [SEQUENCE, EDGE]),
    rule(Step::Slice(Cut::ButLast), 4, [SEQUENCE, EDGE]),
    rule(Step::Slice(Cut::Inner), 4, [SEQUENCE, Pick::Side(Class::Small, 2)]),
    rule(Step::Slice(Cut::Before), 3, [ORIGIN, PLACE]),
    rule(Step::Slice(Cut::From), 3, [ORIGIN, PLACE]),
    rule(Step::Slice(Cut::Through), 4, [ORIGIN, PLACE]),
    rule(Step::Slice(Cut::After), 4, [ORIGIN, PLACE]),
    rule(Step::Slice(Cut::Between), 3, [SEQUENCE, SIZE, SIZE]),
    rule(Step::Slice(Cut::Spanning), 3, [SEQUENCE, SIZE, SIZE]),
    rule(Step::Slice(Cut::Every(0)), 3, [SEQUENCE, SIZE]),
    rule(Step::Slice(Cut::Every(1)), 4, [SEQUENCE, Pick::Side(Class::Size, 3)]).delayed(-1),
    rule(Step::Select(Selection::Where), 0, [ALIGNED_ORIGIN, TESTS]).delayed(-1),
    rule(Step::Select(Selection::Where), 1, [ALIGNED, TESTS]).delayed(2),
    rule(Step::Select(Selection::While), 3, [ALIGNED_ORIGIN, TESTS]),
    rule(Step::Select(Selection::Since), 3, [ALIGNED_ORIGIN, TESTS]),
    rule(Step::Select(Selection::Places), 4, [TESTS]),
    rule(Step::Apply(Scalar::Index), 4, [OTHER, SEQUENCE]).delayed(1),
    rule(Step::Concat, 3, [SEQUENCE, OTHER]).delayed(1),
    rule(Step::Concat, 3, [OTHER, SEQUENCE]).delayed(1),
    rule(Step::Repeat, 5, [SEQUENCE, SIZE]).delayed(1),
    rule(Step::Repeat, 5, [SEQUENCE, ALIGNED]).delayed(1),
    rule(Step::Repeat, 5, [ALIGNED, SEQUENCE]).delayed(1),
    // Loops with a state, and loops in loops.
    rule(Step::Scan(op(Op::Add)), 3, [SEQUENCE]).delayed(1),
    rule(Step::Scan(op(Op::Add)), 4, [TESTS]).delayed(1),
    rule(Step::Scan(op(Op::Max)), 3, [SEQUENCE]),
    rule(Step::Scan(op(Op::Min)), 3, [SEQUENCE]).delayed(1),
    rule(Step::Scan(op(Op::Mul)), 4, [SEQUENCE]).delayed(1),
    rule(Step::Scan(op(Op::Xor)), 3, [SEQUENCE]).delayed(2),
    rule(Step::Adjacent(op(Op::Sub)), 2, [SEQUENCE]),
    rule(Step::Adjacent(DISTANCE), 3, [SEQUENCE]),
    rule(Step::Adjacent(op(Op::Add)), 5, [SEQUENCE]).delayed(1),
    rule(Step::Adjacent(op(Op::Mul)), 5, [SEQUENCE]).delayed(1),
    rule(Step::Adjacent(op(Op::Xor)), 4, [SEQUENCE]).delayed(2),
    rule(Step::Adjacent(op(Op::Gt)), 5, [SEQUENCE]),
    rule(Step::Adjacent(op(Op::Lt)), 5, [SEQUENCE]),
    rule(Step::Adjacent(op(Op::Eq)), 5, [SEQUENCE]).delayed(1),
    rule(Step::Adjacent(op(Op::Ne)), 4, [SEQUENCE]).delayed(1),
    rule(Step::Pairs(op(Op::Add)), 7, [SEQUENCE]),
    rule(Step::Pairs(op(Op::Sub)), 7, [SEQUENCE]),
    rule(Step::Pairs(op(Op::Mul)), 7, [SEQUENCE]),
    rule(Step::Pairs(DISTANCE), 5, [SEQUENCE]),
    rule(Step::Cross(op(Op::Add)), 6, [SEQUENCE, Pick::Side(Class::Sequence, PLAIN)]),
    rule(Step::Cross(op(Op::Mul)), 6, [SEQUENCE, Pick::Side(Class::Sequence, PLAIN)]),
    rule(Step::Cross(DISTANCE), 5, [SEQUENCE, Pick::Side(Class::Sequence, PLAIN)]),
    rule(chains(op(Op::Gt), false), 6, [SEQUENCE]),
    rule(chains(op(Op::Lt), false), 7, [SEQUENCE]),
    rule(chains(op(Op::Ge), false), 7, [SEQUENCE]),
    rule(chains(op(Op::Gt), true), 7, [SEQUENCE]),
    rule(chains(op(Op::Lt), true), 8, [SEQUENCE]),
    rule(chains(Scalar::Idiom(Idiom::Multiple), false), 6, [SEQUENCE]),
    rule(chains(DISTANCE, false), 4, [SEQUENCE, Pick::Side(Class::Number, 2)]),
    // Tests on each element.
    rule(idiom(Idiom::Even), 0, [SEQUENCE]),
    rule(idiom(Idiom::Odd), 0, [SEQUENCE]),
    rule(idiom(Idiom::Multiple), 0, [SEQUENCE, OPERAND]),
    rule(idiom(Idiom::Multiple), 0, [VARIABLE, SEQUENCE]),
    rule(idiom(Idiom::NotMultiple), 0, [SEQUENCE, OPERAND]),
    rule(apply(Op::Eq), 0, [TESTS, Pick::Side(Class::Number, 3)]),
    rule(apply(Op::And), 0, [TESTS, Pick::Side(Class::AlignedTests, BOUND)]),
    rule(apply(Op::Or), 0, [TESTS, Pick::Side(Class::AlignedTests, BOUND)]),
    // Arithmetic on each element. The bank's solvers scale and shift by constants.
    rule(apply(Op::Abs), 0, [SEQUENCE]),
    rule(apply(Op::Neg), 0, [SEQUENCE]).delayed(2),
    rule(idiom(Idiom::Square), 0, [SEQUENCE]).delayed(1),
    rule(apply(Op::Rem), 0, [SEQUENCE, OPERAND]).delayed(1),
    rule(apply(Op::Div), 0, [SEQUENCE, OPERAND]).delayed(2),
    rule(apply(Op::And), 0, [SEQUENCE, OPERAND]).delayed(3),
    rule(apply(Op::Shr), 0, [SEQUENCE, OPERAND]).delayed(3),
    rule(apply(Op::Max), 0, [SEQUENCE, Pick::Side(Class::Number, 3)]).delayed(3),
    rule(apply(Op::Min), 0, [SEQUENCE, Pick::Side(Class::Varying, 3)]).delayed(3),
    rule(apply(Op::Sub), 0, [SEQUENCE, VARIABLE]).delayed(3),
    rule(apply(Op::Sub), 0, [ORIGIN, NUMBER]).delayed(-1),
    rule(apply(Op::Div), 0, [ORIGIN, NUMBER]).delayed(1),
    rule(Step::Apply(DISTANCE), 0, [SEQUENCE, VARIABLE]).delayed(1),
    rule(Step::Apply(DISTANCE), 0, [ORIGIN, NUMBER]).delayed(1),
    rule(apply(Op::Add), 0, [SEQUENCE, ALIGNED]).delayed(4),
    rule(apply(Op::Sub), 0, [SEQUENCE, ALIGNED]).delayed(1),
    rule(apply(Op::Mul), 0, [SEQUENCE, ALIGNED]).delayed(1),
    rule(apply(Op::Xor), 0, [SEQUENCE, ALIGNED]),
    rule(Step::Apply(DISTANCE), 0, [SEQUENCE, ALIGNED]).delayed(3),
    // Arithmetic on numbers, for the arguments of other steps.
    rule(idiom(Idiom::Next), 0, [NUMBER]).until(ARITHMETIC + 2),
    rule(idiom(Idiom::Before), 0, [NUMBER]).until(ARITHMETIC + 2),
    rule(idiom(Idiom::Half), 0, [NUMBER]).until(ARITHMETIC + 2),
    rule(idiom(Idiom::Square), 0, [NUMBER]).until(ARITHMETIC),
    rule(apply(Op::Abs), 0, [NUMBER]).until(ARITHMETIC),
    rule(apply(Op::Mul), 0, [NUMBER, Pick::Side(Class::Operand, 3)]).until(ARITHMETIC),
    rule(apply(Op::Add), 0, [NUMBER, VARIABLE]).delayed(1).until(ARITHMETIC),
    rule(apply(Op::Sub), 0, [NUMBER, VARIABLE]).until(ARITHMETIC),
    rule(apply(Op::Div), 0, [NUMBER, VARIABLE]).until(ARITHMETIC),
    rule(apply(Op::Div), 0, [Pick::Source(Class::Varying), NUMBER]),
    rule(apply(Op::Rem), 0, [NUMBER, VARIABLE]).until(ARITHMETIC),
    rule(apply(Op::Min), 0, [NUMBER, VARIABLE]).until(ARITHMETIC),
    rule(apply(Op::Max), 0, [NUMBER, VARIABLE]).until(ARITHMETIC),
    rule(apply(Op::Xor), 0, [NUMBER, VARIABLE]).until(ARITHMETIC),
    rule(apply(Op::Div), 0, [VARIABLE, NUMBER]).until(LAST_STEP),
    rule(apply(Op::Eq), 0, [NUMBER, Pick::Side(Class::Varying, BOUND)]).delayed(-2).until(LAST_STEP),
    rule(apply(Op::Ne), 0, [NUMBER, Pick::Side(Class::Varying, BOUND)]).delayed(-2).until(LAST_STEP),
    rule(apply(Op::Gt), 0, [NUMBER, Pick::Side(Class::Varying, BOUND)]).delayed(-2).until(LAST_STEP),
    rule(apply(Op::Ge), 0, [NUMBER, Pick::Side(Class::Varying, BOUND)]).delayed(-2).until(LAST_STEP),
    rule(apply(Op::Lt), 0, [NUMBER, Pick::Side(Class::Varying, BOUND)]).delayed(-2).until(LAST_STEP),
    rule(apply(Op::Le), 0, [NUMBER, Pick::Side(Class::Varying, BOUND)]).delayed(-2).until(LAST_STEP),
    rule(Step::Apply(DISTANCE), 0, [NUMBER, VARIABLE]).until(ARITHMETIC),
];

const COMPARISONS: [Op; 6] = [Op::Gt, Op::Lt, Op::Eq, Op::Ne, Op::Ge, Op::Le];
/// What elements are compared with, and the delay.
const COMPARED: [([Pick; 2], i8); 4] = [
    ([SEQUENCE, Pick::Side(Class::Number, 2)], 0),
    ([SEQUENCE, Pick::Side(Class::Number, CHEAP)], 2),
    ([ORIGIN, NUMBER], 0),
    ([SEQUENCE, ALIGNED], 3),
];

/// Each kind of segments, its price, and the picks of the sequence and of what sizes them.
const SEGMENTS: [(Segments, u8, [Pick; 2]); 12] = [
    (Segments::Windows, 4, [SEQUENCE, SIZE]),
    (Segments::Chunks, 4, [SEQUENCE, SIZE]),
    (Segments::Columns, 6, [SEQUENCE, SIZE]),
    (Segments::Runs, 4, [SEQUENCE, Pick::Same]),
    (Segments::Runs, 5, [ALIGNED_ORIGIN, TESTS]),
    (Segments::Fields, 3, [ALIGNED_ORIGIN, TESTS]),
    (Segments::Slices, 6, [SEQUENCE, Pick::Same]),
    (Segments::Earlier, 4, [SEQUENCE, Pick::Same]),
    (Segments::Later, 5, [SEQUENCE, Pick::Same]),
    (Segments::Prefixes, 6, [SEQUENCE, Pick::Same]),
    (Segments::Suffixes, 5, [SEQUENCE, Pick::Same]),
    (Segments::Split, 1, [text::TEXT, text::CHARACTER]),
];

/// The bodies of loops over segments, beside the library's functions, with their prices.
const BODIES: [(Step, u8); 12] = [
    (Step::Len, 1),
    (Step::Fold(op(Op::Add)), 0),
    (Step::Fold(op(Op::Max)), 0),
    (Step::Fold(op(Op::Min)), 0),
    (Step::Fold(op(Op::Mul)), 2),
    (Step::Fold(op(Op::Xor)), 1),
    (Step::First, 2),
    (Step::Last, 3),
    (Step::Mean, 4),
    (Step::Reversed, 4),
    (Step::Sorted { descending: false }, 5),
    (Step::Indices, 6),
];

/// The ways of calling one function: those of [`call`], then one for each kind of segments.
const PLAIN_CALLS: usize = 9;
const CALLS: usize = PLAIN_CALLS + SEGMENTS.len();

/// A rule's number.
pub(super) type RuleId = u16;

const _: () = assert!(Rules::BUILT_IN + CALLS * crate::lang::MAX_FUNCTIONS <= RuleId::MAX as usize);

/// The built-in rules, and those that call a library.
#[derive(Clone, Copy)]
pub(super) struct Rules<'l> {
    pub(super) library: Library<'l>,
    /// Whether the task has text. Only then are the rules for text tried.
    pub(super) has_text: bool,
}

impl Rules<'_> {
    const TESTS: usize = COMPARISONS.len() * COMPARED.len();
    const NESTED: usize = SEGMENTS.len() * (BODIES.len() + 1);
    const BUILT_IN: usize = FIXED.len() + Self::TESTS + Self::NESTED;

    /// One more than the highest number of a rule.
    pub(super) fn end(self) -> RuleId {
        (Self::BUILT_IN + CALLS * self.library.len()) as RuleId
    }

    /// Whether a rule is for a task like this one.
    pub(super) fn suits(self, id: RuleId) -> bool {
        let function =
            usize::from(id).checked_sub(Self::BUILT_IN).map(|at| self.library.function(at / CALLS));
        self.has_text || !(function.is_some_and(|function| function.text() != 0) || Self::splits(id))
    }

    /// Whether a rule loops over the parts between separators.
    pub(super) fn splits(id: RuleId) -> bool {
        let segments = match usize::from(id).checked_sub(Self::BUILT_IN) {
            Some(at) => (at % CALLS).checked_sub(PLAIN_CALLS),
            None => usize::from(id).checked_sub(Self::BUILT_IN - Self::NESTED).map(|at| at % SEGMENTS.len()),
        };
        segments.is_some_and(|at| SEGMENTS[at].0 == Segments::Split)
    }

    /// Nothing if no rule has this number.
    pub(super) fn get(self, id: RuleId) -> Option<Rule> {
        let rule = self.listed(id)?;
        Some(Rule { skips_text: self.has_text && text::is_arithmetic(&rule, self.library), ..rule })
    }

    fn listed(self, id: RuleId) -> Option<Rule> {
        let at = usize::from(id);
        let Some(at) = at.checked_sub(FIXED.len()) else { return Some(FIXED[at]) };
        let Some(at) = at.checked_sub(Self::TESTS) else {
            let (picks, delay) = COMPARED[at / COMPARISONS.len()];
            return Some(rule(apply(COMPARISONS[at % COMPARISONS.len()]), 0, picks).delayed(delay));
        };
        let Some(at) = at.checked_sub(Self::NESTED) else {
            let segments = at % SEGMENTS.len();
            return match BODIES.get(at / SEGMENTS.len()) {
                Some(&(step, price)) => Some(nested(segments, step, price, Pick::None)),
                // Joined as they are, columns transpose.
                None => (SEGMENTS[segments].0 == Segments::Columns)
                    .then(|| nested(segments, Step::Read(super::step::Role::Segment), 0, Pick::None)),
            };
        };
        let index = (at / CALLS) as u8;
        let function = self.library.function(index);
        match (at % CALLS).checked_sub(PLAIN_CALLS) {
            None if function.text() != 0 => text::call(function, index, at % CALLS),
            None => call(function, index, at % CALLS),
            Some(segments) => nested_call(function, index, segments),
        }
    }

    /// Whether the bank has this rule too.
    pub(super) fn is_in_bank(self, id: RuleId) -> bool {
        use Step::{Apply, Const, First, Fold, Indices, Input, Last, Len, Scan};
        self.get(id).filter(|rule| rule.over.is_none()).is_some_and(|rule| match rule.step {
            Apply(Scalar::Op(Op::Eq)) => rule.picks[0] != TESTS,
            Apply(scalar) | Fold(scalar) | Scan(scalar) => !matches!(scalar, Scalar::Call(_)),
            step => matches!(step, Input | Const | Len | First | Last | Indices),
        })
    }

    /// Whether it calls a function that the user added.
    pub(super) fn is_users(self, rule: &Rule) -> bool {
        matches!(rule.step.scalar(), Some(Scalar::Call(index)) if usize::from(index) >= Library::STANDARD.len())
    }

    /// The first rule for a step.
    pub(super) fn find(self, step: Step) -> Option<RuleId> {
        (0..self.end()).find(|&id| self.get(id).is_some_and(|rule| rule.step == step && rule.over.is_none()))
    }

    /// The step that calls the function of this name.
    pub(super) fn named(self, name: &str) -> Option<Step> {
        let index = self.library.functions().position(|function| function.name() == name)?;
        Some(Step::Apply(Scalar::Call(index as u8)))
    }

    /// What a rule adds to the cost of a program.
    pub(super) fn price(self, rule: &Rule, costs: &Costs) -> Cost {
        let own = rule.step.scalar().map_or(0, |scalar| match scalar {
            Scalar::Op(Op::And | Op::Or) if rule.picks[0] == TESTS => 3,
            Scalar::Op(Op::Max | Op::Min) if rule.picks[0] == TESTS => 2,
            // With its constant, this is a "not".
            Scalar::Op(Op::Eq) if rule.picks[0] == TESTS => 0,
            Scalar::Op(op) => costs.of(op),
            Scalar::Idiom(idiom) => costs.of(idiom),
            Scalar::Call(index) => self.library.function(index).cost().into(),
            Scalar::Fields(_) | Scalar::Index => 0,
        });
        own + Cost::from(rule.price)
    }
}

/// The price of segments, without a body.
pub(super) fn segments_price(wanted: Segments) -> Cost {
    SEGMENTS.iter().find(|entry| entry.0 == wanted).map_or(0, |entry| entry.1.into())
}

fn nested(segments: usize, step: Step, price: u8, extra: Pick) -> Rule {
    let (segments, own, [sequence, size]) = SEGMENTS[segments];
    Rule { over: Some(segments), ..rule(step, own + price, [sequence, size, extra]) }
}

/// A function of an array, on each segment. A further number is the turn's element, if it has one.
fn nested_call(function: Function<'_>, index: u8, segments: usize) -> Option<Rule> {
    let splits = SEGMENTS[segments].0 == Segments::Split;
    let extra = match function.signature().params() {
        _ if function.text() != 0 && !splits && SEGMENTS[segments].0 != Segments::Fields => return None,
        [Kind::Array, Kind::Number] if function.text() & 0b10 != 0 => text::CHARACTER,
        [Kind::Array] => Pick::None,
        [Kind::Array, Kind::Number] if SEGMENTS[segments].0.follow_elements() => Pick::Same,
        [Kind::Array, Kind::Number] => Pick::Side(Class::Number, 3),
        [Kind::Array, Kind::Array] => Pick::Side(Class::Sequence, 2),
        _ => return None,
    };
    let joins = function.signature().returns == Returns::Array && !(splits && function.text() != 0);
    Some(nested(segments, Step::Apply(Scalar::Call(index)), 0, extra).delayed(1 + i8::from(joins) * JOINED))
}

/// The ways of giving a function its arguments, with their delays.
fn call(function: Function<'_>, index: u8, variant: usize) -> Option<Rule> {
    use Kind::{Array, Number};
    let (none, tiny) = (Pick::None, Pick::Side(Class::Operand, PLAIN));
    let ways: &[([Pick; 3], i8)] = match function.signature().params() {
        [Number] => &[([NUMBER, none, none], 0), ([SEQUENCE, none, none], 1)],
        [Array] => &[([SEQUENCE, none, none], 0), ([TESTS, none, none], 2)],
        [Number, Number] => &[
            ([NUMBER, Pick::Side(Class::Operand, CHEAP + 1), none], 0),
            ([OPERAND, NUMBER, none], 1),
            ([Pick::Source(Class::Varying), NUMBER, none], 0),
            ([SEQUENCE, INPUT, none], 0),
            ([SEQUENCE, OPERAND, none], 2),
            ([OPERAND, SEQUENCE, none], 2),
            ([SEQUENCE, Pick::Side(Class::Aligned, PLAIN), none], 2),
        ],
        [Array, Number] => &[
            ([SEQUENCE, Pick::Side(Class::Number, CHEAP), none], 0),
            ([TESTS, Pick::Side(Class::Number, 3), none], 1),
            ([ORIGIN, NUMBER, none], 1),
            ([SEQUENCE, Pick::Same, none], 1),
            ([Pick::Side(Class::Sequence, CHEAP), SEQUENCE, none], 1),
        ],
        [Number, Array] => &[([OPERAND, SEQUENCE, none], 0)],
        [Array, Array] => &[
            ([SEQUENCE, OTHER, none], 0),
            ([OTHER, SEQUENCE, none], 0),
            ([ORIGIN, SEQUENCE, none], 0),
            ([ORIGIN, TESTS, none], 1),
        ],
        [Number, Number, Number] => &[([NUMBER, tiny, tiny], 0), ([SEQUENCE, tiny, tiny], 2)],
        [first, second, third] => {
            let side = |kind: &Kind| if *kind == Array { Pick::Side(Class::Sequence, PLAIN) } else { tiny };
            &[([if *first == Array { SEQUENCE } else { NUMBER }, side(second), side(third)], 0)]
        }
        _ => &[],
    };
    let scalar = Scalar::Call(index);
    let folds =
        function.signature().params() == [Number, Number] && function.signature().returns == Returns::Number;
    match ways.get(variant) {
        Some(&(picks, delay)) => {
            let is_sequence = |pick: &Pick| {
                matches!(
                    pick,
                    Pick::Same
                        | Pick::Main(Class::Sequence)
                        | Pick::Side(Class::Sequence | Class::Aligned, _)
                )
            };
            let maps = picks
                .iter()
                .zip(function.signature().params())
                .any(|(pick, kind)| *kind == Number && is_sequence(pick));
            let joins = maps && function.signature().returns == Returns::Array;
            Some(rule(Step::Apply(scalar), 0, picks).delayed(delay + i8::from(joins) * JOINED))
        }
        None if folds && variant == ways.len() => Some(rule(Step::Fold(scalar), 1, [SEQUENCE])),
        None if folds => Some(rule(Step::Scan(scalar), 4, [SEQUENCE]).delayed(1)),
        None => None,
    }
}
