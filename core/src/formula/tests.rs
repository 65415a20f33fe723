use bytemuck::Zeroable;

use super::columns::{self, Columns};
use super::interval::Interval;
use super::random::Random;
use super::sample::Sample;
use super::tape::Tape;
use super::*;
use crate::Level;
use crate::arena::{Arena, Block};
use crate::resume::{Resumable, Status};

fn random_formula(random: &mut Random) -> Formula {
    let (mut formula, mut depth, length) = (Formula::zeroed(), 0, 1 + random.below(14));
    while formula.len() < length || depth > 1 {
        let value = random.pick([-2.0, -1.0, -0.5, 0.5, 1.0, 2.0, 3.0, 1.7]).unwrap();
        let number = Number { value, free: random.chance(0.3) };
        let leaves = [Node::Input(0), Node::Input(1), Node::Constant(number)];
        // Only positive numbers are raised to fitted powers.
        let exponent = if number.free { Number::free(value + 0.1) } else { number };
        let unary =
            [Node::Scale(number), Node::Power(exponent), Node::Call(random.pick(Function::ALL).unwrap())];
        let nodes = leaves.into_iter().chain(unary).chain([
            Node::Add,
            Node::Add,
            Node::Multiply,
            Node::Multiply,
            Node::Raise,
            if random.chance(0.5) { Node::Min } else { Node::Max },
        ]);
        let is_valid =
            |node: &Node| node.operands() <= depth && (formula.len() < length || node.operands() == 2);
        let node = random.pick(nodes.filter(is_valid)).unwrap();
        formula.push(node);
        depth = depth + 1 - node.operands();
    }
    formula
}

/// Whether every node is of a size that leaves the digits of the result alone. A search also raises
/// only positive numbers to a varying power, and neither a kink nor an edge has a slope.
fn is_tame(formula: &Formula, inputs: &[f64]) -> bool {
    let value = |at| formula.subtree(at).value(inputs);
    (0..formula.len()).all(|at| {
        (1e-4..1e3).contains(&value(at).abs())
            && (formula.node(at) != Node::Raise || value(formula.left(at)) > 0.0)
            && (!matches!(formula.node(at), Node::Call(Function::Asin | Function::Acos))
                || value(at - 1).abs() < 0.99)
            && (![Node::Min, Node::Max].contains(&formula.node(at))
                || (value(formula.left(at)) - value(at - 1)).abs() > 1e-4)
    })
}

#[test]
fn vector_functions_agree_with_libm() {
    let mut random = Random::new(1);
    let mut xs: Vec<_> = (0..4000).map(|_| random.sign() * random.magnitude(1e-9, 700.0)).collect();
    xs.extend([0.0, 1.0, -1.0, 800.0, -800.0, 9e5, 1.0 + 1e-12, f64::NAN]);
    let mut out = xs.clone();
    for function in Function::ALL {
        columns::call(Level::fallback(), &mut out, &xs, function);
        for (&x, &got) in xs.iter().zip(&out) {
            let wanted = function.of(x);
            let agrees = got == wanted
                || (got.is_nan() && wanted.is_nan())
                || (got - wanted).abs() <= 2e-15 * wanted.abs();
            assert!(agrees, "{function:?}({x}) is {wanted}, not {got}");
        }
    }
}

#[test]
fn simplifying_keeps_the_value_and_settles() {
    let (mut random, mut checked) = (Random::new(2), 0);
    for _ in 0..20_000 {
        let (formula, inputs) =
            (random_formula(&mut random), [random.between(-2.0, 2.0), random.between(0.1, 3.0)]);
        if let Some(simple) = formula.simplified().filter(|_| is_tame(&formula, &inputs)) {
            let (before, after) = (formula.value(&inputs), simple.value(&inputs));
            let nodes: Vec<_> = formula.nodes().collect();
            assert!(
                (before - after).abs() <= 1e-7 * (1.0 + before.abs()),
                "{before} became {after} at {inputs:?}: {nodes:?}"
            );
            assert_eq!(simple.simplified(), Some(simple), "{nodes:?}");
            checked += 1;
        }
    }
    assert!(checked > 10_000);
}

