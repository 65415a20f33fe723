//! Linear equations over bits.

/// The most unknowns.
pub(crate) const MOST_UNKNOWNS: usize = u128::BITS as usize;

/// Equations that each say what the exclusive or of some unknown words is.
pub(crate) struct Equations {
    /// For each unknown, the equation whose lowest unknown it is, or zeros.
    pivots: [(u128, u32); MOST_UNKNOWNS],
}

impl Default for Equations {
    fn default() -> Self {
        Self { pivots: [(0, 0); MOST_UNKNOWNS] }
    }
}

impl Equations {
    /// Adds an equation on the set `unknowns`. False if it contradicts those before.
    pub(crate) fn add(&mut self, mut unknowns: u128, mut value: u32) -> bool {
        while let Some(pivot) = self.pivots.get_mut(unknowns.trailing_zeros() as usize) {
            if pivot.0 == 0 {
                *pivot = (unknowns, value);
                return true;
            }
            (unknowns, value) = (unknowns ^ pivot.0, value ^ pivot.1);
        }
        value == 0
    }

    /// How many of the equations are independent.
    pub(crate) fn rank(&self) -> u32 {
        self.pivots.iter().filter(|pivot| pivot.0 != 0).count() as u32
    }

    /// A solution, with 0 for the unknowns that are left free.
    pub(crate) fn solution(&self) -> [u32; MOST_UNKNOWNS] {
        let mut words = [0; MOST_UNKNOWNS];
        for (at, &(unknowns, value)) in self.pivots.iter().enumerate().rev() {
            let higher = (at + 1..MOST_UNKNOWNS).filter(|other| unknowns >> other & 1 == 1);
            words[at] = higher.fold(value, |value, other| value ^ words[other]);
        }
        words
    }
}
