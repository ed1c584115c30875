//! Many threads on one store.

use crate::stream_life::create_opposed_streams;
use crate::{create_options, create_soup, run_on_plane};
use kvant_core::random::mix;
use kvant_core::{Budget, Cancel, Engine, Pattern, Stop};
use kvant_hashlife::{HashLife, StreamLife};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::time::Duration;

fn create_pool(thread_count: usize) -> ThreadPool {
    ThreadPoolBuilder::new()
        .num_threads(thread_count)
        .build()
        .unwrap()
}

#[test]
fn the_engines_are_send_and_sync() {
    fn assert_send_and_sync<T: Send + Sync>() {}
    assert_send_and_sync::<(HashLife, StreamLife)>();
}

#[test]
fn the_cells_do_not_depend_on_the_thread_count() {
    let start = create_soup(1000);
    let expected = run_on_plane(&start, &100.into());
    for thread_count in [1, 3] {
        let mut life = HashLife::new(&start).unwrap();
        create_pool(thread_count)
            .install(|| life.step(100))
            .unwrap();
        assert_eq!(life.to_pattern(), expected);
    }
}

#[test]
fn advance_with_effort_does_not_depend_on_the_thread_count() {
    let [one, many] = [1, 4].map(|thread_count| {
        let mut life = HashLife::new(&create_soup(700)).unwrap();
        let advance = || life.advance_with_effort(&(1 << 20).into(), &Budget::new(), 30_000);
        (
            create_pool(thread_count).install(advance).unwrap(),
            life.generation(),
        )
    });
    assert_eq!(one, many);
}

#[test]
fn engines_that_share_a_pool_do_not_deadlock() {
    let start = create_soup(600);
    let expected = run_on_plane(&start, &128.into());
    create_pool(3).install(|| {
        (0..6).into_par_iter().for_each(|_| {
            let mut life = HashLife::new(&start).unwrap();
            life.step(128).unwrap();
            assert_eq!(life.to_pattern(), expected);
        });
    });
}

/// Advances `life` by `generations`, cancelling it at random times, and checks each state that it stops in.
fn run_with_random_cancels(life: &mut dyn Engine, start: &Pattern, generations: u64, seed: u64) {
    let (pool, mut expected) = (create_pool(4 + mix(seed) as usize % 29), start.clone());
    for round in 0.. {
        let cancel = Cancel::new();
        let budget = Budget::new().with_cancel(&cancel);
        let remaining = generations - life.generation().to_u64().unwrap();
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| {
                // The delays grow, so that the run ends on a loaded machine too.
                std::thread::sleep(Duration::from_micros(
                    mix(seed + round) % (2000 * (round + 1)),
                ));
                cancel.cancel();
            });
            pool.install(|| life.advance(&remaining.into(), &budget))
        });
        expected = run_on_plane(&expected, &life.generation());
        assert_eq!(life.to_pattern(), expected, "seed {seed}");
        match outcome {
            Ok(()) => return assert_eq!(life.generation(), generations),
            Err(error) => assert_eq!(error, Stop::Cancelled.at(life.generation())),
        }
    }
}

/// Runs with more threads than cores, a memory cap that forces collections, and random cancels.
fn run_soak(seed: u64) {
    let rule = ["B3/S23", "B36/S23", "B0123478/S01234678", "23/3/3"][seed as usize / 2 % 4];
    let soup = create_soup(500 + mix(seed) % 300).with_rule(rule.parse().unwrap());
    let generations = 600 + mix(seed) % 600;
    let kibibytes = (2048 + mix(seed + 1) % 2048) * soup.rule().planes() as u64;
    if seed.is_multiple_of(2) {
        let mut life = HashLife::with_options(&soup, create_options(kibibytes)).unwrap();
        run_with_random_cancels(&mut life, &soup, generations, seed);
        assert!(life.memory_bytes() <= kibibytes << 10);
    } else {
        let start = &create_soup(500) | &create_opposed_streams(true, 100, 20).translated(2000, 0);
        let mut life = StreamLife::with_options(&start, create_options(kibibytes)).unwrap();
        run_with_random_cancels(&mut life, &start, generations, seed);
        assert!(life.memory_bytes() <= kibibytes << 10);
    }
}

#[test]
fn an_oversubscribed_run_survives_collections_and_cancels() {
    [0, 1, 4, 6].into_iter().for_each(run_soak);
}

#[test]
#[ignore = "takes about a minute"]
fn a_long_oversubscribed_soak() {
    (8..80).for_each(run_soak);
}
