//! Writes a state loop as a person would: what is read of the guard stands inside its branch.

use super::candidate::{Candidate, Loop, Reading};
use crate::lang::builder::{ENDLESS, leave_unless};
use crate::lang::{Expr, Line, Op, Operand, Var};
use crate::search::bank::HAS_EXTRAS;
use crate::search::bank::lower::Lowerer;
use crate::search::bank::rule::{Rule, Scope, identity};
use crate::search::bank::store::{Id, flag};

/// Writes the whole program. `root` is its result, or that of each turn; `found` has the loop that it reads
/// and the node that stands for the reading.
pub(super) fn write(lowerer: &mut Lowerer<'_>, found: Option<(Candidate, Id)>, root: Id) -> Option<()> {
    let is_array = HAS_EXTRAS && lowerer.store.node(root).sort().scope() == Scope::Turn;
    if let Some((candidate, reading)) = found {
        let mut nodes = candidate.nodes(lowerer.store);
        if is_array && root != reading {
            nodes.push(root).ok()?;
        }
        lowerer.prepare(&nodes)?;
        let Loop { start, older_start, .. } = candidate.of;
        let starts = [lowerer.in_turn(start)?, lowerer.in_turn(older_start.unwrap_or(start))?];
        let [state, older] = starts.map(|start| lowerer.code.variable(start));
        let initial = match candidate.reading {
            Reading::Fold(op) => identity(op, false).into(),
            Reading::Until(_) => lowerer.store.layout.frame.end(&mut lowerer.code).0,
            Reading::Find(_) => (-1).into(),
            reading => i32::from(matches!(reading, Reading::Never(_))).into(),
        };
        let total = lowerer.code.variable(initial);
        let mut writer = Writer { lowerer, candidate, state, older, total, reading, root };
        let result = writer.whole(&nodes)?;
        lowerer.bind(reading, result)?;
    } else if is_array {
        lowerer.map(&[root], None)?;
    }
    if !is_array {
        let value = lowerer.number(root)?;
        lowerer.code.line(Line::Return(Some(value)));
    }
    Some(())
}

struct Writer<'a, 's> {
    lowerer: &'a mut Lowerer<'s>,
    candidate: Candidate,
    state: Var,
    older: Var,
    total: Var,
    reading: Id,
    root: Id,
}

impl Writer<'_, '_> {
    /// Writes the loop, and gives its reading.
    fn whole(&mut self, nodes: &[Id]) -> Option<Operand> {
        let Candidate { of, reading, value, test, is_after } = self.candidate;
        self.lowerer.states = Some([self.state, self.older]);
        match of.condition {
            Some(condition) => self.open_while(condition)?,
            None => self.lowerer.open_prepared(nodes, None)?,
        }
        let side = reading.side().filter(|_| HAS_EXTRAS && test.is_none());
        if !is_after && side.is_none() {
            self.read()?;
        }
        let reads_older = nodes.iter().any(|&id| self.lowerer.store.node(id).has(flag::OLDER_STATE));
        if of.older_start.is_none() && reads_older {
            self.lowerer.code.set(self.older, self.state);
        }
        match of.guard {
            Some((guard, otherwise)) => self.branches(guard, [otherwise, of.update], side)?,
            None => {
                let next = self.lowerer.in_turn(of.update)?;
                let code = &mut self.lowerer.code;
                if of.older_start.is_some() {
                    let next = code.variable(next);
                    code.set(self.older, self.state);
                    code.set(self.state, next);
                } else {
                    code.set(self.state, next);
                }
            }
        }
        self.lowerer.forget_turn();
        if is_after && side.is_none() {
            self.read()?;
        }
        self.lowerer.close();
        match (reading, value.or(test)) {
            (Reading::Last, Some(view)) => self.lowerer.in_turn(view),
            (Reading::Last, None) => Some(self.state.into()),
            _ => Some(self.total.into()),
        }
    }

