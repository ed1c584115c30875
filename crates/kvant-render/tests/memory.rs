//! Peak allocation of plots and PNG output. The allocator is global, so this binary has one test.

use kvant_core::{Budget, Pattern, Rect, Reference};
use kvant_render::{Figure, Plot, Schedule, Viewport};
use peak_alloc::PeakAlloc;
use std::io;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const MIB: usize = 1 << 20;

fn measure_peak_bytes(task: impl FnOnce()) -> usize {
    ALLOCATOR.reset_peak_usage();
    let baseline = ALLOCATOR.current_usage();
    task();
    ALLOCATOR.peak_usage() - baseline
}

#[test]
fn memory_does_not_grow_with_the_samples_or_the_encoded_file() {
    let (mut engine, budget) = (Reference::default(), Budget::new());
    let schedule = Schedule::every(1, 300_000).unwrap();
    let csv_bytes = measure_peak_bytes(|| {
        let result = Plot::stream_csv(&mut engine, &schedule, &budget, io::sink());
        result.unwrap().unwrap();
    });
    assert!(csv_bytes < MIB, "{csv_bytes}");
    let svg_bytes = measure_peak_bytes(|| {
        let mut plot = Plot::new();
        plot.record_extremes(&mut engine, &schedule, &budget)
            .unwrap();
        plot.write_svg(io::sink(), "").unwrap();
    });
    assert!(svg_bytes < 4 * MIB, "{svg_bytes}");

    let soup = Pattern::random(Rect::new(0, 0, 4096, 4096), 0.5, 1).unwrap();
    let viewport = Viewport::frame(soup.bounds(), 2048, 2048);
    let png_bytes = measure_peak_bytes(|| {
        let image = Figure::default().draw(&soup, &viewport).unwrap();
        image.write_png(io::sink()).unwrap();
    });
    assert!(png_bytes < 2048 * 2048 + MIB, "{png_bytes}");
}
