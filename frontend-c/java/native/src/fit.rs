//! Fits, runs and prints formulas.

use std::sync::Arc;

use exempla_core::emit::Target;
use exempla_core::formula::{Error, Form, Labels, Operators, Options, Printer, Table};
use exempla_infer::Fitted;

use crate::failure::{Failure, Result};
use crate::watch::Watch;
use crate::wire::{Reply, Request};
use crate::{engine, handles};

/// What the formulas of one fit share.
struct Context {
    /// One for each input; some may be empty.
    names: Vec<String>,
    operators: Operators,
    is_single: bool,
}

impl Context {
    fn printer<'c>(&self, language: Option<Target>, name: &str) -> Printer<'c> {
        let inputs: Vec<_> = self.names.iter().map(String::as_str).collect();
        let printer = Printer::new(language, Labels { name, inputs: &inputs }, self.operators);
        if self.is_single && language.is_some() { printer.in_single_precision() } else { printer }
    }
}

type Kept = (Fitted, Arc<Context>);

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
    let context = Arc::new(Context { names, operators, is_single: request.flag()? });
    let options = Options { operators, keeps_outliers: request.flag()?, ..Options::default() };
    let printer = context.printer(None, "");
    let identifiers: Vec<&str> = printer.inputs().iter().map(|name| &**name).collect();
    let form = request.optional(|request| Ok(Form::parse(request.text()?, &identifiers)?))?;
    let report = match &form {
        Some(form) => exempla_infer::fit_form(&table, form, &options, &settings, |_| watch.look()),
        None => exempla_infer::fit(&table, &options, &settings, |_| watch.look()),
    };
    let mut report = report.map_err(|cause| Failure::of(cause, cause == Error::OutOfMemory))?;
    if context.is_single {
        let single = report.in_single_precision(&table, operators);
        report = single
            .ok_or_else(|| Failure::of("the numbers are out of the range of single precision", false))?;
    }
    reply.list(&report.formulas, |reply, fitted| {
        reply.long(handles::keep::<Kept>((*fitted, Arc::clone(&context))));
        reply.text(printer.expression(&fitted.formula)).double(fitted.size.into());
        reply.double(fitted.errors.rms).double(fitted.errors.largest);
        reply.double(fitted.unseen_rms.unwrap_or(f64::INFINITY))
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

pub(crate) fn run(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let ((Fitted { formula, .. }, context), inputs) = (&*handles::get::<Kept>(request)?, request.doubles()?);
    let (found, wanted) = (inputs.len(), context.names.len());
    if found != wanted {
        return Err(Failure::of(
            format_args!("the number of inputs is {found}, but the formula takes {wanted}"),
            false,
        ));
    }
    reply.double(formula.value(&inputs));
    Ok(())
}

pub(crate) fn print(request: &mut Request<'_>, reply: &mut Reply, _: &mut Watch<'_>) -> Result {
    let ((Fitted { formula, domain, .. }, context), (target, name, class)) =
        (&*handles::get::<Kept>(request)?, request.placement()?);
    if request.flag()? {
        return Err(Failure::of(
            "a formula has no integer types; fit it in single precision for `float`",
            false,
        ));
    }
    reply.text(context.printer(Some(target), name).in_class(class).within(domain).definition(formula));
    Ok(())
}
