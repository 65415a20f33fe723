//! The programs that everything is learned from, and the tasks that they make.

mod domain;
mod examples;
mod exclude;
mod relatives;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
pub use domain::Domain;
pub use examples::{Care, Examples, run};
pub use exclude::Exclusions;
use exempla_core::lang::{Program, text};
pub use relatives::parts;

/// Where the model-written corpus lies.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus");
/// One entry in so many is kept out of training.
const HELD_OUT: usize = 5;
/// Starts the comment that gives an entry's [`Domain`].
pub const INPUTS: &str = "# inputs:";

/// One program, and what its callers pass.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name of its function.
    pub name: String,
    /// Its text.
    pub source: String,
    /// The program, with its helpers.
    pub program: Program,
    /// Its inputs. Without one, each task picks a usual domain.
    pub domain: Option<Domain>,
    /// Whether it is kept out of training, to measure and calibrate what was learned.
    pub is_held_out: bool,
}

impl Entry {
    /// Reads functions without a version line, or a saved program. A comment may give the inputs.
    pub fn parse(source: &str) -> Result<Self> {
        let is_saved = source.lines().any(|line| line.trim_start().starts_with("exempla program"));
        let whole =
            if is_saved { source.to_owned() } else { format!("exempla program 2\n{source}\nend program") };
        let (program, style) = text::parse(&whole).map_err(|error| anyhow!("{error}"))?;
        let inputs = source.lines().find_map(|line| line.trim_start().strip_prefix(INPUTS));
        let domain = inputs.map(|inputs| Domain::parse(inputs, program.signature())).transpose()?;
        Ok(Self { name: style.name.into(), source: source.into(), program, domain, is_held_out: false })
    }
}

/// The entries of every `.exm` file in `folder`, but for those that `exclusions` cover.
pub fn read(folder: &Path, exclusions: &Exclusions) -> Result<Vec<Entry>> {
    let listing = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "exm"));
    paths.sort();
    let mut entries = Vec::new();
    for path in paths {
        let source = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let source = source.replace("\r\n", "\n");
        let blocks = source.split("\n\n").filter(|block| block.lines().any(|line| line.starts_with("fn ")));
        for (at, block) in blocks.enumerate() {
            let place = || format!("{}, program {}", path.display(), at + 1);
            let is_held_out = at % HELD_OUT == HELD_OUT - 1;
            entries.push(Entry { is_held_out, ..Entry::parse(block).with_context(place)? });
        }
    }
    ensure!(!entries.is_empty(), "{} has no program in a file named NAME.exm", folder.display());
    entries.retain(|entry| !exclusions.cover(&entry.program));
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::stream;

    #[test]
    fn nearly_every_program_of_the_corpus_gives_a_task() {
        let entries = read(Path::new(FOLDER), &Exclusions::default()).unwrap();
        let is_barren =
            |entry: &&Entry| Examples::draw(entry, Care::Careful, &mut stream(1, &entry.name)).is_none();
        let barren: Vec<_> = entries.iter().filter(is_barren).map(|entry| &entry.name).collect();
        assert!(entries.len() > 1000 && 20 * barren.len() < entries.len(), "{barren:?}");
    }
}
