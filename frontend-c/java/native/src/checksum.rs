//! Finds the checks of raw frames, and applies them.

use std::fmt::Display;
use std::str::FromStr;

use exempla_infer::checksum::{self, Capture, Checks, FindError, Pins};
use exempla_infer::{Confidence, StartError};

use crate::failure::{Failure, Reason, Result};
use crate::watch::Watch;
use crate::wire::{Reply, Request};
use crate::{engine, handles};

fn parsed<T: FromStr<Err: Display>>(request: &mut Request<'_>, name: &str) -> Result<Option<T>> {
    let refuse = |cause| Reason::BadInput.because(format_args!("the {name}: {cause}"));
    request.optional(|request| request.text()?.parse().map_err(refuse))
}

pub(crate) fn find(request: &mut Request<'_>, reply: &mut Reply, watch: &mut Watch<'_>) -> Result {
    let settings = engine::watched(request, watch)?.settings;
    let (text, format) = (request.optional(Request::text)?, parsed(request, "format")?);
    let mut capture = text.map(|text| Capture::read(text, format)).transpose()?.unwrap_or_default();
    request.list(|request| Ok(capture.push(request.bytes()?)?))?;
    let (field, range) = (parsed(request, "field")?, parsed(request, "range")?);
    let pins = Pins { field, range, width: request.optional(|request| Ok(request.int()? as u32))? };
    let report = checksum::find(&capture, &pins, &settings, &mut || watch.look()).map_err(|cause| {
        let is_memory = matches!(cause, FindError::Search(StartError::Reserve(_)));
        Failure::of(cause, is_memory)
    })?;
    reply.list(report.checks, |reply, checks| {
        reply.text(&checks).long(handles::keep(checks)).int((report.confidence == Confidence::Sure).into());
        reply.list(report.corrupt.iter().copied(), Reply::count).list(&report.open, Reply::text);
        reply.list(&report.next, Reply::text).effort(report.stop, report.work, report.elapsed)
    });
    Ok(())
}

pub(crate) fn test(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    reply.int(handles::get::<Checks>(request)?.accepts(request.bytes()?).into());
    Ok(())
}

pub(crate) fn seal(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (checks, mut frame) = (handles::get::<Checks>(request)?, request.bytes()?.to_vec());
    if !checks.seal(&mut frame) {
        return Err(
            Reason::BadInput.because(format_args!("a frame has at least {} bytes", checks.least_len()))
        );
    }
    reply.list(frame, |reply, byte| reply.int(byte.into()));
    Ok(())
}

pub(crate) fn print(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let checks = handles::get::<Checks>(request)?;
    let (target, name, class) = request.placement()?;
    reply.text(checks.source(target, name, class));
    Ok(())
}
