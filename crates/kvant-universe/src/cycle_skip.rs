//! Skipping whole periods on a bounded board that has entered a cycle.
//!
//! Samples are an even number of generations apart. Populations are compared first, so a chaotic
//! board is rarely copied. A cycle is accepted only after every cell has been compared.

use crate::engine_slot::EngineSlot;
use kvant_core::cycle::CycleDetector;
use kvant_core::rule::Family;
use kvant_core::topology::Surface;
use kvant_core::{BigInt, Budget, Coord, Count, EngineKind, Pattern, Rect, Result};

/// The number of copies of the cells that may exist during a comparison.
const MAX_PATTERN_COPIES: u64 = 5;

#[derive(Clone, Debug)]
struct BoardSample {
    population: Count,
    /// Copied only once the population has repeated.
    cells: Option<Pattern>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CycleSkipper(CycleDetector<BoardSample>);

impl CycleSkipper {
    /// Samples the board. If it is in a cycle, skips all whole periods before generation `end`.
    pub(crate) fn skip_periods(
        &mut self,
        slot: &mut EngineSlot,
        end: &Count,
        budget: &Budget,
    ) -> Result<()> {
        let population = slot.engine.as_dyn().population();
        let checkpoint =
            (self.0.checkpoint()).filter(|checkpoint| checkpoint.population == population);
        let cells = match checkpoint {
            Some(_) => slot.export(slot.free_bytes() / MAX_PATTERN_COPIES, budget)?,
            None => None,
        };
        match (checkpoint.map(|checkpoint| &checkpoint.cells), &cells) {
            (Some(Some(earlier)), Some(current))
                if let Some(later) = extrapolate_cycle(earlier, current, end) =>
            {
                drop((std::mem::take(self), cells));
                budget.report(later.generation());
                // Less than a period remains, which does not repay opening a GPU again.
                let kind = match slot.engine.kind() {
                    EngineKind::Gpu => EngineKind::Grid,
                    kind => kind,
                };
                slot.replace(later, kind, budget)?;
            }
            (Some(None), Some(_)) => self.0.set_checkpoint(BoardSample { population, cells }),
            _ => self.0.record_with(|| BoardSample { population, cells }),
        }
        Ok(())
    }
}

/// If `current` repeats `earlier`, the cells after the last whole period before generation `end`.
fn extrapolate_cycle(earlier: &Pattern, current: &Pattern, end: &Count) -> Option<Pattern> {
    // A failed or shortened batch can make the distance 0 or odd.
    let period = (current.generation().checked_sub(earlier.generation()))
        .filter(|period| *period > 0 && !period.is_odd())?;
    let remaining = end
        .checked_sub(current.generation())
        .filter(|remaining| *remaining >= period)?;
    let period_count = remaining.as_big() / period.as_big();
    let [dx, dy] = find_displacement(earlier, current)?
        .map(|offset| offset.as_big() * BigInt::from(period_count.clone()));
    let later = translate_on_torus(current, current.rule().topology().area()?, dx, dy);
    Some(later.with_generation(current.generation() + period_count * period.as_big()))
}

/// The translation that maps `earlier` to `current`, if the board's evolution is invariant under it.
///
/// A plain torus is invariant under all translations, so a glider is detected long before it returns.
fn find_displacement(earlier: &Pattern, current: &Pattern) -> Option<[Coord; 2]> {
    let [from, to] = [earlier, current].map(|pattern| pattern.bounds().unwrap_or_default());
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let rule = current.rule();
    // On a triangular grid a cell's neighbourhood depends on its position.
    let is_triangular = matches!(rule.family(), Family::Range(rule) if rule.is_triangular());
    let is_invariant =
        rule.topology().surface() == Surface::Torus && !is_triangular || dx == 0 && dy == 0;
    (is_invariant && earlier.translated(&dx, &dy).same_cells(current)).then_some([dx, dy])
}

/// Translates the cells of a torus, wrapping them around its edges.
fn translate_on_torus(cells: &Pattern, area: Rect, dx: BigInt, dy: BigInt) -> Pattern {
    if dx == BigInt::ZERO && dy == BigInt::ZERO {
        return cells.clone();
    }
    let (width, height) = (area.width, area.height);
    let (dx, dy) = (
        (dx % width + width) % width,
        (dy % height + height) % height,
    );
    let part =
        |wrap_x: u64, wrap_y: u64| cells.translated(&dx - wrap_x, &dy - wrap_y).cropped(area);
    part(0, 0) | part(width, 0) | part(0, height) | part(width, height)
}
