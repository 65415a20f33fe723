//! The library's version, and the structs that may grow without changing its ABI.

const fn number(digits: &str) -> u32 {
    match u32::from_str_radix(digits, 10) {
        Ok(number) => number,
        Err(_) => panic!("Cargo's version is not a number"),
    }
}

/// The version of the library that is linked, in the form of EXEMPLA_VERSION.
#[unsafe(no_mangle)]
pub extern "C" fn exempla_version() -> u32 {
    const {
        10_000 * number(env!("CARGO_PKG_VERSION_MAJOR"))
            + 100 * number(env!("CARGO_PKG_VERSION_MINOR"))
            + number(env!("CARGO_PKG_VERSION_PATCH"))
    }
}

/// A struct that callers allocate, and that ends with words for later fields.
pub(crate) trait Growable {
    fn reserved(&self) -> &[usize];
}

/// Marks a struct as growable, and holds it to its size on 64-bit targets.
macro_rules! growable {
    ($name:ident, $bytes:expr) => {
        const _: () = assert!(
            !cfg!(target_pointer_width = "64") || size_of::<$name>() == $bytes,
            "the size is part of the ABI: a new field takes its words from `reserved`"
        );

        impl $crate::version::Growable for $name {
            fn reserved(&self) -> &[usize] {
                &self.reserved
            }
        }
    };
}

pub(crate) use growable;
