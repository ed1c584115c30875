//! Register allocation, which turns a [`LoopSchedule`] into [`Instruction`]s.
//!
//! When no register is free, the value whose next use is furthest is evicted. The loop body is allocated
//! twice: the first pass finds which carried values end in registers, and the second starts from that
//! assignment and ends with the moves that restore it.

use super::instruction::{Instruction, LoopProgram, Operand, Register};
use super::schedule::{Address, Home, LoopSchedule, Operation, Pointer, Step, Value};
use crate::circuit::{Gate, TERNARY_INPUTS};

/// The `next_use` of a value that has no further use.
const NEVER: usize = usize::MAX;

/// An input that is used again within this many steps is loaded, and not read as a memory operand.
const RELOAD_DISTANCE: usize = 8;

/// The value in each register.
type Assignment = Vec<Option<Value>>;

pub(super) fn allocate_registers(
    schedule: &LoopSchedule<'_>,
    register_count: usize,
) -> LoopProgram {
    let mut allocator = Allocator {
        schedule,
        registers: vec![None; register_count],
        targets: vec![None; register_count],
        is_stored: Vec::new(),
        next_use: Vec::new(),
        spill_keys: Vec::new(),
        instructions: Vec::new(),
    };
    let (received, passed_on): (Vec<_>, Vec<_>) = schedule.carried.iter().copied().unzip();
    let first_use = |value| {
        schedule
            .body
            .iter()
            .position(|step| step.inputs().contains(value))
    };
    let first_uses: Vec<_> = received
        .iter()
        .map(|value| first_use(value).unwrap_or(schedule.body.len()))
        .collect();
    let rename = |assignment: &Assignment, from: &[Value], to: &[Value]| -> Assignment {
        let rename = |value| Some(to[from.iter().position(|&carried| carried == value)?]);
        assignment
            .iter()
            .map(|value| value.and_then(rename))
            .collect()
    };

    let empty = vec![None; register_count];
    allocator.allocate_block(&schedule.body, &empty, &passed_on, &first_uses);
    let exit = allocator.registers.clone();
    let entry = rename(&exit, &passed_on, &received);
    allocator.spill_keys.clear();

    allocator.targets.clone_from(&entry);
    allocator.allocate_block(&schedule.prologue, &empty, &received, &first_uses);
    allocator.move_to_targets(&received);
    let prologue = std::mem::take(&mut allocator.instructions);

    allocator.targets = exit;
    allocator.allocate_block(&schedule.body, &entry, &passed_on, &first_uses);
    allocator.move_to_targets(&passed_on);
    LoopProgram {
        prologue,
        body: allocator.instructions,
        spill_slot_count: allocator.spill_keys.len(),
    }
}

struct Allocator<'a> {
    schedule: &'a LoopSchedule<'a>,
    registers: Assignment,
    /// The assignment with which the block must end.
    targets: Assignment,
    /// For each value, whether its home holds it.
    is_stored: Vec<bool>,
    /// For each value, the index of the next step that reads it.
    next_use: Vec<usize>,
    /// The key of each spill slot.
    spill_keys: Vec<usize>,
    instructions: Vec<Instruction>,
}

