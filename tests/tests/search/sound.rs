//! Vector code and rewrites agree with the plain interpreter, and odd tasks break nothing.

use exempla_core::lang::{Interpreter, Kind, Op, Program, Returns};
use exempla_core::search::simplify;
use exempla_core::vector::apply_each;
use exempla_infer::{Examples, Runner, Value, levels};
use exempla_tests::Random;

use crate::tasks::{array, config, drive};

#[test]
fn every_level_gives_each_operator_its_meaning() {
    let mut random = Random::new(1);
    for round in 0..600 {
        // Division takes one path for small numbers and another for large ones.
        let mut draw = |_| match round % 3 {
            0 => random.number(),
            1 => (random.below(1 << 23) as i32 - (1 << 22)) >> random.below(23),
            _ => random.below(usize::MAX) as i32 >> random.below(31),
        };
        let (a, b) = (std::array::from_fn(&mut draw), std::array::from_fn(&mut draw));
        for (&op, (name, level)) in
            Op::ALL.iter().flat_map(|op| levels().into_iter().map(move |level| (op, level)))
        {
            let expected = std::array::from_fn(|lane| op.apply(a[lane], b[lane]));
            assert_eq!(apply_each(level, op, &a, &b), expected, "{op:?} on {name}: {a:?} {b:?}");
        }
    }
}

fn run(program: &Program, inputs: &[Vec<i32>]) -> Option<Vec<i32>> {
    let (mut space, inputs) = ([0; 1000], inputs.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let mut interpreter = Interpreter::new(&mut space);
    (interpreter.fuel, interpreter.while_limit) = (20_000, 50);
    interpreter.run(program, &inputs).ok().map(|outcome| outcome.value.to_vec())
}

#[test]
fn simplifying_keeps_the_meaning() {
    let (mut random, mut shortened) = (Random::new(2), 0);
    for _ in 0..4000 {
        let program = random.program();
        let simple = simplify(&program);
        shortened += usize::from(simple.lines().len() < program.lines().len());
        for _ in 0..8 {
            let inputs = random.inputs(program.signature());
            if let Some(expected) = run(&program, &inputs) {
                assert_eq!(run(&simple, &inputs), Some(expected), "{inputs:?}\n{program}\n{simple}");
            }
        }
    }
    assert!(shortened > 1000);
}

#[test]
fn answers_to_odd_tasks_fit() {
    let (mut random, mut answered) = (Random::new(3), 0);
    for _ in 0..500 {
        let (program, mut examples) = (random.program(), Examples::default());
        let signature = program.signature();
        for _ in 0..random.pick(&[1, 2, 4, 10, 10, 80]) {
            let inputs = random.inputs(signature);
            let Some(output) = run(&program, &inputs) else { continue };
            let value = |is_array: bool, values: &[i32]| {
                if is_array { array(values.to_vec()) } else { Value::Number(values[0]) }
            };
            let inputs: Vec<_> = signature
                .params()
                .iter()
                .zip(&inputs)
                .map(|(&kind, input)| value(kind == Kind::Array, input))
                .collect();
            // A function without parameters is refused, and so is left out.
            let _ = examples.push(&inputs, &value(signature.returns == Returns::Array, &output));
        }
        let Some(task) = examples.task().filter(|task| task.longest() < 40) else { continue };
        let memory = random.pick(&[100 << 10, 400 << 10, 4 << 20]);
        if let Some(answer) = drive(task, config(task), memory, [7_000_000]).answer {
            assert_eq!(Runner::default().first_miss(&answer.program, task), None, "{}", answer.program);
            answered += 1;
        }
    }
    assert!(answered > 200, "{answered}");
}
