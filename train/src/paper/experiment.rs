//! One run of every experiment, from one seed. Each step is saved, so a run can be taken up again.

use std::fs;
use std::path::Path;

use anyhow::Result;
use exempla_core::search::{PAPER_LINES, PAPER_OPTIONS};
use serde::{Deserialize, Serialize};

use super::corpus::Requirement::{self, Fitness, Flow, SingleAccess, WholeInput};
use super::examples::Probes;
use super::genome::Genome;
use super::learner::Model;
use super::scale::Scale;
use super::tasks::{TASKS, Useful};
use super::{corpus, search};
use crate::random::{fingerprint, stream};
use crate::store::cached;

/// The experiments of Figure 5 after the first, with the requirements that each does without.
pub const ABLATIONS: [(&str, &[Requirement]); 4] = [
    ("Flow and fitness", &[WholeInput, SingleAccess]),
    ("Fitness only", &[WholeInput, SingleAccess, Flow]),
    ("None", &[WholeInput, SingleAccess, Flow, Fitness]),
    ("Array access and flow", &[Fitness]),
];

/// A program that fits the examples of a human-useful function.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub program: String,
    /// Whether it is right on other inputs too.
    pub holds: bool,
}

/// One attempt at each human-useful function.
pub type Answers = Vec<Option<Answer>>;

/// A training corpus, and how the network trained on it did.
#[derive(Serialize, Deserialize)]
pub struct Round {
    /// The share of the training programs that were found.
    pub training: f64,
    /// The share of the test programs that were found.
    pub test: f64,
    /// The share of the training programs that gave way to an earlier equivalent.
    pub replaced: f64,
    pub validation_loss: f32,
    pub useful: Answers,
    pub theil: [f64; PAPER_LINES],
    /// How many training programs have 0, 1, ... 9 lines.
    pub lengths: [usize; PAPER_LINES + 1],
}

#[derive(Serialize)]
pub struct Run {
    pub seed: u64,
    /// Before refactoring, and after each round of it.
    pub rounds: Vec<Round>,
    /// For each of [`ABLATIONS`], or for none.
    pub ablations: Vec<Answers>,
    /// For each trial of genetic programming.
    pub baseline: Vec<Answers>,
}

pub fn run(scale: &Scale, seed: u64, ablate: bool, checkpoints: &Path) -> Result<Run> {
    let experiment = Experiment { scale, seed, probes: Probes::new(seed), checkpoints };
    let ablations = ABLATIONS.iter().enumerate().filter(|_| ablate);
    Ok(Run {
        seed,
        rounds: experiment.rounds()?,
        ablations: ablations
            .map(|(at, (_, without))| experiment.ablation(at + 1, without))
            .collect::<Result<_>>()?,
        baseline: experiment.step("baseline", || Ok(experiment.baseline()))?,
    })
}

struct Experiment<'a> {
    scale: &'a Scale,
    seed: u64,
    probes: Probes,
    checkpoints: &'a Path,
}

