//! Prints a formula as text, or as a C, Java, Rust or Python function.

mod single;

use core::fmt::{self, Display, Formatter};

use super::cost;
use super::decimal::rounded;
use super::operators::{Operator, Operators};
use super::proof::{Domain, Proof};
use super::tree::{Formula, MAX_INPUTS, MAX_NODES, Node, Number};
use crate::emit::{Class, Identifier, Names, Target};

const TEXT_WORDS: &[&str] =
    &["abs", "acos", "asin", "atan", "cos", "exp", "log", "max", "min", "pi", "sin", "sqrt", "tan", "tanh"];

/// What the user calls things. Any text becomes a safe, distinct identifier.
#[derive(Clone, Copy, Debug)]
pub struct Labels<'a> {
    /// The function's name in code, and the target's in text.
    pub name: &'a str,
    /// One for each input; empty ones get a default.
    pub inputs: &'a [&'a str],
}

/// Writes formulas in one notation.
#[derive(Clone, Debug)]
pub struct Printer<'c> {
    language: Option<Target>,
    operators: Operators,
    is_single: bool,
    class: Class<'c>,
    domain: Option<&'c Domain>,
    name: Identifier,
    inputs: heapless::Vec<Identifier, MAX_INPUTS>,
}

impl<'c> Printer<'c> {
    /// A printer for `language`, or for plain text. It keeps to `operators` where it has a choice.
    ///
    /// # Panics
    /// If there are more than [`MAX_INPUTS`] inputs.
    pub fn new(language: Option<Target>, labels: Labels, operators: Operators) -> Self {
        let mut names: Names<{ MAX_INPUTS + 1 }> = language.map_or(Names::avoiding(TEXT_WORDS), Names::new);
        let name = names.function(labels.name, if language.is_some() { "f" } else { "y" });
        let inputs = (1..).zip(labels.inputs).map(|(number, label)| match labels.inputs.len() {
            1 => names.claim(label, "x"),
            _ => names.claim(label, format_args!("x{number}")),
        });
        Self {
            language,
            operators,
            is_single: false,
            class: Class::default(),
            domain: None,
            name,
            inputs: inputs.collect(),
        }
    }

    /// Makes code compute in `float` or `f32`. Check [`Self::errors_in_single_precision`] first, as a
    /// number out of their range does not compile. Python has no such type.
    pub fn in_single_precision(self) -> Self {
        Self { is_single: self.language.is_some_and(|language| language != Target::Python), ..self }
    }

    /// Names the class and the package. Only Java has them.
    pub fn in_class(self, class: Class<'c>) -> Self {
        Self { class, ..self }
    }

    /// Makes code say in a comment which inputs it is valid for.
    pub fn within(self, domain: &'c Domain) -> Self {
        Self { domain: Some(domain), ..self }
    }

    /// The identifier of each input.
    pub fn inputs(&self) -> &[Identifier] {
        &self.inputs
    }

    /// The formula alone.
    pub fn expression<'a>(&'a self, formula: &'a Formula) -> impl Display + 'a {
        Expression { printer: self, formula }
    }

    /// A whole file with one function, or for text an equation. It ends in a newline.
    pub fn definition<'a>(&'a self, formula: &'a Formula) -> impl Display + 'a {
        Definition(Expression { printer: self, formula })
    }
}

struct Definition<'a>(Expression<'a>);

impl Definition<'_> {
    fn parameters(&self, f: &mut Formatter, ty: &str) -> fmt::Result {
        let mut separators = core::iter::once("").chain(core::iter::repeat(", "));
        let mut inputs = self.0.printer.inputs.iter().zip(&mut separators);
        inputs.try_for_each(|(input, separator)| match self.0.printer.language {
            Some(Target::Rust) => write!(f, "{separator}{input}: {ty}"),
            Some(Target::Python) => write!(f, "{separator}{input}: float"),
            _ => write!(f, "{separator}{ty} {input}"),
        })
    }

    /// Writes the domain as comment lines that begin with `mark`.
    fn comment(&self, f: &mut Formatter, mark: &str) -> fmt::Result {
        let Some(domain) = self.0.printer.domain else { return Ok(()) };
        let inputs = self.0.printer.inputs.iter().zip(domain.ranges()).enumerate();
        let mut opening = "Valid for";
        for (_, (input, &(low, high))) in inputs.filter(|(index, _)| self.0.formula.uses(*index)) {
            writeln!(f, "{mark} {opening:>9} {} <= {input} <= {}", Plain(low), Plain(high))?;
            opening = "and";
        }
        match domain.proof {
            Proof::Everywhere => Ok(()),
            Proof::BetweenRows => {
                writeln!(f, "{mark} in combinations like the table's. Others may have no finite value.")
            }
            Proof::None => {
                writeln!(f, "{mark} except at any pole: it is not proved finite between the table's rows.")
            }
        }
    }

    fn discard_unused(&self, f: &mut Formatter, before: &str) -> fmt::Result {
        let mut unused =
            self.0.printer.inputs.iter().enumerate().filter(|(index, _)| !self.0.formula.uses(*index));
        unused.try_for_each(|(_, input)| writeln!(f, "    {before}{input};"))
    }
}

