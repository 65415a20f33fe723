use rand_core::SeedableRng;

use super::atlas::NEIGHBOURS;
use super::*;
use crate::arena::{Arena, Block};
use crate::resume::{Resumable, Status};

fn random_points(count: usize, side: u32, seed: u64) -> Vec<Point> {
    let mut random = Random::seed_from_u64(seed);
    (0..count).map(|_| [below(&mut random, side).into(), below(&mut random, side).into(), 0.0]).collect()
}

/// Runs `use_it` on a search in dirty memory, and checks the tour that it leaves.
fn search(cities: Cities, options: Options, spare: usize, use_it: impl FnOnce(&mut Search)) -> Vec<City> {
    let bytes = Atlas::bytes_for(cities.count()) + Search::bytes_for(cities.count()).start() + spare;
    let mut memory = vec![Block([0xA5; 64]); bytes.div_ceil(64)];
    let mut arena = Arena::new(&mut memory);
    let mut search = Search::new(Atlas::new(cities, &mut arena).unwrap(), options, &mut arena).unwrap();
    use_it(&mut search);
    let tour: Vec<_> = search.tour().collect();
    let mut sorted = tour.clone();
    sorted.sort_unstable();
    assert!(sorted.into_iter().eq(0..cities.count() as City));
    assert_eq!(search.length(), cities.length(&tour));
    tour
}

fn shortest(cities: Cities, options: Options) -> Length {
    cities.length(&search(cities, options, 1 << 20, |search| {
        assert_eq!(search.step(u64::MAX), Status::Finished)
    }))
}

/// Held and Karp's dynamic programme.
fn optimum(cities: Cities) -> Length {
    let others = cities.count() - 1;
    let distance = |a: usize, b: usize| cities.distance(a as City, b as City);
    let mut paths = vec![vec![Length::MAX / 2; others]; 1 << others];
    for set in 1..1usize << others {
        for end in (0..others).filter(|end| set >> end & 1 == 1) {
            let rest = set ^ 1 << end;
            let onward = (0..others).map(|before| paths[rest][before] + distance(before, end)).min();
            paths[set][end] = if rest == 0 { distance(others, end) } else { onward.unwrap() };
        }
    }
    (0..others).map(|end| paths[(1 << others) - 1][end] + distance(end, others)).min().unwrap_or(0)
}

#[test]
fn small_problems_are_solved_exactly() {
    for seed in 0..130 {
        let count = 1 + seed as usize % 13;
        let points = random_points(count, if seed % 2 == 0 { 1000 } else { 4 }, seed);
        for metric in [Metric::Ceiling, Metric::Manhattan, Metric::PseudoEuclidean] {
            let cities = Cities::Points(metric, &points);
            assert_eq!(shortest(cities, Options::default()), optimum(cities), "{seed} {metric:?}");
        }
        let noise = random_points(count * count, 100, seed);
        let weight = |cell: usize| noise[cell.min(cell % count * count + cell / count)][0] as i32 - 20;
        let matrix: Vec<_> = (0..count * count).map(weight).collect();
        let cities = Cities::Matrix(count, &matrix);
        assert_eq!(shortest(cities, Options::default()), optimum(cities), "{seed}");
    }
}

#[test]
fn a_lattice_and_a_line_get_their_known_optima() {
    let lattice: Vec<_> =
        (0..900).map(|at| [f64::from(at % 30) * 10.0, f64::from(at / 30) * 10.0, 0.0]).collect();
    let line: Vec<_> = (0..500).map(|at| [0.0, 0.0, f64::from(at * 7 % 500)]).collect();
    assert_eq!(shortest(Cities::Points(Metric::Euclidean, &lattice), Options::default()), 9000);
    assert_eq!(shortest(Cities::Points(Metric::Euclidean, &line), Options::default()), 998);
}

#[test]
fn every_design_agrees_on_a_middling_problem() {
    let points = random_points(45, 10_000, 3);
    let cities = Cities::Points(Metric::Euclidean, &points);
    let lengths = (0..8).map(|bits| {
        let learning = Learning { drawing: bits & 1 != 0, choosing: bits & 2 != 0 };
        shortest(cities, Options { exchange: bits & 4 != 0, learning, seed: 0 })
    });
    assert_eq!(lengths.collect::<std::collections::BTreeSet<_>>().len(), 1);
}

