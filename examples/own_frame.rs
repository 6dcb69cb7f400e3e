//! Draws the terrain into a glium frame of the caller's, beside a gem that is half sunk into the ground.
//!
//! `cargo run --release --example own_frame -- frame.png`

use std::sync::Arc;

use terrabake::camera::Camera;
use terrabake::cgmath::{Deg, EuclideanSpace, Matrix4, perspective};
use terrabake::glium::framebuffer::{DepthRenderBuffer, SimpleFrameBuffer};
use terrabake::glium::index::{NoIndices, PrimitiveType};
use terrabake::glium::texture::{DepthFormat, RawImage2d};
use terrabake::glium::{self, DepthTest, DrawParameters, Program, Surface, Texture2d, VertexBuffer, uniform};
use terrabake::render::{Depth, Scene, SceneOptions, Settings, headless_context};
use terrabake::sets::{IndexSets, SetConfig};

const SIZE: [u32; 2] = [1280, 720];
const NEAR: f64 = 10.0;
const FAR: f64 = 50_000.0;

const VERTEX_SHADER: &str = "#version 330
    uniform mat4 to_clip;
    in vec3 position;
    out vec3 local;
    void main() { local = position; gl_Position = to_clip * vec4(position, 1); }";
const FRAGMENT_SHADER: &str = "#version 330
    in vec3 local;
    out vec4 colour;
    void main() { colour = vec4(vec3(0.9, 0.15, 0.1) * (0.7 + dot(sign(local), vec3(-0.15, 0.1, 0.05))), 1); }";

#[derive(Clone, Copy)]
struct Corner {
    position: [f32; 3],
}
glium::implement_vertex!(Corner, position);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let output = std::env::args_os().nth(1).ok_or("name the PNG file to write")?;
    // A window's `Display` and its `Frame` work in the same way.
    let context = headless_context()?;
    let colour = Texture2d::empty(&context, SIZE[0], SIZE[1])?;
    let depth = DepthRenderBuffer::new(&context, DepthFormat::I24, SIZE[0], SIZE[1])?;
    let mut frame = SimpleFrameBuffer::with_depth_buffer(&context, &colour, &depth)?;

    let sets = Arc::new(IndexSets::bake(SetConfig::default()));
    let mut scene = Scene::new(&context, terrabake::builtin::terrain(), sets, SceneOptions::default())?;
    let ([east, south], [_, summit]) = (scene.terrain().extent(), scene.terrain().height_range());
    let camera = Camera::look_at([0.35 * east, 1.3 * summit, 0.75 * south], [0.5 * east, 0.0, 0.5 * south], SIZE)?;

    frame.clear_color_and_depth((0.4, 0.6, 0.9, 1.0), 1.0);
    scene.draw_onto(&mut frame, &camera, &Settings::default(), Depth::Standard { near: NEAR, far: FAR })?;

    let [_, up, forward] = camera.axes();
    let ground = scene.terrain().cast_ray(camera.eye(), forward)?.ok_or("the camera sees no ground")?;
    let to_clip = perspective(Deg(60.0), f64::from(SIZE[0]) / f64::from(SIZE[1]), NEAR, FAR)
        * Matrix4::look_to_rh(camera.eye(), forward, up)
        * Matrix4::from_translation(ground.to_vec())
        * Matrix4::from_scale(900.0);
    let to_clip: [[f32; 4]; 4] = to_clip.cast().ok_or("the matrix is not finite")?.into();
    let depth = glium::Depth { test: DepthTest::IfLess, write: true, ..Default::default() };
    frame.draw(
        &VertexBuffer::new(&context, &gem())?,
        NoIndices(PrimitiveType::TrianglesList),
        &Program::from_source(&context, VERTEX_SHADER, FRAGMENT_SHADER, None)?,
        &uniform! { to_clip: to_clip },
        &DrawParameters { depth, ..Default::default() },
    )?;

    let pixels: RawImage2d<u8> = colour.read();
    let picture = image::RgbaImage::from_raw(SIZE[0], SIZE[1], pixels.data.into()).ok_or("too few pixels")?;
    Ok(image::imageops::flip_vertical(&picture).save(output)?)
}

/// An octahedron.
fn gem() -> Vec<Corner> {
    let corner = |face: usize, axis: usize| {
        let mut position = [0.0; 3];
        position[axis] = if face >> axis & 1 == 0 { 1.0 } else { -1.0 };
        Corner { position }
    };
    (0..8).flat_map(|face| [0, 1, 2].map(|axis| corner(face, axis))).collect()
}
