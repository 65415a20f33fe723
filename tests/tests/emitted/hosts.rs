//! Builds many emitted functions into one executable per language, and runs it.
//!
//! A host reads calls, each a function's number, `out_cap` and four lists (a length, then the
//! elements). It answers each on one line: the result's elements, or `refused`.

use std::fmt::Write;
use std::fs::File;
use std::process::Command;

use exempla_core::emit::Target;
use exempla_core::lang::{Kind, Returns, Signature};
use exempla_tests::Folder;

/// The overridden limit to a `while` loop's turns. Loops without a cap take fewer.
pub const MAX_TURNS: u32 = 50;
/// The overridden limit to an array's length.
pub const MAX_LEN: usize = 24;

const C_MAIN: &str = r#"
int main(void) {
    size_t id, cap, n[4];
    int32_t *a[4];
    while (scanf("%zu %zu", &id, &cap) == 2) {
        for (int p = 0; p < 4; p++) {
            if (scanf("%zu", &n[p]) != 1) return 1;
            a[p] = n[p] ? malloc(n[p] * sizeof(int32_t)) : NULL;
            for (size_t i = 0; i < n[p]; i++) if (scanf("%d", &a[p][i]) != 1) return 1;
        }
        int32_t *out = cap ? malloc(cap * sizeof(int32_t)) : NULL, number = 0;
        for (size_t i = 0; i < cap; i++) out[i] = 0x5a5a5a5a;
        errno = 0;
        size_t len = call(id, a, n, out, cap, &number);
        if (len == NUMBER && errno == 0) printf("%d", number);
        else if (len > cap) printf("refused");
        else for (size_t i = 0; i < len; i++) printf("%d ", out[i]);
        puts("");
        fflush(stdout);
        for (int p = 0; p < 4; p++) free(a[p]);
        free(out);
    }
}
"#;

const JAVA_MAIN: &str = r#"
    static int[] list(int number) { return new int[] {number}; }
    static int[] list(boolean yes) { return list(yes ? 1 : 0); }
    static int[] list(int[] list) { return list; }
    static final java.io.StreamTokenizer IN =
        new java.io.StreamTokenizer(new java.io.BufferedReader(new java.io.InputStreamReader(System.in)));
    static int next() throws java.io.IOException { IN.nextToken(); return (int) IN.nval; }
    public static void main(String[] arguments) throws java.io.IOException {
        for (int id = next(); IN.ttype != java.io.StreamTokenizer.TT_EOF; id = next()) {
            next();
            int[][] a = new int[4][];
            for (int p = 0; p < 4; p++) {
                a[p] = new int[next()];
                for (int i = 0; i < a[p].length; i++) a[p][i] = next();
            }
            String before = Arrays.deepToString(a);
            StringBuilder line = new StringBuilder();
            try {
                for (int element : call(id, a)) line.append(element).append(' ');
            } catch (IllegalArgumentException refusal) {
                line.append("refused");
            }
            System.out.println(before.equals(Arrays.deepToString(a)) ? line : "changed its inputs");
        }
    }
}
"#;

const RUST_MAIN: &str = r#"
pub trait Line { fn line(self) -> String; }
impl Line for i32 { fn line(self) -> String { self.to_string() } }
impl Line for bool { fn line(self) -> String { i32::from(self).line() } }
impl Line for Vec<i32> { fn line(self) -> String { self.iter().map(|x| format!("{x} ")).collect() } }
impl<T: Line> Line for Option<T> { fn line(self) -> String { self.map_or("refused".into(), T::line) } }
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_whitespace().map(|word| word.parse::<i32>().unwrap());
    while let (Some(id), Some(_)) = (words.next(), words.next()) {
        let a = [(); 4].map(|()| { let len = words.next().unwrap(); words.by_ref().take(len as usize).collect() });
        println!("{}", call(id, &a));
    }
}
"#;

/// An emitted file, and how to call its function.
pub struct Function {
    pub source: String,
    pub signature: Signature,
}

impl Function {
    /// The name that the entry point was given.
    fn name(&self, target: Target) -> &str {
        let starts: &[&str] = match target {
            Target::C => &["int32_t ", "size_t "],
            Target::Java => &["    static int", "    static boolean "],
            Target::Rust => &["pub fn "],
        };
        let header = self.source.lines().find(|line| starts.iter().any(|start| line.starts_with(start)));
        defined_name(header.expect("a function"))
    }

    /// `number` or `array` for each parameter, with `#` as its position.
    fn arguments(&self, number: &str, array: &str) -> Vec<String> {
        let argument = |(at, &kind): (usize, _)| {
            if kind == Kind::Array { array } else { number }.replace('#', &at.to_string())
        };
        self.signature.params().iter().enumerate().map(argument).collect()
    }
}

fn defined_name(header: &str) -> &str {
    header.split('(').next().and_then(|start| start.rsplit(' ').next()).expect("a name")
}

