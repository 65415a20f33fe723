//! Computes the columns of a batch of nodes.

use core::slice::ChunksExactMut;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::HAS_EXTRAS;
use super::frame::Digits;
use super::grammar::Production;
use super::layout::{Cell, Layout};
use super::rule::{Fallback, Rule, Scope, Source, Walk, identity};
use super::store::{Node, Store, flag};
use crate::lang::Op;
use crate::resume::Work;
use crate::search::idiom::Input;
use crate::vector::{self, Hasher, LANES, Lanes, Mask, first_lanes, load, scramble, store};

/// The part of the store that evaluation reads.
#[derive(Clone, Copy)]
struct Stored<'a> {
    layout: &'a Layout<'a>,
    nodes: &'a [Node],
    cells: &'a [i32],
    /// The index of `cells[0]` in the store.
    offset: usize,
}

impl<'a> Stored<'a> {
    /// A stored column and everything after it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn column(&self, id: u32) -> &'a [i32] {
        &self.cells[self.nodes[id as usize].column as usize - self.offset..]
    }
}

/// Gives each node of `batch`, all of one production, a column and a hash, or no hash if it is of
/// no use. Returns the work done.
pub(super) fn evaluate(
    level: Level,
    bank: &mut Store<'_>,
    batch: &mut [Node],
    hashes: &mut [Option<u64>],
) -> Work {
    let stride = bank.batch_stride();
    let offset = bank.batch * stride;
    let (outputs, cells) = bank.cells.split_at_mut(offset);
    let stored = Stored { layout: &bank.layout, nodes: bank.nodes, cells, offset };
    let production = bank.grammar.productions()[usize::from(batch[0].production)];
    let width = bank.layout.width(batch[0].sort().scope());
    if let Rule::Op(op) | Rule::Logic(op) = production.rule {
        dispatch!(level, simd => operate(simd, stored, op, batch, hashes, outputs.chunks_exact_mut(stride), width));
        return batch.len() as Work * (5 + (width / LANES) as Work * (1 + pointwise_work(production.rule)));
    }
    let mut work = 0;
    dispatch!(level, simd => {
        for (at, (node, hash)) in batch.iter_mut().zip(hashes).enumerate() {
            node.column = (at * stride) as u32;
            let out = &mut outputs[at * stride..][..stride];
            let sound = fill(simd, stored, production, node, out, &mut work);
            *hash = if sound { seal(simd, stored.layout, node, out) } else { None };
        }
    });
    work
}

/// The commonest batch: one operator, hashed as it is computed. Padding carries over by itself.
#[inline(always)]
fn operate<S: Simd>(
    simd: S,
    stored: Stored<'_>,
    op: Op,
    batch: &mut [Node],
    hashes: &mut [Option<u64>],
    outputs: ChunksExactMut<'_, i32>,
    width: usize,
) {
    let mut start = 0;
    for ((node, hash), out) in batch.iter_mut().zip(hashes).zip(outputs) {
        (node.column, start) = (start, start + out.len() as u32);
        let a = stored.column(node.args[0])[..width].as_chunks::<LANES>().0;
        let b = stored.column(node.args[1])[..width].as_chunks::<LANES>().0;
        let (out, mut strained) = (&mut out[..width], Mask::splat(simd, false));
        let mut hasher = Hasher::new(simd);
        for ((a, b), out) in a.iter().zip(b).zip(out.as_chunks_mut::<LANES>().0) {
            vector::apply_into(simd, op, a, b, out);
            if op.divides() || op.shifts() {
                strained |= vector::strains(op, load(simd, b));
            }
            hasher.add(out);
        }
        let is_sound = node.has(flag::STATE) || !strained.any_true();
        *hash = if is_sound { finish(simd, &mut hasher, node, out) } else { None };
    }
}

