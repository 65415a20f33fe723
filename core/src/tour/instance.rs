//! A problem prepared for searching.

use bytemuck::{Pod, Zeroable};
use heapless::Vec;

use super::kdtree::{self, EVERYWHERE, KdTree, keep_least};
use super::reduction::Reduction;
use super::ring::Ring;
use super::{Cities, City, Error, Length, MAX_MATRIX, Point, Route, legs};
use crate::arena::{Arena, Block};
use crate::resume::Work;

/// The length of a neighbour list.
pub(super) const NEIGHBOURS: usize = 10;
/// Up to this many places, distances are looked up. The table has a fixed greatest size, so memory
/// stays linear.
const TABULATED: usize = 400;
/// The work of finding a point's neighbours in the tree, and of weighing one entry of a matrix.
const QUERY_WORK: Work = 1500;
const ENTRY_WORK: Work = 3;
/// How much work passes between two looks at the limits.
const POLL: Work = 2_000_000;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Neighbour {
    pub city: City,
    pub distance: Length,
}

/// The distinct places of a problem, numbered so that near ones are near in memory, each with its
/// neighbours. Inside this module's searches, a "city" is such a place, or a node of its reduction.
#[derive(Clone, Copy, Debug)]
pub struct Instance<'m> {
    places: Cities<'m>,
    reduction: Reduction,
    route: Route,
    /// The problem's own cities, with those at one place together.
    originals: &'m [City],
    /// Each place's range in `originals`.
    residents: &'m [[u32; 2]],
    neighbours: &'m [Neighbour],
    width: usize,
    /// What preparing it took.
    pub(super) work: Work,
}

impl<'m> Instance<'m> {
    /// Checks a problem, and gives the most nodes that its instance can have.
    pub fn count_for(cities: Cities, route: Route) -> Result<usize, Error> {
        Ok(reduction(cities, route)?.nodes())
    }

    /// The memory that [`Instance::new`] takes at most for so many nodes.
    pub fn bytes_for(count: usize) -> usize {
        let per_city = 3 * size_of::<u32>() + size_of::<Point>() + NEIGHBOURS * size_of::<Neighbour>();
        let table = count.min(TABULATED).pow(2) * size_of::<i32>();
        count * per_city + table + KdTree::bytes_for(count) + 6 * size_of::<Block>()
    }

    /// Prepares `cities`, in time proportional to `n log n` for points and to the size of a matrix.
    ///
    /// A large problem tells `must_stop` its work now and then. Once that says yes, the remaining cities
    /// get rough neighbours, which are enough to draw a tour.
    pub fn new(
        cities: Cities<'m>,
        route: Route,
        arena: &mut Arena<'m>,
        must_stop: &dyn Fn(Work) -> bool,
    ) -> Result<Self, Error> {
        let reduction = reduction(cities, route)?;
        Self::assemble(cities, route, reduction, arena, must_stop).ok_or(Error::OutOfMemory)
    }

    fn assemble(
        cities: Cities<'m>,
        route: Route,
        mut reduction: Reduction,
        arena: &mut Arena<'m>,
        must_stop: &dyn Fn(Work) -> bool,
    ) -> Option<Self> {
        let originals: &mut [City] = arena.take(cities.count())?;
        let mut residents: &mut [[u32; 2]] = arena.take(cities.count())?;
        for city in 0..cities.count() as City {
            originals[city as usize] = city;
            residents[city as usize] = [city, city + 1];
        }
        let mut places = cities;
        let mut tree = None;
        if let Cities::Points(metric, points) = cities {
            residents = group(points, originals, residents);
            let point = |range: &[u32; 2]| points[originals[range[0] as usize] as usize];
            kdtree::arrange(residents, point);
            let distinct: &mut [Point] = arena.take(residents.len())?;
            distinct.iter_mut().zip(&*residents).for_each(|(own, range)| *own = point(range));
            tree = Some((KdTree::new(distinct, arena)?, &*distinct));
            places = Cities::Points(metric, distinct);
            places = tabulate(places, arena).unwrap_or(places);

            let place = |city: City| distinct.iter().position(|at| *at == points[city as usize]);
            reduction.places = distinct.len() as City;
            reduction.ends = reduction.ends.map(|end| Some(place(end?)? as City));
        }
        // A path that ends where it started is a round trip.
        let returns =
            reduction.places == 1 || matches!(reduction.ends, [Some(start), Some(end)] if start == end);
        reduction.has_depot &= !returns;
        let width = NEIGHBOURS.min(reduction.nodes() - 1);
        let mut instance =
            Self { places, reduction, route, originals, residents, neighbours: &[], width, work: 0 };
        let lists: &mut [Neighbour] = arena.take(reduction.nodes() * width)?;
        instance.work = instance.list_neighbours(lists, tree, must_stop);
        instance.neighbours = lists;
        Some(instance)
    }

