//! The compiled stepping shaders of a rule, and their cache.

use crate::device::{GpuDevice, GpuResult};
use crate::self_check;
use crate::shader::{RuleCode, StepSource};
use kvant_core::hash::HashMap;
use kvant_core::topology::Surface;
use kvant_core::{Rect, Result, Rule, Topology};
use std::sync::{Arc, Mutex, PoisonError};

/// The cache is cleared when it holds this many programs.
const MAX_CACHED_PROGRAMS: usize = 64;

/// The registers that the strip shader needs for addresses, the prefetched row and temporaries.
const RESERVED_REGISTERS: usize = 48;

/// The gates for each word in one iteration of the strip shader, above which its loop is likely to
/// overflow the instruction cache.
const MAX_PIPELINE_GATES: usize = 160;

/// Which shader does most of the stepping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Strategy {
    /// For small boards, where the time goes to dispatches: 32 generations in each.
    Tiles,
    /// For large boards, where the time goes to gates. Tiles step only the remainder of a run.
    Strips,
}

impl Strategy {
    pub(crate) fn select(device: &GpuDevice, area: Rect) -> Self {
        let max_tiled_cells = if device.is_discrete() {
            1 << 24
        } else {
            1 << 20
        };
        if area.width * area.height <= max_tiled_cells {
            Self::Tiles
        } else {
            Self::Strips
        }
    }
}

#[derive(Debug)]
pub(crate) struct Program {
    /// The most generations in one pass.
    pub(crate) halo: u32,
    /// Whether even and odd generations have different circuits.
    pub(crate) is_strobing: bool,
    pub(crate) tiles: wgpu::ComputePipeline,
    /// The blocks in each row of a tile.
    pub(crate) tile_width: u32,
    pub(crate) strips: Option<StripPipeline>,
}

#[derive(Debug)]
pub(crate) struct StripPipeline {
    pub(crate) pipeline: wgpu::ComputePipeline,
    /// The generations in one pass. It is even.
    pub(crate) stage_count: u32,
}

impl Program {
    pub(crate) fn compile(device: &GpuDevice, rule: &Rule, strategy: Strategy) -> GpuResult<Self> {
        let code = RuleCode::new(rule);
        let by_registers =
            (device.register_count() - RESERVED_REGISTERS) / code.registers_per_stage().max(1);
        let stage_count =
            (by_registers.min(MAX_PIPELINE_GATES / code.gate_count()) as u32).clamp(2, 8) & !1;
        let (halo, tile_width) = match strategy {
            Strategy::Tiles => (32, 1),
            // Two blocks are one 32-byte memory sector.
            Strategy::Strips => (stage_count.next_multiple_of(4), 2),
        };
        let source = StepSource {
            rule: &code,
            halo,
            is_walled: rule.topology().surface() == Surface::Walled,
        };
        let strips = match strategy {
            Strategy::Tiles => None,
            Strategy::Strips => Some(StripPipeline {
                pipeline: device.compile(&source.strips(stage_count))?,
                stage_count,
            }),
        };
        Ok(Self {
            halo,
            is_strobing: rule.is_strobing(),
            tiles: device.compile(&source.tiles(tile_width))?,
            tile_width,
            strips,
        })
    }
}

/// The programs that have passed their self-check, by the rule with the board of that check.
#[derive(Debug, Default)]
pub(crate) struct ProgramCache(Mutex<HashMap<(Rule, Strategy), Arc<Program>>>);

impl GpuDevice {
    /// The program for `rule` on any board of the same surface. On first use it is compiled and checked.
    pub(crate) fn load_program(&self, rule: &Rule, strategy: Strategy) -> Result<Arc<Program>> {
        let board = Topology::new(
            rule.topology().surface(),
            self_check::WIDTH,
            self_check::HEIGHT,
        )?;
        let key = (rule.clone().with_topology(board), strategy);
        let lock_cache = || {
            self.programs()
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(program) = lock_cache().get(&key) {
            return Ok(Arc::clone(program));
        }
        let program = Arc::new(Program::compile(self, rule, strategy)?);
        self_check::compare_with_cpu(self, &program, &key.0)?;
        let mut cache = lock_cache();
        if cache.len() >= MAX_CACHED_PROGRAMS {
            cache.clear();
        }
        cache.insert(key, Arc::clone(&program));
        Ok(program)
    }
}
