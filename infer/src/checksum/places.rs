//! The places where a check could be, each with the bits that it takes to name it.
//!
//! Distances are counted in bytes that vary, since constant ones say nothing of where a field or a range ends.

use std::ops::Range;

use exempla_core::checksum::{Field, Offset, Omission, distance_cost, mask, run_cost};
use exempla_core::search::Cost;

use super::survey::Survey;
use super::{Pins, Place};

/// What whole fields of 1 to 8 bytes cost.
const SIZES: [Cost; 8] = [0, 1, 3, 2, 6, 6, 7, 3];
/// A field that lies between bytes that vary pays this besides its distance from the nearer end.
const INSIDE: Cost = 2;

/// A field with its range.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    pub(super) place: Place,
    pub(super) cost: Cost,
    /// Whether it differs from a cheaper one only by constant bytes at its start.
    pub(super) is_late_start: bool,
}

pub(super) struct Places<'s> {
    pub(super) survey: &'s Survey<'s>,
    pub(super) pins: &'s Pins,
    /// The checks that were found before.
    pub(super) taken: &'s [Place],
}

impl Places<'_> {
    /// Whether the byte at `index` varies, other than by being a known check.
    fn is_data(&self, side: Offset, index: usize) -> bool {
        let len = self.survey.longest;
        let at = self.survey.offset(side, index).index(len);
        let checks = self.taken.iter().filter(|check| check.field_in(len).contains(&at));
        let known = checks.fold(0, |bits, check| bits | check.field.bits_in(at - check.at.index(len)));
        self.survey.varied(side)[index] & !known != 0
    }

    fn count_data(&self, side: Offset, indices: Range<usize>) -> usize {
        indices.filter(|&index| self.is_data(side, index)).count()
    }

    /// The fields whose cost lies in `costs`.
    pub(super) fn fields(&self, costs: Range<Cost>) -> Vec<(Offset, Field, Cost)> {
        let (survey, mut fields) = (self.survey, Vec::new());
        let len = survey.shortest;
        let mut add = |at: Offset, bytes: usize, cost: Cost, is_last: bool| {
            self.shapes(at, bytes, is_last, &mut |field, more| {
                if costs.contains(&(cost + more)) {
                    fields.push((at, field, cost + more));
                }
            });
        };
        if let Some(pinned) = self.pins.field {
            if let Some(bytes) = pinned.within(len).filter(|bytes| (1..=8).contains(&bytes.len())) {
                add(
                    if survey.has_one_length() { Offset::Start(bytes.start) } else { pinned.from },
                    bytes.len(),
                    0,
                    true,
                );
            }
            return fields;
        }
        for &side in survey.sides() {
            let mut before = vec![0; len + 1];
            (0..len)
                .for_each(|index| before[index + 1] = before[index] + usize::from(self.is_data(side, index)));
            let is_from_end = matches!(side, Offset::End(_));
            for (index, bytes) in
                (0..len).flat_map(|index| (1..=8.min(len - index)).map(move |bytes| (index, bytes)))
            {
                let (ahead, behind) = (before[index], before[len] - before[index + bytes]);
                let cost_of = |distance| if distance == 0 { 0 } else { INSIDE + distance_cost(distance) };
                let (leading, trailing) = (1 + cost_of(ahead), cost_of(behind));
                let position = match survey.has_one_length() {
                    true => leading.min(trailing),
                    false if is_from_end => trailing,
                    false => leading,
                };
                // A header's check ends where the next one's range starts.
                let ranges = self
                    .taken
                    .iter()
                    .map(|check| check.from)
                    .filter(|&from| !is_from_end && from >= index + bytes);
                let before_next = ranges.map(|from| cost_of(before[from.min(len)] - before[index + bytes]));
                let cost = before_next.fold(position, Cost::min) + SIZES[bytes - 1];
                if cost < costs.end && before[index + bytes] > ahead {
                    add(
                        survey.offset(side, index),
                        bytes,
                        cost + self.idle_cost(side, index..index + bytes),
                        behind == 0,
                    );
                }
            }
        }
        fields
    }

    /// What a field pays for constant bytes. Zeros and ones are as likely to be padding as to be part of a check.
    fn idle_cost(&self, side: Offset, indices: Range<usize>) -> Cost {
        let frame = self.survey.frames[0];
        let idle = indices.filter(|&index| self.survey.varied(side)[index] == 0);
        idle.map(|index| {
            if matches!(frame[self.survey.offset(side, index).index(frame.len())], 0 | 0xFF) { 9 } else { 4 }
        })
        .sum()
    }

    /// Gives `add` the ways that a check could lie in some bytes. If they are the last that vary, it may end at any bit.
    fn shapes(&self, at: Offset, bytes: usize, is_last: bool, add: &mut dyn FnMut(Field, Cost)) {
        let bits = 8 * bytes as u32;
        for low_first in [false, true].into_iter().take(bytes) {
            let whole = Field::whole(bytes, low_first);
            let varied = whole.read(&self.survey.varied(at)[at.index(self.survey.shortest)..]);
            let (low, high) = (varied.trailing_zeros(), varied.checked_ilog2().map_or(0, |top| top + 1));
            for width in bits.saturating_sub(14).max(1)..=bits {
                // A field reaches into its first byte and its last.
                for shift in (0..=(bits - width).min(7)).filter(|shift| shift + width + 8 > bits) {
                    let is_aligned = shift == 0 || shift + width == bits;
                    let is_alone = varied & !(mask(width) << shift) == 0;
                    let cost = match width {
                        _ if self.pins.width == Some(width) => {
                            Some(if is_aligned || is_alone { 0 } else { 3 })
                        }
                        _ if self.pins.width.is_some() => None,
                        _ if width == bits => Some(0),
                        4 if is_aligned && is_alone => Some(2),
                        3.. if (shift, shift + width) == (low, high) => Some(3),
                        4 if is_aligned => Some(4),
                        3.. if is_aligned && is_alone => Some(5),
                        4.. if is_aligned && bytes <= 2 => Some(if width % 4 == 0 { 6 } else { 8 }),
                        4.. if is_last && shift == low && !low_first => {
                            Some(if width % 4 == 0 { 5 } else { 8 })
                        }
                        _ => None,
                    };
                    cost.into_iter().for_each(|cost| add(Field { shift, width, ..whole }, cost));
                }
            }
        }
    }

    /// Where a range could start, among `indices`: the index, its cost, and whether it follows a constant byte.
    fn starts(&self, indices: Range<usize>, limit: Cost) -> Vec<(usize, Cost, bool)> {
        let (side, mut starts) = (Offset::Start(0), Vec::new());
        let (mut skipped, mut checks, mut constants) = (0, 0, 0usize);
        for index in indices {
            let cost = distance_cost(skipped) + checks;
            if cost >= limit {
                break;
            }
            starts.push((index, cost + run_cost(constants), constants > 0));
            match self.survey.varied(side).get(index) {
                Some(0) => constants += 1,
                Some(_) if self.is_data(side, index) => (skipped, constants) = (skipped + 1, 0),
                _ => (checks, constants) = (1, 0),
            }
        }
        starts
    }

    /// Where a range could end, from the last of `indices` back.
    fn ends(&self, side: Offset, indices: Range<usize>, limit: Cost) -> Vec<(Offset, Cost)> {
        let (mut ends, mut skipped, mut others) = (Vec::new(), 0, 0usize);
        for index in indices.rev() {
            if distance_cost(skipped) >= limit {
                break;
            }
            let cost = distance_cost(skipped) + others.checked_ilog2().map_or(0, |log| 1 + 2 * log);
            ends.push((self.survey.offset(side, index), cost));
            match index.checked_sub(1).is_some_and(|last| self.is_data(side, last)) {
                true => (skipped, others) = (skipped + 1, 0),
                false => others += 1,
            }
        }
        ends
    }

    /// The ranges that a field could cover, for less than `limit`.
    pub(super) fn covers(&self, at: Offset, field: Field, limit: Cost) -> Vec<Cover> {
        let (len, end, mut covers) = (self.survey.shortest, Offset::End(0), Vec::new());
        let (first, past) = (at.index(len), at.index(len) + field.bytes);
        let mut add = |starts: &[(usize, Cost, bool)], ends: &[(Offset, Cost)], omission, more: Cost| {
            for (&(from, start_cost, is_late_start), &(to, end_cost)) in
                starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)))
            {
                let (place, cost) = (Place { at, field, from, to, omission }, more + start_cost + end_cost);
                if cost < limit && self.is_possible(&place) {
                    covers.push(Cover { place, cost, is_late_start });
                }
            }
        };
        if let Some(pinned) = self.pins.range {
            let Some(range) = pinned.within(len) else { return covers };
            let to = if self.survey.has_one_length() { Offset::Start(range.end) } else { pinned.to };
            let inside = [Some(Omission::Zeroed), Some(Omission::Skipped)];
            let is_inside = range.contains(&first)
                && (past <= range.end || range.end == first + 1 && field.bits_in(0) != 0xFF);
            for &omission in if is_inside { &inside[..] } else { &[None] } {
                add(&[(range.start, 0, false)], &[(to, 0)], omission, 0);
            }
            return covers;
        }
        let (early, around) = (self.starts(0..first + 1, limit), self.ends(end, past..len + 1, limit));
        let is_shared = |index: usize| self.survey.varied(at)[first + index] & !field.bits_in(index) != 0;
        add(&early, &self.ends(at, 0..first + 1, limit), None, is_shared(0).into());
        if field.bits_in(0) != 0xFF {
            add(&early, &[(at.plus(1), 0)], Some(Omission::Zeroed), if is_shared(0) { 0 } else { 4 });
        }
        if matches!(at, Offset::Start(_)) {
            add(&self.starts(past..len + 1, limit), &around, None, is_shared(field.bytes - 1).into());
        }
        let is_free_of_length = |side| {
            !self.survey.has_one_length() && std::mem::discriminant(&at) != std::mem::discriminant(&side)
        };
        let has_before = is_free_of_length(Offset::Start(0)) || self.count_data(at, 0..first) > 0;
        let has_after = is_free_of_length(end) || self.count_data(at, past..len) > 0;
        if has_after && (has_before || is_shared(field.bytes - 1)) {
            add(&early, &around, Some(Omission::Zeroed), if has_before { 1 } else { 0 });
            add(&early, &around, Some(Omission::Skipped), 2);
        } else if has_before {
            add(&early, &around, Some(Omission::Zeroed), 7);
        }
        covers
    }

    /// Whether the place covers something that varies, and can be sealed together with the known checks.
    pub(super) fn is_possible(&self, place: &Place) -> bool {
        let (survey, len) = (self.survey, self.survey.longest);
        if place.least_len() > survey.shortest || place.range_in(len).is_empty() {
            return false;
        }
        let is_sound = match place.omission {
            None => !place.covers(place, len),
            Some(Omission::Skipped) if !place.field.width.is_multiple_of(8) || place.field.shift != 0 => {
                false
            }
            Some(_) => place.field.width <= 32 && place.hole().is_some(),
        };
        let (range, field) = (place.range_in(survey.shortest), place.field_in(survey.shortest));
        let varies = |index: usize| {
            let own = if field.contains(&index) { place.field.bits_in(index - field.start) } else { 0 };
            survey.varied(Offset::Start(0))[index] & !own != 0
        };
        let clashes = |other: &Place| {
            other.shares_bits(place, len) || other.covers(place, len) && place.covers(other, len)
        };
        is_sound
            && (range.len() != place.range_in(len).len() || range.into_iter().any(varies))
            && !self.taken.iter().any(clashes)
    }

    /// The same with more or fewer constant bytes at its start, and if `moves_end`, at its end.
    pub(super) fn neighbours(&self, place: Place, moves_end: bool) -> Vec<(Place, Cost)> {
        const MOST: usize = 16;
        let len = self.survey.shortest;
        let run = |side: Offset, index: usize| {
            let varied = self.survey.varied(side);
            let before = varied[..index].iter().rev().take(MOST).take_while(|&&bits| bits == 0).count();
            index - before..=index + varied[index..].iter().take(MOST).take_while(|&&bits| bits == 0).count()
        };
        let (starts, to) = (run(Offset::Start(0), place.from), place.to.index(len));
        let ends = if moves_end && place.last_bits().is_none() { run(place.to, to) } else { to..=to };
        let pairs = starts.clone().flat_map(|from| ends.clone().rev().map(move |to| (from, to)));
        let moved = pairs.map(|(from, to)| {
            let left_out = [from - starts.start(), ends.end() - to];
            let cost = left_out.iter().map(|count| count.checked_ilog2().map_or(0, |log| 1 + log)).sum();
            (Place { from, to: self.survey.offset(place.to, to), ..place }, cost)
        });
        let holds_field = |other: &Place| {
            other.from <= place.at.index(len) && other.to.index(len) >= to.min(place.field_in(len).end)
        };
        moved
            .filter(|(other, _)| (place.omission.is_none() || holds_field(other)) && self.is_possible(other))
            .collect()
    }
}
