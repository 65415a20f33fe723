use std::fs;
use std::path::Path;

use exempla_core::lang::text;

use super::inputs::run;
use super::*;

fn common(out: &Path) -> Common {
    Common { out: out.into(), exclude: Vec::new(), seed: 1 }
}

#[test]
fn the_pipeline_learns_resumes_and_can_be_taught() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    let build = Build {
        programs: 1500,
        draws: 2,
        width: 48,
        small_width: 8,
        epochs: 6,
        rounds: 1,
        budget: 60_000,
        common: common(out),
    };
    let [with, without] = build.run().unwrap();
    assert!(with < 0.85 * without, "{with} bits with the network, {without} without");
    let onnx = fs::read(out.join("guide.onnx")).unwrap();
    assert_eq!(Model::from_onnx(&onnx).unwrap().to_onnx(), onnx);
    assert!(Model::from_onnx(&onnx[..onnx.len() / 2]).is_err());
    exempla_core::guide::Prior::load(&fs::read(out.join("prior.bin")).unwrap()).unwrap();

    fs::remove_file(out.join("round-1.checkpoint")).unwrap();
    build.run().unwrap();
    assert_eq!(fs::read(out.join("guide.onnx")).unwrap(), onnx);

    let teach = Teach {
        programs: vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/teach/by_remainder.exm")],
        base: Some(out.join("guide.onnx")),
        relatives: 60,
        held_out: 6,
        budget: 30_000_000,
        common: common(&out.join("taught")),
    };
    let [before, after] = teach.run().unwrap();
    assert!(after < before, "{before} work before, {after} after");
}

#[test]
fn answers_to_excluded_tasks_leave_the_corpus() {
    let folder = tempfile::tempdir().unwrap();
    let (shapes, none) = (Shapes::new().unwrap(), Exclusions::default());
    let grown = |exclusions| corpus::corpus(&shapes, 300, exclusions, 1);
    let first = grown(&none).remove(0);
    let program = first.program().unwrap();
    let arrays = [vec![3, -1, 4, 1, -5, 9], vec![2, 6, 5, 3], vec![-7, 0, 8, 8, 2]];
    // The task has a number that its answer ignores.
    let tests = arrays.map(
        |xs| serde_json::json!({ "inputs": [7, xs], "output": run(&program, std::slice::from_ref(&xs)).unwrap().0 }),
    );
    fs::write(folder.path().join("a.tests.json"), serde_json::json!({ "examples": tests }).to_string())
        .unwrap();

    let exclusions = Exclusions::read(&[folder.path().into()]).unwrap();
    let other = text::parse("exempla program 1\nfn f(xs: [int]) -> [int]\npush(out, 12345)").unwrap().0;
    assert!(exclusions.cover(&program) && !exclusions.cover(&other));
    let filtered = grown(&exclusions);
    assert!(filtered.len() >= 300 && !filtered.contains(&first));
    assert!(Exclusions::read(&[folder.path().join("missing")]).is_err());
}

#[test]
fn every_seed_grows_and_few_trees_break_the_language() {
    let (shapes, rng) = (Shapes::new().unwrap(), &mut stream(1, "trees"));
    let seeds = shapes.seeds(rng);
    assert_eq!(seeds.len(), shapes::TABLE.lines().filter(|line| line.starts_with("->")).count());
    let trees = seeds.iter().flat_map(|seed| [&seed.0; 50]).map(|seed| shapes.mutate(seed, rng));
    let entries: Vec<_> = trees.filter_map(|tree| shapes.write(&tree)).collect();
    let broken: Vec<_> = entries.iter().filter(|entry| entry.program().is_none()).collect();
    assert!(
        broken.len() * 20 < entries.len(),
        "{} of {}, such as {:?}",
        broken.len(),
        entries.len(),
        broken[0]
    );
}
