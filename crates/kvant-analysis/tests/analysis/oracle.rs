//! `lifespan` against its definition, checked naively on random soups and rules.

use crate::{advance_naively, parse_life};
use kvant_analysis::{Analyzer, Fate, Outcome};
use kvant_core::strategies::soup;
use kvant_core::{Engine, Pattern, Rect, Reference, Rule};
use kvant_universe::Universe;
use std::collections::BTreeSet;

/// Each cell is an x, a y and a state.
type Cells = BTreeSet<(i64, i64, u8)>;

/// Long enough for the spaceships of a small soup to be far apart.
const FAR_FUTURE: u64 = 40_000;

fn list_cells(pattern: &Pattern) -> Cells {
    pattern.cells().unwrap().with_states().collect()
}

/// The generations of a pattern from 0 to `last`.
fn iter_generations(pattern: &Pattern, last: u64) -> impl Iterator<Item = Cells> {
    let mut universe = Universe::new(pattern).unwrap();
    (0..=last).map(move |_| {
        let frame = list_cells(&universe.to_pattern());
        universe.step(1).unwrap();
        frame
    })
}

/// Something that recurs, as its phases from some generation on and its displacement.
struct PeriodicGroup {
    phases: Vec<Cells>,
    shift: (i64, i64),
}

impl PeriodicGroup {
    fn new(start: &Pattern) -> Self {
        let (mut reference, mut phases) = (Reference::new(start).unwrap(), Vec::new());
        loop {
            phases.push(list_cells(&reference.to_pattern()));
            assert!(phases.len() < 2000, "{start:?} does not recur");
            reference.step(1).unwrap();
            let now = reference.to_pattern();
            if (phases.len() % 2 == 0 || !start.rule().has_b0()) && now.same_up_to_position(start) {
                let (from, to) = (start.cells().unwrap().next(), now.cells().unwrap().next());
                let (from, to) = from.zip(to).unwrap();
                return Self {
                    phases,
                    shift: (to.0 - from.0, to.1 - from.1),
                };
            }
        }
    }

    fn at(&self, time: i64) -> impl Iterator<Item = (i64, i64, u8)> {
        let period = self.phases.len() as i64;
        let (period_count, phase) = (time.div_euclid(period), time.rem_euclid(period));
        let moved = move |&(x, y, state): &(i64, i64, u8)| {
            (
                x + period_count * self.shift.0,
                y + period_count * self.shift.1,
                state,
            )
        };
        self.phases[phase as usize].iter().map(moved)
    }
}

/// The groups of cells that chains of steps of at most `reach` connect.
fn find_groups(mut cells: Cells, reach: i64) -> Vec<Cells> {
    let mut groups = Vec::new();
    while let Some(first) = cells.pop_first() {
        let (mut group, mut open) = (Cells::new(), vec![first]);
        while let Some((x, y, state)) = open.pop() {
            group.insert((x, y, state));
            let near = |at: &(i64, i64, u8)| (at.0 - x).abs().max((at.1 - y).abs()) <= reach;
            open.extend(cells.iter().copied().filter(near));
            cells.retain(|at| !near(at));
        }
        groups.push(group);
    }
    groups
}

/// Takes the pattern apart in the far future, runs the parts backwards, and compares every generation.
pub(crate) fn assert_matches_oracle(start: &Pattern, fate: &Fate) {
    let generation = fate.generation().to_u64().unwrap();
    let mut universe = Universe::new(start).unwrap();
    universe.step(FAR_FUTURE).unwrap();
    let trace_group = |group: Cells| {
        let group = Pattern::from_states(group).unwrap();
        PeriodicGroup::new(&group.with_rule(start.rule().clone()))
    };
    let periodic_groups: Vec<_> = find_groups(list_cells(&universe.to_pattern()), 12)
        .into_iter()
        .map(trace_group)
        .collect();
    let model = |time: u64| -> Cells {
        periodic_groups
            .iter()
            .flat_map(|group| group.at(time as i64 - FAR_FUTURE as i64))
            .collect()
    };
    let frames = iter_generations(start, generation + 300).zip(0..);
    let wrong = frames.filter(|(frame, time)| *frame != model(*time)).last();
    assert_eq!(
        wrong.map_or(0, |(_, time)| time + 1),
        generation,
        "{start:?}"
    );
    assert_eq!(
        fate.population(),
        model(generation).len() as u64,
        "{start:?}"
    );

    // The census accounts for every cell: over a long time the mean populations agree.
    let mean = |group: &PeriodicGroup| {
        group.phases.iter().map(Cells::len).sum::<usize>() as f64 / group.phases.len() as f64
    };
    let listed = fate.census().iter().map(|(apgcode, count)| {
        let object = apgcode.to_pattern_with_rule(start.rule()).unwrap();
        *count as f64 * mean(&PeriodicGroup::new(&object))
    });
    let gap = listed.sum::<f64>() - periodic_groups.iter().map(mean).sum::<f64>();
    assert!(gap.abs() < 1e-6, "{start:?}: {}", fate.census());
}

