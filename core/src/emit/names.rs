//! Identifiers for each target language.

use super::Target;
use super::print::Case;
pub use crate::lang::{Identifier, Names};

impl<const N: usize> Names<N> {
    /// Names for source code. Rust's are in `snake_case`, as its compiler asks.
    ///
    /// ```
    /// use exempla_core::emit::{Names, Target};
    ///
    /// let mut names = Names::<4>::new(Target::C);
    /// assert_eq!(&*names.function("round", "f"), "round_");
    /// assert_eq!(&*names.claim("Größe (cm) */", "x"), "Grosse_cm");
    /// assert_eq!(&*names.claim("温度", "x"), "x");
    /// assert_eq!(&*names.claim("x", "x"), "x2");
    /// ```
    pub fn new(target: Target) -> Self {
        let syntax = target.language().syntax();
        Self::keeping(syntax.is_reserved, syntax.case == Case::OnlySnake)
    }
}

/// More than any listed word has, with a space on each side.
const SPACED_BYTES: usize = 32;

/// Whether `word` is in a list with spaces between.
pub(super) fn has(list: &str, word: &str) -> bool {
    // One vectorised search of the list is much quicker than splitting it.
    let mut spaced = heapless::String::<SPACED_BYTES>::new();
    [" ", word, " "].into_iter().try_for_each(|part| spaced.push_str(part)).is_ok()
        && (list.starts_with(&spaced[1..])
            || list.ends_with(&spaced[..=word.len()])
            || list.contains(&*spaced))
}

#[cfg(test)]
mod tests {
    use super::{Names, Target, has};

    #[test]
    fn only_whole_words_are_listed() {
        let list = "do double IllegalArgumentException while";
        assert!(list.split(' ').all(|word| has(list, word)));
        assert!(!["", "d", "ouble", "hile", &"o".repeat(99)].iter().any(|word| has(list, word)));
    }

    #[test]
    fn any_text_becomes_a_distinct_identifier() {
        let texts = ["int", "int", "maxValue", "2nd", "__x__", "", "Δt", "INT32_MAX", "INT32_MAX", "self"];
        for (target, expected) in [
            (Target::C, "int_ int_2 maxValue x2nd x x2 deltat INT32_MAX_ INT32_MAX_2 self"),
            (Target::Java, "int_ int_2 maxValue x2nd x x2 deltat INT32_MAX INT32_MAX2 self"),
            (Target::Rust, "int int2 max_value x2nd x x2 deltat int32_max int32_max2 self_"),
        ] {
            let mut names = Names::<10>::new(target);
            assert_eq!(texts.map(|text| names.claim(text, "x").to_string()).join(" "), expected);
        }
    }

    #[test]
    fn long_names_stay_distinct() {
        let (mut names, long) = (Names::<2>::avoiding(&[]), "a".repeat(500));
        assert_ne!(names.claim(&long, "x"), names.claim(&long, "x"));
    }
}
