//! Records dispatches and copies into one submission.

use crate::device::{GpuDevice, GpuResult};
use crate::layout::Geometry;
use crate::shader::{Utility, WORKGROUP_SIZE};
use kvant_core::GpuError;
use std::sync::mpsc;
use wgpu::BufferUsages;

/// The limit that every adapter allows in each dimension of a dispatch.
const MAX_WORKGROUPS_PER_DIMENSION: u32 = 65_535;

pub(crate) struct Commands<'a> {
    device: &'a GpuDevice,
    /// Consecutive dispatches share a pass. It is declared first, since it must end before `encoder`.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
}

/// The inputs of one dispatch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inputs<'a> {
    pub(crate) buffers: &'a wgpu::BindGroup,
    pub(crate) geometry: Geometry,
    /// The fields of the shader's `Arguments`, in order.
    pub(crate) arguments: &'a [u32],
}

impl<'a> Commands<'a> {
    pub(crate) fn new(device: &'a GpuDevice) -> Self {
        Self {
            device,
            pass: None,
            encoder: device.raw().create_command_encoder(&Default::default()),
        }
    }

    /// Runs at least `workgroup_count` workgroups. A shader must ignore any further ones.
    pub(crate) fn dispatch(
        &mut self,
        pipeline: &wgpu::ComputePipeline,
        inputs: Inputs<'_>,
        workgroup_count: u32,
    ) {
        let pass = self.pass.get_or_insert_with(|| {
            self.encoder
                .begin_compute_pass(&Default::default())
                .forget_lifetime()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, inputs.buffers, &[]);
        let parameters = [
            bytemuck::bytes_of(&inputs.geometry),
            bytemuck::cast_slice(inputs.arguments),
        ];
        pass.set_immediates(0, &parameters.concat());
        let y_count = workgroup_count
            .div_ceil(MAX_WORKGROUPS_PER_DIMENSION)
            .max(1);
        pass.dispatch_workgroups(workgroup_count.div_ceil(y_count), y_count, 1);
    }

    /// Runs at least `thread_count` threads of a utility shader.
    pub(crate) fn run_utility(
        &mut self,
        utility: Utility,
        inputs: Inputs<'_>,
        thread_count: u32,
    ) -> GpuResult<()> {
        self.dispatch(
            self.device.utility(utility)?,
            inputs,
            thread_count.div_ceil(WORKGROUP_SIZE),
        );
        Ok(())
    }

    pub(crate) fn copy(
        &mut self,
        source: &wgpu::Buffer,
        source_offset: u64,
        destination: &wgpu::Buffer,
        destination_offset: u64,
        size: u64,
    ) {
        self.pass = None;
        self.encoder.copy_buffer_to_buffer(
            source,
            source_offset,
            destination,
            destination_offset,
            size,
        );
    }

    pub(crate) fn clear(&mut self, buffer: &wgpu::Buffer) {
        self.pass = None;
        self.encoder.clear_buffer(buffer, 0, None);
    }

    /// Starts the commands without waiting for them.
    pub(crate) fn submit(self) -> GpuResult<wgpu::SubmissionIndex> {
        drop(self.pass);
        let submission = self.device.queue().submit([self.encoder.finish()]);
        submission.ok_or_else(|| GpuError::Driver("a submission was rejected".to_owned()))
    }

    /// Runs the commands to completion.
    pub(crate) fn execute(self) -> GpuResult<()> {
        self.device.wait(self.submit()?)
    }

    /// Runs the commands, and returns the contents of `buffer` after them.
    pub(crate) fn execute_and_read(mut self, buffer: &wgpu::Buffer) -> GpuResult<Vec<u64>> {
        let device = self.device;
        let host_buffer = device.create_buffer_for(
            buffer.size(),
            BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        );
        self.copy(buffer, 0, &host_buffer, 0, buffer.size());
        let (sender, receiver) = mpsc::channel();
        self.encoder
            .map_buffer_on_submit(&host_buffer, wgpu::MapMode::Read, .., move |_| {
                // The receiver is gone only if the submission failed.
                let _ = sender.send(());
            });
        self.execute()?;
        // Another thread's wait may be the one that runs the callback. A failed mapping is reported below.
        let _ = receiver.recv();
        let bytes = host_buffer
            .get_mapped_range(..)
            .map_err(|error| GpuError::Driver(error.to_string()))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
