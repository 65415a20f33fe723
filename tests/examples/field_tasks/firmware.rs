//! Registers, timers and sensor samples.

use crate::{Draw, Task, task};

pub fn tasks() -> Vec<Task> {
    vec![
        task(
            "battery_percent",
            "millivolts",
            |d| (d.number(3100..=4400),),
            |(millivolts,)| ((millivolts - 3300) * 100 / 900).clamp(0, 100),
        ),
        task(
            "pwm_compare",
            "percent period",
            |d| (d.number(0..=100), d.pick(&[255, 999, 1023, 4095, 7999, 19_999, 65_535])),
            |(percent, period)| percent * period / 100,
        ),
        task(
            "baud_divisor",
            "clock baud",
            |d| {
                let megahertz = d.pick(&[8, 12, 16, 20, 24, 48, 72, 84]);
                (megahertz * 1_000_000, d.pick(&[2400, 4800, 9600, 19_200, 38_400, 57_600, 115_200]))
            },
            |(clock, baud)| clock / (16 * baud) - 1,
        ),
        task(
            "ring_used",
            "head tail size",
            |d| {
                let size = d.pick(&[10, 16, 24, 50, 64, 100, 256]);
                (d.number(0..=size - 1), d.number(0..=size - 1), size)
            },
            |(head, tail, size)| if head >= tail { head - tail } else { size - tail + head },
        ),
        task(
            "set_prescaler",
            "control prescaler",
            |d| (d.number(0..=0xFFFF), d.number(0..=7)),
            |(control, prescaler)| control & !0x38 | prescaler << 3,
        ),
        task("majority_vote", "a b c", |d| (d.byte(), d.byte(), d.byte()), |(a, b, c)| a & b | a & c | b & c),
        task("ticks_to_millis", "ticks", |d| (d.magnitude(21),), |(ticks,)| ticks * 1000 / 32_768),
        task(
            "timer_expired",
            "now start timeout",
            |d| {
                let start = if d.one_in(3) { d.number(64_500..=0xFFFF) } else { d.number(0..=0xFFFF) };
                let timeout = d.pick(&[10, 50, 100, 500, 1000, 2000]);
                let elapsed = if d.one_in(4) { timeout - d.number(0..=1) } else { d.number(0..=2 * timeout) };
                ((start + elapsed) & 0xFFFF, start, timeout)
            },
            |(now, start, timeout)| (now - start) & 0xFFFF >= timeout,
        ),
        task(
            "q15_multiply",
            "a b",
            |d| (d.number(-32_767..=32_767), d.number(-32_767..=32_767)),
            |(a, b)| (a * b + 0x4000) >> 15,
        ),
        task(
            "remove_offset",
            "samples",
            |d| (d.numbers(2..=8, 1900..=2200),),
            |(samples,)| {
                let mean = samples.iter().sum::<i32>() / samples.len() as i32;
                samples.iter().map(|sample| sample - mean).collect::<Vec<_>>()
            },
        ),
        task("debounce", "levels", |d| (d.numbers(6..=14, 0..=1),), |(levels,)| debounce(&levels)),
        task(
            "median_filter",
            "samples",
            |d| (d.list(3..=9, |d| if d.one_in(6) { d.number(0..=1023) } else { d.number(490..=530) }),),
            |(samples,)| {
                let median = |w: &[i32]| w[2].clamp(w[0].min(w[1]), w[0].max(w[1]));
                samples.windows(3).map(median).collect::<Vec<_>>()
            },
        ),
        task(
            "peak_amplitude",
            "samples",
            |d| (d.numbers(1..=8, -2048..=2047),),
            |(samples,)| samples.iter().fold(0, |peak, sample| sample.abs().max(peak)),
        ),
        task(
            "is_overcurrent",
            "milliamps limit",
            |d| {
                let limit = d.pick(&[500, 750, 1000, 1500]);
                let reading = |d: &mut Draw| limit + 50 * d.number(-5..=6);
                (d.list(4..=10, reading), limit)
            },
            |(milliamps, limit)| milliamps.windows(3).any(|run| run.iter().all(|&value| value > limit)),
        ),
    ]
}

/// A level counts once it has been read twice in a row.
fn debounce(levels: &[i32]) -> Vec<i32> {
    let (mut stable, mut previous, mut out) = (0, 0, Vec::new());
    for &level in levels {
        if level == previous {
            stable = level;
        }
        previous = level;
        out.push(stable);
    }
    out
}
