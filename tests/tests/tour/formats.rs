use exempla_tests::{Folder, exempla};
use serde_json::json;

use crate::{solve, tsplib};

const RECTANGLE: [&str; 4] = ["0 0", "30 40", "30 0", "0 40"];
const ONE_WAY: &str = "0 9 9 1  2 0 9 9  9 3 0 9  9 9 4 0";

#[test]
fn the_answer_is_a_tour_file() {
    assert_eq!(
        exempla(&["tour", "-"], tsplib("EUC_2D", &RECTANGLE)).answer(),
        "NAME : test.tour\nCOMMENT : Length = 140\nTYPE : TOUR\nDIMENSION : 4\nTOUR_SECTION\n1\n3\n2\n4\n-1\nEOF\n"
    );
}

#[test]
fn every_metric_gives_its_length() {
    for (kind, from, to, distance) in [
        ("EUC_2D", "0 0", "10 3", 10),
        ("CEIL_2D", "0 0", "10 3", 11),
        ("ATT", "0 0", "10 3", 4),
        ("MAN_2D", "0 0", "10 -3", 13),
        ("MAX_2D", "0 0", "10 -30", 30),
        ("EUC_3D", "0 0 0", "2 3 6", 7),
        ("MAN_3D", "0 0 0", "2 3 6", 11),
        ("MAX_3D", "0 0 0", "2 3 6", 6),
        // Fifty minutes of arc on each side of the equator: degrees are truncated, not rounded.
        ("GEO", "-0.50 10", "0.50 10", 186),
        ("GEOM", "-0.50 10", "0.50 10", 111_324),
    ] {
        assert_eq!(solve(&tsplib(kind, &[from, to]), &[])["length"], 2 * distance, "{kind}");
    }
}

#[test]
fn every_layout_of_a_matrix_reads_alike() {
    let (upper, lower) = ("1 20 4 2 30 3", "1 20 2 4 30 3");
    let (upper_diagonal, lower_diagonal) = ("0 1 20 4 0 2 30 0 3 0", "0 1 0 20 2 0 4 30 3 0");
    for (format, weights) in [
        ("FULL_MATRIX", "9999 1 20 4\n1 9999 2 30\n20 2 9999 3\n4 30 3 9999"),
        ("UPPER_ROW", upper),
        ("LOWER_COL", upper),
        ("LOWER_ROW", lower),
        ("UPPER_COL", lower),
        ("UPPER_DIAG_ROW", upper_diagonal),
        ("LOWER_DIAG_COL", upper_diagonal),
        ("LOWER_DIAG_ROW", lower_diagonal),
        ("UPPER_DIAG_COL", lower_diagonal),
    ] {
        let answer = solve(&matrix(format, weights), &[]);
        assert_eq!((&answer["length"], &answer["tour"]), (&json!(10), &json!([1, 2, 3, 4])), "{format}");
    }
}

#[test]
fn a_matrix_may_have_decimals_or_depend_on_the_direction() {
    assert_eq!(solve(&matrix("UPPER_ROW", "1.5 20 4 2.25 30 3"), &[])["length"], 10.75);
    let one_way = format!("TYPE: ATSP\n{}", matrix("FULL_MATRIX", ONE_WAY));
    let answer = solve(&one_way, &[]);
    assert_eq!((&answer["length"], &answer["tour"]), (&json!(10), &json!([1, 4, 3, 2])));
    assert_eq!(solve(&format!("{one_way}FIXED_EDGES_SECTION\n1 2\n-1\n"), &[])["tour"], json!([1, 2, 4, 3]));
    exempla(&["tour", "-", "--preset", "plain"], one_way)
        .assert_refused("the same distances in both directions");
}

#[test]
fn rounding_that_would_choose_the_tour_is_refused_or_turned_off() {
    let tiny = ["0 0", "0.003 0.004", "0.003 0", "0 0.004"];
    for (kind, length) in [("EUC_2D", 0.014), ("CEIL_2D", 0.014), ("MAN_2D", 0.014), ("GEO", 2.5975)] {
        let text = tsplib(kind, &tiny);
        exempla(&["tour", "-"], &text).assert_refused("line 4: ");
        let answer = solve(&text, &["--rounding", "off"]);
        assert!((answer["length"].as_f64().unwrap() / length - 1.0).abs() < 1e-4, "{answer}");
        assert_eq!(answer["tour"], json!([1, 3, 2, 4]));
    }
    assert_eq!(solve(&tsplib("EUC_2D", &tiny), &["--rounding", "on"])["length"], 0);
}

fn matrix(format: &str, weights: &str) -> String {
    format!(
        "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {format} \nEDGE_WEIGHT_SECTION\n{weights}\n"
    )
}

#[test]
fn quirks_and_saved_forms_read_alike() {
    let clean = tsplib("EUC_2D", &RECTANGLE);
    for text in [
        clean.to_lowercase(),
        format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n")),
        clean.replace(": ", " :").replace("EOF\n", ""),
        clean.replace(": ", "\t").replace("EOF", "-1\nEOF\nnotes"),
        clean.replace("TYPE: TSP", "A title\nCOMMENT: a\nCOMMENT : b\nTYPE: TSP (a remark)"),
        clean.replace("DIMENSION: 4\n", "").replace("30", "3.00000e+01"),
        clean.replace("1 0 0\n2 30 40", "  2 30 40\n  1 0 0").replace("SECTION", "SECTION :"),
        "x,y\n0,0\n30,40\n30,0\n0,40\n".into(),
        "Stops\n\nStop;Y (m);X (m);Load\nA;0;0;1\nB;40,0;30;2\nC;0;30;3\nD;40;0;9\n".into(),
        "1 0 0\n2 30 40\n3 30 0\n4 0 40\n".into(),
        "a,0,0\nb,30,40\nc,30,0\nd,0,40\n".into(),
    ] {
        let answer = solve(&text, &[]);
        assert_eq!(
            (answer["length"].as_f64(), &answer["tour"]),
            (Some(140.0), &json!([1, 3, 2, 4])),
            "{text:?}"
        );
    }
    assert_eq!(solve(&clean.replace("4 0 40", "0 0 40"), &[])["tour"], json!([0, 1, 3, 2]));
}

