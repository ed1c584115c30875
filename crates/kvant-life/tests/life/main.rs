//! The engines, tested against the naive reference on every instruction set.

mod escaped_ships;
#[cfg(not(target_family = "wasm"))]
mod golly;
mod grid;
mod plane;
mod script;

/// Runs `work` on a pool of its own, if threads are built in.
fn run_on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "rayon")]
    return rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .build()
        .unwrap()
        .install(work);
    #[cfg(not(feature = "rayon"))]
    {
        assert!(count > 0);
        work()
    }
}
