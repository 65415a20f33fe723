//! A formula that the user writes, with named constants to be fitted.

mod fit;
mod parse;

use bytemuck::Zeroable;

pub use self::fit::{Constant, FormFit};
use self::parse::{MAX_NESTING, Parser};
use super::tree::{Formula, MAX_INPUTS, MAX_NODES, MAX_NUMBERS, Node, Number};

/// The most constants in a form.
pub const MAX_CONSTANTS: usize = 16;

/// Why a text is not a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum BadForm<'a> {
    #[error("the form needs {0} at `{1:.30}`")]
    Expected(&'static str, &'a str),
    #[error("the form ends where it needs {0}")]
    Ends(&'static str),
    #[error(
        "`{0:.30}` is not one of sqrt exp log ln log10 sin cos tan asin acos atan tanh abs min max; a product needs `*`"
    )]
    UnknownFunction(&'a str),
    #[error("a part of the form has no finite value")]
    NotFinite,
    #[error("the form uses no input")]
    NoInput,
    #[error(
        "the form is too large: the limits are {MAX_CONSTANTS} constants, {MAX_NUMBERS} numbers, {MAX_NODES} nodes and {MAX_NESTING} levels"
    )]
    TooLarge,
}

/// A formula with named constants, such as `a * exp(b * x) + c`.
#[derive(Clone, Debug)]
pub struct Form<'a> {
    /// Each constant is one free number, however often it occurs.
    formula: Formula,
    /// Each constant's name, and the first node that holds it.
    constants: heapless::Vec<(&'a str, u8), MAX_CONSTANTS>,
    inputs: usize,
}

impl<'a> Form<'a> {
    /// Reads a form over inputs with these names, which may be empty. Every other name is a constant.
    pub fn parse(text: &'a str, inputs: &[&str]) -> Result<Self, BadForm<'a>> {
        let inputs = &inputs[..inputs.len().min(MAX_INPUTS)];
        let Parser { formula: written, constants, .. } = Parser::read(text, inputs)?;
        if !(0..inputs.len()).any(|input| written.uses(input)) {
            return Err(BadForm::NoInput);
        }
        let constants = constants.iter().map(|&name| (name, u8::MAX)).collect();
        let mut form = Self { formula: Formula::zeroed(), constants, inputs: inputs.len() };
        let terms: heapless::Vec<u8, { MAX_NODES / 2 + 1 }> =
            written.chain(written.root(), Node::Add).map(|term| term as u8).collect();
        for (index, &term) in terms.iter().enumerate() {
            form.add_term(&written, term.into());
            if index > 0 {
                form.formula.push(Node::Add);
            }
        }
        if form.formula.is_overflowed() { Err(BadForm::TooLarge) } else { Ok(form) }
    }

    /// The names of its constants, in the order of their first use.
    pub fn constants(&self) -> impl ExactSizeIterator<Item = &'a str> {
        self.constants.iter().map(|&(name, _)| name)
    }

    /// Copies a term of the outermost sum. A constant that is only its factor becomes its coefficient,
    /// which needs no starting value.
    fn add_term(&mut self, written: &Formula, term: usize) {
        let constant = |at: usize| match written.node(at) {
            Node::Input(index) => usize::from(index).checked_sub(MAX_INPUTS),
            _ => None,
        };
        let is_factor = |at: usize| {
            let above = core::iter::successors(written.parent(at), |&at| written.parent(at));
            above
                .take_while(|&at| at <= term)
                .all(|at| matches!(written.node(at), Node::Multiply | Node::Scale(_)))
        };
        let is_single = |at: usize| written.nodes().filter(|&node| node == written.node(at)).count() == 1;
        let coefficient =
            written.span(term).find(|&at| constant(at).is_some() && is_factor(at) && is_single(at));
        for at in written.span(term) {
            match constant(at) {
                Some(_) if Some(at) == coefficient => self.formula.push(Node::Constant(Number::ONE)),
                Some(index) => self.add_constant(index, Node::Constant(Number::free(1.0))),
                None => self.formula.push(written.node(at)),
            }
        }
        match coefficient.and_then(constant) {
            Some(index) => self.add_constant(index, Node::Scale(Number::free(1.0))),
            // The fitter must not take a constant that occurs elsewhere for a term to be solved alone.
            None if constant(term).is_some() => self.formula.push(Node::Scale(Number::ONE)),
            None => {}
        }
    }

    fn add_constant(&mut self, index: usize, node: Node) {
        self.formula.push(node);
        match &mut self.constants[index].1 {
            _ if self.formula.is_overflowed() => {}
            first @ &mut u8::MAX => *first = self.formula.root() as u8,
            first => self.formula.tie(self.formula.root(), (*first).into()),
        }
    }

    /// The first node of each constant.
    fn sites(&self) -> impl Iterator<Item = usize> + Clone {
        self.constants.iter().map(|&(_, at)| at.into())
    }
}
