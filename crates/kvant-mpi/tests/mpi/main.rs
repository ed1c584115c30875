//! Tests on 1, 2 and 5 local ranks. Each test starts this executable again under `mpirun`.

use kvant_analysis::{Analyzer, Soups};
use kvant_core::{Budget, Cancel, Engine, MemoryCap, Pattern, Rule, Stop};
use kvant_life::{Grid, Options};
use kvant_mpi::rsmpi::topology::SimpleCommunicator;
use kvant_mpi::rsmpi::traits::*;
use kvant_mpi::rsmpi::{Threading, initialize_with_threading};
use kvant_mpi::{DistributedGrid, MpiError, search_soups};
use std::process::Command;

/// Runs `body` on every rank of jobs of several sizes.
fn run_on_ranks(body: impl Fn(&SimpleCommunicator)) {
    if std::env::var_os("OMPI_COMM_WORLD_SIZE").is_some() {
        // A failed assertion must end the job. Unwinding would wait for the other ranks.
        std::panic::set_hook(Box::new(|panic| {
            eprintln!("{panic}");
            std::process::abort();
        }));
        let (universe, _) = initialize_with_threading(Threading::Funneled).unwrap();
        return body(&universe.world());
    }
    let test_name = std::thread::current().name().unwrap().to_owned();
    for rank_count in ["1", "2", "5"] {
        let output = Command::new("mpirun")
            .args([
                "--allow-run-as-root",
                "--oversubscribe",
                "--timeout",
                "300",
                "-n",
                rank_count,
            ])
            .args([
                "--mca",
                "btl",
                "self,vader",
                "--mca",
                "mpi_yield_when_idle",
                "1",
            ])
            .arg(std::env::current_exe().unwrap())
            .args([&test_name, "--exact", "--nocapture"])
            .output()
            .unwrap();
        let (stdout, stderr) = (
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr),
        );
        assert!(
            output.status.success() && stdout.contains("1 passed"),
            "{rank_count} ranks: {stdout}{stderr}"
        );
    }
}

fn build_empty(rule: &str) -> Pattern {
    Pattern::new().with_rule(rule.parse::<Rule>().unwrap())
}

/// A budget that has been cancelled on the last rank only.
fn cancel_last_rank(world: &SimpleCommunicator) -> Budget {
    let cancel = Cancel::new();
    if world.rank() == world.size() - 1 {
        cancel.cancel();
    }
    Budget::new().with_cancel(&cancel)
}

#[track_caller]
fn assert_same_board(distributed: &DistributedGrid, expected: &Grid) {
    let rule = expected.rule();
    assert_eq!(distributed.population(), expected.population(), "{rule}");
    assert_eq!(distributed.bounds(), expected.bounds(), "{rule}");
    assert_eq!(
        distributed.state_counts(),
        expected.to_pattern().state_counts(),
        "{rule}"
    );
    let band = distributed
        .band_area()
        .map_or_default(|area| expected.region(&area.into()));
    assert!(distributed.band_pattern().same_cells(&band), "{rule}");
    if let Some(gathered) = distributed.gather(MemoryCap::default()).unwrap() {
        assert!(gathered == expected.to_pattern(), "{rule}");
    }
}

#[test]
fn cells_equal_those_of_one_grid() {
    run_on_ranks(|world| {
        for rule in [
            "B3/S23",
            "B3/S2-i34q",
            "B2/S34H",
            "B017/S01",
            "B0123478/S34678",
            "B2/S345/C6",
        ] {
            for board in ["T70,53", "P131,23", "T9,7", "P5,1", "T3,700"] {
                let empty = build_empty(&format!("{rule}:{board}"));
                let mut expected = Grid::new(&empty).unwrap();
                let mut distributed = DistributedGrid::new(world, &empty, Options::new()).unwrap();
                expected.randomize(0.37, 5).unwrap();
                distributed.randomize(0.37, 5).unwrap();
                for generations in [1u64, 70] {
                    expected.step(generations).unwrap();
                    distributed
                        .advance(&generations.into(), &Budget::new())
                        .unwrap();
                    assert_same_board(&distributed, &expected);
                }
                // Each rank reloads only its own band, at an odd generation.
                let mut reloaded =
                    DistributedGrid::new(world, &distributed.band_pattern(), Options::new())
                        .unwrap();
                expected.step(9).unwrap();
                reloaded.advance(&9.into(), &Budget::new()).unwrap();
                assert_same_board(&reloaded, &expected);
            }
        }
    });
}

#[test]
fn stop_on_one_rank_leaves_all_at_one_generation() {
    run_on_ranks(|world| {
        let mut expected = Grid::torus(64, 101).unwrap();
        expected.randomize(0.5, 1).unwrap();
        let mut distributed =
            DistributedGrid::new(world, &expected.to_pattern(), Options::new()).unwrap();
        let result = distributed.advance(&1_000_000.into(), &cancel_last_rank(world));
        assert_eq!(result, Err(MpiError::Stopped(Stop::Cancelled)));
        expected.step(distributed.generation()).unwrap();
        assert_same_board(&distributed, &expected);
    });
}

#[test]
fn error_on_one_rank_reaches_all() {
    run_on_ranks(|world| {
        let last_rank = world.size() - 1;
        let cap = if world.rank() == last_rank {
            MemoryCap::from_bytes(10)
        } else {
            MemoryCap::default()
        };
        let options = Options::new().with_memory_cap(cap);
        let error =
            DistributedGrid::new(world, &build_empty("B3/S23:T512,512"), options).unwrap_err();
        assert!(
            matches!(&error, MpiError::Rank { rank, message } if *rank == last_rank && message.contains("memory"))
        );
        for rule in ["B3/S23", "B3/S23:K20*,20", "B3/S23:T20+1,20"] {
            let error =
                DistributedGrid::new(world, &build_empty(rule), Options::new()).unwrap_err();
            assert!(error.to_string().contains("torus"), "{error}");
        }
    });
}

#[test]
fn resumed_soup_search_equals_one_process() {
    run_on_ranks(|world| {
        let start_search = |budget| {
            Analyzer::new()
                .with_budget(budget)
                .start_search(&Soups::new(3), 700)
                .unwrap()
        };
        let mut stopped = start_search(cancel_last_rank(world));
        let result = search_soups(world, &mut stopped, 0..u64::MAX / 2, |_| {});
        assert_eq!(result, Err(MpiError::Stopped(Stop::Cancelled)));

        let mut search = start_search(Budget::new());
        search.run(100..130).unwrap();
        let mut progress_count = 0;
        search_soups(world, &mut search, 0..700, |_| progress_count += 1).unwrap();
        if world.rank() == 0 {
            let mut expected = start_search(Budget::new());
            expected.run(0..700).unwrap();
            assert_eq!(search.report(), expected.report());
            assert!(progress_count > 1);
        }
    });
}

#[test]
fn ranks_with_different_soups_are_rejected() {
    run_on_ranks(|world| {
        let mut search = Analyzer::new()
            .start_search(&Soups::new(world.rank() as u64), 10)
            .unwrap();
        let result = search_soups(world, &mut search, 0..10, |_| {});
        assert_eq!(
            result.is_err_and(|error| error.to_string().contains("different seeds")),
            world.size() > 1
        );
    });
}
