//! Moves cells between stored tiles and batches of windows.

use super::shape::{HALO, SIDE, TileShape, WINDOW_SIDE, bit_range};
use super::store::{TileHeader, TileId};
use super::tile_bitmap::TileBitmap;
use super::window_batch::{WindowBatch, group_size};
use fearless_simd::{prelude::*, u32x4, u32x8};
use kvant_kernel::simd_scope;

/// One plane of one generation of every tile.
#[derive(Clone, Copy)]
pub(super) struct PlaneView<'a> {
    /// The bitmap of tile `id` is at `id * stride`.
    pub(super) bitmaps: &'a [TileBitmap],
    pub(super) stride: usize,
}

impl<'a> PlaneView<'a> {
    #[inline(always)]
    fn rows_of(self, id: TileId) -> &'a [u32; SIDE] {
        &self.bitmaps[id as usize * self.stride].0
    }
}

/// The first window row of each of a window's four vectors. The last vector wraps, so it holds the
/// southern halo and then the northern.
const FIRST_ROWS: [usize; 4] = [HALO, HALO + 8, HALO + 16, HALO + SIDE];

/// Fills `batch` with the windows of `ids`. Unless `IS_REGULAR`, they may have any shape.
#[inline(always)]
pub(super) fn gather_windows<S: Simd, const IS_REGULAR: bool>(
    simd: S,
    headers: &[TileHeader],
    plane: PlaneView<'_>,
    ids: &[TileId],
    batch: &mut WindowBatch,
) {
    let mut parts = [[u32x8::splat(simd, 0); 8]; 4];
    for group in 0..S::u32s::LEN / group_size::<S>() {
        let first_window = group * group_size::<S>();
        let ids = &ids[first_window..][..group_size::<S>()];
        for index in 0..group_size::<S>() {
            let header = &headers[ids[index] as usize];
            let window = match IS_REGULAR || header.shape == TileShape::REGULAR {
                true => load_regular_window(simd, plane, header),
                false => load_irregular_window(simd, plane, header),
            };
            [
                parts[0][index],
                parts[1][index],
                parts[2][index],
                parts[3][index],
            ] = window;
        }
        for (first_row, part) in FIRST_ROWS.into_iter().zip(&parts) {
            batch.store_transposed(first_window, first_row, *part);
        }
    }
}

/// Rows of a tile with the nearest columns of the tiles to its west and east.
#[inline(always)]
fn join_columns<S: Simd>([west, middle, east]: [u32x8<S>; 3], shape: TileShape) -> u32x8<S> {
    simd_scope!(
        middle.simd,
        west >> u32::from(shape.x.previous_size) | middle | east << u32::from(shape.x.size)
    )
}

#[inline(always)]
fn load_joined<S: Simd>(simd: S, tiles: [&[u32; SIDE]; 3], y: usize, shape: TileShape) -> u32x8<S> {
    simd_scope!(simd, {
        let [west, middle, east] = tiles;
        let rows = [
            u32x8::from_slice(simd, &west[y..y + 8]),
            u32x8::from_slice(simd, &middle[y..y + 8]),
            u32x8::from_slice(simd, &east[y..y + 8]),
        ];
        join_columns(rows, shape)
    })
}

#[inline(always)]
fn load_regular_window<S: Simd>(
    simd: S,
    plane: PlaneView<'_>,
    header: &TileHeader,
) -> [u32x8<S>; 4] {
    #[inline(always)]
    fn load_halo<S: Simd>(simd: S, south: &[u32; SIDE], north: &[u32; SIDE]) -> u32x8<S> {
        simd_scope!(
            simd,
            u32x4::from_slice(simd, &south[..HALO])
                .combine(u32x4::from_slice(simd, &north[SIDE - HALO..]))
        )
    }
    let [nw, n, ne, w, centre, e, sw, s, se] = header.links;
    let middle = [plane.rows_of(w), plane.rows_of(centre), plane.rows_of(e)];
    let halo = [
        load_halo(simd, plane.rows_of(sw), plane.rows_of(nw)),
        load_halo(simd, plane.rows_of(s), plane.rows_of(n)),
        load_halo(simd, plane.rows_of(se), plane.rows_of(ne)),
    ];
    [
        load_joined(simd, middle, 0, TileShape::REGULAR),
        load_joined(simd, middle, 8, TileShape::REGULAR),
        load_joined(simd, middle, 16, TileShape::REGULAR),
        join_columns(halo, TileShape::REGULAR),
    ]
}

#[inline(always)]
fn load_irregular_window<S: Simd>(
    simd: S,
    plane: PlaneView<'_>,
    header: &TileHeader,
) -> [u32x8<S>; 4] {
    // The middle tile starts at index `SIDE`. Each row of tiles overwrites the unused rows of the one above.
    let mut rows = [0; 3 * SIDE];
    let TileShape { y, .. } = header.shape;
    let starts = [
        SIDE - usize::from(y.previous_size),
        SIDE,
        SIDE + usize::from(y.size),
    ];
    for (ids, start) in header.links.as_chunks::<3>().0.iter().zip(starts) {
        let tiles = [
            plane.rows_of(ids[0]),
            plane.rows_of(ids[1]),
            plane.rows_of(ids[2]),
        ];
        for y in [0, 8, 16] {
            load_joined(simd, tiles, y, header.shape).store_slice(&mut rows[start + y..][..8]);
        }
    }
    rows.copy_within(SIDE - HALO..SIDE, SIDE + WINDOW_SIDE - HALO);
    let mut window = [u32x8::splat(simd, 0); 4];
    for (part, rows) in window.iter_mut().zip(rows[SIDE..].as_chunks::<8>().0) {
        *part = u32x8::simd_from(simd, *rows);
    }
    window
}

/// Copies window i's own tile to `bitmaps[indices[i]]`. Cells beyond an irregular tile's size must already
/// be clear.
#[inline(always)]
pub(super) fn scatter_tiles<S: Simd>(
    simd: S,
    batch: &WindowBatch,
    bitmaps: &mut [TileBitmap],
    indices: &[usize],
) {
    for group in 0..S::u32s::LEN / group_size::<S>() {
        let first_window = group * group_size::<S>();
        let indices = &indices[first_window..][..group_size::<S>()];
        scatter_rows::<S, 0>(
            batch.load_transposed(simd, first_window, HALO),
            bitmaps,
            indices,
        );
        scatter_rows::<S, 8>(
            batch.load_transposed(simd, first_window, HALO + 8),
            bitmaps,
            indices,
        );
        scatter_rows::<S, 16>(
            batch.load_transposed(simd, first_window, HALO + 16),
            bitmaps,
            indices,
        );
    }
}

#[inline(always)]
fn scatter_rows<S: Simd, const Y: usize>(
    windows: [u32x8<S>; 8],
    bitmaps: &mut [TileBitmap],
    indices: &[usize],
) {
    simd_scope!(windows[0].simd, {
        for window in 0..group_size::<S>() {
            let rows = windows[window] & bit_range(HALO as u32, (HALO + SIDE) as u32);
            rows.store_slice(&mut bitmaps[indices[window]].0[Y..Y + 8]);
        }
    });
}
