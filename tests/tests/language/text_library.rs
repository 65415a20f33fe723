//! The standard functions for text agree with Rust's own, and programs spell characters as characters.

use exempla_core::lang::{Interpreter, Kind, Library, text};
use exempla_tests::Random;

/// A function's arguments, each as text and as a number.
struct Arguments {
    texts: [String; 3],
    numbers: [i32; 3],
    lists: [Vec<i32>; 3],
}

fn bytes(text: impl AsRef<[u8]>) -> Vec<i32> {
    text.as_ref().iter().map(|&byte| byte.into()).collect()
}

fn in_radix(n: u32, base: u32) -> String {
    let higher = if n < base { String::new() } else { in_radix(n / base, base) };
    format!("{higher}{}", char::from_digit(n % base, base).unwrap().to_ascii_uppercase())
}

fn leading_number(s: &str, base: u32) -> i32 {
    let digits = s.chars().map_while(|c| c.to_digit(base));
    digits.fold(0u32, |number, digit| number.wrapping_mul(base).wrapping_add(digit)) as i32
}

/// The least cost of turning `a` into `b`, where a substitution costs so much.
fn distance(a: &[u8], b: &[u8], substitution: usize) -> usize {
    let mut table = vec![(0..=b.len()).collect::<Vec<_>>()];
    for (i, x) in a.iter().enumerate() {
        let mut row = vec![i + 1];
        for (j, y) in b.iter().enumerate() {
            row.push((row[j].min(table[i][j + 1]) + 1).min(table[i][j] + substitution * usize::from(x != y)));
        }
        table.push(row);
    }
    table[a.len()][b.len()]
}

fn without_parts(s: &str, open: char, close: char) -> String {
    let Some((before, rest)) = s.split_once(open) else { return s.into() };
    before.to_owned()
        + &rest.split_once(close).map(|rest| without_parts(rest.1, open, close)).unwrap_or_default()
}

fn of_character(name: &str, c: u8, places: i32) -> Option<i32> {
    let is_vowel = b"aeiouAEIOU".contains(&c);
    Some(match name {
        "is_digit" => c.is_ascii_digit().into(),
        "is_upper" => c.is_ascii_uppercase().into(),
        "is_lower" => c.is_ascii_lowercase().into(),
        "is_letter" => c.is_ascii_alphabetic().into(),
        "is_alphanumeric" => c.is_ascii_alphanumeric().into(),
        "is_hex_digit" => c.is_ascii_hexdigit().into(),
        "is_space" => c.is_ascii_whitespace().into(),
        "is_punctuation" => c.is_ascii_punctuation().into(),
        "is_vowel" => is_vowel.into(),
        "is_consonant" => (c.is_ascii_alphabetic() && !is_vowel).into(),
        "to_lower" => c.to_ascii_lowercase().into(),
        "to_upper" => c.to_ascii_uppercase().into(),
        "swap_case" => (if c.is_ascii_alphabetic() { c ^ 32 } else { c }).into(),
        "digit_value" => char::from(c).to_digit(36).map_or(-1, |value| value as i32),
        "alphabet_position" => (if c.is_ascii_alphabetic() { c & 31 } else { 0 }).into(),
        "shift_letter" if c.is_ascii_alphabetic() => {
            i32::from(c & !31) + 1 + (i32::from(c & 31) - 1 + places).rem_euclid(26)
        }
        "shift_letter" => c.into(),
        _ => return None,
    })
}

fn number(name: &str, Arguments { texts: [s, t, _], numbers: [first, k, _], .. }: &Arguments) -> Option<i32> {
    let unsigned = s.strip_prefix(['-', '+']).unwrap_or(s);
    let mut rest = s.bytes();
    Some(match name {
        "starts_with" => s.starts_with(t).into(),
        "ends_with" => s.ends_with(t).into(),
        "count_matches" if !t.is_empty() => s.matches(t).count() as i32,
        "has_subsequence" => t.bytes().all(|wanted| rest.any(|byte| byte == wanted)).into(),
        "is_balanced" => {
            let brackets: String = s.matches(['(', ')', '[', ']', '{', '}']).collect();
            let shorten = |rest: String, _| rest.replace("()", "").replace("[]", "").replace("{}", "");
            (0..s.len()).fold(brackets, shorten).is_empty().into()
        }
        "common_subsequence_length" => {
            (s.len() + t.len() - distance(s.as_bytes(), t.as_bytes(), 2)) as i32 / 2
        }
        "edit_distance" => distance(s.as_bytes(), t.as_bytes(), 1) as i32,
        "count_characters" => s.chars().count() as i32,
        "count_words" => s.split_ascii_whitespace().count() as i32,
        "is_integer" => s.parse::<i64>().is_ok().into(),
        "parse_int" => leading_number(unsigned, 10).wrapping_mul(if s.starts_with('-') { -1 } else { 1 }),
        "parse_radix" if *k > 1 => leading_number(s, *k as u32),
        "to_digit" => char::from_digit((*first).try_into().ok()?, 36)?.to_ascii_uppercase() as i32,
        _ => return of_character(name, *first as u8, *k),
    })
}