/// The hash of a padded column that `hasher` has seen. A test that never varies gets none.
#[inline(always)]
fn finish<S: Simd>(simd: S, hasher: &mut Hasher<S>, node: &Node, column: &[i32]) -> Option<u64> {
    if node.sort().is_test() && vector::is_uniform(simd, column) {
        return None;
    }
    // A value that needs an earlier output must not hide an equal one that a fold could use.
    Some(hasher.finish(u64::from(node.sort) + 4 * u64::from(node.flags & (flag::STATE | flag::OUTPUT))))
}

/// Pads a column and hashes it.
#[inline(always)]
fn seal<S: Simd>(simd: S, layout: &Layout<'_>, node: &Node, column: &mut [i32]) -> Option<u64> {
    let count = layout.count(node.sort().scope());
    let (first, last) = (Lanes::splat(simd, column[0]), (count - 1) / LANES * LANES);
    store(first_lanes(simd, count - last).select(load(simd, &column[last..]), first), &mut column[last..]);
    let (mut hasher, column) = (Hasher::new(simd), &column[..last + LANES]);
    for chunk in column.as_chunks().0 {
        hasher.add(chunk);
    }
    finish(simd, &mut hasher, node, column)
}

/// The hash under which a column of this sort would be stored.
pub(super) fn hash_of(level: Level, sort: super::rule::Sort, column: &[i32]) -> u64 {
    dispatch!(level, simd => {
        let mut hasher = Hasher::new(simd);
        for chunk in column.as_chunks().0 {
            hasher.add(chunk);
        }
        hasher.finish(sort as u64)
    })
}

/// Writes a node's cells. False if it leans on forgiving semantics that it has not paid for.
#[inline(always)]
fn fill<S: Simd>(
    simd: S,
    stored: Stored<'_>,
    production: Production,
    node: &Node,
    out: &mut [i32],
    work: &mut Work,
) -> bool {
    let (rule, layout) = (production.rule, stored.layout);
    let scope = node.sort().scope();
    let vectors = (layout.width(scope) / LANES) as Work;
    let [first, second, third] = node.args;
    *work += 8 + vectors;
    match rule {
        _ if rule.is_pointwise() => {
            *work += vectors * pointwise_work(rule);
            // Unused arguments are node 0, whose cells are there to be read and ignored.
            let b = if rule.holds_constant() { 0 } else { second };
            let (a, b, c) = (stored.column(first), stored.column(b), stored.column(third));
            let mut strained = Mask::splat(simd, false);
            for at in (0..layout.width(scope)).step_by(LANES) {
                let arguments = [load(simd, &a[at..]), load(simd, &b[at..]), load(simd, &c[at..])];
                store(pointwise(rule, second, arguments, &mut strained), &mut out[at..]);
            }
            node.has(flag::STATE) || !strained.any_true()
        }
        Rule::Spread { .. } => {
            for group in 0..layout.groups() {
                let values = load(simd, &stored.column(first)[group * LANES..]);
                for strip in layout.strips(group) {
                    store(values, &mut out[strip.start as usize..]);
                    *work += 2;
                }
            }
            true
        }
        Rule::Fold { .. }
        | Rule::Scan { .. }
        | Rule::FoldTest(_)
        | Rule::ScanTest(_)
        | Rule::Find { .. }
        | Rule::Streak
        | Rule::Rise
        | Rule::Deciding
        | Rule::Best(_) => {
            *work += accumulate(simd, stored, rule, node, out);
            true
        }
        _ => fill_by_cell(stored, production, node, out, work),
    }
}

pub(super) fn pointwise_work(rule: Rule) -> Work {
    let op_work = |op: Op| if op.divides() { 5 } else { 1 };
    match rule {
        Rule::Op(op) | Rule::WithConstant(op) => op_work(op),
        Rule::Idiom(idiom) => idiom.steps().iter().map(|step| 1 + op_work(step.0)).sum(),
        _ => 1,
    }
}

