//! Keeps the answers to benchmark tasks out of a corpus.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use exempla_core::lang::{Interpreter, Kind, MAX_PARAMS, Program, Returns};
use serde::Deserialize;

const SUFFIX: &str = ".tests.json";
/// A program that is still running after this many steps has failed a test.
const FUEL: u64 = 100_000;

#[derive(Deserialize)]
#[serde(untagged)]
enum Written {
    YesNo(bool),
    Number(i64),
    Array(Vec<i64>),
    Text(String),
}

#[derive(Debug, Hash, Deserialize)]
#[serde(from = "Written")]
struct Field(Kind, Vec<i32>);

impl From<Written> for Field {
    fn from(written: Written) -> Self {
        match written {
            Written::YesNo(yes) => Self(Kind::Number, vec![yes.into()]),
            Written::Number(number) => Self(Kind::Number, vec![number as i32]),
            Written::Text(text) => Self(Kind::Array, text.bytes().map(i32::from).collect()),
            Written::Array(array) => {
                Self(Kind::Array, array.into_iter().map(|number| number as i32).collect())
            }
        }
    }
}

#[derive(Debug, Hash, Deserialize)]
struct Test {
    inputs: Vec<Field>,
    output: Field,
}

#[derive(Debug, Hash, Deserialize)]
struct Tests {
    examples: Vec<Test>,
}

/// The hidden tests of some tasks.
#[derive(Debug, Default, Hash)]
pub struct Exclusions(Vec<Tests>);

impl Exclusions {
    /// Reads every `NAME.tests.json` in `folders`.
    pub fn read(folders: &[PathBuf]) -> Result<Self> {
        let mut tasks = Vec::new();
        for folder in folders {
            let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
            let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
            paths.retain(|path| path.to_string_lossy().ends_with(SUFFIX));
            paths.sort();
            ensure!(!paths.is_empty(), "{} has no file named NAME{SUFFIX}", folder.display());
            for path in paths {
                tasks.push(Tests::read(&path).with_context(|| format!("cannot read {}", path.display()))?);
            }
        }
        Ok(Self(tasks))
    }

    /// Whether `program` passes all tests of a task, with the task's inputs in any order or in part.
    pub fn cover(&self, program: &Program) -> bool {
        let mut space = [0; 4096];
        let mut interpreter = Interpreter::new(&mut space);
        interpreter.fuel = FUEL;
        let gives_array = program.signature().returns == Returns::Array;
        let mut rivals =
            self.0.iter().filter(|tests| (tests.examples[0].output.0 == Kind::Array) == gives_array);
        rivals.any(|tests| tests.passed_by(program, &mut Vec::new(), &mut interpreter))
    }
}

impl Tests {
    fn read(path: &Path) -> Result<Self> {
        let tests: Self = serde_json::from_slice(&fs::read(path)?)?;
        let kinds = |test: &Test| test.inputs.iter().map(|field| field.0).collect::<Vec<_>>();
        let first = kinds(tests.examples.first().context("it has no examples")?);
        ensure!(tests.examples.iter().all(|test| kinds(test) == first), "its examples have different inputs");
        Ok(tests)
    }

    /// Tries each way to feed the parameters after those in `sources`. A source that a test lacks is 0.
    fn passed_by(
        &self,
        program: &Program,
        sources: &mut Vec<usize>,
        interpreter: &mut Interpreter<'_>,
    ) -> bool {
        let Some(&kind) = program.signature().params().get(sources.len()) else {
            return self.examples.iter().all(|test| {
                let input = |at: usize| test.inputs.get(*sources.get(at)?).map(|field| &field.1[..]);
                let inputs: [_; MAX_PARAMS] = std::array::from_fn(|at| input(at).unwrap_or(&[0]));
                interpreter.run(program, &inputs).is_ok_and(|outcome| outcome.value == test.output.1)
            });
        };
        let fields = &self.examples[0].inputs;
        let mut unused: Vec<_> =
            (0..fields.len()).filter(|at| fields[*at].0 == kind && !sources.contains(at)).collect();
        if unused.is_empty() && kind == Kind::Number {
            unused.push(usize::MAX);
        }
        unused.into_iter().any(|source| {
            sources.push(source);
            let passed = self.passed_by(program, sources, interpreter);
            sources.pop();
            passed
        })
    }
}
