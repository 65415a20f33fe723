//! The values that steps have made. A value is a number or a sequence in each example, and equal ones merge.

use bytemuck::{Pod, Zeroable};

use super::facts::Rows;
use super::rules::{Class, RuleId};
use crate::arena::Arena;
use crate::search::table::{MOST_IDS, Table};
use crate::vector::{Slices, scramble};

/// A value's number.
pub(super) type Id = u32;
pub(super) const NONE: Id = Id::MAX;

/// Values are listed at levels below this.
pub(super) const LEVELS: usize = 48;
/// The most cells of one value, over all the rows.
pub(super) const MOST_CELLS: usize = 4096;

pub(super) mod flag {
    pub(in super::super) const SEQUENCE: u8 = 1;
    /// It depends on no input.
    pub(in super::super) const CONSTANT: u8 = 2;
    /// It holds only zeros and ones.
    pub(in super::super) const BINARY: u8 = 4;
    /// A comparison made it.
    pub(in super::super) const TEST: u8 = 8;
    /// It could be an index or a count.
    pub(in super::super) const SMALL: u8 = 16;
    /// Each element comes from the same element of its source.
    pub(in super::super) const POINTWISE: u8 = 32;
    /// Further steps may start from it.
    pub(in super::super) const LISTED: u8 = 64;
    /// It holds the lengths of segments that no earlier value stands for.
    pub(in super::super) const SEGMENTS: u8 = 128;

    pub(in super::super) fn when(holds: bool, flag: u8) -> u8 {
        if holds { flag } else { 0 }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Value {
    pub(super) hash: u64,
    pub(super) arguments: [Id; 3],
    /// A parameter's position, a constant, or the number of a smaller task's answer.
    pub(super) datum: i32,
    /// The value that it was mapped, or folded, from.
    pub(super) source: Id,
    /// Where its cells start, and the shape that says where each row ends.
    pub(super) start: u32,
    pub(super) shape: u32,
    /// The next one of its kind and level, and the next one of its shape.
    pub(super) next: Id,
    pub(super) next_aligned: Id,
    pub(super) rule: RuleId,
    pub(super) flags: u8,
    /// When steps from it are tried: its price, and any delays.
    pub(super) level: u8,
    /// In bits: with its arguments, and without.
    pub(super) price: u32,
    pub(super) own_price: u32,
}

impl Value {
    pub(super) fn of_rule(rule: RuleId, arguments: [Id; 3]) -> Self {
        Self { rule, arguments, source: NONE, next: NONE, next_aligned: NONE, ..Self::zeroed() }
    }

    pub(super) fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = Id> + use<> {
        self.arguments.into_iter().filter(|&id| id != NONE)
    }

    /// Whether it may be an argument of this class, beside a main argument of this shape.
    pub(super) fn is(&self, class: Class, shape: u32) -> bool {
        self.has(flag::SEQUENCE) == class.is_sequence()
            && match class {
                Class::Sequence | Class::Text => !self.has(flag::TEST),
                Class::Tests => self.has(flag::BINARY),
                Class::Aligned => self.shape == shape && !self.has(flag::TEST),
                Class::AlignedTests => self.shape == shape && self.has(flag::BINARY),
                Class::Number | Class::Character => true,
                Class::Varying => !self.has(flag::CONSTANT),
                Class::Operand => !(self.has(flag::CONSTANT) && self.has(flag::BINARY)),
                Class::Size => self.has(flag::SMALL) && self.is(Class::Operand, shape),
                Class::Small => self.has(flag::SMALL),
            }
    }
}

/// The first and the last value of a list.
type List = [Id; 2];

/// Before a shape's ends stands the list of its values.
const LIST: usize = 2;
/// The shape of numbers.
const NUMBERS: u32 = 0;

pub(super) struct Pool<'m> {
    values: &'m mut [Value],
    cells: &'m mut [i32],
    shapes: &'m mut [u32],
    /// Finds values and shapes by their hashes.
    table: Table<'m>,
    /// For each level, its numbers and its sequences.
    lists: &'m mut [[List; 2]],
    rows: usize,
    count: usize,
    /// The values that are there from the start.
    leaves: Id,
    cells_used: usize,
    shapes_used: usize,
    /// The rows and the cells of the draft: the value being worked out, which lies past those in use.
    draft_rows: usize,
    draft_cells: usize,
}

impl<'m> Pool<'m> {
    /// Takes all of `arena`.
    pub(super) fn new(mut arena: Arena<'m>) -> Option<Self> {
        /// The bytes that a typical value takes: in all, in the table and in shapes.
        const BYTES: [usize; 3] = [400, 48, 32];
        let room = (arena.bytes_left() / BYTES[0]).min(MOST_IDS / 2);
        let pool = Self {
            lists: arena.take(LEVELS)?,
            values: arena.take(room)?,
            table: Table::new(room * BYTES[1], &mut arena)?,
            shapes: arena.take((room * BYTES[2] / size_of::<u32>()).min(MOST_IDS))?,
            cells: arena.take((arena.bytes_left() / size_of::<i32>()).min(u32::MAX as usize))?,
            rows: 0,
            count: 0,
            leaves: 0,
            cells_used: 0,
            shapes_used: 0,
            draft_rows: 0,
            draft_cells: 0,
        };
        (pool.cells.len() > 4 * MOST_CELLS).then_some(pool)
    }

