// What lies beyond the terrain: the sky, the open sea, or the water around an eye that is under it.

#ifdef VERTEX
uniform mat3 to_ray;
uniform float far_depth;
uniform vec2 side; // keeps the pixels whose ray's rise, times x, plus y, is positive
out vec3 towards;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    towards = to_ray * vec3(corner, 1.0);
    gl_ClipDistance[0] = towards.y * side.x + side.y;
    gl_Position = vec4(corner, far_depth, 1.0);
}
#endif

#ifdef FRAGMENT
uniform sampler2D grain;
in vec3 towards;
out vec4 colour;

vec3 whole_sky(vec3 ray) {
    float off_sun = 1.0 - dot(ray, to_sun);
    float sun = ramp(1.3e-4, 0.8e-4, off_sun) * 4.0 + 0.4 / (1.0 + 2500.0 * off_sun);
    // Where there is no sea, the map stands out against a dusky depth.
    float down = max(-ray.y, 0.0);
    vec3 light = sky(ray) * (1.0 - vec3(0.95, 0.92, 0.86) * (down / (down + 0.25))) + sunlight * sun * step(0.0, ray.y);
#if CLOUDS
    vec2 at = ray.xz / (abs(ray.y) + 0.12);
    vec4 wisp = textureLod(grain, at * vec2(0.035, 0.06) + at.yx * 0.012 + 0.3, 0.0) - 0.5;
    float density = ramp(0.02, 0.42, wisp.w + 0.12 * wisp.z) * ramp(0.02, 0.22, ray.y);
    light = mix(light, 0.55 * haze_colour(ray) + 0.19 * sunlight, density * density * (2.4 - 1.6 * density));
#endif
    return light;
}

void main() {
    vec3 ray = normalize(towards), light;
#if DRY
    light = whole_sky(ray);
#elif WET
    float distance = water_height / min(ray.y, -1e-6);
    light = through_air(surface_from_above(deep_light(), ray, ripple(ray, distance), 1.0), ray, distance);
#else
    float distance = water_height / max(ray.y, 1e-6), clear;
    vec2 slope = ripple(ray, distance);
    vec3 above = whole_sky(leave_water(ray, slope, clear));
    light = from_within(surface_from_below(above, clear, ray, slope), ray, ray.y > 0.0 ? min(distance, 1e4) : 1e4);
#endif
    colour = vec4(to_display(light), 1.0);
}
#endif
