//! The general way to run one soup, for those that the fast path does not prove stable.

use super::replicator::has_escaping_replicator;
use super::source_name::name_source;
use crate::lifespan::Ending;
use crate::{AnalysisError, Analyzer, Census, Fate};
use kvant_core::Pattern;

/// What a soup adds to a report.
pub(super) enum SoupOutcome {
    Stable {
        lifespan: u64,
        census: Census,
    },
    /// The sources of a soup that grows for ever, and its settled ash.
    Observed(Census),
    Undecided,
}

/// Runs `soup` within the limits of `analyzer`, whose generation limit is `limit`. A stop by the budget or
/// the memory cap is an error, so that no outcome depends on them.
pub(super) fn run_soup(
    analyzer: &Analyzer,
    soup: &Pattern,
    limit: u64,
) -> Result<SoupOutcome, AnalysisError> {
    if has_escaping_replicator(analyzer, soup, limit)? {
        let apgcode = String::from("zz_REPLICATOR").try_into()?;
        return Ok(SoupOutcome::Observed(Census::from_iter([(apgcode, 1)])));
    }
    Ok(match analyzer.find_ending(soup)? {
        Ending::Fate(fate) => match read_lifespan(&fate)? {
            Some(lifespan) => SoupOutcome::Stable {
                lifespan,
                census: fate.census().clone(),
            },
            None => SoupOutcome::Undecided,
        },
        Ending::Growth(growth) => {
            let mut objects: Vec<_> = growth.ash.iter().cloned().collect();
            for source in &growth.sources {
                objects.push((name_source(analyzer, source)?, 1));
            }
            SoupOutcome::Observed(Census::from_iter(objects).with_finest(growth.ash.is_finest()))
        }
    })
}

/// The lifespan of a soup, or `None` if it reached a limit.
pub(super) fn read_lifespan(fate: &Fate) -> Result<Option<u64>, AnalysisError> {
    match fate.stop() {
        Some(stop) => Err(stop.at(fate.generation()).into()),
        None => Ok(fate.generation().to_u64().filter(|_| fate.is_stable())),
    }
}