    /// Empties it, for values with this many rows.
    pub(super) fn clear(&mut self, rows: usize) {
        self.table.clear();
        self.lists.fill([[NONE; 2]; 2]);
        self.shapes[..LIST].fill(NONE);
        self.shapes[LIST..][..rows].iter_mut().zip(1..).for_each(|(end, count)| *end = count);
        self.rows = rows;
        self.count = 0;
        self.cells_used = 0;
        self.shapes_used = LIST + rows;
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// The most values.
    pub(super) fn capacity(&self) -> usize {
        self.values.len()
    }

    /// Notes that all the inputs and constants are there.
    pub(super) fn end_leaves(&mut self) {
        self.leaves = self.count();
    }

    pub(super) fn leaves(&self) -> Id {
        self.leaves
    }

    pub(super) fn count(&self) -> Id {
        self.count as Id
    }

    #[inline]
    pub(super) fn value(&self, id: Id) -> &Value {
        &self.values[id as usize]
    }

    /// Every value's cells, for [`Value::start`] to index.
    pub(super) fn all_cells(&self) -> &[i32] {
        &self.cells[..self.cells_used]
    }

    /// Where each row of a shape ends.
    #[inline]
    pub(super) fn ends(&self, shape: u32) -> &[u32] {
        &self.shapes[shape as usize + LIST..][..self.rows]
    }

    /// A value's cells, row after row.
    #[inline]
    pub(super) fn cells(&self, id: Id) -> &[i32] {
        let value = self.value(id);
        &self.cells[value.start as usize..][..self.ends(value.shape)[self.rows - 1] as usize]
    }

    #[inline]
    pub(super) fn row(&self, id: Id, row: usize) -> &[i32] {
        let value = self.value(id);
        &self.cells[value.start as usize..][row_range(self.ends(value.shape), row)]
    }

    /// [`Self::all_cells`], with the room for a draft after them.
    pub(super) fn padded_cells(&self) -> &[i32] {
        self.cells
    }

    /// Where a row starts among all the cells, and its length.
    #[inline]
    pub(super) fn locate_row(&self, id: Id, row: usize) -> (u32, i32) {
        let value = self.value(id);
        let range = row_range(self.ends(value.shape), row);
        (value.start + range.start as u32, range.len() as i32)
    }

    /// The same for up to sixteen rows.
    #[inline]
    pub(super) fn locate_rows(&self, id: Id, rows: core::ops::Range<usize>) -> Slices {
        let value = self.value(id);
        let ends = self.ends(value.shape);
        Slices::consecutive(value.start, row_range(ends, rows.start).start as u32, &ends[rows])
    }

    pub(super) fn rows_of(&self, id: Id) -> Rows<'_> {
        let value = self.value(id);
        Rows {
            padded: &self.cells[value.start as usize..],
            ends: self.ends(value.shape),
            is_sequence: value.has(flag::SEQUENCE),
        }
    }

