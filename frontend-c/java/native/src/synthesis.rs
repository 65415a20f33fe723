//! Examples and hints in, a report out.

use std::sync::{Arc, Mutex, PoisonError};

use exempla_core::lang::text::ParseError;
use exempla_core::lang::{Notation, Program, Radix, Scalar, Style, text};
use exempla_core::resume::{Resumable, Status};
use exempla_core::search::{Ending, Operators, SetupError};
use exempla_core::task::{Positions, Task};
use exempla_infer::{
    Confidence, Digits, Examples, Hints, Report, StartError, Synthesis, Synthesizer, Type, Value, Wording,
};

use crate::failure::{Failure, Result};
use crate::watch::Watch;
use crate::wire::{Reply, Request};
use crate::{engine, handles};

const RADIXES: [Radix; 3] = [Radix::Decimal, Radix::Hex, Radix::Binary];

/// What typed lines say beyond their values, for Java to hand back: the notation, the unsigned positions, and each
/// input's declared type.
fn marks(task: Task<'_>, notation: Notation) -> Vec<i32> {
    let radix = RADIXES.iter().position(|&radix| radix == notation.radix).unwrap_or(0);
    let code =
        |declared| Scalar::OF_ELEMENTS.iter().position(|&it| Some(it) == declared).map_or(-1, |at| at as i32);
    let first = [radix as i32, notation.unsigned.into(), task.unsigned().into()];
    first.into_iter().chain(task.declared().map(code)).collect()
}

/// Gives `examples` their [`marks`]. Those that were not typed have none.
fn mark(examples: &mut Examples, marks: &[i32]) -> Notation {
    let &[radix, is_unsigned, unsigned, ref declared @ ..] = marks else { return Notation::default() };
    examples.add_unsigned(unsigned as Positions);
    examples.declare(std::array::from_fn(|at| Scalar::OF_ELEMENTS.get(*declared.get(at)? as usize).copied()));
    Notation { radix: RADIXES[radix as usize % RADIXES.len()], unsigned: is_unsigned == 1 }
}

/// Reads what `Examples.java` writes.
pub(crate) fn examples(request: &mut Request<'_>) -> Result<(Examples, Wording)> {
    let params = request.list(|request| request.text().map(String::from))?;
    let mut examples = Examples::within(request.int()? as u32);
    let notation = mark(&mut examples, &request.ints()?);
    for _ in 0..request.count()? {
        examples.push(&request.list(Request::value)?, &request.value()?)?;
    }
    Ok((examples, Wording { params, notation }))
}

/// The operators that are forbidden, or not among the allowed.
pub(crate) fn forbidden(request: &mut Request<'_>) -> Result<Operators> {
    let forbidden = Operators::parse(request.text()?)?;
    let allowed = request.optional(|request| Ok(Operators::parse(request.text()?)?))?;
    Ok(allowed.map_or(forbidden, |allowed| forbidden.union(allowed.others())))
}

pub(crate) fn read_examples(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    // Near repeats are judged when the tolerance is known.
    let mut examples = Examples::within(u32::MAX);
    let digits = if request.flag()? { Digits::Hex } else { Digits::Usual };
    let Wording { params, notation } = examples.push_lines(request.text()?, digits)?;
    let task = examples.task().ok_or(StartError::NoExamples)?;
    reply.list(params, Reply::text).list(marks(task, notation), Reply::int);
    let (types, count) = (Type::all(task.signature(), task.text()), task.signature().params().len());
    reply.list(task.examples(), |reply, example| {
        reply.list(0..count, |reply, at| reply.value(&Value::of(types[at], example.inputs[at])));
        reply.value(&Value::of(types[count], example.output))
    });
    Ok(())
}

/// The names and notation that programs are printed with.
struct Naming {
    name: String,
    wording: Wording,
}

/// Reads the examples, and gives `synthesizer` the hints.
fn prepare(request: &mut Request<'_>, synthesizer: &mut Synthesizer) -> Result<(Examples, Naming)> {
    let (examples, wording) = examples(request)?;
    let (forbidden, constants, allowed_misses) = (forbidden(request)?, request.ints()?, request.count()?);
    let mut hints = Hints { forbidden, constants, allowed_misses, ..Hints::default() };
    let refuse = |what: &str, cause: ParseError<'_>| Failure::of(format_args!("the {what}, {cause}"), false);
    request
        .optional(|request| hints.add_library(request.text()?).map_err(|cause| refuse("library", cause)))?;
    let sketch = request.optional(|request| {
        text::parse_sketch_with(request.text()?, hints.library()).map_err(|cause| refuse("sketch", cause))
    })?;
    let style = sketch.as_ref().map_or(wording.style(""), |&(_, style)| Style {
        notation: if style.notation == Notation::default() { wording.notation } else { style.notation },
        ..style
    });
    synthesizer.hints = Hints { sketch: sketch.map(|sketch| Arc::new(sketch.0)), ..hints };
    let wording = Wording { params: style.params.map(String::from).into(), notation: style.notation };
    Ok((examples, Naming { name: style.name.into(), wording }))
}

