//! The numbers that tune the searches, each with its reason. None of them decides whether an answer is
//! right: they only say what is tried when, and for how long.

use super::costs::Cost;
use crate::resume::Work;

// Rounds

/// The least work of a round. The simplest tasks are solved within it.
pub const FIRST_ROUND: Work = 60_000;
/// A round is the work so far divided by this, which limits what the jobs spend under a stale bound.
pub const ROUND_DIVISOR: Work = 3;
/// The most work of a round. It is enough to keep threads busy.
pub const LONGEST_ROUND: Work = 24_000_000;

// Turns: how jobs share little memory.

/// The work of the likeliest search's first turn. The others get work by their shares.
pub const FIRST_TURN: Work = 60_000;
/// How many times longer a search's next turn is. It starts from nothing, so a third of its work is repeated.
pub const TURN_GROWTH: Work = 4;
/// A search sits out the turns that are shorter, in which it would hardly get started.
pub const SHORTEST_TURN: Work = 15_000;
/// What it takes to set up a turn.
pub const TURN_SETUP: Work = 3000;
/// What a restart adds to the cost of a rule that it does without. No bank gets that far.
pub const DROPPED_RULE_COST: u8 = 40;
/// After this many restarts, the memory is taken to be too small.
pub const MOST_RESTARTS: u32 = 256;
/// The work of a restart: enough to fill the memory, and to combine what is in it.
pub const RESTART: Work = 200_000;
/// After each pass, restarts get this percentage of its work.
pub const RESTART_PERCENT: Work = 150;
/// They wait until that comes to this much, since the first passes settle most tasks.
pub const LEAST_RESTART_WORK: Work = 500_000;

/// The chance that a restart does without a rule of this cost. The likelier a rule, the more often it stays.
pub fn drop_percent(cost: Cost) -> u32 {
    (35 + 8 * cost).min(95)
}

// Shares of the work and the memory, under hand-set costs. A task's banks add up to about a hundred.

/// A share doubles for each bit by which the guide finds its search likelier, and halves for each bit the other
/// way, up to these. So no wrong guess starves the right search.
pub const MOST_SHARE_DOUBLINGS: i32 = 4;
/// See [`MOST_SHARE_DOUBLINGS`].
pub const MOST_SHARE_HALVINGS: i32 = 3;
/// Steps reach what no bank can, and run banks of their own.
pub const STEPS_SHARE: u32 = 300;
/// Their work is at most this percentage of the other jobs'. That is about half of the time, and they run on one
/// thread, so with more a second core would stand idle.
pub const MOST_STEPS_PERCENT: Work = 150;
/// The expression search, where the outputs could be one expression of numbers.
pub const POSSIBLE_EXPRESSION_SHARE: u32 = 90;
/// The same where wide inputs leave the other searches little chance.
pub const LIKELY_EXPRESSION_SHARE: u32 = 3000;
/// The solvers for checksums.
pub const CHECKSUM_SHARE: u32 = 24;
/// On a host they get at least the other shares divided by this, whatever the guide says, since they soon finish.
pub const CHECKSUM_SHARE_DIVISOR: u32 = 12;
/// Calls of single library functions, in little memory. They are few, and soon over.
pub const CALLS_SHARE: u32 = 16;
/// Each search over lines.
pub const LINES_SHARE: u32 = 4;

/// The banks' shares. They follow how often tasks have each shape.
pub mod bank_share {
    /// A number from a loop over an array. Arrays of different lengths split it.
    pub const EACH: u32 = 48;
    /// A number from two arrays of different lengths.
    pub const ZIP: u32 = 16;
    /// A number from a loop over an array that carries a state. A device tries fewer of them.
    pub const RECURRENCE: u32 = if cfg!(feature = "large-programs") { 44 } else { 24 };
    /// An array from such a loop.
    pub const ARRAY_RECURRENCE: u32 = 36;
    /// A smaller task has too little work for most state loops, so their shares are divided by this.
    pub const SMALLER_RECURRENCE_DIVISOR: u32 = 3;
    /// A number from a loop that starts at the second element, to compare neighbours.
    pub const WITHOUT_FIRST: u32 = 10;
    /// The same with a neighbour on each side.
    pub const WITHOUT_ENDS: u32 = 6;
    /// The same with two earlier neighbours.
    pub const WITHOUT_FIRST_TWO: u32 = 2;
    /// A number from all pairs of elements.
    pub const PAIRS: u32 = 4;
    /// A number from two elements a turn.
    pub const CHUNKS: u32 = 3;
    /// A number from numbers, with no loop.
    pub const STRAIGHT: u32 = 30;
    /// The same from arrays of fixed lengths, which are likely records with fields.
    pub const STRAIGHT_ON_RECORD: u32 = 40;
    /// The same from arrays of varying lengths, which likely need a loop.
    pub const STRAIGHT_ON_ARRAY: u32 = 10;
    /// A number from counting up to a parameter. All loops on numbers split it.
    pub const COUNT: u32 = 60;
    /// A number from a parameter's digits. All loops on numbers split it.
    pub const DIGITS: u32 = 20;
    /// A recurrence on a number's loop gets that loop's share divided by this.
    pub const NUMBER_RECURRENCE_DIVISOR: u32 = 3;
    /// A number from a `while` loop.
    pub const WHILE: u32 = 60;

