//! Keeps a byte for each cell of a torus up to date, by copying only the cells that change.

use kvant::ChangeTracker;
use kvant::prelude::*;

const SIDE: usize = 256;

fn main() -> kvant::Result<()> {
    let mut board = Grid::torus(SIDE as u64, SIDE as u64)?;
    let area = board.area();
    let noise: Vec<u8> = (0..SIDE * SIDE)
        .map(|index| u8::from(index * (index % 1009) % 23 < 9))
        .collect();
    board.write_states(area, &noise)?;

    let mut tracker = ChangeTracker::new(area)?;
    let mut texture = vec![0; SIDE * SIDE];
    for _ in 0..5 {
        board.step(100)?;
        tracker.update(&board)?;
        for (x, y, state) in tracker.changed_cells() {
            texture[(y - area.y) as usize * SIDE + (x - area.x) as usize] = state;
        }
        println!(
            "generation {}: {} cells changed",
            board.generation(),
            tracker.changed_cells().count()
        );
    }

    let mut states = vec![0; SIDE * SIDE];
    board.read_states(area, &mut states)?;
    assert_eq!(texture, states);
    Ok(())
}
