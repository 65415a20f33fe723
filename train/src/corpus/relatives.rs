//! New programs from known ones, by mutation and by composition. Both work on the text.

use exempla_core::lang::{Function, Kind, Library, Returns, Signature};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::{Entry, INPUTS};
use crate::random::Rng;

/// Tokens that can stand in for each other.
const FAMILIES: &[&[&str]] = &[
    &["+", "-", "+", "-", "*"],
    &["+=", "-=", "+=", "*=", "^="],
    &["min", "max"],
    &["&", "|", "^"],
    &["<<", ">>"],
    &["/", "%"],
    &["<", ">", "<", ">", "<=", ">="],
    &["==", "!="],
    &["&&", "||"],
];

/// Names and numbers, runs of operator signs, and single other characters.
fn tokens(source: &str) -> Vec<String> {
    let class = |letter: &char| match letter {
        _ if letter.is_alphanumeric() || *letter == '_' => 1,
        _ if "+-*/%&|^<>=!".contains(*letter) => 2,
        _ => 0,
    };
    let code = source.lines().filter(|line| !line.trim_start().starts_with(['#', '/']));
    let code = code.filter(|line| !line.starts_with("exempla program") && !line.starts_with("end program"));
    let letters: Vec<_> = code.flat_map(|line| line.chars().chain(['\n'])).collect();
    letters.chunk_by(|a, b| class(a) == class(b) && class(a) != 0).map(String::from_iter).collect()
}

/// Another token that could stand in the place of `token`.
fn other_token(token: &str, rng: &mut Rng) -> Option<String> {
    if let Ok(number @ 2..) = token.parse::<i64>() {
        return Some(
            rng.random_range((number / 2).max(2)..=(number + number / 2 + 1).min(i32::MAX.into()))
                .to_string(),
        );
    }
    if let Some(family) = FAMILIES.iter().find(|family| family.contains(&token)) {
        return family.iter().filter(|&&other| other != token).choose(rng).map(|&other| other.into());
    }
    let (library, own) = (Library::STANDARD, Library::STANDARD.find(token)?);
    library
        .functions()
        .filter(|other| (other.signature(), other.text()) == (own.signature(), own.text()))
        .choose(rng)
        .map(|other| other.name().into())
}

fn declaration(kinds: &[Kind], returns: Returns) -> String {
    let param = |(at, &kind)| format!("p{at}: {}", if kind == Kind::Array { "[int]" } else { "int" });
    let returns = match returns {
        Returns::Array => "[int]",
        Returns::YesNo => "bool",
        Returns::Number => "int",
    };
    format!("({}) -> {returns}", kinds.iter().enumerate().map(param).collect::<Vec<_>>().join(", "))
}

/// Functions of one step: those that people write out, and those of the library.
pub fn parts() -> [Vec<Entry>; 2] {
    let call = |function: Function<'_>| {
        let (signature, name) = (function.signature(), function.name());
        let arguments: Vec<_> = (0..signature.params().len()).map(|at| format!("p{at}")).collect();
        let declared = declaration(signature.params(), signature.returns);
        Entry::parse(&format!("fn part{declared}\nreturn {name}({})", arguments.join(", "))).ok()
    };
    let written = include_str!("parts.exm").split("\n\n").filter_map(|block| Entry::parse(block).ok());
    [
        written.collect(),
        Library::STANDARD.functions().filter(|function| function.text() == 0).filter_map(call).collect(),
    ]
}

impl Entry {
    /// The same with one constant, operator or library function changed.
    pub fn mutant(&self, rng: &mut Rng) -> Option<Self> {
        let mut tokens = tokens(&self.source);
        let changes =
            tokens.iter().enumerate().filter_map(|(at, token)| Some((at, other_token(token, rng)?)));
        let (at, token) = changes.collect::<Vec<_>>().choose(rng)?.clone();
        tokens[at] = token;
        self.child(self.inputs().map(str::to_owned), &tokens.concat())
    }

