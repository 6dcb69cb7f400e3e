// Draws terrabake's shared sets. There is no vertex data: an index names a place on its block's grid.

struct Frame {
    // From world units to clip space.
    to_clip: mat4x4f,
    // World units for each column, raw height and row.
    scale: vec3f,
    pitch: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var heights: texture_2d<f32>;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) cells: f32,
}

// `block` is its first column and row, its step, and its width in cells.
@vertex
fn place(@builtin(vertex_index) index: u32, @location(0) block: vec4f) -> Point {
    let grid = vec2u(index % u32(frame.pitch), index / u32(frame.pitch));
    let at = min(vec2u(block.xy + vec2f(grid) * block.z), textureDimensions(heights) - 1);
    let world = vec3f(f32(at.x), textureLoad(heights, at, 0).r, f32(at.y)) * frame.scale;
    return Point(frame.to_clip * vec4f(world, 1), world, block.w);
}

// Flat shading shows the triangles, and a tint the size of their block.
@fragment
fn shade(point: Point) -> @location(0) vec4f {
    let normal = normalize(cross(dpdy(point.world), dpdx(point.world)));
    let light = 0.1 + 0.9 * max(dot(normal * sign(normal.y), normalize(vec3f(-1, 1, 0.3))), 0);
    let tint = 0.55 + 0.25 * cos(log2(point.cells) + vec3f(0, 2, 4));
    return vec4f(tint * light, 1);
}
