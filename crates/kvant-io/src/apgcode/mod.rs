//! Apgcodes, such as `xq4_153` for the glider.
//!
//! The prefix is `xs` and the population of a still life, or `xp` or `xq` and the period of an
//! oscillator or a spaceship. The body, in extended Wechsler format, cuts the pattern into strips
//! five rows tall and gives each column a digit in base 32, with the lowest bit at the top. `w`, `x`
//! and `y` with a digit skip 2, 3 and 4 to 39 empty columns, and `z` starts the next strip.
//!
//! With more than two states the body has several layers, joined by `_`. Layer k holds bit k of each
//! cell's number. That is its state, or `4 * (state_count - state) - 2` for a dying Generations cell.
//!
//! Cells are encoded in their current phase and orientation. The canonical code, the shortest over
//! all phases and orientations, comes from `kvant-analysis`.

mod decode;
mod encode;

pub use crate::wechsler::{BodyEncoder, push_body};
pub use decode::{decode, decode_with_rule, is_code};
pub(crate) use decode::{has_prefix, read};
pub(crate) use encode::encode;
pub use encode::{body, layered_body};
