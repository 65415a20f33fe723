use std::fs;
use std::path::Path;

use exempla_core::guide::{Prior, StepModel};

use exempla_core::lang::Library;

use super::runs::Quest;
use super::*;
use crate::corpus::{Entry, run};

fn common(out: &Path, corpus: &Path) -> Common {
    Common { out: out.into(), corpus: corpus.into(), exclude: Vec::new(), seed: 1 }
}

#[test]
fn the_pipeline_learns_resumes_and_can_be_taught() {
    let (folder, corpus) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (out, corpus) = (folder.path(), corpus.path());
    for name in ["readings.exm", "lists.exm"] {
        fs::copy(Path::new(corpus::FOLDER).join(name), corpus.join(name)).unwrap();
    }
    let build = Build {
        programs: 200,
        draws: 4,
        width: 48,
        small_width: 8,
        epochs: 6,
        budget: 10_000_000,
        common: common(out, corpus),
    };
    // So few programs say little of others as whole tasks. Teaching shows that those networks learn.
    let [.., [with, without]] = build.run().unwrap();
    assert!(with < 0.7 * without, "{with} bits a choice with the network, {without} without");
    let onnx = fs::read(out.join("guide.onnx")).unwrap();
    assert_eq!(Model::from_onnx(&onnx).unwrap().to_onnx(), onnx);
    assert!(Model::from_onnx(&onnx[..onnx.len() / 2]).is_err());
    Prior::load(&fs::read(out.join("prior.bin")).unwrap()).unwrap();
    StepModel::load(&fs::read(out.join("steps.bin")).unwrap()).unwrap();

    for name in ["runs-1", "large.checkpoint"] {
        fs::remove_file(out.join(name)).unwrap();
    }
    build.run().unwrap();
    assert_eq!(fs::read(out.join("guide.onnx")).unwrap(), onnx);

    let teach = Teach {
        programs: vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/teach/by_remainder.exm")],
        base: Some(out.join("guide.onnx")),
        relatives: 40,
        held_out: 6,
        budget: 30_000_000,
        common: common(&out.join("taught"), corpus),
    };
    let [before, after] = teach.run().unwrap();
    assert!(after < 0.9 * before, "{before} bits before, {after} after");
}

#[test]
fn the_oracle_finishes_a_task_of_several_steps_and_names_them() {
    let source = "# inputs: [-20..20] 5..9
fn f(xs: [int]) -> int
    for i in 0..len(xs)
        if xs[i] > 0
            push(kept, xs[i])
        end
    end
    return len(distinct(kept))";
    let quest = Quest { words: vec!["steps".into()], ..Quest::of(&Entry::parse(source).unwrap()) };
    let run = runs::search(&[quest], Library::STANDARD, 50_000_000, 1).remove(0);
    assert!(run.took_steps() && run.words.iter().any(|word| word.ends_with(":distinct")), "{:?}", run.words);
    let taken = run.samples.iter().filter(|sample| sample.is_taken).count();
    assert!(taken >= 2 && run.samples.len() > 5 * taken, "{taken} of {}", run.samples.len());
}

#[test]
fn answers_to_excluded_tasks_leave_the_corpus() {
    let folder = tempfile::tempdir().unwrap();
    let read = |exclusions: &Exclusions| corpus::read(Path::new(corpus::FOLDER), exclusions).unwrap();
    let all = read(&Exclusions::default());
    let first = all.iter().find(|entry| entry.name == "interior").unwrap();
    let arrays = [vec![3, -1, 4, 1, -5, 9], vec![2, 6, 5, 3], vec![-7, 0, 8, 8, 2]];
    // The task has a number that its answer ignores.
    let tests = arrays.map(
        |xs| serde_json::json!({ "inputs": [7, xs], "output": run(&first.program, std::slice::from_ref(&xs)).unwrap().0 }),
    );
    fs::write(folder.path().join("a.tests.json"), serde_json::json!({ "examples": tests }).to_string())
        .unwrap();

    let filtered = read(&Exclusions::read(&[folder.path().into()]).unwrap());
    assert!(filtered.len() + 5 > all.len() && filtered.iter().all(|entry| entry.name != first.name));
    assert!(Exclusions::read(&[folder.path().join("missing")]).is_err());
}
