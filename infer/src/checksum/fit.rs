//! A check that fits, and how much that says.

use std::collections::HashSet;

use exempla_core::checksum::{Family, evidence};
use exempla_core::search::Cost;

use super::check::Scratch;
use super::{Check, Method, Place, tuning};

#[derive(Clone)]
pub(super) struct Fit {
    pub(super) check: Check,
    /// The solver that found it, unless the general search did.
    pub(super) family: Option<Family>,
    /// The bits that name its place and family.
    pub(super) place_cost: Cost,
    /// By how many bits it explains more than it costs.
    pub(super) margin: i32,
    /// The indices of the judged frames that it fails.
    pub(super) misses: Vec<usize>,
}

/// The best fit for one check, and the others that came up.
pub(super) struct Found {
    pub(super) best: Fit,
    pub(super) others: Vec<Fit>,
}

impl Fit {
    /// Nothing if `frames` do not bear the check out.
    pub(super) fn judged(
        check: Check,
        family: Option<Family>,
        (place_cost, rule_cost): (Cost, Cost),
        frames: &[&[i32]],
    ) -> Option<Self> {
        let (place, scratch) = (check.place, &mut Scratch::default());
        let allowed = if frames.len() < tuning::LEAST_WITH_CORRUPT {
            0
        } else {
            frames.len() / tuning::CORRUPT_DIVISOR
        };
        let (mut misses, mut values, mut passed, mut messages) =
            (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
        for (index, &frame) in frames.iter().enumerate() {
            if !check.holds(frame, scratch) {
                misses.push(index);
                if misses.len() > allowed {
                    return None;
                }
                continue;
            }
            passed.push(frame);
            // A message that comes again tests no rule.
            if messages.insert(scratch.message.clone()) {
                values.push(place.read(frame));
            }
        }
        let held = evidence(&values, place.field.width).min(by_one_byte(&place, &passed)) as i32;
        let naming = misses.len() as Cost * (2 + frames.len().ilog2());
        let is_crowded = matches!(family, Some(Family::Xor | Family::Sum)) && is_crowded(&place, &passed);
        let margin =
            held - (place_cost + rule_cost + naming) as i32 - i32::from(is_crowded) * tuning::CROWDED_COST;
        let is_plain = matches!(&check.method, Method::Solved(rule) if rule.is_plain());
        let has_weights =
            matches!(family, None | Some(Family::Weighted | Family::Positional | Family::Linear));
        let is_sluggish = has_weights
            && values.iter().collect::<HashSet<_>>().len()
                < tuning::LEAST_WEIGHTED_VALUES.min(values.len() / 2);
        let is_invented = is_sluggish
            || match copied(&place, &passed) {
                Copied::No => false,
                Copied::Inverted => !is_plain,
                Copied::Shifted => !is_plain || scratch.message.len() <= place.field.bytes,
            };
        (margin >= tuning::LEAST_MARGIN.max(held / tuning::LEAST_MARGIN_DIVISOR) && !is_invented)
            .then_some(Self { check, family, place_cost, margin, misses })
    }

    /// Whether it is no chance, and leaves none of its constants free.
    pub(super) fn is_clear(&self) -> bool {
        self.margin >= tuning::SURE_MARGIN
            && !matches!(&self.check.method, Method::Solved(rule) if rule.is_underdetermined())
    }

    pub(super) fn is_convincing(&self) -> bool {
        self.is_clear() && self.misses.is_empty()
    }
}

/// The bits that state the field as a table by one covered byte, as when both only tell a few devices apart.
fn by_one_byte(place: &Place, frames: &[&[i32]]) -> Cost {
    let shortest = frames.iter().map(|frame| frame.len()).min().unwrap_or(0);
    let values: Vec<_> = frames.iter().map(|frame| place.read(frame)).collect();
    let table = |index: usize| {
        let (mut firsts, mut count) = ([usize::MAX; 256], 0);
        for (at, frame) in frames.iter().enumerate() {
            let first = &mut firsts[frame[index] as usize];
            count += Cost::from(at < *first);
            *first = at.min(*first);
            (values[*first] == values[at]).then_some(())?;
        }
        Some(count * place.field.width + shortest.ilog2())
    };
    let others = place.range_in(shortest).filter(|index| !place.field_in(shortest).contains(index));
    others.filter_map(table).min().unwrap_or(Cost::MAX)
}

/// Whether a covered byte next to the field is about as varied as the field's own.
fn is_crowded(place: &Place, frames: &[&[i32]]) -> bool {
    let frames = &frames[..frames.len().min(tuning::SOLVED_FRAMES)];
    let variety = |offset: isize| {
        let byte = |frame: &&[i32]| {
            let index = place.at.index(frame.len()).checked_add_signed(offset)?;
            let is_relevant =
                place.range_in(frame.len()).contains(&index) || place.field_in(frame.len()).contains(&index);
            is_relevant.then(|| frame[index] as u64)
        };
        evidence(&frames.iter().filter_map(byte).collect::<Vec<_>>(), 8)
    };
    let bytes = place.field.bytes as isize;
    frames.len() >= tuning::LEAST_WITH_CORRUPT
        && 4 * variety(-1).max(variety(bytes)) >= 3 * variety(0).max(variety(bytes - 1))
}

/// Whether each byte of a field merely follows one other byte, as a repeated value or a second counter does.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Copied {
    No,
    Inverted,
    /// It is that byte, give or take a constant.
    Shifted,
}

fn copied(place: &Place, frames: &[&[i32]]) -> Copied {
    let Some(shortest) = frames.iter().map(|frame| frame.len()).min().filter(|_| frames.len() > 3) else {
        return Copied::No;
    };
    let byte = |at: usize| {
        let own = |frame: &[i32]| frame[place.at.index(frame.len()) + at];
        let follows = |other: &dyn Fn(&[i32]) -> i32, relation: fn(i32, i32) -> i32| {
            let of = |frame: &[i32]| relation(own(frame), other(frame)) as u8 & place.field.bits_in(at);
            frames.iter().all(|frame| of(frame) == of(frames[0]))
        };
        let how = |other: &dyn Fn(&[i32]) -> i32| match () {
            () if follows(other, |a, b| a + b) => Copied::Inverted,
            () if follows(other, |a, b| a - b) || follows(other, |a, b| a ^ b) => Copied::Shifted,
            () => Copied::No,
        };
        let others = place.range_in(shortest).filter(|index| !place.field_in(shortest).contains(index));
        let ways = others
            .map(|index| how(&|frame| frame[index]).max(how(&|frame| frame[frame.len() - shortest + index])));
        if follows(&|_| 0, |a, _| a) { Copied::Shifted } else { ways.max().unwrap_or(Copied::No) }
    };
    (0..place.field.bytes).map(byte).min().unwrap_or(Copied::No)
}
