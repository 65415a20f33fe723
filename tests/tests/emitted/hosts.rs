//! Builds many emitted functions into one executable per language, and runs it.
//!
//! A host reads calls, each a function's number, `out_cap` and eight lists (a length, then the
//! elements). It answers each on one line: the result's elements, or `refused`.

use std::fmt::Write;
use std::fs::File;
use std::process::Command;

use exempla_core::emit::{Declared, Scalar, Target, Types};
use exempla_core::lang::Kind;
use exempla_tests::Folder;

/// The overridden limit to a `while` loop's turns. Loops without a cap take fewer.
pub const MAX_TURNS: u32 = 50;
/// The overridden limit to an array's length.
pub const MAX_LEN: usize = 24;

/// Processor time after which a host is taken to be stuck in a loop.
const MOST_SECONDS: u32 = 60;

/// For each type: `to` copies an input, `room` makes an output, and `show` prints a result.
const C_TYPES: &str = r#"
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#define TYPE(T) \
    T *to_##T(const int32_t *a, size_t n) { \
        T *copy = n ? malloc(n * sizeof(T)) : NULL; \
        for (size_t i = 0; i < n; i++) copy[i] = (T)a[i]; \
        return copy; \
    } \
    T *room_##T(size_t cap) { \
        T *out = cap ? malloc(cap * sizeof(T)) : NULL; \
        for (size_t i = 0; i < cap; i++) out[i] = (T)0x5a5a5a5a; \
        return out; \
    } \
    void show_##T(T *out, size_t len, size_t cap) { \
        if (len > cap) printf("refused"); \
        else for (size_t i = 0; i < len; i++) printf("%d ", (int)out[i]); \
        free(out); \
    }
TYPE(int8_t) TYPE(uint8_t) TYPE(int16_t) TYPE(uint16_t) TYPE(int32_t) TYPE(uint32_t) TYPE(bool)
void show(int number) { if (errno) printf("refused"); else printf("%d", number); }
"#;

const C_MAIN: &str = r#"
int main(void) {
    size_t id, cap, n[8];
    int32_t *a[8];
    while (scanf("%zu %zu", &id, &cap) == 2) {
        for (int p = 0; p < 8; p++) {
            if (scanf("%zu", &n[p]) != 1) return 1;
            a[p] = n[p] ? malloc(n[p] * sizeof(int32_t)) : NULL;
            for (size_t i = 0; i < n[p]; i++) if (scanf("%d", &a[p][i]) != 1) return 1;
        }
        errno = 0;
        call(id, a, n, cap);
        puts("");
        fflush(stdout);
        for (int p = 0; p < 8; p++) free(a[p]);
    }
}
"#;

