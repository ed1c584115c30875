//! Tests the generated code on any CPU, by decoding it and interpreting each instruction.

use super::assembler::{MachineCode, SCRATCH_BYTES, Target};
use super::schedule::LoopKind;
use crate::circuit::{Circuit, Gate};
use crate::synthesis::Effort;
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use kvant_core::strategies::{seeded, two_state_rule};
use proptest::prelude::*;
use std::collections::HashMap;

/// The registers of the pointer arguments. Buffer i starts at address `i << 32`.
const POINTERS: [Register; 4] = [Register::RDI, Register::RSI, Register::RDX, Register::R8];

/// The other registers that the System V convention lets a function change.
const CALLER_SAVED: [Register; 5] = [
    Register::RAX,
    Register::RCX,
    Register::R9,
    Register::R10,
    Register::R11,
];

/// Panics on an access outside a buffer, on a read of an undefined word, and on an unknown instruction.
struct Emulator {
    vector_words: usize,
    vectors: HashMap<Register, Vec<u64>>,
    integers: HashMap<Register, u64>,
    buffers: [Vec<Option<u64>>; 4],
}

impl Emulator {
    fn compute_address(&self, instruction: &Instruction) -> u64 {
        self.integers[&instruction.memory_base()] + instruction.memory_displacement64()
    }

    fn memory(&mut self, instruction: &Instruction) -> &mut [Option<u64>] {
        assert_eq!(instruction.memory_size().size(), 8 * self.vector_words);
        let address = self.compute_address(instruction);
        &mut self.buffers[(address >> 32) as usize][address as u32 as usize / 8..]
            [..self.vector_words]
    }

    fn read(&mut self, instruction: &Instruction, operand: u32) -> Vec<u64> {
        match instruction.op_kind(operand) {
            OpKind::Memory => self
                .memory(instruction)
                .iter()
                .map(|word| word.unwrap())
                .collect(),
            _ => self.vectors[&instruction.op_register(operand)].clone(),
        }
    }

    fn run(&mut self, bytes: &[u8], entry_point: usize) {
        let (mut offset, mut zero_flag) = (entry_point, None::<bool>);
        loop {
            let instruction =
                Decoder::with_ip(64, &bytes[offset..], offset as u64, DecoderOptions::NONE)
                    .decode();
            offset = instruction.next_ip() as usize;
            let is_integer = POINTERS
                .iter()
                .chain(&CALLER_SAVED)
                .any(|&register| register == instruction.op0_register());
            match instruction.mnemonic() {
                Mnemonic::Ret => return,
                Mnemonic::Vzeroupper => self.vectors.clear(),
                Mnemonic::Je if !zero_flag.take().unwrap() => {}
                Mnemonic::Je | Mnemonic::Jmp => offset = instruction.near_branch_target() as usize,
                _ if is_integer => zero_flag = self.run_integer_instruction(&instruction),
                _ => self.run_vector_instruction(&instruction),
            }
        }
    }

    /// Returns the zero flag, if the instruction is one that a conditional jump may follow.
    fn run_integer_instruction(&mut self, instruction: &Instruction) -> Option<bool> {
        let read = |operand| self.integers[&instruction.op_register(operand)];
        let result = match instruction.mnemonic() {
            Mnemonic::Test => return Some(read(0) & read(1) == 0),
            Mnemonic::Dec => read(0) - 1,
            Mnemonic::Add => read(0) + instruction.immediate(1),
            Mnemonic::Xor => read(0) ^ read(1),
            Mnemonic::Mov => read(1),
            Mnemonic::Lea => self.compute_address(instruction),
            other => panic!("unexpected instruction {other:?}"),
        };
        self.integers.insert(instruction.op0_register(), result);
        (instruction.mnemonic() == Mnemonic::Dec).then_some(result == 0)
    }

