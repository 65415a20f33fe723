//! Tries each family of rules at each place, likeliest first.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use exempla_core::checksum::{Family, Field, Offset, Omission, Sample, Samples, Solver};
use exempla_core::resume::{Meter, Work};
use exempla_core::search::Cost;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::check::Scratch;
use super::fit::{Fit, Found};
use super::places::{Cover, Places};
use super::survey::{Survey, Values};
use super::{Capture, Check, FindError, Method, Pins, Place, general, tuning};
use crate::{Settings, Stop};

/// The work and the time so far.
pub(super) struct Effort<'s> {
    pub(super) settings: &'s Settings,
    pub(super) start: Instant,
    pub(super) meter: Meter,
    pub(super) progress: &'s mut dyn FnMut(),
    stop: Option<Stop>,
}

impl<'s> Effort<'s> {
    pub(super) fn new(settings: &'s Settings, progress: &'s mut dyn FnMut()) -> Self {
        Self { settings, start: Instant::now(), progress, meter: Meter::default(), stop: None }
    }

    pub(super) fn is_over(&mut self) -> bool {
        (self.progress)();
        self.stop = self.stop.or_else(|| self.settings.interruption(self.start, self.meter.spent()));
        self.stop.is_some()
    }

    pub(super) fn summary(&self) -> (Stop, Work, Duration) {
        (self.stop.unwrap_or(Stop::Finished), self.meter.spent(), self.start.elapsed())
    }
}

pub(super) struct Finder<'a, 's> {
    capture: &'a Capture,
    pins: Pins,
    effort: &'a mut Effort<'s>,
    /// Different frames from all over the capture.
    frames: Vec<Vec<i32>>,
}

/// The search for one more check.
struct Round<'a, 's> {
    judged: &'a [&'a [i32]],
    pins: &'a Pins,
    taken: &'a [Place],
    effort: &'a mut Effort<'s>,
    /// The work at which it gives up.
    limit: Work,
    fits: Vec<Fit>,
    words: Vec<u64>,
    messages: Vec<i32>,
}

/// Some frames that are solved together, and the fields that have been reached in them.
struct Part<'f> {
    survey: Survey<'f>,
    delay: Cost,
    fields: Vec<(Offset, Field, Cost, Values)>,
}

impl<'a, 's> Finder<'a, 's> {
    pub(super) fn new(
        capture: &'a Capture,
        pins: Pins,
        effort: &'a mut Effort<'s>,
    ) -> Result<Self, FindError> {
        let mut seen = HashSet::new();
        let distinct: Vec<_> = capture.frames().filter(|&frame| seen.insert(frame)).collect();
        if distinct.len() < 2 {
            return Err(FindError::FewFrames);
        }
        let mut lengths: Vec<_> = distinct.iter().map(|frame| frame.len()).collect();
        lengths.sort_unstable();
        let has_one_length = lengths[0] == lengths[lengths.len() - 1];
        pins.check(lengths[lengths.len() / 2], has_one_length).map_err(FindError::BadPins)?;
        let most = tuning::JUDGED_BYTES / lengths[lengths.len() - 1];
        // The solvers' frames come first. Both kinds are spread evenly, and keep their order so that counters show.
        let spread = |count: usize| {
            let (all, count) = (distinct.len(), count.min(distinct.len()).min(most));
            (0..count).map(move |at| at * all / count)
        };
        let mut chosen: Vec<_> = spread(tuning::SOLVED_FRAMES).collect();
        chosen.extend(
            spread(tuning::JUDGED_FRAMES)
                .filter(|at| !spread(tuning::SOLVED_FRAMES).any(|other| other == *at)),
        );
        let frames = chosen.into_iter().map(|at| widened(distinct[at])).collect();
        Ok(Self { capture, pins, effort, frames })
    }

