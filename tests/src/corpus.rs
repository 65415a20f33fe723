//! Programs as people write them.

const SUITES: [&str; 3] = [
    include_str!("../data/expressible/paper.txt"),
    include_str!("../data/expressible/practice.txt"),
    include_str!("../data/expressible/frames.txt"),
];

/// The text of a program for each task of the three benchmark suites.
pub fn benchmark_programs() -> impl Iterator<Item = String> {
    SUITES
        .iter()
        .flat_map(|suite| suite.split("\n\n"))
        .map(|function| format!("exempla program 1\n{function}"))
}
