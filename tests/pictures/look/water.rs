//! Reflection, refraction and the shore.

use super::*;
use crate::support::Random;

const RED: [u8; 3] = [230, 20, 20];

fn flooded(settings: Settings) -> Settings {
    Settings { water_level: Some(0.0), ..settings }
}

/// A peak of 300 m, west of the middle, in a deep sea.
fn peak() -> Terrain {
    land(257, |x, z| (300.0 - (x - 900.0).hypot(z - 800.0)).max(-200.0))
}

#[test]
fn a_red_peak_is_mirrored_below_the_shoreline() {
    let mut scene = painted(peak(), RED);
    // From over the map, from beyond it, and with the head on one side.
    for (z, roll) in [(2400.0, 0.0), (3000.0, 0.0), (2400.0, 25.0)] {
        let view = camera([1280.0, 20.0, z], [1280.0, 20.0, 0.0]).rolled(roll).unwrap();
        let mut settings = flooded(plain());
        let picture = shoot(&mut scene, &view, &settings);
        let redness = |picture: &RgbaImage, x, y| {
            let [r, _, b] = colour_at(picture, &view, [x, y, 800.0]);
            r - b
        };
        assert!(redness(&picture, 900.0, 200.0) > 80 && redness(&picture, 900.0, -200.0) > 40);
        assert!(redness(&picture, 900.0, -380.0) < 0 && redness(&picture, 1660.0, -200.0) < 0);
        settings.effects.reflection = false;
        assert!(redness(&shoot(&mut scene, &view, &settings), 900.0, -200.0) < 0);
    }
}

#[test]
fn the_bed_shows_through_shallows_and_fades_with_depth_from_a_soft_shore() {
    let (view, slope) = (overhead(640.0, 600.0, 640.0), |x: f64, _| (200.0 - x) / 12.0);
    let [white, black] =
        [[200; 3], [0; 3]].map(|bed| shoot(&mut painted(land(129, slope), bed), &view, &flooded(plain())));
    let seen = [1.0, 5.0, 15.0, 75.0].map(|depth| {
        let point = [200.0 + 12.0 * depth, -depth, 640.0];
        colour_at(&white, &view, point)[1] - colour_at(&black, &view, point)[1]
    });
    assert!(seen[0] > 80 && seen.is_sorted_by(|a, b| a > b) && seen[3] < 6, "{seen:?}");
    let shore = shoot(&mut painted(land(129, slope), GREY), &overhead(200.0, 8.0, 640.0), &flooded(plain()));
    assert!(steps(&shore, [1, 0]).max().unwrap() <= 3 && steps(&shore, [250, 0]).max().unwrap() > 20);
}

#[test]
fn a_sea_stored_as_exactly_zero_is_water_in_every_pixel_from_any_height() {
    let (mut scene, mut random) = (painted(land(257, |_, z| (z - 2400.0).max(0.0)), RED), Random(3));
    for _ in 0..12 {
        let eye = [random.between(0.0, 2560.0), 0.5 * 3000f64.powf(random.unit()), 1800.0];
        let target = [eye[0], 0.0, eye[2] - eye[1] * random.between(1.0, 30.0)];
        let picture = shoot(&mut scene, &camera(eye, target), &flooded(Settings::default()));
        assert!(picture.pixels().all(|pixel| pixel[2] > pixel[0]), "from {eye:?}");
    }
}

#[test]
fn water_that_is_out_of_view_changes_nothing() {
    let mut scene = scene(land(513, |x, z| 0.1 * x - 50.0 + 20.0 * (z / 90.0).sin() * (x / 70.0).sin()));
    let view = camera([2700.0, 500.0, 2500.0], [3000.0, 200.0, 2500.0]);
    let [dry, wet] = [Settings::default(), flooded(Settings::default())].map(|settings| {
        let (picture, stats) = (shoot(&mut scene, &view, &settings), scene.draw(&view, &settings).unwrap());
        (picture, stats.triangles, stats.draw_calls)
    });
    assert!(dry == wet);
}

#[test]
fn ripples_move_with_time() {
    let (view, mut scene) = (camera([1280.0, 5.0, 2400.0], [1280.0, 0.0, 2380.0]), scene(peak()));
    let [first, soon, later] =
        [0.0, 0.02, 3.0].map(|time| shoot(&mut scene, &view, &flooded(Settings { time, ..Settings::default() })));
    assert!(mean_gap(&first, &later) > 2.0 && mean_gap(&first, &later) > 3.0 * mean_gap(&first, &soon));
}

#[test]
fn from_below_the_sky_shows_in_a_window_and_the_bed_is_mirrored_outside_it() {
    let (eye, mut scene) = ([640.0, -1.0, 640.0], painted(land(129, |_, _| -2.0), [250, 0, 0]));
    let mut towards = |rise: f64| {
        let target = [640.0, -1.0 + rise, 639.0];
        colour_at(&shoot(&mut scene, &camera(eye, target), &flooded(plain())), &camera(eye, target), target)
    };
    // The window's edge is 41.4 degrees above the horizon.
    let [bed, mirrored, window] = [-1.0, 0.75, 1.1].map(&mut towards);
    assert!(bed[0] > bed[2] + 40 && mirrored[0] > mirrored[2] + 20, "{bed:?} {mirrored:?}");
    assert!(window[2] > window[0] + 40 && window[2] > 140, "{window:?}");
}
