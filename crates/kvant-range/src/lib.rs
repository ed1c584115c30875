//! [`RangeEngine`], for Larger than Life and the other higher-range outer-totalistic (HROT) rules.
//!
//! Cells are stored as bit planes, in square chunks that exist only near live cells. A chunk holds an
//! even and an odd generation. Only the cells within reach of one that differs from two generations
//! earlier are recomputed, so empty, still and period-2 regions cost nothing.
//!
//! | Module | Job |
//! |---|---|
//! | `stencil` | Rewrites a neighbourhood's weighted sum as a few look-ups in a table of prefix sums |
//! | `window` | Copies a rectangle of cells and its halo out of the chunks |
//! | `sums`, `lane` | Evaluates the stencil on a window, in the narrowest SIMD lanes that hold a sum |
//! | `worker` | Computes the next generation of one chunk |
//! | `trim` | Excludes the empty cells at which no birth is possible |
//! | `stepper` | Schedules the active chunks, on several threads if there are enough |
//! | `chunks`, `axis`, `convert` | Storage; coordinates on each kind of board; import and export |

mod axis;
mod chunks;
mod convert;
mod engine;
mod lane;
mod stencil;
mod stepper;
mod sums;
mod trim;
mod window;
mod worker;

pub use engine::RangeEngine;
