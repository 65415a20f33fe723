//! Wild and Porter's language and search.

use exempla_core::arena::Block;
use exempla_core::lang::{Array, Expr, Interpreter, Line, Op, Operand, Span, Var};
use exempla_core::resume::{Resumable, Status};
use exempla_core::search::{
    Config, Language, PAPER_LINES, PAPER_OPTIONS, SetupError, TopN, paper_line, paper_program,
};
use exempla_infer::{Examples, Runner, Value, levels};
use exempla_tests::Random;

use crate::tasks::{PAPER, SIGNED, array, config, examples, refusal};

const LOOP: Line = Line::For { var: Var(0), low: Operand::Const(0), high: Operand::Param(1), span: Span::Up };
const MARK: Line =
    Line::Store { array: Array::Out, index: Operand::Var(Var(0)), op: None, value: Operand::Param(1) };

fn option(line: Line) -> u16 {
    (0..PAPER_OPTIONS).position(|option| paper_line(option) == Some(line)).unwrap() as u16
}

fn run(lines: &[Line]) -> Vec<i32> {
    let program =
        paper_program(&std::array::from_fn(|at| lines.get(at).map_or(0, |&line| option(line)))).unwrap();
    Runner::default().run(&program, &[array([9, 8, 7, 6]), Value::Number(3)]).unwrap().as_slice().to_vec()
}

#[test]
fn the_options_are_distinct() {
    let lines: std::collections::HashSet<_> = (0..PAPER_OPTIONS).map(paper_line).collect();
    assert_eq!((lines.len(), paper_line(0), paper_line(PAPER_OPTIONS)), (PAPER_OPTIONS, None, None));
}

#[test]
fn unbalanced_blocks_are_repaired() {
    assert_eq!(run(&[LOOP, MARK, Line::End]), [3, 3, 3, 0]);
    assert_eq!(run(&[Line::End, Line::Else, LOOP, MARK, Line::End, Line::End]), [3, 3, 3, 0]);
    assert_eq!(run(&[LOOP, MARK]), [3, 0, 0, 0], "an open loop runs once");
    assert_eq!(run(&[Line::If(Expr::new(Op::Gt, Var(1), 0)), MARK]), [0; 4]);
}

#[test]
fn other_types_are_refused() {
    let examples = examples(&[SIGNED], |v| Value::Number(v[0][0]), 3, 1);
    let task = examples.task().unwrap();
    let error = refusal(task, Config { language: Language::Paper, ..config(task) }, 1 << 20);
    assert_eq!(error, Some(SetupError::NotForPaper));
}

#[test]
fn top_n_finds_what_the_interpreter_finds_on_every_level() {
    const N: usize = 2;
    let (mut random, mut memory) = (Random::new(1), vec![Block::ZERO; 512]);
    let lines: Vec<_> = (0..PAPER_OPTIONS).map(paper_line).collect();
    // A third each of block lines, array lines and any lines.
    let pools: [Vec<usize>; 3] = [
        (0..=68).chain([1; 30]).chain([2; 8]).collect(),
        (0..PAPER_OPTIONS)
            .filter(|&at| {
                lines[at].is_some_and(|line| matches!(line, Line::Load { .. } | Line::Store { .. }))
            })
            .collect(),
        (0..PAPER_OPTIONS).collect(),
    ];
    let inputs = examples(PAPER, |v| array(v[0].clone()), 10, 1);
    for _ in 0..40 {
        let mut ranked = [[0; N]; PAPER_LINES];
        for options in &mut ranked {
            while options[0] == options[1] {
                *options = [(); N].map(|()| {
                    let pool = &pools[random.below(3)];
                    random.pick(pool)
                });
            }
        }
        let options = |code: usize| std::array::from_fn(|line| ranked[line][code >> line & 1] as u16);
        let (meant, mut examples) =
            (paper_program(&options(random.below(1 << PAPER_LINES))).unwrap(), Examples::default());
        for example in inputs.task().unwrap().examples() {
            let inputs = [array(example.inputs[0].to_vec()), Value::Number(example.inputs[1][0])];
            examples.push(&inputs, &Runner::default().run(&meant, &inputs).unwrap()).unwrap();
        }
        let task = examples.task().unwrap();
        let fits = |code: &usize| {
            let program = paper_program(&options(*code)).unwrap();
            task.examples().all(|example| Interpreter::new(&mut [0; 16]).fits(&program, example))
        };
        // With these costs a program costs its own code.
        let cheapest = (0..1 << PAPER_LINES).find(fits).unwrap();
        let cost = |line: usize, option: usize| {
            ranked[line].iter().position(|&one| one == option).map_or(9999, |rank| (rank as u32) << line)
        };
        for (name, level) in levels() {
            let mut search = TopN::new(task, N, cost, level, &mut memory).unwrap();
            while search.step(1000) == Status::Running {}
            assert_eq!(
                (search.best(), search.candidates()),
                (Some((options(cheapest), cheapest as u32)), 512),
                "{name}"
            );
        }
    }
}
