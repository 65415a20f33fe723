//! Formulas as programs of a stack machine, so that an n-gram model can learn and imitate them.

use bytemuck::Zeroable;

use super::random::Random;
use super::tree::{Formula, Function, MAX_INPUTS, MAX_NODES, Node, Number};
use crate::em::{Instruction, Model};

/// The instructions after the inputs.
const OPERATORS: [Node; 13] = [
    Node::Constant(Number::ONE),
    Node::Scale(Number::fixed(-1.0)),
    Node::Power(Number::fixed(-1.0)),
    Node::Power(Number::fixed(0.5)),
    Node::Power(Number::fixed(2.0)),
    Node::Add,
    Node::Multiply,
    Node::Call(Function::Exp),
    Node::Call(Function::Log),
    Node::Call(Function::Sin),
    Node::Call(Function::Cos),
    Node::Call(Function::Tanh),
    Node::Call(Function::Abs),
];

/// The size of the instruction set.
pub const SYMBOLS: usize = MAX_INPUTS + OPERATORS.len();

type Program = heapless::Vec<Instruction, MAX_NODES>;

fn node(symbol: Instruction) -> Node {
    (symbol as usize).checked_sub(MAX_INPUTS).map_or(Node::Input(symbol as u8), |index| OPERATORS[index])
}

/// The nearest instruction, if the node needs one.
fn symbol(node: Node) -> Option<Instruction> {
    let plain = match node {
        Node::Input(index) => return Some(index.into()),
        Node::Constant(_) => OPERATORS[0],
        Node::Scale(factor) => Node::Scale(Number::fixed(factor.value.signum())),
        Node::Power(exponent) => Node::Power(Number::fixed(match exponent.value {
            ..0.0 => -1.0,
            ..0.75 => 0.5,
            ..1.5 => 1.0,
            _ => 2.0,
        })),
        Node::Raise => Node::Multiply,
        _ => node,
    };
    OPERATORS.iter().position(|&operator| operator == plain).map(|index| (MAX_INPUTS + index) as Instruction)
}

/// The M step for one formula.
pub fn teach(model: &mut Model, formula: &Formula, weight: f32) {
    model.observe(&formula.nodes().filter_map(symbol).collect::<Program>(), weight);
}

/// Draws a small formula over this many inputs.
pub fn compose(model: &Model, inputs: usize, random: &mut Random) -> Formula {
    let (mut program, mut formula, mut depth) = (Program::new(), Formula::zeroed(), 0);
    let length = 3 + random.below(8);
    while program.len() < length || depth > 1 {
        let is_valid = |&symbol: &Instruction| match node(symbol) {
            Node::Input(index) if usize::from(index) >= inputs => false,
            node if program.len() >= length => node.operands() == 2,
            node => node.operands() <= depth,
        };
        let choices =
            (0..SYMBOLS as Instruction).filter(is_valid).map(|symbol| (symbol, 1.0 / SYMBOLS as f32));
        let Some(next) = model.after(&program).sample(choices, &mut random.0) else {
            return Formula::zeroed();
        };
        program.extend([next]);
        formula.push(node(next));
        depth = depth + 1 - node(next).operands();
    }
    formula
}
