//! Lists the ways to fill every hole with a tree of pieces, depth first under a limit of cost.

use super::menu::{Item, Menu, Piece};
use crate::lang::sketch::Gap;
use crate::lang::{Array, Expr, Op, Operand, Sketch, Var};
use crate::resume::Meter;
use crate::search::costs::Cost;

pub(super) const MOST_NODES: usize = 32;

/// The trees of holes, one after another, each with parents before children.
pub(super) type Nodes = heapless::Vec<Node, MOST_NODES>;

/// A piece in its place.
#[derive(Clone, Copy)]
pub(super) struct Node {
    gap: Gap,
    /// The number of the hole whose tree it is in.
    pub(super) hole: u8,
    /// How many nodes back its parent is, and which child it is.
    pub(super) parent: Option<(u8, u8)>,
    /// Its index in the menu, and that item's excess.
    pub(super) item: u8,
    excess: u8,
}

/// How much more than the cheapest shape this one costs.
pub(super) fn excess(nodes: &[Node]) -> Cost {
    nodes.iter().map(|node| Cost::from(node.excess)).sum()
}

pub(super) enum Step {
    /// Every hole is filled.
    Shape,
    /// There is no other shape under the limit.
    Done,
    Paused,
}

#[derive(Default)]
pub(super) struct Shapes {
    /// The trees that vary.
    nodes: Nodes,
    /// If only one hole varies: its number, and the trees of the others.
    rest: Option<(u8, Nodes)>,
    /// Whether the last node must move on to its next item.
    is_spent: bool,
    /// Whether the limit has kept anything out.
    pub(super) is_cut: bool,
}

impl Shapes {
    /// The shapes that differ from `shape` in one hole at most.
    pub(super) fn varying(mut shape: Nodes, hole: u8) -> Self {
        shape.retain(|node| node.hole != hole);
        Self { rest: Some((hole, shape)), ..Self::default() }
    }

    /// The trees of all the holes, unless they are too large.
    pub(super) fn current(&self) -> Option<Nodes> {
        let Some((hole, rest)) = &self.rest else { return Some(self.nodes.clone()) };
        let (before, after) = rest.split_at(rest.partition_point(|node| node.hole < *hole));
        let fits = rest.len() + self.nodes.len() <= MOST_NODES;
        fits.then(|| before.iter().chain(&self.nodes).chain(after).copied().collect())
    }

    /// The excess of the trees that vary.
    pub(super) fn excess(&self) -> Cost {
        excess(&self.nodes)
    }

    /// Moves to the next shape with an excess of at most `limit`.
    pub(super) fn advance(&mut self, sketch: &Sketch, menu: &Menu, limit: Cost, meter: &mut Meter) -> Step {
        while meter.has_credit() {
            meter.spend(25);
            let node = if self.is_spent {
                let Some(node) = self.nodes.pop() else { return Step::Done };
                Node { item: node.item + 1, ..node }
            } else {
                let Some(node) = self.next_place(sketch, menu) else {
                    self.is_spent = true;
                    return Step::Shape;
                };
                node
            };
            self.is_spent =
                self.first_suitable(node, menu, limit).is_none_or(|node| self.nodes.push(node).is_err());
        }
        Step::Paused
    }

    /// A node for the first gap that has none.
    fn next_place(&self, sketch: &Sketch, menu: &Menu) -> Option<Node> {
        let new = |gap, hole, parent| Node { gap, hole, parent, item: menu.range(gap).start, excess: 0 };
        let Some(last) = self.nodes.last() else {
            let hole = self.rest.as_ref().map_or(0, |rest| rest.0);
            return Some(new(sketch.holes.get(usize::from(hole))?.gap, hole, None));
        };
        let mut place = Some((1, 0));
        while let Some((back, child)) = place {
            let node = self.nodes[self.nodes.len() - usize::from(back)];
            if let Some(&gap) = menu.item(node.item).piece.children().get(usize::from(child)) {
                return Some(new(gap, node.hole, place));
            }
            place = node.parent.map(|(further, child)| (back + further, child + 1));
        }
        let next = sketch.holes.get(usize::from(last.hole) + 1).filter(|_| self.rest.is_none())?;
        Some(new(next.gap, last.hole + 1, None))
    }

    /// `node` with the first item from its own on that may stand there.
    fn first_suitable(&mut self, node: Node, menu: &Menu, limit: Cost) -> Option<Node> {
        let before = self.excess();
        for item in node.item..menu.range(node.gap).end {
            let Item { piece, excess, .. } = menu.item(item);
            if before + Cost::from(excess) > limit {
                self.is_cut = true;
                return None;
            }
            let node = Node { item, excess, ..node };
            if menu.reaches(node.hole, piece) && !self.is_redundant(node, menu) {
                return Some(node);
            }
        }
        None
    }

    /// Whether another shape that is no dearer does the same.
    fn is_redundant(&self, node: Node, menu: &Menu) -> bool {
        let piece = menu.item(node.item).piece;
        let Some((back, child)) = node.parent else { return matches!(piece, Piece::Break | Piece::Return) };
        let at = self.nodes.len() - usize::from(back);
        let parent = menu.item(self.nodes[at].item).piece;
        let first_item = if child == 0 { node.item } else { self.nodes[at + 1].item };
        let first = menu.item(first_item).piece;
        let is_twin = child == 1 && first == piece && piece.children().is_empty();
        let grandparent =
            self.nodes[at].parent.map(|(back, _)| menu.item(self.nodes[at - usize::from(back)].item).piece);
        match (parent, child) {
            // That is an update.
            (Piece::Apply(op), 0)
                if !op.is_unary()
                    && matches!(grandparent, Some(Piece::Assign(var)) if piece == Piece::Operand(var.into())) =>
            {
                true
            }
            (Piece::Apply(op), 0) => piece.is_constant() && (op.is_unary() || op.swapped().is_some()),
            (Piece::Apply(op), _) if piece.is_constant() => first.is_constant() || is_idle(op, piece),
            (Piece::Apply(op), _) => is_twin || (op.swapped().is_some() && node.item < first_item),
            (Piece::Logic(_), _) => node.item < first_item,
            (Piece::Idiom(_) | Piece::With(..), 0) => piece.is_constant(),
            (Piece::Idiom(_), _) => is_twin,
            (Piece::Element(_), _) => match piece {
                Piece::Operand(Operand::Var(var)) => {
                    menu.reaches(node.hole, Piece::Beside(Array::Out, var, 0))
                }
                _ => piece == Piece::Operand(Operand::Const(-1)),
            },
            (Piece::Update(_), 1) => matches!(first, Piece::Operator(op) if is_idle(op, piece)),
            (Piece::Guard, 1) => matches!(piece, Piece::Nothing | Piece::Guard),
            (Piece::Assign(var), _) => piece == Piece::Operand(var.into()),
            _ => false,
        }
    }
}

/// Whether `op` with this constant on its right does nothing, loses its operand, or is another operator's job.
fn is_idle(op: Op, constant: Piece) -> bool {
    let Piece::Operand(Operand::Const(value)) = constant else { return false };
    let is_lost = match op {
        Op::Mul | Op::And => value == 0,
        Op::Or => value == -1,
        _ => op.is_strained_by(value) || (op.divides() && value.unsigned_abs() == 1),
    };
    is_lost || Expr::reduced(Expr::new(op, Var(0), value)).op != op
}
