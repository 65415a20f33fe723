//! `--save`: writes a task's examples to a new file, and adds to a file without changing what it holds.

use std::fmt::Write;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use exempla_core::lang::{Radix, Types};
use exempla_infer::Value;
use exempla_infer::written::yes_or_no;
use serde_json::json;

use super::{Form, Json, Reader, TaskFile, Wanted, csv, example, json};
use crate::error::{Error, Result};
use crate::input::{self, Input};
use crate::output;

/// Text to put into a file.
pub struct Addition {
    pub text: String,
    /// It goes after the `}` that has this many more after it, or else on a new last line.
    pub braces_after: Option<usize>,
}

impl TaskFile {
    /// Saves the examples that were read from `input`, unless the file at `path` is that input.
    pub fn save(&self, input: &Input, path: &Path) -> Result {
        // What comes through a pipe may be the file too.
        let is_copy = || path.is_file() && Input::read(path).is_ok_and(|saved| saved.text == input.text);
        if input.is_at(path) || is_copy() {
            return Ok(());
        }
        let keeps_text = Form::of_name(path).is_none() && self.form == Form::Lines;
        let text = if keeps_text { format!("{}\n", input.text.trim_end()) } else { self.written_as(path) };
        output::save(path, text)
    }

    /// Adds the last example to the file at `path` as it is now, since the user may have edited it. The
    /// examples came from `input`.
    pub fn save_last(&self, input: &Input, path: &Path, wanted: Wanted<'_>) -> Result {
        if !path.is_file() {
            return output::save(path, self.written_as(path));
        }
        let (inputs, output) = example(self.task(), self.examples.count() - 1);
        let name = path.display().to_string();
        // The options that describe the input describe no other file.
        let is_own = input.is_at(path);
        let dialect = if is_own { input.dialect } else { Default::default() };
        let wanted = if is_own { wanted } else { Wanted::default() };
        let decode = |bytes: &[u8]| Ok(Input::decode(name.clone(), bytes.into())?.in_dialect(dialect));
        let added = input::read_file(path)
            .map_err(Error::bad_input)
            .and_then(|bytes| self.with_last(&bytes, &decode, wanted));
        let added = added.map_err(|cause| {
            let line = format_args!("{} -> {}", self.listed(&inputs, ", "), self.spelt(&output));
            Error::bad_input(format_args!("cannot add {line} to {name}, which is left as it was: {cause}"))
        })?;
        output::save(path, added)
    }

    /// The bytes of a file with the last example added, once they are seen to read as they should.
    pub fn with_last(
        &self,
        bytes: &[u8],
        decode: &dyn Fn(&[u8]) -> Result<Input>,
        wanted: Wanted<'_>,
    ) -> Result<Vec<u8>> {
        let (inputs, output) = example(self.task(), self.examples.count() - 1);
        let params: Vec<_> = self.wording.params.iter().map(String::as_str).collect();
        let wanted = Wanted { params: &params, ..wanted };
        let read = |input| TaskFile::read(input, self.values.clone(), self.task().tolerance(), wanted);
        let before = decode(bytes)?;
        let mut old = read(&before)?;

        let mut arranged = inputs.clone();
        old.order.inverse().arrange(&mut arranged);
        let line = |text| Addition { text, braces_after: None };
        let addition = match old.form {
            Form::Lines => line(format!("{} -> {}", self.listed(&arranged, ", "), self.spelt(&output))),
            Form::Json => json::addition(&before, self.fields(&arranged), self.field(&output))?,
            Form::Table => {
                let cells = inputs.iter().chain([&output]).map(|value| self.cell(value));
                let mut visit = |_| Ok(());
                line(csv::row(&Reader::new(&before, wanted, &mut old.values, &mut visit), cells.collect())?)
            }
        };
        let added = addition.made_to(bytes);

        old.examples.push(&inputs, &output).map_err(|refused| before.error(refused.cause))?;
        let after = decode(&added)?;
        let new = read(&after)?;
        let (old, new) = (old.task(), new.task());
        let is_same =
            old.count() == new.count() && (0..old.count()).all(|at| example(old, at) == example(new, at));
        if is_same { Ok(added) } else { Err(before.error("it would no longer read the same")) }
    }

