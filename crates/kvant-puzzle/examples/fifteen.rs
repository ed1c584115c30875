//! The 15-puzzle, solved optimally by A*. The optional argument is the seed of the scramble.

use kvant_puzzle::{Puzzle, SearchError};

/// The tile in each square, row by row. 0 is the blank.
type Tiles = [u8; 16];

/// Tile `n` belongs in square `n`.
const GOAL: Tiles = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
const MAX_STATES: usize = 20_000_000;

struct Fifteen;

fn find_square(tiles: &Tiles, tile: u8) -> Option<usize> {
    tiles.iter().position(|&found| found == tile)
}

fn compute_distance(a: usize, b: usize) -> usize {
    (a % 4).abs_diff(b % 4) + (a / 4).abs_diff(b / 4)
}

/// Of the tiles that are in their goal row or column, how many must leave it to let the others pass:
/// all but a longest increasing subsequence.
fn count_conflicts(tiles: impl Iterator<Item = u8>) -> usize {
    let (mut tails, mut conflict_count) = ([u8::MAX; 4], 0);
    for tile in tiles.filter(|&tile| tile != 0) {
        let index = tails.partition_point(|&tail| tail < tile);
        conflict_count += usize::from(std::mem::replace(&mut tails[index], tile) != u8::MAX);
    }
    conflict_count
}

impl Puzzle for Fifteen {
    type State = Tiles;
    /// The tile that slides into the blank.
    type Move = u8;
    type Illegal = &'static str;
    type Solution = Result<Vec<u8>, SearchError>;

    fn moves(&self, tiles: &Tiles) -> impl Iterator<Item = u8> {
        let blank = find_square(tiles, 0).unwrap_or(0);
        let adjacent = (0..16).filter(move |&square| compute_distance(square, blank) == 1);
        adjacent.map(|square| tiles[square])
    }

    fn apply(&self, tiles: &mut Tiles, tile: u8) -> Result<(), &'static str> {
        let squares = find_square(tiles, tile).zip(find_square(tiles, 0));
        let adjacent = squares.filter(|&(square, blank)| compute_distance(square, blank) == 1);
        let (square, blank) = adjacent.ok_or("the tile is not adjacent to the blank")?;
        tiles.swap(square, blank);
        Ok(())
    }

    fn is_solved(&self, tiles: &Tiles) -> bool {
        *tiles == GOAL
    }

    fn solve(&self, tiles: &Tiles) -> Self::Solution {
        self.search(tiles, MAX_STATES)
    }

    /// The Manhattan distance, plus two moves for each linear conflict.
    fn heuristic(&self, tiles: &Tiles) -> Option<usize> {
        let occupied = (0..16).filter(|&square| tiles[square] != 0);
        let distances = occupied.map(|square| compute_distance(square, tiles[square].into()));
        let conflicts = (0..4u8).map(|line| {
            let tile_at = |square: u8| tiles[usize::from(square)];
            let row = (0..4)
                .map(|x| tile_at(4 * line + x))
                .filter(|tile| tile / 4 == line);
            let column = (0..4)
                .map(|y| tile_at(4 * y + line))
                .filter(|tile| tile % 4 == line);
            count_conflicts(row) + count_conflicts(column)
        });
        Some(distances.sum::<usize>() + 2 * conflicts.sum::<usize>())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seed = std::env::args().nth(1).map_or(Ok(1), |text| text.parse())?;
    let mut tiles = GOAL;
    Fifteen.scramble(&mut tiles, 1000, seed);
    tiles.chunks(4).for_each(|row| println!("{row:2?}"));
    let moves = Fifteen.solve(&tiles)?;
    println!("{} moves: {moves:?}", moves.len());
    Ok(())
}

#[test]
fn random_positions_are_solved_in_their_optimal_lengths() {
    // Instances 12 and 79 of R. Korf, Depth-first iterative-deepening (1985).
    for (tiles, length) in [
        ([14, 1, 9, 6, 4, 8, 12, 5, 7, 2, 3, 0, 10, 11, 13, 15], 45),
        ([0, 1, 9, 7, 11, 13, 5, 3, 14, 12, 4, 2, 8, 6, 10, 15], 42),
    ] {
        let moves = Fifteen.solve(&tiles).unwrap();
        assert_eq!(moves.len(), length);
        assert_eq!(Fifteen.replay(&tiles, moves), Ok(GOAL));
    }
}

#[test]
fn lengths_agree_with_breadth_first_search() {
    for (tiles, distance) in Fifteen.explore(&GOAL, 50_000).flatten().step_by(97) {
        assert_eq!(Fifteen.solve(&tiles).unwrap().len(), distance);
    }
}

#[test]
fn a_scramble_never_slides_the_same_tile_back() {
    let moves = Fifteen.scramble(&mut { GOAL }, 1000, 1);
    assert!(moves.len() == 1000 && moves.array_windows().all(|[a, b]| a != b));
}
