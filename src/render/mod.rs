//! Drawing with OpenGL, through glium.

mod context;

pub use context::{ContextError, headless_context, window_context};
