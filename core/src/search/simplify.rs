//! Rewrites that shorten a program and keep its meaning on every input.

use crate::lang::{Array, Expr, Invalid, Line, MAX_LINES, MAX_VARS, Operand, Program, Var};

type Lines = heapless::Vec<Line, MAX_LINES>;

/// `program` without dead lines, needless copies and operations that change nothing.
pub fn simplify(program: &Program) -> Program {
    let mut short = program.clone();
    shorten(&mut short).map_or_else(|_| program.clone(), |()| short)
}

/// [`simplify`] in place. After an error, `program` must not be used.
pub(super) fn shorten(program: &mut Program) -> Result<(), Invalid> {
    // A device's only calls are single lines, and linking them again would take it kilobytes of stack.
    if !cfg!(feature = "large-programs") && !program.helpers().is_empty() {
        return Ok(());
    }
    program.rewrite(|lines| {
        loop {
            let count = lines.len();
            fold_constants(lines);
            merge_with_next(lines);
            remove_dead(lines);
            if lines.len() == count {
                break;
            }
        }
        renumber(lines);
    })
}

/// Replaces variables that are never set by 0, and reduces every expression.
fn fold_constants(lines: &mut Lines) {
    let set = lines.iter().filter_map(Line::target).fold(0, |set, var| set | var.bit());
    for line in lines {
        for operand in line.operands_mut() {
            if matches!(*operand, Operand::Var(var) if set & var.bit() == 0) {
                *operand = Operand::Const(0);
            }
        }
        if let Line::Assign { value, .. } | Line::If(value) | Line::While(value) = line {
            *value = value.reduced();
        }
    }
}

/// Joins `t = ...` with a following `v = t` or `if t`, when nothing else reads `t`.
fn merge_with_next(lines: &mut Lines) {
    for at in (1..lines.len()).rev() {
        let Some(temporary) = lines[at - 1].target() else { continue };
        if lines.iter().flat_map(|line| line.operands()).filter(|&read| read == temporary.into()).count() != 1
        {
            continue;
        }
        let plain = Expr::of(temporary);
        lines[at - 1] = match (lines[at - 1], lines[at]) {
            (Line::Assign { value, .. }, Line::If(test)) if test == plain => Line::If(value),
            (first, Line::Assign { var, value }) if value == plain && !first.opens_block() => {
                retargeted(first, var)
            }
            _ => continue,
        };
        lines.remove(at);
    }
}

fn retargeted(mut line: Line, to: Var) -> Line {
    line.target_mut().into_iter().for_each(|var| *var = to);
    line
}

/// Removes lines whose results never reach the function's result, and blocks left empty.
fn remove_dead(lines: &mut Lines) {
    let (mut vars, mut scratch) = (0, 0);
    let matters = |line: &Line, vars: u64, scratch: u8| match (line.target(), line.changed_array()) {
        (Some(var), _) if !line.opens_block() => {
            vars & var.bit() != 0 && *line != Line::Assign { var, value: Expr::of(var) }
        }
        (_, Some(array @ Array::Scratch(_))) => scratch & array.scratch_bit() != 0,
        _ => true,
    };
    loop {
        let known = (vars, scratch);
        for line in lines.iter().filter(|line| matters(line, known.0, known.1)) {
            vars |= line.reads();
            scratch |= line.arrays().map(Array::scratch_bit).fold(0, |set, bit| set | bit);
        }
        if known == (vars, scratch) {
            break;
        }
    }
    lines.retain(|line| matters(line, vars, scratch));
    let mut at = 1;
    while at < lines.len() {
        let counter_is_read = lines[at - 1].target().is_some_and(|var| vars & var.bit() != 0);
        match (lines[at - 1], lines[at]) {
            (Line::Else, Line::End) => drop(lines.remove(at - 1)),
            (opener, Line::End) if opener.opens_block() && !counter_is_read => drop(lines.drain(at - 1..=at)),
            _ => at += 1,
        }
    }
}

/// Numbers the variables in order of appearance.
fn renumber(lines: &mut Lines) {
    let mut seen = heapless::Vec::<Var, MAX_VARS>::new();
    let mut rename = |var: Var| {
        let number = seen.iter().position(|&other| other == var).unwrap_or_else(|| {
            seen.extend([var]);
            seen.len() - 1
        });
        Var(number as u8)
    };
    for line in lines {
        for operand in line.operands_mut() {
            if let Operand::Var(var) = operand {
                *var = rename(*var);
            }
        }
        if let Some(var) = line.target() {
            *line = retargeted(*line, rename(var));
        }
    }
}
