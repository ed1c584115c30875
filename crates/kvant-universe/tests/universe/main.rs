//! Universe against its own engines, and against known results.

mod cycles;
mod multi_state;
mod selection;
mod streams;

use kvant_core::{Count, Pattern};

fn load_builtin(name: &str) -> Pattern {
    kvant_patterns::get(name).unwrap()
}

/// It moves south-east.
fn glider() -> Pattern {
    Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap()
}

fn parse_count(text: &str) -> Count {
    text.parse().unwrap()
}