const JAVA_MAIN: &str = r#"
    static int[] list(int number) { return new int[] {number}; }
    static int[] list(boolean yes) { return list(yes ? 1 : 0); }
    static int[] list(int[] list) { return list; }
    static int[] each(int len, java.util.function.IntUnaryOperator at) { int[] a = new int[len]; Arrays.setAll(a, at); return a; }
    static int[] list(boolean[] a) { return each(a.length, i -> a[i] ? 1 : 0); }
    static int[] list(byte[] a) { return each(a.length, i -> a[i]); }
    static int[] list(short[] a) { return each(a.length, i -> a[i]); }
    static int[] unsigned(byte[] a) { return each(a.length, i -> a[i] & 0xFF); }
    static int[] unsigned(short[] a) { return each(a.length, i -> a[i] & 0xFFFF); }
    static int[] ints(int[] a) { return a; }
    static byte[] bytes(int[] a) { byte[] b = new byte[a.length]; for (int i = 0; i < a.length; i++) b[i] = (byte) a[i]; return b; }
    static short[] shorts(int[] a) { short[] b = new short[a.length]; for (int i = 0; i < a.length; i++) b[i] = (short) a[i]; return b; }
    static boolean[] booleans(int[] a) { boolean[] b = new boolean[a.length]; for (int i = 0; i < a.length; i++) b[i] = a[i] != 0; return b; }
    static final java.io.StreamTokenizer IN =
        new java.io.StreamTokenizer(new java.io.BufferedReader(new java.io.InputStreamReader(System.in)));
    static int next() throws java.io.IOException { IN.nextToken(); return (int) IN.nval; }
    public static void main(String[] arguments) throws java.io.IOException {
        for (int id = next(); IN.ttype != java.io.StreamTokenizer.TT_EOF; id = next()) {
            next();
            int[][] a = new int[8][];
            for (int p = 0; p < 8; p++) {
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
pub trait Scalar: Sized { fn of(x: i32) -> Self; }
macro_rules! scalars { ($($t:ty: $of:expr),*) => { $(
    impl Line for $t { fn line(self) -> String { (self as i32).to_string() } }
    impl Scalar for $t { fn of(x: i32) -> Self { $of(x) } }
)* } }
scalars!(i8: |x| x as _, u8: |x| x as _, i16: |x| x as _, u16: |x| x as _, i32: |x| x, u32: |x| x as _, bool: |x| x != 0);
pub fn to<T: Scalar>(a: &[i32]) -> Vec<T> { a.iter().map(|&x| T::of(x)).collect() }
impl<T: Line> Line for Vec<T> { fn line(self) -> String { self.into_iter().map(|x| x.line() + " ").collect() } }
impl<T: Line> Line for Option<T> { fn line(self) -> String { self.map_or("refused".into(), T::line) } }
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = input.split_whitespace().map(|word| word.parse::<i32>().unwrap());
    while let (Some(id), Some(_)) = (words.next(), words.next()) {
        let a = [(); 8].map(|()| { let len = words.next().unwrap(); words.by_ref().take(len as usize).collect() });
        println!("{}", call(id, &a));
    }
}
"#;

/// `FUNCTIONS` holds each one's source, name and types. A result must be within its type, not only have its bits.
const PYTHON_MAIN: &str = r#"
import sys
def given(ty, x): return x != 0 if ty == "bool" else x & 0xFFFFFFFF if ty == "u32" else x
def shown(ty, x):
    if type(x) is not (bool if ty == "bool" else int) or (ty == "u32" and not 0 <= x < 2**32): return f"{x!r} is no {ty}"
    return str(x - 2**32 if ty == "u32" and x >= 2**31 else int(x))
modules = [{} for _ in FUNCTIONS]
for (source, _, _), module in zip(FUNCTIONS, modules): exec(source, module)
for line in sys.stdin:
    words = map(int, line.split())
    number, _ = next(words), next(words)
    _, name, (*params, result) = FUNCTIONS[number]
    lists = [[given(ty.strip("[]"), next(words)) for _ in range(next(words))] for ty in params]
    before = repr(lists)
    got = modules[number][name](*(xs if "[" in ty else xs[0] for ty, xs in zip(params, lists)))
    answer = " ".join(shown(result.strip("[]"), x) for x in (got if "[" in result else [got]))
    print(answer if repr(lists) == before else "changed its inputs", flush=True)
"#;

/// An emitted file, and how to call its function.
pub struct Function {
    pub source: String,
    pub types: Types,
}

impl Function {
    /// The name that the entry point was given.
    fn name(&self, target: Target) -> &str {
        let is_header = |line: &&str| match target {
            Target::C => {
                line.ends_with(") {") && !line.starts_with([' ', 's']) || line.starts_with("size_t ")
            }
            Target::Java => line.starts_with("    static ") && line.ends_with('{'),
            Target::Rust => line.starts_with("pub fn "),
            Target::Python => line.starts_with("def "),
        };
        defined_name(self.source.lines().find(is_header).expect("a function"))
    }

    /// `number` or `array` for each parameter, with `#` as its position and `T` as its type.
    fn arguments(&self, target: Target, number: &str, array: &str) -> Vec<String> {
        let argument = |(at, declared): (usize, &Declared)| {
            let pattern = if declared.kind == Kind::Array { array } else { number };
            pattern.replace('#', &at.to_string()).replace('T', declared.scalar.name(target))
        };
        self.types.params().iter().enumerate().map(argument).collect()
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

        let mut arguments = function.arguments(Target::C, "(T)a[#][0]", "to_T(a[#], n[#]), n[#]");
        let result = function.types.result();
        arguments.extend((result.kind == Kind::Array).then(|| "out, cap".to_owned()));
        let (call, ty) = (format!("{name}_{id}({})", arguments.join(", ")), result.scalar.name(Target::C));
        let body = match result.kind {
            Kind::Array => format!("{ty} *out = room_{ty}(cap); show_{ty}(out, {call}, cap);"),
            Kind::Number => format!("show((int){call});"),
        };
        writeln!(cases, "case {id}: {{ {body} break; }}").unwrap();
    }
    format!(
        "{file}{C_TYPES}__attribute__((no_sanitize(\"address\", \"undefined\"), optimize(0)))
        static void call(size_t id, int32_t **a, size_t *n, size_t cap) {{
        (void)a, (void)n, (void)cap;
        switch (id) {{\n{cases}}}\n}}{C_MAIN}"
    )
}

/// Edits the constants, as a user of Java, Rust or Python would.
fn with_small_limits(source: &str) -> String {
    let edited = |line: &str| match line.contains("MAX_") {
        true => {
            line.replace("100_000_000", &MAX_TURNS.to_string()).replace("16_777_216", &MAX_LEN.to_string())
        }
        false => line.to_owned(),
    };
    source.split_inclusive('\n').map(edited).collect()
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
        // An unsigned number is passed as a signed `byte` or `short`, which is the harder case.
        let arguments = function.arguments(Target::Java, "Ts(a[#])[0]", "Ts(a[#])").join(", ");
        let is_unsigned = matches!(
            function.types.result(),
            Declared { scalar: Scalar::U8 | Scalar::U16, kind: Kind::Array }
        );
        let (list, name) = (if is_unsigned { "unsigned" } else { "list" }, function.name(Target::Java));
        writeln!(cases, "case {id}: return {list}({class}_{id}.{name}({arguments}));").unwrap();
    }
    format!(
        "{file}final class Host {{\nstatic int[] call(int id, int[][] a) {{ switch (id) {{\n{cases}default: return null; }} }}{JAVA_MAIN}"
    )
}

fn rust_file(functions: &[Function]) -> String {
    let (mut file, mut cases) = (String::new(), String::new());
    for (id, function) in functions.iter().enumerate() {
        writeln!(file, "mod m{id} {{\n{}}}", with_small_limits(&function.source)).unwrap();
        let arguments =
            function.arguments(Target::Rust, "<T as Scalar>::of(a[#][0])", "&to(&a[#])").join(", ");
        writeln!(cases, "{id} => m{id}::{}({arguments}).line(),", function.name(Target::Rust)).unwrap();
    }
    format!(
        "{file}fn call(id: i32, a: &[Vec<i32>; 8]) -> String {{ match id {{\n{cases}_ => format!(\"{{a:?}}\") }} }}{RUST_MAIN}"
    )
}

fn python_file(functions: &[Function]) -> String {
    let mut file = "FUNCTIONS = [\n".to_owned();
    for function in functions {
        let (source, name) = (with_small_limits(&function.source), function.name(Target::Python));
        let types: Vec<_> = function.types.all().iter().map(ToString::to_string).collect();
        writeln!(file, "(r'''{source}''', {name:?}, {types:?}),").unwrap();
    }
    format!("{file}]{PYTHON_MAIN}")
}

/// The lines of `file` around the first few that a compiler complains of.
fn excerpts(name: &str, file: &str, complaints: &str) -> String {
    let place = format!("{name}:");
    let numbers = complaints.split(&place).skip(1);
    let numbers = numbers.filter_map(|rest| rest.split(':').next()?.parse::<usize>().ok());
    let around =
        |number: usize| file.lines().skip(number.saturating_sub(15)).take(25).collect::<Vec<_>>().join("\n");
    numbers.take(2).map(around).collect::<Vec<_>>().join("\n...\n")
}

/// Compiles `functions` with every warning an error, and gives the host's answers to `calls`. If
/// it stops early, the last line is what it said.
pub fn answers(target: Target, optimised: bool, functions: &[Function], calls: &str) -> Vec<String> {
    let cc = format!(
        "cc -std=c99 -O{} -Wall -Wextra -Wpedantic -Wconversion -Werror -fsanitize=address,undefined \
         -fno-sanitize-recover=all -DMAX_TURNS={MAX_TURNS} -DMAX_LEN={MAX_LEN} -o host",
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
        Target::Python => ("host.py", python_file(functions), "test -f", "python3 -W error host.py"),
    };
    let folder = Folder::default();
    let launch = |line: &str, input: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(folder.path()).env("ASAN_OPTIONS", "detect_leaks=0");
        let output = command.stdin(File::open(folder.file("input", input)).unwrap()).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        (output.status.success(), text(&output.stdout), text(&output.stderr))
    };
    folder.file(name, &file);
    let (built, _, complaints) = launch(&format!("{build} {name}"), "");
    assert!(
        built,
        "{target:?} does not compile:\n{}\n{}",
        excerpts(name, &file, &complaints),
        complaints.lines().take(150).collect::<Vec<_>>().join("\n")
    );
    let (ended, printed, complaints) = launch(&format!("ulimit -t {MOST_SECONDS}; {run}"), calls);
    printed.lines().map(|line| line.trim().to_owned()).chain((!ended).then_some(complaints)).collect()
}
