//! The readers of each kind of file, without the searches. A file that one refuses gives nothing.

use exempla_infer::written::Values;
use exempla_infer::{Digits, Examples};

use crate::cases::{TaskFile, Wanted};
use crate::commands::{Columns, Data, Problem};
use crate::input::Input;

/// The examples in a file called `name`, and how they are saved in a file called `saved_as`.
pub fn task(name: &str, bytes: &[u8], values: Values, saved_as: &str) -> Option<(Examples, String)> {
    let input = Input::decode(name.into(), bytes.into()).ok()?;
    let file = TaskFile::read(&input, values, 0, Wanted::default()).ok()?;
    file.values.types().map_or(Ok(()), |types| types.suit(file.task().signature())).ok()?;
    let saved = file.written_as(saved_as.as_ref());
    Some((file.examples, saved))
}

/// The bytes of a task's file once `--save` has added its last example again, unless that is refused.
pub fn added_to(name: &str, bytes: &[u8], digits: Digits) -> Option<Vec<u8>> {
    let decode = |bytes: &[u8]| Input::decode(name.into(), bytes.into());
    let file = TaskFile::read(&decode(bytes).ok()?, Values::new(digits), 0, Wanted::default()).ok()?;
    file.with_last(bytes, &decode, Wanted::default()).ok()
}

/// The number of rows in a table for `fit`.
pub fn table(bytes: &[u8]) -> Option<usize> {
    let data = Data::read(&Input::decode(String::new(), bytes.into()).ok()?, &Columns::default()).ok()?;
    Some(data.table().ok()?.rows())
}

/// The length of the trip through a file's cities in their given order.
pub fn cities(bytes: &[u8]) -> Option<f64> {
    let input = Input::decode(String::new(), bytes.into()).ok()?;
    let problem = Problem::read(&input, &Default::default()).ok()?;
    let cities = problem.cities(&input).ok()?;
    problem.with_fixed_edges(cities).ok()?;
    let order: Vec<_> = (0..cities.count() as u32).collect();
    problem.length(cities, Default::default(), &order).ok()?.as_f64()
}
