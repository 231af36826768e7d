//! Checks the session's files on a thread of its own, and wakes the window when one changes.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use egui::Context;
use ik_scene::edit::FileStamps;

const POLL_PERIOD: Duration = Duration::from_millis(50);

pub struct FileWatcher {
    stamps: Sender<FileStamps>,
    changes: Receiver<()>,
}

impl FileWatcher {
    pub fn start(context: Context) -> Self {
        let (stamps, new_stamps) = mpsc::channel();
        let (on_change, changes) = mpsc::channel();
        thread::spawn(move || {
            let mut stamps = FileStamps::default();
            loop {
                thread::sleep(POLL_PERIOD);
                stamps = new_stamps.try_iter().last().unwrap_or(stamps);
                if stamps.are_outdated() && on_change.send(()).is_ok() {
                    context.request_repaint();
                }
            }
        });
        Self { stamps, changes }
    }

    /// Compares the files with these stamps from now on.
    pub fn watch(&self, stamps: FileStamps) {
        _ = self.stamps.send(stamps);
    }

    /// Whether a file has differed from its stamp since the last call.
    pub fn take_change(&self) -> bool {
        self.changes.try_iter().count() > 0
    }
}
