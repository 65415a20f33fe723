//! What stands behind one `Exempla` object.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::Duration;

use exempla_infer::{Guidance, Model, Settings, Synthesizer};

use crate::failure::{Failure, Result};
use crate::handles;
use crate::watch::Watch;
use crate::wire::{Reply, Request};

/// Counting the processors reads files, so it is done once.
static DEFAULTS: LazyLock<Settings> = LazyLock::new(Settings::default);

pub(crate) fn open(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let mut settings = DEFAULTS.clone();
    let mut given = || Ok::<_, Failure>(request.optional(Request::long)?.map(|number| number as u64));
    let as_size = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
    settings.timeout = given()?.map(Duration::from_nanos).or(settings.timeout);
    settings.budget = given()?;
    settings.threads = given()?.map(as_size).and_then(NonZero::new).unwrap_or(settings.threads);
    settings.seed = given()?.unwrap_or(settings.seed);
    settings.memory = given()?.map_or(settings.memory, as_size);
    let mut synthesizer = Synthesizer::new(settings).map_err(|cause| Failure::of(cause, true))?;
    if let Some(onnx) = request.optional(Request::bytes)? {
        synthesizer.guidance = Guidance::Model(Model::from_onnx(onnx)?);
    }
    synthesizer.explains = request.flag()?;
    reply.long(handles::keep(synthesizer));
    Ok(())
}

/// The synthesizer whose number comes next, to be stopped by `watch`. It shares its memory with the original.
pub(crate) fn watched(request: &mut Request<'_>, watch: &Watch<'_>) -> Result<Synthesizer> {
    let mut synthesizer = Synthesizer::clone(&*handles::get(request)?);
    synthesizer.settings.cancel = watch.cancel.clone();
    Ok(synthesizer)
}
