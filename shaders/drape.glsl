// The draped image: a sheet if it is small, one texture, or pages that overlap if it is larger than the largest.

#ifdef VERTEX
// What `draped` takes, from a point's share of the way east and south across the map.
vec2 place_on_drape(vec2 on_map) {
#if SHEET
    return on_map * IMAGE_SIZE + vec2(IMAGE_SIZE.x, 0.0);
#else
    return on_map;
#endif
}
#endif

#ifdef FRAGMENT
#if PAGES
uniform sampler2DArray drape;
uniform vec2 page_counts;
uniform vec2 pages_per_map;
uniform vec2 page_margin; // the share of a page, on each side, that repeats its neighbour

vec3 draped(vec2 on_map) {
    vec2 at = on_map * pages_per_map, page = clamp(floor(at), vec2(0.0), page_counts - 1.0);
    vec2 inner = 1.0 - 2.0 * page_margin;
    vec3 place = vec3(page_margin + (at - page) * inner, page.x + page.y * page_counts.x);
    return textureGrad(drape, place, dFdx(at) * inner, dFdy(at) * inner).rgb;
}
#elif SHEET
// Trilinear filtering, written out. A software rasteriser's own sampler is slow to find a level, and fetches nothing
// until it has. There each further operation costs most of 1% of a frame. src/render/drape/sheet.rs has the layout.
uniform sampler2D drape;

const int ONE = 127 << 23; // the bits of 1.0

// Where a texel is in the level whose sides are `scale` times the image's: 1, a half, a quarter and so on.
vec2 in_level(vec2 texel, float scale) {
    // Each level lies one gap further west, and has an exponent that is one less.
    const vec2 PER_BIT = vec2(LEVEL_GAP / float(1 << 23), 0.0) / SHEET_SIZE;
    const vec2 ORIGIN = SHEET_ORIGIN / SHEET_SIZE - float(ONE) * PER_BIT;
    return texel * (1.0 / SHEET_SIZE) * scale + vec2(float(floatBitsToInt(scale)) * PER_BIT.x + ORIGIN.x, ORIGIN.y);
}

vec3 draped(vec2 texel) {
    vec2 across = dFdx(texel), down = dFdy(texel);
    float footprint = clamp(max(dot(across, across), dot(down, down)), 1.0, LAST_FOOTPRINT);
    // A float's bits are its logarithm in fixed point, near enough. As this one is of a square, its top byte is the level.
    int level = floatBitsToInt(footprint) - ONE;
    float scale = intBitsToFloat(ONE - (level >> 24 << 23)), coarser = float(level & 0xffffff) / float(1 << 24);
#if CLOSE_UP
    // Most pixels need only the image, so it is fetched first, unasked. Nothing but a loop lets them skip the rest.
    vec3 colour = vec3(0.0);
    vec2 at = in_level(texel, 1.0);
    for (float fetched = 1.0;; at = in_level(texel, fetched)) {
        colour = mix(colour, textureLod(drape, at, 0.0).rgb, fetched < scale ? coarser : 1.0);
        if (fetched * fetched * footprint <= 1.0) break;
        fetched = min(0.5 * fetched, scale);
    }
    return colour;
#else
    vec3 finer = textureLod(drape, in_level(texel, scale), 0.0).rgb;
    return mix(finer, textureLod(drape, in_level(texel, 0.5 * scale), 0.0).rgb, coarser);
#endif
}
#elif DRAPE
uniform sampler2D drape;

vec3 draped(vec2 on_map) {
    return texture(drape, on_map).rgb;
}
#endif
#endif
