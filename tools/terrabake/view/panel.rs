//! The panel of controls and figures.

use egui::{Align, Button, CollapsingHeader, Color32, Layout, RichText, Slider, SliderClamping, Ui, vec2};
use terrabake::render::Mode;

use super::keys::Command;
use super::loader;
use super::rig::Gait;
use super::stage::Stage;
use super::timeline::colour;
use super::viewer::Viewer;
use crate::output;

const WIDTH: f32 = 280.0;
const MARGIN: f32 = 8.0;
const LABEL_WIDTH: f32 = 82.0;

pub fn set_style(window: &egui::Context) {
    window.set_theme(egui::Theme::Dark);
    window.style_mut(|style| {
        style.spacing.slider_width = 122.0;
        style.spacing.interact_size.x = 60.0;
        style.spacing.window_margin = 10.into();
        style.interaction.selectable_labels = false;
        style.visuals.window_fill = Color32::from_rgba_unmultiplied(20, 23, 28, 242);
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.text_cursor.blink = false;
        style.visuals.slider_trailing_fill = true;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        style.text_styles.insert(egui::TextStyle::Heading, egui::FontId::proportional(16.0));
    });
}

pub fn show(viewer: &mut Viewer) {
    let window = viewer.window.clone();
    let room = window.content_rect().height() - 2.0 * MARGIN - 22.0;
    let mut command = None;
    let Some(stage) = &mut viewer.stage else { return };
    let contents = |ui: &mut Ui| {
        ui.set_width(WIDTH);
        ui.add(egui::Label::new(RichText::new(loader::name(viewer.loader.flags())).heading().strong()).truncate());
        ui.add_space(2.0);
        modes(ui, stage, if viewer.flight.is_some() { stage.drawn_mode() } else { stage.settings.mode });
        stage.timeline.plot(ui);
        ui.add_space(2.0);
        figures(ui, stage);
        ui.add_space(2.0);
        let compare = if viewer.flight.is_some() { "Stop comparing" } else { "Compare the modes" };
        buttons(ui, &mut command, &[(compare, "B", Command::Compare)]);
        section(ui, "Method", |ui| method(ui, stage));
        section(ui, "Landscape", |ui| {
            if let Err(error) = landscape(ui, stage, &mut viewer.ripples_at_rest) {
                viewer.notices.fail(&error);
            }
        });
        section(ui, "Camera", |ui| camera(ui, stage, viewer.under_cursor.map(Into::into)));
        ui.separator();
        let record = if viewer.capture.recorded_frames().is_some() { "Stop" } else { "Record" };
        let files = [
            ("Open", "O", Command::Open),
            ("Picture", "P", Command::Screenshot),
            (record, "R", Command::Record),
            ("Keys", "H", Command::Help),
        ];
        buttons(ui, &mut command, &files);
    };
    let panel = egui::Window::new("panel").title_bar(false).fixed_pos([MARGIN; 2]).resizable(false);
    panel.default_size([WIDTH, room]).show(&window, |ui| {
        ui.set_max_height(room.max(0.0));
        egui::ScrollArea::vertical().max_height(room).show(ui, contents)
    });
    if let Some(command) = command {
        viewer.obey(command);
    }
}

fn modes(ui: &mut Ui, stage: &mut Stage, chosen: Mode) {
    ui.columns(Mode::ALL.len(), |columns| {
        for (ui, mode) in columns.iter_mut().zip(Mode::ALL) {
            let is_chosen = mode == chosen;
            let (text, fill) =
                if is_chosen { (Color32::BLACK, colour(mode)) } else { (colour(mode), Color32::from_gray(45)) };
            let button = Button::new(RichText::new(mode.name()).color(text)).fill(fill);
            if ui.add_sized([ui.available_width(), 22.0], button).on_hover_text(explanation(mode)).clicked() {
                stage.settings.mode = mode;
            }
        }
    });
}

fn explanation(mode: Mode) -> &'static str {
    match mode {
        Mode::Baked => "Picks indices from the shared sets. Key: 1",
        Mode::Dynamic => "Builds and uploads every block's indices in every frame. Key: 2",
        Mode::Cached => "Builds and uploads a block's indices when they change. Key: 3",
        Mode::Fitted => "Picks indices from sets fitted to this map. Key: 4",
    }
}

fn figures(ui: &mut Ui, stage: &Stage) {
    let stats = stage.stats.unwrap_or_default();
    let frame = stage.timeline.recent_median(stage.drawn_mode()).unwrap_or_default();
    let milliseconds = |time: std::time::Duration| format!("{:.3} ms", time.as_secs_f64() * 1e3);
    let figures = [
        ("Frame", format!("{frame:.*} ms", if frame < 10.0 { 2 } else { 1 })),
        ("Triangles", indicatif::HumanCount(stats.triangles).to_string()),
        ("Selection", milliseconds(stats.select)),
        ("Draw calls", stats.draw_calls.to_string()),
        ("Index time", milliseconds(stats.index)),
        ("Blocks", indicatif::HumanCount(stats.blocks).to_string()),
        ("Upload", output::bytes(stats.index_upload_bytes)),
        ("Memory", output::bytes(stats.index_memory_bytes)),
    ];
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 16.0;
        for pair in figures.chunks(2) {
            ui.columns(2, |columns| {
                columns.iter_mut().zip(pair).for_each(|(ui, (name, value))| figure(ui, name, value))
            });
        }
    });
}

