//! Models of the concurrent code, under shuttle's scheduler. They run the real store and workers:
//!
//! ```text
//! RUSTFLAGS="--cfg shuttle" cargo test -p kvant-hashlife --lib --target-dir target/shuttle
//! ```

use crate::store::{EntryCounts, Node, Store};
use crate::{HashLife, MemoizingEngine, StreamLife};
use kvant_core::{Budget, Engine, MemoryCap, Pattern, Rect};
use kvant_kernel::Options;
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, MaxSteps, Runner, thread};
use std::collections::HashSet;

/// Runs `model` under `count` uniformly random schedules, and as many that delay a few threads for long.
fn check_schedules(count: usize, model: impl Fn() + Clone + Send + Sync + 'static) {
    let mut config = Config::new();
    (config.stack_size, config.max_steps) = (1 << 22, MaxSteps::FailAfter(20_000_000));
    Runner::new(RandomScheduler::new_from_seed(1, count), config.clone()).run(model.clone());
    Runner::new(PctScheduler::new_from_seed(1, 8, count), config).run(model);
}

#[test]
fn exactly_one_thread_claims_a_result_and_the_result_is_never_lost() {
    shuttle::check_dfs(
        || {
            let mut store = Store::new(1, MemoryCap::default(), false);
            store
                .reserve(EntryCounts::new(1, 0), &mut [], &Budget::new())
                .unwrap();
            let id = store.writer().intern_node([1, 0, 0, 0]);
            let node: &Node = store.node(id);
            let claim_and_compute = || {
                let is_claimed = node.claim_shared();
                assert!(matches!(node.result(), None | Some(7)));
                if is_claimed {
                    node.set_result(7);
                }
                usize::from(is_claimed)
            };
            let claim_count = thread::scope(|scope| {
                let other = scope.spawn(claim_and_compute);
                claim_and_compute() + other.join().unwrap()
            });
            assert_eq!((claim_count, node.result()), (1, Some(7)));
        },
        None,
    );
}

#[test]
fn concurrent_insertions_store_each_entry_once() {
    // Enough to fill buckets of the smallest index, so that insertions also probe further ones.
    const KEY_COUNT: u32 = 26;
    check_schedules(300, || {
        let mut store = Store::new(2, MemoryCap::default(), false);
        store
            .reserve(EntryCounts::new(30, 30), &mut [], &Budget::new())
            .unwrap();
        let ids: Vec<Vec<_>> = thread::scope(|scope| {
            let threads: Vec<_> = (store.shared_writers(3, 1))
                .map(|mut writer| {
                    let intern = move |value| {
                        (
                            writer.intern_node([value; 4]),
                            writer.intern_leaf(&[value.into(), 1]),
                        )
                    };
                    scope.spawn(move || (1..=KEY_COUNT).map(intern).collect())
                })
                .collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap())
                .collect()
        });
        assert!(ids.iter().all(|thread_ids| *thread_ids == ids[0]));
        assert_eq!(
            ids[0].iter().collect::<HashSet<_>>().len(),
            KEY_COUNT as usize
        );
        for (value, &(node, leaf)) in (1..).zip(&ids[0]) {
            assert_eq!(store.children(node), [value; 4]);
            assert_eq!(store.read_leaf(leaf, &mut [0; 2]), [value.into(), 1]);
        }
    });
}

/// Three workers claim, park, steal and grow the store. A lost job would exceed the step limit.
fn check_workers<E: MemoizingEngine + 'static>(
    create: fn(&Pattern, Options) -> kvant_core::Result<E>,
) {
    const GENERATIONS: u64 = 64;
    let start = Pattern::random(Rect::new(0, 0, 150, 40), 0.4, 1).unwrap();
    // Shuttle's atomics are large. This cap allows batches of a few jobs for each worker.
    let memory_cap = MemoryCap::from_bytes(size_of::<crate::sync::AtomicU64>() as u64 * (1 << 17));
    let mut plane = kvant_life::Plane::new(&start).unwrap();
    plane.step(GENERATIONS).unwrap();
    let (expected, first_result_count) = (
        plane.to_pattern(),
        std::sync::Arc::new(std::sync::OnceLock::new()),
    );
    check_schedules(20, move || {
        let mut life = create(&start, Options::new().with_memory_cap(memory_cap)).unwrap();
        let result_count = life
            .advance_with_work_limit(&GENERATIONS.into(), &Budget::new(), u64::MAX)
            .unwrap();
        assert_eq!(life.to_pattern(), expected);
        // A job that two workers both ran would be counted twice.
        assert_eq!(
            result_count,
            *first_result_count.get_or_init(|| result_count)
        );
    });
}

#[test]
fn hashlife_workers_run_each_job_once_and_terminate() {
    check_workers(HashLife::with_options);
}

#[test]
fn streamlife_workers_run_each_job_once_and_terminate() {
    check_workers(StreamLife::with_options);
}
