//! Names for parameters, arrays and locals. A local is named for what it does.

use core::fmt::Display;

use super::{Plan, Sizing, Type};
use crate::emit::tree::{Id, Local, MAX_LOCALS, Node, Stmt, WRITABLE, number, writable_arrays};
use crate::emit::{Identifier, Names, Target};
use crate::lang::{Array, Kind, MAX_PARAMS, Op, Returns, Style};

const ARRAYS: usize = MAX_PARAMS + WRITABLE;

pub struct Naming {
    /// Every name but the locals', which can repeat in separate blocks.
    pub taken: Names<72>,
    pub function: Identifier,
    pub capacity: Identifier,
    /// Parameters, then writable arrays.
    arrays: [Identifier; ARRAYS],
    lengths: [Identifier; ARRAYS],
    locals: heapless::Vec<Identifier, MAX_LOCALS>,
}

impl Naming {
    /// Names everything but the locals.
    pub fn new(plan: &Plan<'_>, style: &Style<'_>) -> Self {
        let (signature, target) = (plan.tree.signature, plan.target);
        let mut taken = Names::new(target);
        let function = taken.function(style.name, "f");
        let (mut arrays, mut lengths) = <([Identifier; ARRAYS], [Identifier; ARRAYS])>::default();
        // The user's own names come first, so that no default takes one of them.
        for given in [true, false] {
            for at in (0..signature.params().len()).filter(|&at| style.params[at].is_empty() != given) {
                arrays[at] = taken.claim(style.params[at], default_param(signature.params(), at));
            }
        }
        let written = writable_arrays().filter(|&array| plan.storage(array).sizing != Sizing::Empty);
        let has_out = signature.returns == Returns::Array;
        if has_out {
            arrays[number(Array::Out)] = taken.claim("out", "");
        }
        for array in written.clone().filter(|&array| array != Array::Out) {
            let sorted = plan
                .tree
                .stmts
                .iter()
                .any(|stmt| matches!(stmt, Stmt::Sort { array: sorted, .. } if *sorted == array));
            arrays[number(array)] = taken.claim(if sorted { "sorted" } else { "scratch" }, "");
        }
        for array in
            signature.positions(Kind::Array).map(Array::Param).filter(|_| target == Target::C).chain(written)
        {
            let suffix = if target == Target::Java { "Len" } else { "_len" };
            lengths[number(array)] = taken.claim(format_args!("{}{suffix}", arrays[number(array)]), "");
        }
        let capacity = match has_out && target == Target::C {
            true => taken.claim(format_args!("{}_cap", arrays[number(Array::Out)]), ""),
            false => Identifier::default(),
        };
        Self { taken, function, capacity, arrays, lengths, locals: heapless::Vec::new() }
    }

    pub fn param(&self, at: u8) -> &Identifier {
        &self.arrays[usize::from(at)]
    }

    pub fn array(&self, array: Array) -> &Identifier {
        &self.arrays[number(array)]
    }

    pub fn length(&self, array: Array) -> &Identifier {
        &self.lengths[number(array)]
    }

    /// A local's name, which is empty until [`Self::name_locals`].
    pub fn local(&self, local: Local) -> &str {
        self.locals.get(local.slot()).map_or("", |name| name)
    }

    /// The counter of a capped loop inside `nesting` others.
    pub fn turn(&self, nesting: usize) -> Identifier {
        self.unused("turn").nth(nesting).unwrap_or_default()
    }

    /// The counter of a loop whose body reads no local.
    pub fn spare_counter(&self) -> Identifier {
        candidates("i j k").find(|name| self.taken.is_free(name)).unwrap_or_default()
    }

    fn unused(&self, stems: &'static str) -> impl Iterator<Item = Identifier> {
        candidates(stems).filter(|name| self.taken.is_free(name) && !self.locals.contains(name))
    }

