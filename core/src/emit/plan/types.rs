//! The types that values have in the emitted code, chosen so that few casts are needed.

use super::Habits;
use crate::emit::tree::{Counted, Id, Local, MAX_LOCALS, NOWHERE, Node, Places, Stmt, Tree, length};
use crate::emit::{Scalar, Target};
use crate::lang::{Array, Notation, Op, Span};

/// Every value is a 32-bit integer to the language. These are ways to hold one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    /// 0 or 1.
    Bool,
    /// A length or an index.
    Size,
    /// The same bits without a sign, for wrapping in C and for logical shifts.
    Unsigned,
    /// A 64-bit counter, whose last step could overflow 32 bits.
    Wide,
    /// An integer of any size that has the value's bits as its lowest 32.
    Unwrapped,
}

impl Type {
    /// The type that a declared one is read as. Short types are widened.
    pub const fn holding(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool,
            Scalar::U32 => Self::Unsigned,
            _ => Self::Int,
        }
    }
}

pub struct Types<'t> {
    tree: &'t Tree,
    target: Target,
    habits: &'static Habits,
    notation: Notation,
    locals: [Type; MAX_LOCALS],
    /// For a local that holds a loop's element: its array.
    walked: [Option<Array>; MAX_LOCALS],
}

/// Whether the operator gives the same bits for signed and unsigned operands.
pub const fn ignores_sign(op: Op) -> bool {
    matches!(
        op,
        Op::Neg
            | Op::Not
            | Op::Add
            | Op::Sub
            | Op::Mul
            | Op::And
            | Op::Or
            | Op::Xor
            | Op::Shl
            | Op::Eq
            | Op::Ne
    )
}

/// Whether the operator takes its operands to have no sign.
const fn is_unsigned(op: Op) -> bool {
    op.is_unsigned() || matches!(op, Op::Ushr)
}

impl<'t> Types<'t> {
    pub fn choose(tree: &'t Tree, target: Target, notation: Notation) -> Self {
        let habits = target.language().habits();
        let mut types = Self {
            tree,
            target,
            habits,
            notation,
            locals: [Type::Int; MAX_LOCALS],
            walked: [None; MAX_LOCALS],
        };
        for (array, element) in tree.loops().flat_map(Counted::walked) {
            types.walked[element.slot()] = Some(array);
        }
        let used = tree.changes_in(tree.all());
        let locals = || tree.locals().filter(move |local| used & local.place() != 0);
        for local in locals().filter(|&local| is_flag(tree, local)) {
            types.locals[local.slot()] = Type::Bool;
        }
        if habits.has_sizes {
            // Sizes are assumed and then withdrawn, since `n = n + 1` is a size only if `n` is.
            let candidates = near_lengths(tree);
            for local in locals().filter(|&local| candidates & local.place() != 0 && !is_flag(tree, local)) {
                types.locals[local.slot()] = Type::Size;
            }
            while let Some(local) =
                locals().find(|&local| types.of_local(local) == Type::Size && !types.stays_size(local))
            {
                types.locals[local.slot()] = Type::Int;
            }
        }
        for ty in [Type::Unwrapped, Type::Unsigned].into_iter().filter(|_| habits.has_unsigned) {
            while let Some(local) =
                locals().find(|&local| types.of_local(local) == Type::Int && types.is_better_as(ty, local))
            {
                types.locals[local.slot()] = ty;
            }
        }
        for counted in tree.loops().filter(|&counted| habits.steps_counters && overruns(tree, counted)) {
            if types.of_local(counted.counter) == Type::Int {
                types.locals[counted.counter.slot()] = Type::Wide;
            }
        }
        types
    }

    pub fn of_local(&self, local: Local) -> Type {
        self.walked[local.slot()].map_or(self.locals[local.slot()], |array| self.of_read(array))
    }

    /// The type that carries a parameter, an array's elements or, for `Out`, any result.
    pub fn carrier(&self, array: Array) -> Scalar {
        match array {
            Array::Param(at) => self.target.language().carrier(self.tree.declared.params()[usize::from(at)]),
            Array::Out => self.target.language().carrier(self.tree.declared.result()),
            Array::Scratch(_) => Scalar::I32,
        }
    }

