//! What a synthesis tells its caller.

use std::time::Duration;

use exempla_core::lang::Program;
use exempla_core::prior::Price;
use exempla_core::resume::Work;
use exempla_core::search::{Answer, Ending};
use exempla_core::task::Task;

use super::nearest::Near;
use super::slicer::Snapshot;
use super::{Synthesizer, extremes, unsigned};
use crate::trust::{Assessment, Contender, Field, Judge};
use crate::{Examples, Runner, Stop, Value};

/// The most misses that a report lists.
const MOST_LISTED: usize = 100;
/// The most programs that it keeps as found to fit, and that its explanation lists.
const MOST_FITS: usize = 24;
const MOST_EXPLAINED: usize = 8;

/// How a synthesis went, or is going.
#[derive(Clone, Debug)]
pub struct Report {
    /// The likeliest program found that fits every example. If misses were allowed, it may be
    /// [`Self::nearest`]'s. A program that only memorises the one example that a simple one misses is none.
    pub answer: Option<Answer>,
    /// The programs that the searches found to fit, likeliest first.
    pub fits: Vec<Answer>,
    /// How far the answer can be trusted.
    pub assessment: Option<Assessment>,
    /// The best program that misses some examples. Beside an answer that fits them all, it is given only
    /// if it misses one and is much simpler. A coincidence is never given.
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
    /// The answer, unless it is very probably a [coincidence](Assessment::is_coincidence).
    pub fn credible_answer(&self) -> Option<&Answer> {
        self.answer
            .as_ref()
            .filter(|_| self.assessment.as_ref().is_none_or(|assessment| !assessment.is_coincidence))
    }

    /// The one example that the nearest program misses, unless a credible answer explains that one too.
    pub fn likely_typo(&self) -> Option<&Miss> {
        let nearest = self.nearest.as_ref().filter(|nearest| nearest.miss_count == 1)?;
        let is_explained = self.credible_answer().is_some_and(|answer| answer.program != nearest.program);
        nearest.misses.first().filter(|_| !is_explained)
    }

    /// Settles on the answer, and adds the nearest program and the assessment.
    pub(super) fn complete(&mut self, snapshot: &Snapshot, task: Task<'_>, synthesizer: &Synthesizer) {
        let verdict = snapshot.verdict.clone().unwrap_or_else(|| Verdict::of(snapshot, task, synthesizer));
        Verdict {
            answer: self.answer,
            fits: self.fits,
            assessment: self.assessment,
            nearest: self.nearest,
        } = verdict;
        self.explanation = snapshot.tried.as_ref().map(|tried| tried.clone() + &self.ranking());
    }

    /// Lines on the programs that fit, and on the answer's chances.
    fn ranking(&self) -> String {
        let line = |subject: &str, fit: &Answer| {
            format!(
                "{subject} by {}: {:.1} bits in {} lines\n",
                fit.search,
                fit.price.bits(),
                fit.program.lines().len()
            )
        };
        let fits = self.fits.iter().take(MOST_EXPLAINED).map(|fit| line("fit", fit));
        let answer = self
            .answer
            .iter()
            .map(|answer| line("the answer, the cheapest fit or a cheaper variant of one", answer));
        let chances = self.assessment.iter().map(|Assessment { signs, .. }| {
            format!(
                "the outputs hold about {:.0} bits: the further a fit is below that, the less it is chance\n\
                 rivals that disagree have odds of {:.3} against it, and {:.3} a little beyond the examples\n",
                signs.evidence, signs.rivals.abs(), signs.outer_rivals.abs()
            )
        });
        fits.chain(answer).chain(chances).collect()
    }
}

/// The parts of a [`Report`] that follow from the programs found so far.
#[derive(Clone, Default)]
pub(super) struct Verdict {
    answer: Option<Answer>,
    fits: Vec<Answer>,
    pub assessment: Option<Assessment>,
    nearest: Option<Nearest>,
}

impl Verdict {
    pub fn of(snapshot: &Snapshot, task: Task<'_>, synthesizer: &Synthesizer) -> Self {
        let mut verdict = Self::default();
        verdict.reach(snapshot, task, synthesizer);
        verdict
    }