#[test]
fn the_tape_gives_values_and_derivatives() {
    let (mut random, mut memory, row) = (Random::new(3), vec![Block::ZERO; 1024], [0.7, 1.9]);
    let mut arena = Arena::new(&mut memory);
    let mut tape = Tape::new(Level::fallback(), MAX_NODES, 8, &mut arena).unwrap();
    let mut inputs = Columns::new(2, 8, &mut arena).unwrap();
    (0..2).for_each(|input| inputs[input].fill(row[input]));
    for formula in (0..5000).map(|_| random_formula(&mut random)).filter(|formula| is_tame(formula, &row)) {
        let value = tape.evaluate(&formula, &inputs)[0];
        assert!((value - formula.value(&row)).abs() < 1e-8);
        tape.differentiate(&formula, &[1.0; 8], |_| true);
        for at in (0..formula.len()).filter(|&at| formula.is_free(at)) {
            let [below, above] = [-1e-7, 1e-7].map(|step| {
                let mut moved = formula;
                moved.set(at, Number::free(formula.number(at).value + step));
                moved.value(&row)
            });
            let (mut slope, wanted) = ([0.0; 8], (above - below) / 2e-7);
            tape.sensitivity(&formula, at, &mut slope);
            assert!((slope[0] - wanted).abs() < 1e-4 * (1.0 + wanted.abs()), "{} is not {wanted}", slope[0]);
        }
    }
}

#[test]
fn an_overgrown_formula_is_refused() {
    let sine = Formula::input(0).call(Function::Sin);
    assert_eq!(
        (0..MAX_NODES).fold(sine, |formula, _| formula.call(Function::Cos)).plus(&sine).simplified(),
        None
    );
}

#[test]
fn intervals_hold_every_value() {
    let (mut random, mut bounded) = (Random::new(6), 0);
    for _ in 0..20_000 {
        let formula = random_formula(&mut random);
        let ranges = [(); 2].map(|()| {
            let low = random.between(-3.0, 4.0);
            Interval::between(low, low + random.magnitude(1e-6, 8.0))
        });
        let Some(bounds) = formula.enclosure(&|input| ranges[input]) else { continue };
        bounded += 1;
        for _ in 0..12 {
            let row = ranges.map(|Interval { low, high }| {
                random.between(2.0 * low - high, 2.0 * high - low).clamp(low, high)
            });
            let value = formula.value(&row);
            assert!(
                (bounds.low..=bounds.high).contains(&value),
                "{value} is outside {bounds:?}: {formula:?}"
            );
        }
    }
    assert!(bounded > 8000, "{bounded}");
}

#[test]
fn a_proof_finds_the_narrowest_spike() {
    let cells = [0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0];
    let mut memory = vec![Block::ZERO; 64];
    let sample =
        Sample::new(&Table::new(&cells, 1).unwrap(), 4, Level::fallback(), 0, &mut Arena::new(&mut memory))
            .unwrap();
    let sample = sample.weighted(Noise::Even, sample.all_weights(Noise::Even));
    let (x, fixed) = (Formula::input(0), Number::fixed);
    let spike = |floor| {
        x.shifted(fixed(-1.234)).power(fixed(2.0)).shifted(fixed(floor)).reciprocal().scaled(fixed(1e-14))
    };
    let proofs = [0.0, 1e-16, 1e-13].map(|floor| Domain::of(&sample, &x.plus(&spike(floor))).proof);
    assert_eq!(proofs, [Proof::None, Proof::None, Proof::Everywhere]);
}

