//! The ways to make a column from other columns.

use crate::lang::{Op, Product};
use crate::search::costs::{Part, Symbols};
use crate::search::idiom::Idiom;

/// What a column has one cell for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    Example,
    Turn,
}

/// A column's type. Tests hold only 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Number,
    Test,
    TurnNumber,
    TurnTest,
}

impl Sort {
    /// In the order that a level is built.
    pub(super) const ALL: [Self; 4] = [Self::Number, Self::Test, Self::TurnNumber, Self::TurnTest];

    #[inline]
    pub(super) const fn scope(self) -> Scope {
        match self {
            Self::Number | Self::Test => Scope::Example,
            Self::TurnNumber | Self::TurnTest => Scope::Turn,
        }
    }

    #[inline]
    pub(super) const fn is_test(self) -> bool {
        matches!(self, Self::Test | Self::TurnTest)
    }

    pub(super) const fn of(scope: Scope, is_test: bool) -> Self {
        Self::ALL[2 * scope as usize + is_test as usize]
    }
}

/// A parameter, as given or in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub(super) param: u8,
    pub(super) sorted: bool,
}

impl Source {
    /// Stands for all the array parameters, one after another.
    pub(super) const JOINED: u8 = crate::lang::MAX_PARAMS as u8;

    pub(super) const fn plain(param: u8) -> Self {
        Self { param, sorted: false }
    }
}

/// An index that follows the loop: `stride * counter + offset`. A negative stride counts from the
/// last element, and a stride of 0 is the inner counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Walk {
    pub(super) stride: i8,
    pub(super) offset: i8,
}

impl Walk {
    pub(super) const fn part(self) -> Part {
        match (self.stride, self.offset) {
            (0 | 1, 0) => Part::Element,
            (0 | 1, _) => Part::Neighbour,
            (..0, _) => Part::Mirror,
            _ => Part::Stride,
        }
    }
}

/// The value of a search that finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fallback {
    Const(i8),
    Length(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    /// The constant in the node's first argument.
    Const,
    Param(u8),
    /// The given column at the place in the node's first argument.
    Given,
    Length(u8),
    /// The element at the index in the node's first argument; negative ones count from the end.
    Field(Source),
    /// A whole array folded by an operator.
    Whole(Op, u8),
    Counter,
    Inner,
    Digit,
    Read(Source, Walk),
    /// Whether the element differs from (`Ne`) or equals (`Eq`) its neighbour. The ends differ.
    Edge {
        array: u8,
        op: Op,
        ahead: bool,
    },
    /// The output `back` turns ago. Before the start it is 0, or the first element of an array.
    Previous {
        back: u8,
        start: Option<u8>,
    },
    /// The state of a state loop; its column holds made-up values.
    State,
    OlderState,
    /// What is read of a state loop. Only that search makes one, to show it to the solvers.
    Reading,

    Op(Op),
    Idiom(Idiom),
    /// A comparison with the constant in the node's second argument, of an input or else of a compound.
    Threshold(Op, bool),
    /// An operator with one of its usual constants, in the node's second argument.
    WithConstant(Op),
    /// An exact product. Only solvers make one.
    Product(Product),
    /// Two tests joined by `And` or `Or`.
    Logic(Op),
    AsNumber,
    /// `test ? a : b`.
    Choice,
    /// `test ? a : 0`.
    ChoiceOrZero,
    /// An example's value, on each of its turns.
    Spread {
        leaf: bool,
    },
    Gather(Source),

    /// Accumulates over the turns where the second argument holds, or all of them.
    Fold {
        op: Op,
        guarded: bool,
    },
    /// The same, seen on each turn.
    Scan {
        op: Op,
        guarded: bool,
    },
    /// Folds a test: `Add` counts, `Or` asks for any, `And` for all.
    FoldTest(Op),
    ScanTest(Op),
    /// Counts the turns since a test last failed.
    Streak,
    /// Whether a test holds now, and did not on the turn before.
    Rise,
    /// The first value that is not 0, as when two sequences are compared.
    Deciding,
    /// A value on the first turn where the second argument is largest (`Gt`) or smallest (`Lt`).
    Best(Op),
    /// A value on the first or last turn where a test holds.
    Find {
        first: bool,
        fallback: Fallback,
    },
}

