//! The sizes of the experiments.

use clap::ValueEnum;
use exempla_core::search::PAPER_OPTIONS;

use super::baseline::Evolution;
use super::learner::Learner;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Preset {
    /// A smaller corpus, network and search: minutes
    Quick,
    /// The published searches, with half the corpus and a small network: over an hour
    Medium,
    /// The published settings: days
    Paper,
}

#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// Eight tenths are for training, one for testing and one for validation.
    pub programs: usize,
    pub learner: Learner,
    /// The rounds of refactoring.
    pub rounds: usize,
    /// The options a line in a search for a corpus program.
    pub corpus_options: usize,
    /// The options a line in a search for a human-useful function.
    pub useful_options: usize,
    pub evolution: Evolution,
}

const SMALL: Learner = Learner {
    width: 192,
    blocks: 1,
    options: 127,
    // The paper's. In a short trial it lowered the first find rate, but doubled the gain from refactoring.
    dropout: 0.25,
    epochs: 60,
    batch: 128,
    rates: [6e-4, 2e-5],
};

impl Preset {
    pub fn runs(self) -> u32 {
        match self {
            Self::Quick => 5,
            Self::Medium | Self::Paper => 10,
        }
    }

    pub fn scale(self) -> Scale {
        match self {
            Self::Quick => Scale {
                programs: 3000,
                learner: Learner { epochs: 24, ..SMALL },
                rounds: 5,
                corpus_options: 3,
                useful_options: 5,
                evolution: Evolution { population: 200, generations: 50, trials: 3 },
            },
            Self::Medium => Scale {
                programs: 5000,
                learner: SMALL,
                rounds: 5,
                corpus_options: 4,
                useful_options: 6,
                evolution: Evolution { population: 200, generations: 50, trials: 3 },
            },
            Self::Paper => Scale {
                programs: 10_000,
                learner: Learner {
                    width: 512,
                    blocks: 8,
                    options: PAPER_OPTIONS,
                    dropout: 0.25,
                    epochs: 300,
                    batch: 128,
                    rates: [1e-5; 2],
                },
                rounds: 5,
                corpus_options: 4,
                useful_options: 6,
                evolution: Evolution { population: 1000, generations: 250, trials: 6 },
            },
        }
    }
}
