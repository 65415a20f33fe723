//! Cases in a table, as the PSB suites write them: `input1,input2,output1`.

use exempla_infer::written::{Order, positions};

use super::{Case, Place, Reader};
use crate::error::Result;
use crate::input::roles;
use crate::table::{Content, Table, is_value};

/// More than a function has parameters, which leaves it to the task to say so.
const MAX_COLUMNS: usize = 100;

/// Reads the cases, and gives the line that says what was read.
pub fn read(reader: &mut Reader<'_>) -> Result<String> {
    let (table, inputs, output) = table(reader)?;
    reader.params = inputs.iter().filter_map(|&column| Some(table.header()?[column].clone())).collect();
    let places = (0..).map(Some).zip(&inputs).chain(output.as_ref().map(|column| (None, column)));
    places.filter(|place| table.holds_text(*place.1)).for_each(|place| reader.values.expect_text(place.0));

    table.for_each_row(|row| {
        let values = &mut reader.values;
        let mut value = |input: Option<usize>, column| {
            let value = values.text_cell(input, row.text(column)).unwrap_or_else(|| match input {
                Some(at) => values.input(at, &row.plain(column)),
                None => values.output(&row.plain(column)),
            });
            value.map_err(|cause| row.advised(column, cause))
        };
        let inputs =
            (0..).zip(&inputs).map(|(at, &column)| value(Some(at), column)).collect::<Result<_>>()?;
        let output = output.map(|column| value(None, column));
        (reader.visit)(Case { place: Place::at(row.offset()), inputs, output: output.transpose()? })
    })?;
    let titles = inputs.iter().map(|&column| table.title(column));
    let roles = roles(titles, output.map(|column| ("output", table.title(column))))
        + &reader.values.remarks(inputs.len());
    Ok(table.reading(roles, |column| inputs.contains(&column) || output == Some(column)))
}

/// A further row for the table that `reader` reads, from the cell of each input and then of the output.
pub fn row(reader: &Reader<'_>, cells: Vec<String>) -> Result<String> {
    let (table, inputs, output) = table(reader)?;
    Ok(table.next_row(inputs.into_iter().chain(output).zip(cells)))
}

/// The table, with the columns of the inputs and of the output. Columns of text count only if the function is
/// known to have text, or if the output's column is text.
fn table<'a>(reader: &Reader<'a>) -> Result<(Table<'a>, Vec<usize>, Option<usize>)> {
    let with_columns = |table: Result<Table<'a>>| {
        let table = table?;
        columns(&table, reader).map(|(inputs, output)| (table, inputs, output))
    };
    let of_text = || with_columns(Table::of_text(reader.input, reader.values.digits(), reader.wanted.params));
    if reader.values.has_text() {
        return of_text();
    }
    let of_numbers = with_columns(Table::with_digits(reader.input, reader.values.digits()));
    let gives_text = |(table, _, output): &(Table<'_>, _, Option<usize>)| {
        let is_named = |column| reader.wanted.choice.target.is_some() || table.names_result(column);
        output.is_some_and(|column| {
            is_named(column) && matches!(table.content(column), Content::Text | Content::Times)
        })
    };
    // A space in a cell of text can make it look like a table of numbers that has no header.
    let is_clear = |read: &(Table<'_>, _, _)| {
        !gives_text(read) && (read.0.header().is_some() || read.0.sample(0).all(is_value))
    };
    if reader.values.types().is_some()
        || !reader.wanted.needs_outputs
        || of_numbers.as_ref().is_ok_and(is_clear)
    {
        return of_numbers;
    }
    of_text().ok().filter(gives_text).map_or(of_numbers, Ok)
}

/// The columns of the inputs, in the function's order, and of the output.
fn columns(table: &Table<'_>, reader: &Reader<'_>) -> Result<(Vec<usize>, Option<usize>)> {
    let Reader { input, wanted, .. } = reader;
    let (mut inputs, target) = wanted.choice.columns(table)?;
    if inputs.is_empty() && table.width() > MAX_COLUMNS {
        return Err(input.error("this table has too many columns; write an array in one cell: [1 2 3]"));
    }
    let number_in = |column, stem| number_after(table.name(column), stem);
    let holds_data = |&column: &usize| {
        number_in(column, "input").or(number_in(column, "output")).is_some()
            || table.holds_data(column)
            || table.content(column) == Content::YesOrNo
    };
    let is_free = |column: &usize| target != Some(*column) && !inputs.contains(column);
    let mut rest: Vec<_> = (0..table.width()).filter(holds_data).filter(is_free).collect();
    let outputs: Vec<_> = rest.extract_if(.., |&mut column| number_in(column, "output").is_some()).collect();
    if target.is_none() && outputs.len() > 1 {
        return Err(
            input.error("a function has one output; write several as one array, [1 2 3], or give --target")
        );
    }
    let named = target.or(outputs.first().copied());

    // A program's inputs may be among other columns.
    if inputs.is_empty() && !wanted.needs_outputs {
        let found = positions(table.header().unwrap_or_default(), wanted.params);
        inputs = found
            .into_iter()
            .map(|column| column.filter(|&column| named != Some(column)))
            .collect::<Option<_>>()
            .unwrap_or_default();
    }
    if !inputs.is_empty() {
        let is_output = |&column: &usize| {
            !inputs.contains(&column)
                && (table.header().is_none() || column > 0 || !table.name(column).is_empty())
        };
        let output = named.or(rest.into_iter().rfind(is_output));
        return Ok((inputs, output));
    }

    let has_output = wanted.needs_outputs || rest.len() > wanted.params.len();
    let output = named.or_else(|| rest.pop_if(|_| has_output));
    if rest.iter().all(|&column| number_in(column, "input").is_some()) {
        rest.sort_by_key(|&column| number_in(column, "input"));
    }
    if rest.is_empty() {
        return Err(input.error("expected lines such as [1, 2, 3] -> 6, or a table of inputs and an output"));
    }
    let names: Vec<_> = rest.iter().map(|&column| table.name(column)).collect();
    let order = Order::of(&names, wanted.params);
    order
        .map_err(|cause| input.error(format_args!("{cause}, or choose their columns with --input")))?
        .arrange(&mut rest);
    Ok((rest, output))
}

/// The 2 of `input2` or `Input_2`; 1 for the stem alone.
fn number_after(name: &str, stem: &str) -> Option<u32> {
    match name.to_ascii_lowercase().strip_prefix(stem)?.trim_start_matches([' ', '_']) {
        "" => Some(1),
        digits => digits.parse().ok(),
    }
}
