//! Program text, sketches and libraries, and the code for what parses; binary records; saved n-gram models, the small model, and the guide's
//! metadata. The first bytes choose among them.

#![cfg_attr(fuzzing, no_main)]

use exempla_core::arena::Block;
use exempla_core::binary;
use exempla_core::em::{Model, Smoothing};
use exempla_core::emit::{self, Class, Scalar, Target, Types};
use exempla_core::formula::{Labels, MAX_INPUTS, Printer};
use exempla_core::guide::{Metadata, Prior};
use exempla_core::lang::{
    Function, Interpreter, Kind, Library, LibraryBuf, MAX_PARAMS, Program, Returns, Signature, Style, text,
};
use exempla_core::search::Guide;
use exempla_core::task::Task;
use exempla_infer::SHIPPED_PRIOR;

exempla_fuzz::target!(check);

fn check(bytes: &[u8]) {
    match (bytes.split_first_chunk(), String::from_utf8_lossy(bytes)) {
        (Some((b"EXNG", _)), _) => n_grams(bytes),
        (Some((label @ (b"EXpb" | b"EXfb"), body)), _) => record(label, body),
        (Some((b"EXPR", _)), _) => small_model(bytes),
        (Some((b"edit", edits)), _) => small_model(&edited_model(edits)),
        (Some((b"lang", _)), entry) => metadata(&entry),
        (_, source) => program(&source),
    }
}

fn program(source: &str) {
    _ = text::parse_sketch(source);
    library(source);
    let Ok((program, style)) = text::parse(source) else { return };
    let printed = text::styled(&program, &style).to_string();
    // Printing may respell a helper's names, and nothing else.
    let (again, _) = text::parse(&printed).expect(&printed);
    assert!(again.functions().map(Function::lines).eq(program.functions().map(Function::lines)), "{printed}");
    assert_eq!((again.signature(), again.types()), (program.signature(), program.types()));

    let mut space = [0; 256];
    let mut interpreter = Interpreter::new(&mut space);
    interpreter.fuel = 1000;
    _ = interpreter.run(&program, &inputs(program.signature()));

    // The last line, which may be a comment, gives the names and chooses the target and the types.
    let label = source.lines().last().unwrap_or_default();
    let choice = label.bytes().fold(0usize, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let style = Style { name: label, params: [label; MAX_PARAMS], ..style };
    let code =
        emit::source(&program, &style, [Target::C, Target::Java, Target::Rust, Target::Python][choice % 4]);
    let code = code.in_class(Class { package: label, name: label }).with_types(types(&program, choice / 4));
    match code {
        Ok(code) => assert!(code.to_string().is_ascii()),
        Err(cause) => assert!(matches!(cause, emit::BadTypes::TooManyVersions(_))),
    }
}

/// A record around `body` with the right length and checksum, which random bytes never have.
fn record(label: &[u8], body: &[u8]) {
    let mut bytes = [label, &[binary::VERSION], &(body.len() as u16).to_le_bytes(), body].concat();
    bytes.extend(crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes).to_le_bytes());
    if let Ok((loaded, style)) = binary::load_program(&bytes) {
        let mut interpreter = Interpreter::new(&mut []);
        interpreter.fuel = 1000;
        _ = interpreter.run(&loaded, &inputs(loaded.signature()));
        program(&text::styled(&loaded, &style).to_string());
    }
    if let Ok((saved, inputs)) = binary::load_formula(&bytes) {
        saved.answer.formula.value(&[1.5; MAX_INPUTS]);
        let labels = Labels { name: "", inputs: &inputs[..saved.answer.domain.ranges().len()] };
        let printer = Printer::new(Some(Target::C), labels, saved.operators).within(&saved.answer.domain);
        assert!(printer.definition(&saved.answer.formula).to_string().is_ascii());
    }
}

fn library(source: &str) {
    let mut library = Box::new(LibraryBuf::extending(Library::STANDARD));
    _ = text::parse_library(source, &mut library);
    for function in library.library().functions().skip(Library::STANDARD.len()) {
        let mut space = [0; 256];
        let mut interpreter = Interpreter::new(&mut space);
        interpreter.fuel = 1000;
        _ = interpreter.call(function, &inputs(function.signature()));
    }
}

fn inputs(signature: Signature) -> Vec<&'static [i32]> {
    let input = |&kind: &Kind| if kind == Kind::Array { &[3, i32::MIN, -1][..] } else { &[7] };
    signature.params().iter().map(input).collect()
}

fn types(program: &Program, choice: usize) -> Types {
    let plain = Types::plain(program.signature(), Target::C);
    let names = plain.all().iter().zip(0..).map(|(declared, at)| {
        let scalar = Scalar::ALL[choice / Scalar::ALL.len().pow(at) % Scalar::ALL.len()];
        emit::Declared { scalar, ..*declared }.to_string()
    });
    names.collect::<Vec<_>>().join(",").parse().unwrap()
}

fn n_grams(bytes: &[u8]) {
    let mut memory = [Block::ZERO; 8];
    let mut model = Model::new(&mut memory, 4, 3, Smoothing::default()).unwrap();
    model.observe(&[0, 1, 2, 1], 1.0);
    if model.load(bytes).is_ok() {
        assert!((0..4).all(|next| model.after(&[0, 1]).probability(next, 0.25) >= 0.0));
        model.save(&mut vec![0; model.saved_bytes()]).unwrap();
    }
}

/// The shipped model with some bytes changed and its sum made right again, which random bytes never are.
fn edited_model(edits: &[u8]) -> Vec<u8> {
    let (label, version, _, mut contents): ([u8; 4], u16, u32, Vec<u8>) =
        postcard::from_bytes(SHIPPED_PRIOR).unwrap();
    for &[low, high, byte] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % contents.len();
        contents[at] = byte;
    }
    postcard::to_allocvec(&(label, version, adler2::adler32_slice(&contents), contents)).unwrap()
}

fn small_model(bytes: &[u8]) {
    let Ok(model) = Prior::load(bytes) else { return };
    let signature = Signature::new(&[Kind::Array], Returns::Number).unwrap();
    let task = Task::new(signature, &[1, 2, 3, 9, 9], &[2, 3, 4, 5]).unwrap();
    model.costs(task);
    model.by_context(task);
}

fn metadata(entry: &str) {
    if let Ok(metadata) = Metadata::parse(Some(entry)) {
        let mut written = String::new();
        Metadata::write(&mut written, metadata.outputs()).unwrap();
        assert!(Metadata::parse(Some(&written)).unwrap().outputs().eq(metadata.outputs()));
    }
}
