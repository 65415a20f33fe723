//! The functions of one file, and what they share: imports, helpers and names.

use core::cell::{Cell, RefCell};
use core::fmt::{self, Display, Formatter};

use super::helpers::{Helpers, Uses};
use super::language::Language;
use super::{Printer, scan, text};
use crate::emit::plan::{FileNames, Naming, Plan};
use crate::emit::tree::Tree;
use crate::emit::versions::{MAX_VERSIONS, Summary, Version, Versions};
use crate::emit::{Part, Source};
use crate::lang::{Array, Characters, Returns};

pub struct File<'s> {
    pub(super) source: &'s Source<'s>,
    pub(super) language: &'static dyn Language,
    pub(super) helpers: Helpers,
    pub(super) names: FileNames,
    versions: &'s Versions<'s>,
    /// What the function being written has used; once all are rehearsed, what the file does.
    pub(super) uses: Uses,
    needs: [Cell<u64>; MAX_VERSIONS],
    /// A tree is large, so the functions take turns in one.
    tree: &'s RefCell<Tree>,
    built: Cell<Option<usize>>,
}

impl File<'_> {
    pub fn write(f: &mut Formatter<'_>, source: &Source<'_>) -> fmt::Result {
        let versions = Versions::of(source.program, source.types).expect("`with_types` counted them");
        let tree = RefCell::new(Tree::new(source.program.signature(), source.forbidden));
        let mut file = File {
            source,
            language: source.target.language(),
            helpers: Helpers::default(),
            names: FileNames::new(source),
            versions: &versions,
            uses: Uses::default(),
            needs: Default::default(),
            tree: &tree,
            built: Cell::new(None),
        };
        file.rehearse()?;
        file.names.name_callees(versions.all(), file.uses.callees());
        file.helpers.name(file.language, &file.uses, &mut file.names);
        let code = text(|f| file.remark(f).and_then(|()| file.language.file(&file, f)));
        let test = |f: &mut Formatter<'_>, tests, alone| {
            file.with_printer(file.main_version(), true, |p| file.language.test(p, f, tests, alone))
        };
        match &source.part {
            Part::Function => code.fmt(f),
            Part::Test(tests) => test(f, tests, true),
            Part::Both(tests) => writeln!(f, "{code}").and_then(|()| test(f, tests, false)),
        }
    }

    fn remark(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.source.remark.is_empty() {
            return Ok(());
        }
        let [open, close] = self.language.syntax().comment;
        let kept = self.source.remark.matches(|c: char| c.is_ascii_alphanumeric() || " ,.-".contains(c));
        // Java's comments are for its documentation, which this is not.
        write!(f, "{open:.2} ")?;
        kept.into_iter().try_for_each(|letter| f.write_str(letter))?;
        writeln!(f, "{close}")
    }

    /// Writes every function to nowhere and without names, which shows what each needs.
    fn rehearse(&self) -> fmt::Result {
        let mut all = heapless::Vec::<Uses, MAX_VERSIONS>::new();
        for version in 0..=self.main_version() {
            let summary = self.with_printer(version, false, |p| {
                let function = text(|f| self.language.function(p, f));
                self.note_imports(&function)?;
                // That a function may give up, or reads its text, shows in its body and changes its head.
                if p.may_refuse() || p.text_params().next().is_some() {
                    self.note_imports(&function)?;
                }
                let gives_array = p.tree.signature.returns == Returns::Array;
                let extent = p.plan.storage(Array::Out).extent.filter(|_| gives_array);
                Ok(Summary::of(p.tree, extent, p.may_refuse()))
            })?;
            self.tree.borrow_mut().callees.extend([summary]);
            all.extend([self.uses.take()]);
        }
        // A call that turned out to be dead brings nothing in.
        for (version, uses) in all.iter().enumerate().rev() {
            if version == self.main_version() || self.uses.callees().any(|callee| callee == version) {
                self.uses.add(uses);
            }
        }
        self.note_imports(text(|f| self.helper_functions(f, "", "")))
    }

    fn main_version(&self) -> usize {
        self.versions.all().len() - 1
    }

    fn with_printer<T>(&self, at: usize, named: bool, write: impl FnOnce(&Printer<'_>) -> T) -> T {
        let (mut tree, version) = (self.tree.borrow_mut(), &self.versions.all()[at]);
        if self.built.replace(Some(at)) != Some(at) {
            self.source.build(&mut tree, self.versions, version);
        }
        self.with_plan(&tree, at, named, write)
    }

    /// Its large frame is not on the stack while a tree is built.
    #[inline(never)]
    fn with_plan<T>(&self, tree: &Tree, at: usize, named: bool, write: impl FnOnce(&Printer<'_>) -> T) -> T {
        let plan = Plan::new(tree, self.source.target, self.source.style.notation);
        let (mut names, is_main) = (Naming::default(), at == self.main_version());
        let Version { function, types, .. } = self.versions.all()[at];
        if named {
            names.name(&plan, &self.names, (!is_main).then_some((at, function)));
        }
        write(&Printer {
            file: self,
            language: self.language,
            syntax: self.language.syntax(),
            plan: &plan,
            tree: plan.tree,
            types: &plan.types,
            notation: self.source.style.notation,
            characters: Characters::among_constants(function, function.text() | types.text()),
            names: &names,
            is_main,
            needs: &self.needs[at],
        })
    }

    /// The function that was asked for.
    pub(super) fn main(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.with_printer(self.main_version(), true, |p| self.language.function(p, f))
    }

    /// The functions that it calls, each after `gap` and after those that it calls.
    pub(super) fn callees(&self, f: &mut Formatter<'_>, gap: &str) -> fmt::Result {
        self.uses.callees().try_for_each(|version| {
            f.write_str(gap)?;
            self.with_printer(version, true, |p| self.language.function(p, f))
        })
    }

    pub(super) fn longest_array(&self) -> u32 {
        self.language.longest_array().max(self.source.program.room() as u32)
    }

    fn note_imports(&self, code: impl Display) -> fmt::Result {
        let imports = self.language.imports().iter().enumerate();
        scan(code, |piece| {
            imports
                .clone()
                .filter(|(_, (word, _))| piece.contains(word))
                .for_each(|(at, _)| self.uses.import(at));
        })
    }

    /// The needed imports, each on its line.
    pub(super) fn imports(&self) -> impl Display {
        let needed = self.language.imports().iter().enumerate().filter(|&(at, _)| self.uses.imports(at));
        text(move |f| needed.clone().try_for_each(|(_, (_, line))| writeln!(f, "{line}")))
    }
}
