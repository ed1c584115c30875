//! The connection to a GPU: adapter selection, buffers, pipelines and error capture.

use crate::program::ProgramCache;
use crate::shader::Utility;
use kvant_core::GpuError;
use pollster::block_on;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use wgpu::{BufferUsages, DeviceType};

pub(crate) type GpuResult<T> = Result<T, GpuError>;

/// The size of a shader's `Parameters`.
const MAX_PARAMETER_BYTES: u32 = 64;

/// The limit on one buffer, which keeps word indices far below 2^32.
const MAX_BUFFER_BYTES: u64 = 1 << 30;

const NVIDIA_VENDOR_ID: u32 = 0x10de;

/// An open GPU, with the shaders compiled for it so far. Clones share both.
///
/// Opening one can take a second, so share it between boards with
/// [`GpuGrid::with_device`](crate::GpuGrid::with_device).
#[derive(Clone)]
pub struct GpuDevice(Arc<Shared>);

struct Shared {
    info: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    bind_group_layout: wgpu::BindGroupLayout,
    pipeline_layout: wgpu::PipelineLayout,
    utilities: [OnceLock<wgpu::ComputePipeline>; Utility::ALL.len()],
    programs: ProgramCache,
    /// Set when the device is lost, or reports an error outside [`GpuDevice::capture_errors`].
    failure: Arc<OnceLock<GpuError>>,
}

impl GpuDevice {
    /// Opens the best adapter: discrete, then integrated, then virtual, then software.
    ///
    /// # Errors
    /// [`GpuError::NoAdapter`] if there is no Vulkan, Metal or DX12 driver, or the driver's error.
    pub fn open() -> Result<Self, GpuError> {
        Self::open_matching(|_| true)
    }

    /// Like [`open`](Self::open), but only a discrete or an integrated GPU is accepted.
    pub fn open_hardware() -> Result<Self, GpuError> {
        Self::open_matching(|kind| {
            matches!(kind, DeviceType::DiscreteGpu | DeviceType::IntegratedGpu)
        })
    }

