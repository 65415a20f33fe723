//! The standard functions agree with references in Rust.

use exempla_core::lang::{Interpreter, Kind, Library, Program};
use exempla_tests::Random;

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

fn is_prime(n: i32) -> bool {
    n > 1 && (2..=n.isqrt()).all(|divisor| n % divisor != 0)
}

fn prime_factors(n: i32) -> Vec<i32> {
    if n < 2 {
        return Vec::new();
    }
    let least = (2..=n.isqrt()).find(|divisor| n % divisor == 0).unwrap_or(n);
    [vec![least], prime_factors(n / least)].concat()
}

fn digits(n: u32, base: u32) -> Vec<i32> {
    let higher = if n < base { Vec::new() } else { digits(n / base, base) };
    [higher, vec![(n % base) as i32]].concat()
}

fn number(digits: &[i32], base: i32) -> i32 {
    digits.iter().fold(0, |number: i32, &digit| number.wrapping_mul(base).wrapping_add(digit))
}

fn sorted(xs: &[i32]) -> Vec<i32> {
    let mut sorted = xs.to_vec();
    sorted.sort_unstable();
    sorted
}

fn position(found: Option<usize>) -> i32 {
    found.map_or(-1, |at| at as i32)
}

/// What a function of numbers gives, unless it has no reference or the true value is out of its range.
fn of_numbers(name: &str, a: i32, b: i32, c: i32) -> Option<Vec<i32>> {
    let (wide_a, wide_b) = (i64::from(a), i64::from(b));
    Some(vec![match name {
        "prime_factors" => return Some(prime_factors(a)),
        "divisors" => return (a < 100_000).then(|| (1..=a).filter(|divisor| a % divisor == 0).collect()),
        "bits" => return Some((0..32 - a.leading_zeros()).map(|bit| a >> bit & 1).collect()),
        "digits" => return Some(digits(a.unsigned_abs(), 10)),
        "digits_in" => return Some(if b < 2 { Vec::new() } else { digits(a.unsigned_abs(), b as u32) }),
        "gcd" => gcd(wide_a, wide_b) as i32,
        "lcm" => (wide_a * wide_b).abs().checked_div(gcd(wide_a, wide_b)).unwrap_or(0).try_into().ok()?,
        "sign" => a.signum(),
        "isqrt" => a.max(0).isqrt(),
        "is_square" => (a >= 0 && a.isqrt().pow(2) == a).into(),
        "power" => a.wrapping_pow(b.max(0) as u32),
        "power_mod" => i128::from(a).checked_pow(b.try_into().ok()?)?.checked_rem(c.into())? as i32,
        "ilog" => a.checked_ilog(b).unwrap_or(0) as i32,
        "next_multiple" if b > 0 => ((wide_a + wide_b - 1).div_euclid(wide_b) * wide_b).try_into().ok()?,
        "factorial" => (1..=a).fold(1, i32::wrapping_mul),
        "binomial" if !(0..=a).contains(&b) => 0,
        "binomial" if a < 34 => {
            (0..wide_b).fold(1, |ways, taken| ways * (wide_a - taken) / (taken + 1)) as i32
        }
        "fibonacci" => (0..a).fold((0i32, 1i32), |(now, next), _| (next, now.wrapping_add(next))).0,
        "is_prime" => is_prime(a).into(),
        "next_prime" => (a.max(0).checked_add(1)?..=i32::MAX).find(|&n| is_prime(n))?,
        "count_ones" => a.count_ones() as i32,
        "bit_length" => 32 - a.leading_zeros() as i32,
        "trailing_zeros" => a.trailing_zeros() as i32,
        "highest_one" => (a as u32).checked_ilog2().map_or(0, |bit| 1 << bit),
        "is_power_of_two" => (a > 0 && a.count_ones() == 1).into(),
        "next_power_of_two" => (a.max(1) as u32).next_power_of_two().try_into().unwrap_or(0),
        "reverse_bits" => (a as u32).reverse_bits().unbounded_shr(32 - b.clamp(0, 32) as u32) as i32,
        "from_bcd" => number(&digits(a as u32, 16), 10),
        "to_bcd" => number(&digits(a.unsigned_abs(), 10), 16),
        "reverse_digits" => {
            let lowest_first: Vec<_> = digits(a.unsigned_abs(), 10).into_iter().rev().collect();
            number(&lowest_first, 10).wrapping_mul(a.signum())
        }
        "append_digits" => format!("{a}{}", b.unsigned_abs()).parse().ok()?,
        "icbrt" => (0i64..).take_while(|root| root.pow(3) <= wide_a.max(0)).last()? as i32,
        "nth_prime" if a > 0 => (2..).filter(|&n| is_prime(n)).nth(a as usize - 1)?,
        "digit_sum" => digits(a.unsigned_abs(), 10).iter().sum(),
        _ => return None,
    }])
}