    fn open_while(&mut self, condition: Id) -> Option<()> {
        let lowerer = &mut *self.lowerer;
        let (store, node) = (lowerer.store, lowerer.store.node(condition));
        let is_ready = |&id: &Id| !store.node(id).has(flag::STATE) || !store.node(id).has(flag::COMPOUND);
        if let Rule::Op(op) = store.rule(condition)
            && store.arguments(condition).iter().all(is_ready)
        {
            let (a, b) = (lowerer.in_turn(node.args[0])?, lowerer.in_turn(node.args[1])?);
            let test = lowerer.ordered(op, condition, a, b);
            lowerer.code.line(Line::While(test));
        } else {
            lowerer.code.line(ENDLESS);
            let test = Expr::of(lowerer.in_turn(condition)?);
            leave_unless(test).into_iter().for_each(|line| lowerer.code.line(line));
        }
        Some(())
    }

    /// Writes the guarded update. `arms` are for where the guard fails and holds; `side` is the one that is read.
    fn branches(&mut self, guard: Id, arms: [Id; 2], side: Option<bool>) -> Option<()> {
        let mut test = self.lowerer.in_turn(guard)?;
        let is_idle = |holds: bool| {
            self.lowerer.store.rule(arms[usize::from(holds)]) == Rule::State && side != Some(holds)
        };
        let first = side.unwrap_or(!is_idle(true));
        if side.is_none() && !is_idle(true) && !is_idle(false) {
            let (otherwise, then) = (self.lowerer.in_turn(arms[0])?, self.lowerer.in_turn(arms[1])?);
            let next = self.lowerer.code.select(test, then, otherwise);
            self.lowerer.code.set(self.state, next);
            return Some(());
        } else if !first {
            test = self.lowerer.code.op(Op::Eq, test, 0);
        }
        self.lowerer.code.open_if(test);
        for holds in [first, !first] {
            if holds != first {
                self.lowerer.code.line(Line::Else);
            }
            let reads_after =
                side == Some(holds) && self.candidate.is_after && self.candidate.value.is_some();
            if side == Some(holds) && !reads_after {
                self.count()?;
            }
            let next = self.lowerer.in_turn(arms[usize::from(holds)])?;
            self.lowerer.code.set(self.state, next);
            self.lowerer.forget_turn();
            if reads_after {
                self.count()?;
                self.lowerer.forget_turn();
            }
        }
        self.lowerer.code.close();
        Some(())
    }

    /// Writes what the reading does on every turn.
    fn read(&mut self) -> Option<()> {
        let Candidate { reading, value, test, .. } = self.candidate;
        if let (Some(holds), Some(test), true) = (reading.side(), test, HAS_EXTRAS) {
            let test = self.lowerer.in_turn(test)?;
            let test = if holds { test } else { self.lowerer.code.op(Op::Eq, test, 0) };
            self.lowerer.code.open_if(test);
            self.count()?;
            self.lowerer.code.close();
            self.lowerer.forget_turn();
            return Some(());
        }
        let value = value.or(test).map_or(Some(self.state.into()), |view| self.lowerer.in_turn(view))?;
        match reading {
            Reading::Turns => self.lowerer.code.update(self.total, Op::Add, 1),
            Reading::Fold(op) => self.lowerer.code.update(self.total, op, value),
            Reading::Each if HAS_EXTRAS => {
                self.lowerer.bind(self.reading, value)?;
                let output = self.lowerer.in_turn(self.root)?;
                self.lowerer.output(output);
            }
            _ => {}
        }
        Some(())
    }

    /// Writes what the reading does on a turn that counts.
    fn count(&mut self) -> Option<()> {
        let lowerer = &mut *self.lowerer;
        let found = match self.candidate.reading {
            Reading::Count(_) => {
                lowerer.code.update(self.total, Op::Add, 1);
                return Some(());
            }
            Reading::Keep(_) => {
                return lowerer.in_turn(self.candidate.value?).map(|value| lowerer.output(value));
            }
            Reading::Until(_) | Reading::Find(_) => lowerer.header.counter,
            reading => i32::from(matches!(reading, Reading::Any(_))).into(),
        };
        lowerer.code.set(self.total, found);
        lowerer.code.line(Line::Break);
        Some(())
    }
}
