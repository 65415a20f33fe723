//! A line on the terminal that shows how a long search is going.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// Searches shorter than this show nothing.
const DELAY: Duration = Duration::from_millis(300);
const INTERVAL: Duration = Duration::from_millis(100);
/// Erases the line, with wrapping off so that a narrow terminal keeps to one row.
const BEGIN: &str = "\r\x1b[K\x1b[?7l";
const END: &str = "\x1b[?7h";

/// Draws on standard error if that is a terminal, and erases itself when dropped.
pub struct Progress {
    start: Instant,
    /// When to draw next; never without a terminal.
    due: Option<Duration>,
    drawn: bool,
}

impl Progress {
    pub fn new() -> Self {
        let capable =
            io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { start: Instant::now(), due: capable.then_some(DELAY), drawn: false }
    }

    /// Shows the time so far and `status`. Cheap to call often: pass `format_args!`.
    pub fn show(&mut self, status: impl Display) {
        let Some(due) = self.due else { return };
        let elapsed = self.start.elapsed();
        if elapsed >= due {
            draw(format_args!("{:.1} s, {status} (Ctrl-C stops)", elapsed.as_secs_f64()));
            (self.due, self.drawn) = (Some(elapsed + INTERVAL), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.drawn {
            draw("");
        }
    }
}

fn draw(line: impl Display) {
    // Progress is a courtesy; a terminal that has gone must not stop the search.
    let _ = io::stderr().write_all(format!("{BEGIN}{line}{END}").as_bytes());
}
