//! Executes each task with kvant, through its public API.

use crate::inputs::{Inputs, LARGE_MEMORY_MIB};
use crate::measurement::{Measurement, timed};
use crate::operations;
use crate::run::{Setup, Task, Variant, View};
use crate::workload::Family;
use anyhow::{Context, Result, bail, ensure};
use kvant::analysis::Soups;
use kvant::io::Format;
use kvant::prelude::*;
use kvant::{Analyzer, Compilation, EngineKind, HashLife, MemoryCap, Options, Universe};
use kvant_core::random::RandomCells;
use std::fs::File;
use std::hint::black_box;

const FRAME_SIZE: (u32, u32) = (1920, 1080);

pub(crate) fn load_builtins(names: &[&str]) -> Result<Vec<Pattern>> {
    names
        .iter()
        .map(|name| Ok(kvant::patterns::get(name)?))
        .collect()
}

/// The 16x16 soups that every program is given.
pub(crate) fn soups() -> Soups {
    Soups::new(1)
}

pub(crate) fn measure(setup: Setup, task: Task, inputs: &Inputs) -> Result<Measurement> {
    match task {
        Task::Step(workload, generations) => {
            measure_step(setup, &workload.pattern(inputs.peers)?, generations)
        }
        Task::LargeStep(name, log2) => {
            let pattern = kvant::io::read(inputs.large_pattern_file(name)?)?;
            let options = Options::new().with_memory_cap(MemoryCap::from_mib(LARGE_MEMORY_MIB));
            Measurement::take(|| {
                let mut engine = load_engine(setup, &pattern, options)?;
                let (time, ()) = timed(|| Ok(engine.step(kvant::Count::power_of_two(log2))?))?;
                Ok((time, to_u64(&engine.population())?))
            })
        }
        Task::Lifespan(workload, generations) => {
            let pattern = workload.pattern(inputs.peers)?;
            Measurement::take(|| {
                let (time, fate) = timed(|| Ok(kvant::lifespan(&pattern)?))?;
                ensure!(
                    fate.generation() == generations,
                    "expected a lifespan of {generations}, found {fate:?}"
                );
                Ok((time, to_u64(&fate.population())?))
            })
        }
        Task::Read(workload, format) => {
            let file = inputs.pattern_file(workload, format)?;
            Measurement::take(|| {
                let (time, pattern) = timed(|| Ok(kvant::io::read(&file)?))?;
                Ok((time, to_u64(&pattern.population())?))
            })
        }
        Task::Load(workload, format) => {
            let file = inputs.pattern_file(workload, format)?;
            Measurement::take(|| {
                let (time, engine) =
                    timed(|| load_engine(setup, &kvant::io::read(&file)?, Options::new()))?;
                Ok((time, to_u64(&engine.population())?))
            })
        }
        Task::Write(workload, format) => {
            let pattern = kvant::io::read(inputs.pattern_file(workload, Format::Macrocell)?)?;
            Measurement::take(|| {
                // Not `io::write`, which calls fsync; no peer does.
                let file = inputs.output_path(format)?;
                let (time, ()) =
                    timed(|| Ok(kvant::io::write_to(File::create(&file)?, &pattern, format)?))?;
                Ok((time, to_u64(&kvant::io::read(file)?.population())?))
            })
        }
        Task::Identify(names) => Measurement::take(|| {
            let objects = load_builtins(names)?;
            let period = |object| {
                kvant::identify(object)?
                    .period()
                    .context("the object has no period")
            };
            timed(|| objects.iter().map(period).sum())
        }),
        Task::Soups(count) => {
            let analyzer = Analyzer::new().with_options(options(setup)?);
            Measurement::take(|| timed(|| Ok(analyzer.search(&soups(), 0..count)?.count())))
        }
        Task::Render(workload, view) => measure_render(
            &*load_engine(setup, &workload.pattern(inputs.peers)?, Options::new())?,
            view,
        ),
        Task::Operate(workload, operation) => {
            let pattern = workload.pattern(inputs.peers)?;
            operations::measure(operation, &pattern, || {
                load_engine(setup, &pattern, Options::new())
            })
        }
        Task::Puzzle(job) => crate::puzzles::measure(job),
        Task::Gates => Measurement::take(|| timed(|| Ok(crate::gate_limit::run_gates()))),
        Task::ManyRules(family, count) => measure_many_rules(family, count, options(setup)?),
        Task::Fill(side) => Measurement::take(|| {
            let mut grid = Grid::torus(side, side)?;
            grid.randomize(0.5, 1)?;
            let (time, ()) = timed(|| Ok(grid.step(32u64)?))?;
            Ok((time, to_u64(&grid.population())?))
        }),
    }
}

