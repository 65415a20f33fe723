//! A table of measurements.

use super::Error;
use super::tree::MAX_INPUTS;

/// Larger magnitudes would overflow when squared and summed.
pub const LARGEST_VALUE: f64 = 1e100;

/// Rows of finite numbers: the inputs, then the target.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    cells: &'a [f64],
    inputs: usize,
    sigmas: Option<&'a [f64]>,
}

impl<'a> Table<'a> {
    /// Checks `cells`, which hold row after row.
    pub fn new(cells: &'a [f64], inputs: usize) -> Result<Self, Error> {
        if !(1..=MAX_INPUTS).contains(&inputs) {
            return Err(Error::Inputs(inputs));
        }
        let width = inputs + 1;
        if !cells.len().is_multiple_of(width) {
            return Err(Error::RaggedRow);
        }
        if cells.len() < 2 * width {
            return Err(Error::TooFewRows);
        }
        match cells.iter().position(|cell| cell.is_nan() || cell.abs() > LARGEST_VALUE) {
            Some(at) => Err(Error::Value { row: at / width + 1, column: at % width + 1 }),
            None => Ok(Self { cells, inputs, sigmas: None }),
        }
    }

    /// Weights each row by the standard deviation of its target. Only their ratios matter.
    pub fn with_sigmas(self, sigmas: &'a [f64]) -> Result<Self, Error> {
        if sigmas.len() != self.rows() {
            return Err(Error::SigmaCount { sigmas: sigmas.len(), rows: self.rows() });
        }
        match sigmas.iter().position(|sigma| !(1.0 / LARGEST_VALUE..=LARGEST_VALUE).contains(sigma)) {
            Some(at) => Err(Error::Sigma { row: at + 1 }),
            None => Ok(Self { sigmas: Some(sigmas), ..self }),
        }
    }

    /// The standard deviation of each row's target, if they were given.
    pub fn sigmas(&self) -> Option<&'a [f64]> {
        self.sigmas
    }

    /// Row after row, each with its inputs and then its target.
    pub fn cells(&self) -> &'a [f64] {
        self.cells
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.cells.len() / (self.inputs + 1)
    }

    /// The inputs and the target of one row.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn row(&self, index: usize) -> (&'a [f64], f64) {
        let row = &self.cells[index * (self.inputs + 1)..];
        (&row[..self.inputs], row[self.inputs])
    }

    /// The rows with the least and the greatest value of `input`.
    pub(super) fn extremes(&self, input: usize) -> [usize; 2] {
        let mut ends = [(0, self.cells[input]); 2];
        for (row, &value) in self.cells[input..].iter().step_by(self.inputs + 1).enumerate() {
            if value < ends[0].1 {
                ends[0] = (row, value);
            } else if value > ends[1].1 {
                ends[1] = (row, value);
            }
        }
        ends.map(|end| end.0)
    }
}
