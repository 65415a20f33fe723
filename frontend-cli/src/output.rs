//! Results go to standard output or a file; everything else goes to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use serde::Serialize;

use crate::error::{Error, Result};

/// Writes `text` to standard output as it is.
pub fn print(text: impl Display) -> Result {
    to_stdout(|out| write!(out, "{text}"))
}

/// Writes each item on a line of standard output.
pub fn print_lines(mut lines: impl Iterator<Item: Display>) -> Result {
    to_stdout(|out| lines.try_for_each(|line| writeln!(out, "{line}")))
}

/// Writes `value` to standard output as one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result {
    to_stdout(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut out = BufWriter::new(io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush());
    written.map_err(lost)
}

/// The error for a failure of standard output.
pub fn lost(cause: io::Error) -> Error {
    Error::Write { place: "to standard output".into(), cause }
}

/// Writes a line to standard error.
pub fn note(text: impl Display) {
    prompt(format_args!("{text}\n"));
}

/// Writes to standard error without ending the line.
pub fn prompt(text: impl Display) {
    // There is nowhere to report a failure of standard error.
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}

/// The most symbolic links that are followed to a file that is not there yet, as in Linux.
const MOST_LINKS: usize = 40;

/// Tells regular files apart, however their paths are spelt.
#[derive(PartialEq)]
enum Identity {
    Existing(Handle),
    Planned(PathBuf),
}

impl Identity {
    /// A device or a pipe has none, since writing to it destroys nothing. `-` is standard input.
    fn of(path: &Path) -> Option<Self> {
        if path.as_os_str() == "-" {
            return Self::of_stream(Handle::stdin());
        }
        if path.exists() {
            return path.is_file().then(|| Handle::from_path(path).ok().map(Self::Existing))?;
        }
        let links = std::iter::successors(Some(path.to_owned()), |link| {
            Some(link.parent()?.join(link.read_link().ok()?))
        });
        let path = std::path::absolute(links.take(MOST_LINKS).last()?).ok()?;
        Some(Self::Planned(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
    }

    fn of_stream(handle: io::Result<Handle>) -> Option<Self> {
        let is_file = |handle: &Handle| handle.as_file().metadata().is_ok_and(|data| data.is_file());
        handle.ok().filter(is_file).map(Self::Existing)
    }
}

/// Whether `written` is the regular file that `read` names.
pub fn is_same_file(read: &Path, written: &Path) -> bool {
    written.as_os_str() != "-" && Identity::of(read).is_some_and(|read| Some(read) == Identity::of(written))
}

/// Refuses to go on if one output would destroy another, or an input. Standard output counts as an output.
pub fn keep_apart(inputs: &[Option<&Path>], outputs: &[Option<&Path>]) -> Result {
    let inputs: Vec<_> = inputs.iter().flatten().filter_map(|path| Identity::of(path)).collect();
    let mut taken = Vec::from_iter(Identity::of_stream(Handle::stdout()));
    if taken.iter().any(|stdout| inputs.contains(stdout)) {
        return Err(Error::bad_input("standard output goes to a file that is an input; send it elsewhere"));
    }
    for path in outputs.iter().flatten() {
        let identity = Identity::of(path);
        let cause = match &identity {
            _ if path.as_os_str() == "-" => "standard output is taken by the result; name a file",
            Some(file) if inputs.contains(file) => "the result would overwrite this input; name another file",
            Some(file) if taken.contains(file) => "two outputs would go to this file; name another for one",
            _ => {
                taken.extend(identity);
                continue;
            }
        };
        return Err(Error::bad_input(format_args!("cannot write {}: {cause}", path.display())));
    }
    Ok(())
}

/// Writes a file. One that exists is replaced only once the new one is whole, and none is left half-written.
pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result {
    replace(path, contents.as_ref())
        .map_err(|cause| Error::Write { place: path.display().to_string(), cause })
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    if path.symlink_metadata().is_err() {
        return std::fs::write(&path, contents).inspect_err(|_| _ = std::fs::remove_file(&path));
    }
    // A device or a pipe cannot be replaced.
    if !path.is_file() {
        return std::fs::write(path, contents);
    }
    // Replacing a file needs no leave to write it, but its owner may have withheld that.
    if path.metadata()?.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    file.write_all(contents)?;
    file.as_file().set_permissions(path.metadata()?.permissions())?;
    // Some file systems report a full disk only now.
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
