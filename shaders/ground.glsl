// The lit terrain, and the water over it. Each variant draws one part of the picture.

VARYING vec3 position; // metres from the eye
VARYING vec2 in_shading;
#if DRAPE
VARYING vec2 on_map;
#endif

#ifdef VERTEX
PER_BLOCK vec3 block_shading; // where its first sample is in `shading`, in texels; texels a sample
uniform vec2 per_shading_texel;
uniform vec3 to_metres;
uniform vec3 anchor_position;
uniform vec2 per_map;

void main() {
    vec3 point = place();
    position = anchor_position + point * to_metres;
    in_shading = (block_shading.xy + (point.xz - block_area.xy) * block_shading.z) * per_shading_texel;
#if DRAPE
    on_map = (point.xz + anchor.xz) * per_map;
#endif
#if MIRRORED
    // Only what is on the other side of the water from the mirrored eye.
    gl_ClipDistance[0] = (position.y - water_height) * sign(water_height);
#endif
    emit(to_clip * vec4(point, 1.0));
}
#endif

#ifdef FRAGMENT
uniform sampler2D shading;  // the normal's x and z; sunlight; how exposed the ground is, or 0 where there is no data
uniform sampler2D coast;    // height above the water; the depth that a flat sea is given
uniform sampler2D grain;    // slope east and south; fine and coarse noise
uniform vec2 altitude_line; // from height above the eye to 0 in the lowlands and 1 at the summits
uniform float snow_line;
uniform float sample_size;
out vec4 colour;

struct Ground {
    vec3 normal;
    float sunny;
    float exposure; // below 0 in gullies and above it on ridges
    float known;
    vec3 bump;
    vec2 noise;
};

Ground ground_at(vec3 ray, float distance, vec2 wobble) {
    vec4 texel = textureLod(shading, in_shading, 0.0);
    vec2 lean = texel.xy * (255.0 / 127.0) - 128.0 / 127.0;
    vec3 normal = vec3(lean.x, sqrt(max(1.0 - dot(lean, lean), 0.001)), lean.y);
    Ground ground = Ground(normal, texel.z, max(texel.w, 0.2) * 2.5 - 1.5, ramp(0.0, 0.2, texel.w), vec3(0.0), vec2(0.0));
#if DETAIL
    float footprint = distance * pixel_angle * inversesqrt(abs(dot(ray, normal)) + 0.02);
    Layers at = layers(footprint);
    // Projected along the axis that the ground faces most, so that cliffs are not stretched.
    vec3 facing = abs(normal), near = beyond_origin + position;
    bool level = facing.y > max(facing.x, facing.z), east = !level && facing.x > facing.z;
    vec2 far_place = vec2(east ? origin.z : origin.x, level ? origin.z : origin.y);
    vec2 near_place = vec2(east ? near.z : near.x, level ? near.z : near.y) + wobble;
    vec4 mixed = layer(grain, far_place, near_place, at.scale, vec2(0.0)) * at.weight.x
        + layer(grain, far_place, near_place, 0.25 * at.scale, vec2(0.0)) * at.weight.y;
    // Where the map's own samples are as fine as the pixels, nothing has to be made up.
    mixed *= saturate(1.0 - footprint / sample_size);
    ground.bump = vec3(east ? 0.0 : mixed.x, level ? 0.0 : mixed.y, level ? mixed.y : east ? mixed.x : 0.0);
    ground.noise = mixed.zw;
#endif
    return ground;
}

