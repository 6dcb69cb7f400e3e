//! A terrain as one mesh in a binary glTF file.

use std::io::{self, Write};
use std::mem::offset_of;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;
use terrabake::atomic_file;
use terrabake::heightmap::MapOptions;
use terrabake::mesh::{Mesh, Vertex};
use terrabake::terrain::Terrain;

use crate::{UsageError, output, progress};

pub fn parse_max_error(text: &str) -> Result<f64, &'static str> {
    let max_error = text.parse().ok().filter(|error| (0.0..f64::INFINITY).contains(error));
    max_error.ok_or("expected 0 or more world units, such as 0.5")
}

pub fn export(maps: &[PathBuf], options: &MapOptions, max_error: f64, glb: &Path) -> Result<()> {
    if let Some(map) = maps.iter().find(|map| same_file::is_same_file(map, glb).unwrap_or(false)) {
        bail!(UsageError(format!("the export would overwrite {}; choose another --output", map.display())));
    }
    let terrain = Terrain::open(maps, options)?;
    terrain.survey().notes.iter().for_each(|note| output::note(format_args!("note: {note}")));
    // The file is opened first, so that a wrong folder is reported before the long work.
    let written = atomic_file::write(glb, |out| {
        let bar = progress::bar("Fitting", 1);
        let mesh = Mesh::fit(&terrain, max_error, |step| {
            bar.set_length(step.total);
            bar.inc(1);
        })?;
        anyhow::Ok((write_glb(&mesh, out)?, mesh))
    });
    let (bytes, Mesh { vertices, triangles }) = written.with_context(|| format!("cannot write {}", glb.display()))?;
    output::print(format_args!(
        "Wrote {} triangles and {} vertices to {} ({})",
        triangles.len(),
        vertices.len(),
        glb.display(),
        output::bytes(bytes),
    ))
}

/// Returns the file's length.
fn write_glb(mesh: &Mesh, out: &mut impl Write) -> io::Result<u64> {
    let data: [&[u32]; 2] = [bytemuck::cast_slice(&mesh.vertices), mesh.triangles.as_flattened()];
    let mut description = describe(mesh).to_string().into_bytes();
    description.resize(description.len().next_multiple_of(4), b' ');
    let data_bytes = size_of_val(data[0]) + size_of_val(data[1]);
    let total = 12 + 8 + description.len() + 8 + data_bytes;
    let tag = |name: &[u8; 4]| u32::from_le_bytes(*name);
    write_words(&[tag(b"glTF"), 2, total as u32, description.len() as u32, tag(b"JSON")], out)?;
    out.write_all(&description)?;
    write_words(&[data_bytes as u32, tag(b"BIN\0")], out)?;
    data.into_iter().try_for_each(|words| write_words(words, out))?;
    Ok(total as u64)
}

fn write_words(words: &[u32], out: &mut impl Write) -> io::Result<()> {
    let little_endian = |chunk: &[u32]| chunk.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    words.chunks(1 << 16).try_for_each(|chunk| out.write_all(little_endian(chunk).as_flattened()))
}

fn describe(Mesh { vertices, triangles }: &Mesh) -> serde_json::Value {
    const UNSIGNED_INT: u32 = 5125;
    const FLOAT: u32 = 5126;
    const ARRAY_BUFFER: u32 = 34962;
    const ELEMENT_ARRAY_BUFFER: u32 = 34963;
    let (vertex_bytes, index_bytes) = (size_of_val(&vertices[..]), size_of_val(&triangles[..]));
    let attribute = |offset: usize, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "count": vertices.len(), "type": kind});
    let mut positions = attribute(offset_of!(Vertex, position), "VEC3");
    let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
    for Vertex { position, .. } in vertices {
        low = [0, 1, 2].map(|axis| low[axis].min(position[axis]));
        high = [0, 1, 2].map(|axis| high[axis].max(position[axis]));
    }
    (positions["min"], positions["max"]) = (json!(low), json!(high));
    json!({
        "asset": {"version": "2.0", "generator": "terrabake"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "terrain", "mesh": 0}],
        "meshes": [{"name": "terrain", "primitives": [
            {"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3, "material": 0},
        ]}],
        // Without a material, viewers show polished metal.
        "materials": [{"name": "ground", "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [
            positions,
            attribute(offset_of!(Vertex, normal), "VEC3"),
            attribute(offset_of!(Vertex, uv), "VEC2"),
            {"bufferView": 1, "componentType": UNSIGNED_INT, "count": 3 * triangles.len(), "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertex_bytes, "byteStride": size_of::<Vertex>(), "target": ARRAY_BUFFER},
            {"buffer": 0, "byteOffset": vertex_bytes, "byteLength": index_bytes, "target": ELEMENT_ARRAY_BUFFER},
        ],
        "buffers": [{"byteLength": vertex_bytes + index_bytes}],
    })
}
