//! Transition functions as decision diagrams, and their hash-consing builder.

use super::CellStates;
use crate::hash::HashMap;
use crate::rule::{Neighbourhood, RuleError};
use std::hash::Hash;

/// The maximum number of entries, which is nodes times states, in a diagram or in its construction.
pub const MAX_DIAGRAM_ENTRIES: usize = 1 << 24;

/// The maximum number of neighbourhoods on which a closure is evaluated.
const MAX_EVALUATION_COUNT: u128 = 1 << 28;

/// The offsets of the cells that a [`DecisionDiagram`] reads, in the order of Golly's `@TREE`: N, W, E,
/// S and the centre for von Neumann's neighbourhood, preceded by NW, NE, SW and SE for the others.
pub const fn input_offsets(neighbourhood: Neighbourhood) -> &'static [(i64, i64)] {
    const OFFSETS: &[(i64, i64)] = &[
        (-1, -1),
        (1, -1),
        (-1, 1),
        (1, 1),
        (0, -1),
        (-1, 0),
        (1, 0),
        (0, 1),
        (0, 0),
    ];
    match neighbourhood {
        Neighbourhood::VonNeumann => OFFSETS.split_at(4).1,
        _ => OFFSETS,
    }
}

/// A multi-state transition function, as an ordered decision diagram in which equal nodes are shared.
///
/// Each node has one entry for each state of one [input](input_offsets). An entry of a node of level 1
/// is the next state, and an entry of any other is the index of a node one level lower. Nodes are
/// numbered in post-order, so equal functions have equal diagrams, and the root is last.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DecisionDiagram {
    state_count: u16,
    neighbourhood: Neighbourhood,
    /// `state_count` entries for each node.
    entries: Vec<u32>,
    levels: Vec<u8>,
}

impl DecisionDiagram {
    /// The diagram of `next_state`, which is evaluated on every combination of states.
    ///
    /// # Errors
    /// If there are more than 2^28 combinations: the limit is 8 states for Moore's neighbourhood, 16
    /// for the hexagonal one and 48 for von Neumann's. [`from_fold`](Self::from_fold) has no such limit.
    /// Otherwise it fails as [`DiagramBuilder`] does.
    pub fn from_fn(
        state_count: u16,
        neighbourhood: Neighbourhood,
        next_state: impl FnMut(CellStates) -> u8,
    ) -> Result<Self, RuleError> {
        let is_allowed =
            |&count: &i64| (count as u128).pow(neighbourhood.size() + 1) <= MAX_EVALUATION_COUNT;
        let max_state_count = (2..=256).take_while(is_allowed).last().unwrap_or(2);
        RuleError::check_parameter("state count", state_count.into(), 2..=max_state_count)?;
        Self::from_classes(state_count, neighbourhood, |_, state| state, next_state)
    }

    /// Like [`from_fn`](Self::from_fn), for a function that depends on the neighbour at each offset only
    /// through `classify(offset, state)`. It is evaluated on one state of each class.
    pub(super) fn from_classes<C: PartialEq>(
        state_count: u16,
        neighbourhood: Neighbourhood,
        classify: impl Fn((i64, i64), u8) -> C,
        mut next_state: impl FnMut(CellStates) -> u8,
    ) -> Result<Self, RuleError> {
        let mut builder = DiagramBuilder::new(state_count, neighbourhood)?;
        let find_representatives = |&(dx, dy): &(i64, i64)| {
            let is_equivalent = |a: u8, b: u8| {
                !neighbourhood.contains(dx, dy) || classify((dx, dy), a) == classify((dx, dy), b)
            };
            let representatives = (0..state_count as u8).map(|state| {
                (0..state)
                    .find(|&other| is_equivalent(state, other))
                    .unwrap_or(state)
            });
            ((dx, dy), representatives.collect())
        };
        let offsets = input_offsets(neighbourhood);
        let inputs: Vec<_> = offsets[..offsets.len() - 1]
            .iter()
            .map(find_representatives)
            .collect();
        let cells = CellStates::from_fn(neighbourhood, |_, _| 0);
        let root = builder.add_function(&inputs, cells, &mut next_state)?;
        builder.build(root)
    }

