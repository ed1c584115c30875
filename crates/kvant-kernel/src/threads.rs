//! Parallel loops with the `rayon` feature, and serial ones without it.

/// The threads in the caller's pool. This call starts the global pool, so make it only for large jobs.
pub fn thread_count() -> usize {
    cfg_select! {
        feature = "rayon" => rayon::current_num_threads(),
        _ => 1,
    }
}

/// Calls `work` on each item with its index, on the caller's pool if `is_parallel`.
#[inline]
#[cfg_attr(
    not(feature = "rayon"),
    allow(unused_variables, reason = "there is one thread")
)]
pub fn for_each<T: Send>(
    items: &mut [T],
    is_parallel: bool,
    work: impl Fn(usize, &mut T) + Send + Sync,
) {
    #[cfg(feature = "rayon")]
    if is_parallel {
        use rayon::prelude::*;
        return items
            .par_iter_mut()
            .with_max_len(1)
            .enumerate()
            .for_each(|(index, item)| work(index, item));
    }
    items
        .iter_mut()
        .enumerate()
        .for_each(|(index, item)| work(index, item));
}

/// Runs `work`, on one of the pool's threads if `is_parallel`. Each [`for_each`] inside it then
/// finds the other threads spinning, which saves more than ten microseconds a call.
#[inline]
#[cfg_attr(
    not(feature = "rayon"),
    allow(unused_variables, reason = "there is one thread")
)]
pub fn enter_pool<R: Send>(is_parallel: bool, work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "rayon")]
    if is_parallel {
        return rayon::scope(|_| work());
    }
    work()
}
