//! Fits a form's constants without starting values, from many starts that suit the table's magnitudes.

use core::f64::consts::PI;

use super::{Form, MAX_CONSTANTS};
use crate::Level;
use crate::arena::Arena;
use crate::formula::decimal::rounded;
use crate::formula::fitter::Fitter;
use crate::formula::limits::Limits;
use crate::formula::pause::complete;
use crate::formula::random::Random;
use crate::formula::sample::{Noise, Sample, Weighted};
use crate::formula::tree::{Formula, Function, Node, Number};
use crate::formula::{Answer, Candidate, Error, Options, Table, columns, cost, proof};
use crate::resume::{Meter, Resumable, Status, Work};

/// The fit ends after this many starts without a gain, for each constant that is not linear.
const PATIENCE: usize = 150;
/// Each start is the best of up to this many draws.
const MOST_DRAWS: f64 = 40.0;
/// The trials of a fit from one start, and of the last fit.
const TRIALS: u32 = 20;
const LAST_TRIALS: u32 = 200;
/// The constants are printed to at least this many digits.
const LEAST_DIGITS: usize = 6;
/// The squared error that rounding them may add, as a share of one row's.
const ALLOWANCE: f64 = 1e-3;
/// Room for a form to grow as it is simplified.
const SPARE_NODES: usize = 8;
/// Covers the rounding of each slice to whole blocks.
const PADDING: usize = 1024;

/// A fitted constant of a form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constant {
    /// Its value.
    pub value: f64,
    /// Its standard error, from the scatter of the rows. It is infinite if the table does not determine
    /// every constant, or has no spare row.
    pub uncertainty: f64,
}

/// A resumable fit of a [`Form`].
#[derive(Debug)]
pub struct FormFit<'m> {
    form: &'m Form<'m>,
    sample: Sample<'m>,
    fitter: Fitter<'m>,
    weights: &'m mut [f64],
    best: Option<Candidate>,
    /// The starts since the last clear gain.
    waited: usize,
    random: Random,
    meter: Meter,
}

impl<'m> FormFit<'m> {
    fn limits(table: &Table, form: &Form, rows: usize) -> Limits {
        Limits {
            nodes: form.formula.len() + SPARE_NODES,
            columns: form.constants.len(),
            ..Limits::ample(table, rows)
        }
    }

    /// The memory that a fit on up to `rows` rows takes.
    pub fn bytes_for(table: &Table, form: &Form, rows: usize) -> usize {
        let limits = Self::limits(table, form, rows);
        Sample::bytes_for(table.inputs(), limits.rows)
            + Fitter::bytes_for(&limits)
            + limits.column_bytes(1)
            + PADDING
    }

    /// Sets up a fit on up to `options.rows` rows, or as many as `arena` holds. A form is not bound by the
    /// options' operators.
    pub fn new(
        table: &Table,
        form: &'m Form<'m>,
        options: &Options,
        level: Level,
        arena: &mut Arena<'m>,
    ) -> Result<Self, Error> {
        let least = form.constants.len().max(2);
        if form.inputs != table.inputs() {
            return Err(Error::Inputs(form.inputs));
        } else if table.rows() < least {
            return Err(Error::TooFewRowsForForm(least));
        }
        let mut sizes = core::iter::successors(Some(options.rows.clamp(least, table.rows())), |&rows| {
            (rows / 2 >= 2 * least).then_some(rows / 2)
        });
        let rows = sizes.find(|&rows| Self::bytes_for(table, form, rows) <= arena.bytes_left());
        let mut assemble = || {
            let sample =
                Sample::new(table, rows?, level, options.seed, arena)?.with_outliers(!options.keeps_outliers);
            Some(Self {
                form,
                fitter: Fitter::new(&sample, &Self::limits(table, form, sample.rows), arena)?,
                weights: arena.take(sample.padded())?,
                sample,
                best: None,
                waited: 0,
                random: Random::new(options.seed),
                meter: Meter::default(),
            })
        };
        assemble().ok_or(Error::OutOfMemory)
    }

