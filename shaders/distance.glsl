// The distance along the view axis, as a colour, because glium cannot read a depth buffer back.

#ifdef VERTEX
void main() {
    emit(to_clip * vec4(place(), 1.0));
}
#endif

#ifdef FRAGMENT
out float distance;

void main() {
    distance = 1.0 / gl_FragCoord.w;
    keep_depth();
}
#endif
