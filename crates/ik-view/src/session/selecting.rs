//! The selection, and what the camera and the gizmos take from it.

use std::iter::successors;
use std::ops::Range;

use glam::Vec3;
use ik_core::Mover;

use super::Session;
use super::frame::Frame;
use super::input::ranked;

/// With more models than this, only one shows its gizmos.
const MAX_WITH_GIZMOS: usize = 16;
/// The camera ignores this much movement, such as a stride's sway, as a fraction of a body's size.
const FOLLOW_SLACK: f32 = 0.06;
/// Two poses that are this close, in the same unit, are compared through one camera.
const COMPARE_SLACK: f32 = 0.15;

/// One copy of one of the editor's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub item: usize,
    pub copy: usize,
}

impl Session {
    pub fn selection(&self) -> Option<Selection> {
        self.selection
    }

    pub fn select(&mut self, selection: Option<Selection>) {
        let before = self.focus();
        self.selection = selection;
        if self.focus() != before {
            self.camera.release();
            self.capture();
            self.playback.at(self.cursor).into_iter().for_each(|shown| self.set_shown(shown));
        }
    }

    /// The item whose name matches best, or that has this role in a body. Among equals, one with
    /// components goes first. `Hero/Head` is a name under another.
    pub fn find(&self, path: &str) -> Option<Selection> {
        let under = |above, name| self.find_under(above, name).map(Some);
        let item =
            self.find_under(None, path).or_else(|| path.split('/').try_fold(None, under)?)?;
        Some(Selection { item, copy: 0 })
    }

    pub(super) fn find_under(&self, above: Option<usize>, name: &str) -> Option<usize> {
        let items = self.editor.items();
        let named = items
            .iter()
            .enumerate()
            .filter_map(|(index, item)| Some((false, Some(item.name.answers_to(name)?), index)));
        let models = items.iter().enumerate().filter(|(_, item)| item.node.is_none());
        let by_role = models.filter_map(|(index, item)| {
            Some((true, None, index + 1 + item.model.as_ref()?.find_node(name)?))
        });
        let found = named.chain(by_role).filter(|&(.., item)| {
            above.is_none_or(|above| self.self_and_ancestors(item).any(|it| it == above))
        });
        let best = found
            .min_by_key(|&(is_role, rank, item)| (is_role, rank, !items[item].has_components()));
        best.map(|(.., item)| item)
    }

    /// The drawables' entry for a selection.
    pub fn entry(&self, selection: Selection) -> Option<usize> {
        Some(self.editor.items().get(selection.item)?.index_in_scene(selection.copy))
    }

    pub fn selection_at(&self, entry: usize) -> Option<Selection> {
        let mut items = self.editor.items().iter().enumerate();
        items.find_map(|(item, listed)| Some(Selection { item, copy: listed.copy_at(entry)? }))
    }

    pub fn self_and_ancestors(&self, item: usize) -> impl Iterator<Item = usize> {
        successors(Some(item), |&item| self.editor.items().get(item)?.parent)
    }

    /// The items of the top-level entity that an item is in.
    pub fn tree_of(&self, item: usize) -> Range<usize> {
        let items = self.editor.items();
        let root = self.self_and_ancestors(item).last().unwrap_or(item);
        let end = (root + 1..items.len()).find(|&next| items[next].parent.is_none());
        root..end.unwrap_or(items.len())
    }

    /// The entity with the model that the camera follows: the one in the selection's tree, else the
    /// player's, else the first that has a skin.
    pub fn focus(&self) -> Option<Selection> {
        let items = self.editor.items();
        let model_near = |near: Selection| {
            let mut tree = self.tree_of(near.item);
            let item =
                tree.find(|&item| items[item].model.is_some() && items[item].node.is_none())?;
            Some(Selection { item, ..near })
        };
        let player = || {
            let entity = *ranked::<Mover>(&self.playback.scene).get(self.driven_mover()?)?;
            let is_it = |&item: &usize| {
                self.drawables.entity(items[item].index_in_scene(0)) == Some(entity)
            };
            model_near(Selection { item: (0..items.len()).find(is_it)?, copy: 0 })
        };
        let first = || {
            let models =
                (0..items.len()).filter_map(|item| Some((items[item].model.as_ref()?, item)));
            let (_, item) = models.min_by_key(|(model, _)| model.skins().is_empty())?;
            Some(Selection { item, copy: 0 })
        };
        self.selection.and_then(model_near).or_else(player).or_else(first)
    }

    /// The entries of the bones of the model in focus.
    pub fn focused_bones(&self) -> Range<usize> {
        let bones = self.focus().and_then(|focus| {
            let first = self.entry(focus)? + 1;
            Some(
                first
                    ..first
                        + self.editor.items()[focus.item].model.as_ref()?.skeleton().nodes().len(),
            )
        });
        bones.unwrap_or_default()
    }

    pub(super) fn entries_with_gizmos(&self) -> Vec<usize> {
        let is_crowd = self.drawables.models().count() > MAX_WITH_GIZMOS;
        let entry = self.focus().filter(|_| is_crowd).and_then(|focus| self.entry(focus));
        Vec::from_iter(entry.filter(|&entry| self.drawables.entity(entry).is_some()))
    }

    /// The middle of the character in focus. Its origin would not do: a fallen ragdoll, or a clip
    /// that travels, leaves that behind.
    fn focus_in(&self, frame: &Frame) -> Option<Vec3> {
        let bones = Vec::from_iter(self.focused_bones().filter_map(|bone| frame.position(bone)));
        (!bones.is_empty()).then(|| bones.iter().sum::<Vec3>() / bones.len() as f32)
    }

    /// Lets the camera follow for so long. Returns whether it has yet to catch up.
    pub(super) fn follow(&mut self, seconds: f32) -> bool {
        let slack = FOLLOW_SLACK * self.drawables.character_size();
        self.camera.follow(self.focus_in(&self.shown.frame), slack, seconds)
    }

    /// How far the camera must move to keep the character of another frame in view.
    pub fn camera_shift_for(&self, other: &Frame) -> Vec3 {
        let middles = self.focus_in(other).zip(self.focus_in(&self.shown.frame));
        let gap = middles.map_or(Vec3::ZERO, |(there, here)| there - here);
        gap - gap.clamp_length_max(COMPARE_SLACK * self.drawables.character_size())
    }

    /// Frames the selection, or else everything.
    pub fn frame_selection(&mut self) {
        self.frame(self.selection.and_then(|selection| self.entry(selection)));
    }

    /// Frames the characters, and follows if one stands out.
    pub(super) fn frame_all(&mut self) {
        self.frame(None);
        self.camera.is_following = self.drawables.models().count() <= MAX_WITH_GIZMOS;
    }

    fn frame(&mut self, entry: Option<usize>) {
        let poses = &self.shown.frame.poses;
        let entry = entry.filter(|&entry| self.drawables.entity(entry).is_some());
        let bounds = self.drawables.bounds(poses, entry);
        let radius = bounds.radius().max(0.15 * self.drawables.character_size());
        self.camera.frame(bounds.center(), 1.15 * radius);
    }

    /// Drops a selection whose item is gone.
    pub(super) fn keep_selection(&mut self) {
        self.selection = self.selection.filter(|it| it.item < self.editor.items().len());
    }
}
