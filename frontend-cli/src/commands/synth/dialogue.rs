//! `--interactive`: asks the user for the outputs that would make an answer sure.

use std::io::{self, BufRead, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use exempla_infer::written::Lines;
use exempla_infer::{Cancel, Confidence, Question, Report};

use super::findings::Findings;
use crate::cases::TaskFile;
use crate::error::quoted;
use crate::input::Input;
use crate::output;

const HELP: &str =
    "Type the right output, Enter if the answer has it, another example with ->, or q to stop.";
/// How often a wait for the user looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);
/// How long a line that a script has sent already may take to arrive.
const WAITING: Duration = Duration::from_millis(500);

pub struct Dialogue {
    replies: Receiver<String>,
    cancel: Cancel,
    has_helped: bool,
}

impl Dialogue {
    pub fn new(cancel: Cancel) -> Self {
        // A read goes on through Ctrl-C, so another thread does it.
        let (sender, replies) = mpsc::sync_channel(0);
        let _ = std::thread::Builder::new().spawn(move || {
            let mut lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
            lines.try_for_each(|reply| sender.send(String::from_utf8_lossy(&reply).into_owned()))
        });
        Self { replies, cancel, has_helped: false }
    }

    /// If the answer is unsure, asks until the user gives an example or stops.
    pub fn adds_example(&mut self, report: &Report, input: &Input, file: &mut TaskFile) -> bool {
        let doubt =
            report.assessment.as_ref().filter(|assessment| assessment.confidence == Confidence::Unsure);
        let Some(doubt) = doubt.filter(|_| !self.cancel.is_set()) else { return self.adds_waiting(file) };
        if !std::mem::replace(&mut self.has_helped, true) {
            output::note(HELP);
        }
        let fits_types =
            |question: &&Question| file.values.clone().inputs(&file.listed(&question.inputs, ", ")).is_ok();
        let (findings, question) = (
            Findings { report, input, file, is_withheld: false },
            doubt.question.as_ref().filter(fits_types),
        );
        findings.misses().for_each(output::note);
        output::note(findings.verdict(doubt));
        let asked = |question: &Question| format!("{} -> ", file.listed(&question.inputs, ", "));
        let prompt = question.map_or("another example: ".into(), asked);
        loop {
            output::prompt(&prompt);
            let Some(reply) = self.reply() else {
                output::note("");
                return false;
            };
            match add(file, question, &reply) {
                Ok(()) => return true,
                Err(cause) => output::note(format_args!("{cause}\n{HELP}")),
            }
        }
    }

    /// A file on standard input may have examples below an empty line, which count though nothing is asked.
    fn adds_waiting(&self, file: &mut TaskFile) -> bool {
        let is_scripted = !io::stdin().is_terminal() && !self.cancel.is_set();
        let waiting = std::iter::from_fn(|| is_scripted.then(|| self.replies.recv_timeout(WAITING).ok())?);
        let mut examples =
            waiting.take_while(|reply| !is_stop(reply)).filter(|reply| Lines::have_arrows(reply));
        examples.any(|reply| {
            let added = add(file, None, &reply);
            output::note(match &added {
                Ok(()) => format!("added {}", quoted(reply.trim())),
                Err(cause) => format!("not added: {}: {cause}", quoted(reply.trim())),
            });
            added.is_ok()
        })
    }

    fn reply(&self) -> Option<String> {
        while !self.cancel.is_set() {
            match self.replies.recv_timeout(PATIENCE) {
                Err(RecvTimeoutError::Timeout) => {}
                reply => return reply.ok().filter(|reply| !is_stop(reply)),
            }
        }
        None
    }
}

fn is_stop(reply: &str) -> bool {
    ["q", "quit"].contains(&&*reply.trim().to_lowercase())
}

fn add(file: &mut TaskFile, question: Option<&Question>, reply: &str) -> Result<(), String> {
    // A reply that is refused must not change how later ones are read.
    let mut values = file.values.clone();
    let (inputs, output) = match (reply.trim(), question) {
        (reply, _) if Lines::have_arrows(reply) => {
            let line = Lines::new(reply, &mut values, true).next().ok_or("that is not an example")?;
            let line = line.map_err(|error| error.cause)?;
            (line.inputs, line.output.ok_or("there is no output")?)
        }
        (_, None) => return Err("expected an example".into()),
        ("", Some(question)) => (question.inputs.clone(), question.output.clone()),
        (reply, Some(question)) => (question.inputs.clone(), values.output(reply)?),
    };
    file.examples.push(&inputs, &output).map_err(|refused| refused.cause.to_string())
}
