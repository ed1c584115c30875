//! Every engine, at every instruction set, against the reference: any rule, board, edits and steps.

#![no_main]

use kvant_core::rule::Surroundings;
use kvant_core::{Budget, Engine, Pattern, Rect, Reference, Rule, Topology};
use kvant_hashlife::HashLife;
use kvant_life::{Grid, Options, Plane, SimdLevel};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

/// How many cells the reference steps for one input, which keeps each fast.
const MAX_CELL_UPDATES: u64 = 3000;

fn generate_rule(input: &mut Unstructured) -> Result<Rule> {
    let mut generate_digits = |neighbours: u8| -> Result<String> {
        let counts: u16 = input.arbitrary()?;
        Ok((0..=neighbours)
            .filter(|n| counts >> n & 1 == 1)
            .map(|n| n.to_string())
            .collect())
    };
    let totalistic = [("", 8), ("H", 6), ("V", 4)].map(|(suffix, neighbours)| {
        Ok(format!(
            "B{}/S{}{suffix}",
            generate_digits(neighbours)?,
            generate_digits(neighbours)?
        )
        .parse()
        .unwrap())
    });
    let rule = match input.int_in_range(0..=5)? {
        0 => Rule::LIFE,
        1 => "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e".parse().unwrap(),
        2 => {
            let seed: u64 = input.arbitrary()?;
            let index = |cells: Surroundings| {
                (0..9)
                    .map(|i| u64::from(cells.at(i % 3 - 1, i / 3 - 1)) << i)
                    .sum::<u64>()
            };
            Rule::from_fn(|cells| kvant_core::random::mix(seed ^ index(cells)).is_multiple_of(3))
        }
        family => totalistic[family - 3].clone()?,
    };
    let states = if input.ratio(1, 4)? {
        input.int_in_range(3..=256)?
    } else {
        2
    };
    Ok(rule.clone().with_states(states).unwrap_or(rule))
}

fn generate_topology(input: &mut Unstructured) -> Result<Topology> {
    let shapes = [
        "Tw,h", "Pw,h", "Tw+3,h", "Tw,h-70", "Kw*,h", "Kw,h*+1", "Cw,h", "Sw", "Tw,0", "P0,h",
    ];
    let (width, height): (u16, u8) = (input.int_in_range(1..=600)?, input.int_in_range(1..=140)?);
    let text = input
        .choose(&shapes)?
        .replace('w', &width.to_string())
        .replace('h', &height.to_string());
    Ok(if input.arbitrary()? {
        text.parse().unwrap()
    } else {
        Topology::PLANE
    })
}

/// Some small soups, anywhere near the origin and so across any joined edge.
fn generate_pattern(input: &mut Unstructured) -> Result<Pattern> {
    let mut cells = Pattern::new();
    for _ in 0..input.int_in_range(1..=4)? {
        let (x, y) = (
            input.int_in_range(-310..=310)?,
            input.arbitrary::<i8>()?.into(),
        );
        let area = Rect::new(
            x,
            y,
            input.int_in_range(1..=12)?,
            input.int_in_range(1..=12)?,
        );
        cells = cells | Pattern::random(area, 0.5, input.arbitrary::<u16>()?.into()).unwrap();
    }
    let rule = generate_rule(input)?.with_topology(generate_topology(input)?);
    Ok(cells
        .with_rule(rule)
        .cropped_to_board()
        .with_generation(input.int_in_range(0..=1)?))
}

fn check_engines(input: &mut Unstructured) -> Result<()> {
    let pattern = generate_pattern(input)?;
    let levels: Vec<SimdLevel> = SimdLevel::available().collect();
    let options = Options::new().with_simd(*input.choose(&levels)?);
    let board = pattern.rule().topology();
    let mut engines: Vec<Box<dyn Engine>> = match board.area() {
        Some(_) => vec![Box::new(Grid::with_options(&pattern, options).unwrap())],
        None => vec![Box::new(Plane::with_options(&pattern, options).unwrap())],
    };
    if board.is_plane() {
        engines.push(Box::new(HashLife::with_options(&pattern, options).unwrap()));
    }

    let (mut reference, mut cell_update_count) = (Reference::new(&pattern).unwrap(), 0);
    while !input.is_empty() && cell_update_count < MAX_CELL_UPDATES {
        match input.int_in_range(0..=7)? {
            0 | 1 => {
                let (x, y, state): (i8, i8, u8) = input.arbitrary()?;
                let edit = |engine: &mut dyn Engine| {
                    engine.set_state(x.into(), y.into(), state / 4).is_ok()
                };
                let is_accepted = edit(&mut reference);
                engines
                    .iter_mut()
                    .for_each(|engine| assert_eq!(edit(&mut **engine), is_accepted));
            }
            2 => {
                let rule = generate_rule(input)?.with_topology(board);
                let change = |engine: &mut dyn Engine| engine.set_rule(rule.clone()).is_ok();
                let is_accepted = change(&mut reference);
                engines
                    .iter_mut()
                    .for_each(|engine| assert_eq!(change(&mut **engine), is_accepted));
            }
            _ => {
                let (target_generations, mut generations) = (input.int_in_range(1..=100)?, 0);
                while generations < target_generations && cell_update_count < MAX_CELL_UPDATES {
                    cell_update_count += 1 + reference.population().to_u64().unwrap();
                    reference.step(1).unwrap();
                    generations += 1;
                }
                for engine in &mut engines {
                    engine.advance(&generations.into(), &Budget::new()).unwrap();
                }
            }
        }
        cell_update_count += MAX_CELL_UPDATES / 20;
        let expected = reference.to_pattern();
        for engine in &engines {
            assert_eq!(engine.to_pattern(), expected);
            assert_eq!(
                (engine.population(), engine.bounds()),
                (expected.population(), expected.bounds())
            );
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An exhausted input is not a failure.
    let _ = check_engines(&mut Unstructured::new(bytes));
});
