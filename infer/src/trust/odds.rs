//! Turns the signs of a wrong answer into a probability.
//!
//! An answer is right if it is no coincidence, and if the function has no case that the examples miss. Each of the
//! two chances is a logistic function of some signs. `exempla-train calibrate` fits their weights.

/// The number of signs in each of the two groups.
pub const SIGNS: usize = 7;

/// Fitted to the answers for corpus entries that the prior has not seen.
const WEIGHTS: Weights =
    [[-1.11, 0.49, 0.54, -0.25, 1.06, -1.64, -1.09], [2.51, -1.89, -0.86, -1.23, 0.24, 0.31, -0.23]];
/// What an ignored parameter, or a likely rival just beyond the examples, takes from the log-odds that no case is
/// missed. It is set by hand: the corpus has too few of either.
const HINT_OF_A_CASE: f32 = 0.5;
const LIKELY_RIVAL: f32 = 0.5;
/// Nor has it programs as short as `max(a, b)`, which seldom fit by chance. Each bit that an answer costs less than
/// the first adds the second to the log-odds that it is no coincidence, if it reads every parameter.
const TRIVIAL: f32 = 12.0;
const FOR_TRIVIAL: f32 = 0.6;
/// Tasks from the corpus have up to this many examples. Beyond, and without a rival of these odds, the chance of a
/// missed case falls in proportion, as by the rule of succession.
const MANY: f32 = 16.0;
const MANY_YES_NO: f32 = 32.0;
const UNLIKELY_RIVAL: f32 = 0.05;
/// A rival that is this many bits dearer than the answer counts for nothing.
pub(super) const FARTHEST_RIVAL: f32 = 10.0;

/// One weight for each sign: of a coincidence, and of a missed case.
pub type Weights = [[f32; SIGNS]; 2];

/// What speaks for an answer and against it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Signs {
    /// The answer's price in bits, with that of any examples that it misses.
    pub price: f32,
    /// The least that a search paid for any fit. It says among how many candidates one had its chance.
    pub cost: f32,
    /// The bits that the outputs hold without a program.
    pub evidence: f32,
    /// The number of examples.
    pub examples: usize,
    /// The answer's constants other than 0 and 1. A coincidence is usually made of them.
    pub constants: usize,
    /// Whether it has a loop, which is dear to write and seldom fits by chance.
    pub has_loop: bool,
    /// Whether it ignores a parameter.
    pub ignores_param: bool,
    /// The summed odds, against the answer, of the rivals that part from it on inputs like the examples'.
    pub rivals: f32,
    /// The same for those that only part from it a little beyond.
    pub outer_rivals: f32,
    /// The share of the examples that alone rule out some variant. As in Good and Turing's estimate, it says
    /// how likely one more example is to show a new case.
    pub decisive: f32,
    /// The share of the examples that have the commonest output, unless that is a yes or no.
    pub commonest: f32,
    /// Whether a much simpler program misses only one example.
    pub is_doubted: bool,
}

impl Signs {
    /// The numbers that the weights multiply, each scaled to about 1. The first of each group is 1.
    pub fn values(&self) -> Weights {
        let margin = ((self.evidence - self.price) / 8.0).clamp(-6.0, 8.0);
        let ratio = (self.evidence.max(1.0) / self.cost.max(1.0)).log2().min(2.0);
        let nearness = (self.rivals.log2() + FARTHEST_RIVAL).clamp(0.0, FARTHEST_RIVAL + 2.0) / 8.0;
        let count = (self.examples.min(64) as f32 / 8.0).log2();
        let constants = self.constants.min(6) as f32 / 2.0;
        // A long answer that is no coincidence is often a patchwork, which is right only near the examples.
        let length = (self.cost.max(4.0) / 16.0).log2();
        let [has_loop, ignores, doubted] =
            [self.has_loop, self.ignores_param, self.is_doubted].map(f32::from);
        [
            [1.0, margin, ratio, constants, has_loop, ignores, doubted],
            [1.0, nearness, length, self.decisive, count, constants, self.commonest],
        ]
    }

    /// The chances that the answer is no coincidence, and that it then misses no case.
    pub fn chances(&self, weights: &Weights) -> [f32; 2] {
        let values = self.values();
        [0, 1].map(|group| {
            let log_odds: f32 =
                values[group].iter().zip(weights[group]).map(|(value, weight)| value * weight).sum();
            1.0 / (1.0 + (-log_odds).exp())
        })
    }

    pub(super) fn calibrated(&self) -> [f32; 2] {
        let hints = f32::from(self.ignores_param) + f32::from(self.outer_rivals >= LIKELY_RIVAL);
        let mut weights = WEIGHTS;
        weights[1][0] -= HINT_OF_A_CASE * hints;
        if !self.ignores_param {
            weights[0][0] += FOR_TRIVIAL * (TRIVIAL - self.cost).max(0.0);
        }
        if self.rivals < UNLIKELY_RIVAL {
            let many = if self.commonest == 0.0 { MANY_YES_NO } else { MANY };
            weights[1][0] += (self.examples as f32 / many).ln().max(0.0);
        }
        self.chances(&weights)
    }
}
