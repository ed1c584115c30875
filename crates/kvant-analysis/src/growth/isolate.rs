//! Separates the sources of a growing pattern from its settled ash.

use super::sources::VerifiedSources;
use crate::Census;
use crate::context::to_stop;
use crate::objects::{Cell, ListCell, OrbitCache, PlacedOrbit, SearchLimits};
use crate::window::Window;
use kvant_core::{Engine, Pattern, Stop};

/// A pattern that was observed to be guns or puffers and ash.
#[derive(Debug)]
pub(crate) struct GrowthCensus {
    pub(crate) sources: Vec<IsolatedSource>,
    /// The objects that are neither part of a source nor its periodic output.
    pub(crate) ash: Census,
}

/// A gun or a puffer.
#[derive(Debug)]
pub(crate) struct IsolatedSource {
    /// The source and its output so far.
    pub(crate) cells: Pattern,
    pub(crate) period: u64,
}

pub(super) fn isolate_sources<C: ListCell>(
    window: &Window,
    found: &VerifiedSources<C>,
    cache: &mut OrbitCache<C>,
) -> Result<Option<GrowthCensus>, Stop> {
    let mut masks: Vec<(C, u8)> = (found.attribution.clusters.iter())
        .flat_map(|(cluster, mask)| cluster.iter().map(|&cell| (cell, *mask)))
        .collect();
    masks.sort_unstable();
    let mut ash = find_ash(window, found, &masks, cache)?;
    let ash_cells = PlacedOrbit::union(&ash, 0);
    masks.retain(|entry| ash_cells.binary_search(&entry.0).is_err());

    let generation = window.end.context.pattern.generation() + found.attribution.time;
    let moving_mask = build_mask(found, |index| {
        found.attribution.sources[index].shift != Cell::ZERO
    });
    let mut sources = Vec::new();
    for (index, source) in found.attribution.sources.iter().enumerate() {
        // The trail of a puffer also recurs with a stationary source.
        let excluded_mask = if source.shift == Cell::ZERO {
            moving_mask
        } else {
            0
        };
        let cells: Vec<C> = (masks.iter())
            .filter(|(_, mask)| mask >> index & 1 == 1 && mask & excluded_mask == 0)
            .map(|entry| entry.0)
            .collect();
        if cells.is_empty() {
            return Ok(None);
        }
        // An oscillator or a spaceship with a long period recurs like a source, but has no output.
        let limits = SearchLimits {
            max_period: source.period as usize,
            ..SearchLimits::thorough(u64::MAX, cells.len() as u64)
        };
        if let Some(orbit) = cache.try_find_orbit(&cells, generation.is_odd(), limits)? {
            ash.push(orbit);
            continue;
        }
        let cells = C::build_pattern(&cells).map_err(to_stop)?;
        sources.push(IsolatedSource {
            cells: (cells.with_rule(window.end.rule().clone())).with_generation(generation.clone()),
            period: source.period,
        });
    }
    let census = GrowthCensus {
        ash: cache.take_census(&ash)?,
        sources,
    };
    Ok(Some(census).filter(|census| !census.sources.is_empty()))
}

/// The mask of the sources whose index satisfies `predicate`.
fn build_mask<C>(found: &VerifiedSources<C>, predicate: impl Fn(usize) -> bool) -> u8 {
    let indices = (0..found.attribution.sources.len()).filter(|&index| predicate(index));
    indices.fold(0, |mask, index| mask | 1 << index)
}

/// The escaped objects that are not output and not catalysts, with the time of the attribution as their time 0.
/// `masks` has each cell at that time with the mask of the sources with which it recurs.
fn find_ash<C: ListCell>(
    window: &Window,
    found: &VerifiedSources<C>,
    masks: &[(C, u8)],
    cache: &OrbitCache<C>,
) -> Result<Vec<PlacedOrbit<C>>, Stop> {
    let get_mask = |cell: C| {
        let index = masks.binary_search_by_key(&cell, |entry| entry.0);
        index.ok().map(|index| masks[index].1)
    };
    let (mut ash, mut comoving) = (Vec::new(), Vec::new());
    for orbit in &found.escaped.orbits {
        let orbit = orbit.advanced((found.attribution.time - window.start_time) as i64);
        let output_mask = build_mask(found, |i| {
            found.attribution.sources[i].velocity() != orbit.velocity()
        });
        let mask = (orbit.cells(0)).try_fold(u8::MAX, |mask, cell| Some(mask & get_mask(cell)?));
        match mask {
            Some(0) => ash.push(orbit),
            Some(mask) if mask & output_mask == 0 => comoving.push(orbit),
            _ => {}
        }
    }
    if comoving.is_empty() {
        return Ok(ash);
    }
    // An object with the velocity of a source is ash unless the source touches it in some phase.
    let mut replay = window.replay()?;
    for time in found.attribution.time..window.end.time() {
        replay.jump_to(time)?;
        let mut active = found.escaped.list_active_clusters(&replay, cache)?.concat();
        active.sort_unstable();
        let is_untouched = |cell: C| {
            replay.state(cell.position().x, cell.position().y) == cell.state()
                && active.binary_search(&cell).is_err()
        };
        comoving.retain(|orbit| {
            orbit
                .cells((time - found.attribution.time) as i64)
                .all(is_untouched)
        });
    }
    ash.extend(comoving);
    Ok(ash)
}

#[cfg(test)]
mod tests {
    use crate::lifespan::Ending;
    use crate::{Analyzer, Kind, identify};
    use kvant_core::{Pattern, Symmetry};

    const BLOCK_LAYER: &str = "6bo$4bob2o$4bobo$4bo$2bo$obo!";

    #[track_caller]
    fn take_growth_census(pattern: &Pattern) -> super::GrowthCensus {
        match Analyzer::new().find_ending(pattern).unwrap() {
            Ending::Growth(census) => census,
            Ending::Fate(fate) => panic!("{fate}"),
        }
    }

    #[test]
    fn a_gun_keeps_its_catalysts_and_not_the_ash() {
        let gun = kvant_patterns::get("gosper-gun").unwrap();
        let ash = kvant_io::parse("2o8b3o$2o!").unwrap().translated(0, -20);
        let census = take_growth_census(&(&gun | &ash));
        assert_eq!(census.ash.to_string(), "1 blinker, 1 block");
        let [source] = &census.sources[..] else {
            panic!("{census:?}");
        };
        assert_eq!(source.period, 30);
        assert_eq!(identify(&source.cells).unwrap().kind(), Kind::Gun);
    }

    #[test]
    fn symmetric_puffers_are_separate_sources_with_twice_the_ash() {
        let puffer = kvant_io::parse(BLOCK_LAYER).unwrap();
        let single = take_growth_census(&puffer);
        let (dx, dy) = identify(&puffer).unwrap().displacement().unwrap();
        let puffer = puffer.translated(100 * dx, 130 * dy);
        let pair = take_growth_census(&(&puffer | &puffer.transformed(Symmetry::Rotate180)));
        assert_eq!((single.sources.len(), pair.sources.len()), (1, 2));
        assert!(single.ash.total() > 0);
        assert_eq!(pair.ash.total(), 2 * single.ash.total());
        for source in &pair.sources {
            assert_eq!(source.period, 288);
            assert_eq!(identify(&source.cells).unwrap().period(), Some(288));
        }
    }
}
