//! Abstract program shapes with holes, and the trees that fill them.

use anyhow::{Context, Result};
use exempla_core::search::{Symbol, Symbols};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::corpus::Entry;
use crate::random::Rng;

/// The text of the shapes.
pub const TABLE: &str = include_str!("shapes.txt");
/// A tree with more shapes than this is longer than people's functions.
const LARGEST: usize = 26;
/// A tree may nest its shapes this deep.
const DEEPEST: usize = 14;
const PARAMS: [(&str, &str); 6] =
    [("xs", "[int]"), ("ys", "[int]"), ("zs", "[int]"), ("k", "int"), ("m", "int"), ("n", "int")];

/// The conditions that hold at a hole, as a bit set.
type Scope = u32;

enum Token {
    Text(&'static str),
    /// `$`, `$1`...: a variable of this use of the shape.
    Own(&'static str),
    /// `#low..high`: a constant.
    Drawn(i32, i32),
    /// `{sort+CONDITION}`: another shape's value.
    Hole {
        sort: &'static str,
        adds: Scope,
    },
}

struct Statement {
    /// Marked `^`: it runs once, before everything else.
    hoisted: bool,
    tokens: Vec<Token>,
}

struct Shape {
    sort: &'static str,
    weight: u32,
    needs: Scope,
    forbids: Scope,
    /// What holds for the later holes of the shape that uses this one.
    opens: Scope,
    symbols: Symbols,
    statements: Vec<Statement>,
}

/// A shape with its holes filled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    shape: usize,
    scope: Scope,
    constants: Vec<i32>,
    children: Vec<Tree>,
}

impl Tree {
    /// The number of shapes in it.
    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }

    /// The subtree that is `index`th in writing order.
    fn descendant(&mut self, mut index: usize) -> &mut Self {
        if index == 0 {
            return self;
        }
        index -= 1;
        let mut at = 0;
        while index >= self.children[at].size() {
            index -= self.children[at].size();
            at += 1;
        }
        self.children[at].descendant(index)
    }
}

/// The table in `shapes.txt`.
#[derive(Default)]
pub struct Shapes {
    shapes: Vec<Shape>,
    conditions: Vec<&'static str>,
    /// The conditions that belong to a loop. They are written in capitals.
    of_loops: Scope,
}

