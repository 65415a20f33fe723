//! Program text prints, parses back, and names its mistakes.

use exempla_core::lang::text::{Mistake, ParseError, parse, styled};
use exempla_core::lang::*;
use exempla_tests::Random;

use crate::{program, source};

/// Names that are missing, repeated, reserved or no identifiers at all.
fn awkward_style(random: &mut Random) -> Style<'static> {
    let names: Vec<_> = ",xs,a,v0,v1,v,s0,out,end,len,min,push,reversed,in,é #\n,2".split(',').collect();
    let radix = random.pick(&[Radix::Decimal, Radix::Hex, Radix::Binary]);
    let notation = Notation { radix, unsigned: random.pick(&[false, true]) };
    Style { name: random.pick(&names), params: [(); MAX_PARAMS].map(|()| random.pick(&names)), notation }
}

#[test]
fn printing_then_parsing_changes_nothing() {
    let mut random = Random::new(1);
    for _ in 0..3000 {
        let (program, style) = (random.program_with_calls(), awkward_style(&mut random));
        let text = styled(&program, &style).to_string();
        let (parsed, parsed_style) = parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        // A helper whose name is taken gets another.
        assert!(
            parsed.functions().map(Function::lines).eq(program.functions().map(Function::lines)),
            "{text}"
        );
        assert_eq!((parsed.signature(), parsed_style.notation), (program.signature(), style.notation));
        assert_eq!(styled(&parsed, &parsed_style).to_string(), text);
    }
}

#[test]
fn damaged_text_is_a_program_or_an_error_on_one_of_its_lines() {
    let mut random = Random::new(2);
    for _ in 0..2000 {
        let mut letters: Vec<_> = random.program_with_calls().to_string().chars().collect();
        let at = random.below(letters.len());
        letters[at] = random.pick(&['\n', ' ', '(', '[', '-', '=', '9', 'v', '#', '−']);
        let text = String::from_iter(letters);
        match parse(&text) {
            Ok((program, _)) => assert_eq!(parse(&program.to_string()).unwrap().0, program),
            Err(error) => assert!((1..=text.lines().count()).contains(&error.line), "{error}\n{text}"),
        }
    }
}

#[test]
fn a_cut_text_is_refused() {
    let mut random = Random::new(4);
    for _ in 0..20 {
        let text = random.program_with_calls().to_string();
        (0..text.trim_end().len()).for_each(|len| assert!(parse(&text[..len]).is_err(), "{}", &text[..len]));
    }
}

#[test]
fn programs_saved_in_version_1_still_load() {
    let (sum_above, _) = parse(include_str!("../../data/version-1/sum_above.exm")).unwrap();
    assert_eq!(Interpreter::new(&mut []).run(&sum_above, &[&[1, 5, 3, -2], &[2]]).unwrap().value, [8]);
    let (checksum, style) = parse(include_str!("../../data/version-1/checksum.exm")).unwrap();
    assert_eq!(Interpreter::new(&mut []).run(&checksum, &[&[0xA1, 0x93, 0x66]]).unwrap().value, [0x66]);
    assert_eq!((style.name, style.params[0], style.notation.radix), ("checksum", "frame", Radix::Hex));
}

#[test]
fn a_saved_program_carries_the_functions_that_it_calls() {
    let saved = program("(a: int) -> int", "return lcm(a, 6)").to_string();
    let run = |text: &str| Interpreter::new(&mut []).run(&parse(text).unwrap().0, &[&[4]]).unwrap().value[0];
    assert_eq!(run(&saved), 12);
    assert_eq!(run(&saved.replacen("return v", "return 1 # v", 1)), 24, "{saved}");
}

#[test]
fn declared_types_are_kept_and_convert_the_result() {
    for (types, body, wanted) in [
        ("u8, u8", "-> int\nreturn a + 100", &[44][..]),
        ("u8, i8", "-> int\nif a\nreturn a\nend\nreturn 0", &[-56]),
        ("u8, bool", "-> int\nreturn a", &[1]),
        ("i32, u16[]", "-> [int]\npush(out, -a)\npush(out, a)", &[65336, 200]),
    ] {
        let text = format!("exempla program 2\ntypes {types}\nfn f(a: int) {body}\nend program");
        let (program, _) = parse(&text).unwrap();
        assert_eq!(parse(&program.to_string()).unwrap().0.types(), types.parse().ok());
        assert_eq!(Interpreter::new(&mut [0; 8]).run(&program, &[&[200]]).unwrap().value, wanted);
        let mut library = Box::<LibraryBuf>::default();
        text::parse_library(&text, &mut library).unwrap();
        let function = library.library().find("f").unwrap();
        assert_eq!(Interpreter::new(&mut [0; 8]).call(function, &[&[200]]).unwrap().value, wanted);
    }
}

