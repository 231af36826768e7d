//! `ik bake`: writes a character's solved motion as a clip in a GLB.

use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use ik_scene::{OutputFile, Scene, printable};
use ik_tools::bake::{BakeOptions, Baked, Recorder, is_bake};

use crate::failure::Failure;
use crate::flags::{Length, Loading, Processor, glb_path};
use crate::output::{self, counted};
use crate::playback::Playback;

#[derive(Args)]
pub struct Bake {
    /// A RON scene file
    scene: PathBuf,
    #[command(flatten)]
    loading: Loading,
    /// The .glb or .vrm file to write
    #[arg(short, long, value_name = "FILE", value_parser = glb_path)]
    output: PathBuf,
    /// Replace a file that is not an earlier bake
    #[arg(long)]
    force: bool,
    /// The new clip's name
    #[arg(long, default_value = "Baked", value_parser = NonEmptyStringValueParser::new())]
    name: String,
    /// The entity to bake: a name, or '#2' for the third character [default: the only one]
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// Which copy in a crowd
    #[arg(long, value_name = "N", default_value = "0")]
    copy: usize,
    /// Leave out the entity's own position, rotation and scale
    #[arg(long)]
    in_place: bool,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    processor: Processor,
}

impl Bake {
    pub fn execute(&self) -> Result<(), Failure> {
        let (baked, file) = self.processor.pool()?.install(|| self.play())?;
        for warning in &baked.warnings {
            output::message(&format!("warning: {}", printable(&warning.to_string())));
        }

        let frames = self.length.frames();
        let fps = self.length.fps;
        let character = match baked.character.as_str() {
            "" => "unnamed".into(),
            name => printable(name),
        };
        let space = if self.in_place { "in place" } else { "in the world" };
        let length = format!("{} at {fps} fps", counted(frames, "frame"));
        let rows = [
            ("character", format!("{character}, {space}")),
            ("clip", format!("{}, {length}, {:.2} s", printable(&baked.clip), frames as f64 / fps)),
        ];
        output::file(file, &baked.glb, &counted(baked.glb.len(), "byte"), &rows)
    }

    fn play(&self) -> Result<(Baked, OutputFile), Failure> {
        let options = self.loading.options().fps(self.length.fps).simd(self.processor.simd());
        let mut scene = Scene::load(&self.scene, &options.solved_transforms(true))?;
        let file = OutputFile::open(&self.output, &scene.files())?;
        if file.would_replace() && !self.force && !is_bake(&self.output) {
            return Err(Failure::NotABake(self.output.clone()));
        }
        let playback = Playback::start(&scene, self.length.frames());
        let mut recorder = Recorder::start(&scene, &self.options())?;
        recorder.check_length(self.length.frames())?;
        let recorded = (0..self.length.frames()).try_for_each(|_| {
            scene.step();
            playback.advance(&scene);
            recorder.record(&scene)
        });
        playback.finish(&scene);
        recorded?;
        if !scene.script_errors().is_empty() {
            // The motion would not be what the scene describes.
            return Err(Failure::BakeScriptFailed);
        }
        Ok((recorder.finish()?, file))
    }

    fn options(&self) -> BakeOptions {
        let options = BakeOptions::default().name(&self.name).copy(self.copy);
        self.character.iter().fold(options.in_place(self.in_place), BakeOptions::character)
    }
}
