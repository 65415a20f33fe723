//! `exempla-train calibrate`: fits the weights that turn an answer's signs into its probability, on programs that
//! nothing was learned from.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::Result;
use exempla_core::lang::{Kind, Program, Returns};
use exempla_core::resume::Work;
use exempla_core::task::Task;
use exempla_infer::{SIGNS, Settings, Signs, Synthesizer, Weights};
use serde_json::{Value, json};

use crate::corpus::{self, Care, Entry, Examples, Exclusions, run};
use crate::random::{self, Rng};
use crate::store;

/// The inputs that are drawn to test an answer, and the most that it is run on.
const DRAWN: usize = 1000;
const TESTS: usize = 100;
const ROUNDS: usize = 3000;
const RATE: f32 = 0.5;
/// The variance of a weight before any answer is seen. It keeps signs that move together from cancelling.
const VARIANCE: f32 = 2.0;
/// The upper ends of the rows of the printed table.
const BANDS: [f32; 5] = [0.1, 0.3, 0.6, 0.8, 1.0];

/// The arguments of `calibrate`.
#[derive(clap::Args, Debug)]
pub struct Calibrate {
    /// The folder of general programs
    #[arg(long, value_name = "DIR", default_value = corpus::FOLDER, hide_default_value = true)]
    pub corpus: PathBuf,
    /// The most work for each task
    #[arg(long, default_value_t = 40_000_000)]
    pub budget: Work,
    /// Only write the tasks to this folder, for `exempla bench`
    #[arg(long, value_name = "DIR")]
    pub tasks: Option<PathBuf>,
    /// The seed of every random choice
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

/// Inputs, and the output that they should give.
type Test = (Vec<Vec<i32>>, Vec<i32>);

/// Examples of a program that was held out, and tests like them.
struct Trial {
    name: String,
    examples: Examples,
    tests: Vec<Test>,
}

/// An answer to a task whose function is known.
struct Sample {
    signs: Signs,
    probability: f32,
    is_right: bool,
}

impl Calibrate {
    /// Prints how often the built-in probability holds, and the weights that would fit best.
    pub fn run(&self) -> Result<()> {
        let entries = corpus::read(&self.corpus, &Exclusions::default())?;
        let held_out = entries.iter().filter(|entry| entry.is_held_out).enumerate();
        let mut trials = held_out.flat_map(|(at, entry)| {
            [Care::Careful, Care::Careless].into_iter().filter_map(move |care| {
                let rng = &mut random::stream(self.seed, ("calibrate", &entry.program, care));
                Trial::draw(format!("{at}_{}_{care:?}", entry.name).to_lowercase(), entry, care, rng)
            })
        });
        if let Some(folder) = &self.tasks {
            return trials.try_for_each(|trial| trial.write(folder));
        }
        let (budget, threads) = (Some(self.budget), NonZero::<usize>::MIN);
        let synthesizer =
            Synthesizer::new(Settings { timeout: None, budget, threads, ..Settings::default() })?;
        let mut samples = Vec::new();
        for trial in trials {
            let report = synthesizer.solve(trial.examples.task(), &mut |_| {})?;
            samples.extend(report.answer.zip(report.assessment).map(|(answer, assessment)| Sample {
                signs: assessment.signs,
                probability: assessment.probability,
                is_right: trial.passes(&answer.program),
            }));
        }
        for (at, high) in BANDS.iter().enumerate() {
            let band =
                || samples.iter().filter(|it| BANDS.partition_point(|&end| end < it.probability) == at);
            println!("up to {high}: {} of {} right", band().filter(|it| it.is_right).count(), band().count());
        }
        println!("weights: {:.2?}", fit(&samples));
        Ok(())
    }
}

impl Trial {
    /// The tests' inputs lie within the examples' ranges, or beyond by no more than so few draws are likely to
    /// fall short.
    fn draw(name: String, entry: &Entry, care: Care, rng: &mut Rng) -> Option<Self> {
        let examples = Examples::draw(entry, care, rng)?;
        let task = examples.task();
        let range = |param| {
            let values =
                task.examples().flat_map(|example| example.inputs[param]).map(|&value| i64::from(value));
            let (low, high) = values.clone().min().zip(values.clone().max()).unwrap_or_default();
            let beyond = 3 * (high - low) / values.count().max(1) as i64 + 1;
            low - beyond..=high + beyond
        };
        let ranges: Vec<_> = (0..task.signature().params().len()).map(range).collect();
        let is_alike = |inputs: &Vec<Vec<i32>>| {
            inputs
                .iter()
                .zip(&ranges)
                .all(|(input, range)| input.iter().all(|&value| range.contains(&value.into())))
        };
        let test =
            |inputs: Vec<_>| run(&entry.program, &inputs).filter(|run| !run.1).map(|run| (inputs, run.0));
        let drawn = (0..DRAWN).map(|_| examples.domain.draw(false, rng));
        let tests: Vec<_> = drawn.filter(is_alike).filter_map(test).take(TESTS).collect();
        (tests.len() >= task.count()).then_some(Self { name, examples, tests })
    }