/// Checks the soups that settle against the oracle, and returns their number.
pub(crate) fn check_soups(rule: &Rule, side: u64, seeds: std::ops::Range<u64>) -> usize {
    let analyzer = Analyzer::new().with_limit(1000).with_population_limit(1000);
    let settles = |&seed: &u64| {
        let start = soup(rule, Rect::new(-3, -3, side, side), 0.45, seed);
        let fate = analyzer.lifespan(&start).unwrap();
        if fate.outcome() == &Outcome::Stable {
            assert_matches_oracle(&start, &fate);
        }
        fate.is_stable()
    };
    seeds.filter(settles).count()
}

#[test]
fn life_soups() {
    assert!(check_soups(&Rule::LIFE, 9, 0..80) > 60);
}

#[test]
fn soups_of_other_families() {
    let drifting = Rule::from_fn(|cells| {
        Rule::LIFE.table().next(cells)
            && !(cells.count() == 3 && cells.at(1, 0) && cells.at(1, 1) && cells.at(-1, -1))
    });
    let named = [
        "B36/S23",
        "B3678/S34678",
        "B368/S245",
        "B36/S125",
        "B3/S2-i34q",
        "B2/S34H",
        "B2-a/S12",
        "B0123478/S01234678",
        "B017/S01",
        "B013/S2V",
    ];
    for rule in named
        .map(|rule| rule.parse().unwrap())
        .into_iter()
        .chain([drifting])
    {
        assert!(check_soups(&rule, 8, 0..12) > 0, "{rule}");
    }
}

#[test]
fn soups_of_random_rules() {
    use kvant_core::random::mix;
    let mut settled = 0;
    for seed in 0..60 {
        // Life with a few of its transitions changed, in one orientation alone.
        let mut index = 0;
        let rule = Rule::from_fn(|cells| {
            index += 1;
            let changed = cells.count() > 1 && mix(seed << 16 | index).is_multiple_of(24);
            Rule::LIFE.table().next(cells) != changed
        });
        settled += check_soups(&rule, 7, 0..3);
    }
    assert!(settled > 100, "{settled}");
}

/// Every way of cutting the touching sets of a still life into groups that are each still.
fn count_max_still_parts(pieces: &[Cells], rule: &Rule) -> usize {
    let count = pieces.len();
    let is_still = |set: usize| {
        let chosen = (0..count).filter(|index| set >> index & 1 == 1);
        let part = Pattern::from_states(chosen.flat_map(|index| pieces[index].clone())).unwrap();
        advance_naively(&part.clone().with_rule(rule.clone()), 1).same_cells(&part)
    };
    let still: Vec<usize> = (1..1 << count).filter(|&set| is_still(set)).collect();
    let mut max_counts = vec![None; 1 << count];
    max_counts[0] = Some(0);
    for set in 1..1usize << count {
        let parts = still.iter().filter(|&&part| part & set == part);
        max_counts[set] = parts
            .filter_map(|part| Some(max_counts[set ^ part]? + 1))
            .max();
    }
    max_counts[(1 << count) - 1].unwrap()
}

#[test]
fn dense_still_lifes_are_split_as_finely_as_can_be() {
    let mut crowded = 0;
    for rule in ["B3/S012", "B4/S0123", "B34/S01", "B3/S0123"] {
        let rule: Rule = rule.parse().unwrap();
        // The wide soups have enough pieces to be divided into independent parts first.
        for (seed, width) in (0..150).map(|seed| (seed, if seed % 3 == 0 { 13 } else { 7 })) {
            let start = soup(&rule, Rect::new(0, 0, width, 7), 0.35, seed);
            let end = advance_naively(&start, 30);
            let pieces = find_groups(list_cells(&end), 1);
            if pieces.len() <= 10 && advance_naively(&end, 1).same_cells(&end) {
                let expected = count_max_still_parts(&pieces, &rule);
                let fate = Analyzer::new().lifespan(&end).unwrap();
                assert_eq!(fate.census().total(), expected as u64, "{end:?}");
                crowded += usize::from(expected < pieces.len());
            }
        }
    }
    assert!(crowded > 10, "{crowded}");
}

#[test]
fn a_glider_on_every_lane_past_some_ash() {
    let mut untouched = 0;
    for ash in [
        "2o$2o!",
        "3o!",
        "2ob2o$2ob2o!",
        "2o$o$3bo$2b2o!",
        crate::PENTADECATHLON,
    ] {
        for lane in -10..=14 {
            let start = parse_life(ash) | parse_life(crate::GLIDER).translated(lane - 30, -30);
            let fate = Analyzer::new().with_limit(1000).lifespan(&start).unwrap();
            if fate.is_stable() {
                assert_matches_oracle(&start, &fate);
                untouched += usize::from(fate.generation() == 0);
            }
        }
    }
    assert!(untouched > 20);
}
