//! The core of a Life editor: a loop that takes input, edits or steps, and draws, with undo.
//!
//! `SCRIPT` simulates the input, and frames are printed to the terminal. With a windowing crate
//! such as softbuffer or minifb, show `pixels` instead.

use kvant::prelude::*;

const WIDTH: u32 = 32;
const HEIGHT: u32 = 12;

#[derive(Clone, Copy, Debug)]
enum Input {
    /// Flips the cell under this pixel.
    Click(u32, u32),
    Run(u64),
    Undo,
}

const SCRIPT: [Input; 5] = [
    Input::Run(8),
    Input::Click(18, 7),
    Input::Run(8),
    Input::Undo,
    Input::Undo,
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut life = Universe::new(&kvant::patterns::get("glider")?)?;
    let mut undo_stack = Vec::new();
    let viewport = Viewport::new(WIDTH, HEIGHT).with_centre(2, 2);
    let mut pixels = vec![0u32; (WIDTH * HEIGHT) as usize];

    for input in SCRIPT {
        match input {
            Input::Click(x, y) => {
                undo_stack.push(life.to_pattern());
                let (x, y) = viewport.cell_at(x, y);
                let (x, y) = (x.try_into()?, y.try_into()?);
                life.set(x, y, !life.get(x, y))?;
            }
            Input::Run(generations) => {
                undo_stack.push(life.to_pattern());
                life.step(generations)?;
            }
            Input::Undo => {
                if let Some(pattern) = undo_stack.pop() {
                    life.restore(&pattern)?;
                }
            }
        }
        life.render(&viewport, &mut pixels)?;
        println!(
            "{input:?}: generation {}, {} cells",
            life.generation(),
            life.population()
        );
        print_frame(&pixels);
    }
    Ok(())
}

fn print_frame(pixels: &[u32]) {
    let live = u32::from(Palette::default().live);
    for row in pixels.chunks(WIDTH as usize) {
        let cells = row
            .iter()
            .map(|&pixel| if pixel == live { "██" } else { " ·" });
        println!("{}", cells.collect::<String>());
    }
}