    /// The diagram of a function that summarises the neighbours one at a time.
    ///
    /// Starting from `initial`, `fold(summary, input_index, state)` adds each neighbour in the order of
    /// [`input_offsets`], and `finish(summary, centre)` returns the next state. The time is proportional
    /// to the number of distinct summaries.
    ///
    /// # Errors
    /// [`RuleError::DiagramTooLarge`] if the summaries times `state_count` exceed
    /// [`MAX_DIAGRAM_ENTRIES`]. Otherwise it fails as [`DiagramBuilder`] does.
    pub fn from_fold<S: Clone + Eq + Hash>(
        state_count: u16,
        neighbourhood: Neighbourhood,
        initial: S,
        fold: impl FnMut(&S, usize, u8) -> S,
        finish: impl FnMut(&S, u8) -> u8,
    ) -> Result<Self, RuleError> {
        DiagramBuilder::new(state_count, neighbourhood)?.build_fold(initial, fold, finish)
    }

    /// The number of states, from 2 to 256.
    pub fn state_count(&self) -> u16 {
        self.state_count
    }

    /// The cells that count as neighbours.
    pub fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// The next state, given the states of the [inputs](input_offsets). An input that is missing or
    /// beyond the state count is read as 0.
    pub fn next_state(&self, inputs: &[u8]) -> u8 {
        let states = (0..input_offsets(self.neighbourhood).len())
            .map(|index| inputs.get(index).copied().unwrap_or(0));
        states.fold(self.root(), |node, state| self.entry(node, state)) as u8
    }

    /// Each node's level and entries, as the lines of a `@TREE` list them.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (u32, &[u32])> {
        let levels = self.levels.iter().map(|&level| level.into());
        levels.zip(self.entries.chunks_exact(self.state_count.into()))
    }

    fn root(&self) -> u32 {
        self.levels.len() as u32 - 1
    }

    fn entry(&self, node: u32, state: u8) -> u32 {
        let state_count = usize::from(self.state_count);
        let state = if usize::from(state) < state_count {
            state.into()
        } else {
            0
        };
        self.entries[node as usize * state_count + state]
    }

    /// The diagram with x and y swapped. That swaps three pairs of consecutive inputs, so the summary
    /// is a node of this diagram and, within a pair, the state that was read early.
    pub(super) fn transposed(&self) -> Self {
        let offsets = input_offsets(self.neighbourhood);
        let fold = |&(node, deferred): &(u32, Option<u8>), index: usize, state: u8| match deferred {
            Some(deferred) => (self.entry(self.entry(node, state), deferred), None),
            None if offsets[index].0 == offsets[index].1 => (self.entry(node, state), None),
            None => (node, Some(state)),
        };
        let finish = |&(node, _): &(u32, _), centre| self.entry(node, centre) as u8;
        let builder = DiagramBuilder::with_limit(self.state_count, self.neighbourhood, usize::MAX);
        (builder.build_fold((self.root(), None), fold, finish))
            .expect("every entry comes from a valid diagram")
    }
}

impl std::fmt::Debug for DecisionDiagram {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DecisionDiagram")
            .field("state_count", &self.state_count)
            .field("neighbourhood", &self.neighbourhood)
            .field("node_count", &self.levels.len())
            .finish()
    }
}

/// A node of a [`DiagramBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DiagramNode(u32);

/// Builds a [`DecisionDiagram`] from its leaves up, sharing equal nodes.
#[derive(Clone, Debug)]
pub struct DiagramBuilder {
    /// Every node added so far, reachable or not.
    nodes: DecisionDiagram,
    /// Maps a node's entries, followed by its level, to the node.
    indices: HashMap<Box<[u32]>, DiagramNode>,
    key: Vec<u32>,
    max_entry_count: usize,
}

