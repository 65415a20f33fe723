//! The searches, through the libraries.

mod expressions;
mod limits;
mod paper;
mod prior;
mod repeatable;
mod sketch;
mod solves;
mod sound;
mod steps;
mod tasks;
mod trust;
mod turns;
