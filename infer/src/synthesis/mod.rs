//! Synthesis with a host's memory, threads and clock.
//!
//! A search is written as ordinary sequential code in [`schedule`]. It is an `async` function only so that
//! it can pause between slices while it holds its drivers; [`Synthesis`] resumes it, without a runtime.

mod extremes;
mod nearest;
mod pool;
mod report;
mod schedule;
mod slicer;
mod text;
mod unsigned;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use exempla_core::lang::text::{ParseError, parse_library};
use exempla_core::lang::{Library, LibraryBuf, Sketch};
use exempla_core::prior::{BadTables, Prior, Tables};
use exempla_core::resume::{Resumable, Status, Work};
use exempla_core::search::{Costs, Guide, HandSet, Language, MAX_SUGGESTED, Operators, Searches, SetupError};
use exempla_core::task::Task;
pub use report::{Miss, Nearest, Report};

use self::pool::Pool;
use self::slicer::{Slicer, Snapshot};
use crate::trust::Judge;
use crate::{Examples, Guidance, ReserveError, Settings, Stop};

/// What a user knows of a function beyond its examples.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Operators that the answer must do without. [`Operators::others`] turns a list of allowed ones into this.
    pub forbidden: Operators,
    /// Up to [`MAX_SUGGESTED`] constants that the answer is likely to use.
    pub constants: Vec<i32>,
    /// How many examples the answer may miss, if that makes it much simpler.
    pub allowed_misses: usize,
    /// A program with holes, from [`parse_sketch`](exempla_core::lang::text::parse_sketch). The answer is
    /// then one of its fillings.
    pub sketch: Option<Arc<Sketch>>,
    /// The functions that the answer may call, if those are more than the standard ones. See
    /// [`Self::add_library`].
    pub library: Option<Arc<LibraryBuf>>,
}

impl Hints {
    /// Lets the answer call the functions of `text` too. After an error, the hints are as they were.
    ///
    /// ```
    /// let mut hints = exempla_infer::Hints::default();
    /// hints.add_library("fn bcd(n: int) -> int\nreturn n / 10 << 4 | n % 10").unwrap();
    /// assert!(hints.library().find("bcd").is_some() && hints.library().find("gcd").is_some());
    /// ```
    pub fn add_library<'a>(&mut self, text: &'a str) -> Result<(), ParseError<'a>> {
        let mut library = Box::<LibraryBuf>::default();
        library.replace(self.library());
        parse_library(text, &mut library)?;
        self.library = Some(library.into());
        Ok(())
    }

    /// The standard functions, and those that were added.
    pub fn library(&self) -> Library<'_> {
        self.library.as_deref().map_or(Library::STANDARD, LibraryBuf::library)
    }

    fn applied_to(&self, mut costs: Costs) -> Costs {
        costs.forbid(self.forbidden);
        self.constants.iter().for_each(|&constant| _ = costs.suggest(constant));
        costs
    }
}

/// N-gram tables that were learned from a user's own programs.
#[derive(Clone, Debug)]
pub struct OwnTables(Arc<[u8]>);

impl OwnTables {
    /// Checks and copies a file of tables.
    pub fn load(file: &[u8]) -> Result<Self, BadTables> {
        Tables::load(file).map(|_| Self(file.into()))
    }

    fn tables(&self) -> Tables<'_> {
        Tables::load(&self.0).expect("`load` checked them")
    }
}

/// Why a synthesis cannot start.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum StartError {
    #[error("there are no examples")]
    NoExamples,
    #[error("{0} constants were suggested, and the limit is {MAX_SUGGESTED}")]
    ManyConstants(usize),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Reserve(#[from] ReserveError),
}

/// Finds programs from examples. It keeps its memory from one task to the next, and clones share that.
#[derive(Clone, Debug)]
pub struct Synthesizer {
    /// The limits of each search.
    pub settings: Settings,
    /// Which programs to search.
    pub language: Language,
    /// Which searches may run.
    pub searches: Searches,
    /// Where the costs come from.
    pub guidance: Guidance,
    /// The prior's tables, if not the shipped ones. [`Guidance::HandSet`] ranks by untrained tables.
    pub own_tables: Option<OwnTables>,
    /// What is known beyond the examples.
    pub hints: Hints,
    /// Whether reports have an [explanation](Report::explanation).
    pub explains: bool,
    pool: Pool,
}

impl Synthesizer {
    /// Reserves the memory that `settings` allows, without touching it.
    pub fn new(settings: Settings) -> Result<Self, ReserveError> {
        let pool = Pool::default();
        pool.lease(settings.memory)?;
        let (searches, guidance, hints) = Default::default();
        Ok(Self {
            settings,
            language: Language::Full,
            searches,
            guidance,
            own_tables: None,
            hints,
            explains: false,
            pool,
        })
    }

    /// Searches until the answer is good enough or a limit is reached, calling `progress` often with
    /// the best fit so far.
    pub fn solve(&self, task: Task<'_>, progress: &mut dyn FnMut(&Report)) -> Result<Report, StartError> {
        let mut synthesis = self.begin(Source::Borrowed(task))?;
        synthesis.advance(Work::MAX, &mut |synthesis| progress(&synthesis.progress()));
        Ok(synthesis.report())
    }