fn string(
    name: &str,
    Arguments { texts: [s, t, u], numbers: [n, k, m], lists }: &Arguments,
) -> Option<String> {
    let [c, d] = [k, m].map(|&number| char::from(number as u8));
    let (fields, mut list) = (|| s.split(c), s.split(c).collect::<Vec<_>>());
    let (separator, sign) = (&c.to_string(), if *n < 0 { "-" } else { "" });
    let upper_first = |word: &str| {
        word.chars()
            .enumerate()
            .map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
            .collect::<String>()
    };
    let padding = d.to_string().repeat((*k - s.len() as i32).max(0) as usize);
    let without = |at: Option<usize>| at.map_or(s.clone(), |at| [&s[..at], &s[at + 1..]].concat());
    Some(match name {
        "common_prefix" => s.chars().zip(t.chars()).take_while(|(a, b)| a == b).map(|pair| pair.0).collect(),
        "reverse_characters" => s.chars().rev().collect(),
        "upper_first" => upper_first(s),
        "capitalize" => upper_first(&s.to_ascii_lowercase()),
        "title_case" => s
            .to_ascii_lowercase()
            .split_inclusive(|c: char| !c.is_ascii_alphabetic())
            .map(upper_first)
            .collect(),
        "camel_case" if !c.is_ascii_alphabetic() => {
            let gap = |at: usize| {
                if list[at].is_empty() || list[..at].concat().is_empty() { &**separator } else { "" }
            };
            list[0].to_owned()
                + &(1..list.len()).map(|at| gap(at).to_owned() + &upper_first(list[at])).collect::<String>()
        }
        "between" => s.split_once(c).and_then(|rest| rest.1.split_once(d)).unwrap_or_default().0.into(),
        "remove_between" => without_parts(s, c, d),
        "grouped" if s.is_ascii() => {
            let groups = s.as_bytes().chunks((*m).max(1) as usize);
            groups.map(|group| str::from_utf8(group).unwrap()).collect::<Vec<_>>().join(separator)
        }
        "after_last" => s.rsplit_once(c).unwrap_or_default().1.into(),
        "split_at_capitals" => s
            .char_indices()
            .flat_map(|(at, letter)| {
                (at > 0 && letter.is_ascii_uppercase()).then_some(c).into_iter().chain([letter])
            })
            .collect(),
        "trim_start" => s.trim_start_matches(c).into(),
        "trim_end" => s.trim_end_matches(c).into(),
        "trim" => s.trim_matches(c).into(),
        "squeeze" => s
            .char_indices()
            .filter(|&(at, letter)| letter != c || !s[..at].ends_with(c))
            .map(|it| it.1)
            .collect(),
        "strip_prefix" => s.strip_prefix(t).unwrap_or(s).into(),
        "strip_suffix" => s.strip_suffix(t).unwrap_or(s).into(),
        "replace_character" => s.replace(c, &d.to_string()),
        "replace" if !t.is_empty() => s.replace(t, u),
        "expand" => s.replace(c, u),
        "remove_first" => without(s.find(c)),
        "remove_last" => without(s.rfind(c)),
        "pad_start" => padding + s,
        "pad_end" => s.clone() + &padding,
        "first_field" => list[0].into(),
        "last_field" => list.pop()?.into(),
        "after_first" => s.split_once(c).unwrap_or_default().1.into(),
        "before_last" => s.rsplit_once(c).unwrap_or_default().0.into(),
        "field_at" => fields().nth((*m).try_into().ok()?).unwrap_or_default().into(),
        "first_fields" => list[..list.len().min((*m).max(0) as usize)].join(separator),
        "reverse_fields" => fields().rev().collect::<Vec<_>>().join(separator),
        "fields_where" if lists[2].len() <= list.len() => fields()
            .zip(&lists[2])
            .filter(|pair| *pair.1 != 0)
            .map(|pair| pair.0)
            .collect::<Vec<_>>()
            .join(separator),
        "sort_fields" => {
            list.sort_unstable();
            list.join(separator)
        }
        "distinct_fields" => (0..list.len())
            .filter(|&at| !list[..at].contains(&list[at]))
            .map(|at| list[at])
            .collect::<Vec<_>>()
            .join(separator),
        "format_int" => n.to_string(),
        "format_padded" => format!("{sign}{:01$}", n.unsigned_abs(), (*k).max(0) as usize),
        "format_radix" if *k > 1 => format!("{sign}{}", in_radix(n.unsigned_abs(), *k as u32)),
        "format_hex" => lists[0].iter().map(|&byte| format!("{:02X}", byte as u8)).collect(),
        "join_numbers" => lists[0].iter().map(i32::to_string).collect::<Vec<_>>().join(separator),
        _ => return None,
    })
}

