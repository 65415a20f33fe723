//! One move of Lin and Kernighan's kind: a chain of exchanges that starts by removing one edge.
//!
//! The opened tour is a path. Each step joins the path's free end to a neighbour and removes an edge
//! there, which frees another end. The path is only a short list of spans of the unchanged tour, so a
//! chain that fails has nothing to undo.

use super::instance::Instance;
use super::ring::{Piece, Ring};
use super::{City, Length};
use crate::resume::Work;

/// A chain exchanges as many edges as it has spans. Longer ones cost more than they save the exchanges
/// that follow.
const MAX_SPANS: usize = 4;

/// Offsets along the opened tour, inclusive, in the order of travel.
type Span = [u32; 2];

#[derive(Clone, Copy)]
struct Path {
    /// From the fixed end to the free one.
    spans: [Span; MAX_SPANS],
    len: usize,
    /// The length removed less the length added.
    gain: Length,
}

impl Path {
    fn new(parts: &[Span], gain: Length) -> Self {
        let mut spans = [[0; 2]; MAX_SPANS];
        spans[..parts.len()].copy_from_slice(parts);
        Self { spans, len: parts.len(), gain }
    }

    fn free_end(&self) -> u32 {
        self.spans[self.len - 1][1]
    }

    /// The span that holds `offset`, and the next offset if that is in the same span. Edges between
    /// spans were added by this chain, and stay.
    #[inline]
    fn after(&self, offset: u32) -> Option<(usize, u32)> {
        self.spans[..self.len].iter().enumerate().find_map(|(index, &[from, to])| {
            if from <= offset && offset < to {
                Some((index, offset + 1))
            } else {
                (to < offset && offset <= from).then(|| (index, offset - 1))
            }
        })
    }

    fn take(&mut self, step: Step) {
        let [from, to] = self.spans[step.span];
        self.spans[step.span] = [from, step.joined];
        self.spans.copy_within(step.span + 1..self.len, step.span + 2);
        self.spans[step.span + 1] = [step.freed, to];
        self.len += 1;
        let tail = &mut self.spans[step.span + 1..self.len];
        tail.reverse();
        tail.iter_mut().for_each(|span| span.reverse());
        self.gain = step.gain;
    }
}

#[derive(Clone, Copy)]
struct Step {
    span: usize,
    joined: u32,
    freed: u32,
    gain: Length,
}

/// The search for a chain from one edge.
pub(super) struct Chain<'a> {
    instance: &'a Instance<'a>,
    ring: Ring<'a>,
    /// The fixed end, at offset 0, and its position.
    anchor: City,
    origin: u32,
    /// Whether offsets grow against positions.
    mirrored: bool,
    /// The best path to close so far; its gain counts the closing edge.
    best: Path,
    pub work: Work,
}

impl<'a> Chain<'a> {
    /// Opens the tour between `city`, the free end, and the city before it or after it.
    pub fn new(instance: &'a Instance<'a>, ring: Ring<'a>, city: City, before: bool) -> Self {
        let anchor = ring.beside(city)[usize::from(!before)];
        let best = Path::new(&[], 0);
        Self { instance, ring, anchor, origin: ring.position(anchor), mirrored: before, best, work: 10 }
    }

    /// By how much the chain found shortens the tour; zero if there is none.
    pub fn search(&mut self) -> Length {
        let last = self.ring.count() - 1;
        let opened = Path::new(&[[0, last]], self.instance.distance(self.anchor, self.city(last)));
        for near in self.instance.neighbours(self.city(last)) {
            let gain = opened.gain - near.distance;
            if gain <= 0 || self.best.gain > 0 {
                break;
            }
            let joined = self.offset(near.city);
            if let Some(step) = self.step(&opened, near.city, gain) {
                let mut path = opened;
                path.take(step);
                self.branch(&path);
                if self.best.gain == 0 && joined > 0 {
                    self.insert(joined, gain + self.instance.distance(near.city, self.city(joined - 1)));
                }
            }
        }
        self.best.gain
    }

