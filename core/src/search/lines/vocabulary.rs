//! The lines that a line-by-line search chooses from, and how chosen lines become a program.

use bytemuck::{Pod, Zeroable};

use crate::lang::Builder;
use crate::lang::{Array, Expr, Kind, Line, MAX_PARAMS, Op, Operand, Program, Returns, Signature, Span, Var};
use crate::search::costs::{Cost, Costs, Part};
use crate::search::driver::Language;
use crate::task::Task;

/// The variables that a line may write.
pub(super) const VARS: u8 = 4;
/// The most chosen lines of a program.
pub(super) const MOST_CHOICES: usize = 10;
pub(super) const MOST_SHAPES: usize = 40;
pub(super) const MOST_OPERANDS: usize = 9 + MAX_PARAMS;

/// Chosen lines with the `End`s that they lack.
pub(super) type Body = heapless::Vec<Line, { 2 * MOST_CHOICES }>;

/// A line without its variable and operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Nothing,
    Assign(Op),
    Literal(i8),
    Increment,
    Load(Array),
    Store(Array, Option<Op>),
    Push,
    IfPositive,
    If(Op),
    Else,
    For,
    While(Op),
    Break,
    End,
}

impl Shape {
    pub(super) const fn sets_var(self) -> bool {
        matches!(self, Self::Assign(_) | Self::Literal(_) | Self::Increment | Self::Load(_) | Self::For)
    }

    pub(super) const fn operands(self) -> usize {
        match self {
            Self::Assign(op) if op.is_unary() => 1,
            Self::Assign(_) | Self::Store(..) | Self::If(_) | Self::While(_) => 2,
            Self::Load(_) | Self::Push | Self::IfPositive | Self::For => 1,
            _ => 0,
        }
    }

    /// Whether it opens, divides, leaves or closes a block.
    pub(super) const fn is_control(self) -> bool {
        matches!(
            self,
            Self::IfPositive
                | Self::If(_)
                | Self::Else
                | Self::For
                | Self::While(_)
                | Self::Break
                | Self::End
        )
    }
}

/// One line, as indices into a vocabulary. Fields that its shape does not use are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Choice {
    pub(super) shape: u8,
    pub(super) var: u8,
    pub(super) operands: [u8; 2],
}

const INPUT: Array = Array::Param(0);

const PAPER_SHAPES: [Shape; 21] = [
    Shape::Nothing,
    Shape::End,
    Shape::Else,
    Shape::For,
    Shape::IfPositive,
    Shape::If(Op::Eq),
    Shape::Assign(Op::Add),
    Shape::Assign(Op::Sub),
    Shape::Assign(Op::Mul),
    Shape::Assign(Op::Div),
    Shape::Assign(Op::Rem),
    Shape::Literal(0),
    Shape::Literal(1),
    Shape::Literal(-1),
    Shape::Increment,
    Shape::Load(INPUT),
    Shape::Load(Array::Out),
    Shape::Store(Array::Out, None),
    Shape::Store(Array::Out, Some(Op::Add)),
    Shape::Store(INPUT, None),
    Shape::Store(INPUT, Some(Op::Add)),
];

/// Whether a task has the types of the paper's programs.
pub(crate) fn suits_paper(task: Task<'_>) -> bool {
    let same_length = task.examples().all(|example| example.output.len() == example.inputs[0].len());
    Some(task.signature()) == Signature::new(&[Kind::Array, Kind::Number], Returns::Array) && same_length
}

#[derive(Clone)]
pub(super) struct Vocabulary {
    pub(super) language: Language,
    pub(super) signature: Signature,
    /// The first is [`Shape::Nothing`].
    pub(super) shapes: heapless::Vec<Shape, MOST_SHAPES>,
    /// The first are the variables.
    pub(super) operands: heapless::Vec<Operand, MOST_OPERANDS>,
}