    fn reach(&mut self, snapshot: &Snapshot, task: Task<'_>, synthesizer: &Synthesizer) {
        let (hints, judge) = (&synthesizer.hints, synthesizer.judge(task));
        let mut fits: Vec<_> = snapshot.answer.iter().chain(&snapshot.fits).collect();
        // A slightly longer program may explain what looks like a typo.
        let near = snapshot.near.as_ref().filter(|near| near.is_tolerable(hints));
        let repairs = near.map(|near| judge.repairs(&near.answer)).unwrap_or_default();
        fits.extend(&repairs);
        fits.sort_by_cached_key(|fit| fit.price);
        for fit in fits {
            if self.fits.len() < MOST_FITS && self.fits.iter().all(|known| known.program != fit.program) {
                self.fits.push(fit.clone());
            }
        }
        let cost = self.fits.iter().map(|fit| fit.cost).min().unwrap_or(0);
        let exact = settle(&judge, &self.fits);
        self.answer = exact.as_ref().map(|exact| exact.0.clone());
        let beats_answer = |near: &&Near| {
            self.answer.as_ref().is_none_or(|answer| near.is_tolerable(hints) && near.price() <= answer.price)
        };
        let near = snapshot.near.as_ref().filter(beats_answer);
        let partial = near.and_then(|near| Some((near, assess_near(near, task, synthesizer)?)));
        let partial = partial.filter(|(near, (_, assessment))| {
            !assessment.is_coincidence || near.missed.len() <= hints.allowed_misses
        });
        self.assessment = exact.map(|(_, field)| judge.assess(&field, cost, Price::ZERO, near.is_some()));
        if let Some((near, (answer, assessment))) = partial {
            let is_allowed = near.missed.len() <= hints.allowed_misses;
            // Dividing by 0 is a special case that people do write, so an example of it is no typo.
            let is_guarded = self.answer.is_some() && near.strains;
            self.assessment.iter_mut().for_each(|assessment| assessment.is_coincidence &= !is_guarded);
            self.nearest =
                (is_allowed || !is_guarded).then(|| Nearest::new(&answer.program, &near.missed, task));
            if is_allowed {
                (self.answer, self.assessment) = (Some(answer), Some(assessment));
            } else if self.answer.as_ref().is_some_and(|exact| near.exposes(exact, task)) {
                (self.answer, self.assessment) = (None, None);
            }
        }
    }
}

/// The answer among `fits`, and the field that it has won.
fn settle(judge: &Judge<'_>, fits: &[Answer]) -> Option<(Answer, Field)> {
    // A sketch has said which operators it wants.
    let convert = |program: &Program| match judge.sketch {
        Some(_) => program.clone(),
        None => unsigned::converted(program, judge.task),
    };
    let restart =
        |program| if judge.sketch.is_some() { program } else { extremes::restarted(program, judge.task) };
    let mut found: Vec<_> = fits.iter().map(|fit| (convert(&fit.program), fit.cost)).collect();
    let likeliest = &mut found.first_mut()?.0;
    *likeliest = restart(likeliest.clone());
    let mut field = judge.rank(&found)?;
    if field.answer.program != found[0].0 {
        field.answer.program = restart(convert(&field.answer.program));
    }
    let Contender { program, price, .. } = field.answer.clone();
    Some((Answer { program, price, ..fits[field.origin].clone() }, field))
}

/// Assesses `near` on the examples that it explains.
fn assess_near(near: &Near, task: Task<'_>, synthesizer: &Synthesizer) -> Option<(Answer, Assessment)> {
    let explained = (0..task.count()).filter(|index| near.missed.binary_search(index).is_err());
    let explained = Examples::picked(task, explained);
    // A variant might miss other examples than those that are listed.
    let judge = Judge { is_confined: true, ..synthesizer.judge(explained.task()?) };
    let (answer, field) = settle(&judge, std::slice::from_ref(&near.answer))?;
    // It takes about this many bits to say which examples are left out.
    let choice = Price::of_bits(
        near.missed.len() as u32 * (task.count() / near.missed.len()).ilog2().saturating_add(1),
    );
    Some((answer, judge.assess(&field, near.answer.cost, choice, false)))
}

impl Nearest {
    fn new(program: &Program, missed: &[usize], task: Task<'_>) -> Self {
        let mut runner = Runner::bounded(task);
        let miss = |&index: &usize| Miss {
            index,
            output: runner.run_slices(program, &task.example(index).inputs).ok(),
        };
        let misses = missed.iter().take(MOST_LISTED).map(miss).collect();
        Self { program: program.clone(), miss_count: missed.len(), misses }
    }
}
