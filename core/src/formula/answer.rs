//! A fitted formula with all that its user needs to know of it.

use super::fitter::Fitter;
use super::judge::Candidate;
use super::outliers::OutlierTest;
use super::proof::{Domain, Proof};
use super::sample::{Noise, Weighted};
use super::tree::Formula;

/// A formula that was chosen for its errors flatters them, and few spare rows can do so by luck. The
/// estimate grows by this much over their number.
const CAUTION: f64 = 1.5;
/// A row that alone decides a number would have an endless error if it were left out. This bounds it.
const MOST_LEVERAGE: f64 = 0.9;

/// A formula as it is shown and emitted.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// The formula, with rounded numbers.
    pub formula: Formula,
    /// The inputs that it is valid for.
    pub domain: Domain,
    /// Which rows the fit left out.
    pub outliers: OutlierTest,
    /// The root mean square error to expect on new rows within the domain, unless no row was spare to tell.
    pub unseen_rms: Option<f64>,
    /// The kind of noise it was fitted for.
    pub noise: Noise,
    /// See [`Candidate::is_exact`].
    pub is_exact: bool,
    /// Whether the targets vary, and their mean would predict them as well.
    pub explains_nothing: bool,
}

impl Fitter<'_> {
    /// The answer for `candidate`, in its `rounded` form unless only the other can be proved. `sample` lacks
    /// the outliers of `best`.
    #[inline(never)]
    pub fn answer(
        &mut self,
        sample: &Weighted,
        candidate: &Candidate,
        rounded: Option<&Formula>,
        best: &Candidate,
    ) -> Answer {
        let mut formula = rounded.unwrap_or(&candidate.formula);
        let mut domain = Domain::of(sample, formula);
        if domain.proof == Proof::None && !candidate.is_exact() {
            formula = &candidate.formula;
            domain = Domain::of(sample, formula);
        }
        let unseen_rms = self.unseen_rms(sample, candidate, formula);
        let total = |term: &dyn Fn(usize) -> f64| -> f64 {
            sample.kept().map(|row| sample.weights[row] * sample.weights[row] * term(row)).sum()
        };
        let mean = total(&|row| sample.target[row]) / total(&|_| 1.0);
        let values = self.tape.evaluate(formula, &sample.inputs);
        let square = |miss: f64| miss * miss;
        let gain = total(&|row| square(sample.target[row] - mean) - square(sample.target[row] - values[row]));
        let varies = sample.target.iter().any(|&target| target != sample.target[0]);
        Answer {
            formula: *formula,
            domain,
            outliers: OutlierTest::of(sample, best),
            unseen_rms,
            noise: candidate.noise(),
            is_exact: candidate.is_exact(),
            explains_nothing: varies && (formula.is_constant() || gain <= 0.0),
        }
    }

    /// Leaving a row out of a fit divides its error by one minus its leverage.
    fn unseen_rms(&mut self, sample: &Weighted, candidate: &Candidate, shown: &Formula) -> Option<f64> {
        let mut formula = candidate.formula;
        self.fit_at_once(sample, &mut formula, 0)?;
        let spare = sample.rows.checked_sub(self.basis.len()).filter(|&spare| spare > 0)? as f64;
        let values = self.tape.evaluate(shown, &sample.inputs);
        let errors = sample.kept().map(|row| {
            (values[row] - sample.target[row]) / (1.0 - self.basis.leverage(row).min(MOST_LEVERAGE))
        });
        let variance = errors.map(|error| error * error).sum::<f64>() / sample.rows as f64;
        let least = if candidate.is_exact() { 0.0 } else { sample.resolution };
        Some((libm::sqrt(variance) * (1.0 + CAUTION / spare)).max(libm::sqrt(least)))
    }
}
