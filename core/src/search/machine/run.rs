//! Runs instructions under masks.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::code::kind::{
    ASSIGN, BREAK, CALL, CLEAR, COPY, ELSE, END, FOR, IF, LOAD, PRODUCT, PUSH, RESIZE, RETURN, SELECT, SORT,
    STORE, WHILE,
};
use super::code::{DOWN, THROUGH};
use super::{ALL_LANES, Ending, Instruction, LENS, LaneSet, MOST_BLOCKS, Machine};
use crate::lang::{Op, Product};
use crate::resume::{Meter, Work};
use crate::vector::{self, LANES, Lanes, Mask};

/// Up to this many rows, comparing an index with each is quicker than following it lane by lane.
const FEW_ROWS: usize = 24;

/// An open block.
#[derive(Clone, Copy, Default)]
struct Block {
    start: u16,
    /// The lanes that reached it.
    entered: LaneSet,
    /// An `If`'s other lanes, or the lanes that were inside the loop around this block.
    saved: LaneSet,
}

impl Machine<'_> {
    /// Runs linked code.
    #[inline(never)]
    pub(crate) fn run(&mut self, level: Level, code: &[Instruction], meter: &mut Meter) -> Ending {
        dispatch!(level, simd => self.run_on(simd, code, meter))
    }

    #[inline(always)]
    fn run_on<S: Simd>(&mut self, simd: S, code: &[Instruction], meter: &mut Meter) -> Ending {
        let mut blocks = [Block::default(); MOST_BLOCKS];
        let (mut at, mut depth, mut steps, mut fuel) = (0, 0, 0, Lanes::splat(simd, self.fuel));
        // The lanes that run the current line, those that have not left the innermost loop, and those that have
        // neither failed nor left the innermost function.
        let (mut active, mut looping, mut running) = (self.lanes, self.lanes, self.lanes);
        let (mut failed, mut strained) = (0, Mask::splat(simd, false));
        while let Some(&instruction) = code.get(at) {
            (at, steps) = (at + 1, steps + 1);
            let lanes = active & instruction.lanes;
            match instruction.kind {
                // Each kind has an arm of its own, so that one jump reaches it.
                ASSIGN => _ = self.statement::<S, ASSIGN>(simd, instruction, lanes, &mut strained),
                SELECT => _ = self.statement::<S, SELECT>(simd, instruction, lanes, &mut strained),
                LOAD => _ = self.statement::<S, LOAD>(simd, instruction, lanes, &mut strained),
                STORE => _ = self.statement::<S, STORE>(simd, instruction, lanes, &mut strained),
                PUSH => failed |= self.statement::<S, PUSH>(simd, instruction, lanes, &mut strained),
                IF => {
                    let holds = self.test(simd, instruction, active, &mut strained);
                    blocks[depth] = Block { start: at as u16, entered: active, saved: active & !holds };
                    (depth, active) = (depth + 1, holds);
                }
                ELSE => active = blocks[depth - 1].saved,
                FOR | WHILE | CALL => {
                    blocks[depth] = Block { start: at as u16, entered: active, saved: looping };
                    looping = if instruction.kind == FOR {
                        self.begin_count(simd, instruction, depth, active)
                    } else {
                        active
                    };
                    // A loop's `End` starts each turn, the first too.
                    (depth, at) = (depth + 1, at + usize::from(instruction.c));
                }
                BREAK => (looping, active) = (looping & !active, 0),
                RETURN => (running, looping, active) = (running & !active, looping & !active, 0),
                END => {
                    let block = blocks[depth - 1];
                    let header = code[usize::from(block.start) - 1];
                    match header.kind {
                        IF => {
                            (depth, active) = (depth - 1, block.entered & looping);
                            continue;
                        }
                        FOR => looping = self.count(simd, header, depth - 1, looping),
                        WHILE => looping = self.test(simd, header, looping, &mut strained),
                        _ => (running, looping) = (running | block.entered, 0),
                    }
                    fuel = mask(simd, looping).select(fuel - 1, fuel);
                    failed |= looping & fuel.simd_lt(0).to_bitmask() as LaneSet;
                    if self.is_strict && (failed != 0 || strained.any_true()) {
                        break;
                    }
                    (running, looping) = (running & !failed, looping & !failed);
                    if looping != 0 {
                        (active, at) = (looping, block.start.into());
                    } else {
                        (depth, active, looping) =
                            (depth - 1, block.entered & running, block.saved & running);
                    }
                }
                CLEAR => {
                    let Instruction { target, a, b, c, .. } = instruction;
                    for register in (a..b).chain(LENS as u8 + target..LENS as u8 + c) {
                        vector::store(Lanes::splat(simd, 0), self.row_mut(register));
                    }
                }
                PRODUCT => strained |= mask(simd, self.product(instruction, lanes)),
                _ if lanes == 0 => {}
                _ => {
                    let (lens, overflowed) = self.change_array(simd, instruction, lanes, &mut steps);
                    fuel = mask(simd, lanes).select(fuel - lens, fuel);
                    failed |= overflowed;
                }
            }
        }
        meter.spend(15 + 5 * steps / 2);
        let strained = strained.to_bitmask() as LaneSet;
        Ending {
            failed: if self.is_strict && failed | strained != 0 { self.lanes } else { failed },
            strained,
        }
    }

    /// Starts a counted loop, and gives those of `lanes` that have a turn.
    #[inline(always)]
    fn begin_count<S: Simd>(
        &mut self,
        simd: S,
        header: Instruction,
        depth: usize,
        lanes: LaneSet,
    ) -> LaneSet {
        let (low, high) = (self.get(simd, header.a), self.get(simd, header.b));
        let (first, end, has_turn) = match header.op {
            THROUGH => (low, high + 1, !low.simd_gt(high)),
            DOWN => (high - 1, low - 1, low.simd_lt(high)),
            _ => (low, high, low.simd_lt(high)),
        };
        self.counters[depth] = [first.to_array(), end.to_array()];
        lanes & has_turn.to_bitmask() as LaneSet
    }

    /// Starts the next turn of a counted loop in those of `lanes` that have one, and gives them.
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, header: Instruction, depth: usize, lanes: LaneSet) -> LaneSet {
        let [next, end] = &mut self.counters[depth];
        let counter = vector::load(simd, next);
        let lanes = lanes & counter.simd_ne(vector::load(simd, end)).to_bitmask() as LaneSet;
        vector::store(counter + if header.op == DOWN { -1 } else { 1 }, next);
        self.set(simd, header.target, lanes, counter);
        lanes
    }

    /// Gives the lanes that strained. No vector has room for an exact product.
    #[inline(never)]
    fn product(&mut self, Instruction { op, target, a, b, c, .. }: Instruction, lanes: LaneSet) -> LaneSet {
        let (op, mut strained) = (Product::ALL[usize::from(op)], 0);
        for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
            let [a, b, c] = [a, b, c].map(|register| self.row(register)[lane]);
            strained |= LaneSet::from(op.is_strained_by(c)) << lane;
            self.row_mut(target)[lane] = op.apply(a, b, c);
        }
        strained
    }

    /// Copies, resizes or sorts an array. Gives its new lengths, and the lanes that had no room for them.
    #[inline(always)]
    fn change_array<S: Simd>(
        &mut self,
        simd: S,
        Instruction { kind, op, target, a, .. }: Instruction,
        lanes: LaneSet,
        steps: &mut Work,
    ) -> (Lanes<S>, LaneSet) {
        let (zero, old) = (Lanes::splat(simd, 0), self.get(simd, LENS as u8 + target));
        let new = match kind {
            COPY => self.get(simd, LENS as u8 + a),
            RESIZE => self.get(simd, a).max(zero),
            _ => old,
        };
        let fitting = lanes & !new.simd_gt(self.used as i32).to_bitmask() as LaneSet;
        let lens = mask(simd, fitting).select(new, zero);
        let longest = lens.to_array().into_iter().fold(0, i32::max) as usize;
        self.set(simd, LENS as u8 + target, fitting, new);
        *steps += longest as Work / 4;
        if kind == SORT {
            *steps += sort(simd, &mut self.array_mut(target)[..longest], lens, op != 0);
        } else {
            for at in 0..longest {
                let kept = vector::load(simd, &self.array(target)[at]);
                let cells = match kind {
                    COPY => vector::load(simd, &self.array(a)[at]),
                    _ => old.simd_gt(at as i32).select(kept, zero),
                };
                vector::store(mask(simd, fitting).select(cells, kept), &mut self.array_mut(target)[at]);
            }
        }
        (lens, lanes & !fitting)
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, register: u8) -> Lanes<S> {
        vector::load(simd, self.row(register))
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, simd: S, register: u8, lanes: LaneSet, value: Lanes<S>) {
        let merged = mask(simd, lanes).select(value, self.get(simd, register));
        vector::store(merged, self.row_mut(register));
    }

    #[inline(always)]
    fn value<S: Simd>(
        &self,
        simd: S,
        instruction: Instruction,
        lanes: LaneSet,
        strained: &mut Mask<S>,
    ) -> Lanes<S> {
        let (op, b) = (Op::ALL[usize::from(instruction.op)], self.get(simd, instruction.b));
        let a = self.get(simd, instruction.a);
        // The commonest operators are picked without a jump, which rival lines would mispredict.
        if matches!(op, Op::Add | Op::Sub | Op::Mul) {
            let sum = mask(simd, if op == Op::Add { ALL_LANES } else { 0 }).select(a + b, a - b);
            return mask(simd, if op == Op::Mul { ALL_LANES } else { 0 }).select(a * b, sum);
        }
        *strained |= vector::strains(op, b) & mask(simd, lanes);
        vector::apply(op, a, b)
    }

    #[inline(always)]
    fn test<S: Simd>(
        &self,
        simd: S,
        instruction: Instruction,
        lanes: LaneSet,
        strained: &mut Mask<S>,
    ) -> LaneSet {
        let (op, a, b) = (
            Op::ALL[usize::from(instruction.op)],
            self.get(simd, instruction.a),
            self.get(simd, instruction.b),
        );
        *strained |= vector::strains(op, b) & mask(simd, lanes);
        let holds = match op {
            Op::Eq => a.simd_eq(b),
            Op::Ne => a.simd_ne(b),
            Op::Lt => a.simd_lt(b),
            Op::Gt => a.simd_gt(b),
            _ => vector::apply_apart(op, a, b).simd_ne(0),
        };
        lanes & holds.to_bitmask() as LaneSet
    }

    /// Returns the lanes that ran out of space.
    #[inline(always)]
    fn statement<S: Simd, const KIND: u8>(
        &mut self,
        simd: S,
        instruction: Instruction,
        lanes: LaneSet,
        strained: &mut Mask<S>,
    ) -> LaneSet {
        let Instruction { target, a, b, c, .. } = instruction;
        let value = match KIND {
            ASSIGN => self.value(simd, instruction, lanes, strained),
            SELECT => self.get(simd, a).simd_eq(0).select(self.get(simd, c), self.get(simd, b)),
            LOAD => {
                let index = self.index(simd, c, a, lanes, strained);
                self.gather(simd, c, index)
            }
            STORE => {
                let (index, mut value) = (self.index(simd, target, a, lanes, strained), self.get(simd, b));
                let op = Op::ALL[usize::from(instruction.op)];
                if op == Op::Add {
                    value += self.gather(simd, target, index);
                } else if op != Op::Copy {
                    *strained |= vector::strains(op, value) & index.simd_ge(0);
                    value = vector::apply_apart(op, self.gather(simd, target, index), value);
                }
                self.scatter(simd, target, index, value);
                return 0;
            }
            _ => {
                let (len, value) = (self.get(simd, LENS as u8 + target), self.get(simd, a));
                let room = lanes & len.simd_lt(self.used as i32).to_bitmask() as LaneSet;
                self.scatter(simd, target, mask(simd, room).select(len, Lanes::splat(simd, -1)), value);
                self.set(simd, LENS as u8 + target, room, len + 1);
                return lanes & !room;
            }
        };
        self.set(simd, target, lanes, value);
        0
    }

    /// A register as an index into `array`: -1 in idle lanes and where it is out of range.
    #[inline(always)]
    fn index<S: Simd>(
        &self,
        simd: S,
        array: u8,
        register: u8,
        lanes: LaneSet,
        strained: &mut Mask<S>,
    ) -> Lanes<S> {
        let index = self.get(simd, register);
        let inside = index.cast_unsigned().simd_lt(self.get(simd, LENS as u8 + array).cast_unsigned());
        *strained |= mask(simd, lanes) & !inside;
        (mask(simd, lanes) & inside).select(index, Lanes::splat(simd, -1))
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, array: u8, mut index: Lanes<S>) -> Lanes<S> {
        let rows = self.array(array);
        if let Some(row) = shared_row(index) {
            return index.simd_lt(0).select(Lanes::splat(simd, 0), vector::load(simd, &rows[row]));
        }
        if rows.len() > FEW_ROWS {
            let places = index.max(0).to_array();
            let cells = Lanes::from_fn(
                simd,
                #[inline(always)]
                |lane| rows[places[lane] as usize][lane],
            );
            return index.simd_lt(0).select(Lanes::splat(simd, 0), cells);
        }
        let mut value = Lanes::splat(simd, 0);
        for row in rows {
            value = index.simd_eq(0).select(vector::load(simd, row), value);
            index -= 1;
        }
        value
    }

    #[inline(always)]
    fn scatter<S: Simd>(&mut self, simd: S, array: u8, mut index: Lanes<S>, value: Lanes<S>) {
        let rows = self.array_mut(array);
        if let Some(row) = shared_row(index) {
            return vector::store(
                index.simd_lt(0).select(vector::load(simd, &rows[row]), value),
                &mut rows[row],
            );
        }
        if rows.len() > FEW_ROWS {
            let (mut lanes, places, cells) =
                (index.simd_ge(0).to_bitmask(), index.to_array(), value.to_array());
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                rows[places[lane] as usize][lane] = cells[lane];
                lanes &= lanes - 1;
            }
            return;
        }
        for row in rows {
            vector::store(index.simd_eq(0).select(value, vector::load(simd, row)), row);
            index -= 1;
        }
    }
}

