//! Reads a form such as `a * exp(b * x) + c`.

use core::f64::consts::{LOG10_E, PI};

use bytemuck::Zeroable;

use super::{BadForm, MAX_CONSTANTS};
use crate::formula::Operator;
use crate::formula::tree::{Formula, Function, MAX_INPUTS, Node, Number};

/// The deepest brackets, signs and powers within each other.
pub const MAX_NESTING: usize = 24;
const NEGATE: Node = Node::Scale(Number::fixed(-1.0));

type Parsed<'a> = Result<(), BadForm<'a>>;

/// Writes a formula in which the constants are inputs from [`MAX_INPUTS`] on.
pub struct Parser<'a, 'n> {
    rest: &'a str,
    inputs: &'n [&'n str],
    depth: usize,
    pub formula: Formula,
    pub constants: heapless::Vec<&'a str, MAX_CONSTANTS>,
}

impl<'a, 'n> Parser<'a, 'n> {
    pub fn read(text: &'a str, inputs: &'n [&'n str]) -> Result<Self, BadForm<'a>> {
        let mut parser = Self {
            rest: text,
            inputs,
            depth: 0,
            formula: Formula::zeroed(),
            constants: heapless::Vec::new(),
        };
        if parser.word().is_empty() || !parser.take("=") {
            parser.rest = text;
        }
        parser.sum()?;
        if parser.rest.trim().is_empty() {
            Ok(parser)
        } else {
            Err(parser.expected("an operator such as `*`"))
        }
    }

    fn expected(&self, what: &'static str) -> BadForm<'a> {
        match self.rest.trim() {
            "" => BadForm::Ends(what),
            rest => BadForm::Expected(what, rest),
        }
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, quoted: &'static str) -> Parsed<'a> {
        if self.take(quoted.trim_matches('`')) { Ok(()) } else { Err(self.expected(quoted)) }
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        self.rest = text.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        &text[..text.len() - self.rest.len()]
    }

    /// Adds a node, or its value if its operands are plain numbers.
    fn push(&mut self, node: Node) -> Parsed<'a> {
        let formula = &mut self.formula;
        formula.push(node);
        if formula.is_overflowed() {
            return Err(BadForm::TooLarge);
        }
        let part = formula.subtree(formula.root());
        if part.is_constant() {
            let value = Some(part.value(&[])).filter(|value| value.is_finite()).ok_or(BadForm::NotFinite)?;
            formula.truncate(formula.start(formula.root()));
            formula.push(Node::Constant(Number::fixed(value)));
        }
        Ok(())
    }

    fn sum(&mut self) -> Parsed<'a> {
        self.product()?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.take(sign)) {
            self.product()?;
            if sign == "-" {
                self.push(NEGATE)?;
            }
            self.push(Node::Add)?;
        }
        Ok(())
    }

    fn product(&mut self) -> Parsed<'a> {
        self.factor()?;
        while let Some(sign) = ["*", "/"].into_iter().find(|sign| self.take(sign)) {
            self.factor()?;
            if sign == "/" {
                self.push(Node::Power(Number::fixed(-1.0)))?;
            }
            self.push(Node::Multiply)?;
        }
        Ok(())
    }

    fn factor(&mut self) -> Parsed<'a> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(BadForm::TooLarge);
        }
        if self.take("-") {
            self.factor()?;
            self.push(NEGATE)?;
        } else if self.take("+") {
            self.factor()?;
        } else {
            self.atom()?;
            if self.take_power() {
                self.exponent()?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn take_power(&mut self) -> bool {
        self.take("^") || self.take("**")
    }

    fn exponent(&mut self) -> Parsed<'a> {
        self.factor()?;
        let root = self.formula.root();
        let Node::Constant(exponent) = self.formula.node(root) else { return self.push(Node::Raise) };
        self.formula.truncate(root);
        self.push(Node::Power(exponent))
    }

    fn atom(&mut self) -> Parsed<'a> {
        if self.take("(") {
            self.sum()?;
            return self.expect("`)`");
        }
        if self.rest.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return self.number();
        }
        let name = self.word();
        if name.is_empty() {
            Err(self.expected("a name, a number or `(`"))
        } else if self.take("(") {
            self.call(name)
        } else if let Some(input) = self.input(name) {
            self.push(Node::Input(input as u8))
        } else if name.eq_ignore_ascii_case("pi") || name == "π" {
            self.push(Node::Constant(Number::fixed(PI)))
        } else if name == "e" && self.take_power() {
            self.factor()?;
            self.push(Node::Call(Function::Exp))
        } else {
            if !self.constants.contains(&name) {
                self.constants.push(name).map_err(|_| BadForm::TooLarge)?;
            }
            let index = self.constants.iter().take_while(|&&known| known != name).count();
            self.push(Node::Input((MAX_INPUTS + index) as u8))
        }
    }

    fn number(&mut self) -> Parsed<'a> {
        let text = self.rest.trim_start();
        let is_digit = |letter: char| letter.is_ascii_digit();
        let mut rest = text.trim_start_matches(|letter| is_digit(letter) || letter == '.');
        let exponent =
            rest.strip_prefix(['e', 'E']).map(|signed| signed.strip_prefix(['+', '-']).unwrap_or(signed));
        if let Some(digits) = exponent.filter(|digits| digits.starts_with(is_digit)) {
            rest = digits.trim_start_matches(is_digit);
        }
        let value = text[..text.len() - rest.len()].parse().map_err(|_| self.expected("a number"))?;
        self.rest = rest;
        self.push(Node::Constant(Number::fixed(value)))
    }

    /// An input by its name, by a name of several letters in any case, or as `x` or `x1`, `x2` and so on.
    fn input(&self, name: &str) -> Option<usize> {
        let mut inputs = self.inputs.iter();
        let by_number = || match name.strip_prefix('x')? {
            "" => (self.inputs.len() == 1).then_some(0),
            // With one input, `x0` and `x1` are common names for constants.
            digits => {
                digits.parse::<usize>().ok()?.checked_sub(1).filter(|&index| self.inputs.len() > index.max(1))
            }
        };
        (inputs.clone().position(|input| *input == name))
            .or_else(|| inputs.position(|input| name.len() > 1 && input.eq_ignore_ascii_case(name)))
            .or_else(by_number)
    }

    fn call(&mut self, name: &'a str) -> Parsed<'a> {
        let is = |spelling: &str| name.eq_ignore_ascii_case(spelling);
        let function = Function::ALL.into_iter().find(|&function| is(Operator::from(function).spelling()));
        let node = match function {
            Some(function) => Node::Call(function),
            None if is("ln") || is("log10") => Node::Call(Function::Log),
            None if is("sqrt") => Node::Power(Number::fixed(0.5)),
            None if is("min") => Node::Min,
            None if is("max") => Node::Max,
            None => return Err(BadForm::UnknownFunction(name)),
        };
        self.sum()?;
        if node.operands() == 2 {
            self.expect("`,`")?;
            self.sum()?;
        }
        self.expect("`)`")?;
        self.push(node)?;
        if is("log10") { self.push(Node::Scale(Number::fixed(LOG10_E))) } else { Ok(()) }
    }
}
