//! Ways to put groups of uniforms together.

use glium::uniforms::{UniformValue, Uniforms};

/// Two groups as one, which owns them.
pub(super) struct Joined<A, B>(pub A, pub B);

impl<A: Uniforms, B: Uniforms> Uniforms for Joined<A, B> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.0.visit_values(&mut visit);
        self.1.visit_values(visit);
    }
}

pub(super) struct Optional<'a, A>(pub Option<&'a A>);

impl<A: Uniforms> Uniforms for Optional<'_, A> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, visit: F) {
        if let Some(group) = self.0 {
            group.visit_values(visit);
        }
    }
}
