//! Samples the clips that a character is playing, and blends them.

use std::sync::Arc;

use super::cursor::{ClipLookup, Cursor};
use super::layer::Overlay;
use super::{AnimationPlayer, ClipLibrary, ClipRef, RootMotion, Solo};
use crate::math::{Quat, Transform};
use crate::pose::Authored;

/// One clip at one time, and how much of it shows over those before it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    /// `None` drives nothing.
    pub clip: Option<usize>,
    pub time: f32,
    pub weight: f32,
    pub strips_root_motion: bool,
    pub skips_fingers: bool,
}

impl Sample {
    /// Writes what the clip drives to the joints that its nodes map to, whatever the weight.
    pub fn write(&self, library: &ClipLibrary, joints: &[u32], pose: &mut [Transform]) {
        let Some(clip) = self.clip.map(|clip| &library.clips[clip]) else {
            return;
        };
        clip.sample_into(self.time, !self.skips_fingers, pose, |node| {
            joints[node as usize] as usize
        });
        if self.strips_root_motion
            && let Some(path) = &clip.root_path
            && let Some(root) = pose.get_mut(joints[path.node] as usize)
        {
            path.strip(clip, self.time, root);
        }
    }
}

/// A model within a character, and what it plays this frame.
#[derive(Clone, Debug)]
pub(crate) struct Animation {
    library: Arc<ClipLibrary>,
    lookup: ClipLookup,
    /// The player's clip, after those that it is fading from.
    fades: Vec<Sample>,
    /// In the player's clip.
    cursor: Cursor,
    /// One for each of the player's layers.
    overlays: Vec<Overlay>,
}

impl Animation {
    pub fn new(library: &Arc<ClipLibrary>) -> Self {
        // Room for a cross-fade, so that the first one allocates nothing here.
        Self {
            library: Arc::clone(library),
            lookup: ClipLookup::default(),
            fades: Vec::with_capacity(2),
            cursor: Cursor::default(),
            overlays: Vec::new(),
        }
    }

    /// The clips that it shows, for a caller to prefetch.
    #[inline]
    pub fn samples(&self) -> &[impl Sized] {
        &self.fades
    }

    /// Whether it takes [`sample`](Self::sample), because it shows more than one clip as that is.
    #[inline]
    pub fn blends(&self, fingers: f32) -> bool {
        self.fades.len() > 1 || !self.overlays.is_empty() || (0.0 < fingers && fingers < 1.0)
    }

    /// The clip of one that does not blend.
    #[inline]
    pub fn solo(&self, fingers: f32) -> Option<Solo<'_>> {
        let &Sample { clip, time, strips_root_motion, .. } = self.fades.first()?;
        let clip = &self.library.clips[clip?];
        Some(Solo { clip, time, has_fingers: fingers != 0.0, strips_root_motion })
    }

    /// Moves `player` on by `dt`, and shows it. False if the model lacks something that it names.
    pub fn play(&mut self, player: &mut AnimationPlayer, dt: f32) -> bool {
        let clip = self.lookup.find(&self.library, &player.clip);
        let mut found_all = player.advance(&self.library, clip, dt, &mut self.fades);
        self.cursor = player.cursor(clip);
        let strips_root_motion = player.root_motion != RootMotion::Keep;
        self.overlays.resize_with(player.layers.len(), Overlay::default);
        for (overlay, layer) in self.overlays.iter_mut().zip(&mut player.layers) {
            found_all &= overlay.advance(layer, &self.library, dt, strips_root_motion);
        }
        found_all
    }

    /// Writes the first frame of one of the model's clips, if it has that.
    pub fn sample_start(
        &self,
        clip: &ClipRef,
        joints: &[u32],
        pose: &mut [Transform],
    ) -> Option<()> {
        let clip = Some(self.library.find_clip(clip)?);
        Sample { clip, ..Sample::default() }.write(&self.library, joints, pose);
        Some(())
    }

    /// Writes the player's clip as it will be in that many seconds, with no fade and no layer.
    pub fn sample_later(&self, seconds: f32, joints: &[u32], pose: &mut [Transform]) -> Option<()> {
        let playing = self.fades.last().filter(|sample| sample.clip.is_some())?;
        let (time, _) = self.cursor.after(&self.library, seconds);
        Sample { time, ..*playing }.write(&self.library, joints, pose);
        Some(())
    }

    /// Writes the blend of the clips over `pose`, which starts as a copy of `authored`.
    ///
    /// `joints` maps the model's nodes into those poses, and `spare` is scratch of their length.
    /// `fingers` is how much of the clips shows on those.
    pub fn sample(
        &self,
        joints: &[u32],
        authored: &Authored,
        fingers: f32,
        pose: &mut [Transform],
        spare: &mut [Transform],
    ) {
        let Some((oldest, newer)) = self.fades.split_first() else {
            return;
        };
        let skips_fingers = fingers == 0.0;
        Sample { skips_fingers, ..*oldest }.write(&self.library, joints, pose);
        for fade in newer {
            authored.copy_to(spare);
            Sample { skips_fingers, ..*fade }.write(&self.library, joints, spare);
            for &joint in joints {
                if let (Some(from), Some(to)) =
                    (pose.get_mut(joint as usize), spare.get(joint as usize))
                {
                    blend(from, to, fade.weight);
                }
            }
        }
        for overlay in &self.overlays {
            overlay.apply(&self.library, joints, pose, spare);
        }
        if fingers < 1.0 && !(skips_fingers && self.overlays.is_empty()) {
            for joint in self.library.fingers.iter().map(|&node| joints[node] as usize) {
                if let Some(local) = pose.get_mut(joint) {
                    let still = Transform { rotation: authored.get(joint).rotation, ..*local };
                    blend(local, &still, 1.0 - fingers);
                }
            }
        }
    }
}

pub(super) fn blend(from: &mut Transform, to: &Transform, share: f32) {
    from.translation += (to.translation - from.translation) * share;
    from.scale += (to.scale - from.scale) * share;
    if from.rotation != to.rotation {
        let unit = |rotation| Quat::from(rotation).sanitize();
        from.rotation = unit(from.rotation).blend(unit(to.rotation), share).into();
    }
}
