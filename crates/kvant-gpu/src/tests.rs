//! The engine against `Reference` and `Grid`. Ignored tests need a driver; lavapipe is enough.

use crate::program::Strategy;
use crate::self_check::{self, scatter_states};
use crate::{GpuDevice, GpuGrid};
use kvant_core::random::mix;
use kvant_core::{
    Bounds, Budget, Cancel, Count, Engine, Error, GpuError, MemoryCap, Pattern, Rect, Reference,
    Rule, Stop,
};
use kvant_life::{Grid, Options};
use std::sync::{Arc, LazyLock};

const STRATEGIES: [Strategy; 2] = [Strategy::Tiles, Strategy::Strips];

static DEVICE: LazyLock<GpuDevice> = LazyLock::new(|| GpuDevice::open().unwrap());

fn create_empty(rule: &str) -> Pattern {
    Pattern::new().with_rule(rule.parse().unwrap())
}

/// A soup that fills the board of `rule`, with every state.
fn create_soup(rule: &str, seed: u64) -> Pattern {
    let rule: Rule = rule.parse().unwrap();
    let area = rule.topology().area().unwrap();
    let mut grid = Grid::empty(rule.clone(), Options::new()).unwrap();
    grid.randomize(0.3, seed).unwrap();
    grid.paste(&scatter_states(area, &rule).unwrap()).unwrap();
    grid.to_pattern()
}

fn load_split(pattern: &Pattern, strategy: Strategy, max_buffer_bytes: u64) -> GpuGrid {
    GpuGrid::with_strategy(
        &DEVICE,
        pattern,
        Options::new(),
        &Budget::new(),
        strategy,
        max_buffer_bytes,
    )
    .unwrap()
}

fn load(pattern: &Pattern, strategy: Strategy) -> GpuGrid {
    load_split(pattern, strategy, DEVICE.max_buffer_bytes())
}

#[track_caller]
fn assert_same_cells(actual: &GpuGrid, expected: &impl Engine) {
    // Unlike `to_pattern`, this fails if the device has, so the CPU's replica cannot pass the test.
    let (population, bounds) = (actual.population(), actual.bounds());
    let cells = actual
        .export(actual.area(), MemoryCap::UNLIMITED, &Budget::new())
        .unwrap();
    assert!(
        cells == expected.to_pattern(),
        "the cells of {actual:?} differ"
    );
    assert_eq!(
        (population, bounds),
        (expected.population(), expected.bounds()),
        "{actual:?}"
    );
}

#[track_caller]
fn assert_same_steps(mut actual: GpuGrid, mut expected: impl Engine, step_sizes: &[u64]) {
    assert_same_cells(&actual, &expected);
    for &step_size in step_sizes {
        actual.step(step_size).unwrap();
        expected.step(step_size).unwrap();
        assert_same_cells(&actual, &expected);
    }
}

#[test]
fn unsupported_boards_fail_without_a_device() {
    for rule in [
        "B3/S23",
        "B3/S23:T0,20",
        "B3/S23:T30+5,20",
        "B3/S23:K30*,20",
        "B3/S23:C30,20",
        "B3/S23:S30",
    ] {
        assert!(
            matches!(
                GpuGrid::new(&create_empty(rule)),
                Err(Error::WrongEngine { .. })
            ),
            "{rule}"
        );
    }
}

#[test]
fn unsupported_rules_fail_without_a_device() {
    for rule in ["R2,C0,M1,S7..10,B7..8,NM:T50,50", "WireWorld:T50,50"] {
        assert!(
            matches!(
                GpuGrid::new(&create_empty(rule)),
                Err(Error::UnsupportedRule { .. })
            ),
            "{rule}"
        );
    }
}

#[test]
#[ignore = "needs a GPU driver"]
fn small_boards_match_reference() {
    for (strategy, surface) in STRATEGIES
        .into_iter()
        .flat_map(|strategy| [(strategy, 'T'), (strategy, 'P')])
    {
        for (width, height) in [
            (1, 1),
            (1, 9),
            (2, 2),
            (3, 40),
            (4, 5),
            (5, 1),
            (7, 8),
            (9, 7),
            (33, 31),
            (40, 2),
        ] {
            let soup = create_soup(&format!("B34/S034:{surface}{width},{height}"), width);
            assert_same_steps(
                load(&soup, strategy),
                Reference::new(&soup).unwrap(),
                &[1, 2, 8, 41],
            );
        }
    }
}

#[test]
#[ignore = "needs a GPU driver"]
fn sizes_around_block_tile_and_strip_boundaries_match_grid() {
    // A block is 64, 112 or 120 columns. A strip is 16 rows here, and a tile 112 to 254 with the margins.
    let widths = [64, 112, 120, 128, 224, 240]
        .into_iter()
        .flat_map(|width| width - 2..=width + 2);
    let heights = [16, 32, 96, 112, 126, 128, 190, 192, 240, 256]
        .into_iter()
        .flat_map(|height| height - 1..=height + 1);
    for (width, height) in widths.zip(heights) {
        for (strategy, surface) in STRATEGIES
            .into_iter()
            .flat_map(|strategy| [(strategy, 'T'), (strategy, 'P')])
        {
            let soup = create_soup(&format!("B3/S23:{surface}{width},{height}"), height);
            assert_same_steps(load(&soup, strategy), Grid::new(&soup).unwrap(), &[1, 47]);
        }
    }
}