fn refusal(cause: StartError) -> Failure {
    Failure::of(&cause, matches!(cause, StartError::Reserve(_) | StartError::Setup(SetupError::OutOfMemory)))
}

pub(crate) fn synthesize(request: &mut Request<'_>, reply: &mut Reply, watch: &mut Watch<'_>) -> Result {
    let mut synthesizer = engine::watched(request, watch)?;
    let (examples, Naming { name, wording }) = prepare(request, &mut synthesizer)?;
    let task = examples.task().ok_or(StartError::NoExamples)?;
    let report = synthesizer.solve(task, &mut |_| watch.look()).map_err(refusal)?;
    describe(&report, &wording.style(&name), reply);
    Ok(())
}

/// What stands behind a `Search`.
type Stepped = (Mutex<Synthesis<'static>>, Naming);

pub(crate) fn start(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let mut synthesizer = Synthesizer::clone(&*handles::get(request)?);
    let (examples, naming) = prepare(request, &mut synthesizer)?;
    let synthesis = synthesizer.start(examples.into()).map_err(refusal)?;
    reply.long(handles::keep::<Stepped>((synthesis.into(), naming)));
    Ok(())
}

/// Java's interruption only ends the step, so that the search can go on.
pub(crate) fn step(request: &mut Request<'_>, reply: &mut Reply, watch: &mut Watch<'_>) -> Result {
    // Threads gain only on longer slices, and these take a few hundredths of a second.
    const SLICE: u64 = 24_000_000;
    let (stepped, mut left) = (handles::get::<Stepped>(request)?, request.long()? as u64);
    let mut synthesis = stepped.0.lock().unwrap_or_else(PoisonError::into_inner);
    let mut status = synthesis.step(0);
    while status == Status::Running && left > 0 && !watch.cancel.is_set() {
        status = synthesis.step(left.min(SLICE));
        left = left.saturating_sub(SLICE);
        watch.look();
    }
    reply.int((status == Status::Running).into());
    Ok(())
}

pub(crate) fn report(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (synthesis, Naming { name, wording }) = &*handles::get::<Stepped>(request)?;
    describe(&synthesis.lock().unwrap_or_else(PoisonError::into_inner).report(), &wording.style(name), reply);
    Ok(())
}

/// Writes what `Synthesis.java` reads.
fn describe(report: &Report, style: &Style<'_>, reply: &mut Reply) {
    let printed = |program: &Program| text::styled(program, style).to_string();
    let assessment = report.assessment.as_ref();
    reply.effort(report.stop, report.work, report.elapsed);
    reply.list(report.ending.map(Ending::name), Reply::text).list(&report.explanation, Reply::text);
    reply.list(&report.answer, |reply, answer| reply.text(printed(&answer.program)));
    reply.int(assessment.is_some_and(|assessment| assessment.confidence == Confidence::Sure).into());
    reply.double(assessment.map_or(0.0, |assessment| assessment.probability.into()));
    reply.int(assessment.is_some_and(|assessment| assessment.is_coincidence).into());
    reply.list(assessment.map_or(&[][..], |assessment| &assessment.scope), |reply, extent| {
        reply.count(extent.param).long(extent.low).long(extent.high).text(extent)
    });
    reply.list(assessment.and_then(|assessment| assessment.question.as_ref()), |reply, question| {
        reply.list(&question.inputs, Reply::value).value(&question.output);
        reply.list(&question.rivals, |reply, rival| reply.text(printed(&rival.program)).value(&rival.output))
    });
    reply.list(assessment.map_or(&[][..], |assessment| &assessment.gaps), |reply, gap| {
        reply.count(gap.param).text(gap.case.name()).text(gap)
    });
    reply.list(&report.nearest, |reply, nearest| {
        reply.text(printed(&nearest.program)).count(nearest.miss_count);
        reply.list(&nearest.misses, |reply, miss| reply.count(miss.index).list(&miss.output, Reply::value))
    });
    reply.int(report.likely_typo().is_some().into());
}
