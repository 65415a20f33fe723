//! The few examples that a search runs on. The others only check its answers.

use crate::task::{Example, Task};

/// The most examples in focus.
pub(crate) const MAX_FOCUS: usize = 64;

/// Short examples are quick to run, but the very shortest say little.
const IDEAL_SIZE: usize = 8;

/// How much a search likes to have in focus.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    /// The examples to start with.
    pub(crate) examples: usize,
    /// The total size to start with. Three examples are taken even beyond it.
    pub(crate) size: usize,
    /// The examples and the total size that there is room for.
    pub(crate) room: (usize, usize),
}

/// Indices of examples, oldest first, with their sizes.
#[derive(Default)]
pub(crate) struct Focus {
    members: heapless::Vec<(u32, u32), MAX_FOCUS>,
    room: (usize, usize),
    replacements: usize,
}

impl Focus {
    /// Picks short examples with varied outputs. Nothing if there is room for none.
    #[inline(never)]
    pub(crate) fn new(
        task: Task<'_>,
        capacity: Capacity,
        size_of: impl Fn(Example<'_>) -> usize,
    ) -> Option<Self> {
        // A sample of a huge task serves as well as all of it.
        const CONSIDERED: usize = 4096;
        let mut shortlist = heapless::Vec::<(u32, u32), MAX_FOCUS>::new();
        let distance = |size: u32| (size as usize).abs_diff(IDEAL_SIZE) / 4;
        for (index, example) in task.examples().take(CONSIDERED).enumerate() {
            let size = size_of(example).min(u32::MAX as usize) as u32;
            let place = shortlist.partition_point(|member| distance(member.1) <= distance(size));
            let alike = shortlist.iter().filter(|member| task.output(member.0 as usize) == example.output);
            if place < MAX_FOCUS
                && (task.count() <= capacity.examples || 2 * alike.count() < capacity.examples)
            {
                shortlist.truncate(MAX_FOCUS - 1);
                let _ = shortlist.insert(place, (index as u32, size));
            }
        }
        let mut focus = Self { room: capacity.room, ..Self::default() };
        for (index, size) in shortlist {
            let count = focus.members.len();
            let wanted =
                count < 3 || (count < capacity.examples && focus.size() + size as usize <= capacity.size);
            if wanted && focus.has_room(size as usize) {
                focus.members.extend([(index, size)]);
            }
        }
        (!focus.members.is_empty()).then_some(focus)
    }

    /// Brings in an example that an answer missed, in place of the oldest if need be. False if that
    /// cannot help.
    pub(crate) fn admit(&mut self, index: usize, size: usize) -> bool {
        // Without a limit, examples that do not fit together would replace each other forever.
        const MOST_REPLACEMENTS: usize = 256;
        if size > self.room.1 || self.indices().any(|member| member == index) {
            return false;
        }
        if !self.has_room(size) && (self.members.is_empty() || self.replacements >= MOST_REPLACEMENTS) {
            return false;
        }
        while !self.has_room(size) {
            self.members.remove(0);
            self.replacements += 1;
        }
        self.members.push((index as u32, size as u32)).is_ok()
    }

    pub(crate) fn indices(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.members.iter().map(|member| member.0 as usize)
    }

    fn size(&self) -> usize {
        self.members.iter().map(|member| member.1 as usize).sum()
    }

    fn has_room(&self, size: usize) -> bool {
        self.members.len() < self.room.0.min(MAX_FOCUS) && self.size().saturating_add(size) <= self.room.1
    }
}
