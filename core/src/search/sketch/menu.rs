//! The pieces that holes are filled with, and what each costs.

use core::ops::Range;

use crate::lang::sketch::Gap;
use crate::lang::{Array, Kind, Line, MAX_DEPTH, MAX_HOLES, MAX_SCRATCH, Op, Operand, Returns, Sketch, Var};
use crate::search::bank::usual_constants;
use crate::search::costs::{Cost, Costs, Part};
use crate::search::idiom::Idiom;

/// The dearest pieces of a huge sketch are left out.
const MOST_ITEMS: usize = 250;
/// The least cost of a constant that must be solved for. Solving is slow, so cheap ones have leaves of their own.
pub(super) const UNKNOWN: Cost = 8;
/// A sketch has several names to choose from. Were they cheaper, tangles of them would crowd out constants.
const LEAST_LEAF: Cost = 2;
const GAPS: [Gap; 6] =
    [Gap::Constant, Gap::Value, Gap::Condition, Gap::Operator, Gap::Comparison, Gap::Statement];

/// One node of the tree that fills a hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Operand(Operand),
    /// A constant to be solved for.
    Unknown,
    /// The element at a loop counter, or beside it.
    Beside(Array, Var, i8),
    Element(Array),
    Apply(Op),
    /// An operator with one of its usual constants.
    With(Op, i32),
    Idiom(Idiom),
    /// Two conditions joined by this operator.
    Logic(Op),
    /// A condition as 0 or 1.
    Truth,
    Select,
    /// An operator whose operands the sketch gives.
    Operator(Op),
    Nothing,
    Assign(Var),
    /// `var op= value`.
    Update(Var),
    Push(Array),
    Store(Array),
    /// A statement under a condition.
    Guard,
    Break,
    Return,
}

