//! Random sequences of calls, made on an engine and on the reference.

use kvant_core::{Bounds, Engine, Pattern, Rect, Reference, Result, Rule, strategies};
use kvant_life::{Compilation, Options, SimdLevel};
use proptest::prelude::*;

#[derive(Clone, Debug)]
pub(crate) enum Call {
    Step(u64),
    SingleSteps(u64),
    Set {
        x: i64,
        y: i64,
        state: u8,
    },
    ChangeRule(Rule),
    Paste {
        area: Rect,
        seed: u64,
    },
    Snapshot,
    /// Steps, and restores the earlier cells.
    Undo(u64),
}

pub(crate) fn calls(max_generations: u64) -> impl Strategy<Value = Vec<Call>> {
    let set = (-30..30i64, -30..30i64, 0..3u8).prop_map(|(x, y, state)| Call::Set { x, y, state });
    let paste = (-40..20i64, -40..20i64, 1..70u64, 1..6u64, any::<u64>());
    let paste = paste.prop_map(|(x, y, width, height, seed)| Call::Paste {
        area: Rect::new(x, y, width, height),
        seed,
    });
    let call = prop_oneof![
        2 => paste,
        1 => (1..4u64).prop_map(Call::Undo),
        6 => (0..=max_generations).prop_map(Call::Step),
        3 => (1..4u64).prop_map(Call::SingleSteps),
        4 => set,
        1 => strategies::rule().prop_map(Call::ChangeRule),
        1 => Just(Call::Snapshot),
    ];
    prop::collection::vec(call, 1..8)
}

fn apply_call<E: Engine + Clone>(engine: &mut E, call: &Call) -> Result<()> {
    match *call {
        Call::Step(generations) => engine.step(generations),
        Call::SingleSteps(count) => (0..count).try_for_each(|_| engine.step(1)),
        Call::Set { x, y, state } => engine.set_state(x, y, state),
        Call::ChangeRule(ref rule) => {
            engine.set_rule(rule.clone().with_topology(engine.rule().topology()))
        }
        Call::Paste { area, seed } => {
            engine.paste(&strategies::soup(engine.rule(), area, 0.3, seed))
        }
        Call::Undo(generations) => {
            let snapshot = engine.to_pattern();
            engine.step(generations)?;
            engine.restore(&snapshot)
        }
        Call::Snapshot => {
            *engine = engine.clone();
            Ok(())
        }
    }
}

/// Every instruction set with the portable circuits, and with compiled code where there is any.
fn list_options() -> impl Iterator<Item = Options> {
    let portable = SimdLevel::available().map(|level| (level, Compilation::Disabled));
    let compiled = SimdLevel::available()
        .filter(|level| level.vector_words() >= 4)
        .map(|level| (level, Compilation::Eager));
    (portable.chain(compiled)).map(|(level, compilation)| {
        Options::new()
            .with_simd(level)
            .with_compilation(compilation)
    })
}

/// Compares every query with the reference after each call, under all of [`list_options`].
pub(crate) fn check_against_reference<E: Engine + Clone>(
    new: impl Fn(&Pattern, Options) -> Result<E>,
    pattern: &Pattern,
    calls: &[Call],
) -> Result<(), TestCaseError> {
    let mut reference = Reference::new(pattern)?;
    let engines = list_options().map(|options| Ok((options, new(pattern, options)?)));
    let mut engines = engines.collect::<Result<Vec<_>>>()?;
    let window = Bounds::new(-7, -25, 33, 27);
    for call in [Call::Step(0)].iter().chain(calls) {
        let outcome = apply_call(&mut reference, call);
        let expected = reference.to_pattern();
        for (options, engine) in &mut engines {
            prop_assert_eq!(&apply_call(engine, call), &outcome);
            prop_assert_eq!(
                &engine.to_pattern(),
                &expected,
                "{:?} after {:?}",
                options,
                call
            );
            prop_assert_eq!(engine.population(), expected.population());
            prop_assert_eq!(engine.bounds(), expected.bounds());
            prop_assert_eq!(engine.region(&window), expected.cropped(window.clone()));
            for x in -30..30 {
                prop_assert_eq!(engine.state(x, -x / 2), reference.state(x, -x / 2));
            }
        }
    }
    Ok(())
}