/// One vector of a pointwise rule. `constant` is for the rules that hold one.
#[inline(always)]
pub(super) fn pointwise<S: Simd>(
    rule: Rule,
    constant: u32,
    arguments: [Lanes<S>; 3],
    strained: &mut Mask<S>,
) -> Lanes<S> {
    let [a, b, c] = arguments;
    let zero = Lanes::splat(a.simd, 0);
    let (mut op, mut left, mut right, mut steps) = match rule {
        Rule::Choice => return a.simd_eq(zero).select(c, b),
        Rule::ChoiceOrZero => return a.simd_eq(zero).select(zero, b),
        Rule::Op(op) | Rule::Logic(op) => (op, a, b, &[][..]),
        Rule::Threshold(op, _) | Rule::WithConstant(op) => (op, a, zero + constant as i32, &[][..]),
        Rule::Idiom(idiom) => (Op::Copy, a, a, idiom.steps()),
        _ => return a,
    };
    // One loop serves single operators and idioms, so that the operators are compiled once.
    let mut value = zero;
    loop {
        if let [(next, first, second), rest @ ..] = steps {
            (op, left, right, steps) =
                (*next, idiom_input(*first, arguments, value), idiom_input(*second, arguments, value), rest);
        }
        if op.divides() || op.shifts() {
            *strained |= vector::strains(op, right);
        }
        value = vector::apply(op, left, right);
        if steps.is_empty() {
            return value;
        }
    }
}

#[inline(always)]
fn idiom_input<S: Simd>(input: Input, arguments: [Lanes<S>; 3], previous: Lanes<S>) -> Lanes<S> {
    match input {
        Input::Argument(0) => arguments[0],
        Input::Argument(_) => arguments[1],
        Input::Previous => previous,
        Input::Const(value) => Lanes::splat(previous.simd, value),
    }
}

/// Runs an accumulator down the strips, keeping its last value or every value.
#[inline(always)]
fn accumulate<S: Simd>(simd: S, stored: Stored<'_>, rule: Rule, node: &Node, out: &mut [i32]) -> Work {
    let layout = stored.layout;
    let (op, guarded, start) = match rule {
        Rule::Fold { op, guarded } | Rule::Scan { op, guarded } => (op, guarded, identity(op, false)),
        Rule::FoldTest(op) | Rule::ScanTest(op) => (op, false, identity(op, true)),
        Rule::Find { fallback: Fallback::Const(value), .. } => (Op::Copy, true, value.into()),
        Rule::Streak => (Op::Add, false, 0),
        Rule::Best(_) | Rule::Rise => (Op::Copy, false, 0),
        _ => (Op::Copy, true, 0),
    };
    let (values, guards) =
        (stored.column(node.args[0]), stored.column(node.args[usize::from(!matches!(rule, Rule::Deciding))]));
    let (running, stops) =
        (node.sort().scope() == Scope::Turn, matches!(rule, Rule::Find { first: true, .. } | Rule::Deciding));
    let mut work = 0;
    for group in 0..layout.groups() {
        let mut total = Lanes::splat(simd, start);
        if let Rule::Find { fallback: Fallback::Length(array), .. } = rule {
            for lane in group * LANES..layout.count(Scope::Example).min((group + 1) * LANES) {
                total[lane % LANES] = layout.input(Source::plain(array), lane as u32).len() as i32;
            }
        }
        let mut looking = Mask::splat(simd, true);
        let mut best_key = Lanes::splat(simd, rule.worst_key());
        for strip in layout.strips(group) {
            let at = strip.start as usize;
            let mut active = first_lanes(simd, strip.count as usize) & looking;
            if guarded {
                active &= load(simd, &guards[at..]).simd_ne(0);
            }
            if let Rule::Best(better) = rule {
                let key = load(simd, &guards[at..]);
                active &= if better == Op::Gt { key.simd_gt(best_key) } else { key.simd_lt(best_key) };
                best_key = active.select(key, best_key);
            }
            let (value, before) = (load(simd, &values[at..]), total);
            total = active.select(vector::apply(op, value, total), total);
            if let Rule::Streak = rule {
                total = value.simd_eq(0).select(value, total);
            }
            if stops {
                looking &= !active;
            }
            if running {
                store(if let Rule::Rise = rule { total & !before } else { total }, &mut out[at..]);
            }
            work += 2;
        }
        if !running {
            store(total, &mut out[group * LANES..]);
        }
    }
    work
}

