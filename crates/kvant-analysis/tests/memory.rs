//! The peak heap usage of an analysis, measured by a counting allocator. There is one test, since
//! tests in parallel would share the counter.

use kvant_analysis::{AnalysisError, Analyzer};
use kvant_core::{Error, MemoryCap, Pattern, Rect};
use kvant_life::Options;
use peak_alloc::PeakAlloc;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The allowance for allocations that do not grow with the pattern, such as compiled circuits.
const CONSTANT_BYTES: u64 = 1 << 20;

/// Blocks at intervals of 4 cells, on a square of side `2^level`.
fn build_blocks(level: u32) -> Pattern {
    (2..level).fold(kvant_io::parse("2o$2o!").unwrap(), |blocks, level| {
        let row = &blocks | &blocks.translated(1i64 << level, 0);
        &row | &row.translated(0, 1i64 << level)
    })
}

fn build_soup(rule: &str, side: u64) -> Pattern {
    let corner = -(side as i64) / 2;
    let soup = Pattern::random(Rect::new(corner, corner, side, side), 0.4, 1).unwrap();
    soup.with_rule(rule.parse().unwrap())
}

#[test]
fn the_peak_stays_within_the_cap() {
    let distant_blocks = kvant_io::parse("2o1000000000000b2o$2o1000000000000b2o!").unwrap();
    let glider = kvant_patterns::get("glider").unwrap();
    let cases = [
        ("distant blocks", distant_blocks, 100, 4),
        ("dense blocks", build_blocks(16), 100, 8),
        ("blocks that can just be listed", build_blocks(9), 100, 34),
        ("soup", build_soup("B3/S23", 400), 200, 16),
        ("still life", build_soup("B/S012345678", 250), 100, 16),
        ("explosion", build_soup("B2/S", 20), 1500, 2),
        ("gun", kvant_patterns::get("gosper-gun").unwrap(), 9000, 4),
        ("torus", build_soup("B3/S23:T4000,4000", 4000), 40, 8),
        ("torus", build_soup("B3/S23:T4000,4000", 4000), 40, 24),
        ("cyclic torus", build_soup("B/S4:T4000,4000", 4000), 40, 24),
        (
            "large torus",
            glider.with_rule("B3/S23:T20000,20000".parse().unwrap()),
            40,
            16,
        ),
    ];
    for (name, pattern, limit, mebibytes) in cases {
        let cap = MemoryCap::from_mib(mebibytes);
        let analyzer =
            (Analyzer::new().with_limit(limit)).with_options(Options::new().with_memory_cap(cap));
        let baseline = ALLOCATOR.current_usage() - pattern.memory_bytes();
        ALLOCATOR.reset_peak_usage();
        let statistics = (analyzer.identify(&pattern))
            .and_then(|identity| analyzer.compute_statistics(&pattern, &identity));
        for error in [analyzer.lifespan(&pattern).err(), statistics.err()]
            .into_iter()
            .flatten()
        {
            let AnalysisError::Engine(Error::Memory { .. } | Error::Stopped { .. }) = error else {
                panic!("{name}: {error}");
            };
        }
        let peak = (ALLOCATOR.peak_usage() - baseline) as u64;
        println!("{name}: {peak} bytes of {cap}");
        assert!(
            peak <= cap.bytes() + CONSTANT_BYTES,
            "{name}: {peak} bytes of {cap}"
        );
    }
}
