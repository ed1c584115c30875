//! A pattern as runs of equal cells, found a word at a time.

use crate::pattern::Bands;
use crate::tile;

/// Adjacent cells of one row in one nonzero state.
#[derive(Clone, Copy, Debug)]
pub struct CellRun {
    /// The leftmost column.
    pub x: u64,
    /// The row.
    pub y: u64,
    /// The number of cells.
    pub length: u64,
    /// Their state.
    pub state: u8,
}

/// Visits the maximal runs in row-major order. `bands` are those of a pattern whose bounds start at the
/// origin. `poll` receives the number of tiles in each row, whether or not the row has a run.
#[inline(always)]
pub fn for_each_run<E>(
    bands: Bands,
    mut poll: impl FnMut(u64) -> Result<(), E>,
    mut visit: impl FnMut(CellRun) -> Result<(), E>,
) -> Result<(), E> {
    for band in bands {
        let tiles: Vec<_> = band.tiles().collect();
        for row in 0..tile::SIDE {
            poll(tiles.len() as u64)?;
            let y = (band.y() + row as i64) as u64;
            let mut run = CellRun {
                x: 0,
                y,
                length: 0,
                state: 0,
            };
            for &(tile_x, planes) in &tiles {
                let changes = |plane: &tile::Tile| plane[row] ^ plane[row] << 1;
                let changes = planes.iter().fold(0, |any, plane| any | changes(plane));
                let mut starts = changes & tile::occupied(planes, row);
                while starts != 0 {
                    let column = starts.trailing_zeros();
                    starts &= starts - 1;
                    let x = (tile_x + i64::from(column)) as u64;
                    let length = (changes >> column >> 1 | 1 << (63 - column)).trailing_zeros() + 1;
                    let state = tile::state_at(planes.iter().map(|plane| plane[row]), column);
                    if column > 0 || x != run.x + run.length || state != run.state {
                        if run.length > 0 {
                            visit(run)?;
                        }
                        run = CellRun {
                            x,
                            y,
                            length: 0,
                            state,
                        };
                    }
                    run.length += u64::from(length);
                }
            }
            if run.length > 0 {
                visit(run)?;
            }
        }
    }
    Ok(())
}
