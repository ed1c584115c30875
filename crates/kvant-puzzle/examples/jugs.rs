//! A puzzle of your own: share eight litres equally, with jugs that hold 8, 5 and 3.

use kvant_puzzle::{Puzzle, SearchError};

struct Jugs {
    sizes: [u8; 3],
    goal: [u8; 3],
}

impl Puzzle for Jugs {
    type State = [u8; 3];
    /// Pour from one jug into another, until the first is empty or the second full.
    type Move = (usize, usize);
    type Illegal = &'static str;
    type Solution = Result<Vec<Self::Move>, SearchError>;

    fn moves(&self, &litres: &[u8; 3]) -> impl Iterator<Item = Self::Move> {
        let pours = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)].into_iter();
        pours.filter(move |&pour| self.apply(&mut { litres }, pour).is_ok())
    }

    fn apply(&self, litres: &mut [u8; 3], (from, to): Self::Move) -> Result<(), &'static str> {
        let poured = litres[from].min(self.sizes[to] - litres[to]);
        litres[from] -= poured;
        litres[to] += poured;
        (poured > 0).ok_or("nothing would flow")
    }

    fn is_solved(&self, litres: &[u8; 3]) -> bool {
        *litres == self.goal
    }

    fn solve(&self, litres: &[u8; 3]) -> Self::Solution {
        self.search(litres, 1000)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (sizes, goal) = ([8, 5, 3], [4, 4, 0]);
    let (jugs, mut litres) = (Jugs { sizes, goal }, [8, 0, 0]);
    for (from, to) in jugs.solve(&litres)? {
        jugs.apply(&mut litres, (from, to))?;
        println!(
            "pour the {} into the {}: {litres:?}",
            sizes[from], sizes[to]
        );
    }
    Ok(())
}

#[test]
fn seven_pours_are_needed() {
    let (sizes, goal) = ([8, 5, 3], [4, 4, 0]);
    assert_eq!(Jugs { sizes, goal }.solve(&[8, 0, 0]).unwrap().len(), 7);
}
