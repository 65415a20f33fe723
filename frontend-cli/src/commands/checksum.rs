//! `exempla checksum`: finds the checks in raw frames.

use std::path::PathBuf;

use exempla_core::emit::Target;
use exempla_core::resume::Work;
use exempla_infer::Stop;
use exempla_infer::checksum::{
    self, Bytes, Capture, Check, Checks, Method, Offset, Omission, Pins, Report, Rule,
};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::input::{Input, counted};
use crate::options::{Emit, Format, Java, Resources};
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  exempla checksum examples/meter.log --name meter_frame > meter_frame.c")]
pub struct Arguments {
    /// Frames, one a line, or - for standard input
    frames: PathBuf,
    /// How they are written: hex, bits, rtl_433, candump, csv, dump or text [default: by their look]
    #[arg(long, value_name = "FORMAT")]
    format: Option<checksum::Format>,
    /// The bytes that hold the check, such as 4..6, or -2.. for the last two
    #[arg(long, value_name = "BYTES", allow_hyphen_values = true, help_heading = "Hints")]
    field: Option<Bytes>,
    /// The bits of the check
    #[arg(long, value_name = "BITS", help_heading = "Hints")]
    width: Option<u32>,
    /// The bytes that it covers, such as 2..-2
    #[arg(long, value_name = "BYTES", allow_hyphen_values = true, help_heading = "Hints")]
    range: Option<Bytes>,
    /// The language to print [default: c]
    #[arg(long, value_name = "LANGUAGE", ignore_case = true, help_heading = "Output")]
    emit: Option<Emit>,
    /// The name of the function that tests a frame; the others are named after it
    #[arg(long, default_value = "f", help_heading = "Output")]
    name: String,
    #[command(flatten)]
    java: Java,
    #[command(flatten)]
    printing: Format,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Serialize)]
struct Json<'a> {
    found: bool,
    code: Option<&'a str>,
    confidence: Option<String>,
    sentence: Option<String>,
    checks: Vec<CheckJson>,
    frames: usize,
    format: Option<&'static str>,
    corrupt: &'a [usize],
    corrupt_lines: &'a [usize],
    open: Vec<String>,
    next: Option<String>,
    stop: &'static str,
    work: Work,
    seconds: f64,
}

#[derive(Serialize)]
struct CheckJson {
    sentence: String,
    kind: &'static str,
    /// Negative places count from the end.
    at: i64,
    bytes: usize,
    low_first: bool,
    shift: u32,
    width: u32,
    from: usize,
    to: Option<i64>,
    own_field: Option<&'static str>,
    crc: Option<CrcJson>,
    program: String,
}

/// The numbers are in hex, since JSON's have only 53 bits.
#[derive(Serialize)]
struct CrcJson {
    name: Option<String>,
    poly: String,
    init: String,
    refin: bool,
    refout: bool,
    xorout: String,
}

pub fn run(arguments: Arguments) -> Result {
    let language = arguments.java.language(arguments.emit, Emit::Java)?.unwrap_or(Emit::C);
    let input = Input::read(&arguments.frames)?;
    input.spare(None)?;
    let capture = Capture::read(&input.text, arguments.format).map_err(|bad| {
        bad.line.map_or_else(|| input.error(&bad.cause), |line| input.error_on(line, &bad.cause))
    })?;
    output::note(reading(&input, &capture));
    let pins = Pins { field: arguments.field, width: arguments.width, range: arguments.range };
    let report = checksum::find(&capture, &pins, &arguments.resources.settings(), &mut || {})
        .map_err(|cause| input.error(cause))?;
    let code = report.checks.as_ref().map(|checks| arguments.code(checks, language));
    if arguments.printing.json {
        output::print_json(&Json::new(&report, &capture, code.as_deref(), &arguments.name))?;
    } else if let Some(code) = code {
        output::print(code)?;
        output::prompt(&report);
    }
    report.checks.as_ref().map(drop).ok_or_else(|| not_found(&report, &capture))
}

