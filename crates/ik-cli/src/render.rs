//! `ik render`: a scene as a PNG, a sheet of moments, or a GIF.

mod plan;

use std::path::PathBuf;

use clap::{Args, value_parser};
use ik_scene::{OutputFile, Scene};
use ik_tools::render::{Gif, Picture, RenderError, Renderer, View};

use self::plan::{Moments, Plan, VIEW_COLUMNS};
use crate::failure::Failure;
use crate::flags::{Length, Loading, Processor};
use crate::output::{self, counted};
use crate::playback::Playback;

#[derive(Args)]
pub struct Render {
    /// A RON scene file
    scene: PathBuf,
    /// The .png or .gif file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    processor: Processor,
    #[command(flatten)]
    moments: Moments,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    picture: PictureFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Camera")]
struct CameraFlags {
    /// Frame these entities: Hero, or Hero/LeftFoot [default: every character]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    subject: Vec<String>,
    /// Take the subject or the camera from this copy of a crowd
    #[arg(long, value_name = "N")]
    copy: Option<usize>,
    /// Where the camera stands: 0 is in front, at +Z, and 90 at +X [default: -35]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    yaw: Option<f32>,
    /// How far the camera looks down [default: 14, or 28 at a flat subject]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    pitch: Option<f32>,
    /// From the camera to the subject [default: so that it fits]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    distance: Option<f32>,
    /// The vertical field of view [default: 30, or 70 with --camera]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    fov: Option<f32>,
    /// Frame the whole of the subject's travel instead of following it
    #[arg(long)]
    fixed: bool,
    /// Look through this entity, along its +Z
    #[arg(long, value_name = "NAME", conflicts_with_all = ["yaw", "pitch", "distance", "fixed"])]
    camera: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
struct PictureFlags {
    /// The pixels of one view [default: 960x540, 640x360 in a GIF, 400x400 in a sheet]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[usize; 2]>,
    /// Moments to a row of a sheet
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=64))]
    columns: Option<u8>,
    /// Draw skeletons in place of meshes
    #[arg(long)]
    bones: bool,
    /// Show targets, poles, rays, limits and spring colliders
    #[arg(long)]
    gizmos: bool,
    /// Show the scene without its constraints alongside
    #[arg(long)]
    compare: bool,
}

impl Render {
    pub fn execute(&self) -> Result<(), Failure> {
        let plan = self.moments.plan(&self.output, &self.length, &self.picture)?;
        self.processor.pool()?.install(|| self.render(&plan))
    }

    fn describe(&self, plan: &Plan) -> String {
        let [width, height] = plan.whole_size;
        let seconds = |frame: &u64| format!("{:.2} s", *frame as f64 / self.length.fps);
        let shown = match &plan.frames[..] {
            [first, .., last] => {
                let count =
                    counted(plan.frames.len(), if plan.is_gif { "frame" } else { "moment" });
                format!("{count} from {} to {}", seconds(first), seconds(last))
            }
            only => format!("at {}", only.iter().map(seconds).collect::<String>()),
        };
        format!("{width}x{height}, {shown}")
    }

    fn render(&self, plan: &Plan) -> Result<(), Failure> {
        // The scene plays twice: once to plan the camera, and once for the pictures.
        let mut scenes = self.load()?;
        let file = OutputFile::open(&self.output, &scenes[0].files())?;
        let playback = Playback::start(&scenes[0], plan.frames.last().copied().unwrap_or_default());
        let mut renderer = Renderer::new(&scenes[0], &self.view(plan))?;
        for warning in renderer.warnings() {
            output::message(&format!("warning: {warning}"));
        }
        for &frame in &plan.frames {
            play_to(frame, &mut scenes, |scene| playback.advance(scene));
            scenes.iter().for_each(|scene| renderer.survey(scene));
        }
        playback.finish(&scenes[0]);
        let scripts_ran = scenes[0].script_errors().is_empty();

        if plan.frames.len() > 1 {
            scenes = self.load()?;
        }
        let bytes = self.draw_frames(plan, &renderer, &mut scenes)?;
        let write_result = output::file(file, &bytes, &self.describe(plan), &[]);
        Failure::outcome(scripts_ran, write_result)
    }