    fn passes(&self, answer: &Program) -> bool {
        self.tests.iter().all(|(inputs, output)| run(answer, inputs).is_some_and(|ours| ours.0 == *output))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let task = self.examples.task();
        let count = task.signature().params().len();
        let examples = task.examples().map(|example| {
            (example.inputs[..count].iter().map(|input| input.to_vec()).collect(), example.output.to_vec())
        });
        for (suffix, tests) in [("json", &examples.collect()), ("tests.json", &self.tests)] {
            store::write(&folder.join(format!("{}.{suffix}", self.name)), file(task, tests).as_bytes())?;
        }
        Ok(())
    }
}

/// `tests` as a JSON task with the types of `task`.
fn file(task: Task<'_>, tests: &[Test]) -> String {
    let (signature, count) = (task.signature(), task.signature().params().len());
    let value = |at: usize, cells: &[i32]| {
        let number =
            |&cell: &i32| if task.unsigned() >> at & 1 == 1 { json!(cell as u32) } else { json!(cell) };
        match (signature.params().get(at), signature.returns) {
            _ if task.text() >> at & 1 == 1 => {
                cells.iter().map(|&cell| cell as u8 as char).collect::<String>().into()
            }
            (Some(Kind::Array), _) | (None, Returns::Array) => cells.iter().map(number).collect(),
            (None, Returns::YesNo) => json!(cells[0] != 0),
            _ => number(&cells[0]),
        }
    };
    let example = |(inputs, output): &Test| {
        let inputs: Value = inputs.iter().enumerate().map(|(at, input)| value(at, input)).collect();
        json!({ "inputs": inputs, "output": value(count, output) })
    };
    let mut file = json!({ "examples": tests.iter().map(example).collect::<Value>() });
    if task.text() != 0 {
        let word = |(at, sample): (usize, Value)| match sample {
            _ if task.text() >> at & 1 == 1 => "text",
            Value::Bool(_) => "bool",
            Value::Array(_) => "i32[]",
            _ => "i32",
        };
        let samples = (0..=count).map(|at| (at, value(at, &[0])));
        file["types"] = samples.map(word).collect();
    }
    file.to_string()
}

/// The likeliest weights, by gradient ascent.
fn fit(samples: &[Sample]) -> Weights {
    // The start gives each group its role: a margin speaks against a coincidence, and most answers miss no case.
    let mut weights = Weights::default();
    (weights[0][1], weights[1][0]) = (0.8, 2.0);
    let count = samples.len().max(1) as f32;
    for _ in 0..ROUNDS {
        let mut slopes = weights.map(|group| group.map(|weight| -weight / VARIANCE));
        for Sample { signs, is_right, .. } in samples {
            let (values, chances) = (signs.values(), signs.chances(&weights));
            let both = chances[0] * chances[1];
            let pull = if *is_right { 1.0 } else { -both / (1.0 - both).max(f32::EPSILON) };
            for (group, sign) in (0..2).flat_map(|group| (0..SIGNS).map(move |sign| (group, sign))) {
                slopes[group][sign] += pull * (1.0 - chances[group]) * values[group][sign];
            }
        }
        for (weight, slope) in weights.as_flattened_mut().iter_mut().zip(slopes.as_flattened()) {
            *weight += RATE * slope / count;
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fitted_weights_tell_wide_margins_from_narrow_ones() {
        let signs = |evidence| Signs { price: 30.0, cost: 20.0, evidence, examples: 10, ..Signs::default() };
        let sample = |at: u8| Sample { signs: signs(at.into()), probability: 0.0, is_right: at > 40 };
        let weights = fit(&(10..70).map(sample).collect::<Vec<_>>());
        let [narrow, wide] =
            [20.0, 60.0].map(|evidence| signs(evidence).chances(&weights).iter().product::<f32>());
        assert!(narrow < 0.1 && wide > 0.9, "{narrow} and {wide}");
    }

    #[test]
    fn a_task_is_written_with_its_types() {
        let entry =
            Entry::parse("# inputs: word; 1..3\nfn f(s: [int], n: int) -> bool\nreturn len(s) > 2 * n")
                .unwrap();
        let trial = Trial::draw("f".into(), &entry, Care::Careful, &mut random::stream(1, "")).unwrap();
        let written: Value = serde_json::from_str(&file(trial.examples.task(), &trial.tests)).unwrap();
        assert_eq!(written["types"], json!(["text", "i32", "bool"]));
        let (inputs, output) = (&written["examples"][0]["inputs"], &written["examples"][0]["output"]);
        assert_eq!(*output, inputs[0].as_str().unwrap().len() as u64 > 2 * inputs[1].as_u64().unwrap());
        assert!(trial.passes(&entry.program));
    }
}
