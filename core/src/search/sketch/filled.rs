//! A sketch with a shape in its holes: a program whose unknown constants can be set.

use super::menu::{Menu, Piece, UNKNOWN};
use super::shapes::{MOST_NODES, Node};
use crate::lang::builder::{Builder, ENDLESS, Pending, leave_unless};
use crate::lang::sketch::{Gap, Hole};
use crate::lang::{Expr, Line, MAX_HOLES, MAX_LINES, Op, Operand, Program, Sketch};
use crate::search::costs::{Cost, Costs};
use crate::search::idiom::Input;
use crate::search::simplify;

/// The most unknown constants of one shape.
pub(super) const MOST_UNKNOWNS: usize = MAX_HOLES;

/// A value for each unknown constant.
pub(super) type Values = [i32; MOST_UNKNOWNS];

/// How a constant is used, which says what it is likely to be and how it can be solved for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A term, a factor or a starting value.
    Amount,
    Bits,
    Divisor,
    Modulus,
    /// A shift count, an index or a loop's bound.
    Count,
    Threshold,
    /// An operand of `max`.
    Floor,
    /// An operand of `min`.
    Ceiling,
}

/// An operand that is an unknown constant.
#[derive(Clone, Copy)]
struct Site {
    unknown: u8,
    line: u8,
    position: u8,
}

pub(super) struct Filled {
    pub(super) program: Program,
    sites: heapless::Vec<Site, { 2 * MOST_UNKNOWNS }>,
    pub(super) roles: heapless::Vec<Role, MOST_UNKNOWNS>,
    /// What the shape's cost already holds for each unknown.
    prepaid: [u8; MOST_UNKNOWNS],
}

impl Filled {
    /// Nothing if the result would be past a limit of the language.
    pub(super) fn new(sketch: &Sketch, menu: &Menu, nodes: &[Node]) -> Option<Self> {
        let mut writer = Writer { code: sketch.builder(), menu, nodes, prepaid: heapless::Vec::new() };
        for (at, mut line) in sketch.lines.iter().copied().enumerate() {
            for operand in line.operands_mut() {
                if let Some(hole) = Hole::marked_by(*operand) {
                    *operand = writer.tree(hole)?;
                }
            }
            match (sketch.line_hole(at).map(|hole| (hole, writer.root(hole))), line) {
                (Some((_, Piece::Operator(op))), Line::Assign { var, value }) => {
                    writer.line(Line::Assign { var, value: Expr { op, ..value } })?
                }
                (Some((hole, _)), _) => writer.tree(hole)?,
                (None, _) => writer.line(line)?,
            };
        }
        let (lines, mut sites) = (writer.code.lines_mut(), heapless::Vec::new());
        let mut roles: heapless::Vec<_, _> = writer.prepaid.iter().map(|_| Role::Amount).collect();
        for at in 0..lines.len() {
            for (position, operand) in lines[at].operands().enumerate() {
                let Some(unknown) = Hole::marked_by(operand) else { continue };
                roles[unknown] = role(lines, at, position);
                sites.push(Site { unknown: unknown as u8, line: at as u8, position: position as u8 }).ok()?;
                *lines[at].operands_mut().nth(position)? = Operand::Const(0);
            }
        }
        let prepaid = core::array::from_fn(|at| writer.prepaid.get(at).copied().unwrap_or(0));
        Some(Self { program: sketch.finish(&writer.code)?, sites, roles, prepaid })
    }

    pub(super) fn set(&mut self, values: &Values) {
        for site in &self.sites {
            if let Some(constant) = self.program.constant_mut(site.line.into(), site.position.into()) {
                *constant = values[usize::from(site.unknown)];
            }
        }
    }

    /// What these constants cost beyond the shape.
    pub(super) fn surcharge(&self, values: &Values, costs: &Costs) -> Cost {
        let unknowns = values.iter().zip(self.prepaid).take(self.roles.len());
        unknowns.map(|(&value, prepaid)| costs.of_constant(value).saturating_sub(prepaid.into())).sum()
    }

    /// The program, with each `while` loop's condition back in its head if it now fits there.
    pub(super) fn tidied(&self) -> Program {
        let program = simplify(&self.program);
        let mut lines: heapless::Vec<Line, MAX_LINES> = program.lines().iter().copied().collect();
        for at in (0..lines.len()).rev() {
            if let [ENDLESS, Line::If(test), ..] = lines[at..]
                && lines[at + 1..].starts_with(&leave_unless(test))
            {
                lines[at] = Line::While(test);
                lines.drain(at + 1..=at + leave_unless(test).len());
            }
        }
        program.with_lines(&lines).unwrap_or(program)
    }
}