    /// Names the locals in the order that they appear.
    pub fn name_locals(&mut self, plan: &Plan<'_>) {
        self.locals = plan.tree.locals().map(|_| Identifier::default()).collect();
        let scoped = || plan.tree.locals().filter_map(|local| Some((local, plan.scope(local)?)));
        for at in plan.tree.all() {
            for (local, scope) in scoped().filter(|(_, scope)| scope.starts_at(at)) {
                let is_free = |name: &Identifier| {
                    scoped()
                        .all(|(other, theirs)| !scope.overlaps(theirs) || self.locals[other.slot()] != *name)
                        && self.taken.is_free(name)
                };
                let name = match scope.param {
                    Some(at) => self.param(at).clone(),
                    None => self.choose(role(plan, local, at), is_free),
                };
                self.locals[local.slot()] = name;
            }
        }
    }

    fn choose(&self, role: Role, is_free: impl Fn(&Identifier) -> bool) -> Identifier {
        let (own, stems) = match role {
            Role::Named(stems) => (None, stems),
            Role::Element(array) => {
                let name = self.array(array);
                let singular = name
                    .strip_suffix('s')
                    .filter(|stem| !stem.is_empty() && !stem.ends_with(['s', 'e', 'u', 'i']));
                let singular = singular
                    .or(name.strip_suffix('s').filter(|stem| stem.ends_with("ue") || stem.ends_with("le")));
                (singular.map(spelled), "x y z")
            }
        };
        own.into_iter().chain(candidates(stems)).find(is_free).unwrap_or_default()
    }
}

/// Each stem, then the first with ever higher numbers.
fn candidates(stems: &'static str) -> impl Iterator<Item = Identifier> {
    let first = stems.split(' ').next().unwrap_or_default();
    stems.split(' ').map(spelled).chain((2..).map(move |number| spelled(format_args!("{first}{number}"))))
}

fn spelled(text: impl Display) -> Identifier {
    Identifier::of(text, false)
}

fn default_param(params: &[Kind], at: usize) -> &'static str {
    let earlier = params[..at].iter().filter(|&&kind| kind == params[at]).count();
    match params[at] {
        Kind::Array => crate::lang::default_param(Kind::Array, earlier),
        Kind::Number if params.contains(&Kind::Array) => ["k", "m", "p", "q", "r", "s", "t"][earlier],
        Kind::Number if params.len() == 1 => "n",
        Kind::Number => crate::lang::default_param(Kind::Number, earlier),
    }
}

