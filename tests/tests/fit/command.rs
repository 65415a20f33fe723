//! The subcommand, as a user runs it.

use exempla_tests::{Ended, Folder, exempla};

const CLEAN: &str = "Volts,Temp (°C)\n0.5,1.5\n1,4\n1.5,6.5\n2,9\n3,14\n4.5,21.5\n";
const EQUATION: &str = "Temp_C = 5 * Volts - 1\n";

fn fit(options: &[&str], table: impl AsRef<[u8]>) -> Ended {
    exempla(&[&["fit", "-", "--budget", "60M"], options].concat(), table)
}

#[test]
fn saved_forms_give_the_same_formula() {
    let european = CLEAN.replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    let titled = format!("\u{feff}Probe 3\n\n{}", european.replace("\n2;", "\n;\r\n2;"));
    let indexed =
        ",Volts,Temp (°C),Note\n0,0.5,1.5,ok\n1,1,4,\n2,3,14,\n3,2,9,ok\n4,4.5,21.5,\nTotal,11,50,\n";
    for table in [CLEAN, &european, &titled, indexed] {
        assert_eq!(fit(&[], table).answer(), EQUATION);
    }
}

#[test]
fn columns_are_chosen_by_name_or_number() {
    for name in ["Volts", "volts", "1"] {
        assert_eq!(fit(&["--target", name], CLEAN).answer(), "Volts = 0.2 + 0.2 * Temp_C\n");
    }
    let noted = CLEAN.replace('\n', ",ok\n").replacen("ok", "Note", 1);
    assert_eq!(fit(&["--target", "temp", "--input", "Volts"], noted).answer(), EQUATION);
}

#[test]
fn faults_are_named() {
    fit(&[], CLEAN.replace(",9", ",")).assert_refused("line 5: column `Temp (°C)`: the cell is blank");
    fit(&[], CLEAN.replace("3,", "n/a,")).assert_refused("line 6: column `Volts`: `n/a` is not a number");
    fit(&[], CLEAN.replace("3,", "1e200,")).assert_refused("line 6: column `Volts`: the number is beyond");
    fit(&["--target", "ohms"], CLEAN)
        .assert_refused("no column `ohms`; the columns are `Volts`, `Temp (°C)`");
    fit(&["--input", "2", "--target", "2"], CLEAN).assert_refused("column 2 is chosen twice");
    fit(&["--target", "a"], "a,a,b\n1,2,3\n").assert_refused("columns 1 and 2 are both called `a`");
    fit(&["--operators", "+ erf"], CLEAN).assert_refused("`erf` is not one of");
    fit(&["--memory", "4K"], CLEAN).assert_refused("not enough memory");
    fit(&["--preset", "paper"], "1,2,3\n4,5,6\n").assert_refused("the paper's machine takes 1");
    fit(&[], "x,y\n1,2\n").assert_refused("at least 2 rows");
    fit(&[], "y\n1\n2\n").assert_refused("needs an input and a target");
    fit(&[], "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n".repeat(3))
        .assert_refused("there are 17 inputs");
}

#[test]
fn json_holds_the_formula_its_code_and_alternatives() {
    let json = fit(&["--json", "--emit", "rust", "--name", "celsius"], CLEAN).json();
    assert_eq!(json["formula"], "5 * Volts - 1");
    assert_eq!(
        json["code"],
        "/// Valid for 0.5 <= volts <= 4.5\npub fn celsius(volts: f64) -> f64 {\n    5.0 * volts - 1.0\n}\n"
    );
    assert!(
        json["exact"] == true
            && json["rows"] == 6
            && json["target"] == "Temp (°C)"
            && json["stop"] == "finished"
    );
    assert!(json["alternatives"][0]["rms_error"].as_f64() > json["rms_error"].as_f64());
}

#[test]
fn single_precision_is_rechecked() {
    let code = "#include <math.h>\n\n// Valid for 0.5 <= Volts <= 4.5\nfloat f(float Volts)\n{\n    return 5.0f * Volts - 1.0f;\n}\n";
    assert_eq!(fit(&["--float"], CLEAN).answer(), code);
    assert!(
        fit(&["--float", "--class", "a.Probe"], CLEAN)
            .answer()
            .contains("public static float f(float Volts)")
    );

    // A float cannot tell these inputs apart.
    let offsets: String = (0..12).map(|step| format!("{},{}\n", 1_000_000_000 + step, 3 * step)).collect();
    assert_eq!(fit(&["--json"], &offsets).json()["exact"], true);
    fit(&["--float"], &offsets).assert_not_found("single precision raises the RMS error");
    fit(&["--float"], "1,1e60\n2,2e60\n3,3e60\n").assert_refused("beyond single precision");
}