    fn list_neighbours(
        &self,
        lists: &mut [Neighbour],
        tree: Option<(KdTree, &[Point])>,
        must_stop: &dyn Fn(Work) -> bool,
    ) -> Work {
        let count = self.count() as City;
        let depot = self.reduction.depot();
        let mut work = 0;
        let mut next_poll = POLL;
        let mut is_hurried = false;
        for (city, list) in (0..).zip(lists.chunks_mut(self.width.max(1))) {
            if !is_hurried && work >= next_poll {
                is_hurried = must_stop(work);
                next_poll = work + POLL;
            }
            let mut chosen = Vec::<_, NEIGHBOURS>::new();
            let offer = |other| {
                if other != city {
                    keep_least(&mut chosen, (self.distance(city, other), other));
                }
            };
            match &tree {
                Some(_) if is_hurried && city < depot.start => {
                    let first = city.saturating_sub(NEIGHBOURS as City);
                    let last = (city + NEIGHBOURS as City).min(depot.start - 1);
                    (first..=last).chain(depot.clone()).for_each(offer);
                }
                Some((tree, points)) if city < depot.start => {
                    around(tree, points, city).into_iter().chain(depot.clone()).for_each(offer);
                    work += QUERY_WORK;
                }
                // Reading a matrix took longer than this does.
                _ => {
                    (0..count).for_each(offer);
                    work += ENTRY_WORK * Work::from(count);
                }
            }
            list.iter_mut()
                .zip(chosen)
                .for_each(|(own, (distance, city))| *own = Neighbour { city, distance });
        }
        work
    }

    /// The number of nodes that a search orders.
    #[inline]
    pub fn count(&self) -> usize {
        self.reduction.nodes()
    }

    /// Whether the nodes stand for a path, or for one-way distances.
    pub(super) fn is_reduced(&self) -> bool {
        !self.reduction.is_identity()
    }

    #[inline(always)]
    pub(super) fn distance(&self, a: City, b: City) -> Length {
        if self.reduction.is_identity() {
            self.places.distance(a, b)
        } else {
            self.reduction.distance(&self.places, a, b)
        }
    }

    /// The length of the trip through the nodes in `order`. Its ties count for nothing.
    pub(super) fn length(&self, order: &[City]) -> Length {
        let edges: Length = legs(order).filter(|(a, b)| a != b).map(|(a, b)| self.distance(a, b)).sum();
        edges - self.reduction.ties()
    }

    /// Nearest first.
    #[inline]
    pub(super) fn neighbours(&self, city: City) -> &'m [Neighbour] {
        &self.neighbours[city as usize * self.width..][..self.width]
    }

    /// Writes a tour of the nodes as the problem's own cities, along its route.
    pub(super) fn write_tour(&self, ring: Ring, order: &mut [City]) {
        let cities = self.reduction.travel(ring).flat_map(|place| {
            let [start, end] = self.residents[place as usize];
            &self.originals[start as usize..end as usize]
        });
        order.iter_mut().zip(cities).for_each(|(slot, &city)| *slot = city);
        self.route.arrange(order, !self.reduction.is_directed);
    }
}

/// Checks a problem, and reduces it as if no two cities shared a place.
fn reduction(cities: Cities, route: Route) -> Result<Reduction, Error> {
    let count = cities.count();
    cities.check()?;
    route.check(count)?;
    let is_directed = cities.asymmetry().is_some();
    if is_directed && count > MAX_MATRIX {
        return Err(Error::Count { count, limit: MAX_MATRIX });
    }
    let (has_depot, ends) = match route {
        Route::Path { start, end } => (true, [start, end]),
        Route::RoundTrip { .. } => (false, [None; 2]),
    };
    Ok(Reduction { places: count as City, has_depot, is_directed, ends })
}

/// Sorts `originals` by point, and returns the range of each distinct point.
fn group<'r>(points: &[Point], originals: &mut [City], ranges: &'r mut [[u32; 2]]) -> &'r mut [[u32; 2]] {
    let point = |&city: &City| &points[city as usize];
    originals.sort_unstable_by(|a, b| kdtree::compare(point(a), point(b)).then(a.cmp(b)));
    let (mut count, mut start) = (0, 0);
    for together in originals.chunk_by(|a, b| point(a) == point(b)) {
        ranges[count] = [start, start + together.len() as u32];
        (count, start) = (count + 1, start + together.len() as u32);
    }
    &mut ranges[..count]
}

/// The same problem as a matrix, if that is small and can hold its distances.
fn tabulate<'m>(places: Cities<'m>, arena: &mut Arena<'m>) -> Option<Cities<'m>> {
    let count = Some(places.count()).filter(|&count| count <= TABULATED)?;
    let table: &mut [i32] = arena.take(count * count)?;
    for (a, b) in (0..count).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        let distance = places.distance(a as City, b as City).try_into().ok()?;
        (table[a * count + b], table[b * count + a]) = (distance, distance);
    }
    Some(Cities::Matrix(count, table))
}

/// The nearest city in each quadrant, which links clusters, and then the nearest of all.
fn around(tree: &KdTree, points: &[Point], city: City) -> Vec<City, NEIGHBOURS> {
    let [x, y, _] = points[city as usize];
    let (low, high) = (f64::NEG_INFINITY, f64::INFINITY);
    let quadrants = [
        [[x.next_up(), y, low], [high, high, high]],
        [[low, y.next_up(), low], [x, high, high]],
        [[low, low, low], [x.next_down(), y, high]],
        [[x, low, low], [high, y.next_down(), high]],
    ];
    let nearest = tree.nearest::<NEIGHBOURS>(city, &EVERYWHERE);
    let mut chosen = Vec::new();
    for quadrant in &quadrants {
        let inside = |other: City| {
            (0..2).all(|axis| (quadrant[0][axis]..=quadrant[1][axis]).contains(&points[other as usize][axis]))
        };
        let known = nearest.iter().copied().find(|&(_, other)| inside(other));
        chosen.extend(known.or_else(|| tree.nearest::<1>(city, quadrant).pop()).map(|(_, other)| other));
    }
    for (_, other) in nearest {
        if !chosen.contains(&other) && chosen.push(other).is_err() {
            break;
        }
    }
    chosen
}