#[test]
#[ignore = "needs a GPU driver"]
fn wide_margins_stay_valid_between_refreshes() {
    let soup = create_soup("B3/S23:T1031,1027", 1);
    for strategy in STRATEGIES {
        assert_same_steps(
            load(&soup, strategy),
            Grid::new(&soup).unwrap(),
            &[111, 1, 1, 150],
        );
    }
}

#[test]
#[ignore = "needs a GPU driver"]
fn every_rule_family_matches_reference() {
    let random_map = Rule::from_fn({
        let mut index = 0;
        move |_| {
            index += 1;
            mix(index).is_multiple_of(3)
        }
    });
    let rules = [
        "B3678/S34678",
        "B2/S34H",
        "B13/S012V",
        "B3/S2-i34q",
        "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e",
        "B013/S23",
        "B0123478/S34678",
        "/2/3",
        "345/2/4",
        "23/36/7",
        "23/3/256",
        "B/S",
        "B/S012345678",
        &random_map.to_string(),
    ];
    for (rule, seed) in rules.into_iter().zip(0..) {
        for (strategy, index) in STRATEGIES.into_iter().zip(seed..) {
            let surface = if index % 2 == 0 { 'T' } else { 'P' };
            let soup =
                create_soup(&format!("{rule}:{surface}123,19"), seed).with_generation(seed % 3);
            assert_same_steps(
                load(&soup, strategy),
                Reference::new(&soup).unwrap(),
                &[9, 1, 8],
            );
        }
    }
}

#[test]
#[ignore = "needs a GPU driver"]
fn boards_larger_than_a_buffer_match_grid() {
    for (rule, max_buffer_bytes) in [
        ("B3/S23:T150,701", 13_000),
        ("B3/S23:P150,701", 13_000),
        ("/2/3:T150,230", 22_000),
    ] {
        for strategy in STRATEGIES {
            let soup = create_soup(rule, 1);
            let (mut actual, mut expected) = (
                load_split(&soup, strategy, max_buffer_bytes),
                Grid::new(&soup).unwrap(),
            );
            assert_same_steps(actual.clone(), expected.clone(), &[3, 100]);
            actual.randomize(0.5, 2).unwrap();
            expected.randomize(0.5, 2).unwrap();
            assert_same_steps(actual, expected, &[40]);
        }
    }
}

#[test]
#[ignore = "needs a GPU driver"]
fn edits_and_regions_match_grid() {
    let soup = create_soup("345/2/4:T301,150", 1);
    for strategy in STRATEGIES {
        let (mut actual, mut expected) = (load(&soup, strategy), Grid::new(&soup).unwrap());
        for index in 0..20 {
            let draw = |salt: u64, size: u64| mix(8 * index + salt) % size;
            let (x, y, state) = (
                draw(0, 301) as i64 - 150,
                draw(1, 150) as i64 - 75,
                draw(2, 4) as u8,
            );
            let bounds = Bounds::new(x - 20, y - 20, 1 + draw(3, 200), 1 + draw(4, 100));
            let patch = soup
                .translated(draw(5, 70) as i64, draw(6, 70) as i64)
                .cropped(bounds.clone())
                .cropped_to_board();
            for engine in [&mut actual as &mut dyn Engine, &mut expected] {
                engine.paste(&patch).unwrap();
                engine.set_state(x, y, state).unwrap();
                assert_eq!(engine.state(x, y), state);
                engine.advance(&1.into(), &Budget::new()).unwrap();
            }
            assert_eq!(actual.state(x, y), expected.state(x, y));
            assert!(
                actual.region(&bounds) == expected.region(&bounds),
                "{bounds:?}"
            );
        }
        assert!(matches!(
            actual.set_state(151, 0, 1),
            Err(Error::OffBoard { .. })
        ));
        assert!(matches!(
            actual.set_state(0, 0, 4),
            Err(Error::State { .. })
        ));
        assert_eq!(actual.randomize(1.5, 1), Err(Error::Density(1.5)));
        assert_same_cells(&actual, &expected);

        for (x, y) in [(-150, -75), (150, 74), (-39, 0), (3, -2)] {
            let cell = Pattern::from_states([(x, y, 3)]).unwrap();
            let cell = create_empty("345/2/4:T301,150").union(&cell);
            actual.restore(&cell).unwrap();
            assert_eq!(actual.bounds(), Some(Bounds::new(x, y, 1, 1)));
        }
    }
}

