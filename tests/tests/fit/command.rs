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
        assert_eq!(fit(&["--target", name], CLEAN).answer(), "Volts = 0.2 * (1 + Temp_C)\n");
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
    fit(&["--operators", "+ tan"], CLEAN).assert_refused("`tan` is not one of");
    fit(&["--memory", "4K"], CLEAN).assert_refused("not enough memory");
    fit(&["--preset", "paper"], "1,2,3\n4,5,6\n").assert_refused("the paper's machine takes 1");
    fit(&[], "x,y\n1,2\n").assert_refused("at least 2 rows");
    fit(&[], "y\n1\n2\n").assert_refused("needs an input and a target");
    fit(&[], "1,2,3,4,5,6,7,8,9,10\n".repeat(3)).assert_refused("there are 9 inputs");
}

#[test]
fn json_holds_the_formula_its_code_and_alternatives() {
    let json = fit(&["--json", "--emit", "rust", "--name", "celsius"], CLEAN).json();
    assert_eq!(json["formula"], "5 * Volts - 1");
    assert_eq!(json["code"], "pub fn celsius(volts: f64) -> f64 {\n    5.0 * volts - 1.0\n}\n");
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
    let code = "#include <math.h>\n\nfloat f(float Volts)\n{\n    return 5.0f * Volts - 1.0f;\n}\n";
    assert_eq!(fit(&["--float"], CLEAN).answer(), code);
    assert!(
        fit(&["--float", "--class", "a.Probe"], CLEAN)
            .answer()
            .contains("public static float f(float Volts)")
    );

    // A float cannot tell these inputs apart.
    let offsets: String = (0..12).map(|step| format!("{},{}\n", 1_000_000_000 + step, 3 * step)).collect();
    let [double, single] =
        [&["--json"][..], &["--json", "--float"]].map(|options| fit(options, &offsets).json());
    assert!(
        double["rms_error"].as_f64() < Some(1e-3) && single["rms_error"].as_f64() > Some(1.0),
        "{single}"
    );
    assert_eq!(single["exact"], false);
    fit(&["--float"], "1,1e60\n2,2e60\n3,3e60\n").assert_refused("beyond single precision");
}

#[test]
fn a_noisy_table_shows_alternatives_and_is_plotted() {
    let folder = Folder::default();
    let plot = folder.file("fit.svg", "");
    let ended =
        fit(&["--plot", &plot], include_str!("../../../examples/thermistor.csv").replace("Ohms", "<Ohms>"));
    assert!(ended.stderr.contains("\nsimpler") && ended.stderr.contains("\nchosen"), "{ended:?}");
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