    fn run_vector_instruction(&mut self, instruction: &Instruction) {
        let mut result = Vec::new();
        for word in 0..self.vector_words {
            let mut read = |operand| self.read(instruction, operand)[word];
            result.push(match instruction.mnemonic() {
                Mnemonic::Vmovdqu | Mnemonic::Vmovdqu64 => read(1),
                Mnemonic::Vpand | Mnemonic::Vpandq => read(1) & read(2),
                Mnemonic::Vpandn | Mnemonic::Vpandnq => !read(1) & read(2),
                Mnemonic::Vpor | Mnemonic::Vporq => read(1) | read(2),
                Mnemonic::Vpxor | Mnemonic::Vpxorq => read(1) ^ read(2),
                Mnemonic::Vpaddq => read(1).wrapping_add(read(2)),
                Mnemonic::Vpsrlq => read(1) >> instruction.immediate8(),
                Mnemonic::Vpternlogq => {
                    Gate::Ternary(instruction.immediate8(), [0, 1, 2].map(read)).evaluate()
                }
                other => panic!("unexpected instruction {other:?}"),
            });
        }
        if instruction.op0_kind() == OpKind::Memory {
            assert!([Register::RDI, Register::R8].contains(&instruction.memory_base()));
            self.memory(instruction)
                .iter_mut()
                .zip(result)
                .for_each(|(word, value)| *word = Some(value));
        } else {
            assert_eq!(
                instruction.op0_register() >= Register::ZMM0,
                self.vector_words == 8
            );
            self.vectors.insert(instruction.op0_register(), result);
        }
    }
}

fn assert_code_matches_circuit(circuit: &Circuit, target: Target, count: usize, seed: u64) {
    let code = MachineCode::assemble(circuit, target).unwrap();
    let vector_words = target.vector_bytes() / 8;
    let mut random = fastrand::Rng::with_seed(seed);
    for (kind, row_words) in [
        (LoopKind::InterleavedRows, 8),
        (LoopKind::TileRows, vector_words),
    ] {
        let [west, centre, east] = [(); 3].map(|()| {
            (0..(count + 2) * row_words)
                .map(|_| random.u64(..))
                .collect::<Vec<_>>()
        });
        let defined = |words: &[u64]| words.iter().copied().map(Some).collect::<Vec<_>>();
        let (output, second_input, first_row) = match kind {
            LoopKind::InterleavedRows => (defined(&west), defined(&east), 1),
            LoopKind::TileRows => (vec![None; count * row_words], Vec::new(), 0),
        };
        let mut expected = output.clone();
        for (row, word) in (0..count).flat_map(|row| (0..row_words).map(move |word| (row, word))) {
            let cells = [0, 1, 2]
                .map(|dy| (row + dy) * row_words + word)
                .map(|index| match kind {
                    LoopKind::InterleavedRows => [west[index], centre[index], east[index]],
                    LoopKind::TileRows => [centre[index] << 1, centre[index], centre[index] >> 1],
                });
            expected[(first_row + row) * row_words + word] = Some(circuit.evaluate(cells));
        }
        let buffers = [
            output,
            defined(&centre),
            second_input,
            vec![None; SCRATCH_BYTES / 8],
        ];
        let mut emulator = Emulator {
            vector_words,
            vectors: HashMap::new(),
            integers: (POINTERS.into_iter().zip((0..).map(|index| index << 32)))
                .chain([(Register::RCX, count as u64)])
                .collect(),
            buffers,
        };
        emulator.run(&code.bytes, code.entry_points[kind as usize]);
        assert_eq!(emulator.buffers[0], expected, "{target:?}, {kind:?}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn decoded_code_computes_the_circuit_within_its_buffers(rule in two_state_rule(), count in 1usize..9, seed: u64) {
        for target in [Target::Avx2, Target::Avx512] {
            let [circuit, _] = Circuit::synthesize(&rule, target.gate_set(), Effort::Quick);
            assert_code_matches_circuit(&circuit, target, count, seed);
        }
    }

    /// Small circuits use the cells and the rows in ways that sums never do.
    #[test]
    fn decoded_code_computes_any_function_of_three_cells(table: u8, cells in [0i64..9, 0i64..9, 0i64..9], seed: u64) {
        let rule = kvant_core::Rule::from_fn(|neighbourhood| {
            let inputs = cells.map(|cell| u8::from(neighbourhood.at(cell % 3 - 1, cell / 3 - 1)));
            Gate::Ternary(table & !1, inputs).evaluate() & 1 == 1
        });
        for target in [Target::Avx2, Target::Avx512] {
            let [circuit, _] = Circuit::synthesize(&rule, target.gate_set(), Effort::Quick);
            assert_code_matches_circuit(&circuit, target, 8, seed);
        }
    }
}
