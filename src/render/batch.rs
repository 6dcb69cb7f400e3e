//! A pass's blocks as draw commands: one indirect call for many of them, or one call each on OpenGL 3.3.

use std::ops::Range;
use std::rc::Rc;

use glium::backend::Context;
use glium::buffer::{Buffer, BufferMode, BufferType};
use glium::index::{DrawCommandIndices, IndexType, IndicesSource, PrimitiveType};
use glium::uniforms::{UniformValue, Uniforms};
use glium::vertex::EmptyVertexAttributes;
use glium::{DrawParameters, IndexBuffer, Program, Surface, Vertex, VertexBuffer, implement_vertex};

use super::RenderError;

/// Where one block goes. shaders/place.glsl says what the fields hold.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub block_area: [f32; 4],
    pub block_texels: [f32; 4],
}

implement_vertex!(Placement, block_area, block_texels);

impl Uniforms for Placement {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        visit("block_area", UniformValue::Vec4(self.block_area));
        visit("block_texels", UniformValue::Vec4(self.block_texels));
    }
}

/// A placement, and where the block is shaded from. shaders/ground.glsl says what that holds.
#[derive(Clone, Copy)]
pub(super) struct ShadedPlacement {
    block_area: [f32; 4],
    block_texels: [f32; 4],
    block_shading: [f32; 3],
}

implement_vertex!(ShadedPlacement, block_area, block_texels, block_shading);

impl Placement {
    pub fn shaded(self, block_shading: [f32; 3]) -> ShadedPlacement {
        ShadedPlacement { block_area: self.block_area, block_texels: self.block_texels, block_shading }
    }
}

impl Uniforms for ShadedPlacement {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        visit("block_area", UniformValue::Vec4(self.block_area));
        visit("block_texels", UniformValue::Vec4(self.block_texels));
        visit("block_shading", UniformValue::Vec3(self.block_shading));
    }
}

/// Two groups of uniforms as one.
pub(super) struct Both<'a, A, B>(pub &'a A, pub &'a B);

impl<A: Uniforms, B: Uniforms> Uniforms for Both<'_, A, B> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.0.visit_values(&mut visit);
        self.1.visit_values(visit);
    }
}

pub(super) struct Batch<P: Copy = Placement> {
    context: Rc<Context>,
    placements: Vec<P>,
    commands: Vec<DrawCommandIndices>,
    /// None on OpenGL 3.3.
    indirect: Option<Indirect<P>>,
}

struct Indirect<P: Copy> {
    placements: VertexBuffer<P>,
    commands: Buffer<[DrawCommandIndices]>,
}

impl<P: Vertex> Indirect<P> {
    fn new(context: &Rc<Context>, blocks: usize) -> Result<Self, RenderError> {
        let commands = Buffer::empty_array(context, BufferType::DrawIndirectBuffer, blocks, BufferMode::Dynamic)?;
        Ok(Self { placements: VertexBuffer::empty_dynamic(context, blocks)?, commands })
    }
}

impl<P: Vertex + Uniforms> Batch<P> {
    pub fn new(context: &Rc<Context>, legacy: bool) -> Result<Self, RenderError> {
        let indirect = (!legacy).then(|| Indirect::new(context, 4096)).transpose()?;
        Ok(Self { context: context.clone(), placements: Vec::new(), commands: Vec::new(), indirect })
    }

    pub fn fill(&mut self, ranges: &[Range<u32>], placements: impl Iterator<Item = P>) -> Result<(), RenderError> {
        self.placements.clear();
        self.placements.extend(placements);
        self.commands.clear();
        self.commands.extend((0..).zip(ranges).map(|(base_instance, range)| DrawCommandIndices {
            count: range.end - range.start,
            instance_count: 1,
            first_index: range.start,
            base_vertex: 0,
            base_instance,
        }));
        if let Some(indirect) = self.indirect.as_mut().filter(|_| !ranges.is_empty()) {
            if indirect.commands.len() < ranges.len() {
                *indirect = Indirect::new(&self.context, 2 * ranges.len())?;
            }
            indirect.placements.slice(..ranges.len()).expect("just sized").write(&self.placements);
            indirect.commands.slice(..ranges.len()).expect("just sized").write(&self.commands);
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.placements.len()
    }

    pub fn placement(&self, block: usize) -> P {
        self.placements[block]
    }

    /// Draws some of the blocks, and returns the calls that took.
    pub fn draw(
        &self,
        surface: &mut impl Surface,
        blocks: Range<usize>,
        indices: &IndexBuffer<u16>,
        program: &Program,
        uniforms: &impl Uniforms,
        parameters: &DrawParameters,
    ) -> Result<u64, RenderError> {
        let Some(indirect) = self.indirect.as_ref().filter(|_| !blocks.is_empty()) else {
            for (command, placement) in self.commands[blocks.clone()].iter().zip(&self.placements[blocks.clone()]) {
                let range = command.first_index as usize..(command.first_index + command.count) as usize;
                let indices = indices.slice(range).expect("a source gives ranges within its buffer");
                surface.draw(
                    EmptyVertexAttributes { len: 0 },
                    indices,
                    program,
                    &Both(uniforms, placement),
                    parameters,
                )?;
            }
            return Ok(blocks.len() as u64);
        };
        let source = IndicesSource::MultidrawElement {
            commands: indirect.commands.slice(blocks).expect("filled with these blocks").as_slice_any(),
            indices: indices.as_slice_any(),
            data_type: IndexType::U16,
            primitives: PrimitiveType::TrianglesList,
        };
        let placements = indirect.placements.per_instance().map_err(|_| RenderError::OpenGl("no instancing".into()))?;
        surface.draw(placements, source, program, uniforms, parameters)?;
        Ok(1)
    }
}
