//! Searches see text as arrays of bytes. A report says again which of them are text.

use exempla_core::task::Task;

use super::Report;
use crate::{Type, Value};

/// `report`, with the task's text declared in its programs and shown in its values.
pub(super) fn declared(mut report: Report, task: Task<'_>) -> Report {
    if task.text() == 0 {
        return report;
    }
    let types = Type::all(task.signature(), task.text());
    let retype =
        |value: &mut Value<'static>, position: usize| *value = Value::of(types[position], value.as_slice());
    let output = types.len() - 1;
    if let Some(answer) = &mut report.answer {
        answer.program.declare_text(task.text());
    }
    if let Some(nearest) = &mut report.nearest {
        nearest.program.declare_text(task.text());
        nearest.misses.iter_mut().flat_map(|miss| &mut miss.output).for_each(|value| retype(value, output));
    }
    if let Some(question) = report.assessment.as_mut().and_then(|assessment| assessment.question.as_mut()) {
        let values = question.inputs.iter_mut().chain([&mut question.output]);
        values.zip(0..).for_each(|(value, position)| retype(value, position));
        for rival in &mut question.rivals {
            rival.program.declare_text(task.text());
            retype(&mut rival.output, output);
        }
    }
    report
}
