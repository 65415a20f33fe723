//! The C, Java and Rust that programs are printed as.

mod agreement;
mod hosts;
mod reading;