    /// An array from a loop over an array.
    pub const ARRAY_EACH: u32 = 40;
    /// An array from two arrays of different lengths.
    pub const ARRAY_ZIP: u32 = 20;
    /// An array from a loop that starts at the second element.
    pub const ARRAY_WITHOUT_FIRST: u32 = 8;
    /// The same with a neighbour on each side.
    pub const ARRAY_WITHOUT_ENDS: u32 = 4;
    /// An array from a loop on a number.
    pub const ARRAY_FROM_NUMBER: u32 = 12;
    /// The least for a map, since lengths that match in every example are strong evidence.
    pub const MAP: u32 = 30;
    /// A map of each element by itself, which reaches longer expressions.
    pub const PLAIN_MAP: u32 = 28;
    /// Two outputs for some elements.
    pub const EXPAND: u32 = 3;
    /// A filter's share is divided by this if it would have to keep every element, in no sorted order.
    pub const IDLE_FILTER_DIVISOR: u32 = 8;
    /// Slices and repeats, one after another.
    pub const PIECES: u32 = 12;
    /// The same where a map explains the lengths.
    pub const PIECES_BESIDE_MAP: u32 = 6;
}

/// The search for state loops. Weights are on the scale of the bank's levels.
pub mod state {
    /// A loop costs this much more than its update, at the least: a start, and the loop itself.
    pub const LAG: u8 = 3;
    /// The weight of `while state > 1` and `while state != 0`, from a parameter. Only those loops branch.
    pub const USUAL_HEAD: u32 = 1;
    /// The most nodes that are kept for each role in a loop, and the most that one may cost.
    pub const MOST_PARTS: usize = 2048;
    /// See [`MOST_PARTS`].
    pub const DEAREST_PART: u32 = 16;
    /// The dearest start.
    pub const DEAREST_START: u32 = 9;
    /// The dearest column that the solvers may combine with a loop's result.
    pub const DEAREST_PARTNER: u32 = 8;
    /// The heaviest value that a filter with a state may keep.
    pub const HEAVIEST_KEPT: u32 = 3;
    /// What a second variable adds to the weight of its start, and the most that this may be.
    pub const SECOND_START: u32 = 2;
    /// The cost of `state > 1`. A `while` loop pays only what its condition costs beyond that.
    pub const USUAL_CONDITION: u32 = 7;
    /// A `while` loop that is still going after this many turns is given up.
    pub const MOST_TURNS: usize = 320;
    /// The same in little memory, where moves must be short.
    pub const MOST_TURNS_IF_SMALL: usize = 48;
    /// So is one whose state passes this size.
    pub const RUNAWAY: u32 = 1 << 30;
    /// Or grows on this many turns in a row, unless it has ended with the right result on another example.
    pub const LONGEST_RISE: i32 = 12;
    /// The same, where it has ended on another example and the solvers have yet to say with what result.
    pub const LONGEST_UNCHECKED_RISE: i32 = 40;
    /// What a guard adds to a loop's weight. With less, guarded loops crowd out the long plain updates.
    pub const GUARDED: u32 = 7;
    /// What a view adds to the weight of a number's program.
    pub const VIEW: u32 = 5;
    /// The same for an array's. Other banks find the arrays that show their state.
    pub const ARRAY_VIEW: u32 = 3;
    /// What the solvers add. They take far longer than a run.
    pub const SOLVED: u32 = 4;
    /// The slow solvers see this many readings. Small counts look nearly linear, which is their worst case.
    pub const FOR_SLOW_SOLVERS: usize = 2000;
}

// Delays: the work before a search joins, so that easy tasks do not pay for its start.

