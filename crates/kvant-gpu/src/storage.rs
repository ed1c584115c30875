//! The buffers of a board, their margins, and the reduction that counts their cells.

use crate::commands::{Commands, Inputs};
use crate::device::{GpuDevice, GpuResult};
use crate::layout::{Geometry, GpuLayout};
use crate::shader::Utility;
use crate::transfer::Window;
use kvant_core::Rect;
use std::ops::Range;
use std::sync::Mutex;

/// The rows that one thread of the summary shader reads.
const SUMMARY_STRIP_HEIGHT: u32 = 32;

#[derive(Debug)]
pub(crate) struct GpuStorage {
    pub(crate) device: GpuDevice,
    pub(crate) layout: GpuLayout,
    pub(crate) slabs: Vec<Slab>,
    /// The index of the buffers that hold the current generation.
    current: usize,
    /// The passes that can run before the margins must be refreshed.
    valid_pass_count: u32,
    /// The cells around the last one read.
    pub(crate) window: Mutex<Option<Window>>,
}

#[derive(Debug)]
pub(crate) struct Slab {
    pub(crate) geometry: Geometry,
    /// The rows of the board, counted from its top.
    pub(crate) rows: Range<u32>,
    /// The stored rows, which include the margins.
    pub(crate) row_count: u32,
    buffers: [wgpu::Buffer; 2],
    /// Element i reads `buffers[i]` and writes the other buffer.
    bind_groups: [wgpu::BindGroup; 2],
}

/// The population of a board and the bounds of its cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub(crate) population: u64,
    pub(crate) bounds: Option<Rect>,
}

impl GpuStorage {
    /// Allocates an empty board.
    pub(crate) fn new(device: &GpuDevice, layout: GpuLayout) -> GpuResult<Self> {
        let create_slab = |index| {
            let rows = layout.slab_rows(index);
            let row_count = rows.len() as u32 + 2 * layout.margin;
            let buffers =
                [(); 2].map(|()| device.create_buffer(u64::from(row_count) * layout.row_bytes()));
            let bind_groups =
                [0, 1].map(|source| device.bind(&buffers[source], &buffers[1 - source]));
            Ok(Slab {
                geometry: layout.geometry(index),
                rows,
                row_count,
                buffers,
                bind_groups,
            })
        };
        let slabs = (0..layout.slab_count)
            .map(|index| device.capture_errors(|| create_slab(index)))
            .collect::<GpuResult<_>>()?;
        Ok(Self {
            slabs,
            ..Self::unallocated(device, layout)
        })
    }

    /// A board without buffers, on which no operation may run.
    pub(crate) fn unallocated(device: &GpuDevice, layout: GpuLayout) -> Self {
        Self {
            device: device.clone(),
            layout,
            slabs: Vec::new(),
            current: 0,
            valid_pass_count: 0,
            window: Mutex::default(),
        }
    }

    pub(crate) fn try_clone(&self) -> GpuResult<Self> {
        let copy = Self::new(&self.device, self.layout.clone())?;
        for (source, destination) in self.slabs.iter().zip(&copy.slabs) {
            let mut commands = Commands::new(&self.device);
            commands.copy(
                self.cells(source),
                0,
                copy.cells(destination),
                0,
                self.cells(source).size(),
            );
            commands.execute()?;
        }
        Ok(copy)
    }

    pub(crate) fn clear(&mut self) -> GpuResult<()> {
        self.invalidate_copies();
        self.slabs.iter().try_for_each(|slab| {
            let mut commands = Commands::new(&self.device);
            commands.clear(self.cells(slab));
            commands.execute()
        })
    }

