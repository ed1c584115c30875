//! A dense grid on a GPU, through wgpu: Vulkan, Metal or DX12. Most programs use it through the `gpu`
//! feature of `kvant`.
//!
//! Its shaders are generated from the rule's circuit in `kvant-kernel`, and checked against the CPU on
//! first use.

mod commands;
mod device;
mod engine;
mod journal;
mod layout;
mod program;
mod self_check;
mod shader;
mod stepper;
mod storage;
#[cfg(test)]
mod tests;
mod transfer;

pub use device::GpuDevice;
pub use engine::GpuGrid;
