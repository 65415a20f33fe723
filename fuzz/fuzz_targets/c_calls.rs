//! The C library's calls in any order, with null pointers, short buffers and odd arguments. None may report
//! a bug, an answer must fit its examples, and a tour must visit every city.

#![cfg_attr(fuzzing, no_main)]

use std::ffi::{CStr, c_char, c_void};
use std::mem::{MaybeUninit, zeroed};
use std::ptr::{null, null_mut};

use arbitrary::{Result, Unstructured};
use exempla::{context::*, em::*, fit::*, formula::*, hints::*, program::*};
use exempla::{status::*, synth::*, text::*, tour::*, trust::*, value::*};

exempla_fuzz::target!(check);

const MOST_CALLS: usize = 40;
const TEXTS: [&CStr; 10] = [
    c"",
    c"* /",
    c"+ - sqrt",
    c"u8[],u16",
    c"i8,bool",
    c"com.example",
    c"*/ \xFF",
    c"[1, 2] -> 3\n[4] -> 4",
    c"fn f(n: int) -> int\nreturn n ?op ??",
    c"exempla program 1\nfn f(n: int) -> [int]\nfor i in 0..n\npush(s0, i)\npush(out, i)\nend",
];

fn check(bytes: &[u8]) {
    // SAFETY: zero is valid for these two, and each call is given pointers that are null or valid.
    unsafe {
        let (choices, examples, memory) = (Unstructured::new(bytes), Vec::new(), Vec::new());
        let mut host = Host {
            choices,
            context: null_mut(),
            memory,
            examples,
            is_exact: true,
            program: zeroed(),
            formula: zeroed(),
        };
        for _ in 0..MOST_CALLS {
            let status = if host.context.is_null() { host.reopen() } else { host.call() };
            assert_ne!(status, Ok(EXEMPLA_BUG));
            if host.choices.is_empty() {
                break;
            }
        }
        assert_eq!(exempla_context_free(host.context), EXEMPLA_OK);
    }
}

/// A type's code, and the numbers of a value.
type Owned = (exempla_type, Vec<i32>);

fn lend((kind, numbers): &Owned) -> exempla_value {
    let number = numbers.first().copied().unwrap_or(0);
    exempla_value { kind: *kind, number, elements: numbers.as_ptr(), length: numbers.len() }
}

struct Host<'a> {
    choices: Unstructured<'a>,
    context: *mut exempla_context,
    memory: Vec<u8>,
    /// Some of the context's examples, and whether its answers must fit them exactly.
    examples: Vec<(Vec<Owned>, Owned)>,
    is_exact: bool,
    program: exempla_program,
    formula: exempla_formula,
}

