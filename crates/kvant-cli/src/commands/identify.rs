//! `kvant identify`

use super::lifespan::{census_to_json, write_census};
use crate::analysis_limits::{PopulationLimitArgs, build_analyzer, get_cutoff_name, parse_limit};
use crate::exit_status::ExitStatus;
use crate::input::PatternArgs;
use crate::output::{Output, format_grouped, print_warning};
use crate::preview::write_preview;
use crate::progress::Progress;
use crate::resource_args::ResourceArgs;
use anyhow::Result;
use kvant::analysis::{AnalysisError, Cutoff, Kind, Outcome, RuleRange, Statistics};
use kvant::{Coord, Count, Identity};
use serde_json::{Value, json};
use std::io::{self, Write};

/// Say whether a pattern is a still life, an oscillator, a spaceship, a gun or a puffer
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant identify glider
  kvant identify gosper-gun --json
  kvant identify pulsar --period 300
  echo 'b3o$3o!' | kvant identify -")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// Skip the search: fail unless it recurs after N generations, and reduce N to the least period
    #[arg(
        long,
        value_name = "N",
        value_parser = parse_period,
        conflicts_with_all = ["limit", "max_population"]
    )]
    period: Option<u64>,

    /// Stop after this many generations [default: 32,768]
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
        let analyzer = build_analyzer(self.limit, &self.population_limit, &self.resources, budget);
        let identity = match self.period {
            Some(period) => analyzer.identify_with_period(&pattern, period)?,
            None => analyzer.identify(&pattern)?,
        };
        let (statistics, stop) = match analyzer.compute_statistics(&pattern, &identity) {
            Err(AnalysisError::Engine(kvant::Error::Stopped { reason, .. })) => {
                (None, Some(reason))
            }
            statistics => (statistics?, identity.stop()),
        };
        drop(progress);

        if self.json {
            out.write_json(&to_json(&identity, statistics.as_ref()))?;
        } else {
            write_identity(out, &identity)?;
            if let Some(statistics) = &statistics {
                write_statistics(out, statistics)?;
            }
            write_preview(out, &pattern)?;
        }
        out.flush()?;
        if let Some(stop) = stop.filter(|_| identity.is_proved()) {
            print_warning(format_args!(
                "the period is proved, but the rest is incomplete: {stop}"
            ));
        }
        Ok(match (stop, identity.kind()) {
            (Some(stop), _) => ExitStatus::Interrupted(stop),
            (_, Kind::Unknown(cutoff @ Cutoff::WrongPeriod(_))) => {
                print_warning(format_args!("--period is wrong: {cutoff}"));
                ExitStatus::Failure
            }
            _ => ExitStatus::Success,
        })
    }
}

fn parse_period(text: &str) -> Result<u64, String> {
    match parse_limit(text)? {
        0 => Err("expected at least 1, not 0".to_owned()),
        period => Ok(period),
    }
}

fn to_json(identity: &Identity, statistics: Option<&Statistics>) -> Value {
    let (dx, dy) = identity.displacement().unzip();
    let rules = statistics.and_then(|it| it.rule_range.as_ref());
    let isotropic_rules = statistics.and_then(|it| it.isotropic_rule_range.as_ref());
    let mut object = json!({
        "kind": identity.kind().to_string(),
        "period": identity.period(),
        "dx": dx.map(Coord::from),
        "dy": dy.map(Coord::from),
        "apgcode": identity.apgcode(),
        "name": identity.name(),
        "speed": identity.speed().map(|speed| speed.to_string()),
        "growth": identity.growth(),
        "proved": identity.is_proved(),
        "heat": statistics.map(|it| it.heat),
        "volatility": statistics.and_then(|it| it.volatility),
        "rotor_cell_count": statistics.and_then(|it| it.rotor_cell_count),
        "stator_cell_count": statistics.and_then(|it| it.stator_cell_count),
        "min_population": statistics.map(|it| Count::from(it.min_population)),
        "max_population": statistics.map(|it| Count::from(it.max_population)),
        "min_rule": rules.map(|range| &range.min),
        "max_rule": rules.map(|range| &range.max),
        "min_isotropic_rule": isotropic_rules.map(|range| &range.min),
        "max_isotropic_rule": isotropic_rules.map(|range| &range.max),
    });
    if let Kind::Unknown(cutoff) = identity.kind() {
        object["reason"] = match identity.fate() {
            Some(fate) => json!(format!("{cutoff}; {fate}")),
            None => json!(cutoff.to_string()),
        };
        object["cutoff"] = json!(get_cutoff_name(cutoff));
        object["generation"] = json!(identity.generation());
    }
    if let Some(fate) = identity.fate().filter(|fate| fate.census().is_available()) {
        object["census"] = census_to_json(fate.census());
    }
    object
}

fn write_identity(out: &mut Output, identity: &Identity) -> io::Result<()> {
    if let Some(name) = identity.name() {
        out.write_field("Name", name)?;
    }
    match identity.kind() {
        Kind::Unknown(cutoff) => out.write_field("Kind", format_args!("unknown: {cutoff}"))?,
        kind if identity.growth().is_some() => {
            out.write_field("Kind", format_args!("{kind} (observed, not proved)"))?
        }
        Kind::Vanishing { .. } => out.write_field("Kind", identity)?,
        kind => out.write_field("Kind", kind)?,
    }
    if let Some(generation) = identity.generation() {
        out.write_field("Generation", format_grouped(generation))?;
    }
    if let Some(fate) = identity.fate() {
        match fate.outcome() {
            Outcome::Cycle { period } => {
                out.write_field("Cycle", format_args!("period {}", format_grouped(period)))?
            }
            _ => write_census(out, fate.census())?,
        }
    }
    if let Some(period) = identity.period() {
        out.write_field("Period", format_grouped(period))?;
    }
    if let Some((speed, (dx, dy))) = identity.speed().zip(identity.displacement()) {
        out.write_field(
            "Speed",
            format_args!("{speed}, moving ({dx}, {dy}) in a period"),
        )?;
    }
    if let Some(cells) = identity.growth() {
        out.write_field(
            "Growth",
            format_args!("{} cells in a period", format_grouped(cells)),
        )?;
    }
    match identity.apgcode() {
        Some(apgcode) => out.write_field("Apgcode", apgcode),
        None => Ok(()),
    }
}

fn write_statistics(out: &mut Output, statistics: &Statistics) -> io::Result<()> {
    let [min, max] = [statistics.min_population, statistics.max_population].map(format_grouped);
    match min == max {
        true => out.write_field("Population", min)?,
        false => out.write_field("Population", format_args!("{min} to {max}"))?,
    }
    out.write_field("Heat", format_args!("{:.1}", statistics.heat))?;
    if let Some(volatility) = statistics.volatility
        && let Some(rotor) = statistics.rotor_cell_count.map(format_grouped)
        && let Some(stator) = statistics.stator_cell_count.map(format_grouped)
    {
        let text =
            format_args!("{volatility:.2}, with a rotor of {rotor} and a stator of {stator}");
        out.write_field("Volatility", text)?;
    }
    let (rules, isotropic_rules) = (&statistics.rule_range, &statistics.isotropic_rule_range);
    if let Some(RuleRange { min, max }) = rules {
        out.write_field("Rules", format_args!("{min} to {max}"))?;
    }
    match isotropic_rules {
        Some(RuleRange { min, max }) if isotropic_rules != rules => {
            out.write_field("Isotropic", format_args!("{min} to {max}"))
        }
        _ => Ok(()),
    }
}
