//! The searches, through the libraries.

mod limits;
mod paper;
mod repeatable;
mod sketch;
mod solves;
mod sound;
mod tasks;
