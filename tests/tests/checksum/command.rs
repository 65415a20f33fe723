use exempla_tests::exempla;

const METER: &str = include_str!("../../../examples/meter.log");

#[test]
fn the_example_gives_code_and_findings() {
    let ended = exempla(&["checksum", "-", "--name", "meter_frame"], METER);
    assert!(
        ended.stderr.contains("CRC-16/IBM-SDLC of bytes 2 onward\ncorrupt: line 12\n"),
        "{}",
        ended.stderr
    );
    assert!(ended.answer().contains("void meter_frame_seal(uint8_t *frame, size_t frame_len) {"));
}

#[test]
fn json_has_the_parameters_and_a_program_that_runs() {
    let json = exempla(&["checksum", "-", "--json", "--field", "-3..-1"], METER).json();
    assert_eq!((&json["confidence"], &json["corrupt"][0]), (&"sure".into(), &10.into()));
    let check = &json["checks"][0];
    assert_eq!(
        (&check["at"], &check["from"], &check["crc"]["poly"]),
        (&(-3).into(), &2.into(), &"0x1021".into())
    );
    let folder = exempla_tests::Folder::default();
    let program = folder.file("f.exm", check["program"].as_str().unwrap());
    assert_eq!(exempla(&["run", &program, "-e", "[1, 3, 0x42, 0]"], "").answer().trim(), "0x7AD7");
}

#[test]
fn no_check_and_bad_input_have_their_exit_codes() {
    exempla(&["checksum", "-", "--field", "4", "--budget", "5M"], METER).assert_not_found("no check found");
    exempla(&["checksum", "-", "--field", "40..42"], METER).assert_refused("the field holds no bytes");
    exempla(&["checksum", "-", "--field", "0..9"], METER).assert_refused("the limit is 8");
    exempla(&["checksum", "-"], "01 02 03\n01 02 03\n").assert_refused("two different frames");
    exempla(&["checksum", "-"], "01 02 03\n01 0Z 03\n01 02 04").assert_refused("line 2");
}

#[test]
fn a_constant_tail_is_no_check() {
    let lines = "[1, 2] -> [1, 2, 0]\n[9] -> [9, 0]\n[40, 7, 200] -> [40, 7, 200, 0]\n[5, 5, 8, 1] -> [5, 5, 8, 1, 0]\n";
    let json = exempla(&["synth", "--json", "--budget", "50M"], lines).json();
    assert_eq!((&json["found"], &json["search"]), (&true.into(), &"bank".into()));
}
