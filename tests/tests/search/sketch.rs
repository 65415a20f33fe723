//! Programs with holes are filled with what was meant.

use std::sync::Arc;

use exempla_core::lang::text::{parse, parse_sketch};
use exempla_core::lang::{Kind, Op, Program};
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{Operators, SetupError};
use exempla_infer::{Examples, Hints, Report, Runner, StartError, Stop, Synthesizer, Value};
use exempla_tests::Random;

use crate::tasks::settings;

const BUDGET: Work = 1_000_000_000;

/// A function in which `{HOLE|TEXT}` is a hole of the sketch and what was meant, with `;` between lines.
#[derive(Clone, Copy)]
struct Case {
    text: &'static str,
    /// The least and the greatest input.
    range: (i32, i32),
    examples: usize,
}

const fn case(low: i32, high: i32, examples: usize, text: &'static str) -> Case {
    Case { text, range: (low, high), examples }
}

const SENSOR: Case = case(0, 4095, 60, "(raw: int) -> int; return raw * {??|330} / {??|1024} - {??|50}");

const CONSTANTS: &[Case] = &[
    SENSOR,
    case(0, 4095, 10, "(raw: int) -> int; return raw * {??|3300} / 4095"),
    case(0, 4095, 10, "(raw: int) -> int; return (raw * {??|21965} >> {??|13}) - {??|4685}"),
    case(-200, 200, 10, "(x: int) -> int; return {??|-37} * x * x + {??|1201} * x + {??|77777}"),
    case(3100, 4400, 24, "(mv: int) -> int; return min(max((mv - {??|3300}) / {??|9}, {??|0}), {??|100})"),
    case(
        0,
        99,
        200,
        "(x: int) -> int; if x > {??|60}; return x * {??|7} - {??|113}; end; return x * {??|3} + {??|19}",
    ),
    case(0, 30, 600, "(xs: [int]) -> bool; for i in 0..len(xs); sum += xs[i]; end; return sum > {??|77}"),
    case(0, 40, 300, "(x: int, y: int) -> bool; return x >= {??|12} && x <= {??|31} && y != {??|17}"),
    case(
        0,
        999,
        10,
        "(xs: [int]) -> [int]; for i in 0..len(xs); level = (level * {??|7} + xs[i] * {??|3}) / 10; push(out, level); end",
    ),
    case(0, 1 << 30, 12, "(x: int) -> int; return x & {??|0x3FF0} | x >> {??|21} & {??|15}"),
    case(0, 1 << 30, 10, "(x: int) -> int; return x * {??|1103515245} + {??|12345} & 0x7FFFFFFF"),
    case(0, 1 << 30, 10, "(x: int) -> int; y = x ^ x << {??|13}; y ^= y >>> {??|17}; return y ^ y << {??|5}"),
    case(
        0,
        255,
        10,
        "(xs: [int]) -> int; h = {??|0x811C9DC5}; for i in 0..len(xs); h = (h ^ xs[i]) * {??|16777619}; end; return h",
    ),
    case(
        0,
        255,
        10,
        "(xs: [int]) -> int; for i in 0..len(xs); h = (h * {??|131} + xs[i]) % {??|1000003}; end; return h",
    ),
    case(
        0,
        255,
        10,
        "(xs: [int]) -> int; r = {??|0x1D0F}; for i in 0..len(xs); r ^= xs[i] << 8; for bit in 0..8; r = (r & 0x8000 ? r << 1 ^ {??|0x3D65} : r << 1) & 0xFFFF; end; end; return r",
    ),
    case(
        0,
        255,
        10,
        "(xs: [int]) -> int; r = {??|-1}; for i in 0..len(xs); r ^= xs[i]; for bit in 0..8; r = r & 1 ? r >>> 1 ^ {??|0xEB31D82E} : r >>> 1; end; end; return r ^ {??|-1}",
    ),
    case(
        0,
        255,
        12,
        "(x: int) -> int; r = x; for bit in 0..8; r = r >>> 1 ^ (r & 1) * {??|0xD5828281}; end; return r",
    ),
    case(
        0,
        255,
        10,
        "(xs: [int]) -> int; resize(seen, 256); for i in 0..len(xs); seen[xs[i]] += 1; sum += seen[xs[i]] * xs[i]; end; return sum * {??|419}",
    ),
    case(1, 9, 6, "(x: int) -> int; for i in 0..3000; sum += i % x; end; return sum + {??|4242}"),
];

