//! What a synthesis tells its caller.

use std::time::Duration;

use exempla_core::lang::Program;
use exempla_core::resume::Work;
use exempla_core::search::{Answer, Ending, evidence};
use exempla_core::task::Task;

use super::nearest::Near;
use super::slicer::Snapshot;
use super::{Hints, unsigned};
use crate::trust::{Assessment, assess};
use crate::{Examples, Runner, Stop, Value};

/// The most misses that a report lists.
const MOST_LISTED: usize = 100;

/// How a synthesis went, or is going.
#[derive(Clone, Debug)]
pub struct Report {
    /// The likeliest program found that fits every example. If misses were allowed, it may be
    /// [`Self::nearest`]'s. A program that only memorises the one example that a simple one misses is none.
    pub answer: Option<Answer>,
    /// How far the answer can be trusted.
    pub assessment: Option<Assessment>,
    /// The best program that misses some examples. Beside an answer that fits them all, it is given only
    /// if it misses one and is much simpler.
    pub nearest: Option<Nearest>,
    /// Why the search stopped. It means nothing in a progress report.
    pub stop: Stop,
    /// Why it had no reason to go on, if that is how it stopped.
    pub ending: Option<Ending>,
    /// Lines for a reader, on what was tried and why the answer won. See [`Synthesizer::explains`](crate::Synthesizer::explains).
    pub explanation: Option<String>,
    /// The work done.
    pub work: Work,
    /// The programs and columns that were run.
    pub candidates: u64,
    /// The time taken.
    pub elapsed: Duration,
}

/// A program that fits at least half of the examples, but not all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nearest {
    /// The program.
    pub program: Program,
    /// How many examples it misses.
    pub miss_count: usize,
    /// The first hundred of them.
    pub misses: Vec<Miss>,
}

/// An example that a program does not reproduce.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miss {
    /// The example's index.
    pub index: usize,
    /// What the program gives instead, unless it runs too long.
    pub output: Option<Value<'static>>,
}

impl Report {
    /// The one example that the nearest program misses.
    pub fn likely_typo(&self) -> Option<&Miss> {
        self.nearest.as_ref().filter(|nearest| nearest.miss_count == 1)?.misses.first()
    }

    /// Adds the nearest program and the assessment.
    pub(super) fn complete(&mut self, snapshot: &Snapshot, task: Task<'_>, hints: &Hints) {
        let (allowed_misses, sketch) = (hints.allowed_misses, hints.sketch.as_deref());
        let beats_answer = |near: &&Near| {
            self.answer.as_ref().is_none_or(|answer| near.is_tolerable(hints) && near.cost() <= answer.cost)
        };
        let near = snapshot.near.as_ref().filter(beats_answer);
        // Dividing by 0 is a special case that people do write, so an example of it is no typo.
        let is_guarded = self.answer.is_some() && near.is_some_and(|near| near.strains);
        self.nearest = near
            .filter(|near| !is_guarded || near.missed.len() <= allowed_misses)
            .map(|near| Nearest::new(near, task));
        // A sketch has said which operators it wants.
        let convert = |answer: &Answer, task: Task<'_>| match sketch {
            Some(_) => answer.clone(),
            None => Answer { program: unsigned::converted(&answer.program, task), ..answer.clone() },
        };
        self.explanation =
            snapshot.tried.as_ref().map(|tried| tried.clone() + &ranking(&snapshot.fits, task));
        let Some(costs) = &snapshot.costs else { return };
        if let Some(near) = near.filter(|near| near.missed.len() <= allowed_misses) {
            let explained = (0..task.count()).filter(|index| near.missed.binary_search(index).is_err());
            let explained = Examples::picked(task, explained);
            self.answer = explained.task().map(|task| convert(&near.answer, task));
            let both = self.answer.as_ref().zip(explained.task());
            self.assessment = both.map(|(answer, task)| assess(answer, &[], false, task, (costs, sketch)));
        } else if near.zip(self.answer.as_ref()).is_some_and(|(near, answer)| near.exposes(answer, task)) {
            self.answer = None;
        } else if let Some(answer) = &mut self.answer {
            *answer = convert(answer, task);
            let fits: Vec<_> = snapshot.fits.iter().map(|fit| convert(fit, task)).collect();
            self.assessment = Some(assess(answer, &fits, near.is_some(), task, (costs, sketch)));
        }
    }
}

/// The programs that fit, by their costs.
fn ranking(fits: &[Answer], task: Task<'_>) -> String {
    let mut fits: Vec<_> = fits.iter().collect();
    fits.sort_by_key(|fit| fit.cost);
    let lines = fits.iter().zip(0..).map(|(fit, place)| {
        let verdict = if place == 0 { "the cheapest" } else { "dearer" };
        format!(
            "fit by {}: {} bits in {} lines, {verdict}\n",
            fit.search,
            fit.cost,
            fit.program.lines().len()
        )
    });
    let held = format!(
        "the outputs hold about {} bits: the further a fit is below that, the less it is chance\n",
        evidence(task)
    );
    lines.chain([held]).collect()
}

impl Nearest {
    fn new(Near { answer: Answer { program, .. }, missed, .. }: &Near, task: Task<'_>) -> Self {
        let mut runner = Runner::bounded(task);
        let miss = |&index: &usize| Miss {
            index,
            output: runner.run_slices(program, &task.example(index).inputs).ok(),
        };
        let misses = missed.iter().take(MOST_LISTED).map(miss).collect();
        Self { program: program.clone(), miss_count: missed.len(), misses }
    }
}