    /// All the examples, in the form that the extension of `path` asks for.
    pub fn written_as(&self, path: &Path) -> String {
        let has_extension =
            |wanted: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
        let plain = |name: &String| name.replace(|c: char| !c.is_alphanumeric(), "_");
        let names: Vec<_> = self.wording.params.iter().map(plain).collect();
        let are_named = !names.is_empty() && names.iter().all(|name| self.is_word(name));
        match Form::of_name(path) {
            Some(Form::Json) => self.json(has_extension("jsonl")),
            Some(_) => {
                let separator = if has_extension("tsv") { "\t" } else { "," };
                let numbered =
                    || (1..=self.task().signature().params().len()).map(|at| format!("input{at}")).collect();
                let is_plain =
                    |name: &String| !name.to_lowercase().contains("put") && !name.eq_ignore_ascii_case("id");
                let header = if are_named && names.iter().all(is_plain) { names } else { numbered() };
                let row = |(inputs, output): (Vec<_>, _)| {
                    inputs
                        .iter()
                        .chain([&output])
                        .map(|value| self.cell(value))
                        .collect::<Vec<_>>()
                        .join(separator)
                        + "\n"
                };
                let rows: String =
                    (0..self.task().count()).map(|index| row(example(self.task(), index))).collect();
                format!("{}{separator}output\n{rows}", header.join(separator))
            }
            None if are_named => format!("{} -> output\n{}", names.join(", "), self.lines()),
            None => self.lines(),
        }
    }

    /// A value as the cell of a table, whatever separates those.
    fn cell(&self, value: &Value<'_>) -> String {
        match value.to_text() {
            Some(text) => format!("\"{}\"", text.replace('"', "\"\"")),
            None => self.spelt(value).to_string().replace(", ", " "),
        }
    }

    fn lines(&self) -> String {
        let task = self.task();
        let mut text = String::new();
        for (inputs, output) in (0..task.count()).map(|index| example(task, index)) {
            // Writing to a string cannot fail.
            let _ = writeln!(text, "{} -> {}", self.listed(&inputs, ", "), self.spelt(&output));
        }
        text
    }

    fn json(&self, is_lines: bool) -> String {
        let task = self.task();
        let params = json!(self.wording.params);
        let types = self.values.types().or(Types::of_text(task.signature(), task.text()));
        let types = types.map(|types| json!(types.all().iter().map(ToString::to_string).collect::<Vec<_>>()));
        let types = types.map(|types| format!("\"types\": {types}, ")).unwrap_or_default();
        let names = match (is_lines, self.wording.params.is_empty()) {
            (true, false) => format!("\"params\": {params}, {types}"),
            (true, true) => types.clone(),
            (false, _) => String::new(),
        };
        let examples = (0..task.count()).map(|index| example(task, index)).map(|(inputs, output)| {
            format!(
                "{{{names}\"inputs\": [{}], \"output\": {}}}",
                self.fields(&inputs).join(", "),
                self.field(&output)
            )
        });
        let examples: Vec<_> = examples.collect();
        if is_lines {
            return examples.join("\n") + "\n";
        }
        format!("{{\"params\": {params}, {types}\"examples\": [\n  {}\n]}}\n", examples.join(",\n  "))
    }

    fn fields(&self, values: &[Value<'_>]) -> Vec<String> {
        values.iter().map(|value| self.field(value)).collect()
    }

    /// A value as JSON, which needs a string for any base but ten.
    fn field(&self, value: &Value<'_>) -> String {
        match (self.wording.notation.radix, value) {
            (Radix::Decimal, _) | (_, Value::YesNo(_) | Value::Text(_)) => json!(Json(self.spelt(value))),
            _ => json!(self.spelt(value).to_string()),
        }
        .to_string()
    }

    /// Whether a name cannot be taken for a value.
    fn is_word(&self, name: &str) -> bool {
        let start = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        !start.is_empty() && yes_or_no(start).is_none() && !self.values.digits().spell(name)
    }
}

impl Addition {
    /// A file's bytes with the text in place, in the file's encoding and with its line ends.
    fn made_to(&self, bytes: &[u8]) -> Vec<u8> {
        match Encoding::for_bom(bytes).filter(|&(encoding, _)| encoding != UTF_8) {
            Some((encoding, _)) => {
                let added = self.made_to(encoding.decode_without_bom_handling(bytes).0.as_bytes());
                let unit = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
                String::from_utf8_lossy(&added).encode_utf16().flat_map(unit).collect()
            }
            None => {
                let line_end = match bytes.iter().position(|&byte| byte == b'\r').map(|at| bytes.get(at + 1))
                {
                    Some(Some(b'\n')) => "\r\n",
                    Some(_) => "\r",
                    None => "\n",
                };
                let mut braces = (0..bytes.len()).filter(|&at| bytes[at] == b'}');
                let (at, text) = match self.braces_after.and_then(|count| braces.nth_back(count)) {
                    Some(brace) => (brace + 1, self.text.clone()),
                    None if matches!(bytes.last(), Some(b'\n' | b'\r')) => {
                        (bytes.len(), format!("{}\n", self.text))
                    }
                    None => (bytes.len(), format!("\n{}\n", self.text)),
                };
                [&bytes[..at], text.replace('\n', line_end).as_bytes(), &bytes[at..]].concat()
            }
        }
    }
}
