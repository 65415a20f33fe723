//! Files and standard input, as text.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::output;
use crate::table::Dialect;

/// The largest input, in bytes.
const MAX_BYTES: u64 = 512 << 20;

/// Text, and what messages call it.
pub struct Input {
    pub name: String,
    /// Has no byte-order mark, and every line ends in `\n` alone.
    pub text: String,
    /// What the user has said of how it is written, if it is a table.
    pub dialect: Dialect,
    /// Where it was read from; `-` is standard input.
    pub path: Option<PathBuf>,
}

impl Input {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_as(path, Self::decode)
    }

    /// [`Self::read`], with `decode` to make text of the name and the bytes.
    pub fn read_as(path: &Path, decode: impl FnOnce(String, Vec<u8>) -> Result<Self>) -> Result<Self> {
        let (name, bytes) = if path.as_os_str() == "-" {
            ("standard input".to_owned(), read_bytes(io::stdin().lock(), 0))
        } else {
            (path.display().to_string(), read_file(path))
        };
        let bytes = bytes.map_err(|cause| Error::bad_input(format_args!("cannot read {name}: {cause}")))?;
        Ok(Self { path: Some(path.into()), ..decode(name, bytes)? })
    }

    /// Reads standard input up to the first empty line below a line that `is_data`, and leaves the rest.
    pub fn read_paragraph(is_data: impl Fn(&str) -> bool) -> Result<Self> {
        let unread = |cause| Error::bad_input(format_args!("cannot read standard input: {cause}"));
        let mut stdin = io::stdin().lock().take(MAX_BYTES + 1);
        let mut bytes = Vec::new();
        let mut has_data = false;
        loop {
            let start = bytes.len();
            let has_ended = stdin.read_until(b'\n', &mut bytes).map_err(unread)? == 0;
            let line = String::from_utf8_lossy(&bytes[start..]);
            if has_ended || (has_data && line.trim().is_empty()) {
                break;
            }
            has_data = has_data || is_data(&line);
        }
        if stdin.limit() == 0 {
            return Err(unread(too_large()));
        }
        Ok(Self { path: Some("-".into()), ..Self::decode("standard input".into(), bytes)? })
    }

    pub fn decode(name: String, bytes: Vec<u8>) -> Result<Self> {
        // Plain UTF-8 needs no copy.
        let text = match String::from_utf8(bytes) {
            Ok(mut text) => {
                text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
                text
            }
            Err(other) => encoding_rs::UTF_8.decode(other.as_bytes()).0.into_owned(),
        };
        let input = Self::new(name, text);
        if memchr::memchr(0, input.text.as_bytes()).is_some() {
            return Err(input.error("this is not UTF-8 text, nor UTF-16 with a byte-order mark"));
        }
        Ok(input)
    }

    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            let (mut plain, mut start) = (String::with_capacity(text.len()), 0);
            for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
                plain += &text[start..at];
                plain.extend((!text[at + 1..].starts_with('\n')).then_some('\n'));
                start = at + 1;
            }
            text = plain + &text[start..];
        }
        // Text that was copied from Markdown may still have its fence.
        if text.trim_start().starts_with("```") {
            let unfenced = |line| if str::trim_start(line).starts_with("```") { "\n" } else { line };
            text = text.split_inclusive('\n').map(unfenced).collect();
        }
        Self { name: name.into(), text, dialect: Dialect::default(), path: None }
    }

    pub fn in_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Whether this was read from the file at `path`.
    pub fn is_at(&self, path: &Path) -> bool {
        self.path.as_ref().is_some_and(|own| output::is_same_file(own, path))
    }

    /// [`output::keep_apart`], for a command with this input alone and at most one file to write.
    pub fn spare(&self, written: Option<&Path>) -> Result {
        output::keep_apart(&[self.path.as_deref()], &[written])
    }

    /// The line that tells the user what was read, such as `read 3 rows of a.csv: input x; target y`.
    pub fn reading(&self, count: usize, noun: &str, roles: impl Display) -> String {
        format!("read {} from {}: {roles}", counted(count, noun), self.name)
    }

    /// The number, from 1, of the line that holds the byte at `offset`. Takes linear time.
    pub fn line_at(&self, offset: usize) -> usize {
        self.text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1
    }

    /// Bad input that belongs to no one line.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::bad_input(format_args!("{}: {cause}", self.name))
    }

    /// Bad input on a line, numbered from 1.
    pub fn error_on(&self, line: usize, cause: impl Display) -> Error {
        Error::bad_input(format_args!("{}, line {line}: {cause}", self.name))
    }
}

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_bytes(file, size)
}

fn read_bytes(reader: impl Read, known_size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if known_size <= MAX_BYTES {
        bytes.try_reserve(known_size as usize)?;
        if reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES {
            return Ok(bytes);
        }
    }
    Err(too_large())
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20))
}

/// `1 row`, `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// For [`Input::reading`]: the inputs, and what else has a role.
pub fn roles(inputs: impl Iterator<Item = String>, other: Option<(&str, String)>) -> String {
    let inputs: Vec<_> = inputs.collect();
    let other = other.map(|(role, title)| format!("; {role} {title}")).unwrap_or_default();
    format!("input{} {}{other}", if inputs.len() == 1 { "" } else { "s" }, inputs.join(", "))
}
