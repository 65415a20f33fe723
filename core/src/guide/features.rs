//! The network's inputs: general questions about how the outputs relate to the inputs.
//!
//! Each is a share or a correlation over all examples and elements, so their number, order and length
//! do not change what it means.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::probes::{LONGEST, SEEN_PARAMS, TESTS, TURNS, View, WHOLES};
use super::tally::{Group, Likeness, Profile, Share, Trend, note_all};
use crate::lang::{Kind, Returns};
use crate::resume::Work;
use crate::task::Task;
use crate::task::is_subsequence;

/// Changes whenever a feature does. A model records the one that it was trained on.
pub const FEATURES_VERSION: u32 = 1;

/// The number of features.
pub const FEATURES: usize = 5
    + PROFILES * Profile::FEATURES
    + LIKENESSES * Likeness::FEATURES
    + SHAPES
    + MEMBERSHIPS
    + 3 * CAUSES
    + TESTS * 4;

/// Shares are steady long before this many examples.
const MOST_EXAMPLES: usize = 64;
/// Pairs of elements are compared among this many of each example.
const PAIRED: usize = 10;
const PROFILES: usize = 5;
const CHANGES: usize = 5;
const LENGTHS: usize = 3;
const SHAPES: usize = 9;
const MEMBERSHIPS: usize = 5;
const CAUSES: usize = 2;
const LIKENESSES: usize = WHOLES + TURNS + CHANGES + LENGTHS;
/// The elements of an example that one move looks at.
const STRIDE: usize = 8;

/// A look through a task's examples, a few elements a move. It starts as zeros.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Survey {
    /// The example and the element that come next.
    example: u32,
    element: u16,
    /// The examples that were short enough to look at.
    taken_count: u16,
    taken: [u32; MOST_EXAMPLES],
    /// Of two arrays, two numbers and the output.
    profiles: [Profile; PROFILES],
    wholes: [Likeness; WHOLES],
    turns: [Likeness; TURNS],
    /// Differences between outputs, or from the input, against what might explain them.
    changes: [Likeness; CHANGES],
    lengths: [Likeness; LENGTHS],
    shapes: [Share; SHAPES],
    memberships: [Share; MEMBERSHIPS],
    /// Whether an input decides the output, and whether the output rises or falls with it.
    causes: [[Share; 3]; CAUSES],
    /// For each condition on elements, two things that it might explain.
    tests: [[Trend; 2]; TESTS],
}

/// The features of `task`, or nothing if every example has an array of over 128 elements.
pub fn features(task: Task<'_>) -> Option<impl Iterator<Item = f32>> {
    let mut survey = Survey::zeroed();
    while survey.advance(task).is_some() {}
    survey.has_features().then(|| (0..Survey::GROUPS).flat_map(move |at| survey.group(task, at)))
}

impl Survey {
    /// The features come in this many groups.
    pub(super) const GROUPS: usize = 1 + PROFILES + LIKENESSES + 1 + TESTS;

    /// Makes one move and gives its work, or nothing once the survey is complete.
    pub(super) fn advance(&mut self, task: Task<'_>) -> Option<Work> {
        if self.example as usize == task.count() || usize::from(self.taken_count) == MOST_EXAMPLES {
            return None;
        }
        let view = |index: u32| View::new(task.signature(), task.example(index as usize));
        let (this, start) = (view(self.example), usize::from(self.element));
        let (length, gives_array) =
            (this.xs.len().max(this.out.len()), task.signature().returns == Returns::Array);
        if length.max(this.ys.len()) > LONGEST {
            self.example += 1;
            return Some(10);
        }
        if start < length {
            self.note(&this, start..start + STRIDE, gives_array);
            self.element += STRIDE as u16;
            return Some(400 * this.out.len().clamp(1, STRIDE) as Work);
        }
        self.note_whole(&this, gives_array);
        for at in 0..self.taken_count.into() {
            self.compare(&this, &view(self.taken[at]), gives_array);
        }
        self.taken[usize::from(self.taken_count)] = self.example;
        (self.example, self.element, self.taken_count) = (self.example + 1, 0, self.taken_count + 1);
        Some(40 * (length + usize::from(self.taken_count)) as Work)
    }

    /// Whether any example was short enough.
    pub(super) fn has_features(&self) -> bool {
        self.taken_count > 0
    }

