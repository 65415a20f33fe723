//! `exempla run`: runs a saved program on new inputs.

use std::path::PathBuf;

use exempla_core::lang::{Notation, Scalar};
use exempla_core::task::Example;
use exempla_infer::written::{Spelt, Values};
use exempla_infer::{MAX_EXAMPLES, MAX_NUMBERS, Runner, Value};
use serde::Serialize;

use crate::cases::{self, Case, Source, Tables, Wanted};
use crate::error::{Error, Result, quoted};
use crate::options::Format;
use crate::{output, program};

#[derive(clap::Args)]
pub struct Arguments {
    /// A program, as `synth --emit program` prints it
    program: PathBuf,
    #[command(flatten)]
    source: Source,
    /// Accept outputs whose numbers are each off by up to N
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u32,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    tables: Tables,
}

#[derive(Serialize)]
struct Json<'a> {
    outputs: Vec<cases::Json<'a>>,
    misses: &'a [usize],
}

pub fn run(arguments: Arguments) -> Result {
    let saved = program::read(&arguments.program)?;
    let (program, style) = program::parse(&saved)?;
    let input = arguments.source.read(false)?.in_dialect(arguments.tables.dialect);
    output::keep_apart(&[saved.path.as_deref(), input.path.as_deref()], &[])?;
    let values = Values::new(arguments.source.digits()).expecting(program.signature());
    let mut values = program.types().into_iter().fold(values, Values::declared);
    let unsigned =
        program.types().map_or(style.notation.unsigned, |types| types.result().scalar == Scalar::U32);
    let notation = Notation { unsigned, ..style.notation };
    let accepts = |wanted: &Value<'_>, value: &Value<'_>| {
        let tolerance =
            if matches!(value, Value::YesNo(_) | Value::Text(_)) { 0 } else { arguments.tolerance };
        let example = Example { inputs: Default::default(), output: wanted.as_slice(), tolerance };
        value.type_of().kind() == wanted.type_of().kind() && example.accepts(value.as_slice())
    };

    let (mut runner, mut outputs, mut numbers) = (Runner::default(), Vec::new(), 0);
    let (mut misses, mut first_miss) = (Vec::new(), None);
    let params = &style.params[..program.signature().params().len()];
    let wanted = Wanted { params, needs_outputs: false, choice: &arguments.tables.choice };
    let reading = cases::read(&input, &mut values, wanted, &mut |Case { place, inputs, output }| {
        let value = runner.run(&program, &inputs).map_err(|cause| place.error(&input, cause))?;
        numbers += value.as_slice().len();
        if outputs.len() == MAX_EXAMPLES || numbers > MAX_NUMBERS {
            let cause = format_args!(
                "the limits are {MAX_EXAMPLES} calls, and {MAX_NUMBERS} numbers in their results"
            );
            return Err(place.error(&input, cause));
        }
        if let Some(wanted) = output.filter(|wanted| !accepts(wanted, &value)) {
            misses.push(outputs.len());
            first_miss.get_or_insert_with(|| {
                let [got, wanted] =
                    [&value, &wanted].map(|value| quoted(&Spelt(value, notation).to_string()));
                place.error(&input, format_args!("the program gives {got}, not {wanted}"))
            });
        }
        outputs.push(value);
        Ok(())
    })?;
    if outputs.is_empty() {
        return Err(input.error("there are no inputs"));
    }
    output::note(reading.summary);

    let spelt = outputs.iter().map(|value| Spelt(value, notation));
    if arguments.format.json {
        output::print_json(&Json { outputs: spelt.map(cases::Json).collect(), misses: &misses })?;
    } else {
        output::print_lines(spelt)?;
    }
    first_miss.map_or(Ok(()), |first| {
        Err(Error::NotFound(format!(
            "{} of {} outputs differ; the first is at {first}",
            misses.len(),
            outputs.len()
        )))
    })
}