#[test]
fn slices_and_the_order_of_jobs_change_nothing() {
    let points = random_points(450, 100_000, 4);
    let run = |drive: &dyn Fn(&mut Search)| {
        let mut work = 0;
        let tour =
            search(Cities::Points(Metric::Euclidean, &points), Options::default(), 1 << 20, |search| {
                drive(search);
                work = search.work();
            });
        (tour, work)
    };
    let whole = run(&|search| _ = search.step(60_000_000));
    assert_eq!(whole, run(&|search| (0..6000).for_each(|_| _ = search.step(10_000))));
    let backwards = |search: &mut Search| {
        while search.work() < whole.1 {
            let (worker, jobs) = search.batch();
            jobs.collect::<Vec<_>>().into_iter().rev().for_each(|job| worker.run(job, || false));
            search.merge();
        }
    };
    assert_eq!(whole, run(&backwards));
}

#[test]
fn the_least_memory_and_interrupted_jobs_still_give_a_tour() {
    let points = random_points(4500, 1_000_000, 5);
    let cities = Cities::Points(Metric::Euclidean, &points);
    let rushed = search(cities, Options::default(), 0, |search| {
        let (worker, jobs) = search.batch();
        jobs.take(1).for_each(|job| worker.run(job, || true));
        search.merge();
    });
    let patient = search(cities, Options::default(), 0, |search| _ = search.step(400_000_000));
    // Optimal tours of this many uniform points are about 0.72 sqrt(n area) long.
    assert!((cities.length(&patient) as f64) < 0.735 * 4500f64.sqrt() * 1e6);
    assert!(cities.length(&patient) < cities.length(&rushed));
}

#[test]
fn memory_grows_linearly() {
    let bytes = |count| Atlas::bytes_for(count) + Search::bytes_for(count).start();
    assert!(bytes(100_000) < 10 * bytes(10_000) && bytes(10_000) < 8 << 20);
}

#[test]
fn neighbour_lists_start_with_the_truly_nearest() {
    let points = random_points(700, 1 << 20, 6);
    let mut memory = vec![Block::ZERO; Atlas::bytes_for(700).div_ceil(64)];
    let atlas = Atlas::new(Cities::Points(Metric::Euclidean, &points), &mut Arena::new(&mut memory)).unwrap();
    for city in 0..700 {
        let mut all: Vec<_> =
            (0..700).filter(|&other| other != city).map(|other| atlas.distance(city, other)).collect();
        all.sort_unstable();
        let listed: Vec<_> = atlas.neighbours(city).iter().map(|near| near.distance).collect();
        assert_eq!(listed[..NEIGHBOURS - 3], all[..NEIGHBOURS - 3]);
    }
}

#[test]
fn metrics_round_as_tsplib_does() {
    let distance = |metric: Metric| metric.distance(&[0.0, 0.0, 0.0], &[10.0, -4.4, 0.0]);
    let metrics =
        [Metric::Euclidean, Metric::Ceiling, Metric::PseudoEuclidean, Metric::Manhattan, Metric::Maximum];
    assert_eq!(metrics.map(distance), [11, 11, 4, 14, 10]);
    let quarter = [on_sphere(0.0, 1.0), on_sphere(core::f64::consts::FRAC_PI_2, 2.0)];
    assert_eq!(Metric::Sphere { radius: 1000.0 }.distance(&quarter[0], &quarter[1]), 1571);
}

#[test]
fn malformed_problems_are_refused() {
    assert_eq!(
        Cities::Points(Metric::Euclidean, &[[0.0; 3], [f64::NAN; 3]]).check(),
        Err(Error::Coordinate(1))
    );
    assert_eq!(Cities::Matrix(2, &[0, 1, 2, 0]).check(), Err(Error::Asymmetric(0, 1)));
    assert_eq!(Cities::Matrix(2, &[0]).check(), Err(Error::Shape));
    assert_eq!(Cities::Matrix(0, &[]).check(), Err(Error::Count { count: 0, limit: MAX_CITIES }));
}