    /// The parameter or array that an expression merely reads.
    pub fn origin(&self, id: Id) -> Option<Array> {
        match self.tree[id] {
            Node::Param(at) => Some(Array::Param(at)),
            Node::Load(array, _) => Some(array),
            Node::Local(local) => self.walked[local.slot()],
            _ => None,
        }
    }

    fn of_read(&self, array: Array) -> Type {
        Type::holding(self.carrier(array))
    }

    /// The type that an expression has when it is printed without a cast around it.
    pub fn of(&self, id: Id) -> Type {
        let tree = self.tree;
        let (op, a, b) = match tree[id] {
            Node::Local(local) => return self.of_local(local),
            Node::Const(..0) if self.notation.unsigned && self.habits.has_unsigned => return Type::Unsigned,
            Node::Const(_) => return Type::Int,
            Node::Param(at) => return self.of_read(Array::Param(at)),
            Node::Load(array, _) => return self.of_read(array),
            node if node.is_condition() => return Type::Bool,
            Node::Call(..) if tree.callee(id).is_some_and(|callee| callee.is_yes_no) => return Type::Bool,
            Node::Call(..) | Node::Whole(_) => return Type::Int,
            _ if !self.habits.has_unsigned => return Type::Int,
            Node::Product(..) if self.habits.overflow == Type::Unwrapped && tree.note(id).overflows => {
                return Type::Unwrapped;
            }
            Node::Product(op, ..) => return if op.is_unsigned() { Type::Unsigned } else { Type::Int },
            Node::Select(_, a, b) => {
                let types = [self.of(a), self.of(b)];
                return match types {
                    _ if self.are_sizes([a, b], types) => Type::Size,
                    _ if types.contains(&Type::Unwrapped) => Type::Unwrapped,
                    _ if types.contains(&Type::Unsigned) => Type::Unsigned,
                    _ => Type::Int,
                };
            }
            Node::Unary(op, a) => (op, a, None),
            Node::Binary(op, a, b) => (op, a, Some(b).filter(|_| !op.shifts())),
            Node::Len(_) | Node::Logic(..) => return self.of_length(),
        };
        if self.habits.overflow == Type::Unwrapped {
            return self.of_unlimited(id, op, [a, b.unwrap_or(a)]);
        }
        let operands = [a, b.unwrap_or(a)];
        let left = self.of(a);
        let types = [left, b.map_or(left, |b| self.of(b))];
        let natural = self.is_natural(id);
        let unsigned = types.contains(&Type::Unsigned) || operands.iter().any(|&id| self.is_pattern(op, id));
        match op {
            _ if is_unsigned(op) => Type::Unsigned,
            Op::Abs | Op::Signed8 | Op::Signed16 | Op::FloorDiv | Op::FloorMod => Type::Int,
            _ if natural && self.are_sizes(operands, types) => Type::Size,
            Op::Max if self.excess(id).is_some() => Type::Size,
            Op::Min | Op::Max => Type::Int,
            _ if self.habits.overflow == Type::Unsigned && ignores_sign(op) && tree.note(id).overflows => {
                Type::Unsigned
            }
            _ if unsigned && (natural || ignores_sign(op)) => Type::Unsigned,
            _ => Type::Int,
        }
    }

    /// The type of an operator's value in a language whose integers have no limit.
    fn of_unlimited(&self, id: Id, op: Op, operands: [Id; 2]) -> Type {
        let overflows = self.tree.note(id).overflows;
        if !ignores_sign(op) {
            return match op {
                _ if is_unsigned(op) => Type::Unsigned,
                Op::Abs | Op::Div | Op::FloorDiv if overflows => Type::Unwrapped,
                _ => Type::Int,
            };
        }
        // Whether each operand is its value with a sign, and whether without.
        let [a, b] = operands.map(|operand| match self.of_operand(op, operand) {
            Type::Unwrapped => (false, false),
            _ if self.tree.range(operand).is_natural() => (true, true),
            ty => (ty == Type::Int, ty == Type::Unsigned),
        });
        match op {
            _ if a.0 && b.0 && !overflows => Type::Int,
            Op::And if a == (true, true) || b == (true, true) => Type::Int,
            Op::And if a.1 || b.1 => Type::Unsigned,
            Op::Or | Op::Xor if a.1 && b.1 => Type::Unsigned,
            _ => Type::Unwrapped,
        }
    }