    /// The first listed value of a level and a kind.
    pub(super) fn first(&self, level: usize, is_sequence: bool) -> Option<Id> {
        some(self.lists.get(level)?[usize::from(is_sequence)][0])
    }

    pub(super) fn next(&self, id: Id) -> Option<Id> {
        some(self.value(id).next)
    }

    /// The listed values of one shape, oldest first.
    pub(super) fn aligned(&self, shape: u32) -> impl Iterator<Item = Id> {
        core::iter::successors(some(self.shapes[shape as usize]), |&id| some(self.value(id).next_aligned))
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = Id> {
        self.aligned(NUMBERS)
    }

    /// Whether `ancestor` is `id`, or one of the values that it was made from.
    pub(super) fn descends(&self, id: Id, ancestor: Id) -> bool {
        id == ancestor
            || (id > ancestor && self.value(id).arguments().any(|own| self.descends(own, ancestor)))
    }

    /// Whether there is room for `spare` more values of any size.
    pub(super) fn has_room(&self, spare: usize) -> bool {
        self.count + spare <= self.values.len()
            && self.cells_used + MOST_CELLS + spare * MOST_CELLS / 16 <= self.cells.len()
            && self.shapes_used + spare * (LIST + self.rows) <= self.shapes.len()
    }

    /// Starts a draft, if there is room for one.
    pub(super) fn begin(&mut self) -> Option<()> {
        self.draft_rows = 0;
        self.draft_cells = 0;
        self.has_room(1).then_some(())
    }

    /// Adds a row to the draft, unless that makes it too large.
    pub(super) fn push_row(&mut self, cells: &[i32]) -> Option<()> {
        self.push_rows(&[cells.len().try_into().ok()?])?[..cells.len()].copy_from_slice(cells);
        Some(())
    }

    /// Adds rows of these lengths likewise, and gives the cells from their start on, to be filled in.
    #[inline]
    pub(super) fn push_rows(&mut self, lens: &[i32]) -> Option<&mut [i32]> {
        let start = self.cells_used + self.draft_cells;
        for (end, &len) in self.shapes[self.shapes_used + LIST + self.draft_rows..].iter_mut().zip(lens) {
            self.draft_cells += len as usize;
            *end = self.draft_cells as u32;
        }
        self.draft_rows += lens.len();
        (self.draft_cells <= MOST_CELLS).then(|| &mut self.cells[start..])
    }

    /// Makes the draft `apply` of each cell of two values. They are aligned, or one is a number.
    #[inline]
    pub(super) fn draft_pointwise(&mut self, a: Id, b: Id, mut apply: impl FnMut(i32, i32) -> i32) {
        let (a, b) = (*self.value(a), *self.value(b));
        let shape = a.shape.max(b.shape) as usize + LIST;
        self.shapes.copy_within(shape..shape + self.rows, self.shapes_used + LIST);
        let ends = &self.shapes[shape..][..self.rows];
        let (known, draft) = self.cells.split_at_mut(self.cells_used);
        let (left, right) = (&known[a.start as usize..], &known[b.start as usize..]);
        self.draft_cells = ends[self.rows - 1] as usize;
        if a.shape == b.shape {
            let pairs = left.iter().zip(right);
            draft[..self.draft_cells].iter_mut().zip(pairs).for_each(|(out, (&a, &b))| *out = apply(a, b));
            return;
        }
        for row in 0..self.rows {
            for at in row_range(ends, row) {
                draft[at] = if a.shape == NUMBERS {
                    apply(left[row], right[at])
                } else {
                    apply(left[at], right[row])
                };
            }
        }
    }

    pub(super) fn draft(&self) -> &[i32] {
        &self.cells[self.cells_used..][..self.draft_cells]
    }

    pub(super) fn draft_ends(&self) -> &[u32] {
        self.ends(self.shapes_used as u32)
    }

    pub(super) fn draft_rows(&self, is_sequence: bool) -> Rows<'_> {
        Rows { padded: &self.cells[self.cells_used..], ends: self.draft_ends(), is_sequence }
    }

