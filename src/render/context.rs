//! OpenGL contexts, with a window or without.
//!
//! They skip glium's debug output and its check, before every call, that the context is the current one. So a thread
//! must use one context at a time.

#![allow(unsafe_code, reason = "OpenGL contexts are made through C interfaces that take raw handles")]

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::rc::{Rc, Weak};

use glium::backend::Context;
use glium::debug::DebugCallbackBehavior;
use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{SwapInterval, WindowSurface};
use glutin_winit::{ApiPreference, DisplayBuilder, GlWindow};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

/// Newest first, since NVIDIA's driver gives exactly the version that is asked for.
const VERSIONS: [(u8, u8); 5] = [(4, 6), (4, 5), (4, 3), (4, 1), (3, 3)];

const REMEDY: &str = if cfg!(target_os = "linux") {
    "install a graphics driver, or Mesa, which needs no GPU: `apt install libegl1 libegl-mesa0 libgl1-mesa-dri` or \
     `dnf install mesa-libEGL mesa-dri-drivers`"
} else {
    "install or update the graphics driver"
};

/// OpenGL 3.3 or later is not to be had.
#[derive(Debug, thiserror::Error)]
#[error("cannot start OpenGL 3.3 ({cause}); {REMEDY}")]
pub struct ContextError {
    cause: String,
}

fn unavailable(cause: impl ToString) -> ContextError {
    ContextError { cause: cause.to_string() }
}

/// A context that needs no display, for drawing into textures. Calls on one thread share one context; do not make any
/// other current on that thread while it is in use.
///
/// On Linux it is on the first GPU that works, or else on Mesa's software rasteriser, which `LIBGL_ALWAYS_SOFTWARE=1`
/// puts first. On Windows and macOS it belongs to a hidden window, which only the main thread can make.
pub fn headless_context() -> Result<Rc<Context>, ContextError> {
    thread_local!(static CURRENT: RefCell<Weak<Context>> = const { RefCell::new(Weak::new()) });
    if let Some(context) = CURRENT.with_borrow(Weak::upgrade) {
        return Ok(context);
    }
    let context = headless::create()?;
    CURRENT.set(Rc::downgrade(&context));
    Ok(context)
}

/// Opens a window with a context, vsync and no depth buffer. Drop the display before the window, and do not make any
/// other context current on this thread while it is in use.
#[doc(hidden)]
pub fn window_context(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
) -> Result<(Window, glium::Display<WindowSurface>), ContextError> {
    let template = ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
    let preference = if cfg!(windows) { ApiPreference::FallbackEgl } else { ApiPreference::PreferEgl };
    let (window, config) = DisplayBuilder::new()
        .with_preference(preference)
        .with_window_attributes(Some(attributes))
        .build(event_loop, template, |configs| {
            configs
                .min_by_key(|config| (config.num_samples(), config.supports_transparency(), config.depth_size()))
                .expect("every driver has a configuration with 8-bit colour")
        })
        .map_err(unavailable)?;
    let window = window.ok_or_else(|| unavailable("no window was made"))?;
    let context = newest_context(&config, Some(window.window_handle().map_err(unavailable)?.as_raw()))?;
    let surface_attributes = window.build_surface_attributes(Default::default()).map_err(unavailable)?;
    // SAFETY: the handle is of a live window, which the caller keeps for as long as the surface.
    let surface =
        unsafe { config.display().create_window_surface(&config, &surface_attributes) }.map_err(unavailable)?;
    let context = context.make_current(&surface).map_err(unavailable)?;
    // A driver without vsync still draws.
    surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN)).ok();
    // SAFETY: the context stays current, as this function's documentation requires.
    let display = unsafe { glium::Display::unchecked_with_debug(context, surface, DebugCallbackBehavior::Ignore) };
    Ok((window, display.map_err(unavailable)?))
}

fn newest_context(config: &Config, window: Option<RawWindowHandle>) -> Result<NotCurrentContext, ContextError> {
    VERSIONS
        .into_iter()
        .find_map(|(major, minor)| {
            let attributes = ContextAttributesBuilder::new()
                .with_profile(GlProfile::Core)
                .with_context_api(ContextApi::OpenGl(Some(Version::new(major, minor))))
                .build(window);
            // SAFETY: the handle, if there is one, is of a live window.
            unsafe { config.display().create_context(config, &attributes) }.ok()
        })
        .ok_or_else(|| unavailable("the driver is too old"))
}

#[cfg(not(any(windows, target_os = "macos")))]
mod headless {
    use std::ffi::{CString, c_void};

