//! The price of a finished program.

use exempla_core::lang::{Interpreter, Library, Program, Scalar, text};
use exempla_core::prior::{BadTables, Price, Prior, Tables};
use exempla_core::task::Task;
use exempla_infer::{Digits, Examples};

const FILE: &[u8] = include_bytes!("../../../core/src/prior/tables.bin");
const PAIRS: &str = "3, 9 -> 0\n40, 2 -> 0\n17, 60 -> 0";
const LISTS: &str = "[3, 0, 4] -> []\n[1, 2] -> []";

fn program(source: &str) -> Program {
    text::parse(&format!("exempla program 2\nfn f{}\nend program", source.replace(';', "\n"))).unwrap().0
}

fn examples(lines: &str) -> Examples {
    let mut examples = Examples::default();
    examples.push_lines(lines, Digits::Usual).unwrap();
    examples
}

fn prior(task: Task<'_>) -> Prior<'_> {
    Prior::new(Tables::SHIPPED, task, Library::STANDARD, &[])
}

fn price(lines: &str, source: &str) -> Price {
    prior(examples(lines).task().unwrap()).price(&program(source), &mut [0; 256])
}

fn of_pair(body: &str) -> Price {
    price(PAIRS, &format!("(a: int, b: int) -> int; {body}"))
}

#[test]
fn what_people_write_beats_what_merely_fits() {
    let of_number = |lines, value| price(lines, &format!("(n: int) -> int; return {value}"));
    for lines in ["3 -> 1\n20 -> 3\n90 -> 12", "3 -> 1\n190 -> 24"] {
        assert!(of_number(lines, "(n + 7) / 8") < of_number(lines, "(n >> 3) + 1"));
        assert!(of_number(lines, "n * 2") < of_number(lines, "n * 2 & 65535"));
    }
    let of_update = |update| {
        price(
            LISTS,
            &format!(
                "(xs: [int]) -> [int]; for i in 0..len(xs); x = xs[i]; sum = {update}; push(out, sum); end"
            ),
        )
    };
    assert!(of_update("x == 0 ? 0 : sum + x") < of_update("min(100 * x, sum + x)"));
}

#[test]
fn spelling_does_not_change_the_price() {
    assert_eq!(of_pair("return (a + 5) * b"), of_pair("t = 5 + a; u = t; return b * u"));
    assert_eq!(of_pair("return a % 7 < b"), of_pair("return b > a % 7"));
}

#[test]
fn a_value_used_twice_is_paid_once() {
    let named = of_pair("t = a * 37 + b; return t * t");
    assert_eq!(named, of_pair("return (a * 37 + b) * (a * 37 + b)"));
    assert!(named + Price::of_bits(10) < of_pair("return (a * 37 + b) * (a * 53 + b)"));
}

#[test]
fn a_library_function_costs_as_a_call() {
    let (pairs, call) = (examples(PAIRS), program("(a: int, b: int) -> int; return lcm(a, b)"));
    let task = pairs.task().unwrap();
    let unknown = Prior::new(Tables::SHIPPED, task, Library::EMPTY, &[]);
    assert!(prior(task).price_of_text(&call) + Price::of_bits(40) < unknown.price_of_text(&call));
}

#[test]
fn overflow_and_zero_divisors_count_within_the_evident_or_declared_range() {
    let is_unsafe = |lines, declared, value| {
        let (examples, program) =
            (examples(lines), program(&format!("(a: int, b: int) -> int; return {value}")));
        let task = examples.task().unwrap().with_declared([declared; _]);
        prior(task).hazards(&program, &mut Interpreter::new(&mut [])).is_unsafe
    };
    assert!(is_unsafe("2000000000, 5 -> 0\n7, 1900000000 -> 0", None, "(a + b) / 2"));
    assert!(is_unsafe("9, -3 -> 0\n8, 4 -> 0", None, "a / b"));
    for value in ["a * b / 3", "a / b"] {
        assert!(!is_unsafe(PAIRS, None, value) && is_unsafe(PAIRS, Some(Scalar::U16), value));
    }
    // A hash wraps on its examples too.
    assert!(!is_unsafe(PAIRS, None, "a * 0x9E3779B1 + b"));
}

#[test]
fn only_a_whole_file_of_this_version_loads() {
    assert_eq!(Tables::load(FILE), Ok(Tables::SHIPPED));
    assert!((0..FILE.len()).step_by(97).all(|len| Tables::load(&FILE[..len]).is_err()));
    let changed = |at: usize| {
        let mut file = FILE.to_vec();
        file[at] ^= 0x40;
        Tables::load(&file).err()
    };
    assert_eq!(
        [0, 4, 99].map(changed),
        [BadTables::Other, BadTables::Version(0x41), BadTables::Damaged].map(Some)
    );
}
