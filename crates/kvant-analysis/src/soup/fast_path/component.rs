//! Small connected components as bitmaps, so that a common object is recognized by one look-up.

use crate::objects::{Cell, OrbitCache, PlacedOrbit, SearchLimits};
use kvant_core::hash::HashMap;
use kvant_kernel::simd::{prelude::*, u16x16};
use kvant_kernel::simd_scope;
use std::hash::{Hash, Hasher};

pub(super) const SIDE: usize = 16;

/// The position in a bitmap at which the flood fill starts. That cell is the first in its strip, so
/// most of the component is below it.
pub(super) const SEED: Cell = Cell::new(7, 3);

/// The number of entries at which the cache is cleared.
const CACHE_CAPACITY: usize = 14_000;

/// The cells of a 16x16 window that are connected to [`SEED`] by steps of at most 2. Bit x of a row is
/// column x. A component that does not fit becomes several bitmaps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ComponentBitmap([u16; SIDE]);

impl Hash for ComponentBitmap {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let words: [u64; SIDE / 4] = bytemuck::cast(self.0);
        words.into_iter().for_each(|word| state.write_u64(word));
    }
}

impl ComponentBitmap {
    #[inline(always)]
    pub(super) fn flood_fill<S: Simd>(simd: S, window: [u16; SIDE]) -> Self {
        simd_scope!(simd, {
            let mut near_seed = [0; SIDE];
            near_seed[SEED.y as usize - 2..][..5].fill(0b11111 << (SEED.x - 2));
            let window = u16x16::simd_from(simd, window);
            let mut connected = window & u16x16::simd_from(simd, near_seed);
            loop {
                // Most objects are complete after one step, so the second only confirms that.
                let after_one_step = dilate(connected) & window;
                connected = dilate(after_one_step) & window;
                if connected.simd_eq(after_one_step).all_true() {
                    break Self(*connected);
                }
            }
        })
    }

    #[inline(always)]
    pub(super) fn rows(&self) -> &[u16; SIDE] {
        &self.0
    }

    /// The cells in row-major order, with the window's top left at `corner`.
    pub(super) fn list_cells(&self, corner: Cell) -> Vec<Cell> {
        let row = |(&row, y): (&u16, i64)| Cell::iter_word(row.into(), corner + Cell::new(0, y));
        self.0.iter().zip(0..).flat_map(row).collect()
    }
}

/// All positions within 2 of `cells`.
#[inline(always)]
fn dilate<S: Simd>(cells: u16x16<S>) -> u16x16<S> {
    let zero = u16x16::splat(cells.token(), 0);
    let wide = cells << 2 | cells << 1 | cells | cells >> 1 | cells >> 2;
    let above = wide.slide::<1>(zero) | wide.slide::<2>(zero);
    above | wide | zero.slide::<15>(wide) | zero.slide::<14>(wide)
}

/// The orbit of each bitmap that has occurred, or `None` if it is not periodic on its own.
#[derive(Default)]
pub(super) struct ComponentCache(HashMap<ComponentBitmap, Option<PlacedOrbit>>);

impl ComponentCache {
    /// The orbit of `component` at an even generation, with the window's top left at `corner`.
    pub(super) fn find_orbit(
        &mut self,
        component: ComponentBitmap,
        corner: Cell,
        orbit_cache: &mut OrbitCache,
    ) -> Option<PlacedOrbit> {
        if self.0.len() == CACHE_CAPACITY {
            self.0.clear();
        }
        let trace = || {
            let cells = component.list_cells(Cell::ZERO);
            orbit_cache
                .find_orbit(&cells, false, SearchLimits::quick(0))
                .ok()
        };
        let orbit = self.0.entry(component).or_insert_with(trace).as_ref()?;
        Some(orbit.translated(corner))
    }
}
