//! Applying a scenario's events to a `Universe` and to `Reference`.

use crate::scenario::{Cells, Event, Scenario};
use kvant::io::{self, Reader};
use kvant::prelude::*;
use kvant::{Error, Stop};
use kvant_core::Reference;
use kvant_core::random::mix;
use kvant_core::strategies::soup;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) fn run_scenario(scenario: &Scenario) -> TestCaseResult {
    let empty = Pattern::new().with_rule(scenario.rule.clone());
    let universe = match scenario.engine {
        Some(engine) => Universe::pinned(&empty, engine, scenario.options),
        None => Universe::with_options(&empty, scenario.options),
    };
    prop_assume!(!matches!(universe, Err(Error::Memory { .. })));
    let mut runner = Runner {
        scenario,
        universe: universe?,
        reference: Reference::new(&empty)?,
        snapshot: empty,
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(scenario.thread_count);
    pool.build()?.install(|| {
        scenario.events.iter().try_for_each(|event| {
            (runner.apply_event(event))
                .and_then(|()| runner.compare_cells())
                .map_err(|error| TestCaseError::fail(format!("after {event:?}: {error}")))
        })
    })
}

/// What a memory error may leave of an edit.
#[derive(Clone, Copy, PartialEq)]
enum FailureEffect {
    Nothing,
    /// Each cell has its old state or its new one.
    Partial,
}

struct Runner<'a> {
    scenario: &'a Scenario,
    universe: Universe,
    reference: Reference,
    snapshot: Pattern,
}

impl Runner<'_> {
    fn apply_event(&mut self, event: &Event) -> TestCaseResult {
        use FailureEffect::{Nothing, Partial};
        let rule = self.universe.rule().clone();
        match *event {
            Event::Step {
                generations,
                call_count,
            } => self.step(generations, call_count, &Budget::new()),
            Event::Interrupt {
                generations,
                report_index,
            } => self.step(generations, 1, &cancel_at_report(report_index)),
            Event::Set(x, y, state) => self.edit(Nothing, |engine| engine.set_state(x, y, state)),
            Event::Paste(cells, mode) => {
                let cells = make_pattern(cells, &rule);
                self.edit(Partial, |engine| engine.paste_with(&cells, mode))
            }
            Event::Erase(cells) => {
                let cells = make_pattern(cells, &rule);
                self.edit(Partial, |engine| engine.erase(&cells))
            }
            Event::Clear(area) => self.edit(Partial, |engine| engine.clear_region(area)),
            Event::Transform(area, symmetry) => self.edit(Partial, |engine| {
                engine.transform_region(area, symmetry).map(drop)
            }),
            Event::Read(area) => {
                prop_assert!(read_area(&self.universe, area)? == read_area(&self.reference, area)?);
                Ok(())
            }
            Event::Reset => self.edit(Nothing, |engine| engine.reset()),
            Event::ChangeRule(ref new_rule) => {
                self.edit(Nothing, |engine| engine.set_rule(new_rule.clone()))?;
                let on_same_board = new_rule.clone().with_topology(rule.topology());
                self.edit(Nothing, |engine| engine.set_rule(on_same_board.clone()))
            }
            Event::Load(cells, ref rule, generation) => {
                self.restore(&make_pattern(cells, rule).with_generation(generation))
            }
            Event::Snapshot => {
                self.snapshot = self.universe.to_pattern();
                Ok(())
            }
            Event::Restore => self.restore(&self.snapshot.clone()),
            Event::Clone => {
                self.universe = self.universe.clone();
                Ok(())
            }
            Event::SaveAndLoad(format) => {
                let saved = self.universe.to_pattern();
                // A random table has no file in which a reader could find it.
                let reader = match rule.to_string().starts_with("Table") {
                    true => Reader::new().with_rule(rule),
                    false => Reader::new(),
                };
                let loaded = reader.parse(io::to_string(&saved, format)?)?.pattern;
                prop_assert_eq!(&loaded, &saved);
                self.restore(&loaded)
            }
        }
    }

    fn compare_cells(&self) -> TestCaseResult {
        let (universe, reference) = (&self.universe, &self.reference);
        prop_assert_eq!(universe.to_pattern(), reference.to_pattern());
        prop_assert_eq!(universe.population(), reference.population());
        prop_assert_eq!(universe.bounds(), reference.bounds());
        prop_assert!(universe.memory_bytes() <= universe.options().memory_cap().bytes());
        Ok(())
    }

    /// Makes up to `call_count` steps of `step_size` generations, as far as `max_step_work` allows.
    fn step(&mut self, step_size: u64, call_count: u64, budget: &Budget) -> TestCaseResult {
        let (start, mut expected) = (self.universe.generation(), self.reference.clone());
        let neighborhood_size = (2 * u64::from(expected.rule().radius()) + 1).pow(2);
        let (mut remaining, mut work) = (0, 0);
        while remaining < step_size * call_count && work < self.scenario.scale.max_step_work {
            work += (1 + expected.population().to_u64().unwrap()) * neighborhood_size;
            expected.step(1)?;
            remaining += 1;
        }
        for _ in 0..call_count {
            let generations = step_size.min(remaining);
            remaining -= generations;
            if let Err(error) = self.universe.advance(&generations.into(), budget) {
                let generation = self.universe.generation();
                let memory_stop = Stop::Memory(self.universe.options().memory_cap());
                let stops = [budget.check().err().unwrap_or(memory_stop), memory_stop];
                prop_assert!(
                    stops.map(|stop| stop.at(&generation)).contains(&error),
                    "{error:?}"
                );
                return Ok(self
                    .reference
                    .step(generation.checked_sub(start).unwrap())?);
            }
        }
        self.reference = expected;
        Ok(())
    }

    fn restore(&mut self, pattern: &Pattern) -> TestCaseResult {
        self.edit(FailureEffect::Nothing, |engine| engine.restore(pattern))
    }

    fn edit(
        &mut self,
        effect: FailureEffect,
        change: impl Fn(&mut dyn Engine) -> kvant::Result<()>,
    ) -> TestCaseResult {
        match change(&mut self.universe) {
            Err(Error::Memory { .. }) if effect == FailureEffect::Partial => {
                let (actual, mut complete) = (self.universe.to_pattern(), self.reference.clone());
                _ = change(&mut complete);
                for (x, y) in (&actual | &self.reference.to_pattern()).cells()? {
                    let states = [self.reference.state(x, y), complete.state(x, y)];
                    prop_assert!(states.contains(&actual.state(x, y)), "at ({x}, {y})");
                }
                self.reference.restore(&actual)?;
            }
            Err(Error::Memory { .. }) => {}
            Err(Error::WrongEngine { .. } | Error::UnsupportedRule { .. })
                if self.scenario.engine.is_some() => {}
            outcome => prop_assert_eq!(outcome, change(&mut self.reference)),
        }
        Ok(())
    }
}