    /// The hashes of the draft's shape, and of all of it.
    pub(super) fn draft_hashes(&self, is_sequence: bool) -> (u64, u64) {
        let shape = if is_sequence { hash(1, bytemuck::cast_slice(self.draft_ends())) } else { 0 };
        (shape, hash(shape ^ 2, self.draft()))
    }

    pub(super) fn knows(&self, hash: u64) -> bool {
        self.table.get(hash).is_some()
    }

    /// Makes [`Self::knows`] true of a hash.
    pub(super) fn remember(&mut self, hash: u64) {
        self.table.insert(hash, 0);
    }

    /// Stores the draft as the cells of `value`.
    pub(super) fn keep(&mut self, value: Value, (shape_hash, hash): (u64, u64)) -> Id {
        let known = if value.has(flag::SEQUENCE) { self.table.get(shape_hash) } else { Some(NUMBERS) };
        // A hash can lie, and a wrong shape would be read beyond its cells.
        let shape = known.filter(|&shape| self.ends(shape) == self.draft_ends()).unwrap_or_else(|| {
            let shape = self.shapes_used;
            self.shapes[shape..][..LIST].fill(NONE);
            self.shapes_used += LIST + self.rows;
            known.map_or_else(|| self.table.insert(shape_hash, shape as u32), drop);
            shape as u32
        });
        let id = self.push(Value { hash, shape, start: self.cells_used as u32, ..value });
        self.cells_used += self.draft_cells;
        if value.has(flag::LISTED) {
            self.remember(hash);
            let list = &mut self.lists[usize::from(value.level)][usize::from(value.has(flag::SEQUENCE))];
            if let Some(last) = append(list, id) {
                self.values[last as usize].next = id;
            }
            if let Some(last) = append(&mut self.shapes[shape as usize..][..LIST], id) {
                self.values[last as usize].next_aligned = id;
            }
        }
        id
    }

    /// Adds a value that is known to have the cells of `like`.
    pub(super) fn assume(&mut self, value: Value, like: Id) -> Option<Id> {
        let Value { hash, start, shape, flags, .. } = *self.value(like);
        let value = Value { hash, start, shape, flags: flags & !flag::LISTED, ..value };
        (self.count < self.values.len()).then(|| self.push(value))
    }

    fn push(&mut self, value: Value) -> Id {
        self.values[self.count] = value;
        self.count += 1;
        self.count() - 1
    }
}

/// Gives the value that was last before.
fn append(list: &mut [Id], id: Id) -> Option<Id> {
    let last = some(core::mem::replace(&mut list[1], id));
    if last.is_none() {
        list[0] = id;
    }
    last
}

fn some(id: Id) -> Option<Id> {
    (id != NONE).then_some(id)
}

#[inline]
pub(super) fn row_range(ends: &[u32], row: usize) -> core::ops::Range<usize> {
    row.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[row] as usize
}

/// Its terms do not wait for each other, so the compiler makes vector code of it.
fn hash(salt: u64, cells: &[i32]) -> u64 {
    const ODD: u32 = 0x9E37_79B1;
    let mixed = cells.iter().zip(1u32..).map(|(&cell, place)| {
        let word = (cell as u32).wrapping_add(place.wrapping_mul(ODD));
        u64::from(word ^ word >> 15) * u64::from(word.wrapping_mul(ODD) | 1)
    });
    scramble(mixed.fold(scramble(salt), u64::wrapping_add))
}
