//! The constants and small functions that emitted code may need.
//!
//! In a template, `$name` is the helper's own name, `$value` a constant's value, `$type` the type that it
//! works on, `$zero` that type's zero, and `$limit` the name of the limit to arrays. No template multiplies,
//! shifts or divides unless that is its job, so a host can forbid those operators.

use core::cell::Cell;
use core::fmt::{self, Formatter};

use super::language::Language;
use super::literal::digits;
use super::{File, Need, Printer, fill, line_at, text};
use crate::emit::plan::FileNames;
use crate::emit::versions::MAX_VERSIONS;
use crate::emit::{Identifier, Scalar};
use crate::lang::{Array, WHILE_LIMIT};

macro_rules! helpers {
    ($($helper:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Helper { $($helper),* }

        const ALL: &[Helper] = &[$(Helper::$helper),*];
    };
}

helpers! {
    MaxTurns MaxLength Wrap ToUnsigned Signed8 Signed16 At AtWithin Min Max MinSize MaxSize Excess Abs Div Rem FloorDiv FloorMod Udiv Urem
    Umin Umax MulDiv UmulDiv UmulShift Sort Reverse Reserve
}

/// Defines `template`, which gives the name and the text of each helper that a language has.
macro_rules! templates {
    ($($helper:ident $name:literal $text:literal)*) => {
        use $crate::emit::print::helpers::Helper;

        pub const fn template(helper: Helper) -> Option<(&'static str, &'static str)> {
            match helper {
                $(Helper::$helper => Some(($name, $text)),)*
                _ => None,
            }
        }
    };
}
pub(super) use templates;

/// The most that a file can need: five helpers come in any type.
pub const MAX_HELPERS: usize = ALL.len() + 5 * (Scalar::OF_ELEMENTS.len() - 1);

impl Helper {
    const fn is_constant(self) -> bool {
        matches!(self, Self::MaxTurns | Self::MaxLength)
    }
}

/// What some code uses from outside its functions.
#[derive(Default)]
pub struct Uses {
    /// For each helper, a bit for each type that it is needed in.
    helpers: [Cell<u8>; ALL.len()],
    /// A bit for each of the language's imports.
    imports: Cell<u8>,
    /// A bit for each of the program's functions.
    callees: Cell<u32>,
}

const _: () = assert!(MAX_VERSIONS <= u32::BITS as usize);

impl Uses {
    pub fn take(&self) -> Self {
        let taken = Self::default();
        taken.helpers.iter().zip(&self.helpers).for_each(|(taken, ours)| taken.swap(ours));
        taken.imports.swap(&self.imports);
        taken.callees.swap(&self.callees);
        taken
    }

    pub fn add(&self, other: &Self) {
        self.helpers
            .iter()
            .zip(&other.helpers)
            .for_each(|(ours, other)| ours.update(|set| set | other.get()));
        self.imports.update(|set| set | other.imports.get());
        self.callees.update(|set| set | other.callees.get());
    }

    pub fn import(&self, at: usize) {
        self.imports.update(|set| set | 1 << at);
    }

    pub fn imports(&self, at: usize) -> bool {
        self.imports.get() & 1 << at != 0
    }

    pub fn call(&self, version: u8) {
        self.callees.update(|set| set | 1 << version);
    }

    pub fn callees(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let callees = self.callees.get();
        (0..MAX_VERSIONS).filter(move |version| callees & 1 << version != 0)
    }

    fn types(&self, helper: Helper) -> impl Iterator<Item = Scalar> + use<> {
        let types = self.helpers[helper as usize].get();
        Scalar::OF_ELEMENTS.into_iter().filter(move |&scalar| types & 1 << scalar as u8 != 0)
    }
}

/// The names of one file's helpers.
#[derive(Default)]
pub struct Helpers(heapless::Vec<(Helper, Scalar, Identifier), MAX_HELPERS>);

impl Helpers {
    /// Names those that a rehearsal asked for. One that comes in several types gets a suffix.
    pub fn name(&mut self, language: &dyn Language, uses: &Uses, names: &mut FileNames) {
        for &helper in ALL {
            let stem = language.helper(helper).map_or("", |(name, _)| name);
            let has_twins = uses.types(helper).count() > 1;
            for scalar in uses.types(helper) {
                let name = match (helper.is_constant(), has_twins) {
                    (true, _) => names.constant(stem),
                    (_, true) => names.function(format_args!("{stem}_{scalar}")),
                    _ => names.function(stem),
                };
                assert!(self.0.push((helper, scalar, name)).is_ok(), "room is kept for every helper");
            }
        }
    }
}

impl Printer<'_> {
    /// The name of a helper that works on the program's own values.
    pub(super) fn helper(&self, helper: Helper) -> &str {
        self.file.helper(helper, Scalar::I32)
    }

    /// The name of a helper that works on `array`.
    pub(super) fn helper_for(&self, helper: Helper, array: Array) -> &str {
        self.file.helper(helper, self.types.carrier(array))
    }

    /// The name of the limit past which the function gives up.
    pub(super) fn limit(&self) -> &str {
        self.need(Need::Refusal);
        self.helper(Helper::MaxLength)
    }
}

impl File<'_> {
    /// A helper's name, which is empty during the rehearsal.
    fn helper(&self, helper: Helper, scalar: Scalar) -> &str {
        self.uses.helpers[helper as usize].update(|set| set | 1 << scalar as u8);
        self.helpers
            .0
            .iter()
            .find(|named| (named.0, named.1) == (helper, scalar))
            .map_or("", |named| &named.2)
    }

    /// Writes the needed constants, each between `before` and `after`.
    pub(super) fn constants(&self, f: &mut Formatter<'_>, before: &str, after: &str) -> fmt::Result {
        self.definitions(f, true, before, after)
    }

    /// Writes the needed helper functions, each between `before` and `after`.
    pub(super) fn helper_functions(&self, f: &mut Formatter<'_>, before: &str, after: &str) -> fmt::Result {
        self.definitions(f, false, before, after)
    }

    fn definitions(&self, f: &mut Formatter<'_>, constants: bool, before: &str, after: &str) -> fmt::Result {
        for &helper in ALL.iter().filter(|helper| helper.is_constant() == constants) {
            for scalar in self.uses.types(helper) {
                write!(f, "{before}{}{after}", text(|f| self.definition(f, helper, scalar)))?;
            }
        }
        Ok(())
    }

    fn definition(&self, f: &mut Formatter<'_>, helper: Helper, scalar: Scalar) -> fmt::Result {
        let syntax = self.language.syntax();
        let (_, template) = self.language.helper(helper).expect("a language asks only for its own helpers");
        let blank = |f: &mut Formatter<'_>, word: &str| match word {
            "name" => f.write_str(self.helper(helper, scalar)),
            "type" => f.write_str(self.language.scalar_name(scalar)),
            "limit" => f.write_str(self.helper(Helper::MaxLength, Scalar::I32)),
            "zero" => f.write_str(if scalar == Scalar::Bool { syntax.truths[0] } else { "0" }),
            _ if helper == Helper::MaxTurns => digits(f, syntax, WHILE_LIMIT),
            _ => digits(f, syntax, self.longest_array()),
        };
        let mut lines = template.lines().skip(1);
        lines.try_for_each(|line| line_at!(f, syntax.member_depth, "{}", text(|f| fill(f, line, blank))))
    }
}
