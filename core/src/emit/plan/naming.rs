//! Names for parameters, arrays and locals. Each is named for its role.

use core::fmt::Display;

use super::roles::{self, Role};
use super::{Plan, Sizing};
use crate::emit::print::{Case, MAX_HELPERS, text};
use crate::emit::tree::{ARRAYS, Id, Local, MAX_LOCALS, Node, Tree, number, writable_arrays};
use crate::emit::versions::{MAX_VERSIONS, Version};
use crate::emit::{Identifier, Names, Scalar, Source};
use crate::lang::{Array, Function, Kind, MAX_PARAMS, Positions, Returns};

/// The functions and the helpers; then one function's parameters, arrays and their lengths, its capacity and its flag.
const MAX_NAMES: usize = MAX_VERSIONS + MAX_HELPERS + MAX_PARAMS + 2 * ARRAYS + 2;

/// The names that hold in a whole file.
pub struct FileNames {
    pub main: Identifier,
    params: [Identifier; MAX_PARAMS],
    callees: [Identifier; MAX_VERSIONS],
    case: Case,
    taken: Names<MAX_NAMES>,
    /// Also the main function's parameters, which keep their names whatever else the file needs.
    avoided: Names<MAX_NAMES>,
}

impl FileNames {
    pub fn new(source: &Source<'_>) -> Self {
        let mut taken = Names::new(source.target);
        let main = taken.function(source.style.name, "f");
        let mut avoided = taken.clone();
        let params = name_params(
            &mut avoided,
            source.program.signature().params(),
            source.types.text(),
            source.style.params,
        );
        let case = source.target.language().syntax().case;
        Self { main, params, callees: Default::default(), case, taken, avoided }
    }