impl DiagramBuilder {
    /// A builder with no nodes.
    ///
    /// # Errors
    /// [`RuleError::StateCount`] unless there are 2 to 256 states.
    pub fn new(state_count: u16, neighbourhood: Neighbourhood) -> Result<Self, RuleError> {
        match state_count {
            2..=256 => Ok(Self::with_limit(
                state_count,
                neighbourhood,
                MAX_DIAGRAM_ENTRIES,
            )),
            _ => Err(RuleError::state_count(&state_count.to_string())),
        }
    }

    fn with_limit(state_count: u16, neighbourhood: Neighbourhood, max_entry_count: usize) -> Self {
        Self {
            nodes: DecisionDiagram {
                state_count,
                neighbourhood,
                entries: Vec::new(),
                levels: Vec::new(),
            },
            indices: HashMap::default(),
            key: Vec::new(),
            max_entry_count,
        }
    }

    /// Adds a node of level 1, which maps each state of the centre to the next state.
    ///
    /// # Errors
    /// Unless there is one valid next state for each state, and beyond [`MAX_DIAGRAM_ENTRIES`].
    pub fn add_leaf(&mut self, next_states: &[u8]) -> Result<DiagramNode, RuleError> {
        let max_state = next_states.iter().copied().max().unwrap_or(0);
        let states = 0..=i64::from(self.nodes.state_count) - 1;
        RuleError::check_parameter("next state", max_state.into(), states)?;
        self.intern(1, next_states.iter().map(|&state| state.into()))
    }

    /// Adds a node that maps each state of a neighbour to a node one level lower.
    ///
    /// # Errors
    /// Unless there is one child for each state and all have the same level, below that of the root,
    /// and beyond [`MAX_DIAGRAM_ENTRIES`].
    pub fn add_branch(&mut self, children: &[DiagramNode]) -> Result<DiagramNode, RuleError> {
        let child_level = children.first().map_or(1, |&child| self.level_of(child));
        RuleError::check_parameter(
            "level of a child node",
            child_level,
            1..=self.root_level() - 1,
        )?;
        for &child in children {
            RuleError::check_parameter(
                "level of a child node",
                self.level_of(child),
                child_level..=child_level,
            )?;
        }
        self.intern(child_level as u8 + 1, children.iter().map(|child| child.0))
    }

    /// The diagram of the nodes that are reachable from `root`.
    ///
    /// # Errors
    /// Unless the level of `root` is the number of [inputs](input_offsets).
    pub fn build(self, root: DiagramNode) -> Result<DecisionDiagram, RuleError> {
        let level = self.root_level();
        RuleError::check_parameter("level of the root node", self.level_of(root), level..=level)?;
        let mut diagram = DecisionDiagram {
            entries: Vec::new(),
            levels: Vec::new(),
            ..self.nodes
        };
        self.copy_node(
            root.0 as usize,
            &mut vec![None; self.nodes.levels.len()],
            &mut diagram,
        );
        Ok(diagram)
    }

    fn root_level(&self) -> i64 {
        input_offsets(self.nodes.neighbourhood).len() as i64
    }

    /// The level of `node`, or 0 if it is from another builder and out of range.
    fn level_of(&self, node: DiagramNode) -> i64 {
        self.nodes
            .levels
            .get(node.0 as usize)
            .map_or(0, |&level| level.into())
    }

    fn check_size(&self, node_count: usize) -> Result<(), RuleError> {
        match node_count.saturating_mul(self.nodes.state_count.into()) <= self.max_entry_count {
            true => Ok(()),
            false => Err(RuleError::DiagramTooLarge),
        }
    }

    fn intern(
        &mut self,
        level: u8,
        entries: impl ExactSizeIterator<Item = u32>,
    ) -> Result<DiagramNode, RuleError> {
        let (entry_count, state_count) = (entries.len(), i64::from(self.nodes.state_count));
        RuleError::check_parameter(
            "entry count of a node",
            entry_count as i64,
            state_count..=state_count,
        )?;
        self.key.clear();
        self.key.extend(entries.chain([level.into()]));
        if let Some(&node) = self.indices.get(&self.key[..]) {
            return Ok(node);
        }
        self.check_size(self.nodes.levels.len() + 1)?;
        let node = DiagramNode(self.nodes.levels.len() as u32);
        self.nodes.levels.push(level);
        self.nodes.entries.extend(&self.key[..entry_count]);
        self.indices.insert(self.key[..].into(), node);
        Ok(node)
    }

