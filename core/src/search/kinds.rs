//! The kinds of search that a job can hold. A host's jobs hold any, and a small device's only a few, since it pays
//! in flash for each kind and in RAM for the largest.
#![expect(clippy::large_enum_variant, reason = "there is no allocator to box with")]
#![expect(private_interfaces, reason = "other crates only name these types")]

use core::fmt;

use super::bank::{Bank, Givens, Shape};
use super::calls::Calls;
use super::checksum::Checksums;
use super::driver::Config;
use super::job::Search;
#[cfg(feature = "paper")]
use super::lines::{CheapestFirst, Repair};
use super::plan::Method;
#[cfg(feature = "sketch")]
use super::sketch;
#[cfg(feature = "large-programs")]
use super::{expression::Expressions, steps};
use crate::arena::Arena;
use crate::lang::{Library, Sketch};
use crate::task::Task;

/// What a search is asked.
#[derive(Clone, Copy)]
pub(super) struct Request<'c, 'm> {
    pub(super) task: Task<'m>,
    pub(super) sketch: Option<&'m Sketch>,
    pub(super) config: &'c Config<'m>,
}

/// One of several kinds of search.
pub(super) trait Kinds<'m>: Sized {
    /// The least space of the interpreter that checks what `method` proposes in `bytes` of memory.
    fn space(_method: Method, _task: Task<'_>, _bytes: usize) -> usize {
        0
    }

    /// A search with nothing to try.
    fn idle(task: Task<'m>) -> Self;

    /// Becomes the search for `method`, unless that does not fit in `arena` or is of another kind.
    fn start(
        &mut self,
        request: Request<'_, 'm>,
        method: Method,
        space: usize,
        arena: Arena<'m>,
    ) -> Option<()>;

    fn get(&self) -> &dyn Search;

    fn get_mut(&mut self) -> &mut dyn Search;

    /// Whether more memory would let it go further.
    fn is_full(&self) -> bool;

    fn takes_steps(&self) -> bool {
        false
    }

    /// What it looks for, if it is a bank.
    fn shape(&self) -> Option<Shape>;

    /// Writes whole lines on the details of what it has tried.
    fn explain(&self, _: &mut dyn fmt::Write) -> fmt::Result {
        Ok(())
    }
}

