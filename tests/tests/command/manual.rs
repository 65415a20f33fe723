//! Runs the `console` blocks of README.md and docs/*.md, and compares what they print.
//!
//! A line that starts with `$ ` is a command, which `\` continues. The lines below it are its standard output
//! and standard error. A page's commands run in one shell, in an empty folder with a copy of `examples`.
//!
//! A line `...` stands for any lines, and `...` within a line for any text. Times, work and percentages are
//! not compared, nor is anything after the colon of a verdict that has a probability.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use exempla_tests::{Folder, command};

const ELISION: &str = "...";
/// Printed before each command, to divide the shell's output.
const DIVIDER: char = '\u{1e}';
/// The words after a number that varies.
const UNITS: [&str; 5] = ["s", "ms", "seconds", "work", "candidates"];

struct Example<'a> {
    line: usize,
    command: String,
    output: Vec<&'a str>,
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples: Vec<Example<'_>> = Vec::new();
    let mut is_console = false;
    for (line, text) in (1..).zip(page.lines()) {
        if text.starts_with("```") {
            is_console = text == "```console";
        } else if !is_console {
        } else if let Some(command) = text.strip_prefix("$ ") {
            examples.push(Example { line, command: command.into(), output: Vec::new() });
        } else {
            let example = examples.last_mut().expect("a console block starts with a command");
            if example.command.ends_with('\\') {
                example.command += &format!("\n{text}");
            } else {
                example.output.push(text);
            }
        }
    }
    examples
}

/// What each command prints.
fn outputs(root: &Path, examples: &[Example<'_>]) -> Vec<String> {
    let mut script = String::from("exec 2>&1; cp -r \"$1\"/examples .; PATH=\"$2:$PATH\"\n");
    script.extend(examples.iter().map(|example| format!("printf '{DIVIDER}'\n{}\n", example.command)));
    let (folder, exempla) = (Folder::default(), command());
    let installed = Path::new(exempla.get_program()).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh"]).args([root, installed]).current_dir(folder.path()).stdin(Stdio::null());
    let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
    printed.split(DIVIDER).skip(1).map(str::to_owned).collect()
}

/// A line without what varies between runs, or with the tuning of the search.
fn steady(line: &str) -> String {
    if line.ends_with("likely to be right)") {
        return line.split(':').next().unwrap().into();
    }
    let words: Vec<_> = line.trim_end().split(' ').collect();
    let varies = |at: usize| {
        let unit = words.get(at + 1).map_or("", |next| next.trim_end_matches([',', '.', ';', ')']));
        words[at].contains(|c: char| c.is_ascii_digit()) && (words[at].contains('%') || UNITS.contains(&unit))
    };
    (0..words.len()).map(|at| if varies(at) { "#" } else { words[at] }).collect::<Vec<_>>().join(" ")
}

fn lines_match(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([ELISION, rest @ ..], _) => (0..=printed.len()).any(|at| lines_match(rest, &printed[at..])),
        ([first, rest @ ..], [line, below @ ..]) => {
            text_matches(&steady(first), &steady(line)) && lines_match(rest, below)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

fn text_matches(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once(ELISION) else { return shown == printed };
    printed.strip_prefix(start).is_some_and(|after| {
        (0..=after.len()).filter_map(|at| after.get(at..)).any(|end| text_matches(rest, end))
    })
}

#[test]
fn console_examples_print_what_the_pages_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let (mut count, mut faults) = (0, Vec::new());
    for path in pages.chain([root.join("README.md")]) {
        let page = fs::read_to_string(&path).unwrap();
        let examples = examples(&page);
        let outputs = outputs(root, &examples);
        assert_eq!(outputs.len(), examples.len(), "the shell gave up on {}: {outputs:?}", path.display());
        count += examples.len();
        for (Example { line, command, output }, printed) in examples.iter().zip(outputs) {
            let lines: Vec<_> = printed.lines().collect();
            // An elision must not hide an error.
            let is_hidden = |line: &&str| line.starts_with("exempla: ") && !output.contains(line);
            if !lines_match(output, &lines) || lines.iter().any(is_hidden) {
                faults.push(format!("{}:{line} now prints\n$ {command}\n{printed}", path.display()));
            }
        }
    }
    assert!(count > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn only_what_is_elided_or_varies_may_differ() {
    let matches = |shown: &str, printed: &str| {
        lines_match(&shown.lines().collect::<Vec<_>>(), &printed.lines().collect::<Vec<_>>())
    };
    assert!(matches("a\n...\nd", "a\nb\nc\nd") && matches("a\n...", "a") && matches("a ... d", "a b c d"));
    assert!(matches("length 12, in 0.5 s", "length 12, in 0.002 s"));
    assert!(matches("sure: so. (83% likely to be right)", "sure: thus. (9% likely to be right)"));
    assert!(!matches("sure: so. (83% likely to be right)", "unsure: so. (83% likely to be right)"));
    assert!(!matches("length 12, in 0.5 s", "length 13, in 0.5 s"));
    assert!(
        !matches("a", "a\nb") && !matches("a\nb", "a") && !matches("...\nb", "b\nc") && !matches("a...", "b")
    );
}
