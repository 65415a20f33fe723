//! Reads calls, and the arrays that they pass and give.

use super::expression::Value;
use super::parse::{Parsed, Parser};
use super::scope::Access;
use super::{Mistake, is_built_in};
use crate::lang::builder::Pending;
use crate::lang::{Argument, Arguments, Array, Function, Kind, Line, MAX_PARAMS, Returns};

impl<'a, 'l> Parser<'a, 'l> {
    /// Takes `name(`, and gives the name and the function.
    pub fn callee(&mut self) -> Parsed<'a, Option<(&'a str, Function<'l>)>> {
        let is_called = |name: &&str| !is_built_in(name);
        let name = self.cursor.attempt(|ahead| ahead.name().filter(is_called).filter(|_| ahead.symbol("(")));
        name.map(|name| Ok((name, self.callable.find(name)?))).transpose()
    }

    /// The rest of a call inside an expression. One that gives an array must be indexed.
    pub fn call(&mut self, name: &'a str, callee: Function<'l>) -> Parsed<'a, Value> {
        let returns = callee.signature().returns;
        if returns == Returns::Array {
            let array = self.call_into_temporary(callee)?;
            if !self.cursor.symbol("[") {
                return Err(Mistake::NotNumber(name));
            }
            return Ok(Pending::Element(array, self.operand_before("`]`")?).into());
        }
        let (function, arguments) = self.arguments(callee)?;
        Ok(Value { pending: Pending::Call(function, arguments), is_test: returns == Returns::YesNo })
    }

    /// An array's name, or a call that gives an array.
    pub fn array(&mut self) -> Parsed<'a, Array> {
        match self.callee()? {
            Some((_, callee)) if callee.signature().returns == Returns::Array => {
                self.call_into_temporary(callee)
            }
            Some((name, _)) => Err(Mistake::NotArray(name)),
            None => {
                let name = self.cursor.name().ok_or(self.cursor.expected("an array"))?;
                self.scope.array(name, Access::Read)
            }
        }
    }

    /// If the rest of the line is one call that gives an array, the line that puts that in the array `name`.
    pub fn array_assignment(&mut self, name: &'a str) -> Parsed<'a, Option<Line>> {
        let start = self.cursor;
        let gives_array = |(_, callee): &(_, Function<'_>)| callee.signature().returns == Returns::Array;
        let Some((_, callee)) = self.callee()?.filter(gives_array).filter(|_| self.cursor.closes_at_end())
        else {
            self.cursor = start;
            return Ok(None);
        };
        let (function, arguments) = self.arguments(callee)?;
        Ok(Some(Line::CallInto { array: self.scope.array(name, Access::Set)?, function, arguments }))
    }

    fn call_into_temporary(&mut self, callee: Function<'l>) -> Parsed<'a, Array> {
        let (function, arguments) = self.nested(|parser| parser.arguments(callee))?;
        let array = self.scope.temporary();
        self.scope.code.line(Line::CallInto { array, function, arguments });
        Ok(array)
    }

    /// Reads to the closing bracket.
    fn arguments(&mut self, callee: Function<'l>) -> Parsed<'a, (u8, Arguments)> {
        let mut arguments = heapless::Vec::<Argument, MAX_PARAMS>::new();
        let signature = callee.signature();
        let miscount = Mistake::ArgumentCount(signature.params().len());
        for (at, kind) in signature.params().iter().enumerate() {
            if { self.cursor }.symbol(")") {
                return Err(miscount);
            }
            if at > 0 {
                self.cursor.expect("`,`")?;
            }
            arguments.extend([match kind {
                Kind::Number => Argument::Number(self.operand()?),
                Kind::Array => Argument::Array(self.array()?),
            }]);
        }
        if self.cursor.symbol(",") {
            return Err(miscount);
        }
        self.cursor.expect("`)`")?;
        Ok(self.scope.code.link(callee, &arguments))
    }
}
