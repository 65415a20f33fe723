//! Printed code compiles without warnings and computes the formula.

use std::f64::consts::PI;
use std::process::Command;

use exempla_core::emit::Target;
use exempla_core::formula::Function::{Abs, Acos, Asin, Atan, Cos, Exp, Log, Sin, Tan, Tanh};
use exempla_core::formula::{Formula, Labels, Number, Operator, Operators, Printer, Table};
use exempla_tests::{Ended, Folder, Random};

const ROW: [f64; 3] = [0.7, 1.9, 3.1];
const NAMES: [&str; 3] = ["Temp (°C) */", "double", "sin"];

/// Languages differ in the least of a number and one that is not, so every part is finite.
fn grow(random: &mut Random, depth: usize) -> Formula {
    loop {
        let formula = grow_any(random, depth);
        if formula.value(&ROW).is_finite() {
            return formula;
        }
    }
}

fn grow_any(random: &mut Random, depth: usize) -> Formula {
    let number = Number::fixed(random.pick(&[
        -2.0,
        -1.0,
        -0.5,
        0.5,
        1.5,
        2.0,
        3.0,
        1.0 / 3.0,
        1.0 / 47.0,
        0.25 / PI,
        -1.2045,
    ]));
    if depth == 0 {
        return if random.below(5) == 0 {
            Formula::constant(number)
        } else {
            Formula::input(random.below(3))
        };
    }
    let (first, other) = (grow(random, depth - 1), random.below(depth));
    match random.below(12) {
        0 => first.scaled(Number::fixed(3e-7)),
        1 => first.scaled(number),
        2 | 3 => first.power(number),
        4 => first.call(random.pick(&[Exp, Log, Sin, Cos, Tanh, Abs, Tan, Asin, Acos, Atan])),
        5 => first.raised(&grow(random, other)),
        6 | 7 => first.plus(&grow(random, other)),
        8 => first.min(&grow(random, other)),
        9 => first.max(&grow(random, other)),
        _ => first.times(&grow(random, other)),
    }
}

/// Whether rounding in another order leaves most digits of the value alone.
fn is_stable(formula: &Formula) -> bool {
    let (value, nudged) = (formula.value(&ROW), formula.value(&ROW.map(|input| input + 1e-13)));
    value.abs() < 1e6 && (value - nudged).abs() <= 1e-9 * value.abs()
}

/// Builds random formulas into one program with `main`, which wraps the calls that `call` writes.
fn check(
    target: Target,
    file: &str,
    call: impl Fn(usize, &str) -> String,
    main: impl Fn(&str) -> String,
    commands: &[&str],
) {
    let (mut random, folder) = (Random::new(11), Folder::default());
    let grown = std::iter::repeat_with(|| grow(&mut random, 4))
        .flat_map(|raw| [Some(raw), raw.simplified()])
        .flatten();
    let formulas: Vec<_> = grown.filter(is_stable).take(400).collect();
    let without_powers =
        Operator::ALL.iter().map(|&(operator, _)| operator).filter(|&operator| operator != Operator::Power);
    let operators = [Operators::ALL, Operators::ALL, without_powers.collect()];
    let printer = |index: usize| {
        Printer::new(
            Some(target),
            Labels { name: &format!("f{index}"), inputs: &NAMES },
            operators[index % 3],
        )
    };
    // The error that single precision is expected to have, for every other pair of formulas.
    let single_error = |index: usize| {
        let cells = [[ROW[0], ROW[1], ROW[2], formulas[index].value(&ROW)]; 2];
        let table = Table::new(cells.as_flattened(), ROW.len()).unwrap();
        let error = printer(index).errors_in_single_precision(&formulas[index], &table).rms;
        (target != Target::Python && index % 4 >= 2 && error.is_finite()).then_some(error)
    };
    let definition = |(index, formula): (usize, &Formula)| match single_error(index) {
        Some(_) => printer(index).in_single_precision().definition(formula).to_string(),
        None => printer(index).definition(formula).to_string(),
    };
    let call = |index| {
        let suffix = if single_error(index).is_some() && target != Target::Rust { "f" } else { "" };
        call(index, &ROW.map(|input| format!("{input}{suffix}")).join(", "))
    };
    let definitions: String = formulas.iter().enumerate().map(definition).collect();
    folder.file(file, definitions + &main(&(0..formulas.len()).map(call).collect::<String>()));
    let run = |line: &&str| {
        Ended::from(Command::new("sh").args(["-c", line]).current_dir(folder.path()).output().unwrap())
            .answer()
    };
    let printed: String = commands.iter().map(run).collect();
    assert_eq!(printed.lines().count(), formulas.len());
    let calls =
        |code: &str, name: &str| code.contains(&format!("{name}(")) || code.contains(&format!("{name}f("));
    let mut same_bits = 0;
    for (index, (line, formula)) in printed.lines().zip(&formulas).enumerate() {
        let (got, wanted) = (line.parse::<f64>().unwrap(), formula.value(&ROW));
        let (error, code) = ((got - wanted).abs(), definition((index, formula)));
        match single_error(index) {
            Some(expected) if (error - expected).abs() <= 1e-12 * wanted.abs() => same_bits += 1,
            // Libraries round their functions differently, but all agree on arithmetic and roots.
            Some(_)
                if ["exp", "log", "ln", "sin", "cos", "tan", "tanh", "pow"]
                    .iter()
                    .any(|name| calls(&code, name)) => {}
            expected => assert!(
                expected.is_none() && error <= 1e-7 * wanted.abs() + 1e-12,
                "{got} is not {wanted}: {code}"
            ),
        }
    }
    assert!(
        same_bits > 160 || target == Target::Python,
        "only {same_bits} single-precision errors were foreseen exactly"
    );
}

#[test]
fn c() {
    let call = |index, row: &str| format!("printf(\"%.17g\\n\", (double)f{index}({row}));\n");
    let main = |calls: &str| format!("#include <stdio.h>\nint main(void) {{ {calls} }}\n");
    check(
        Target::C,
        "main.c",
        call,
        main,
        &[
            "cc -std=c99 -pedantic -Wall -Wextra -Wdouble-promotion -Wconversion -Werror main.c -lm",
            "./a.out",
        ],
    );
}

#[test]
fn java() {
    let call = |index, row: &str| format!("System.out.println(0.0 + F{index}.f{index}({row}));\n");
    let main =
        |calls: &str| format!("class Main {{ public static void main(String[] arguments) {{ {calls} }} }}\n");
    check(Target::Java, "Main.java", call, main, &["javac -Xlint:all -Werror Main.java", "java -cp . Main"]);
}

#[test]
fn rust() {
    let call = |index, row: &str| format!("println!(\"{{}}\", f64::from(f{index}({row})));\n");
    check(
        Target::Rust,
        "main.rs",
        call,
        |calls| format!("fn main() {{ {calls} }}\n"),
        &["rustc -D warnings main.rs", "./main"],
    );
}

#[test]
fn python() {
    let call = |index, row: &str| format!("print(f{index}({row}))\n");
    check(Target::Python, "main.py", call, str::to_owned, &["python3 -W error main.py"]);
}
