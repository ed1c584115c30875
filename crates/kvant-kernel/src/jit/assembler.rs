//! Encodes a loop as an x86-64 function.
//!
//! Its System V arguments are the output pointer (`rdi`), two input pointers (`rsi`, `rdx`), the number
//! of outputs (`rcx`, at least 1) and a scratch pointer (`r8`). It uses no stack and only caller-saved
//! registers. The return sequence precedes the entry point, so every jump goes backwards.

use super::instruction::{Instruction, LoopProgram, Operand};
use super::registers::allocate_registers;
use super::schedule::{Address, LoopKind, LoopSchedule, Pointer, Shift, UNROLL};
use crate::Lanes;
use crate::circuit::{Circuit, Gate};
use crate::synthesis::GateSet;
use iced_x86::{Code, Encoder, IcedError, Instruction as X86, MemoryOperand, Register};

/// The size of the scratch area, in which values are spilled.
pub(super) const SCRATCH_BYTES: usize = 8 << 10;

/// An instruction set that the compiler targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Avx2,
    Avx512,
}

impl Target {
    pub(super) fn vector_bytes(self) -> usize {
        self.select(32, 64)
    }

    pub(super) fn gate_set(self) -> GateSet {
        self.select(GateSet::TwoInput, GateSet::ThreeInput)
    }

    pub(super) fn select<T>(self, avx2: T, avx512: T) -> T {
        match self {
            Self::Avx2 => avx2,
            Self::Avx512 => avx512,
        }
    }
}

/// Position-independent code for both loops of a circuit.
#[derive(Debug)]
pub(super) struct MachineCode {
    pub(super) bytes: Vec<u8>,
    /// The offset of each function in `bytes`, indexed by [`LoopKind`].
    pub(super) entry_points: [usize; 2],
}

impl MachineCode {
    /// `None` if the circuit needs more than [`SCRATCH_BYTES`] or has a gate that `target` lacks.
    pub(super) fn assemble(circuit: &Circuit, target: Target) -> Option<Self> {
        let mut assembler = Assembler {
            encoder: Encoder::new(64),
            offset: 0,
            target,
            row_bytes: 0,
            exit: RETURN_OFFSET,
        };
        assembler.emit(X86::with(Code::VEX_Vzeroupper)).ok()?;
        assembler.emit(X86::with(Code::Retnq)).ok()?;
        let entry_points = [
            assembler.emit_function(circuit, LoopKind::InterleavedRows)?,
            assembler.emit_function(circuit, LoopKind::TileRows)?,
        ];
        let bytes = assembler.encoder.take_buffer();
        Some(Self {
            bytes,
            entry_points,
        })
    }
}

/// The offset of the return sequence.
const RETURN_OFFSET: usize = 0;

/// The arguments that advance by rows: the output and the two inputs.
const POINTERS: [Register; 3] = [Register::RDI, Register::RSI, Register::RDX];

/// The number of outputs that remain.
const COUNTER: Register = Register::RCX;

struct Assembler {
    encoder: Encoder,
    offset: usize,
    target: Target,
    /// The distance between rows in the current loop.
    row_bytes: usize,
    /// The offset to which the current loop jumps when it ends.
    exit: usize,
}

impl Assembler {
    /// Returns the entry point.
    fn emit_function(&mut self, circuit: &Circuit, kind: LoopKind) -> Option<usize> {
        let program = allocate_registers(
            &LoopSchedule::new(circuit, kind),
            self.target.select(16, 32),
        );
        if program.spill_slot_count * self.target.vector_bytes() > SCRATCH_BYTES {
            return None;
        }
        let entry_point = match (kind, self.target) {
            (LoopKind::TileRows, target) => self.emit_loop(
                &program,
                &POINTERS[..2],
                target.vector_bytes(),
                RETURN_OFFSET,
            ),
            (LoopKind::InterleavedRows, Target::Avx512) => {
                self.emit_loop(&program, &POINTERS, size_of::<Lanes>(), RETURN_OFFSET)
            }
            (LoopKind::InterleavedRows, Target::Avx2) => self.emit_loop_over_halves(&program),
        };
        entry_point.ok()
    }

    /// Emits a loop that jumps to `exit` after its last output, and returns its offset.
    fn emit_loop(
        &mut self,
        program: &LoopProgram,
        pointers: &[Register],
        row_bytes: usize,
        exit: usize,
    ) -> Result<usize, IcedError> {
        (self.row_bytes, self.exit) = (row_bytes, exit);
        let start = self.offset;
        program
            .prologue
            .iter()
            .try_for_each(|&instruction| self.emit_instruction(instruction))?;
        let body_start = self.offset;
        program
            .body
            .iter()
            .try_for_each(|&instruction| self.emit_instruction(instruction))?;
        for &pointer in pointers {
            self.emit(X86::with2(
                Code::Add_rm64_imm32,
                pointer,
                (UNROLL * row_bytes) as i32,
            )?)?;
        }
        self.emit(X86::with_branch(Code::Jmp_rel32_64, body_start as u64)?)?;
        Ok(start)
    }

