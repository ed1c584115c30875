//! Compares kvant with Golly, lifelib and gol_engines. docs/performance.md gives the method.
//!
//! [`suites`] holds the workloads as tables of runs. The [`runner`] executes each run through
//! [`kvant_driver`] or [`peer_drivers`] and cross-checks the results. [`table`] formats the ratios,
//! and [`sections`] selects the rows that are published.

mod comparison;
mod gate_limit;
mod inputs;
mod install;
mod kvant_driver;
mod markdown;
mod measurement;
mod operations;
mod peer_drivers;
mod puzzles;
mod readme_table;
mod run;
mod runner;
mod sections;
mod suites;
mod table;
mod workload;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use comparison::Results;
use inputs::Inputs;
use install::Peers;
use run::{Program, Run};
use runner::Runner;
use std::io::Write;
use std::path::PathBuf;
use table::Table;

/// Installs the peers in target/peers, times them interleaved with kvant, and prints the ratios.
#[derive(Debug, Parser)]
#[command(name = "compare")]
struct Args {
    /// Suites or tables to run, such as `hashlife` or `grid-threads` [default: all]
    tables: Vec<String>,
    /// Run only the rows whose name contains this text
    #[arg(long, value_name = "TEXT", conflicts_with = "write")]
    row: Option<String>,
    /// How many times to run each program, keeping its best time
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The directory with the files of the `large` suite, which is skipped without it
    #[arg(long, value_name = "DIR")]
    large_patterns: Option<PathBuf>,
    /// Use the peers that are in target/peers, and install or build nothing
    #[arg(long)]
    offline: bool,
    /// Rewrite the tables of docs/performance.md and the README whose rows were all measured
    #[arg(long)]
    write: bool,

    /// Execute kvant's run with this index, as the runner's child process
    #[arg(long, hide = true, requires = "inputs")]
    run: Option<usize>,
    #[arg(long, hide = true)]
    inputs: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(
        !cfg!(debug_assertions),
        "timings need `cargo run --release`"
    );
    let peers = &Peers::new();
    let (Some(index), Some(directory)) = (args.run, &args.inputs) else {
        return compare(&args, peers);
    };
    let Some(&Run {
        program: Program::Kvant(setup),
        task,
    }) = suites::kvant_runs().get(index)
    else {
        bail!(
            "--run {index} is not below the run count, {}",
            suites::kvant_runs().len()
        );
    };
    println!(
        "{}",
        kvant_driver::measure(
            setup,
            task,
            &Inputs {
                peers,
                directory,
                large_patterns: args.large_patterns.as_deref()
            }
        )?
    );
    Ok(())
}

fn compare(args: &Args, peers: &Peers) -> Result<()> {
    let tables = select_tables(args)?;
    if !args.offline {
        peers.install(&suites::lifelib_rules())?;
    }
    let temp_directory = tempfile::tempdir_in(peers.directory())?;
    let mut runner = Runner::new(Inputs {
        peers,
        directory: temp_directory.path(),
        large_patterns: args.large_patterns.as_deref(),
    });
    let caption = markdown::describe_hardware(args.rounds)?;
    writeln!(std::io::stdout(), "{caption}")?;
    let mut results = Results::new();
    for suite in tables.chunk_by(|a, b| a.suite() == b.suite()) {
        eprintln!("Timing {}", suite[0].suite());
        let measurements = runner.measure(suite, args.rounds)?;
        for table in suite {
            let text = table.to_markdown(&measurements);
            writeln!(std::io::stdout(), "## {}\n\n{text}", table.id)?;
        }
        results.extend(
            suite
                .iter()
                .map(|table| (table.id, table.compare(&measurements).collect())),
        );
    }
    if args.write {
        write_pages(&results, &caption, peers)?;
    }
    Ok(())
}

fn write_pages(results: &Results, caption: &str, peers: &Peers) -> Result<()> {
    markdown::update(markdown::PATH, "tools", &markdown::describe_tools(peers)?)?;
    for section in &sections::SECTIONS {
        if let Some(table) = section.format(results) {
            markdown::update(markdown::PATH, section.id, &format!("{table}\n{caption}"))?;
        }
    }
    let table = readme_table::format_table(&markdown::read(markdown::PATH)?)?;
    markdown::update(readme_table::PATH, readme_table::ID, &table)
}

fn select_tables(args: &Args) -> Result<Vec<Table>> {
    let mut tables = suites::tables();
    let is_named = |table: &Table, name: &str| name == table.id || name == table.suite();
    for name in &args.tables {
        if !tables.iter().any(|table| is_named(table, name)) {
            let ids: Vec<_> = tables.iter().map(|table| table.id).collect();
            bail!(
                "there is no suite or table {name:?}; the tables are {}",
                ids.join(", ")
            );
        }
    }
    if !args.tables.is_empty() {
        tables.retain(|table| args.tables.iter().any(|name| is_named(table, name)));
    } else if args.large_patterns.is_none() {
        tables.retain(|table| table.suite() != suites::large::SUITE);
    }
    if let Some(text) = &args.row {
        for table in &mut tables {
            table.rows.retain(|row| row.name.contains(text));
        }
        tables.retain(|table| !table.rows.is_empty());
        ensure!(!tables.is_empty(), "--row {text:?} matches no row name");
    }
    Ok(tables)
}
