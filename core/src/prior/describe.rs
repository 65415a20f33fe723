//! Describes a function as a run of choices: its statements in order, each with the trees of its values.
//!
//! A variable that only names a value is no part of that. So the description does not depend on how the
//! lines were split, named or ordered, nor on the order of operands that may change places.

use super::flow::{Flow, Read};
use super::token::Token;
use super::{Key, Price, Setting, constant_cost};
use crate::lang::{
    Argument, Array, Expr, Function, Kind, Line, MAX_DEPTH, MAX_LINES, Op, Operand, Product, Span, Var,
};

/// The most contexts of a choice.
const ORDER: usize = 5;
/// A constant may follow from one of so many before it.
const RECENT: usize = 4;
const NONE: Key = Key::named("none");

/// One step of a description.
#[derive(Clone, Debug)]
pub struct Choice {
    /// Each says more than the one before. A choice among equals has none.
    pub contexts: heapless::Vec<Key, ORDER>,
    /// What was chosen.
    pub token: Key,
    /// Its price where no context has seen it.
    pub hand_set: Price,
}

/// What a value is for.
#[derive(Clone, Copy)]
struct Place {
    /// The token that reads it, and as which operand.
    parent: Key,
    grandparent: Key,
    /// The operand that was described before it.
    sibling: Key,
}

impl Place {
    fn under(self, token: Token, slot: i32, sibling: Key) -> Self {
        Self { parent: token.key.and(Key::number(slot)), grandparent: self.parent, sibling }
    }
}

pub(super) struct Describer<'a> {
    function: Function<'a>,
    lines: &'a [Line],
    setting: &'a Setting<'a>,
    choose: &'a mut dyn FnMut(&Choice),
    flow: Flow<'a>,
    /// The states that have been set, and the one that is being set.
    started: u64,
    target: Option<Var>,
    /// The number parameters that the function reads, and those that it has yet to, as bits. The others are paid
    /// for once, and are no part of any context.
    numbers: u8,
    unread: u8,
    blocks: heapless::Vec<Token, MAX_DEPTH>,
    /// A hash of each line's tree, and those of the trees that have been described.
    trees: [Key; MAX_LINES],
    described: heapless::Vec<Key, MAX_LINES>,
    recent: heapless::Deque<i32, RECENT>,
}

impl<'a> Describer<'a> {
    pub fn describe(function: Function<'a>, setting: &'a Setting<'a>, choose: &'a mut dyn FnMut(&Choice)) {
        let read = |operand| if let Operand::Param(param) = operand { 1 << param } else { 0 };
        let numbers =
            function.lines().iter().flat_map(|line| line.operands()).map(read).fold(0, |all, one| all | one);
        let mut describer = Self {
            function,
            lines: function.lines(),
            setting,
            choose,
            flow: Flow::of(function),
            started: 0,
            target: None,
            numbers,
            unread: numbers,
            blocks: heapless::Vec::new(),
            trees: [NONE; _],
            described: heapless::Vec::new(),
            recent: heapless::Deque::new(),
        };
        let mut before = [NONE; 2];
        for at in 0..describer.lines.len() {
            describer.trees[at] = describer.hash_of_line(at);
            if let Some(key) = describer.statement(at, before) {
                before = [key, before[0]];
            }
        }
        describer.choose_statement(Token::STOP, before);
    }

    fn choose(&mut self, token: Token, parts: &[Key]) {
        let contexts = parts.iter().scan(NONE, |context, &part| {
            *context = context.and(part);
            Some(*context)
        });
        (self.choose)(&Choice { contexts: contexts.collect(), token: token.key, hand_set: token.hand_set });
    }

    fn pay(&mut self, price: Price) {
        self.choose(Token { key: NONE, hand_set: price }, &[]);
    }

    fn choose_among(&mut self, count: usize) {
        if count > 1 {
            self.pay(Price::of_one_in(count as u32));
        }
    }

    fn choose_statement(&mut self, token: Token, before: [Key; 2]) {
        let block = self.blocks.last().map_or(NONE, |block| block.key);
        let returns = Key::number(self.function.signature().returns as i32);
        let parts =
            [const { Key::named("statement") }, before[0], block.and(returns), self.takes(), before[1]];
        self.choose(token, &parts);
    }

    /// Which kinds of parameter there are.
    fn takes(&self) -> Key {
        let [numbers, arrays] = [Kind::Number, Kind::Array].map(|kind| self.count_of(kind).min(1) as i32);
        Key::number(numbers + 2 * arrays)
    }

    fn count_of(&self, kind: Kind) -> usize {
        match kind {
            Kind::Number => self.numbers.count_ones() as usize,
            Kind::Array => self.function.signature().positions(kind).count(),
        }
    }

