//! Benchmarks of kvant alone, for evaluating a change: `cargo bench -p kvant-benches --bench life`.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use kvant::io::{self, Format};
use kvant::prelude::*;
use kvant::{HashLife, Options, SimdLevel, Universe};
use std::hint::black_box;
use std::time::Duration;

fn soup(side: u64, rule: &str) -> Pattern {
    let corner = -(side as i64 / 2);
    let cells = Pattern::random(Rect::new(corner, corner, side, side), 0.5, 1).unwrap();
    cells.with_rule(rule.parse().unwrap())
}

fn torus(side: u64, rule: &str) -> Pattern {
    soup(side, &format!("{rule}:T{side},{side}"))
}

fn load_builtin(name: &str) -> Pattern {
    kvant::patterns::get(name).unwrap()
}

/// Times `generations` on a new engine, without building or dropping it.
fn bench_steps<E: Engine>(
    bencher: &mut criterion::Bencher,
    generations: u64,
    load: impl Fn() -> kvant::Result<E>,
) {
    let step = |engine: &mut E| engine.step(generations).unwrap();
    bencher.iter_batched_ref(|| load().unwrap(), step, BatchSize::PerIteration);
}

fn grid(c: &mut Criterion) {
    const GENERATIONS: u64 = 100;
    let mut group = c.benchmark_group("grid");
    let mut case = |name: String, side: u64, rule, options| {
        let pattern = torus(side, rule);
        group.throughput(Throughput::Elements(side * side * GENERATIONS));
        group.bench_function(name, |b| {
            bench_steps(b, GENERATIONS, || Grid::with_options(&pattern, options))
        });
    };
    for side in [64, 1000, 1024, 4096] {
        case(format!("side/{side}"), side, "Life", Options::new());
    }
    for level in SimdLevel::available() {
        case(
            format!("simd/{level}"),
            1024,
            "Life",
            Options::new().with_simd(level),
        );
    }
    for (family, rule) in [
        ("totalistic", "B3678/S34678"),
        ("generations", "345/2/4"),
        ("isotropic", "B3/S2-i34q"),
    ] {
        case(format!("rule/{family}"), 1024, rule, Options::new());
    }
}

fn unbounded(c: &mut Criterion) {
    for (name, pattern, generations) in [
        ("r-pentomino", load_builtin("r-pentomino"), 1103),
        ("acorn", load_builtin("acorn"), 5206),
        ("gosper-gun", load_builtin("gosper-gun"), 10_000),
        ("soup", soup(512, "Life"), 1000),
    ] {
        let mut group = c.benchmark_group(name);
        group.bench_function("plane", |b| {
            bench_steps(b, generations, || Plane::new(&pattern))
        });
        group.bench_function("hashlife", |b| {
            bench_steps(b, generations, || HashLife::new(&pattern))
        });
        group.bench_function("universe", |b| {
            bench_steps(b, generations, || Universe::new(&pattern))
        });
    }
}

fn start_up(c: &mut Criterion) {
    let mut group = c.benchmark_group("start-up");
    let empty = Pattern::new();
    group.bench_function("hashlife", |b| b.iter(|| HashLife::new(&empty).unwrap()));
    group.bench_function("universe", |b| b.iter(|| Universe::new(&empty).unwrap()));
    group.bench_function("isotropic-rule", |b| {
        b.iter(|| Grid::new(&torus(8, black_box("B3/S2-i34q"))).unwrap())
    });
}

fn files(c: &mut Criterion) {
    for (name, pattern) in [
        ("gosper-gun", load_builtin("gosper-gun")),
        ("soup", soup(1024, "Life")),
    ] {
        for format in [Format::Rle, Format::Macrocell, Format::Plaintext] {
            let text = io::to_string(&pattern, format).unwrap();
            let mut group = c.benchmark_group(format!("{}/{name}", format.extension()));
            group.throughput(Throughput::Bytes(text.len() as u64));
            group.bench_function("read", |b| b.iter(|| io::parse(&text).unwrap()));
            group.bench_function("write", |b| {
                b.iter(|| io::to_string(&pattern, format).unwrap())
            });
        }
    }
}

fn analysis(c: &mut Criterion) {
    for name in ["r-pentomino", "acorn"] {
        let pattern = load_builtin(name);
        c.bench_function(&format!("lifespan/{name}"), |b| {
            b.iter(|| kvant::lifespan(&pattern).unwrap())
        });
    }
    for name in ["block", "glider", "pentadecathlon"] {
        let pattern = load_builtin(name);
        c.bench_function(&format!("identify/{name}"), |b| {
            b.iter(|| kvant::identify(&pattern).unwrap())
        });
    }
}

fn render(c: &mut Criterion) {
    for side in [1024, 8192] {
        let grid = Grid::new(&torus(side, "Life")).unwrap();
        let viewport = Viewport::fit(grid.bounds(), 1920, 1080);
        let mut pixels = vec![0u32; 1920 * 1080];
        c.bench_function(&format!("render/{side}"), |b| {
            b.iter(|| grid.render(&viewport, black_box(&mut pixels)).unwrap())
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = grid, unbounded, start_up, files, analysis, render
}
criterion_main!(benches);
