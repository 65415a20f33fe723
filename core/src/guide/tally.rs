//! Running summaries of many observations. None depends on their order.

/// How often something held.
#[derive(Clone, Copy, Default)]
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
    shares.iter_mut().zip(facts).for_each(|(share, holds)| share.note(holds));
}

/// How well a straight line joins two quantities.
#[derive(Clone, Copy, Default)]
pub(super) struct Trend {
    count: f64,
    sums: [f64; 2],
    squares: [f64; 2],
    products: f64,
}

impl Trend {
    #[inline]
    pub(super) fn note(&mut self, a: i32, b: i32) {
        let (a, b) = (f64::from(a), f64::from(b));
        self.count += 1.0;
        self.sums = [self.sums[0] + a, self.sums[1] + b];
        self.squares = [self.squares[0] + a * a, self.squares[1] + b * b];
        self.products += a * b;
    }

    /// The correlation, or 0 if either quantity never varies.
    pub(super) fn correlation(self) -> f32 {
        let spreads = [0, 1].map(|at| self.count * self.squares[at] - self.sums[at] * self.sums[at]);
        if spreads.iter().any(|&spread| spread < 0.5) {
            return 0.0;
        }
        let together = self.count * self.products - self.sums[0] * self.sums[1];
        (together / libm::sqrt(spreads[0] * spreads[1])).clamp(-1.0, 1.0) as f32
    }

    /// The correlation, and a measure that tells a close line from an exact one.
    pub(super) fn features(self) -> [f32; 2] {
        let correlation = self.correlation();
        [correlation, -libm::log2f(1.0 - correlation * correlation + 1.0 / 4096.0) / 6.0]
    }
}

/// How a target compares with a probe.
#[derive(Clone, Copy, Default)]
pub(super) struct Likeness {
    shares: [Share; 8],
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
        note_all(&mut self.shares, facts);
        self.values.note(target, probe);
        self.widths.note(width(target), width(probe));
    }

    pub(super) fn features(self) -> impl Iterator<Item = f32> {
        self.shares
            .map(Share::feature)
            .into_iter()
            .chain(self.values.features())
            .chain([self.widths.correlation()])
    }
}

/// What the values of one input or of the output look like.
#[derive(Clone, Copy, Default)]
pub(super) struct Profile {
    values: [Share; 13],
    steps: [Share; 3],
    total_width: u32,
    widest: i32,
    /// The lengths of the shortest and longest array.
    lengths: Option<(usize, usize)>,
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
                value.unsigned_abs().isqrt().pow(2) == value as u32,
            ];
            note_all(&mut self.values, facts);
            self.total_width += width(value) as u32;
            self.widest = self.widest.max(width(value));
        }
        for pair in values.windows(2) {
            note_all(&mut self.steps, [pair[0] <= pair[1], pair[0] >= pair[1], pair[0] == pair[1]]);
        }
        let (shortest, longest) = self.lengths.unwrap_or((usize::MAX, 0));
        self.lengths = Some((shortest.min(values.len()), longest.max(values.len())));
    }

    pub(super) fn features(self) -> impl Iterator<Item = f32> {
        let mean_width = self.total_width as f32 / self.values[0].seen.max(1) as f32;
        let (shortest, longest) = self.lengths.unwrap_or_default();
        let sizes = [
            mean_width / 8.0,
            self.widest as f32 / 8.0,
            f32::from(longest > 0),
            f32::from(shortest == longest),
        ];
        self.values.into_iter().chain(self.steps).map(Share::feature).chain(sizes)
    }
}

/// The bits of a value's size.
#[inline]
pub(super) fn width(value: i32) -> i32 {
    32 - value.unsigned_abs().leading_zeros() as i32
}
