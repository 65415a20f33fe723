//! Where Java code goes.

use core::fmt::Display;

use super::words;
use crate::emit::print::text;
use crate::emit::{Identifier, Names, Target};

/// The class of a Java function. If either name is given, the class and the function are public.
#[derive(Clone, Copy, Debug, Default)]
pub struct Class<'a> {
    /// Such as `com.example.frames`; none if empty.
    pub package: &'a str,
    /// The function's name in camel case if empty. It may start with the package.
    pub name: &'a str,
}

impl Class<'_> {
    /// The package and the simple name.
    fn parts(&self) -> (&str, &str) {
        let name = self.name.trim_end_matches(".java");
        let (package, name) = name.rsplit_once('.').unwrap_or(("", name));
        (if self.package.is_empty() { package } else { self.package }, name)
    }

    /// The name of the class that holds `function`.
    pub(super) fn holding(&self, function: &Identifier) -> Identifier {
        Names::<1>::new(Target::Java).claim(self.parts().1, function.camel_case())
    }

    /// What goes before the class and the function.
    pub fn access(&self) -> &'static str {
        if self.package.is_empty() && self.name.is_empty() { "" } else { "public " }
    }

    /// The file up to the first member of the class that holds `function`.
    pub fn opening(&self, function: &Identifier, imports: impl Display) -> impl Display {
        let (name, access) = (self.holding(function), self.access());
        text(move |f| {
            writeln!(f, "{}{imports}{access}final class {name} {{", self.heading())?;
            if access.is_empty() { Ok(()) } else { writeln!(f, "    private {name}() {{}}\n") }
        })
    }

    /// The package's line and a blank one, or nothing.
    pub(super) fn heading(&self) -> impl Display {
        let parts = self.parts().0.split(['.', '/']).map(str::trim).filter(|part| !part.is_empty());
        text(move |f| {
            for (at, part) in parts.clone().enumerate() {
                // A package must match its folders, so a valid part keeps its spelling.
                let is_valid = !part.starts_with(|first: char| first.is_ascii_digit())
                    && part.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_');
                f.write_str(if at == 0 { "package " } else { "." })?;
                // Only the JDK may have packages under `java`.
                if is_valid && !words::is_keyword(part) && (at, part) != (0, "java") {
                    f.write_str(part)?;
                } else {
                    f.write_str(&Names::<1>::new(Target::Java).claim(part, "x"))?;
                }
            }
            f.write_str(if parts.clone().count() > 0 { ";\n\n" } else { "" })
        })
    }
}