/// Likewise for a function of an array, and of a second array or up to two numbers.
fn of_arrays(name: &str, xs: &[i32], ys: &[i32], k: i32, m: i32) -> Option<Vec<i32>> {
    let count = |holds: &dyn Fn(i32) -> bool| xs.iter().filter(|&&x| holds(x)).count() as i32;
    let index = |at: i32| usize::try_from(at).ok().filter(|&at| at < xs.len());
    let runs = || xs.chunk_by(|a, b| a == b);
    let mut list = xs.to_vec();
    match name {
        "count_of" => list = vec![count(&|x| x == k)],
        "count_below" => list = vec![count(&|x| x < k)],
        "count_above" => list = vec![count(&|x| x > k)],
        "contains" => list = vec![xs.contains(&k).into()],
        "index_of" => list = vec![position(xs.iter().position(|&x| x == k))],
        "last_index_of" => list = vec![position(xs.iter().rposition(|&x| x == k))],
        "index_of_max" => list = vec![position(xs.iter().position(|x| Some(x) == xs.iter().max())).max(0)],
        "index_of_min" => list = vec![position(xs.iter().position(|x| Some(x) == xs.iter().min())).max(0)],
        "find_part" => list = vec![position((0..=xs.len()).find(|&at| xs[at..].starts_with(ys)))],
        "compare" => list = vec![xs.cmp(ys) as i32],
        "equal" => list = vec![(xs == ys).into()],
        "is_sorted" => list = vec![xs.is_sorted().into()],
        "from_digits" => list = vec![number(xs, 10)],
        "from_digits_in" => list = vec![number(xs, k)],
        "median" if !xs.is_empty() => list = vec![*list.select_nth_unstable(xs.len() / 2).1],
        "mode" => list = vec![*xs.iter().rev().max_by_key(|&&value| count(&|x| x == value))?],
        "dot" => list = vec![xs.iter().zip(ys).map(|(x, &y)| x.wrapping_mul(y)).fold(0, i32::wrapping_add)],
        "histogram" => list = (0..k).map(|value| count(&|x| x == value)).collect(),
        "distinct" => {
            list = (0..xs.len()).filter(|&at| !xs[..at].contains(&xs[at])).map(|at| xs[at]).collect()
        }
        "all_distinct" => list = vec![xs.iter().all(|&value| count(&|x| x == value) == 1).into()],
        "is_monotonic" => list = vec![(xs.is_sorted() || xs.iter().rev().is_sorted()).into()],
        "is_palindrome" => list = vec![xs.iter().eq(xs.iter().rev()).into()],
        "is_permutation" => list = vec![(sorted(xs) == sorted(ys)).into()],
        "first_missing" => list = vec![(k..=i32::MAX).find(|value| !xs.contains(value))?],
        "duplicates" => {
            list = (0..xs.len()).filter(|&at| xs[..at].contains(&xs[at])).map(|at| xs[at]).collect()
        }
        "smallest" => list = sorted(xs).into_iter().take(k.max(0) as usize).collect(),
        "largest" => list = sorted(xs).into_iter().rev().take(k.max(0) as usize).collect(),
        "insert_at" => list.insert(index(k).unwrap_or(xs.len()), m),
        "next_permutation" => {
            if let Some(pivot) = xs.windows(2).rposition(|pair| pair[0] < pair[1]) {
                list.swap(pivot, xs.iter().rposition(|&x| x > xs[pivot])?);
                list[pivot + 1..].sort_unstable();
            }
        }
        "dedup" => list.dedup(),
        "reversed" => list.reverse(),
        "run_lengths" => list = runs().map(|run| run.len() as i32).collect(),
        "deltas" => {
            list = xs.iter().zip([0].iter().chain(xs)).map(|(x, &last)| x.wrapping_sub(last)).collect()
        }
        "sorted_by" if ys.len() >= xs.len() => {
            let mut pairs: Vec<_> = xs.iter().zip(ys).collect();
            pairs.sort_by_key(|pair| pair.1);
            list = pairs.iter().map(|pair| *pair.0).collect();
        }
        "rotate_left" if k.unsigned_abs() < 1 << 30 => {
            list.rotate_left(k.checked_rem_euclid(xs.len() as i32)? as usize)
        }
        "rotate_right" if k.unsigned_abs() < 1 << 30 => {
            list.rotate_right(k.checked_rem_euclid(xs.len() as i32)? as usize)
        }
        "interleave" => {
            list = (0..xs.len().max(ys.len()))
                .flat_map(|at| [xs.get(at), ys.get(at)])
                .flatten()
                .copied()
                .collect()
        }
        "repeated" => list = xs.repeat(k.max(0) as usize),
        "remove_at" => _ = index(k).map(|at| list.remove(at)),
        "swap" => list.swap(index(k)?, index(m)?),
        _ => return None,
    }
    Some(list)
}

#[test]
fn functions_agree_with_their_references() {
    let (mut random, mut space, mut checked) = (Random::new(1), vec![0; 4096], 0);
    let mut wrong = Vec::new();
    let of_numbers_and_arrays = Library::STANDARD.functions().filter(|function| function.text() == 0);
    for function in of_numbers_and_arrays.clone() {
        let mut compared = 0;
        for _ in 0..500 {
            let inputs = random.inputs(function.signature());
            let slices: Vec<_> = inputs.iter().map(Vec::as_slice).collect();
            let mut interpreter = Interpreter::new(&mut space);
            interpreter.fuel = 500_000;
            let Ok(outcome) = interpreter.call(function, &slices) else { continue };
            let list = |at: usize| slices.get(at).copied().unwrap_or_default();
            let [a, b, c] = [0, 1, 2].map(|at| list(at).first().copied().unwrap_or(0));
            let wanted = match function.signature().params() {
                [Kind::Array, ..] => of_arrays(function.name(), list(0), list(1), b, c),
                _ => of_numbers(function.name(), a, b, c),
            };
            if let Some(wanted) = wanted {
                if outcome.value != wanted {
                    wrong.push(format!("{function:?} of {inputs:?} is {:?}, not {wanted:?}", outcome.value));
                    break;
                }
                compared += 1;
            }
        }
        checked += usize::from(compared >= 30);
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    // A function may be added without a reference, but few should be.
    assert!(4 * checked >= 3 * of_numbers_and_arrays.count(), "{checked} functions were checked");
}

#[test]
fn each_function_is_a_program_by_itself() {
    for function in Library::STANDARD.functions() {
        assert_eq!(Program::of(function).unwrap().array_count(), function.array_count(), "{function:?}");
    }
}
