// Light, sky and haze. Colours are linear, and lengths are metres from the eye.

uniform vec3 to_sun;
uniform vec3 sunlight;
uniform vec3 skylight;
uniform vec3 zenith;
uniform vec3 horizon;
uniform vec3 glow;          // what the haze gains towards the sun
uniform float eye_altitude; // above the lowlands

float saturate(float value) {
    return clamp(value, 0.0, 1.0);
}

float ramp(float from, float to, float value) {
    return saturate((value - from) * (1.0 / (to - from)));
}

// Fits to the sRGB curves, within about 1 and 2 steps of 255. A software rasteriser pays dearly for `pow`.
vec3 to_display(vec3 light) {
    return min(12.92 * light, 1.155 * sqrt(max(light - 0.0022, 0.0012)) - 0.1567 * min(light, 1.0) + 0.0026);
}

vec3 from_display(vec3 value) {
    return value * (0.0376 + value * (0.5784 + value * 0.384));
}

vec3 haze_colour(vec3 ray) {
    float sunward = 0.5 + 0.5 * dot(ray, to_sun);
    sunward *= sunward;
    sunward *= sunward;
    return horizon + glow * (sunward * sunward);
}

vec3 sky(vec3 ray) {
    float low = 1.0 / (1.0 + 5.0 * max(ray.y, 0.0));
    float sunward = max(dot(ray, to_sun), 0.0);
    sunward *= sunward;
    sunward *= sunward;
    sunward *= sunward;
    return mix(zenith, haze_colour(ray), low * low) + glow * (0.3 * (1.0 - low) * sunward * sunward);
}

// What is left of `light` after `distance` of air that thins with height, and what the air adds. Blue goes first.
vec3 through_air(vec3 light, vec3 ray, float distance) {
#if HAZE
    vec2 thinning = 1.0 + max(eye_altitude + vec2(0.0, ray.y * distance), 0.0) * (1.0 / 5000.0);
    vec3 depth = vec3(0.66, 0.9, 1.35) * (distance / (52000.0 * thinning.x * thinning.y));
    return mix(haze_colour(ray), light, 1.0 / (1.0 + depth * (1.0 + 0.5 * depth)));
#else
    return light;
#endif
}
