//! A context with the heap, threads and a clock.

mod shown;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use exempla_core::lang::{MAX_PARAMS, Program, Returns, text};
use exempla_core::resume::{Resumable, Work};
use exempla_core::search::Ending;
use exempla_infer::{
    Cancel, Digits, Examples, Memory, Report, ReserveError, Settings, StartError, Stop, Synthesis,
    Synthesizer, Unfit, Value,
};

use self::shown::Shown;
use crate::context::exempla_stop::*;
use crate::context::{exempla_options, exempla_report};
use crate::hints::Hints;
use crate::lent::{Room, no_examples, not_started};
use crate::status::*;

use crate::value::Field;

const MAX_MODEL_BYTES: u64 = 256 << 20;

/// The most heap that calls take, in bytes for each byte or item of their data. An allocation that fails aborts, so
/// each call first makes sure of that much. `tests/c/tools/starved.c` checks them.
pub mod heap {
    /// A byte of a model.
    #[cfg(feature = "network")]
    pub const MODEL: usize = 12;
    /// A byte of the longest line of examples.
    pub const LINE: usize = 64;
    /// A number of the examples.
    pub const NUMBER: usize = 8;
    /// An element of their longest array, for the probes of an assessment.
    pub const ELEMENT: usize = 64;
    /// A row of a table.
    pub const ROW: usize = 16;
    /// A byte of a capture.
    pub const CAPTURED: usize = 16;
    /// One of its frames.
    pub const FRAME: usize = 128;
}

pub struct Hosted {
    synthesizer: Synthesizer,
    examples: Arc<Examples>,
    tolerance: u32,
    search: Option<Synthesis<'static>>,
    /// The memory of a search that runs on the core alone, and its time so far.
    memory: Option<Memory>,
    pub elapsed: Duration,
    pub assessment: Shown,
    pub nearest: Shown,
}

impl Hosted {
    pub fn new(options: &exempla_options, cancel: Cancel) -> Result<Self> {
        let usual = Settings::default();
        let budget = Some(options.budget).filter(|&budget| budget > 0);
        let settings = Settings {
            timeout: match options.timeout_ms {
                0 => usual.timeout.filter(|_| budget.is_none()),
                millis => Some(Duration::from_millis(millis.into())),
            },
            threads: NonZero::new(options.threads as usize).unwrap_or(usual.threads),
            memory: if options.memory_size == 0 { usual.memory } else { options.memory_size },
            seed: options.seed,
            level: usual.level,
            budget,
            cancel,
        };
        let mut synthesizer = Synthesizer::new(settings)?;
        synthesizer.explains = options.explains;
        Ok(Self {
            synthesizer,
            examples: Examples::within(options.tolerance).into(),
            tolerance: options.tolerance,
            search: None,
            memory: None,
            elapsed: Duration::ZERO,
            assessment: Shown::default(),
            nearest: Shown::default(),
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.synthesizer.settings
    }

    #[cfg(feature = "network")]
    pub fn load_model(&mut self, model: &[u8]) -> Result {
        Memory::ensure(model.len().saturating_mul(heap::MODEL))?;
        let model =
            exempla_infer::Model::from_onnx(model).map_err(|cause| EXEMPLA_BAD_MODEL.because(cause))?;
        self.synthesizer.guidance = exempla_infer::Guidance::Model(model);
        Ok(())
    }

    #[cfg(not(feature = "network"))]
    pub fn load_model(&mut self, _: &[u8]) -> Result {
        Err(EXEMPLA_UNSUPPORTED.because("the library was built without its `network` feature"))
    }

    pub fn load_model_file(&mut self, path: &str) -> Result {
        let mut model = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_MODEL_BYTES + 1).read_to_end(&mut model));
        let refuse = |cause: std::io::Error| {
            if cause.kind() == ErrorKind::OutOfMemory { EXEMPLA_OUT_OF_MEMORY } else { EXEMPLA_UNREADABLE }
                .because(format_args!("{path:.180}: {cause}"))
        };
        if read.map_err(refuse)? as u64 > MAX_MODEL_BYTES {
            return Err(
                EXEMPLA_BAD_MODEL.because(format_args!("a model has at most {MAX_MODEL_BYTES} bytes"))
            );
        }
        self.load_model(&model)
    }

    pub fn hint(&mut self, Hints { forbidden, constants, sketch, library, allowed_misses }: Hints) -> Result {
        let constants = constants.to_vec();
        let mut hints = exempla_infer::Hints { forbidden, constants, allowed_misses, ..Default::default() };
        let refuse = |field: &str, cause| EXEMPLA_BAD_INPUT.because(format_args!("`{field}`: {cause}"));
        if !library.is_empty() {
            hints.add_library(library).map_err(|cause| refuse("library", cause))?;
        }
        if !sketch.is_empty() {
            let parsed = text::parse_sketch_with(sketch, hints.library());
            hints.sketch = Some(parsed.map_err(|cause| refuse("sketch", cause))?.0.into());
        }
        self.synthesizer.hints = hints;
        Ok(())
    }