#[inline(always)]
fn mask<S: Simd>(simd: S, lanes: LaneSet) -> Mask<S> {
    Mask::from_bitmask(simd, lanes.into())
}

/// The row that every lane with an index points to, as under a loop counter.
#[inline(always)]
fn shared_row<S: Simd>(index: Lanes<S>) -> Option<usize> {
    let idle = index.simd_lt(0);
    let first = index.to_array()[(!idle.to_bitmask()).trailing_zeros() as usize % LANES];
    (first >= 0 && (index.simd_eq(first) | idle).all_true()).then_some(first as usize)
}

/// Sorts the first `lens` cells of each lane by Batcher's merge exchange, which compares the same pairs of rows
/// whatever they hold. Gives the number of pairs.
#[inline(always)]
fn sort<S: Simd>(simd: S, rows: &mut [super::Row], lens: Lanes<S>, descends: bool) -> Work {
    let (top, mut pairs) = (rows.len().next_power_of_two() / 2, 0);
    let mut stride = top;
    while stride > 0 {
        let (mut limit, mut distance, mut side) = (top, stride, 0);
        loop {
            for low in (0..rows.len() - distance).filter(|low| low & stride == side) {
                let (a, b) = (vector::load(simd, &rows[low]), vector::load(simd, &rows[low + distance]));
                let swaps = if descends { a.simd_lt(b) } else { a.simd_gt(b) }
                    & lens.simd_gt((low + distance) as i32);
                vector::store(swaps.select(b, a), &mut rows[low]);
                vector::store(swaps.select(a, b), &mut rows[low + distance]);
                pairs += 1;
            }
            if limit == stride {
                break;
            }
            (distance, limit, side) = (limit - stride, limit / 2, stride);
        }
        stride /= 2;
    }
    pairs / 2
}