impl Display for Definition<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (value, name) = (&self.0, &self.0.printer.name);
        let (ty, rust_type) = if value.printer.is_single { ("float", "f32") } else { ("double", "f64") };
        match value.printer.language {
            None => writeln!(f, "{name} = {value}"),
            Some(Target::C) => {
                f.write_str("#include <math.h>\n\n")?;
                self.comment(f, "//")?;
                write!(f, "{ty} {name}(")?;
                self.parameters(f, ty)?;
                writeln!(f, ")\n{{")?;
                self.discard_unused(f, "(void)")?;
                writeln!(f, "    return {value};\n}}")
            }
            Some(Target::Java) => {
                let class = value.printer.class;
                write!(f, "{}", class.opening(name, ""))?;
                self.comment(f, "    //")?;
                write!(f, "    {}static {ty} {name}(", class.access())?;
                self.parameters(f, ty)?;
                writeln!(f, ") {{\n        return {value};\n    }}\n}}")
            }
            Some(Target::Rust) => {
                self.comment(f, "///")?;
                write!(f, "pub fn {name}(")?;
                self.parameters(f, rust_type)?;
                writeln!(f, ") -> {rust_type} {{")?;
                self.discard_unused(f, "let _ = ")?;
                writeln!(f, "    {value}\n}}")
            }
            Some(Target::Python) => {
                f.write_str("import math\n\n\n")?;
                self.comment(f, "#")?;
                write!(f, "def {name}(")?;
                self.parameters(f, "float")?;
                writeln!(f, ") -> float:\n    return {value}")
            }
        }
    }
}

/// Something above or below a fraction line.
#[derive(Clone, Copy)]
enum Factor {
    Number(f64),
    Word(&'static str),
    /// A node to a power.
    Power(usize, f64),
    /// The square root of those factors of a product whose exponents are a half or minus a half.
    Root(usize),
}

#[derive(Clone, Copy)]
struct Expression<'a> {
    printer: &'a Printer<'a>,
    formula: &'a Formula,
}

impl Display for Expression<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.sum(f, self.formula.root())
    }
}

