//! What the runtime has written in one frame, kept for drawing.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use ik_scene::Scene;
use ik_scene::ik_world::SkinMatrices;
use ik_tools::render::drawables::{Drawables, Gizmos};

/// A joint that moves further in one step than this many times a character's size has teleported.
const TELEPORT: f32 = 1.0;

/// The output of one scene.
#[derive(Default)]
pub struct Frame {
    /// Each entry's world transform.
    pub poses: Vec<Affine3A>,
    /// For each of the drawables' models, the [`SkinMatrices`] of each of its skins.
    pub skins: Vec<Vec<Vec<Affine3A>>>,
    character_size: f32,
}

/// One moment of a playback. Clones share their data.
#[derive(Clone, Default)]
pub struct RecordedFrame {
    pub frame: Arc<Frame>,
    /// The same scene without its constraints, if that is played too.
    pub unconstrained: Option<Arc<Frame>>,
    pub gizmos: Arc<Gizmos>,
}

impl Frame {
    pub fn capture(scene: &Scene, drawables: &Drawables) -> Self {
        let outputs = scene.world().view::<&SkinMatrices>();
        let skins = drawables.models().map(|(entity, model)| {
            let skins = 0..model.skins().len();
            let matrices = |skin| outputs.get(entity).map_or(Vec::new(), |it| it.of(skin).to_vec());
            skins.map(matrices).collect()
        });
        let character_size = drawables.character_size();
        Self { poses: drawables.poses(scene), skins: skins.collect(), character_size }
    }

    /// The world position of an entry, if it has one.
    pub fn position(&self, entry: usize) -> Option<Vec3> {
        Some(self.poses.get(entry)?.translation.into()).filter(|it: &Vec3| it.is_finite())
    }

    /// A blend of two successive frames. Their matrices are close enough to blend linearly.
    fn toward(&self, next: &Self, fraction: f32) -> Self {
        let blend = |from: &Vec<Affine3A>, to: &Vec<Affine3A>| {
            let blend = |(from, to): (&Affine3A, &Affine3A)| {
                if from.translation.distance(to.translation) > TELEPORT * self.character_size {
                    return *to;
                }
                let matrix3 = from.matrix3 * (1.0 - fraction) + to.matrix3 * fraction;
                Affine3A { matrix3, translation: from.translation.lerp(to.translation, fraction) }
            };
            Vec::from_iter(from.iter().zip(to).map(blend))
        };
        let skins = self.skins.iter().zip(&next.skins);
        let skins = skins.map(|(from, to)| from.iter().zip(to).map(|(a, b)| blend(a, b)).collect());
        Self { poses: blend(&self.poses, &next.poses), skins: skins.collect(), ..*self }
    }

    fn size_in_bytes(&self) -> usize {
        let matrices = self.poses.len() + self.skins.iter().flatten().map(Vec::len).sum::<usize>();
        matrices * size_of::<Affine3A>()
    }
}

impl RecordedFrame {
    pub fn toward(&self, next: &Self, fraction: f32) -> Self {
        let unconstrained = self.unconstrained.as_ref().zip(next.unconstrained.as_ref());
        Self {
            frame: self.frame.toward(&next.frame, fraction).into(),
            unconstrained: unconstrained.map(|(from, to)| from.toward(to, fraction).into()),
            gizmos: if fraction < 0.5 { &self.gizmos } else { &next.gizmos }.clone(),
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        let frames = [&self.frame].into_iter().chain(&self.unconstrained);
        let gizmos = size_of_val(&*self.gizmos.lines) + size_of_val(&*self.gizmos.points);
        size_of::<Self>() + gizmos + frames.map(|frame| frame.size_in_bytes()).sum::<usize>()
    }
}
