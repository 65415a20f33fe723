//! Runs and prints programs. Java keeps each as its text.

use exempla_core::binary;
use exempla_core::emit::{self, Tests, Types};
use exempla_core::lang::{Program, text};
use exempla_infer::{RunError, Runner, StartError};

use crate::failure::{Reason, Result};
use crate::watch::Watch;
use crate::wire::{Reply, Request};
use crate::{handles, synthesis};

/// Gives a handle and the text in its standard form, with other types if those are given.
pub(crate) fn load(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (mut program, style) = text::parse(request.text()?)?;
    if let Some(types) = request.optional(|request| Ok(request.text()?.parse()?))? {
        program = program.with_types(types)?;
    }
    reply.text(text::styled(&program, &style)).long(handles::keep(program));
    Ok(())
}

/// Gives the binary record for a program's text.
pub(crate) fn encode(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let ((program, style), mut bytes) = (text::parse(request.text()?)?, Vec::new());
    binary::save_program(&program, &style, &mut bytes);
    reply.record(&bytes);
    Ok(())
}

/// Gives the text for a binary record.
pub(crate) fn decode(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (program, style) = binary::load_program(request.bytes()?)?;
    reply.text(text::styled(&program, &style));
    Ok(())
}

pub(crate) fn run(request: &mut Request<'_>, reply: &mut Reply, watch: &mut Watch<'_>) -> Result {
    let (program, mut runner) = (handles::get::<Program>(request)?, Runner::default());
    runner.fuel = request.long()? as u64;
    let output = runner.run_until(&program, &request.list(Request::value)?, &mut || {
        watch.look();
        watch.cancel.is_set()
    });
    reply.value(&output.map_err(|cause| match cause {
        RunError::OutOfSpace | RunError::OutOfMemory => Reason::OutOfMemory.because(cause),
        RunError::OutOfFuel(_) => Reason::OutOfSteps.because(cause),
        RunError::Stopped => Reason::Interrupted.because(cause),
        _ => cause.into(),
    })?);
    Ok(())
}

/// Prints the function or its test. If examples are given, the declared types must hold them.
pub(crate) fn print(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (program, mut style) = text::parse(request.text()?)?;
    let (target, name, class) = request.placement()?;
    style.name = if name.is_empty() { style.name } else { name };
    let types = request.optional(|request| Ok(request.text()?.parse::<Types>()?))?;
    let source =
        emit::source(&program, &style, target).in_class(class).without(synthesis::forbidden(request)?);
    let source = types.map_or_else(|| source.checked(), |types| source.with_types(types))?;
    let Some((examples, _)) = request.optional(synthesis::examples)? else {
        reply.text(source);
        return Ok(());
    };
    let task = examples.task().ok_or(StartError::NoExamples)?;
    types.or(program.types()).map_or(Ok(()), |types| types.check(task))?;
    let misses: Vec<_> = Runner::default().misses(&program, task).collect();
    reply.text(if request.flag()? { source.tests(Tests { task, misses: &misses }) } else { source });
    Ok(())
}