    /// The tour that the chain found.
    pub fn pieces(&self) -> heapless::Vec<Piece, MAX_SPANS> {
        let piece = |&[from, to]: &Span| Piece {
            start: self.position(if self.mirrored { from.max(to) } else { from.min(to) }),
            len: from.abs_diff(to) + 1,
            backwards: u32::from((from > to) != self.mirrored),
        };
        self.best.spans[..self.best.len].iter().map(piece).collect()
    }

    #[inline]
    fn position(&self, offset: u32) -> u32 {
        self.ring.wrap(self.origin + if self.mirrored { self.ring.count() - offset } else { offset })
    }

    #[inline]
    fn city(&self, offset: u32) -> City {
        self.ring.order[self.position(offset) as usize]
    }

    #[inline]
    fn offset(&self, city: City) -> u32 {
        let (position, count) = (self.ring.position(city), self.ring.count());
        self.ring.wrap(if self.mirrored {
            self.origin + count - position
        } else {
            position + count - self.origin
        })
    }

    /// The step that joins the free end to `city`, which leaves `gain`.
    #[inline(always)]
    fn step(&mut self, path: &Path, city: City, gain: Length) -> Option<Step> {
        self.work += 14;
        let joined = self.offset(city);
        let (span, freed) = path.after(joined).filter(|&(_, freed)| freed != path.free_end())?;
        Some(Step { span, joined, freed, gain: gain + self.instance.distance(city, self.city(freed)) })
    }

    /// Notes the tour that closing `path` gives, and returns the free end.
    #[inline(always)]
    fn close(&mut self, path: &Path) -> City {
        self.work += 20;
        let end = self.city(path.free_end());
        let gain = path.gain - self.instance.distance(end, self.anchor);
        if gain > self.best.gain {
            self.best = Path { gain, ..*path };
        }
        end
    }

    /// Or-opt, for segments of any length: the first step removed the edge on the other side of
    /// `joined`, which made a loop of the path's tail. Opens that loop again at a neighbour.
    fn insert(&mut self, joined: u32, gain: Length) {
        let (last, stub) = (self.ring.count() - 1, [0, joined - 1]);
        for near in self.instance.neighbours(self.city(joined - 1)) {
            if gain <= near.distance || self.best.gain > 0 {
                break;
            }
            self.work += 5;
            let entry = self.offset(near.city);
            let gain = |exit| gain - near.distance + self.instance.distance(near.city, self.city(exit));
            let paths = [
                (entry > joined)
                    .then(|| Path::new(&[stub, [entry, last], [joined, entry - 1]], gain(entry - 1))),
                (entry > joined && entry < last)
                    .then(|| Path::new(&[stub, [entry, joined], [last, entry + 1]], gain(entry + 1))),
            ];
            paths.into_iter().flatten().for_each(|path| self.dive(path));
        }
    }

    /// Tries several second steps.
    fn branch(&mut self, path: &Path) {
        let end = self.close(path);
        for near in self.instance.neighbours(end) {
            if path.gain - near.distance <= self.best.gain {
                break;
            }
            if let Some(step) = self.step(path, near.city, path.gain - near.distance) {
                let mut path = *path;
                path.take(step);
                self.dive(path);
                if self.best.gain > 0 {
                    break;
                }
            }
        }
    }

    /// Takes the most gainful step for as long as one can lead to a better tour.
    fn dive(&mut self, mut path: Path) {
        loop {
            let end = self.close(&path);
            if path.len == MAX_SPANS {
                return;
            }
            let mut best: Option<Step> = None;
            for near in self.instance.neighbours(end) {
                if path.gain - near.distance <= self.best.gain {
                    break;
                }
                let step = self.step(&path, near.city, path.gain - near.distance);
                best = step.filter(|step| best.is_none_or(|best| step.gain > best.gain)).or(best);
            }
            let Some(step) = best else { return };
            path.take(step);
        }
    }
}
