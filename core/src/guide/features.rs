//! The network's inputs: general questions about how the outputs relate to the inputs.
//!
//! Each is a share or a correlation over all examples and elements, so their number, order and length
//! do not change what it means.

use super::probes::{LONGEST, TESTS, TURNS, View, WHOLES, is_subsequence};
use super::tally::{Likeness, Profile, Share, Trend, note_all};
use crate::lang::{Kind, Returns};
use crate::task::Task;

/// Changes whenever a feature does. A model records the one that it was trained on.
pub const FEATURES_VERSION: u32 = 1;

/// The number of features.
pub const FEATURES: usize = 5
    + PROFILES * Profile::FEATURES
    + (WHOLES + TURNS + CHANGES + LENGTHS) * Likeness::FEATURES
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

#[derive(Default)]
struct Survey {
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
    let signature = task.signature();
    let gives_array = signature.returns == Returns::Array;
    let views = task.examples().map(move |example| View::new(signature, example));
    let short = |view: &View<'_>| view.xs.len().max(view.ys.len()).max(view.out.len()) <= LONGEST;
    let views: heapless::Vec<View<'_>, MOST_EXAMPLES> = views.filter(short).take(MOST_EXAMPLES).collect();
    let mut survey = Survey::default();
    for (at, view) in views.iter().enumerate() {
        survey.note(view, gives_array);
        views[..at].iter().for_each(|earlier| survey.compare(view, earlier, gives_array));
    }
    let types = [
        f32::from(gives_array),
        f32::from(signature.returns == Returns::YesNo),
        f32::from(signature.returns == Returns::Number),
        signature.positions(Kind::Array).count() as f32,
        signature.positions(Kind::Number).count() as f32,
    ];
    (!views.is_empty()).then(|| types.into_iter().chain(survey.features()))
}

impl Survey {
    fn note(&mut self, view: &View<'_>, gives_array: bool) {
        let View { xs, ys, numbers: [k, m, ..], out } = *view;
        for (profile, values) in self.profiles.iter_mut().zip([xs, ys, k.as_slice(), m.as_slice(), out]) {
            profile.note(values);
        }
        let sorted = view.sorted();
        let wholes = view.wholes(&sorted);
        for &value in out {
            note_each(&mut self.wholes, wholes.map(|probe| Some((value, probe?))));
            let facts = [
                xs.contains(&value),
                xs.contains(&value) || ys.contains(&value) || view.numbers.contains(&Some(value)),
                xs.iter().any(|x| x.unsigned_abs() == value.unsigned_abs()),
                sorted.first().zip(sorted.last()).is_some_and(|(&low, &high)| (low..=high).contains(&value)),
                (-1..=xs.len() as i32).contains(&value),
            ];
            note_all(&mut self.memberships, facts);
        }
        if gives_array { self.note_array(view, &sorted) } else { self.note_number(view) }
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
        note_each(&mut self.lengths, lengths.map(|probe| Some((out.len() as i32, probe?))));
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
        for (at, &value) in out.iter().enumerate() {
            let turns = view.turns(sorted, at);
            note_each(&mut self.turns, turns.map(|probe| Some((value, probe?))));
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
            note_each(&mut self.changes, changes);
        }
        for (at, x) in xs.iter().enumerate() {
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

    fn features(self) -> impl Iterator<Item = f32> {
        let likenesses = self.wholes.into_iter().chain(self.turns).chain(self.changes).chain(self.lengths);
        let shares = self.shapes.into_iter().chain(self.memberships).chain(self.causes.into_iter().flatten());
        (self.profiles.into_iter().flat_map(Profile::features))
            .chain(likenesses.flat_map(Likeness::features))
            .chain(shares.map(Share::feature))
            .chain(self.tests.into_iter().flatten().flat_map(Trend::features))
    }
}

/// Notes a target and its probe in each likeness that has them.
#[inline]
fn note_each<const N: usize>(likenesses: &mut [Likeness; N], pairs: [Option<(i32, i32)>; N]) {
    for (likeness, pair) in likenesses.iter_mut().zip(pairs) {
        if let Some((target, probe)) = pair {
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
