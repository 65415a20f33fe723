//! A problem prepared for searching.

use bytemuck::{Pod, Zeroable};
use heapless::Vec;

use super::kdtree::{self, EVERYWHERE, KdTree, keep_least};
use super::{Cities, City, Error, Length, Point};
use crate::arena::{Arena, Block};

/// The length of a neighbour list.
pub(super) const NEIGHBOURS: usize = 10;
/// Up to this many places, distances are looked up. The table has a fixed greatest size, so memory
/// stays linear.
const TABULATED: usize = 400;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Neighbour {
    pub city: City,
    pub distance: Length,
}

/// The distinct places of a problem, numbered so that near ones are near in memory, each with its
/// neighbours. Inside this module's searches, a "city" is such a place.
#[derive(Clone, Copy, Debug)]
pub struct Atlas<'m> {
    pub(super) places: Cities<'m>,
    /// The problem's own cities, with those at one place together.
    originals: &'m [City],
    /// Each place's range in `originals`.
    residents: &'m [[u32; 2]],
    neighbours: &'m [Neighbour],
    width: usize,
}

impl<'m> Atlas<'m> {
    /// The memory that [`Atlas::new`] takes at most.
    pub fn bytes_for(count: usize) -> usize {
        let per_city = 3 * size_of::<u32>() + size_of::<Point>() + NEIGHBOURS * size_of::<Neighbour>();
        let table = count.min(TABULATED).pow(2) * size_of::<i32>();
        count * per_city + table + KdTree::bytes_for(count) + 6 * size_of::<Block>()
    }

    /// Prepares `cities`, in time proportional to `n log n` for points and to the size of a matrix.
    pub fn new(cities: Cities<'m>, arena: &mut Arena<'m>) -> Result<Self, Error> {
        cities.check()?;
        Self::assemble(cities, arena).ok_or(Error::OutOfMemory)
    }

    fn assemble(cities: Cities<'m>, arena: &mut Arena<'m>) -> Option<Self> {
        let originals: &mut [City] = arena.take(cities.count())?;
        let mut residents: &mut [[u32; 2]] = arena.take(cities.count())?;
        for city in 0..cities.count() as City {
            (originals[city as usize], residents[city as usize]) = (city, [city, city + 1]);
        }
        let (mut places, mut tree) = (cities, None);
        if let Cities::Points(metric, points) = cities {
            residents = group(points, originals, residents);
            let point = |range: &[u32; 2]| points[originals[range[0] as usize] as usize];
            kdtree::arrange(residents, point);
            let distinct: &mut [Point] = arena.take(residents.len())?;
            distinct.iter_mut().zip(&*residents).for_each(|(own, range)| *own = point(range));
            (places, tree) =
                (Cities::Points(metric, distinct), Some((KdTree::new(distinct, arena)?, &*distinct)));
            places = tabulate(places, arena).unwrap_or(places);
        }
        let width = NEIGHBOURS.min(places.count() - 1);
        let neighbours: &mut [Neighbour] = arena.take(places.count() * width)?;
        for (city, list) in (0..).zip(neighbours.chunks_mut(width.max(1))) {
            let mut chosen = Vec::<_, NEIGHBOURS>::new();
            let offer = |other| keep_least(&mut chosen, (places.distance(city, other), other));
            match &tree {
                Some((tree, points)) => around(tree, points, city).into_iter().for_each(offer),
                None => (0..places.count() as City).filter(|&other| other != city).for_each(offer),
            }
            list.iter_mut()
                .zip(chosen)
                .for_each(|(own, (distance, city))| *own = Neighbour { city, distance });
        }
        Some(Self { places, originals, residents, neighbours, width })
    }

    /// The number of distinct places.
    #[inline]
    pub fn count(&self) -> usize {
        self.residents.len()
    }

    #[inline(always)]
    pub(super) fn distance(&self, a: City, b: City) -> Length {
        self.places.distance(a, b)
    }

    /// Nearest first.
    #[inline]
    pub(super) fn neighbours(&self, city: City) -> &'m [Neighbour] {
        &self.neighbours[city as usize * self.width..][..self.width]
    }

    /// The problem's own cities at `place`.
    pub(super) fn residents(&self, place: City) -> &'m [City] {
        let [start, end] = self.residents[place as usize];
        &self.originals[start as usize..end as usize]
    }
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
