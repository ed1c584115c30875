//! A group of 64x64 windows, laid out for [`Kernel::step_tile_rows`].
//!
//! A window is four 32x32 leaves, and one of its rows is one word. Each vector lane holds a different
//! window. Cells outside a window count as dead, so an error enters at its edges and travels one cell
//! per generation. It does not reach the central 32x32 cells within 16 generations, and rows that it has
//! reached are not computed.
//!
//! A group with too few windows to fill the lanes cuts each window into horizontal bands, one per lane.
//! Adjacent bands then exchange a halo row before each generation.

mod circuit;

use kvant_core::tile::MAX_PLANES;
use kvant_kernel::simd::prelude::*;
use kvant_kernel::{Kernel, simd_scope};
use std::ops::Range;

/// The width and height of a window.
pub(crate) const WINDOW_SIDE: usize = 64;
/// The words in one bit plane of a 32x32 leaf. Word `i` has rows `2 * i` and `2 * i + 1`.
pub(crate) const PLANE_WORDS: usize = 16;
/// The rows and columns between a window's edge and its central leaf.
pub(crate) const MARGIN: usize = WINDOW_SIDE / 4;

/// A buffer has one halo row before the window's rows, and one after.
const BUFFER_ROWS: usize = WINDOW_SIDE + 2;
const CACHE_LINE_WORDS: usize = 8;
const LOW_HALF: u64 = u32::MAX as u64;

/// At most one window per lane of `S::u64s`.
pub(crate) struct WindowGroup<'a, S: Simd> {
    simd: S,
    kernel: &'a Kernel,
    /// Plane 0 of the current generation.
    live: &'a mut [u64],
    /// Receives plane 0 of the next generation.
    next: &'a mut [u64],
    /// One buffer for each plane after the first.
    ages: &'a mut [u64],
    plane_count: usize,
    /// The base-2 logarithm of the number of bands per window.
    band_shift: u32,
}

impl<'a, S: Simd> WindowGroup<'a, S> {
    /// The maximum number of windows in a group.
    pub(crate) const LANES: usize = S::u64s::LEN;
    const BUFFER_WORDS: usize = BUFFER_ROWS * Self::LANES;

    #[inline(always)]
    pub(crate) fn new(
        simd: S,
        kernel: &'a Kernel,
        plane_count: usize,
        scratch: &'a mut Vec<u64>,
    ) -> Self {
        let word_count = (plane_count + 1) * Self::BUFFER_WORDS;
        if scratch.len() < word_count + CACHE_LINE_WORDS {
            scratch.resize(word_count + CACHE_LINE_WORDS, 0);
        }
        let padding = (scratch.as_ptr().addr() / 8).wrapping_neg() % CACHE_LINE_WORDS;
        let (live, rest) = scratch[padding..][..word_count].split_at_mut(Self::BUFFER_WORDS);
        let (next, ages) = rest.split_at_mut(Self::BUFFER_WORDS);
        Self {
            simd,
            kernel,
            live,
            next,
            ages,
            plane_count,
            band_shift: 0,
        }
    }

    /// Loads windows of four leaves each, and cuts them into bands if that fills more lanes.
    #[inline(always)]
    pub(crate) fn load(&mut self, windows: &[u64]) {
        let window_words = 4 * self.plane_count * PLANE_WORDS;
        let mut band_shift = 0;
        while windows.len() << (band_shift + 1) <= Self::LANES * window_words {
            band_shift += 1;
        }
        // The constant lets the compiler unroll the common case.
        match band_shift {
            0 => self.load_bands(windows, 0),
            _ => self.load_bands(windows, band_shift),
        }
    }

    /// Loads windows of four leaves each, with `1 << band_shift` lanes per window.
    #[inline(always)]
    pub(crate) fn load_bands(&mut self, windows: &[u64], band_shift: u32) {
        self.band_shift = band_shift;
        let plane_count = self.plane_count;
        let planes = windows.as_chunks::<PLANE_WORDS>().0;
        for (window, leaves) in planes.chunks_exact(4 * plane_count).enumerate() {
            for plane in 0..plane_count {
                let buffer = self.buffer_mut(plane);
                for half in 0..2 {
                    let west = &leaves[2 * half * plane_count + plane];
                    let east = &leaves[(2 * half + 1) * plane_count + plane];
                    for word in 0..PLANE_WORDS {
                        let y = 2 * (half * PLANE_WORDS + word);
                        let index = Self::word_index(window % Self::LANES, y, band_shift);
                        buffer[index] = west[word] & LOW_HALF | east[word] << 32;
                        buffer[index + Self::LANES] = west[word] >> 32 | east[word] & !LOW_HALF;
                    }
                }
            }
        }
    }

    /// Writes the central leaf of each window.
    #[inline(always)]
    pub(crate) fn store_centers(&mut self, leaves: &mut [u64]) {
        match self.band_shift {
            0 => self.store_centers_of_bands(leaves, 0),
            band_shift => self.store_centers_of_bands(leaves, band_shift),
        }
    }

