//! Turns any text into safe, distinct identifiers.

use core::fmt::{self, Write};
use core::ops::Deref;

use super::{Kind, MAX_PARAMS};

/// The name of a parameter that the user did not name, after `earlier` ones of its type.
pub const fn default_param(kind: Kind, earlier: usize) -> &'static str {
    let names: [_; MAX_PARAMS] = match kind {
        Kind::Number => ["a", "b", "c", "d", "e", "g", "h", "k"],
        Kind::Array => ["xs", "ys", "zs", "ws", "vs", "us", "ts", "rs"],
    };
    names[earlier]
}

/// Longer text is cut to this many letters.
const LONGEST_STEM: usize = 48;

/// ASCII letters, digits and underscores, starting with a letter. It is safe in comments too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identifier(heapless::String<{ LONGEST_STEM + 8 }, u8>);

impl Identifier {
    /// The letters and digits of `text`, with one underscore for each gap between them.
    pub(crate) fn of(text: impl fmt::Display, snake_case: bool) -> Self {
        let mut speller = Speller { name: Self::default(), snake_case, gap: false, after_lowercase: false };
        // The speller takes any text.
        let _ = write!(speller, "{text}");
        speller.name
    }

    fn with(&self, suffix: impl fmt::Display) -> Self {
        let mut name = self.clone();
        // A stem leaves room for any suffix used here.
        let _ = write!(name.0, "{suffix}");
        name
    }

    /// The name in `UpperCamelCase`, as Java names a class.
    pub fn camel_case(&self) -> Self {
        let mut name = Self::default();
        for word in self.split('_').filter(|word| !word.is_empty()) {
            name = name.with(char::from(word.as_bytes()[0].to_ascii_uppercase())).with(&word[1..]);
        }
        name
    }

    /// The name in `CAPITALS`, as constants are named.
    pub fn capitals(&self) -> Self {
        let mut name = Self::of(self, true);
        name.0.make_ascii_uppercase();
        name
    }
}

impl Deref for Identifier {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

struct Speller {
    name: Identifier,
    snake_case: bool,
    gap: bool,
    after_lowercase: bool,
}

impl Speller {
    fn letter(&mut self, letter: char) {
        let name = &mut self.name.0;
        if name.len() >= LONGEST_STEM - 1 {
            return;
        }
        let starts_word =
            self.gap || (self.snake_case && self.after_lowercase && letter.is_ascii_uppercase());
        if name.is_empty() && letter.is_ascii_digit() {
            let _ = name.push('x');
        } else if starts_word && !name.is_empty() {
            let _ = name.push('_');
        }
        let _ = name.push(if self.snake_case { letter.to_ascii_lowercase() } else { letter });
        (self.gap, self.after_lowercase) = (false, letter.is_ascii_lowercase());
    }
}

impl Write for Speller {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for letter in text.chars() {
            match in_ascii(letter) {
                _ if letter.is_ascii_alphanumeric() => self.letter(letter),
                Some(spelling) => spelling.chars().for_each(|letter| self.letter(letter)),
                None => self.gap = true,
            }
        }
        Ok(())
    }
}

/// Spellings of accented Latin letters and of the Greek ones that name quantities.
fn in_ascii(letter: char) -> Option<&'static str> {
    const SPELLINGS: &str = "àáâãäåāăą=a çćč=c ďđ=d èéêëēėęě=e ğ=g ìíîïīı=i ł=l ñńň=n òóôõöøő=o ř=r śşš=s ţť=t \
        ùúûüūůű=u ýÿ=y źżž=z ß=ss æ=ae œ=oe ²=2 ³=3 α=alpha β=beta γ=gamma δ=delta ε=epsilon η=eta θ=theta \
        κ=kappa λ=lambda μµ=mu ν=nu π=pi ρ=rho σ=sigma τ=tau φ=phi ψ=psi ω=omega";
    if letter.is_ascii() {
        return None;
    }
    // A combining accent belongs to the letter before it.
    if ('\u{300}'..='\u{36f}').contains(&letter) {
        return Some("");
    }
    let lowercase = letter.to_lowercase().next()?;
    let mut pairs = SPELLINGS.split(' ').filter_map(|pair| pair.split_once('='));
    pairs.find(|(letters, _)| letters.contains(lowercase)).map(|(_, spelling)| spelling)
}

/// Hands out up to `N` identifiers that differ from each other and from a language's own words.
///
/// Earlier claims keep their spelling, so claim the user's names before your own.
#[derive(Clone, Debug)]
pub struct Names<const N: usize> {
    /// Whether a word is kept from variables or, with `true`, from functions.
    is_kept: fn(&str, bool) -> bool,
    snake_case: bool,
    keywords: &'static [&'static str],
    taken: heapless::Vec<Identifier, N>,
}

impl<const N: usize> Names<N> {
    /// Names for a language that keeps the words for which `is_kept` holds.
    pub(crate) const fn keeping(is_kept: fn(&str, bool) -> bool, snake_case: bool) -> Self {
        Self { is_kept, snake_case, keywords: &[], taken: heapless::Vec::new() }
    }

    /// Names for another notation, which keeps `keywords` for itself.
    pub const fn avoiding(keywords: &'static [&'static str]) -> Self {
        Self { is_kept: |_, _| false, snake_case: false, keywords, taken: heapless::Vec::new() }
    }

    /// A new variable name close to `text`, or to `fallback` if `text` has no usable letter.
    ///
    /// # Panics
    /// After `N` names.
    pub fn claim(&mut self, text: impl fmt::Display, fallback: impl fmt::Display) -> Identifier {
        self.take(self.stem(text, fallback), false)
    }

    /// As [`Self::claim`], for a function: it also keeps clear of the standard library's.
    pub fn function(&mut self, text: impl fmt::Display, fallback: impl fmt::Display) -> Identifier {
        self.take(self.stem(text, fallback), true)
    }

    /// A new constant's name, which keeps its capitals.
    pub fn constant(&mut self, text: impl fmt::Display) -> Identifier {
        self.take(Identifier::of(text, false), false)
    }

    /// Whether a variable could have exactly this name.
    pub fn is_free(&self, name: &str) -> bool {
        !self.is_reserved(name, false) && !self.is_taken(name)
    }

    fn stem(&self, text: impl fmt::Display, fallback: impl fmt::Display) -> Identifier {
        let stems = [Identifier::of(text, self.snake_case), Identifier::of(fallback, self.snake_case)];
        stems.into_iter().find(|stem| !stem.is_empty()).unwrap_or_else(|| Identifier::of("x", false))
    }

    fn take(&mut self, stem: Identifier, is_function: bool) -> Identifier {
        let mut name = if self.is_reserved(&stem, is_function) { stem.with('_') } else { stem.clone() };
        let apart = stem.ends_with(|last: char| last.is_ascii_digit()) || name != stem;
        let mut number = 1;
        while self.is_reserved(&name, is_function) || self.is_taken(&name) {
            number += 1;
            name = stem.with(if apart { "_" } else { "" }).with(number);
        }
        assert!(self.taken.push(name.clone()).is_ok(), "more than {N} names");
        name
    }

    fn is_taken(&self, name: &str) -> bool {
        self.taken.iter().any(|taken| **taken == *name)
    }

    fn is_reserved(&self, name: &str, is_function: bool) -> bool {
        self.keywords.contains(&name) || (self.is_kept)(name, is_function)
    }
}
