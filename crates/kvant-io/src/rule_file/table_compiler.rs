//! Compiles a rule table to a decision diagram, without enumerating neighbourhoods.
//!
//! 1. Each transition is expanded over its bound variables and its rotations and reflections. An
//!    expanded transition is a [`Residual`]: the sets of states that the unread neighbours must be in,
//!    and an output. Under `permute` the sets are sorted, and a neighbour may satisfy any of them.
//! 2. For each state of the centre, a subset construction turns the list of residuals, in priority
//!    order, into a reduced diagram over the neighbours. Fixing the centre first keeps the lists short.
//! 3. The product of those diagrams is the [`DecisionDiagram`], which reads the centre last.
//!
//! States that belong to the same sets form a class, and step 2 branches on classes.

use super::table::{RuleTable, TableSymmetry, Transition};
use super::tree::{BYTES_PER_ENTRY, BYTES_PER_NODE};
use crate::budget_poller::BudgetPoller;
use crate::{Limit, Result};
use kvant_core::hash::{HashMap, HashSet};
use kvant_core::rule::{DecisionDiagram, input_offsets};
use kvant_core::{Budget, MemoryCap};
use std::hash::Hash;
use std::rc::Rc;

/// The limit on the number of transitions after step 1.
const MAX_EXPANDED_TRANSITIONS: u64 = 1 << 22;

/// The limit on the work of all steps. A unit takes a few nanoseconds.
const MAX_WORK: u64 = 1 << 28;

/// The units of work and of memory for one entry of a hash table.
const LOOKUP_WORK: u64 = 8;
const ENTRY_BYTES: u64 = 80;

/// An index into `Compiler::sets`. The set of one state has that state as its index.
type SetId = u32;

/// An index into `Compiler::residuals`. A residual with no unread neighbour has its output as index.
type ResidualId = u32;

/// A next state, [`UNCHANGED`], or [`FIRST_NODE`] plus an index into `Compiler::nodes`.
type Decision = u32;

const UNCHANGED: Decision = 256;
const FIRST_NODE: Decision = 257;

/// The part of an expanded transition that is still to be matched, as a linked list of sets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Residual {
    /// The first set and the rest of the list, unless the list is empty.
    head: Option<(SetId, ResidualId)>,
    output: u8,
    /// Whether every set in the list contains every state.
    always_matches: bool,
}

/// Assigns consecutive indices to distinct values.
struct ValueInterner<T> {
    indices: HashMap<T, u32>,
    values: Vec<T>,
}

impl<T: Clone + Eq + Hash> ValueInterner<T> {
    fn new() -> Self {
        Self {
            indices: HashMap::default(),
            values: Vec::new(),
        }
    }

    /// Returns the index of `value`, which owns `heap_bytes`.
    fn intern(&mut self, value: T, heap_bytes: usize, meter: &mut Meter) -> Result<u32> {
        meter.add_work(LOOKUP_WORK + heap_bytes as u64 / 8)?;
        if let Some(&index) = self.indices.get(&value) {
            return Ok(index);
        }
        meter.allocate(ENTRY_BYTES + heap_bytes as u64)?;
        let index = self.values.len() as u32;
        self.indices.insert(value.clone(), index);
        self.values.push(value);
        Ok(index)
    }
}

impl<T> std::ops::Index<u32> for ValueInterner<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        &self.values[index as usize]
    }
}

/// Enforces [`MAX_WORK`], the memory cap and the budget.
struct Meter<'a> {
    work: u64,
    allocated_bytes: u64,
    memory_cap: MemoryCap,
    poller: BudgetPoller<'a>,
}

impl Meter<'_> {
    fn add_work(&mut self, work: u64) -> Result<()> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(Limit::TableWork(MAX_WORK).into());
        }
        self.poller.add_work(work)
    }

    fn allocate(&mut self, bytes: u64) -> Result<()> {
        self.allocated_bytes += bytes;
        if self.allocated_bytes > self.memory_cap.bytes() {
            self.memory_cap.check(self.allocated_bytes)?;
        }
        Ok(())
    }
}

struct Compiler<'a> {
    table: &'a RuleTable,
    meter: Meter<'a>,
    /// Sorted lists of states.
    sets: ValueInterner<Rc<[u8]>>,
    residuals: ValueInterner<Residual>,
    /// The class of each state, and for each set that a residual uses, its classes.
    state_classes: Vec<usize>,
    class_count: usize,
    set_classes: Vec<Rc<[usize]>>,
    /// Under `permute`: each set of a residual, with the residual that remains without it.
    removals: HashMap<ResidualId, Rc<[(SetId, ResidualId)]>>,
    /// For each residual, the value of `list_count` when it was last seen in a list.
    last_seen: Vec<u64>,
    list_count: u64,
    compiled_lists: HashMap<Vec<ResidualId>, Decision>,
    /// Each node's decision for each class of the next neighbour.
    nodes: ValueInterner<Rc<[Decision]>>,
}