impl Vocabulary {
    pub(super) fn new(language: Language, signature: Signature) -> Self {
        let arrays = signature.positions(Kind::Array).map(Array::Param);
        let mut operands: heapless::Vec<_, MOST_OPERANDS> = (0..VARS).map(|var| Var(var).into()).collect();
        operands.extend(
            signature.positions(Kind::Number).map(Operand::Param).chain(arrays.clone().map(Operand::Len)),
        );
        if language == Language::Paper {
            return Self { language, signature, shapes: PAPER_SHAPES.into(), operands };
        }
        use Op::{Add, And, Copy, Div, Eq, Lt, Max, Min, Mul, Ne, Or, Rem, Shl, Shr, Sub, Xor};
        operands.extend([0, 1, 2, 3, 10].map(Operand::Const));
        let mut shapes =
            heapless::Vec::from([Shape::Nothing, Shape::End, Shape::Else, Shape::For, Shape::Break]);
        shapes.extend([Eq, Ne, Lt].map(Shape::If).into_iter().chain([Ne, Lt].map(Shape::While)));
        shapes.extend([Copy, Add, Sub, Mul, Div, Rem, Min, Max, And, Or, Xor, Shl, Shr].map(Shape::Assign));
        shapes.extend(arrays.map(Shape::Load));
        if signature.returns == Returns::Array {
            shapes.extend([
                Shape::Push,
                Shape::Load(Array::Out),
                Shape::Store(Array::Out, None),
                Shape::Store(Array::Out, Some(Add)),
            ]);
        }
        Self { language, signature, shapes, operands }
    }

    #[inline]
    pub(super) fn shape(&self, choice: Choice) -> Shape {
        self.shapes[usize::from(choice.shape)]
    }

    /// The most chosen lines of a program.
    pub(super) fn length(&self) -> usize {
        if self.language == Language::Paper { super::PAPER_LINES } else { MOST_CHOICES }
    }

    /// Every distinct line, shape by shape.
    pub(super) fn choices(&self) -> impl Iterator<Item = Choice> {
        let count = self.operands.len() as u8;
        self.shapes.iter().enumerate().flat_map(move |(index, shape)| {
            let operand = move |at: usize| 0..if at < shape.operands() { count } else { 1 };
            let vars = 0..if shape.sets_var() { VARS } else { 1 };
            vars.flat_map(move |var| {
                operand(0).flat_map(move |a| {
                    operand(1).map(move |b| Choice { shape: index as u8, var, operands: [a, b] })
                })
            })
        })
    }

    #[inline]
    pub(super) fn line(&self, choice: Choice) -> Option<Line> {
        let (var, [a, b]) = (Var(choice.var), choice.operands.map(|at| self.operands[usize::from(at)]));
        Some(match self.shape(choice) {
            Shape::Nothing => return None,
            Shape::Assign(op) => Line::Assign { var, value: Expr::new(op, a, b) },
            Shape::Literal(value) => Line::Assign { var, value: Expr::of(i32::from(value)) },
            Shape::Increment => Line::Assign { var, value: Expr::new(Op::Add, var, 1) },
            Shape::Load(array) => Line::Load { var, array, index: a },
            Shape::Store(array, op) => Line::Store { array, index: a, op, value: b },
            Shape::Push => Line::Push { array: Array::Out, value: a },
            Shape::IfPositive => Line::If(Expr::new(Op::Gt, a, 0)),
            Shape::If(op) => Line::If(Expr::new(op, a, b)),
            Shape::Else => Line::Else,
            Shape::For => Line::For { var, low: 0.into(), high: a, span: Span::Up },
            Shape::While(op) => Line::While(Expr::new(op, a, b)),
            Shape::Break => Line::Break,
            Shape::End => Line::End,
        })
    }

    pub(super) fn shape_cost(&self, shape: Shape, costs: &Costs) -> Cost {
        let own = match shape {
            Shape::Nothing => return 0,
            Shape::End | Shape::For => 0,
            Shape::Push | Shape::Else | Shape::Load(Array::Param(_)) | Shape::Store(Array::Out, None) => 1,
            Shape::Assign(op) | Shape::If(op) | Shape::While(op) => costs.of(op),
            Shape::IfPositive | Shape::Literal(_) | Shape::Increment | Shape::Store(Array::Out, _) => {
                costs.of(Op::Add)
            }
            Shape::Break | Shape::Load(_) => 4,
            Shape::Store(..) => 6,
        };
        costs.of(Part::Line).max(1) + own
    }

