//! Fits a formula's free numbers by Levenberg-Marquardt with variable projection: at every trial,
//! the coefficients of the outermost sum are solved exactly.

use super::columns::{self, add_multiple};
use super::limits::Limits;
use super::pause::{Pause, Pauses, complete};
use super::sample::{Sample, Weighted};
use super::squares::{Basis, Triangle};
use super::tape::Tape;
use super::tree::{Formula, MAX_NUMBERS, Node, Number};
use crate::arena::Arena;
use crate::resume::Work;

/// Nodes that hold free numbers.
type Sites = heapless::Vec<u8, MAX_NUMBERS>;

/// The scratch space for fitting and judging formulas on one sample.
#[derive(Debug)]
pub struct Fitter<'m> {
    pub tape: Tape<'m>,
    /// After a fit: how the result moves with the numbers at `sites`.
    pub basis: Basis<'m>,
    /// The node of each column of the basis. Free numbers that add nothing are missing.
    pub sites: Sites,
    /// The step's problem, which must outlive the trials, and a damped copy of it.
    step: [Triangle<'m>; 2],
    pub work: Work,
    pub pauses: Pauses,
    /// The scanner's work, which counts here only toward pauses.
    pub scanned: Work,
}

impl<'m> Fitter<'m> {
    pub fn bytes_for(limits: &Limits) -> usize {
        limits.column_bytes(2 * limits.nodes + limits.columns + 2) + 3 * Triangle::bytes_for(limits.columns)
    }