const PIECES: &[Case] = &[
    case(-20, 20, 10, "(a: int, b: int, c: int) -> int; return (a {?op|-} b) {?op|*} (c {?op|^} a)"),
    case(
        -5,
        5,
        20,
        "(xs: [int], k: int) -> int; for i in 0..len(xs); if xs[i] {?cmp|>=} k; sum {?op|-}= xs[i]; end; end; return sum",
    ),
    case(0, 255, 10, "(xs: [int]) -> [int]; for i in 1..len(xs); push(out, {?|abs(xs[i] - xs[i - 1])}); end"),
    case(
        -20,
        20,
        12,
        "(xs: [int]) -> [int]; for i in 0..len(xs); if {?|xs[i] > 0}; push(out, {?|xs[i] * 3}); end; end",
    ),
    case(0, 999, 12, "(xs: [int]) -> int; for i in 0..len(xs); sum += {?|xs[i] * 417}; end; return sum"),
    case(0, 20, 200, "(x: int, low: int, high: int) -> bool; return {?|low <= x && x < high}"),
    case(
        0,
        99999,
        10,
        "(n: int) -> int; rest = n; while {?|rest > 0}; sum += rest % {??|10}; rest /= 10; end; return sum",
    ),
    case(
        1,
        60,
        20,
        "(a: int, b: int) -> int; x = a; y = b; while y != 0; old = y; {...|y = x % y}; x = old; end; return x",
    ),
    case(
        -20,
        20,
        20,
        "(xs: [int]) -> int; for i in 0..len(xs); run += xs[i]; {...|run = max(run, 0)}; {...|best = max(best, run)}; end; return best",
    ),
    case(
        -5,
        20,
        20,
        "(xs: [int]) -> int; for i in 0..len(xs); {...|if xs[i] < 0; break; end}; sum += xs[i]; end; return sum",
    ),
    case(0, 99, 40, "(a: int, b: int) -> int; return {?|a > b} ? {?|a - b} : {?|b * 2}"),
    case(
        0,
        99,
        20,
        "(xs: [int]) -> [int]; for i in 0..len(xs); {...|top = max(top, xs[i])}; push(out, {?|top - xs[i]}); end",
    ),
    case(0, 99, 10, "(x: int) -> int; y = x; {...|}; return y {?op|*} {??|45} {?op|-} {??|7}"),
];

impl Case {
    /// The text with the holes, or with what was meant.
    fn spelled(self, has_holes: bool) -> String {
        let parts = self.text.split(['{', '}']).enumerate().map(|(at, part)| match part.split_once('|') {
            Some((hole, meant)) if at % 2 == 1 => [meant, hole][usize::from(has_holes)],
            _ => part,
        });
        format!("fn f{}", parts.collect::<String>().replace(';', "\n"))
    }

    fn meant(self) -> Program {
        parse(&format!("exempla program 1\n{}", self.spelled(false))).unwrap().0
    }

    fn hints(self) -> Hints {
        Hints { sketch: Some(Arc::new(parse_sketch(&self.spelled(true)).unwrap().0)), ..Hints::default() }
    }

