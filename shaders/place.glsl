// Places a block's vertices. There is no vertex buffer: an index names a column and a row, and a texture has the height.

#if LEGACY
#define PER_BLOCK uniform
#else
#define PER_BLOCK in
#endif

#ifdef VERTEX
#define VARYING out

PER_BLOCK vec4 block_area;   // its first sample, less the anchor; samples from one grid line to the next; its side
PER_BLOCK vec4 block_texels; // its first texel in `heights`; texels a sample; a bit for each stitched side, 16 for a seam

uniform sampler2D heights;
uniform vec2 pitch;   // indices a row, and its inverse
uniform vec3 anchor;  // the sample and the raw height nearest the eye
uniform vec2 outline; // the map's last sample, less the anchor
uniform mat4 to_clip;

#if LEGACY
out float clip_z;
#endif

// The vertex in samples and raw height, less the anchor. All that leads to x and z is whole numbers, and so exact.
vec3 place() {
    float index = float(gl_VertexID);
    float row = floor((index + 0.5) * pitch.y);
    vec2 at = min(block_area.xy + vec2(index - row * pitch.x, row) * block_area.z, outline);
    ivec2 texel = ivec2(block_texels.xy + ceil((at - block_area.xy) * block_texels.z));
    return vec3(at.x, texelFetch(heights, texel, 0).r - anchor.y, at.y);
}

void emit(vec4 clip) {
    gl_Position = clip;
#if LEGACY
    clip_z = clip.z;
#endif
}
#endif

#ifdef FRAGMENT
#define VARYING in

#if LEGACY
in float clip_z;
uniform bool reversed_depth;
#endif

// Without clip control OpenGL adds 0.5 to every depth, which would round away what reversing it gains.
void keep_depth() {
#if LEGACY
    gl_FragDepth = reversed_depth ? clip_z * gl_FragCoord.w : gl_FragCoord.z;
#endif
}
#endif
