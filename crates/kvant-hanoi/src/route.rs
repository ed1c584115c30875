//! Routes between sorted states. A state is a slice `disk_pegs`: the peg of each disk, smallest first.

use crate::find_third_peg;
use crate::subtower_move::{MovePlanner, SubtowerMove};

/// The two states without the large disks that are already on their goal peg, which never need to move.
pub(crate) fn trim_matching_disks<'a>(start: &'a [u8], goal: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let largest = start.iter().zip(goal).rposition(|(a, b)| a != b);
    let count = largest.map_or(0, |i| i + 1);
    (&start[..count], &goal[..count])
}

pub(crate) fn is_tower(disk_pegs: &[u8]) -> bool {
    disk_pegs.array_windows().all(|[a, b]| a == b)
}

impl MovePlanner {
    /// A route from `start` to `goal`. On three pegs it is a shortest one.
    pub(crate) fn plan_route(self, start: &[u8], goal: &[u8]) -> Vec<SubtowerMove> {
        let (start, goal) = trim_matching_disks(start, goal);
        let disk = start.len() as u32;
        let ([smaller @ .., from], [smaller_goal @ .., to]) = (start, goal) else {
            return Vec::new();
        };
        let (from, to) = (*from, *to);
        if is_tower(start) && is_tower(goal) {
            return vec![SubtowerMove::tower(disk, from, to)];
        }
        // Gather the smaller disks on one peg, cross, and spread them out again from another.
        let join = |first: u8, crossing: &[SubtowerMove], last: u8| {
            let mut steps = self.gather(smaller, first);
            steps.extend(crossing);
            let spread = self.gather(smaller_goal, last).into_iter().rev();
            steps.extend(spread.map(SubtowerMove::reversed));
            steps
        };
        let via = find_third_peg(from, to);
        let once = || join(via, &[SubtowerMove::single(disk, from, to)], via);
        let (out, back) = (
            SubtowerMove::single(disk, from, via),
            SubtowerMove::single(disk, via, to),
        );
        let twice = || {
            join(
                to,
                &[out, SubtowerMove::tower(disk - 1, to, from), back],
                from,
            )
        };
        if self.must_visit_middle(disk, from, to) {
            twice()
        } else if self.banned.is_some_and(|banned| disk >= banned) {
            once()
        } else {
            std::cmp::min_by_key(once(), twice(), |steps| self.length(steps))
        }
    }

    /// Brings every disk to the peg `to`. The steps are found from the largest disk down, last first.
    pub(crate) fn gather(self, disk_pegs: &[u8], mut to: u8) -> Vec<SubtowerMove> {
        let mut steps = Vec::new();
        for (above, &from) in disk_pegs.iter().enumerate().rev() {
            let (above, disk) = (above as u32, above as u32 + 1);
            if from == to {
                continue;
            }
            let via = find_third_peg(from, to);
            if self.pegs > 3 {
                // Gathering on this disk first makes the subtower one that Frame-Stewart can move.
                steps.push(SubtowerMove::tower(disk, from, to));
                to = from;
            } else if self.must_visit_middle(disk, from, to) {
                steps.extend([
                    SubtowerMove::tower(above, from, to),
                    SubtowerMove::single(disk, via, to),
                ]);
                steps.extend([
                    SubtowerMove::tower(above, to, from),
                    SubtowerMove::single(disk, from, via),
                ]);
            } else {
                steps.extend([
                    SubtowerMove::tower(above, via, to),
                    SubtowerMove::single(disk, from, to),
                ]);
                to = via;
            }
        }
        steps.reverse();
        steps
    }
}
