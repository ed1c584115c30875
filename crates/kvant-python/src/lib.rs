//! The extension module of the Python package. It converts values and errors, and has no logic of its own.
//! `python/kvant/_kvant.pyi` has its type stubs.
#![cfg(feature = "python")]

mod analysis;
mod arrays;
mod convert;
mod error;
mod files;
mod interrupt;
mod pattern;
mod render;
mod rule;
mod universe;

#[pyo3::pymodule]
mod _kvant {
    #[pymodule_export]
    use crate::analysis::{Fate, Identity, SoupReport, identify, lifespan, search_soups};
    #[pymodule_export]
    use crate::files::{get_builtin, list_builtins, read_pattern};
    #[pymodule_export]
    use crate::{pattern::Pattern, rule::Rule, universe::Universe};

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python's convention")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
