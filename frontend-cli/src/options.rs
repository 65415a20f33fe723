//! Groups of options that several subcommands share.

use std::num::NonZero;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use exempla_core::Level;
use exempla_core::emit::Class;
use exempla_core::resume::Work;
use exempla_core::search::Operators;
use exempla_infer::{Settings, levels};

use crate::error::{Error, Result};
use crate::interrupt;

const MAX_THREADS: usize = 1024;

/// What a search may use.
#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub struct Resources {
    /// Stop searching after this long [default: 10, or no limit with --budget]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub timeout: Option<Duration>,
    /// Stop after this much work, such as 500M; a unit is about a nanosecond. Unlike a timeout, it
    /// gives the same answer on every machine
    #[arg(long, value_name = "WORK", value_parser = work)]
    pub budget: Option<Work>,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZero<usize>>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The most memory a search may use, such as 32K or 1G; a bare number is in MiB
    #[arg(long, value_name = "SIZE", value_parser = bytes, default_value = "256M")]
    pub memory: usize,
    /// The vector instructions to use [default: the widest]
    #[arg(long, value_name = "LEVEL", value_parser = level(), ignore_case = true)]
    pub vector: Option<Level>,
}

impl Resources {
    /// The settings of a search. From this call on, Ctrl-C cancels the search instead of ending the
    /// process, so read the input first.
    pub fn settings(&self) -> Settings {
        let defaults = Settings::default();
        Settings {
            timeout: self.timeout.or(defaults.timeout.filter(|_| self.budget.is_none())),
            budget: self.budget,
            threads: self.threads.unwrap_or(defaults.threads),
            seed: self.seed,
            memory: self.memory,
            level: self.vector.unwrap_or(defaults.level),
            cancel: interrupt::catch(),
        }
    }
}

/// Whether to print for a person or for a program.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Format {
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

/// Where Java code goes.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Java {
    /// The Java class, which is then public [default: after the function]
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// The Java package
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
}

impl Java {
    pub fn class(&self) -> Class<'_> {
        Class {
            package: self.package.as_deref().unwrap_or_default(),
            name: self.class.as_deref().unwrap_or_default(),
        }
    }

    /// The language that was asked for, which these options make `java`.
    pub fn language<T: Copy + PartialEq>(&self, asked: Option<T>, java: T) -> Result<Option<T>> {
        match asked {
            _ if self.class.is_none() && self.package.is_none() => Ok(asked),
            Some(other) if other != java => Err(Error::bad_input("--class and --package need --emit java")),
            _ => Ok(Some(java)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Emit {
    C,
    Java,
    Rust,
    Python,
    // Exempla's own text.
    Program,
}

/// A list such as `/ %` or `div,mod`.
pub fn operators(list: &str) -> Result<Operators, String> {
    Operators::parse(list).map_err(|cause| cause.to_string())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds, such as 0.5")
}

fn threads(text: &str) -> Result<NonZero<usize>, String> {
    let count = text.parse().ok().filter(|count: &NonZero<usize>| count.get() <= MAX_THREADS);
    count.ok_or_else(|| format!("expected a number from 1 to {MAX_THREADS}"))
}

fn work(text: &str) -> Result<Work, &'static str> {
    scaled(text, 1000.0, 0).ok_or("expected an amount of work, such as 2000000 or 2M")
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let size = scaled(text.trim_end_matches(['B', 'b']).trim_end_matches('i'), 1024.0, 2);
    let in_bytes = text.trim_end_matches(['B', 'b']).parse::<f64>().is_ok() && text.ends_with(['B', 'b']);
    size.filter(|_| !in_bytes)
        .and_then(|size| size.try_into().ok())
        .ok_or("expected a size such as 32K, 256M or 1G")
}

/// A number times the power of `base` that its suffix K, M, G or T names.
fn scaled(text: &str, base: f64, bare_power: i32) -> Option<u64> {
    let text = text.replace('_', "").to_ascii_uppercase();
    let suffixed =
        "KMGT".chars().zip(1..).find_map(|(suffix, power)| Some((text.strip_suffix(suffix)?, power)));
    let (digits, power) = suffixed.unwrap_or((&text, bare_power));
    let value = digits.trim().parse::<f64>().ok()? * base.powi(power);
    (0.0..=u64::MAX as f64).contains(&value).then_some(value.round() as u64)
}

fn level() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(levels().into_iter().map(|(name, _)| name)).try_map(|wanted| {
        let found = levels().into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&wanted));
        found.map(|(_, level)| level).ok_or("this processor does not run that level")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_take_suffixes() {
        assert_eq!(
            ["1500", "1.5k", "2M", "1e9", "1_000"].map(work),
            [1500, 1500, 2_000_000, 1_000_000_000, 1000].map(Ok)
        );
        assert_eq!(["32K", "32KiB", "64", "1gb"].map(bytes), [32 << 10, 32 << 10, 64 << 20, 1 << 30].map(Ok));
        for wrong in ["", "-1", "nan", "inf", "1X", "K", "100B"] {
            assert!(work(wrong).is_err() && bytes(wrong).is_err(), "{wrong}");
        }
    }
}