    fn tables(&self) -> Tables<'_> {
        match (&self.own_tables, &self.guidance) {
            (Some(own), _) => own.tables(),
            (None, Guidance::HandSet) => Tables::UNTRAINED,
            (None, _) => Tables::SHIPPED,
        }
    }

    fn judge<'a>(&'a self, task: Task<'a>) -> Judge<'a> {
        let (library, sketch) = (self.hints.library(), self.hints.sketch.as_deref());
        let tables = self.tables();
        let prior = Prior::new(tables, task, library, &self.hints.constants);
        let prior =
            if task.text() == 0 { prior } else { prior.with_characters(HandSet.costs(task).characters()) };
        // Hand-set prices are too rough to choose a variant over what a search found.
        let is_confined = sketch.is_some() || self.language == Language::Paper || tables == Tables::UNTRAINED;
        Judge { task, prior, library, forbidden: self.hints.forbidden, sketch, is_confined }
    }

    /// Prepares a search that the caller advances in steps. Each search under way has its own memory.
    pub fn start(&self, examples: Arc<Examples>) -> Result<Synthesis<'static>, StartError> {
        if examples.count() == 0 {
            return Err(StartError::NoExamples);
        }
        self.begin(Source::Shared(examples))
    }

    fn begin<'a>(&self, source: Source<'a>) -> Result<Synthesis<'a>, StartError> {
        if self.hints.constants.len() > MAX_SUGGESTED {
            return Err(StartError::ManyConstants(self.hints.constants.len()));
        }
        let (began, mut lease) = (Instant::now(), self.pool.lease(self.settings.memory)?);
        let slicer = Arc::new(Slicer::new(self.settings.clone()));
        let (own, own_source, own_slicer) = (self.clone(), source.clone(), Arc::clone(&slicer));
        let schedule =
            async move { schedule::run(&own, own_source.task(), lease.blocks(), &own_slicer).await };
        let mut synthesis = Synthesis {
            schedule: Some(Box::pin(schedule)),
            source,
            slicer,
            synthesizer: self.clone(),
            stop: None,
            elapsed: Duration::ZERO,
        };
        // The schedule pauses once its first driver is set up.
        synthesis.resume()?;
        synthesis.elapsed = began.elapsed();
        Ok(synthesis)
    }
}

#[derive(Clone)]
enum Source<'a> {
    Borrowed(Task<'a>),
    Shared(Arc<Examples>),
}

impl Source<'_> {
    fn task(&self) -> Task<'_> {
        match self {
            Self::Borrowed(task) => *task,
            Self::Shared(examples) => examples.task().expect("`start` refuses an empty set"),
        }
    }
}

type Schedule<'a> = Pin<Box<dyn Future<Output = Result<(), SetupError>> + Send + 'a>>;

/// A search under way. [`Resumable::step`] advances it, and only the time inside steps counts toward
/// its timeout. However the steps are sliced, the answer is that of [`Synthesizer::solve`].
pub struct Synthesis<'a> {
    schedule: Option<Schedule<'a>>,
    source: Source<'a>,
    slicer: Arc<Slicer>,
    synthesizer: Synthesizer,
    stop: Option<Stop>,
    elapsed: Duration,
}

impl Synthesis<'_> {
    /// The best fit so far, and the effort. It is cheap, and leaves out the assessment and the nearest program.
    pub fn progress(&self) -> Report {
        text::declared(self.snapshot(), self.source.task())
    }

    fn snapshot(&self) -> Report {
        let Snapshot { ref answer, work, candidates, ending, .. } = *self.slicer.snapshot();
        // A search that has not stopped has used up its last step's budget.
        let stop = self.stop.unwrap_or(Stop::OutOfBudget);
        let (answer, elapsed) = (answer.clone(), self.elapsed);
        Report {
            answer,
            fits: Vec::new(),
            assessment: None,
            nearest: None,
            stop,
            ending,
            explanation: None,
            work,
            candidates,
            elapsed,
        }
    }

    /// Everything that is known so far.
    pub fn report(&self) -> Report {
        let (began, mut report) = (Instant::now(), self.snapshot());
        report.complete(&self.slicer.snapshot(), self.source.task(), &self.synthesizer);
        report.elapsed += began.elapsed();
        text::declared(report, self.source.task())
    }

    fn advance(&mut self, budget: Work, each_slice: &mut dyn FnMut(&Self)) -> Status {
        let (began, before) = (Instant::now(), self.elapsed);
        let (start, mut work) = (began.checked_sub(before).unwrap_or(began), self.slicer.snapshot().work);
        let until = work.saturating_add(budget);
        self.slicer.allow(until, start);
        loop {
            self.stop = self.stop.or_else(|| self.slicer.settings.interruption(start, work));
            if self.stop.is_some() {
                // This hands the memory back.
                self.schedule = None;
                return Status::Finished;
            }
            if work >= until {
                return Status::Running;
            }
            each_slice(self);
            // Only setting up can fail.
            _ = self.resume();
            (work, self.elapsed) = (self.slicer.snapshot().work, before + began.elapsed());
        }
    }

    fn resume(&mut self) -> Result<(), SetupError> {
        let context = &mut Context::from_waker(Waker::noop());
        let Some(Poll::Ready(outcome)) =
            self.schedule.as_mut().map(|schedule| schedule.as_mut().poll(context))
        else {
            return Ok(());
        };
        (self.schedule, self.stop) = (None, Some(Stop::Finished));
        outcome
    }
}

impl Resumable for Synthesis<'_> {
    fn step(&mut self, budget: Work) -> Status {
        self.advance(budget, &mut |_| {})
    }
}
