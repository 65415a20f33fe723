//! The two kinds of context. They have methods of the same names, and no trait object joins them, so that
//! firmware links only those it calls.

use crate::lent::Lent;

#[cfg_attr(
    feature = "hosted",
    expect(clippy::large_enum_variant, reason = "a context in lent memory has no allocator to box with")
)]
pub enum Engine {
    Lent(Lent),
    #[cfg(feature = "hosted")]
    Hosted(Box<crate::hosted::Hosted>),
}

/// Evaluates an expression for whichever engine this is.
macro_rules! either {
    ($engine:expr, $it:ident => $body:expr) => {
        match $engine {
            $crate::engine::Engine::Lent($it) => $body,
            #[cfg(feature = "hosted")]
            $crate::engine::Engine::Hosted($it) => $body,
        }
    };
}

/// Returns from the function with an expression, if the engine is hosted. The small build has no trace of it.
macro_rules! if_hosted {
    ($engine:expr, $hosted:ident => $body:expr) => {
        #[cfg(feature = "hosted")]
        if let $crate::engine::Engine::Hosted($hosted) = $engine {
            return $body;
        }
    };
}

pub(crate) use {either, if_hosted};