fn cancel_at_report(report_index: u64) -> Budget {
    let (cancel, report_count) = (Cancel::new(), AtomicU64::new(0));
    Budget::new().with_cancel(&cancel).with_progress(move |_| {
        if report_count.fetch_add(1, Ordering::Relaxed) == report_index {
            cancel.cancel();
        }
    })
}

fn read_area(engine: &impl Engine, area: Rect) -> kvant::Result<(Pattern, Vec<u8>, u8)> {
    let mut states = vec![0; (area.width * area.height) as usize];
    engine.read_states(area, &mut states)?;
    let corner_state = engine.state(area.x, area.y);
    Ok((engine.region(&area.into()), states, corner_state))
}

fn make_pattern(cells: Cells, rule: &Rule) -> Pattern {
    let (count, seed) = match cells {
        Cells::Soup(area, seed) => return soup(rule, area, 0.4, seed),
        Cells::Clumps { count, seed } => (count, seed),
    };
    let side = 60 * count.isqrt();
    let corner = -(side as i64) / 2;
    let area = (rule.topology().area()).unwrap_or(Rect::new(corner, corner, side, side));
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    let make_clump = |index: u64| {
        let random = mix(seed ^ index);
        let clump = match random % 3 {
            0 => soup(rule, Rect::new(0, 0, 4, 4), 0.5, random),
            _ => glider.transformed(Symmetry::ALL[(random >> 61) as usize]),
        };
        let x = area.x + (mix(random) % area.width) as i64;
        let y = area.y + (mix(!random) % area.height) as i64;
        clump.translated(x, y).cells().unwrap().with_states()
    };
    let clumps = Pattern::from_states((0..count).flat_map(make_clump)).unwrap();
    clumps.with_rule(rule.clone()).cropped_to_board()
}
