//! Calls mean what their functions' lines do, however a program is put together.

use exempla_core::lang::*;
use exempla_core::search::simplify;
use exempla_tests::Random;

/// The result, unless the run is long.
fn run(program: &Program, inputs: &[Vec<i32>]) -> Option<Vec<i32>> {
    let mut space = vec![0; 100 * program.array_count()];
    let mut interpreter = Interpreter::new(&mut space);
    interpreter.fuel = 20_000;
    let inputs: Vec<_> = inputs.iter().map(Vec::as_slice).collect();
    interpreter.run(program, &inputs).ok().map(|outcome| outcome.value.to_vec())
}

/// The program of `functions`, which have semicolons for newlines.
#[track_caller]
fn program(functions: &str) -> Program {
    let reversed = "fn reversed(xs: [int]) -> [int]; for i in 0..len(xs) reversed; push(out, xs[i]); end";
    text::parse(&format!("exempla program 2;{reversed};{functions};end program").replace(';', "\n"))
        .unwrap()
        .0
}

#[test]
fn calls_nest_in_expressions() {
    let xs = vec![12, 7, 12, 30];
    for (text, wanted) in [
        ("fn f(xs: [int]) -> int; return gcd(xs[0], xs[3]) * 10 + is_prime(xs[1])", vec![61]),
        ("fn f(xs: [int]) -> int; return len(distinct(xs)) + digits(xs[3])[0] * 10", vec![33]),
        ("fn f(xs: [int]) -> int; x = reversed(xs)[1]; return count_of(distinct(xs), x)", vec![1]),
        ("fn f(xs: [int]) -> [int]; return reversed(distinct(xs))", vec![30, 7, 12]),
        ("fn f(xs: [int]) -> [int]; t = distinct(xs); t = reversed(t); out = digits(t[0])", vec![3, 0]),
        (
            "fn f(xs: [int]) -> [int]; while len(distinct(out)) < 2; push(out, len(out) / 2); end",
            vec![0, 0, 1],
        ),
        (
            "fn gcd(a: int, b: int) -> int; return a - b; fn f(xs: [int]) -> int; return gcd(9, 6) + lcm(8, 6)",
            vec![27],
        ),
        (
            "fn g(k: int) -> int; push(t, k); n += 1; return n + len(t); fn f(xs: [int]) -> int; return g(1) + g(2)",
            vec![4],
        ),
        ("fn f(xs: [int]) -> int; return mul_div(2000000000, xs[3], 40)", vec![1_500_000_000]),
        ("fn f(xs: [int]) -> int; return umul_shift(-1, -1, 32) + mul_shift(-1, 1, 40)", vec![-3]),
        (
            "fn f(xs: [int]) -> int; return udiv(-2, 2) - umul_div(-2, 3, 6) + ult(1, -1) + urem(-1, 10)",
            vec![6],
        ),
    ] {
        assert_eq!(run(&program(text), std::slice::from_ref(&xs)), Some(wanted), "{text}");
    }
}

#[test]
fn splicing_and_simplifying_keep_the_meaning() {
    let (mut random, mut compared) = (Random::new(3), 0);
    for _ in 0..1500 {
        let program = random.program_with_calls();
        let signature = program.signature();
        // The second turn finds the variables and arrays as the first left them.
        let mut code = Builder::default();
        let arguments: Vec<_> = signature.arguments().collect();
        let result = code.fresh();
        code.open_for(0, 2, Span::Up);
        if signature.returns == Returns::Array {
            code.splice_into(Array::Out, &program, &arguments);
        } else {
            let value = code.splice(&program, &arguments);
            code.set(result, value);
        }
        code.close();
        code.line(Line::Return((signature.returns != Returns::Array).then_some(result.into())));
        let returns = if signature.returns == Returns::YesNo { Returns::Number } else { signature.returns };
        let spliced = code.finish(Signature::new(signature.params(), returns).unwrap());
        for other in spliced.into_iter().chain([simplify(&program)]) {
            for _ in 0..4 {
                let inputs = random.inputs(signature);
                let Some(pair) = run(&program, &inputs).zip(run(&other, &inputs)) else { continue };
                assert_eq!(pair.0, pair.1, "{inputs:?}\n{program}\n{other}");
                compared += 1;
            }
        }
    }
    assert!(compared > 7000, "{compared}");
}

#[test]
fn a_program_holds_just_the_functions_that_it_uses() {
    let program = program("fn f(a: int) -> int; unused = isqrt(a); return lcm(a, 6) + gcd(a, 4)");
    let names =
        |program: &Program| program.helpers().functions().map(Function::name).collect::<Vec<_>>().join(" ");
    assert_eq!(names(&program), "isqrt gcd lcm");
    assert_eq!(names(&simplify(&program)), "gcd lcm");
    assert!(Operators::used_by(&program).has(Op::Rem));
}
