//! Example inputs as varied as users', and the tasks that programs make of them.

use std::ops::RangeInclusive;

use exempla_core::lang::{Interpreter, Kind, Line, Op, Operand, Program, Returns, Signature};
use exempla_core::task::Task;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::random::Rng;

/// People try their functions on inputs that take fewer steps than this.
const FUEL: u64 = 3000;
/// Only bit patterns grow larger than this on purpose.
const LARGEST_QUANTITY: u32 = 1 << 29;
const STYLES_TRIED: usize = 10;

type Range = RangeInclusive<i32>;

#[rustfmt::skip]
const QUANTITIES: &[Range] = &[
    -4..=4, -8..=8, -10..=10, -20..=20, -20..=20, -30..=30, -50..=50, -50..=50, -100..=100, -1000..=1000,
    -5..=15, 0..=1, 0..=4, 0..=9, 1..=9, 1..=30, 0..=99, 0..=99, 0..=255, 1..=12, 0..=1023, -2048..=2047,
    400..=600,
];
const PATTERNS: &[Range] =
    &[0..=255, 0..=255, 0..=255, 0..=255, 0..=255, 32..=126, 97..=122, 0..=1, 0..=15, 0..=65535];
const LENGTHS: &[Range] = &[1..=8, 4..=8, 4..=8, 3..=10, 4..=10, 5..=10, 2..=5, 6..=6, 8..=8, 0..=20];

/// How one number parameter is chosen.
#[derive(Clone, Debug)]
enum Number {
    Within(Range),
    /// Like the arrays' elements.
    Alike,
    /// Usually an element of the first array.
    Member,
    /// An index into the first array.
    Index,
    /// Of any bit width up to this.
    Width(u32),
}

use Number::{Alike, Index, Member, Width, Within};

const BESIDE_ARRAYS: &[Number] = &[
    Within(1..=4),
    Within(1..=9),
    Within(-5..=5),
    Within(-9..=9),
    Within(2..=20),
    Within(5..=60),
    Alike,
    Alike,
    Member,
    Member,
    Index,
    Index,
];
const ALONE: &[Number] = &[
    Within(0..=8),
    Within(0..=16),
    Within(1..=30),
    Within(1..=100),
    Within(0..=500),
    Within(-50..=50),
    Within(1..=12),
    Within(2..=60),
    Within(0..=4095),
    Alike,
    Alike,
    Width(12),
    Width(20),
];
const AS_BITS: &[Number] = &[
    Within(0..=8),
    Within(1..=16),
    Within(i32::MIN..=i32::MAX),
    Within(0..=255),
    Within(0..=255),
    Within(0..=65535),
    Width(16),
    Width(30),
];

/// One way of choosing inputs.
#[derive(Clone, Debug)]
pub struct Style {
    values: Range,
    lengths: Range,
    /// Whether later arrays are as long as the first.
    twins: bool,
    numbers: Vec<Number>,
    bits: bool,
}

impl Style {
    /// A style for a function that works on bit patterns, or on quantities.
    pub fn new(signature: Signature, bits: bool, rng: &mut Rng) -> Self {
        fn pick<T: Clone>(options: &[T], rng: &mut Rng) -> T {
            options[rng.random_range(0..options.len())].clone()
        }
        let has_array = signature.params().contains(&Kind::Array);
        let numbers = if bits {
            AS_BITS
        } else if has_array {
            BESIDE_ARRAYS
        } else {
            ALONE
        };
        Self {
            values: pick(if bits || rng.random_bool(0.04) { PATTERNS } else { QUANTITIES }, rng),
            lengths: pick(LENGTHS, rng),
            twins: rng.random_bool(0.7),
            numbers: signature.params().iter().map(|_| pick(numbers, rng)).collect(),
            bits,
        }
    }

    /// One slice for each parameter.
    pub fn inputs(&self, signature: Signature, rng: &mut Rng) -> Vec<Vec<i32>> {
        let mut inputs = vec![Vec::new(); signature.params().len()];
        let mut first: Option<Vec<i32>> = None;
        for at in signature.positions(Kind::Array) {
            let array = self.array(first.as_deref(), rng);
            first.get_or_insert_with(|| array.clone());
            inputs[usize::from(at)] = array;
        }
        let first = first.unwrap_or_default();
        for at in signature.positions(Kind::Number).map(usize::from) {
            inputs[at] = vec![match &self.numbers[at] {
                Within(range) => rng.random_range(range.clone()),
                Alike => rng.random_range(self.values.clone()),
                Member => first.choose(rng).unwrap_or(&0) + i32::from(rng.random_bool(0.2)),
                Index => rng.random_range(0..first.len().max(1)) as i32,
                &Width(most) => (rng.random::<u32>() >> (32 - rng.random_range(2..=most))) as i32,
            }];
        }
        inputs
    }

