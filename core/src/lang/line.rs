//! One line of a program, and its parts.

use super::{Kind, MAX_ARGUMENTS, Op, Product};

/// A local variable. Each holds a 32-bit integer and starts at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u8);

impl Var {
    /// The variable's index in tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The variable as a member of a bit set.
    pub const fn bit(self) -> u64 {
        1 << self.0
    }
}

/// An array. Reading outside it gives 0; writing outside it does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Array {
    /// The parameter at this position. It is read-only.
    Param(u8),
    /// The result of a program that returns an array. It starts empty.
    Out,
    /// Working space. It starts empty.
    Scratch(u8),
}

impl Array {
    /// A scratch array as a member of a bit set. Other arrays are members of none.
    pub const fn scratch_bit(self) -> u8 {
        match self {
            Self::Scratch(number) => 1u8.unbounded_shl(number as u32),
            _ => 0,
        }
    }
}

/// A number that a line reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    /// A local variable.
    Var(Var),
    /// The number parameter at this position. It is read-only.
    Param(u8),
    /// The current length of an array.
    Len(Array),
    /// Any constant.
    Const(i32),
}

impl From<Var> for Operand {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

impl From<i32> for Operand {
    fn from(value: i32) -> Self {
        Self::Const(value)
    }
}

/// What a call passes for one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A number.
    Number(Operand),
    /// An array, which the function can only read.
    Array(Array),
}

impl Argument {
    /// The type of parameter that it suits.
    pub const fn kind(self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Array(_) => Kind::Array,
        }
    }

    /// The array, if it is one.
    pub const fn array(self) -> Option<Array> {
        match self {
            Self::Number(_) => None,
            Self::Array(array) => Some(array),
        }
    }
}

impl<T: Into<Operand>> From<T> for Argument {
    fn from(number: T) -> Self {
        Self::Number(number.into())
    }
}

impl From<Array> for Argument {
    fn from(array: Array) -> Self {
        Self::Array(array)
    }
}

/// The arguments of a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arguments([Option<Argument>; MAX_ARGUMENTS]);

impl Arguments {
    /// Nothing if there are more than [`MAX_ARGUMENTS`].
    pub const fn new(arguments: &[Argument]) -> Option<Self> {
        if arguments.len() > MAX_ARGUMENTS {
            return None;
        }
        let mut slots = [None; MAX_ARGUMENTS];
        let mut at = 0;
        while at < arguments.len() {
            slots[at] = Some(arguments[at]);
            at += 1;
        }
        Some(Self(slots))
    }

    /// The arguments, and then nothing for each that a call could still take.
    #[inline]
    pub(super) fn slots(&self) -> &[Option<Argument>; MAX_ARGUMENTS] {
        &self.0
    }

    /// Each argument, in order.
    pub fn iter(self) -> impl Iterator<Item = Argument> + Clone {
        self.0.into_iter().flatten()
    }
}

/// One operator and its operands. As a condition, it holds when it is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    /// The operator.
    pub op: Op,
    /// The first operand.
    pub a: Operand,
    /// The second operand; the constant 0 under a unary operator.
    pub b: Operand,
}

impl Expr {
    /// `op` applied to `a` and, unless it is unary, `b`.
    pub fn new(op: Op, a: impl Into<Operand>, b: impl Into<Operand>) -> Self {
        Self { op, a: a.into(), b: if op.is_unary() { Operand::Const(0) } else { b.into() } }
    }

    /// The operand itself.
    pub fn of(a: impl Into<Operand>) -> Self {
        Self::new(Op::Copy, a, 0)
    }

    /// Its plainest spelling.
    pub fn reduced(self) -> Self {
        use Operand::Const;
        match (self.op, self.a, self.b) {
            (op, Const(a), Const(b)) => Self::of(op.apply(a, b)),
            (Op::Sub, Const(0), b) => Self::new(Op::Neg, b, 0),
            (op, Const(a), b) => op.swapped().map_or(self, |swapped| with_constant(swapped, b, a)),
            (op, a, Const(b)) => with_constant(op, a, b),
            _ => self,
        }
    }
}

fn with_constant(op: Op, a: Operand, b: i32) -> Expr {
    match (op, b) {
        (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Ushr, 0) => Expr::of(a),
        (Op::Mul | Op::Div | Op::FloorDiv | Op::Udiv, 1) | (Op::And, -1) => Expr::of(a),
        (Op::Mul, -1) => Expr::new(Op::Neg, a, 0),
        (Op::Add, -65536..0) => Expr::new(Op::Sub, a, -b),
        (Op::Sub, -65536..0) => Expr::new(Op::Add, a, -b),
        _ => Expr::new(op, a, b),
    }
}