/// A search that is of use in a few dozen kilobytes.
#[expect(missing_docs, reason = "other crates only name the type")]
pub enum SmallSearch<'m> {
    Bank(Bank<'m>),
    Calls(Calls<'m>),
    Checksum(Checksums<'m>),
}

impl<'m> Kinds<'m> for SmallSearch<'m> {
    fn idle(task: Task<'m>) -> Self {
        Self::Calls(Calls::new(task, Library::EMPTY, Arena::default()))
    }

    #[inline(never)]
    fn start(&mut self, request: Request<'_, 'm>, method: Method, _: usize, arena: Arena<'m>) -> Option<()> {
        let Request { task, config, .. } = request;
        match method {
            Method::Bank(shape) => {
                *self = Self::Bank(Bank::new(task, shape, &config.costs, Givens::default(), arena)?)
            }
            Method::Calls => *self = Self::Calls(Calls::new(task, config.library, arena)),
            Method::Checksum => *self = Self::Checksum(Checksums::new(task, arena)?),
            _ => return None,
        }
        Some(())
    }

    fn get(&self) -> &dyn Search {
        match self {
            Self::Bank(search) => search,
            Self::Calls(search) => search,
            Self::Checksum(search) => search,
        }
    }

    fn get_mut(&mut self) -> &mut dyn Search {
        match self {
            Self::Bank(search) => search,
            Self::Calls(search) => search,
            Self::Checksum(search) => search,
        }
    }

    fn is_full(&self) -> bool {
        matches!(self, Self::Bank(bank) if bank.is_full())
    }

    fn shape(&self) -> Option<Shape> {
        if let Self::Bank(bank) = self { Some(bank.shape()) } else { None }
    }
}

/// Any search of this build.
pub enum AnySearch<'m> {
    Small(SmallSearch<'m>),
    #[cfg(feature = "large-programs")]
    Steps(steps::Steps<'m>),
    #[cfg(feature = "large-programs")]
    Expression(Expressions<'m>),
    #[cfg(feature = "paper")]
    Enumeration(CheapestFirst<'m>),
    #[cfg(feature = "paper")]
    Repair(Repair<'m>),
    #[cfg(feature = "sketch")]
    Sketch(sketch::Filler<'m>),
}

/// The search inside a reference to an [`AnySearch`], as a trait object.
macro_rules! inner {
    ($any:expr, $get:ident) => {
        match $any {
            AnySearch::Small(search) => search.$get(),
            #[cfg(feature = "large-programs")]
            AnySearch::Steps(search) => search,
            #[cfg(feature = "large-programs")]
            AnySearch::Expression(search) => search,
            #[cfg(feature = "paper")]
            AnySearch::Enumeration(search) => search,
            #[cfg(feature = "paper")]
            AnySearch::Repair(search) => search,
            #[cfg(feature = "sketch")]
            AnySearch::Sketch(search) => search,
        }
    };
}

#[allow(unused_variables, unreachable_patterns, reason = "they serve the kinds that a build leaves out")]
impl<'m> Kinds<'m> for AnySearch<'m> {
    fn idle(task: Task<'m>) -> Self {
        Self::Small(SmallSearch::idle(task))
    }

    fn space(method: Method, task: Task<'_>, bytes: usize) -> usize {
        match method {
            #[cfg(feature = "sketch")]
            Method::Sketch { .. } => sketch::space_for(task, bytes),
            #[cfg(feature = "large-programs")]
            Method::Steps => steps::SPACE + crate::lang::MAX_SCRATCH * task.longest(),
            _ => 0,
        }
    }

    fn start(
        &mut self,
        request: Request<'_, 'm>,
        method: Method,
        space: usize,
        arena: Arena<'m>,
    ) -> Option<()> {
        let Request { task, sketch, config } = request;
        *self = match method {
            #[cfg(feature = "large-programs")]
            Method::Steps => steps::Steps::new(task, config, arena).map(Self::Steps),
            #[cfg(feature = "large-programs")]
            Method::Expression(_) => Expressions::new(task, &config.costs, arena).map(Self::Expression),
            #[cfg(feature = "sketch")]
            Method::Sketch { climbs } => {
                sketch::Filler::new(task, (sketch?, climbs), config.seed, space, arena).map(Self::Sketch)
            }
            #[cfg(feature = "paper")]
            Method::Enumeration => CheapestFirst::new(task, config.language, arena).map(Self::Enumeration),
            #[cfg(feature = "paper")]
            Method::Repair { stream } => {
                let seed = config.seed ^ u64::from(stream) << 56;
                Repair::new(task, config.language, seed, config.searches.em, arena).map(Self::Repair)
            }
            _ => {
                let mut search = SmallSearch::idle(task);
                search.start(request, method, space, arena).map(|()| Self::Small(search))
            }
        }?;
        Some(())
    }

    fn get(&self) -> &dyn Search {
        inner!(self, get)
    }

    fn get_mut(&mut self) -> &mut dyn Search {
        inner!(self, get_mut)
    }

    fn is_full(&self) -> bool {
        match self {
            Self::Small(search) => search.is_full(),
            #[cfg(feature = "large-programs")]
            Self::Steps(steps) => steps.is_full(),
            _ => false,
        }
    }

    #[cfg(feature = "large-programs")]
    fn takes_steps(&self) -> bool {
        matches!(self, Self::Steps(_))
    }

    fn shape(&self) -> Option<Shape> {
        match self {
            Self::Small(search) => search.shape(),
            _ => None,
        }
    }

    #[cfg(feature = "large-programs")]
    fn explain(&self, f: &mut dyn fmt::Write) -> fmt::Result {
        if let Self::Steps(steps) = self { steps.explain(f) } else { Ok(()) }
    }
}
