//! Confidence, questions, uncovered cases, near misses and hints.

use std::sync::Arc;

use exempla_core::resume::{Resumable, Status};
use exempla_core::search::Operators;
use exempla_infer::{Case, Confidence, Examples, Gap, Hints, Report, Runner, StartError, Synthesizer, Value};

use crate::tasks::{BYTES, Draw, Function, SIGNED, array, assert_right, examples, settings};

const BUDGET: u64 = 300_000_000;
const SUM: Function = |inputs| inputs[0].iter().sum::<i32>().into();

fn synthesizer(hints: Hints) -> Synthesizer {
    let mut synthesizer = Synthesizer::new(settings(BUDGET, 1)).unwrap();
    synthesizer.hints = hints;
    synthesizer
}

fn solve(examples: &Examples, hints: Hints) -> Report {
    synthesizer(hints).solve(examples.task().unwrap(), &mut |_| {}).unwrap()
}

/// Examples of a function of one array, with each number of each output passed through `alter`.
fn altered(mut into: Examples, clean: &Examples, alter: impl Fn(usize, i32) -> i32) -> Examples {
    let task = clean.task().unwrap();
    for (index, example) in task.examples().enumerate() {
        let output: Vec<_> = example.output.iter().map(|&value| alter(index, value)).collect();
        into.push(&[example.inputs[0].into()], &Value::returned(task.signature().returns, &output)).unwrap();
    }
    into
}

#[test]
fn a_short_program_for_varied_examples_is_sure() {
    let report = solve(&examples(&[SIGNED], SUM, 10, 1), Hints::default());
    let assessment = report.assessment.unwrap();
    assert_eq!((assessment.confidence, assessment.question, report.nearest), (Confidence::Sure, None, None));
}

#[test]
fn answering_the_questions_pins_a_threshold_down() {
    let count_above = |xs: &[i32]| Value::from(xs.iter().filter(|&&x| x > 77).count() as i32);
    let mut known = Examples::default();
    for xs in examples(&[BYTES], SUM, 11, 2).task().unwrap().examples().map(|example| example.inputs[0]) {
        let far: Vec<_> = xs.iter().copied().filter(|x| !(60..100).contains(x)).collect();
        known.push(&[far[..].into()], &count_above(&far)).unwrap();
    }
    for asked in 0.. {
        let report = solve(&known, Hints::default());
        let Some(question) = report.assessment.unwrap().question else {
            assert!(asked > 0);
            let program = report.answer.unwrap().program;
            let run = |x: i32| Runner::default().run(&program, &[vec![x].into()]).unwrap();
            return assert_eq!([run(77), run(78)], [0.into(), 1.into()], "{program}");
        };
        assert!(asked < 12 && question.inputs[0].as_slice().len() <= 4, "{question:?}");
        for rival in &question.rivals {
            assert_eq!(Runner::default().first_miss(&rival.program, known.task().unwrap()), None);
            assert_eq!(Runner::default().run(&rival.program, &question.inputs).as_ref(), Ok(&rival.output));
            assert_ne!(rival.output, question.output);
        }
        known.push(&question.inputs, &count_above(question.inputs[0].as_slice())).unwrap();
    }
}

#[test]
fn a_single_example_is_unsure_and_raises_a_question() {
    let mut one = Examples::default();
    one.push(&[16.into()], &32.into()).unwrap();
    let assessment = solve(&one, Hints::default()).assessment.unwrap();
    assert_eq!(assessment.confidence, Confidence::Unsure);
    assert_ne!(assessment.question.unwrap().inputs, [16.into()]);
}

#[test]
fn uncovered_cases_are_named_where_they_matter() {
    let gaps = |draw, function| {
        solve(&examples(&[draw], function, 12, 3), Hints::default()).assessment.unwrap().gaps
    };
    let gap = |case| Gap { param: 0, case };
    let first_over_three: Function = |inputs| (inputs[0][0] / 3).into();
    let found = gaps(Draw::Array(0, 900, 2, 6), first_over_three);
    assert!(found.contains(&gap(Case::Negative)) && found.contains(&gap(Case::Empty)), "{found:?}");
    assert!(
        !gaps(Draw::Array(-900, 900, 0, 3), SUM)
            .iter()
            .any(|gap| matches!(gap.case, Case::Negative | Case::Empty))
    );
}

#[test]
fn the_one_wrong_example_is_named_and_is_no_answer_unless_allowed() {
    let doubled: Function = |inputs| array(inputs[0].iter().map(|x| 2 * x + 1));
    for (function, count, wrong) in [(SUM, 8, 3), (doubled, 10, 0), (SUM, 500, 321)] {
        let clean = examples(&[SIGNED], function, count, 4);
        let typo = altered(Examples::default(), &clean, |index, value| {
            value + if index == wrong { 1237 } else { 0 }
        });
        let report = solve(&typo, Hints::default());
        let miss = report.likely_typo().unwrap();
        let meant = clean.task().unwrap().example(wrong).output;
        assert_eq!(
            (miss.index, miss.output.as_ref().unwrap().as_slice(), &report.answer),
            (wrong, meant, &None)
        );
        let lenient = solve(&typo, Hints { allowed_misses: 1, ..Hints::default() });
        assert_right("a function with a typo", lenient.answer.as_ref(), &[SIGNED], function);
    }
}

