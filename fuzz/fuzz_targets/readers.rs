//! Task files in every form, tables, and TSPLIB files. A task must read the same after it is saved.

#![cfg_attr(fuzzing, no_main)]

use exempla_cli::readers;
use exempla_infer::{Digits, Examples};

exempla_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let name = ["a.txt", "a.txt", "a.csv"][bytes.len() % 3];
    let saved_as = ["b.txt", "b.json", "b.csv", "b.tsv"][bytes.len() % 4];
    for digits in [Digits::Usual, Digits::Hex] {
        if let Some((examples, saved)) = readers::task(name, bytes, digits, saved_as) {
            let again = readers::task(saved_as, saved.as_bytes(), Digits::Usual, saved_as);
            assert_eq!(again.map(|(again, _)| contents(&again)), Some(contents(&examples)), "{saved}");
        }
        _ = Examples::default().push_lines(&String::from_utf8_lossy(bytes), digits);
    }
    readers::table(bytes);
    readers::cities(bytes);
}

fn contents(examples: &Examples) -> String {
    format!("{:?}", examples.task())
}
