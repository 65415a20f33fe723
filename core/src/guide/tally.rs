//! Running summaries of many observations. None depends on their order.
//!
//! They count in integers, which are exact, and quick on a processor without double precision.

use bytemuck::{Pod, Zeroable};

/// The features of one summary.
pub(super) type Group = heapless::Vec<f32, { Profile::FEATURES }>;

/// How often something held.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Share {
    held: u32,
    seen: u32,
}

impl Share {
    #[inline]
    pub(super) fn note(&mut self, holds: bool) {
        self.held += u32::from(holds);
        self.seen += 1;
    }

    /// From -1 for never to 1 for always, and 0 if nothing was seen. "Always" is a law and "nearly
    /// always" is not, so a gap lies between them.
    pub(super) fn feature(self) -> f32 {
        match self.held {
            _ if self.seen == 0 => 0.0,
            0 => -1.0,
            held if held == self.seen => 1.0,
            held => held as f32 / self.seen as f32 - 0.5,
        }
    }
}

/// Notes one fact in each share.
#[inline]
pub(super) fn note_all<const N: usize>(shares: &mut [Share; N], facts: [bool; N]) {
    shares.iter_mut().zip(&facts).for_each(|(share, &holds)| share.note(holds));
}

/// How well a straight line joins two quantities.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(8))]
pub(super) struct Trend {
    count: i64,
    sums: [i64; 2],
    /// The sums of the two squares and of the product.
    moments: [i128; 3],
}

impl Trend {
    #[inline]
    pub(super) fn note(&mut self, a: i32, b: i32) {
        let (a, b) = (i64::from(a), i64::from(b));
        self.count += 1;
        self.sums[0] += a;
        self.sums[1] += b;
        self.moments[0] += i128::from(a * a);
        self.moments[1] += i128::from(b * b);
        self.moments[2] += i128::from(a * b);
    }

    /// The correlation, or 0 if either quantity never varies.
    pub(super) fn correlation(self) -> f32 {
        let spread = |moment: usize, a: usize, b: usize| {
            i128::from(self.count) * self.moments[moment]
                - i128::from(self.sums[a]) * i128::from(self.sums[b])
        };
        let (first, second) = (spread(0, 0, 0), spread(1, 1, 1));
        if first == 0 || second == 0 {
            return 0.0;
        }
        (spread(2, 0, 1) as f64 / libm::sqrt(first as f64 * second as f64)).clamp(-1.0, 1.0) as f32
    }

    /// The correlation, and a measure that tells a close line from an exact one.
    pub(super) fn features(self) -> [f32; 2] {
        let correlation = self.correlation();
        [correlation, -libm::log2f(1.0 - correlation * correlation + 1.0 / 4096.0) / 6.0]
    }
}

/// How a target compares with a probe.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Likeness {
    /// How often each fact held, out of the trends' count.
    held: [u16; 8],
    values: Trend,
    widths: Trend,
}

impl Likeness {
    pub(super) const FEATURES: usize = 11;

    #[inline]
    pub(super) fn note(&mut self, target: i32, probe: i32) {
        let (size, probe_size) = (target.unsigned_abs(), probe.unsigned_abs());
        let facts = [
            target == probe,
            target <= probe,
            size <= probe_size,
            (target ^ probe) >= 0,
            (target ^ probe) & 1 == 0,
            size.is_multiple_of(probe_size),
            probe_size.is_multiple_of(size),
            target & !probe == 0,
        ];
        self.held.iter_mut().zip(&facts).for_each(|(held, &holds)| *held += u16::from(holds));
        self.values.note(target, probe);
        self.widths.note(width(target), width(probe));
    }

    pub(super) fn features(&self, group: &mut Group) {
        let seen = self.values.count as u32;
        group.extend(self.held.iter().map(|&held| Share { held: held.into(), seen }.feature()));
        group.extend(self.values.features());
        group.extend([self.widths.correlation()]);
    }
}

/// What the values of one input or of the output look like.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Profile {
    values: [Share; 13],
    steps: [Share; 3],
    total_width: u32,
    widest: i32,
    /// The length of the first array, and whether another differs from it.
    first_length: u16,
    lengths_vary: u16,
    arrays: u32,
}

impl Profile {
    pub(super) const FEATURES: usize = 20;

    pub(super) fn note(&mut self, values: &[i32]) {
        for &value in values {
            let facts = [
                value < 0,
                value == 0,
                value == -1,
                matches!(value, 0 | 1),
                matches!(value, -1..=1),
                matches!(value, 0..=15),
                matches!(value, 0..=255),
                matches!(value, 0..=65535),
                value % 2 == 0,
                value % 3 == 0,
                value % 5 == 0,
                value.count_ones() == 1,
                value >= 0 && (libm::sqrt(value.into()) as i32).pow(2) == value,
            ];
            note_all(&mut self.values, facts);
            self.total_width += width(value) as u32;
            self.widest = self.widest.max(width(value));
        }
        for pair in values.windows(2) {
            note_all(&mut self.steps, [pair[0] <= pair[1], pair[0] >= pair[1], pair[0] == pair[1]]);
        }
        if self.arrays == 0 {
            self.first_length = values.len() as u16;
        }
        self.lengths_vary |= u16::from(values.len() != self.first_length.into());
        self.arrays += 1;
    }

    pub(super) fn features(&self, group: &mut Group) {
        let count = self.values[0].seen;
        let mean_width = self.total_width as f32 / count.max(1) as f32;
        group.extend(self.values.iter().chain(&self.steps).map(|share| share.feature()));
        group.extend([
            mean_width / 8.0,
            self.widest as f32 / 8.0,
            f32::from(count > 0),
            f32::from(self.lengths_vary == 0),
        ]);
    }
}

/// The bits of a value's size.
#[inline]
pub(super) fn width(value: i32) -> i32 {
    32 - value.unsigned_abs().leading_zeros() as i32
}
