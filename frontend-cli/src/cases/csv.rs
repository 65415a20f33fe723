//! Cases in a table, as the PSB suites write them: `input1,input2,output1`.

use exempla_infer::written::yes_or_no;

use super::{Case, Place, Reader};
use crate::error::Result;
use crate::table::Table;

pub fn read(reader: &mut Reader<'_>) -> Result {
    let table = Table::with_digits(reader.input, reader.values.digits())?;
    let (inputs, output) = roles(&table, reader.fixed).map_err(|cause| reader.input.error(cause))?;
    let names = table.header().unwrap_or_default();
    reader.params = inputs.iter().filter_map(|&column| names.get(column).cloned()).collect();
    table.note_unused(|column| inputs.contains(&column) || output == Some(column));

    table.for_each_row(|row| {
        let values = &mut reader.values;
        let input = |(at, &column): (usize, &usize)| {
            values.input(at, row.cell(column)).map_err(|cause| row.cell_error(column, cause))
        };
        let inputs = inputs.iter().enumerate().map(input).collect::<Result<_>>()?;
        let output = output
            .map(|column| values.output(row.cell(column)).map_err(|cause| row.cell_error(column, cause)));
        (reader.visit)(Case { place: Place::at(row.offset()), inputs, output: output.transpose()? })
    })
}

/// The columns of the inputs, in order, and of the output.
fn roles(table: &Table<'_>, params: Option<&[&str]>) -> Result<(Vec<usize>, Option<usize>), &'static str> {
    const MAX_COLUMNS: usize = 100;
    if table.width() > MAX_COLUMNS {
        return Err("this table has too many columns; write an array in one cell: [1 2 3]");
    }
    let name = |column: usize| table.header().map(|names| names[column].as_str());
    let number_in = |column, stem| number_after(name(column)?, stem);
    let holds_data = |&column: &usize| match name(column) {
        // pandas and R number the rows in a first column without a name.
        Some("") if column == 0 => false,
        Some(name) if table.is_index(column) && !params.is_some_and(|params| params.contains(&name)) => false,
        Some(_) if number_in(column, "input").or(number_in(column, "output")).is_none() => {
            table.sample(column).any(|cell| table.is_value(cell) || yes_or_no(cell).is_some())
        }
        _ => true,
    };
    let mut rest: Vec<_> = (0..table.width()).filter(holds_data).collect();

    let named: Vec<_> = rest.extract_if(.., |&mut column| number_in(column, "output").is_some()).collect();
    if named.len() > 1 {
        return Err("a function has one output; write several as one array: [1 2 3]");
    }
    let column_of = |param: &&str| rest.iter().copied().find(|&column| name(column) == Some(param));
    if let Some(inputs) = params.and_then(|params| params.iter().map(column_of).collect::<Option<Vec<_>>>()) {
        let output = named.first().or(rest.iter().rfind(|column| !inputs.contains(column))).copied();
        return Ok((inputs, output));
    }

    let has_output = params.is_none_or(|params| rest.len() > params.len());
    let output = named.first().copied().or_else(|| rest.pop_if(|_| has_output));
    if rest.iter().all(|&column| number_in(column, "input").is_some()) {
        rest.sort_by_key(|&column| number_in(column, "input"));
    }
    if rest.is_empty() {
        return Err("expected lines such as [1, 2, 3] -> 6, or a table of inputs and an output");
    }
    Ok((rest, output))
}

/// The 2 of `input2` or `Input_2`; 1 for the stem alone.
fn number_after(name: &str, stem: &str) -> Option<u32> {
    match name.to_ascii_lowercase().strip_prefix(stem)?.trim_start_matches([' ', '_']) {
        "" => Some(1),
        digits => digits.parse().ok(),
    }
}
