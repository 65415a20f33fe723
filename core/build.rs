//! Turns the standard library's text into constant tables, so that no process or device has to parse it.

#[allow(dead_code, unused_imports, unfulfilled_lint_expectations, reason = "only the parser is needed")]
#[path = "src/lang/mod.rs"]
mod lang;

#[allow(dead_code, unused_imports, reason = "only the writer is needed")]
#[path = "src/binary"]
mod binary {
    mod frame;
    pub mod program;
}

use std::path::Path;
use std::{env, fs};

use lang::library::Header;
use lang::{Argument, Arguments, Expr, Library, LibraryBuf, Line, Operand, text};

const SOURCE: &str = "src/lang/library.exm";
/// A small build takes only the functions above the line that starts so.
const END_OF_SMALL: &str = "\n# Only with large programs";

impl Library<'static> {
    /// What the parser finds while the real one is being made.
    const STANDARD: Self = Self::EMPTY;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let whole = fs::read_to_string(SOURCE)?;
    let small = whole.split_once(END_OF_SMALL).ok_or("the library has no line that ends its small part")?.0;
    let parse = |source: &str| {
        let mut parsed = Box::<LibraryBuf>::default();
        text::parse_library(source, &mut parsed)
            .map(|()| parsed)
            .map_err(|error| format!("{SOURCE}: {error}"))
    };
    let (out, mut packed) = (env::var("OUT_DIR")?, Vec::new());
    parse(small)?
        .library()
        .functions()
        .try_for_each(|function| binary::program::pack(function, &mut packed))?;
    fs::write(Path::new(&out).join("packed.bin"), packed)?;

    let parsed = parse(if cfg!(feature = "large-programs") { &whole } else { small })?;
    let Library { headers, lines, partners } = parsed.library();
    let tables = format!(
        "static HEADERS: &[Header] = &[{}];\nstatic LINES: &[Line] = &[{}];\nstatic PARTNERS: &[u8] = &{partners:?};\n",
        list(headers.iter().map(header)),
        list(lines.iter().map(line)),
    );
    Ok(fs::write(Path::new(&out).join("standard.rs"), tables)?)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",\n")
}

fn header(
    &Header { label, signature, cost, text, doublings, start, len, scratch_count, array_count, depth }: &Header,
) -> String {
    let kinds = list(signature.params().iter().map(|kind| format!("Kind::{kind:?}")));
    let returns = signature.returns;
    format!(
        "Header {{ label: Label::new({label:?}), signature: Signature::new(&[{kinds}], Returns::{returns:?}).unwrap(), \
         cost: {cost}, text: {text}, doublings: {doublings}, start: {start}, len: {len}, \
         scratch_count: {scratch_count}, array_count: {array_count}, depth: {depth} }}"
    )
}

fn line(line: &Line) -> String {
    let variant = format!("{line:?}");
    let variant = variant.split([' ', '(']).next().unwrap_or_default();
    let var = line.target().map(|var| format!("var: {var:?},")).unwrap_or_default();
    let named = |names: &[&str]| {
        list(names.iter().zip(line.operands()).map(|(name, value)| format!("{name}: {}", operand(value))))
    };
    let fields = match *line {
        Line::If(test) | Line::While(test) => return format!("Line::{variant}({})", expr(test)),
        Line::Return(Some(value)) => return format!("Line::Return(Some({}))", operand(value)),
        Line::Return(None) | Line::Else | Line::Break | Line::End => return format!("Line::{line:?}"),
        Line::Assign { value, .. } => format!("value: {}", expr(value)),
        Line::Select { .. } => named(&["test", "then", "otherwise"]),
        Line::Product { op, .. } => format!("op: Product::{op:?}, {}", named(&["a", "b", "c"])),
        Line::For { span, .. } => format!("span: Span::{span:?}, {}", named(&["low", "high"])),
        Line::Load { array, .. } => format!("array: Array::{array:?}, {}", named(&["index"])),
        Line::Store { array, op, .. } => {
            let op = op.map_or("None".into(), |op| format!("Some(Op::{op:?})"));
            format!("array: Array::{array:?}, op: {op}, {}", named(&["index", "value"]))
        }
        Line::Push { array, .. } => format!("array: Array::{array:?}, {}", named(&["value"])),
        Line::Resize { array, .. } => format!("array: Array::{array:?}, {}", named(&["len"])),
        Line::Sort { array, descending } => format!("array: Array::{array:?}, descending: {descending}"),
        Line::Call { function, arguments, .. } => call(function, arguments),
        Line::CallInto { array, function, arguments } => {
            format!("array: Array::{array:?}, {}", call(function, arguments))
        }
    };
    format!("Line::{variant} {{ {var} {fields} }}")
}

fn call(function: u8, arguments: Arguments) -> String {
    let arguments = list(arguments.iter().map(|argument| match argument {
        Argument::Number(number) => format!("Argument::Number({})", operand(number)),
        Argument::Array(array) => format!("Argument::Array(Array::{array:?})"),
    }));
    format!("function: {function}, arguments: Arguments::new(&[{arguments}]).unwrap()")
}

fn expr(Expr { op, a, b }: Expr) -> String {
    format!("Expr {{ op: Op::{op:?}, a: {}, b: {} }}", operand(a), operand(b))
}

fn operand(operand: Operand) -> String {
    match operand {
        Operand::Len(array) => format!("Operand::Len(Array::{array:?})"),
        _ => format!("Operand::{operand:?}"),
    }
}
