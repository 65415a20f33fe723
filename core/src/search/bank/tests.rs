//! A node's column must be what its lines compute.

use super::lower::Lowerer;
use super::rule::Sort;
use super::store::{Id, flag};
use super::*;
use crate::arena::Block;
use crate::lang::{Interpreter, Kind, Line, Returns, Signature};
use crate::search::costs::{Guide, HandSet};
use crate::vector::scramble;

const EXAMPLES: u64 = 19;

/// Two arrays of the same length and a number; array results are as long as the arrays.
pub(super) fn values(returns: Returns) -> (Vec<i32>, Vec<u32>) {
    let (mut values, mut ends) = (Vec::new(), Vec::new());
    for example in 0..EXAMPLES {
        let len = 1 + example % 6;
        for (count, low) in
            [(len, -4), (len, 0), (1, 1), (if returns == Returns::Array { len } else { 1 }, 1000)]
        {
            (0..count).for_each(|_| values.push(low + (scramble(values.len() as u64 + 1) >> 40) as i32 % 13));
            ends.push(values.len() as u32);
        }
    }
    (values, ends)
}

/// Grows a bank, then runs the first few nodes of each production and a sample of the rest.
fn check(frame: Frame, aim: Aim, returns: Returns) {
    let signature = Signature::new(&[Kind::Array, Kind::Array, Kind::Number], returns).unwrap();
    let (values, ends) = values(returns);
    let task = Task::new(signature, &values, &ends).unwrap();
    let (costs, mut memory) = (HandSet.costs(task), vec![Block::ZERO; 1 << 19]);
    let mut bank =
        Bank::new(task, Shape { frame, aim, cost: 0 }, &costs, Givens::default(), Arena::new(&mut memory))
            .unwrap();
    (0..EXAMPLES as usize).for_each(|index| bank.reject(Some(index)));
    let (env, mut meter) = (
        Env {
            costs: &costs,
            tables: crate::prior::Tables::UNTRAINED,
            library: crate::lang::Library::EMPTY,
            level: crate::Level::baseline(),
            bound: 30,
        },
        Meter::default(),
    );
    meter.grant(25_000_000);
    assert!(!matches!(bank.step(&env, &mut meter), Move::Propose(..)));
    let (store, mut seen) = (&bank.store, [0; 256]);
    let scope = if returns == Returns::Array { Scope::Turn } else { Scope::Example };
    assert_eq!(store.layout.count(Scope::Example), EXAMPLES as usize);
    let ids = [false, true].into_iter().flat_map(|is_test| store.ids(Sort::of(scope, is_test)));
    for id in ids.filter(|&id| !store.node(id).has(flag::OUTPUT)) {
        let count = &mut seen[usize::from(store.node(id).production)];
        *count += 1;
        if *count < 8 || *count % 61 == 0 {
            check_node(store, id, scope);
        }
    }
    assert!(seen.iter().sum::<usize>() > 100, "{frame:?} {aim:?}");
}

fn check_node(store: &Store<'_>, id: Id, scope: Scope) {
    let mut lowerer = Lowerer::new(store);
    if scope == Scope::Example {
        let value = lowerer.number(id).unwrap();
        lowerer.code.line(Line::Return(Some(value)));
    } else {
        lowerer.open(&[id], None).unwrap();
        let value = lowerer.in_turn(id).unwrap();
        lowerer.output(value);
        lowerer.close();
    }
    let program = crate::search::simplify(&lowerer.finish().unwrap().0);
    for lane in 0..store.layout.count(Scope::Example) {
        let cells: Vec<_> =
            if scope == Scope::Turn { store.layout.cells_of(lane).collect() } else { vec![lane] };
        let column: Vec<_> = cells.iter().map(|&at| store.column(id)[at]).collect();
        let inputs = [0, 1, 2].map(|param| store.layout.input(rule::Source::plain(param), lane as u32));
        assert_eq!(
            Interpreter::new(&mut [0; 64]).run(&program, &inputs).unwrap().value,
            column,
            "{inputs:?}\n{program}"
        );
    }
}

#[test]
fn numbers_match_their_lines() {
    let frames = [
        Frame::each(0),
        Frame::Each { array: 1, front: 1, back: 1 },
        Frame::Zip { arrays: [0, 1] },
        Frame::Chunks { array: 0 },
        Frame::Pairs { array: 0 },
        Frame::Count { param: 2 },
        Frame::Digits { param: 2, decimal: true },
        Frame::Digits { param: 2, decimal: false },
    ];
    for frame in frames {
        check(frame, Aim::Value, Returns::Number);
    }
}

#[test]
fn turns_match_their_lines() {
    check(Frame::each(0), Aim::Map { per_turn: 1 }, Returns::Array);
}