    /// The frames that no check has shown to be corrupt.
    pub(super) fn survey(&self) -> Survey<'_> {
        Survey::new(self.frames.iter().map(Vec::as_slice).collect())
    }

    pub(super) fn run(&mut self) -> Result<Vec<Found>, FindError> {
        let (mut first, is_exhausted) = self.round(&[], tuning::FIRST_WORK);
        if first.is_none() {
            let survey = Survey::new(self.frames.iter().map(Vec::as_slice).collect());
            first = general::search(&Places { survey: &survey, pins: &self.pins, taken: &[] }, self.effort)?;
        }
        if first.is_none() && !is_exhausted {
            first = self.round(&[], tuning::LAST_WORK).0;
        }
        let (mut all, mut next) = (Vec::<Found>::new(), first.map(|first| self.revised(first)));
        while let Some(found) = next.take() {
            found.best.misses.iter().rev().for_each(|&index| drop(self.frames.remove(index)));
            all.push(found);
            if all.len() < tuning::MOST_CHECKS && self.pins == Pins::default() {
                let taken: Vec<_> = all.iter().map(|found| found.best.check.place).collect();
                let survey = self.survey();
                let is_bare = |&(index, &bits): &(usize, &u8)| {
                    bits != 0
                        && taken.iter().all(|place| {
                            index < place.from && !place.field_in(survey.longest).contains(&index)
                        })
                };
                let has_bare_header =
                    survey.varied(Offset::Start(0)).iter().enumerate().filter(is_bare).nth(1).is_some();
                next = self
                    .round(&taken, if has_bare_header { tuning::HEADER_WORK } else { tuning::FURTHER_WORK })
                    .0;
                // Among so many more places, a narrow margin is too often chance.
                next.take_if(|found| found.best.margin < tuning::SURE_MARGIN);
            }
        }
        let survey = self.survey();
        all.retain(|found| found.best.check.is_confirmed(&survey.frames));
        for fit in all.iter_mut().flat_map(|found| found.others.iter_mut().chain([&mut found.best])) {
            if survey.has_one_length() && fit.check.place.least_len() <= survey.shortest {
                fit.check.place = fit.check.place.anchored(survey.shortest);
            }
        }
        Ok(all)
    }

    /// Frames that were not judged may fail a check only because they show more of it. This tries again with some of those.
    fn revised(&mut self, found: Found) -> Found {
        const ADDED: usize = tuning::SOLVED_FRAMES / 4;
        if self.capture.count() <= self.frames.len() {
            return found;
        }
        let (capture, scratch) = (self.capture, &mut Scratch::default());
        let failed = capture.frames().filter(|frame| !found.best.check.holds(frame, scratch));
        let added: Vec<_> =
            failed.map(widened).filter(|frame| !self.frames.contains(frame)).take(ADDED).collect();
        let count = added.len();
        self.frames.splice(0..0, added);
        let better = (count > 0).then(|| self.round(&[], tuning::PATIENCE).0).flatten();
        better.filter(|better| better.best.misses.len() < found.best.misses.len() + count).unwrap_or_else(
            || {
                self.frames.drain(..count);
                found
            },
        )
    }

    /// The best check beside those `taken`, and whether everything was tried.
    fn round(&mut self, taken: &[Place], work: Work) -> (Option<Found>, bool) {
        let judged: Vec<_> = self.frames.iter().map(Vec::as_slice).collect();
        let whole = Survey::new(judged.clone());
        let words = vec![0; Solver::words_for(whole.longest.min(tuning::LONGEST_SOLVED))];
        let (limit, pins, effort) = (self.effort.meter.spent() + work, &self.pins, &mut *self.effort);
        let mut round = Round {
            judged: &judged,
            pins,
            taken,
            effort,
            limit,
            fits: Vec::new(),
            words,
            messages: Vec::new(),
        };
        let is_exhausted = round.search(whole);
        (round.settle(), is_exhausted)
    }
}

fn widened(frame: &[u8]) -> Vec<i32> {
    frame.iter().map(|&byte| byte.into()).collect()
}

