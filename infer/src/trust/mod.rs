//! Is the answer the function that was meant? Rivals, a question that tells them apart, and what the
//! examples leave open.

mod gaps;
mod mutants;
mod probes;
mod trial;

use std::fmt;

use exempla_core::lang::{Program, Sketch};
use exempla_core::search::{Answer, Cost, Costs, evidence};
use exempla_core::task::Task;
pub use gaps::{Case, Gap};

use self::probes::{Probe, Probes};
use self::trial::Trial;
use crate::Value;

/// An answer may be a coincidence unless the outputs hold this many bits more than four thirds of its cost.
const LEAST_MARGIN: Cost = 8;
/// A rival may cost this much more than the answer.
const RIVAL_SLACK: Cost = 2;
/// A program this much dearer still shows that the behaviour in an uncovered case is a guess.
const GAP_SLACK: Cost = 7;
/// The most rivals that a question lists.
const MOST_RIVALS: usize = 3;

/// Whether the examples pin the answer down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// The answer is far shorter than the outputs that it explains, and no known rival disagrees with
    /// it on inputs like the examples'.
    Sure,
    /// Another function may have been meant.
    Unsure,
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Sure { "sure" } else { "unsure" })
    }
}

/// How far an answer can be trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    /// The verdict.
    pub confidence: Confidence,
    /// When unsure, the input whose output would tell most. There is none if the examples already hold
    /// every input like theirs.
    pub question: Option<Question>,
    /// Cases that no example covers, and on which the answer's behaviour is a guess.
    pub gaps: Vec<Gap>,
}

/// A small input like the examples', to be asked of the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    /// One value for each parameter.
    pub inputs: Vec<Value<'static>>,
    /// What the answer gives.
    pub output: Value<'static>,
    /// Programs that fit every example and each give something else, likeliest first. With none, the
    /// examples are just too few for so long an answer.
    pub rivals: Vec<Rival>,
}

/// Another program that fits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rival {
    /// The program.
    pub program: Program,
    /// What it gives for the question's inputs.
    pub output: Value<'static>,
}

/// A program that fits the examples, and by how much it is dearer than the answer.
struct Contender {
    program: Program,
    extra: Cost,
}

/// Sets `answer` against the other programs that were found to fit, and against small changes of itself.
/// It `is_doubted` if a much simpler program misses only one example.
pub(crate) fn assess(
    answer: &Answer,
    fits: &[Answer],
    is_doubted: bool,
    task: Task<'_>,
    (costs, sketch): (&Costs, Option<&Sketch>),
) -> Assessment {
    let mut probes = Probes::new(task);
    let mut trial = Trial::new(task, &answer.program, probes.originals());
    let found = fits.iter().filter(|fit| fit.program != answer.program);
    let mut contenders: Vec<_> = found
        .map(|fit| Contender { program: fit.program.clone(), extra: fit.cost.saturating_sub(answer.cost) })
        .collect();
    let mutants = mutants::fitting(&answer.program, costs, sketch, &mut trial);
    contenders.extend(mutants.contenders);
    contenders.sort_by_key(|contender| contender.extra);
    let up_to = |slack| &contenders[..contenders.partition_point(|contender| contender.extra <= slack)];

    let is_short = evidence(task) >= answer.cost + LEAST_MARGIN + answer.cost / 3;
    // A long answer is asked about anyway, so any rival serves.
    let rivals = up_to(if is_short && !is_doubted { RIVAL_SLACK } else { Cost::MAX });
    let usual = if rivals.is_empty() && is_short { Vec::new() } else { probes.usual(&mutants.edges) };
    let disputed = trial.most_disputed(&usual, rivals);
    let is_sure = is_short && !is_doubted && disputed.is_none();
    // With no rival to tell apart, a longer input tells more, and so does one that breaks a pattern.
    let telling = || {
        let runnable =
            usual[..usual.len() - usual.len() / 4].iter().filter(|probe| trial.output(probe).is_some());
        runnable.max_by_key(|probe| probes.is_novel(probe))
    };
    let asked = if is_sure { None } else { disputed.or_else(telling) };
    let question = asked.and_then(|probe| ask(probe, rivals, &probes, &mut trial));
    let gaps = gaps::open(&probes, up_to(GAP_SLACK), &mut trial);
    Assessment { confidence: if is_sure { Confidence::Sure } else { Confidence::Unsure }, question, gaps }
}

/// Shortens `probe` for as long as its likeliest rival still disagrees.
fn ask(probe: &Probe, rivals: &[Contender], probes: &Probes<'_>, trial: &mut Trial<'_>) -> Option<Question> {
    let mut probe = probe.clone();
    if let Some(first) = rivals.iter().find(|rival| trial.disputes(&rival.program, &probe)) {
        loop {
            let shorter = probes.shorter(&probe).find(|shorter| trial.disputes(&first.program, shorter));
            let Some(shorter) = shorter else { break };
            probe = shorter;
        }
    }
    let mut listed = Vec::<Rival>::new();
    for Contender { program, .. } in rivals {
        if let Some(output) = trial.dissent(program, &probe)
            && listed.len() < MOST_RIVALS
            && listed.iter().all(|rival| rival.output != output)
            && trial.fits_all(program)
        {
            listed.push(Rival { program: exempla_core::search::simplify(program), output });
        }
    }
    Some(Question { output: trial.output(&probe)?, inputs: probes.values(probe), rivals: listed })
}
