//! What a run reads of a loop must be what the loop's lines compute.

use super::*;
use crate::arena::Block;
use crate::lang::{Interpreter, Kind, Signature};
use crate::resume::Meter;
use crate::search::bank::goal::Goal;
use crate::search::bank::rule::Source;
use crate::search::bank::tests::values;
use crate::search::bank::{Aim, Bank, Givens, Shape};
use crate::search::costs::{Guide, HandSet};
use crate::search::job::{Env, Search};

/// Checks a sample of the loops over `frame`, alone and under views.
fn check(frame: Frame) {
    let signature = Signature::new(&[Kind::Array, Kind::Array, Kind::Number], Returns::Number).unwrap();
    let (values, ends) = values(Returns::Number);
    let task = Task::new(signature, &values, &ends).unwrap();
    let (costs, mut memory) = (HandSet.costs(task), vec![Block::ZERO; 1 << 18]);
    let shape = Shape { frame, aim: Aim::Recurrence, cost: 0 };
    let mut bank = Bank::new(task, shape, &costs, Givens::default(), Arena::new(&mut memory)).unwrap();
    (0..task.count()).for_each(|index| bank.reject(Some(index)));
    let (tables, library) = (crate::prior::Tables::UNTRAINED, crate::lang::Library::EMPTY);
    let env = Env { costs: &costs, tables, library, level: Level::baseline(), bound: 30 };
    let mut meter = Meter::default();
    meter.grant(3_000_000);
    bank.step(&env, &mut meter);
    let Goal::State(loops) = &mut bank.goal else { panic!("another goal") };
    let workspace = &mut Workspace::new(&mut bank.store, shape, &env, &mut meter);
    let (mut walk, mut seen, mut checked) = (Walk::default(), 0, [0; 2]);
    walk.start(&loops.parts, workspace.store, 14);
    while !walk.is_over() && checked.iter().any(|&count| count < 150) {
        let Some(of) = walk.next(&loops.parts, workspace.store, workspace.meter) else { continue };
        let (mut code, count) = (Code::new(), &mut checked[usize::from(of.guard.is_some())]);
        seen += 1;
        let is_sampled = seen % 7 == 0 && *count < 150 && code.write_loop(workspace.store, &of).is_some();
        if !is_sampled || loops.run(workspace, &code, 0).is_none() {
            continue;
        }
        *count += 1;
        let candidate = Candidate::of(of);
        check_readings(loops, workspace.store, candidate, [true, of.guard.is_some()]);
        if loops.has_views(workspace.store) {
            let view = loops.parts.views.id(1 + seen % 200);
            let node = *workspace.store.node(view);
            let (is_test, mut code) = (node.sort().is_test(), Code::new());
            let (value, test) = if is_test { (None, Some(view)) } else { (Some(view), None) };
            let is_after = seen % 2 == 0 || node.has(flag::OLDER_STATE);
            let candidate = Candidate { value, test, is_after, ..candidate };
            code.write_view(workspace.store, &candidate, view).unwrap();
            if loops.run(workspace, &code, 0).is_some() {
                check_readings(loops, workspace.store, candidate, [!is_test, is_test]);
            }
        }
    }
    assert!(checked[0] > 10, "{frame:?} {checked:?}");
}

/// `kinds` says whether the readings of a number apply, and those of a test.
fn check_readings(loops: &StateLoops<'_>, store: &mut Store<'_>, candidate: Candidate, kinds: [bool; 2]) {
    let is_view = candidate.value.or(candidate.test).is_some();
    for (at, &reading) in READINGS.iter().enumerate() {
        let needs_index = matches!(reading, Reading::Until(_) | Reading::Find(_));
        if !kinds[usize::from(reading.side().is_some())]
            || (is_view && reading == Reading::Last)
            || (needs_index && !store.layout.frame.reads_arrays())
        {
            continue;
        }
        let id = store.draft_reading(Sort::Number, 0);
        let mut lowerer = Lowerer::new(store);
        lower::write(&mut lowerer, Some((Candidate { reading, ..candidate }, id)), id).unwrap();
        let program = crate::search::simplify(&lowerer.finish().unwrap().0);
        for lane in 0..store.layout.count(Scope::Example) {
            let inputs = [0, 1, 2].map(|param| store.layout.input(Source::plain(param), lane as u32));
            let total = loops.totals[(lane / LANES * READINGS.len() + at) * LANES + lane % LANES];
            let mut space = [0; 64];
            let mut interpreter = Interpreter::new(&mut space);
            assert_eq!(interpreter.run(&program, &inputs).unwrap().value, [total], "{inputs:?}\n{program}");
        }
        store.drop_drafts();
    }
}

#[test]
fn readings_match_their_lines() {
    for frame in
        [Frame::each(0), Frame::Count { param: 2 }, Frame::Digits { param: 2, decimal: true }, Frame::Probe]
    {
        check(frame);
    }
}
