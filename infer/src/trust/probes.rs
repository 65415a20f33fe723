//! New inputs, made by changing those of the examples a little.

use exempla_core::lang::{Expr, Kind, Line, MAX_PARAMS, Op, Operand, Program, Scalar};
use exempla_core::random;
use exempla_core::task::Task;
use rand_core::SeedableRng;
use rand_xoshiro::SplitMix64;

use super::gaps::{Case, Gap};
use crate::Value;

/// The examples that probes start from.
const ORIGINALS: usize = 64;
/// They are the shortest of the first so many.
const CONSIDERED: usize = 4096;
/// A probe's array is no shorter than the examples', or than this.
const SHORT: usize = 4;
/// Fewer examples than this do not show the range of the inputs.
const FEW: usize = 6;
/// The probes that are like the examples, those a little beyond, and those in a sweep.
const MOST_PROBES: usize = 120;
const MOST_OUTER: usize = 60;
const LONGEST_SWEEP: i32 = 512;
/// Random probes meet the multiples of a smaller divisor than this often enough.
const LEAST_SWEPT: i32 = 24;
/// The numbers in all probes together, unless that leaves fewer than four.
const MOST_NUMBERS: usize = 20_000;

/// One list of numbers for each parameter.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Probe(pub [Vec<i32>; MAX_PARAMS]);

impl Probe {
    pub fn slices(&self) -> [&[i32]; MAX_PARAMS] {
        self.0.each_ref().map(Vec::as_slice)
    }
}

