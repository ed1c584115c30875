//! Reading and writing stay within their memory limit, as measured by the allocator.

use kvant_core::{MemoryCap, Pattern, Rect};
use kvant_io::{Format, Limits, Reader, Writer};
use peak_alloc::PeakAlloc;
use std::io;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The allowance for buffers and for the macrocell writer's minimum tables.
const CONSTANT_BYTES: usize = 3 << 20;

fn measure_peak_bytes(task: impl FnOnce()) -> usize {
    ALLOCATOR.reset_peak_usage();
    let baseline = ALLOCATOR.current_usage();
    task();
    ALLOCATOR.peak_usage() - baseline
}

// The allocator is global, so this file has only one test.
#[test]
fn macrocell_files_are_written_and_read_within_the_limit() {
    let soup = Pattern::random(Rect::new(0, 0, 8000, 8000), 0.5, 1).unwrap();
    let memory = MemoryCap::from_mib(12);
    let writer = Writer::new(Format::Macrocell).with_memory_cap(memory);
    let peak_bytes = measure_peak_bytes(|| writer.write_to(io::sink(), &soup).unwrap());
    let max_bytes = memory.bytes() as usize + CONSTANT_BYTES;
    assert!(
        soup.memory_bytes() + peak_bytes <= max_bytes,
        "{peak_bytes}"
    );

    let mut file = Vec::new();
    writer.write_to(&mut file, &soup).unwrap();
    assert_eq!(kvant_io::parse(&file).unwrap(), soup);
    let reader = Reader::new().with_limits(Limits {
        memory,
        ..Limits::default()
    });
    let peak_bytes = measure_peak_bytes(|| assert!(reader.parse(&file).is_err()));
    // This allocator counts both the old and the new block while a vector grows.
    assert!(peak_bytes <= 2 * max_bytes, "{peak_bytes}");
}
