//! The shaders, compiled into the library and linked when first used.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use glium::Program;
use glium::backend::Context;
use glium::program::ProgramCreationInput;
use rustc_hash::FxHashMap;

use super::RenderError;

macro_rules! sources {
    ($($file:literal),+) => { concat!($(include_str!(concat!("../../shaders/", $file))),+) };
}

/// Each file holds both stages, under `VERTEX` and `FRAGMENT`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    Bare,
    Distance,
    Overlay,
}

impl Shader {
    fn source(self) -> &'static str {
        match self {
            Self::Bare => sources!("place.glsl", "bare.glsl"),
            Self::Distance => sources!("place.glsl", "distance.glsl"),
            Self::Overlay => sources!("place.glsl", "overlay.glsl"),
        }
    }
}

pub(super) struct Programs {
    context: Rc<Context>,
    legacy: bool,
    linked: FxHashMap<Shader, Rc<Program>>,
}

impl Programs {
    pub fn new(context: &Rc<Context>, legacy: bool) -> Self {
        Self { context: context.clone(), legacy, linked: FxHashMap::default() }
    }

    pub fn get(&mut self, shader: Shader) -> Result<Rc<Program>, RenderError> {
        let place = match self.linked.entry(shader) {
            Entry::Occupied(linked) => return Ok(linked.get().clone()),
            Entry::Vacant(place) => place,
        };
        let legacy = u8::from(self.legacy);
        let stage = |name| format!("#version 330 core\n#define {name}\n#define LEGACY {legacy}\n{}", shader.source());
        let input = ProgramCreationInput::SourceCode {
            vertex_shader: &stage("VERTEX"),
            fragment_shader: &stage("FRAGMENT"),
            tessellation_control_shader: None,
            tessellation_evaluation_shader: None,
            geometry_shader: None,
            transform_feedback_varyings: None,
            // The shaders write display values, so nothing must convert them again.
            outputs_srgb: true,
            uses_point_size: false,
        };
        Ok(place.insert(Rc::new(Program::new(&self.context, input)?)).clone())
    }
}
