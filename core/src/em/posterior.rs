//! The E step: from the scores of a tree's programs to their weights.

use bytemuck::{Pod, Zeroable};

use super::tree::NodeId;
use super::{Options, Weighting};
use crate::arena::Arena;
use crate::resume::Work;

/// `ln(exp(a) + exp(b))` without underflow.
#[inline]
pub fn log_add(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low > high - 36.0 { high + libm::log1p(libm::exp(low - high)) } else { high }
}

/// The weight of the program at `rank`, from 0, among the best `elite`. The weights fall linearly
/// and sum to one.
pub fn rank_weight(rank: usize, elite: usize) -> f32 {
    2.0 * elite.saturating_sub(rank) as f32 / (elite as f32 * (elite + 1) as f32).max(1.0)
}

/// A scored program.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Scored {
    pub log_likelihood: f64,
    pub log_probability: f64,
    pub node: NodeId,
    /// The observations for which this is the best program.
    pub votes: u32,
}

/// What one observation makes of the programs.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Evidence {
    /// The logarithm of the sum, over programs, of likelihood times probability.
    log_total: f64,
    best_term: f64,
    best_program: u64,
}

const NO_EVIDENCE: Evidence =
    Evidence { log_total: f64::NEG_INFINITY, best_term: f64::NEG_INFINITY, best_program: 0 };

/// The scores of one tree.
#[derive(Debug)]
pub(super) struct Posterior<'m> {
    weighting: Weighting,
    programs: &'m mut [Scored],
    len: usize,
    /// A row of log-likelihoods for each program if the weighting needs them, otherwise one row.
    rows: &'m mut [f64],
    evidence: &'m mut [Evidence],
    log_joint_total: f64,
}

impl<'m> Posterior<'m> {
    fn row_count(options: &Options) -> usize {
        if options.weighting == Weighting::PerObservation { options.programs() } else { 1 }
    }

    pub fn bytes_for(observations: usize, options: &Options) -> usize {
        let per_observation = Self::row_count(options) * size_of::<f64>() + size_of::<Evidence>();
        let programs = options.programs().saturating_mul(size_of::<Scored>());
        observations.saturating_mul(per_observation).saturating_add(programs)
    }

    pub fn new(observations: usize, options: &Options, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            weighting: options.weighting,
            programs: arena.take(options.programs())?,
            len: 0,
            rows: arena.take(Self::row_count(options).checked_mul(observations)?)?,
            evidence: arena.filled(observations, NO_EVIDENCE)?,
            log_joint_total: f64::NEG_INFINITY,
        })
    }

    pub fn clear(&mut self) {
        (self.len, self.log_joint_total) = (0, f64::NEG_INFINITY);
        self.evidence.fill(NO_EVIDENCE);
    }

    pub fn programs(&self) -> &[Scored] {
        &self.programs[..self.len]
    }

    fn row(&self, program: usize) -> core::ops::Range<usize> {
        let start =
            if self.weighting == Weighting::PerObservation { program * self.evidence.len() } else { 0 };
        start..start + self.evidence.len()
    }

    /// Where the next program's log-likelihoods go.
    pub fn next_row(&mut self) -> &mut [f64] {
        let row = self.row(self.len);
        &mut self.rows[row]
    }

    /// The work of recording or weighting one program.
    pub fn work(&self) -> Work {
        let per_observation = if self.weighting == Weighting::PerObservation { 15 } else { 2 };
        10 + per_observation * self.evidence.len() as Work
    }

    /// Records the program whose row was just written, unless it is ruled out.
    pub fn record(&mut self, node: NodeId, log_probability: f64) -> Option<Scored> {
        let row = &self.rows[self.row(self.len)];
        let log_likelihood = Some(row.iter().sum::<f64>()).filter(|total| total.is_finite())?;
        for (evidence, &own) in self.evidence.iter_mut().zip(row) {
            let term = own + log_probability;
            if term > evidence.best_term {
                (evidence.best_term, evidence.best_program) = (term, self.len as u64);
            }
            if self.weighting == Weighting::PerObservation {
                evidence.log_total = log_add(evidence.log_total, term);
            }
        }
        if let Weighting::Joint { sharpness } = self.weighting {
            self.log_joint_total =
                log_add(self.log_joint_total, sharpness * log_likelihood + log_probability);
        }
        let scored = Scored { log_likelihood, log_probability, node, votes: 0 };
        self.programs[self.len] = scored;
        self.len += 1;
        Some(scored)
    }

    /// Lets each observation vote for its best program, once the tree is whole.
    pub fn count_votes(&mut self) {
        if self.len > 0 {
            self.evidence
                .iter()
                .for_each(|evidence| self.programs[evidence.best_program as usize].votes += 1);
        }
    }

    /// Drops the programs that will get no weight.
    pub fn select(&mut self) {
        if let Weighting::Rank { elite } = self.weighting {
            let best_first = |a: &Scored, b: &Scored| {
                b.log_likelihood.total_cmp(&a.log_likelihood).then(a.node.cmp(&b.node))
            };
            if self.len > elite {
                self.programs[..self.len].select_nth_unstable_by(elite, best_first);
                self.len = elite;
            }
            self.programs[..self.len].sort_unstable_by(best_first);
        }
    }

    /// The weight of a selected program. The weights sum to one.
    pub fn weight(&self, index: usize) -> f32 {
        let Scored { log_likelihood, log_probability, .. } = self.programs[index];
        match self.weighting {
            Weighting::Rank { .. } => rank_weight(index, self.len),
            Weighting::Joint { sharpness } => {
                libm::exp(sharpness * log_likelihood + log_probability - self.log_joint_total) as f32
            }
            Weighting::PerObservation => {
                let posteriors = (self.rows[self.row(index)].iter().zip(&*self.evidence))
                    .map(|(own, evidence)| libm::exp(own + log_probability - evidence.log_total));
                (posteriors.sum::<f64>() / self.evidence.len() as f64) as f32
            }
        }
    }
}