    /// The best fit so far, if any start has led to one.
    pub fn best(&self) -> Option<&Candidate> {
        self.best.as_ref()
    }

    /// The number of rows that it works on.
    pub fn rows(&self) -> usize {
        self.sample.rows
    }

    /// All the work done so far.
    pub fn work(&self) -> Work {
        self.meter.spent()
    }

    /// Refits the best of a fit of the same form on fewer rows.
    pub fn adopt(&mut self, candidate: &Candidate) {
        self.refine(&candidate.as_guide_on(&self.sample));
        self.meter.spend(self.fitter.take_work());
    }

    /// The constants that need a starting value.
    fn nonlinear(form: &Form) -> impl Iterator<Item = usize> + Clone {
        form.sites().filter(|&at| matches!(form.formula.node(at), Node::Constant(_)))
    }

    /// Less is better. Among fits with the same errors, small and positive constants win.
    fn rank(&self, candidate: &Candidate) -> f32 {
        let negative = self.form.sites().filter(|&at| candidate.formula.number(at).value < 0.0).count();
        // The loss would reward a fit in which some constant has no effect.
        let error = libm::log2f(candidate.error.max(1e-12));
        candidate.loss + 0.1 * (candidate.score() - candidate.loss) + 0.1 * negative as f32 + error
    }

    fn is_better(&self, candidate: &Candidate, margin: f32) -> bool {
        self.best.as_ref().is_none_or(|best| self.rank(candidate) < self.rank(best) - margin)
    }

    fn try_start(&mut self) -> Option<()> {
        let guide = self.best.as_ref().filter(|_| self.random.chance(0.7));
        let noise = guide.map_or(Noise::Even, Candidate::noise);
        let sample = self.fitter.weigh(&self.sample, noise, guide, self.weights);
        // Many starts keep most of the best constants.
        let base = guide.filter(|_| self.random.chance(0.6));
        let mut start: Option<(f64, Formula)> = None;
        for _ in 0..self.random.magnitude(1.0, MOST_DRAWS) as usize {
            let mut formula = base.map_or(self.form.formula, |base| base.formula);
            let changed = self.random.pick(Self::nonlinear(self.form));
            for at in Self::nonlinear(self.form) {
                if base.is_none() || Some(at) == changed || self.random.chance(0.2) {
                    formula.set(at, Number::free(draw(&sample, &formula, at, &mut self.random)));
                }
            }
            self.fitter.work += 300;
            if let Some(squares) = self.fitter.project(&sample, &mut formula)
                && start.as_ref().is_none_or(|(least, _)| squares < *least)
            {
                start = Some((squares, formula));
            }
        }
        let mut formula = start?.1;
        self.fitter.fit_at_once(&sample, &mut formula, TRIALS)?;
        let found = self.fitter.judge(&sample, &formula)?;
        self.is_better(&found, 0.02).then(|| self.refine(&found))
    }

    /// Looks for the outliers of a fit under each kind of noise, and keeps it if it is the best.
    fn refine(&mut self, guide: &Candidate) {
        for noise in [Noise::Even, Noise::Proportional]
            .into_iter()
            .take(1 + usize::from(self.sample.allows_proportional))
        {
            let screened =
                complete(self.fitter.screen(&self.sample, &guide.formula, noise, Some(guide), self.weights));
            let Some(found) = screened.filter(|found| self.is_better(found, 0.0)) else { continue };
            let sample = self.fitter.weigh(&self.sample, noise, Some(&found), self.weights);
            if complete(proof::is_sound(&sample, &found, &mut self.fitter)) {
                if self.is_better(&found, 1.0) {
                    self.waited = 0;
                }
                self.best = Some(found);
            }
        }
    }

