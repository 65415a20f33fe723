//! Fits, runs and prints formulas.

use exempla_core::binary::{self, SavedFormula};
use exempla_core::emit::Target;
use exempla_core::formula::{Error, Form, Labels, Operators, Options, Printer, Table};

use crate::failure::{Failure, Result};
use crate::watch::Watch;
use crate::wire::{Reply, Request};
use crate::{engine, handles};

/// What stands behind a `Formula`.
struct Kept {
    saved: SavedFormula,
    /// One for each input; some may be empty.
    names: Vec<String>,
}

impl Kept {
    /// Writes what `Formula.java` reads. `measures` are its size, and its errors on the table.
    fn describe(self, measures: [f64; 3], reply: &mut Reply) -> &mut Reply {
        let SavedFormula { answer, operators, .. } = self.saved;
        let text = printer(None, "", &self.names, operators).expression(&answer.formula).to_string();
        reply.long(handles::keep(self)).text(text);
        measures.into_iter().fold(reply, Reply::double).double(answer.unseen_rms.unwrap_or(f64::INFINITY))
    }
}

fn printer<'c>(language: Option<Target>, name: &str, inputs: &[String], operators: Operators) -> Printer<'c> {
    let inputs: Vec<_> = inputs.iter().map(String::as_str).collect();
    Printer::new(language, Labels { name, inputs: &inputs }, operators)
}

pub(crate) fn fit(request: &mut Request<'_>, reply: &mut Reply, watch: &mut Watch<'_>) -> Result {
    let settings = engine::watched(request, watch)?.settings;
    let (inputs, cells) = (request.count()?, request.doubles()?);
    let mut table = Table::new(&cells, inputs)?;
    let mut names = request.list(|request| request.text().map(String::from))?;
    if ![0, inputs].contains(&names.len()) {
        return Err(Failure::of(format_args!("there are {} names for {inputs} inputs", names.len()), false));
    }
    names.resize(inputs, String::new());
    let sigmas = request.optional(Request::doubles)?;
    if let Some(sigmas) = &sigmas {
        table = table.with_sigmas(sigmas)?;
    }
    let operators =
        request.optional(|request| Ok(Operators::parse(request.text()?)?))?.unwrap_or(Operators::ALL);
    let is_single = request.flag()?;
    let options = Options { operators, keeps_outliers: request.flag()?, ..Options::default() };
    let printer = printer(None, "", &names, operators);
    let identifiers: Vec<&str> = printer.inputs().iter().map(|name| &**name).collect();
    let form = request.optional(|request| Ok(Form::parse(request.text()?, &identifiers)?))?;
    let report = match &form {
        Some(form) => exempla_infer::fit_form(&table, form, &options, &settings, |_| watch.look()),
        None => exempla_infer::fit(&table, &options, &settings, |_| watch.look()),
    };
    let mut report = report.map_err(|cause| Failure::of(cause, cause == Error::OutOfMemory))?;
    if is_single {
        let single = report.in_single_precision(&table, operators);
        report = single
            .ok_or_else(|| Failure::of("the numbers are out of the range of single precision", false))?;
    }
    reply.list(report.formulas.iter().enumerate(), |reply, (index, fitted)| {
        let saved = SavedFormula { answer: report.answer(index), operators, is_single };
        let measures = [fitted.size.into(), fitted.errors.rms, fitted.errors.largest];
        Kept { saved, names: names.clone() }.describe(measures, reply)
    });
    reply.count(report.chosen).int(report.is_exact.into());
    reply.int(report.explains_nothing.into()).list(report.outliers.iter().copied(), Reply::count);
    let constants: Vec<_> = form.iter().flat_map(Form::constants).zip(&report.constants).collect();
    reply.list(constants, |reply, (name, constant)| {
        reply.text(name).double(constant.value).double(constant.uncertainty)
    });
    reply.effort(report.stop, report.work, report.elapsed);
    Ok(())
}

pub(crate) fn encode(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (Kept { saved, names }, mut bytes) = (&*handles::get(request)?, Vec::new());
    binary::save_formula(saved, &Vec::from_iter(names.iter().map(String::as_str)), &mut bytes);
    reply.record(&bytes);
    Ok(())
}

pub(crate) fn decode(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (saved, names) = binary::load_formula(request.bytes()?)?;
    let names = names[..saved.answer.domain.ranges().len()].iter().map(|&name| name.into()).collect();
    Kept { saved, names }.describe([f64::NAN; 3], reply);
    Ok(())
}

pub(crate) fn run(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (Kept { saved, names }, inputs) = (&*handles::get(request)?, request.doubles()?);
    let (found, wanted) = (inputs.len(), names.len());
    if found != wanted {
        return Err(Failure::of(
            format_args!("the number of inputs is {found}, but the formula takes {wanted}"),
            false,
        ));
    }
    reply.double(saved.answer.formula.value(&inputs));
    Ok(())
}

pub(crate) fn print(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let (Kept { saved, names }, (target, name, class)) = (&*handles::get(request)?, request.placement()?);
    if request.flag()? {
        return Err(Failure::of(
            "a formula has no integer types; fit it in single precision for `float`",
            false,
        ));
    }
    let printer =
        printer(Some(target), name, names, saved.operators).in_class(class).within(&saved.answer.domain);
    let printer = if saved.is_single { printer.in_single_precision() } else { printer };
    reply.text(printer.definition(&saved.answer.formula));
    Ok(())
}
