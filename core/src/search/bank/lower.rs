//! Turns nodes into ordinary lines and loops.

use super::HAS_EXTRAS;
use super::frame::{Digits, Header};
use super::rule::{Fallback, Rule, Scope, Source, Walk, identity};
use super::store::{Id, Store};
use crate::lang::Builder;
use crate::lang::{Array, Expr, Kind, Line, MAX_PARAMS, Op, Operand, Program, Signature, Span, Var};
use crate::search::costs::{Part, Symbols};
use crate::search::sort_few;

const MOST_NODES: usize = 96;
const ZERO: Operand = Operand::Const(0);

/// The places in their list of the given columns that a program reads.
pub(super) type Used = heapless::Vec<u32, MAX_PARAMS>;
type Ids = heapless::Vec<Id, MOST_NODES>;

/// Every method gives nothing if the program outgrows its limits.
pub(super) struct Lowerer<'a> {
    pub(super) store: &'a Store<'a>,
    pub(super) code: Builder,
    /// What the nodes written so far were priced by.
    symbols: Symbols,
    /// The nodes written so far. Those of a loop's turns are forgotten when it closes.
    values: heapless::Vec<(Id, Operand), MOST_NODES>,
    /// The variables that the open loop carries from turn to turn, and their nodes.
    carried: heapless::Vec<(Id, Var), 8>,
    /// The scratch array that holds each parameter in order.
    sorted: [Option<u8>; MAX_PARAMS + 1],
    pub(super) header: Header,
    /// The variables of a state loop: its state, and that of one turn earlier.
    pub(super) states: Option<[Var; 2]>,
    pub(super) used: Used,
    /// The types of the task's parameters, and then of those columns.
    params: heapless::Vec<Kind, MAX_PARAMS>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn new(store: &'a Store<'a>) -> Self {
        let header = Header { counter: ZERO, inner: ZERO };
        Self {
            store,
            code: Builder::default(),
            symbols: Symbols::default(),
            values: heapless::Vec::new(),
            carried: heapless::Vec::new(),
            sorted: [None; MAX_PARAMS + 1],
            header,
            states: None,
            used: Used::new(),
            params: store.layout.task.signature().params().iter().copied().collect(),
        }
    }

    pub(super) fn finish(&self) -> Option<(Program, Symbols)> {
        let signature = Signature::new(&self.params, self.store.layout.task.signature().returns)?;
        Some((self.code.finish(signature)?, self.symbols))
    }

    /// Changes the symbols that were paid for. Only training reads them, so a small build keeps none.
    pub(super) fn pay(&mut self, change: impl FnOnce(Symbols) -> Symbols) {
        if HAS_EXTRAS {
            self.symbols = change(self.symbols);
        }
    }

    /// Writes a once-per-example node, and all it needs.
    pub(super) fn number(&mut self, id: Id) -> Option<Operand> {
        self.prepare(&[id])?;
        self.known(id)
    }

    /// Opens the frame's loop, ready for [`Self::in_turn`] of each root. `length` ends a loop over the result.
    pub(super) fn open(&mut self, roots: &[Id], length: Option<Id>) -> Option<()> {
        if let Some(length) = length {
            self.prepare(&[length])?;
        }
        self.prepare(roots)?;
        self.open_prepared(roots, length)
    }

    /// Writes a loop that appends each root on each turn.
    pub(super) fn map(&mut self, roots: &[Id], length: Option<Id>) -> Option<()> {
        self.open(roots, length)?;
        for &root in roots {
            let value = self.in_turn(root)?;
            self.output(value);
        }
        self.close();
        Some(())
    }

    /// Takes a node as written.
    pub(super) fn bind(&mut self, id: Id, value: Operand) -> Option<()> {
        self.values.push((id, value)).ok()
    }

    /// Writes a node inside the open loop.
    pub(super) fn in_turn(&mut self, root: Id) -> Option<Operand> {
        for id in self.needed(&[root], false)? {
            let value = self.plain(id)?;
            self.bind(id, value)?;
        }
        self.known(root)
    }

    /// Appends `value` to the result, and keeps it for the nodes that read earlier outputs.
    pub(super) fn output(&mut self, value: Operand) {
        self.code.push(Array::Out, value);
        let mut readers = self.carried.clone();
        readers.retain(|&(id, _)| matches!(self.store.rule(id), Rule::Previous { .. }));
        for (_, var) in readers {
            self.code.set(var, value);
        }
    }

    pub(super) fn close(&mut self) {
        self.store.layout.frame.close(&mut self.code, self.header);
        self.forget_turn();
    }

    /// The array that holds `source`. The first call for a sorted one writes the copy.
    fn array(&mut self, source: Source) -> Array {
        if !source.sorted {
            return Array::Param(source.param);
        }
        if let Some(number) = self.sorted[usize::from(source.param)] {
            return Array::Scratch(number);
        }
        let number = self.sorted.iter().flatten().count() as u8;
        self.sorted[usize::from(source.param)] = Some(number);
        let arrays = self.store.layout.task.signature().positions(Kind::Array);
        for param in arrays.filter(|&param| source.param == param || source.param == Source::JOINED) {
            let element = self.code.open_each(Array::Param(param));
            self.code.push(Array::Scratch(number), element);
            self.code.close();
        }
        self.code.line(Line::Sort { array: Array::Scratch(number), descending: false });
        Array::Scratch(number)
    }

    fn known(&self, id: Id) -> Option<Operand> {
        self.values.iter().find(|value| value.0 == id).map(|value| value.1)
    }

    fn scope(&self, id: Id) -> Scope {
        self.store.node(id).sort().scope()
    }

    pub(super) fn forget_turn(&mut self) {
        let store = self.store;
        self.values.retain(|value| store.node(value.0).sort().scope() == Scope::Example);
        self.carried.clear();
    }

    /// The unwritten nodes under `roots`, arguments first.
    fn needed(&self, roots: &[Id], through_loops: bool) -> Option<Ids> {
        self.under(roots, |id| self.known(id).is_none() && (through_loops || self.scope(id) == Scope::Turn))
    }

    /// The nodes that are reached from `roots` through `wanted` ones, arguments first.
    fn under(&self, roots: &[Id], wanted: impl Fn(Id) -> bool) -> Option<Ids> {
        let mut ids = Ids::new();
        let add = |ids: &mut Ids, id: Id| {
            if wanted(id) && !ids.contains(&id) { ids.push(id).ok() } else { Some(()) }
        };
        roots.iter().try_for_each(|&root| add(&mut ids, root))?;
        let mut next = 0;
        while let Some(&id) = ids.get(next) {
            self.store.arguments(id).iter().try_for_each(|&argument| add(&mut ids, argument))?;
            next += 1;
        }
        sort_few(&mut ids, |&id| id);
        Some(ids)
    }

    /// Writes everything under `roots` that is worked out once per example.
    pub(super) fn prepare(&mut self, roots: &[Id]) -> Option<()> {
        if HAS_EXTRAS {
            self.tally_symbols(roots)?;
        }
        for id in self.needed(roots, true)? {
            let rule = self.store.rule(id);
            if let Rule::Field(source) | Rule::Read(source, _) | Rule::Gather(source) = rule {
                self.array(source);
            }
            if self.scope(id) == Scope::Example {
                let value = match rule {
                    Rule::Fold { .. } | Rule::FoldTest(_) | Rule::Find { .. } | Rule::Deciding => {
                        self.fold(id)?
                    }
                    Rule::Best(better) => self.best(id, better)?,
                    _ => self.plain(id)?,
                };
                self.bind(id, value)?;
            }
        }
        Some(())
    }

    /// A node is paid for each time that it is used, although it is written once.
    #[inline(never)]
    fn tally_symbols(&mut self, roots: &[Id]) -> Option<()> {
        let mut open = Ids::from_slice(roots).ok()?;
        while let Some(id) = open.pop() {
            let production = self.store.production(id);
            let own = production.rule.symbols(self.store.node(id).args[0]);
            self.symbols = self.symbols.plus(own).with_if(production.is_loose(), Part::Strain);
            open.extend_from_slice(self.store.arguments(id)).ok()?;
        }
        Some(())
    }

    pub(super) fn open_prepared(&mut self, roots: &[Id], length: Option<Id>) -> Option<()> {
        let mut scans = self.needed(roots, false)?;
        for &id in &scans {
            let start = match self.store.rule(id) {
                Rule::Scan { op, .. } => identity(op, false).into(),
                Rule::ScanTest(op) => identity(op, true).into(),
                Rule::Streak | Rule::Rise => ZERO,
                Rule::Previous { back: 1, start } => {
                    start.map_or(ZERO, |array| self.code.load(Array::Param(array), 0))
                }
                _ => continue,
            };
            self.carried.push((id, self.code.variable(start))).ok()?;
        }
        let end = self.loop_end(&scans, length)?;
        self.header = self.store.layout.frame.open(&mut self.code, end);
        // Accumulators move on every turn, so they come before any condition.
        scans.retain(|&id| {
            matches!(self.store.rule(id), Rule::Scan { .. } | Rule::ScanTest(_) | Rule::Streak | Rule::Rise)
        });
        scans.into_iter().try_for_each(|id| self.in_turn(id).map(drop))
    }

    /// Where the frame's loop ends. Every example kept it inside the arrays that it walks along, so
    /// it stops with the shortest of them rather than read zeros beyond.
    fn loop_end(&mut self, body: &[Id], length: Option<Id>) -> Option<Operand> {
        let (mut end, mut inside) = match length {
            Some(length) => (self.known(length)?, self.measured(length)?),
            None => self.store.layout.frame.end(&mut self.code),
        };
        for &id in body.iter().rev().filter(|&&id| !self.store.production(id).is_loose()) {
            if let Rule::Read(source, Walk { stride: -1 | 1, offset }) = self.store.rule(id)
                && inside >> source.param & 1 == 0
            {
                let last =
                    self.code.op(Op::Sub, Operand::Len(Array::Param(source.param)), i32::from(offset.max(0)));
                (end, inside) = (self.code.op(Op::Min, end, last), inside | 1 << source.param);
            }
        }
        Some(end)
    }

    /// The parameters whose lengths a node is worked out from, as a bit set.
    fn measured(&self, id: Id) -> Option<u16> {
        let lengths = self.under(&[id], |_| true)?.into_iter().map(|id| match self.store.rule(id) {
            Rule::Length(array) => 1 << array,
            _ => 0,
        });
        Some(lengths.fold(0, |set, bit| set | bit))
    }

    /// Opens a loop over a slice, cut to the ends of its array, and gives the element.
    pub(super) fn open_slice(&mut self, source: Source, low: Id, high: Id, span: Span) -> Option<Operand> {
        let (array, start, mut end) = (self.array(source), self.number(low)?, self.number(high)?);
        let measured = self.measured(high)?;
        if measured >> source.param & 1 == 0 && (source.param != Source::JOINED || measured == 0) {
            end = self.code.op(Op::Min, end, Operand::Len(array));
        }
        let start = self.code.op(Op::Max, start, 0);
        self.symbols =
            self.symbols.with_if(source.sorted, Part::Sorted).with_if(span == Span::Down, Part::Reversed);
        let index = self.code.open_for(start, end, span);
        Some(self.code.load(array, index))
    }

    fn fold(&mut self, id: Id) -> Option<Operand> {
        let (rule, arguments) = (self.store.rule(id), self.store.arguments(id));
        let total = self.code.variable(match rule {
            Rule::Find { fallback: Fallback::Length(array), .. } => Operand::Len(Array::Param(array)),
            Rule::Find { fallback: Fallback::Const(value), .. } => i32::from(value).into(),
            Rule::Fold { op, .. } => identity(op, false).into(),
            _ => i32::from(rule == Rule::FoldTest(Op::And)).into(),
        });
        self.open_prepared(arguments, None)?;
        let guard = if matches!(rule, Rule::FoldTest(_) | Rule::Deciding) {
            arguments.first()
        } else {
            arguments.get(1)
        };
        if let Some(&guard) = guard {
            let test = self.in_turn(guard)?;
            let test = if rule == Rule::FoldTest(Op::And) { self.code.op(Op::Eq, test, 0) } else { test };
            self.code.open_if(test);
        }
        let value = self.in_turn(arguments[0])?;
        match rule {
            Rule::Fold { op, .. } => self.code.update(total, op, value),
            Rule::FoldTest(Op::Add) => self.code.update(total, Op::Add, 1),
            Rule::FoldTest(op) => self.code.set(total, i32::from(op == Op::Or)),
            _ => self.code.set(total, value),
        }
        if matches!(rule, Rule::Find { first: true, .. } | Rule::FoldTest(Op::And | Op::Or) | Rule::Deciding)
        {
            self.code.line(Line::Break);
        }
        if guard.is_some() {
            self.code.close();
        }
        self.close();
        Some(total.into())
    }

    fn best(&mut self, id: Id, better: Op) -> Option<Operand> {
        let arguments = self.store.arguments(id);
        let (found, best_key) = (self.code.variable(0), self.code.variable(self.store.rule(id).worst_key()));
        self.open_prepared(arguments, None)?;
        let key = self.in_turn(arguments[1])?;
        self.code.line(Line::If(Expr::new(better, key, best_key)));
        self.code.set(best_key, key);
        let value = self.in_turn(arguments[0])?;
        self.code.set(found, value);
        self.code.close();
        self.close();
        Some(found.into())
    }

    /// Writes one node whose arguments are known.
    fn plain(&mut self, id: Id) -> Option<Operand> {
        let (rule, raw) = (self.store.rule(id), self.store.node(id).args.map(|arg| arg as i32));
        let mut arguments = [ZERO; 3];
        for (operand, &argument) in arguments.iter_mut().zip(self.store.arguments(id)) {
            *operand = self.known(argument)?;
        }
        let ([a, b, c], header) = (arguments, self.header);
        let carried = self.carried.iter().find(|entry| entry.0 == id).map(|entry| entry.1);
        Some(match rule {
            Rule::Const => raw[0].into(),
            Rule::Param(param) => Operand::Param(param),
            Rule::Given => HAS_EXTRAS.then(|| self.given(id))??,
            Rule::Length(array) => Operand::Len(Array::Param(array)),
            Rule::Field(source) => {
                let array = self.array(source);
                let index =
                    self.code.op(Op::Add, if raw[0] < 0 { Operand::Len(array) } else { ZERO }, raw[0]);
                self.code.load(array, index)
            }
            Rule::Whole(op, array) => {
                let total = self.code.variable(identity(op, false));
                let element = self.code.open_each(Array::Param(array));
                self.code.update(total, op, element);
                self.code.close();
                total.into()
            }
            Rule::Counter => header.counter,
            Rule::Inner => header.inner,
            Rule::Digit => Digits::of(self.store.layout.frame).write_lowest(&mut self.code, header.inner),
            Rule::Edge { array, op, ahead } => self.edge(Array::Param(array), op, ahead),
            Rule::Streak => {
                let longer = self.code.op(Op::Add, carried?, 1);
                let length = self.code.select(a, longer, ZERO);
                self.code.set(carried?, length);
                carried?.into()
            }
            Rule::Rise => {
                let was_off = self.code.op(Op::Eq, carried?, 0);
                let rises = self.code.op(Op::And, a, was_off);
                self.code.set(carried?, a);
                rises
            }
            Rule::Read(source, walk) => self.read(source, walk),
            Rule::Previous { back: 1, .. } => carried?.into(),
            Rule::Previous { back, .. } => {
                let index = self.code.op(Op::Sub, header.counter, i32::from(back));
                self.code.load(Array::Out, index)
            }
            Rule::Op(op) | Rule::Logic(op) => {
                let Expr { op, a, b } = self.ordered(op, id, a, b);
                self.code.op(op, a, b)
            }
            Rule::Idiom(idiom) => idiom.write(&mut self.code, arguments),
            Rule::Threshold(op, _) | Rule::WithConstant(op) => self.code.op(op, a, raw[1]),
            Rule::Product(op) => self.code.product(op, a, b, c),
            Rule::AsNumber | Rule::Spread { .. } => a,
            Rule::Choice | Rule::ChoiceOrZero => self.code.select(a, b, c),
            Rule::Gather(source) => {
                let array = self.array(source);
                self.code.load(array, a)
            }
            Rule::Scan { op, guarded: true } => {
                self.code.open_if(b);
                self.code.update(carried?, op, a);
                self.code.close();
                carried?.into()
            }
            Rule::Scan { op, .. } | Rule::ScanTest(op) => {
                self.code.update(carried?, op, a);
                carried?.into()
            }
            Rule::State => self.states?[0].into(),
            Rule::OlderState => self.states?[1].into(),
            Rule::Fold { .. } | Rule::FoldTest(_) | Rule::Find { .. } | Rule::Best(_) => return None,
            Rule::Deciding | Rule::Reading => return None,
        })
    }

    fn given(&mut self, id: Id) -> Option<Operand> {
        let (place, in_turn) = (self.store.node(id).args[0], self.scope(id) == Scope::Turn);
        if !self.used.contains(&place) {
            self.params.push(if in_turn { Kind::Array } else { Kind::Number }).ok()?;
            self.used.push(place).ok()?;
        }
        let later = self.used.iter().rev().position(|&other| other == place)?;
        let param = (self.params.len() - 1 - later) as u8;
        Some(if in_turn {
            self.code.load(Array::Param(param), self.header.counter)
        } else {
            Operand::Param(param)
        })
    }

    /// Puts the operand that changes first, as in `x > limit` and `state + x`.
    pub(super) fn ordered(&self, op: Op, id: Id, a: Operand, b: Operand) -> Expr {
        use super::store::flag::{OUTPUT, STATE, TURN};
        let node = self.store.node(id);
        let liveliness = |at: usize| {
            let argument = self.store.node(node.args[at]);
            (
                argument.has(STATE | OUTPUT),
                argument.has(TURN),
                argument.cost,
                core::cmp::Reverse(node.args[at]),
            )
        };
        match op.swapped() {
            Some(swapped) if !self.store.is_draft(id) && liveliness(1) > liveliness(0) => {
                Expr::new(swapped, b, a)
            }
            _ => Expr::new(op, a, b),
        }
    }

    fn read(&mut self, source: Source, Walk { stride, offset }: Walk) -> Operand {
        let (array, counter) = (self.array(source), self.header.counter);
        let base = match stride {
            0 => self.header.inner,
            1.. => self.code.op(Op::Mul, counter, i32::from(stride)),
            _ => {
                let last = self.code.op(Op::Sub, Operand::Len(array), 1);
                self.code.op(Op::Sub, last, counter)
            }
        };
        let index = self.code.op(Op::Add, base, i32::from(offset));
        self.code.load(array, index)
    }

    fn edge(&mut self, array: Array, op: Op, ahead: bool) -> Operand {
        let (counter, differs) = (self.header.counter, op == Op::Ne);
        let index = self.code.op(Op::Add, counter, if ahead { 1 } else { -1 });
        let at_end = match (ahead, differs) {
            (true, _) => self.code.op(Op::Ge, index, Operand::Len(array)),
            (false, true) => self.code.op(Op::Eq, counter, 0),
            (false, false) => self.code.op(Op::Gt, counter, 0),
        };
        let (element, neighbour) = (self.code.load(array, counter), self.code.load(array, index));
        let compared = self.code.op(op, element, neighbour);
        self.code.op(if differs { Op::Or } else { Op::And }, at_end, compared)
    }
}