    /// The type that an operand of `op` has by itself. A long mask is best written without a sign.
    pub fn of_operand(&self, op: Op, id: Id) -> Type {
        if self.is_pattern(op, id) { Type::Unsigned } else { self.of_number(id) }
    }

    fn is_pattern(&self, op: Op, id: Id) -> bool {
        matches!(op, Op::And | Op::Or | Op::Xor) && matches!(self.tree[id], Node::Const(..-256))
    }

    /// The type of an expression that is used as a number.
    pub fn of_number(&self, id: Id) -> Type {
        Some(self.of(id)).filter(|&ty| ty != Type::Bool).unwrap_or(Type::Int)
    }

    pub fn of_length(&self) -> Type {
        if self.habits.has_sizes { Type::Size } else { Type::Int }
    }

    /// The type in which two operands are compared.
    pub fn of_comparison(&self, op: Op, a: Id, b: Id) -> Type {
        let (tree, types) = (self.tree, [self.of(a), self.of(b)]);
        let both_natural = tree.range(a).is_natural() && tree.range(b).is_natural();
        match types {
            _ if op.is_unsigned() && self.habits.has_unsigned => Type::Unsigned,
            _ if self.are_sizes([a, b], types) => Type::Size,
            [Type::Bool, Type::Bool] if ignores_sign(op) => Type::Bool,
            [Type::Unsigned, other] if both_natural || ignores_sign(op) => {
                if other == Type::Unsigned || matches!(tree[b], Node::Const(0..)) {
                    Type::Unsigned
                } else {
                    Type::Int
                }
            }
            _ => Type::Int,
        }
    }

    /// Whether an operator and its operands stay from 0 to 2^31 - 1, where every type agrees.
    pub fn is_natural(&self, id: Id) -> bool {
        let (note, node) = (self.tree.note(id), self.tree[id]);
        !note.overflows
            && !note.strays
            && node.children().chain([id]).all(|id| self.tree.range(id).is_natural())
    }

    /// Whether an expression can be printed as a size without a cast.
    pub fn fits_size(&self, id: Id) -> bool {
        matches!(self.tree[id], Node::Const(0..)) || self.of(id) == Type::Size
    }

    fn are_sizes(&self, ids: [Id; 2], types: [Type; 2]) -> bool {
        let fits = |at: usize| types[at] == Type::Size || matches!(self.tree[ids[at]], Node::Const(0..));
        types.contains(&Type::Size) && fits(0) && fits(1)
    }

    /// For a difference of sizes, which may be negative: its operands.
    pub fn difference(&self, id: Id) -> Option<(Id, Id)> {
        let Node::Binary(Op::Sub, a, b) = self.tree[id] else { return None };
        self.are_sizes([a, b], [self.of(a), self.of(b)]).then_some((a, b))
    }

    /// For `max(a - b, 0)` of sizes: `a` and `b`.
    pub fn excess(&self, id: Id) -> Option<(Id, Id)> {
        match self.tree[id] {
            Node::Binary(Op::Max, a, zero) if self.tree[zero] == Node::Const(0) => self.difference(a),
            _ => None,
        }
    }

    fn stays_size(&self, local: Local) -> bool {
        let tree = self.tree;
        let Some(Counted { low, high, span, .. }) = tree.loops().find(|counted| counted.counter == local)
        else {
            let mut values = tree.assignments(local, tree.all()).peekable();
            let is_length = tree
                .stmts
                .iter()
                .any(|stmt| matches!(*stmt, Stmt::Resize { len, .. } if tree[len] == Node::Local(local)));
            return values.peek().is_some()
                && values.all(|(_, value)| {
                    self.fits_size(value) || (is_length && tree.range(value).is_natural())
                });
        };
        let clamps = span == Span::Up || (span == Span::Down && !self.habits.steps_counters);
        tree.range(low).is_natural()
            && (tree.range(high).is_natural() || (clamps && self.difference(high).is_some()))
    }

    /// Whether a local that is never wrapped stays small, as it only adds up what no such local feeds.
    fn only_adds_up(&self, local: Local) -> bool {
        let tree = self.tree;
        let unwrapped = tree.locals().filter(|&other| self.locals[other.slot()] == Type::Unwrapped);
        let unwrapped = unwrapped.fold(local.place(), |set, other| set | other.place());
        tree.stmts.iter().all(|stmt| match *stmt {
            Stmt::Assign(target, value) if unwrapped & target.place() != 0 => {
                let step = tree.update_of(target, value).filter(|(op, _)| matches!(op, Op::Add | Op::Sub));
                tree.reads(step.map_or(value, |(_, step)| step)) & unwrapped == 0
            }
            _ => true,
        })
    }

