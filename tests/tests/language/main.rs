//! The language: what programs mean, how they are written, and what they can express.

mod binary;
mod calls;
mod expressible;
mod library;
mod semantics;
mod text;
mod text_library;

use exempla_core::lang::Program;

/// Program text from a signature and statements with semicolons between them. The first statement
/// is on line 3.
fn source(signature: &str, body: &str) -> String {
    format!("exempla program 1\nfn f{signature}\n{}", body.replace(';', "\n"))
}

#[track_caller]
fn program(signature: &str, body: &str) -> Program {
    exempla_core::lang::text::parse(&source(signature, body)).unwrap().0
}