    fn loop_depth(&self) -> usize {
        self.blocks.iter().filter(|&&block| block != Token::IF && block != Token::ELSE).count()
    }

    /// Describes a line unless it only names a value. Gives the context that it leaves for the next.
    fn statement(&mut self, at: usize, before: [Key; 2]) -> Option<Key> {
        let line = self.lines[at];
        let token = self.statement_token(at)?;
        self.choose_statement(token, before);
        let returns = Key::number(self.function.signature().returns as i32);
        let block = self.blocks.last().map_or(NONE, |block| block.key);
        let root = Place { parent: before[0].and(block), grandparent: NONE, sibling: NONE };
        let place = root.under(token, 0, if token == Token::RETURN { returns } else { NONE });
        if let Some(Array::Scratch(_)) = line.changed_array() {
            self.choose_among(self.function.scratch_count());
        }
        self.target = line.target();
        match line {
            Line::For { high: Operand::Len(array), .. } if matches!(token, Token::EACH | Token::EACH_OWN) => {
                self.choose_array(array)
            }
            Line::CallInto { .. } => self.operands(at, Token::CALL, place),
            _ if matches!(token, Token::START | Token::SET | Token::IF | Token::WHILE) => {
                _ = self.line_value(at, place)
            }
            Line::Store { op: Some(op), .. } => {
                self.choose(Token::of(op), &[Token::UPDATE.key]);
                self.operands(at, token, root);
            }
            Line::Return(Some(value)) => _ = self.value((value, at), place),
            _ => self.operands(at, token, root),
        }
        self.started |= line.target().map_or(0, Var::bit);
        let closed = if matches!(line, Line::End | Line::Else) { self.blocks.pop() } else { None };
        if line.opens_block() || line == Line::Else {
            self.blocks.extend([token]);
        }
        Some(closed.map_or(token.key, |block| token.key.and(block.key)))
    }

    fn statement_token(&self, at: usize) -> Option<Token> {
        Some(match self.lines[at] {
            Line::For { low: Operand::Const(0), high: Operand::Len(array), span: Span::Up, .. } => {
                by_owner(array, Token::EACH, Token::EACH_OWN)
            }
            Line::For { span: Span::Up, .. } => Token::FOR,
            Line::For { span: Span::Through, .. } => Token::FOR_THROUGH,
            Line::For { span: Span::Down, .. } => Token::FOR_DOWN,
            Line::While(_) => Token::WHILE,
            Line::If(_) => Token::IF,
            Line::Else => Token::ELSE,
            Line::Break => Token::BREAK,
            Line::End => Token::END,
            Line::Return(None) if at + 1 == self.lines.len() => return None,
            Line::Return(_) => Token::RETURN,
            Line::Push { array: Array::Out, .. } => Token::PUSH,
            Line::Push { .. } => Token::KEEP,
            Line::Store { op: None, .. } => Token::STORE,
            Line::Store { .. } => Token::UPDATE,
            Line::Resize { .. } => Token::RESIZE,
            Line::Sort { descending: false, .. } => Token::SORT,
            Line::Sort { .. } => Token::SORT_DESCENDING,
            Line::CallInto { array: Array::Out, .. } => Token::FILL_OUT,
            Line::CallInto { .. } => Token::FILL,
            line => {
                let var = line.target().filter(|var| self.flow.is_state(*var))?;
                let is_first = self.blocks.is_empty() && self.started & var.bit() == 0;
                // Every variable starts at 0, and a search for an extreme at the other end.
                if is_first
                    && [0, i32::MIN, i32::MAX]
                        .map(|start| Line::Assign { var, value: Expr::of(start) })
                        .contains(&line)
                {
                    return None;
                }
                if is_first { Token::START } else { Token::SET }
            }
        })
    }

    fn hash(&self, read: Read) -> Key {
        match self.flow.source(read) {
            Ok(at) => self.trees[at],
            Err((Operand::Const(value), _)) => Key::number(value),
            Err((Operand::Var(var), _)) => Token::STATE.key.and(Key(var.0.into())),
            Err((Operand::Param(param), _)) => Token::PARAMETER.key.and(Key(param.into())),
            Err((Operand::Len(array), _)) => Token::LENGTH.key.and(array_key(array)),
        }
    }

    fn hash_of_line(&self, at: usize) -> Key {
        let line = self.lines[at];
        let what = line.op().map_or(Key(line.callee().map_or(0, u32::from)), |op| Token::of(op).key);
        let operands = line.operands().map(|operand| self.hash((operand, at)));
        operands.chain(line.arrays().map(array_key)).fold(what, Key::and)
    }

