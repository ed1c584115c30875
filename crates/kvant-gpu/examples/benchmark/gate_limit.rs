//! The device's upper bound for Life: three-input gates, with no loads, stores or shifts.

use pollster::block_on;
use std::error::Error;
use std::time::Instant;

const WORKGROUP_SIZE: u64 = 256;
const WORKGROUP_COUNT: u32 = 16_384;
const CHAIN_COUNT: u64 = 16;
const GATES_PER_ITERATION: u64 = 1024;
const GATES_PER_LIFE_WORD: f64 = 8.0;
const MIN_SECONDS: f64 = 0.03;

/// A nonlinear feedback shift register. Each step is one gate, which no compiler can remove or merge.
fn generate_shader() -> String {
    let declarations: String = (0..CHAIN_COUNT)
        .map(|i| format!("var x{i} = (id.x + {i}u) * data[{}];", i + 1))
        .collect();
    let gates: String = (0..GATES_PER_ITERATION)
        .map(|i| {
            format!(
                "x{} ^= x{} & x{};",
                i % CHAIN_COUNT,
                (i + 1) % CHAIN_COUNT,
                (i + 6) % CHAIN_COUNT
            )
        })
        .collect();
    let sum: String = (0..CHAIN_COUNT).map(|i| format!(" + x{i}")).collect();
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size({WORKGROUP_SIZE}) fn main(@builtin(global_invocation_id) id: vec3u) {{
            {declarations}
            for (var remaining = data[0]; remaining > 0u; remaining--) {{ {gates} }}
            if 0u {sum} == 0x12345678u {{ data[{CHAIN_COUNT} + 1] = id.x; }}
        }}"
    )
}

/// The cell updates a second that the gates alone allow on the adapter called `name`.
pub(crate) fn measure(name: &str) -> Result<f64, Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let adapter = adapters
        .iter()
        .find(|adapter| adapter.get_info().name == name)
        .ok_or("the adapter is gone")?;
    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(generate_shader().into()),
        }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let mut data: Vec<u32> = (0..CHAIN_COUNT + 2)
        .map(|i| kvant_core::random::mix(i) as u32)
        .collect();
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size_of_val(&data[..]) as u64,
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: buffer.as_entire_binding(),
        }],
    });

    let (mut iteration_count, mut best_rate, mut round_count) = (1, 0.0, 0);
    while round_count < super::ROUND_COUNT {
        data[0] = iteration_count;
        queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&data));
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.dispatch_workgroups(WORKGROUP_COUNT, 1, 1);
        drop(pass);
        let commands = encoder.finish();
        let start = Instant::now();
        queue.submit([commands]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let seconds = start.elapsed().as_secs_f64();
        let gate_count = u64::from(WORKGROUP_COUNT)
            * WORKGROUP_SIZE
            * GATES_PER_ITERATION
            * u64::from(iteration_count);
        best_rate = f64::max(
            best_rate,
            gate_count as f64 * 32.0 / GATES_PER_LIFE_WORD / seconds,
        );
        if seconds < MIN_SECONDS {
            iteration_count *= 2;
        } else {
            round_count += 1;
        }
    }
    Ok(best_rate)
}
