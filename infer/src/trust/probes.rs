//! New inputs, made by changing those of the examples a little.

use exempla_core::lang::{Kind, MAX_PARAMS};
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
const MOST_PROBES: usize = 160;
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
    /// The cases that no example shows. A probe that shows one is not like the examples.
    pub uncovered: Vec<Gap>,
    /// The values of each parameter in the originals.
    ranges: [[i32; 2]; MAX_PARAMS],
    /// The shortest length of each parameter there.
    shortest: [usize; MAX_PARAMS],
    /// Pairs of numbers of which the first is always the smaller, as with a range's ends.
    ordered: Vec<[usize; 2]>,
    random: SplitMix64,
}

impl<'a> Probes<'a> {
    pub fn new(task: Task<'a>) -> Self {
        let mut originals: Vec<_> = (0..task.count().min(CONSIDERED)).collect();
        originals.sort_by_cached_key(|&index| size(task.example(index).inputs));
        originals.truncate(ORIGINALS);
        let ranges = std::array::from_fn(|param| {
            extremes(originals.iter().flat_map(|&index| task.example(index).inputs[param]))
        });
        let inputs = || originals.iter().map(|&index| task.example(index).inputs);
        let shortest =
            std::array::from_fn(|param| inputs().map(|inputs| inputs[param].len()).min().unwrap_or(0));
        let numbers = || task.signature().positions(Kind::Number).map(usize::from);
        let pairs = numbers().flat_map(|low| numbers().map(move |high| [low, high]));
        let is_ordered =
            |&[low, high]: &[usize; 2]| low != high && inputs().all(|inputs| inputs[low] <= inputs[high]);
        let ordered = pairs.filter(is_ordered).collect();
        let is_uncovered = |gap: &Gap| !task.examples().any(|example| gap.shows_in(task, example.inputs));
        let uncovered = Gap::all(task).filter(is_uncovered).collect();
        Self { task, originals, uncovered, ranges, shortest, ordered, random: SplitMix64::seed_from_u64(0) }
    }

    pub fn originals(&self) -> &[usize] {
        &self.originals
    }

    /// The inputs of an original. The numbers wrap around.
    pub fn original(&self, number: usize) -> Probe {
        Probe(self.task.example(self.originals[number % self.originals.len()]).inputs.map(<[i32]>::to_vec))
    }

    /// New inputs that are like the examples', shortest first. Many hold one of the `edges`, or a value beside it.
    pub fn usual(&mut self, edges: &[i32]) -> Vec<Probe> {
        let (mut probes, mut numbers) = (Vec::new(), 0);
        for number in 0..MOST_PROBES {
            let mut probe = self.original(number);
            numbers += size(probe.slices());
            if numbers > MOST_NUMBERS && number >= 4 {
                break;
            }
            for _ in 0..=self.below(8) {
                let mut changed = probe.clone();
                self.change(&mut changed, edges);
                probe = if self.is_usual(&changed) { changed } else { probe };
            }
            probes.extend(self.is_new(&probe).then_some(probe));
        }
        probes.sort_by_key(|probe| size(probe.slices()));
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
        gap.shows_in(self.task, probe.slices())
    }

    fn is_usual(&self, probe: &Probe) -> bool {
        probe.0.iter().zip(self.shortest).all(|(values, shortest)| values.len() >= shortest.min(SHORT))
            && (self.task.count() < FEW || self.keeps_order(probe))
            && !self.uncovered.iter().any(|&gap| self.is_binding(gap) && self.shows(gap, probe))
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
        self.task.count() >= FEW || !matches!(gap.case, Case::Unsorted | Case::Repeats)
    }

    fn is_new(&self, probe: &Probe) -> bool {
        self.task.examples().take(CONSIDERED).all(|example| example.inputs != probe.slices())
    }

    fn below(&mut self, bound: usize) -> usize {
        random::below(&mut self.random, bound as u32) as usize
    }

    fn change(&mut self, probe: &mut Probe, edges: &[i32]) {
        let signature = self.task.signature();
        let [param, other] = [(); 2].map(|()| self.below(signature.params().len()));
        let (donor, len) = (self.below(self.originals.len()), probe.0[param].len());
        let donor = self.task.example(self.originals[donor]).inputs[param];
        let [at, elsewhere, edge] = [len, probe.0[other].len(), edges.len()].map(|bound| self.below(bound));
        let [low, high] = self.range(param, at);
        let value = match self.below(8) {
            0 => return donor.clone_into(&mut probe.0[param]),
            _ if len == 0 => return,
            1 if signature.params()[param] == Kind::Array => return self.remove(probe, param, at),
            2 if len > 1 && !self.is_record(param) => return probe.0[param].swap(at, elsewhere % len),
            3 => probe.0[other].get(elsewhere).copied(),
            4 => edges.get(edge).copied().map(|edge| edge.saturating_add(self.below(3) as i32 - 1)),
            5 => donor.get(at).copied(),
            _ => None,
        };
        let anywhere = random::between(&mut self.random, low, high);
        probe.0[param][at] = value.filter(|value| (low..=high).contains(value)).unwrap_or(anywhere);
    }

    /// Arrays of one length are records, whose positions each have their own values.
    fn is_record(&self, param: usize) -> bool {
        self.uncovered.contains(&Gap { param, case: Case::OtherLength })
    }

    /// The least and the greatest value that the originals have in one place.
    fn range(&self, param: usize, at: usize) -> [i32; 2] {
        let [low, high] = self.ranges[param];
        if self.task.count() < FEW {
            return [
                low.saturating_sub(low.saturating_abs() / 2),
                high.saturating_add(high.saturating_abs() / 2 + 1),
            ];
        }
        if !self.is_record(param) {
            return [low, high];
        }
        extremes(self.originals.iter().filter_map(|&index| self.task.example(index).inputs[param].get(at)))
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

fn extremes<'a>(values: impl Iterator<Item = &'a i32>) -> [i32; 2] {
    values.fold([i32::MAX, i32::MIN], |[low, high], &value| [low.min(value), high.max(value)])
}

/// How many numbers `inputs` hold.
pub(super) fn size(inputs: [&[i32]; MAX_PARAMS]) -> usize {
    inputs.iter().map(|input| input.len()).sum()
}