    fn open_matching(is_accepted: impl Fn(DeviceType) -> bool) -> GpuResult<Self> {
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Err(GpuError::NoAdapter);
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY))
            .into_iter()
            .filter(|adapter| adapter.features().contains(wgpu::Features::IMMEDIATES))
            .filter(|adapter| is_accepted(adapter.get_info().device_type))
            .min_by_key(|adapter| match adapter.get_info().device_type {
                DeviceType::DiscreteGpu => 0,
                DeviceType::IntegratedGpu => 1,
                DeviceType::VirtualGpu | DeviceType::Other => 2,
                DeviceType::Cpu => 3,
            })
            .ok_or(GpuError::NoAdapter)?;
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wgpu::Features::IMMEDIATES,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(|error| GpuError::Driver(error.to_string()))?;

        let failure = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (Arc::clone(&failure), Arc::clone(&failure));
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| {
                GpuError::DeviceLost(format!("{reason:?} {message}").trim().to_owned())
            });
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| convert_error(&error));
        }));

        let entries = [0, 1].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage {
                    read_only: binding == 0,
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let bind_group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&bind_group_layout)],
            immediate_size: MAX_PARAMETER_BYTES,
        });
        Ok(Self(Arc::new(Shared {
            info: adapter.get_info(),
            device,
            queue,
            bind_group_layout,
            pipeline_layout,
            utilities: Default::default(),
            programs: ProgramCache::default(),
            failure,
        })))
    }

    /// The adapter's name, such as `NVIDIA H200`.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// Releases the device at once, for all clones. Its boards then behave as after a device failure.
    pub fn close(&self) {
        self.0
            .failure
            .get_or_init(|| GpuError::DeviceLost("it was closed".to_owned()));
        self.raw().destroy();
    }

    pub(crate) fn is_discrete(&self) -> bool {
        self.0.info.device_type == DeviceType::DiscreteGpu
    }

    /// The 32-bit registers that a thread can use without spilling.
    pub(crate) fn register_count(&self) -> usize {
        if self.0.info.vendor == NVIDIA_VENDOR_ID {
            255
        } else {
            128
        }
    }

    pub(crate) fn max_buffer_bytes(&self) -> u64 {
        let limits = self.0.device.limits();
        MAX_BUFFER_BYTES
            .min(limits.max_buffer_size)
            .min(limits.max_storage_buffer_binding_size)
    }

    pub(crate) fn programs(&self) -> &ProgramCache {
        &self.0.programs
    }

    pub(crate) fn raw(&self) -> &wgpu::Device {
        &self.0.device
    }

    pub(crate) fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// Returns the error that made the device unusable, if there is one.
    pub(crate) fn check(&self) -> GpuResult<()> {
        self.0.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Runs `operation`, and fails if any wgpu call in it failed. wgpu's calls return invalid objects
    /// instead of errors, so no result of `operation` may be used before this returns.
    pub(crate) fn capture_errors<T, E: From<GpuError>>(
        &self,
        operation: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        self.check()?;
        let scopes =
            [Validation, Internal, OutOfMemory].map(|filter| self.raw().push_error_scope(filter));
        let result = operation();
        // A failed allocation causes validation errors later, so it takes precedence.
        let errors: Vec<_> = scopes
            .into_iter()
            .rev()
            .filter_map(|scope| block_on(scope.pop()))
            .collect();
        if !errors.is_empty() {
            // A lost device causes other errors first, and is reported only by a poll.
            self.poll(wgpu::PollType::Poll)?;
        }
        self.check()?;
        errors
            .first()
            .map_or(result, |error| Err(convert_error(error).into()))
    }

    /// Blocks until a submission has finished.
    pub(crate) fn wait(&self, submission: wgpu::SubmissionIndex) -> GpuResult<()> {
        self.poll(wgpu::PollType::Wait {
            submission_index: Some(submission),
            timeout: None,
        })
    }

    fn poll(&self, poll_type: wgpu::PollType) -> GpuResult<()> {
        // wgpu's `PollError` has no variant for a device that is lost during the wait: it panics.
        let status =
            catch_unwind(AssertUnwindSafe(|| self.raw().poll(poll_type))).map_err(|_| {
                let lost = || GpuError::DeviceLost("the wait for a submission failed".to_owned());
                self.0.failure.get_or_init(lost).clone()
            })?;
        self.check()?;
        status
            .map(drop)
            .map_err(|error| GpuError::Driver(error.to_string()))
    }

    /// A zeroed buffer for shaders and copies.
    pub(crate) fn create_buffer(&self, size: u64) -> wgpu::Buffer {
        self.create_buffer_for(
            size,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        )
    }

    pub(crate) fn create_buffer_for(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.raw().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(crate) fn bind(
        &self,
        source: &wgpu::Buffer,
        destination: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        let entries =
            [(0, source), (1, destination)].map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            });
        self.raw().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.0.bind_group_layout,
            entries: &entries,
        })
    }

    pub(crate) fn compile(&self, source: &str) -> GpuResult<wgpu::ComputePipeline> {
        self.capture_errors(|| {
            let module = self
                .raw()
                .create_shader_module(wgpu::ShaderModuleDescriptor {
                    label: None,
                    source: wgpu::ShaderSource::Wgsl(source.into()),
                });
            Ok(self
                .raw()
                .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: Some(&self.0.pipeline_layout),
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache: None,
                }))
        })
    }

    /// The pipeline of `utility`, which is compiled on first use.
    pub(crate) fn utility(&self, utility: Utility) -> GpuResult<&wgpu::ComputePipeline> {
        let slot = &self.0.utilities[utility as usize];
        if let Some(pipeline) = slot.get() {
            return Ok(pipeline);
        }
        let pipeline = self.compile(&utility.source())?;
        Ok(slot.get_or_init(|| pipeline))
    }
}

fn convert_error(error: &wgpu::Error) -> GpuError {
    match error {
        wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
        _ => GpuError::Driver(error.to_string()),
    }
}

impl fmt::Debug for GpuDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GpuDevice").field(&self.name()).finish()
    }
}
