// The terrain under one unlit texture.

VARYING vec2 on_drape;

#ifdef VERTEX
uniform vec2 per_map;

void main() {
    vec3 point = place();
    on_drape = place_on_drape((point.xz + anchor.xz) * per_map);
    emit(to_clip * vec4(point, 1.0));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = vec4(draped(on_drape), 1.0);
    keep_depth();
}
#endif
