//! The synchronization primitives of the store and the workers. With `--cfg shuttle` they are replaced
//! by shuttle's, whose scheduler explores the interleavings.

#[cfg(shuttle)]
use shuttle as backend;
#[cfg(not(shuttle))]
use std as backend;

pub(crate) use backend::sync::Mutex;
pub(crate) use backend::sync::atomic::{
    AtomicBool, AtomicIsize, AtomicU8, AtomicU32, AtomicU64, AtomicUsize,
};

/// Keeps a value that several threads write in cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct CachePadded<T>(pub(crate) T);

/// Waits for another thread: it spins at first, and then yields in case that thread needs this core.
#[derive(Default)]
pub(crate) struct Backoff {
    wait_count: u32,
}

impl Backoff {
    const MAX_SPIN_COUNT: u32 = if cfg!(shuttle) { 0 } else { 64 };

    #[cold]
    pub(crate) fn wait(&mut self) {
        self.wait_count = self.wait_count.saturating_add(1);
        if self.wait_count > Self::MAX_SPIN_COUNT {
            backend::thread::yield_now();
        } else {
            (0..4).for_each(|_| std::hint::spin_loop());
        }
    }
}
