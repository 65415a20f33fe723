//! The words that Java keeps for itself.

use crate::emit::names::has;

const JAVA_KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default \
    do double else enum extends false final finally float for goto if implements import instanceof int interface \
    long native new null package private protected public return short static strictfp super switch \
    synchronized this throw throws transient true try void volatile while";

/// Words that no type may be called, and names that the code relies on.
const JAVA_WORDS: &str = "java permits record sealed var yield \
    Arrays AssertionError Double IllegalArgumentException Integer Long Math Object StandardCharsets StrictMath String System";

/// A static method cannot hide these methods of `Object`.
const JAVA_METHODS: &str = "clone equals finalize getClass hashCode notify notifyAll toString wait";

pub fn is_keyword(word: &str) -> bool {
    has(JAVA_KEYWORDS, word)
}

pub fn is_reserved(word: &str, is_function: bool) -> bool {
    is_keyword(word) || has(JAVA_WORDS, word) || (is_function && has(JAVA_METHODS, word))
}
