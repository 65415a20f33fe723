//! A formula's body: what its fit says of it, each input's range and name, and its nodes.
//!
//! Enums are stored by the places of their variants, so those only ever grow at the end.

use super::frame::{BadRecord, Label, open, require, seal};
use crate::formula::{Answer, Domain, Formula, MAX_INPUTS, MAX_NODES, Node, Operators};

const LABEL: Label = *b"EXfb";

/// A formula, with all that running, describing and printing it need.
#[derive(Clone, Copy, Debug)]
pub struct SavedFormula {
    /// The formula and its range.
    pub answer: Answer,
    /// The operators that its source code may use.
    pub operators: Operators,
    /// Whether that code computes in single precision.
    pub is_single: bool,
}

/// Adds the record of a formula to `out`. Inputs beyond `names` have none.
pub fn save_formula(saved: &SavedFormula, names: &[&str], out: &mut impl Extend<u8>) {
    let Answer { formula, domain, outliers, unseen_rms, noise, is_exact, explains_nothing } = &saved.answer;
    seal(LABEL, &mut |byte| out.extend([byte]), &|writer| {
        writer.put(&(saved.operators, saved.is_single));
        writer.put(&(outliers, unseen_rms, noise, is_exact, explains_nothing, domain.proof));
        writer.index(domain.ranges().len());
        for (input, range) in domain.ranges().iter().enumerate() {
            writer.put(range);
            writer.name(names.get(input).unwrap_or(&""));
        }
        writer.index(formula.nodes().count());
        formula.nodes().for_each(|node| writer.put(&node));
    });
}

/// Reads a formula and the names of its inputs.
pub fn load_formula(bytes: &[u8]) -> Result<(SavedFormula, [&str; MAX_INPUTS]), BadRecord> {
    let mut reader = open(LABEL, bytes)?;
    let (operators, is_single) = reader.take()?;
    let (outliers, unseen_rms, noise, is_exact, explains_nothing, proof) = reader.take()?;
    let (inputs, mut ranges, mut names) = (reader.index()?, [(0.0, 0.0); MAX_INPUTS], [""; MAX_INPUTS]);
    require((1..=MAX_INPUTS).contains(&inputs))?;
    for (range, name) in ranges.iter_mut().zip(&mut names).take(inputs) {
        (*range, *name) = reader.take()?;
    }
    let count = reader.index()?;
    require(count <= MAX_NODES)?;
    let nodes = (0..count).map(|_| reader.take::<Node>().ok());
    let formula = Formula::of_nodes(nodes, inputs).ok_or(BadRecord::Unknown)?;
    let domain = Domain::new(&ranges[..inputs], proof).ok_or(BadRecord::Unknown)?;
    let answer = Answer { formula, domain, outliers, unseen_rms, noise, is_exact, explains_nothing };
    reader.end().map(|()| (SavedFormula { answer, operators, is_single }, names))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formula::{Function, Noise, Number, OutlierTest, Proof};

    fn saved(formula: Formula) -> Vec<u8> {
        let answer = Answer {
            formula,
            domain: Domain::new(&[(-1.0, 2.5), (0.0, 9.0)], Proof::BetweenRows).unwrap(),
            outliers: OutlierTest::NONE,
            unseen_rms: Some(0.25),
            noise: Noise::Proportional,
            is_exact: false,
            explains_nothing: false,
        };
        let mut bytes = Vec::new();
        save_formula(
            &SavedFormula { answer, operators: Operators::ALL, is_single: true },
            &["volts"],
            &mut bytes,
        );
        bytes
    }

    #[test]
    fn a_formula_comes_back_whole_or_not_at_all() {
        let [x, y] = [0, 1].map(Formula::input);
        let formula =
            x.scaled(Number::free(0.1)).call(Function::Atan).times(&y.reciprocal()).max(&x.raised(&y));
        let bytes = saved(formula);
        let (loaded, names) = load_formula(&bytes).unwrap();
        assert_eq!((loaded.answer.formula, &names[..2]), (formula, &["volts", ""][..]));
        let mut again = Vec::new();
        save_formula(&loaded, &names, &mut again);
        assert_eq!(again, bytes);
        (0..bytes.len()).for_each(|cut| assert_eq!(load_formula(&bytes[..cut]).unwrap_err(), BadRecord::Cut));
        for unfit in [Formula::input(2), x.scaled(Number::free(f64::NAN))] {
            assert_eq!(load_formula(&saved(unfit)).unwrap_err(), BadRecord::Unknown);
        }
    }

    #[test]
    fn version_1_keeps_its_numbering() {
        let calls = [Function::Exp, Function::Abs, Function::Atan].map(Node::Call);
        let nodes = (Node::Input(3), calls, [Node::Add, Node::Multiply, Node::Raise, Node::Min, Node::Max]);
        let bytes = postcard::to_extend(&(nodes, Noise::Proportional, Proof::Everywhere), Vec::new());
        assert_eq!(bytes.unwrap(), [0, 3, 4, 0, 4, 5, 4, 9, 5, 6, 7, 8, 9, 1, 2]);
    }
}
