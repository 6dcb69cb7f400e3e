//! The terrain inside somebody else's program: beside their objects, and edited between frames.

use std::rc::Rc;
use std::sync::Arc;

use cgmath::{Deg, Vector4, perspective};
use glium::backend::Context;
use glium::framebuffer::{DepthRenderBuffer, SimpleFrameBuffer};
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::DepthFormat;
use glium::vertex::EmptyVertexAttributes;
use glium::{DepthTest, DrawParameters, Program, Surface, Texture2d, uniform};
use terrabake::camera::Camera;
use terrabake::render::{Depth, Mode, Scene, SceneOptions, Settings, headless_context};
use terrabake::sets::{IndexSets, SetConfig};

use crate::support::Map;

const SIZE: [u32; 2] = [240, 160];
const MAGENTA: (u8, u8, u8, u8) = (255, 0, 255, 255);

fn scene(map: &Map, options: SceneOptions) -> Scene {
    let sets = Arc::new(IndexSets::bake(SetConfig::default()));
    Scene::new(&headless_context().unwrap(), map.terrain(), sets, options).unwrap()
}

fn camera() -> Camera {
    Camera::look_at([300.0, 1500.0, 400.0], [1900.0, 500.0, 2400.0], SIZE).unwrap()
}

/// Fills the view with magenta at one distance, as a caller who has read only the documentation of `Depth` would.
fn draw_wall(context: &Rc<Context>, frame: &mut impl Surface, distance: f64, depth: Depth) {
    let vertex = "#version 330
        uniform float z;
        void main() { gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, z, 1); }";
    let fragment = "#version 330
        out vec4 colour;
        void main() { colour = vec4(1, 0, 1, 1); }";
    let (z, test) = match depth {
        Depth::Standard { near, far } => {
            let clip = perspective(Deg(60.0), 1.0, near, far) * Vector4::new(0.0, 0.0, -distance, 1.0);
            (clip.z / clip.w, DepthTest::IfLess)
        }
        Depth::Reversed { near } => (2.0 * near / distance - 1.0, DepthTest::IfMore),
    };
    let parameters =
        DrawParameters { depth: glium::Depth { test, write: true, ..Default::default() }, ..Default::default() };
    let (program, triangle) = (Program::from_source(context, vertex, fragment, None), PrimitiveType::TrianglesList);
    let uniforms = uniform! { z: z as f32 };
    frame
        .draw(EmptyVertexAttributes { len: 3 }, NoIndices(triangle), &program.unwrap(), &uniforms, &parameters)
        .unwrap();
}

#[test]
fn the_terrain_and_a_callers_wall_hide_each_other() {
    const WALL: f64 = 2200.0;
    let (context, map) = (headless_context().unwrap(), Map::varied([400, 400], 1));
    let colour = Texture2d::empty(&context, SIZE[0], SIZE[1]).unwrap();
    let buffer = DepthRenderBuffer::new(&context, DepthFormat::F32, SIZE[0], SIZE[1]).unwrap();
    let mut frame = SimpleFrameBuffer::with_depth_buffer(&context, &colour, &buffer).unwrap();
    let depths = [(Depth::Standard { near: 50.0, far: 2e4 }, 1.0), (Depth::Reversed { near: 50.0 }, 0.0)];
    for legacy_gl in [false, true] {
        let mut scene = scene(&map, SceneOptions { legacy_gl, ..SceneOptions::default() });
        for ((depth, clear), bare, wall_first) in (0..8).map(|case| (depths[case & 1], case & 2 > 0, case & 4 > 0)) {
            let settings = Settings { bare, ..Settings::default() };
            frame.clear_color_and_depth((0.0, 0.0, 0.0, 1.0), clear);
            for is_wall in [wall_first, !wall_first] {
                if is_wall {
                    draw_wall(&context, &mut frame, WALL, depth);
                } else {
                    scene.draw_onto(&mut frame, &camera(), &settings, depth).unwrap();
                }
            }
            let rows: Vec<Vec<(u8, u8, u8, u8)>> = colour.read();
            let distances = scene.draw_depth(&camera(), &settings).unwrap();
            let (mut in_front, mut wrong) = (0, 0);
            for (&pixel, distance) in rows.iter().rev().flatten().zip(distances.into_iter().map(f64::from)) {
                let hides_wall = distance > 0.0 && distance < WALL;
                in_front += u32::from(hides_wall);
                wrong += u32::from((distance - WALL).abs() > 0.5 && hides_wall == (pixel == MAGENTA));
            }
            assert!((5000..33000).contains(&in_front), "{in_front}");
            assert_eq!(wrong, 0, "{depth:?}, legacy {legacy_gl}, bare {bare}, wall first {wall_first}");
        }
    }
}

#[test]
fn a_picture_after_an_edit_is_that_of_the_edited_map() {
    // The hill lies across the borders of four tiles.
    let (origin, hill) = ([200, 210], Map::from_fn([110, 100], |x, z| 1900.0 - 9.0 * (x - 55.0).hypot(z - 50.0)));
    let before = Map::varied([400, 400], 1);
    let after = Map::from_fn(before.size, |x, z| {
        let inside = [(x as u32).wrapping_sub(origin[0]), (z as u32).wrapping_sub(origin[1])];
        if (0..2).all(|axis| inside[axis] < hill.size[axis]) {
            hill.at(inside)
        } else {
            before.at([x as u32, z as u32])
        }
    });
    let drape = image::RgbaImage::from_fn(64, 64, |x, z| image::Rgba([4 * x as u8, 4 * z as u8, 90, 255]));
    let options = || SceneOptions { drape: Some(drape.clone()), ..SceneOptions::default() };
    for (mode, bare) in [(Mode::Baked, true), (Mode::Cached, true), (Mode::Baked, false)] {
        let settings = Settings { mode, bare, ..Settings::default() };
        let look = |scene: &mut Scene| {
            scene.prepare(&camera(), &settings).unwrap();
            scene.draw(&camera(), &settings).unwrap();
            (scene.read_picture(), scene.draw_depth(&camera(), &settings).unwrap())
        };
        let mut edited = scene(&before, options());
        let old = look(&mut edited);
        edited.edit(origin, hill.size, &hill.heights).unwrap();
        let (new, afresh) = (look(&mut edited), look(&mut scene(&after, options())));
        assert!(new.0 != old.0 && new.1 != old.1);
        assert!(new == afresh, "{mode}, bare {bare}");
    }
}