    /// Names the `used` versions. One that has a twin is named for its first declared type.
    pub fn name_callees(&mut self, versions: &[Version<'_>], used: impl Iterator<Item = usize> + Clone) {
        for at in used.clone() {
            let Version { function, index, types } = versions[at];
            let has_twin = used.clone().any(|other| other != at && versions[other].index == index);
            let arrays = types.all().iter().filter(|declared| declared.kind == Kind::Array);
            self.callees[at] =
                match arrays.map(|declared| declared.scalar).find(|&scalar| scalar != Scalar::I32) {
                    Some(scalar) if has_twin => self.function(format_args!("{}_{scalar}", function.name())),
                    _ => self.function(function.name()),
                };
        }
    }

    pub fn callee(&self, version: usize) -> &Identifier {
        &self.callees[version]
    }

    /// The words of the name of the function that `call` calls.
    fn words(&self, tree: &Tree, call: Id) -> Option<Identifier> {
        let Node::Call(version, _) = tree[call] else { return None };
        Some(Identifier::of(self.callee(version.into()), true))
    }

    /// What a call's number is: `count` for `count_of`, and `sum` for `digit_sum`.
    fn noun(&self, tree: &Tree, call: Id) -> Option<Identifier> {
        let words = self.words(tree, call)?;
        let (first, last) = (words.split('_').next()?, words.rsplit('_').next()?);
        Some(spelled(if first == "count" || last == "of" { first } else { last }))
    }

    /// What a call's array is: `distinct_xs` for `distinct(xs)`, and `digit_list` for `digits(n)`.
    fn collection(&self, tree: &Tree, call: Id, arrays: &[Identifier]) -> Option<Identifier> {
        let words = self.words(tree, call)?;
        Some(match (singular(&words), tree[call].children().next().map(|id| tree[id])) {
            (Some(one), _) => spelled(cased(self.case, format_args!("{one}_list"))),
            (_, Some(Node::Whole(source @ Array::Param(_)))) => {
                spelled(cased(self.case, format_args!("{words}_{}", arrays[number(source)])))
            }
            _ => spelled(cased(self.case, format_args!("{words}_values"))),
        })
    }

    /// What passes a call's test: `primes` for `is_prime`.
    fn passing(&self, tree: &Tree, call: Id) -> Option<Identifier> {
        let words = self.words(tree, call)?;
        words
            .strip_prefix("is_")
            .filter(|kind| !kind.contains('_'))
            .map(|kind| spelled(format_args!("{kind}s")))
    }

    pub fn function(&mut self, text: impl Display) -> Identifier {
        self.taken.constant(self.avoided.function(cased(self.case, text), "helper"))
    }

    pub fn constant(&mut self, text: &str) -> Identifier {
        self.taken.constant(self.avoided.constant(text))
    }

    pub fn taken(&self) -> Names<MAX_NAMES> {
        self.taken.clone()
    }
}

/// Words with underscores between, as a language joins them.
fn cased(case: Case, words: impl Display) -> impl Display {
    let words = spelled(words);
    text(move |f| match (case, words.get(..1)) {
        (Case::Camel, Some(first)) => write!(f, "{first}{}", &words.camel_case()[1..]),
        _ => words.fmt(f),
    })
}

/// The user's own names come first, so that no default takes one of them.
fn name_params(
    taken: &mut Names<MAX_NAMES>,
    kinds: &[Kind],
    text: Positions,
    names: [&str; MAX_PARAMS],
) -> [Identifier; MAX_PARAMS] {
    let mut params = <[Identifier; MAX_PARAMS]>::default();
    for given in [true, false] {
        for at in (0..kinds.len()).filter(|&at| names[at].is_empty() != given) {
            params[at] = taken.claim(names[at], default_param(kinds, text, at));
        }
    }
    params
}

/// The names in one function. By default all are empty.
pub struct Naming {
    /// Every name but the locals', which can repeat in separate blocks.
    taken: Names<MAX_NAMES>,
    pub function: Identifier,
    pub capacity: Identifier,
    /// What says that a call gave up.
    pub flag: Identifier,
    params: [Identifier; MAX_PARAMS],
    /// What the body calls the parameters, and then the writable arrays.
    arrays: [Identifier; ARRAYS],
    lengths: [Identifier; ARRAYS],
    locals: heapless::Vec<Identifier, MAX_LOCALS>,
}

impl Default for Naming {
    fn default() -> Self {
        Self {
            taken: Names::avoiding(&[]),
            function: Identifier::default(),
            capacity: Identifier::default(),
            flag: Identifier::default(),
            params: Default::default(),
            arrays: Default::default(),
            lengths: Default::default(),
            locals: heapless::Vec::new(),
        }
    }
}

impl Naming {
    /// Names everything in the main function, or in a `callee` with this position.
    pub fn name(&mut self, plan: &Plan<'_>, file: &FileNames, callee: Option<(usize, Function<'_>)>) {
        self.function = callee.map_or(&file.main, |(version, _)| file.callee(version)).clone();
        self.taken.clone_from(if callee.is_some() { &file.taken } else { &file.avoided });
        let params = callee.map_or_else(
            || file.params.clone(),
            |(_, function)| {
                name_params(
                    &mut self.taken,
                    function.signature().params(),
                    function.text(),
                    core::array::from_fn(|at| function.param(at)),
                )
            },
        );
        self.arrays[..MAX_PARAMS].clone_from_slice(&params);
        for (at, param) in params.iter().enumerate().take(plan.tree.signature.params().len()) {
            if callee.is_none() && plan.habits.names_bytes && plan.tree.declared.text() >> at & 1 == 1 {
                self.arrays[at] = self.taken.claim(cased(file.case, format_args!("{param}_bytes")), "");
            }
        }
        self.params = params;
        self.name_arrays(plan, file);
        self.name_locals(plan, file);
    }

    fn name_arrays(&mut self, plan: &Plan<'_>, file: &FileNames) {
        let Self { taken, arrays, lengths, .. } = self;
        let signature = plan.tree.signature;
        let written = writable_arrays().filter(|&array| plan.storage(array).sizing != Sizing::Empty);
        let has_out = signature.returns == Returns::Array;
        if has_out {
            arrays[number(Array::Out)] = taken.claim("out", "");
        }
        for array in written.clone().filter(|&array| array != Array::Out) {
            let (own, stems) = match roles::of_array(plan, array) {
                Role::Result(call) => (file.collection(plan.tree, call, arrays), "values"),
                Role::Passing(call) => (file.passing(plan.tree, call), "kept selected"),
                Role::Named(stems) => (None, stems),
                Role::Element(_) => (None, "values"),
            };
            let name = own
                .into_iter()
                .chain(stems.split(' ').map(spelled))
                .chain(candidates("values items"))
                .find(|name| taken.is_free(name));
            arrays[number(array)] = taken.claim(name.unwrap_or_default(), "");
        }
        if plan.habits.sizes_first {
            for array in signature.positions(Kind::Array).map(Array::Param).chain(written) {
                lengths[number(array)] =
                    taken.claim(cased(file.case, format_args!("{}_len", arrays[number(array)])), "");
            }
        }
        if !plan.habits.returns_arrays {
            self.capacity = taken.claim(format_args!("{}_cap", arrays[number(Array::Out)]), "");
            self.flag = taken.claim("too_long", "");
        }
    }

