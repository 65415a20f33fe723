//! The standard library, as the tables that the build script makes of `lang/library.exm`.

use crate::lang::library::{Header, Label};
use crate::lang::*;

include!(concat!(env!("OUT_DIR"), "/standard.rs"));

impl Library<'static> {
    /// The building blocks that every search and every program may call.
    pub const STANDARD: Self = Self { headers: HEADERS, lines: LINES, partners: PARTNERS };

    /// Those of them that a small build has, in a quarter of the flash. Only a search
    /// [in turns](crate::search::Driver::in_turns) unpacks them; to anything else this library is empty.
    pub const PACKED: Self =
        Self { partners: include_bytes!(concat!(env!("OUT_DIR"), "/packed.bin")), ..Self::EMPTY };
}
