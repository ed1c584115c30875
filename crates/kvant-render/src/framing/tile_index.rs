//! A pattern's tiles by position, for reading single cells and for listing cells from one side.

use kvant_core::hash::HashMap;
use kvant_core::pattern::Band;
use kvant_core::tile::{self, SIDE, Tile};
use kvant_core::topology::Side;

/// x and y.
pub(super) type Position = (i64, i64);

pub(super) struct TileIndex<'a> {
    /// The top left cell of any tile, with which all the others are aligned.
    origin: Position,
    /// The planes of each tile that has a cell, by its top left cell.
    tiles: HashMap<Position, &'a [Tile]>,
}

impl<'a> TileIndex<'a> {
    pub(super) fn new(bands: &'a [Band]) -> Self {
        let list_tiles = |band: &'a Band| band.tiles().map(|(x, planes)| ((x, band.y()), planes));
        let tiles: HashMap<_, _> = bands.iter().flat_map(list_tiles).collect();
        let origin = tiles.keys().next().copied().unwrap_or_default();
        Self { origin, tiles }
    }

    pub(super) fn get_state(&self, (x, y): Position) -> u8 {
        let [column, row] =
            [x - self.origin.0, y - self.origin.1].map(|offset| offset.rem_euclid(SIDE as i64));
        self.tiles.get(&(x - column, y - row)).map_or(0, |planes| {
            tile::state_at(
                planes.iter().map(|plane| plane[row as usize]),
                column as u32,
            )
        })
    }

    /// The nonzero cells in order of their distance from `side`. Only one row or column of tiles is
    /// expanded at a time.
    pub(super) fn iter_cells_from(&self, side: Side) -> impl Iterator<Item = Position> {
        let get_depth = move |&(x, y): &Position| match side {
            Side::Top => y,
            Side::Bottom => -y,
            Side::Left => x,
            Side::Right => -x,
        };
        let mut corners: Vec<Position> = self.tiles.keys().copied().collect();
        corners.sort_unstable_by_key(get_depth);
        let mut corners = corners.into_iter().peekable();
        let expand_next_line = move || {
            let (depth, mut cells) = (get_depth(corners.peek()?), Vec::new());
            while let Some(corner) = corners.next_if(|corner| get_depth(corner) == depth) {
                self.push_cells(corner, &mut cells);
            }
            cells.sort_unstable_by_key(get_depth);
            Some(cells)
        };
        std::iter::from_fn(expand_next_line).flatten()
    }

    fn push_cells(&self, (left, top): Position, cells: &mut Vec<Position>) {
        let planes = self.tiles[&(left, top)];
        for row in 0..SIDE {
            let mut columns = tile::occupied(planes, row);
            while let Some(column) = columns.lowest_one() {
                cells.push((left + i64::from(column), top + row as i64));
                columns &= columns - 1;
            }
        }
    }
}