    fn array(&self, first: Option<&[i32]>, rng: &mut Rng) -> Vec<i32> {
        let twin = first.filter(|_| self.twins);
        let len = twin.map_or_else(|| rng.random_range(self.lengths.clone()) as usize, <[i32]>::len);
        let mut array: Vec<_> = (0..len).map(|_| rng.random_range(self.values.clone())).collect();
        // People include the cases that tell functions apart: repeats, one sign, order and symmetry.
        match (rng.random_range(0..20), twin) {
            (..8, Some(twin)) => {
                (0..len).filter(|_| rng.random_bool(0.4)).for_each(|at| array[at] = twin[at])
            }
            (..3, None) => (3..len).for_each(|at| array[at] = array[rng.random_range(0..3)]),
            (8, _) => array.iter_mut().for_each(|value| *value = value.abs()),
            (9, _) => array.sort_unstable(),
            (10, _) if rng.random_bool(0.5) => (0..len / 2).for_each(|at| array[at] = array[len - 1 - at]),
            _ => {}
        }
        array
    }
}

/// Owned examples of one function.
#[derive(Clone, Debug)]
pub struct Examples {
    signature: Signature,
    values: Vec<i32>,
    ends: Vec<u32>,
    style: Style,
}

impl Examples {
    /// Examples that a person might give for `program`, unless none were found that show it off.
    pub fn draw(program: &Program, rng: &mut Rng) -> Option<Self> {
        let signature = program.signature();
        let counts: &[usize] =
            if signature.returns == Returns::YesNo { &[12, 24, 32] } else { &[4, 5, 6, 10, 10, 10, 12] };
        // Bit tricks are also played on small quantities, and arithmetic on bytes.
        let (&count, bits) = (counts.choose(rng)?, works_on_bits(program) != rng.random_bool(0.06));
        (0..STYLES_TRIED).find_map(|_| Self::in_style(program, Style::new(signature, bits, rng), count, rng))
    }

    /// Whether two programs agree on fresh inputs like these, wherever the first is not strained.
    pub fn agree(&self, meant: &Program, other: &Program, rng: &mut Rng) -> bool {
        (0..40).map(|_| self.style.inputs(self.signature, rng)).all(|inputs| match run(meant, &inputs) {
            Some((output, false)) => run(other, &inputs).is_some_and(|ours| ours.0 == output),
            _ => true,
        })
    }

    /// The examples as a search takes them.
    pub fn task(&self) -> Task<'_> {
        Task::new(self.signature, &self.values, &self.ends).expect("the examples came from a program")
    }

    fn in_style(program: &Program, style: Style, count: usize, rng: &mut Rng) -> Option<Self> {
        let signature = program.signature();
        let most_alike = if signature.returns == Returns::YesNo { count * 2 / 3 } else { count / 4 + 1 };
        let mut examples = Self { signature, values: Vec::new(), ends: Vec::new(), style };
        let (mut outputs, mut refused) = (Vec::new(), 0);
        while outputs.len() < count {
            let inputs = examples.style.inputs(signature, rng);
            let is_modest = |value: &i32| examples.style.bits || value.unsigned_abs() < LARGEST_QUANTITY;
            match run(program, &inputs) {
                Some((output, false)) if output.iter().all(is_modest) => {
                    if outputs.iter().filter(|&seen| *seen == output).count() >= most_alike {
                        refused += 1;
                    } else {
                        for field in inputs.iter().chain([&output]) {
                            examples.values.extend(field);
                            examples.ends.push(examples.values.len() as u32);
                        }
                        outputs.push(output);
                    }
                }
                _ => refused += 4,
            }
            if refused > 12 + 4 * outputs.len() {
                return None;
            }
        }
        Some(examples)
    }
}

/// A program's output and whether it was strained, unless it ran for long.
pub fn run(program: &Program, inputs: &[Vec<i32>]) -> Option<(Vec<i32>, bool)> {
    let mut space = [0; 256];
    let mut interpreter = Interpreter::new(&mut space);
    interpreter.fuel = FUEL;
    let inputs: Vec<_> = inputs.iter().map(Vec::as_slice).collect();
    interpreter.run(program, &inputs).ok().map(|outcome| (outcome.value.to_vec(), outcome.strained))
}

/// Parity and halving are arithmetic, although they are spelled with `&` and `>>`.
fn works_on_bits(program: &Program) -> bool {
    program.lines().iter().any(|line| match line {
        Line::Assign { value, .. } | Line::If(value) => match value.op {
            Op::And | Op::Shr | Op::Ushr => value.b != Operand::Const(1),
            op => matches!(op, Op::Or | Op::Xor | Op::Shl | Op::Not | Op::Signed8 | Op::Signed16),
        },
        _ => false,
    })
}
