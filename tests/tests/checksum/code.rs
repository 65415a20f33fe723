//! The emitted code of every protocol, built into one program for each language.

use std::fmt::Write;
use std::process::Command;
use std::sync::LazyLock;

use exempla_core::emit::{Class, Target};
use exempla_infer::checksum::{Capture, Checks, Pins};
use exempla_tests::Folder;

use crate::{PROTOCOLS, find, find_in, frames};

/// Checks, each with frames that are right, wrong and too short.
static CASES: LazyLock<Vec<(Checks, Vec<Vec<u8>>)>> = LazyLock::new(|| {
    let sentences = frames(1, 20, (3, 9), |body| {
        let text: String = body.iter().map(|byte| format!("{byte},")).collect();
        format!("${text}*{:02X}", text.bytes().fold(0, |all, byte| all ^ byte)).into()
    });
    let capture = Capture::read(str::from_utf8(&sentences.join(&b'\n')).unwrap(), None).unwrap();
    let binary = PROTOCOLS.iter().map(|&(protocol, lengths, _)| frames(1, 30, lengths, protocol));
    let reports =
        binary.map(|frames| (find(&frames), frames)).chain([(find_in(&capture, Pins::default()), sentences)]);
    let case = |(report, frames): (exempla_infer::checksum::Report, Vec<Vec<u8>>)| {
        let changed =
            |frame: &Vec<u8>| [frame.clone(), frame.iter().map(|byte| byte ^ 1).collect(), frame[..1].into()];
        (
            report.checks.unwrap(),
            frames[..4].iter().flat_map(changed).chain([frames[4].to_ascii_lowercase()]).collect(),
        )
    };
    reports.map(case).collect()
});

/// For each frame, `call` writes code that prints whether it is right and then its sealed bytes. Each case has a file.
fn assert_agrees(
    target: Target,
    ending: &str,
    call: fn(usize, &str) -> String,
    main: fn(&str) -> String,
    script: &str,
) {
    let (folder, mut calls, mut expected) = (Folder::default(), String::new(), String::new());
    for (at, (checks, frames)) in CASES.iter().enumerate() {
        folder.file(&format!("f{at}.{ending}"), checks.source(target, &format!("f{at}"), Class::default()));
        for frame in frames {
            calls += &call(at, &frame.iter().map(|byte| format!("{byte},")).collect::<String>());
            let mut sealed = frame.clone();
            checks.seal(&mut sealed);
            write!(expected, "{} ", u8::from(checks.accepts(frame))).unwrap();
            sealed.iter().for_each(|byte| write!(expected, "{byte} ").unwrap());
        }
    }
    folder.file(&format!("main.{ending}"), main(&calls));
    let ran = Command::new("sh").args(["-c", script]).current_dir(folder.path()).output().unwrap();
    assert!(ran.status.success() && ran.stderr.is_empty(), "{}", String::from_utf8_lossy(&ran.stderr));
    assert_eq!(String::from_utf8_lossy(&ran.stdout), expected);
}

fn each_case(line: fn(usize) -> String) -> String {
    (0..CASES.len()).map(line).collect()
}

#[test]
fn c_agrees() {
    let call = |at, bytes: &str| {
        format!(
            "{{ uint8_t b[] = {{{bytes}}}; int ok = f{at}(b, sizeof b); f{at}_seal(b, sizeof b); show(ok, b, sizeof b); }}\n"
        )
    };
    let main = |calls: &str| {
        let declared = each_case(|at| {
            format!("bool f{at}(const uint8_t *, size_t);\nvoid f{at}_seal(uint8_t *, size_t);\n")
        });
        format!(
            "#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n{declared}\
             static void show(int ok, uint8_t *b, size_t n) {{ printf(\"%d \", ok); while (n--) printf(\"%d \", *b++); }}\n\
             int main(void) {{\n{calls}}}\n"
        )
    };
    assert_agrees(
        Target::C,
        "c",
        call,
        main,
        "cc -std=c99 -Wall -Wextra -Wconversion -Werror -fsanitize=undefined *.c && ./a.out",
    );
}

#[test]
fn java_agrees() {
    let call = |at, bytes: &str| {
        format!("b = of(new int[] {{{bytes}}}); ok = F{at}.f{at}(b); F{at}.f{at}Seal(b); show(ok, b);\n")
    };
    let main = |calls: &str| {
        format!(
            "class Main {{\n\
             static byte[] of(int[] a) {{ byte[] b = new byte[a.length]; for (int i = 0; i < a.length; i++) b[i] = (byte) a[i]; return b; }}\n\
             static void show(boolean ok, byte[] b) {{ System.out.print(ok ? \"1 \" : \"0 \"); for (byte x : b) System.out.print((x & 255) + \" \"); }}\n\
             public static void main(String[] a) {{ byte[] b; boolean ok;\n{calls}}} }}\n"
        )
    };
    assert_agrees(Target::Java, "java", call, main, "javac *.java && java Main");
}

#[test]
fn rust_agrees() {
    let call = |at, bytes: &str| format!("show(&mut [{bytes}], f{at}::f{at}, f{at}::f{at}_seal);\n");
    let main = |calls: &str| {
        format!(
            "{}fn show(b: &mut [u8], test: fn(&[u8]) -> bool, seal: fn(&mut [u8])) {{\n\
             print!(\"{{}} \", u8::from(test(b))); seal(b); for x in b {{ print!(\"{{x}} \"); }} }}\nfn main() {{\n{calls}}}\n",
            each_case(|at| format!("mod f{at};\n"))
        )
    };
    assert_agrees(Target::Rust, "rs", call, main, "rustc --edition 2021 -D warnings main.rs && ./main");
}

#[test]
fn python_agrees() {
    let call = |at, bytes: &str| {
        format!(
            "b = bytearray([{bytes}]); ok = f{at}.f{at}(bytes(b)); f{at}.f{at}_seal(b); print(int(ok), *b, end=' ')\n"
        )
    };
    let main = |calls: &str| each_case(|at| format!("import f{at}\n")) + calls;
    assert_agrees(Target::Python, "py", call, main, "python3 main.py");
}
