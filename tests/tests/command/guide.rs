use exempla_tests::{Folder, exempla};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../infer/models/guide.onnx");
const TABLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../core/src/prior/tables.bin");
const DOUBLES: &str = "[1, 5] -> [2, 10]\n[-3, 0, 7] -> [-6, 0, 14]\n";

#[test]
fn every_guidance_finds_the_function() {
    for guidance in [
        &[][..],
        &["--no-model"],
        &["--hand-set"],
        &["--without", "guide"],
        &["--model", MODEL],
        &["--prior", TABLES],
    ] {
        let json = exempla(&[&["synth", "-", "--json"], guidance].concat(), DOUBLES).json();
        assert_eq!(json["found"], true, "{guidance:?}");
    }
}

#[test]
fn a_bad_model_is_refused_before_any_search() {
    let folder = Folder::default();
    let cut = folder.file("cut.onnx", &std::fs::read(MODEL).unwrap()[..1000]);
    let synth = |model: &str| exempla(&["synth", "-", "--model", model], DOUBLES);
    synth(&cut).assert_refused("cut.onnx as a model: it is not an ONNX file, or is damaged");
    synth(&folder.file("empty.onnx", "")).assert_refused("not an Exempla guide");
    exempla(&["synth", "-", "--prior", MODEL], DOUBLES).assert_refused("guide.onnx as a prior");
    synth("missing.onnx").assert_refused("cannot read missing.onnx");
}