#[test]
#[ignore = "needs a GPU driver"]
fn soups_equal_the_cpus_across_several_bitmaps() {
    let empty = create_empty("B3/S23:T8201,8300");
    let (mut actual, mut expected) = (load(&empty, Strategy::Strips), Grid::new(&empty).unwrap());
    assert_same_cells(&actual, &expected);
    for density in [0.5, 0.25] {
        actual.randomize(density, 7).unwrap();
        expected.randomize(density, 7).unwrap();
        assert_same_cells(&actual, &expected);
        for position in -4200..4200 {
            assert_eq!(
                actual.state(position, -position),
                expected.state(position, -position)
            );
        }
    }
    // This pass is larger than the first submission, so it is split.
    assert_same_steps(
        load(&expected.to_pattern(), Strategy::Strips),
        expected,
        &[8],
    );
}

#[test]
#[ignore = "needs a GPU driver"]
fn a_cancelled_run_resumes() {
    // The first submission of the large board ends inside a pass.
    for rule in ["B3/S23:T1,1", "B3/S23:T300,200", "B3/S23:T40,150000"] {
        let soup = create_soup(rule, 1);
        let (mut actual, mut expected) = (load(&soup, Strategy::Strips), Grid::new(&soup).unwrap());
        let cancel = Cancel::new();
        let budget = Budget::new()
            .with_cancel(&cancel)
            .with_progress(move |_| cancel.cancel());
        let error = actual
            .advance(&"10^30".parse().unwrap(), &budget)
            .unwrap_err();
        assert_eq!(error, Stop::Cancelled.at(actual.generation()));
        expected.step(actual.generation()).unwrap();
        assert_same_steps(actual, expected, &[9]);
    }
}

#[test]
#[ignore = "needs a GPU driver"]
fn a_lost_device_is_an_error_and_reads_stay_correct() {
    let device = GpuDevice::open().unwrap();
    let soup = create_soup("B3/S23:T100,90", 1);
    let mut actual = GpuGrid::with_device(&device, &soup, Options::new(), &Budget::new()).unwrap();
    let mut expected = Grid::new(&soup).unwrap();
    for engine in [&mut actual as &mut dyn Engine, &mut expected] {
        engine.advance(&5.into(), &Budget::new()).unwrap();
        engine.set(3, 4, true).unwrap();
        engine
            .paste(&Pattern::random(Rect::new(0, 0, 20, 20), 0.5, 1).unwrap())
            .unwrap();
        engine.advance(&7.into(), &Budget::new()).unwrap();
    }
    device.raw().destroy();

    let clone = actual.clone();
    assert!(matches!(actual.step(10), Err(Error::Gpu(_))));
    assert!(matches!(actual.set(0, 0, true), Err(Error::Gpu(_))));
    let expired = Budget::new().with_timeout(std::time::Duration::ZERO);
    let interrupted = actual.to_pattern_within(MemoryCap::UNLIMITED, &expired);
    assert_eq!(
        interrupted.unwrap_err().to_string(),
        Stop::Deadline.at(Count::from(12)).to_string()
    );
    for engine in [&actual, &clone] {
        assert_eq!(engine.generation(), Count::from(12));
        assert_eq!(
            (engine.population(), engine.bounds()),
            (expected.population(), expected.bounds())
        );
        assert_eq!(engine.to_pattern(), expected.to_pattern());
    }
    actual.restore(&actual.to_pattern()).unwrap();
    assert_same_steps(actual, expected, &[10]);
}

#[test]
#[ignore = "needs a GPU driver"]
fn size_limits_are_typed_errors() {
    let load = |rule, memory_cap| {
        let options = Options::new().with_memory_cap(memory_cap);
        GpuGrid::with_device(&DEVICE, &create_empty(rule), options, &Budget::new())
    };
    assert!(matches!(
        load("B3/S23:T200000,200000", MemoryCap::default()),
        Err(Error::Memory { .. })
    ));
    let too_wide = load("B3/S23:T2000000000,1", MemoryCap::UNLIMITED);
    assert!(matches!(
        too_wide,
        Err(Error::Gpu(GpuError::BoardTooWide { .. }))
    ));
    // A rejected allocation does not affect the device's other boards.
    assert!(
        DEVICE
            .capture_errors(|| Ok::<_, GpuError>(DEVICE.create_buffer(1 << 60)))
            .is_err()
    );
    assert_eq!(
        load("B3/S23:T9,9", MemoryCap::default())
            .unwrap()
            .population(),
        0
    );
}

#[test]
#[ignore = "needs a GPU driver"]
fn the_self_check_rejects_a_wrong_shader() {
    let [life, high_life] = ["B3/S23", "B36/S23"].map(|rule| -> Rule {
        format!("{rule}:T{},{}", self_check::WIDTH, self_check::HEIGHT)
            .parse()
            .unwrap()
    });
    let program: Arc<_> = DEVICE.load_program(&life, Strategy::Strips).unwrap();
    let result = self_check::compare_with_cpu(&DEVICE, &program, &high_life);
    assert!(matches!(
        result,
        Err(Error::Gpu(GpuError::SelfCheck { .. }))
    ));
}