impl Shapes {
    /// Reads the built-in table.
    pub fn new() -> Result<Self> {
        let mut table = Self::default();
        for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
            let shape = table.shape(line).with_context(|| format!("cannot read the shape `{line}`"))?;
            table.shapes.push(shape);
        }
        Ok(table)
    }

    /// The symbols that some shape pays for. A guide learns only these.
    pub fn symbols(&self) -> Vec<Symbol> {
        Symbol::all().filter(|&symbol| self.shapes.iter().any(|shape| shape.symbols.has(symbol))).collect()
    }

    /// Each seed shape, filled in somehow, with its weight.
    pub fn seeds(&self, rng: &mut Rng) -> Vec<(Tree, u32)> {
        let seeds = self.shapes.iter().enumerate().filter(|(_, shape)| shape.sort.starts_with("->"));
        let mut filled = |at| (0..1000).find_map(|_| self.fill(at, 0, DEEPEST, rng));
        seeds.filter_map(|(at, shape)| Some((filled(at)?, shape.weight))).collect()
    }

    /// A copy of `tree` with one part, or all of it, grown anew.
    pub fn mutate(&self, tree: &Tree, rng: &mut Rng) -> Tree {
        let mut mutant = tree.clone();
        let regrown = match rng.random_range(0..2) {
            0 => self.fill(tree.shape, tree.scope, DEEPEST, rng).map(|whole| (&mut mutant, whole)),
            _ => {
                let part = mutant.descendant(rng.random_range(1..tree.size()));
                // The rest of the tree may rely on what a loop header opens.
                let keeps = |new: &Tree| self.shapes[new.shape].opens == self.shapes[part.shape].opens;
                let new =
                    self.choose(self.shapes[part.shape].sort, part.scope, DEEPEST / 2, rng).filter(keeps);
                new.map(|new| (part, new))
            }
        };
        if let Some((part, new)) = regrown {
            *part = new;
        }
        mutant
    }

    /// The program that `tree` stands for, unless it is too long.
    pub fn write(&self, tree: &Tree) -> Option<Entry> {
        if tree.size() > LARGEST {
            return None;
        }
        let mut writer =
            Writer { shapes: self, prologue: String::new(), names: 0, symbols: Symbols::default() };
        let mut body = String::new();
        writer.write(tree, &mut body);
        let body = writer.prologue + &body;
        let mentions = |name| body.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == name);
        let params: Vec<_> = PARAMS
            .iter()
            .filter(|param| mentions(param.0))
            .map(|(name, kind)| format!("{name}: {kind}"))
            .collect();
        let result = self.shapes[tree.shape].sort.trim_start_matches("->");
        let text = format!("exempla program 1\nfn f({}) -> {result}\n{body}", params.join(", "));
        Some(Entry { text, symbols: writer.symbols.bits() })
    }

    fn choose(&self, sort: &str, scope: Scope, depth: usize, rng: &mut Rng) -> Option<Tree> {
        let suits =
            |shape: &Shape| shape.needs & !scope == 0 && shape.forbids & scope == 0 && shape.sort == sort;
        let options: Vec<_> = (0..self.shapes.len()).filter(|&at| suits(&self.shapes[at])).collect();
        let &at = options.choose_weighted(rng, |&at| self.shapes[at].weight).ok()?;
        self.fill(at, scope, depth.checked_sub(1)?, rng)
    }

    fn fill(&self, shape: usize, scope: Scope, depth: usize, rng: &mut Rng) -> Option<Tree> {
        let mut tree = Tree { shape, scope, constants: Vec::new(), children: Vec::new() };
        let (mut open, mut size) = (scope, 0);
        for statement in &self.shapes[shape].statements {
            for token in &statement.tokens {
                match *token {
                    Token::Drawn(low, high) => tree.constants.push(rng.random_range(low..=high)),
                    Token::Hole { sort, adds } => {
                        let outer = if statement.hoisted { open & !self.of_loops } else { open };
                        let child = self.choose(sort, outer | adds, depth, rng)?;
                        open |= self.shapes[child.shape].opens;
                        size += child.size();
                        tree.children.push((size < LARGEST).then_some(child)?);
                    }
                    Token::Text(_) | Token::Own(_) => {}
                }
            }
        }
        Some(tree)
    }

    fn shape(&mut self, line: &'static str) -> Option<Shape> {
        let mut columns = line.splitn(3, '|');
        let (mut head, symbols) = (columns.next()?.split_whitespace(), columns.next()?.split_whitespace());
        let (sort, weight) = (head.next()?, head.next()?.parse().ok()?);
        let [mut needs, mut forbids, mut opens] = [0; 3];
        for word in head {
            match word.split_at(1) {
                ("!", name) => forbids |= self.condition(name),
                ("+", name) => opens |= self.condition(name),
                _ => needs |= self.condition(word),
            }
        }
        let symbols =
            symbols.map(Symbol::named).try_fold(Symbols::default(), |set, one| Some(set.with(one?)))?;
        let statements =
            columns.next()?.split(';').map(|text| self.statement(text.trim())).collect::<Option<_>>()?;
        Some(Shape { sort, weight, needs, forbids, opens, symbols, statements })
    }

    fn statement(&mut self, text: &'static str) -> Option<Statement> {
        let (mut rest, mut tokens) = (text.trim_start_matches('^'), Vec::new());
        while let Some(at) = rest.find(['$', '#', '{']) {
            tokens.push(Token::Text(&rest[..at]));
            let (mark, after) = rest[at..].split_at(1);
            let run = |of: &str| after.split_at(after.find(|c| !of.contains(c)).unwrap_or(after.len()));
            let (body, next) = match mark {
                "$" => run("0123456789"),
                "#" => run("0123456789.-"),
                _ => after.split_once('}')?,
            };
            rest = next;
            tokens.push(match mark {
                "$" => Token::Own(body),
                "#" => {
                    let (low, high) = body.split_once("..")?;
                    Token::Drawn(low.parse().ok()?, high.parse().ok()?)
                }
                _ => {
                    let mut words = body.split('+');
                    Token::Hole {
                        sort: words.next()?,
                        adds: words.fold(0, |set, name| set | self.condition(name)),
                    }
                }
            });
        }
        tokens.push(Token::Text(rest));
        Some(Statement { hoisted: text.starts_with('^'), tokens })
    }

    fn condition(&mut self, name: &'static str) -> Scope {
        let at = self.conditions.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.conditions.push(name);
            self.conditions.len() - 1
        });
        self.of_loops |= Scope::from(name.starts_with(char::is_uppercase)) << at;
        1 << at
    }
}

struct Writer<'a> {
    shapes: &'a Shapes,
    prologue: String,
    names: usize,
    symbols: Symbols,
}

impl Writer<'_> {
    /// Appends the lines of `tree` to `body`, and gives the operand that holds its value.
    fn write(&mut self, tree: &Tree, body: &mut String) -> String {
        let shape = &self.shapes.shapes[tree.shape];
        self.symbols = self.symbols.plus(shape.symbols);
        self.names += 1;
        let own = format!("t{}_", self.names);
        let (mut constants, mut children) = (tree.constants.iter(), tree.children.iter());
        let mut value = own.clone();
        for statement in &shape.statements {
            let (mut lines, mut line) = (String::new(), String::new());
            for token in &statement.tokens {
                match token {
                    Token::Text(text) => line += text,
                    Token::Own(suffix) => line.extend([&own[..], suffix]),
                    Token::Drawn(..) => line.extend(constants.next().map(i32::to_string)),
                    Token::Hole { .. } => {
                        line.extend(children.next().map(|child| self.write(child, &mut lines)))
                    }
                }
            }
            match line.strip_prefix("= ") {
                Some(operand) => value = operand.to_owned(),
                // A hole that stands alone is there for its lines.
                None if !line.contains([' ', '(']) && statement.tokens.len() > 1 => {}
                None => lines.extend([&line[..], "\n"]),
            }
            *(if statement.hoisted { &mut self.prologue } else { &mut *body }) += &lines;
        }
        value
    }
}