pub(super) fn compile_table(
    table: &RuleTable,
    memory_cap: MemoryCap,
    budget: &Budget,
) -> Result<DecisionDiagram> {
    let arrangements = list_arrangements(table);
    check_expansion(table, arrangements.len() as u64)?;
    let mut compiler = Compiler::new(table, memory_cap, budget)?;
    let mut lists_by_centre = vec![Vec::new(); table.state_count.into()];
    for transition in &table.transitions {
        compiler.expand_transition(transition, &arrangements, &mut lists_by_centre)?;
    }
    compiler.classify_states()?;
    let roots = lists_by_centre
        .into_iter()
        .map(|list| compiler.compile_list(list));
    let roots: Vec<Decision> = roots.collect::<Result<_>>()?;
    compiler.build_product(&roots)
}

/// For each rotation and reflection, the index in the ring of each neighbour that the diagram reads.
fn list_arrangements(table: &RuleTable) -> Vec<Vec<usize>> {
    let ring = table.neighborhood.ring;
    let offsets = input_offsets(table.neighborhood.neighbourhood).iter();
    let indices = offsets.filter_map(|offset| ring.iter().position(|input| input == offset));
    let TableSymmetry::Dihedral {
        rotation_count,
        has_reflection,
    } = table.symmetry
    else {
        return vec![indices.collect()];
    };
    let mut arrangements = Vec::new();
    for shift in (0..ring.len()).step_by(ring.len() / rotation_count) {
        let rotated = indices.clone().map(|index| (index + shift) % ring.len());
        arrangements.push(rotated.clone().collect());
        if has_reflection {
            arrangements.push(
                rotated
                    .map(|index| (ring.len() - index) % ring.len())
                    .collect(),
            );
        }
    }
    arrangements
}

fn get_bound_states(transition: &Transition, mask: u16) -> &[u8] {
    &transition.fields[mask.trailing_zeros() as usize]
}

/// The number of assignments of a transition's bound variables, which is at most 256^5.
fn count_assignments(transition: &Transition) -> u64 {
    let masks = transition.bound_masks.iter();
    masks
        .map(|&mask| get_bound_states(transition, mask).len() as u64)
        .product()
}

fn check_expansion(table: &RuleTable, arrangement_count: u64) -> Result<()> {
    let mut expanded_count = 0;
    for transition in &table.transitions {
        expanded_count += count_assignments(transition) * arrangement_count;
        if expanded_count > MAX_EXPANDED_TRANSITIONS {
            return Err(transition
                .position
                .error(Limit::TableTransitions(MAX_EXPANDED_TRANSITIONS)));
        }
    }
    Ok(())
}

impl<'a> Compiler<'a> {
    fn new(table: &'a RuleTable, memory_cap: MemoryCap, budget: &'a Budget) -> Result<Self> {
        let mut meter = Meter {
            work: 0,
            allocated_bytes: 0,
            memory_cap,
            poller: BudgetPoller::new(budget),
        };
        let (mut sets, mut residuals) = (ValueInterner::new(), ValueInterner::new());
        for output in (0..table.state_count).map(|state| state as u8) {
            sets.intern(Rc::from([output]), 1, &mut meter)?;
            let residual = Residual {
                head: None,
                output,
                always_matches: true,
            };
            residuals.intern(residual, 0, &mut meter)?;
        }
        Ok(Self {
            table,
            meter,
            sets,
            residuals,
            state_classes: vec![0; table.state_count.into()],
            class_count: 1,
            set_classes: Vec::new(),
            removals: HashMap::default(),
            last_seen: Vec::new(),
            list_count: 0,
            compiled_lists: HashMap::default(),
            nodes: ValueInterner::new(),
        })
    }

    fn intern_set(&mut self, states: &[u8]) -> Result<SetId> {
        if let &[state] = states {
            return Ok(state.into());
        }
        let mut sorted = states.to_vec();
        sorted.sort_unstable();
        self.sets
            .intern(sorted.into(), states.len(), &mut self.meter)
    }

    /// The residual that matches `sets` and then `rest`.
    fn prepend_sets(&mut self, sets: &[SetId], mut rest: ResidualId) -> Result<ResidualId> {
        for &set in sets.iter().rev() {
            let tail = self.residuals[rest];
            let is_full = self.sets[set].len() == usize::from(self.table.state_count);
            let residual = Residual {
                head: Some((set, rest)),
                output: tail.output,
                always_matches: is_full && tail.always_matches,
            };
            rest = self.residuals.intern(residual, 0, &mut self.meter)?;
        }
        Ok(rest)
    }