    /// Weighs the conversions that a local saves by having the type `ty` against those it then needs.
    fn is_better_as(&self, ty: Type, local: Local) -> bool {
        let tree = self.tree;
        let is_bitwise = self.notation.unsigned || self.carrier(Array::Out) == Scalar::U32;
        let suits = |value| match self.of(value) {
            Type::Unwrapped if ty == Type::Unwrapped => {
                tree.reads(value) & local.place() != 0 && self.only_adds_up(local)
            }
            Type::Unwrapped => is_bitwise,
            other => other == ty,
        };
        let unsigned = tree.assignments(local, tree.all()).filter(|&(_, value)| suits(value));
        let saved: usize =
            unsigned.map(|(_, value)| 1 + usize::from(tree.reads(value) & local.place() != 0)).sum();
        let needs_sign = |id| {
            let signed = match tree[id] {
                Node::Unary(op, _) | Node::Binary(op @ (Op::Min | Op::Max), ..) => !ignores_sign(op),
                Node::Binary(op, ..) => {
                    !ignores_sign(op) && (ty == Type::Unwrapped || !(is_unsigned(op) || self.is_natural(id)))
                }
                Node::Product(op, ..) => ty == Type::Unwrapped || !op.is_unsigned(),
                node => matches!(node, Node::Load(..) | Node::Call(..)),
            };
            signed && tree[id].children().any(|child| tree[child] == Node::Local(local))
        };
        let bounds = tree
            .loops()
            .flat_map(|counted| [counted.low, counted.high])
            .filter(|&id| tree[id] == Node::Local(local));
        saved > 0 && saved > tree.count_in(tree.all(), needs_sign) + bounds.count()
    }
}

/// Whether stepping a 32-bit counter to or past its limit could overflow.
fn overruns(tree: &Tree, Counted { low, high, span, .. }: Counted) -> bool {
    match span {
        Span::Up => false,
        Span::Through => tree.range(high).has(i32::MAX),
        Span::Down => tree.range(low).has(i32::MIN) || tree.range(high).has(i32::MIN),
    }
}

/// Whether a local holds only conditions, and is either only tested or never given a number.
fn is_flag(tree: &Tree, local: Local) -> bool {
    let values = || tree.assignments(local, tree.all()).map(|(_, value)| tree[value]);
    let reads = |id| tree[id] == Node::Local(local);
    let tests =
        |id| matches!(tree[id], Node::Binary(Op::Eq | Op::Ne, a, b) if reads(a) && tree[b] == Node::Const(0));
    values().next().is_some()
        && values().all(Node::is_condition)
        && (values().all(|value| !value.is_leaf())
            || tree.count_in(tree.all(), reads) == tree.count_in(tree.all(), tests))
}

/// The locals that serve as indexes or come from lengths.
fn near_lengths(tree: &Tree) -> Places {
    let mut near = NOWHERE;
    tree.walk_in(tree.all(), &mut |id| match tree[id] {
        Node::Len(_) => near |= tree.reads(id),
        Node::Load(_, index) if !tree.note(id).strays => near |= tree.reads(index),
        _ => {}
    });
    loop {
        let before = near;
        for (at, &stmt) in tree.stmts.iter().enumerate() {
            near |= match stmt {
                Stmt::Store { index, .. } | Stmt::Resize { len: index, .. } => tree.reads(index),
                Stmt::For(counted) if tree.reads_in(at..at + 1) & near != 0 => counted.counter.place(),
                Stmt::Assign(local, value)
                    if !matches!(tree[value], Node::Select(..)) && tree.reads(value) & near != 0 =>
                {
                    local.place()
                }
                _ => NOWHERE,
            } & !params(tree);
        }
        if near == before {
            return near;
        }
    }
}

/// The number parameters.
fn params(tree: &Tree) -> Places {
    tree.signature
        .positions(crate::lang::Kind::Number)
        .fold(NOWHERE, |set, at| set | length(Array::Param(at)))
}
