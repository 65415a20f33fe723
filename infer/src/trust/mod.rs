//! Is the answer the function that was meant? Its probability, its rivals, a question that tells them apart, and
//! what the examples leave open.

mod bytes;
mod evidence;
mod gaps;
mod odds;
mod probes;
mod scales;
mod scope;
mod trial;
mod variants;

use std::fmt;

use exempla_core::lang::{Library, Line, Operand, Operators, Program, Returns, Sketch};
use exempla_core::prior::{Price, Prior};
use exempla_core::search::{Answer, Cost, simplify};
use exempla_core::task::Task;
pub use gaps::{Case, Gap};
pub use odds::{SIGNS, Signs, Weights};
pub use scope::{Extent, Part};

use self::odds::FARTHEST_RIVAL;
use self::probes::{Probe, Probes};
use self::trial::Trial;
use self::variants::Variants;
use crate::Value;

/// An answer is sure from this probability up. Even the best have a chance of a case that nothing hints at.
const SURE: f32 = 0.78;
/// It is a coincidence below this probability, if the chance that it is none is below the second,
const HOPELESS: f32 = 0.25;
const COINCIDENCE: f32 = 0.5;
/// unless a search found it as cheaply as this. Then the examples are only too few.
const SHORT: Cost = 16;
/// A variant replaces the answer if it saves this much. Less is within the noise of the tables.
const WORTHWHILE: Price = Price::of_bits(2);
/// How often that may happen.
const MOST_CHANGES: usize = 4;
/// A remainder that counts from 1 is one thought, which the tables price as three. As a rival it costs only this more.
const AT_MULTIPLES: Price = Price::of_bits(2);
/// About what a search would pay for the one change that mends a near miss.
const REPAIR: Cost = 6;
/// The rivals that are tried, likeliest first, and those that a question lists.
const MOST_TRIED: usize = 32;
const MOST_LISTED: usize = 3;
/// A program this much dearer still shows that the behaviour in an uncovered case is a guess.
const GAP_SLACK: f32 = 10.0;

/// Whether the examples pin the answer down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// The answer's [probability](Assessment::probability) is high.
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
#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    /// The verdict.
    pub confidence: Confidence,
    /// The chance that the answer is the function that was meant, on inputs like the examples'.
    pub probability: f32,
    /// Whether the answer very probably fits by chance, and the function is out of the search's reach. The command
    /// withholds such an answer. A filled sketch is never one.
    pub is_coincidence: bool,
    /// Where the examples span only a narrow part of an input's type. The verdict holds within these.
    pub scope: Vec<Extent>,
    /// When unsure, the input whose output would tell most. There is none if the examples already hold
    /// every input like theirs.
    pub question: Option<Question>,
    /// Cases that no example covers, and on which the answer's behaviour is a guess.
    pub gaps: Vec<Gap>,
    /// What the probability was worked out from.
    pub signs: Signs,
}

impl Assessment {
    /// A sentence for the emitted code's comment, if the answer is sure only within a [scope](Self::scope).
    pub fn remark(&self) -> Option<String> {
        let extents: Vec<_> = self.scope.iter().map(Extent::to_string).collect();
        let is_due = self.confidence == Confidence::Sure && !extents.is_empty();
        is_due.then(|| format!("Sure for {}, which the examples span.", extents.join(" and ")))
    }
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

/// A program that fits the examples, and its price.
#[derive(Clone)]
pub(crate) struct Contender {
    pub program: Program,
    pub price: Price,
    /// The price of its text, and what has come off that.
    text: Price,
    discount: Price,
}

impl Contender {
    fn rank(&self) -> (Price, usize) {
        (self.price, self.program.lines().len())
    }

    /// By how many bits it is dearer than `answer`.
    fn extra(&self, answer: &Self) -> f32 {
        self.price.bits() - answer.price.bits()
    }
}

/// The likeliest program, and the others that fit.
pub(crate) struct Field {
    pub answer: Contender,
    /// Which of the programs that were found it is, or came from.
    pub origin: usize,
    /// Likeliest first.
    others: Vec<Contender>,
    variants: Variants,
}

/// Ranks and assesses the programs for one task.
pub(crate) struct Judge<'a> {
    pub task: Task<'a>,
    pub prior: Prior<'a>,
    pub library: Library<'a>,
    pub forbidden: Operators,
    pub sketch: Option<&'a Sketch>,
    /// Whether the answer must be a program that was found, as in a sketch or the paper's language.
    pub is_confined: bool,
}

