//! Automatic corpus refactoring: each program gives way to an equivalent that ranks earlier.

use serde::{Deserialize, Serialize};

/// A guided search, as seen by one round. `index` is a program's place in the corpus.
pub trait Finder {
    /// One program.
    type Program;

    /// What the search finds from the examples of `original`.
    fn find(&mut self, index: usize, original: &Self::Program) -> Option<Self::Program>;

    /// Whether `found` comes strictly before `original` in the ranking for those examples.
    fn ranks_earlier(&mut self, index: usize, found: &Self::Program, original: &Self::Program) -> bool;

    /// Whether the two also agree beyond those examples.
    fn equivalent(&mut self, found: &Self::Program, original: &Self::Program) -> bool;
}

/// What a round did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The programs for whose examples the search found a fit.
    pub found: usize,
    /// Those of them that were replaced.
    pub replaced: usize,
}

/// One round. The caller then trains again, from fresh weights.
pub fn refactor<F: Finder>(corpus: &mut [F::Program], finder: &mut F) -> Tally {
    let mut tally = Tally::default();
    for (index, original) in corpus.iter_mut().enumerate() {
        let Some(found) = finder.find(index, original) else { continue };
        tally.found += 1;
        if finder.ranks_earlier(index, &found, original) && finder.equivalent(&found, original) {
            *original = found;
            tally.replaced += 1;
        }
    }
    tally
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Words rank by length, and are equivalent if they start alike.
    struct Answers([Option<&'static str>; 4]);

    impl Finder for Answers {
        type Program = &'static str;

        fn find(&mut self, index: usize, _: &&str) -> Option<&'static str> {
            self.0[index]
        }

        fn ranks_earlier(&mut self, _: usize, found: &&str, original: &&str) -> bool {
            found.len() < original.len()
        }

        fn equivalent(&mut self, found: &&str, original: &&str) -> bool {
            found[..1] == original[..1]
        }
    }

    #[test]
    fn replaces_only_by_earlier_equivalents() {
        let mut corpus = ["aa", "bb", "cc", "dd"];
        let tally = refactor(&mut corpus, &mut Answers([Some("a"), Some("x"), Some("ccc"), None]));
        assert_eq!((corpus, tally), (["a", "bb", "cc", "dd"], Tally { found: 3, replaced: 1 }));
    }
}
