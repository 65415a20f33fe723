//! Business rules and the small utilities of an application.

use crate::{Draw, Task, task};

pub fn tasks() -> Vec<Task> {
    vec![
        task(
            "page_count",
            "items page_size",
            |d| {
                let size = d.pick(&[5, 10, 20, 25, 50]);
                (if d.one_in(3) { size * d.number(0..=12) } else { d.number(1..=500) }, size)
            },
            |(items, size)| (items + size - 1) / size,
        ),
        task(
            "page_of",
            "ids page page_size",
            |d| (d.numbers(5..=12, 100..=999), d.number(0..=3), d.number(2..=4)),
            |(ids, page, size)| {
                ids.iter().skip((page * size) as usize).take(size as usize).copied().collect::<Vec<_>>()
            },
        ),
        task(
            "bucket_index",
            "hash capacity",
            |d| (d.word(), 1 << d.number(4..=12)),
            |(hash, capacity)| (hash ^ (hash as u32 >> 16) as i32) & (capacity - 1),
        ),
        task(
            "bookings_overlap",
            "start_a end_a start_b end_b",
            |d| {
                let (a, b) = (d.number(8..=16), d.number(8..=16));
                (a, a + d.number(1..=4), b, b + d.number(1..=4))
            },
            |(start_a, end_a, start_b, end_b)| start_a < end_b && start_b < end_a,
        ),
        task(
            "total_with_shipping",
            "cents",
            |d| (if d.one_in(4) { d.pick(&[4999, 5000]) } else { d.number(300..=12_000) },),
            |(cents,)| if cents >= 5000 { cents } else { cents + 499 },
        ),
        task(
            "order_total",
            "prices quantities discount_percent",
            |d| {
                let prices = d.numbers(1..=5, 99..=4999);
                let quantities: Vec<_> = prices.iter().map(|_| d.number(1..=5)).collect();
                (prices, quantities, d.pick(&[0, 5, 10, 15, 20, 25]))
            },
            |(prices, quantities, discount)| {
                let total: i32 = prices.iter().zip(quantities).map(|(price, count)| price * count).sum();
                total - total * discount / 100
            },
        ),
        task("compare_versions", "a b", versions, |(a, b)| a.cmp(&b) as i32),
        task(
            "luhn_is_valid",
            "digits",
            |d| (d.numbers(4..=10, 0..=9),),
            |(digits,)| {
                let weigh = |(at, &digit)| if at % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 };
                digits.iter().rev().enumerate().map(weigh).sum::<i32>() % 10 == 0
            },
        ),
        task(
            "first_free_id",
            "used",
            |d| {
                let mut used: Vec<_> = (1..=d.length(2..=9)).filter(|_| !d.one_in(5)).collect();
                d.shuffle(&mut used);
                (used,)
            },
            |(used,)| {
                let mut id = 1;
                while used.contains(&id) {
                    id += 1;
                }
                id
            },
        ),
        task(
            "remove_all",
            "ids blocked",
            |d| (d.numbers(3..=8, 1..=12), d.numbers(0..=4, 1..=12)),
            |(ids, blocked)| ids.into_iter().filter(|id| !blocked.contains(id)).collect::<Vec<_>>(),
        ),
        task(
            "backoff_millis",
            "attempt base",
            |d| (d.number(0..=10), d.pick(&[50, 100, 200, 250, 500, 1000])),
            |(attempt, base)| (base << attempt).min(30_000),
        ),
        task(
            "word_count",
            "text",
            |d| (d.text(1..=16, "etaoinshrdlu     "),),
            |(text,)| text.split(|&letter| letter == 32).filter(|word| !word.is_empty()).count(),
        ),
        task(
            "goes_overdrawn",
            "transactions balance",
            |d| (d.list(1..=7, |d| 10 * d.number(-12..=10)), 10 * d.number(0..=15)),
            |(transactions, mut balance)| {
                transactions.iter().any(|amount| {
                    balance += amount;
                    balance < 0
                })
            },
        ),
    ]
}

/// Two versions of three parts, which often start alike.
fn versions(draw: &mut Draw) -> (Vec<i32>, Vec<i32>) {
    let a: Vec<_> = (0..3).map(|_| draw.number(0..=12)).collect();
    let b = a.iter().map(|&part| if draw.one_in(2) { part } else { draw.number(0..=12) }).collect();
    (a, b)
}
