//! The renderer against a cell-by-cell reference, and the files against their decoders.

mod figures;
mod files;
mod pixels;
mod viewport;

use kvant_core::Pattern;

fn glider() -> Pattern {
    Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap()
}
