//! Reads nested expressions into lines of one operation each.

use super::parse::{Parsed, Parser};
use super::scope::Access;
use super::{Literal, MAX_NESTING, Mistake};
use crate::lang::builder::Pending;
use crate::lang::sketch::{Gap, Hole};
use crate::lang::{Expr, Form, Op, Operand, Product};

/// What an expression gives.
#[derive(Clone, Copy)]
pub struct Value {
    pub pending: Pending,
    /// Whether it is always 0 or 1.
    pub is_test: bool,
}

impl From<Pending> for Value {
    fn from(pending: Pending) -> Self {
        Self { pending, is_test: matches!(pending, Pending::Expr(expr) if expr.op.is_comparison()) }
    }
}

/// What stands between two operands.
#[derive(Clone, Copy)]
pub enum Joint {
    Op(Op),
    /// `&&` or `||`, as the operator that joins the two truths.
    Logic(Op),
    Hole(Gap),
}

const COMPARISON: u8 = 3;

impl Joint {
    /// How tightly it binds. As in Rust, `a & 1 == 0` compares the masked value.
    fn precedence(self) -> u8 {
        match self {
            Self::Logic(Op::Or) => 1,
            Self::Logic(_) => 2,
            Self::Op(Op::Or) => 4,
            Self::Op(Op::Xor) => 5,
            Self::Op(Op::And) => 6,
            Self::Op(Op::Shl | Op::Shr | Op::Ushr) => 7,
            Self::Op(Op::Add | Op::Sub) | Self::Hole(Gap::Operator) => 8,
            Self::Op(Op::Mul | Op::Div | Op::Rem) => 9,
            Self::Op(_) | Self::Hole(_) => COMPARISON,
        }
    }
}

