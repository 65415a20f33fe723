//! Turns lines into instructions on registers.

use bytemuck::{Pod, Zeroable};

use super::{ALL_LANES, LENS, LaneSet, MOST_BLOCKS, Machine, OUT};
use crate::lang::{Array, Expr, Line, MAX_PARAMS, Op, Operand, Span};
use crate::vector::LANES;

/// What an instruction does. Most are the [`Line`] of that name.
pub(super) mod kind {
    pub const ASSIGN: u8 = 0;
    pub const SELECT: u8 = 1;
    pub const LOAD: u8 = 2;
    pub const STORE: u8 = 3;
    pub const PUSH: u8 = 4;
    pub const IF: u8 = 5;
    pub const ELSE: u8 = 6;
    pub const FOR: u8 = 7;
    pub const WHILE: u8 = 8;
    pub const BREAK: u8 = 9;
    pub const END: u8 = 10;
    /// Opens the block of a function that can return early.
    pub const CALL: u8 = 11;
    /// Leaves that block.
    pub const RETURN: u8 = 12;
    /// Zeroes the registers from `a` up to `b`, and the lengths of the arrays from `target` up to `c`.
    pub const CLEAR: u8 = 13;
    /// Gives the array `target` the elements of the array `a`.
    pub const COPY: u8 = 14;
    pub const PRODUCT: u8 = 15;
    pub const RESIZE: u8 = 16;
    pub const SORT: u8 = 17;
}

/// A line whose operands are register numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instruction {
    pub(super) kind: u8,
    /// The index of an operator or a product, a loop's span, or whether a sort descends.
    pub(super) op: u8,
    /// A register, or the array that is changed.
    pub(super) target: u8,
    pub(super) a: u8,
    pub(super) b: u8,
    /// A third register, the array of a load, or how far a loop's end is.
    pub(super) c: u8,
    /// The lanes that run it. Block lines run on all.
    pub(crate) lanes: LaneSet,
}

impl Instruction {
    pub(super) fn new(kind: u8, op: u8, target: u8, [a, b, c]: [u8; 3]) -> Self {
        Self { kind, op, target, a, b, c, lanes: ALL_LANES }
    }
}

/// Where a function's names stand in the machine.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// Each parameter's register or array.
    pub(super) params: [u8; MAX_PARAMS],
    pub(super) first_var: usize,
    pub(super) out: u8,
    pub(super) first_scratch: usize,
}

impl Machine<'_> {
    /// The scope of a function that is not called by another.
    #[inline]
    pub(super) fn outermost(&self) -> Scope {
        let params = core::array::from_fn(|at| at as u8);
        Scope { params, first_var: self.vars.start, out: OUT as u8, first_scratch: OUT + 1 }
    }

    /// Nothing for a call or a return, or if the machine has no register left.
    #[inline]
    pub(super) fn instruction(&mut self, scope: &Scope, line: Line) -> Option<Instruction> {
        let target = match (line.target(), line.changed_array()) {
            (Some(var), _) => self.operand(scope, var.into())?,
            (_, Some(array)) => self.array_number(scope, array)?,
            _ => 0,
        };
        let unused = Operand::Param(0);
        let (kind, op, [a, b, c]) = match line {
            Line::Assign { value: Expr { op, a, b }, .. } => (kind::ASSIGN, op as u8, [a, b, unused]),
            Line::Select { test, then, otherwise, .. } => (kind::SELECT, 0, [test, then, otherwise]),
            Line::Product { op, a, b, c, .. } => (kind::PRODUCT, op as u8, [a, b, c]),
            Line::Load { array, index, .. } => {
                let operands = [self.operand(scope, index)?, 0, self.array_number(scope, array)?];
                return Some(Instruction::new(kind::LOAD, 0, target, operands));
            }
            Line::Store { index, op, value, .. } => {
                (kind::STORE, op.unwrap_or(Op::Copy) as u8, [index, value, unused])
            }
            Line::Push { value, .. } => (kind::PUSH, 0, [value, unused, unused]),
            Line::Resize { len, .. } => (kind::RESIZE, 0, [len, unused, unused]),
            Line::Sort { descending, .. } => (kind::SORT, descending.into(), [unused; 3]),
            Line::If(Expr { op, a, b }) => (kind::IF, op as u8, [a, b, unused]),
            Line::Else => (kind::ELSE, 0, [unused; 3]),
            Line::For { low, high, span, .. } => (kind::FOR, span as u8, [low, high, unused]),
            Line::While(Expr { op, a, b }) => (kind::WHILE, op as u8, [a, b, unused]),
            Line::Break => (kind::BREAK, 0, [unused; 3]),
            Line::End => (kind::END, 0, [unused; 3]),
            Line::Return(_) | Line::Call { .. } | Line::CallInto { .. } => return None,
        };
        let registers = [self.operand(scope, a)?, self.operand(scope, b)?, self.operand(scope, c)?];
        Some(Instruction::new(kind, op, target, registers))
    }

    /// The register that holds `operand`.
    #[inline]
    pub(super) fn operand(&mut self, scope: &Scope, operand: Operand) -> Option<u8> {
        let register = match operand {
            Operand::Var(var) => {
                let register = Some(scope.first_var + var.index()).filter(|&at| at < self.first_constant)?;
                self.vars.end = self.vars.end.max(register + 1);
                register
            }
            Operand::Param(at) => scope.params[usize::from(at)].into(),
            Operand::Len(array) => LENS + usize::from(self.array_number(scope, array)?),
            Operand::Const(value) => {
                let known = self.registers[self.first_constant..].iter().position(|row| row[0] == value);
                if known.is_none() {
                    self.first_constant = Some(self.first_constant - 1).filter(|&at| at >= self.vars.end)?;
                    self.registers[self.first_constant] = [value; LANES];
                }
                self.first_constant + known.unwrap_or(0)
            }
        };
        Some(register as u8)
    }

    pub(super) fn array_number(&self, scope: &Scope, array: Array) -> Option<u8> {
        match array {
            Array::Param(at) => Some(scope.params[usize::from(at)]),
            Array::Out => Some(scope.out),
            Array::Scratch(number) => {
                let number = scope.first_scratch + usize::from(number);
                (LENS + number < self.vars.start).then_some(number as u8)
            }
        }
    }
}

pub(super) const THROUGH: u8 = Span::Through as u8;
pub(super) const DOWN: u8 = Span::Down as u8;

/// Points each loop of balanced code at its `End`. Nothing if the blocks are too deep or too long.
#[inline]
pub(crate) fn link(code: &mut [Instruction]) -> Option<()> {
    let (mut open, mut depth) = ([0u16; MOST_BLOCKS], 0);
    for at in 0..code.len() {
        match code[at].kind {
            kind::IF | kind::FOR | kind::WHILE | kind::CALL => {
                *open.get_mut(depth)? = at as u16;
                depth += 1;
            }
            kind::END => {
                depth -= 1;
                let start = usize::from(open[depth]);
                if matches!(code[start].kind, kind::FOR | kind::WHILE) {
                    code[start].c = u8::try_from(at - start - 1).ok()?;
                }
            }
            _ => {}
        }
    }
    Some(())
}
