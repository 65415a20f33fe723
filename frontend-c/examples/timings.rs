//! Times the same jobs through the Rust API and through other hosts, in CPU time on one thread.
//!
//! Usage: `timings FOLDER CASES [HOST=COMMAND]...`, where `CASES` starts the names of the cases to run.
//! The host `command` is the `exempla` command. Any other is run with the arguments
//! `JOB FILE COLUMNS BUDGET ROUNDS`, and prints its median microseconds and its work.

use std::error::Error;
use std::fmt::Write;
use std::num::NonZero;
use std::path::Path;
use std::process::{Command, Stdio};

use exempla_core::formula::{self, Table};
use exempla_core::tour::{self, Cities, Space};
use exempla_infer::checksum::{self, Capture, Pins};
use exempla_infer::{Digits, Examples, Settings, Synthesizer, TourMethod};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Hosts take turns this many times, and each keeps its best.
const PASSES: usize = 5;
const BUDGET: u64 = 100_000_000;

struct Case {
    job: &'static str,
    size: &'static str,
    rows: usize,
    unit: &'static str,
    rounds: usize,
}

const CASES: [Case; 10] = [
    Case { job: "synth", size: "small", rows: 10, unit: "examples", rounds: 200 },
    Case { job: "synth", size: "large", rows: 100_000, unit: "examples", rounds: 3 },
    Case { job: "text", size: "small", rows: 10, unit: "examples", rounds: 20 },
    Case { job: "text", size: "large", rows: 100_000, unit: "examples", rounds: 3 },
    Case { job: "checksum", size: "small", rows: 16, unit: "frames", rounds: 50 },
    Case { job: "checksum", size: "large", rows: 100_000, unit: "frames", rounds: 3 },
    Case { job: "fit", size: "small", rows: 30, unit: "rows", rounds: 100 },
    Case { job: "fit", size: "large", rows: 1_000_000, unit: "rows", rounds: 3 },
    Case { job: "tour", size: "small", rows: 30, unit: "cities", rounds: 50 },
    Case { job: "tour", size: "large", rows: 20_000, unit: "cities", rounds: 1 },
];

