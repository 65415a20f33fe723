//! Cases in a table, as the PSB suites write them: `input1,input2,output1`.

use super::{Case, Place, Reader};
use crate::error::Result;
use crate::table::Table;

pub fn read(reader: &mut Reader<'_>) -> Result {
    let table = Table::new(reader.input)?;
    let names = table.header().unwrap_or_default();
    let number_in = |column: usize, stem| number_after(names.get(column)?, stem);

    // A first column without a name numbers the rows.
    let first = usize::from(names.first().is_some_and(String::is_empty));
    let mut inputs: Vec<_> = (first..table.width()).collect();
    let named_outputs: Vec<_> =
        inputs.extract_if(.., |&mut column| number_in(column, "output").is_some()).collect();
    let output = match named_outputs[..] {
        [column] => Some(column),
        [] if reader.arity == Some(inputs.len()) => None,
        [] => inputs.pop(),
        _ => {
            return Err(reader.input.error("a function has one output; write several as one array: [1 2 3]"));
        }
    };
    if inputs.is_empty() {
        return Err(reader
            .input
            .error("expected lines such as [1, 2, 3] -> 6, or a table of inputs and an output"));
    }
    if inputs.iter().all(|&column| number_in(column, "input").is_some()) {
        inputs.sort_by_key(|&column| number_in(column, "input"));
    }
    reader.params = inputs.iter().filter_map(|&column| names.get(column).cloned()).collect();

    table.for_each_row(|row| {
        let values = &mut reader.values;
        let input =
            |&column: &usize| values.input(row.cell(column)).map_err(|cause| row.cell_error(column, cause));
        let inputs = inputs.iter().map(input).collect::<Result<_>>()?;
        let output = output
            .map(|column| values.output(row.cell(column)).map_err(|cause| row.cell_error(column, cause)));
        (reader.visit)(Case { place: Place::at(row.offset()), inputs, output: output.transpose()? })
    })
}

/// The 2 of `input2` or `Input_2`; 1 for the stem alone.
fn number_after(name: &str, stem: &str) -> Option<u32> {
    match name.to_ascii_lowercase().strip_prefix(stem)?.trim_start_matches([' ', '_']) {
        "" => Some(1),
        digits => digits.parse().ok(),
    }
}