fn options(setup: Setup) -> Result<Options> {
    Ok(match setup.variant {
        Some(Variant::Avx2) => Options::new().with_simd("avx2".parse()?),
        Some(Variant::Portable) => Options::new().with_compilation(Compilation::Disabled),
        _ => Options::new(),
    })
}

fn measure_step(setup: Setup, pattern: &Pattern, generations: u64) -> Result<Measurement> {
    let mut options = options(setup)?;
    let (mut call_count, mut step_size) = (1, generations);
    match setup.variant {
        None | Some(Variant::Avx2 | Variant::Portable) => {}
        Some(Variant::SingleSteps) => (call_count, step_size) = (generations, 1),
        Some(Variant::HalfCap) => {
            let mut uncapped = HashLife::new(pattern)?;
            uncapped.step(generations)?;
            options = options.with_memory_cap(MemoryCap::from_bytes(uncapped.memory_bytes() / 2));
        }
    }
    Measurement::take(|| {
        let mut engine = load_engine(setup, pattern, options)?;
        // The body of `Engine::step`, which a trait object lacks.
        let step = |_| engine.advance(&step_size.into(), &Budget::new());
        let (time, ()) = timed(|| Ok((0..call_count).try_for_each(step)?))?;
        Ok((time, to_u64(&engine.population())?))
    })
}

fn measure_many_rules(family: Family, count: u64, options: Options) -> Result<Measurement> {
    let mut random = RandomCells::new(0.5, 1)?;
    let generate_rule = |_| -> Result<Rule> {
        let mut counts = |first: u8| -> String {
            let terms = (first..=8).map(|count| (count, random.next_word() % 4));
            let terms = terms.filter(|&(_, choice)| choice >= 2);
            terms
                .map(|(count, choice)| match (family, count, choice) {
                    (Family::Isotropic, 2..=6, 3) => format!(
                        "{count}{}",
                        ["aek", "-cn", "in", "-aik", "ce"][usize::from(count) - 2]
                    ),
                    _ => count.to_string(),
                })
                .collect()
        };
        Ok(format!("B{}/S{}:T256,256", counts(1), counts(0)).parse()?)
    };
    let rules = (0..count).map(generate_rule).collect::<Result<Vec<_>>>()?;
    let run_rule = |rule: &Rule| {
        let mut grid = Grid::empty(rule.clone(), options)?;
        grid.randomize(0.5, 1)?;
        grid.step(500)?;
        to_u64(&grid.population())
    };
    Measurement::take(|| timed(|| rules.iter().map(run_rule).sum()))
}

fn measure_render(engine: &dyn Engine, view: View) -> Result<Measurement> {
    let (width, height) = FRAME_SIZE;
    let whole = Viewport::fit(engine.bounds(), width, height);
    let viewport = match view {
        View::Whole => whole,
        View::CellPerPixel => whole.with_zoom(Zoom::pixels_per_cell(1)?),
    };
    let mut pixels = vec![0u32; (width * height) as usize];
    let population = to_u64(&engine.population())?;
    Measurement::take(|| {
        let (time, ()) = timed(|| Ok(engine.render(&viewport, black_box(&mut pixels[..]))?))?;
        Ok((time, population))
    })
}

fn load_engine(setup: Setup, pattern: &Pattern, options: Options) -> Result<Box<dyn Engine>> {
    Ok(match setup.engine {
        None => Box::new(Universe::with_options(pattern, options)?),
        Some(EngineKind::Grid) => Box::new(Grid::with_options(pattern, options)?),
        Some(EngineKind::Plane) => Box::new(Plane::with_options(pattern, options)?),
        Some(EngineKind::HashLife) => Box::new(HashLife::with_options(pattern, options)?),
        Some(EngineKind::StreamLife) => {
            Box::new(kvant::StreamLife::with_options(pattern, options)?)
        }
        Some(engine) => bail!("unknown engine {engine}"),
    })
}

fn to_u64(count: &Count) -> Result<u64> {
    count
        .to_u64()
        .with_context(|| format!("the population {count} overflows u64"))
}