/// Which values a counted loop visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    /// `low`, `low + 1`, ... `high - 1`.
    Up,
    /// `low`, `low + 1`, ... `high`.
    Through,
    /// `high - 1`, `high - 2`, ... `low`.
    Down,
}

/// One line. `If`, `For` and `While` open a block, and `End` closes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Line {
    /// `var = value`.
    Assign { var: Var, value: Expr },
    /// `var = test != 0 ? then : otherwise`.
    Select { var: Var, test: Operand, then: Operand, otherwise: Operand },
    /// `var = a * b / c` or `var = a * b >> c`, with an exact product.
    Product { var: Var, op: Product, a: Operand, b: Operand, c: Operand },
    /// `var = function(arguments)`. `function` is an index of the program's helpers, or of the library.
    Call { var: Var, function: u8, arguments: Arguments },
    /// Replaces the elements of `array` by `function(arguments)`, which may read the old ones.
    CallInto { array: Array, function: u8, arguments: Arguments },
    /// `var = array[index]`.
    Load { var: Var, array: Array, index: Operand },
    /// `array[index] = value`, or with a binary `op`, `array[index] = array[index] op value`.
    Store { array: Array, index: Operand, op: Option<Op>, value: Operand },
    /// Appends `value` to `array`.
    Push { array: Array, value: Operand },
    /// Cuts `array` to `len` elements, or pads it with zeros. A negative `len` means 0.
    Resize { array: Array, len: Operand },
    /// Puts `array` in ascending or `descending` signed order.
    Sort { array: Array, descending: bool },
    /// Runs its block when the condition holds.
    If(Expr),
    /// Starts the other block of an `If`.
    Else,
    /// Reads `low` and `high` once, then sets `var` before each turn. Writing to `var` does not
    /// change the turns, and `var` keeps its value afterwards.
    For { var: Var, low: Operand, high: Operand, span: Span },
    /// Repeats its block while the condition holds, up to a limit each time the loop is entered.
    While(Expr),
    /// Leaves the innermost loop.
    Break,
    /// Closes the innermost block.
    End,
    /// Ends the function: with a number, or with the array `Out` as it stands.
    Return(Option<Operand>),
}

// The searches copy and compare many lines, and a device keeps several programs.
const _: () = assert!(size_of::<Line>() <= 4 + 8 * MAX_ARGUMENTS);

/// The most operands of a line, and the most arrays that it names outright.
const OPERANDS: usize = 4;
const _: () = assert!(MAX_ARGUMENTS <= OPERANDS);
const WHOLE_ARRAYS: usize = 1 + MAX_ARGUMENTS;

impl Line {
    /// The variable that the line sets.
    #[inline]
    pub fn target(&self) -> Option<Var> {
        { *self }.target_mut().copied()
    }

    /// The same, for changing it.
    #[inline]
    pub fn target_mut(&mut self) -> Option<&mut Var> {
        match self {
            Self::Assign { var, .. } | Self::Select { var, .. } | Self::Product { var, .. } => Some(var),
            Self::Call { var, .. } | Self::Load { var, .. } | Self::For { var, .. } => Some(var),
            _ => None,
        }
    }

    /// The array that the line changes.
    pub const fn changed_array(&self) -> Option<Array> {
        match *self {
            Self::Store { array, .. } | Self::Push { array, .. } => Some(array),
            Self::Resize { array, .. } | Self::Sort { array, .. } => Some(array),
            Self::CallInto { array, .. } => Some(array),
            _ => None,
        }
    }

    /// The operator of an assignment, a condition or an update.
    pub const fn op(&self) -> Option<Op> {
        match *self {
            Self::Assign { value, .. } | Self::If(value) | Self::While(value) => Some(value.op),
            Self::Store { op, .. } => op,
            _ => None,
        }
    }

    /// What the line works out, apart from calls. An updated element, and a product before it is divided or
    /// shifted, count as 0.
    pub fn operations(&self) -> impl Iterator<Item = Expr> + use<> {
        let found = match *self {
            Self::Assign { value, .. } | Self::If(value) | Self::While(value) => [Some(value), None],
            Self::Store { op, value, .. } => [op.map(|op| Expr::new(op, 0, value)), None],
            Self::Product { op, a, b, c, .. } => {
                [Expr::new(Op::Mul, a, b), Expr::new(op.second(), 0, c)].map(Some)
            }
            _ => [None, None],
        };
        found.into_iter().flatten()
    }

