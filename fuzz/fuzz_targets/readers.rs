//! Task files in every form, tables, and TSPLIB files. The first byte chooses the reader.
//! A task must read the same after it is saved, and adding to its file must keep every byte.

#![cfg_attr(fuzzing, no_main)]

use exempla_cli::readers;
use exempla_infer::written::Values;
use exempla_infer::{Digits, Examples};

exempla_fuzz::target!(check);

fn check(bytes: &[u8]) {
    match bytes.split_first() {
        Some((b'0', file)) => task("a.txt", file, Digits::Usual),
        Some((b'1', file)) => task("a.txt", file, Digits::Hex),
        Some((b'2', file)) => task("a.csv", file, Digits::Usual),
        Some((b'3', file)) => _ = readers::table(file),
        Some((b'4', file)) => _ = readers::cities(file),
        Some((b'5', file)) => task("a.txt", file, Digits::Binary),
        Some((b'6', file)) => read_as("a.txt", file, text_to_text()),
        Some((b'7', file)) => read_as("a.csv", file, text_to_text()),
        _ => {}
    }
}

fn text_to_text() -> Values {
    Values::default().declared("text,text".parse().unwrap())
}

fn read_as(name: &str, file: &[u8], values: Values) {
    let saved_as = ["b.txt", "b.json", "b.csv", "b.tsv"][file.len() % 4];
    if let Some((examples, saved)) = readers::task(name, file, values, saved_as) {
        // Only JSON says that digits are text.
        let task = examples.task().unwrap();
        let is_untyped = task.text() != 0 && saved_as != "b.json";
        let values = Values::default();
        let values =
            if is_untyped { values.expecting(task.signature()).with_text(task.text()) } else { values };
        let again = readers::task(saved_as, saved.as_bytes(), values, saved_as);
        assert_eq!(again.map(|(again, _)| contents(&again)), Some(contents(&examples)), "{saved}");
    }
}

fn task(name: &str, file: &[u8], digits: Digits) {
    read_as(name, file, Values::new(digits));
    // Text in UTF-16 may have halves of letters, which are replaced.
    if let Some(added) = readers::added_to(name, file, digits).filter(|_| !file.contains(&0)) {
        let kept = file.iter().zip(&added).take_while(|(old, new)| old == new).count();
        assert!(added.len() > file.len() && added.ends_with(&file[kept..]), "{added:?}");
    }
    _ = Examples::default().push_lines(&String::from_utf8_lossy(file), digits);
}

/// Without the types of numbers, which only JSON keeps.
fn contents(examples: &Examples) -> String {
    let task = examples.task().unwrap();
    let values: Vec<_> = task.examples().map(|example| (example.inputs, example.output)).collect();
    format!("{:?} {} {values:?}", task.signature(), task.text())
}