// The ground's own colour, and how rough it is. `beach` is 1 where sand would lie.
vec4 cover(Ground ground, float beach) {
#if DRAPE
    vec4 result = vec4(from_display(draped(on_map)) * (0.7 + 0.35 * ground.noise.x), 0.3);
#else
    float altitude = altitude_line.x + position.y * altitude_line.y, steep = 1.0 - ground.normal.y;
    float fine = ground.noise.x, coarse = ground.noise.y, exposure = ground.exposure;

    float dry = altitude + 0.22 * exposure + 0.25 * coarse;
    vec3 plants = mix(vec3(0.085, 0.150, 0.030), vec3(0.215, 0.185, 0.075), ramp(0.1, 0.8, dry));
    float wood = ramp(0.0, 0.22, min(0.62 - dry, 0.06 + 2.5 * steep - 0.55 * exposure - 0.5 * coarse) + 0.2 * fine);
    plants = mix(plants, vec3(0.026, 0.066, 0.022), 0.85 * wood);
    vec4 result = vec4(plants * (1.0 + (0.7 + 0.7 * wood) * fine), 0.3 + 0.4 * wood);

    float sand = saturate(2.0 * beach + coarse - 0.5) * ramp(0.16, 0.04, steep) * min(4.0 * beach, 1.0);
    result = mix(result, vec4(vec3(0.46, 0.39, 0.26) * (1.0 + 0.3 * fine), 0.12), sand);

    float bare = steep + 0.32 * ramp(0.5, 1.05, altitude) + 0.05 * exposure + 0.16 * coarse + 0.07 * fine;
    vec3 rock = mix(vec3(0.200, 0.165, 0.130), vec3(0.245, 0.240, 0.240), saturate(altitude + coarse));
    result = mix(result, vec4(rock * (1.0 + 0.9 * fine), 0.9), ramp(0.22, 0.31, bare));

    float cold = altitude - snow_line - 0.13 * exposure - 0.7 * steep - 0.1 * ground.normal.z - 0.2 * coarse - 0.08 * fine;
    result = mix(result, vec4(0.62, 0.64, 0.67, 0.16), ramp(-0.1, -0.06, cold));
#endif
    return mix(vec4(0.20, 0.15, 0.20, 0.0), result, 0.15 + 0.85 * ground.known);
}

vec3 lit(Ground ground, float beach) {
    vec4 own = cover(ground, beach);
    vec3 normal = normalize(ground.normal - ground.bump * own.a * 1.5);
    float direct = max(dot(normal, to_sun), 0.0) * ground.sunny;
    float open = (0.6 + 0.4 * normal.y) * (1.0 + 0.3 * ground.exposure);
    return own.rgb * (sunlight * direct + skylight * open);
}

#if WET || SUBMERGED
// Far away a coarse block's triangles would cut the shore straight, so it follows the finer `coast` as far as the
// triangles may be in error.
float water_depth(float distance) {
    vec2 texel = textureLod(coast, in_shading, 0.0).xy;
    float squeezed = texel.x * (255.0 / 128.0) - 1.0, slack = 1.5 * distance * pixel_angle;
    float drawn = position.y - water_height;
    float height = clamp(8.0 * squeezed / (1.001 - abs(squeezed)), drawn - slack, drawn + slack);
    return 40.0 * texel.y * texel.y - height;
}

float beach_at(float depth) {
    return ramp(-BEACH_HEIGHT, 0.0, depth);
}
#endif

void main() {
    float distance = length(position);
    vec3 ray = position * (1.0 / distance), light;
#if DRY
    light = through_air(lit(ground_at(ray, distance, vec2(0.0)), 0.0), ray, distance);
#elif MIRRORED
    light = lit(ground_at(ray, distance, vec2(0.0)), 0.0);
    light = water_height > 0.0 ? through_air(light, ray, distance) : from_within(light, distance);
#elif WET
    float depth = water_depth(distance), sunk = max(depth, 0.0);
    float to_surface = min(water_height / min(ray.y, -1e-6), distance);
    vec2 slope = ripple(ray, to_surface);
    Ground ground = ground_at(ray, distance, slope * min(sunk, 2.0));
    light = lit(ground, beach_at(depth)) * (1.0 - 0.3 * ramp(-0.35, 0.0, depth));
    vec3 water = surface_from_above(through_water(light, light_path(ray, sunk)), ray, slope, ground.sunny);
    light = mix(light, water, saturate(depth * 4.0));
    light = through_air(light, ray, depth > 0.0 ? to_surface : distance);
#elif SUBMERGED
    float depth = water_depth(distance), clear;
    float in_water = min(water_height / max(ray.y, 1e-6), distance);
    vec2 slope = ripple(ray, in_water);
    leave_water(ray, slope, clear);
    light = through_water(lit(ground_at(ray, distance, vec2(0.0)), beach_at(depth)), 0.3 * max(depth, 0.0));
    light = from_within(in_water < distance ? surface_from_below(light, clear, ray, slope) : light, in_water);
#endif
#if MIRRORED
    colour = vec4(sqrt(light), 1.0);
#else
    colour = vec4(to_display(light), 1.0);
#endif
    keep_depth();
}
#endif