impl<'a> Round<'a, '_> {
    /// Whether it tried everything.
    fn search(&mut self, whole: Survey<'a>) -> bool {
        let (mut parts, began) =
            (vec![Part { survey: whole, delay: 0, fields: Vec::new() }], self.effort.meter.spent());
        for floor in (0..tuning::DEAREST).step_by(tuning::PASS as usize) {
            if floor == tuning::PARTS_DELAY && self.taken.is_empty() {
                parts.extend(self.parts());
            }
            for part in &mut parts {
                if part.delay > 0 && self.fits.iter().any(Fit::is_clear) {
                    break;
                }
                if !self.pass(part, floor - part.delay) || self.fits.iter().any(Fit::is_convincing) {
                    return false;
                }
                let now = self.effort.meter.spent();
                if self.fits.iter().any(Fit::is_clear) {
                    self.limit = self.limit.min(now + tuning::SHORT_PATIENCE);
                } else if !self.fits.is_empty() {
                    self.limit = self.limit.min(now + tuning::PATIENCE + 2 * (now - began));
                }
            }
        }
        true
    }

    /// Small sets of frames, of which one is likely to hold no corrupt frame.
    fn parts(&self) -> Vec<Part<'a>> {
        let (mut order, mut random) =
            (self.judged.to_vec(), Xoshiro256PlusPlus::seed_from_u64(self.effort.settings.seed));
        let mut parts = Vec::new();
        // The sets of one shuffle share no frame. Small sets are likelier to be whole, and large ones to show a rule.
        for divisor in
            [3, 2, 4, 4].into_iter().filter(|_| order.len() >= tuning::LEAST_WITH_CORRUPT).collect::<Vec<_>>()
        {
            (1..order.len()).for_each(|at| order.swap(at, random.next_u32() as usize % (at + 1)));
            let size = (order.len().min(tuning::SOLVED_FRAMES) / divisor).max(3);
            let sets = order.chunks_exact(size).take(divisor);
            parts.extend(sets.map(|set| Part {
                survey: Survey::new(set.to_vec()),
                delay: tuning::PARTS_DELAY,
                fields: Vec::new(),
            }));
        }
        parts.truncate(tuning::PARTS);
        parts
    }

    /// Tries what costs from `floor` to one pass more. False if it had to stop.
    fn pass(&mut self, Part { survey, fields, .. }: &mut Part<'_>, floor: Cost) -> bool {
        let (places, costs) =
            (Places { survey, pins: self.pins, taken: self.taken }, floor..floor + tuning::PASS);
        let least = Family::ALL[0].1;
        for (at, field, cost) in places.fields(floor.saturating_sub(least)..costs.end - least) {
            self.effort.meter.spend(150 * survey.solved().len() as Work);
            let values = survey
                .values(at, field)
                .filter(|values| values.evidence >= cost + tuning::LEAST_MARGIN as Cost);
            fields.extend(values.map(|values| (at, field, cost, values)));
            if self.must_stop() {
                return false;
            }
        }
        self.effort.meter.spend(300 * survey.shortest as Work);
        for (at, field, field_cost, values) in &*fields {
            self.effort.meter.spend(500);
            for cover in places.covers(*at, *field, costs.end - field_cost - least) {
                let Cover { place, is_late_start, .. } = cover;
                self.effort.meter.spend(60);
                let surprise = if clashes(survey, &place, values) { 2 * tuning::PASS } else { 0 };
                let families =
                    Family::ALL.iter().map(|&(family, cost)| (family, field_cost + cover.cost + cost));
                let due = families.filter(|&(family, cost)| {
                    costs.contains(&(cost + if family.scatters() { surprise } else { 0 }))
                        && (!is_late_start || family.needs_exact_start(field.width, survey.has_one_length()))
                        && values.evidence >= cost + tuning::LEAST_MARGIN as Cost
                });
                let due: Vec<_> = due.collect();
                if !due.is_empty() {
                    let fits = self.solve(survey, place, &due);
                    self.fits.extend(fits);
                    if self.must_stop() {
                        return false;
                    }
                }
            }
        }
        true
    }

    fn must_stop(&mut self) -> bool {
        self.effort.meter.spent() >= self.limit || self.effort.is_over()
    }

    /// The fits of some families at one place. Each family comes with the cost of naming it and the place.
    fn solve(&mut self, survey: &Survey<'_>, place: Place, families: &[(Family, Cost)]) -> Vec<Fit> {
        let needs_many = |family| matches!(family, Family::Linear | Family::Positional);
        let frames =
            if families.iter().any(|entry| needs_many(entry.0)) { &survey.frames } else { survey.solved() };
        let mut all: Vec<_> = frames
            .iter()
            .map(|frame| Sample { message: &frame[place.range_in(frame.len())], check: place.read(frame) })
            .collect();
        if let Some(omission) = place.omission {
            self.messages.clear();
            frames.iter().for_each(|frame| place.add_message(frame, &mut self.messages));
            let (mut rest, left_out) =
                (&self.messages[..], if omission == Omission::Skipped { place.field.bytes } else { 0 });
            all.iter_mut()
                .for_each(|sample| (sample.message, rest) = rest.split_at(sample.message.len() - left_out));
            self.effort.meter.spend(self.messages.len() as Work / 2);
        }
        self.effort.meter.spend(100 + 12 * all.len() as Work);
        // The first few samples do most of the work.
        all[..survey.solved().len()].sort_by_key(|sample| sample.message.len() / 64);
        let mut fits = Vec::<Fit>::new();
        for &(family, cost) in families {
            if family == Family::Crc && fits.iter().any(Fit::is_convincing) {
                continue;
            }
            if place.omission == Some(Omission::Skipped)
                && !family.is_sequential()
                && family != Family::Fletcher
            {
                continue;
            }
            let all = &all[..if needs_many(family) { all.len() } else { survey.solved().len() }];
            let samples =
                Samples { all, width: place.field.width, element_bits: 8, last_bits: place.last_bits() };
            let mut work = 0;
            Solver::new(samples, &mut self.words, &mut self.effort.meter).solve(family, &mut |rule| {
                work += self.judged.len() as Work * (200 + rule.work(survey.shortest));
                let (costs, check) = ((cost, rule.cost()), Check { place, method: Method::Solved(rule) });
                fits.extend(Fit::judged(check, Some(family), costs, self.judged));
            });
            self.effort.meter.spend(work);
        }
        fits
    }

    fn best(&self) -> Option<usize> {
        (0..self.fits.len()).rev().max_by_key(|&at| self.fits[at].margin)
    }

    /// Tries what the best fit suggests, and then takes the best.
    fn settle(&mut self) -> Option<Found> {
        let first = self.fits[self.best()?].clone();
        let whole = (0..self.judged.len()).filter(|index| !first.misses.contains(index));
        let survey = Survey::new(whole.map(|index| self.judged[index]).collect());
        let places = Places { survey: &survey, pins: self.pins, taken: self.taken };
        self.try_other_fields(&places, &first);
        // The rest of a byte is no data if a rule explains it too, however long that rule is.
        let completes = |whole: &Fit, part: &Fit| {
            let (whole_place, part_place) = (whole.check.place, part.check.place);
            whole.margin >= tuning::SURE_MARGIN
                && whole.family == Some(Family::Linear)
                && (whole_place.at, whole_place.field.bytes) == (part_place.at, part_place.field.bytes)
                && whole_place.field.width > part_place.field.width
                && part_place.omission.is_some()
        };
        if let Some(whole) = self.fits.iter().find(|whole| completes(whole, &first)).cloned() {
            self.fits.retain(|fit| fit.check.place.field.width >= whole.check.place.field.width);
        }
        // A plain constant can make up for much, so each field that comes close gets its chance at one.
        self.fits.sort_by_key(|fit| -fit.margin);
        let (least, mut polished) = (self.fits[0].margin - tuning::POLISHED_MARGIN, Vec::<Fit>::new());
        for fit in std::mem::take(&mut self.fits) {
            let (at, field) = (fit.check.place.at, fit.check.place.field);
            let is_new =
                !polished.iter().any(|other| (other.check.place.at, other.check.place.field) == (at, field));
            if is_new && fit.margin >= least && polished.len() < tuning::MOST_POLISHED {
                polished.push(self.polished(&places, fit));
            } else {
                self.fits.push(fit);
            }
        }
        self.fits.splice(0..0, polished);
        let best = self.fits.remove(self.best()?);
        Some(Found { best, others: std::mem::take(&mut self.fits) })
    }

    /// A part of a sum or a CRC may fit by itself, and the bytes of an exclusive or can change places.
    fn try_other_fields(&mut self, places: &Places<'_>, first: &Fit) {
        let (Some(family), survey, place) = (first.family, places.survey, first.check.place) else { return };
        let (len, cost_of) = (survey.longest, |family| {
            Family::ALL.iter().find(|entry| entry.0 == family).map_or(0, |entry| entry.1)
        });
        let (own, range) = (place.field_in(len), place.range_in(len));
        let is_symmetric = matches!(family, Family::Xor | Family::Sum);

        let limit = if is_symmetric { 16 } else { first.place_cost + 3 };
        for (at, field, field_cost) in places.fields(0..limit.max(first.place_cost + 8)) {
            let bytes = at.index(len)..at.index(len) + field.bytes;
            let contains = bytes.start <= own.start && own.end <= bytes.end;
            let is_wider =
                field.width > place.field.width && field.width % 8 == 0 && (contains || field_cost <= 4);
            let is_alike = field.width == place.field.width
                && field_cost < limit
                && (range.contains(&bytes.start) || bytes == own);
            if !is_wider && !is_alike || self.effort.is_over() {
                continue;
            }
            for cover in places.covers(at, field, if field_cost <= 5 { 4 } else { 2 }) {
                let is_known = |fit: &Fit| fit.check.place == cover.place && fit.family == Some(family);
                let covered = cover.place.range_in(len);
                let is_relevant = is_wider || bytes == own || covered.contains(&own.start);
                let is_idle =
                    cover.is_late_start && !family.needs_exact_start(field.width, survey.has_one_length());
                if is_idle || !is_relevant || self.fits.iter().any(is_known) {
                    continue;
                }
                let other = match family {
                    _ if bytes == own => Family::Linear,
                    Family::Sum | Family::Weighted => Family::Fletcher,
                    // A factor of a CRC's polynomial can pass for an xor, a rotation or a digest.
                    _ => Family::Crc,
                };
                let families =
                    [family, other].map(|family| (family, field_cost + cover.cost + cost_of(family)));
                let families = &families[..1 + usize::from(is_wider && other != family)];
                let mut fits = self.solve(survey, cover.place, families);
                // A frame may be corrupt only in the bits that the narrower field leaves out.
                let size = (survey.solved().len() / 3).max(tuning::LEAST_WITH_CORRUPT);
                for third in
                    survey.solved().chunks_exact(size).filter(|_| is_wider && contains && is_symmetric)
                {
                    if fits.is_empty() {
                        fits = self.solve(&Survey::new(third.to_vec()), cover.place, families);
                    }
                }
                self.fits.extend(fits);
            }
        }
    }

    /// Constant bytes at the ends of a range only change the rule's constants, so the plainest of those says where it ends.
    fn polished(&mut self, places: &Places<'_>, mut best: Fit) -> Fit {
        let Some(family) = best.family.filter(|_| self.pins.range.is_none()) else { return best };
        let is_plain = |fit: &Fit| matches!(&fit.check.method, Method::Solved(rule) if rule.is_plain());
        let (first, moves_end) =
            (best.clone(), matches!(family, Family::Xor | Family::Sum | Family::Weighted));
        let neighbours = places.neighbours(first.check.place, moves_end);
        let own = neighbours.iter().find(|other| other.0 == first.check.place).map_or(0, |own| own.1);
        for (place, cost) in neighbours {
            if is_plain(&best) || self.effort.is_over() {
                break;
            }
            let mut fits =
                self.solve(places.survey, place, &[(family, first.place_cost.saturating_sub(own) + cost)]);
            fits.sort_by_key(|fit| fit.margin);
            if let Some(better) = fits.pop_if(|fit| fit.margin > best.margin) {
                self.fits.push(std::mem::replace(&mut best, better));
                self.fits.extend(fits);
            }
        }
        best
    }
}

/// Whether frames that differ in the covered bytes share their value more often than chance would have it.
fn clashes(survey: &Survey<'_>, place: &Place, values: &Values) -> bool {
    let (frames, count) = (survey.solved(), survey.solved().len());
    let by_chance = (count * count / 2).unbounded_shr(place.field.width);
    let allowed = by_chance + count / 6 + 1;
    let covered = |index: usize| &frames[index][place.range_in(frames[index].len())];
    values.repeats.len() > allowed
        && values.repeats.iter().filter(|&&(a, b)| covered(a) != covered(b)).nth(allowed).is_some()
}
