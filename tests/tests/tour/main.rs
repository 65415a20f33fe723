//! `exempla tour` and the figures of `exempla reproduce`, end to end.

mod formats;
mod search;
mod tables;

use exempla_tests::exempla;
use serde_json::Value;

fn solve(text: &str, options: &[&str]) -> Value {
    exempla(&[&["tour", "-", "--json"], options].concat(), text).json()
}

/// A TSPLIB file of cities at `points`.
fn tsplib(kind: &str, points: &[&str]) -> String {
    let rows: String = (1..).zip(points).map(|(number, point)| format!("{number} {point}\n")).collect();
    let count = points.len();
    format!(
        "NAME: test\nTYPE: TSP\nDIMENSION: {count}\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n{rows}EOF\n"
    )
}
