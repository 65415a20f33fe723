//! Makes a program treat unsigned inputs as unsigned numbers.
//!
//! Below 2^31 a signed operator and its unsigned twin agree, so examples seldom tell them apart, and the searches
//! prefer the signed one. Here each one that reads an unsigned value becomes its twin, if the examples allow.

use exempla_core::lang::{Argument, Array, Expr, Line, Op, Operand, Product, Program};
use exempla_core::task::{Positions, Task};

use crate::Runner;

/// `program`, which fits `task`, with unsigned operators wherever it then still fits.
pub(super) fn converted(program: &Program, task: Task<'_>) -> Program {
    let mut program = program.clone();
    if task.unsigned() == 0 {
        return program;
    }
    let large = Large::in_lines(program.lines(), task.unsigned());
    let mut runner = Runner::bounded(task);
    for at in 0..program.lines().len() {
        let mut lines = program.lines().to_vec();
        let Some(twin) = twin_of(lines[at]).filter(|_| lines[at].operands().any(|read| large.has(read)))
        else {
            continue;
        };
        lines[at] = twin;
        restart_extremes(&mut lines, twin);
        if let Ok(changed) = program.with_lines(&lines)
            && runner.first_miss(&changed, task).is_none()
        {
            program = changed;
        }
    }
    program
}

fn twin_of(mut line: Line) -> Option<Line> {
    match &mut line {
        Line::Assign { value: Expr { op, .. }, .. }
        | Line::If(Expr { op, .. })
        | Line::While(Expr { op, .. })
        | Line::Store { op: Some(op), .. } => {
            *op = match op {
                Op::Shr => Op::Ushr,
                Op::FloorDiv => Op::Udiv,
                Op::FloorMod => Op::Urem,
                _ => op.unsigned()?,
            };
        }
        Line::Product { op: op @ Product::MulDiv, .. } => *op = Product::UmulDiv,
        Line::Product { op: op @ Product::MulShift, .. } => *op = Product::UmulShift,
        _ => return None,
    }
    Some(line)
}

/// A least or a greatest value that `reader` compares must start from the unsigned end of the range.
fn restart_extremes(lines: &mut [Line], reader: Line) {
    for line in lines {
        if let Line::Assign { var, value } = line
            && reader.reads() & var.bit() != 0
            && let Some(end) = [i32::MIN, i32::MAX].into_iter().find(|&end| *value == Expr::of(end))
        {
            *value = Expr::of(end ^ i32::MIN);
        }
    }
}

/// The variables and arrays that may hold an unsigned number from 2^31 up.
struct Large {
    unsigned: Positions,
    vars: u64,
    arrays: Vec<Array>,
}

impl Large {
    fn in_lines(lines: &[Line], unsigned: Positions) -> Self {
        let mut large = Self { unsigned, vars: 0, arrays: Vec::new() };
        loop {
            let before = (large.vars, large.arrays.len());
            for line in lines {
                if large.is_passed_on_by(*line) {
                    large.vars |= line.target().map_or(0, |var| var.bit());
                    let changed = line.changed_array().filter(|array| !large.arrays.contains(array));
                    large.arrays.extend(changed);
                }
            }
            if before == (large.vars, large.arrays.len()) {
                return large;
            }
        }
    }

    fn is_passed_on_by(&self, line: Line) -> bool {
        match line {
            Line::Assign { value, .. } if value.op.is_comparison() => false,
            Line::Assign {
                value: Expr { op: Op::And | Op::Rem | Op::Urem, b: Operand::Const(0..), .. },
                ..
            } => false,
            Line::Assign { value: Expr { op: Op::Signed8 | Op::Signed16, .. }, .. } | Line::For { .. } => {
                false
            }
            Line::Load { array, .. } => self.has_array(array),
            Line::Select { then, otherwise, .. } => self.has(then) || self.has(otherwise),
            _ => {
                line.operands().any(|read| self.has(read))
                    || line.arguments().iter().filter_map(Argument::array).any(|array| self.has_array(array))
            }
        }
    }

    fn has(&self, operand: Operand) -> bool {
        match operand {
            Operand::Var(var) => self.vars & var.bit() != 0,
            Operand::Param(param) => self.unsigned >> param & 1 == 1,
            _ => false,
        }
    }

    fn has_array(&self, array: Array) -> bool {
        matches!(array, Array::Param(param) if self.unsigned >> param & 1 == 1)
            || self.arrays.contains(&array)
    }
}
