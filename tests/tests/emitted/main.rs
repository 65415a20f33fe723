//! The C, Java, Rust and Python that programs are printed as.

mod agreement;
mod examples;
mod hosts;
mod pipelines;
mod reading;
mod text;
