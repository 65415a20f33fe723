//! Files and standard input, as text.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use crate::error::{Error, Result};

/// The largest input, in bytes.
const MAX_BYTES: u64 = 512 << 20;

/// Text, and what messages call it.
pub struct Input {
    pub name: String,
    /// Has no byte-order mark, and every line ends in `\n` alone.
    pub text: String,
    noted: RefCell<HashSet<String>>,
}

impl Input {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = if path.as_os_str() == "-" {
            ("standard input".to_owned(), read_bytes(io::stdin().lock(), 0))
        } else {
            (path.display().to_string(), read_file(path))
        };
        let bytes = bytes.map_err(|cause| Error::bad_input(format_args!("cannot read {name}: {cause}")))?;
        Self::decode(name, bytes)
    }

    /// Reads standard input up to the first empty line below some text, and leaves the rest.
    pub fn read_paragraph() -> Result<Self> {
        let lines = io::stdin().lock().take(MAX_BYTES).lines().map_while(Result::ok);
        let mut has_begun = false;
        let lines =
            lines.take_while(|line| !std::mem::replace(&mut has_begun, !line.trim().is_empty()) || has_begun);
        Self::decode("standard input".into(), lines.map(|line| line + "\n").collect::<String>().into())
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
        if input.text.contains('\0') {
            return Err(input.error("this is not UTF-8 text, nor UTF-16 with a byte-order mark"));
        }
        Ok(input)
    }

    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.contains("\r\n") {
            text = text.replace("\r\n", "\n");
        }
        if text.contains('\r') {
            text = text.replace('\r', "\n");
        }
        // Text that was copied from Markdown may still have its fence.
        if text.trim_start().starts_with("```") {
            let unfenced = |line| if str::trim_start(line).starts_with("```") { "\n" } else { line };
            text = text.split_inclusive('\n').map(unfenced).collect();
        }
        Self { name: name.into(), text, noted: RefCell::default() }
    }

    /// Refuses a file to be written if it is this one.
    pub fn spare(&self, written: Option<&Path>) -> Result {
        let [ours, theirs] = [Some(self.name.as_ref()), written].map(|path| path?.canonicalize().ok());
        let is_same = ours.is_some_and(|ours| ours.is_file() && theirs == Some(ours));
        if is_same {
            Err(self.error("the result would overwrite this input; name another file"))
        } else {
            Ok(())
        }
    }

    /// Tells the user, once, of something that is passed over.
    pub fn note(&self, text: String) {
        if !self.noted.borrow().contains(&text) {
            crate::output::note(format_args!("exempla: {}: {text}", self.name));
            self.noted.borrow_mut().insert(text);
        }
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
    Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)))
}