    pub fn param(&self, at: u8) -> &Identifier {
        &self.params[usize::from(at)]
    }

    pub fn array(&self, array: Array) -> &Identifier {
        &self.arrays[number(array)]
    }

    pub fn length(&self, array: Array) -> &Identifier {
        &self.lengths[number(array)]
    }

    pub fn local(&self, local: Local) -> &str {
        self.locals.get(local.slot()).map_or("", |name| name)
    }

    /// The counter of a capped loop inside `nesting` others.
    pub fn turn(&self, nesting: usize) -> Identifier {
        self.unused("turn").nth(nesting).unwrap_or_default()
    }

    /// The counter of a loop whose body reads no local.
    pub fn spare_counter(&self) -> Identifier {
        candidates("i j k").find(|name| self.taken.is_free(name)).unwrap_or_default()
    }

    fn unused(&self, stems: &'static str) -> impl Iterator<Item = Identifier> {
        candidates(stems).filter(|name| self.taken.is_free(name) && !self.locals.contains(name))
    }

    /// Names the locals in the order that they appear.
    fn name_locals(&mut self, plan: &Plan<'_>, file: &FileNames) {
        self.locals = plan.tree.locals().map(|_| Identifier::default()).collect();
        let scoped = || plan.tree.locals().filter_map(|local| Some((local, plan.scope(local)?)));
        for at in plan.tree.all() {
            for (local, scope) in scoped().filter(|(_, scope)| scope.starts_at(at)) {
                let is_free = |name: &Identifier| {
                    scoped()
                        .all(|(other, theirs)| !scope.overlaps(theirs) || self.locals[other.slot()] != *name)
                        && self.taken.is_free(name)
                };
                let name = match scope.param {
                    Some(at) => self.param(at).clone(),
                    None => self.choose(plan.tree, file, roles::of_local(plan, local), is_free),
                };
                self.locals[local.slot()] = name;
            }
        }
    }

    fn choose(
        &self,
        tree: &Tree,
        file: &FileNames,
        role: Role,
        is_free: impl Fn(&Identifier) -> bool,
    ) -> Identifier {
        let (own, stems) = match role {
            Role::Named(stems) => (None, stems),
            Role::Element(array) if tree.scalar(array) == Scalar::Char => (None, "c d e"),
            Role::Element(array) => {
                let name = self.array(array);
                (
                    name.strip_suffix("_list").or(name.strip_suffix("List")).or(singular(name)).map(spelled),
                    "x y z",
                )
            }
            Role::Result(call) | Role::Passing(call) => (file.noun(tree, call), "value result"),
        };
        own.into_iter().chain(candidates(stems)).find(is_free).unwrap_or_default()
    }
}

fn singular(name: &str) -> Option<&str> {
    let is_plural = |stem: &&str| {
        !stem.is_empty()
            && (!stem.ends_with(['s', 'e', 'u', 'i'])
                || ["ue", "le", "me", "ve", "re"].iter().any(|end| stem.ends_with(end)))
    };
    name.strip_suffix('s').filter(is_plural).filter(|stem| !stem.contains('_'))
}

/// Each stem, then the first with ever higher numbers.
fn candidates(stems: &'static str) -> impl Iterator<Item = Identifier> {
    let first = stems.split(' ').next().unwrap_or_default();
    stems.split(' ').map(spelled).chain((2..).map(move |number| spelled(format_args!("{first}{number}"))))
}

fn spelled(text: impl Display) -> Identifier {
    Identifier::of(text, false)
}

fn default_param(params: &[Kind], text: Positions, at: usize) -> &'static str {
    let is_text = |at: usize| text >> at & 1 == 1;
    let earlier =
        (0..at).filter(|&other| params[other] == params[at] && is_text(other) == is_text(at)).count();
    match params[at] {
        Kind::Array if is_text(at) => ["s", "t", "u", "v", "w", "a", "b", "d"][earlier],
        Kind::Array => crate::lang::default_param(Kind::Array, earlier),
        Kind::Number if params.contains(&Kind::Array) => ["k", "m", "p", "q", "r", "s", "t"][earlier],
        Kind::Number if params.len() == 1 => "n",
        Kind::Number => crate::lang::default_param(Kind::Number, earlier),
    }
}