#[test]
fn a_noisy_table_shows_alternatives_and_is_plotted() {
    let folder = Folder::default();
    let plot = folder.file("fit.svg", "");
    let ended =
        fit(&["--plot", &plot], include_str!("../../../examples/thermistor.csv").replace("Ohms", "<Ohms>"));
    assert!(ended.stderr.contains(" simpler ") && ended.stderr.contains(" chosen "), "{ended:?}");
    let svg = std::fs::read_to_string(plot).unwrap();
    assert!(
        svg.contains("Residuals") && svg.contains("&lt;Ohms&gt;") && svg.matches("<circle").count() == 2 * 25
    );
}

#[test]
fn the_papers_preset_prints_its_program() {
    let table: String =
        (0..40).map(|step| f64::from(step) / 7.0).map(|x| format!("{x},{}\n", x.cos())).collect();
    let json = fit(&["--preset", "paper", "--json"], table).json();
    assert_eq!(json["formula"], "cos(x)");
    assert!(json["program"].as_array().unwrap().last().unwrap().as_str().unwrap().ends_with("-> m3"));
}

const SPOILED: &str =
    "adc,C\n500,27.8\n550,31.7\n600,35.9\n650,39.8\n700,-127\n750,47.9\n800,51.9\n850,56.1\n";

#[test]
fn an_outlier_is_named_and_left_out_unless_it_is_kept() {
    let ended = fit(&[], SPOILED);
    assert!(
        ended.stderr.contains("on 7 of 8 rows") && ended.stderr.contains("row 5, adc = 700: -127 where"),
        "{ended:?}"
    );
    let json = fit(&["--json"], SPOILED).json();
    assert!(json["outliers"] == serde_json::json!([4]) && json["max_error"].as_f64() < Some(0.2), "{json}");
    assert!(json["proved"] == "everywhere" && json["inputs"][0]["max"] == 850.0, "{json}");
    assert_eq!(fit(&["--keep-outliers", "--json"], SPOILED).json()["outliers"], serde_json::json!([]));
}

#[test]
fn a_fit_that_explains_nothing_is_no_answer() {
    let mut random = exempla_tests::Random::new(1);
    let noise: String =
        (0..30).map(|x| format!("{x},{:.2}\n", super::uniform(&mut random, 6.0, 8.0))).collect();
    fit(&["--emit", "c"], noise).assert_not_found("better than a constant");
    assert_eq!(fit(&[], "1,7\n2,7\n3,7\n").answer(), "y = 7\n");
}

#[test]
fn error_bars_weight_the_rows() {
    let table = "x,y,yerr\n1,3.01,0.01\n2,4.99,0.01\n3,9,2\n4,9.01,0.01\n5,9,2\n6,12.99,0.01\n7,17,2\n";
    let json = fit(&["--json", "--form", "a * x + b"], table).json();
    assert!(json["noise"] == "given" && json["outliers"] == serde_json::json!([]), "{json}");
    let slope = &json["constants"][0];
    assert!(slope["name"] == "a" && (slope["value"].as_f64().unwrap() - 2.0).abs() < 0.01, "{json}");
}

#[test]
fn a_form_prints_its_constants() {
    let ended = fit(&["--form", "C = gain * ADC + zero"], SPOILED);
    assert!(ended.stderr.contains("\ngain = 0.080") && ended.stderr.contains(" ± 0.000"), "{ended:?}");
    fit(&["--form", "a * t"], SPOILED).assert_refused("the form uses no input (the inputs are: adc)");
    fit(&["--form", "a * sqrt(-x)"], SPOILED).assert_not_found("no constants were found");
    assert!(fit(&["--form", "a * b * x"], CLEAN).stderr.contains("cannot tell these constants apart"));
}

#[test]
fn any_listed_formula_can_be_emitted() {
    let table = include_str!("../../../examples/thermistor.csv");
    let other = fit(&["--json", "--emit", "c"], table).json()["alternatives"][1].clone();
    let code = fit(&["--emit", "c", "--pick", &other["number"].to_string()], table).answer();
    assert_eq!(other["code"], code);
    fit(&["--pick", "99"], CLEAN).assert_refused("the formulas are 1 to");
}

#[test]
fn an_idle_input_gets_no_term_of_rounding_errors() {
    let temperatures = [19.4, 18.5, 20.1, 21.2, 19.3, 20.1, 18.9, 20.7, 21.9];
    let row = |(load, temp)| format!("{load},{temp},{:.2}\n", 0.3 + 2.01 * f64::from(load));
    let table = String::from("Load,Temp,Out\n") + &(1..).zip(temperatures).map(row).collect::<String>();
    assert_eq!(fit(&[], table).answer(), "Out = 0.3 + 2.01 * Load\n");
}
