//! The native half of Exempla's Java library.
//!
//! Java calls one function with a request and gets a reply, both as bytes (see `wire`). Objects that stay on
//! this side are known by numbers (see `handles`), so no misuse from Java can reach freed memory.

mod checksum;
mod edge;
mod engine;
mod failure;
mod fit;
mod handles;
mod program;
mod synthesis;
mod tour;
mod watch;
mod wire;

use crate::failure::{Failure, Result};
use crate::watch::{Demand, Watch};
use crate::wire::{Reply, Request};

/// Changes whenever a message does. `Native.java` has the same number.
const PROTOCOL: i32 = 3;

/// The bytes of a request with about a thousand rows or cities.
const LARGE: usize = 24 << 10;

type Operation = fn(&mut Request<'_>, &mut Reply, &mut Watch<'_>) -> Result;

/// The operation with this name in `Native.Operation`, and what it asks of a thread on a large input.
fn operation(name: &str) -> Option<(Operation, Demand)> {
    Some(match name {
        "VERSION" => (version, Demand::Light),
        "RELEASE" => (handles::release, Demand::Light),
        "OPEN" => (engine::open, Demand::Heavy),
        "READ_EXAMPLES" => (synthesis::read_examples, Demand::Heavy),
        "SYNTHESIZE" => (synthesis::synthesize, Demand::Heavy),
        "START_SYNTHESIS" => (synthesis::start, Demand::Heavy),
        "STEP_SYNTHESIS" => (synthesis::step, Demand::Heavy),
        "REPORT_SYNTHESIS" => (synthesis::report, Demand::Heavy),
        "LOAD_PROGRAM" => (program::load, Demand::Heavy),
        "ENCODE_PROGRAM" => (program::encode, Demand::Heavy),
        "DECODE_PROGRAM" => (program::decode, Demand::Heavy),
        "RUN_PROGRAM" => (program::run, Demand::Light),
        "PRINT_PROGRAM" => (program::print, Demand::Heavy),
        "FIND_CHECKSUM" => (checksum::find, Demand::Unwatchful),
        "TEST_FRAME" => (checksum::test, Demand::Light),
        "SEAL_FRAME" => (checksum::seal, Demand::Light),
        "PRINT_CHECKSUM" => (checksum::print, Demand::Heavy),
        "FIT" => (fit::fit, Demand::Unwatchful),
        "ENCODE_FORMULA" => (fit::encode, Demand::Light),
        "DECODE_FORMULA" => (fit::decode, Demand::Heavy),
        "RUN_FORMULA" => (fit::run, Demand::Light),
        "PRINT_FORMULA" => (fit::print, Demand::Heavy),
        "TOUR" => (tour::tour, Demand::Unwatchful),
        _ => return None,
    })
}

fn version(_: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    reply.int(PROTOCOL);
    Ok(())
}

/// `must_stop` is asked now and then during a search, always on this thread.
fn answer(request: &[u8], must_stop: &mut dyn FnMut() -> bool) -> Result<Reply> {
    let (is_large, mut request) = (request.len() > LARGE, Request::new(request));
    let (operation, demand) = operation(request.text()?).ok_or_else(Failure::garbled)?;
    let demand = if demand == Demand::Unwatchful && !is_large { Demand::Heavy } else { demand };
    watch::run(demand, must_stop, |watch| {
        let mut reply = Reply::success();
        operation(&mut request, &mut reply, watch).map(|()| reply)
    })
}
