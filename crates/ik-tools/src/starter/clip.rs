//! Chooses the clip to play, and measures its walking speed.

use glam::Vec3;
use ik_core::{Clip, Model};

/// The number of equal steps in which a clip is sampled.
const STEPS: usize = 60;
/// Words in a clip's name that mark it as something other than a plain walk or idle.
const VARIANTS: &[&str] = &[
    "back",
    "backward",
    "backwards",
    "crouch",
    "death",
    "fall",
    "jump",
    "left",
    "lie",
    "pose",
    "reset",
    "right",
    "sit",
    "start",
    "stop",
    "strafe",
    "to",
    "turn",
];
/// Planted feet agree on a speed if two thirds of their samples exceed this fraction of the median.
const MIN_SPEED_AGREEMENT: f32 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct ChosenClip {
    pub index: usize,
    pub may_be_walk: bool,
}

/// Chooses a walk if `may_walk`, else an idle, else the first clip that moves.
pub(super) fn choose(model: &Model, may_walk: bool) -> Option<ChosenClip> {
    let takes = ik_scene::takes(model);
    let plain = || {
        let clips = model
            .clips()
            .iter()
            .enumerate()
            .filter(|&(index, clip)| clip.duration() > 0.0 && takes.contains(&index));
        let read = clips.map(|(index, clip)| (index, clip.name().words()));
        read.filter(|(_, words)| !words.iter().any(|word| VARIANTS.contains(&word.as_str())))
    };
    let find_named = |stem: &str| {
        let named = plain().filter(|(_, words)| words.iter().any(|word| word.starts_with(stem)));
        named.min_by_key(|(_, words)| words.len()).map(|(index, _)| index)
    };
    let walk = find_named("walk")
        .filter(|_| may_walk)
        .map(|index| ChosenClip { index, may_be_walk: true });
    let idle = || find_named("idle").map(|index| ChosenClip { index, may_be_walk: false });
    walk.or_else(idle)
        .or_else(|| plain().next().map(|(index, _)| ChosenClip { index, may_be_walk: may_walk }))
}

/// Whether a clip is named as a walk.
pub(super) fn is_walk(clip: &Clip) -> bool {
    clip.name().words().iter().any(|word| word.starts_with("walk"))
}

/// The model-space position of each node at each step of a clip.
pub(super) struct SampledClip {
    frames: Vec<Vec<Vec3>>,
    duration: f32,
}

impl SampledClip {
    /// With no clip, it is one frame of the rest pose.
    pub fn new(model: &Model, clip: Option<&Clip>) -> Self {
        let duration = clip.map_or(0.0, Clip::duration);
        let frame = |step: usize| {
            let mut pose = model.skeleton().rest_pose();
            clip.inspect(|clip| clip.sample(duration * step as f32 / STEPS as f32, &mut pose));
            model.skeleton().model_pose(&pose).iter().map(|node| node.translation.into()).collect()
        };
        Self { frames: (0..=clip.map_or(0, |_| STEPS)).map(frame).collect(), duration }
    }

    pub fn path(&self, node: usize) -> impl Iterator<Item = Vec3> {
        self.frames.iter().map(move |frame| frame[node])
    }

    /// A node's displacement from the first frame to the last.
    pub fn travel(&self, node: usize) -> Vec3 {
        self.frames[self.frames.len() - 1][node] - self.frames[0][node]
    }

    /// A node's mean position, with the root motion `travel` removed.
    pub fn mean(&self, node: usize, travel: Vec3) -> Vec3 {
        self.path(node).sum::<Vec3>() / self.frames.len() as f32 - travel / 2.0
    }

    /// The speed of the ground under planted feet, with the root motion `travel` removed. `None`
    /// unless the feet agree on a speed, as they do in a gait but not in a dance.
    pub fn ground_speed(&self, feet: &[usize], travel: Vec3, up: Vec3, ahead: Vec3) -> Option<f32> {
        let mut speeds = Vec::new();
        for &foot in feet {
            let path: Vec<_> = self.path(foot).collect();
            let mut steps: Vec<_> = path.windows(2).collect();
            let height = |step: &[Vec3]| (step[0] + step[1]).dot(up);
            steps.sort_by(|a, b| height(a).total_cmp(&height(b)));
            // Even a running foot is down for a quarter of the time.
            let planted = steps.iter().take(STEPS / 4);
            let slides = planted.map(|step| (step[0] - step[1]) * STEPS as f32 + travel);
            speeds.extend(slides.map(|slide| slide.dot(ahead) / self.duration));
        }
        speeds.sort_by(f32::total_cmp);
        let slow = *speeds.get(speeds.len() / 3)?;
        let median = speeds[speeds.len() / 2];
        (median.is_finite() && slow > MIN_SPEED_AGREEMENT * median).then_some(median)
    }
}
