//! Computes a formula as its single-precision code does: the same operations in the same order.

use core::array;

use super::{Expression, Factor, Printer};
use crate::formula::{Errors, Formula, Function, Node, Operator, Table};

/// The rows that share one walk over the formula.
const ROWS: usize = 64;
type Column = [f32; ROWS];

impl Printer<'_> {
    /// The errors on `table` of the code in single precision, with the inputs rounded to it too. They
    /// are not finite if a number, an input or a step is out of its range.
    pub fn errors_in_single_precision(&self, formula: &Formula, table: &Table) -> Errors {
        let fits = |number: f64| {
            number == 0.0 || ((number as f32).is_normal() && (number.recip() as f32).is_normal())
        };
        if !formula.nodes().filter_map(Node::number).all(|number| fits(number.value)) {
            return Errors { rms: f64::INFINITY, largest: f64::INFINITY };
        }
        let (mut squares, mut largest) = (0.0, 0.0f64);
        for first in (0..table.rows()).step_by(ROWS) {
            let block = Block { expression: Expression { printer: self, formula }, table, first };
            for (value, row) in block.sum(formula.root()).into_iter().zip(first..table.rows()) {
                let error = f64::from(value) - table.row(row).1;
                (squares, largest) = (squares + error * error, largest.max(error.abs()));
            }
        }
        Errors { rms: libm::sqrt(squares / table.rows() as f64), largest }
    }
}

/// Each method gives the value of what the [`Expression`] method of its name writes.
#[derive(Clone, Copy)]
struct Block<'a> {
    expression: Expression<'a>,
    table: &'a Table<'a>,
    first: usize,
}

fn each(a: Column, b: Column, apply: impl Fn(f32, f32) -> f32) -> Column {
    array::from_fn(|row| apply(a[row], b[row]))
}

impl Block<'_> {
    fn sum(self, at: usize) -> Column {
        self.expression.terms(at).fold([0.0; ROWS], |sum, (term, is_negative)| {
            each(
                sum,
                self.fraction(self.expression.factors(term)),
                |a, b| if is_negative { a - b } else { a + b },
            )
        })
    }

    fn fraction(self, factors: impl Iterator<Item = (Factor, bool)> + Clone) -> Column {
        let [above, below] = [false, true].map(|is_below| {
            let side = self.expression.side(factors.clone(), is_below);
            side.fold([1.0; ROWS], |product, factor| each(product, self.factor(factor), |a, b| a * b))
        });
        each(above, below, |a, b| a / b)
    }

    fn factor(self, factor: Factor) -> Column {
        match factor {
            Factor::Number(value) => [value as f32; ROWS],
            Factor::Word(_) => unreachable!("only text names a constant"),
            Factor::Power(at, 1.0) => self.atom(at),
            Factor::Power(at, 0.5) if self.expression.has(Operator::Sqrt) => self.sum(at).map(libm::sqrtf),
            Factor::Power(at, exponent) => self.sum(at).map(|base| libm::powf(base, exponent as f32)),
            Factor::Root(at) => self.fraction(self.expression.under_root(at)).map(libm::sqrtf),
        }
    }

    fn atom(self, at: usize) -> Column {
        let formula = self.expression.formula;
        match formula.node(at) {
            Node::Raise => each(self.sum(formula.left(at)), self.sum(at - 1), libm::powf),
            Node::Min => each(self.sum(formula.left(at)), self.sum(at - 1), f32::min),
            Node::Max => each(self.sum(formula.left(at)), self.sum(at - 1), f32::max),
            Node::Input(index) => array::from_fn(|row| {
                self.table.row((self.first + row).min(self.table.rows() - 1)).0[usize::from(index)] as f32
            }),
            Node::Call(function) => self.sum(at - 1).map(match function {
                Function::Exp => libm::expf,
                Function::Log => libm::logf,
                Function::Sin => libm::sinf,
                Function::Cos => libm::cosf,
                Function::Tanh => libm::tanhf,
                Function::Abs => libm::fabsf,
                Function::Tan => libm::tanf,
                Function::Asin => libm::asinf,
                Function::Acos => libm::acosf,
                Function::Atan => libm::atanf,
            }),
            _ => self.sum(at),
        }
    }
}