impl Host<'_> {
    fn below(&mut self, limit: usize) -> Result<usize> {
        self.choices.choose_index(limit)
    }

    fn or_null<T>(&mut self, pointer: *mut T) -> Result<*mut T> {
        Ok(if self.below(32)? == 31 { null_mut() } else { pointer })
    }

    fn text(&mut self) -> Result<*const c_char> {
        Ok(TEXTS.get(self.below(4 * TEXTS.len())?).map_or(null(), |text| text.as_ptr()))
    }

    fn number(&mut self) -> Result<i32> {
        Ok(match self.choices.arbitrary::<i8>()? {
            i8::MAX => self.choices.arbitrary()?,
            i8::MIN => i32::MIN,
            small => small.into(),
        })
    }

    fn reals(&mut self, count: usize) -> Result<Vec<f64>> {
        let real =
            |_| if self.below(16)? == 15 { self.choices.arbitrary() } else { self.number().map(f64::from) };
        (0..count).map(real).collect()
    }

    fn values(&mut self, count: usize) -> Result<Vec<Owned>> {
        let value = |_| {
            let kind = [EXEMPLA_NUMBER, EXEMPLA_ARRAY, EXEMPLA_NUMBER, EXEMPLA_ARRAY, EXEMPLA_YES_NO, 3]
                [self.below(6)?];
            let count = if kind == EXEMPLA_ARRAY { self.below(7)? } else { 1 };
            let numbers =
                (0..count).map(|_| self.number().map(|it| if kind == EXEMPLA_YES_NO { it & 1 } else { it }));
            Ok((kind, numbers.collect::<Result<_>>()?))
        };
        (0..count).map(value).collect()
    }

    fn style(&mut self) -> Result<exempla_style> {
        Ok(exempla_style {
            language: self.below(5)? as u32,
            name: self.text()?,
            params: [self.text()?; 16],
            types: self.text()?,
            forbid: self.text()?,
            package: self.text()?,
            class_name: self.text()?,
            hex: self.choices.arbitrary()?,
            is_unsigned: self.choices.arbitrary()?,
            ..Default::default()
        })
    }

    unsafe fn reopen(&mut self) -> Result<exempla_status> {
        let (memory_size, is_lent) = (self.below(256)? * 701, self.below(2)? == 0);
        let (seed, tolerance) = (self.below(4)? as u64, [0, 0, 2, u32::MAX][self.below(4)?]);
        // SAFETY: the old context is freed before its memory.
        unsafe {
            assert_eq!(exempla_context_free(std::mem::take(&mut self.context)), EXEMPLA_OK);
            (self.memory, self.examples) = (vec![0xA5; if is_lent { memory_size } else { 0 }], Vec::new());
            let memory = if is_lent { self.memory.as_mut_ptr().cast() } else { null_mut() };
            self.is_exact = tolerance == 0;
            let options = exempla_options {
                memory,
                memory_size,
                seed,
                budget: 100_000,
                timeout_ms: 0,
                threads: 1,
                tolerance,
                ..Default::default()
            };
            Ok(exempla_context_new(&options, &mut self.context, null_mut()))
        }
    }

    unsafe fn call(&mut self) -> Result<exempla_status> {
        let mut error = MaybeUninit::<exempla_error>::uninit();
        let (context, error) = (self.or_null(self.context)?, self.or_null(error.as_mut_ptr())?);
        let (mut room, mut length) = (vec![0; [0, 1, 40, 8192][self.below(4)?]], 0);
        let (text, capacity, length) =
            (self.or_null(room.as_mut_ptr())?, room.len(), self.or_null(&mut length)?);
        let (program, formula) = (&raw mut self.program, &raw mut self.formula);
        let (program, formula) = (self.or_null(program)?, self.or_null(formula)?);
        // SAFETY: as in `check`.
        unsafe {
            Ok(match self.below(24)? {
                0..4 => self.add(context, error)?,
                4 | 5 => self.checked(exempla_synth_solve(context, program, error)),
                6 => exempla_synth_step(context, self.below(4)? as u64 * 15_000, error),
                7 => self.checked(exempla_synth_program(context, program, error)),
                8 => {
                    self.examples.clear();
                    exempla_synth_clear(context, error)
                }
                9 => {
                    let constants = [self.number()?; 9];
                    let hints = exempla_hints {
                        forbid: self.text()?,
                        allow: self.text()?,
                        constants: constants.as_ptr(),
                        constant_count: self.below(10)?,
                        allowed_misses: [0, 0, 1, usize::MAX][self.below(4)?],
                        sketch: self.text()?,
                        library: self.text()?,
                        ..Default::default()
                    };
                    self.is_exact &= hints.allowed_misses == 0;
                    exempla_synth_hint(context, &hints, error)
                }
                10 => {
                    let mut size = 0;
                    let model = exempla_small_model(&mut size);
                    exempla_synth_load_model(context, model, size >> self.below(2)?, error)
                }
                11 => {
                    let lines = TEXTS[self.below(TEXTS.len())?];
                    exempla_program_load(lines.as_ptr(), lines.count_bytes(), program, error);
                    exempla_synth_add_lines(
                        context,
                        lines.as_ptr(),
                        lines.count_bytes(),
                        self.below(2)? == 1,
                        error,
                    )
                }
                12 => {
                    exempla_synth_nearest(context, MaybeUninit::uninit().as_mut_ptr(), error);
                    let mut found: exempla_assessment = zeroed();
                    exempla_synth_assess(context, &mut found, error);
                    exempla_synth_add(context, found.question, found.question_count, found.output, error)
                }
                13 => exempla_synth_tests(context, program, &self.style()?, text, capacity, length, error),
                14 => exempla_program_source(program, &self.style()?, text, capacity, length, error),
                15 => {
                    let count = self.below(3)?;
                    let (inputs, mut result) = (self.values(count)?, vec![0; self.below(9)?]);
                    let inputs: Vec<_> = inputs.iter().map(lend).collect();
                    exempla_program_run(
                        program,
                        inputs.as_ptr(),
                        count,
                        10_000,
                        result.as_mut_ptr(),
                        result.len(),
                        length,
                        error,
                    )
                }
                16 => self.fit(context, formula, error)?,
                17 => exempla_fit_step(context, 20_000, error),
                18 => exempla_fit_formula(context, formula, error),
                19 => exempla_formula_source(formula, &self.style()?, text, capacity, length, error),
                20 => self.tour(context, error)?,
                21 => self.induce(context, error)?,
                22 => exempla_context_cancel(context),
                _ => self.reopen()?,
            })
        }
    }

    unsafe fn add(
        &mut self,
        context: *mut exempla_context,
        error: *mut exempla_error,
    ) -> Result<exempla_status> {
        let count = [1, 1, 2, 2, 3, 4, 5, 0][self.below(8)?];
        let (inputs, output) = (self.values(count)?, self.values(1)?.remove(0));
        let lent: Vec<_> = inputs.iter().map(lend).collect();
        // SAFETY: as in `check`.
        let status = unsafe { exempla_synth_add(context, lent.as_ptr(), count, lend(&output), error) };
        self.examples.extend((status == EXEMPLA_OK).then_some((inputs, output)));
        Ok(status)
    }

    /// Runs a new answer on the examples, after saving and loading it.
    fn checked(&mut self, status: exempla_status) -> exempla_status {
        let (mut text, mut result, mut length) = ([0; 8192], [0; 1 << 12], 0);
        let (program, none) = (&raw mut self.program, null_mut());
        for (inputs, (_, wanted)) in self.examples.iter().filter(|_| status == EXEMPLA_OK && self.is_exact) {
            let inputs: Vec<_> = inputs.iter().map(lend).collect();
            // SAFETY: as in `check`.
            let statuses = unsafe {
                [
                    exempla_program_save(program, text.as_mut_ptr(), text.len(), &mut length, none),
                    exempla_program_load(text.as_ptr(), length, program, none),
                    exempla_program_run(
                        program,
                        inputs.as_ptr(),
                        inputs.len(),
                        0,
                        result.as_mut_ptr(),
                        result.len(),
                        &mut length,
                        none,
                    ),
                ]
            };
            assert_eq!((statuses, &result[..length]), ([EXEMPLA_OK; 3], &wanted[..]));
        }
        status
    }

    unsafe fn fit(
        &mut self,
        context: *mut exempla_context,
        formula: *mut exempla_formula,
        error: *mut exempla_error,
    ) -> Result<exempla_status> {
        let (rows, inputs, operators) =
            (self.below(9)?, [1, 1, 2, 8, 9, 0][self.below(6)?], self.choices.arbitrary::<u16>()?.into());
        let (cells, mut residuals) = (self.reals(rows * (inputs + 1))?, exempla_residuals::default());
        let table = exempla_table { cells: cells.as_ptr(), rows, inputs };
        // SAFETY: as in `check`.
        unsafe {
            Ok(match self.below(4)? {
                0 => exempla_fit_start(context, &table, operators, error),
                1 => exempla_fit_solve(context, &table, operators, formula, error),
                2 => exempla_formula_check(formula, &table, &mut residuals, error),
                _ => exempla_formula_use_float(formula, &table, &mut residuals, error),
            })
        }
    }

    unsafe fn tour(
        &mut self,
        context: *mut exempla_context,
        error: *mut exempla_error,
    ) -> Result<exempla_status> {
        let (map, count) = (self.below(6)? as u32, self.below(14)?);
        let (coordinates, mut order) = (self.reals(count.max(3) * count)?, vec![u32::MAX; count]);
        let distance = |at: usize| coordinates[at / count * (at % count) % (3 * count)] as i32;
        let distances: Vec<_> = (0..count * count).map(distance).collect();
        let cities =
            exempla_cities { map, count, coordinates: coordinates.as_ptr(), distances: distances.as_ptr() };
        let (has_start, has_end) = self.choices.arbitrary()?;
        let route = exempla_route {
            is_open: self.choices.arbitrary()?,
            has_start,
            has_end,
            start: self.below(14)? as u32 * u32::from(has_start),
            end: self.below(14)? as u32 * u32::from(has_end),
            ..Default::default()
        };
        // SAFETY: as in `check`.
        let status = unsafe {
            exempla_tour_solve_route(context, &cities, &route, order.as_mut_ptr(), &mut 0.0, error)
        };
        if status == EXEMPLA_OK {
            assert!(
                (0..count as u32).all(|city| order.contains(&city))
                    && (!has_start || order[0] == route.start)
            );
        }
        Ok(status)
    }

    unsafe fn induce(
        &mut self,
        context: *mut exempla_context,
        error: *mut exempla_error,
    ) -> Result<exempla_status> {
        unsafe extern "C" fn execute(_: *mut c_void, state: *mut c_void, instruction: u32) {
            // SAFETY: a state is one byte.
            unsafe { *state.cast::<u8>() = (*state.cast::<u8>() * 3 + instruction as u8) % 8 }
        }
        unsafe extern "C" fn score(scores: *mut c_void, state: *const c_void, out: *mut f64) {
            // SAFETY: there is a score for each state, and one observation.
            unsafe { *out = *scores.cast::<f64>().add(usize::from(*state.cast::<u8>())) }
        }
        let (mut scores, mut program) = (self.reals(8)?, vec![0; self.below(6)?]);
        let machine = exempla_machine {
            user: scores.as_mut_ptr().cast(),
            state_size: 1,
            instructions: self.below(5)? as u32,
            observations: 1,
            reset: None,
            execute: Some(execute),
            score: Some(score),
            is_valid: None,
            is_complete: None,
        };
        let options = exempla_em_options {
            shortest: self.below(4)?,
            order: self.below(7)?,
            width: [0, 1, 7, usize::MAX][self.below(4)?],
            iterations: self.below(3)? as u32,
            has_goal: self.choices.arbitrary()?,
            goal: self.reals(1)?[0],
            ..Default::default()
        };
        let result = &mut exempla_em_result::default();
        // SAFETY: as in `check`.
        Ok(unsafe {
            exempla_em_solve(context, &machine, &options, program.as_mut_ptr(), program.len(), result, error)
        })
    }
}