    /// Loads the scene and, for `--compare`, a copy without constraints.
    fn load(&self) -> Result<Vec<Scene>, Failure> {
        let options = self.loading.options().fps(self.length.fps).simd(self.processor.simd());
        let options = options.textures(true);
        let mut scenes = vec![Scene::load(&self.scene, &options)?];
        if self.picture.compare {
            scenes.push(Scene::load(&self.scene, &options.constraints(false))?);
        }
        Ok(scenes)
    }

    fn view(&self, plan: &Plan) -> View {
        let flags = &self.camera;
        let [width, height] = plan.view_size;
        let mut view = flags.subject.iter().fold(View::default(), |view, name| view.subject(name));
        view = flags.copy.into_iter().fold(view, View::copy);
        view = flags.camera.iter().fold(view, |view, name| view.camera(name));
        view = flags.yaw.into_iter().fold(view, View::yaw);
        view = flags.pitch.into_iter().fold(view, View::pitch);
        view = flags.distance.into_iter().fold(view, View::distance);
        view = flags.fov.into_iter().fold(view, View::fov);
        view.size(width, height)
            .fixed(flags.fixed)
            .bones(self.picture.bones)
            .gizmos(self.picture.gizmos)
    }

    /// Draws the planned frames, and returns the encoded file.
    fn draw_frames(
        &self,
        plan: &Plan,
        renderer: &Renderer,
        scenes: &mut [Scene],
    ) -> Result<Vec<u8>, Failure> {
        let progress = output::progress(plan.frames.len() as u64);
        let mut gif = Gif::new();
        let mut cells = Vec::new();
        // Each picture of a GIF is encoded while the next is drawn.
        let mut unencoded = None;
        for (index, &frame) in plan.frames.iter().enumerate() {
            let mut encoded = Ok(());
            let picture = rayon::in_place_scope(|scope| {
                if let Some((picture, seconds)) = &unencoded {
                    scope.spawn(|_| encoded = gif.push(picture, *seconds));
                }
                play_to(frame, scenes, |_| {});
                self.draw_views(plan, renderer, scenes)
            })?;
            encoded?;
            if plan.is_gif {
                let until = plan.frames.get(index + 1).unwrap_or(&plan.end);
                unencoded = Some((picture, (until - frame) as f64 / self.length.fps));
            } else {
                cells.push(picture);
            }
            progress.inc(1);
        }
        let Some((last, seconds)) = unencoded else {
            return Ok(Picture::sheet(&cells, plan.columns)?.to_png()?);
        };
        gif.push(&last, seconds)?;
        Ok(gif.finish()?)
    }

    /// The scenes' latest frames side by side, with their labels.
    fn draw_views(
        &self,
        plan: &Plan,
        renderer: &Renderer,
        scenes: &[Scene],
    ) -> Result<Picture, RenderError> {
        let views = scenes.iter().zip(["with constraints", "animation only"]).rev();
        let views = views.map(|(scene, title)| {
            let mut picture = renderer.draw(scene);
            let time = plan.is_sheet().then(|| format!("{:.2} s", scene.time()));
            let words: Vec<_> =
                time.as_deref().into_iter().chain(self.picture.compare.then_some(title)).collect();
            if !words.is_empty() {
                picture.label(&words.join(", "));
            }
            picture
        });
        Picture::sheet(&views.collect::<Vec<_>>(), VIEW_COLUMNS)
    }
}

/// Steps all scenes to `frame`, and calls `on_step` with the first scene after each step.
fn play_to(frame: u64, scenes: &mut [Scene], on_step: impl Fn(&Scene)) {
    while scenes[0].frame() < frame {
        scenes.iter_mut().for_each(Scene::step);
        on_step(&scenes[0]);
    }
}

fn size(text: &str) -> Result<[usize; 2], String> {
    let sides = text.split_once(['x', 'X']);
    let size = sides.and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    size.ok_or_else(|| "expected a width and a height, such as 1280x720".into())
}