impl Allocator<'_> {
    /// Replaces `instructions` with those for `steps`. `live_out[i]` is next used `distances[i]` steps
    /// after the block. A value that the block neither computes nor receives in `entry` is in its home.
    fn allocate_block(
        &mut self,
        steps: &[Step],
        entry: &Assignment,
        live_out: &[Value],
        distances: &[usize],
    ) {
        self.instructions.clear();
        self.registers.clone_from(entry);
        self.is_stored = vec![true; self.schedule.value_count()];
        for &value in entry.iter().flatten() {
            self.is_stored[value] = matches!(self.schedule.home(value), Home::Input(_));
        }
        self.next_use = vec![NEVER; self.schedule.value_count()];
        for (&value, distance) in live_out.iter().zip(distances) {
            self.next_use[value] = steps.len() + distance;
        }
        // For each step, the use of each of its inputs that follows it.
        let mut later_uses = vec![[NEVER; 3]; steps.len()];
        for (index, step) in steps.iter().enumerate().rev() {
            for (later_use, &input) in later_uses[index].iter_mut().zip(step.inputs()) {
                *later_use = self.next_use[input];
            }
            step.inputs()
                .iter()
                .for_each(|&input| self.next_use[input] = index);
        }

        for (index, (step, later_uses)) in steps.iter().zip(later_uses).enumerate() {
            let inputs = step.inputs();
            for (&input, later_use) in inputs.iter().zip(later_uses) {
                self.next_use[input] = later_use;
            }
            match *step {
                Step::Store(value, address) => {
                    let source = self.load(value, inputs);
                    self.instructions.push(Instruction::Store(address, source));
                    self.instructions.push(Instruction::EndIteration);
                    self.release_dead(inputs);
                }
                Step::Compute(result, operation) => {
                    let destination = self.compute(result, operation, inputs, index);
                    self.registers[destination] = Some(result);
                    self.is_stored[result] = false;
                }
            }
        }
    }

    /// Emits an operation and returns the register that holds its result.
    fn compute(
        &mut self,
        result: Value,
        operation: Operation<Value>,
        inputs: &[Value],
        step_index: usize,
    ) -> Register {
        let (instruction, destination) = match operation {
            Operation::Load(address) => {
                let destination = self.take_register(result, &[]);
                (
                    Instruction::Move(destination, Operand::Memory(address)),
                    destination,
                )
            }
            Operation::Shift(shift, input) => {
                let source = self.load(input, inputs);
                self.release_dead(inputs);
                let destination = self.take_register(result, &[]);
                (Instruction::Shift(shift, destination, source), destination)
            }
            Operation::Gate(Gate::Ternary(table, inputs)) => {
                return self.compute_ternary(result, table, inputs, step_index);
            }
            Operation::Gate(gate) => {
                // Only the last operand may be in memory, and VPANDN inverts the first.
                let (mut first, mut last) = (inputs[1], inputs[0]);
                if !matches!(gate, Gate::AndNot(_))
                    && self.memory_priority(first) > self.memory_priority(last)
                {
                    (first, last) = (last, first);
                }
                let first = self.load(first, inputs);
                let last = self.choose_operand(last, inputs, step_index);
                self.release_dead(inputs);
                let destination = self.take_register(result, &[]);
                (
                    Instruction::Binary(gate.map(|_| ()), destination, first, last),
                    destination,
                )
            }
        };
        self.instructions.push(instruction);
        destination
    }

    /// VPTERNLOG overwrites its first operand, so that is an input with no further use if there is one.
    fn compute_ternary(
        &mut self,
        result: Value,
        table: u8,
        inputs: [Value; 3],
        step_index: usize,
    ) -> Register {
        let mut order = [0, 1, 2];
        order.sort_by_key(|&position| {
            (
                self.memory_priority(inputs[position]),
                self.next_use[inputs[position]] != NEVER,
            )
        });
        let mut columns = [0; 3];
        (0..3).for_each(|operand| columns[order[operand]] = TERNARY_INPUTS[operand]);
        let table = Gate::Ternary(table, columns).evaluate();

        let [first, second, last] = order.map(|position| inputs[position]);
        let (mut destination, second) = (self.load(first, &inputs), self.load(second, &inputs));
        let last = self.choose_operand(last, &inputs, step_index);
        if self.next_use[first] != NEVER {
            let source = Operand::Register(destination);
            destination = self.take_register(result, &inputs);
            self.instructions
                .push(Instruction::Move(destination, source));
        }
        self.instructions
            .push(Instruction::Ternary(table, destination, second, last));
        self.release_dead(&inputs);
        destination
    }

    fn find_register(&self, value: Value) -> Option<Register> {
        self.registers.iter().position(|&held| held == Some(value))
    }

    /// `None` for a value in a register. Otherwise it is larger for a better memory operand.
    fn memory_priority(&self, value: Value) -> Option<usize> {
        self.find_register(value)
            .is_none()
            .then(|| self.next_use[value])
    }

    fn choose_operand(&mut self, value: Value, pinned: &[Value], step_index: usize) -> Operand {
        match self.memory_priority(value) {
            Some(next_use)
                if next_use > step_index + RELOAD_DISTANCE || !self.registers.contains(&None) =>
            {
                Operand::Memory(self.home_address(value))
            }
            _ => Operand::Register(self.load(value, pinned)),
        }
    }

    /// The register of a value, which is loaded from its home if it has none.
    fn load(&mut self, value: Value, pinned: &[Value]) -> Register {
        self.find_register(value).unwrap_or_else(|| {
            let register = self.take_register(value, pinned);
            let source = Operand::Memory(self.home_address(value));
            self.instructions.push(Instruction::Move(register, source));
            self.registers[register] = Some(value);
            register
        })
    }

    fn release_dead(&mut self, values: &[Value]) {
        for &value in values {
            if let Some(register) = self
                .find_register(value)
                .filter(|_| self.next_use[value] == NEVER)
            {
                self.registers[register] = None;
            }
        }
    }

    /// Frees a register for `value` without evicting any of `pinned`. Of the free registers it prefers
    /// the value's target, and then one that is no target.
    fn take_register(&mut self, value: Value, pinned: &[Value]) -> Register {
        let priority =
            |&register: &Register| match (self.registers[register], self.targets[register]) {
                (Some(held), _) => (usize::from(!pinned.contains(&held)), self.next_use[held]),
                (None, Some(target)) if target != value => (2, self.next_use[target]),
                (None, None) => (3, 0),
                (None, Some(_)) => (4, 0),
            };
        let register = (0..self.registers.len())
            .max_by_key(priority)
            .unwrap_or_default();
        self.evict(register);
        register
    }

    fn evict(&mut self, register: Register) {
        if let Some(value) = self.registers[register].take()
            && !std::mem::replace(&mut self.is_stored[value], true)
        {
            let address = self.home_address(value);
            self.instructions
                .push(Instruction::Store(address, register));
        }
    }

    fn home_address(&mut self, value: Value) -> Address {
        match self.schedule.home(value) {
            Home::Input(address) => address,
            Home::Spill { key } => {
                let slot = self.spill_keys.iter().position(|&slot_key| slot_key == key);
                let index = slot.unwrap_or_else(|| {
                    self.spill_keys.push(key);
                    self.spill_keys.len() - 1
                });
                let pointer = Pointer::Scratch;
                Address { pointer, index }
            }
        }
    }

    /// Puts each value of `live_out` in its target register, or in its home if it has no target.
    fn move_to_targets(&mut self, live_out: &[Value]) {
        for register in 0..self.registers.len() {
            match self.registers[register] {
                Some(value) if !live_out.contains(&value) => self.registers[register] = None,
                held if !self.targets.contains(&held) => self.evict(register),
                _ => {}
            }
        }
        loop {
            let pending = (0..self.registers.len()).filter_map(|register| {
                let target = self.targets[register]
                    .filter(|&target| self.registers[register] != Some(target))?;
                Some((self.registers[register].is_some(), register, target))
            });
            let Some((is_occupied, register, value)) = pending.min() else {
                return;
            };
            // Every pending target is occupied, so the moves form cycles. Break one.
            if is_occupied && let Some(free) = self.registers.iter().position(Option::is_none) {
                self.instructions
                    .push(Instruction::Move(free, Operand::Register(register)));
                self.registers.swap(free, register);
            }
            self.evict(register);
            let source = match self.find_register(value) {
                Some(source) => {
                    self.registers[source] = None;
                    Operand::Register(source)
                }
                None => Operand::Memory(self.home_address(value)),
            };
            self.instructions.push(Instruction::Move(register, source));
            self.registers[register] = Some(value);
        }
    }
}
