//! What a model's file says about its inputs and outputs.

use core::fmt;

use super::FEATURES_VERSION;
use crate::search::Symbol;

/// The version of the language as models know it. New operators leave it alone, as a model names its own.
const VERSION: u32 = 1;

/// Why a model does not suit this build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Mismatch {
    #[error("it is not an Exempla guide: its metadata has no readable `{}` entry", Metadata::KEY)]
    NotAGuide,
    #[error("it is for version {0} of the language, and this build has version {VERSION}")]
    Language(u32),
    #[error("it reads version {0} of the features, and this build has version {FEATURES_VERSION}")]
    Features(u32),
    #[error("its output {0} is for a symbol that this language lacks")]
    Symbol(usize),
    #[error("it is damaged: its weights do not have the sum in its `{}` entry", Metadata::SUM_KEY)]
    Weights,
}

/// The symbol of each output, and its usual rate. It is written as
/// `language=1 features=1 Add=0.4 Sub=0.2 @fold:max=0.1`. What has no
/// output keeps its hand-set cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metadata<'a>(&'a str);

/// What an output of a network is the rate of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output<'a> {
    /// An entry of the cost table.
    Symbol(Symbol),
    /// The text of a word.
    Word(&'a str),
}

impl<'a> Metadata<'a> {
    /// The name of the entry in an ONNX file.
    pub const KEY: &'static str = "exempla";

    /// The name of the entry that holds [`Self::sum`]. A file without one is not checked.
    pub const SUM_KEY: &'static str = "exempla.adler32";

    /// The checksum of the bytes of a model's tensors.
    pub fn sum<'t>(tensors: impl Iterator<Item = &'t [u8]>) -> u32 {
        let mut sum = adler2::Adler32::new();
        tensors.for_each(|bytes| sum.write_slice(bytes));
        sum.checksum()
    }

    /// Reads a file's entries, which `entry` looks up by name, and checks its `tensors` against them.
    pub fn read(
        entry: impl Fn(&str) -> Option<&'a str>,
        tensors: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Self, Mismatch> {
        let metadata = Self::parse(entry(Self::KEY))?;
        let is_whole = entry(Self::SUM_KEY).is_none_or(|sum| sum.parse() == Ok(Self::sum(tensors)));
        is_whole.then_some(metadata).ok_or(Mismatch::Weights)
    }

    /// Reads the entry, if the file has one.
    pub fn parse(text: Option<&'a str>) -> Result<Self, Mismatch> {
        let mut pairs = pairs(text.unwrap_or_default());
        for (key, ours, mismatch) in [
            ("language", VERSION, Mismatch::Language as fn(_) -> _),
            ("features", FEATURES_VERSION, Mismatch::Features),
        ] {
            let theirs = pairs.next().filter(|pair| pair.0 == key).and_then(|pair| pair.1.parse().ok());
            match theirs.ok_or(Mismatch::NotAGuide)? {
                theirs if theirs == ours => {}
                theirs => return Err(mismatch(theirs)),
            }
        }
        pairs.enumerate().try_for_each(|pair| output(pair).map(drop))?;
        Ok(Self(text.unwrap_or_default()))
    }

    /// Each output, and its usual rate.
    pub fn outputs(self) -> impl Iterator<Item = (Output<'a>, f32)> {
        pairs(self.0).skip(2).enumerate().flat_map(output)
    }

    /// Writes the entry for these outputs.
    pub fn write(
        f: &mut impl fmt::Write,
        outputs: impl IntoIterator<Item = (Output<'a>, f32)>,
    ) -> fmt::Result {
        write!(f, "language={VERSION} features={FEATURES_VERSION}")?;
        outputs.into_iter().try_for_each(|(output, rate)| match output {
            Output::Symbol(symbol) => write!(f, " {}={rate}", symbol.name()),
            Output::Word(word) => write!(f, " @{word}={rate}"),
        })
    }
}

fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(' ').map(|pair| pair.rsplit_once('=').unwrap_or_default())
}

fn output<'a>((at, (name, rate)): (usize, (&'a str, &str))) -> Result<(Output<'a>, f32), Mismatch> {
    let rate = rate.parse().ok().filter(|&rate| 0.0 < rate && rate <= 1.0).ok_or(Mismatch::NotAGuide)?;
    let output = name.strip_prefix('@').map(Output::Word).or_else(|| Symbol::named(name).map(Output::Symbol));
    Ok((output.ok_or(Mismatch::Symbol(at + 1))?, rate))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_it_writes_and_names_each_mismatch() {
        let all =
            || Symbol::all().map(Output::Symbol).chain([Output::Word("map:>=")]).map(|output| (output, 0.25));
        let mut text = String::new();
        Metadata::write(&mut text, all()).unwrap();
        assert!(Metadata::parse(Some(&text)).unwrap().outputs().eq(all()));
        for (from, to, mismatch) in [
            ("language=", "language=9", Mismatch::Language(90 + VERSION)),
            ("features=", "features=9", Mismatch::Features(90 + FEATURES_VERSION)),
            ("Neg=", "Teleport=", Mismatch::Symbol(2)),
            ("0.25", "0", Mismatch::NotAGuide),
        ] {
            assert_eq!(Metadata::parse(Some(&text.replace(from, to))), Err(mismatch));
        }
        assert_eq!(Metadata::parse(None), Err(Mismatch::NotAGuide));
    }
}
