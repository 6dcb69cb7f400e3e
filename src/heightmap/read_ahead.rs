//! Decoding on one thread while another uses the rows.

use std::sync::mpsc;
use std::thread;

use super::MapError;

/// Small enough to stay in the cache, and large enough that handing it over costs nothing.
const BATCH_SAMPLES: usize = 1 << 17;
const BATCHES_AHEAD: usize = 8;

/// Fills each row of a map of `size` with `decode`, and gives it to `consume` on the calling thread.
pub(super) fn for_each_row<E: From<MapError>>(
    size: [u32; 2],
    mut decode: impl FnMut(&mut [f32]) -> Result<(), MapError> + Send,
    mut consume: impl FnMut(&mut [f32]) -> Result<(), E>,
) -> Result<(), E> {
    let [width, height] = size.map(|side| side as usize);
    let batch_rows = BATCH_SAMPLES.div_ceil(width);
    // Decoders use rayon's threads, so one of those must never wait for a decoder.
    if height <= batch_rows || rayon::current_thread_index().is_some() {
        let mut row = vec![0.0; width];
        return (0..height).try_for_each(|_| {
            decode(&mut row)?;
            consume(&mut row)
        });
    }
    thread::scope(|scope| {
        let (send_full, full) = mpsc::sync_channel(BATCHES_AHEAD);
        let (send_used, used) = mpsc::channel::<Vec<f32>>();
        scope.spawn(move || {
            for first in (0..height).step_by(batch_rows) {
                let mut batch = used.try_recv().unwrap_or_default();
                batch.resize(width * batch_rows.min(height - first), 0.0);
                let result = batch.chunks_mut(width).try_for_each(&mut decode);
                let failed = result.is_err();
                if send_full.send(result.map(|()| batch)).is_err() || failed {
                    break;
                }
            }
        });
        for batch in full {
            let mut batch = batch?;
            batch.chunks_mut(width).try_for_each(&mut consume)?;
            // Fails only once the decoder has finished.
            send_used.send(batch).ok();
        }
        Ok(())
    })
}
