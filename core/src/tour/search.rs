//! The default search: rounds of growing populations, in batches of independent jobs.

use rand_core::{Rng, SeedableRng};

use super::population::{CHAMPION, Population};
use super::ring::Ring;
use super::worker::{Job, JobRecord, Stage, Worker};
use super::{City, Error, Instance, Length, Random, below};
use crate::arena::{Arena, Block};
use crate::em::rank_weight;
use crate::resume::{Meter, Resumable, Status, Work};

/// The population of the first round, and the least that works.
const FIRST_SIZE: usize = 8;
const LARGEST_SIZE: usize = 1024;
/// Tours drawn between two updates of the model.
const DRAWS: usize = 16;
/// The search gives up after this many members in rounds that brought nothing.
const PATIENCE: usize = 2048;
/// The further members that must agree on a path, or with one-way distances. Local improvement has fewer
/// moves there, so small rounds agree on a longer tour more often.
const REDUCED_SUPPORT: usize = 96;
/// A stage ends after this many generations in which no member improved.
const IDLE_GENERATIONS: usize = 2;
/// Without exchanges: how many tours of a generation teach the model, and what it keeps of the others.
const ELITE: usize = 4;
const RETENTION: f32 = 0.8;

/// What the model of the improved tours is used for. With neither use, EM is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Learning {
    /// New tours are drawn from it.
    pub drawing: bool,
    /// Exchanges are chosen by their cost to its entropy.
    pub choosing: bool,
}

/// The settings of a [`Search`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether tours exchange edges. If not, each generation is drawn anew from a model of the last
    /// ones, weighted by rank.
    pub exchange: bool,
    /// What the model is used for.
    pub learning: Learning,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { exchange: true, learning: Learning { drawing: true, choosing: false }, seed: 0 }
    }
}

/// One population's life.
#[derive(Clone, Copy, Debug)]
struct Round {
    size: usize,
    drawn: usize,
    stage: Stage,
    /// Batches since any member improved.
    idle: usize,
    shortest: Length,
}

impl Round {
    fn new(size: usize) -> Self {
        Self { size, drawn: 0, stage: Stage::Draw, idle: 0, shortest: Length::MAX }
    }
}

/// What the finished rounds say about the champion.
#[derive(Clone, Copy, Debug, Default)]
struct Verdict {
    length: Option<Length>,
    /// The rounds that reached that length on their own, and their members.
    agreeing: usize,
    support: usize,
    /// The members of all rounds since it was found.
    fruitless: usize,
}

/// A search for a short tour.
///
/// Either [step](Resumable::step) it, or do the jobs of each [batch](Search::batch) on any number of
/// workers and then [merge](Search::merge) them. The tours are the same.
#[derive(Debug)]
pub struct Search<'m> {
    instance: Instance<'m>,
    options: Options,
    population: Population<'m>,
    worker: Worker<'m>,
    records: &'m mut [JobRecord],
    /// The jobs' tours, one after another.
    results: &'m mut [u32],
    jobs: usize,
    jobs_done: usize,
    round: Round,
    verdict: Verdict,
    status: Status,
    random: Random,
    work: Work,
    meter: Meter,
}

impl<'m> Search<'m> {
    /// The least memory that a search of `count` cities needs, and the most it can use.
    pub fn bytes_for(count: usize) -> core::ops::RangeInclusive<usize> {
        Self::bytes_with(count, FIRST_SIZE)..=Self::bytes_with(count, LARGEST_SIZE)
    }

    fn bytes_with(count: usize, size: usize) -> usize {
        let jobs = (size + 1) * (size_of::<JobRecord>() + 2 * count * size_of::<u32>());
        Worker::bytes_for(count) + Population::bytes_for(count, size + 1) + jobs + 6 * size_of::<Block>()
    }