    /// Step 1: appends the expansions of `transition` to the list of each centre that they match.
    fn expand_transition(
        &mut self,
        transition: &Transition,
        arrangements: &[Vec<usize>],
        lists_by_centre: &mut [Vec<ResidualId>],
    ) -> Result<()> {
        let fields = transition
            .fields
            .iter()
            .map(|states| self.intern_set(states));
        let mut fields: Vec<SetId> = fields.collect::<Result<_>>()?;
        let mut neighbors = Vec::new();
        for mut assignment in 0..count_assignments(transition) as usize {
            for &mask in &transition.bound_masks {
                let states = get_bound_states(transition, mask);
                for index in (0..fields.len()).filter(|index| mask >> index & 1 == 1) {
                    fields[index] = states[assignment % states.len()].into();
                }
                assignment /= states.len();
            }
            let (centre, ring, output) = (fields[0], &fields[1..], fields[fields.len() - 1]);
            for arrangement in arrangements {
                neighbors.clear();
                neighbors.extend(arrangement.iter().map(|&index| ring[index]));
                if self.table.symmetry == TableSymmetry::Permute {
                    neighbors.sort_unstable();
                }
                let residual = self.prepend_sets(&neighbors, output)?;
                let centre_count = self.sets[centre].len() as u64;
                self.meter.add_work(centre_count)?;
                self.meter.allocate(8 * centre_count)?;
                for &state in self.sets[centre].iter() {
                    lists_by_centre[usize::from(state)].push(residual);
                }
            }
        }
        Ok(())
    }

    /// Partitions the states by the sets that the residuals use.
    fn classify_states(&mut self) -> Result<()> {
        let mut is_used = vec![false; self.sets.values.len()];
        for (set, _) in self
            .residuals
            .values
            .iter()
            .filter_map(|residual| residual.head)
        {
            is_used[set as usize] = true;
        }
        for (states, _) in self
            .sets
            .values
            .iter()
            .zip(&is_used)
            .filter(|(_, is_used)| **is_used)
        {
            self.meter.add_work(self.state_classes.len() as u64)?;
            // Split each class into the states inside and outside the set, then renumber.
            for &state in states.iter() {
                self.state_classes[usize::from(state)] += self.class_count;
            }
            let mut new_classes = vec![None; 2 * self.class_count];
            self.class_count = 0;
            for class in &mut self.state_classes {
                *class = *new_classes[*class].get_or_insert_with(|| {
                    self.class_count += 1;
                    self.class_count - 1
                });
            }
        }
        for states in &self.sets.values {
            let mut classes: Vec<_> = states
                .iter()
                .map(|&state| self.state_classes[usize::from(state)])
                .collect();
            classes.sort_unstable();
            classes.dedup();
            self.meter.allocate(size_of_val(&classes[..]) as u64)?;
            self.set_classes.push(classes.into());
        }
        Ok(())
    }

    /// Each distinct set of `residual`, with the residual that remains without it.
    fn list_removals(&mut self, residual: ResidualId) -> Result<Rc<[(SetId, ResidualId)]>> {
        if let Some(removals) = self.removals.get(&residual) {
            return Ok(removals.clone());
        }
        let (mut removals, mut skipped, mut current) = (Vec::new(), Vec::new(), residual);
        while let Some((set, rest)) = self.residuals[current].head {
            if skipped.last() != Some(&set) {
                removals.push((set, self.prepend_sets(&skipped, rest)?));
            }
            skipped.push(set);
            current = rest;
        }
        self.meter
            .allocate(ENTRY_BYTES + size_of_val(&removals[..]) as u64)?;
        Ok(self
            .removals
            .entry(residual)
            .or_insert(removals.into())
            .clone())
    }

    /// Removes the residuals that cannot affect the result, and sorts those whose order is irrelevant,
    /// so that more lists with the same meaning are equal.
    fn normalize_list(&mut self, list: &mut Vec<ResidualId>) {
        let residuals = &self.residuals;
        if let Some(index) = list.iter().position(|&id| residuals[id].always_matches) {
            let (fallback, output) = (list[index], residuals[list[index]].output);
            list.truncate(index);
            while list
                .pop_if(|&mut id| residuals[id].output == output)
                .is_some()
            {}
            list.push(fallback);
        }
        self.list_count += 1;
        self.last_seen.resize(residuals.values.len(), 0);
        list.retain(|&id| {
            std::mem::replace(&mut self.last_seen[id as usize], self.list_count) != self.list_count
        });
        for run in list.chunk_by_mut(|&a, &b| residuals[a].output == residuals[b].output) {
            run.sort_unstable();
        }
    }

