//! From a pattern to its apgcode.

use crate::compatibility::{describe_size, find_size_incompatibility, incompatibility_error};
use crate::wechsler::BodyEncoder;
use crate::{Format, Limits, Result, Unfit};
use kvant_core::pattern::Periodicity;
use kvant_core::{Budget, Pattern};

/// The period search ends once the populations of its generations add up to this.
const MAX_SEARCH_CELLS: u64 = 1 << 19;

/// The body of the code for a pattern's cells in their current phase and orientation. Every
/// nonzero state counts as live.
///
/// # Errors
/// If the body would exceed the default [`Limits`].
pub fn body(pattern: &Pattern) -> Result<String> {
    check_size(pattern)?;
    encode_body(pattern)
}

/// Like [`body`], with the states of the pattern's rule in layers, as Catagolue writes them.
///
/// ```
/// let photon = kvant_io::parse("x = 2, y = 3, rule = 345/2/4\n2A$2B$2C!")?;
/// assert_eq!(kvant_io::apgcode::layered_body(&photon)?, "11_66_22");
/// # Ok::<(), kvant_io::Error>(())
/// ```
///
/// # Errors
/// As [`body`] and [`Pattern::check`].
pub fn layered_body(pattern: &Pattern) -> Result<String> {
    pattern.check()?;
    check_size(pattern)?;
    let cells = pattern.at_origin().cells()?.with_states();
    let cells: Vec<_> = cells
        .map(|(x, y, state)| (x as u64, y as u64, state))
        .collect();
    let mut body = String::new();
    BodyEncoder::default().push_layered_body(&mut body, cells.iter().copied(), pattern.rule());
    Ok(body)
}

fn check_size(pattern: &Pattern) -> Result<()> {
    let (format, limits) = (Format::Apgcode, &Limits::default());
    match find_size_incompatibility(format, pattern, limits) {
        Some(what) => Err(incompatibility_error(format, what, pattern, limits)),
        None => Ok(()),
    }
}

fn encode_body(pattern: &Pattern) -> Result<String> {
    let cells = pattern.at_origin().cells()?;
    let mut body = String::new();
    BodyEncoder::default().push_body(&mut body, cells.map(|(x, y)| (x as u64, y as u64)));
    Ok(body)
}

/// The whole code of a pattern whose size has been checked.
pub(crate) fn encode(pattern: &Pattern, limits: &Limits, budget: &Budget) -> Result<String> {
    if pattern.population() > MAX_SEARCH_CELLS {
        let what = describe_size(pattern);
        return Err(incompatibility_error(
            Format::Apgcode,
            what,
            pattern,
            limits,
        ));
    }
    let periodicity = pattern.at_origin().find_period(MAX_SEARCH_CELLS, budget);
    budget.check()?;
    let prefix = match periodicity? {
        Periodicity::Stationary(1) => format!("xs{}", pattern.population()),
        Periodicity::Stationary(period) => format!("xp{period}"),
        Periodicity::Moving(period) => format!("xq{period}"),
        Periodicity::NotFound(generations) => {
            let what = Unfit::Aperiodic(generations);
            return Err(incompatibility_error(
                Format::Apgcode,
                what,
                pattern,
                limits,
            ));
        }
    };
    Ok(format!("{prefix}_{}", encode_body(pattern)?))
}
