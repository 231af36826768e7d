//! What can be dragged in the view: entities, target positions and poles.
//!
//! Fields are known by the names that all constraints give them: `target_position` beside an empty
//! `target`, and `pole_direction` beside an empty `pole_target`.

use glam::{Affine3A, Mat3A, Quat, Vec3};
use ik_core::{Gizmo, Transform, Value};
use ik_scene::WorldPose;
use ik_scene::edit::Edit;

use super::{Selection, Session};
use crate::record::{rounded, set, text, vector};

/// A pole's handle is this far from its joint, as a fraction of a character's size.
const POLE_REACH: f32 = 0.22;
/// With more markers than this, only the selected copy's have handles.
const MAX_MARKERS: usize = 64;

#[derive(Clone, Debug)]
pub struct Handle {
    pub owner: Selection,
    pub label: String,
    pub gizmo: Gizmo,
    pub position: Vec3,
    /// The joint that a pole bends.
    pub anchor: Option<Vec3>,
    kind: HandleKind,
}

#[derive(Clone, Debug)]
enum HandleKind {
    Entity,
    Point(Field),
    /// With the rotation of the space that its direction is in.
    Pole(Field, Quat),
}

#[derive(Clone, Debug)]
struct Field {
    component: &'static str,
    path: String,
}

/// A handle under the pointer.
pub struct Drag {
    pub handle: Handle,
    /// The axis that it is kept on, if any.
    pub axis: Option<Vec3>,
    start: Vec3,
    /// The normal of the plane that the pointer moves in.
    normal: Vec3,
    /// From where the pointer took hold to the handle.
    grab: Vec3,
    /// From world space to the space of the entity's parent.
    to_parent: Mat3A,
    /// The entity's movement so far, in that space.
    moved: Vec3,
}

impl Session {
    /// Every marker, the selected entity, the target positions of the character in focus, and the
    /// poles of the selection.
    pub fn handles(&self) -> Vec<Handle> {
        let items = self.editor.items();
        let near = self.selection.or(self.focus());
        let markers = self.drawables.markers();
        let markers = markers.iter().filter_map(|&entry| self.selection_at(entry)).filter(|it| {
            markers.len() <= MAX_MARKERS
                || it.copy == near.map_or(0, |near| near.copy)
                || items[it.item].copies == 1
        });
        let mut owners = Vec::from_iter(markers.chain(self.targeted_entities()));
        owners.extend(self.selection.filter(|it| items[it.item].node.is_none()));
        owners.sort_by_key(|it| (it.item, it.copy));
        owners.dedup();
        let mut handles = Vec::from_iter(owners.into_iter().filter_map(|owner| {
            let (label, position) = (items[owner.item].name.to_string(), self.position_of(owner)?);
            Some(Handle {
                owner,
                label,
                gizmo: Gizmo::Target,
                position,
                anchor: None,
                kind: HandleKind::Entity,
            })
        }));
        self.visit_records(|owner, field, record| {
            handles.extend(self.point_handle(owner, field, record));
            handles.extend(self.pole_handle(owner, field, record));
        });
        handles
    }

    /// The entities that the character in focus aims at, even if they have shapes of their own.
    fn targeted_entities(&self) -> Vec<Selection> {
        let mut targets = Vec::new();
        self.visit_records(|owner, _, record| {
            let names = ["target", "pole_target"].into_iter().filter_map(|key| text(record, key));
            let found = names.filter_map(|name| self.find(name));
            let items = self.editor.items();
            let entities = found.filter(|it| items[it.item].model.is_none());
            targets.extend(
                entities
                    .map(|it| Selection { copy: owner.copy.min(items[it.item].copies - 1), ..it }),
            );
        });
        targets
    }