    /// The best fit so far, and its constants in the order of [`Form::constants`].
    pub fn answer(&mut self) -> Result<(Answer, heapless::Vec<Constant, MAX_CONSTANTS>), Error> {
        let mut best = self.best.ok_or(Error::FormDoesNotFit)?;
        let (fitter, sites) = (&mut self.fitter, self.form.sites());
        let sample = fitter.weigh(&self.sample, best.noise(), Some(&best), self.weights);
        let mut formula = best.formula;
        let squares = fitter.fit_at_once(&sample, &mut formula, LAST_TRIALS).ok_or(Error::FormDoesNotFit)?;
        let spare = sample.rows.saturating_sub(self.form.constants.len());
        let is_determined = spare > 0 && fitter.basis.len() == self.form.constants.len();
        let constants = sites.clone().map(|at| Constant {
            value: formula.number(at).value,
            uncertainty: if is_determined {
                libm::sqrt(fitter.variance(at) * squares / spare as f64)
            } else {
                f64::INFINITY
            },
        });
        let constants = constants.collect();
        let most = (squares * (1.0 + ALLOWANCE / sample.rows as f64)).max(sample.floor());
        let normal =
            with_numbers(&formula, |value| value).simplified().filter(|normal| fitter.tape.holds(normal));
        let short = normal.and_then(|normal| {
            let mut shortened = (LEAST_DIGITS..=17).map(|digits| {
                with_numbers(&normal, |value| {
                    if cost::recognise(value).is_some() { value } else { rounded(value, digits) }
                })
            });
            shortened
                .find(|short| fitter.project(&sample, &mut { *short }).is_some_and(|squares| squares <= most))
        });
        best.formula = formula;
        let answer = fitter.answer(&sample, &best, short.as_ref(), &best);
        fitter.take_work();
        Ok((answer, constants))
    }
}

/// `formula` with each of its numbers changed and fixed.
fn with_numbers(formula: &Formula, change: impl Fn(f64) -> f64) -> Formula {
    let mut changed = *formula;
    for at in (0..formula.len()).filter(|&at| formula.node(at).number().is_some()) {
        changed.set(at, Number::fixed(change(formula.number(at).value)));
    }
    changed
}

/// A starting value for the constant at `at`: a place among the inputs or targets, a frequency, a small
/// number, or a magnitude that the units of the table suggest.
fn draw(sample: &Weighted, formula: &Formula, at: usize, random: &mut Random) -> f64 {
    let input = random.pick((0..sample.inputs.count()).filter(|&input| formula.uses(input))).unwrap_or(0);
    let (low, high) = columns::range(sample.level, &sample.inputs[input]).unwrap_or_default();
    let (width, row) = (high - low, random.below(sample.sample.rows));
    let is_angle = (at..formula.len()).any(|above| {
        formula.start(above) <= at && matches!(formula.node(above), Node::Call(Function::Sin | Function::Cos))
    });
    let sign = if random.chance(0.3) { -1.0 } else { 1.0 };
    let value = match random.below(if is_angle { 20 } else { 12 }) {
        0 => sample.inputs[input][row],
        1 => sign * random.between(low, high),
        2 => sample.target[row],
        3 => -formula.number(at).value,
        4 | 5 => sign * random.magnitude(0.2, 5.0),
        6 | 7 => sign * width * random.magnitude(0.01, 3.0),
        8 => sign * random.magnitude(0.1, 30.0) / width,
        9..12 => {
            let x = libm::pow(high.max(-low), random.below(6) as f64 - 3.0);
            let y = libm::pow(sample.target[row].abs(), random.below(3) as f64 - 1.0);
            sign * x * y * random.magnitude(0.01, 100.0)
        }
        12 | 13 => random.between(-PI, PI),
        kind => {
            // Up to half a turn a row, as an angular frequency, a frequency or a period.
            let turns = random.magnitude(0.5, 1.0 + 0.5 * sample.rows as f64);
            [2.0 * PI * turns / width, turns / width, width / turns][kind % 3]
        }
    };
    if value.is_finite() { value } else { sign }
}

impl Resumable for FormFit<'_> {
    fn step(&mut self, budget: Work) -> Status {
        self.meter.grant(budget);
        let patience = 3 + PATIENCE * Self::nonlinear(self.form).count();
        while self.waited < patience && self.meter.has_credit() {
            self.waited += 1;
            self.try_start();
            self.meter.spend(1000 + self.fitter.take_work());
        }
        if self.waited < patience { Status::Running } else { Status::Finished }
    }
}
