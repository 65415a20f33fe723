//! Reports in C's form.

use std::any::Any;
use std::ffi::c_char;

use exempla_infer::{Assessment, Extent, Gap, Miss, Nearest, Question, Rival, Value};

use crate::pointer::Sealed;
use crate::program::{Named, exempla_program};
use crate::trust::*;
use crate::value::{exempla_array, exempla_number, exempla_value, exempla_yes_no};

/// Owns what the latest report of one kind points to.
#[derive(Default)]
pub struct Shown(Vec<Box<dyn Any>>);

impl Shown {
    pub fn assessment(
        &mut self,
        Assessment { confidence, probability, is_coincidence, scope, question, gaps, .. }: Assessment,
    ) -> exempla_assessment {
        self.0.clear();
        let none = Question { inputs: Vec::new(), output: 0.into(), rivals: Vec::new() };
        let Question { inputs, output, rivals } = question.unwrap_or(none);
        exempla_assessment {
            is_sure: confidence == exempla_infer::Confidence::Sure,
            question_count: inputs.len(),
            rival_count: rivals.len(),
            gap_count: gaps.len(),
            probability,
            is_coincidence,
            scope_count: scope.len(),
            scope: self.list(scope, |shown, extent @ Extent { param, low, high, .. }| exempla_extent {
                input: param,
                low,
                high,
                message: shown.text(&extent.to_string()),
            }),
            question: self.list(inputs, Self::value),
            output: self.value(output),
            rivals: self.list(rivals, |shown, Rival { program, output }| exempla_rival {
                program: exempla_program::sealed(&Named::of(&program)),
                output: shown.value(output),
            }),
            gaps: self.list(gaps, |shown, gap @ Gap { param, case }| exempla_gap {
                input: param,
                name: shown.text(case.name()),
                message: shown.text(&gap.to_string()),
            }),
            reserved: Default::default(),
        }
    }

    pub fn nearest(&mut self, Nearest { program, miss_count, misses }: Nearest) -> exempla_nearest {
        self.0.clear();
        exempla_nearest {
            program: exempla_program::sealed(&Named::of(&program)),
            miss_count,
            listed_count: misses.len(),
            misses: self.list(misses, |shown, Miss { index, output }| exempla_miss {
                example: index,
                has_output: output.is_some(),
                output: shown.value(output.unwrap_or(0.into())),
            }),
            reserved: Default::default(),
        }
    }

    fn value(&mut self, value: Value<'_>) -> exempla_value {
        match value {
            Value::Number(number) => exempla_number(number),
            Value::YesNo(yes) => exempla_yes_no(yes),
            Value::Array(elements) | Value::Text(elements) => {
                exempla_array(self.keep(elements.to_vec()), elements.len())
            }
        }
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.keep([text.as_bytes(), &[0]].concat()).cast()
    }

    fn list<T, C: 'static>(&mut self, items: Vec<T>, convert: impl Fn(&mut Self, T) -> C) -> *const C {
        let converted = items.into_iter().map(|item| convert(self, item)).collect();
        self.keep(converted)
    }

    fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }
}