impl Piece {
    /// What each of its children must be.
    pub(super) fn children(self) -> &'static [Gap] {
        let values = |count: usize| &[Gap::Value; 3][..count];
        match self {
            Self::With(..) | Self::Element(_) | Self::Assign(_) | Self::Push(_) | Self::Return => values(1),
            Self::Apply(op) => values(if op.is_unary() { 1 } else { 2 }),
            Self::Idiom(idiom) => values(idiom.arity()),
            Self::Store(_) => values(2),
            Self::Update(_) => &[Gap::Operator, Gap::Value],
            Self::Logic(_) => &[Gap::Condition, Gap::Condition],
            Self::Truth => &[Gap::Condition],
            Self::Select => &[Gap::Condition, Gap::Value, Gap::Value],
            Self::Guard => &[Gap::Condition, Gap::Statement],
            _ => &[],
        }
    }

    pub(super) fn is_constant(self) -> bool {
        matches!(self, Self::Unknown | Self::Operand(Operand::Const(_)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub(super) piece: Piece,
    gap: Gap,
    /// How much more than the cheapest filling of its gap any filling with this root costs.
    pub(super) excess: u8,
}

/// What may fill one hole.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// Bit sets of the variables that can hold something there, and of the open loops' counters.
    vars: u64,
    counters: u64,
    is_in_loop: bool,
}

/// Every piece, grouped by the gap that it fills and cheapest first.
pub(super) struct Menu {
    items: heapless::Vec<Item, MOST_ITEMS>,
    starts: [u8; GAPS.len() + 1],
    reaches: [Reach; MAX_HOLES],
    /// The least cost of each kind of filling.
    least: [Cost; GAPS.len()],
}

impl Menu {
    pub(super) fn new(sketch: &Sketch, costs: &Costs) -> Self {
        let mut menu = Self {
            items: heapless::Vec::new(),
            starts: [0; GAPS.len() + 1],
            reaches: reaches(sketch),
            least: [0; GAPS.len()],
        };
        // A gap's children are of earlier kinds or its own, except for `Truth` and `Select`, which are dear.
        for gap in GAPS {
            // Hints may leave a gap with no piece, and sums of its cost must not overflow.
            let mut least = Cost::from(u8::MAX);
            each_piece(sketch, costs, gap, &mut |piece, cost| {
                if piece.children().iter().all(|&child| (child as u8) < gap as u8) {
                    least = least.min(menu.whole_cost(piece, cost));
                }
            });
            menu.least[gap as usize] = least;
        }
        for gap in GAPS {
            each_piece(sketch, costs, gap, &mut |piece, cost| {
                let excess = menu.whole_cost(piece, cost).saturating_sub(menu.least(gap));
                menu.insert(Item { piece, gap, excess: excess.min(u8::MAX.into()) as u8 });
            });
        }
        for gap in GAPS {
            menu.starts[gap as usize + 1] =
                menu.items.partition_point(|item| item.gap as u8 <= gap as u8) as u8;
        }
        menu
    }

    /// The cost of the cheapest filling of `gap`.
    pub(super) fn least(&self, gap: Gap) -> Cost {
        self.least[gap as usize]
    }

    /// The indices of the items that fill `gap`.
    pub(super) fn range(&self, gap: Gap) -> Range<u8> {
        self.starts[gap as usize]..self.starts[gap as usize + 1]
    }

    pub(super) fn item(&self, index: u8) -> Item {
        self.items[usize::from(index)]
    }

    /// Whether `piece` means anything at the hole with this number.
    pub(super) fn reaches(&self, hole: u8, piece: Piece) -> bool {
        let reach = &self.reaches[usize::from(hole)];
        match piece {
            Piece::Operand(Operand::Var(var)) => reach.vars & var.bit() != 0,
            Piece::Beside(_, counter, _) => reach.counters & counter.bit() != 0,
            Piece::Break => reach.is_in_loop,
            _ => true,
        }
    }

    fn whole_cost(&self, piece: Piece, cost: Cost) -> Cost {
        cost + piece.children().iter().map(|&child| self.least(child)).sum::<Cost>()
    }

    fn insert(&mut self, item: Item) {
        if self.items.is_full() {
            let dearest = (0..MOST_ITEMS).max_by_key(|&at| self.items[at].excess).unwrap_or(0);
            self.items.remove(dearest);
        }
        let key = |item: &Item| (item.gap as u8, item.excess);
        let _ = self.items.insert(self.items.partition_point(|other| key(other) <= key(&item)), item);
    }
}

fn members(set: u64) -> impl Iterator<Item = Var> {
    (0..u64::BITS as u8).map(Var).filter(move |var| set & var.bit() != 0)
}

fn counters(lines: &[Line]) -> u64 {
    lines.iter().filter(|line| line.opens_loop()).filter_map(Line::target).fold(0, |set, var| set | var.bit())
}

fn arrays(sketch: &Sketch) -> impl Iterator<Item = Array> {
    let scratch = (0..MAX_SCRATCH as u8).map(Array::Scratch);
    let params = sketch.signature.positions(Kind::Array).map(Array::Param);
    params.chain((sketch.signature.returns == Returns::Array).then_some(Array::Out)).chain(
        scratch.filter(|&array| sketch.lines.iter().any(|line| line.arrays().any(|used| used == array))),
    )
}

/// Gives `add` each piece that fills `gap`, with its cost apart from its children's.
fn each_piece(sketch: &Sketch, costs: &Costs, gap: Gap, add: &mut dyn FnMut(Piece, Cost)) {
    let ops = Op::ALL
        .iter()
        .copied()
        .filter(|&op| op != Op::Copy && !op.is_unsigned() && !costs.forbidden().has(op));
    let is_allowed = |idiom: &Idiom| idiom.steps().iter().all(|step| !costs.forbidden().has(step.0));
    let is_test = matches!(gap, Gap::Condition | Gap::Comparison);
    let of = |part: Part| costs.of(part).max(1);
    if matches!(gap, Gap::Value | Gap::Condition) {
        for op in ops.clone().filter(|op| op.is_comparison() == is_test) {
            add(Piece::Apply(op), costs.of(op).max(1));
        }
        for idiom in Idiom::ALL.iter().copied().filter(is_allowed).filter(|idiom| idiom.is_test() == is_test)
        {
            add(Piece::Idiom(idiom), costs.of(idiom).max(1));
        }
    }
    match gap {
        Gap::Constant => add(Piece::Unknown, costs.of_constant(0)),
        Gap::Value => {
            each_leaf(sketch, costs, add);
            arrays(sketch).for_each(|array| add(Piece::Element(array), of(Part::Element) + 1));
            for op in ops {
                for (rank, &value) in (0..).zip(usual_constants(op)) {
                    add(Piece::With(op, value), costs.of(op) + of(Part::UsualConstant) + rank / 2);
                }
            }
            add(Piece::Truth, of(Part::AsNumber));
            add(Piece::Select, of(Part::Choice));
        }
        Gap::Condition => {
            ops.filter(|op| matches!(op, Op::And | Op::Or))
                .for_each(|op| add(Piece::Logic(op), of(Part::Logic)));
        }
        Gap::Operator | Gap::Comparison => {
            for op in ops.filter(|op| !op.is_unary() && op.is_comparison() == is_test) {
                add(Piece::Operator(op), costs.of(op));
            }
        }
        Gap::Statement => {
            add(Piece::Nothing, 0);
            for var in members(sketch.named & !counters(&sketch.lines)) {
                add(Piece::Assign(var), of(Part::Line));
                add(Piece::Update(var), of(Part::Line));
            }
            for array in arrays(sketch).filter(|array| !matches!(array, Array::Param(_))) {
                add(Piece::Push(array), of(Part::Line));
                add(Piece::Store(array), of(Part::Line) + 1);
            }
            add(Piece::Guard, of(Part::Guard) + 1);
            add(Piece::Break, of(Part::Line));
            if sketch.signature.returns != Returns::Array {
                add(Piece::Return, of(Part::Line));
            }
        }
    }
}

fn each_leaf(sketch: &Sketch, costs: &Costs, add: &mut dyn FnMut(Piece, Cost)) {
    let mut operand = |operand, part: Part| add(Piece::Operand(operand), costs.of(part).max(LEAST_LEAF));
    members(sketch.named).for_each(|var| operand(var.into(), Part::Variable));
    sketch.signature.positions(Kind::Number).for_each(|at| operand(Operand::Param(at), Part::Param));
    arrays(sketch).for_each(|array| operand(Operand::Len(array), Part::Length));
    let plain = [0, 1, 2, -1];
    for &value in plain.iter().chain(costs.suggested().iter().filter(|value| !plain.contains(value))) {
        add(Piece::Operand(value.into()), costs.of_constant(value));
    }
    add(Piece::Unknown, UNKNOWN);
    for counter in members(counters(&sketch.lines)) {
        for array in arrays(sketch) {
            // An array that only grows by pushing has seldom reached the counter.
            let is_sized =
                |line: &Line| matches!(line, Line::Resize { .. }) && line.changed_array() == Some(array);
            let is_growing = array == Array::Out && !sketch.lines.iter().any(is_sized);
            for (offset, op) in [(0, Op::Copy), (-1, Op::Sub), (1, Op::Add)] {
                let cost = if offset == 0 { costs.of(Part::Element) } else { costs.of(Part::Neighbour) + 1 };
                if !costs.forbidden().has(op) && (offset < 0 || !is_growing) {
                    add(Piece::Beside(array, counter, offset), cost.max(LEAST_LEAF));
                }
            }
        }
    }
}

/// A hole sees the variables that are set above it, or anywhere in the loops around it.
fn reaches(sketch: &Sketch) -> [Reach; MAX_HOLES] {
    let mut reaches = [Reach::default(); MAX_HOLES];
    let all_counters = counters(&sketch.lines);
    for (hole, reach) in sketch.holes.iter().zip(&mut reaches) {
        let mut open = heapless::Vec::<Line, MAX_DEPTH>::new();
        let mut set = 0;
        for (at, &line) in sketch.lines.iter().enumerate() {
            let is_in_loop = open.iter().any(Line::opens_loop);
            if at == usize::from(hole.line) {
                (reach.counters, reach.is_in_loop) = (counters(&open), is_in_loop);
            }
            if at >= usize::from(hole.line) && !is_in_loop {
                break;
            }
            let is_missing =
                sketch.line_hole(at).is_some_and(|hole| sketch.holes[hole].gap == Gap::Statement);
            set |= if is_missing { u64::MAX } else { line.target().map_or(0, Var::bit) };
            if line.opens_block() {
                open.extend([line]);
            } else if line == Line::End {
                open.pop();
            }
        }
        reach.vars = set & !all_counters | reach.counters;
    }
    reaches
}