    /// Sets up a search in what is left of `arena`, which it touches only as its populations grow.
    pub fn new(instance: Instance<'m>, options: Options, arena: &mut Arena<'m>) -> Result<Self, Error> {
        let count = instance.count();
        let fits = |&size: &usize| Self::bytes_with(count, size) <= arena.bytes_left();
        let members = 1 + (FIRST_SIZE..=LARGEST_SIZE).rfind(fits).ok_or(Error::OutOfMemory)?;
        let mut search = Self {
            instance,
            options,
            population: Population::new(&instance, members, options.learning, arena)?,
            worker: Worker::new(&instance, arena)?,
            records: arena.take(members).ok_or(Error::OutOfMemory)?,
            results: arena.take(members * 2 * count).ok_or(Error::OutOfMemory)?,
            jobs: 0,
            jobs_done: 0,
            round: Round::new(FIRST_SIZE),
            verdict: Verdict::default(),
            status: if count <= 3 { Status::Finished } else { Status::Running },
            random: Random::seed_from_u64(options.seed),
            work: instance.work,
            meter: Meter::default(),
        };
        search.meter.spend(instance.work);
        search.plan();
        Ok(search)
    }

    /// Writes the shortest tour so far to `order`, which has a slot for each of the problem's own cities.
    pub fn write_tour(&self, order: &mut [City]) {
        self.instance.write_tour(Ring::new(self.shortest().1), order);
    }

    /// The length of that tour, counting nothing between cities at one place.
    pub fn length(&self) -> Length {
        self.shortest().0
    }

    /// The champion, unless a job that is not merged yet has done better.
    fn shortest(&self) -> (Length, &[u32]) {
        let lengths = self.records[..self.jobs].iter().map(|record| record.length);
        let champion = (self.population.length(CHAMPION), self.population.tour(CHAMPION));
        let results = lengths.zip(self.results.chunks(2 * self.instance.count()));
        results.fold(champion, |best, other| if other.0 < best.0 { other } else { best })
    }

    /// The work of preparing the instance and of all jobs.
    pub fn work(&self) -> Work {
        self.work + self.records[..self.jobs].iter().map(|record| record.work).sum::<Work>()
    }

    /// Whether more batches can change the tour.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The search's own worker, and the jobs to do before the next merge.
    pub fn batch(&mut self) -> (&mut Worker<'m>, impl ExactSizeIterator<Item = Job<'_>> + Send) {
        let (instance, population, stage) = (&self.instance, &self.population, self.round.stage);
        let slots = self.records[..self.jobs].iter_mut().zip(self.results.chunks_mut(2 * instance.count()));
        (
            &mut self.worker,
            slots.map(move |(record, cells)| Job { instance, population, stage, record, cells }),
        )
    }

    /// Takes in the batch's results in a fixed order, and plans the next batch. A job that was left
    /// undone changes nothing.
    ///
    /// The first job that takes the work past `budget` is dropped with all after it, however far they
    /// got, so the result does not depend on the number of workers. The batch's first job always counts.
    pub fn merge(&mut self, budget: Work) {
        if self.status == Status::Finished {
            return;
        }
        let mut work = self.work;
        let dropped = self.records[..self.jobs].iter().enumerate().position(|(index, record)| {
            work += record.work;
            index > 0 && work > budget
        });
        self.jobs = dropped.unwrap_or(self.jobs);
        self.round.idle += 1;
        if !self.options.exchange {
            self.population.vacate(RETENTION);
        }
        let records = &self.records[..self.jobs];
        for (record, cells) in records.iter().zip(self.results.chunks(2 * self.instance.count())) {
            self.work += record.work;
            if record.length < self.population.length(record.member) {
                let rank = || records.iter().filter(|other| other.length < record.length).count();
                let weight =
                    if self.options.exchange { 1.0 } else { DRAWS as f32 * rank_weight(rank(), ELITE) };
                self.work += self.population.replace(record.member, cells, record.length, weight);
                if record.member != CHAMPION && (self.options.exchange || record.length < self.round.shortest)
                {
                    (self.round.idle, self.round.shortest) = (0, self.round.shortest.min(record.length));
                }
            }
        }
        if dropped.is_some() {
            self.work = self.work.max(budget);
        }
        // An unfinished batch is no evidence that the round is over.
        if self.work < budget {
            self.advance_round();
        }
        self.plan();
    }

    /// Whether no tour has been drawn yet. The first is drawn even without credit, as there must be an answer.
    fn is_untried(&self) -> bool {
        self.work() == self.instance.work
    }

