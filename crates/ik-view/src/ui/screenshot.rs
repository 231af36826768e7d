//! `--screenshot`: saves the window once it shows the scene, and quits.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use egui::{ColorImage, Context};
use ik_scene::{OutputFile, SaveError};
use image::{ExtendedColorType, ImageFormat};

use crate::session::Session;

/// egui settles its layout in the first few frames.
const WARM_UP_FRAMES: u32 = 4;

pub struct Screenshot {
    file: Option<OutputFile>,
    outcome: Sender<Result<(), String>>,
    frames: u32,
    image: Option<Receiver<Arc<ColorImage>>>,
}

impl Screenshot {
    /// Fails if the file cannot be written, or is one of the scene's.
    pub fn open(
        path: &Path,
        session: &Session,
        outcome: Sender<Result<(), String>>,
    ) -> Result<Self, SaveError> {
        let file = OutputFile::open(path, &session.playback.scene.files())?;
        Ok(Self { file: Some(file), outcome, frames: 0, image: None })
    }

    pub fn update(&mut self, context: &Context, session: &mut Session) {
        context.request_repaint();
        // A long pause lets the camera catch up with what it follows.
        session.update(1.0);
        self.frames += u32::from(!session.is_seeking());
        if self.frames < WARM_UP_FRAMES {
            return;
        }
        let image = self.image.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel();
            context.request_screenshot(move |image| _ = sender.send(image));
            receiver
        });
        if let Ok(image) = image.try_recv()
            && let Some(file) = self.file.take()
        {
            _ = self.outcome.send(write(&image, file).map_err(|error| error.to_string()));
            session.has_quit = true;
        }
    }
}

fn write(image: &ColorImage, file: OutputFile) -> Result<(), Box<dyn std::error::Error>> {
    let [width, height] = image.resolution().map(|side| side as u32);
    let mut png = Cursor::new(Vec::new());
    image::write_buffer_with_format(
        &mut png,
        image.as_raw(),
        width,
        height,
        ExtendedColorType::Rgba8,
        ImageFormat::Png,
    )?;
    Ok(file.write(png.get_ref())?)
}