#[test]
fn tables_keep_fractions_names_and_the_earths_curve() {
    let tiny = solve("x,y\n0,0\n0.003,0.004\n0.003,0\n0,0.004\n", &[]);
    assert_eq!((&tiny["length"], &tiny["tour"]), (&json!(0.014), &json!([1, 3, 2, 4])));
    let across = solve("Place,Lng,Lat\nwest,179.5,0\neast,-179.5,0\n", &[]);
    assert!((across["length"].as_f64().unwrap() - 2.0 * 111.195).abs() < 0.001);
    assert_eq!(across["names"], json!(["west", "east"]));
    assert_eq!(solve("x,y\n5,5\n5,5\n5,5\n5,5\n5,5\n", &[])["tour"], json!([1, 2, 3, 4, 5]));
}

#[test]
fn fixed_edges_are_kept() {
    let with =
        |edges| tsplib("EUC_2D", &RECTANGLE).replace("EOF", &format!("FIXED_EDGES_SECTION\n{edges}\n-1"));
    assert_eq!(solve(&with("1 2"), &[])["length"], 160);
    assert_eq!(exempla(&["tour", "-"], with("1 2\n1 3\n1 4")).code, Some(1));
}

#[test]
fn faults_are_named() {
    let clean = tsplib("EUC_2D", &RECTANGLE);
    for (text, message) in [
        (clean.replace(": TSP", ": CVRP"), "line 2: TYPE is `CVRP`"),
        (clean.replace("EUC_2D", "XRAY1"), "line 4: EDGE_WEIGHT_TYPE is `XRAY1`"),
        (clean.replace(": 4", ": 5"), "line 5: DIMENSION is 5, but this section has 4 cities"),
        (clean.replace(": 4", ": 3"), "line 9: the city's number is `4`, not a whole number from 1 to 3"),
        (clean.replace(": 4", ": 99999999999"), "line 3: DIMENSION is `99999999999`"),
        (clean.replace("3 30 0", "2 30 0"), "line 8: city 2 is given twice"),
        (clean.replace("3 30 0", "3 30"), "line 8: expected a city's number and 2 coordinates"),
        (clean.replace("3 30 0", "3 NaN 0"), "line 8: `NaN` is not a number"),
        (clean.replace("3 30 0", "3 1e99 0"), "city 3 has a coordinate beyond the limit"),
        (clean.replace("EDGE_WEIGHT_TYPE: EUC_2D\n", ""), "there is no EDGE_WEIGHT_TYPE"),
        (matrix("UPPER_ROW", "1 2 3"), "4 cities in UPPER_ROW need 6 distances, but there are 3"),
        (matrix("UPPER_ROW", "1 2 3\n4 -5.5 6"), "line 6: a distance is `-5.5`"),
        (
            format!("TYPE: TSP\n{}", matrix("FULL_MATRIX", ONE_WAY)),
            "line 1: the distance from city 1 to city 2 differs",
        ),
        ("x,y\n1,2\n3,\n5,6\n".into(), "line 3: column `y`: the cell is blank"),
        ("lat,lon\n1,2\n95,4\n".into(), "line 3: column `lat`: 95 is not from -90 to 90"),
        ("a,b,c\n5,2,3\n9,5,6\n".into(), "cannot tell the coordinates among 3 columns"),
        (String::new(), "there is no row of numbers"),
    ] {
        exempla(&["tour", "-"], text).assert_refused(message);
    }
}

#[test]
fn a_plot_shows_the_tour_and_keeps_names_as_text() {
    let folder = Folder::default();
    let path = folder.file("tour.svg", "old");
    exempla(&["tour", "-", "--plot", &path], matrix("UPPER_ROW", "1 2 3 4 5 6"))
        .assert_refused("needs coordinates");
    solve(&tsplib("EUC_2D", &RECTANGLE).replace("test", "<b>"), &["--plot", &path]);
    let svg = std::fs::read_to_string(path).unwrap();
    assert!(svg.contains("&lt;b&gt;: 4 cities, length 140"));
    assert_eq!(svg.matches("<circle").count(), 4);
}

#[test]
fn a_plot_names_the_stops_and_crosses_the_date_line() {
    let folder = Folder::default();
    let path = folder.file("tour.svg", "");
    solve("name,lat,lon\n<a>&,-18,178\nb,-14,-172\nc,-21,-175\nd,-37,175\n", &["--plot", &path]);
    let svg = std::fs::read_to_string(path).unwrap();
    let lines: Vec<_> = svg.lines().collect();
    assert!(["&lt;a&gt;&amp;", "b", "c", "d"].iter().all(|name| lines.contains(name)));
    let ticks: Vec<f64> = lines.iter().filter_map(|line| line.parse().ok()).collect();
    let is_near = |tick: &f64| (-40.0..=-10.0).contains(tick) || (160.0..=180.0).contains(&tick.abs());
    assert!(ticks.contains(&175.0) && ticks.contains(&-175.0) && ticks.iter().all(is_near), "{ticks:?}");
}
