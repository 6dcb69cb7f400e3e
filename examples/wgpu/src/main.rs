//! Draws terrabake's shared sets through wgpu, into a PNG file.
//!
//! `cargo run --manifest-path examples/wgpu/Cargo.toml -- wgpu.png`

use std::error::Error;

use terrabake::camera::Camera;
use terrabake::cgmath::{Deg, Matrix4, perspective};
use terrabake::select::{Block, DrawList, Family, SelectOptions, Selector};
use terrabake::sets::{IndexSets, SetConfig};
use terrabake::terrain::Terrain;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, Device, Queue, TextureFormat, TextureUsages};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A row of the picture is a multiple of 256 bytes, as reading it back needs.
const SIZE: [u32; 2] = [1280, 720];
const COLOUR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

fn main() -> Result<()> {
    let output = std::env::args_os().nth(1).ok_or("name the PNG file to write")?;
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let (device, queue) =
        pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))?;

    let (terrain, sets) = (terrabake::builtin::terrain(), IndexSets::bake(SetConfig::default()));
    let ([width, depth], [_, summit]) = (terrain.extent(), terrain.height_range());
    let camera = Camera::look_at([0.3 * width, 1.6 * summit, 0.85 * depth], [0.5 * width, 0.0, 0.5 * depth], SIZE)?;
    let mut selector = Selector::default();
    let list = selector.select(&terrain, &camera, &SelectOptions::new(Family::Shared(sets.config())))?;

    let picture = draw(&device, &queue, &terrain, &sets, &camera, list)?;
    image::save_buffer(&output, &read(&device, &queue, &picture)?, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    println!("Drew {} blocks on {}", list.blocks().len(), adapter.get_info().name);
    Ok(())
}

fn draw(
    device: &Device,
    queue: &Queue,
    terrain: &Terrain,
    sets: &IndexSets,
    camera: &Camera,
    list: &DrawList,
) -> Result<wgpu::Texture> {
    let buffer =
        |usage, contents: &[u8]| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });

    // An engine uploads these two once.
    let indices = buffer(BufferUsages::INDEX, bytemuck::cast_slice(sets.indices()));
    let heights = device.create_texture_with_data(
        queue,
        &texture(terrain.size(), TextureFormat::R32Float, TextureUsages::TEXTURE_BINDING),
        Default::default(),
        bytemuck::cast_slice(&terrain.heights([0, 0], terrain.size())?),
    );

    // These two are all that changes from frame to frame.
    let place =
        |block: &Block| [block.origin()[0] as f32, block.origin()[1] as f32, block.step(), block.cells() as f32];
    let blocks = buffer(BufferUsages::VERTEX, bytemuck::cast_slice(&Vec::from_iter(list.blocks().iter().map(place))));
    let frame = buffer(BufferUsages::UNIFORM, bytemuck::cast_slice(&frame_uniforms(terrain, camera, list)));

    let pipeline = pipeline(device);
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: frame.as_entire_binding() },
            wgpu::BindGroupEntry {
                binding: 1,
                resource: wgpu::BindingResource::TextureView(&heights.create_view(&Default::default())),
            },
        ],
    });
    let picture =
        device.create_texture(&texture(SIZE, COLOUR, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC));
    let depth = device.create_texture(&texture(SIZE, DEPTH, TextureUsages::RENDER_ATTACHMENT));
    let sky = wgpu::LoadOp::Clear(wgpu::Color { r: 0.3, g: 0.5, b: 0.8, a: 1.0 });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &picture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: sky, store: wgpu::StoreOp::Store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth.create_view(&Default::default()),
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
    pass.set_vertex_buffer(0, blocks.slice(..));
    for (instance, block) in (0..).zip(list.blocks()) {
        pass.draw_indexed(block.shared_range(sets).ok_or("the list is for another table")?, 0, instance..instance + 1);
    }
    drop(pass);
    queue.submit([encoder.finish()]);
    Ok(picture)
}

/// `Frame` in the shader.
fn frame_uniforms(terrain: &Terrain, camera: &Camera, list: &DrawList) -> [[f32; 4]; 5] {
    let ([_, up, forward], scale) = (camera.axes(), terrain.scale());
    let projection = perspective(Deg(60.0), f64::from(SIZE[0]) / f64::from(SIZE[1]), 50.0, 50_000.0);
    // cgmath's depth runs from -1 to 1, and wgpu's from 0 to 1.
    let to_wgpu = Matrix4::from_translation([0.0, 0.0, 0.5].into()) * Matrix4::from_nonuniform_scale(1.0, 1.0, 0.5);
    let [x, y, z, w]: [[f64; 4]; 4] = (to_wgpu * projection * Matrix4::look_to_rh(camera.eye(), forward, up)).into();
    let rest = [scale.spacing[0], scale.height, scale.spacing[1], list.pitch().into()];
    [x, y, z, w, rest].map(|column| column.map(|value| value as f32))
}

fn pipeline(device: &Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("terrain.wgsl"));
    let blocks = wgpu::VertexBufferLayout {
        array_stride: 16,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(blocks)],
        },
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOUR.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn texture([width, height]: [u32; 2], format: TextureFormat, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn read(device: &Device, queue: &Queue, picture: &wgpu::Texture) -> Result<Vec<u8>> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * SIZE[0] * SIZE[1]),
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE[0]), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(picture.as_image_copy(), destination, picture.size());
    queue.submit([encoder.finish()]);
    // If this fails, so does `get_mapped_range`.
    buffer.map_async(wgpu::MapMode::Read, .., |_| ());
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}
