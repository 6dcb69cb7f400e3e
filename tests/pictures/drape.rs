//! A draped image, against the driver's own trilinear filtering.

use std::sync::Arc;

use cgmath::{Deg, Matrix4, perspective};
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::RawImage2d;
use glium::uniforms::{MinifySamplerFilter, SamplerWrapFunction};
use glium::vertex::EmptyVertexAttributes;
use glium::{Program, Surface, Texture2d, uniform};
use image::{Rgba, RgbaImage};
use terrabake::camera::Camera;
use terrabake::heightmap::Scale;
use terrabake::render::{Scene, SceneOptions, Settings, headless_context};
use terrabake::sets::{IndexSets, SetConfig};
use terrabake::terrain::Terrain;

const VIEWPORT: [u32; 2] = [320, 180];

/// The image on a level square of side 1, bottom row first.
fn drawn_by_the_driver(image: &RgbaImage, camera: &Camera) -> Vec<Vec<(u8, u8, u8, u8)>> {
    let vertex = "#version 330
        uniform mat4 to_clip;
        out vec2 at;
        void main() { at = vec2(gl_VertexID % 2, gl_VertexID / 2); gl_Position = to_clip * vec4(at.x, 0, at.y, 1); }";
    let fragment = "#version 330
        uniform sampler2D picture;
        in vec2 at;
        out vec4 colour;
        void main() { colour = texture(picture, at); }";
    let (context, [width, height], [_, up, forward]) = (headless_context().unwrap(), VIEWPORT, camera.axes());
    let to_clip = perspective(Deg(60.0), f64::from(width) / f64::from(height), 1e-4, 1e3)
        * Matrix4::look_to_rh(camera.eye(), forward, up);
    let to_clip: [[f32; 4]; 4] = to_clip.cast().unwrap().into();
    let texture = Texture2d::new(&context, RawImage2d::from_raw_rgba(image.to_vec(), image.dimensions())).unwrap();
    let picture = texture.sampled().wrap_function(SamplerWrapFunction::Clamp);
    let uniforms =
        uniform! { to_clip: to_clip, picture: picture.minify_filter(MinifySamplerFilter::LinearMipmapLinear) };
    let (target, program) = (
        Texture2d::empty(&context, width, height).unwrap(),
        Program::from_source(&context, vertex, fragment, None).unwrap(),
    );
    let (mut surface, square) = (target.as_surface(), NoIndices(PrimitiveType::TriangleStrip));
    surface.clear_color(0.0, 0.0, 0.0, 1.0);
    surface.draw(EmptyVertexAttributes { len: 4 }, square, &program, &uniforms, &Default::default()).unwrap();
    target.read()
}

#[test]
fn a_drape_of_any_shape_is_filtered_as_the_driver_would_from_near_and_far() {
    let terrain = Terrain::from_heights(&[0.0; 4], [2, 2], Scale { spacing: [1.0; 2], height: 1.0 }).unwrap();
    let sets = Arc::new(IndexSets::bake(SetConfig::default()));
    for size in [[512, 512], [64, 1024], [1024, 4], [1, 1], [333, 777], [1025, 1025], [3, 2], [5000, 8]] {
        // Drivers halve an odd side each in their own way, so such an image gets only waves that are far wider than a texel.
        let fine = if size.iter().all(|side: &u32| side.is_power_of_two()) { 20.0 } else { 0.0 };
        let image = RgbaImage::from_fn(size[0], size[1], |x, z| {
            let ripples = (0..7).map(|octave| (((x + z) >> octave) % 2) as f32).sum::<f32>() * fine;
            Rgba([100 + (150 * x / size[0]) as u8, 250 - (150 * z / size[1]) as u8, 100 + ripples as u8, 255])
        });
        let options = SceneOptions { drape: Some(image.clone()), ..SceneOptions::default() };
        let mut scene = Scene::new(&headless_context().unwrap(), terrain.clone(), sets.clone(), options).unwrap();
        for eye in [[0.1, 0.004, 0.2], [0.9, 0.01, 0.05], [0.6, 0.2, 0.95], [-0.5, 1.0, 0.3], [1.0, 5.0, 3.0]] {
            let camera = Camera::look_at(eye, [0.5, 0.0, 0.5], VIEWPORT).unwrap();
            scene.draw(&camera, &Settings { bare: true, ..Settings::default() }).unwrap();
            let (picture, expected) = (scene.read_picture(), drawn_by_the_driver(&image, &camera));
            let pairs = picture.pixels().zip(expected.iter().rev().flatten().map(|&pixel| <[u8; 4]>::from(pixel)));
            let on_ground = pairs.filter(|(ours, theirs)| ours[0] > 0 && theirs[0] > 0);
            let mut gaps: Vec<u8> =
                on_ground.map(|(a, b)| (0..3).map(|c| a[c].abs_diff(b[c])).max().unwrap()).collect();
            gaps.sort_unstable();
            let [most, nearly_all] = [90, 99].map(|percent| gaps[gaps.len() * percent / 100]);
            assert!(gaps.len() > 400 && most <= 4 && nearly_all <= 16, "{size:?} from {eye:?}: {most}, {nearly_all}");
            let is_darkened = |pixel: &Rgba<u8>| pixel.0[..3].iter().any(|channel| (1..98).contains(channel));
            assert!(!picture.pixels().any(is_darkened), "{size:?} from {eye:?} shows texels from beside the image");
        }
    }
}