    fn token(&self, read: Read) -> Token {
        match self.flow.source(read) {
            Ok(at) => match self.line_token(at) {
                token @ (Token::ELEMENT | Token::OWN_ELEMENT) => token,
                _ if self.described.contains(&self.trees[at]) => Token::AGAIN,
                token => token,
            },
            Err((Operand::Const(_), _)) => Token::CONSTANT,
            Err((Operand::Param(param), _)) if self.unread >> param & 1 == 1 => Token::PARAMETER,
            Err((Operand::Param(_), _)) => Token::PARAMETER_AGAIN,
            Err((Operand::Len(array), _)) => by_owner(array, Token::LENGTH, Token::OWN_LENGTH),
            Err((Operand::Var(var), _)) if !self.flow.is_state(var) => Token::COUNTER,
            Err((Operand::Var(var), _)) if self.target == Some(var) => Token::ITSELF,
            Err(_) => Token::STATE,
        }
    }

    fn line_token(&self, at: usize) -> Token {
        match self.lines[at] {
            Line::Load { array, index, .. } if self.token((index, at)) == Token::COUNTER => {
                by_owner(array, Token::ELEMENT, Token::OWN_ELEMENT)
            }
            Line::Load { array, .. } => by_owner(array, Token::LOAD, Token::OWN_LOAD),
            Line::Select { .. } => Token::SELECT,
            Line::Product { op: Product::MulDiv | Product::UmulDiv, .. } => Token::MUL_DIV,
            Line::Product { .. } => Token::MUL_SHIFT,
            Line::Assign { value, .. } | Line::If(value) | Line::While(value) => {
                if let Some((token, _)) = self.flow.rounding(value, at) {
                    return token;
                }
                let joins = || self.flow.is_condition((value.a, at)) && self.flow.is_condition((value.b, at));
                match value.op {
                    Op::And | Op::Min | Op::Mul if joins() => Token::BOTH,
                    Op::Or | Op::Max if joins() => Token::EITHER,
                    _ => Token::of(self.in_order(value, at).op),
                }
            }
            _ => Token::CALL,
        }
    }

    /// Of two operands that may change places, a constant goes second, and the plainer one otherwise.
    fn in_order(&self, value: Expr, at: usize) -> Expr {
        let rank = |operand| match self.flow.source((operand, at)) {
            Err((Operand::Var(var), _)) if self.target == Some(var) => 0,
            Ok(line) if !matches!(self.lines[line], Line::Load { .. }) => 1,
            Ok(_) => 2,
            Err((Operand::Var(_), _)) => 3,
            Err((Operand::Len(_), _)) => 4,
            Err((Operand::Param(_), _)) => 5,
            Err((Operand::Const(_), _)) => 6,
        };
        let Some(op) = value.op.swapped() else { return value };
        let swaps = (rank(value.a), value.op) > (rank(value.b), op);
        if swaps { Expr { op, a: value.b, b: value.a } } else { value }
    }

    fn choose_value(&mut self, token: Token, place: Place) {
        // The shortest context says which leaves there can be.
        let offered = [self.loop_depth() > 0, self.count_of(Kind::Array) > 0, self.unread != 0];
        let offered = Key(offered.into_iter().fold(0, |set, is_offered| 2 * set + u32::from(is_offered)));
        let parts = [
            const { Key::named("value") }.and(offered),
            place.parent,
            place.sibling.and(Key(self.started.min(1) as u32)),
            place.grandparent,
            self.setting.flavour.and(Key(self.unread.count_ones().min(2))),
        ];
        self.choose(token, &parts);
    }

    /// Gives the key of its token.
    fn value(&mut self, read: Read, place: Place) -> Key {
        let (token, source) = (self.token(read), self.flow.source(read));
        if let Ok(at) = source
            && token != Token::AGAIN
        {
            let key = self.line_value(at, place);
            if !matches!(token, Token::ELEMENT | Token::OWN_ELEMENT) {
                self.described.extend([self.trees[at]]);
            }
            return key;
        }
        self.choose_value(token, place);
        match source {
            Ok(_) => self.choose_among(self.described.len()),
            Err((Operand::Const(value), _)) => self.constant(value, place),
            Err((Operand::Param(param), _)) => {
                let unread = self.unread.count_ones() as usize;
                self.choose_among(if token == Token::PARAMETER {
                    unread
                } else {
                    self.count_of(Kind::Number) - unread
                });
                self.unread &= !(1 << param);
            }
            Err((Operand::Len(array), _)) => self.choose_array(array),
            Err(_) if token == Token::COUNTER => self.choose_among(self.loop_depth()),
            Err(_) if token == Token::STATE => self.choose_among(self.flow.state_count()),
            Err(_) => {}
        }
        token.key
    }