impl Judge<'_> {
    /// Sets `found`, which all fit, against each other and against variants of the likeliest. Each comes with
    /// what its search paid.
    pub fn rank(&self, found: &[(Program, Cost)]) -> Option<Field> {
        let probes = Probes::new(self.task);
        let mut trial = Trial::new(self.task, &found.first()?.0, probes.originals());
        let mut others: Vec<_> =
            found.iter().map(|(program, cost)| trial.priced(&self.prior, program.clone(), *cost)).collect();
        let origin = (0..others.len()).min_by_key(|&at| others[at].rank())?;
        let mut answer = others.remove(origin);
        for changes in 0.. {
            let mut trial = Trial::new(self.task, &answer.program, probes.originals());
            let mut variants = variants::fitting(&answer.program, self, &mut trial);
            let limit = answer.price + Price::of_bits(FARTHEST_RIVAL as u32);
            let priced = |variant| trial.priced_like(&self.prior, variant, &answer, limit);
            others.extend(variants.programs.drain(..).filter_map(priced));
            others.sort_by_cached_key(Contender::rank);
            let mut cheaper = others.iter().take_while(|other| other.price + WORTHWHILE <= answer.price);
            let may_change = !self.is_confined && changes < MOST_CHANGES;
            let Some(better) = cheaper.position(|other| may_change && trial.fits_all(&other.program)) else {
                for program in variants.at_multiples.drain(..) {
                    others.push(Contender { program, price: answer.price + AT_MULTIPLES, ..answer });
                }
                others.sort_by_cached_key(Contender::rank);
                return Some(Field { answer, origin, others, variants });
            };
            let mut better = others.remove(better);
            better.program = simplify(&better.program);
            better.program.make_room(answer.program.room());
            others.push(std::mem::replace(&mut answer, better));
        }
        None
    }

    /// The variants of `near`, which misses an example, that fit them all.
    pub fn repairs(&self, near: &Answer) -> Vec<Answer> {
        let mut trial = Trial::new(self.task, &near.program, Probes::new(self.task).originals());
        let variants = variants::fitting(&near.program, self, &mut trial).programs;
        let cost = near.cost + REPAIR;
        let repair = |variant| {
            (!self.is_confined && trial.fits_all(variant)).then(|| {
                let Contender { program, price, .. } = trial.priced(&self.prior, simplify(variant), cost);
                Answer { program, price, cost, ..*near }
            })
        };
        variants.iter().filter_map(repair).collect()
    }

    /// Assesses the answer, which pays `surcharge` for any examples that it was let off. `cost` is the least that a
    /// search paid for a fit. It `is_doubted` if a much simpler program misses only one example.
    pub fn assess(&self, field: &Field, cost: Cost, surcharge: Price, is_doubted: bool) -> Assessment {
        let (Field { answer, others, variants, .. }, task) = (field, self.task);
        let mut probes = Probes::new(task).aimed_at(&answer.program, &variants.edges);
        let mut trial = Trial::new(task, &answer.program, probes.originals());
        let within =
            |slack| &others[..others.partition_point(|other| other.extra(answer) < slack).min(MOST_TRIED)];
        let (usual, rivals) = (probes.usual(), within(FARTHEST_RIVAL));
        let (inner, rest) = trial.split(rivals.iter().collect(), &usual, || probes.sweep());
        let outer = if rest.is_empty() { Vec::new() } else { probes.outer() };
        let (outer_rivals, _) = trial.split(rest, &outer, Vec::new);
        let odds =
            |rivals: &[(&Contender, Probe)]| rivals.iter().map(|rival| (-rival.0.extra(answer)).exp2()).sum();
        let sample = probes.originals().iter().map(|&index| task.example(index).output);
        let commonest = sample.clone().map(|one| sample.clone().filter(|&other| other == one).count()).max();
        let signs = Signs {
            // What a sketch gives is no choice that could have come out lucky.
            price: self.sketch.map_or(answer.price.bits(), |_| cost as f32) + surcharge.bits(),
            evidence: evidence::evidence(task),
            examples: task.count(),
            cost: cost as f32 + surcharge.bits(),
            constants: constants(answer.program.lines())
                .filter(|&value| self.sketch.is_none_or(|sketch| !sketch.gives(value)))
                .count(),
            has_loop: answer.program.lines().iter().any(Line::opens_loop),
            ignores_param: self.prior.unused_params(&answer.program) > 0,
            rivals: odds(&inner),
            outer_rivals: odds(&outer_rivals),
            decisive: variants.decisive.count_ones() as f32 / task.count() as f32,
            commonest: commonest.filter(|_| task.signature().returns != Returns::YesNo).unwrap_or(0) as f32
                / sample.len() as f32,
            is_doubted,
        };
        let [is_meant, is_complete] = signs.calibrated();
        let probability = is_meant * is_complete;
        let is_sure = probability >= SURE && !is_doubted;
        let disputes = if inner.is_empty() { &outer_rivals } else { &inner };
        let question =
            (!is_sure).then(|| ask(disputes, within(f32::MAX), &variants.open, &usual, &probes, &mut trial));
        Assessment {
            confidence: if is_sure { Confidence::Sure } else { Confidence::Unsure },
            probability,
            is_coincidence: probability < HOPELESS
                && is_meant < COINCIDENCE
                && cost > SHORT
                && self.sketch.is_none(),
            scope: scope::narrow(
                &answer.program,
                task,
                outer_rivals.iter().any(|rival| rival.0.extra(answer) < GAP_SLACK / 2.0),
            ),
            question: question.flatten(),
            gaps: gaps::open(&probes, within(GAP_SLACK), &mut trial),
            signs,
        }
    }
}

