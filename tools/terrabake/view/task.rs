//! Work that must not hold up the window.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use anyhow::{Result, anyhow};

/// A job on a thread of its own. Dropping it discards the result.
pub struct Task<T>(Receiver<Result<T>>);

impl<T: Send + 'static> Task<T> {
    /// Starts `work`, and wakes the window when it ends.
    pub fn spawn(window: &egui::Context, work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let window = window.clone();
        std::thread::spawn(move || {
            if sender.send(work()).is_ok() {
                window.request_repaint();
            }
        });
        Self(receiver)
    }

    /// The result, if it is ready.
    pub fn poll(&self) -> Option<Result<T>> {
        match self.0.try_recv() {
            Err(TryRecvError::Empty) => None,
            ended => Some(ended.unwrap_or_else(|_| Err(anyhow!("a background task crashed")))),
        }
    }

    /// Empties `slot` if its task has ended, and gives the result.
    pub fn take_finished(slot: &mut Option<Self>) -> Option<Result<T>> {
        slot.as_ref()?.poll().inspect(|_| *slot = None)
    }

    pub fn wait(self) -> Result<T> {
        self.0.recv()?
    }
}
