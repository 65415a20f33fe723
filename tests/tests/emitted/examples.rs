//! The examples, emitted as a test, pass for the function that fits them and fail for one that does not.

use std::fmt::Write;
use std::process::Command;

use exempla_core::emit::{self, Class, Target, Tests, Types};
use exempla_core::lang::{Interpreter, Kind, Program, Returns, Style, text};
use exempla_core::task::Task;
use exempla_tests::{Ended, Folder, Random};

use crate::agreement::{random_types, styled_program, typed_inputs};

const FUNCTIONS: usize = 24;

struct Subject {
    program: Program,
    style: Style<'static>,
    types: Types,
    values: Vec<i32>,
    ends: Vec<u32>,
    tolerance: u32,
    passes: bool,
}

impl Subject {
    /// A random function and its examples. Three in four have an output that is off by 1, two of
    /// those a tolerance, and one of those an output that is off by more.
    fn random(seed: u64, variant: usize) -> Option<Self> {
        let ((program, style), mut random) = (styled_program(seed), Random::new(seed));
        let types = random_types(&mut random, &program);
        let (scalar, (error, tolerance)) =
            (types.result().scalar, [(0, 0), (1, 0), (1, 1), (2, 1)][variant % 4]);
        let (mut values, mut ends, mut space) = (Vec::new(), Vec::new(), vec![0; 1000]);
        let mut interpreter = Interpreter::new(&mut space);
        interpreter.fuel = 20_000;
        let mut output = Vec::new();
        for _ in 0..6 {
            let inputs = typed_inputs(&mut random, &program, types);
            let outcome =
                interpreter.run(&program, &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>()).ok()?;
            output = outcome.value.iter().map(|&value| scalar.convert(value) as i32).collect();
            for field in inputs.iter().chain([&output]) {
                values.extend(field);
                ends.push(values.len() as u32);
            }
        }
        let is_number = scalar != emit::Scalar::Bool && program.signature().returns != Returns::YesNo;
        output.last().filter(|&&last| (0..100).contains(&last) && is_number || error == 0)?;
        *values.last_mut()? += error;
        let subject =
            Self { program, style, types, values, ends, tolerance, passes: error as u32 <= tolerance };
        let is_usable = !types.params().is_empty()
            && Task::new(subject.program.signature(), &subject.values, &subject.ends).is_some();
        is_usable.then_some(subject)
    }

    /// More examples, and longer ones, than one Java method holds.
    fn large() -> Self {
        let (program, style) =
            text::parse("exempla program 1\nfn f(xs: [int]) -> int\nreturn len(xs)").unwrap();
        assert_eq!(
            (program.signature().params(), program.signature().returns),
            (&[Kind::Array][..], Returns::Number)
        );
        let (mut values, mut ends) = (Vec::new(), Vec::new());
        for len in [7000, 5990, 5990].into_iter().chain([0, 1, 40].repeat(100)) {
            values.extend((0..len).map(|at| 100_000 + at));
            values.push(len);
            ends.extend([values.len() as u32 - 1, values.len() as u32]);
        }
        Self { program, style, types: "i32[],i32".parse().unwrap(), values, ends, tolerance: 0, passes: true }
    }
}

/// Writes each function and its test, in one file or in two, and runs `script`, which prints the
/// number of each that passes.
fn check(target: Target, files: impl Fn(usize) -> [String; 2], script: impl Fn(&str) -> String) {
    let mut seeds = 0..;
    let random = (0..FUNCTIONS).map(|variant| seeds.find_map(|seed| Subject::random(seed, variant)).unwrap());
    let subjects: Vec<_> = random.chain([Subject::large()]).collect();
    let (folder, mut passing) = (Folder::default(), String::new());
    for (id, subject) in subjects.iter().enumerate() {
        let Subject { program, style, types, values, ends, tolerance, passes } = subject;
        let task = Task::new(program.signature(), values, ends).unwrap();
        assert_eq!(types.check(task), Ok(()));
        let tests = Tests::new(task.within(*tolerance));
        assert_eq!(tests.left_out(), usize::from(id == FUNCTIONS));
        let class = Class { package: &format!("com.int.p{id}"), name: &format!("F{id}") };
        let source = emit::source(program, style, target).with_types(*types).unwrap().in_class(class);
        let texts = match id / 4 % 2 {
            0 => [source.to_string(), source.tests(tests).to_string()],
            _ => [source.and_tests(tests).to_string(), String::new()],
        };
        for (name, text) in files(id).iter().zip(texts).filter(|(_, text)| !text.is_empty()) {
            folder.file(name, text);
        }
        if *passes {
            writeln!(passing, "{id}").unwrap();
        }
    }
    let script = script(&format!("for i in $(seq 0 {FUNCTIONS})"));
    let ended = Command::new("sh").args(["-ec", &script]).current_dir(folder.path()).output().unwrap();
    assert_eq!(Ended::from(ended).answer(), passing);
}

#[test]
fn in_c() {
    check(
        Target::C,
        |id| [format!("f{id}.c"), format!("f{id}.test.c")],
        |each| {
            format!(
                "{each}; do cc -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Werror f$i.*; if ./a.out; then echo $i; fi; done"
            )
        },
    );
}

#[test]
fn in_java() {
    let run = r#"class Run { public static void main(String[] ids) throws Exception { for (String id : ids) try {
        var main = Class.forName("com.int_.p" + id + ".F" + id + "Test").getMethod("main", String[].class);
        main.setAccessible(true); main.invoke(null, (Object) ids); System.out.println(id);
    } catch (java.lang.reflect.InvocationTargetException failure) { ((AssertionError) failure.getCause()).getMessage(); } } }"#;
    check(
        Target::Java,
        |id| [format!("F{id}.java"), format!("F{id}Test.java")],
        |each| {
            format!(
                "echo '{run}' > Run.java; javac -d . -Xlint:all -Werror *.java; java Run $({each}; do echo $i; done)"
            )
        },
    );
}

#[test]
fn in_rust() {
    check(
        Target::Rust,
        |id| [format!("f{id}.rs"), format!("f{id}.test.rs")],
        |each| {
            format!(
                "{each}; do echo \"mod m$i {{\"; cat f$i.*; echo }}; done > all.rs
                rustc --edition 2021 --test -D warnings all.rs
                {each}; do if ./all m$i:: > log; then grep -q ' 1 passed' log; echo $i; fi; done"
            )
        },
    );
}

#[test]
fn in_python() {
    check(
        Target::Python,
        |id| [format!("f{id}.py"), format!("f{id}.test.py")],
        |each| {
            // A test of its own takes the function's module to be named after it.
            format!(
                "{each}; do main=f$i.py
                if [ -f f$i.test.py ]; then main=f$i.test.py; sed -i \"1s/^from [^ ]*/from f$i/\" $main; fi
                if python3 -W error $main 2> log; then echo $i; else grep -q 'Error: example 6' log; fi; done"
            )
        },
    );
}