    /// The buffer of `slab` that holds the current generation.
    pub(crate) fn cells<'a>(&self, slab: &'a Slab) -> &'a wgpu::Buffer {
        &slab.buffers[self.current]
    }

    /// The bindings for a pass over `slab`.
    pub(crate) fn pass_buffers<'a>(&self, slab: &'a Slab) -> &'a wgpu::BindGroup {
        &slab.bind_groups[self.current]
    }

    /// Marks the margins and the window as stale, before an edit.
    pub(crate) fn invalidate_copies(&mut self) {
        (self.valid_pass_count, self.window) = (0, Mutex::default());
    }

    /// Refreshes the margins if no valid cells are left in them.
    pub(crate) fn begin_pass(&mut self, commands: &mut Commands<'_>) -> GpuResult<()> {
        if self.valid_pass_count == 0 {
            self.copy_margin_rows(commands);
            if !self.layout.is_walled {
                self.wrap_margins(commands)?;
            }
            self.valid_pass_count = self.layout.margin / self.layout.halo;
        }
        Ok(())
    }

    /// Makes the output of a pass current. A pass that is abandoned before this changes no cell.
    pub(crate) fn finish_pass(&mut self) {
        self.current = 1 - self.current;
        self.valid_pass_count -= 1;
        self.window = Mutex::default();
    }

    fn copy_margin_rows(&self, commands: &mut Commands<'_>) {
        let margin = self.layout.margin;
        let bytes = |row_count: u32| u64::from(row_count) * self.layout.row_bytes();
        let slab_count = self.slabs.len();
        let seam_count = slab_count - usize::from(self.layout.is_walled || slab_count == 1);
        for index in 0..seam_count {
            let (upper, lower) = (&self.slabs[index], &self.slabs[(index + 1) % slab_count]);
            let end = bytes(upper.row_count - margin);
            commands.copy(
                self.cells(upper),
                end - bytes(margin),
                self.cells(lower),
                0,
                bytes(margin),
            );
            commands.copy(
                self.cells(lower),
                bytes(margin),
                self.cells(upper),
                end,
                bytes(margin),
            );
        }
    }

    fn wrap_margins(&self, commands: &mut Commands<'_>) -> GpuResult<()> {
        let layout = &self.layout;
        let inner_count = layout.area.width as u32 / layout.block_width();
        for slab in &self.slabs {
            let inputs = Inputs {
                buffers: &slab.bind_groups[1 - self.current],
                geometry: slab.geometry,
                arguments: &[slab.row_count, (self.slabs.len() == 1).into()],
            };
            let block_count = slab.row_count * (layout.block_count - inner_count)
                + 2 * layout.margin * inner_count;
            commands.run_utility(Utility::Wrap, inputs, 4 * layout.plane_count * block_count)?;
        }
        Ok(())
    }

    pub(crate) fn summarize(&self) -> GpuResult<Summary> {
        let GpuLayout {
            area,
            margin,
            block_count,
            ..
        } = self.layout;
        let result = self.device.create_buffer(3 * size_of::<u64>() as u64);
        for slab in &self.slabs {
            let mut commands = Commands::new(&self.device);
            let inputs = Inputs {
                buffers: &self.device.bind(self.cells(slab), &result),
                geometry: slab.geometry,
                arguments: &[margin, slab.row_count - margin, SUMMARY_STRIP_HEIGHT],
            };
            let strip_count = (slab.rows.len() as u32).div_ceil(SUMMARY_STRIP_HEIGHT);
            commands.run_utility(Utility::Summary, inputs, strip_count * block_count)?;
            commands.submit()?;
        }
        let words = Commands::new(&self.device).execute_and_read(&result)?;
        let [left, top] = bytemuck::cast::<u64, [u32; 2]>(!words[1]);
        let [right, bottom] = bytemuck::cast::<u64, [u32; 2]>(words[2]);
        let bounds = (left < right && top < bottom).then(|| {
            Rect::new(
                area.x + i64::from(left),
                area.y + i64::from(top),
                (right - left).into(),
                (bottom - top).into(),
            )
        });
        Ok(Summary {
            population: words[0],
            bounds,
        })
    }
}