#[test]
fn several_wrong_examples_can_be_allowed() {
    let clean = examples(&[SIGNED], SUM, 16, 5);
    let noisy =
        altered(Examples::default(), &clean, |index, value| value + if index % 7 == 0 { 555 } else { 0 });
    let synthesizer = synthesizer(Hints { allowed_misses: 3, ..Hints::default() });
    let report = synthesizer.solve(noisy.task().unwrap(), &mut |_| {}).unwrap();
    assert_right("a sum with typos", report.answer.as_ref(), &[SIGNED], SUM);
    let missed: Vec<_> = report.nearest.unwrap().misses.iter().map(|miss| miss.index).collect();
    assert_eq!(missed, [0, 7, 14]);
}

#[test]
fn noisy_readings_are_fitted_within_the_tolerance() {
    let readings = [Draw::Array(0, 4095, 3, 3)];
    let functions: [Function; 3] = [
        |inputs| (inputs[0][1] * 3 / 8 - 500).into(),
        |inputs| (inputs[0][0] / 2 + inputs[0][2] * 3).into(),
        |inputs| array(inputs[0].iter().map(|x| x * 5 / 4)),
    ];
    for function in functions {
        let clean = examples(&readings, function, 12, 6);
        let noisy = altered(Examples::within(3), &clean, |index, value| {
            value + (index as i32 * 3 + value).rem_euclid(5) - 2
        });
        let program = solve(&noisy, Hints::default()).answer.unwrap().program;
        let unseen = examples(&readings, function, 200, 7);
        assert_eq!(Runner::default().first_miss(&program, noisy.task().unwrap()), None);
        assert_eq!(
            Runner::default().first_miss(&program, unseen.task().unwrap().within(6)),
            None,
            "{program}"
        );
    }
}

#[test]
fn forbidden_operators_stay_out() {
    let (draws, quarter): (_, Function) =
        ([Draw::Number(0, 5000)], |inputs| (inputs[0][0] / 4 + inputs[0][0] % 2).into());
    let forbidden = Operators::parse("/ %").unwrap();
    let answer = solve(&examples(&draws, quarter, 12, 8), Hints { forbidden, ..Hints::default() }).answer;
    assert_right("a quarter", answer.as_ref(), &draws, quarter);
    assert!(!Operators::used_by(&answer.unwrap().program).meets(forbidden));
}

#[test]
fn shifts_stand_in_for_a_forbidden_product() {
    let (draws, forbidden) = ([Draw::Number(-90_000, 90_000)], Operators::parse("mul").unwrap());
    let functions: [Function; 3] =
        [|v| (9 * v[0][0]).into(), |v| (1000 * v[0][0] + 3).into(), |v| (-7 * v[0][0]).into()];
    for function in functions {
        let answer =
            solve(&examples(&draws, function, 12, 8), Hints { forbidden, ..Hints::default() }).answer;
        assert_right("a multiple", answer.as_ref(), &draws, function);
        assert!(!Operators::used_by(&answer.unwrap().program).meets(forbidden));
    }
}

#[test]
fn a_suggested_constant_is_used() {
    let (draws, mixed): (_, Function) =
        ([Draw::Array(0, 9000, 2, 6)], |inputs| inputs[0].iter().map(|x| x % 1237).sum::<i32>().into());
    let hints = Hints { constants: vec![1237], ..Hints::default() };
    assert_right(
        "a sum of remainders",
        solve(&examples(&draws, mixed, 10, 9), hints).answer.as_ref(),
        &draws,
        mixed,
    );
    let many = synthesizer(Hints { constants: (0..9).collect(), ..Hints::default() });
    assert!(matches!(many.start(examples(&draws, mixed, 2, 9).into()), Err(StartError::ManyConstants(9))));
}

#[test]
fn steps_of_any_size_give_the_report_of_one_call() {
    let clean = examples(&[SIGNED], SUM, 8, 10);
    let typo = altered(Examples::default(), &clean, |index, value| value + i32::from(index == 5) * 77);
    let folded: Function = |inputs| inputs[0].iter().fold(0, |state, &x| (state - x).max(x)).into();
    for known in [typo, examples(&[SIGNED], folded, 10, 10)].map(Arc::new) {
        let summary =
            |report: Report| (report.answer, report.assessment, report.nearest, report.stop, report.work);
        let mut synthesis = synthesizer(Hints::default()).start(Arc::clone(&known)).unwrap();
        (1..).find(|turn| synthesis.step(turn * 7919 % 300_000) == Status::Finished);
        assert_eq!(summary(synthesis.report()), summary(solve(&known, Hints::default())));
    }
}

#[test]
fn a_loop_stops_at_the_end_of_each_array_although_no_example_needs_it() {
    for (lines, inputs, output) in [
        (
            "[1, 8], [3, 2] -> [4, 10]\n[7, -4, 9], [20, 6, 5] -> [27, 2, 14]\n[11], [30] -> [41]",
            vec![vec![1, 2, 3].into(), vec![10].into()],
            vec![11],
        ),
        (
            "[5, 9, 2, 7], 1, 3 -> [9, 2]\n[14, 3, 8], 0, 1 -> [14]\n[6, 1, 40, 12, 33], 2, 5 -> [40, 12, 33]",
            vec![vec![4, 5].into(), 1.into(), 9.into()],
            vec![5],
        ),
    ] {
        let mut known = Examples::default();
        known.push_lines(lines, exempla_infer::Digits::Usual).unwrap();
        let program = solve(&known, Hints::default()).answer.unwrap().program;
        assert_eq!(Runner::default().run(&program, &inputs), Ok(output.into()), "{program}");
    }
}