impl Case {
    /// Arrays with their sums, words, frames that end in a CRC, measurements of V² / R, or places.
    fn data(&self) -> Vec<Vec<f64>> {
        let mut state = 1u32;
        let mut draw = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            f64::from(state >> 16)
        };
        let row = |_| match self.job {
            "synth" => {
                let xs: Vec<_> = (0..8).map(|_| (draw() / 256.0).floor() - 100.0).collect();
                [&xs[..], &[xs.iter().sum()]].concat()
            }
            "text" => {
                let letter = |(at, draw): (usize, f64)| match draw as u32 % 130 {
                    ..26 if at % 2 == 1 => f64::from(b' '),
                    other => f64::from(u32::from(b'a') + other % 26),
                };
                std::iter::repeat_with(&mut draw).take(17).enumerate().map(letter).collect()
            }
            "checksum" => {
                let mut frame: Vec<_> =
                    [0x7E].into_iter().chain((0..9).map(|_| (draw() / 256.0) as u8)).collect();
                frame.extend(crc::Crc::<u16>::new(&crc::CRC_16_DNP).checksum(&frame[1..]).to_le_bytes());
                frame.into_iter().map(f64::from).collect()
            }
            "fit" => {
                let (volts, ohms) = (1.0 + draw() / 1024.0, 1.0 + draw() / 1024.0);
                vec![volts, ohms, volts * volts / ohms]
            }
            _ => vec![draw(), draw()],
        };
        (0..self.rows).map(row).collect()
    }

    /// The data as a file for the command.
    fn as_typed(&self, data: &[Vec<f64>]) -> Result<String> {
        let mut text = String::new();
        for row in data {
            let cells: Vec<_> = row.iter().map(f64::to_string).collect();
            match (self.job, &cells[..]) {
                ("synth", [xs @ .., sum]) => writeln!(text, "[{}] -> {sum}", xs.join(", "))?,
                ("text", _) => {
                    let words: String = row.iter().map(|&cell| char::from(cell as u8)).collect();
                    let initials: String = words.split(' ').flat_map(|word| word.chars().next()).collect();
                    writeln!(text, "{words:?} -> {:?}", initials.to_uppercase())?;
                }
                ("checksum", _) => {
                    let bytes: Vec<_> = row.iter().map(|&cell| format!("{:02X}", cell as u8)).collect();
                    writeln!(text, "{}", bytes.join(" "))?;
                }
                _ => writeln!(text, "{}", cells.join(","))?,
            }
        }
        Ok(text)
    }

    /// Does what a host does: from numbers in arrays, or from lines of text, to an answer. Gives the work.
    fn in_rust(
        &self,
        synthesizer: &Synthesizer,
        (cells, integers, lines): (&[f64], &[i32], &str),
    ) -> Result<u64> {
        let (settings, columns) = (&synthesizer.settings, cells.len() / self.rows);
        Ok(match self.job {
            "synth" => {
                let mut examples = Examples::default();
                for row in integers.chunks(columns) {
                    examples.push(&[row[..columns - 1].into()], &row[columns - 1].into())?;
                }
                synthesizer.solve(examples.task().ok_or("no examples")?, &mut |_| {})?.work
            }
            "text" => {
                let mut examples = Examples::default();
                examples.push_lines(lines, Digits::Usual)?;
                synthesizer.solve(examples.task().ok_or("no examples")?, &mut |_| {})?.work
            }
            "checksum" => {
                checksum::find(&Capture::read(lines, None)?, &Pins::default(), settings, &mut || {})?.work
            }
            "fit" => {
                let table = Table::new(cells, columns - 1)?;
                exempla_infer::fit(&table, &formula::Options::default(), settings, |_| {})?.work
            }
            _ => {
                let mut points: Vec<_> = cells.chunks(columns).map(|at| [at[0], at[1], 0.0]).collect();
                let metric = Space::Plane.project(&mut points)?.metric;
                let method = TourMethod::Improved(tour::Options::default());
                let cities = Cities::Points(metric, &points);
                exempla_infer::tour(cities, tour::Route::default(), method, settings, &mut |_| {})?.work
            }
        })
    }

    fn median_micros(&self, whose: libc::c_int, mut round: impl FnMut() -> Result<()>) -> Result<f64> {
        round()?;
        let timed = |_| {
            let before = cpu_micros(whose);
            round().map(|()| cpu_micros(whose) - before)
        };
        let mut times = (0..self.rounds).map(timed).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        Ok(times[times.len() / 2])
    }

    /// The microseconds of Rust, and then of each host.
    fn time(&self, folder: &Path, hosts: &[(&str, &str)]) -> Result<Vec<f64>> {
        let data = self.data();
        let (cells, typed, raw) = (data.concat(), folder.join("typed.txt"), folder.join("raw.bin"));
        let integers: Vec<_> = cells.iter().map(|&cell| cell as i32).collect();
        let lines = self.as_typed(&data)?;
        let forms = (&cells[..], &integers[..], &lines[..]);
        std::fs::write(&typed, &lines)?;
        std::fs::write(&raw, bytemuck::cast_slice(&cells))?;
        let threads = NonZero::<usize>::MIN;
        let synthesizer = Synthesizer::new(Settings {
            timeout: None,
            budget: Some(BUDGET),
            threads,
            ..Settings::default()
        })?;
        let work = self.in_rust(&synthesizer, forms)?;

        let time_host = |&(name, line): &(&str, &str)| -> Result<f64> {
            let mut words = line.split(' ');
            let mut command = Command::new(words.next().unwrap_or_default());
            command.args(words);
            if name == "command" {
                command.arg(if self.job == "text" { "synth" } else { self.job });
                command.arg(&typed).args(["--threads", "1", "--budget", &BUDGET.to_string()]);
                command.stdout(Stdio::null()).stderr(Stdio::null());
                let run = || Ok(command.status()?.success().then_some(()).ok_or("the command failed")?);
                return self.median_micros(libc::RUSAGE_CHILDREN, run);
            }
            command
                .arg(self.job)
                .arg(if matches!(self.job, "text" | "checksum") { &typed } else { &raw })
                .args([data[0].len() as u64, BUDGET, self.rounds as u64].map(|it| it.to_string()));
            let printed = String::from_utf8(command.stderr(Stdio::inherit()).output()?.stdout)?;
            let (micros, _) = printed
                .trim()
                .split_once(' ')
                .filter(|(_, done)| done.parse() == Ok(work))
                .ok_or_else(|| format!("{name} did not do the same {work} units of work: {printed}"))?;
            Ok(micros.parse()?)
        };
        let mut best = vec![f64::MAX; 1 + hosts.len()];
        for _ in 0..PASSES {
            let own = self.median_micros(libc::RUSAGE_SELF, || self.in_rust(&synthesizer, forms).map(drop));
            for (best, time) in best.iter_mut().zip([own].into_iter().chain(hosts.iter().map(time_host))) {
                *best = best.min(time?);
            }
        }
        Ok(best)
    }
}

fn cpu_micros(whose: libc::c_int) -> f64 {
    // SAFETY: the struct is plain numbers, and the call only fills it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(whose, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 * 1e6 + time.tv_usec as f64).sum()
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, wanted, hosts @ ..] = &arguments[..] else {
        return Err("usage: timings FOLDER CASES [HOST=COMMAND]...".into());
    };
    let hosts: Vec<_> = hosts.iter().filter_map(|host| host.split_once('=')).collect();
    let names: String = hosts.iter().map(|(name, _)| format!(" {name} |")).collect();
    println!("| Job | Input | Rust, ms |{names}\n|---|---|---|{}", "---|".repeat(hosts.len()));
    for case in CASES.iter().filter(|case| format!("{} {}", case.job, case.size).starts_with(wanted)) {
        let times = case.time(Path::new(folder), &hosts)?;
        let cell = |time: &f64| format!(" {:.3} ({:.2}x) |", time / 1e3, time / times[0]);
        let cells: String = times[1..].iter().map(cell).collect();
        println!("| `{}` | {} {} | {:.3} |{cells}", case.job, case.rows, case.unit, times[0] / 1e3);
    }
    Ok(())
}
