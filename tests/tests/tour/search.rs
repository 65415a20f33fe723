use exempla_tests::{Folder, exempla};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::{solve, tsplib};

fn scattered(count: usize) -> String {
    let mut random = Xoshiro128PlusPlus::seed_from_u64(7);
    let points: Vec<_> =
        (0..count).map(|_| format!("{} {}", random.next_u32() >> 12, random.next_u32() >> 12)).collect();
    tsplib("EUC_2D", &points.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn threads_do_not_change_the_answer() {
    let cities = scattered(600);
    let answers = ["1", "2", "5"].map(|threads| {
        let answer = solve(&cities, &["--budget", "100M", "--threads", threads]);
        ["tour", "work", "stop"].map(|key| answer[key].clone())
    });
    assert!(answers[0][2] == "budget" && answers.iter().all(|answer| *answer == answers[0]));
}

#[test]
fn the_budget_holds_within_a_generation_for_any_number_of_threads() {
    let cities = scattered(20_000);
    // They end among the neighbour lists, in the first tour, and in a later one.
    for budget in [10_000_000, 40_000_000, 200_000_000] {
        let answers = ["1", "3"].map(|threads| {
            let answer = solve(&cities, &["--budget", &budget.to_string(), "--threads", threads]);
            ["tour", "work"].map(|key| answer[key].clone())
        });
        let work = answers[0][1].as_u64().unwrap();
        assert!(
            answers[0] == answers[1] && (budget..budget + 6_000_000).contains(&work),
            "{work} for {budget}"
        );
    }
}

#[test]
fn a_tour_may_start_end_or_stay_open_as_asked() {
    let line = "name,x,y\nMill,1,0\nQuay,7,0\nInn,0,0\nFord,3,0\n";
    for (options, stops, length) in [
        ("--open", "Quay Ford Mill Inn", 7.0),
        ("--open --start mill", "Mill Inn Ford Quay", 8.0),
        ("--end 1", "Quay Ford Inn Mill", 8.0),
        ("--start Mill --end Ford", "Mill Inn Quay Ford", 12.0),
    ] {
        let options: Vec<_> = options.split(' ').collect();
        let answer = solve(line, &options);
        assert!(answer["length"] == length && answer["round_trip"] == false, "{answer}");
        let printed = exempla(&[&["tour", "-", "--stops"], &options[..]].concat(), line).answer();
        assert_eq!(printed, stops.replace(' ', "\n") + "\n");
    }
    for options in
        [&["--start", "Ford"][..], &["--start", "Ford", "--end", "4"], &["--start", "4", "--preset", "plain"]]
    {
        let answer = solve(line, options);
        assert!(
            answer["tour"][0] == 4 && answer["length"] == 14.0 && answer["round_trip"] == true,
            "{answer}"
        );
    }
    exempla(&["tour", "-", "--end", "Pier"], line).assert_refused("--end: there is no city `Pier`");
    exempla(&["tour", "-", "--end", "inn"], line.replace("Mill", "Inn"))
        .assert_refused("cities 1 and 3 are both");
    exempla(&["tour", "-", "--open", "--preset", "paper"], line).assert_refused("only round trips");
}

#[test]
fn every_preset_stops_by_itself_at_the_optimum_of_a_small_problem() {
    let cities = scattered(7);
    let answers = ["exchange", "resample", "plain", "blind", "paper"].map(|preset| {
        let answer = solve(&cities, &["--preset", preset, "--budget", "100G"]);
        ["tour", "stop"].map(|key| answer[key].clone())
    });
    assert!(answers[0][1] == "finished" && answers.iter().all(|answer| *answer == answers[0]), "{answers:?}");
}

#[test]
fn without_local_improvement_em_beats_sampling_alone() {
    let cities = scattered(20);
    let length = |options: &[&str]| {
        solve(&cities, &[options, &["--budget", "300M"]].concat())["length"].as_f64().unwrap()
    };
    let best = length(&[]);
    assert_eq!(length(&["--preset", "plain"]), best);
    assert!(length(&["--preset", "blind"]) < 1.05 * best);
    assert!(length(&["--preset", "blind", "--em", "off"]) > 1.2 * best);
}

#[test]
fn ten_thousand_cities_need_little_memory_and_no_time_still_gives_a_tour() {
    let cities = scattered(10_000);
    let answer = solve(&cities, &["--memory", "8M", "--timeout", "0"]);
    let mut tour: Vec<_> =
        answer["tour"].as_array().unwrap().iter().map(|city| city.as_u64().unwrap()).collect();
    tour.sort_unstable();
    assert!(tour.into_iter().eq(1..=10_000) && answer["stop"] == "timeout");
    exempla(&["tour", "-", "--memory", "1M"], &cities).assert_refused("not enough memory");
    exempla(&["tour", "-", "--preset", "paper"], &cities).assert_refused("this method takes 1 to 1000");
}

#[test]
fn the_papers_figures_are_tabulated_and_drawn() {
    let folder = Folder::default();
    let plots = folder.path().join("figures");
    let text =
        exempla(&["reproduce", "-", "--width", "64", "--plots", plots.to_str().unwrap()], scattered(12))
            .answer();
    for (number, label) in [(3, "5-gram"), (4, "width 4")] {
        let row = text.lines().find(|line| line.starts_with(label)).unwrap();
        assert_eq!(row[label.len()..].split_whitespace().count(), 21);
        assert!(std::fs::read_to_string(plots.join(format!("figure-{number}.svg"))).unwrap().contains(label));
    }
}