fn method(ui: &mut Ui, stage: &mut Stage) {
    let settings = &mut stage.settings;
    slider(ui, "Pixel error", Slider::new(&mut settings.pixel_error, 0.25..=16.0).logarithmic(true).max_decimals(2));
    let mut is_frozen = settings.frozen.is_some();
    ui.columns_const(|[left, right]| {
        left.checkbox(&mut settings.wireframe, "Wireframe");
        right.checkbox(&mut settings.show_levels, "Tint by level");
        left.checkbox(&mut settings.show_stitches, "Stitched edges");
        right.checkbox(&mut is_frozen, "Freeze selection").on_hover_text("Then fly out to see what was culled");
        left.checkbox(&mut settings.occlusion, "Skip hidden");
        right.checkbox(&mut settings.bare, "Bare terrain");
    });
    if is_frozen != settings.frozen.is_some() {
        stage.toggle_freeze();
    }
}

fn landscape(ui: &mut Ui, stage: &mut Stage, ripples_at_rest: &mut bool) -> anyhow::Result<()> {
    let (original, mut height_scale) = (stage.own_height_scale, stage.scene.terrain().scale().height);
    let stretch =
        Slider::new(&mut height_scale, original / 8.0..=original * 8.0).logarithmic(true).custom_formatter(short);
    let is_stretched = slider(ui, "Height scale", stretch);

    let sun = &mut stage.settings.sun;
    slider(ui, "Sun direction", Slider::new(&mut sun.azimuth, 0.0..=360.0).fixed_decimals(0).suffix("°"));
    slider(ui, "Sun height", Slider::new(&mut sun.elevation, 0.0..=90.0).fixed_decimals(0).suffix("°"));

    let [low, high] = stage.scene.terrain().height_range();
    let mut has_water = stage.settings.water_level.is_some();
    // A flat map can be flooded too.
    let levels = low..=high.max(low + stage.terrain().extent()[0] / 1000.0);
    has_water |= slider(ui, "Water level", Slider::new(&mut stage.water_level, levels).custom_formatter(short));
    ui.horizontal(|ui| {
        ui.checkbox(&mut has_water, "Water");
        ui.checkbox(ripples_at_rest, "Never still").on_hover_text("Keep drawing ripples while the camera rests");
        ui.checkbox(&mut stage.settings.antialias, "Antialias");
    });
    stage.settings.water_level = has_water.then_some(stage.water_level);
    if is_stretched { stage.set_height_scale(height_scale) } else { Ok(()) }
}

fn camera(ui: &mut Ui, stage: &mut Stage, under_cursor: Option<[f64; 3]>) {
    ui.columns(Gait::ALL.len(), |columns| {
        for (ui, gait) in columns.iter_mut().zip(Gait::ALL) {
            let button = Button::new(gait.name()).selected(stage.rig.gait() == gait);
            if ui.add_sized([ui.available_width(), 20.0], button).on_hover_text("Key: C").clicked() {
                stage.rig.set_gait(gait, stage.scene.terrain());
            }
        }
    });
    // Six digits across the map.
    let [width, depth] = stage.scene.terrain().extent();
    let decimals = (5.5 - width.max(depth).log10()).max(0.0) as usize;
    let place = |[x, y, z]: [f64; 3]| format!("x {x:.decimals$}   y {y:.decimals$}   z {z:.decimals$}");
    figure(ui, "Eye", &place(stage.rig.pose().eye));
    figure(ui, "Cursor", &under_cursor.map_or("not on the ground".into(), place));
    figure(ui, "Heading", &format!("{}°", stage.rig.heading().round() % 360.0));
}

fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(3.0);
    CollapsingHeader::new(RichText::new(title).strong()).default_open(true).show_unindented(ui, contents);
}

fn figure(ui: &mut Ui, name: &str, value: &str) {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 15.0), Layout::left_to_right(Align::Center), |ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.strong(value));
    });
}

/// Whether the user changed it. A value from a flag may lie outside the slider's range.
fn slider(ui: &mut Ui, name: &str, slider: Slider) -> bool {
    let row = ui.horizontal(|ui| {
        let label = ui.label(name);
        ui.add_space(LABEL_WIDTH - label.rect.width());
        ui.add(slider.clamping(SliderClamping::Edits)).changed()
    });
    row.inner
}

/// Four digits, whatever the size, so that the panel keeps its width.
fn short(value: f64, _: std::ops::RangeInclusive<usize>) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 0.01..1e6 => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}

fn buttons(ui: &mut Ui, command: &mut Option<Command>, row: &[(&str, &str, Command)]) {
    ui.columns(row.len(), |columns| {
        for (ui, &(name, key, action)) in columns.iter_mut().zip(row) {
            if ui
                .add_sized([ui.available_width(), 22.0], Button::new(name))
                .on_hover_text(format!("Key: {key}"))
                .clicked()
            {
                *command = Some(action);
            }
        }
    });
}
