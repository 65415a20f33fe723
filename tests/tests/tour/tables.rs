//! Coordinates, matrices and lists of legs, as people save them.

use exempla_tests::exempla;
use serde_json::json;

use crate::solve;

const MATRIX: &str = ",A,B,C,D\nA,0,1.5,20,4\nB,1.5,0,2.25,30\nC,20,2.25,0,3\nD,4,30,3,0\n";
const LEGS: &str = "from,to,km\nA,B,1.5\nA,C,20\nA,D,4\nB,C,2.25\nB,D,30\nC,D,3\n";
/// Latitude and longitude. Read as a plane, they give another tour.
const PLACES: &str = "P,80.01,0.01\nQ,80.01,40.01\nR,70.01,20.01\nS,88.01,20.01\nT,79.01,20.01\n";

fn stops(text: &str, options: &[&str]) -> String {
    exempla(&[&["tour", "-", "--stops"], options].concat(), text).answer().replace('\n', "")
}

fn reading(text: &str, options: &[&str]) -> String {
    exempla(&[&["tour", "-"], options].concat(), text).stderr.lines().next().unwrap().to_owned()
}

#[test]
fn every_form_of_a_matrix_reads_alike() {
    let bare = "0,1.5,20,4\n1.5,0,2.25,30\n20,2.25,0,3\n4,30,3,0\n";
    let numbered = MATRIX.replace('A', "1").replace('B', "2").replace('C', "3").replace('D', "4");
    for text in [
        MATRIX.into(),
        format!("Distances in km\n\nStop{}", MATRIX.replace(',', ";").replace('.', ",")),
        MATRIX.replace(",0", ",-"),
        MATRIX.replace(",0", ","),
        MATRIX.replace(",0", ",9999"),
        MATRIX.replace(",20", ",inf").replace(",30", ","),
        MATRIX.replacen(",A,B,C,D", ",a,b,c,d", 1),
        MATRIX.split_once('\n').unwrap().1.into(),
        ",D,B,C,A\nA,4,1.5,20,0\nB,30,0,2.25,1.5\nC,3,2.25,0,20\nD,0,30,3,4\n".into(),
        "note,D,stop,B,C,A\nshut,4,A,1.5,20,0\n,30,B,0,2.25,1.5\nlate,3,C,2.25,0,20\n,0,D,30,3,4\n".into(),
        ",A,B,C,D\nA,0\nB,1.5,0\nC,20,2.25,0\nD,4,30,3,0\n".into(),
        ",P,Q,R,S\nP,,1.5,20,4\nQ,,,2.25,30\nR,,,,3\nS,,,,\n".into(),
        "0,1.5,20,4\n0,0,2.25,30\n0,0,0,3\n0,0,0,0\n".into(),
        format!("A,B,C,D\n{bare}"),
        format!("0,1,2,3\n{bare}"),
        format!("id{numbered}"),
        numbered,
        bare.replace(',', " "),
        bare.into(),
    ] {
        let answer = solve(&text, &[]);
        assert_eq!((&answer["length"], &answer["tour"]), (&json!(10.75), &json!([1, 2, 3, 4])), "{text}");
    }
    assert_eq!(stops(MATRIX, &["--start", "C"]), "CBAD");
}

#[test]
fn every_form_of_a_list_of_legs_reads_alike() {
    let rows = LEGS.split_once('\n').unwrap().1;
    let back: String =
        rows.lines().map(|row| format!("{},{},{}\n", &row[2..3], &row[..1], &row[4..])).collect();
    let numbered = rows.replace('A', "7").replace('B', "8").replace('C', "9").replace('D', "10");
    for text in [
        LEGS.into(),
        rows.into(),
        format!("Origin Stop,Destination Stop,Distance (km)\n{rows}{back}A,A,0\n"),
        format!("InputID,TargetID,Distance\n{numbered}"),
        format!("node1,node2,weight\n{numbered}"),
        LEGS.replace("A,C,20", "A,C,inf").replace("B,D,30\n", ""),
    ] {
        let answer = solve(&text, &[]);
        assert_eq!((&answer["length"], &answer["tour"]), (&json!(10.75), &json!([1, 2, 3, 4])), "{text}");
    }
    assert_eq!(solve(&numbered, &["--layout", "edges"])["names"], json!(["7", "8", "9", "10"]));
    let timed = "from,to,km,min\nA,B,1,5\nB,C,2,6\nC,A,3,7\n";
    exempla(&["tour", "-"], timed).assert_refused("each of `km`, `min` could be a leg's distance");
    assert_eq!(solve(timed, &["--columns", "min"])["length"], 18);
}

