//! Programs that differ from an answer in one place. The searches merge programs that agree on the
//! examples, so these are the rivals that they cannot report.

use exempla_core::lang::{Expr, Kind, Line, Op, Operand, Program, Var};
use exempla_core::search::{Cost, Costs, Part};

/// Last touches that people add to a value, and that examples easily fail to show.
const TOUCHES: [(Op, i32); 6] =
    [(Op::Abs, 0), (Op::Max, 0), (Op::And, 0xFF), (Op::And, 0xFFFF), (Op::Signed8, 0), (Op::Signed16, 0)];

/// Shows `visit` each change that costs at most `slack` more, with what it adds.
pub(super) fn each(program: &Program, costs: &Costs, slack: Cost, mut visit: impl FnMut(Program, Cost)) {
    let (lines, signature) = (program.lines(), program.signature());
    let mut offer = |at: usize, instead: &[Line], old: Cost, new: Cost| {
        if new <= old + slack
            && instead != [lines[at]]
            && let Ok(mutant) = Program::new(signature, &[&lines[..at], instead, &lines[at + 1..]].concat())
        {
            visit(mutant, new.saturating_sub(old));
        }
    };
    let mut leaves: Vec<_> = signature.positions(Kind::Number).map(Operand::Param).collect();
    leaves.extend(
        signature.positions(Kind::Array).map(|at| Operand::Len(exempla_core::lang::Array::Param(at))),
    );
    for (at, &line) in lines.iter().enumerate() {
        for (place, old) in line.operands().enumerate() {
            for new in leaves.iter().copied().chain(nearby_constants(old)) {
                let mut changed = line;
                changed.operands_mut().skip(place).take(1).for_each(|operand| *operand = new);
                offer(at, &[changed], operand_cost(old, costs), operand_cost(new, costs));
            }
        }
        if let Some(Expr { op: old, a, b }) = expression(line) {
            let is_alike =
                |op: &&Op| op.is_unary() == old.is_unary() && op.is_comparison() == old.is_comparison();
            for &new in Op::ALL.iter().filter(is_alike) {
                offer(at, &[with_expression(line, Expr::new(new, a, b))], costs.of(old), costs.of(new));
            }
        }
        if let Some(var) = line.target() {
            for (op, constant) in TOUCHES.into_iter().filter(|_| !line.opens_block()) {
                let touch = Line::Assign { var, value: Expr::new(op, var, constant) };
                let cost = costs.of(op) + if op.is_unary() { 0 } else { costs.of(Part::UsualConstant) };
                offer(at, &[line, touch], 0, cost);
            }
            remember(&mut leaves, var);
        }
    }
}

fn remember(leaves: &mut Vec<Operand>, var: Var) {
    if !leaves.contains(&var.into()) {
        leaves.push(var.into());
    }
}

fn nearby_constants(operand: Operand) -> impl Iterator<Item = Operand> {
    let value = if let Operand::Const(value) = operand { value } else { 0 };
    let wider_mask = value << 1 | 1;
    [value.saturating_sub(1), value.saturating_add(1), wider_mask, 0, i32::MIN, i32::MAX]
        .into_iter()
        .map(Operand::Const)
}

fn operand_cost(operand: Operand, costs: &Costs) -> Cost {
    match operand {
        Operand::Var(_) | Operand::Param(_) => costs.of(Part::Param),
        Operand::Len(_) => costs.of(Part::Length),
        // These start a search for an extreme, which pays nothing for them.
        Operand::Const(i32::MIN | i32::MAX) => 0,
        Operand::Const(value) => costs.of_constant(value),
    }
}

fn expression(line: Line) -> Option<Expr> {
    match line {
        Line::Assign { value, .. } | Line::If(value) | Line::While(value) => Some(value),
        _ => None,
    }
}

fn with_expression(mut line: Line, new: Expr) -> Line {
    if let Line::Assign { value, .. } | Line::If(value) | Line::While(value) = &mut line {
        *value = new;
    }
    line
}