    /// Step 2: the decision of the first residual in `list` that matches. It recurses once for each
    /// neighbour.
    fn compile_list(&mut self, mut list: Vec<ResidualId>) -> Result<Decision> {
        self.normalize_list(&mut list);
        match list.first().map(|&first| self.residuals[first]) {
            None => return Ok(UNCHANGED),
            Some(first) if first.always_matches => return Ok(first.output.into()),
            Some(_) => self.meter.add_work(LOOKUP_WORK)?,
        }
        if let Some(&decision) = self.compiled_lists.get(&list) {
            return Ok(decision);
        }

        let (mut lists_by_class, mut temporary_bytes) = (vec![Vec::new(); self.class_count], 0);
        self.meter.add_work(self.class_count as u64)?;
        for &residual in &list {
            let (head, removals) = (
                self.residuals[residual].head,
                match self.table.symmetry {
                    TableSymmetry::Permute => Some(self.list_removals(residual)?),
                    TableSymmetry::Dihedral { .. } => None,
                },
            );
            for &(set, rest) in removals.as_deref().unwrap_or(head.as_slice()) {
                let classes = &self.set_classes[set as usize];
                self.meter.add_work(2 * classes.len() as u64)?;
                self.meter.allocate(8 * classes.len() as u64)?;
                temporary_bytes += 8 * classes.len() as u64;
                classes
                    .iter()
                    .for_each(|&class| lists_by_class[class].push(rest));
            }
        }
        let children = lists_by_class
            .into_iter()
            .map(|list| self.compile_list(list));
        let children: Rc<[Decision]> = children.collect::<Result<_>>()?;
        self.meter.allocated_bytes -= temporary_bytes;

        let decision = match children[0] {
            first @ ..FIRST_NODE if children.iter().all(|&child| child == first) => first,
            _ => {
                FIRST_NODE
                    + self
                        .nodes
                        .intern(children, 4 * self.class_count, &mut self.meter)?
            }
        };
        list.shrink_to_fit();
        self.meter
            .allocate(ENTRY_BYTES + size_of_val(&list[..]) as u64)?;
        self.compiled_lists.insert(list, decision);
        Ok(decision)
    }

    /// Step 3: runs the diagrams of all centres in parallel. `roots` is indexed by the centre.
    fn build_product(mut self, roots: &[Decision]) -> Result<DecisionDiagram> {
        let (state_count, neighborhood) = (self.table.state_count, self.table.neighborhood);
        let mut distinct_roots = roots.to_vec();
        distinct_roots.sort_unstable();
        distinct_roots.dedup();
        let root_indices: Vec<usize> = (roots.iter())
            .map(|root| distinct_roots.partition_point(|other| other < root))
            .collect();
        let tuple_bytes = size_of_val(&distinct_roots[..])
            + (u64::from(state_count) * BYTES_PER_ENTRY + BYTES_PER_NODE) as usize;

        // A tuple has the current decision for each distinct root. The fold cannot fail, so after an
        // error it returns the initial tuple, which ends it quickly.
        let initial: Rc<[Decision]> = distinct_roots.into();
        let (mut tuples, mut status) = (HashSet::default(), Ok(()));
        let fold = |tuple: &Rc<[Decision]>, input_index: usize, state: u8| {
            let offset = input_offsets(neighborhood.neighbourhood)[input_index];
            if status.is_err() {
                return initial.clone();
            } else if !neighborhood.ring.contains(&offset) {
                return tuple.clone();
            }
            let class = self.state_classes[usize::from(state)];
            let advance = |&decision: &Decision| match decision.checked_sub(FIRST_NODE) {
                Some(node) => self.nodes[node][class],
                None => decision,
            };
            let next: Rc<[Decision]> = tuple.iter().map(advance).collect();
            status = self.meter.add_work(LOOKUP_WORK + next.len() as u64 / 2);
            if status.is_ok() && tuples.insert(next.clone()) {
                status = self.meter.allocate(ENTRY_BYTES + tuple_bytes as u64);
            }
            next
        };
        let finish = |tuple: &Rc<[Decision]>, centre: u8| {
            u8::try_from(tuple[root_indices[usize::from(centre)]]).unwrap_or(centre)
        };
        let diagram = DecisionDiagram::from_fold(
            state_count,
            neighborhood.neighbourhood,
            initial.clone(),
            fold,
            finish,
        );
        status?;
        Ok(diagram?)
    }
}