    /// The features of one of the [`Self::GROUPS`].
    pub(super) fn group(&self, task: Task<'_>, at: usize) -> Group {
        const FIRST_LIKENESS: usize = 1 + PROFILES;
        const SHARES: usize = FIRST_LIKENESS + LIKENESSES;
        let (signature, mut group) = (task.signature(), Group::new());
        match at {
            0 => group.extend([
                f32::from(signature.returns == Returns::Array),
                f32::from(signature.returns == Returns::YesNo),
                f32::from(signature.returns == Returns::Number),
                signature.positions(Kind::Array).take(SEEN_PARAMS).count() as f32,
                signature.positions(Kind::Number).take(SEEN_PARAMS).count() as f32,
            ]),
            1..FIRST_LIKENESS => self.profiles[at - 1].features(&mut group),
            FIRST_LIKENESS..SHARES => {
                let likenesses = [&self.wholes[..], &self.turns, &self.changes, &self.lengths];
                if let Some(likeness) = likenesses.into_iter().flatten().nth(at - FIRST_LIKENESS) {
                    likeness.features(&mut group);
                }
            }
            SHARES => {
                let shares = [&self.shapes[..], &self.memberships, self.causes.as_flattened()];
                group.extend(shares.into_iter().flatten().map(|share| share.feature()));
            }
            _ => self.tests[at - SHARES - 1].iter().for_each(|trend| group.extend(trend.features())),
        }
        group
    }

    /// Notes what an example shows at `places` of its arrays.
    fn note(&mut self, view: &View<'_>, places: Range<usize>, gives_array: bool) {
        let View { xs, ys, out, .. } = *view;
        let sorted = view.sorted();
        let wholes = view.wholes(&sorted);
        for &value in out.iter().take(places.end).skip(places.start) {
            note_against(&mut self.wholes, value, &wholes);
            let facts = [
                xs.contains(&value),
                xs.contains(&value) || ys.contains(&value) || view.numbers.contains(&Some(value)),
                xs.iter().any(|x| x.unsigned_abs() == value.unsigned_abs()),
                sorted.first().zip(sorted.last()).is_some_and(|(&low, &high)| (low..=high).contains(&value)),
                (-1..=xs.len() as i32).contains(&value),
            ];
            note_all(&mut self.memberships, facts);
        }
        if gives_array {
            self.note_elements(view, &sorted, places);
        }
    }

    fn note_whole(&mut self, view: &View<'_>, gives_array: bool) {
        let View { xs, ys, numbers: [k, m, ..], out } = *view;
        for (profile, values) in self.profiles.iter_mut().zip([xs, ys, k.as_slice(), m.as_slice(), out]) {
            profile.note(values);
        }
        if gives_array { self.note_array(view, &view.sorted()) } else { self.note_number(view) }
    }

    fn note_number(&mut self, view: &View<'_>) {
        let mut totals = [[0i32; 2]; TESTS];
        for (at, &x) in view.xs.iter().enumerate() {
            for ([count, sum], _) in totals.iter_mut().zip(view.tests(at)).filter(|pair| pair.1) {
                (*count, *sum) = (*count + 1, sum.wrapping_add(x));
            }
        }
        for (trend, &total) in self.tests.as_flattened_mut().iter_mut().zip(totals.as_flattened()) {
            trend.note(view.out[0], total);
        }
    }

    fn note_array(&mut self, view: &View<'_>, sorted: &[i32]) {
        let View { xs, ys, numbers: [k, ..], out } = *view;
        let lengths = [Some(xs.len() as i32), Some((xs.len() + ys.len()) as i32), k];
        note_against(&mut self.lengths, out.len() as i32, &lengths);
        let facts = [
            is_subsequence(out, xs.iter()),
            is_subsequence(out, xs.iter().rev()),
            is_subsequence(out, sorted.iter()) || is_subsequence(out, sorted.iter().rev()),
            is_subsequence(xs, out.iter()),
            xs.starts_with(out),
            xs.ends_with(out),
            xs.first() == out.first(),
            xs.last() == out.last(),
            xs.len() == ys.len(),
        ];
        note_all(&mut self.shapes, facts);
    }

