//! `kvant bench`

use crate::exit_status::{ExitStatus, usage_error};
use crate::mpi::MpiArgs;
use crate::output::{Output, escape_controls, format_duration, format_grouped};
use crate::progress::Progress;
use crate::resource_args::ResourceArgs;
use crate::value_parsers::{Size, parse_generations};
use anyhow::{Context, Result};
use kvant::{Budget, Count, Engine, Grid, Pattern, Rule, SimdLevel, Topology};
use serde_json::json;
use std::time::{Duration, Instant};

/// A short run is repeated for this long, since a single timing is noisy.
const MIN_TOTAL_TIME: Duration = Duration::from_millis(250);
const DEFAULT_SIDE: u64 = 1024;

/// Time a random board, by default a torus of a million cells
///
/// The board starts half full. A run that takes less than a quarter of a second is repeated, and
/// the best time is reported.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant bench
  kvant bench --size 4096x4096 --threads 1
  kvant bench --size 16384x16384 --engine gpu
  kvant bench --rule HighLife --simd avx2 --json")]
pub(crate) struct Args {
    /// The size of the torus [default: 1024x1024]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// How many generations to run
    #[arg(short, long, value_name = "N", default_value = "1000", value_parser = parse_generations)]
    generations: Count,

    /// The rule, which may name a board of its own
    #[arg(short, long, default_value_t = Rule::LIFE)]
    rule: Rule,

    /// Which engine to use
    #[arg(long, value_enum, default_value_t = BenchEngineChoice::Grid)]
    engine: BenchEngineChoice,

    /// The instruction set: avx512, avx2, sse, neon or scalar, if this CPU has it
    #[arg(long, value_name = "LEVEL", default_value_t)]
    simd: SimdLevel,

    /// Which random board to start from
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    mpi: MpiArgs,

    #[command(flatten)]
    resources: ResourceArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum BenchEngineChoice {
    /// Dense bits on the CPU
    Grid,
    /// Dense bits on a GPU, for tori and walled planes
    Gpu,
}

/// The shortest time of a run, the population at its end, and the processor that ran it.
struct Measurement {
    time: Duration,
    population: Count,
    device: String,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        self.mpi.check_support()?;
        #[cfg(feature = "mpi")]
        if self.mpi.mpi {
            return crate::mpi::MpiJob::run(out, |mpi, out| {
                self.report(out, |rule| self.measure_on_ranks(mpi, rule))
            });
        }
        self.report(out, |rule| {
            self.measure(rule, self.resources.start()?).map(Some)
        })
    }

    /// Prints the result of `measure`, if this process has one.
    fn report(
        &self,
        out: &mut Output,
        measure: impl FnOnce(&Rule) -> Result<Option<Measurement>>,
    ) -> Result<ExitStatus> {
        let rule = self.rule.clone().with_topology(self.select_topology()?);
        let area = (rule.topology().area()).context("the board must be bounded both ways")?;
        let Some(Measurement {
            time,
            population,
            device,
        }) = measure(&rule)?
        else {
            return Ok(ExitStatus::Success);
        };

        let cells = area.width * area.height;
        let updates = (&self.generations * cells).to_f64();
        let rate = updates / time.max(Duration::from_nanos(1)).as_secs_f64();
        let threads = rayon::current_num_threads();
        if self.json {
            out.write_json(&json!({
                "rule": rule,
                "generation": self.generations,
                "population": population,
                "device": device,
                "simd": self.simd.name(),
                "threads": threads,
                "step_seconds": time.as_secs_f64(),
                "cell_updates_per_second": rate,
            }))?;
            return Ok(ExitStatus::Success);
        }
        let levels: Vec<_> = SimdLevel::available().map(SimdLevel::name).collect();
        out.write_field("Rule", rule)?;
        out.write_field("Cells", format_grouped(cells))?;
        out.write_field("Generation", format_grouped(&self.generations))?;
        out.write_field("Population", format_grouped(population))?;
        if self.engine == BenchEngineChoice::Gpu {
            out.write_field("Device", escape_controls(device))?;
        } else {
            out.write_field(
                "SIMD",
                format_args!("{} (of {})", self.simd, levels.join(", ")),
            )?;
            out.write_field("Threads", threads)?;
        }
        out.write_field("Time", format_duration(time))?;
        out.write_field(
            "Speed",
            format_args!("{:.2} billion cell updates a second", rate / 1e9),
        )?;
        Ok(ExitStatus::Success)
    }