    fn line_value(&mut self, at: usize, place: Place) -> Key {
        let value = match self.lines[at] {
            Line::Assign { value, .. } | Line::If(value) | Line::While(value) => Some(value),
            _ => None,
        };
        if let Some(Expr { op: Op::Copy, a, .. }) = value {
            return self.value((a, at), place);
        }
        let token = self.line_token(at);
        self.choose_value(token, place);
        let Some(Expr { op, a, b }) = value.map(|value| self.in_order(value, at)) else {
            self.operands(at, token, place);
            return token.key;
        };
        let is_unsigned = op.is_unsigned() || op == Op::Ushr;
        if (is_unsigned || op == Op::Shr || op.unsigned().is_some())
            && is_unsigned != self.setting.is_unsigned
        {
            // Of two twins that both fit, the one that suits the task's numbers is meant.
            self.pay(Price::LEAST);
        }
        // Past its own token, a division is the same however it rounds.
        let rounded = value.and_then(|value| self.flow.rounding(value, at));
        let (key, token) = (token.key, if rounded.is_some() { Token::of(op) } else { token });
        // The second operand goes first: as a constant, it says much about the other.
        let second = if op.is_unary() { NONE } else { self.value((b, at), place.under(token, 1, NONE)) };
        if let (true, Err((Operand::Const(count), _))) = (op.shifts(), self.flow.source((b, at))) {
            self.remember(1 << (count & 31));
        }
        self.value(rounded.map_or((a, at), |rounded| rounded.1), place.under(token, 0, second));
        key
    }

    /// What a line reads, unless it has an operator.
    fn operands(&mut self, at: usize, mut token: Token, place: Place) {
        let line = self.lines[at];
        if let Line::Load { array, .. } = line {
            self.choose_array(array);
            if matches!(token, Token::ELEMENT | Token::OWN_ELEMENT) {
                return self.choose_among(self.loop_depth());
            }
        }
        if let Some(callee) = line.callee().map(|index| self.function.callee(index)) {
            // Its stated cost covers that it is a call at all.
            self.pay(Price::of_bits(callee.cost().saturating_sub(1).into()));
            token.key = token.key.and(Key::named(callee.name()));
        }
        for array in line.arguments().iter().filter_map(Argument::array) {
            if self.function.scratch_count() > 0 {
                self.choose(by_owner(array, Token::ARRAY, Token::OWN_ARRAY), &[Token::ARRAY.key]);
            }
            self.choose_array(array);
        }
        let mut sibling = NONE;
        for (operand, slot) in line.operands().zip(0..) {
            let place = if line.callee().is_some() {
                Place {
                    parent: Token::CALL.key,
                    grandparent: token.key.and(Key::number(slot)),
                    sibling: NONE,
                }
            } else {
                place.under(token, slot, sibling)
            };
            sibling = self.value((operand, at), place);
        }
    }

    fn choose_array(&mut self, array: Array) {
        self.choose_among(match array {
            Array::Param(_) => self.count_of(Kind::Array),
            _ => self.function.scratch_count(),
        });
    }

    fn constant(&mut self, value: i32, place: Place) {
        let follows = |&earlier: &i32| match value {
            -2..=2 => None,
            _ if value == earlier => Some(Token::SAME),
            _ if value.unsigned_abs() + 1 == earlier.unsigned_abs() => Some(Token::ONE_LESS),
            _ if value == earlier / 2 => Some(Token::HALF),
            _ if value.unsigned_abs() == earlier.unsigned_abs() + 1 => Some(Token::ONE_MORE),
            _ => None,
        };
        let written = Token { key: Key::number(value), hand_set: Price::of_bits(constant_cost(value)) };
        match self.recent.iter().rev().find_map(follows) {
            _ if self.setting.suggested.contains(&value) => self.pay(Price::of_bits(2)),
            _ if self.setting.characters.has(value) => self.pay(Price::of_bits(4)),
            token => {
                let parts =
                    [const { Key::named("constant") }, place.parent, place.grandparent, self.setting.flavour];
                self.choose(token.unwrap_or(written), &parts);
            }
        }
        if value.unsigned_abs() > 2 {
            self.remember(value);
        }
    }

    fn remember(&mut self, value: i32) {
        if self.recent.is_full() {
            self.recent.pop_front();
        }
        _ = self.recent.push_back(value);
    }
}

fn by_owner(array: Array, callers: Token, own: Token) -> Token {
    if matches!(array, Array::Param(_)) { callers } else { own }
}

fn array_key(array: Array) -> Key {
    Key::number(match array {
        Array::Param(param) => param.into(),
        Array::Out => -1,
        Array::Scratch(number) => -2 - i32::from(number),
    })
}
