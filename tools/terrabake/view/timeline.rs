//! The most recent frames' times, and their plot.

use std::collections::VecDeque;

use egui::Color32;
use egui_plot::{Line, Plot};
use terrabake::render::Mode;

const FRAMES: usize = 180;
/// The figure on the panel is the median of this many frames, so that it can be read.
pub const STEADY_FRAMES: usize = 15;

/// Colours that stay apart for colour-blind eyes.
pub fn colour(mode: Mode) -> Color32 {
    match mode {
        Mode::Baked => Color32::from_rgb(86, 180, 233),
        Mode::Dynamic => Color32::from_rgb(240, 130, 70),
        Mode::Cached => Color32::from_rgb(240, 228, 110),
        Mode::Fitted => Color32::from_rgb(70, 205, 160),
    }
}

/// Each frame's mode and milliseconds.
#[derive(Default)]
pub struct Timeline(VecDeque<(Mode, f64)>);

impl Timeline {
    pub fn push(&mut self, mode: Mode, milliseconds: f64) {
        if self.0.len() == FRAMES {
            self.0.pop_front();
        }
        self.0.push_back((mode, milliseconds));
    }

    pub fn recent_median(&self, mode: Mode) -> Option<f64> {
        let times = self.0.iter().rev().filter(|frame| frame.0 == mode).map(|frame| frame.1);
        quantile(times.take(STEADY_FRAMES).collect(), 0.5)
    }

    pub fn plot(&self, ui: &mut egui::Ui) {
        // One slow frame must not flatten the rest.
        let top = round_up(quantile(self.0.iter().map(|frame| frame.1).collect(), 0.9).unwrap_or(10.0) * 1.25);
        let plot = Plot::new("frame times").height(76.0).show_axes(false).show_grid(false).show_x(false).show_y(false);
        let fixed = plot.sense(egui::Sense::hover()).allow_scroll(false).allow_zoom(false);
        let shown = fixed.show(ui, |plot| {
            plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max([0.0, 0.0], [FRAMES as f64, top]));
            let frames: Vec<_> = (FRAMES - self.0.len() + 1..).zip(&self.0).collect();
            for run in frames.chunk_by(|(_, first), (_, second)| first.0 == second.0) {
                let points: Vec<_> = run.iter().map(|&(place, &(_, time))| [place as f64, time]).collect();
                let (_, &(mode, _)) = run[0];
                plot.line(Line::new("", points).color(colour(mode)).fill(0.0).fill_alpha(0.25).allow_hover(false));
            }
        });
        let (area, font) = (shown.response.rect.shrink(3.0), egui::FontId::proportional(10.5));
        let ink = ui.visuals().text_color();
        ui.painter().text(area.left_top(), egui::Align2::LEFT_TOP, format!("{top} ms"), font.clone(), ink);
        ui.painter().text(area.left_bottom(), egui::Align2::LEFT_BOTTOM, "0", font, ink);
    }
}

/// The next of 1, 1.5, 2, 3, 5, 7.5, 10, 15 and so on, so that the scale seldom changes.
fn round_up(milliseconds: f64) -> f64 {
    let decade = 10_f64.powf(milliseconds.max(1.0).log10().floor());
    [1.0, 1.5, 2.0, 3.0, 5.0, 7.5]
        .map(|step| step * decade)
        .into_iter()
        .find(|&top| top >= milliseconds)
        .unwrap_or(10.0 * decade)
}

fn quantile(mut values: Vec<f64>, fraction: f64) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get((values.len().saturating_sub(1) as f64 * fraction) as usize).copied()
}