impl Arguments {
    fn code(&self, checks: &Checks, language: Emit) -> String {
        let target = match language {
            Emit::C => Target::C,
            Emit::Java => Target::Java,
            Emit::Rust => Target::Rust,
            Emit::Python => Target::Python,
            Emit::Program => {
                if checks.all().len() > 1 {
                    output::note("exempla: this is the first check's program; --json has them all");
                }
                return checks.all()[0].program_text(&self.name);
            }
        };
        checks.source(target, &self.name, self.java.class())
    }
}

fn reading(input: &Input, capture: &Capture) -> String {
    let lengths = capture.frames().map(<[u8]>::len);
    let size = match (lengths.clone().min().unwrap_or(0), lengths.max().unwrap_or(0)) {
        (shortest, longest) if shortest == longest => format!("{} each", counted(longest, "byte")),
        (shortest, longest) => format!("{shortest} to {longest} bytes"),
    };
    let format = capture.format().map_or("", checksum::Format::name);
    let parts = [&[format!("{format}, {size}")], capture.remarks()].concat();
    input.reading(capture.count(), "frame", parts.join("; "))
}

fn not_found(report: &Report, capture: &Capture) -> Error {
    let advice = match report.stop {
        Stop::Cancelled => "interrupted",
        _ if capture.count() < 10 => "capture more frames; ten or more different ones are best",
        Stop::OutOfBudget => "give --field or --range, keep frames of one kind, or raise --budget",
        Stop::OutOfTime => "give --field or --range, keep frames of one kind, or raise --timeout",
        Stop::Finished => "there may be none, or it may be keyed; keep frames of one kind, or give --field",
    };
    Error::NotFound(format!("no check found in {:.1} s: {advice}", report.elapsed.as_secs_f64()))
}

impl<'a> Json<'a> {
    fn new(report: &'a Report, capture: &Capture, code: Option<&'a str>, name: &str) -> Self {
        let checks = report
            .checks
            .iter()
            .flat_map(|checks| checks.all().iter().map(|check| CheckJson::new(checks, check, name)));
        Self {
            found: code.is_some(),
            code,
            confidence: code.map(|_| report.confidence.to_string()),
            sentence: report.checks.as_ref().map(Checks::to_string),
            checks: checks.collect(),
            frames: capture.count(),
            format: capture.format().map(checksum::Format::name),
            corrupt: &report.corrupt,
            corrupt_lines: &report.corrupt_lines,
            open: report.open.iter().map(ToString::to_string).collect(),
            next: report.next.as_ref().map(ToString::to_string),
            stop: report.stop.name(),
            work: report.work,
            seconds: report.elapsed.as_secs_f64(),
        }
    }
}

impl CheckJson {
    fn new(checks: &Checks, check: &Check, name: &str) -> Self {
        let (place, field) = (check.place, check.place.field);
        let signed = |offset| match offset {
            Offset::Start(index) => index as i64,
            Offset::End(back) => -(back as i64),
        };
        let crc = if let Method::Solved(Rule::Crc(crc)) = &check.method { Some(crc) } else { None };
        let hex = |value: u64| format!("0x{value:X}");
        Self {
            sentence: checks.sentence(check),
            kind: check.kind(),
            at: signed(place.at),
            bytes: field.bytes,
            low_first: field.low_first,
            shift: field.shift,
            width: field.width,
            from: place.from,
            to: (place.to != Offset::End(0)).then(|| signed(place.to)),
            own_field: place
                .omission
                .map(|omission| if omission == Omission::Zeroed { "zeroed" } else { "skipped" }),
            crc: crc.map(|crc| CrcJson {
                name: crc.name().map(|name| name.to_string()),
                poly: hex(crc.poly),
                init: hex(crc.init),
                refin: crc.reflect_in,
                refout: crc.reflect_out,
                xorout: hex(crc.xor_out),
            }),
            program: check.program_text(name),
        }
    }
}
