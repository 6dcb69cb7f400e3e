//! The shaders, compiled into the library and linked when first used.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use glium::Program;
use glium::backend::Context;
use glium::program::ProgramCreationInput;
use rustc_hash::FxHashMap;

use super::drape::DrapeKind;
use super::look::BEACH_HEIGHT;
use super::{Effects, RenderError};

macro_rules! sources {
    ($($file:literal),+) => { concat!($(include_str!(concat!("../../shaders/", $file))),+) };
}

/// Each file holds both stages, under `VERTEX` and `FRAGMENT`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    Bare(DrapeKind),
    Distance,
    Overlay,
    Ground { part: Part, effects: Effects, drape: Option<DrapeKind> },
    Backdrop { part: Part, effects: Effects },
    Smooth,
}

/// What a variant of a lit shader draws. A software rasteriser runs both sides of a branch, so these are not branches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// What has no water in front of it.
    Dry,
    /// What may be seen through water, from above.
    Wet,
    /// What lies so deep that only the water shows.
    Deep,
    /// All that an eye under water sees.
    Submerged,
    /// The reflection.
    Mirrored,
}

impl Shader {
    fn source(self) -> &'static str {
        match self {
            Self::Bare(_) => sources!("place.glsl", "drape.glsl", "bare.glsl"),
            Self::Distance => sources!("place.glsl", "distance.glsl"),
            Self::Overlay => sources!("place.glsl", "overlay.glsl"),
            Self::Ground { .. } => {
                sources!("place.glsl", "drape.glsl", "air.glsl", "layers.glsl", "water.glsl", "ground.glsl")
            }
            Self::Backdrop { .. } => sources!("air.glsl", "layers.glsl", "water.glsl", "backdrop.glsl"),
            Self::Smooth => sources!("smooth.glsl"),
        }
    }

    fn definitions(self) -> String {
        let (part, effects, drape) = match self {
            Self::Ground { part, effects, drape } => (part, effects, drape),
            Self::Backdrop { part, effects } => (part, effects, None),
            Self::Bare(drape) => (Part::Dry, Effects::default(), Some(drape)),
            _ => return String::new(),
        };
        let switches = [
            ("DRY", part == Part::Dry),
            ("WET", part == Part::Wet),
            ("DEEP", part == Part::Deep),
            ("SUBMERGED", part == Part::Submerged),
            ("MIRRORED", part == Part::Mirrored),
            ("DETAIL", effects.detail),
            ("HAZE", effects.haze),
            ("CLOUDS", effects.clouds),
            ("REFLECTION", effects.reflection),
            ("RIPPLES", effects.ripples),
            ("DRAPE", drape.is_some()),
            ("SHEET", matches!(drape, Some(DrapeKind::Sheet { .. }))),
            ("CLOSE_UP", matches!(drape, Some(DrapeKind::Sheet { close_up: true, .. }))),
            ("PAGES", drape == Some(DrapeKind::Pages)),
        ];
        let lines = switches.map(|(name, on)| format!("#define {name} {}\n", u8::from(on)));
        let of_drape =
            if let Some(DrapeKind::Sheet { sheet, .. }) = drape { sheet.definitions() } else { String::new() };
        format!("{}{of_drape}#define BEACH_HEIGHT {BEACH_HEIGHT:?}\n", lines.concat())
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
        let (legacy, definitions) = (u8::from(self.legacy), shader.definitions());
        let stage = |name| {
            format!("#version 330 core\n#define {name}\n#define LEGACY {legacy}\n{definitions}{}", shader.source())
        };
        let input = ProgramCreationInput::SourceCode {
            vertex_shader: &stage("VERTEX"),
            fragment_shader: &stage("FRAGMENT"),
            tessellation_control_shader: None,
            tessellation_evaluation_shader: None,
            geometry_shader: None,
            transform_feedback_varyings: None,
            // The shaders write display values, so nothing must convert them again.
            outputs_srgb: true,
            uses_point_size: shader == Shader::Smooth,
        };
        Ok(place.insert(Rc::new(Program::new(&self.context, input)?)).clone())
    }
}