    pub fn add_lines(&mut self, lines: &[u8], hex: bool) -> Result {
        let lines = crate::text::utf8(lines)
            .map_err(|cause| EXEMPLA_BAD_INPUT.because(format_args!("`lines`: {cause}")))?;
        Memory::ensure(lines.lines().map(str::len).max().unwrap_or(0).saturating_mul(heap::LINE))?;
        let pushed = Arc::make_mut(&mut self.examples)
            .push_lines(lines, if hex { Digits::Hex } else { Digits::Usual });
        pushed.map(drop).map_err(|bad| {
            if bad.cause == Unfit::OutOfMemory.to_string() {
                EXEMPLA_OUT_OF_MEMORY
            } else {
                EXEMPLA_BAD_INPUT
            }
            .because(bad)
        })
    }

    pub fn add(&mut self, inputs: &[Field], output: Field) -> Result {
        let inputs: heapless::Vec<_, MAX_PARAMS> = inputs.iter().map(|&input| input.into()).collect();
        let pushed = Arc::make_mut(&mut self.examples).push(&inputs, &output.into());
        pushed.map_err(|bad| {
            if bad.cause == Unfit::OutOfMemory { EXEMPLA_OUT_OF_MEMORY } else { EXEMPLA_BAD_INPUT }
                .because(bad)
        })
    }

    pub fn clear(&mut self) {
        self.examples = Examples::within(self.tolerance).into();
    }

    pub fn task(&self) -> Result<exempla_core::task::Task<'_>> {
        self.examples.task().ok_or_else(no_examples)
    }

    /// Memory for a search that could use `bytes`.
    ///
    /// # Safety
    /// What is put there must not be used after the next call of this or of [`Self::end_search`].
    pub unsafe fn room(&mut self, bytes: usize) -> Result<Room> {
        let blocks = self.memory.insert(Memory::new(bytes.min(self.settings().memory))?).blocks();
        // SAFETY: passed on from the caller.
        Ok(unsafe { Room::new(blocks.as_mut_ptr(), blocks.len()) })
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    pub fn end_search(&mut self) {
        (self.search, self.memory, self.elapsed) = (None, None, Duration::ZERO);
    }

    pub fn start(&mut self) -> Result {
        self.ensure_heap()?;
        self.search = Some(self.synthesizer.start(Arc::clone(&self.examples))?);
        Ok(())
    }

    /// Makes sure of the heap that a search or a report takes beside the search's own memory.
    fn ensure_heap(&self) -> Result {
        let (task, numbers) = (self.task()?, self.examples.numbers());
        Ok(Memory::ensure(numbers * heap::NUMBER + task.longest() * heap::ELEMENT)?)
    }

    /// The search keeps to its limits by itself.
    pub fn step(&mut self, budget: Work) -> Result<exempla_report> {
        let search = self.search.as_mut().ok_or_else(not_started)?;
        let is_over = search.step(budget) == exempla_core::resume::Status::Finished;
        let Report { work, stop, .. } = search.progress();
        Ok(if is_over { report(work, stop) } else { exempla_report { work, ..Default::default() } })
    }

    pub fn ending(&self) -> Option<Ending> {
        self.search.as_ref()?.progress().ending
    }

    pub fn report(&self) -> Result<Report> {
        let search = self.search.as_ref().ok_or_else(not_started)?;
        self.ensure_heap()?;
        Ok(search.report())
    }

    /// The examples that `program` misses, if it is the answer and was allowed to.
    pub fn excused(&self, program: &Program) -> Vec<usize> {
        let report = (self.synthesizer.hints.allowed_misses > 0).then(|| self.report().ok()).flatten();
        let nearest = report.and_then(|report| report.nearest).filter(|nearest| nearest.program == *program);
        nearest.iter().flat_map(|nearest| &nearest.misses).map(|miss| miss.index).collect()
    }

    pub fn program(&self) -> Result<Option<Program>> {
        let search = self.search.as_ref().ok_or_else(not_started)?;
        // Only the full report weighs a program that misses examples against one that does not.
        let report =
            if self.synthesizer.hints.allowed_misses > 0 { self.report()? } else { search.progress() };
        Ok(report.answer.map(|answer| answer.program))
    }
}

pub fn report(work: Work, stop: Stop) -> exempla_report {
    let stop = match stop {
        Stop::Finished => EXEMPLA_STOP_FINISHED,
        Stop::OutOfBudget => EXEMPLA_STOP_BUDGET,
        Stop::OutOfTime => EXEMPLA_STOP_TIMEOUT,
        Stop::Cancelled => EXEMPLA_STOP_CANCELLED,
    };
    exempla_report { work, stop, ..Default::default() }
}

impl<'a> From<Field<'a>> for Value<'a> {
    fn from(Field { returns, numbers }: Field<'a>) -> Self {
        match returns {
            Returns::Number => numbers[0].into(),
            Returns::YesNo => (numbers != [0]).into(),
            Returns::Array => numbers.into(),
        }
    }
}

impl From<ReserveError> for Failure {
    fn from(cause: ReserveError) -> Self {
        EXEMPLA_OUT_OF_MEMORY.because(cause)
    }
}

impl From<StartError> for Failure {
    fn from(cause: StartError) -> Self {
        match cause {
            StartError::Setup(cause) => cause.into(),
            StartError::Reserve(cause) => cause.into(),
            other => EXEMPLA_BAD_INPUT.because(other),
        }
    }
}
