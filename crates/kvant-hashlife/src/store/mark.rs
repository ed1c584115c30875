//! The mark phase of the garbage collector.
//!
//! It first marks everything that the roots reach. Then it takes nodes with cached results as *seeds*,
//! in order of decreasing [priority](super::eviction) and the newest first within a priority, and marks
//! what each seed and its result reach, until the marked bytes reach a quota.

use super::buffer::AllocError;
use super::eviction::{PRIORITY_COUNT, UsageStats, UsageSummary};
use super::executor::{CHUNK_LEN, Executor};
use super::mark_bits::MarkBits;
use super::node::{count_references, is_leaf};
use super::{EMPTY, EntryCounts, Id, Node, Tables, prefetch_node, strip_tag};
use crate::sync::AtomicU8;
use kvant_core::Stop;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// Priorities share a scan of the table while together they have at most one in this many of the nodes.
const SHARED_SCAN_DIVISOR: usize = 8;

/// The marks of both tables.
#[derive(Clone)]
pub(super) struct Marks {
    pub(super) nodes: MarkBits,
    pub(super) leaves: MarkBits,
}

impl Marks {
    pub(super) fn new(tables: &Tables) -> Result<Self, AllocError> {
        let marks = Self {
            nodes: MarkBits::new(tables.nodes.len())?,
            leaves: MarkBits::new(tables.leaves.len())?,
        };
        marks.nodes.insert(EMPTY as usize, false);
        marks.leaves.insert(EMPTY as usize, false);
        Ok(marks)
    }
}

/// One thread's share of a round.
#[derive(Clone, Default)]
#[repr(align(128))]
struct MarkTask {
    /// Marked nodes whose references are still to be marked.
    stack: Vec<Id>,
    /// The ids that are still to be scanned for seeds, from the end.
    seed_range: Range<usize>,
    /// What this task marked in the current round.
    marked: EntryCounts,
}

impl MarkTask {
    #[inline(always)]
    fn mark(&mut self, marks: &Marks, nodes: &[Node], id: Id, is_shared: bool) {
        let index = strip_tag(id);
        if is_leaf(id) {
            self.marked.leaves += usize::from(marks.leaves.insert(index as usize, is_shared));
        } else if marks.nodes.insert(index as usize, is_shared) {
            self.marked.nodes += 1;
            prefetch_node(nodes, index);
            self.stack.push(index);
        }
    }

    /// Marks `id`, and its result if it has one.
    #[inline(always)]
    fn mark_with_result(&mut self, marks: &Marks, nodes: &[Node], id: Id, is_shared: bool) {
        self.mark(marks, nodes, id, is_shared);
        if !is_leaf(id)
            && let Some(result) = nodes[strip_tag(id) as usize].result()
        {
            self.mark(marks, nodes, result, is_shared);
        }
    }
}

/// The state of the mark phase between rounds.
#[derive(Clone)]
pub(super) struct Marker {
    tasks: Vec<MarkTask>,
    /// Everything that is marked, the empty node and leaf included.
    pub(super) marked: EntryCounts,
    /// The priorities of the current scan. Lower ones are still to be scanned.
    priorities: Range<usize>,
    /// The current scan has assigned all ids from this one up to tasks.
    scan_end: usize,
}

impl Marker {
    /// Marks `roots` and their results.
    pub(super) fn new(marks: &Marks, nodes: &[Node], roots: impl Iterator<Item = Id>) -> Self {
        let mut task = MarkTask::default();
        roots.for_each(|root| task.mark_with_result(marks, nodes, root, false));
        Self {
            marked: std::mem::take(&mut task.marked) + EntryCounts::new(1, 1),
            tasks: vec![task],
            priorities: PRIORITY_COUNT..PRIORITY_COUNT,
            scan_end: 0,
        }
    }

    /// Completes or resumes the phase. No seed is taken once `quota_bytes` are marked.
    pub(super) fn run(
        &mut self,
        executor: Executor<'_>,
        (tables, marks): (&Tables, &Marks),
        (stats, summary): (&[AtomicU8], &UsageSummary),
        quota_bytes: usize,
    ) -> Result<(), Stop> {
        if self.tasks.len() < executor.round_len() {
            self.tasks.resize(executor.round_len(), MarkTask::default());
        }
        for round in 0.. {
            let free_bytes = quota_bytes.saturating_sub(tables.count_bytes(self.marked));
            if !self.plan_round(free_bytes > 0, tables.nodes.len(), summary) {
                break;
            }
            if round > 0 {
                executor.budget.check()?;
            }
            let task_quota_bytes = free_bytes.div_ceil(self.tasks.len());
            let is_seed: [bool; 256] = std::array::from_fn(|byte| {
                self.priorities.contains(&UsageStats(byte as u8).priority())
            });
            let (nodes, is_shared) = (&*tables.nodes.items, executor.is_parallel());
            executor.run_round(&mut self.tasks, |task| {
                for _ in 0..CHUNK_LEN {
                    if let Some(id) = task.stack.pop() {
                        let key = nodes[id as usize].key();
                        for &child in &key[..count_references(key)] {
                            task.mark(marks, nodes, child, is_shared);
                        }
                    } else if tables.count_bytes(task.marked) < task_quota_bytes
                        && let Some(id) = task.seed_range.rfind(|&id| {
                            is_seed[usize::from(stats[id].load(Relaxed))]
                                && nodes[id].result().is_some()
                        })
                    {
                        task.mark_with_result(marks, nodes, id as Id, is_shared);
                    } else {
                        break;
                    }
                }
            });
            for task in &mut self.tasks {
                self.marked = self.marked + std::mem::take(&mut task.marked);
            }
        }
        Ok(())
    }

    /// Distributes the stacks and the seed ranges over the tasks. Returns whether any work remains.
    fn plan_round(&mut self, takes_seeds: bool, node_count: usize, summary: &UsageSummary) -> bool {
        let task_count = self.tasks.len();
        let stacked: Vec<Id> = self
            .tasks
            .iter_mut()
            .flat_map(|task| task.stack.drain(..))
            .collect();
        for (position, &id) in stacked.iter().enumerate() {
            self.tasks[position % task_count].stack.push(id);
        }
        // The roots come first, and a seed's subtree before further seeds, since the quota must
        // account for them. `task_quota_bytes` cannot, as it is divided before the round.
        let is_scan_over =
            self.scan_end == 0 && self.tasks.iter().all(|task| task.seed_range.is_empty());
        if !takes_seeds || is_scan_over && !stacked.is_empty() {
            return !stacked.is_empty();
        }
        if is_scan_over {
            if !self.select_next_priorities(node_count, summary) {
                return false;
            }
            self.scan_end = node_count;
        }
        for task in self
            .tasks
            .iter_mut()
            .filter(|task| task.seed_range.is_empty())
        {
            task.seed_range = self.scan_end.saturating_sub(CHUNK_LEN)..self.scan_end;
            self.scan_end = task.seed_range.start;
        }
        true
    }

    /// Moves `priorities` down, and returns whether any node has them.
    fn select_next_priorities(&mut self, node_count: usize, summary: &UsageSummary) -> bool {
        self.priorities.end = self.priorities.start;
        let mut seed_count = 0;
        while let Some(&count) = summary.histogram[..self.priorities.start].last()
            && (seed_count == 0 || seed_count + count <= node_count / SHARED_SCAN_DIVISOR)
        {
            seed_count += count;
            self.priorities.start -= 1;
        }
        seed_count > 0
    }
}
