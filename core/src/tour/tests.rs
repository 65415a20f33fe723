use rand_core::SeedableRng;

use super::instance::NEIGHBOURS;
use super::*;
use crate::arena::{Arena, Block};
use crate::resume::{Resumable, Status};

fn random_points(count: usize, side: u32, seed: u64) -> Vec<Point> {
    let mut random = Random::seed_from_u64(seed);
    (0..count).map(|_| [below(&mut random, side).into(), below(&mut random, side).into(), 0.0]).collect()
}

/// Runs `use_it` on a search in dirty memory, and checks the tour that it leaves.
fn travel(
    cities: Cities,
    route: Route,
    options: Options,
    spare: usize,
    use_it: impl FnOnce(&mut Search),
) -> Vec<City> {
    let count = Instance::count_for(cities, route).unwrap();
    let bytes = Instance::bytes_for(count) + Search::bytes_for(count).start() + spare;
    let mut memory = vec![Block([0xA5; 64]); bytes.div_ceil(64)];
    let mut arena = Arena::new(&mut memory);
    let instance = Instance::new(cities, route, &mut arena, &|_| false).unwrap();
    let mut search = Search::new(instance, options, &mut arena).unwrap();
    use_it(&mut search);
    let mut tour = vec![0; cities.count()];
    search.write_tour(&mut tour);
    let mut sorted = tour.clone();
    sorted.sort_unstable();
    assert!(sorted.into_iter().eq(0..cities.count() as City));
    let [start, end] = ends(route);
    assert!(start.is_none_or(|city| tour[0] == city) && end.is_none_or(|city| tour.last() == Some(&city)));
    if route == Route::default() || search.status() == Status::Finished {
        assert_eq!(search.length(), route.length(cities, &tour), "{route:?} {cities:?}");
    }
    tour
}

fn ends(route: Route) -> [Option<City>; 2] {
    match route {
        Route::RoundTrip { start } => [Some(start), None],
        Route::Path { start, end } => [start, end],
    }
}

/// One route of each kind.
fn routes(count: usize, seed: u64) -> [Route; 5] {
    let [start, end] = [seed / 3, seed / 7].map(|city| Some((city % count as u64) as City));
    [(start, None, false), (None, None, true), (start, None, true), (None, end, true), (start, end, true)]
        .map(|(start, end, is_open)| Route::new(start, end, is_open))
}

fn search(cities: Cities, options: Options, spare: usize, use_it: impl FnOnce(&mut Search)) -> Vec<City> {
    travel(cities, Route::default(), options, spare, use_it)
}

fn solve(cities: Cities, route: Route) -> Vec<City> {
    travel(cities, route, Options::default(), 1 << 20, |search| {
        assert_eq!(search.step(u64::MAX), Status::Finished)
    })
}

fn shortest(cities: Cities, options: Options) -> Length {
    cities.length(&search(cities, options, 1 << 20, |search| {
        assert_eq!(search.step(u64::MAX), Status::Finished)
    }))
}

/// Held and Karp's dynamic programme.
fn optimum(cities: Cities, route: Route) -> Length {
    let count = cities.count();
    let [start, end] = ends(route);
    let distance = |a: usize, b: usize| if a == b { 0 } else { cities.distance(a as City, b as City) };
    let allows = |wanted: Option<City>, city: usize| wanted.is_none_or(|wanted| wanted as usize == city);
    let mut paths = vec![vec![Length::MAX / 2; count]; 1 << count];
    for set in 1..1usize << count {
        for last in (0..count).filter(|last| set >> last & 1 == 1) {
            let rest = set ^ 1 << last;
            let onward = (0..count).map(|before| paths[rest][before] + distance(before, last)).min();
            paths[set][last] = if rest == 0 && allows(start, last) { 0 } else { onward.unwrap() };
        }
    }
    let home = |last| if let Route::RoundTrip { start } = route { distance(last, start as usize) } else { 0 };
    let lasts = (0..count).filter(|&last| allows(end, last));
    lasts.map(|last| paths[(1 << count) - 1][last] + home(last)).min().unwrap()
}

#[test]
fn small_problems_are_solved_exactly_on_every_route() {
    for seed in 0..120 {
        let count = 1 + seed as usize % 12;
        let points = random_points(count, if seed / 12 % 2 == 0 { 1000 } else { 4 }, seed);
        let noise = random_points(count * count, 100, seed);
        let weight = |cell: usize| noise[cell.min(cell % count * count + cell / count)][0] as i32 - 20;
        let symmetric: Vec<_> = (0..count * count).map(weight).collect();
        let one_way: Vec<_> = noise.iter().map(|cell| cell[0] as i32 - 20).collect();
        let sparse: Vec<_> =
            noise.iter().map(|cell| if cell[1] < 30.0 { f64::INFINITY } else { cell[0] / 7.0 }).collect();
        let problems = [
            Cities::Points(Metric::Ceiling, &points),
            Cities::Points(Metric::Manhattan, &points),
            Cities::Points(Metric::PseudoEuclidean, &points),
            Cities::Matrix(count, &symmetric),
            Cities::Matrix(count, &one_way),
            Cities::Reals(Reals::new(count, &sparse).unwrap()),
        ];
        for (cities, route) in
            problems.into_iter().flat_map(|it| routes(count, seed).map(|route| (it, route)))
        {
            let found = route.length(cities, &solve(cities, route));
            assert_eq!(found, optimum(cities, route), "{seed} {route:?} {cities:?}");
        }
    }
}

