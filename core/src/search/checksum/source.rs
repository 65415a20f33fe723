//! Where a task's inputs hold a message.

use crate::checksum::{distance_cost, mask, run_cost};
use crate::lang::{Array, Builder, Kind, MAX_PARAMS, Op, Operand};
use crate::search::costs::Cost;
use crate::task::{Example, Task};

/// The most bytes of a message that is put together from several inputs.
pub(super) const LONGEST_JOINED: usize = 80;
/// A number alone is taken for a message only if it can be this large.
const LEAST_NUMBER: i32 = 1 << 7;

pub(super) type Sources = heapless::Vec<Source, 3>;

#[derive(Clone, Copy)]
enum Origin {
    Array(u8),
    /// Every input in turn, with so many bytes for each number.
    Joined {
        bytes: [u8; MAX_PARAMS],
        low_first: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    origin: Origin,
    pub(super) cost: Cost,
    pub(super) element_bits: u32,
    pub(super) longest: usize,
    pub(super) has_one_length: bool,
    /// Which of the first and of the last elements never vary, as bits from the outermost.
    constant: [u64; 2],
}

fn constant_ends(task: Task<'_>, array: usize) -> [u64; 2] {
    let (first, mut constant) = (task.example(0).inputs[array], [u64::MAX; 2]);
    for message in task.examples().take(super::CONSIDERED).map(|example| example.inputs[array]) {
        let same = |bits, (at, (a, b))| bits | u64::from(a == b) << at;
        constant[0] &= (0..64).zip(message.iter().zip(first)).fold(0, same);
        constant[1] &= (0..64).zip(message.iter().rev().zip(first.iter().rev())).fold(0, same);
    }
    constant
}

impl Source {
    /// The first array, and if there are other inputs, all of them as bytes.
    pub(super) fn all(task: Task<'_>) -> Sources {
        let (signature, mut sources) = (task.signature(), Sources::new());
        let bits_of = |param: u8| {
            task.examples()
                .flat_map(|example| example.inputs[usize::from(param)])
                .fold(0, |bits, value| bits | value)
        };
        let mut add = |origin, cost, element_bits| {
            let mut source =
                Self { origin, cost, element_bits, longest: 0, has_one_length: true, constant: [0; 2] };
            for (at, example) in task.examples().enumerate() {
                let len = source.len(task, &example);
                source.has_one_length &= at == 0 || len == source.longest;
                source.longest = source.longest.max(len);
            }
            if let Origin::Array(array) = origin {
                source.constant = constant_ends(task, array.into());
            }
            if if source.is_joined() { source.longest <= LONGEST_JOINED } else { source.longest > 1 } {
                sources.extend([source]);
            }
        };
        let array = signature.positions(Kind::Array).next();
        if let Some((array, bits)) = array.map(|array| (array, bits_of(array))).filter(|array| array.1 > 0) {
            add(
                Origin::Array(array),
                0,
                [1, 8, 16].into_iter().find(|width| bits >> width == 0).unwrap_or(32),
            );
        }
        if cfg!(feature = "checksum")
            && signature.params() != [Kind::Array]
            && signature.positions(Kind::Array).all(|array| (2..256).contains(&bits_of(array)))
        {
            let mut bytes = [0; MAX_PARAMS];
            for number in signature.positions(Kind::Number) {
                bytes[usize::from(number)] = ((bits_of(number) | 1) as u32).ilog2() as u8 / 8 + 1;
            }
            let is_wide =
                signature.positions(Kind::Number).any(|number| !(0..LEAST_NUMBER).contains(&bits_of(number)));
            if array.is_some() || is_wide {
                add(Origin::Joined { bytes, low_first: false }, 3, 8);
                if bytes.iter().any(|&count| count > 1) {
                    add(Origin::Joined { bytes, low_first: true }, 6, 8);
                }
            }
        }
        sources
    }

    /// The bits that name leaving out `count` elements at the front or the back: those for the elements that vary, which
    /// never fall as the count grows, and all of them.
    pub(super) fn trim_cost(&self, count: usize, is_back: bool) -> (Cost, Cost) {
        let constant = self.constant[usize::from(is_back)] & mask(count as u32);
        let run = if (1..=64).contains(&count) { (constant << (64 - count)).leading_ones() } else { 0 };
        let least = distance_cost(count - constant.count_ones() as usize);
        (least, least + run_cost(run as usize))
    }

    pub(super) fn is_joined(&self) -> bool {
        cfg!(feature = "checksum") && matches!(self.origin, Origin::Joined { .. })
    }

    /// The shifts that bring each byte of a number down, in order.
    fn shifts(count: u8, low_first: bool) -> impl Iterator<Item = i32> {
        (0..count).map(move |at| 8 * i32::from(if low_first { at } else { count - 1 - at }))
    }

    pub(super) fn len(&self, task: Task<'_>, example: &Example<'_>) -> usize {
        match self.origin {
            Origin::Array(array) => example.inputs[usize::from(array)].len(),
            Origin::Joined { bytes, .. } => {
                let arrays =
                    task.signature().positions(Kind::Array).map(|at| example.inputs[usize::from(at)].len());
                arrays.chain(bytes.map(usize::from)).sum()
            }
        }
    }

    /// An example's message, in `room` if it must be put together.
    pub(super) fn read<'a>(
        &self,
        task: Task<'_>,
        example: &Example<'a>,
        room: Option<&'a mut [i32]>,
    ) -> Option<&'a [i32]> {
        match self.origin {
            Origin::Array(array) => Some(example.inputs[usize::from(array)]),
            Origin::Joined { .. } if !self.is_joined() => None,
            Origin::Joined { bytes, low_first } => {
                let parts = example.inputs.iter().zip(bytes).flat_map(|(&input, count)| {
                    let of_number = Self::shifts(count, low_first).map(move |shift| input[0] >> shift & 0xFF);
                    of_number.chain(input.iter().copied().filter(move |_| count == 0))
                });
                let room = &mut room?[..self.len(task, example)];
                room.iter_mut().zip(parts).for_each(|(byte, part)| *byte = part);
                Some(room)
            }
        }
    }

    /// Gives the array that holds the message, after any lines that fill it.
    pub(super) fn write(&self, code: &mut Builder, task: Task<'_>) -> Array {
        match self.origin {
            Origin::Array(array) => Array::Param(array),
            Origin::Joined { .. } if !self.is_joined() => Array::Out,
            Origin::Joined { bytes, low_first } => {
                let message = code.scratch();
                for (param, count) in (0..).zip(&bytes[..task.signature().params().len()]) {
                    if *count == 0 {
                        let byte = code.open_each(Array::Param(param));
                        code.push(message, byte);
                        code.close();
                    }
                    for shift in Self::shifts(*count, low_first) {
                        let shifted = code.op(Op::Shr, Operand::Param(param), shift);
                        let byte = code.op(Op::And, shifted, 0xFF);
                        code.push(message, byte);
                    }
                }
                message
            }
        }
    }
}