fn c_file(functions: &[Function]) -> String {
    let (mut file, mut cases) = (String::new(), String::new());
    for (id, function) in functions.iter().enumerate() {
        let (source, name) = (&function.source, function.name(Target::C));
        // In one file, a missing header would go unnoticed.
        for (word, header) in [("bool", "stdbool"), ("size_t", "stddef"), ("ERANGE", "errno")] {
            let is_used = source
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .any(|used| used == word);
            assert_eq!(is_used, source.contains(&format!("<{header}.h>")), "{header} in:\n{source}");
        }
        let names: Vec<_> = source
            .lines()
            .filter(|line| line.starts_with("static "))
            .map(defined_name)
            .chain([name])
            .collect();
        names.iter().for_each(|name| writeln!(file, "#define {name} {name}_{id}").unwrap());
        file += source;
        names.iter().for_each(|name| writeln!(file, "#undef {name}").unwrap());

        let mut arguments = function.arguments("a[#][0]", "a[#], n[#]");
        let has_out = function.signature.returns == Returns::Array;
        arguments.extend(has_out.then(|| "out, cap".to_owned()));
        let call = format!("{name}_{id}({})", arguments.join(", "));
        let body = if has_out { format!("return {call};") } else { format!("*number = {call}; break;") };
        writeln!(cases, "case {id}: {body}").unwrap();
    }
    format!(
        "{file}#include <errno.h>\n#include <stdio.h>\n#include <stdlib.h>\n#define NUMBER (SIZE_MAX - 1)
        __attribute__((no_sanitize(\"address\", \"undefined\"), optimize(0)))
        static size_t call(size_t id, int32_t **a, size_t *n, int32_t *out, size_t cap, int32_t *number) {{
        (void)a, (void)n, (void)out, (void)cap, (void)number;
        switch (id) {{\n{cases}}}\nreturn NUMBER;\n}}{C_MAIN}"
    )
}

/// Edits the constants, as a Java or Rust user would.
fn with_small_limits(source: &str) -> String {
    let small = |limit: &dyn ToString| format!(" = {};", limit.to_string());
    source.replace(" = 100_000_000;", &small(&MAX_TURNS)).replace(" = 16_777_216;", &small(&MAX_LEN))
}

fn java_file(functions: &[Function]) -> String {
    const IMPORT: &str = "import java.util.Arrays;\n";
    let (mut file, mut cases) = (IMPORT.to_owned(), String::new());
    for (id, function) in functions.iter().enumerate() {
        let source = with_small_limits(&function.source);
        assert_eq!(source.contains("Arrays."), source.starts_with(IMPORT), "the import in:\n{source}");
        let class =
            source.split("final class ").nth(1).and_then(|rest| rest.split(' ').next()).expect("a class");
        file +=
            &source.replace(IMPORT, "").replace(&format!("class {class} "), &format!("class {class}_{id} "));
        let arguments = function.arguments("a[#][0]", "a[#]").join(", ");
        writeln!(cases, "case {id}: return list({class}_{id}.{}({arguments}));", function.name(Target::Java))
            .unwrap();
    }
    format!(
        "{file}final class Host {{\nstatic int[] call(int id, int[][] a) {{ switch (id) {{\n{cases}default: return null; }} }}{JAVA_MAIN}"
    )
}

fn rust_file(functions: &[Function]) -> String {
    let (mut file, mut cases) = (String::new(), String::new());
    for (id, function) in functions.iter().enumerate() {
        writeln!(file, "mod m{id} {{\n{}}}", with_small_limits(&function.source)).unwrap();
        let arguments = function.arguments("a[#][0]", "&a[#]").join(", ");
        writeln!(cases, "{id} => m{id}::{}({arguments}).line(),", function.name(Target::Rust)).unwrap();
    }
    format!(
        "{file}fn call(id: i32, a: &[Vec<i32>; 4]) -> String {{ match id {{\n{cases}_ => format!(\"{{a:?}}\") }} }}{RUST_MAIN}"
    )
}

/// Compiles `functions` with every warning an error, and gives the host's answers to `calls`. If
/// it stops early, the last line is what it said.
pub fn answers(target: Target, optimised: bool, functions: &[Function], calls: &str) -> Vec<String> {
    let cc = format!(
        "cc -std=c99 -O{} -Wall -Wextra -Wpedantic -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
         -DMAX_TURNS={MAX_TURNS} -DMAX_LEN={MAX_LEN} -o host",
        u8::from(optimised)
    );
    let (name, file, build, run) = match target {
        Target::C => ("host.c", c_file(functions), cc.as_str(), "./host"),
        Target::Java => (
            "Host.java",
            java_file(functions),
            "javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror",
            "java -cp . Host",
        ),
        Target::Rust => (
            "host.rs",
            rust_file(functions),
            "rustc --edition 2021 -D warnings -C overflow-checks=on",
            "./host",
        ),
    };
    let folder = Folder::default();
    let launch = |line: &str, input: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(folder.path()).env("ASAN_OPTIONS", "detect_leaks=0");
        let output = command.stdin(File::open(folder.file("input", input)).unwrap()).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        (output.status.success(), text(&output.stdout), text(&output.stderr))
    };
    folder.file(name, file);
    let (built, _, complaints) = launch(&format!("{build} {name}"), "");
    assert!(
        built,
        "{target:?} does not compile:\n{}",
        complaints.lines().take(150).collect::<Vec<_>>().join("\n")
    );
    let (ended, printed, complaints) = launch(run, calls);
    printed.lines().map(|line| line.trim().to_owned()).chain((!ended).then_some(complaints)).collect()
}
