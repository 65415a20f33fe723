//! Writes forty tasks from firmware, protocol analysis and Java development, for `exempla bench`.
//!
//! A language model wrote the tasks without seeing the language or the searches, and none was changed
//! after it was first scored. Each becomes `NAME.json`, the examples, and `NAME.tests.json`, the hidden tests.

mod draw;
mod firmware;
mod java;
mod protocol;

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use draw::Draw;

const USAGE: &str = "usage: field_tasks FOLDER SEED";

const EXAMPLES: usize = 10;
/// A yes or a no carries one bit, so ten would not pin a function down.
const YES_NO_EXAMPLES: usize = 30;
const TESTS: usize = 200;

#[derive(Serialize, Clone)]
struct Example {
    inputs: Value,
    output: Value,
}

/// A function, and the inputs on which its owner would use it.
struct Task {
    name: &'static str,
    /// The parameters' names, with spaces between them.
    params: &'static str,
    example: Box<dyn Fn(&mut Draw) -> Example>,
}

/// `inputs` returns a tuple with one member per parameter.
fn task<I: Serialize + 'static, O: Serialize + 'static>(
    name: &'static str,
    params: &'static str,
    inputs: fn(&mut Draw) -> I,
    function: fn(I) -> O,
) -> Task {
    let example = move |draw: &mut Draw| {
        let inputs = inputs(draw);
        Example { inputs: json!(inputs), output: json!(function(inputs)) }
    };
    Task { name, params, example: Box::new(example) }
}

impl Task {
    /// Varied examples, as a person would choose them: yes and no alternate, and no other output dominates.
    fn examples(&self, draw: &mut Draw, count: usize) -> Vec<Example> {
        let mut examples: Vec<Example> = Vec::new();
        for turn in 0..count {
            let recent = &examples[turn.saturating_sub(EXAMPLES)..];
            let is_varied = |new: &Example| {
                recent.iter().all(|old| old.inputs != new.inputs)
                    && match new.output.as_bool() {
                        Some(yes) => yes == (turn % 2 == 1),
                        None => recent.iter().filter(|old| old.output == new.output).count() < 3,
                    }
            };
            let varied = (0..400).map(|_| (self.example)(draw)).find(is_varied);
            let mut example = varied.unwrap_or_else(|| (self.example)(draw));
            if let Some(yes) = example.output.as_bool() {
                example.output = i32::from(yes).into();
            }
            examples.push(example);
        }
        examples
    }

    fn write(&self, kind: &str, folder: &Path, draw: &mut Draw) -> std::io::Result<()> {
        let (name, params) = (self.name, self.params.split(' ').collect::<Vec<_>>());
        let count = if (self.example)(draw).output.is_boolean() { YES_NO_EXAMPLES } else { EXAMPLES };
        let shown = json!({"name": name, "params": params, "examples": self.examples(draw, count)});
        let mut tests = self.examples(draw, TESTS / 2);
        draw.longer_arrays = true;
        tests.extend(self.examples(draw, TESTS / 2));
        let hidden = json!({"name": name, "params": params, "kind": kind, "examples": tests});
        std::fs::write(folder.join(format!("{name}.json")), format!("{shown}\n"))?;
        std::fs::write(folder.join(format!("{name}.tests.json")), format!("{hidden}\n"))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, seed] = &arguments[..] else { return Err(USAGE.into()) };
    let seed = seed.parse().map_err(|_| USAGE)?;
    std::fs::create_dir_all(folder)?;
    let kinds = [("firmware", firmware::tasks()), ("protocol", protocol::tasks()), ("java", java::tasks())];
    for (kind, tasks) in kinds {
        for task in tasks {
            task.write(kind, Path::new(folder), &mut Draw::new(seed, task.name))?;
        }
    }
    Ok(())
}
