//! `kvant lifespan`

use crate::analysis_limits::{PopulationLimitArgs, build_analyzer, get_cutoff_name, parse_limit};
use crate::exit_status::ExitStatus;
use crate::input::PatternArgs;
use crate::output::{Output, format_grouped, print_warning};
use crate::progress::Progress;
use crate::resource_args::ResourceArgs;
use anyhow::Result;
use kvant::analysis::{Census, Outcome};
use kvant::{Count, Fate};
use serde_json::{Value, json};
use std::io::{self, Write};

/// Prove when a pattern stabilises, and count what it leaves
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant lifespan r-pentomino
  kvant lifespan acorn --expect 5206 --json
  kvant lifespan gosper-gun --limit 10000
  kvant lifespan acorn --rule B3/S23:T64,64")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// Fail unless it is stable from exactly this generation
    #[arg(long, value_name = "N")]
    expect: Option<Count>,

    /// Stop after this many generations [default: 1,000,000]
    #[arg(long, value_name = "N", value_parser = parse_limit)]
    limit: Option<u64>,

    #[command(flatten)]
    population_limit: PopulationLimitArgs,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    resources: ResourceArgs,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        let mut budget = self.resources.start()?;
        let pattern = self.input.load(self.resources.memory_cap())?;
        let progress = Progress::for_analysis(&mut budget, &pattern);
        let fate = build_analyzer(self.limit, &self.population_limit, &self.resources, budget)
            .lifespan(&pattern)?;
        drop(progress);

        if self.json {
            out.write_json(&to_json(&fate))?;
        } else {
            write_fate(out, &fate)?;
        }
        Ok(match (fate.stop(), self.expect) {
            (Some(stop), _) => ExitStatus::Interrupted(stop),
            (_, Some(expected)) if !fate.is_stable() || fate.generation() != expected => {
                out.flush()?;
                let outcome = if fate.is_stable() {
                    "stable from"
                } else {
                    "undecided at"
                };
                print_warning(format_args!(
                    "expected {expected}, and it is {outcome} generation {}",
                    fate.generation()
                ));
                ExitStatus::Failure
            }
            _ => ExitStatus::Success,
        })
    }
}

fn to_json(fate: &Fate) -> Value {
    let mut object = json!({
        "outcome": if fate.is_stable() { "stable" } else { "undecided" },
        "generation": fate.generation(),
        "population": fate.population(),
        "census": census_to_json(fate.census()),
    });
    match fate.outcome() {
        Outcome::Stable => object["finest_split"] = json!(fate.census().is_finest()),
        Outcome::Cycle { period } => object["period"] = json!(period),
        Outcome::Undecided { cutoff, growth } => {
            object["reason"] = json!(cutoff.to_string());
            object["cutoff"] = json!(get_cutoff_name(*cutoff));
            object["growth"] = json!(growth);
        }
    }
    object
}

fn write_fate(out: &mut Output, fate: &Fate) -> io::Result<()> {
    match fate.outcome() {
        Outcome::Stable => out.write_field("Outcome", "stable")?,
        Outcome::Cycle { period } => {
            out.write_field(
                "Outcome",
                format_args!("stable, in a cycle of period {}", format_grouped(period)),
            )?;
        }
        Outcome::Undecided { cutoff, .. } => {
            out.write_field("Outcome", format_args!("undecided: {cutoff}"))?
        }
    }
    out.write_field("Generation", format_grouped(fate.generation()))?;
    out.write_field("Population", format_grouped(fate.population()))?;
    match fate.outcome() {
        Outcome::Stable if fate.census().is_empty() => out.write_field("Census", "nothing is left"),
        Outcome::Undecided { growth, .. } => {
            let (from, since) = (format_grouped(&growth.from), format_grouped(&growth.since));
            let rate = growth.per_generation();
            out.write_field(
                "Growth",
                format_args!("{rate:+.3} cells a generation, from {from} at generation {since}"),
            )
        }
        Outcome::Stable => write_census(out, fate.census()),
        Outcome::Cycle { .. } => Ok(()),
    }
}

pub(super) fn census_to_json(census: &Census) -> Value {
    let entries = census.iter();
    entries.map(|(apgcode, count)| json!({ "apgcode": apgcode, "name": apgcode.name(), "count": count })).collect()
}

pub(super) fn write_census(out: &mut Output, census: &Census) -> io::Result<()> {
    let digits = (census.iter().next()).map_or(0, |first| format_grouped(first.1).len());
    let names = census.iter().filter_map(|entry| entry.0.name());
    let width = names.map(str::len).max().unwrap_or(0);
    for (index, (apgcode, count)) in census.iter().enumerate() {
        let (count, name) = (format_grouped(count), apgcode.name().unwrap_or(""));
        let label = if index == 0 { "Census" } else { "" };
        out.write_field(
            label,
            format_args!("{count:>digits$} {name:width$}  {apgcode}"),
        )?;
    }
    match census.is_finest() {
        true => Ok(()),
        false => out.write_field(
            "",
            "A finer split may exist: the search reached its work limit.",
        ),
    }
}