/// Those that are no index, nor the start of a count or of a search for an extreme.
fn constants(lines: &[Line]) -> impl Iterator<Item = i32> {
    let operands =
        lines.iter().filter(|line| !matches!(line, Line::Load { .. })).flat_map(|line| line.operands());
    operands.filter_map(|operand| match operand {
        Operand::Const(value) if (2..u32::MAX / 2).contains(&value.unsigned_abs()) => Some(value),
        _ => None,
    })
}

/// Asks where most `rivals` disagree. `disputes` holds some of them, each with such an input.
fn ask(
    disputes: &[(&Contender, Probe)],
    rivals: &[Contender],
    open: &[[i32; 2]],
    usual: &[Probe],
    probes: &Probes<'_>,
    trial: &mut Trial<'_>,
) -> Option<Question> {
    let disputed = trial.most_disputed(disputes.iter().map(|dispute| &dispute.1).chain(usual), rivals);
    // With no rival to tell apart, a longer input tells more, and so does one that breaks a pattern.
    let telling = || {
        let runnable =
            usual[..usual.len() - usual.len() / 4].iter().filter(|probe| trial.output(probe).is_some());
        runnable.max_by_key(|probe| probes.is_novel(probe))
    };
    let mut probe = disputed.or_else(telling)?.clone();
    // Most rivals disagree right beside a limit, but a question about the middle halves what is left open.
    for &[low, high] in open.iter().filter(|[low, high]| (3..1 << 24).contains(&high.abs_diff(*low))) {
        let mut halving = probe.clone();
        let cells = halving.0.iter_mut().flatten().filter(|cell| (low..=high).contains(cell));
        cells.for_each(|cell| *cell = low.midpoint(high) + 1);
        if rivals.iter().any(|rival| trial.disputes(&rival.program, &halving)) {
            probe = halving;
        }
    }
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
            && listed.len() < MOST_LISTED
            && listed.iter().all(|rival| rival.output != output)
            && trial.fits_all(program)
        {
            listed.push(Rival { program: simplify(program), output });
        }
    }
    Some(Question { output: trial.output(&probe)?, inputs: probes.values(probe), rivals: listed })
}