    fn advance_round(&mut self) {
        let round = &mut self.round;
        match round.stage {
            Stage::Draw if self.options.exchange => {
                round.drawn += self.jobs;
                if round.drawn == round.size {
                    round.stage = Stage::Exchange;
                }
            }
            Stage::Draw if round.idle >= round.size => self.end_round(),
            Stage::Exchange if round.idle >= IDLE_GENERATIONS => round.stage = Stage::Widen,
            Stage::Widen if round.idle == 0 => round.stage = Stage::Exchange,
            Stage::Widen if round.idle >= 2 * IDLE_GENERATIONS => self.end_round(),
            _ => {}
        }
    }

    /// Stops if independent rounds agree on the champion; otherwise starts a larger round.
    fn end_round(&mut self) {
        let (Round { size, shortest, .. }, length) = (self.round, self.length());
        let verdict = &mut self.verdict;
        if verdict.length == Some(length) {
            verdict.fruitless += size;
        } else {
            *verdict = Verdict { length: Some(length), ..Verdict::default() };
        }
        if shortest == length {
            (verdict.agreeing, verdict.support) = (verdict.agreeing + 1, verdict.support + size);
        }
        let further = if self.instance.is_reduced() { REDUCED_SUPPORT } else { 0 };
        // Small rounds can agree on a longer tour, so more cities take more members.
        let needed = FIRST_SIZE + self.instance.count() / 3 + further;
        let is_confirmed = verdict.agreeing >= 2 && verdict.support >= needed;
        if is_confirmed || verdict.fruitless >= PATIENCE {
            self.status = Status::Finished;
        } else {
            self.population.vacate(0.0);
            self.work += 8 * self.instance.count() as Work;
            self.round = Round::new((2 * size).min(self.records.len() - 1));
        }
    }

    fn plan(&mut self) {
        let Round { size, drawn, stage, .. } = self.round;
        let (first, jobs) = match stage {
            _ if self.status == Status::Finished => (0, 0),
            Stage::Draw if self.options.exchange => (1 + drawn, DRAWS.min(size - drawn)),
            Stage::Draw => (1, DRAWS.min(self.records.len() - 1)),
            Stage::Exchange | Stage::Widen => (0, 1 + size),
        };
        let records = &mut self.records[..jobs];
        for (record, member) in records.iter_mut().zip(first as u32..) {
            let length = if stage == Stage::Draw { Length::MAX } else { self.population.length(member) };
            *record = JobRecord { member, donor: member, seed: self.random.next_u64(), length, work: 0 };
        }
        if stage != Stage::Draw && jobs > 0 {
            // Sattolo's shuffle: every member gives to one other, and none to itself.
            for index in (2..jobs).rev() {
                let other = 1 + below(&mut self.random, index as u32 - 1) as usize;
                (records[index].donor, records[other].donor) = (records[other].donor, records[index].donor);
            }
            records[CHAMPION as usize].donor = 1 + below(&mut self.random, size as u32);
        }
        (self.jobs, self.jobs_done) = (jobs, 0);
    }
}

impl Resumable for Search<'_> {
    /// The indivisible move is the drawing of one tour, or one job of exchanges.
    fn step(&mut self, budget: Work) -> Status {
        self.meter.grant(budget);
        while self.status == Status::Running && (self.meter.has_credit() || self.is_untried()) {
            let index = self.jobs_done;
            let before = self.records[index].work;
            let meter = self.meter;
            let must_stop = |work: Work| {
                let mut meter = meter;
                meter.spend(work - before);
                !meter.has_credit()
            };
            let (worker, mut jobs) = self.batch();
            let is_done = jobs.nth(index).is_none_or(|mut job| {
                if before == 0 {
                    worker.begin(&mut job);
                }
                worker.finish(&mut job, must_stop)
            });
            drop(jobs);
            self.meter.spend(self.records[index].work - before);
            self.jobs_done += usize::from(is_done);
            if self.jobs_done == self.jobs {
                self.merge(Work::MAX);
                self.meter.spend(self.work - self.meter.spent());
            }
        }
        self.status
    }
}