    fn note_elements(&mut self, view: &View<'_>, sorted: &[i32], places: Range<usize>) {
        let View { xs, numbers: [k, ..], out, .. } = *view;
        for (at, &value) in out.iter().enumerate().take(places.end).skip(places.start) {
            let turns = view.turns(sorted, at);
            note_against(&mut self.turns, value, &turns);
            let [x, y, earlier_x, ..] = turns;
            let previous = out[..at].last().copied();
            let [step, added] = [previous, x].map(|from| from.map(|from| value.wrapping_sub(from)));
            let changes = [
                step.zip(x),
                added.zip(y.or(k)),
                added.zip(previous),
                added.zip(earlier_x),
                added.zip(Some(at as i32)),
            ];
            for (likeness, pair) in self.changes.iter_mut().zip(changes) {
                if let Some((change, probe)) = pair {
                    likeness.note(change, probe);
                }
            }
        }
        for (at, x) in xs.iter().enumerate().take(places.end).skip(places.start) {
            let (kept, marked) = if out.len() == xs.len() {
                (out[at] == *x, out[at] == 0)
            } else {
                (out.contains(x), out.contains(&(at as i32)))
            };
            for (trends, holds) in self.tests.iter_mut().zip(view.tests(at)) {
                trends[0].note(kept.into(), holds.into());
                trends[1].note(marked.into(), holds.into());
            }
        }
    }

    /// Compares the outputs of two examples by the inputs that they stand beside.
    fn compare(&mut self, one: &View<'_>, other: &View<'_>, gives_array: bool) {
        let mut note = |cause: usize, inputs: [i32; 2], outputs: [i32; 2]| {
            let [decides, rises, falls] = &mut self.causes[cause];
            let (order, output_order) = (inputs[0].cmp(&inputs[1]), outputs[0].cmp(&outputs[1]));
            if order.is_eq() {
                decides.note(output_order.is_eq());
            } else {
                rises.note(output_order != order.reverse());
                falls.note(output_order != order);
            }
        };
        if !gives_array {
            for cause in 0..CAUSES {
                if let Some(inputs) = one.numbers[cause].zip(other.numbers[cause]) {
                    note(cause, inputs.into(), [one.out[0], other.out[0]]);
                }
            }
            return;
        }
        for (at, (&a, &b)) in one.out.iter().zip(other.out).enumerate() {
            note(0, [at as i32; 2], [a, b]);
        }
        for (&x, &a) in one.xs.iter().zip(one.out).take(PAIRED) {
            for (&y, &b) in other.xs.iter().zip(other.out).take(PAIRED) {
                note(1, [x, y], [a, b]);
            }
        }
    }
}

/// Notes `target` in each likeness that has a probe.
fn note_against(likenesses: &mut [Likeness], target: i32, probes: &[Option<i32>]) {
    for (likeness, probe) in likenesses.iter_mut().zip(probes) {
        if let &Some(probe) = probe {
            likeness.note(target, probe);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Signature;

    fn of(examples: &[[&[i32]; 2]]) -> Option<Vec<f32>> {
        let fields = examples.as_flattened();
        let ends: Vec<_> = (1..=fields.len()).map(|count| fields[..count].concat().len() as u32).collect();
        let signature = Signature::new(&[Kind::Array], Returns::Array).unwrap();
        features(Task::new(signature, &fields.concat(), &ends).unwrap()).map(Iterator::collect)
    }

    #[test]
    fn the_order_of_examples_does_not_matter_but_the_function_does() {
        let [a, b, c]: [[&[i32]; 2]; 3] =
            [[&[3, -1, 4], &[3, 2, 6]], [&[5, 9], &[5, 14]], [&[2, 6, -5, 3], &[2, 8, 3, 6]]];
        assert_eq!(of(&[a, b, c]), of(&[c, a, b]));
        assert_ne!(of(&[a, b, c]), of(&[a, b, [c[0], c[0]]]));
    }

    #[test]
    fn extreme_examples_give_bounded_features_and_long_ones_are_left_out() {
        let (extreme, long) = ([i32::MIN, i32::MAX, -1, 0, i32::MIN], [7; LONGEST + 1]);
        let found = of(&[[&extreme, &extreme[1..]], [&[], &[]], [&extreme[..1], &extreme]]).unwrap();
        assert_eq!(found.len(), FEATURES);
        assert!(found.iter().all(|feature| feature.abs() <= 4.0));
        assert_eq!(of(&[[&long, &[1]]]), None);
        assert_eq!(of(&[[&long, &[1]], [&[1], &[2]]]), of(&[[&[1], &[2]]]));
    }
}
