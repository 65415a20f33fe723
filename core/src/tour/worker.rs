//! The jobs of a search, which any number of workers may do at once.

use bytemuck::{Pod, Zeroable};
use rand_core::SeedableRng;

use super::cycles::Cycles;
use super::improve::Improver;
use super::instance::Instance;
use super::kdtree::keep_least;
use super::population::Population;
use super::ring::{self, Piece, Ring};
use super::sample::Sampler;
use super::splice::{MAX_CUTS, Splice};
use super::{City, Error, Length, Random, below};
use crate::arena::{Arena, Block};
use crate::resume::Work;
use heapless::Vec;

/// How much work passes between two looks at the clock.
const POLL: Work = 200_000;
/// The most cycles in one exchange.
const WIDEST: usize = 5;
/// The exchanges tried before the best is made, of single cycles and of several.
const TRIALS: usize = 30;
const WIDE_TRIALS: usize = 8;
/// A job makes one more exchange for each so many cities, which spreads the cost of comparing tours.
const CITIES_PER_EXCHANGE: usize = 2000;

/// What a job is to do, and what came of it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct JobRecord {
    pub member: u32,
    /// The member to take edges from.
    pub donor: u32,
    pub seed: u64,
    /// The member's length. The job lowers it if it leaves a better tour.
    pub length: Length,
    pub work: Work,
}

/// What the jobs of a batch do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// Draw a tour from the model and improve it locally.
    Draw,
    /// Exchange one cycle at a time with a donor.
    Exchange,
    /// Exchange several neighbouring cycles at a time, since single ones have stopped helping.
    Widen,
}

/// One tour to draw or to improve. Its result depends on no other job of its batch.
#[derive(Debug)]
pub struct Job<'a> {
    pub(super) instance: &'a Instance<'a>,
    pub(super) population: &'a Population<'a>,
    pub(super) stage: Stage,
    pub(super) record: &'a mut JobRecord,
    /// Where the resulting tour goes.
    pub(super) cells: &'a mut [u32],
}

/// The scratch memory for doing jobs.
#[derive(Debug)]
pub struct Worker<'m> {
    sampler: Sampler<'m>,
    improver: Improver<'m>,
    cycles: Cycles<'m>,
    splice: Splice<'m>,
    best: &'m mut [Piece],
    scratch: &'m mut [City],
}

impl<'m> Worker<'m> {
    /// The memory that [`Worker::new`] takes.
    pub fn bytes_for(count: usize) -> usize {
        let per_city = Sampler::BYTES_PER_CITY
            + Improver::BYTES_PER_CITY
            + Cycles::BYTES_PER_CITY
            + Splice::BYTES_PER_CITY;
        let fixed = Splice::FIXED_BYTES + MAX_CUTS * size_of::<Piece>() + 20 * size_of::<Block>();
        count * (per_city + size_of::<City>()) + fixed
    }

    /// A worker for searches of `instance`.
    pub fn new(instance: &Instance, arena: &mut Arena<'m>) -> Result<Self, Error> {
        let count = instance.count();
        let mut assemble = || {
            Some(Self {
                sampler: Sampler::new(count, arena)?,
                improver: Improver::new(count, arena)?,
                cycles: Cycles::new(count, arena)?,
                splice: Splice::new(count, arena)?,
                best: arena.take(MAX_CUTS)?,
                scratch: arena.take(count)?,
            })
        };
        assemble().ok_or(Error::OutOfMemory)
    }

    /// Does a job, and gives its work. A long one tells `must_stop` its work now and then, and if so
    /// leaves what it has.
    pub fn run(&mut self, mut job: Job, must_stop: impl Fn(Work) -> bool) -> Work {
        self.begin(&mut job);
        self.finish(&mut job, must_stop);
        job.record.work
    }

    /// Does the part of a job that cannot be interrupted.
    pub(super) fn begin(&mut self, job: &mut Job) {
        let mut random = Random::seed_from_u64(job.record.seed);
        if job.stage != Stage::Draw {
            return self.exchange(job, &mut random);
        }
        let Job { instance, population, record, cells, .. } = job;
        let order = &mut cells[..instance.count()];
        record.work = self.sampler.draw(instance, population, order, &mut random);
        record.length = instance.length(order);
        self.improver.start(order);
        ring::index(cells);
    }

    /// Goes on with the job that this worker began last. True once it is done.
    pub(super) fn finish(&mut self, job: &mut Job, must_stop: impl Fn(Work) -> bool) -> bool {
        let Job { instance, record, cells, stage: Stage::Draw, .. } = job else { return true };
        let mut next_poll = record.work + POLL;
        while let Some((gain, work)) = self.improver.advance(instance, cells, self.scratch) {
            record.length -= gain;
            record.work += work;
            if record.work >= next_poll {
                if must_stop(record.work) {
                    return false;
                }
                next_poll = record.work + POLL;
            }
        }
        true
    }

    /// Makes the best of a few exchanges, several times over if the tour is long.
    fn exchange(&mut self, job: &mut Job, random: &mut Random) {
        let Job { instance, population, record, cells, stage } = job;
        let own = population.tour(record.member);
        record.work = self.cycles.compare(Ring::new(own), Ring::new(population.tour(record.donor)));
        cells.copy_from_slice(own);
        if *stage == Stage::Widen {
            while self.cycles.find(random).is_some() {}
        }
        for _ in 0..1 + instance.count() / CITIES_PER_EXCHANGE {
            let ring = Ring::new(cells);
            let (mut best_merit, mut gain, mut pieces) = (0.0, 0, 0);
            for _ in 0..if *stage == Stage::Widen { WIDE_TRIALS } else { TRIALS } {
                let Some(chosen) = self.choose(instance, *stage, random) else { break };
                let cycles = chosen.iter().map(|&(_, index)| self.cycles.get(index));
                if self.splice.exchange(instance, ring, cycles).is_some() {
                    let merit = population.merit(record.member, self.splice.gain, self.splice.changes(ring));
                    record.work += 30 * self.splice.pieces().len() as Work;
                    if merit > best_merit {
                        (best_merit, gain, pieces) = (merit, self.splice.gain, self.splice.pieces().len());
                        self.best[..pieces].copy_from_slice(self.splice.pieces());
                    }
                }
                record.work += self.splice.work;
            }
            if gain > 0 {
                record.work += ring::rearrange(cells, &self.best[..pieces], self.scratch) as Work / 2;
                record.length -= gain;
            }
        }
    }

    /// The cycles of the next trial: a new one, or the few that are nearest to a random city.
    fn choose(
        &mut self,
        instance: &Instance,
        stage: Stage,
        random: &mut Random,
    ) -> Option<Vec<(Length, usize), WIDEST>> {
        if stage == Stage::Exchange {
            return self.cycles.find(random).map(|index| Vec::from_array([(0, index)]));
        }
        let found = Some(self.cycles.found()).filter(|&found| found > 0)?;
        let cycle = self.cycles.get(below(random, found as u32) as usize);
        let centre = cycle[below(random, cycle.len() as u32) as usize];
        let mut chosen = Vec::new();
        for index in 0..found {
            let distances =
                self.cycles.get(index).iter().step_by(2).map(|&city| instance.distance(centre, city));
            keep_least(&mut chosen, (distances.min()?, index));
        }
        chosen.truncate(2 + below(random, WIDEST as u32 - 1) as usize);
        Some(chosen)
    }
}