    /// Calls `visit` with each struct in the components of the selection's tree and the focus's.
    fn visit_records(&self, mut visit: impl FnMut(Selection, &Field, &Value)) {
        let mut trees = Vec::from_iter(
            self.selection
                .into_iter()
                .chain(self.focus())
                .map(|it| (self.tree_of(it.item), it.copy)),
        );
        trees.dedup();
        let owners = trees
            .into_iter()
            .flat_map(|(tree, copy)| tree.map(move |item| Selection { item, copy }));
        for owner in owners.filter(|it| self.editor.items()[it.item].has_components()) {
            for view in self.editor.components(owner.item) {
                let mut pending = vec![(String::new(), &view.value)];
                while let Some((path, value)) = pending.pop() {
                    let has_parts =
                        |value: &Value| matches!(value, Value::Record(_) | Value::List(_));
                    match value {
                        Value::Record(fields) => {
                            let nested = fields.iter().filter(|(_, it)| has_parts(it));
                            pending.extend(nested.map(|(name, it)| (format!("{path}{name}."), it)));
                            visit(owner, &Field { component: view.name, path }, value);
                        }
                        Value::List(items) => {
                            pending.extend(
                                items
                                    .iter()
                                    .enumerate()
                                    .map(|(at, it)| (format!("{path}{at}."), it)),
                            );
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    fn point_handle(&self, owner: Selection, within: &Field, record: &Value) -> Option<Handle> {
        let position =
            vector(record, "target_position").filter(|_| text(record, "target").is_none())?;
        let is_shown = position != Vec3::ZERO || self.selection == Some(owner);
        let label = format!("{} target", within.component);
        let kind = HandleKind::Point(within.with("target_position"));
        is_shown.then_some(Handle {
            owner,
            label,
            gizmo: Gizmo::Target,
            position,
            anchor: None,
            kind,
        })
    }

    fn pole_handle(&self, owner: Selection, within: &Field, record: &Value) -> Option<Handle> {
        let is_shown = self.selection == Some(owner) && text(record, "pole_target").is_none();
        let direction = vector(record, "pole_direction").filter(|_| is_shown)?;
        let items = self.editor.items();
        let root = self.tree_of(owner.item).start;
        let named = |keys: &[&str]| {
            self.find_under(Some(root), keys.iter().find_map(|key| text(record, key))?)
        };
        let end = named(&["bone", "foot"]).unwrap_or(owner.item);
        let upper = named(&["upper", "root"])
            .or_else(|| items[named(&["mid"]).or(items[end].parent)?].parent)?;
        let chain = Vec::from_iter(
            self.self_and_ancestors(end).take_while(|&it| Some(it) != items[upper].parent),
        );
        let mid = named(&["mid"]).or(chain.get(chain.len() / 2).copied())?;
        let pose =
            |item: usize| self.shown.frame.poses.get(self.entry(Selection { item, ..owner })?);
        let space = items[upper]
            .parent
            .and_then(pose)
            .map_or(Quat::IDENTITY, |&it| WorldPose::from(it).rotation);

        let [Some(from), Some(anchor), Some(to)] =
            [upper, mid, end].map(|item| self.position_of(Selection { item, ..owner }))
        else {
            return None;
        };
        // With no pole, the handle starts where the limb bends now.
        let bend = (anchor - from).reject_from(to - from).normalize_or(Vec3::Z);
        let reach = POLE_REACH * self.drawables.character_size();
        Some(Handle {
            owner,
            label: format!("{} pole", within.component),
            gizmo: Gizmo::Pole,
            position: anchor + (space * direction).normalize_or(bend) * reach,
            anchor: Some(anchor),
            kind: HandleKind::Pole(within.with("pole_direction"), space),
        })
    }

    fn position_of(&self, selection: Selection) -> Option<Vec3> {
        self.shown.frame.position(self.entry(selection)?)
    }

    /// Takes hold of a handle with a ray. It moves along `axis`, or else across the ray.
    pub fn start_drag(
        &mut self,
        handle: Handle,
        axis: Option<Vec3>,
        origin: Vec3,
        direction: Vec3,
    ) -> Drag {
        self.select(Some(handle.owner));
        let normal = axis.map_or(direction, |axis| direction.reject_from(axis));
        let to_parent = self.parent_transform(handle.owner).unwrap_or_default().matrix3.inverse();
        let start = handle.position;
        let mut drag =
            Drag { handle, axis, start, normal, grab: Vec3::ZERO, to_parent, moved: Vec3::ZERO };
        drag.grab = drag.under(origin, direction).map_or(Vec3::ZERO, |point| start - point);
        drag
    }

    /// The world transform that an entity's local one is relative to.
    fn parent_transform(&self, entity: Selection) -> Option<Affine3A> {
        self.editor.items()[entity.item].parent?;
        let scene = &self.playback.scene;
        let listed = scene.entities().nth(self.entry(entity)?)?;
        Some(
            listed.world
                * scene.world().get::<&Transform>(listed.entity).ok()?.to_affine().inverse(),
        )
    }

    /// Moves a handle to a ray, as part of the present undo step.
    pub fn drag_to(&mut self, drag: &mut Drag, origin: Vec3, direction: Vec3) {
        let Some(point) = drag.under(origin, direction) else { return };
        let offset = point + drag.grab - drag.start;
        let offset = drag.axis.map_or(offset, |axis| offset.project_onto(axis));
        let position = drag.start + offset;
        if position.distance(drag.handle.position) < 1e-5 {
            return;
        }
        drag.handle.position = position;
        let to_millimetres = |position: Vec3| position.map(|it| rounded(it, 3));
        let edit = match &drag.handle.kind {
            HandleKind::Entity => {
                let moved = to_millimetres(drag.to_parent * offset);
                Edit::Move(moved - std::mem::replace(&mut drag.moved, moved))
            }
            HandleKind::Point(field) => set(field.component, &field.path, to_millimetres(position)),
            HandleKind::Pole(field, space) => {
                let outward = position - drag.handle.anchor.unwrap_or_default();
                let direction = (space.inverse() * outward).normalize_or_zero();
                set(field.component, &field.path, direction.map(|it| rounded(it, 2)))
            }
        };
        self.edit(drag.handle.owner.item, edit);
    }
}

impl Drag {
    /// Where a ray meets the plane of the drag.
    fn under(&self, origin: Vec3, direction: Vec3) -> Option<Vec3> {
        let distance = (self.start - origin).dot(self.normal) / direction.dot(self.normal);
        (distance.is_finite() && distance > 0.0).then_some(origin + direction * distance)
    }
}

impl Field {
    fn with(&self, name: &str) -> Self {
        Self { component: self.component, path: [&self.path, name].concat() }
    }
}