impl<'a> Parser<'a, '_> {
    pub fn expression(&mut self) -> Parsed<'a, Value> {
        self.nested(|parser| {
            let first = parser.chain(0)?;
            if !parser.cursor.symbol("?") {
                return Ok(first);
            }
            let test = parser.condition(first);
            let test = parser.settle(test)?;
            let then = parser.operand_before("`:`")?;
            Ok(Pending::Select([test, then, parser.operand()?]).into())
        })
    }

    pub fn operand(&mut self) -> Parsed<'a, Operand> {
        let value = self.expression()?;
        self.settle(value)
    }

    pub fn operand_before(&mut self, closing: &'static str) -> Parsed<'a, Operand> {
        let operand = self.operand()?;
        self.cursor.expect(closing).map(|()| operand)
    }

    pub fn settle(&mut self, value: Value) -> Parsed<'a, Operand> {
        let operand = self.scope.code.operand(value.pending);
        self.within_limits().map(|()| operand)
    }

    /// Notes that `value` is used as a condition, which is what a bare `?` then stands for.
    pub fn condition(&mut self, value: Value) -> Value {
        if let Pending::Expr(Expr { op: Op::Copy, a, .. }) = value.pending
            && let Some(hole) = Hole::marked_by(a).map(|number| &mut self.holes[number])
            && hole.gap == Gap::Value
        {
            hole.gap = Gap::Condition;
            return Value { is_test: true, ..value };
        }
        value
    }

    pub fn join(&mut self, left: Value, joint: Joint, right: Value) -> Parsed<'a, Value> {
        if let Joint::Logic(op) = joint {
            let pending = Pending::Expr(Expr::new(op, self.truth(left)?, self.truth(right)?));
            return Ok(Value { pending, is_test: true });
        }
        // The left line comes last, where a store looks for its own element.
        let (b, a) = (self.settle(right)?, self.settle(left)?);
        match joint {
            Joint::Op(op) | Joint::Logic(op) => Ok(Pending::Expr(Expr::new(op, a, b)).into()),
            Joint::Hole(gap) => {
                self.hole(gap)?;
                let result = self.settle(Pending::Expr(Expr::new(Op::Add, a, b)).into())?;
                Ok(Value { pending: Pending::of(result), is_test: gap == Gap::Comparison })
            }
        }
    }

    /// `value` as 0 or 1.
    fn truth(&mut self, value: Value) -> Parsed<'a, Operand> {
        let value = self.condition(value);
        let operand = self.settle(value)?;
        if value.is_test {
            return Ok(operand);
        }
        self.settle(Pending::Expr(Expr::new(Op::Ne, operand, 0)).into())
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<'a, T>) -> Parsed<'a, T> {
        if self.nesting == MAX_NESTING {
            return Err(Mistake::TooNested);
        }
        self.nesting += 1;
        let value = read(self);
        self.nesting -= 1;
        value
    }

    /// Operands with joints between them that bind more tightly than `above`.
    fn chain(&mut self, above: u8) -> Parsed<'a, Value> {
        let (mut left, mut has_compared) = (self.factor()?, false);
        while let Some(joint) = self.cursor.attempt(|ahead| ahead.joint().filter(|j| j.precedence() > above))
        {
            if joint.precedence() == COMPARISON && core::mem::replace(&mut has_compared, true) {
                return Err(Mistake::ChainedComparison);
            }
            let right = self.chain(joint.precedence())?;
            left = self.join(left, joint, right)?;
        }
        Ok(left)
    }

    fn factor(&mut self) -> Parsed<'a, Value> {
        // The sign of `-5` belongs to the number.
        if let Some(numeral) = self.cursor.numeral() {
            let literal: Literal = numeral.parse().map_err(|cause| Mistake::Number(numeral, cause))?;
            return Ok(Pending::of(literal.value).into());
        }
        if let Some(byte) = self.cursor.character() {
            return Ok(Pending::of(i32::from(byte)).into());
        }
        if let Some(op) = self.cursor.operator(Form::Prefix).filter(|&op| op != Op::Copy) {
            let value = self.nested(Self::factor)?;
            return Ok(Pending::Expr(Expr::new(op, self.settle(value)?, 0)).into());
        }
        if self.cursor.symbol("!") {
            let value = self.nested(Self::factor)?;
            let value = self.condition(value);
            return self.join(value, Joint::Op(Op::Eq), Pending::of(0).into());
        }
        if self.cursor.symbol("(") {
            let value = self.expression()?;
            return self.cursor.expect("`)`").map(|()| value);
        }
        if let Some(op) = self.cursor.operator(Form::UnaryCall) {
            return Ok(Pending::Expr(Expr::new(op, self.operand_before("`)`")?, 0)).into());
        }
        if let Some(op) = self.cursor.operator(Form::BinaryCall) {
            let left = self.expression()?;
            self.cursor.expect("`,`")?;
            let right = self.expression()?;
            self.cursor.expect("`)`")?;
            return self.join(left, Joint::Op(op), right);
        }
        if let Some(op) = Product::ALL.into_iter().find(|op| self.cursor.call(op.spelling())) {
            let operands =
                [self.operand_before("`,`")?, self.operand_before("`,`")?, self.operand_before("`)`")?];
            return Ok(Pending::Product(op, operands).into());
        }
        match self.callee()? {
            Some((name, callee)) => self.call(name, callee),
            None => self.atom().map(Value::from),
        }
    }

    fn atom(&mut self) -> Parsed<'a, Pending> {
        for (symbol, gap) in [("??", Gap::Constant), ("?", Gap::Value)] {
            if self.cursor.symbol(symbol) {
                return self.hole(gap).map(Pending::of);
            }
        }
        if self.cursor.call("len") {
            let array = self.array()?;
            return self.cursor.expect("`)`").map(|()| Pending::of(Operand::Len(array)));
        }
        let name = self.cursor.attempt(|ahead| ahead.name().filter(|_| !ahead.symbol("(")));
        let name = name.ok_or(self.cursor.expected("a number, a name or `len(...)`"))?;
        if self.cursor.symbol("[") {
            return Ok(Pending::Element(self.scope.array(name, Access::Read)?, self.operand_before("`]`")?));
        }
        self.scope.number(name, Access::Read).map(Pending::of)
    }
}