impl Experiment<'_> {
    fn step<T>(&self, name: &str, make: impl FnOnce() -> Result<T>) -> Result<T>
    where
        T: Serialize + for<'de> Deserialize<'de>,
    {
        cached(&self.checkpoints.join(name), (self.scale, self.seed), || {
            eprintln!("seed {}: {name}", self.seed);
            make()
        })
    }

    /// A step that starts by training on `genomes`. Its weights are kept only until it is saved.
    fn trained_step<T>(&self, name: &str, genomes: &[Genome], judge: impl FnOnce(&Model) -> T) -> Result<T>
    where
        T: Serialize + for<'de> Deserialize<'de>,
    {
        let weights = self.checkpoints.join(name).with_extension("weights");
        let seed = fingerprint((self.seed, name));
        let result = self
            .step(name, || Ok(judge(&self.scale.learner.learn(genomes, &self.probes, seed, &weights)?)))?;
        if weights.exists() {
            fs::remove_file(weights)?;
        }
        Ok(result)
    }

    /// The training, test and validation programs.
    fn corpus(&self, name: &str, without: &[Requirement]) -> Result<[Vec<Genome>; 3]> {
        let size = self.scale.programs;
        let mut training = self.step(name, || corpus::generate(size, without, &self.probes, self.seed))?;
        let [test, validation] = [(); 2].map(|()| training.split_off(training.len() - size / 10));
        Ok([training, test, validation])
    }

    fn rounds(&self) -> Result<Vec<Round>> {
        let [mut training, test, validation] = self.corpus("corpus", &[])?;
        let mut rounds = Vec::new();
        for number in 0..=self.scale.rounds {
            let judge = |model: &Model| self.round(model, &training, &test, &validation);
            let (round, refactored) = self.trained_step(&format!("round-{number}"), &training, judge)?;
            eprintln!(
                "  round {number} found {:.1}% of the training programs, {:.1}% of the test programs and {} useful functions",
                100.0 * round.training,
                100.0 * round.test,
                round.useful.iter().flatten().count(),
            );
            rounds.push(round);
            training = refactored;
        }
        Ok(rounds)
    }

    /// Judges a network, and refactors the corpus that it was trained on.
    fn round(
        &self,
        model: &Model,
        training: &[Genome],
        test: &[Genome],
        validation: &[Genome],
    ) -> (Round, Vec<Genome>) {
        let locate =
            |genomes, seed| search::locate(model, genomes, &self.probes, self.scale.corpus_options, seed);
        let rate = |found: &[Option<_>]| found.iter().flatten().count() as f64 / found.len() as f64;
        // A training program has new examples in each round, and a test program the same.
        let found = locate(training, fingerprint((self.seed, training)));
        let mut refactored = training.to_vec();
        let replaced = search::refactor(&mut refactored, &found, &self.probes);
        let round = Round {
            training: rate(&found),
            test: rate(&locate(test, self.seed)),
            replaced: replaced as f64 / training.len() as f64,
            validation_loss: model.loss(validation, &self.probes, &mut stream(self.seed, "validation")),
            useful: self.useful(model),
            theil: std::array::from_fn(|line| theil(training.iter().map(|genome| genome.0[line]))),
            lengths: std::array::from_fn(|length| {
                training.iter().filter(|it| it.lines().count() == length).count()
            }),
        };
        (round, refactored)
    }

    fn ablation(&self, number: usize, without: &[Requirement]) -> Result<Answers> {
        let [training, ..] = self.corpus(&format!("ablation-{number}-corpus"), without)?;
        self.trained_step(&format!("ablation-{number}"), &training, |model| self.useful(model))
    }

    fn useful(&self, model: &Model) -> Answers {
        let examples = TASKS.each_ref().map(|task| task.examples(&self.probes, self.seed));
        let found = search::find(model, &examples, self.scale.useful_options);
        TASKS.iter().zip(found).map(|(task, found)| self.answer(task, found)).collect()
    }

    fn baseline(&self) -> Vec<Answers> {
        let attempt = |trial, task: &Useful| {
            let mut rng = stream(self.seed, ("baseline", trial, task.name));
            self.answer(task, self.scale.evolution.solve(&task.examples(&self.probes, self.seed), &mut rng))
        };
        (0..self.scale.evolution.trials)
            .map(|trial| TASKS.iter().map(|task| attempt(trial, task)).collect())
            .collect()
    }

    fn answer(&self, task: &Useful, found: Option<Genome>) -> Option<Answer> {
        found.map(|genome| Answer {
            program: genome.program().to_string(),
            holds: task.holds(genome, self.seed),
        })
    }
}

/// The Theil index of how often each option is chosen: 0 if all equally, `ln 997` if always the same.
fn theil(chosen: impl ExactSizeIterator<Item = u16>) -> f64 {
    let (mean, mut counts) = (chosen.len() as f64 / PAPER_OPTIONS as f64, [0.0; PAPER_OPTIONS]);
    chosen.for_each(|option| counts[usize::from(option)] += 1.0);
    let ratios = counts.iter().filter(|&&count| count > 0.0).map(|count| count / mean);
    ratios.map(|ratio| ratio * ratio.ln()).sum::<f64>() / PAPER_OPTIONS as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paper::baseline::Evolution;
    use crate::paper::figures;
    use crate::paper::learner::Learner;

    #[test]
    fn theil_spans_even_to_constant() {
        assert!(theil(0..PAPER_OPTIONS as u16).abs() < 1e-9);
        assert!((theil([7; 50].into_iter()) - 997f64.ln()).abs() < 1e-9);
    }

    #[test]
    fn the_whole_pipeline_learns_and_resumes() {
        let learner = Learner {
            width: 32,
            blocks: 1,
            options: 63,
            dropout: 0.05,
            epochs: 40,
            batch: 20,
            rates: [1e-3, 1e-4],
        };
        let evolution = Evolution { population: 20, generations: 3, trials: 1 };
        let tiny =
            Scale { programs: 50, learner, rounds: 1, corpus_options: 3, useful_options: 3, evolution };
        let folder = tempfile::tempdir().unwrap();
        let checkpoints = folder.path().join("checkpoints");
        let runs = [run(&tiny, 1, true, &checkpoints).unwrap()];

        let untaught = Scale { learner: Learner { epochs: 0, ..learner }, rounds: 0, ..tiny };
        let untaught = &run(&untaught, 1, false, &folder.path().join("untaught")).unwrap().rounds[0];
        let [before, after] = &runs[0].rounds[..] else { panic!("one round has a before and an after") };
        assert!(
            before.training > untaught.training + 0.2,
            "{} against {}",
            before.training,
            untaught.training
        );
        assert!(before.replaced > 0.0 && after.theil != before.theil);

        let tables = figures::save(&runs, folder.path()).unwrap();
        for figure in 2..=6 {
            assert!(tables.contains(&format!("## Figure {figure}")));
            let plot = fs::read_to_string(folder.path().join(format!("figure-{figure}.svg"))).unwrap();
            assert!(plot.contains("seed 1") && !plot.contains("NaN"));
        }

        fs::remove_file(checkpoints.join("round-1")).unwrap();
        let again = [run(&tiny, 1, true, &checkpoints).unwrap()];
        assert_eq!(serde_json::to_string(&again).unwrap(), serde_json::to_string(&runs).unwrap());
    }
}