    fn select_topology(&self) -> Result<Topology> {
        let own = self.rule.topology();
        Ok(match self.size {
            None if own.is_plane() => Topology::torus(DEFAULT_SIDE, DEFAULT_SIDE)?,
            None => own,
            Some(size) if own.is_plane() => Topology::torus(size.width.into(), size.height.into())?,
            Some(_) => return Err(usage_error("the rule names a board, so omit --size")),
        })
    }

    /// Times one run, and returns the measurement on rank 0.
    #[cfg(feature = "mpi")]
    fn measure_on_ranks(
        &self,
        mpi: &crate::mpi::MpiJob,
        rule: &Rule,
    ) -> Result<Option<Measurement>> {
        if self.engine != BenchEngineChoice::Grid {
            return Err(usage_error(
                "--mpi runs on the grid engine, so leave out --engine",
            ));
        }
        let budget = mpi.share(self.resources.start())?;
        let options = self.resources.options().with_simd(self.simd);
        let empty = Pattern::new().with_rule(rule.clone());
        let mut grid = kvant::mpi::DistributedGrid::new(&mpi.world, &empty, options)?;
        grid.randomize(0.5, self.seed)?;
        let start = Instant::now();
        grid.advance(&self.generations, &budget)
            .map_err(crate::mpi::convert_error)?;
        let (time, population, device) = (start.elapsed(), grid.population(), "cpu".to_owned());
        Ok(mpi.is_root().then_some(Measurement {
            time,
            population,
            device,
        }))
    }

    fn measure(&self, rule: &Rule, budget: Budget) -> Result<Measurement> {
        let options = self.resources.options().with_simd(self.simd);
        match self.engine {
            BenchEngineChoice::Grid => {
                let grid = Grid::empty(rule.clone(), options)?;
                self.repeat_run(grid, Grid::randomize, "cpu".to_owned(), budget)
            }
            #[cfg(feature = "gpu")]
            BenchEngineChoice::Gpu => {
                let empty = Pattern::new().with_rule(rule.clone());
                let grid = kvant::GpuGrid::with_budget(&empty, options, &budget)?;
                let device = grid.device().name().to_owned();
                self.repeat_run(grid, kvant::GpuGrid::randomize, device, budget)
            }
            #[cfg(not(feature = "gpu"))]
            BenchEngineChoice::Gpu => Err(kvant::GpuError::FeatureDisabled.into()),
        }
    }

    /// Times the run on `engine`, which is empty, for at least [`MIN_TOTAL_TIME`].
    fn repeat_run<E: Engine>(
        &self,
        mut engine: E,
        randomize: impl Fn(&mut E, f64, u64) -> kvant::Result<()>,
        device: String,
        mut budget: Budget,
    ) -> Result<Measurement> {
        let goal = Some(self.generations.clone());
        let _progress = Progress::start(&mut budget, "generation", Count::ZERO, goal);
        let (start_time, mut time) = (Instant::now(), Duration::MAX);
        loop {
            randomize(&mut engine, 0.5, self.seed)?;
            let start = Instant::now();
            engine.advance(&self.generations, &budget)?;
            time = time.min(start.elapsed());
            if start_time.elapsed() >= MIN_TOTAL_TIME {
                return Ok(Measurement {
                    time,
                    population: engine.population(),
                    device,
                });
            }
            engine.restore(&Pattern::new().with_rule(engine.rule().clone()))?;
        }
    }
}
