//! A k-d tree, for finding neighbours without looking at every pair.
//!
//! The tree is implicit: node `i`, counted from 1, has children `2i` and `2i + 1`, and the nodes of
//! each level split the points into equal runs.

use core::ops::Range;

use heapless::Vec;

use super::{City, Point};
use crate::arena::Arena;

const LEAF: usize = 12;

/// The lowest and highest corners of a box.
pub(super) type Bounds = [Point; 2];
pub(super) const EVERYWHERE: Bounds = [[f64::NEG_INFINITY; 3], [f64::INFINITY; 3]];

fn leaves(count: usize) -> usize {
    count.div_ceil(LEAF).next_power_of_two()
}

fn run(node: usize, count: usize) -> Range<usize> {
    let level = node.ilog2();
    let edge = |place: usize| (((place - (1 << level)) as u64 * count as u64) >> level) as usize;
    edge(node)..edge(node + 1)
}

fn bounds(points: impl Iterator<Item = Point>) -> Bounds {
    points.fold([EVERYWHERE[1], EVERYWHERE[0]], |[low, high], point| {
        [[0, 1, 2].map(|axis| low[axis].min(point[axis])), [0, 1, 2].map(|axis| high[axis].max(point[axis]))]
    })
}

/// Puts `items`, whose points are distinct, in the tree's order, which keeps near points together.
pub(super) fn arrange<T>(items: &mut [T], point: impl Fn(&T) -> Point) {
    let count = items.len();
    for node in 1..leaves(count) {
        let items = &mut items[run(node, count)];
        let [low, high] = bounds(items.iter().map(&point));
        let extent = |axis: usize| high[axis] - low[axis];
        let axis = (1..3).fold(0, |widest, axis| if extent(axis) > extent(widest) { axis } else { widest });
        items.select_nth_unstable_by(run(2 * node, count).len(), |a, b| {
            point(a)[axis].total_cmp(&point(b)[axis]).then_with(|| compare(&point(a), &point(b)))
        });
    }
    // Selection leaves an order that may differ between platforms.
    for leaf in leaves(count)..2 * leaves(count) {
        items[run(leaf, count)].sort_unstable_by(|a, b| compare(&point(a), &point(b)));
    }
}

pub(super) fn compare(a: &Point, b: &Point) -> core::cmp::Ordering {
    a.partial_cmp(b).unwrap_or(core::cmp::Ordering::Equal)
}

pub(super) struct KdTree<'a> {
    points: &'a [Point],
    boxes: &'a [Bounds],
}

impl<'a> KdTree<'a> {
    pub fn bytes_for(count: usize) -> usize {
        2 * leaves(count) * size_of::<Bounds>()
    }

    /// Indexes points that are already [arranged](arrange).
    pub fn new<'m: 'a>(points: &'a [Point], arena: &mut Arena<'m>) -> Option<Self> {
        let boxes = arena.take(2 * leaves(points.len()))?;
        for (node, own) in boxes.iter_mut().enumerate().skip(1) {
            *own = bounds(points[run(node, points.len())].iter().copied());
        }
        Some(Self { points, boxes })
    }

    /// The `N` other points within `region` that are nearest to `city`, with their squared
    /// distances, nearest first.
    pub fn nearest<const N: usize>(&self, city: City, region: &Bounds) -> Vec<(f64, City), N> {
        let from = self.points[city as usize];
        let reach = |[low, high]: &Bounds| {
            let overlaps = (0..3).all(|axis| low[axis] <= region[1][axis] && high[axis] >= region[0][axis]);
            let gaps = [0, 1, 2].map(|axis| (low[axis] - from[axis]).max(from[axis] - high[axis]).max(0.0));
            if overlaps { gaps.iter().map(|gap| gap * gap).sum() } else { f64::INFINITY }
        };
        let (mut found, mut limit) = (Vec::new(), f64::INFINITY);
        let mut pending: Vec<(f64, usize), 32> = Vec::from_array([(0.0, 1)]);
        while let Some((square, node)) = pending.pop() {
            if square >= limit {
                continue;
            }
            if 2 * node < self.boxes.len() {
                let [a, b] = [2 * node, 2 * node + 1].map(|child| (reach(&self.boxes[child]), child));
                pending.extend(if a.0 < b.0 { [b, a] } else { [a, b] });
                continue;
            }
            for other in run(node, self.points.len()) {
                let square = reach(&[self.points[other]; 2]);
                if square < limit && other != city as usize {
                    keep_least(&mut found, (square, other as City));
                    limit = found.get(N - 1).map_or(limit, |furthest| furthest.0);
                }
            }
        }
        found
    }
}

/// Inserts into a sorted list, from which the greatest falls off when it is full.
pub(super) fn keep_least<T: PartialOrd, const N: usize>(list: &mut Vec<T, N>, item: T) {
    if list.get(N - 1).is_none_or(|greatest| item < *greatest) {
        list.truncate(N - 1);
        let place = list.iter().rposition(|held| *held < item).map_or(0, |at| at + 1);
        let _ = list.insert(place, item);
    }
}
