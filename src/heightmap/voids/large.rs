//! Finds the large voids and lays each flat at the lowest height of its rim.
//!
//! A void's size and rim are known only once its last row has come. So rows with voids are set aside, each run of
//! void samples with what is known of its void so far and a link to a run of that void in the next row. From time
//! to time a pass up the links gives every run the latest answer, and the rows whose voids have ended are released.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use tempfile::SpooledTempFile;

use super::has_void;
use crate::heightmap::{MapError, spool};

const NO_HEIR: u32 = u32::MAX;
const FEWEST_ROWS_BETWEEN_PASSES: usize = 128;

/// Neighbouring void samples in one row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Run {
    start: u32,
    end: u32,
    /// Of the void's rim.
    lowest: f32,
    /// 1 if the void is large.
    large: u32,
    /// 1 if the void reaches the latest row.
    open: u32,
    /// A run of the same void in the next row.
    heir: u32,
}

impl Run {
    fn columns(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(super) struct Flattener {
    pub flattened: u64,
    square: [u32; 2],
    /// The last row, which is not stored yet if it has runs, and for each of those the first run of the same void.
    above: Vec<f32>,
    runs: Vec<Run>,
    leaders: Vec<usize>,
    /// For each column, how many void samples lie unbroken above the next row.
    depths: Vec<u32>,
    /// For each row set aside, its runs and then the heights between them.
    stored: SpooledTempFile,
    /// Where each of those rows starts, and how many runs it has.
    index: Vec<(u64, usize)>,
    /// How many rows may be set aside before the next pass.
    patience: usize,
    scratch: Option<PathBuf>,
    record: Vec<u8>,
}

impl Flattener {
    pub fn new(width: usize, square: [u32; 2], scratch: Option<&Path>) -> Flattener {
        Flattener {
            flattened: 0,
            square,
            above: vec![f32::NAN; width],
            runs: Vec::new(),
            leaders: Vec::new(),
            depths: vec![0; width],
            stored: spool(scratch),
            index: Vec::new(),
            patience: FEWEST_ROWS_BETWEEN_PASSES,
            scratch: scratch.map(Path::to_owned),
            record: Vec::new(),
        }
    }

    /// Rows come out with their small voids still NaN.
    pub fn push<E: From<MapError>>(
        &mut self,
        row: &[f32],
        emit: &mut impl FnMut(&[f32], Option<&[bool]>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut runs = if has_void(row) { self.find_runs(row) } else { Vec::new() };
        self.link(row, &mut runs);
        self.store_above().map_err(MapError::Scratch)?;
        if self.index.len() >= if runs.is_empty() { 1 } else { self.patience } {
            self.release(runs.clone(), emit)?;
        }
        if runs.is_empty() {
            emit(row, None)?;
        }
        self.runs = runs;
        self.above.copy_from_slice(row);
        Ok(())
    }

    /// Emits every row that is still set aside.
    pub fn finish<E: From<MapError>>(
        &mut self,
        emit: &mut impl FnMut(&[f32], Option<&[bool]>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.store_above().map_err(MapError::Scratch)?;
        self.release(Vec::new(), emit)
    }

    fn find_runs(&mut self, row: &[f32]) -> Vec<Run> {
        if self.runs.is_empty() {
            self.depths.fill(0);
        }
        for (depth, height) in self.depths.iter_mut().zip(row) {
            *depth = if height.is_nan() { *depth + 1 } else { 0 };
        }
        let (mut runs, mut end) = (Vec::new(), 0);
        while let Some(gap) = row[end..].iter().position(|height| height.is_nan()) {
            let start = end + gap;
            end = start + row[start..].iter().take_while(|height| height.is_nan()).count();
            let beside = lowest(&row[start.saturating_sub(1)..start]).min(lowest(&row[end..row.len().min(end + 1)]));
            let mut deep_stretches = self.depths[start..end].split(|&depth| depth < self.square[1]);
            runs.push(Run {
                start: start as u32,
                end: end as u32,
                lowest: beside.min(lowest(&self.above[start..end])),
                large: deep_stretches.any(|stretch| stretch.len() >= self.square[0] as usize).into(),
                open: 1,
                heir: NO_HEIR,
            });
        }
        runs
    }

    /// Joins the runs of `row` to those above that they touch, and shares what is known within each void.
    fn link(&mut self, row: &[f32], runs: &mut [Run]) {
        // One union-find over both rows. The new runs come first, so a void that goes on has one of them as its root.
        let count = runs.len();
        let mut parents: Vec<usize> = (0..count).chain(self.leaders.iter().map(|leader| leader + count)).collect();
        let mut first = 0;
        for (index, above) in self.runs.iter_mut().enumerate() {
            above.lowest = above.lowest.min(lowest(&row[above.columns()]));
            first += runs[first..].iter().take_while(|run| run.end <= above.start).count();
            for touching in (first..count).take_while(|&run| runs[run].start < above.end) {
                let roots = [root(&mut parents, touching), root(&mut parents, count + index)];
                parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
            }
        }
        let roots: Vec<usize> = (0..parents.len()).map(|run| root(&mut parents, run)).collect();
        let mut voids = vec![(f32::INFINITY, 0); roots.len()];
        for (run, &root) in runs.iter().chain(&self.runs).zip(&roots) {
            voids[root] = (voids[root].0.min(run.lowest), voids[root].1 | run.large);
        }
        for (run, &root) in runs.iter_mut().chain(&mut self.runs).zip(&roots) {
            (run.lowest, run.large) = voids[root];
        }
        for (above, &root) in self.runs.iter_mut().zip(&roots[count..]) {
            above.heir = if root < count { root as u32 } else { NO_HEIR };
        }
        self.leaders = roots[..count].to_vec();
    }

    fn store_above(&mut self) -> io::Result<()> {
        if self.runs.is_empty() {
            return Ok(());
        }
        self.record.clear();
        self.record.extend_from_slice(bytemuck::cast_slice(&self.runs));
        for heights in between(&self.runs, self.above.len()) {
            self.record.extend_from_slice(bytemuck::cast_slice(&self.above[heights]));
        }
        self.index.push((self.stored.stream_position()?, self.runs.len()));
        self.stored.write_all(&self.record)
    }

    /// Emits the rows above the first void that reaches the `latest` row.
    fn release<E: From<MapError>>(
        &mut self,
        latest: Vec<Run>,
        emit: &mut impl FnMut(&[f32], Option<&[bool]>) -> Result<(), E>,
    ) -> Result<(), E> {
        let settled = self.pass_answers_up(latest).map_err(MapError::Scratch)?;
        let (mut row, mut no_data) = (vec![0.0; self.above.len()], vec![false; self.above.len()]);
        for waiting in 0..settled {
            let runs = self.load(self.index[waiting], &mut row).map_err(MapError::Scratch)?;
            no_data.fill(false);
            for run in &runs {
                row[run.columns()].fill(if run.large == 1 { run.lowest } else { f32::NAN });
                no_data[run.columns()].fill(run.large == 1);
                self.flattened += u64::from(run.large * (run.end - run.start));
            }
            emit(&row, runs.iter().any(|run| run.large == 1).then_some(&no_data))?;
        }
        self.forget(settled).map_err(MapError::Scratch)?;
        // Doubling keeps the passes over a void that never ends linear in all.
        self.patience = 2 * self.index.len() + FEWEST_ROWS_BETWEEN_PASSES;
        Ok(())
    }

    /// Returns how many rows lie above every open void.
    fn pass_answers_up(&mut self, mut below: Vec<Run>) -> io::Result<usize> {
        let mut settled = self.index.len();
        for (waiting, &(start, count)) in self.index.iter().enumerate().rev() {
            let mut runs = read_runs(&mut self.stored, start, count)?;
            for run in &mut runs {
                let void = below.get(run.heir as usize).copied().unwrap_or(Run { open: 0, ..*run });
                (run.lowest, run.large, run.open) = (void.lowest, void.large, void.open);
            }
            if runs.iter().any(|run| run.open == 1) {
                settled = waiting;
            }
            self.stored.seek(SeekFrom::Start(start))?;
            self.stored.write_all(bytemuck::cast_slice(&runs))?;
            below = runs;
        }
        Ok(settled)
    }

    /// Frees the space of the first `rows`, and leaves the store ready for the next.
    fn forget(&mut self, rows: usize) -> io::Result<()> {
        if rows > 0 {
            let mut kept = spool(self.scratch.as_deref());
            self.index.drain(..rows);
            if let Some(&(first, _)) = self.index.first() {
                self.stored.seek(SeekFrom::Start(first))?;
                io::copy(&mut self.stored, &mut kept)?;
                self.index.iter_mut().for_each(|(start, _)| *start -= first);
            }
            self.stored = kept;
        }
        self.stored.seek(SeekFrom::End(0)).map(drop)
    }

    fn load(&mut self, (start, count): (u64, usize), row: &mut [f32]) -> io::Result<Vec<Run>> {
        let runs = read_runs(&mut self.stored, start, count)?;
        self.record.resize(between(&runs, row.len()).map(|heights| heights.len() * size_of::<f32>()).sum(), 0);
        self.stored.read_exact(&mut self.record)?;
        let mut bytes = self.record.as_slice();
        for heights in between(&runs, row.len()) {
            bytes.read_exact(bytemuck::cast_slice_mut(&mut row[heights]))?;
        }
        Ok(runs)
    }
}

fn read_runs(stored: &mut SpooledTempFile, start: u64, count: usize) -> io::Result<Vec<Run>> {
    let mut runs = vec![Run::zeroed(); count];
    stored.seek(SeekFrom::Start(start))?;
    stored.read_exact(bytemuck::cast_slice_mut(&mut runs))?;
    Ok(runs)
}

/// The columns that have heights.
fn between(runs: &[Run], width: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(runs.iter().map(|run| run.end as usize));
    starts.zip(runs.iter().map(|run| run.start as usize).chain([width])).map(|(start, end)| start..end)
}

/// Ignores voids.
fn lowest(heights: &[f32]) -> f32 {
    heights.iter().fold(f32::INFINITY, |lowest, &height| if height < lowest { height } else { lowest })
}

fn root(parents: &mut [usize], mut run: usize) -> usize {
    while parents[run] != run {
        parents[run] = parents[parents[run]];
        run = parents[run];
    }
    run
}