    /// Adds `count` examples, each with its output changed by `spoil`.
    fn fill(
        self,
        mut examples: Examples,
        count: usize,
        seed: u64,
        spoil: fn(usize, Value) -> Value,
    ) -> Examples {
        let (meant, mut random, (low, high)) = (self.meant(), Random::new(seed), self.range);
        for index in 0..count {
            let draw = |&kind: &Kind| {
                let len = 1 + random.below(8);
                let mut number = || low + random.below((high - low + 1) as usize) as i32;
                if kind == Kind::Array {
                    Value::Array((0..len).map(|_| number()).collect())
                } else {
                    number().into()
                }
            };
            let inputs: Vec<_> = meant.signature().params().iter().map(draw).collect();
            examples.push(&inputs, &spoil(index, Runner::default().run(&meant, &inputs).unwrap())).unwrap();
        }
        examples
    }

    fn examples(self, seed: u64) -> Examples {
        self.fill(Examples::default(), self.examples, seed, |_, output| output)
    }

    fn is_meant(self, program: &Program, tolerance: u32) -> bool {
        let hidden = self.fill(Examples::within(tolerance), 200, u64::MAX, |_, output| output);
        Runner::default().first_miss(program, hidden.task().unwrap()).is_none()
    }
}

fn synthesizer(hints: Hints, budget: Work) -> Synthesizer {
    let mut synthesizer = Synthesizer::new(settings(budget, 1)).unwrap();
    synthesizer.hints = hints;
    synthesizer
}

fn solve(hints: Hints, examples: &Examples) -> Result<Report, StartError> {
    synthesizer(hints, BUDGET).solve(examples.task().unwrap(), &mut |_| {})
}

fn assert_filled(cases: &[Case]) {
    for case in cases {
        let answer = solve(case.hints(), &case.examples(1)).unwrap().answer;
        let program = answer.unwrap_or_else(|| panic!("no answer for {}", case.text)).program;
        assert!(case.is_meant(&program, 0), "{}\n{program}", case.text);
    }
}

#[test]
fn constants_are_found() {
    assert_filled(CONSTANTS);
}

#[test]
fn operators_values_conditions_and_lines_are_found() {
    assert_filled(PIECES);
}

#[test]
fn noisy_readings_give_a_scale_and_an_offset() {
    let noise = |index: usize, output: Value| (output.as_slice()[0] + [2, -2, 0, 1, -1][index % 5]).into();
    let examples = SENSOR.fill(Examples::within(2), 40, 1, noise);
    let program = solve(SENSOR.hints(), &examples).unwrap().answer.unwrap().program;
    assert!(SENSOR.is_meant(&program, 2), "{program}");
}

#[test]
fn a_typo_is_named_by_the_nearest_filling() {
    let typo = |index: usize, output: Value| (output.as_slice()[0] + if index == 6 { 100 } else { 0 }).into();
    let hints = Hints { allowed_misses: 1, ..SENSOR.hints() };
    let report = solve(hints, &SENSOR.fill(Examples::default(), 16, 1, typo)).unwrap();
    assert_eq!(report.likely_typo().map(|miss| miss.index), Some(6));
    assert!(SENSOR.is_meant(&report.answer.unwrap().program, 1));
}

#[test]
fn forbidden_operators_stay_out_and_suggested_constants_come_first() {
    let eighth = case(0, 9999, 10, "(x: int) -> int; return x {?op|/} {??|8}");
    for (forbidden, op) in [("/", Op::Shr), (">>", Op::Div)] {
        let hints = Hints { forbidden: Operators::parse(forbidden).unwrap(), ..eighth.hints() };
        let program = solve(hints, &eighth.examples(1)).unwrap().answer.unwrap().program;
        assert!(Operators::used_by(&program).has(op) && eighth.is_meant(&program, 0), "{program}");
    }
    let limit = case(0, 99_999, 8, "(x: int) -> bool; return x > {??|43211}");
    let hints = Hints { constants: vec![43_211], ..limit.hints() };
    let program = solve(hints, &limit.examples(1)).unwrap().answer.unwrap().program;
    assert!(program.to_string().contains("> 43211"), "{program}");
}

