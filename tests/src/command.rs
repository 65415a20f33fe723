//! Launches the real `exempla` binary.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

/// Cargo builds a binary only for its own package's tests, so the first launch builds it.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    // The default members have the features of `cargo test`. With the trainer's, tract would build again.
    let workspace = concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.toml");
    let build = escargot::CargoBuild::new().manifest_path(workspace).bin("exempla").current_release();
    build.run().expect("the command builds").path().to_owned()
});

/// The command, for tests that need their own pipes or signals.
pub fn command() -> Command {
    Command::new(&*BINARY)
}

/// Runs `exempla` to its end with `stdin` as its standard input.
pub fn exempla(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Ended {
    let mut command = command();
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("the command starts");
    // The command may rightly end without reading its input.
    let _ = child.stdin.take().expect("a pipe").write_all(stdin.as_ref());
    child.wait_with_output().expect("the command ends").into()
}

/// What a run of the command left.
#[derive(Debug)]
pub struct Ended {
    /// The exit code, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the command writes UTF-8");
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ended {
    /// The standard output of a run that must have exited with 0.
    #[track_caller]
    pub fn answer(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    /// The same, as JSON.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.answer()).expect("the output is JSON")
    }

    /// Asserts that the run refused its input, printed no result, and said `message`.
    #[track_caller]
    pub fn assert_refused(&self, message: &str) {
        let refused = self.code == Some(2) && self.stdout.is_empty() && self.stderr.contains(message);
        assert!(refused, "expected exit 2 and {message:?}: {self:#?}");
    }

    /// Asserts that the run found no answer, printed no result, and said `message`.
    #[track_caller]
    pub fn assert_not_found(&self, message: &str) {
        let failed = self.code == Some(1) && self.stdout.is_empty() && self.stderr.contains(message);
        assert!(failed, "expected exit 1 and {message:?}: {self:#?}");
    }
}

/// A folder that is removed when dropped.
#[derive(Debug)]
pub struct Folder(tempfile::TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }
}

impl Folder {
    /// Where the folder is.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file and gives its path.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path().join(name);
        std::fs::write(&path, contents).expect("the file is written");
        path.display().to_string()
    }
}
