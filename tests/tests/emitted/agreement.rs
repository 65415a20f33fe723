//! Emitted code compiles without warnings and agrees with the interpreter.

use std::fmt::Write;

use exempla_core::emit::{self, Target};
use exempla_core::lang::{
    Fault, Interpreter, MAX_DEPTH, MAX_LINES, MAX_PARAMS, Notation, Program, Radix, Returns, Style, text,
};
use exempla_tests::Random;

use crate::hosts::{self, Function, MAX_LEN, MAX_TURNS};

/// Programs per compiler run.
const BATCH: u64 = 1000;
const CALLS: usize = 24;

/// Names that clash with keywords, libraries, helpers, locals and each other.
const NAMES: &[&str] = &[
    "",
    "",
    "",
    "xs",
    "xs_len",
    "out",
    "out_cap",
    "out_len",
    "outLen",
    "i",
    "x",
    "n",
    "sum",
    "count",
    "turn",
    "at",
    "min",
    "max",
    "sort",
    "abs",
    "int",
    "fn",
    "self",
    "class",
    "main",
    "Math",
    "Arrays",
    "size_t",
    "errno",
    "ERANGE",
    "INT32_MAX",
    "NULL",
    "true",
    "toString",
    "Some",
    "Vec",
    "i32",
    "usize",
    "values",
    "a */ b",
    "温度",
    "2nd value",
    "_",
    "a\nb",
    "\\u000a",
];

struct Call {
    function: usize,
    inputs: Vec<Vec<i32>>,
    out_cap: usize,
    expected: String,
    /// Whether an array outgrows the overridden limit, and whether one outgrows `out_cap`.
    outgrows: [bool; 2],
}

/// The result with room for `capacity` elements in each array.
fn interpret(program: &Program, inputs: &[Vec<i32>], capacity: usize) -> Result<String, Fault> {
    let arrays = program.scratch_count() + usize::from(program.signature().returns == Returns::Array);
    let mut space = vec![0; capacity * arrays];
    let mut interpreter = Interpreter::new(&mut space);
    (interpreter.fuel, interpreter.while_limit) = (20_000, MAX_TURNS);
    let outcome = interpreter.run(program, &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    Ok(outcome.value.iter().map(i32::to_string).collect::<Vec<_>>().join(" "))
}

fn call(random: &mut Random, function: usize, program: &Program) -> Option<Call> {
    let inputs = random.inputs(program.signature());
    let expected = interpret(program, &inputs, 1000).ok()?;
    let len = expected.split_whitespace().count();
    let out_cap = random.pick(&[0, 1, len.saturating_sub(1), len, len, 1000, 1000, 1000]);
    let outgrows = [MAX_LEN, out_cap].map(|capacity| interpret(program, &inputs, capacity).is_err());
    Some(Call { function, inputs, out_cap, expected, outgrows })
}

/// Runs each program, emitted for `target`, on random inputs.
fn assert_agreement(target: Target, optimised: bool, programs: &[(Program, Style<'_>)]) {
    let function = |(program, style): &(Program, Style<'_>)| Function {
        source: emit::source(program, style, target).to_string(),
        signature: program.signature(),
    };
    let functions: Vec<_> = programs.iter().map(function).collect();
    let mut random = Random::new(0);
    let calls: Vec<_> = (0..programs.len() * CALLS)
        .filter_map(|at| call(&mut random, at / CALLS, &programs[at / CALLS].0))
        .collect();
    assert!(calls.len() > programs.len() * CALLS / 2, "most calls end soon enough to compare");

    let mut script = String::new();
    for call in &calls {
        write!(script, "{} {}", call.function, call.out_cap).unwrap();
        for list in (0..MAX_PARAMS).map(|at| call.inputs.get(at).map_or(&[][..], Vec::as_slice)) {
            [list.len() as i32].iter().chain(list).for_each(|number| write!(script, " {number}").unwrap());
        }
        script.push('\n');
    }
    let answers = hosts::answers(target, optimised, &functions, &script);
    for (call, answer) in calls.iter().zip(&answers) {
        let program = &programs[call.function].0;
        let short = target == Target::C && program.signature().returns == Returns::Array && call.outgrows[1];
        assert!(
            *answer == call.expected || (answer == "refused" && (call.outgrows[0] || short)),
            "{program}\n{}\ngives [{answer}] and not [{}] for {:?} with out_cap {}",
            functions[call.function].source,
            call.expected,
            call.inputs,
            call.out_cap,
        );
    }
    assert_eq!(answers.len(), calls.len());
}

fn styled_program(seed: u64) -> (Program, Style<'static>) {
    let mut random = Random::new(seed);
    let program = random.program();
    let radix = random.pick(&[Radix::Decimal, Radix::Decimal, Radix::Hex, Radix::Binary]);
    let notation = Notation { radix, unsigned: random.below(4) == 0 };
    (
        program,
        Style { name: random.pick(NAMES), params: [(); MAX_PARAMS].map(|()| random.pick(NAMES)), notation },
    )
}

/// `EMITTED_BATCHES=10..30` tries other and more programs.
fn check_random_programs(target: Target) {
    let batches = std::env::var("EMITTED_BATCHES").unwrap_or("0..2".to_owned());
    let (first, end) = batches.split_once("..").expect("a range");
    for batch in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let programs: Vec<_> = (batch * BATCH..(batch + 1) * BATCH).map(styled_program).collect();
        // Some warnings need the optimiser, and some undefined behaviour shows only without it.
        assert_agreement(target, batch % 2 == 1, &programs);
    }
}

#[test]
fn random_programs_in_c() {
    check_random_programs(Target::C);
}

#[test]
fn random_programs_in_java() {
    check_random_programs(Target::Java);
}

#[test]
fn random_programs_in_rust() {
    check_random_programs(Target::Rust);
}

fn assert_agreement_everywhere(sources: &[String]) {
    let programs: Vec<_> = sources.iter().map(|source| text::parse(source).unwrap()).collect();
    for target in [Target::C, Target::Java, Target::Rust] {
        assert_agreement(target, true, &programs);
    }
}

#[test]
fn everyday_programs() {
    assert_agreement_everywhere(&exempla_tests::benchmark_programs().collect::<Vec<_>>());
}

#[test]
fn the_largest_programs_fit() {
    // Each fills one of the emitter's tables: nodes and statements, locals, and nesting.
    let bodies = [
        format!("resize(out, k)\n{}", "out[k] /= k\n".repeat(MAX_LINES - 1)),
        format!("a = k\n{}", "a = len(out) & k\nresize(out, a)\npush(out, a)\n".repeat(21)),
        format!("i = k & 7\n{}", "for i in 0..=i\npush(out, i)\nend\n".repeat(21)),
        format!(
            "{}{}",
            "for i in a..2\nt = a < k\na += t\npush(out, a)\n".repeat(MAX_DEPTH),
            "end\n".repeat(MAX_DEPTH)
        ),
    ];
    let sources = bodies.map(|body| format!("exempla program 1\nfn f(k: int) -> [int]\n{body}"));
    assert_agreement_everywhere(&sources);
}
