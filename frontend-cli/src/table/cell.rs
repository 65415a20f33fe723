//! What the text of one cell spells: a number, a quantity with its unit, or a time.

use std::borrow::Cow;

use chrono::format::{Parsed, StrftimeItems};
use chrono::{NaiveDate, NaiveTime, Timelike};
use exempla_core::lang::text::Literal;

const MINUS_SIGNS: [char; 2] = ['−', '–'];
const POINTS: [char; 2] = ['.', ','];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
/// In characters. A longer text after a number is prose.
const LONGEST_UNIT: usize = 10;
/// Each with its power of ten.
const PREFIXES: [(&str, i32); 13] = [
    ("", 0),
    ("p", -12),
    ("n", -9),
    ("u", -6),
    ("µ", -6),
    ("μ", -6),
    ("m", -3),
    ("c", -2),
    ("h", 2),
    ("k", 3),
    ("K", 3),
    ("M", 6),
    ("G", 9),
];
/// The units that take a prefix.
const METRIC_UNITS: &str = "m g s A K V W J N F H T S L l Hz Pa Ω Ω Ohm Ohms ohm ohms bar mol Wh Ah eV lx";
const OTHER_UNITS: &str = "- C deg degC degF degrees rad sec min h hr d ft in mi lb psi ppm rpm dB dBm mph \
    volts amps seconds count counts LSB a.u. unit units Unit Units int float";
pub const SECONDS_A_DAY: f64 = 86_400.0;

/// Whether a cell holds a number, an array, or true or false.
pub fn is_value(cell: &str) -> bool {
    let is_array = cell.strip_prefix(['[', '{']).is_some_and(|rest| {
        !rest.starts_with(|c: char| c.is_alphabetic() || "°%".contains(c)) && !rest.starts_with("-]")
    });
    let is_truth = ["true", "false"].iter().any(|truth| cell.eq_ignore_ascii_case(truth));
    is_array || is_truth || cell.parse::<Literal>().is_ok() || decimal(cell).is_some()
}

/// A finite number with a decimal point or comma.
pub fn decimal(cell: &str) -> Option<f64> {
    let respelt = || {
        let may_be_number = cell.starts_with(|c: char| !c.is_alphabetic());
        may_be_number.then(|| plain_decimal(ungrouped(cell).replace(',', ".").replace(MINUS_SIGNS, "-")))?
    };
    plain_decimal(cell).or_else(respelt)
}

/// A finite number as programs print it.
#[inline]
pub fn plain_decimal(cell: impl AsRef<[u8]>) -> Option<f64> {
    fast_float2::parse(cell).ok().filter(|number: &f64| number.is_finite())
}

/// The same with a decimal comma, if it is short and has no point.
pub fn comma_decimal(cell: &str) -> Option<f64> {
    let mut bytes = [0; 32];
    let bytes = bytes.get_mut(..cell.len())?;
    for (byte, own) in bytes.iter_mut().zip(cell.bytes()) {
        *byte = match own {
            b',' => b'.',
            b'.' => b',',
            _ => own,
        };
    }
    plain_decimal(bytes)
}

/// A number without the marks between its thousands, where they can be nothing else: `1 200`, `1'200`,
/// `1,200.5`, `1.200,5` or `1,200,000`.
pub fn ungrouped(cell: &str) -> Cow<'_, str> {
    let Some(mark) = cell.chars().find(|&c| POINTS.contains(&c) || "'’".contains(c) || c.is_whitespace())
    else {
        return cell.into();
    };
    let (whole, fraction) =
        cell.split_at(cell.find(|c| POINTS.contains(&c) && c != mark).unwrap_or(cell.len()));
    let may_be_decimal = POINTS.contains(&mark) && fraction.is_empty() && whole.matches(mark).count() == 1;
    if has_thousands(whole, mark) && !may_be_decimal {
        (whole.replace(mark, "") + fraction).into()
    } else {
        cell.into()
    }
}