/// Searches that often win once the banks have had a first look.
pub const SHORT_DELAY: Work = 500_000;
/// The expression search, where it is merely possible.
pub const MEDIUM_DELAY: Work = 2_000_000;
/// Searches that only find long programs.
pub const LONG_DELAY: Work = 5_000_000;
/// Until this much work, steps that no ranker has asked for get a reduced share, and none beside a convincing
/// answer: the banks alone settle most tasks at once.
pub const BANKS_FIRST: Work = 3_000_000;
/// An answer convinces if it calls for no more patience than this. Steps seldom beat it, and get a reduced share.
pub const CONVINCING_PATIENCE: Work = 4_000_000;
/// A device, which has no flash for rivals and probes, is sure of an answer with this margin,
pub const SURE_MARGIN: Cost = 40;
/// and this much for each bit of its cost, since a long answer has had more chances to fit by luck.
pub const SURE_MARGIN_PER_BIT: Cost = 4;
/// What the steps' share is then divided by.
pub const WAITING_STEPS_DIVISOR: Work = 8;

/// A ranker sets the shares after this much work, so that an easy task does not wait for its network to load.
pub const RANKER_DELAY: Work = 500_000;
/// A job that won a smaller part of the ranker's training tasks is too little known, so its planned share stands
/// for its chance.
pub const LEAST_RANKED_RATE: f32 = 0.01;
/// This part of the work keeps its planned shares, so no wrong guess starves the right search.
pub const UNRANKED_PART: f32 = 0.3;

// The solvers for checksums. A family of rules on a range of the inputs costs so many bits to name.

/// Each pass tries what costs up to this much more than the last.
pub const CHECKSUM_PASS: Cost = 3;
/// Nothing dearer is tried, so that the solvers soon make way on a task that is no checksum.
pub const DEAREST_CHECKSUM: Cost = 24;
/// A rule must cost this much less than its checks hold. That is the odds against chance, as a power of two.
pub const CHECKSUM_MARGIN: Cost = 8;
/// The margin must also be this share of what they hold, since real outputs are less random than any model of them.
pub const CHECKSUM_MARGIN_DIVISOR: Cost = 4;
/// A solver whose rules keep failing on other examples gets at most this many tries in a row.
pub const CHECKSUM_RETRIES: u64 = 8;

// The bytes below which a search holds too few candidates to be worth running.

/// A value bank.
pub const LEAST_BANK_MEMORY: usize = 22 << 10;
/// The expression search.
pub const LEAST_EXPRESSION_MEMORY: usize = 256 << 10;
/// Repair, or the filling of a sketch.
pub const LEAST_REPAIR_MEMORY: usize = 14 << 10;
/// The solvers for checksums, or enumeration.
pub const LEAST_CHECKSUM_MEMORY: usize = 8 << 10;
/// What each needs besides, for each element of the longest array, to check its proposals.
pub const MEMORY_PER_ELEMENT: usize = 32;

// The prior ranks the answers, and seldom agrees with a search's costs to the bit.

/// So a search may propose programs that cost this much more than the cheapest answer,
pub const PRIOR_SLACK: Cost = 6;
/// up to this many since its own cheapest,
pub const MOST_DEARER_ANSWERS: u8 = 10;
/// unless there are more examples than this. Then they take long to check, and hardly differ.
pub const MOST_EXAMPLES_FOR_SLACK: usize = 64;
/// The work of pricing an answer.
pub const PRICING: Work = 3000;

// Patience. An answer's margin is by how much it costs less than the outputs hold.

/// A program may cost this much more than the outputs hold. Beyond that it only memorises them.
pub const SLACK: Cost = 28;

/// The work in all that goes to looking for a cheaper answer, beside a short one with a wide margin. This and the
/// numbers below were fitted to when right answers replaced wrong ones, on the benchmarks and on held-out programs.
pub const LEAST_PATIENCE: Work = 90_000;
/// The narrower the margin, the likelier the answer is a coincidence. For each bit below this one,
pub const WIDE_MARGIN: Cost = 45;
/// patience doubles so many tenths of a time.
pub const TENTHS_FOR_MARGIN: u32 = 2;
/// Text holds so many bits that even a patchwork of special cases has a wide margin. It counts up to this.
pub const WIDEST_TEXT_MARGIN: Cost = 30;
/// A long answer has had more chances to be a patchwork. For each bit that it costs within this range,
pub const LONG_ANSWER: core::ops::Range<Cost> = 15..31;
/// patience doubles so many tenths of a time.
pub const TENTHS_FOR_COST: u32 = 7;
/// Doubling ends here, after a few seconds.
pub const MOST_PATIENCE: Work = 1_000_000_000;
/// Beside so vast a margin as a long formula of wide numbers has,
pub const VAST_MARGIN: Cost = 150;
/// it ends here.
pub const MOST_PATIENCE_IF_VAST: Work = 16_000_000;
/// After an answer, the search goes on for at least the work so far divided by this.
pub const AFTERWORK_DIVISOR: Work = 2;
