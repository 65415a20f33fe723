//! Checks a formula on every row of a table, a block of rows at a time.

use super::columns::{Columns, LANES};
use super::table::Table;
use super::tape::Tape;
use super::tree::{Formula, MAX_INPUTS, MAX_NODES};
use crate::Level;
use crate::arena::Arena;

const COLUMNS: usize = 2 * MAX_NODES + MAX_INPUTS;
/// More rows would leave the fastest cache.
const MOST_ROWS: usize = 128;

/// How far a formula is from a table's targets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Errors {
    /// The root mean square. It is not finite if the formula is not, on some row.
    pub rms: f64,
    /// The largest magnitude.
    pub largest: f64,
}

/// The scratch space for checking formulas.
#[derive(Debug)]
pub struct Evaluator<'m> {
    inputs: Columns<'m>,
    tape: Tape<'m>,
}

impl<'m> Evaluator<'m> {
    /// The most memory it uses. A sixteenth of this is enough.
    pub const BYTES: usize = COLUMNS * MOST_ROWS * size_of::<f64>();

    /// Sets up scratch space, if `arena` has enough.
    pub fn new(level: Level, arena: &mut Arena<'m>) -> Option<Self> {
        let rows =
            (arena.bytes_left() / (COLUMNS * size_of::<f64>()) / LANES * LANES).clamp(LANES, MOST_ROWS);
        Some(Self {
            inputs: Columns::new(MAX_INPUTS, rows, arena)?,
            tape: Tape::new(level, MAX_NODES, rows, arena)?,
        })
    }

    /// Visits the value of `formula` on each row of `table`, whose inputs must be all that it uses.
    pub fn for_each_value(&mut self, formula: &Formula, table: &Table, mut visit: impl FnMut(usize, f64)) {
        let block = self.inputs.rows();
        for first in (0..table.rows()).step_by(block) {
            let rows = first..table.rows().min(first + block);
            for input in 0..table.inputs() {
                let (cells, width) = (table.cells(), table.inputs() + 1);
                for (cell, row) in
                    self.inputs[input].iter_mut().zip(cells[first * width..].chunks_exact(width))
                {
                    *cell = row[input];
                }
            }
            rows.zip(self.tape.evaluate(formula, &self.inputs)).for_each(|(row, &value)| visit(row, value));
        }
    }

    /// The errors of `formula` on `table`.
    pub fn errors(&mut self, formula: &Formula, table: &Table) -> Errors {
        let (mut squares, mut largest) = (0.0, 0.0f64);
        self.for_each_value(formula, table, |row, value| {
            let error = value - table.row(row).1;
            squares += error * error;
            if error.abs() > largest {
                largest = error.abs();
            }
        });
        Errors { rms: libm::sqrt(squares / table.rows() as f64), largest }
    }
}
