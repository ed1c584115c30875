//! Checks a new program against the CPU, since drivers miscompile shaders.

use crate::device::GpuDevice;
use crate::layout::GpuLayout;
use crate::program::Program;
use crate::stepper::GpuStepper;
use crate::storage::GpuStorage;
use kvant_core::random::mix;
use kvant_core::{Bounds, Budget, Count, Engine, GpuError, MemoryCap, Pattern, Rect, Result, Rule};
use kvant_life::Grid;
use std::sync::Arc;

/// The board of the check: several blocks, tiles and strips, with a partial one at each end.
pub(crate) const WIDTH: u64 = 251;
pub(crate) const HEIGHT: u64 = 203;

/// Runs every shader on the board of `rule`, and fails unless each result equals [`Grid`]'s.
pub(crate) fn compare_with_cpu(
    device: &GpuDevice,
    program: &Arc<Program>,
    rule: &Rule,
) -> Result<()> {
    let mut expected = Grid::new(&Pattern::new().with_rule(rule.clone()))?;
    let area = expected.area();
    let mut storage = GpuStorage::new(
        device,
        GpuLayout::new(rule, area, program.halo, device.max_buffer_bytes())?,
    )?;
    let mut stepper = GpuStepper::new(Arc::clone(program));
    let (budget, mut generation) = (Budget::new(), Count::ZERO);
    let dying_cells = scatter_states(area, rule)?;

    // Many rules soon empty a soup, so each run starts from a new one. The lengths cover a strip pass
    // alone, the tile shader from both parities, and a refresh of the margins.
    let pass_length = program
        .strips
        .as_ref()
        .map_or(program.halo, |strips| strips.stage_count);
    for (seed, generation_count) in
        (0..).zip([pass_length, 1, 1, 2 * program.halo + 3].map(u64::from))
    {
        expected.randomize(0.5, seed)?;
        expected.paste(&dying_cells)?;
        expected.step(generation_count)?;
        let (cells, summary) = device.capture_errors(|| -> Result<_> {
            storage.randomize(0.5, seed)?;
            storage.paste(&dying_cells, &budget)?;
            stepper.advance(
                &mut storage,
                &mut generation,
                &generation_count.into(),
                &budget,
            )?;
            Ok((
                storage.export(area, MemoryCap::UNLIMITED, &budget, &generation)?,
                storage.summarize()?,
            ))
        })?;
        if cells.with_rule(rule.clone()).with_generation(&generation) != expected.to_pattern()
            || expected.population() != summary.population
            || expected.bounds() != summary.bounds.map(Bounds::from)
        {
            let rule = rule.clone().with_topology(Default::default()).to_string();
            return Err(GpuError::SelfCheck {
                device: device.name().to_owned(),
                rule,
            }
            .into());
        }
    }
    Ok(())
}

/// One cell in each 3x3 square of `area`, with pseudorandom states that cover those of `rule`.
pub(crate) fn scatter_states(area: Rect, rule: &Rule) -> Result<Pattern> {
    let offsets = |size: u64| (0..size as i64).step_by(3);
    let cells = offsets(area.height)
        .flat_map(|dy| offsets(area.width).map(move |dx| (area.x + dx, area.y + dy)));
    Pattern::from_states(
        cells
            .zip(0..)
            .map(|((x, y), index)| (x, y, (mix(index) % u64::from(rule.states())) as u8)),
    )
}
