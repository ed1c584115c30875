//! The measurement of one run, and the drivers' output protocol.
//!
//! Every run is a separate process. It prepares its task, times it, and records its peak memory.
//! It repeats the task until [`MIN_DURATION`] has elapsed, so that short tasks are timed with warm
//! caches. Then it prints one line: the best time in seconds, the task's result, and peak memory in KiB.

use anyhow::{Context, Result, bail};
use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

const MIN_DURATION: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Measurement {
    pub(crate) seconds: f64,
    pub(crate) result: u64,
    /// The process's peak resident memory, if it reports that.
    pub(crate) peak_kib: Option<u64>,
}

impl Measurement {
    /// Repeats `attempt`, which returns its duration and its result.
    pub(crate) fn take(mut attempt: impl FnMut() -> Result<(Duration, u64)>) -> Result<Self> {
        let start = Instant::now();
        let (mut best, result) = attempt()?;
        let peak_kib = read_proc_field("/proc/self/status", "VmHWM")?
            .trim_end_matches(" kB")
            .parse()?;
        while start.elapsed() < MIN_DURATION {
            best = best.min(attempt()?.0);
        }
        Ok(Self {
            seconds: best.as_secs_f64(),
            result,
            peak_kib: Some(peak_kib),
        })
    }
}

pub(crate) fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let start = Instant::now();
    let result = work()?;
    Ok((start.elapsed(), result))
}

/// The value on the first `name: value` line of a file in `/proc`.
pub(crate) fn read_proc_field(file: &str, name: &str) -> Result<String> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {file}"))?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = fields
        .find(|(key, _)| key.trim() == name)
        .with_context(|| format!("{file} has no {name}"))?;
    Ok(value.trim().to_owned())
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.seconds, self.result)?;
        self.peak_kib.map_or(Ok(()), |kib| write!(f, " {kib}"))
    }
}

impl FromStr for Measurement {
    type Err = anyhow::Error;

    fn from_str(line: &str) -> Result<Self> {
        let [seconds, result, peak_kib] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("expected `SECONDS RESULT PEAK_KIB`, found {line:?}");
        };
        Ok(Self {
            seconds: seconds.parse()?,
            result: result.parse()?,
            peak_kib: Some(peak_kib.parse()?),
        })
    }
}