    pub fn new(sample: &Sample, limits: &Limits, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            tape: Tape::new(sample.level, limits.nodes, sample.padded(), arena)?,
            basis: Basis::new(sample.level, limits.columns, sample.padded(), arena)?,
            sites: Sites::new(),
            step: [Triangle::new(limits.columns, arena)?, Triangle::new(limits.columns, arena)?],
            work: 0,
            pauses: Pauses::default(),
            scanned: 0,
        })
    }

    pub fn take_work(&mut self) -> Work {
        (self.pauses.count, self.scanned) = (0, 0);
        core::mem::take(&mut self.work) + self.tape.take_work() + self.basis.take_work()
    }

    /// A place where a move may pause.
    #[inline]
    pub fn pause(&mut self) -> Pause {
        self.pauses.up_to(self.work + self.scanned + self.tape.work() + self.basis.work())
    }

    /// [`Self::fit`] without a pause.
    #[inline(never)]
    pub fn fit_at_once(&mut self, sample: &Weighted, formula: &mut Formula, trials: u32) -> Option<f64> {
        complete(self.fit(sample, formula, trials))
    }

    /// The normal form of `formula`, if there is room to fit it.
    pub fn prepare(&mut self, formula: &Formula) -> Option<Formula> {
        self.work += 130 * formula.len() as Work;
        let fits =
            |formula: &Formula| self.tape.holds(formula) && formula.free_numbers() <= self.basis.capacity();
        formula.simplified().filter(fits)
    }

    /// Improves a prepared formula with up to `trials` evaluations, more while they gain fast.
    /// Returns its weighted sum of squared errors, or nothing if it is not finite on some row.
    pub async fn fit(
        &mut self,
        sample: &Weighted<'_>,
        formula: &mut Formula,
        mut trials: u32,
    ) -> Option<f64> {
        self.pause().await;
        let mut squares = self.project(sample, formula)?;
        let (mut damping, mut extensions) = (0.0, 4 * trials);
        loop {
            self.pause().await;
            let linear = self.sites.len();
            self.linearise(sample, formula);
            let promised = squares - self.basis.squares();
            let is_done = promised < 1e-3 * squares / sample.rows as f64 || squares < 1e-4 * sample.floor();
            if trials == 0 || self.sites.len() == linear || is_done {
                return Some(squares);
            }
            let sites = self.sites.clone();
            self.step[0].copy_tail(&self.basis.triangle, linear);
            loop {
                self.pause().await;
                let mut trial = self.stepped(formula, &sites[linear..], damping);
                let reached = self.project(sample, &mut trial).filter(|&reached| reached < squares);
                if reached.is_some_and(|reached| reached < 0.7 * squares) && extensions > 0 {
                    extensions -= 1;
                } else {
                    trials -= 1;
                }
                if let Some(reached) = reached {
                    (*formula, squares) = (trial, reached);
                    damping = if damping < 1e-9 { 0.0 } else { damping / 10.0 };
                    break;
                }
                damping = if damping == 0.0 { 1e-3 } else { damping * 16.0 };
                if trials == 0 || squares < sample.floor() {
                    trials = 0;
                    squares = self.project(sample, formula)?;
                    break;
                }
            }
        }
    }

    /// After a fit: how far each number moves the result, in ways that the earlier ones cannot.
    pub fn effects(&self, formula: &Formula) -> impl Iterator<Item = f64> {
        let sites = self.sites.iter().enumerate();
        sites.map(|(column, &at)| formula.number(at.into()).value * self.basis.triangle.diagonal(column))
    }

    fn stepped(&mut self, formula: &Formula, sites: &[u8], damping: f64) -> Formula {
        let [problem, damped] = &mut self.step;
        damped.copy_tail(problem, 0);
        if damping > 0.0 {
            damped.damp(damping);
            self.work += 8 * (sites.len() * sites.len()) as Work;
        }
        let mut trial = *formula;
        for (&at, change) in sites.iter().zip(damped.solve()) {
            trial.set(at.into(), Number::free(formula.number(at.into()).value + change));
        }
        trial
    }

    /// Solves the free coefficients of the outermost sum.
    pub fn project(&mut self, sample: &Weighted, formula: &mut Formula) -> Option<f64> {
        let (level, weights, old) = (sample.level, sample.weights, *formula);
        self.work += 150;
        self.tape.evaluate(&old, &sample.inputs);
        let terms = old.chain(old.root(), Node::Add);
        let target = self.basis.restart();
        target.copy_from_slice(sample.target);
        for term in terms.clone().filter(|&term| !old.is_free_term(term)) {
            add_multiple(level, target, &self.tape.values[term], -1.0);
        }
        columns::multiply_by(level, target, weights);
        self.sites.clear();
        for term in terms.filter(|&term| old.is_free_term(term)) {
            match old.coefficient(term).1 {
                Some(rest) => columns::multiply(level, self.basis.next(), weights, &self.tape.values[rest]),
                None => self.basis.next().copy_from_slice(weights),
            }
            if self.basis.push() {
                self.sites.extend([term as u8]);
            } else {
                columns::range(level, &self.tape.values[term])?;
                formula.set(term, Number::free(0.0));
            }
        }
        for (&at, value) in self.sites.iter().zip(self.basis.triangle.solve()) {
            formula.set(at.into(), Number::free(value));
        }
        Some(self.basis.squares()).filter(|squares| squares.is_finite())
    }

    /// Adds to the basis a column for each free number that [`Self::project`] did not solve.
    fn linearise(&mut self, sample: &Weighted, formula: &Formula) {
        let solved = formula.chain(formula.root(), Node::Add).filter(|&term| formula.is_free_term(term));
        let free = (0..formula.len()).filter(|&at| formula.is_free(at));
        let inner = free.fold(0u128, |set, at| set | 1 << at) & !solved.fold(0, |set, at| set | 1 << at);
        if inner == 0 {
            return;
        }
        let holds_inner = |at: usize| (inner & ((2 << at) - 1)) >> formula.start(at) != 0;
        self.tape.differentiate(formula, sample.weights, holds_inner);
        let mut left = inner;
        while left != 0 {
            let at = left.trailing_zeros() as usize;
            left &= left - 1;
            self.tape.sensitivity(formula, at, self.basis.next());
            for tied in (at + 1..formula.len())
                .filter(|&later| formula.are_tied(at, later) && inner >> later & 1 == 1)
            {
                add_multiple(sample.level, self.basis.next(), &self.tape.slopes[tied], 1.0);
                left &= !(1 << tied);
            }
            if self.basis.push() {
                self.sites.extend([at as u8]);
            }
        }
    }
}