    /// This function, applied to the result of `inner`. A function of one number that stands beside one of an
    /// array is applied to each element, or filters them if it is a test.
    pub fn after(&self, inner: &Self) -> Option<Self> {
        let (ours, theirs) = (self.program.signature(), inner.program.signature());
        let is_elementwise = |signature: Signature| {
            signature.params() == [Kind::Number] && signature.returns != Returns::Array
        };
        let (split, (ours_text, theirs_text)) =
            (theirs.params().len(), (self.inputs_apart(), inner.inputs_apart()));
        let list =
            |from: usize, count: usize| (from..from + count).map(|at| format!(", p{at}")).collect::<String>();
        let (given, rest) = (list(0, split), list(split, ours.params().len() - 1));
        let (mut kinds, mut returns, given) = (theirs.params().to_vec(), ours.returns, &given[2..]);
        let mut inputs = theirs_text.as_ref().map(|text| text.0.clone());
        let each = |test: bool, function: &str, from: &str, to: &str| {
            let keep = format!("if {function}({from}[i])\npush({to}, {from}[i])\nend");
            let body = if test { keep } else { format!("push({to}, {function}({from}[i]))") };
            format!("for i in 0..len({from})\n{body}\nend")
        };
        let finish = if returns == Returns::Array { "out =" } else { "return" };
        let body = match (ours.params()[0], theirs.returns) {
            (Kind::Array, Returns::Array) | (Kind::Number, Returns::Number) => {
                format!("middle = inner({given})\n{finish} outer(middle{rest})")
            }
            (_, Returns::Array) if is_elementwise(ours) => {
                returns = Returns::Array;
                format!(
                    "middle = inner({given})\n{}",
                    each(ours.returns == Returns::YesNo, "outer", "middle", "out")
                )
            }
            (Kind::Array, _) if is_elementwise(theirs) => {
                kinds[0] = Kind::Array;
                inputs = inputs.map(|parts| vec![format!("[{}] 3..9", parts[0])]);
                let first = each(theirs.returns == Returns::YesNo, "inner", "p0", "middle");
                format!("{first}\n{finish} outer(middle{rest})")
            }
            _ => return None,
        };
        kinds.extend(&ours.params()[1..]);
        let declared = declaration(&kinds, returns);
        let inputs = inputs
            .zip(ours_text)
            .map(|(first, (own, result))| [&first, &own[1..]].concat().join("; ") + &result);
        let functions = [inner.renamed("inner"), self.renamed("outer")].concat();
        let child = self.child(inputs, &format!("{functions}fn composed{declared}\n{body}\n"))?;
        Some(Self { is_held_out: self.is_held_out || inner.is_held_out, ..child })
    }

    fn child(&self, inputs: Option<String>, code: &str) -> Option<Self> {
        let comment = inputs.map_or_else(String::new, |inputs| format!("{INPUTS}{inputs}\n"));
        Some(Self { is_held_out: self.is_held_out, ..Self::parse(&(comment + code)).ok()? })
    }

    fn inputs(&self) -> Option<&str> {
        self.source.lines().find_map(|line| line.trim_start().strip_prefix(INPUTS))
    }

    /// The text of each input's domain, and of what the result is meant as.
    fn inputs_apart(&self) -> Option<(Vec<String>, String)> {
        let inputs = self.inputs()?;
        let (parts, result) = inputs.split_at(inputs.rfind(" -> ").unwrap_or(inputs.len()));
        Some((parts.split("; ").map(|part| part.trim().to_owned()).collect(), result.to_owned()))
    }

    /// Its code, with `name` for its function and before the names of its helpers.
    fn renamed(&self, name: &str) -> String {
        let tokens = tokens(&self.source);
        let defined: Vec<_> =
            tokens.windows(3).filter(|three| three[0] == "fn").map(|three| &three[2]).collect();
        let rename = |(at, token): (usize, &String)| match defined.iter().position(|&other| other == token) {
            Some(place) if tokens.get(at + 1).is_some_and(|next| next == "(") => {
                if place + 1 == defined.len() { name.to_owned() } else { format!("{name}_{place}") }
            }
            _ => token.clone(),
        };
        tokens.iter().enumerate().map(rename).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::run;
    use crate::random::stream;

    fn entry(source: &str) -> Entry {
        Entry::parse(source).unwrap()
    }

    #[test]
    fn functions_feed_map_and_filter_each_other() {
        let test = entry("# inputs: 0..9\nfn large(n: int) -> bool\nreturn n > 4");
        let digits = entry("# inputs: 1..9999\nfn apart(n: int) -> [int]\nout = digits(n)");
        let sum = entry(
            "# inputs: [0..9] 1..5; 1..3\nfn sum(xs: [int], k: int) -> int\nreturn k * digit_sum(from_digits(xs))",
        );
        let result =
            |entry: Option<Entry>, inputs: &[Vec<i32>]| run(&entry.unwrap().program, inputs).unwrap().0;
        assert_eq!(result(sum.after(&digits), &[vec![172], vec![2]]), [20]);
        assert_eq!(result(test.after(&digits), &[vec![5172]]), [5, 7]);
        assert_eq!(result(sum.after(&test), &[vec![1, 7, 2, 6], vec![2]]), [26]);
        assert!(digits.after(&test).is_none());
    }

    #[test]
    fn every_part_parses() {
        let written = include_str!("parts.exm").matches("\nfn ").count();
        assert_eq!(
            parts().map(|parts| parts.len()),
            [written, Library::STANDARD.functions().filter(|function| function.text() == 0).count()]
        );
    }

    #[test]
    fn a_mutant_keeps_its_inputs_and_changes_one_token() {
        let parent = entry("# inputs: 0..9\nfn large(n: int) -> bool\nreturn n != 0");
        let mutant = parent.mutant(&mut stream(1, 0)).unwrap();
        assert_eq!(mutant.source, parent.source.replace("!=", "==") + "\n");
    }
}
