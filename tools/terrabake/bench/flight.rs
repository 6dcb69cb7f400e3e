//! Flying the modes along a path, and timing their frames.

use std::time::Instant;

use anyhow::Result;
use indicatif::ProgressBar;
use terrabake::camera::Camera;
use terrabake::render::{Mode, Scene, Settings};

use crate::comparison::Frame;
use crate::statistics::RUN_FRAMES;

/// Poses from all along the path, so that shaders are compiled and buffers have grown before timing starts.
pub const WARM_UP_FRAMES: usize = 12;

/// The frames of each mode.
pub type Flights = Vec<(Mode, Vec<Frame>)>;

/// A scene and the path through it.
pub struct Pilot<'a> {
    pub scene: Scene,
    pub cameras: &'a [Camera],
    pub settings: Settings,
}

impl Pilot<'_> {
    /// Draws one pose from the tiles at hand. The time runs from setting the camera until the GPU has finished.
    pub fn frame(&mut self, mode: Mode, pose: usize) -> Result<Frame> {
        self.settings.mode = mode;
        let start = Instant::now();
        let stats = self.scene.draw(&self.cameras[pose], &self.settings)?;
        self.scene.finish();
        Ok(Frame { time: start.elapsed(), stats })
    }

    /// Draws one pose after waiting, untimed, for its tiles.
    pub fn full_frame(&mut self, mode: Mode, pose: usize) -> Result<Frame> {
        self.wait_for_tiles(mode, pose)?;
        self.frame(mode, pose)
    }

    fn wait_for_tiles(&mut self, mode: Mode, pose: usize) -> Result<()> {
        self.settings.mode = mode;
        self.scene.prepare(&self.cameras[pose], &self.settings)?;
        self.scene.finish();
        Ok(())
    }

    pub fn warm_up(&mut self, modes: &[Mode], bar: &ProgressBar) -> Result<()> {
        for &mode in modes {
            for step in 0..WARM_UP_FRAMES {
                self.full_frame(mode, step * self.cameras.len() / WARM_UP_FRAMES)?;
                bar.inc(1);
            }
        }
        Ok(())
    }

    /// Times every mode at each of `poses`, at full quality.
    pub fn interleave(&mut self, modes: &[Mode], poses: &[usize], bar: &ProgressBar) -> Result<Flights> {
        let mut flights: Flights = modes.iter().map(|&mode| (mode, Vec::with_capacity(poses.len()))).collect();
        for turn in schedule(modes.len(), poses).chunk_by(|_, next| next.timed) {
            let (mode, frames) = &mut flights[turn[0].contestant];
            // Waiting selects the pose too. Just before its frame, that would warm the caches for the timed selection.
            for step in turn.iter().rev() {
                self.wait_for_tiles(*mode, step.pose)?;
            }
            for step in turn {
                let frame = self.frame(*mode, step.pose)?;
                // The memory budget may hold one pose's tiles, but not those of a whole turn.
                let frame = if frame.stats.complete { frame } else { self.frame_again(*mode, step.pose)? };
                frames.extend(step.timed.then_some(frame));
                bar.inc(step.timed.into());
            }
        }
        Ok(flights)
    }

    fn frame_again(&mut self, mode: Mode, pose: usize) -> Result<Frame> {
        self.full_frame(mode, pose.saturating_sub(1))?;
        self.full_frame(mode, pose)
    }
}

/// One frame of a [`schedule`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    pub contestant: usize,
    pub pose: usize,
    pub timed: bool,
}

/// The contestants take turns at short runs of poses, so that a change in the machine's speed hits all alike, and the
/// first turn rotates. A turn starts with an untimed frame of the pose before, as does a new lap. Each timed frame thus
/// finds its own mode's state in every cache, and `cached` rebuilds what one step changes.
pub fn schedule(contestants: usize, poses: &[usize]) -> Vec<Step> {
    let mut steps = Vec::new();
    for (round, run) in poses.chunks(RUN_FRAMES).enumerate() {
        for contestant in (0..contestants).map(|turn| (round + turn) % contestants) {
            for stretch in run.chunk_by(|&pose, &next| pose + 1 == next) {
                steps.push(Step { contestant, pose: stretch[0].saturating_sub(1), timed: false });
                steps.extend(stretch.iter().map(|&pose| Step { contestant, pose, timed: true }));
            }
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_contestant_times_every_pose_right_after_the_pose_before() {
        for (contestants, path_length) in (1..=4).flat_map(|n| [1, 2, 7, 20].map(|length| (n, length))) {
            let poses: Vec<usize> = (0..path_length).cycle().take(3 * path_length).collect();
            let steps = schedule(contestants, &poses);
            for contestant in 0..contestants {
                let timed = steps.iter().filter(|step| step.timed && step.contestant == contestant);
                assert_eq!(timed.map(|step| step.pose).collect::<Vec<_>>(), poses);
            }
            assert!(!steps[0].timed);
            for [before, step] in steps.array_windows().filter(|[_, step]| step.timed) {
                assert_eq!((before.contestant, before.pose), (step.contestant, step.pose.saturating_sub(1)));
            }
        }
    }

    #[test]
    fn the_first_turn_rotates() {
        let steps = schedule(3, &(0..3 * RUN_FRAMES).collect::<Vec<_>>());
        let first_at = |pose| steps.iter().find(|step| step.timed && step.pose == pose).unwrap().contestant;
        assert_eq!([0, RUN_FRAMES, 2 * RUN_FRAMES].map(first_at), [0, 1, 2]);
    }
}
