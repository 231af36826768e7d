//! Turns a character that only moves by itself into one that a player drives.

use glam::Vec3;
use ik_core::{ClipRef, Model, Value};
use ik_scene::edit::Edit;
use ik_scene::{Scene, WorldPose};
use ik_tools::starter::plainest_clip;

use super::{Selection, Session};
use crate::record::{field, rounded, set, text};

/// A capsule's radius and the highest step, as fractions of the character's height.
const RADIUS: f32 = 0.17;
const STEP_HEIGHT: f32 = 0.2;
/// Hills that are narrower than this many of the character's heights leave no room to run.
const MIN_FIELD: f32 = 12.0;
/// The side of the hills that replace them, and the distance from a top to a valley, in that unit.
const FIELD: f32 = 32.0;
const HILL: f32 = 2.5;
/// A mover has found the ground after this many frames.
const SETTLING_FRAMES: usize = 30;

impl Session {
    /// Gives the character in focus a `Mover`, and a `Locomotion` if it has a walk, in one undo step.
    /// It lets go of targets that it would leave behind, and a strip of hills becomes a field.
    pub fn make_playable(&mut self) {
        let Some((focus, start)) = self.focus().zip(self.playback.at(0.0)) else { return };
        let tree = self.tree_of(focus.item);
        let root = tree.start;
        let Some(entry) = self.entry(Selection { item: root, ..focus }) else { return };
        let height = self.drawables.bounds(&start.frame.poses, Some(entry)).size().y.max(0.1);
        let pose = WorldPose::from(start.frame.poses[entry]);

        let mut edits = vec![(root, mover(height, pose.rotation.inverse() * Vec3::Z))];
        let model = self.editor.items()[focus.item].model.as_deref();
        edits.extend(model.and_then(locomotion).map(|edits| (focus.item, edits)));
        edits.extend(tree.map(|item| (item, self.let_go(item))));
        edits.extend((0..self.editor.items().len()).map(|item| (item, self.widen(item, height))));

        self.end_step();
        for (item, edits) in edits {
            // Removing what is not there fails, and does no harm.
            edits.into_iter().for_each(|edit| _ = self.editor.apply(item, edit));
        }
        if let Some(rise) = self.rise_to_ground(entry) {
            _ = self.editor.apply(root, Edit::Move(Vec3::Y * rounded(rise, 2)));
        }
        self.editor.end_step();
        self.restart();
        self.select(Some(focus));
    }

    /// How far an entry of the edited scene rises before it comes to rest.
    fn rise_to_ground(&mut self, entry: usize) -> Option<f32> {
        let mut scene = self.editor.load().ok()?;
        let height = |scene: &Scene| Some(scene.entities().nth(entry)?.pose().position.y);
        let start = height(&scene)?;
        (0..SETTLING_FRAMES).for_each(|_| scene.step());
        Some(height(&scene)? - start)
    }

    /// Switches off a limb whose target is outside its character, and a look whose target there
    /// travels by itself.
    fn let_go(&self, item: usize) -> Vec<Edit> {
        let travels =
            |root: usize| self.editor.components(root).iter().any(|it| it.name == "Motion");
        let held = self.editor.components(item).into_iter().filter(|view| {
            let target = text(&view.value, "target").and_then(|name| self.find(name));
            let target_root = target.map(|target| self.tree_of(target.item).start);
            let is_outside = target_root != Some(self.tree_of(item).start);
            match view.name {
                "TwoBoneIk" => is_outside,
                "LookAt" => is_outside && target_root.is_some_and(travels),
                _ => false,
            }
        });
        held.map(|view| set(view.name, "weight", 0.0)).collect()
    }

    /// Resizes a terrain that is too narrow for a character of this height.
    fn widen(&self, item: usize, height: f32) -> Vec<Edit> {
        let is_narrow =
            |side: &Value| matches!(*side, Value::Number(it) if it < MIN_FIELD * height);
        let components = self.editor.components(item);
        let shapes = components.iter().filter_map(|view| field(&view.value, "shape"));
        let mut sizes = shapes
            .filter(|shape| text(shape, "kind") == Some("Terrain"))
            .filter_map(|terrain| field(terrain, "size"));
        if !sizes.any(|size| matches!(size, Value::List(sides) if sides.iter().any(is_narrow))) {
            return Vec::new();
        }
        vec![
            set("Collider", "shape.size", rounded(FIELD * height, 2)),
            set("Collider", "shape.hill_size", rounded(HILL * height, 2)),
        ]
    }
}

/// Puts a `Mover` in place of whatever else would move the root.
fn mover(height: f32, forward: Vec3) -> Vec<Edit> {
    vec![
        Edit::Remove("Motion"),
        Edit::Remove("Keyframes"),
        Edit::Add("Mover"),
        set("Mover", "smoothing", 0.1),
        set("Mover", "height", rounded(height, 2)),
        set("Mover", "radius", rounded(RADIUS * height, 2)),
        set("Mover", "step_height", rounded(STEP_HEIGHT * height, 2)),
        set("Mover", "forward", forward.map(|it| rounded(it, 2))),
    ]
}

/// Puts a `Locomotion` with the model's plainest clips in place of its player. `None` if it has no
/// walk.
fn locomotion(model: &Model) -> Option<Vec<Edit>> {
    let name = |clip: usize| Value::from(model.clip_ref(clip).to_string().as_str());
    let walk = plainest_clip(model, "walk")?;
    let run = plainest_clip(model, "run").or_else(|| plainest_clip(model, "jog"));
    let gaits = [plainest_clip(model, "idle"), Some(walk), run].into_iter().flatten();
    let mut edits = vec![
        Edit::Remove("Timeline"),
        Edit::Remove("AnimationPlayer"),
        Edit::Add("Locomotion"),
        set("Locomotion", "clips", Value::List(gaits.map(name).collect())),
    ];
    for field in ["jump", "fall", "land"] {
        let clip = model.find_clip(&ClipRef::from(field));
        edits.extend(clip.map(|clip| set("Locomotion", field, name(clip))));
    }
    Some(edits)
}
