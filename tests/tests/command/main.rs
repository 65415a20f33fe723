//! The `exempla` binary, as a user meets it.

mod arithmetic;
mod bench;
mod floor;
mod guide;
mod host;
mod manual;
mod programs;
mod reading;
mod run;
mod synth;
mod text;
mod trust;
mod writing;

use exempla_tests::{Ended, exempla};
use rand_core::{Rng, SeedableRng};

/// Adds `k` to each element.
const SHIFT: &str = "\
exempla program 2
fn shift(xs: [int], k: int) -> [int]
    for v0 in 0..len(xs)
        v1 = xs[v0]
        v1 += k
        push(out, v1)
    end
end program
";

/// Far more work than any task here needs.
const BUDGET: &str = "5G";

fn synth(arguments: &[&str], examples: &str) -> Ended {
    exempla(&[&["synth", "--budget", BUDGET], arguments].concat(), examples)
}

/// Examples that no program explains.
fn noise() -> String {
    let mut random = rand_xoshiro::SplitMix64::seed_from_u64(7);
    (0..200).map(|_| format!("{} -> {}\n", random.next_u32(), random.next_u32())).collect()
}