/// Leaves and lookups, which no vector level can speed up.
#[inline(never)]
fn fill_by_cell(
    stored: Stored<'_>,
    production: Production,
    node: &Node,
    out: &mut [i32],
    work: &mut Work,
) -> bool {
    let (rule, layout, scope) = (production.rule, stored.layout, node.sort().scope());
    let argument = if matches!(rule, Rule::Gather(_)) { stored.column(node.args[0]) } else { &[] };
    for (at, out) in out[..layout.count(scope)].iter_mut().enumerate() {
        let argument = argument.get(at).copied().unwrap_or(node.args[0] as i32);
        *work += 3;
        *out = match cell_value(layout, rule, layout.cell(scope, at), argument) {
            Some(value) => value,
            None if production.is_loose() => 0,
            None => return false,
        };
    }
    true
}

/// One cell of a leaf or lookup; nothing if it reads outside an array.
#[inline(always)]
fn cell_value(layout: &Layout<'_>, rule: Rule, cell: Cell, argument: i32) -> Option<i32> {
    let input = |param| layout.input(Source::plain(param), cell.lane);
    let element =
        |source, index: i32| layout.input(source, cell.lane).get(usize::try_from(index).ok()?).copied();
    let len = |source: Source| input(source.param).len() as i32;
    Some(match rule {
        Rule::Param(param) => input(param)[0],
        Rule::Given if HAS_EXTRAS => layout.given(argument as usize, cell),
        Rule::Length(array) => input(array).len() as i32,
        Rule::Field(source) => element(source, if argument < 0 { len(source) + argument } else { argument })?,
        Rule::Whole(op, array) => {
            input(array).iter().fold(identity(op, false), |total, &x| op.apply(total, x))
        }
        Rule::Counter => cell.counter,
        Rule::Inner => cell.inner,
        Rule::Digit => Digits::of(layout.frame).lowest(cell.inner),
        Rule::Edge { array, op, ahead } => {
            let neighbour = element(Source::plain(array), cell.counter + if ahead { 1 } else { -1 });
            i32::from((neighbour == element(Source::plain(array), cell.counter)) == (op == Op::Eq))
        }
        Rule::Read(source, Walk { stride: 0, .. }) => element(source, cell.inner)?,
        Rule::Read(source, Walk { stride, offset }) => {
            let origin = if stride < 0 { len(source) - 1 } else { 0 };
            element(source, origin + i32::from(stride) * cell.counter + i32::from(offset))?
        }
        Rule::Previous { back, start } => match cell.turn.checked_sub(back.into()) {
            Some(turn) => layout.output(cell.lane as usize)[turn as usize],
            None => start.map_or(Some(0), |array| element(Source::plain(array), 0))?,
        },
        Rule::State | Rule::OlderState => made_up_state(cell, matches!(rule, Rule::State), input(0)),
        Rule::Gather(source) => element(source, argument)?,
        _ => argument,
    })
}

/// A state that is sometimes the current input, often small and sometimes large, so that loop
/// bodies that differ get different columns.
fn made_up_state(cell: Cell, newest: bool, input: &[i32]) -> i32 {
    let noise = scramble(u64::from(cell.lane) << 33 | u64::from(cell.turn) << 1 | u64::from(newest)) >> 32;
    let draw = (noise >> 3) as i32;
    match noise & 7 {
        0 => input.get(cell.counter as usize).copied().unwrap_or(0),
        1 | 2 => draw % 4,
        3 => -(draw % 30),
        4 | 5 => draw % 30,
        6 => draw % 256,
        _ => draw % 70_000,
    }
}
