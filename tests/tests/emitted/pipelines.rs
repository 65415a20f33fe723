//! Programs whose stages hand arrays to one another. Many of those arrays are fused away.

use exempla_core::emit::{self, Target};
use exempla_core::lang::text;
use exempla_tests::Random;

use crate::agreement::assert_agreement_everywhere;

/// Each fills the array `TO` from the array `FROM`. A variable's `#` keeps it apart from other stages'.
const STAGES: &[&str] = &[
    "for i# in 0..len(FROM); x# = FROM[i#]; if x# > 0; push(TO, x#); end; end",
    "for i# in 0..len(FROM); if FROM[i#] % 2 == a; push(TO, i#); end; end",
    "for i# in 0..len(FROM); push(TO, FROM[i#] * 3); end",
    "for i# in 0..len(FROM); push(TO, FROM[i#] - ys[i#]); end",
    "for i# in 0..len(FROM); push(TO, FROM[i#] + i# + a); end",
    "for i# in 0..len(FROM) reversed; push(TO, FROM[i#]); end",
    "for i# in 1..len(FROM); push(TO, FROM[i#]); end",
    "for i# in k..min(a, 9); push(TO, FROM[i#]); end",
    "for i# in max(k, 0)..=len(FROM); push(TO, i#); end",
    "for i# in 1..len(FROM); push(TO, FROM[i#] - FROM[i# - 1]); end",
    "s# = k; for i# in 0..len(FROM); s# += FROM[i#]; push(TO, s#); end",
    "for i# in 0..len(FROM); s# ^= FROM[i#]; push(TO, s#); end",
    "for i# in 0..len(FROM); a += FROM[i#]; if a < k; push(TO, a); end; end",
    "for i# in 0..len(FROM); if FROM[i#] < 0; break; end; push(TO, FROM[i#]); end",
    "for i# in 0..len(FROM); push(TO, FROM[i#]); end; for j# in 0..len(ys); push(TO, ys[j#]); end",
    "push(TO, k); for i# in 0..len(FROM); push(TO, FROM[i#]); end",
    "for i# in 0..len(FROM); for j# in 0..min(i#, 3); push(TO, FROM[j#]); end; end",
    "r# = FROM[0]; while r# != 0; push(TO, r# % 10); r# /= 10; end",
    "for i# in 0..len(FROM); if count_of(xs, FROM[i#]) > 1; push(TO, FROM[i#]); end; end",
    "for i# in 0..len(FROM); push(TO, FROM[i#]); end; sort(TO)",
    "TO = distinct(FROM)",
    "p# = 0; while p# < len(xs); s# = p#; p# += 1; while p# < len(xs); if xs[p#] != xs[s#]; break; end; p# += 1; end; \
     push(TO, p# - s# + FROM[s#]); end",
    "for i# in 1..len(FROM); if FROM[i#] - FROM[i# - 1] > a; a += 1; push(TO, FROM[i#] - FROM[i# - 1] + a * a + k); end; end",
];

/// Each works the array `FROM` into the variable `a`, or into the result.
const READERS: &[&str] = &[
    "for i# in 0..len(FROM); a += FROM[i#]; end",
    "m# = 0; for i# in 0..len(FROM); m# = max(m#, FROM[i#]); end; push(out, m#)",
    "t# = 0; for i# in 0..len(FROM); t# += FROM[i#]; end; push(out, t# / len(FROM))",
    "for i# in 0..len(FROM); push(out, FROM[i#]); end",
    "for i# in 0..len(FROM); if FROM[i#] > k; push(out, i#); break; end; end",
    "for i# in 0..len(FROM); if FROM[i#] == 1; return; end; push(out, FROM[i#] * FROM[i#]); end",
    "for i# in 0..len(FROM); push(out, FROM[i#] + len(FROM)); end",
    "for i# in 0..len(FROM); for j# in 0..len(FROM); a += FROM[i#] < FROM[j#]; end; end",
    "push(out, len(FROM))",
    "push(out, FROM[0] - FROM[len(FROM) - 1])",
    "push(out, FROM[k])",
    "a += 1",
];

/// A few stages and readers, at the top of the function or in a block, with or without emptying their arrays.
fn pipeline(seed: u64) -> String {
    let mut random = Random::new(seed);
    let opening = random.pick(&["", "", "", "if k > 0", "for turn in 0..2", "for turn in 0..len(ys)"]);
    let mut body = format!("a = k & 1\n{opening}\n");
    let mut from = "xs".to_owned();
    for at in 0..=random.below(3) {
        let to = format!("scratch{at}");
        let reset = if random.below(5) > 0 && !opening.is_empty() { "resize(TO, 0);" } else { "" };
        body += &format!("{reset}{};", random.pick(STAGES))
            .replace('#', &at.to_string())
            .replace("FROM", &from)
            .replace("TO", &to);
        from = to;
    }
    for at in 3..=3 + random.below(2) {
        body += &format!("{};", random.pick(READERS)).replace('#', &at.to_string()).replace("FROM", &from);
    }
    let closing = if opening.is_empty() { "" } else { "end\n" };
    let body = body.replace(';', "\n");
    format!(
        "exempla program 2\nfn f(xs: [int], ys: [int], k: int) -> [int]\n{body}{closing}push(out, a)\nend program"
    )
}

#[test]
fn random_pipelines() {
    let sources: Vec<_> = (0..250).map(pipeline).collect();
    let needs_no_buffer = |source: &&String| {
        let (program, style) = text::parse(source).unwrap();
        !emit::source(&program, &style, Target::C).to_string().contains("] = {0};")
    };
    assert!(sources.iter().filter(needs_no_buffer).count() > sources.len() / 4);
    assert_agreement_everywhere(&sources);
}
