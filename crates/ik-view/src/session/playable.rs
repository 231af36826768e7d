//! Turns a character that only moves by itself into one that a player drives.

use glam::Vec3;
use ik_core::{ClipRef, Model, Value};
use ik_scene::WorldPose;
use ik_scene::edit::Edit;
use ik_tools::starter::plainest_clip;

use super::Session;

/// What would move a character's root against its `Mover`.
const RIVALS: [&str; 2] = ["Motion", "Keyframes"];
/// A capsule's radius and the highest step, as fractions of its height.
const RADIUS: f32 = 0.17;
const STEP_HEIGHT: f32 = 0.2;

impl Session {
    /// Gives the character in focus a `Mover`, and a `Locomotion` if it has a walk, in one undo step.
    /// Limbs that reach for other entities let go.
    pub fn make_playable(&mut self) {
        let Some(focus) = self.focus() else { return };
        let tree = self.tree_of(focus.item);
        let root = tree.start;
        let Some(entry) = self.entry(super::Selection { item: root, ..focus }) else { return };
        let Some(start) = self.playback.at(0.0) else { return };
        let height = self.drawables.bounds(&start.frame.poses, Some(entry)).size().y.max(0.1);
        let forward = WorldPose::from(start.frame.poses[entry]).rotation.inverse() * Vec3::Z;
        let set =
            |component, path: &str, value: Value| Edit::Set { component, path: path.into(), value };
        let short = |number: f32| (number * 100.0).round() / 100.0 + 0.0;

        let mut edits = Vec::from_iter(RIVALS.map(|name| (root, Edit::Remove(name))));
        let mover = [
            Edit::Add("Mover"),
            set("Mover", "smoothing", 0.1.into()),
            set("Mover", "height", short(height).into()),
            set("Mover", "radius", short(RADIUS * height).into()),
            set("Mover", "step_height", short(STEP_HEIGHT * height).into()),
            set("Mover", "forward", forward.map(short).into()),
        ];
        edits.extend(mover.map(|edit| (root, edit)));
        if let Some(fields) = self.editor.items()[focus.item].model.as_deref().and_then(locomotion)
        {
            let changes = [
                Edit::Remove("Timeline"),
                Edit::Remove("AnimationPlayer"),
                Edit::Add("Locomotion"),
            ];
            let fields = fields.into_iter().map(|(path, value)| set("Locomotion", path, value));
            edits.extend(changes.into_iter().chain(fields).map(|edit| (focus.item, edit)));
        }
        edits.extend(
            tree.clone()
                .filter(|&item| self.reaches_outside(item))
                .map(|it| (it, set("TwoBoneIk", "weight", 0.0.into()))),
        );

        self.end_step();
        // Removing what is not there fails, and does no harm.
        edits.into_iter().for_each(|(item, edit)| _ = self.editor.apply(item, edit));
        self.editor.end_step();
        self.restart();
        self.select(Some(focus));
    }

    /// Whether an item has a limb whose target does not move with its character.
    fn reaches_outside(&self, item: usize) -> bool {
        let mut limbs =
            self.editor.components(item).into_iter().filter(|it| it.name == "TwoBoneIk");
        limbs.any(|limb| {
            let Value::Record(fields) = limb.value else { return false };
            let target = fields.iter().find_map(|field| match field {
                (key, Value::Text(name)) if key == "target" => {
                    self.find(name).filter(|_| !name.is_empty())
                }
                _ => None,
            });
            target.is_none_or(|target| !self.tree_of(item).contains(&target.item))
        })
    }
}

/// The fields of a `Locomotion` with the model's plainest clips. `None` if it has no walk.
fn locomotion(model: &Model) -> Option<Vec<(&'static str, Value)>> {
    let name = |clip: usize| Value::from(model.clip_ref(clip).to_string().as_str());

    let walk = plainest_clip(model, "walk")?;
    let run = plainest_clip(model, "run").or_else(|| plainest_clip(model, "jog"));
    let gaits = [plainest_clip(model, "idle"), Some(walk), run];
    let mut fields = vec![("clips", Value::List(gaits.into_iter().flatten().map(name).collect()))];
    let in_air = ["jump", "fall", "land"].into_iter();
    fields.extend(in_air.filter_map(|it| Some((it, name(model.find_clip(&ClipRef::from(it))?)))));
    Some(fields)
}