    /// Emits a function that runs a loop on the low and then on the high half of each [`Lanes`], and
    /// returns its entry point.
    fn emit_loop_over_halves(&mut self, program: &LoopProgram) -> Result<usize, IcedError> {
        const SAVED_POINTERS: [Register; 3] = [Register::RAX, Register::R9, Register::R10];
        // It is 0 once the high half has started.
        const SAVED_COUNTER: Register = Register::R11;

        let end_of_half = self.offset;
        self.emit(X86::with2(
            Code::Test_rm64_r64,
            SAVED_COUNTER,
            SAVED_COUNTER,
        )?)?;
        self.emit(X86::with_branch(Code::Je_rel32_64, RETURN_OFFSET as u64)?)?;
        for (pointer, saved) in POINTERS.into_iter().zip(SAVED_POINTERS) {
            let high_half =
                MemoryOperand::with_base_displ(saved, self.target.vector_bytes() as i64);
            self.emit(X86::with2(Code::Lea_r64_m, pointer, high_half)?)?;
        }
        self.emit(X86::with2(Code::Mov_r64_rm64, COUNTER, SAVED_COUNTER)?)?;
        self.emit(X86::with2(
            Code::Xor_r64_rm64,
            SAVED_COUNTER,
            SAVED_COUNTER,
        )?)?;
        let start = self.emit_loop(program, &POINTERS, size_of::<Lanes>(), end_of_half)?;

        let entry_point = self.offset;
        for (saved, argument) in SAVED_POINTERS
            .into_iter()
            .zip(POINTERS)
            .chain([(SAVED_COUNTER, COUNTER)])
        {
            self.emit(X86::with2(Code::Mov_r64_rm64, saved, argument)?)?;
        }
        self.emit(X86::with_branch(Code::Jmp_rel32_64, start as u64)?)?;
        Ok(entry_point)
    }

    fn emit(&mut self, instruction: X86) -> Result<(), IcedError> {
        self.offset += self.encoder.encode(&instruction, self.offset as u64)?;
        Ok(())
    }

    fn emit_instruction(&mut self, instruction: Instruction) -> Result<(), IcedError> {
        let target = self.target;
        let vector =
            |register: usize| target.select(Register::YMM0, Register::ZMM0) + register as u32;
        // Calls an iced constructor with a register or memory operand between the other arguments.
        macro_rules! with_operand {
            ($constructor:ident($($before:expr),+; $operand:expr $(; $after:expr)?)) => {
                match $operand {
                    Operand::Register(register) => X86::$constructor($($before),+, vector(register) $(, $after)?),
                    Operand::Memory(address) => X86::$constructor($($before),+, self.memory_operand(address) $(, $after)?),
                }
            };
        }
        let encoded = match instruction {
            Instruction::Move(destination, source) => {
                let code = target.select(
                    Code::VEX_Vmovdqu_ymm_ymmm256,
                    Code::EVEX_Vmovdqu64_zmm_k1z_zmmm512,
                );
                with_operand!(with2(code, vector(destination); source))
            }
            Instruction::Store(address, source) => {
                let code = target.select(
                    Code::VEX_Vmovdqu_ymmm256_ymm,
                    Code::EVEX_Vmovdqu64_zmmm512_k1z_zmm,
                );
                X86::with2(code, self.memory_operand(address), vector(source))
            }
            // An addition runs on more execution ports than a shift.
            Instruction::Shift(Shift::Left, destination, source) => {
                let code = target.select(
                    Code::VEX_Vpaddq_ymm_ymm_ymmm256,
                    Code::EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64,
                );
                X86::with3(code, vector(destination), vector(source), vector(source))
            }
            Instruction::Shift(Shift::Right, destination, source) => {
                let code = target.select(
                    Code::VEX_Vpsrlq_ymm_ymm_imm8,
                    Code::EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8,
                );
                X86::with3(code, vector(destination), vector(source), 1u32)
            }
            Instruction::Binary(gate, destination, first, last) => {
                let code = match gate {
                    Gate::And(_) => target.select(
                        Code::VEX_Vpand_ymm_ymm_ymmm256,
                        Code::EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64,
                    ),
                    Gate::Or(_) => target.select(
                        Code::VEX_Vpor_ymm_ymm_ymmm256,
                        Code::EVEX_Vporq_zmm_k1z_zmm_zmmm512b64,
                    ),
                    Gate::Xor(_) => target.select(
                        Code::VEX_Vpxor_ymm_ymm_ymmm256,
                        Code::EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64,
                    ),
                    Gate::AndNot(_) => target.select(
                        Code::VEX_Vpandn_ymm_ymm_ymmm256,
                        Code::EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64,
                    ),
                    Gate::Ternary(..) => Code::INVALID,
                };
                with_operand!(with3(code, vector(destination), vector(first); last))
            }
            Instruction::Ternary(table, destination, second, last) => {
                let code = target.select(
                    Code::INVALID,
                    Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8,
                );
                with_operand!(with4(code, vector(destination), vector(second); last; u32::from(table)))
            }
            Instruction::EndIteration => {
                self.emit(X86::with1(Code::Dec_rm64, COUNTER)?)?;
                X86::with_branch(Code::Je_rel32_64, self.exit as u64)
            }
        };
        self.emit(encoded?)
    }

    fn memory_operand(&self, Address { pointer, index }: Address) -> MemoryOperand {
        let (base, stride) = match pointer {
            Pointer::Output => (POINTERS[0], self.row_bytes),
            Pointer::Input => (POINTERS[1], self.row_bytes),
            Pointer::SecondInput => (POINTERS[2], self.row_bytes),
            Pointer::Scratch => (Register::R8, self.target.vector_bytes()),
        };
        MemoryOperand::with_base_displ(base, (index * stride) as i64)
    }
}