impl Rule {
    /// The sorts of the arguments that make a `result`, if the rule can make one.
    #[inline]
    pub(super) fn arguments(self, result: Sort) -> Option<&'static [Sort]> {
        use Sort::{Number, Test, TurnNumber, TurnTest};
        let in_turn = result.scope() == Scope::Turn;
        let numbers: &[Sort] = if in_turn { &[TurnNumber; 3] } else { &[Number; 3] };
        let tests: &[Sort] = if in_turn { &[TurnTest; 2] } else { &[Test; 2] };
        let choice: &[Sort] =
            if in_turn { &[TurnTest, TurnNumber, TurnNumber] } else { &[Test, Number, Number] };
        let guarded_value = |guarded: bool| &[TurnNumber, TurnTest][..1 + usize::from(guarded)];
        let (makes, arguments): (Sort, &[Sort]) = match self {
            Self::Const | Self::Param(_) | Self::Length(_) | Self::Field(_) | Self::Whole(..) => {
                (Number, &[])
            }
            Self::Given | Self::Reading => (result, &[]),
            Self::Counter | Self::Inner | Self::Digit | Self::Read(..) => (TurnNumber, &[]),
            Self::Previous { .. } | Self::State | Self::OlderState => (TurnNumber, &[]),
            Self::Op(op) => {
                (Sort::of(result.scope(), op.is_comparison()), &numbers[..2 - usize::from(op.is_unary())])
            }
            Self::Idiom(idiom) => (Sort::of(result.scope(), idiom.is_test()), &numbers[..idiom.arity()]),
            Self::Product(_) => (numbers[0], numbers),
            Self::Threshold(..) => (tests[0], &numbers[..1]),
            Self::WithConstant(_) => (numbers[0], &numbers[..1]),
            Self::Edge { .. } => (TurnTest, &[]),
            Self::Streak => (TurnNumber, &[TurnTest]),
            Self::Rise => (TurnTest, &[TurnTest]),
            Self::Deciding => (Number, &[TurnNumber]),
            Self::Best(_) => (Number, &[TurnNumber; 2]),
            Self::Logic(_) => (tests[0], tests),
            Self::AsNumber => (numbers[0], &tests[..1]),
            Self::Choice => (numbers[0], choice),
            Self::ChoiceOrZero => (numbers[0], &choice[..2]),
            Self::Spread { .. } if result == TurnTest => (TurnTest, &[Test]),
            Self::Spread { .. } => (TurnNumber, &[Number; 3][..1]),
            Self::Gather(_) => (numbers[0], &numbers[..1]),
            Self::Fold { guarded, .. } => (Number, guarded_value(guarded)),
            Self::Scan { guarded, .. } => (TurnNumber, guarded_value(guarded)),
            Self::FoldTest(op) => (Sort::of(Scope::Example, op != Op::Add), &[TurnTest]),
            Self::ScanTest(op) => (Sort::of(Scope::Turn, op != Op::Add), &[TurnTest]),
            Self::Find { .. } => (Number, guarded_value(true)),
        };
        (makes == result).then_some(arguments)
    }

    /// The entries of the cost table that the rule is priced by. `first` is the node's first argument.
    pub(super) fn symbols(self, first: u32) -> Symbols {
        let none = Symbols::default();
        let reading = |source: Source, part: Part| none.with(part).with_if(source.sorted, Part::Sorted);
        let folding_test = |op| none.with(if op == Op::Add { Part::Count } else { Part::Quantifier });
        match self {
            Self::Const | Self::Given | Self::Spread { .. } | Self::Reading => none,
            Self::Param(_) => none.with(Part::Param),
            Self::Length(_) => none.with(Part::Length),
            Self::Field(source) => {
                reading(source, if matches!(first as i32, 0 | -1) { Part::End } else { Part::Field })
            }
            Self::Whole(op, _) => none.with(Part::Fold).with(op).with(Part::Element),
            Self::Counter | Self::Inner => none.with(Part::Counter),
            Self::Digit => none.with(Part::Element),
            Self::Read(source, walk) => reading(source, walk.part()),
            Self::Previous { back: 1, .. } | Self::State => none.with(Part::State),
            Self::Previous { .. } | Self::OlderState => none.with(Part::OlderState),
            Self::Op(op) => none.with(op),
            Self::Idiom(idiom) => none.with(idiom),
            Self::Product(op) => none.with(Op::Mul).with(op.second()),
            Self::Threshold(op, _) => none.with(priced_as(op)).with(Part::Threshold),
            Self::Logic(_) => none.with(Part::Logic),
            Self::WithConstant(op) => none.with(op).with(Part::UsualConstant),
            Self::Edge { .. } => none.with(Part::Edge),
            Self::Streak => none.with(Part::Streak),
            Self::Rise => none.with(Part::Rise),
            Self::Deciding => none.with(Part::First),
            Self::Best(_) => none.with(Part::Best),
            Self::AsNumber => none.with(Part::AsNumber),
            Self::Choice => none.with(Part::Choice),
            Self::ChoiceOrZero => none.with(Part::ChoiceOrZero),
            Self::Gather(source) => reading(source, Part::Gather),
            Self::Fold { op, guarded } => none.with(Part::Fold).with(op).with_if(guarded, Part::Guard),
            Self::Scan { op, guarded } => none.with(Part::Running).with(op).with_if(guarded, Part::Guard),
            Self::FoldTest(op) => folding_test(op),
            Self::ScanTest(op) => folding_test(op).with(Part::Running),
            Self::Find { first, .. } => none.with(if first { Part::First } else { Part::Last }),
        }
    }

    /// Whether each cell depends only on the same cell of the arguments.
    #[inline]
    pub(super) const fn is_pointwise(self) -> bool {
        matches!(
            self,
            Self::Op(_)
                | Self::Idiom(_)
                | Self::Threshold(..)
                | Self::WithConstant(_)
                | Self::Logic(_)
                | Self::AsNumber
                | Self::Choice
                | Self::ChoiceOrZero
        )
    }

    /// Whether it needs nothing but the turn's own elements and the parameters.
    pub(super) fn is_local(self) -> bool {
        match self {
            Self::Read(source, walk) => !source.sorted && walk.part() == Part::Element,
            _ => {
                self.is_pointwise()
                    || matches!(self, Self::Const | Self::Param(_) | Self::Counter | Self::Spread { .. })
            }
        }
    }

    /// The key that a [`Self::Best`] starts from.
    #[inline]
    pub(super) fn worst_key(self) -> i32 {
        if let Self::Best(Op::Gt) = self { i32::MIN } else { i32::MAX }
    }

    /// Whether the node's second argument is a constant.
    #[inline]
    pub(super) const fn holds_constant(self) -> bool {
        matches!(self, Self::Threshold(..) | Self::WithConstant(_))
    }

    /// Whether the first two arguments may change places.
    #[inline]
    pub(super) fn commutes(self) -> bool {
        match self {
            Self::Op(op) | Self::Logic(op) => op.commutes(),
            Self::Idiom(idiom) => matches!(idiom, Idiom::Distance | Idiom::SharesBits),
            _ => false,
        }
    }
}

/// A bank writes `a > b` as `b < a`, so a guide has an opinion only on `<`.
pub(super) fn priced_as(comparison: Op) -> Op {
    comparison.swapped().filter(|_| comparison.signed() == Op::Gt).unwrap_or(comparison)
}

/// The right operands that people use most with `op`, beyond those that are cheap anywhere.
pub(crate) const fn usual_constants(op: Op) -> &'static [i32] {
    match op {
        Op::Mul => &[3, 10, 4, 100],
        Op::Div | Op::Rem | Op::Udiv | Op::Urem => &[10, 3, 4, 100, 60],
        Op::And => &[255, 15, 127, 7, 3, 128, 65535],
        Op::Shl => &[8, 4, 3, 7, 16],
        Op::Shr => &[8, 4, 3, 7, 16, 31],
        Op::Ushr => &[16, 8],
        _ => &[],
    }
}

/// The value from which a fold by `op` starts.
pub(crate) const fn identity(op: Op, of_tests: bool) -> i32 {
    match op {
        Op::Mul => 1,
        Op::And if of_tests => 1,
        Op::And | Op::Umin => -1,
        Op::Min => i32::MAX,
        Op::Max => i32::MIN,
        _ => 0,
    }
}
