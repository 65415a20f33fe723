//! Results go to standard output or a file; everything else goes to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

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

/// Writes a file. One that exists is replaced only once the new one is whole, and none is left half-written.
pub fn save(path: &Path, contents: &str) -> Result {
    replace(path, contents).map_err(|cause| Error::Write { place: path.display().to_string(), cause })
}

fn replace(path: &Path, contents: &str) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    if path.symlink_metadata().is_err() {
        return std::fs::write(&path, contents).inspect_err(|_| _ = std::fs::remove_file(&path));
    }
    // A device or a pipe cannot be replaced.
    if !path.is_file() {
        return std::fs::write(path, contents);
    }
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    file.write_all(contents.as_bytes())?;
    file.as_file().set_permissions(path.metadata()?.permissions())?;
    // Some file systems report a full disk only now.
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
