//! Runs generated code. This is the crate's only `unsafe`.
//!
//! Calling the code is sound because:
//! - [`CompiledCircuit::new`] is the only way to make it executable. It takes the bytes straight from the
//!   assembler, for an instruction set that the [`SimdLevel`] proves the CPU to have.
//! - The mapping is never writable and executable at once, and it lives as long as the entry points.
//! - For `count` outputs the code reads `count + 2` rows of each input, writes `count` rows, and uses at
//!   most [`SCRATCH_BYTES`] of scratch space, which it writes before it reads. The wrappers check the
//!   slices against these sizes. `emulator` tests these bounds on the decoded instructions.

#![allow(unsafe_code, reason = "calling generated code")]

use super::assembler::{MachineCode, SCRATCH_BYTES, Target};
use super::schedule::LoopKind;
use crate::circuit::Circuit;
use crate::{Lanes, SimdLevel};
use memmap2::{Mmap, MmapMut};
use std::mem::MaybeUninit;

type Scratch = MaybeUninit<[Lanes; SCRATCH_BYTES / size_of::<Lanes>()]>;

/// The arguments are the output, two inputs, the number of outputs and the scratch space.
type LoopFunction =
    unsafe extern "sysv64" fn(*mut u64, *const u64, *const u64, usize, *mut Scratch);

/// Both loops of one circuit, in executable memory.
#[derive(Debug)]
pub(crate) struct CompiledCircuit {
    interleaved_rows: LoopFunction,
    tile_rows: LoopFunction,
    vector_words: usize,
    _mapping: Mmap,
}

impl CompiledCircuit {
    /// `None` if the circuit cannot be compiled for `level`, or the system forbids executable memory.
    pub(super) fn new(circuit: &Circuit, level: SimdLevel) -> Option<Self> {
        let target: Target = level.compiler_target()?;
        let code = MachineCode::assemble(circuit, target)?;
        let mut mapping = MmapMut::map_anon(code.bytes.len()).ok()?;
        mapping.copy_from_slice(&code.bytes);
        let mapping = mapping.make_exec().ok()?;
        let function = |kind: LoopKind| {
            let entry_point = mapping[code.entry_points[kind as usize]..].as_ptr();
            // SAFETY: the assembler put a function with this signature at this offset.
            unsafe { std::mem::transmute::<*const u8, LoopFunction>(entry_point) }
        };
        Some(Self {
            interleaved_rows: function(LoopKind::InterleavedRows),
            tile_rows: function(LoopKind::TileRows),
            vector_words: target.vector_bytes() / size_of::<u64>(),
            _mapping: mapping,
        })
    }

    #[inline(always)]
    pub(crate) fn step_interleaved_rows(
        &self,
        west: &mut [Lanes],
        centre: &[Lanes],
        east: &[Lanes],
    ) {
        let length = west.len();
        assert!(length > 2 && centre.len() >= length && east.len() >= length);
        let mut scratch = Scratch::uninit();
        // SAFETY: each slice has at least `length` rows, which is two more than the number of outputs.
        unsafe {
            (self.interleaved_rows)(
                west.as_mut_ptr().cast(),
                centre.as_ptr().cast(),
                east.as_ptr().cast(),
                length - 2,
                &raw mut scratch,
            );
        }
    }

    #[inline(always)]
    pub(crate) fn step_tile_rows(&self, input: &[u64], output: &mut [u64]) {
        assert!(input.len() == output.len() + 2 * self.vector_words);
        let count = output.len() >> self.vector_words.trailing_zeros();
        if count > 0 {
            let mut scratch = Scratch::uninit();
            // SAFETY: `output` has at least `count` rows and `input` two more. The second input is unused.
            unsafe {
                (self.tile_rows)(
                    output.as_mut_ptr(),
                    input.as_ptr(),
                    std::ptr::null(),
                    count,
                    &raw mut scratch,
                );
            }
        }
    }
}