#[test]
fn one_way_distances_give_the_cheap_direction() {
    assert_eq!(stops(",A,B,C\nA,0,9,0.5\nB,1,0,9\nC,9,2,0\n", &[]), "ACB");
    let legs = "from,to,km\nA,B,9\nA,C,0.5\nC,B,2\nB,A,1\n";
    exempla(&["tour", "-"], legs)
        .assert_refused("line 3: the leg from `A` to `C` has no row for the way back");
    assert_eq!(stops(legs, &["--layout", "arcs"]), "ACB");
    assert_eq!(stops(legs, &["--layout", "edges", "--end", "C"]), "BAC");
    let run = exempla(&["tour", "-", "--layout", "arcs", "--start", "A", "--end", "C"], legs);
    assert!(run.code == Some(1) && run.stderr.contains("lacks the leg from `B` to `C`"), "{}", run.stderr);
}

#[test]
fn a_misspelt_city_is_named() {
    let run = exempla(&["tour", "-"], LEGS.replace("B,D", "B.,D"));
    assert!(
        run.code == Some(1) && run.stderr.contains("`B.` has legs to at most one city"),
        "{}",
        run.stderr
    );
}

#[test]
fn degrees_are_known_by_many_names_or_else_asked_about() {
    let tour =
        |header: &str, options: &[&str]| solve(&format!("{header}\n{PLACES}"), options)["length"].clone();
    let earth = tour("name,lat,lon", &[]);
    assert!((4000.0..5000.0).contains(&earth.as_f64().unwrap()), "{earth}");
    for header in [
        "name,decimalLatitude,decimalLongitude",
        "name,DECIMALLATITUDE,DECIMALLONGITUDE",
        "name,GPSLAT,GPSLNG",
        "stop_name,stop_lat,stop_lon",
        "Ort,Breitengrad,Längengrad",
        "name,y (deg),x (deg)",
    ] {
        assert_eq!(tour(header, &[]), earth, "{header}");
    }
    for (header, message) in
        [("", "may be degrees"), ("name,north,east", "may be degrees"), ("name,lat,lgt", "only one of")]
    {
        exempla(&["tour", "-"], format!("{header}\n{PLACES}")).assert_refused(message);
        assert_eq!(tour(header, &["--layout", "earth"]), earth);
        assert!(tour(header, &["--layout", "plane"]).as_f64().unwrap() < 200.0);
    }
    assert_eq!(tour("name,y,x", &["--layout", "earth"]), earth);
    assert_eq!(tour("name,a,b", &["--layout", "earth", "--columns", "a,b"]), earth);
}

#[test]
fn one_line_says_what_was_read() {
    assert_eq!(
        reading("zone,name,lat,lon,load\nN,P,1,2,5\nS,Q,3,4,6\n", &["--json"]),
        "read 2 rows from standard input: latitude `lat`, longitude `lon`, names `name`; great circles in km; \
         skipped `zone` (text), `load`"
    );
    assert!(
        reading("a,b,c\n5,2,3\n9,5,6\n", &["--columns", "c,b", "--names", "a"])
            .ends_with("x `c`, y `b`, names `a`; straight lines")
    );
    assert!(reading(MATRIX, &[]).ends_with("a matrix of distances between 4 cities, the same both ways"));
    assert!(
        reading(&LEGS.replace("A,C,20\n", ""), &[])
            .ends_with("distances `km`, the same both ways, with 1 leg ruled out")
    );
    assert!(reading(&crate::tsplib("ATT", &["0 0"]), &[]).ends_with("TSPLIB ATT, in whole numbers"));
}

#[test]
fn doubts_are_refused_with_their_place() {
    for (text, message) in [
        (format!("city,lat,lon\nO,n/a,n/a\n{PLACES}"), "line 2: column `lat`"),
        ("city,lat,lon\nP,60.2,5.3\nO,59°54'N,10°45'E\nQ,63°25'N,10°23'E\n".into(), "line 3: column `lat`"),
        (MATRIX.replacen("B,1.5,", "B,,", 1), "line 3: column `A`: the cell is blank, but the way back"),
        (MATRIX.replacen(",30", ",n/a", 1), "line 3: column `D`: `n/a` is not a number"),
        (MATRIX.replace(",30", ",-1"), "line 3: column `D`: `-1` is not a distance"),
        (MATRIX.replace(",30", ",0"), "line 3: column `D`: 0 may mean that there is no such leg"),
        (MATRIX.replace(",30", ",1e12"), "the distance from `B` to `D` dwarfs the others"),
        (MATRIX.replacen(",A,B,C,D", ",B,A,C,E", 1), "line 5: no column is headed `D`"),
        (MATRIX.replace("D,4,30,3,0\n", ""), "this has 3 rows and 5 columns"),
        (format!("{LEGS}A,B,2\n"), "line 8: the leg from `A` to `B` has the distance 1.5 further up"),
        (LEGS.replace("B,D", "b,D"), "line 6: column `from`: `b` differs from `B` only in case"),
        (LEGS.replace("B,D,30", "B,D,"), "line 6: column `km`: the cell is blank"),
    ] {
        exempla(&["tour", "-"], text).assert_refused(message);
    }
    assert_eq!(solve(&MATRIX.replace(",30", ",0"), &["--layout", "matrix"])["length"], 10.75);
}