/// Whether a whole number could be written so, with `mark` between its thousands.
pub fn has_thousands(number: &str, mark: char) -> bool {
    let mut groups = number.trim_start_matches(['-', '+']).trim_start_matches(MINUS_SIGNS).split(mark);
    let is_digits = |group: &str| group.bytes().all(|digit| digit.is_ascii_digit());
    let first = groups.next().unwrap_or_default();
    number.contains(mark)
        && matches!(first.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 3)
        && is_digits(first)
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// The number and the unit of a cell such as `2.31 mV`, `15%` or `$4`.
pub fn quantity(cell: &str) -> Option<(&str, &str)> {
    let (number, unit) = match cell.strip_prefix(CURRENCIES) {
        Some(number) => (number, &cell[..cell.len() - number.len()]),
        None => {
            let starts_unit = |&(at, c): &(usize, char)| {
                let is_exponent =
                    matches!(cell.as_bytes()[at..], [b'e' | b'E', b'0'..=b'9' | b'+' | b'-', ..]);
                !is_exponent && (c.is_alphabetic() || "°%‰℃℉".contains(c) || CURRENCIES.contains(&c))
            };
            cell.split_at(cell.char_indices().find(starts_unit)?.0)
        }
    };
    // A digit can only be a power, as in `m/s2`.
    let is_short = unit.chars().count() <= LONGEST_UNIT;
    let is_unit = is_short && !unit.trim_end_matches(['2', '3']).contains(|c: char| c.is_ascii_digit());
    (is_unit && decimal(number.trim()).is_some() && !is_value(cell)).then_some((number.trim(), unit))
}

/// A number of the unit `from` in the unit `to`, if they differ at most in a metric prefix.
pub fn converted(number: f64, from: &str, to: &str) -> Option<f64> {
    if from == to {
        return Some(number);
    }
    let ((from_power, from), (to_power, to)) = (metric(from)?, metric(to)?);
    // Powers of ten below 1 are not exact.
    let factor = 10f64.powi((from_power - to_power).abs());
    (from == to).then_some(if from_power > to_power { number * factor } else { number / factor })
}

/// The power of ten of a unit's prefix, and the rest.
fn metric(unit: &str) -> Option<(i32, &str)> {
    let mut splits = PREFIXES.iter().filter_map(|&(prefix, power)| Some((power, unit.strip_prefix(prefix)?)));
    splits.find(|&(_, base)| METRIC_UNITS.split(' ').any(|known| known == base))
}

/// Whether a cell below a column's name gives its unit.
pub fn is_unit(cell: &str) -> bool {
    let is_bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
    let has_symbol = cell.chars().count() <= LONGEST_UNIT && cell.contains(['/', '°', '%', '℃', '²', '³']);
    is_bracketed || has_symbol || metric(cell).is_some() || OTHER_UNITS.split(' ').any(|known| known == cell)
}

/// Whether a cell has the look of a date or a time, in any country's order.
pub fn is_time(cell: &str) -> bool {
    let Some(first) =
        cell.split([' ', 'T']).next().filter(|_| cell.starts_with(|c: char| c.is_ascii_digit()))
    else {
        return false;
    };
    let has_fields = |mark: char, count: usize| {
        let is_field = |field: &str| !field.is_empty() && field.bytes().all(|digit| digit.is_ascii_digit());
        first.split(mark).take(count).filter(|field| is_field(field)).count() == count
    };
    (has_fields(':', 2) || ['-', '/', '.'].into_iter().any(|mark| has_fields(mark, 3))) && !is_value(cell)
}

/// How much of a moment a cell gives. Only moments of one form can be subtracted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimeForm {
    Date,
    TimeOfDay,
    Local,
    Zoned,
}

/// A moment, as ISO 8601 writes it.
#[derive(Clone, Copy)]
pub struct Time {
    pub form: TimeForm,
    seconds: i64,
    nanoseconds: u32,
}

impl Time {
    pub fn parse(cell: &str) -> Option<Self> {
        const CLOCK: &str = "%H:%M:%S%.f";
        if let Ok(time) = NaiveTime::parse_from_str(cell, CLOCK) {
            return Some(Self::new(TimeForm::TimeOfDay, 0, time));
        }
        // Only a year of four digits shows the order of the fields.
        cell.get(..4)?.parse::<u16>().ok()?;
        let date = |format| NaiveDate::parse_and_remainder(cell, format).ok();
        let (date, rest) = date("%Y-%m-%d").or_else(|| date("%Y/%m/%d"))?;
        let midnight = date.and_time(NaiveTime::MIN).and_utc().timestamp();
        if rest.is_empty() {
            return Some(Self::new(TimeForm::Date, midnight, NaiveTime::MIN));
        }
        let time = |format| NaiveTime::parse_and_remainder(rest.strip_prefix([' ', 'T'])?, format).ok();
        let (time, zone) = time(CLOCK).or_else(|| time("%H:%M"))?;
        if zone.is_empty() {
            return Some(Self::new(TimeForm::Local, midnight, time));
        }
        let mut parsed = Parsed::new();
        chrono::format::parse(&mut parsed, &zone.replace("UTC", "Z"), StrftimeItems::new(" %#z")).ok()?;
        Some(Self::new(TimeForm::Zoned, midnight - i64::from(parsed.offset()?), time))
    }

    fn new(form: TimeForm, midnight: i64, time: NaiveTime) -> Self {
        let seconds = midnight + i64::from(time.num_seconds_from_midnight());
        Self { form, seconds, nanoseconds: time.nanosecond() }
    }

    pub fn seconds_since(self, start: Self) -> f64 {
        (self.seconds - start.seconds) as f64
            + (f64::from(self.nanoseconds) - f64::from(start.nanoseconds)) / 1e9
    }
}
