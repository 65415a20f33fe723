//! Functions of text give the interpreter's results in every language, whatever the characters. Each is checked
//! by its own emitted test, so the examples' text must survive being written as code too.

use std::process::Command;

use exempla_core::emit::{self, Class, Target, Tests};
use exempla_core::lang::{Interpreter, Kind, Library, Program, Returns, Style, text};
use exempla_core::task::Task;
use exempla_tests::{Ended, Folder, Random};

use crate::agreement::styled_program;

/// Pieces that end strings and comments, open escapes, trigraphs and templates, or take several bytes.
const PIECES: [&str; 24] = [
    "a", "b", "Z", "e", "7", "0", " ", " ", ",", "-", "é", "€", "😀", "\"", "\\", "\\u000a", "\n", "\0",
    "??/", "*/", "'", "{x}", "\u{7f}", "\u{202e}",
];
const RANDOM_PROGRAMS: usize = 120;

/// Each standard function that takes text, and random programs whose arrays are text.
fn programs() -> Vec<(Program, Style<'static>)> {
    let standard = Library::STANDARD.functions().filter(|function| function.text() != 0).map(|function| {
        let mut program = Program::of(function).unwrap();
        program.declare_text(function.text());
        (program, Style::default())
    });
    let random = (0..).map(styled_program).map(|(mut program, style)| {
        program.declare_text(u16::MAX);
        (program, style)
    });
    let has_text =
        |(program, _): &(Program, _)| program.types().is_some() && !program.signature().params().is_empty();
    let written = [
        "for i in 0..len(s); push(out, s[i]); end; sort(out)",
        "for i in 0..len(s); if s[i] > '`' && s[i] != s[i + 1]; push(out, s[i]); else; push(out, 200); end; end",
        r"push(out, '\''); push(out, s[0] == '\\' ? '?' : s[len(s) - 1])",
    ];
    let written = written.map(|body| {
        let source =
            format!("exempla program 2; fn f(s: text) -> text; {body}; end program").replace(';', "\n");
        (text::parse(&source).unwrap().0, Style::default())
    });
    standard.filter(has_text).chain(written).chain(random.filter(has_text).take(RANDOM_PROGRAMS)).collect()
}

/// Examples of a program, as [`Task::new`] takes them.
fn examples(program: &Program, random: &mut Random) -> (Vec<i32>, Vec<u32>) {
    let (mut values, mut ends, mut space) = (Vec::new(), Vec::new(), vec![0; 4000]);
    let text = program.types().unwrap().text();
    for _ in 0..10 {
        let mut input = |(at, &kind): (usize, &Kind)| {
            let string: String = (0..random.below(8)).map(|_| random.pick(&PIECES)).collect();
            match kind {
                Kind::Array if text >> at & 1 == 1 => string.bytes().map(i32::from).collect(),
                Kind::Array => (0..string.len()).map(|_| random.number()).collect(),
                Kind::Number => vec![random.pick(&[0, 1, 2, 10, 32, 44, 97, 195])],
            }
        };
        let inputs: Vec<Vec<i32>> = program.signature().params().iter().enumerate().map(&mut input).collect();
        let mut interpreter = Interpreter::new(&mut space);
        interpreter.fuel = 50_000;
        let Ok(outcome) = interpreter.run(program, &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>())
        else {
            continue;
        };
        // Java replaces the three bytes of a surrogate by one U+FFFD, and the others by three.
        if program.signature().returns == Returns::Array && outcome.value.contains(&0xED) {
            continue;
        }
        for field in inputs.iter().map(Vec::as_slice).chain([outcome.value]) {
            values.extend(field);
            ends.push(values.len() as u32);
        }
    }
    (values, ends)
}

/// Writes each program with its test to the file that `name` gives, and runs a script that must succeed.
fn check(target: Target, name: impl Fn(usize) -> String, script: &str) {
    let (folder, mut random, mut count) = (Folder::default(), Random::new(0), 0);
    for (program, style) in programs() {
        let (values, ends) = examples(&program, &mut random);
        let Some(task) = Task::new(program.signature(), &values, &ends) else { continue };
        let (function, class) = (format!("f{count}"), format!("F{count}"));
        let style = Style { name: &function, ..style };
        let source = emit::source(&program, &style, target).in_class(Class { package: "", name: &class });
        let source = source.checked().unwrap().and_tests(Tests::new(task)).to_string();
        assert!(source.is_ascii(), "{source}");
        folder.file(&name(count), source);
        count += 1;
    }
    assert!(count > RANDOM_PROGRAMS, "{count}");
    let ended = Command::new("sh").args(["-ec", script]).current_dir(folder.path()).output().unwrap();
    Ended::from(ended).answer();
}

#[test]
fn in_c_whether_char_has_a_sign_or_not() {
    let script = r#"for f in f*.c; do n=${f%.c}
            sed "s/^int main(/int test_$n(/" $f > t$f; echo "int test_$n(void);" >> tests.h; echo "|| test_$n()" >> calls.h
        done
        printf '#include "tests.h"\nint main(void) { return 0\n#include "calls.h"\n; }\n' > tmain.c
        for sign in signed unsigned; do
            cc -std=c99 -f$sign-char -Wall -Wextra -Wpedantic -Wconversion -Werror t*.c; ./a.out
        done"#;
    check(Target::C, |id| format!("f{id}.c"), script);
}

#[test]
fn in_java() {
    let script = r#"(echo 'class Run { public static void main(String[] none) {'
        for f in F*.java; do echo "${f%.java}Test.main(none);"; done; echo '} }') > Run.java
        javac -J-XX:TieredStopAtLevel=1 -Xlint:all,-auxiliaryclass -Werror *.java; java Run"#;
    check(Target::Java, |id| format!("F{id}.java"), script);
}

#[test]
fn in_rust() {
    let script = r#"for f in f*.rs; do echo "pub mod ${f%.rs};"; done > all.rs
        rustc --edition 2021 --test -D warnings all.rs; ./all"#;
    check(Target::Rust, |id| format!("f{id}.rs"), script);
}

#[test]
fn in_python() {
    let script = r#"python3 -W error -c 'import runpy, sys
for path in sys.argv[1:]: runpy.run_path(path, run_name="__main__")' f*.py"#;
    check(Target::Python, |id| format!("f{id}.py"), script);
}

#[test]
fn text_has_each_languages_own_type_and_characters_their_literals() {
    let source = "exempla program 2; fn f(s: text) -> text; for i in 0..len(s); if s[i] != ' '; push(out, s[i]); end; end; end program";
    let source = source.replace(';', "\n");
    let (program, style) = text::parse(&source).unwrap();
    for (target, head, test) in [
        (Target::C, "size_t f(const char *s, size_t s_len, char *out, size_t out_cap) {", " != ' ')"),
        (Target::Java, "static String f(String s) {", "(c != ' ')"),
        (Target::Rust, "pub fn f(s: &str) -> String {", "c != b' ')"),
        (Target::Python, "def f(s: str) -> str:", "if c != ord(' ')"),
    ] {
        let code = emit::source(&program, &style, target).to_string();
        assert!(code.contains(head) && code.contains(test), "{code}");
    }
}