#[test]
fn a_line_is_found_with_every_operator_forbidden() {
    let copy = case(0, 999, 10, "(x: int) -> int; {...|y = x}; return y");
    let hints = Hints { forbidden: Operators::default().others(), ..copy.hints() };
    assert!(copy.is_meant(&solve(hints, &copy.examples(1)).unwrap().answer.unwrap().program, 0));
}

#[test]
fn a_loops_condition_returns_to_its_head() {
    let halvings = case(
        1,
        99_999,
        10,
        "(n: int) -> int; x = n; while x {?cmp|>} 1; x /= 2; turns += 1; end; return turns",
    );
    let program = solve(halvings.hints(), &halvings.examples(1)).unwrap().answer.unwrap().program;
    assert!(halvings.is_meant(&program, 0) && !program.to_string().contains("break"), "{program}");
}

#[test]
fn a_sketch_that_cannot_fit_ends_or_is_refused() {
    let examples = SENSOR.examples(1);
    for hopeless in ["(x: int) -> int; return x {?op|+} 3", "(x: int) -> int; return x"] {
        let report = solve(case(0, 0, 0, hopeless).hints(), &examples).unwrap();
        assert_eq!((report.answer, report.stop), (None, Stop::Finished));
    }
    let open = case(0, 0, 0, "(x: int) -> int; return x {?op|+} {??|3}").hints();
    let unfillable = Hints { forbidden: Operators::default().others(), ..open };
    assert_eq!(solve(unfillable, &examples).unwrap().answer, None);
    let refusal = |hints| match solve(hints, &examples) {
        Err(StartError::Setup(error)) => Some(error),
        _ => None,
    };
    assert_eq!(refusal(PIECES[0].hints()), Some(SetupError::OtherSketch));
    let no_divider = Hints { forbidden: Operators::parse("div").unwrap(), ..SENSOR.hints() };
    assert_eq!(refusal(no_divider), Some(SetupError::ForbiddenInSketch(Op::Div)));
}

#[test]
fn slicing_changes_nothing() {
    for case in [SENSOR, PIECES[3], PIECES[6]] {
        let endings = [Work::MAX, 777].map(|slice| {
            let mut synthesis =
                synthesizer(case.hints(), 5_000_000).start(Arc::new(case.examples(2))).unwrap();
            while synthesis.step(slice) == Status::Running {}
            let Report { answer, work, candidates, .. } = synthesis.progress();
            (answer, work, candidates)
        });
        assert_eq!(endings[0], endings[1], "{}", case.text);
    }
}

#[test]
fn holes_in_random_programs_give_only_programs_that_fit() {
    let (mut random, mut filled) = (Random::new(3), 0);
    for _ in 0..150 {
        let (meant, mut examples) = (random.program(), Examples::default());
        let mut text = meant.to_string();
        for (given, hole) in [
            (" + ", " ?op "),
            (" < ", " ?cmp "),
            (" 1\n ", " ??\n "),
            (" v0\n", " ?\n"),
            ("end\n", "end\n...\n"),
        ] {
            text = text.replacen(given, hole, random.below(3));
        }
        let (mut runner, signature) = (Runner::default(), meant.signature());
        runner.fuel = 2000;
        for _ in 0..6 {
            let value = |(input, &kind): (Vec<i32>, _)| {
                if kind == Kind::Array { input.into() } else { input[0].into() }
            };
            let inputs: Vec<Value> =
                random.inputs(signature).into_iter().zip(signature.params()).map(value).collect();
            _ = runner.run(&meant, &inputs).map(|output| examples.push(&inputs, &output));
        }
        let (Ok((sketch, _)), Some(task)) = (parse_sketch(&text), examples.task()) else { continue };
        let hints = Hints { sketch: Some(Arc::new(sketch)), ..Hints::default() };
        if let Some(answer) = synthesizer(hints, 1_000_000).solve(task, &mut |_| {}).unwrap().answer {
            assert_eq!(Runner::default().first_miss(&answer.program, task), None, "{text}");
            filled += 1;
        }
    }
    assert!(filled > 100, "{filled}");
}