    /// The index of the function that the line calls.
    pub fn callee(&self) -> Option<u8> {
        { *self }.callee_mut().copied()
    }

    pub(super) fn callee_mut(&mut self) -> Option<&mut u8> {
        match self {
            Self::Call { function, .. } | Self::CallInto { function, .. } => Some(function),
            _ => None,
        }
    }

    /// The arguments of a call. Other lines have none.
    pub fn arguments(&self) -> Arguments {
        match *self {
            Self::Call { arguments, .. } | Self::CallInto { arguments, .. } => arguments,
            _ => Arguments::default(),
        }
    }

    /// Whether the line opens a loop.
    pub const fn opens_loop(&self) -> bool {
        matches!(self, Self::For { .. } | Self::While(_))
    }

    /// Whether the line needs an `End`.
    pub const fn opens_block(&self) -> bool {
        self.opens_loop() || matches!(self, Self::If(_))
    }

    /// The operands that the line reads, for changing them.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let slots: [_; OPERANDS] = match self {
            Self::Assign { value: e, .. } | Self::If(e) | Self::While(e) => {
                [Some(&mut e.a), (!e.op.is_unary()).then_some(&mut e.b), None, None]
            }
            Self::Select { test: a, then: b, otherwise: c, .. } | Self::Product { a, b, c, .. } => {
                [Some(a), Some(b), Some(c), None]
            }
            Self::Call { arguments, .. } | Self::CallInto { arguments, .. } => {
                let mut arguments = arguments.0.iter_mut();
                core::array::from_fn(|_| match arguments.next() {
                    Some(Some(Argument::Number(number))) => Some(number),
                    _ => None,
                })
            }
            Self::Store { index: a, value: b, .. } | Self::For { low: a, high: b, .. } => {
                [Some(a), Some(b), None, None]
            }
            Self::Load { index: a, .. } | Self::Push { value: a, .. } | Self::Resize { len: a, .. } => {
                [Some(a), None, None, None]
            }
            Self::Return(value) => [value.as_mut(), None, None, None],
            Self::Sort { .. } | Self::Else | Self::Break | Self::End => [None, None, None, None],
        };
        slots.into_iter().flatten()
    }

    /// The operands that the line reads.
    pub fn operands(mut self) -> impl Iterator<Item = Operand> {
        copied::<_, OPERANDS>(self.operands_mut())
    }

    /// The variables that the line reads, as a bit set.
    pub fn reads(self) -> u64 {
        self.operands().fold(0, |set, operand| match operand {
            Operand::Var(var) => set | var.bit(),
            _ => set,
        })
    }

    /// The arrays that the line loads from, changes or passes, for changing them.
    pub(crate) fn whole_arrays_mut(&mut self) -> impl Iterator<Item = &mut Array> {
        let (named, passed): (_, &mut [_]) = match self {
            Self::Load { array, .. } | Self::Store { array, .. } | Self::Push { array, .. } => {
                (Some(array), &mut [])
            }
            Self::Resize { array, .. } | Self::Sort { array, .. } => (Some(array), &mut []),
            Self::Call { arguments, .. } => (None, &mut arguments.0),
            Self::CallInto { array, arguments, .. } => (Some(array), &mut arguments.0),
            _ => (None, &mut []),
        };
        named.into_iter().chain(passed.iter_mut().filter_map(|argument| match argument {
            Some(Argument::Array(array)) => Some(array),
            _ => None,
        }))
    }

    /// Every array that the line loads from, changes, passes or measures.
    pub fn arrays(mut self) -> impl Iterator<Item = Array> {
        let measured = self.operands().filter_map(|operand| match operand {
            Operand::Len(array) => Some(array),
            _ => None,
        });
        copied::<_, WHOLE_ARRAYS>(self.whole_arrays_mut()).chain(measured)
    }
}

/// The first `N` values, no longer borrowed.
fn copied<'a, T: Copy + 'a, const N: usize>(mut values: impl Iterator<Item = &'a mut T>) -> Copies<T, N> {
    core::array::from_fn(|_| values.next().copied()).into_iter().flatten()
}

type Copies<T, const N: usize> = core::iter::Flatten<core::array::IntoIter<Option<T>, N>>;