    #[inline(always)]
    fn store_centers_of_bands(&mut self, leaves: &mut [u64], band_shift: u32) {
        let planes = leaves.as_chunks_mut::<PLANE_WORDS>().0;
        for (window, leaf) in planes.chunks_exact_mut(self.plane_count).enumerate() {
            for (plane, words) in leaf.iter_mut().enumerate() {
                let buffer = self.buffer_mut(plane);
                for (word, cells) in words.iter_mut().enumerate() {
                    let y = MARGIN + 2 * word;
                    let index = Self::word_index(window % Self::LANES, y, band_shift);
                    *cells = pack_center(buffer[index], buffer[index + Self::LANES]);
                }
            }
        }
    }

    /// Row `y` of plane 0, one word for each window. The windows must not be cut into bands.
    #[inline(always)]
    pub(crate) fn row(&self, y: usize) -> &[u64] {
        &self.live[Self::word_index(0, y, 0)..][..Self::LANES]
    }

    /// Steps one generation. Only the rows at least `margin` from the top and bottom edges are valid
    /// afterwards; `margin` is at least 1.
    #[inline(always)]
    pub(crate) fn step(&mut self, is_odd: bool, margin: usize) {
        let words = self.run_kernel(is_odd, margin);
        self.apply_decay(words);
        std::mem::swap(&mut self.live, &mut self.next);
    }

    /// Writes the kernel's result to `next`, and returns the range of words that it wrote.
    #[inline(always)]
    fn run_kernel(&mut self, is_odd: bool, margin: usize) -> Range<usize> {
        let words = Self::prepare_rows(self.live, self.band_shift, margin);
        let input = &self.live[words.start - Self::LANES..words.end + Self::LANES];
        (self.kernel).step_tile_rows(is_odd, input, &mut self.next[words.clone()]);
        words
    }

    /// Fills the halo rows of any bands in `buffer`. Returns the words to compute for `margin`.
    #[inline(always)]
    fn prepare_rows(buffer: &mut [u64], band_shift: u32, margin: usize) -> Range<usize> {
        let lanes = Self::LANES;
        if band_shift == 0 {
            return (1 + margin) * lanes..(1 + WINDOW_SIDE - margin) * lanes;
        }
        let last = WINDOW_SIDE >> band_shift;
        buffer.copy_within(last * lanes..(last + 1) * lanes - 1, 1);
        buffer.copy_within(lanes + 1..2 * lanes, (last + 1) * lanes);
        lanes..(last + 1) * lanes
    }

    #[inline(always)]
    fn apply_decay(&mut self, words: Range<usize>) {
        let (Some(decay), simd) = (self.kernel.decay(), self.simd) else {
            return;
        };
        let mut ages = [simd_scope!(simd, S::u64s::splat(simd, 0)); MAX_PLANES - 1];
        let ages = &mut ages[..self.plane_count - 1];
        for start in words.step_by(Self::LANES) {
            let row = |plane: usize| {
                let start = plane * Self::BUFFER_WORDS + start;
                start..start + Self::LANES
            };
            for (plane, age) in ages.iter_mut().enumerate() {
                *age = load_vector(simd, &self.ages[row(plane)]);
            }
            let live = load_vector(simd, &self.live[row(0)]);
            let next = load_vector(simd, &self.next[row(0)]);
            decay
                .apply(live, next, ages)
                .store_slice(&mut self.next[row(0)]);
            for (plane, age) in ages.iter().enumerate() {
                age.store_slice(&mut self.ages[row(plane)]);
            }
        }
    }

    #[inline(always)]
    fn buffer_mut(&mut self, plane: usize) -> &mut [u64] {
        match plane {
            0 => &mut self.live[..Self::BUFFER_WORDS],
            _ => &mut self.ages[(plane - 1) * Self::BUFFER_WORDS..][..Self::BUFFER_WORDS],
        }
    }

    /// The index in a buffer of row `y` of `window`.
    #[inline(always)]
    fn word_index(window: usize, y: usize, band_shift: u32) -> usize {
        let height_shift = WINDOW_SIDE.ilog2() - band_shift;
        let (band, row) = (y >> height_shift, y & ((1 << height_shift) - 1));
        (1 + row) * Self::LANES + (window << band_shift) + band
    }
}

#[inline(always)]
pub(crate) fn load_vector<S: Simd>(simd: S, words: &[u64]) -> S::u64s {
    simd_scope!(simd, S::u64s::from_slice(simd, words))
}

/// Packs the central 32 columns of two consecutive window rows into one word of a leaf.
#[inline(always)]
pub(crate) fn pack_center(even_row: u64, odd_row: u64) -> u64 {
    even_row >> MARGIN & LOW_HALF | odd_row << MARGIN & !LOW_HALF
}
