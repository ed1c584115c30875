//! Reports as text.

use super::report_file::TimedReport;
use crate::output::{Output, format_duration, format_grouped};
use kvant::analysis::{SoupReport, Soups};
use std::io::{self, Write};
use std::ops::Range;

/// The number of ranges after which a list is abbreviated. The JSON has them all.
const MAX_RANGE_COUNT: usize = 40;

pub(super) fn write_report(
    out: &mut Output,
    TimedReport { report, time }: &TimedReport,
) -> io::Result<()> {
    let count = report.count();
    match count {
        0 => out.write_field("Soups", "none")?,
        _ => {
            let numbers = format_ranges(report.searched());
            out.write_field(
                "Soups",
                format_args!("{}, numbered {numbers}", format_grouped(count)),
            )?;
        }
    }
    write_numbers(out, "Missing", &report.missing())?;
    out.write_field("Options", format_soup_options(report.soups()))?;
    let rate = format_grouped((count as f64 / time.as_secs_f64()) as u64);
    out.write_field(
        "Time",
        format_args!("{}, {rate} soups a second", format_duration(*time)),
    )?;

    let runs = report
        .undecided()
        .chunk_by(|&left, &right| left.checked_add(1) == Some(right));
    let undecided: Vec<_> = runs
        .map(|run| run[0]..run[run.len() - 1].saturating_add(1))
        .collect();
    match undecided.is_empty() {
        true => out.write_field("Undecided", "none")?,
        false => write_numbers(out, "Undecided", &undecided)?,
    }
    if let count @ 1.. = report.observed_soup_count() {
        let count = format_grouped(count);
        out.write_field(
            "Observed",
            format_args!(
                "{count} with a puffer, a gun or a replicator; their objects are not proved"
            ),
        )?;
    }
    if let count @ 1.. = report.unproved_split_count() {
        let count = format_grouped(count);
        out.write_field(
            "Split",
            format_args!("not proved to be the finest in {count} of the soups"),
        )?;
    }
    for (index, soup) in report.longest().iter().enumerate() {
        let label = if index == 0 { "Longest" } else { "" };
        let lifespan = format_grouped(soup.generation);
        out.write_field(
            label,
            format_args!("{lifespan} generations, soup {}", soup.soup),
        )?;
    }
    write_census(out, report)
}

/// Writes the number of soups in `ranges` and the ranges themselves, unless there are none.
fn write_numbers(out: &mut Output, label: &str, ranges: &[Range<u64>]) -> io::Result<()> {
    match ranges
        .iter()
        .map(|range| u128::from(range.end - range.start))
        .sum()
    {
        0u128 => Ok(()),
        count => out.write_field(
            label,
            format_args!("{}: {}", format_grouped(count), format_ranges(ranges)),
        ),
    }
}

fn write_census(out: &mut Output, report: &SoupReport) -> io::Result<()> {
    let finds = report.finds();
    let Some(commonest) = finds.first() else {
        return out.write_field("Census", "no objects");
    };
    let count_width = format_grouped(commonest.count).len().max("Count".len());
    let names = finds.iter().filter_map(|find| find.apgcode.name());
    let name_width = names.map(str::len).fold("Name".len(), usize::max);
    writeln!(
        out,
        "\n{:>count_width$}  {:name_width$}  First soup  Apgcode",
        "Count", "Name"
    )?;
    for find in finds {
        let (count, name) = (
            format_grouped(find.count),
            find.apgcode.name().unwrap_or(""),
        );
        write!(
            out,
            "{count:>count_width$}  {name:name_width$}  {:>10}  {}",
            find.soup, find.apgcode
        )?;
        match report.observed_count(&find.apgcode) {
            0 => writeln!(out)?,
            count => writeln!(out, "  ({} observed)", format_grouped(count))?,
        }
    }
    Ok(())
}

/// The options that `--show` needs in order to give the same soups.
fn format_soup_options(soups: &Soups) -> String {
    let (rule, symmetry) = (soups.rule(), soups.symmetry());
    match soups.root() {
        Some(root) => format!("--root {root} --rule {rule} --symmetry {symmetry}"),
        None => {
            let (seed, size, density) = (soups.seed(), soups.size(), soups.density());
            format!(
                "--seed {seed} --rule {rule} --size {size} --density {density} --symmetry {symmetry}"
            )
        }
    }
}

/// The options that two parts of one search have in common.
pub(super) fn format_options(report: &SoupReport) -> String {
    let (limit, population_limit) = (report.limit(), report.population_limit());
    format!(
        "{} --limit {limit} --max-population {population_limit}",
        format_soup_options(report.soups())
    )
}

/// Such as `3, 7 to 12`.
pub(super) fn format_ranges(ranges: &[Range<u64>]) -> String {
    let format_range = |range: &Range<u64>| match range.end - range.start {
        0 | 1 => range.start.to_string(),
        _ => format!("{} to {}", range.start, range.end - 1),
    };
    let mut items: Vec<_> = ranges
        .iter()
        .take(MAX_RANGE_COUNT)
        .map(format_range)
        .collect();
    if ranges.len() > MAX_RANGE_COUNT {
        items.push("... (--json lists all)".into());
    }
    items.join(", ")
}