    use glium::SwapBuffersError;
    use glium::backend::Backend;
    use glutin::api::egl;
    use glutin::config::{Api, ConfigSurfaceTypes};

    use super::*;

    pub fn create() -> Result<Rc<Context>, ContextError> {
        let wants_software = std::env::var("LIBGL_ALWAYS_SOFTWARE").is_ok_and(|value| value == "1" || value == "true");
        let mut devices: Vec<_> =
            egl::device::Device::query_devices().map_err(|cause| unavailable(format!("no EGL: {cause}")))?.collect();
        devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software") != wants_software);
        let mut failure = unavailable("EGL has no device");
        for device in &devices {
            match on_device(device) {
                Ok(context) => return Ok(context),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn on_device(device: &egl::device::Device) -> Result<Rc<Context>, ContextError> {
        // SAFETY: no raw display handle is passed.
        let display = unsafe { egl::display::Display::with_device(device, None) }.map_err(unavailable)?;
        // The default template asks for windows, which a device does not have.
        let template =
            ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::PBUFFER);
        // SAFETY: the template holds no window handle.
        let config = unsafe { display.find_configs(template.build()) }.map_err(unavailable)?.next();
        let config = Config::Egl(config.ok_or_else(|| unavailable("the device has no desktop OpenGL"))?);
        let NotCurrentContext::Egl(context) = newest_context(&config, None)? else {
            unreachable!("an EGL configuration makes EGL contexts")
        };
        let context = context.make_current_surfaceless().map_err(unavailable)?;
        // SAFETY: the context stays current, as the documentation of `headless_context` requires.
        unsafe { Context::new(Surfaceless(context), false, DebugCallbackBehavior::Ignore) }.map_err(unavailable)
    }

    struct Surfaceless(egl::context::PossiblyCurrentContext);

    // SAFETY: every method reports on, or acts on, the one context that this owns.
    unsafe impl Backend for Surfaceless {
        fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
            Ok(())
        }

        unsafe fn get_proc_address(&self, symbol: &str) -> *const c_void {
            CString::new(symbol).map_or(std::ptr::null(), |symbol| self.0.display().get_proc_address(&symbol))
        }

        fn get_framebuffer_dimensions(&self) -> (u32, u32) {
            (1, 1)
        }

        fn resize(&self, _: (u32, u32)) {}

        fn is_current(&self) -> bool {
            self.0.is_current()
        }

        unsafe fn make_current(&self) {
            self.0.make_current_surfaceless().expect("the context was made current before");
        }
    }

    impl Drop for Surfaceless {
        fn drop(&mut self) {
            // EGL does not free a context while it is current.
            self.0.make_not_current_in_place().ok();
        }
    }
}

#[cfg(any(windows, target_os = "macos"))]
mod headless {
    use glium::backend::Facade;
    use winit::application::ApplicationHandler;
    use winit::platform::pump_events::EventLoopExtPumpEvents;

    use super::*;

    pub fn create() -> Result<Rc<Context>, ContextError> {
        let mut event_loop = winit::event_loop::EventLoop::new().map_err(unavailable)?;
        let mut hidden = HiddenWindow(Err(unavailable("the event loop did not start")));
        event_loop.pump_app_events(Some(std::time::Duration::ZERO), &mut hidden);
        let (window, display) = hidden.0?;
        let context = display.get_context().clone();
        // A process can make one event loop only, so all this has to last as long as the process.
        std::mem::forget((event_loop, window, display));
        Ok(context)
    }

    struct HiddenWindow(Result<(Window, glium::Display<WindowSurface>), ContextError>);

    impl ApplicationHandler for HiddenWindow {
        fn resumed(&mut self, event_loop: &ActiveEventLoop) {
            self.0 = window_context(event_loop, Window::default_attributes().with_visible(false));
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: winit::window::WindowId, _: winit::event::WindowEvent) {}
    }
}

#[cfg(test)]
mod tests {
    use glium::Surface;

    use super::*;

    #[test]
    fn threads_draw_at_once_each_in_its_own_context() {
        std::thread::scope(|scope| {
            for red in [0, 255, 0, 255] {
                scope.spawn(move || {
                    let context = headless_context().unwrap();
                    assert!(Rc::ptr_eq(&context, &headless_context().unwrap()));
                    let texture = glium::Texture2d::empty(&context, 1, 1).unwrap();
                    texture.as_surface().clear_color(f32::from(red) / 255.0, 0.0, 1.0, 1.0);
                    assert_eq!(texture.read::<Vec<Vec<(u8, u8, u8, u8)>>>(), [[(red, 0, 255, 255)]]);
                });
            }
        });
    }
}