enum Role {
    /// It holds an element of this array.
    Element(Array),
    /// Suitable names, best first.
    Named(&'static str),
}

/// The role of a local whose scope starts at `at`.
fn role(plan: &Plan<'_>, local: Local, at: usize) -> Role {
    let tree = plan.tree;
    if let Stmt::For(counted) = tree.stmts[at]
        && tree.stmts[at].changes() & local.place() != 0
    {
        let walked = counted.elements.iter().position(|&element| element == Some(local));
        return walked.map_or(Role::Named("i j k m p q"), |at| Role::Element(Array::Param(at as u8)));
    }
    let values = || tree.assignments(local, tree.all());
    let Some((first, (last_at, last))) = values().next().map(|(_, value)| value).zip(values().last()) else {
        return Role::Named("value");
    };
    let update = values()
        .find(|&(at, value)| tree.reads(value) & local.place() != 0 && tree.loop_around(at).is_some());
    let guard = tree
        .parent(last_at)
        .and_then(|parent| if let Stmt::If(test) = tree.stmts[parent] { Some(tree[test]) } else { None });
    let carried = values().count() > 1 && tree.loop_around(last_at).is_some_and(|header| header > at);
    let is_counter = |id| {
        matches!(tree[id], Node::Local(other) if plan.scope(other).is_some_and(|scope| {
            matches!(tree.stmts[usize::from(scope.start)], Stmt::For(counted) if counted.counter == other)
        }))
    };
    Role::Named(match (tree[first], update, guard) {
        (Node::Const(1), ..) if plan.types.of_local(local) == Type::Bool => "ok all",
        (Node::Const(0), ..) if plan.types.of_local(local) == Type::Bool => "found seen",
        _ if plan.types.of_local(local) == Type::Bool => "holds matches",
        (_, Some(_), _) if is_index(plan, local) => "pos i j",
        (_, Some((_, value)), _) => accumulator(plan, local, value),
        _ if carried && is_counter(last) => "index position",
        (_, _, Some(Node::Binary(op, a, b)))
            if carried
                && !super::types::ignores_sign(op)
                && [a, b].iter().any(|&id| tree[id] == Node::Local(local)) =>
        {
            "best other"
        }
        _ if carried && tree.parent(last_at) == tree.loop_around(last_at) => "prev last older",
        _ if carried => "last kept",
        _ => return temporary(plan, local, last),
    })
}

fn is_index(plan: &Plan<'_>, local: Local) -> bool {
    let (tree, local) = (plan.tree, Node::Local(local));
    tree.count_in(tree.all(), |id| matches!(tree[id], Node::Load(_, index) if tree[index] == local)) > 0
        || tree.stmts.iter().any(|stmt| matches!(*stmt, Stmt::Store { index, .. } if tree[index] == local))
}

/// Names for a local that a loop updates to `value`.
fn accumulator(plan: &Plan<'_>, local: Local, value: Id) -> &'static str {
    let tree = plan.tree;
    let bitwise = |id| matches!(tree[id], Node::Binary(Op::Xor | Op::Shl | Op::Shr | Op::Ushr | Op::Or, ..));
    let mut has_bits = false;
    tree.walk(value, &mut |id| has_bits |= bitwise(id));
    match (tree.update_of(local, value), tree[value]) {
        (Some((Op::Add, step)), _) if tree[step] == Node::Const(1) => "count",
        (Some((Op::Add | Op::Sub, _)), _) => "sum total",
        (Some((Op::Mul, _)), _) => "product",
        (Some((Op::Max, _)), _) => "largest best",
        (Some((Op::Min, _)), _) => "smallest least",
        (Some((op, _)), _) if op.divides() => "rest",
        (Some((op, _)), _) if op.shifts() || op == Op::And => "bits rest",
        (_, Node::Select(_, a, b)) if [a, b].iter().any(|&id| matches!(tree[id], Node::Const(0 | 1))) => {
            "run streak"
        }
        (_, Node::Binary(Op::And | Op::Rem | Op::FloorMod, inner, limit))
            if tree.constant(limit).is_some() && !has_bits =>
        {
            accumulator(plan, local, inner)
        }
        _ if has_bits => "acc state",
        _ => "acc current",
    }
}

/// The role of a local that holds `value` for a short while.
fn temporary(plan: &Plan<'_>, local: Local, value: Id) -> Role {
    let tree = plan.tree;
    let is_bound = tree.stmts.iter().any(|stmt| match *stmt {
        Stmt::For(counted) => tree[counted.high] == Node::Local(local),
        Stmt::Resize { len, .. } => tree[len] == Node::Local(local),
        _ => false,
    });

    Role::Named(match tree[value] {
        _ if is_bound => "n end limit",
        _ if is_index(plan, local) => "index pos",
        Node::Load(array, index) => match tree[index] {
            Node::Const(0) => "first",
            Node::Const(1) => "second",
            Node::Binary(Op::Sub, a, b) if tree[b] == Node::Const(1) => {
                if tree[a] == Node::Len(array) {
                    "last"
                } else {
                    "prev"
                }
            }
            Node::Binary(Op::Add, _, b) if tree[b] == Node::Const(1) => "next",
            _ => return Role::Element(array),
        },
        Node::Local(_) => "old saved",
        Node::Unary(Op::Neg, _) => "negated",
        Node::Unary(Op::Abs, _) => "magnitude",
        Node::Binary(Op::Add, ..) => "sum total",
        Node::Binary(Op::Sub, ..) => "diff gap",
        Node::Binary(Op::Mul, ..) => "product",
        Node::Binary(Op::Div | Op::FloorDiv, ..) => "quotient",
        Node::Binary(Op::Rem | Op::FloorMod, ..) => "rem",
        Node::Binary(Op::Min, ..) => "smaller",
        Node::Binary(Op::Max, ..) => "larger",
        Node::Binary(op, ..) if op.shifts() => "shifted",
        Node::Binary(Op::And | Op::Or | Op::Xor, ..) => "bits",
        _ => "value other",
    })
}
