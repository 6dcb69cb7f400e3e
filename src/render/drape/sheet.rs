//! An image and its mipmaps in one texture, laid out so that shaders/drape.glsl finds a level with a few multiply-adds.
//!
//! Think of the image as lying one width east of an origin. Halving it about that origin again and again lines its
//! mipmaps up side by side. The levels are then moved apart, to make room for their frames.

use std::rc::Rc;

use glium::backend::Context;
use glium::texture::MipmapsOption;
use glium::{Rect, Texture2d};
use image::{Rgba, RgbaImage};

use super::{FORMAT, nearest, texels};
use crate::render::RenderError;

/// The copies of a level's edge that lie around it, so that filtering need not clamp.
const FRAME: u32 = 2;
/// Between two levels: their frames, and the column that both may reach into.
const GAP: u32 = 2 * FRAME + 1;

/// The layout for an image of this width and height.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::render) struct Sheet(pub [u32; 2]);

impl Sheet {
    pub fn size(self) -> [u32; 2] {
        let [width, height] = self.0;
        [2 * width + GAP * self.last_level() + 2 * FRAME, height + 2 * FRAME]
    }

    fn last_level(self) -> u32 {
        self.0[0].max(self.0[1]).ilog2()
    }

    /// They are constants, as reading them from uniforms costs a software rasteriser all that a sheet gains.
    pub fn definitions(self) -> String {
        let ([width, height], [sheet_width, sheet_height], last) = (self.0, self.size(), self.last_level());
        let lines = [
            format!("IMAGE_SIZE vec2({width}, {height})"),
            format!("SHEET_SIZE vec2({sheet_width}, {sheet_height})"),
            format!("SHEET_ORIGIN vec2({}, {FRAME})", FRAME + GAP * last),
            format!("LEVEL_GAP {GAP}.0"),
            format!("LAST_FOOTPRINT {}.0", 4u64.pow(last)),
        ];
        lines.map(|line| format!("#define {line}\n")).concat()
    }

    pub fn upload(self, context: &Rc<Context>, mut image: RgbaImage) -> Result<Texture2d, RenderError> {
        let (width, [sheet_width, sheet_height]) = (self.0[0], self.size());
        let texture =
            Texture2d::empty_with_format(context, FORMAT, MipmapsOption::NoMipmap, sheet_width, sheet_height)?;
        for level in 0..=self.last_level() {
            let (left, whole) = ((width >> level) + GAP * (self.last_level() - level), framed(&image));
            image = halve(&image, (width >> level) % 2);
            texture.write(Rect { left, bottom: 0, width: whole.width(), height: whole.height() }, texels(whole));
        }
        Ok(texture)
    }
}

/// Averages squares of four texels. The first squares begin `overhang` columns west of the image.
fn halve(image: &RgbaImage, overhang: u32) -> RgbaImage {
    RgbaImage::from_fn((image.width() + overhang).div_ceil(2), image.height().div_ceil(2), |x, y| {
        let square = [0, 1, 2, 3].map(|corner| nearest(image, [2 * x + corner % 2, 2 * y + corner / 2], [overhang, 0]));
        Rgba(
            [0, 1, 2, 3]
                .map(|channel| ((square.iter().map(|texel| u16::from(texel[channel])).sum::<u16>() + 2) / 4) as u8),
        )
    })
}

fn framed(image: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(image.width() + 2 * FRAME, image.height() + 2 * FRAME, |x, y| nearest(image, [x, y], [FRAME; 2]))
}