    /// Appends `node` and its descendants to `target` in post-order, and returns its index there.
    fn copy_node(
        &self,
        node: usize,
        copies: &mut [Option<u32>],
        target: &mut DecisionDiagram,
    ) -> u32 {
        if let Some(copy) = copies[node] {
            return copy;
        }
        let (level, state_count) = (self.nodes.levels[node], usize::from(self.nodes.state_count));
        let mut entries = self.nodes.entries[node * state_count..][..state_count].to_vec();
        if level > 1 {
            for entry in &mut entries {
                *entry = self.copy_node(*entry as usize, copies, target);
            }
        }
        target.entries.extend(entries);
        target.levels.push(level);
        *copies[node].insert(target.root())
    }

    /// Adds the node of `next_state` restricted to `cells`. `inputs` has the offset of each neighbour
    /// that is still unassigned, and the first equivalent state for each of its states.
    fn add_function(
        &mut self,
        inputs: &[((i64, i64), Vec<u8>)],
        mut cells: CellStates,
        next_state: &mut impl FnMut(CellStates) -> u8,
    ) -> Result<DiagramNode, RuleError> {
        let Some(((offset, representatives), remaining_inputs)) = inputs.split_first() else {
            let next_states = &mut [0; 256][..self.nodes.state_count.into()];
            for (centre, next) in next_states.iter_mut().enumerate() {
                cells.set((0, 0), centre as u8);
                *next = next_state(cells);
            }
            return self.add_leaf(next_states);
        };
        let mut children = Vec::with_capacity(representatives.len());
        for &state in representatives {
            let child = match children.get(usize::from(state)) {
                Some(&child) => child,
                None => {
                    cells.set(*offset, state);
                    self.add_function(remaining_inputs, cells, next_state)?
                }
            };
            children.push(child);
        }
        self.add_branch(&children)
    }

    /// Enumerates the summaries of each level from the root down, then adds their nodes from the leaves up.
    fn build_fold<S: Clone + Eq + Hash>(
        mut self,
        initial: S,
        mut fold: impl FnMut(&S, usize, u8) -> S,
        mut finish: impl FnMut(&S, u8) -> u8,
    ) -> Result<DecisionDiagram, RuleError> {
        let state_count = usize::from(self.nodes.state_count);
        let states = || (0..state_count).map(|state| state as u8);
        let (mut summaries, mut summary_count) = (vec![initial], 1);
        let mut child_indices_by_level = Vec::new();
        for input_index in 0..self.root_level() as usize - 1 {
            let (mut indices, mut child_indices) = (HashMap::<S, u32>::default(), Vec::new());
            for summary in summaries {
                for state in states() {
                    let new_index = indices.len() as u32;
                    child_indices.push(
                        *indices
                            .entry(fold(&summary, input_index, state))
                            .or_insert(new_index),
                    );
                }
                self.check_size(summary_count + indices.len())?;
            }
            summary_count += indices.len();
            let mut indexed: Vec<_> = indices.into_iter().collect();
            indexed.sort_unstable_by_key(|&(_, index)| index);
            summaries = indexed.into_iter().map(|(summary, _)| summary).collect();
            child_indices_by_level.push(child_indices);
        }
        let add_leaf = |summary| {
            self.add_leaf(
                &states()
                    .map(|centre| finish(&summary, centre))
                    .collect::<Vec<_>>(),
            )
        };
        let mut nodes: Vec<DiagramNode> = summaries
            .into_iter()
            .map(add_leaf)
            .collect::<Result<_, _>>()?;
        for child_indices in child_indices_by_level.into_iter().rev() {
            let children: Vec<_> = child_indices
                .into_iter()
                .map(|index| nodes[index as usize])
                .collect();
            nodes = children
                .chunks(state_count)
                .map(|children| self.add_branch(children))
                .collect::<Result<_, _>>()?;
        }
        self.build(nodes[0])
    }
}
