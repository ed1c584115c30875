//! Times the GPU engine beside the device's gate limit, and prints a Markdown table:
//! `cargo run --release -p kvant-gpu --example benchmark [MAX_SIDE]`

mod gate_limit;

use kvant_core::{Budget, Count, Engine, Pattern};
use kvant_gpu::{GpuDevice, GpuGrid};
use kvant_life::Options;
use std::error::Error;
use std::time::{Duration, Instant};

/// Each figure is the best of this many runs.
const ROUND_COUNT: u32 = 3;

/// The generations are doubled until a run takes this long.
const MIN_SECONDS: f64 = 0.25;

/// The timeout of the run whose delay in stopping is measured.
const TIMEOUT: Duration = Duration::from_millis(200);

/// Each workload's name, its rule up to the board's size, and the board's side.
const WORKLOADS: [(&str, &str, u64); 12] = [
    ("Life", "B3/S23:T", 65_536),
    ("Life", "B3/S23:T", 16_384),
    ("Life", "B3/S23:T", 4096),
    ("Life", "B3/S23:T", 1024),
    ("Life", "B3/S23:T", 65_521),
    ("Life, walls", "B3/S23:P", 65_536),
    ("HighLife", "B36/S23:T", 65_536),
    ("Day & Night", "B3678/S34678:T", 65_536),
    ("tlife", "B3/S2-i34q:T", 65_536),
    (
        "Intricate isotropic",
        "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e:T",
        65_536,
    ),
    ("Brian's Brain", "/2/3:T", 32_768),
    ("Star Wars", "345/2/4:T", 32_768),
];

fn main() -> Result<(), Box<dyn Error>> {
    let max_side = std::env::args()
        .nth(1)
        .map_or(Ok(u64::MAX), |text| text.parse())?;
    let start = Instant::now();
    let device = GpuDevice::open()?;
    let open_seconds = start.elapsed().as_secs_f64();
    let limit = gate_limit::measure(device.name())?;
    println!(
        "{} opens in {open_seconds:.2} s. Its gate limit for Life is {:.3} T cell updates/s.\n",
        device.name(),
        limit / 1e12
    );
    println!(
        "| Rule | Board | T cell updates/s | Share of Life's gate limit | Set-up | Delay in stopping |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, rule, side) in WORKLOADS {
        let side = side.min(max_side);
        let empty = Pattern::new().with_rule(format!("{rule}{side},{side}").parse()?);
        let start = Instant::now();
        let mut grid = GpuGrid::with_device(&device, &empty, Options::new(), &Budget::new())?;
        let setup_seconds = start.elapsed().as_secs_f64();
        let rate = (side * side) as f64 / measure_generation_seconds(&mut grid)?;
        println!(
            "| {name} | {side}² | {:.3} | {:.0}% | {setup_seconds:.2} s | {} ms |",
            rate / 1e12,
            100.0 * rate / limit,
            measure_stop_delay(&mut grid)?.as_millis()
        );
    }
    Ok(())
}

/// The time by which a run overshoots its timeout.
fn measure_stop_delay(grid: &mut GpuGrid) -> Result<Duration, Box<dyn Error>> {
    let start = Instant::now();
    match grid.advance(&Count::from(u64::MAX), &Budget::new().with_timeout(TIMEOUT)) {
        Err(kvant_core::Error::Stopped { .. }) => Ok(start.elapsed().saturating_sub(TIMEOUT)),
        result => Err(format!("expected a timeout, found {result:?}").into()),
    }
}

fn measure_generation_seconds(grid: &mut GpuGrid) -> kvant_core::Result<f64> {
    let (mut generation_count, mut best, mut round_count) = (125u64, f64::INFINITY, 0);
    while round_count < ROUND_COUNT {
        grid.randomize(0.5, 1)?;
        let start = Instant::now();
        grid.step(generation_count)?;
        let seconds = start.elapsed().as_secs_f64();
        if seconds < MIN_SECONDS && round_count == 0 {
            generation_count *= 2;
        } else {
            (best, round_count) = (best.min(seconds / generation_count as f64), round_count + 1);
        }
    }
    Ok(best)
}
