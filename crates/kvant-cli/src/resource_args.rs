//! `--threads`, `--memory` and `--timeout`.

use crate::shutdown;
use anyhow::{Context, Result};
use clap::value_parser;
use kvant::{Budget, MemoryCap, Options, Pattern, Universe};
use std::sync::LazyLock;
use std::time::Duration;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const HEADING: &str = "Limits";

/// The resource limits of a long-running command.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct ResourceArgs {
    #[command(flatten)]
    threads: ThreadArgs,

    #[command(flatten)]
    memory: MemoryArgs,

    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = HEADING)]
    timeout: Option<Duration>,
}

impl ResourceArgs {
    pub(crate) fn memory_cap(&self) -> MemoryCap {
        self.memory.cap()
    }

    pub(crate) fn options(&self) -> Options {
        self.memory.options()
    }

    /// A universe that selects its own engine.
    pub(crate) fn build_universe(
        &self,
        pattern: &Pattern,
        budget: &Budget,
    ) -> kvant::Result<Universe> {
        Universe::with_budget(pattern, self.options(), budget)
    }

    /// Rejects two patterns whose combination could exceed twice `--memory`: it takes an aligned copy
    /// of each, and a result.
    pub(crate) fn check_operand_memory(&self, first: &Pattern, second: &Pattern) -> Result<()> {
        let operand_bytes = (first.memory_bytes() + second.memory_bytes()) as u64;
        let checked = self.memory_cap().check(3 * operand_bytes / 2);
        checked.context("the two patterns exceed --memory")
    }

    /// Sizes the thread pool, starts the timeout and installs the signal handlers. Call it once,
    /// before reading the input.
    pub(crate) fn start(&self) -> Result<Budget> {
        self.threads.start()?;
        Ok(shutdown::start_watchdog(self.timeout)?)
    }
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct ThreadArgs {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = HEADING)]
    threads: Option<u16>,
}

impl ThreadArgs {
    pub(crate) fn start(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
            pool.build_global().context("cannot start the threads")?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct MemoryArgs {
    /// The memory limit, such as 512M or 4G [default: half of the available memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory, help_heading = HEADING)]
    memory: Option<MemoryCap>,
}

impl MemoryArgs {
    pub(crate) fn cap(&self) -> MemoryCap {
        self.memory.unwrap_or_else(|| *DEFAULT_MEMORY_CAP)
    }

    pub(crate) fn options(&self) -> Options {
        Options::new().with_memory_cap(self.cap())
    }
}

/// Half of the available memory, or the library's default where the system does not report it.
static DEFAULT_MEMORY_CAP: LazyLock<MemoryCap> = LazyLock::new(|| match read_available_memory() {
    None | Some(0) => MemoryCap::default(),
    Some(bytes) => MemoryCap::from_bytes(bytes / 2),
});

/// The bytes that this process could allocate without swapping, within its cgroup's limit.
fn read_available_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let cgroup_limits = sysinfo::get_current_pid().ok().and_then(|pid| {
        let details = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, details);
        system.process(pid)?.cgroup_limits()
    });
    // A cgroup's `free_memory` excludes its page cache, which is reclaimable.
    let cgroup_bytes = (cgroup_limits.or_else(|| system.cgroup_limits()))
        .map_or(u64::MAX, |limits| {
            limits.total_memory.saturating_sub(limits.rss)
        });
    Some(system.available_memory().min(cgroup_bytes))
}

fn parse_memory(text: &str) -> Result<MemoryCap, &'static str> {
    let text = text.trim().to_ascii_uppercase();
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit {
        "B" => Some(0),
        "K" | "KB" | "KIB" => Some(10),
        "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        "T" | "TB" | "TIB" => Some(40),
        _ => None,
    };
    // A bare number is rejected, since bgolly's is in megabytes and most tools' in bytes.
    match (amount.trim().parse::<f64>(), shift) {
        (Ok(amount), Some(shift)) if amount > 0.0 => Ok(MemoryCap::from_bytes(
            (amount * (1u64 << shift) as f64) as u64,
        )),
        _ => Err("expected a size with its unit, such as 512M or 4G"),
    }
}

pub(crate) fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok();
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds, such as 60 or 0.5")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_and_need_a_unit() {
        for text in ["1536M", "1536mb", "1.5G", "1.5 GiB", "1572864k"] {
            assert_eq!(parse_memory(text), Ok(MemoryCap::from_mib(1536)), "{text}");
        }
        for text in ["", "512", "G", "0G", "-1G", "4X", "1,5G", "infG"] {
            assert!(parse_memory(text).is_err(), "{text}");
        }
    }

    #[test]
    fn seconds_are_finite_and_not_negative() {
        assert_eq!(parse_seconds("0.25"), Ok(Duration::from_millis(250)));
        for text in ["", "-1", "nan", "inf", "1e300", "5m"] {
            assert!(parse_seconds(text).is_err(), "{text}");
        }
    }
}
