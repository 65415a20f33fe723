//! Leaves a rule that no solver knows to the general search.

use exempla_core::checksum::{Field, Offset};
use exempla_core::search::Cost;

use super::finder::Effort;
use super::fit::{Fit, Found};
use super::places::Places;
use super::{Check, FindError, Method, Place, tuning};
use crate::{Examples, Settings, StartError, Synthesizer};

/// The fields that are tried cost less than this, which keeps them at the ends of the frame.
const FIELD_COST: Cost = 4;
const MOST_PLACES: usize = 4;

pub(super) fn search(places: &Places<'_>, effort: &mut Effort<'_>) -> Result<Option<Found>, FindError> {
    let tasks: Vec<_> = likely(places)
        .into_iter()
        .filter_map(|(place, cost)| Some((place, cost, examples(places, place)?)))
        .collect();
    for (work, (place, cost, examples)) in
        tuning::GENERAL_WORK.into_iter().flat_map(|work| tasks.iter().map(move |task| (work, task)))
    {
        let Some(task) = examples.task().filter(|_| !effort.is_over()) else { break };
        let given = effort.settings;
        let mut synthesizer = Synthesizer::new(Settings {
            timeout: given.timeout.map(|timeout| timeout.saturating_sub(effort.start.elapsed())),
            budget: Some(
                given.budget.map_or(work, |budget| work.min(budget.saturating_sub(effort.meter.spent()))),
            ),
            ..given.clone()
        })
        .map_err(StartError::from)?;
        synthesizer.searches.sweep = false;
        // Frames that are too long for the memory are no reason to stop.
        let Ok(report) = synthesizer.solve(task, &mut |_| (effort.progress)()) else { break };
        effort.meter.spend(report.work);
        let Some(answer) = report.answer else { continue };
        let check = Check { place: *place, method: Method::Searched(Box::new(answer.program)) };
        // Its costs are meant for ranking, and are too low for odds.
        let fit = Fit::judged(check, None, (*cost, 2 * answer.cost), &places.survey.frames);
        if let Some(best) = fit {
            return Ok(Some(Found { best, others: Vec::new() }));
        }
    }
    Ok(None)
}

/// The fields at the ends whose every byte is about as varied as any, each with all the bytes on its other side.
fn likely(places: &Places<'_>) -> Vec<(Place, Cost)> {
    let survey = places.survey;
    let variety = |at: Offset, field: Field| {
        survey.values(at, field).map_or(0, |values| 8 * values.evidence / field.width)
    };
    let mut fields = places.fields(0..FIELD_COST);
    fields.retain(|field| field.1.width <= 32);
    let least_byte = |&(at, field, _): &(Offset, Field, Cost)| match field.bytes {
        1 => variety(at, field),
        bytes => (0..bytes).map(|index| variety(at.plus(index), Field::whole(1, false))).min().unwrap_or(0),
    };
    let most = fields.iter().map(least_byte).max().unwrap_or(0);
    fields.retain(|field| most > 0 && 3 * least_byte(field) >= 2 * most);
    fields.sort_by_key(|field| field.2);
    let covered = |(at, field, cost): (Offset, Field, Cost)| {
        let covers = places.covers(at, field, 2);
        let cover =
            covers.iter().filter(|cover| cover.place.omission.is_none()).min_by_key(|cover| cover.cost)?;
        // Constant bytes in front would only be in the way.
        let starts =
            if places.pins.range.is_none() { places.neighbours(cover.place, false) } else { Vec::new() };
        let latest = starts.last().map(|start| start.0).filter(|&latest| latest != cover.place);
        Some([Some(cover.place), latest].into_iter().flatten().map(move |place| (place, cost)))
    };
    fields.into_iter().filter_map(covered).flatten().take(MOST_PLACES).collect()
}

/// Nothing if two frames that agree in the covered bytes differ in the field.
fn examples(places: &Places<'_>, place: Place) -> Option<Examples> {
    let mut examples = Examples::default();
    for frame in &places.survey.frames {
        let message = frame[place.range_in(frame.len())].to_vec();
        examples.push(&[message.into()], &(place.read(frame) as i32).into()).ok()?;
    }
    Some(examples)
}
