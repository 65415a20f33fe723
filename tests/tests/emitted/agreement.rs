//! Emitted code compiles without warnings and agrees with the interpreter.

use std::fmt::Write;

use exempla_core::emit::{self, Scalar, Target, Types};
use exempla_core::lang::{
    Fault, Interpreter, Kind, MAX_DEPTH, MAX_LINES, MAX_PARAMS, MAX_VARS, Notation, Program, Radix, Returns,
    Style, WHILE_LIMIT, text,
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
    "check",
    "failures",
    "FILE",
    "wanted",
    "AssertionError",
    "len",
    "wrap",
    "first",
    "digits",
    "too_long",
    "Long",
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
fn interpret(program: &Program, types: Types, inputs: &[Vec<i32>], capacity: usize) -> Result<String, Fault> {
    interpret_within(MAX_TURNS, program, types, inputs, capacity)
}

fn interpret_within(
    turns: u32,
    program: &Program,
    types: Types,
    inputs: &[Vec<i32>],
    capacity: usize,
) -> Result<String, Fault> {
    let arrays = program.array_count();
    let mut space = vec![0; capacity * arrays];
    let mut interpreter = Interpreter::new(&mut space);
    (interpreter.fuel, interpreter.while_limit) = (20_000, turns);
    let outcome = interpreter.run(program, &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    let converted = |&value: &i32| (types.result().scalar.convert(value) as i32).to_string();
    Ok(outcome.value.iter().map(converted).collect::<Vec<_>>().join(" "))
}

pub fn typed_inputs(random: &mut Random, program: &Program, types: Types) -> Vec<Vec<i32>> {
    let mut inputs = random.inputs(program.signature());
    for (input, declared) in inputs.iter_mut().zip(types.params()) {
        input.iter_mut().for_each(|value| *value = declared.scalar.convert(*value) as i32);
    }
    inputs
}

pub fn random_types(random: &mut Random, program: &Program) -> Types {
    let plain = Types::plain(program.signature(), Target::C);
    let shared = random.pick(&Scalar::ALL);
    let names = plain.all().iter().map(|declared| {
        let scalar = if random.below(2) == 0 { shared } else { random.pick(&Scalar::ALL) };
        format!("{scalar}{}", if declared.kind == Kind::Array { "[]" } else { "" })
    });
    names.collect::<Vec<_>>().join(",").parse().unwrap()
}

fn call(random: &mut Random, function: usize, program: &Program, types: Types) -> Option<Call> {
    let inputs = typed_inputs(random, program, types);
    let expected = interpret(program, types, &inputs, 1000).ok()?;
    // A helper may have a loop that needs no cap, and yet has more turns than the lowered one.
    if !program.helpers().is_empty()
        && interpret_within(WHILE_LIMIT, program, types, &inputs, 1000).ok()? != expected
    {
        return None;
    }
    let len = expected.split_whitespace().count();
    let out_cap = random.pick(&[0, 1, len.saturating_sub(1), len, len, 1000, 1000, 1000]);
    let outgrows = [MAX_LEN, out_cap].map(|capacity| interpret(program, types, &inputs, capacity).is_err());
    Some(Call { function, inputs, out_cap, expected, outgrows })
}

/// Runs each program, emitted for `target`, on random inputs. Every other one gets random types.
fn assert_agreement(target: Target, optimised: bool, programs: &[(Program, Style<'_>)]) {
    let mut random = Random::new(0);
    let function = |(at, (program, style)): (usize, &(Program, Style<'_>))| {
        let types = if at % 2 == 0 {
            Types::plain(program.signature(), target)
        } else {
            random_types(&mut random, program)
        };
        Function {
            source: emit::source(program, style, target).with_types(types).unwrap().to_string(),
            types,
        }
    };
    let functions: Vec<_> = programs.iter().enumerate().map(function).collect();
    let calls: Vec<_> = (0..programs.len() * CALLS)
        .filter_map(|at| call(&mut random, at / CALLS, &programs[at / CALLS].0, functions[at / CALLS].types))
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

pub fn styled_program(seed: u64) -> (Program, Style<'static>) {
    let mut random = Random::new(seed);
    let program = if seed % 4 < 2 { random.program_with_calls() } else { random.program() };
    let radix = random.pick(&[Radix::Decimal, Radix::Decimal, Radix::Hex, Radix::Binary]);
    let notation = Notation { radix, unsigned: random.below(4) == 0 };
    (
        program,
        Style { name: random.pick(NAMES), params: [(); MAX_PARAMS].map(|()| random.pick(NAMES)), notation },
    )
}

/// `EMITTED_SEEDS=2000..30000` tries other and more programs.
fn check_random_programs(target: Target) {
    let seeds = std::env::var("EMITTED_SEEDS").unwrap_or("0..2000".to_owned());
    let (first, end) = seeds.split_once("..").expect("a range");
    let (first, end) = (first.parse::<u64>().unwrap(), end.parse::<u64>().unwrap());
    for start in (first..end).step_by(BATCH as usize) {
        let programs: Vec<_> = (start..end.min(start + BATCH)).map(styled_program).collect();
        // Some warnings need the optimiser, and some undefined behaviour shows only without it.
        assert_agreement(target, start / BATCH % 2 == 1, &programs);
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

#[test]
fn random_programs_in_python() {
    check_random_programs(Target::Python);
}

pub fn assert_agreement_everywhere(sources: &[String]) {
    let programs: Vec<_> =
        sources.iter().flat_map(|source| [source; 2]).map(|source| text::parse(source).unwrap()).collect();
    for target in [Target::C, Target::Java, Target::Rust, Target::Python] {
        assert_agreement(target, true, &programs);
    }
}

#[test]
fn everyday_programs() {
    assert_agreement_everywhere(&exempla_tests::benchmark_programs().collect::<Vec<_>>());
}

#[test]
fn helpers_that_may_give_up() {
    let middle = "fn middle(xs: [int]) -> int; for i in 0..len(xs); push(s, xs[i]); end; sort(s); return s[len(s) / 2]; \
        fn twice(xs: [int]) -> int; return 2 * middle(xs); fn both(xs: [int]) -> [int]; push(out, twice(xs))";
    let mains =
        ["int; return middle(xs)", "bool; return twice(xs) > 3", "[int]; out = both(xs); out = both(out)"];
    let source = |main| {
        format!("exempla program 2;{middle}; fn f(xs: [int]) -> {main}; end program").replace(';', "\n")
    };
    assert_agreement_everywhere(&mains.map(source));
}

#[test]
fn arrays_too_large_for_a_stack_start_afresh_in_each_call() {
    let source = "exempla program 2; fn f(xs: [int], k: int) -> int room 70000; resize(seen, k); \
        for i in 0..len(xs); seen[xs[i]] += 1; n += seen[xs[i]]; end; return n; end program"
        .replace(';', "\n");
    let (program, style) = text::parse(&source).unwrap();
    let c = emit::source(&program, &style, Target::C).to_string();
    assert!(c.contains("#define MAX_LEN 131072") && c.contains("    static int32_t counts[MAX_LEN];"), "{c}");
    assert_eq!(text::parse(&program.to_string()).unwrap().0.room(), 131_072);
    assert_agreement(Target::C, true, &vec![(program, style); 4]);
}

#[test]
fn the_largest_programs_fit() {
    // Each fills one of the emitter's tables: nodes and statements, locals, and nesting.
    let bodies = [
        format!("resize(out, k)\n{}", "out[k] /= k\n".repeat(MAX_LINES - 1)),
        format!("a = k\n{}", "a = len(out) & k\nresize(out, a)\npush(out, a)\n".repeat((MAX_LINES - 1) / 3)),
        format!("push(out, k)\nsort(out)\n{}", "if k\nreturn\nend\n".repeat((MAX_LINES - 2) / 3)),
        format!("resize(out, k)\na = out[k]\npush(out, a)\n{}", "return\n".repeat(MAX_LINES - 3)),
        format!("i = k & 7\n{}", "for i in 0..=i\npush(out, i)\nend\n".repeat((MAX_LINES - 1) / 3)),
        (0..MAX_VARS).map(|at| format!("for v{at} in 0..k\nend\n")).collect::<String>()
            + &"resize(out, v7)\n".repeat(32),
        format!("push(out, k)\n{}", "out = reversed(out)\n".repeat(MAX_LINES - 9)),
        format!(
            "{}{}",
            "for i in a..2\nt = a < k\na += t\npush(out, a)\n".repeat(MAX_DEPTH),
            "end\n".repeat(MAX_DEPTH)
        ),
    ];
    let sources = bodies.map(|body| format!("exempla program 2\nfn f(k: int) -> [int]\n{body}end program"));
    assert_agreement_everywhere(&sources);
}