fn reference(name: &str, arguments: &Arguments) -> Option<Vec<i32>> {
    if name == "numbers_in" {
        let runs = arguments.texts[0].split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
        return Some(runs.map(|run| leading_number(run, 10)).collect());
    }
    string(name, arguments).map(bytes).or_else(|| Some(vec![number(name, arguments)?]))
}

#[test]
fn functions_agree_with_their_references_and_never_strain() {
    const ALPHABETS: [&str; 6] = ["ab", "(())[]{}a", "aB ,", "0129-+", "aeZz@[`{ \t\n/:_fG~", "aé€ ,"];
    let (mut random, mut space) = (Random::new(1), vec![0; 8192]);
    let mut unchecked = Vec::new();
    for function in Library::STANDARD.functions().filter(|function| function.text() != 0) {
        let mut compared = 0;
        for _ in 0..600 {
            let letters: Vec<_> = random.pick(&ALPHABETS).chars().collect();
            let mut arguments =
                Arguments { texts: Default::default(), numbers: [0; 3], lists: Default::default() };
            for (at, &kind) in function.signature().params().iter().enumerate() {
                let len = random.below(if at == 0 { 10 } else { 4 });
                arguments.texts[at] = (0..len).map(|_| random.pick(&letters)).collect();
                let character = Some(random.pick(&letters)).filter(char::is_ascii).unwrap_or(' ');
                arguments.lists[at] = match (kind, function.text() >> at & 1 == 1) {
                    (Kind::Array, true) => bytes(&arguments.texts[at]),
                    (Kind::Number, true) => vec![character as i32],
                    (Kind::Array, false) => (0..len).map(|_| random.number()).collect(),
                    (Kind::Number, false) if at == 0 => vec![random.number()],
                    (Kind::Number, false) => vec![random.below(19) as i32 - 2],
                };
                arguments.numbers[at] = arguments.lists[at].first().copied().unwrap_or(0)
                    % if kind == Kind::Array { 256 } else { i32::MAX };
            }
            if function.signature().params()[0] == Kind::Number {
                arguments.numbers[0] = arguments.lists[0][0];
            }
            let mut interpreter = Interpreter::new(&mut space);
            let outcome = interpreter.call(function, &arguments.lists.each_ref().map(Vec::as_slice)).unwrap();
            assert!(!outcome.strained, "{function:?} of {:?}", arguments.lists);
            if let Some(wanted) = reference(function.name(), &arguments) {
                assert_eq!(outcome.value, wanted, "{function:?} of {:?}", arguments.lists);
                compared += 1;
            }
        }
        unchecked.extend((compared < 30).then(|| function.name()));
    }
    // Those that are checked call these.
    assert_eq!(unchecked, ["matches_at", "fields_sorted_by", "field_ranks"]);
}

#[test]
fn characters_are_read_and_printed_in_quotes() {
    let source = r"exempla program 2
types text, i32, text
fn f(s: text, k: int) -> text
    for v0 in 0..len(s)
        v1 = s[v0]
        if v1 == '#'
            push(out, '\'')
            push(out, '\n')
        end
        v2 = v1 - 'a'
        v2 += 35
        v3 = k * 10
        push(out, '(')
        v4 = k < 64
    end
end program
";
    let (program, style) = text::parse(source).unwrap();
    // A constant that is also used as a number is printed as one.
    let printed = source.replace("'#'", "35").replace(r"'\n'", "10");
    assert_eq!(text::styled(&program, &style).to_string(), printed);
    let implied = source.replace("types text, i32, text\n", "").replace("'(')", "'(') # not 'x'");
    assert_eq!(text::parse(&implied).unwrap().0, program);
    for wrong in ["''", "'ab'", "'é'", r"'\q'", "'"] {
        assert!(text::parse(&source.replace("'a'", wrong)).is_err(), "{wrong}");
    }
}