#[test]
fn one_way_distances_with_a_known_optimum_get_it() {
    // A toll for arriving, which is paid back on leaving, changes no round trip's length.
    let points = random_points(150, 10_000, 8);
    let tolls = random_points(150, 300, 9);
    let plain = Cities::Points(Metric::Euclidean, &points);
    let tolled = |a: usize, b: usize| plain.distance(a as City, b as City) as f64 + tolls[b][0] - tolls[a][0];
    let matrix: Vec<_> = (0..150 * 150).map(|cell| tolled(cell / 150, cell % 150) as i32).collect();
    assert_eq!(
        shortest(Cities::Matrix(150, &matrix), Options::default()),
        shortest(plain, Options::default())
    );
}

#[test]
fn paths_through_a_lattice_get_their_known_optima() {
    let lattice: Vec<_> =
        (0..625).map(|at| [f64::from(at % 25) * 10.0, f64::from(at / 25) * 10.0, 0.0]).collect();
    let cities = Cities::Points(Metric::Euclidean, &lattice);
    for (start, end) in [(None, None), (Some(312), None), (Some(0), Some(624))] {
        let route = Route::Path { start, end };
        assert_eq!(route.length(cities, &solve(cities, route)), 6240, "{route:?}");
    }
}

#[test]
fn a_search_with_no_budget_keeps_to_its_route() {
    let points = random_points(3000, 1 << 20, 10);
    let matrix: Vec<_> = random_points(200 * 200, 1000, 11).iter().map(|cell| cell[0] as i32).collect();
    for cities in [Cities::Points(Metric::Euclidean, &points), Cities::Matrix(200, &matrix)] {
        let given: Vec<_> = (0..cities.count() as City).collect();
        for route in routes(cities.count(), 500) {
            let tour = travel(cities, route, Options::default(), 0, |search| {
                search.step(0);
                assert!(search.work() < 6_000_000);
            });
            assert!(route.length(cities, &tour) < cities.length(&given) / 5);
        }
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
        for _ in 0..12 {
            let (worker, jobs) = search.batch();
            jobs.collect::<Vec<_>>().into_iter().rev().for_each(|job| _ = worker.run(job, |_| false));
            search.merge(u64::MAX);
        }
    };
    let batched = run(&backwards);
    assert_eq!(batched, run(&|search| _ = search.step(batched.1)));
}

#[test]
fn the_least_memory_and_interrupted_jobs_still_give_a_tour() {
    let points = random_points(4500, 1_000_000, 5);
    let cities = Cities::Points(Metric::Euclidean, &points);
    let rushed = search(cities, Options::default(), 0, |search| {
        let (worker, jobs) = search.batch();
        jobs.take(1).for_each(|job| _ = worker.run(job, |_| true));
        search.merge(u64::MAX);
    });
    let patient = search(cities, Options::default(), 0, |search| _ = search.step(400_000_000));
    // Optimal tours of this many uniform points are about 0.72 sqrt(n area) long.
    assert!((cities.length(&patient) as f64) < 0.735 * 4500f64.sqrt() * 1e6);
    assert!(cities.length(&patient) < cities.length(&rushed));
}

#[test]
fn memory_grows_linearly() {
    let bytes = |count| Instance::bytes_for(count) + Search::bytes_for(count).start();
    assert!(bytes(100_000) < 10 * bytes(10_000) && bytes(10_000) < 8 << 20);
}

#[test]
fn neighbour_lists_start_with_the_truly_nearest() {
    let points = random_points(700, 1 << 20, 6);
    let mut memory = vec![Block::ZERO; Instance::bytes_for(700).div_ceil(64)];
    let instance = Instance::new(
        Cities::Points(Metric::Euclidean, &points),
        Route::default(),
        &mut Arena::new(&mut memory),
        &|_| false,
    )
    .unwrap();
    for city in 0..700 {
        let mut all: Vec<_> =
            (0..700).filter(|&other| other != city).map(|other| instance.distance(city, other)).collect();
        all.sort_unstable();
        let listed: Vec<_> = instance.neighbours(city).iter().map(|near| near.distance).collect();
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
    assert_eq!(Salesperson::paper(Cities::Matrix(2, &[0, 1, 2, 0])).err(), Some(Error::Unsupported));
    assert_eq!(Route::new(None, Some(2), false).check(2), Err(Error::End { index: 2, count: 2 }));
    for bad in [-1.0, f64::NAN, 1e13] {
        assert_eq!(Reals::new(2, &[f64::NAN, 1.0, bad, 0.0]).err(), Some(Error::Distance(1, 0)));
    }
    let spread = [0.0, 0.01, 1e12, 0.01, 0.0, 0.02, 1e12, 0.02, 0.0];
    assert_eq!(Reals::new(3, &spread).err(), Some(Error::Spread(0, 2)));
    assert_eq!(Cities::Matrix(2, &[0]).check(), Err(Error::Shape));
    assert_eq!(Cities::Matrix(0, &[]).check(), Err(Error::Count { count: 0, limit: MAX_CITIES }));
}