impl Expression<'_> {
    fn has(self, operator: Operator) -> bool {
        self.printer.operators.has(operator)
    }

    /// The operands of a chain, first first.
    fn operands(self, at: usize, operator: Node) -> impl Iterator<Item = usize> + Clone {
        let operands: heapless::Vec<u8, { MAX_NODES / 2 + 1 }> =
            self.formula.chain(at, operator).map(|at| at as u8).collect();
        (0..operands.len()).rev().map(move |index| operands[index].into())
    }

    /// The terms of a sum in their written order, a positive one first, and whether each is negative.
    fn terms(self, at: usize) -> impl Iterator<Item = (usize, bool)> {
        let signed = move |term: usize| (term, self.formula.coefficient(term).0.value < 0.0);
        let terms = self.operands(at, Node::Add).map(signed);
        let leader = terms.clone().find(|&(_, is_negative)| !is_negative);
        leader.into_iter().chain(terms.filter(move |&term| Some(term) != leader))
    }

    fn sum(self, f: &mut Formatter, at: usize) -> fmt::Result {
        self.terms(at).enumerate().try_for_each(|(index, (term, is_negative))| {
            f.write_str([["", "-"], [" + ", " - "]][index.min(1)][usize::from(is_negative)])?;
            self.fraction(f, self.factors(term))
        })
    }

    /// The factors of a product as nodes and exponents.
    fn powers(self, at: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.operands(at, Node::Multiply).map(move |factor| match self.formula.node(factor) {
            Node::Power(exponent) => (factor - 1, exponent.value),
            _ => (factor, 1.0),
        })
    }

    /// The factors of a term without its sign, and whether each goes below the line.
    fn factors(self, at: usize) -> impl Iterator<Item = (Factor, bool)> + Clone {
        let (Number { value, .. }, rest) = self.formula.coefficient(at);
        let powers = rest.into_iter().flat_map(move |rest| self.powers(rest));
        let roots = powers.clone().filter(|(_, exponent)| exponent.abs() == 0.5);
        let shares_root = self.has(Operator::Sqrt)
            && roots.clone().count() > 1
            && roots.clone().any(|(_, exponent)| exponent > 0.0);
        let others = powers
            .filter(move |(_, exponent)| !shares_root || exponent.abs() != 0.5)
            .map(move |power| self.placed(power));
        let root = rest.filter(|_| shares_root).map(|rest| (Factor::Root(rest), false));
        self.coefficient(value.abs(), rest.is_some()).into_iter().flatten().chain(others).chain(root)
    }

    /// The factors inside a [`Factor::Root`].
    fn under_root(self, at: usize) -> impl Iterator<Item = (Factor, bool)> + Clone {
        let roots = self.powers(at).filter(|(_, exponent)| exponent.abs() == 0.5);
        roots.map(move |(at, exponent)| self.placed((at, 2.0 * exponent)))
    }

    /// What is multiplied above or below the line.
    fn side(
        self,
        factors: impl Iterator<Item = (Factor, bool)>,
        below: bool,
    ) -> impl Iterator<Item = Factor> {
        factors
            .filter(move |&(_, is_below)| is_below == below)
            .flat_map(move |(factor, _)| self.spelled_out(factor))
    }

    /// A power, and whether it goes below the line.
    fn placed(self, (at, exponent): (usize, f64)) -> (Factor, bool) {
        let is_below = exponent < 0.0 && exponent % 0.5 == 0.0 && self.has(Operator::Divide);
        (Factor::Power(at, if is_below { -exponent } else { exponent }), is_below)
    }

    /// The plainest way to write a positive coefficient, with whether each part goes below the line.
    fn coefficient(self, value: f64, has_factors: bool) -> [Option<(Factor, bool)>; 3] {
        let number = |value: f64, is_below| (value != 1.0).then_some((Factor::Number(value), is_below));
        let divisor = rounded(1.0 / value, 12);
        if !self.has(Operator::Divide) || (rounded(value, 12) == value && !(has_factors && value == 0.5)) {
            return [number(value, false), None, None];
        }
        match cost::recognise(value)
            .filter(|tidy| self.printer.language.is_none() || tidy.unit.spelling.is_none())
        {
            Some(tidy) => {
                let unit = tidy.unit.spelling.map(|(word, is_below)| (Factor::Word(word), is_below));
                [number(tidy.above, false), number(tidy.below, true), unit]
            }
            None if 1.0 / divisor == value => [number(divisor, true), None, None],
            None => [number(value, false), None, None],
        }
    }

    fn fraction(
        self,
        f: &mut Formatter,
        factors: impl Iterator<Item = (Factor, bool)> + Clone,
    ) -> fmt::Result {
        let side = |below| self.side(factors.clone(), below);
        let product = |f: &mut Formatter, is_below| {
            side(is_below).enumerate().try_for_each(|(index, factor)| {
                f.write_str(if index > 0 { " * " } else { "" })?;
                self.factor(f, factor)
            })
        };
        if side(false).next().is_none() {
            self.number(f, 1.0)?;
        }
        product(f, false)?;
        let (open, close) = [("", ""), (" / ", ""), (" / (", ")")][side(true).count().min(2)];
        f.write_str(open)?;
        product(f, true)?;
        f.write_str(close)
    }

    /// Repeats a factor where that stands for a power: if powers are not allowed, or to spare code
    /// a call for a small power of an input.
    fn spelled_out(self, factor: Factor) -> impl Iterator<Item = Factor> {
        let Factor::Power(at, exponent) = factor else { return core::iter::repeat_n(factor, 1) };
        let is_cheap = self.printer.language.is_some()
            && matches!(self.formula.node(at), Node::Input(_))
            && [2.0, 3.0, 4.0].contains(&exponent);
        let step =
            [1.0, 0.5].into_iter().find(|step| exponent % step == 0.0 && (1.0..=12.0).contains(&exponent));
        match step.filter(|_| is_cheap || !self.has(Operator::Power)) {
            Some(step) => core::iter::repeat_n(Factor::Power(at, step), (exponent / step) as usize),
            None => core::iter::repeat_n(factor, 1),
        }
    }

    fn factor(self, f: &mut Formatter, factor: Factor) -> fmt::Result {
        match factor {
            Factor::Number(value) => self.number(f, value),
            Factor::Word(word) => f.write_str(word),
            Factor::Power(at, 1.0) => self.atom(f, at),
            Factor::Power(at, 0.5) if self.has(Operator::Sqrt) => {
                self.call(f, Operator::Sqrt, &|f| self.sum(f, at))
            }
            Factor::Power(at, exponent) => self.power(f, at, &|f| self.number(f, exponent)),
            Factor::Root(at) => self.call(f, Operator::Sqrt, &|f| self.fraction(f, self.under_root(at))),
        }
    }

    fn power(
        self,
        f: &mut Formatter,
        base: usize,
        exponent: &dyn Fn(&mut Formatter) -> fmt::Result,
    ) -> fmt::Result {
        if self.printer.language.is_some() {
            return self.call(f, Operator::Power, &|f| {
                self.sum(f, base).and_then(|()| f.write_str(", ")).and_then(|()| exponent(f))
            });
        }
        self.enclosed(f, base)?;
        f.write_str("^")?;
        exponent(f)
    }

    fn atom(self, f: &mut Formatter, at: usize) -> fmt::Result {
        match self.formula.node(at) {
            Node::Raise if self.printer.language.is_some() => {
                self.power(f, self.formula.left(at), &|f| self.sum(f, at - 1))
            }
            Node::Raise => self.power(f, self.formula.left(at), &|f| self.enclosed(f, at - 1)),
            _ => self.enclosed(f, at),
        }
    }

    /// Writes a subtree so that no operator beside it can split it.
    fn enclosed(self, f: &mut Formatter, at: usize) -> fmt::Result {
        match self.formula.node(at) {
            Node::Input(index) => f.write_str(&self.printer.inputs[usize::from(index)]),
            Node::Call(function) => self.call(f, function.into(), &|f| self.sum(f, at - 1)),
            node @ (Node::Min | Node::Max) => {
                let operator = if node == Node::Min { Operator::Min } else { Operator::Max };
                self.call(f, operator, &|f| {
                    self.sum(f, self.formula.left(at))?;
                    f.write_str(", ")?;
                    self.sum(f, at - 1)
                })
            }
            _ => f.write_str("(").and_then(|()| self.sum(f, at)).and_then(|()| f.write_str(")")),
        }
    }

    fn call(
        self,
        f: &mut Formatter,
        operator: Operator,
        arguments: &dyn Fn(&mut Formatter) -> fmt::Result,
    ) -> fmt::Result {
        let Printer { language, is_single, .. } = *self.printer;
        let is_built_in = matches!(operator, Operator::Abs | Operator::Min | Operator::Max);
        let (before, after) = match (language, is_single) {
            (Some(Target::C), true) => ("", "f"),
            // Of these functions, Java has only `abs`, `min` and `max` for floats.
            (Some(Target::Java), true) if !is_built_in => ("(float) Math.", ""),
            (Some(Target::Java), _) => ("Math.", ""),
            (Some(Target::Rust), true) => ("f32::", ""),
            (Some(Target::Rust), false) => ("f64::", ""),
            (Some(Target::Python), _) if !is_built_in => ("math.", ""),
            _ => ("", ""),
        };
        let name = match (language, operator) {
            (Some(Target::Rust), Operator::Power) => "powf",
            (Some(Target::Rust), Operator::Log) => "ln",
            (Some(Target::C), Operator::Abs) => "fabs",
            (Some(Target::C), Operator::Min) => "fmin",
            (Some(Target::C), Operator::Max) => "fmax",
            (_, Operator::Power) => "pow",
            _ => operator.spelling(),
        };
        write!(f, "{before}{name}{after}(")?;
        arguments(f)?;
        f.write_str(")")
    }

    /// The fewest digits that read back as `value`. In code they always make a floating-point literal.
    fn number(self, f: &mut Formatter, value: f64) -> fmt::Result {
        if self.printer.is_single {
            let suffix = if self.printer.language == Some(Target::Rust) { "" } else { "f" };
            write!(f, "{:?}{suffix}", value as f32)
        } else if self.printer.language.is_some() && !Plain(value).has_exponent() {
            write!(f, "{value:?}")
        } else {
            Plain(value).fmt(f)
        }
    }
}

/// A number in the fewest digits that read back as it.
#[derive(Clone, Copy, Debug)]
pub struct Plain(pub f64);

impl Plain {
    fn has_exponent(&self) -> bool {
        self.0 != 0.0 && !(1e-4..1e9).contains(&self.0.abs())
    }
}

impl Display for Plain {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.has_exponent() { write!(f, "{:e}", self.0) } else { write!(f, "{}", self.0) }
    }
}
