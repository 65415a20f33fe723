//! The numbers that steer the search for checks, each with its reason. Costs are in bits, and a fit's margin is by how
//! many bits it explains more than it costs.

use exempla_core::resume::Work;
use exempla_core::search::Cost;

/// The frames that a solver is given.
pub const SOLVED_FRAMES: usize = 32;
/// The frames that judge a fit, and that the solvers with many unknowns are given.
pub const JUDGED_FRAMES: usize = 192;
/// Long frames are fewer, with at most this many bytes in all.
pub const JUDGED_BYTES: usize = 16 << 20;
/// Finding a polynomial takes time by the square of a frame's length, so longer frames only test one.
pub const LONGEST_SOLVED: usize = 16 << 10;

/// Each pass tries what costs up to this much more than the last.
pub const PASS: Cost = 3;
/// Nothing dearer is tried.
pub const DEAREST: Cost = 33;

/// With a smaller margin, a fit is chance too often to be mentioned.
pub const LEAST_MARGIN: i32 = 9;
/// The margin must also be this share of the evidence, since real fields are less random than any model of them.
pub const LEAST_MARGIN_DIVISOR: i32 = 4;
/// With this margin a fit is no chance, and the search for it ends.
pub const SURE_MARGIN: i32 = 24;
/// A rule with free weights must give this many values, or half as many as there are frames. Fewer are a slow reading.
pub const LEAST_WEIGHTED_VALUES: usize = 7;
/// Another rule is a rival if its margin is this close to the best.
pub const RIVAL_RULE: i32 = 7;
/// Likewise another field. It is less, since the ends of a frame are much likelier than their cost says.
pub const RIVAL_FIELD: i32 = 4;
/// Fits whose margins are this close to the best are tried with other constant bytes in their ranges, up to so many.
pub const POLISHED_MARGIN: i32 = 16;
pub const MOST_POLISHED: usize = 3;
/// What a sum or an xor loses if a byte beside its field is about as varied. Then the field is more likely data.
pub const CROWDED_COST: i32 = 3;
/// The made-up frames that rivals are compared on. They show a difference in one value of a byte.
pub const PROBES: usize = 1024;
/// Long frames get fewer, with this many bytes in all.
pub const PROBED_BYTES: usize = 32 << 10;

/// At most one frame in this many may be corrupt.
pub const CORRUPT_DIVISOR: usize = 4;
/// Past one in this many, the answer is unsure.
pub const SURE_CORRUPT_DIVISOR: usize = 8;
/// With fewer frames than this, none is taken to be corrupt.
pub const LEAST_WITH_CORRUPT: usize = 6;
/// The parts of a capture that are solved alone, in the hope that one is whole.
pub const PARTS: usize = 12;
/// They lag behind the whole by this many bits.
pub const PARTS_DELAY: Cost = 6;

/// The solvers' work before the general search has its turn.
pub const FIRST_WORK: Work = 100_000_000;
/// Their work afterward, which bounds a search that has no other limit.
pub const LAST_WORK: Work = 3_000_000_000;
/// Beside a doubtful fit, the search goes on for this much work and twice what it took.
pub const PATIENCE: Work = 10_000_000;
/// Beside a clear fit that some frames fail, a rule for them all is looked for with this much.
pub const SHORT_PATIENCE: Work = 4_000_000;
/// The work for each further check. Every capture pays it once.
pub const FURTHER_WORK: Work = 1_000_000;
/// The same if two or more bytes that vary come before every range, since such a header often has its own check.
pub const HEADER_WORK: Work = 4_000_000;
/// The most checks in a frame.
pub const MOST_CHECKS: usize = 4;
/// The general search's work on each likely field, in one round and then in another.
pub const GENERAL_WORK: [Work; 2] = [30_000_000, 400_000_000];

/// The frames on which the plain interpreter runs a solved rule's program.
pub const CONFIRMING_FRAMES: usize = 32;
