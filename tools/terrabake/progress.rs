//! A progress bar for long work.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on stderr with the time left. It shows on a terminal only, and clears itself when dropped.
/// Move it with `inc` or `set_position`; `set_length` and `set_message` start another stage.
pub fn bar(label: &str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left").expect("a valid template");
    ProgressBar::new(steps).with_style(style).with_message(label.to_owned()).with_finish(ProgressFinish::AndClear)
}
