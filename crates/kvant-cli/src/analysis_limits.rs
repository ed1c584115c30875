//! The limits of the analysis commands.

use crate::resource_args::ResourceArgs;
use kvant::analysis::Cutoff;
use kvant::{Analyzer, Budget, Count, Stop};

/// The limit on growth.
#[derive(Debug, clap::Args)]
pub(crate) struct PopulationLimitArgs {
    /// Stop when the population exceeds this many cells
    #[arg(long, value_name = "N", value_parser = parse_limit)]
    max_population: Option<u64>,
}

pub(crate) fn build_analyzer(
    limit: Option<u64>,
    population_limit: &PopulationLimitArgs,
    resources: &ResourceArgs,
    budget: Budget,
) -> Analyzer {
    let analyzer = Analyzer::new()
        .with_budget(budget)
        .with_options(resources.options());
    let analyzer = limit.into_iter().fold(analyzer, Analyzer::with_limit);
    population_limit
        .max_population
        .into_iter()
        .fold(analyzer, Analyzer::with_population_limit)
}

pub(crate) fn parse_limit(text: &str) -> Result<u64, String> {
    let count = text.parse::<Count>().map_err(|error| error.to_string())?;
    let count = count.to_u64().filter(|&count| count <= Analyzer::MAX_LIMIT);
    count.ok_or_else(|| format!("expected at most 2^60, not {text}"))
}

/// The value of the JSON key `cutoff`.
pub(crate) fn get_cutoff_name(cutoff: Cutoff) -> &'static str {
    match cutoff {
        Cutoff::Limit(_) => "limit",
        Cutoff::Population(_) => "population",
        Cutoff::Settled => "settled",
        Cutoff::WrongPeriod(_) => "period",
        Cutoff::Stopped(Stop::Memory(_)) => "memory",
        Cutoff::Stopped(Stop::Deadline) => "timeout",
        Cutoff::Stopped(Stop::Cancelled) => "signal",
        _ => "other",
    }
}
