//! Files that an interruption cannot leave half written, and checkpoints kept in them.

use std::fmt::Debug;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::random::fingerprint;

/// The name and version of the checkpoint format.
const LABEL: [u8; 8] = *b"exckpt01";

/// Replaces the file at `path` in one step, making its folder if need be.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let partial = path.with_added_extension("partial");
        let mut file = fs::File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(partial, path)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Saves `value` with the `settings` that it came from.
pub fn save(path: &Path, settings: impl Debug, value: &impl Serialize) -> Result<()> {
    let body = postcard::to_allocvec(value)?;
    let head = postcard::to_allocvec(&(LABEL, format!("{settings:?}"), fingerprint(&body)))?;
    write(path, &[head, body].concat())
}

/// The value saved at `path`, if there is one. It is an error if other settings made it.
pub fn load<T: DeserializeOwned>(path: &Path, settings: impl Debug) -> Result<Option<T>> {
    let name = path.display();
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read {name}"))?,
    };
    let damaged = || format!("{name} is damaged or from another version; delete it to start that step again");
    let ((label, saved, sum), body): (([u8; 8], &str, u64), _) =
        postcard::take_from_bytes(&bytes).ok().with_context(damaged)?;
    ensure!(label == LABEL && sum == fingerprint(body), damaged());
    ensure!(
        saved == format!("{settings:?}"),
        "{name} was made with other settings; delete it or choose another folder"
    );
    postcard::from_bytes(body).ok().with_context(damaged).map(Some)
}

/// The value saved at `path`, or else that of `make`, which is then saved there.
pub fn cached<T: Serialize + DeserializeOwned>(
    path: &Path,
    settings: impl Debug,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if let Some(value) = load(path, &settings)? {
        return Ok(value);
    }
    let value = make()?;
    save(path, settings, &value)?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn restores_only_what_the_same_settings_saved_intact() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/step");
        assert_eq!(cached(&path, "a", || Ok(vec![1, 2])).unwrap(), [1, 2]);
        assert_eq!(cached(&path, "a", || Ok(vec![3])).unwrap(), [1, 2]);
        let refusal = |settings| load::<Vec<i32>>(&path, settings).unwrap_err().to_string();
        assert!(refusal("b").contains("other settings"));

        let mut bytes = fs::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 2;
        for damaged in [&bytes[..], &bytes[..5]] {
            fs::write(&path, damaged).unwrap();
            assert!(refusal("a").contains("damaged"));
        }
    }
}
