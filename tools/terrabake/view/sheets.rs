//! The small windows that come and go: the keys, the result of a comparison, and opening a map.

use egui::{Align, Align2, Grid, Key, Layout, RichText, Ui};

use super::keys::HELP;
use super::timeline::colour;
use super::viewer::Viewer;
use crate::bench::Table;
use crate::comparison::Comparison;

pub fn show(viewer: &mut Viewer) {
    let window = viewer.window.clone();
    sheet("Keys", &mut viewer.shows_help).show(&window, keys);

    let mut stays = true;
    if let Some(outcome) = &viewer.outcome {
        sheet("The modes on one path", &mut stays).show(&window, |ui| comparison(ui, outcome));
        viewer.outcome.take_if(|_| !stays);
    }

    let mut stays = true;
    if let Some(typed) = &mut viewer.typed_path {
        let entered = sheet("Open a map", &mut stays).show(&window, |ui| path_field(ui, typed));
        // A file manager may put quotes around a path that it copies.
        let path = typed.trim().trim_matches(['"', '\'']);
        let is_entered = entered.is_some_and(|shown| shown.inner == Some(true));
        if is_entered && !path.is_empty() {
            viewer.loader.open(vec![path.into()]);
        }
        viewer.typed_path.take_if(|_| is_entered || !stays || window.input(|input| input.key_pressed(Key::Escape)));
    }
}

fn sheet<'a>(title: &str, is_open: &'a mut bool) -> egui::Window<'a> {
    egui::Window::new(title).open(is_open).collapsible(false).resizable(false).anchor(Align2::RIGHT_TOP, [-8.0, 8.0])
}

fn keys(ui: &mut Ui) {
    ui.horizontal_top(|ui| {
        for (column, topics) in HELP.chunks(2).enumerate() {
            Grid::new(column).spacing([14.0, 3.0]).show(ui, |ui| {
                for (topic, keys) in topics {
                    ui.heading(*topic);
                    ui.end_row();
                    for (key, meaning) in *keys {
                        ui.strong(*key);
                        ui.label(*meaning);
                        ui.end_row();
                    }
                    ui.end_row();
                }
            });
            ui.add_space(12.0);
        }
    });
}

fn comparison(ui: &mut Ui, outcome: &Comparison) {
    ui.set_width(520.0);
    let cell = |ui: &mut Ui, text: RichText| ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(text));
    Grid::new("comparison").striped(true).min_col_width(96.0).max_col_width(96.0).show(ui, |ui| {
        ui.label("");
        for summary in &outcome.modes {
            cell(ui, RichText::new(summary.mode.name()).color(colour(summary.mode)));
        }
        ui.end_row();
        for row in Table::of_modes(outcome, false).rows {
            ui.label(&row[0]);
            for value in &row[1..] {
                cell(ui, RichText::new(value).strong());
            }
            ui.end_row();
        }
    });
    ui.separator();
    for finding in outcome.other_findings() {
        ui.label(finding);
        ui.add_space(3.0);
    }
    ui.strong(&outcome.verdict);
}

/// Whether Enter was pressed.
fn path_field(ui: &mut Ui, typed: &mut String) -> bool {
    ui.label("Type the path of a heightmap, a folder of tiles or a pack, or drop files on the window.");
    let field = ui.add(egui::TextEdit::singleline(typed).desired_width(f32::INFINITY));
    if !field.has_focus() {
        field.request_focus();
    }
    ui.input(|input| input.key_pressed(Key::Enter))
}