pub(super) struct Probes<'a> {
    task: Task<'a>,
    /// Shortest first.
    originals: Vec<usize>,
    /// Their inputs.
    inputs: Vec<[&'a [i32]; MAX_PARAMS]>,
    /// The inputs of the first examples, in order.
    known: Vec<[&'a [i32]; MAX_PARAMS]>,
    /// The cases that no example shows. A probe that shows one is not like the examples.
    pub uncovered: Vec<Gap>,
    /// The values of each parameter in the originals.
    ranges: [[i32; 2]; MAX_PARAMS],
    /// The shortest length of each parameter there.
    shortest: [usize; MAX_PARAMS],
    /// Pairs of numbers of which the first is always the smaller, as with a range's ends.
    ordered: Vec<[usize; 2]>,
    /// Values at which the answer's behaviour may change, and those at whose multiples it may.
    edges: Vec<i32>,
    divisors: Vec<i32>,
    /// Whether probes go a little beyond the examples.
    is_outer: bool,
    random: SplitMix64,
}

impl<'a> Probes<'a> {
    pub fn new(task: Task<'a>) -> Self {
        let mut originals: Vec<_> = (0..task.count().min(CONSIDERED)).collect();
        originals.sort_by_cached_key(|&index| size(task.example(index).inputs));
        originals.truncate(ORIGINALS);
        let originals_inputs: Vec<_> = originals.iter().map(|&index| task.example(index).inputs).collect();
        let inputs = || originals_inputs.iter();
        let ranges = std::array::from_fn(|param| extremes(inputs().flat_map(|inputs| inputs[param])));
        let shortest =
            std::array::from_fn(|param| inputs().map(|inputs| inputs[param].len()).min().unwrap_or(0));
        let numbers = || task.signature().positions(Kind::Number).map(usize::from);
        let pairs = numbers().flat_map(|low| numbers().map(move |high| [low, high]));
        let is_ordered =
            |&[low, high]: &[usize; 2]| low != high && inputs().all(|inputs| inputs[low] <= inputs[high]);
        let ordered = pairs.filter(is_ordered).collect();
        let is_uncovered = |gap: &Gap| !task.examples().any(|example| gap.shows_in(task, &example.inputs));
        let uncovered = Gap::all(task).filter(is_uncovered).collect();
        let (edges, divisors, random) = (Vec::new(), Vec::new(), SplitMix64::seed_from_u64(0));
        let mut known: Vec<_> = task.examples().take(CONSIDERED).map(|example| example.inputs).collect();
        known.sort_unstable();
        Self {
            task,
            originals,
            inputs: originals_inputs,
            known,
            uncovered,
            ranges,
            shortest,
            ordered,
            edges,
            divisors,
            is_outer: false,
            random,
        }
    }

    /// Makes probes likelier at `edges`, and at the multiples and sign bits that the constants of `answer` imply.
    pub fn aimed_at(self, answer: &Program, edges: &[i32]) -> Self {
        let divisor = |value: Expr| match (value.op, value.b) {
            (Op::Signed8, _) => Some(0x80),
            (Op::Signed16, _) => Some(0x8000),
            (op, Operand::Const(by)) if op.divides() => by.checked_abs(),
            (Op::Shr | Op::Ushr, Operand::Const(count @ 0..31)) => Some(1 << count),
            (Op::And | Op::Or, Operand::Const(mask)) => mask.max(!mask).checked_add(1),
            _ => None,
        };
        let divisors = answer.lines().iter().flat_map(Line::operations).filter_map(divisor);
        Self { edges: edges.to_vec(), divisors: divisors.filter(|&by| by > 2).collect(), ..self }
    }

    pub fn task(&self) -> Task<'a> {
        self.task
    }

    pub fn originals(&self) -> &[usize] {
        &self.originals
    }

    /// The inputs of an original. The numbers wrap around.
    pub fn original(&self, number: usize) -> Probe {
        Probe(self.inputs[number % self.inputs.len()].map(<[i32]>::to_vec))
    }

    /// New inputs that are like the examples', shortest first.
    pub fn usual(&mut self) -> Vec<Probe> {
        self.draw(MOST_PROBES)
    }

    /// Inputs that a few more examples from the same source might have held: a little larger, smaller or shorter.
    pub fn outer(&mut self) -> Vec<Probe> {
        self.is_outer = true;
        let probes = self.draw(MOST_OUTER);
        self.is_outer = false;
        probes
    }

    /// Two examples with a number counting up, so that a value worked out from it meets a multiple of each divisor.
    pub fn sweep(&self) -> Vec<Probe> {
        let swept = self.divisors.iter().filter(|by| (LEAST_SWEPT..=LONGEST_SWEEP).contains(by)).max();
        let mut probes = Vec::new();
        for original in [1, 2].map(|third| self.original(self.originals.len() * third / 3)) {
            let (Some(&count), Some(at)) = (swept, original.0[0].len().checked_sub(1)) else { continue };
            let [low, high] = self.range(0, at);
            for value in (low..=high).take((count as usize).min(MOST_NUMBERS / size(original.slices()))) {
                let mut probe = original.clone();
                probe.0[0][at] = value;
                probes.extend(self.keeps_order(&probe).then_some(probe));
            }
        }
        probes
    }

    fn draw(&mut self, count: usize) -> Vec<Probe> {
        let (mut probes, mut numbers, mut changed) =
            (Vec::with_capacity(count), 0, Probe(Default::default()));
        let params = self.task.signature().params().len();
        for number in 0..count {
            let mut probe = self.original(number);
            numbers += size(probe.slices());
            if numbers > MOST_NUMBERS && number >= 4 {
                break;
            }
            for _ in 0..=self.below(8) {
                changed.0[..params].clone_from_slice(&probe.0[..params]);
                self.change(&mut changed);
                if self.is_usual(&changed) {
                    std::mem::swap(&mut probe, &mut changed);
                }
            }
            probes.extend(self.is_new(&probe).then_some(probe));
        }
        probes.sort_by_cached_key(|probe| size(probe.slices()));
        probes
    }

    /// `probe` without one position of its arrays, in each way that leaves it new and like the examples.
    pub fn shorter(&self, probe: &Probe) -> impl Iterator<Item = Probe> {
        const LONGEST: usize = 256;
        let arrays = self.task.signature().positions(Kind::Array).map(usize::from);
        let places =
            arrays.flat_map(|param| (0..probe.0[param].len().min(LONGEST)).map(move |at| (param, at)));
        let without = |(param, at)| {
            let mut shorter = probe.clone();
            self.remove(&mut shorter, param, at);
            shorter
        };
        places.map(without).filter(|shorter| self.is_usual(shorter) && self.is_new(shorter))
    }

    pub fn values(&self, probe: Probe) -> Vec<Value<'static>> {
        let value = |(&kind, numbers): (&Kind, Vec<i32>)| {
            if kind == Kind::Array { numbers.into() } else { numbers[0].into() }
        };
        self.task.signature().params().iter().zip(probe.0).map(value).collect()
    }

    pub fn shows(&self, gap: Gap, probe: &Probe) -> bool {
        gap.shows_in(self.task, &probe.0)
    }

    fn is_usual(&self, probe: &Probe) -> bool {
        probe
            .0
            .iter()
            .zip(self.shortest)
            .all(|(values, shortest)| values.len() >= shortest.min(if self.is_outer { 1 } else { SHORT }))
            && self.is_well_formed(probe)
            && (self.task.count() < FEW || self.keeps_order(probe))
            && !self.uncovered.iter().any(|&gap| self.is_binding(gap) && self.shows(gap, probe))
    }

    /// Whether its text is UTF-8, so that a user can be asked about it.
    fn is_well_formed(&self, probe: &Probe) -> bool {
        let text = self.task.text();
        text == 0 || probe.0.iter().zip(0..).all(|(input, at)| text >> at & 1 == 0 || is_utf8(input))
    }

    /// Whether an output should be text, and is not UTF-8.
    pub fn is_ill_formed(&self, output: &[i32]) -> bool {
        self.task.gives_text() && !is_utf8(output)
    }

    fn keeps_order(&self, probe: &Probe) -> bool {
        self.ordered.iter().all(|&[low, high]| probe.0[low] <= probe.0[high])
    }

    /// Whether `probe` breaks a pattern that all the examples share.
    pub fn is_novel(&self, probe: &Probe) -> bool {
        !self.keeps_order(probe) || self.uncovered.iter().any(|&gap| self.shows(gap, probe))
    }

    /// A few examples are easily in order, or without repeats, by chance.
    fn is_binding(&self, gap: Gap) -> bool {
        match gap.case {
            Case::Zero | Case::Repeats if self.is_outer => false,
            Case::Unsorted | Case::Repeats => self.task.count() >= FEW,
            _ => true,
        }
    }

    fn is_new(&self, probe: &Probe) -> bool {
        self.known.binary_search(&probe.slices()).is_err()
    }

    fn below(&mut self, bound: usize) -> usize {
        random::below(&mut self.random, bound as u32) as usize
    }

    fn change(&mut self, probe: &mut Probe) {
        let signature = self.task.signature();
        let [param, other] = [(); 2].map(|()| self.below(signature.params().len()));
        let (donor, len) = (self.below(self.originals.len()), probe.0[param].len());
        let donor = self.inputs[donor][param];
        let bounds = [len, probe.0[other].len(), self.edges.len(), self.divisors.len(), 3];
        let [at, elsewhere, edge, divisor, beside] = bounds.map(|bound| self.below(bound));
        let beside = |value: i32| value.saturating_add(beside as i32 - 1);
        let [low, high] = self.range(param, at);
        let value = match self.below(9) {
            0 => return donor.clone_into(&mut probe.0[param]),
            _ if len == 0 => return,
            1 if signature.params()[param] == Kind::Array => return self.remove(probe, param, at),
            2 if len > 1 && !self.is_record(param) => return probe.0[param].swap(at, elsewhere % len),
            3 => probe.0[other].get(elsewhere).copied(),
            4 => self.edges.get(edge).copied().map(beside),
            5 => donor.get(at).copied(),
            6 => self
                .divisors
                .get(divisor)
                .map(|&by| beside((probe.0[param][at] / by * by).saturating_add(edge as i32 % 2 * (by / 2)))),
            7 if self.is_outer => Some(if elsewhere % 2 == edge % 2 { low } else { high }),
            _ => None,
        };
        let anywhere = random::between(&mut self.random, low, high);
        probe.0[param][at] = value.filter(|value| (low..=high).contains(value)).unwrap_or(anywhere);
    }

    /// Arrays of one length are records, whose positions each have their own values.
    fn is_record(&self, param: usize) -> bool {
        self.uncovered.contains(&Gap { param, case: Case::OtherLength })
    }

    /// The least and the greatest value that a probe may have in one place.
    fn range(&self, param: usize, at: usize) -> [i32; 2] {
        let count = self.task.count();
        let field = self.inputs.iter().filter_map(|inputs| inputs[param].get(at));
        let [low, high] =
            if count >= FEW && self.is_record(param) { extremes(field) } else { self.ranges[param] };
        let beyond = match () {
            () if self.task.text() >> param & 1 == 1 => 0,
            () if count < FEW => low.unsigned_abs().max(high.unsigned_abs()) / 2 + 1,
            // The gap that so many draws are likely to leave at an end, a few times over.
            () if self.is_outer => (high.abs_diff(low) / count as u32).saturating_mul(3).saturating_add(1),
            () => 0,
        };
        let numbers =
            self.task.declared()[param].map(Scalar::numbers).filter(|numbers| *numbers.end() <= 0xFFFF);
        let [least, most] =
            numbers.map_or([i32::MIN, i32::MAX], |numbers| [*numbers.start() as i32, *numbers.end() as i32]);
        let least = if low >= 0 { least.max(0) } else { least };
        [
            low.saturating_sub_unsigned(beyond).max(least.min(low)),
            high.saturating_add_unsigned(beyond).min(most.max(high)),
        ]
    }

    /// Arrays that are as long as each other stay so.
    fn remove(&self, probe: &mut Probe, param: usize, at: usize) {
        let len = probe.0[param].len();
        for array in self.task.signature().positions(Kind::Array).map(usize::from) {
            if probe.0[array].len() == len {
                probe.0[array].remove(at);
            }
        }
    }
}

fn is_utf8(text: &[i32]) -> bool {
    str::from_utf8(&text.iter().map(|&byte| byte as u8).collect::<Vec<_>>()).is_ok()
}

fn extremes<'a>(values: impl Iterator<Item = &'a i32>) -> [i32; 2] {
    values.fold([i32::MAX, i32::MIN], |[low, high], &value| [low.min(value), high.max(value)])
}

/// How many numbers `inputs` hold.
pub(super) fn size(inputs: [&[i32]; MAX_PARAMS]) -> usize {
    inputs.iter().map(|input| input.len()).sum()
}
