//! The types that values have in the emitted code, chosen so that few casts are needed.

use crate::emit::tree::{Counted, Id, Local, MAX_LOCALS, Node, Places, Stmt, Tree};
use crate::emit::{Scalar, Target};
use crate::lang::{Array, Notation, Op, Span};

/// Every value is a 32-bit integer to the language. These are ways to hold one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    /// 0 or 1.
    Bool,
    /// A length or an index. Never in Java.
    Size,
    /// The same bits without a sign, for wrapping in C and for logical shifts. Never in Java.
    Unsigned,
    /// A 64-bit counter, whose last step could overflow 32 bits. Never in Rust.
    Wide,
}

pub struct Types<'t> {
    tree: &'t Tree,
    target: Target,
    notation: Notation,
    locals: [Type; MAX_LOCALS],
    /// For a local that holds a loop's element: its parameter.
    walked: [Option<u8>; MAX_LOCALS],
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

impl<'t> Types<'t> {
    pub fn choose(tree: &'t Tree, target: Target, notation: Notation) -> Self {
        let mut types =
            Self { tree, target, notation, locals: [Type::Int; MAX_LOCALS], walked: [None; MAX_LOCALS] };
        for (at, element) in loops(tree).flat_map(|counted| (0..).zip(counted.elements)) {
            if let Some(element) = element {
                types.walked[element.slot()] = Some(at);
            }
        }
        let used = tree.changes_in(tree.all());
        let locals = || tree.locals().filter(move |local| used & local.place() != 0);
        for local in locals().filter(|&local| is_flag(tree, local)) {
            types.locals[local.slot()] = Type::Bool;
        }
        if target != Target::Java {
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
            while let Some(local) =
                locals().find(|&local| types.of_local(local) == Type::Int && types.is_better_unsigned(local))
            {
                types.locals[local.slot()] = Type::Unsigned;
            }
        }
        for counted in loops(tree).filter(|&counted| target != Target::Rust && overruns(tree, counted)) {
            if types.of_local(counted.counter) == Type::Int {
                types.locals[counted.counter.slot()] = Type::Wide;
            }
        }
        types
    }

    pub fn of_local(&self, local: Local) -> Type {
        self.walked[local.slot()].map_or(self.locals[local.slot()], |at| self.of_read(Array::Param(at)))
    }

    /// The type that carries a parameter, an array's elements or, for `Out`, any result.
    pub fn carrier(&self, array: Array) -> Scalar {
        match array {
            Array::Param(at) => self.tree.declared.params()[usize::from(at)].carrier(self.target),
            Array::Out => self.tree.declared.result().carrier(self.target),
            Array::Scratch(_) => Scalar::I32,
        }
    }

    /// The parameter or array that an expression merely reads.
    pub fn origin(&self, id: Id) -> Option<Array> {
        match self.tree[id] {
            Node::Param(at) => Some(Array::Param(at)),
            Node::Load(array, _) => Some(array),
            Node::Local(local) => self.walked[local.slot()].map(Array::Param),
            _ => None,
        }
    }

    /// Short types are widened as they are read.
    fn of_read(&self, array: Array) -> Type {
        match self.carrier(array) {
            Scalar::Bool => Type::Bool,
            Scalar::U32 => Type::Unsigned,
            _ => Type::Int,
        }
    }

    /// The type that an expression has when it is printed without a cast around it.
    pub fn of(&self, id: Id) -> Type {
        let (tree, java) = (self.tree, self.target == Target::Java);
        let (op, a, b) = match tree[id] {
            Node::Local(local) => return self.of_local(local),
            Node::Const(..0) if self.notation.unsigned && !java => return Type::Unsigned,
            Node::Const(_) => return Type::Int,
            Node::Param(at) => return self.of_read(Array::Param(at)),
            Node::Load(array, _) => return self.of_read(array),
            node if node.is_condition() => return Type::Bool,
            _ if java => return Type::Int,
            Node::Select(_, a, b) => {
                let types = [self.of(a), self.of(b)];
                return match types {
                    _ if self.are_sizes([a, b], types) => Type::Size,
                    _ if types.contains(&Type::Unsigned) => Type::Unsigned,
                    _ => Type::Int,
                };
            }
            Node::Unary(op, a) => (op, a, None),
            Node::Binary(op, a, b) => (op, a, Some(b).filter(|_| !op.shifts())),
            Node::Len(_) | Node::Logic(..) => return Type::Size,
        };
        let operands = [a, b.unwrap_or(a)];
        let left = self.of(a);
        let types = [left, b.map_or(left, |b| self.of(b))];
        let natural = self.is_natural(id);
        let is_pattern =
            |&id: &Id| matches!(op, Op::And | Op::Or | Op::Xor) && matches!(tree[id], Node::Const(..-256));
        let unsigned = types.contains(&Type::Unsigned) || operands.iter().any(is_pattern);
        match op {
            Op::Ushr => Type::Unsigned,
            Op::Abs | Op::Signed8 | Op::Signed16 | Op::FloorDiv | Op::FloorMod => Type::Int,
            _ if natural && self.are_sizes(operands, types) => Type::Size,
            Op::Max if self.excess(id).is_some() => Type::Size,
            Op::Min | Op::Max => Type::Int,
            _ if self.target == Target::C && ignores_sign(op) && tree.note(id).overflows => Type::Unsigned,
            _ if unsigned && (natural || ignores_sign(op)) => Type::Unsigned,
            _ => Type::Int,
        }
    }

    /// The type in which two operands are compared.
    pub fn of_comparison(&self, op: Op, a: Id, b: Id) -> Type {
        let (tree, types) = (self.tree, [self.of(a), self.of(b)]);
        let both_natural = tree.range(a).is_natural() && tree.range(b).is_natural();
        match types {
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
        let Some(Counted { low, high, span, .. }) = loops(tree).find(|counted| counted.counter == local)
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
        let clamps = span == Span::Up || (span == Span::Down && self.target == Target::Rust);
        tree.range(low).is_natural()
            && (tree.range(high).is_natural() || (clamps && self.difference(high).is_some()))
    }

    /// Weighs the casts that an unsigned local saves against those it needs.
    fn is_better_unsigned(&self, local: Local) -> bool {
        let tree = self.tree;
        let unsigned =
            tree.assignments(local, tree.all()).filter(|&(_, value)| self.of(value) == Type::Unsigned);
        let saved: usize =
            unsigned.map(|(_, value)| 1 + usize::from(tree.reads(value) & local.place() != 0)).sum();
        let needs_sign = |id| {
            let signed = match tree[id] {
                Node::Unary(op, _) | Node::Binary(op @ (Op::Min | Op::Max), ..) => !ignores_sign(op),
                Node::Binary(op, ..) => !ignores_sign(op) && op != Op::Ushr && !self.is_natural(id),
                node => matches!(node, Node::Load(..)),
            };
            signed && tree[id].children().any(|child| tree[child] == Node::Local(local))
        };
        let bounds = loops(tree)
            .flat_map(|counted| [counted.low, counted.high])
            .filter(|&id| tree[id] == Node::Local(local));
        saved > 0 && saved > tree.count_in(tree.all(), needs_sign) + bounds.count()
    }
}

fn loops(tree: &Tree) -> impl Iterator<Item = Counted> {
    tree.stmts.iter().filter_map(|stmt| if let Stmt::For(counted) = stmt { Some(*counted) } else { None })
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
    let mut near = 0;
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
                _ => 0,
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
        .fold(0, |set, at| set | 1 << (MAX_LOCALS + usize::from(at)))
}