/// The role of an operand. A constant that is only given a name plays that of the name's first use.
fn role(lines: &[Line], mut at: usize, mut position: usize) -> Role {
    if let Line::Assign { var, value: Expr { op: Op::Copy, .. } } = lines[at]
        && lines.iter().filter(|line| line.target() == Some(var)).count() == 1
    {
        let mut uses =
            lines.iter().map(|line| line.operands().position(|read| read == var.into())).enumerate();
        (at, position) = uses.find_map(|(at, position)| Some((at, position?))).unwrap_or((at, position));
    }
    let (op, is_right) = match lines[at] {
        Line::Assign { value, .. } | Line::If(value) | Line::While(value) => (value.op, position == 1),
        Line::Store { op, .. } if position == 1 => (op.unwrap_or(Op::Copy), true),
        Line::Product { op, .. } if position == 2 => (op.second(), true),
        Line::For { .. } | Line::Load { .. } | Line::Store { .. } | Line::Resize { .. } => {
            return Role::Count;
        }
        _ => return Role::Amount,
    };
    match op.signed() {
        Op::Div | Op::FloorDiv if is_right => Role::Divisor,
        Op::Rem | Op::FloorMod if is_right => Role::Modulus,
        Op::Max => Role::Floor,
        Op::Min => Role::Ceiling,
        _ if op.shifts() && is_right => Role::Count,
        _ if op.is_comparison() => Role::Threshold,
        _ if op.works_on_bits() => Role::Bits,
        _ => Role::Amount,
    }
}

/// Writes the lines of trees. Each unknown constant becomes a marker with its own number.
struct Writer<'a> {
    code: Builder,
    menu: &'a Menu,
    nodes: &'a [Node],
    prepaid: heapless::Vec<u8, MOST_UNKNOWNS>,
}

/// What a statement gives.
const NO_VALUE: Operand = Operand::Const(0);

impl Writer<'_> {
    fn piece(&self, at: usize) -> Piece {
        self.menu.item(self.nodes[at].item).piece
    }

    fn start(&self, hole: usize) -> usize {
        self.nodes.partition_point(|node| usize::from(node.hole) < hole)
    }

    fn root(&self, hole: usize) -> Piece {
        self.piece(self.start(hole))
    }

    /// Writes a hole's tree, each node as soon as its children are written.
    fn tree(&mut self, hole: usize) -> Option<Operand> {
        let mut arguments = heapless::Vec::<Operand, MOST_NODES>::new();
        for mut at in self.start(hole).. {
            let mut is_ready = self.piece(at).children().is_empty();
            while is_ready {
                let first = arguments.len() - self.piece(at).children().len();
                let value = self.node(at, &arguments[first..])?;
                let Some((back, child)) = self.nodes[at].parent else { return Some(value) };
                arguments.truncate(first);
                arguments.push(value).ok()?;
                at -= usize::from(back);
                if (self.piece(at), child) == (Piece::Guard, 0) {
                    self.line(Line::If(Expr::of(value)))?;
                }
                is_ready = usize::from(child) + 1 == self.piece(at).children().len();
            }
        }
        None
    }

    fn node(&mut self, at: usize, arguments: &[Operand]) -> Option<Operand> {
        let [a, b, c] = core::array::from_fn(|at| arguments.get(at).copied().unwrap_or(NO_VALUE));
        match self.piece(at) {
            Piece::Operand(operand) => Some(operand),
            Piece::Unknown => {
                let is_own_hole = self.menu.range(Gap::Constant).contains(&self.nodes[at].item);
                self.prepaid
                    .push(if is_own_hole { self.menu.least(Gap::Constant) } else { UNKNOWN } as u8)
                    .ok()?;
                Some(Hole::marker(self.prepaid.len() - 1))
            }
            Piece::Beside(array, counter, offset) => {
                let op = [Op::Sub, Op::Copy, Op::Add][(offset + 1) as usize];
                let index = self.apply(op, counter.into(), 1.into())?;
                Some(self.code.operand(Pending::Element(array, index)))
            }
            Piece::Element(array) => Some(self.code.operand(Pending::Element(array, a))),
            Piece::Apply(op) | Piece::Logic(op) => self.apply(op, a, b),
            Piece::With(op, value) => self.apply(op, a, value.into()),
            Piece::Idiom(idiom) => idiom.steps().iter().try_fold(NO_VALUE, |previous, &(op, left, right)| {
                let read = |input| match input {
                    Input::Argument(position) => arguments[usize::from(position)],
                    Input::Previous => previous,
                    Input::Const(value) => value.into(),
                };
                self.apply(op, read(left), read(right))
            }),
            Piece::Select => Some(self.code.operand(Pending::Select([a, b, c]))),
            Piece::Truth | Piece::Operator(_) | Piece::Nothing => Some(a),
            Piece::Assign(var) => self.line(Pending::of(a).assigned_to(var)),
            Piece::Update(var) => {
                let Piece::Operator(op) = self.piece(at + 1) else { return None };
                self.line(Line::Assign { var, value: Expr::new(op, var, b) })
            }
            Piece::Push(array) => self.line(Line::Push { array, value: a }),
            Piece::Store(array) => self.line(Line::Store { array, index: a, op: None, value: b }),
            Piece::Guard => self.line(Line::End),
            Piece::Break => self.line(Line::Break),
            Piece::Return => self.line(Line::Return(Some(a))),
        }
    }

    fn apply(&mut self, op: Op, a: Operand, b: Operand) -> Option<Operand> {
        Some(self.code.operand(Pending::Expr(Expr::new(op, a, b))))
    }

    fn line(&mut self, line: Line) -> Option<Operand> {
        self.code.line(line);
        Some(NO_VALUE)
    }
}
