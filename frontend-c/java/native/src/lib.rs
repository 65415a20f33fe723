//! The native half of Exempla's Java library.
//!
//! Java calls one function with a request and gets a reply, both as bytes (see `wire`). Objects that stay on
//! this side are known by numbers (see `handles`), so no misuse from Java can reach freed memory.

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
use crate::watch::Watch;
use crate::wire::{Reply, Request};

/// Changes whenever a message does. `Native.java` has the same number.
const PROTOCOL: i32 = 3;

/// The bytes of a request with about a thousand rows or cities.
const LARGE: usize = 24 << 10;

type Operation = fn(&mut Request<'_>, &mut Reply, &mut Watch<'_>) -> Result;

/// The operation with this name in `Native.Operation`, and whether on a large input it may run long without
/// a look at its watch.
fn operation(name: &str) -> Option<(Operation, bool)> {
    Some(match name {
        "VERSION" => (version, false),
        "RELEASE" => (handles::release, false),
        "OPEN" => (engine::open, false),
        "READ_EXAMPLES" => (synthesis::read_examples, false),
        "SYNTHESIZE" => (synthesis::synthesize, false),
        "LOAD_PROGRAM" => (program::load, false),
        "ENCODE_PROGRAM" => (program::encode, false),
        "DECODE_PROGRAM" => (program::decode, false),
        "RUN_PROGRAM" => (program::run, false),
        "PRINT_PROGRAM" => (program::print, false),
        "FIT" => (fit::fit, true),
        "ENCODE_FORMULA" => (fit::encode, false),
        "DECODE_FORMULA" => (fit::decode, false),
        "RUN_FORMULA" => (fit::run, false),
        "PRINT_FORMULA" => (fit::print, false),
        "TOUR" => (tour::tour, true),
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
    let (operation, is_unwatchful) = operation(request.text()?).ok_or_else(Failure::garbled)?;
    watch::run(is_unwatchful && is_large, must_stop, |watch| {
        let mut reply = Reply::success();
        operation(&mut request, &mut reply, watch).map(|()| reply)
    })
}