    pub(super) fn operand_cost(&self, operand: Operand, costs: &Costs) -> Cost {
        match operand {
            Operand::Var(_) => costs.of(Part::Variable),
            Operand::Param(_) => costs.of(Part::Param),
            Operand::Len(_) => costs.of(Part::Length).saturating_sub(1),
            Operand::Const(value) => costs.of_constant(value),
        }
    }

    pub(super) fn cost(&self, choice: Choice, costs: &Costs) -> Cost {
        let shape = self.shape(choice);
        let operands = choice.operands[..shape.operands()]
            .iter()
            .map(|&at| self.operand_cost(self.operands[usize::from(at)], costs));
        self.shape_cost(shape, costs) + operands.sum::<Cost>()
    }

    /// Calls `keep` with each line of `choices` and its position, repairing unbalanced blocks: lines
    /// that close or leave nothing are dropped, and open blocks are closed at the end. In the
    /// paper's language a loop that was left open becomes a test that its bound is positive.
    #[inline]
    pub(super) fn balance(&self, choices: &[Choice], mut keep: impl FnMut(usize, Line)) {
        let mut open = heapless::Vec::<(usize, Shape), MOST_CHOICES>::new();
        let mut dropped = 0u32;
        for (at, &choice) in choices.iter().enumerate() {
            let fits = match self.shape(choice) {
                Shape::End => open.pop().is_some(),
                Shape::Else => open
                    .last_mut()
                    .filter(|block| matches!(block.1, Shape::If(_) | Shape::IfPositive))
                    .map(|block| block.1 = Shape::Else)
                    .is_some(),
                Shape::Break => open.iter().any(|block| matches!(block.1, Shape::For | Shape::While(_))),
                shape => !shape.is_control() || open.push((at, shape)).is_ok(),
            };
            dropped |= u32::from(!fits) << at;
        }
        for (at, &choice) in choices.iter().enumerate().filter(|(at, _)| dropped >> at & 1 == 0) {
            match self.line(choice) {
                Some(Line::For { high, .. })
                    if self.language == Language::Paper && open.iter().any(|block| block.0 == at) =>
                {
                    keep(at, Line::If(Expr::new(Op::Gt, high, 0)));
                }
                Some(line) => keep(at, line),
                None => {}
            }
        }
        open.iter().for_each(|_| keep(choices.len(), Line::End));
    }

    pub(super) fn body(&self, choices: &[Choice]) -> Body {
        let mut body = Body::new();
        self.balance(choices, |_, line| body.extend([line]));
        body
    }

    /// The variable that a function returns: the last one that its lines work out.
    pub(super) fn result(&self, choices: &[Choice]) -> Var {
        let works_out =
            |choice: &&Choice| self.shape(**choice).sets_var() && self.shape(**choice) != Shape::For;
        Var(choices.iter().rfind(works_out).map_or(0, |choice| choice.var))
    }

    /// The program that `choices` stand for. The paper's start with a result of zeros, and write
    /// to a copy of their input.
    pub(super) fn program(&self, choices: &[Choice]) -> Option<Program> {
        let (body, mut code) = (self.body(choices), Builder::default());
        for _ in 0..VARS {
            code.fresh();
        }
        let copy = body.iter().any(|line| line.changed_array() == Some(INPUT)).then_some(Array::Scratch(0));
        if let Some(copy) = copy {
            let element = code.open_each(INPUT);
            code.push(copy, element);
            code.close();
        }
        if self.language == Language::Paper {
            code.line(Line::Resize { array: Array::Out, len: Operand::Len(INPUT) });
        }
        for mut line in body {
            if let Line::Load { array: array @ INPUT, .. } | Line::Store { array: array @ INPUT, .. } =
                &mut line
            {
                *array = copy.unwrap_or(INPUT);
            }
            code.line(line);
        }
        if self.signature.returns != Returns::Array {
            code.line(Line::Return(Some(self.result(choices).into())));
        }
        code.finish(self.signature)
    }
}