#[test]
fn mistakes_with_functions_are_named_with_their_line() {
    let chain = |count: usize, step: usize| {
        let link = |n: usize| format!("fn g{n}() -> int; return g{}() + {n};", n.saturating_sub(step));
        format!("fn g0() -> int; return 0;{}", (1..count).map(link).collect::<String>())
    };
    for (functions, message) in [
        (
            "fn f() -> int; return g(); fn g() -> int; return 1",
            "line 3: a function calls only those above it",
        ),
        ("fn f() -> int; return gcd(1, 2); fn gcd() -> int; return 1", "line 3: a function calls only"),
        ("fn f(n: int) -> int; return f(n)", "line 3: a function calls only those above it"),
        ("fn g() -> int; return 1; fn g() -> int; return 2", "line 4: the name `g` is taken"),
        ("fn min() -> int; return 1; fn f() -> int; return 2", "line 2: the name `min` is taken"),
        ("fn f() -> int; return gcd(1)", "line 3: the number of arguments of this function is 2"),
        ("fn f() -> int; return gcd(1, 2, 3)", "line 3: the number of arguments of this function is 2"),
        ("fn f(n: int) -> int; return count_of(n, n)", "line 3: `n` is a number, and an array is needed"),
        ("fn f(n: int) -> int; return len(isqrt(n))", "line 3: `isqrt` is a number, and an array is needed"),
        ("fn f(n: int) -> int; return digits(n)", "line 3: `digits` is an array, and a number is needed"),
        ("fn f(xs: [int]) -> int; xs = distinct(xs); return 0", "line 3: parameters are read-only"),
        ("fn f() -> int cost 0; return 0", "line 2: expected a cost from 1 to 255"),
        ("types u8; fn f(n: int) -> int; return n", "line 2: the function needs 2 types"),
        ("fn f() -> int; return 0; end program; return 1", "line 5: expected nothing after `end program`"),
        (&chain(6, 1), "line 13: calls nest at most 4 deep"),
        (&chain(10, 9), "line 18: a program calls at most 8 functions"),
        (
            &format!("fn f(xs: [int]) -> int; return len({}xs", "distinct(".repeat(100_000)),
            "line 3: an expression nests",
        ),
        (
            &format!("fn {}() -> int; return 0; fn f() -> int; return 0", "g".repeat(32)),
            "line 2: the name `ggg",
        ),
        (
            "fn g(a: int, b: int, c: int, d: int, e: int) -> int; return 0; fn f() -> int; return 0",
            "line 2: a call has at most 4 arguments",
        ),
    ] {
        let text = format!("exempla program 2;{functions};end program").replace(';', "\n");
        let error = parse(&text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    let text = source("() -> int", "return 0; fn g() -> int; return 0");
    assert_eq!(parse(&text).unwrap_err(), ParseError { line: 4, mistake: Mistake::SecondFunction });
}

#[test]
fn a_persons_text_prints_in_the_standard_form() {
    let typed = "\u{FEFF}# Adds up the big bytes.\r\n\r\nexempla program 1\r\nnumbers unsigned hex\r\n\
        fn total( data:[int],end_:int )->int  // v1 is not used\r\n\
        for i in 0 .. len( data )\nbyte=data[ i ]\nif byte>0b1111\nv0=v0+byte\nelse\npush(small,-1)\nend\nend\n\
        v0 = v0 -1\nreturn v0";
    let printed = "\
exempla program 2
numbers unsigned hex
fn total(data: [int], end_: int) -> int
    for v1 in 0..len(data)
        v2 = data[v1]
        if v2 > 0x0F
            v0 += v2
        else
            push(s0, 0xFFFFFFFF)
        end
    end
    v0 -= 1
    return v0
end program
";
    let (program, style) = parse(typed).unwrap();
    assert_eq!(styled(&program, &style).to_string(), printed);
}

#[test]
fn nested_expressions_mean_what_they_do_in_rust() {
    type Function = fn(i32, i32) -> i32;
    let cases: [(&str, Function); 12] = [
        ("return a - b - 1 + a * b / 3 % 5", |a, b| a - b - 1 + a * b / 3 % 5),
        ("return a << 2 + 1 | b & 6 ^ a", |a, b| a << (2 + 1) | (b & 6 ^ a)),
        ("return a & 1 == 0", |a, _| (a & 1 == 0).into()),
        ("return -(a + b) * ~a - -3", |a, b| -(a + b) * !a + 3),
        ("return a && b > 2 || !b", |a, b| (a != 0 && b > 2 || b == 0).into()),
        ("return a < 0 ? -1 : a > b ? min(a, b * 2) : abs(a - b)", |a, b| match a {
            ..0 => -1,
            _ if a > b => a.min(b * 2),
            _ => (a - b).abs(),
        }),
        ("op = 4; return a ?op : b", |a, b| if a != 0 { 4 } else { b }),
        ("x = a; x *= b + 1; return x", |a, b| a * (b + 1)),
        ("for i in a - 1..=a + 1; x += i * b; end; return x", |a, b| 3 * a * b),
        ("while x * x < abs(a * b); x += 1; end; return x", |a, b| {
            (0..).find(|x| x * x >= (a * b).abs()).unwrap()
        }),
        ("resize(t, 1 + 1); t[0] = a; t[1] = t[0] * b; t[b - b] += t[1]; return t[0]", |a, b| a + a * b),
        ("push(t, a); old = t[0]; t[0] = old + b; return t[0] + old", |a, b| 2 * a + b),
    ];
    for (body, function) in cases {
        let program = program("(a: int, b: int) -> int", body);
        for (a, b) in (-4..=7).flat_map(|a| (-4..=7).map(move |b| (a, b))) {
            let value = Interpreter::new(&mut [0; 2]).run(&program, &[&[a], &[b]]).unwrap().value[0];
            assert_eq!(value, function(a, b), "{body} on {a} and {b}");
        }
    }
}

#[test]
fn each_flaw_is_named_with_its_line() {
    let many_vars = (0..22).map(|n| format!("a{n} = b{n} + c{n};")).collect::<String>();
    for (body, line, flaw) in [
        (&*"x = 1;".repeat(MAX_LINES + 1), MAX_LINES + 3, Flaw::TooLong),
        (&"if 1;".repeat(MAX_DEPTH + 1), 13, Flaw::TooDeep),
        (&many_vars, 24, Flaw::TooManyVars),
        ("push(out, 1); return 0", 3, Flaw::NoSuchArray),
        ("xs[0] = 1; return 0", 3, Flaw::ChangesParam),
        ("# a comment; k += 1; return 0", 4, Flaw::ChangesParam),
        ("if k; else; else; end; return 0", 5, Flaw::StrayElse),
        ("while k; else; end; return 0", 4, Flaw::StrayElse),
        (";; end; return 0", 5, Flaw::StrayEnd),
        ("if k; break; end; return 0", 4, Flaw::StrayBreak),
        ("x = 1; while k; return 0", 4, Flaw::Unclosed),
        ("return", 3, Flaw::WrongReturn),
        ("if k; return 1; end", 5, Flaw::NoReturn),
        ("", 2, Flaw::NoReturn),
    ] {
        let text = source("(xs: [int], k: int) -> int", body);
        assert_eq!(parse(&text).err(), Some(ParseError { line, mistake: Mistake::Flaw(flaw) }), "{body}");
    }
}

#[test]
fn flaws_that_text_cannot_spell_are_found_too() {
    let signature = program("(xs: [int]) -> [int]", "").signature();
    for (line, flaw) in [
        (Line::Push { array: Array::Out, value: Operand::Param(0) }, Flaw::NoSuchNumber),
        (
            Line::Store { array: Array::Out, index: 0.into(), op: Some(Op::Abs), value: 0.into() },
            Flaw::UnaryUpdate,
        ),
        (Line::Sort { array: Array::Scratch(MAX_SCRATCH as u8), descending: false }, Flaw::NoSuchArray),
    ] {
        assert_eq!(Program::new(signature, &[line]), Err(Invalid { line: 0, flaw }));
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    let body = |body| source("(xs: [int], k: int) -> [int]", body);
    for (text, message) in [
        (String::new(), "line 1: a program starts with the line `exempla program 2`"),
        (
            "\nexempla program 3".into(),
            "line 2: this program has format version 3, and this build reads versions 1 to 2",
        ),
        (
            source("(a: long) -> int", ""),
            "line 2: expected `int` or `[int]`, or `char` or `text`, found `long) -> int`",
        ),
        (source("(a: int, a: int) -> int", ""), "line 2: the name `a` is taken"),
        (
            source("(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int, i: int)", ""),
            "line 2: a function has at most 8 parameters",
        ),
        (body("total = 1; push(out, totl)"), "line 4: `totl` is not a parameter, and no line sets it"),
        (body("x = k + 1 2"), "line 3: expected the end of the line, found `2`"),
        (body("x = sqrt(k)"), "line 3: there is no function `sqrt`"),
        (body("x = xs[k"), "line 3: expected `]` before the end of the line"),
        (body("x = 4294967296"), "line 3: `4294967296` is out of range"),
        (body("push(out, xs)"), "line 3: `xs` is an array, and a number is needed here"),
        (body("x = k[0]"), "line 3: `k` is a number, and an array is needed here"),
        (body("x = 0 < k < 9"), "line 3: comparisons do not chain"),
        (body(&format!("x = {}k", "-(".repeat(100_000))), "line 3: an expression nests at most 24 deep"),
        (body(&format!("x = k{}", " + 1".repeat(100_000))), "line 3: a function has at most 64 variables"),
        (body("x = k * ??"), "line 3: this function has a hole"),
        (body("x = k ?op k"), "line 3: this function has a hole"),
        (body("..."), "line 3: this function has a hole"),
        (
            body("sort(a); sort(b); sort(c); sort(d); sort(e); sort(f); sort(g)"),
            "line 9: a function has at most 6 scratch arrays",
        ),
    ] {
        let error = parse(&text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
