//! The C, Java and Rust that programs are printed as.

mod agreement;
mod examples;
mod hosts;
mod reading;