#[test]
fn forms_are_read_as_written() {
    let names = |text| Form::parse(text, &["Volts", "a"]).map(|form| form.constants().collect::<Vec<_>>());
    assert_eq!(names("y = A * volts**2.5e-1 + e^(-k * a) / e - A * pi * x2"), Ok(vec!["A", "k", "e"]));
    assert_eq!(names("2 a"), Err(BadForm::Expected("an operator such as `*`", "a")));
    assert_eq!(names("b * (a + 1"), Err(BadForm::Ends("`)`")));
    assert_eq!(names("b(a + 1)"), Err(BadForm::UnknownFunction("b")));
    assert_eq!(names("b * x"), Err(BadForm::NoInput));
    assert_eq!(names("a / 0"), Err(BadForm::NotFinite));
    let (deep, long) = ("(".repeat(100_000), "a+".repeat(100) + "a");
    assert_eq!([names(&deep), names(&long)], [Err(BadForm::TooLarge), Err(BadForm::TooLarge)]);
}

fn thermistor(noise: f64) -> Vec<f64> {
    let mut random = Random::new(4);
    let ohms = (0..30).map(|step| 1500.0 + 1100.0 * f64::from(step));
    let celsius = |ohms: f64| 1.0 / (1.0 / 298.15 + (ohms / 1e4).ln() / 3950.0) - 273.15;
    ohms.flat_map(|ohms| [ohms, celsius(ohms) + noise * random.between(-1.0, 1.0)]).collect()
}

/// The best formula and the work after the steps `slices`, in memory that starts full of `litter`.
fn search(
    cells: &[f64],
    kib: usize,
    litter: u8,
    slices: impl IntoIterator<Item = u64>,
) -> (Formula, u64, Status) {
    let mut memory = vec![Block([litter; 64]); kib * 16];
    let table = Table::new(cells, 1).unwrap();
    let mut search =
        Search::new(&table, &Options::default(), Level::fallback(), &mut Arena::new(&mut memory)).unwrap();
    for slice in slices {
        search.step(slice);
        let best = *search.best();
        search.answer(&best);
    }
    (search.best().formula, search.work(), search.status())
}

#[test]
fn slicing_and_old_memory_change_nothing() {
    let cells = thermistor(0.2);
    for kib in [24, 40, 128, 2048] {
        let whole = search(&cells, kib, 0, [8_000_000]);
        assert_eq!(whole, search(&cells, kib, 0xFF, [200_000; 40]), "{kib} KiB");
    }
}

#[test]
fn a_calibration_curve_is_found_in_24_kib() {
    let (formula, _, status) = search(&thermistor(0.0), 24, 0xA5, [1_000_000_000]);
    assert_eq!(status, Status::Finished);
    assert!(
        (formula.value(&[100_000.0]) - (1.0 / (1.0 / 298.15 + 10f64.ln() / 3950.0) - 273.15)).abs() < 1e-6
    );
}

#[test]
fn any_memory_works_or_is_refused() {
    let cells: Vec<_> = (0..9 * 17 * 8).map(|cell| f64::from(cell * cell % 101)).collect();
    for inputs in [1, 8, 16] {
        let table = Table::new(&cells, inputs).unwrap();
        for blocks in (0..3000).step_by(37).chain((3000..60_000).step_by(1999)) {
            let (mut memory, options) = (vec![Block::ZERO; blocks], Options::default());
            let made = Search::new(&table, &options, Level::fallback(), &mut Arena::new(&mut memory))
                .map(|mut search| search.step(200_000));
            let is_promised = Search::rows_within(64 * blocks, &table, &options) > 0;
            assert_eq!(
                made,
                if is_promised { Ok(Status::Running) } else { Err(Error::OutOfMemory) },
                "{blocks} blocks"
            );
        }
    }
}

#[test]
fn bad_tables_are_named() {
    let fault = |cells: &[f64], inputs| Table::new(cells, inputs).unwrap_err();
    assert_eq!(fault(&[0.0; 36], 17), Error::Inputs(17));
    assert_eq!(fault(&[0.0; 5], 1), Error::RaggedRow);
    assert_eq!(fault(&[0.0; 2], 1), Error::TooFewRows);
    assert_eq!(fault(&[0.0, 1.0, f64::NAN, 2.0], 1), Error::Value { row: 2, column: 1 });
}
