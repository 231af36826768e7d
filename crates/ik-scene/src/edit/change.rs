//! Shows an edit in a scene that is already running.

use glam::Vec3;
use hecs::World;
use ik_core::Transform;

use super::Item;
use crate::format::Component;
use crate::load::{KeyedPath, Owner};
use crate::play::Scene;

/// What an [`Edit`](super::Edit) means for a scene that was loaded before it.
#[derive(Debug, Default)]
pub struct Change {
    /// Sorted indices into [`Scene::entities`].
    indices: Vec<usize>,
    /// `None` if only a new load can show it.
    effect: Option<Effect>,
}

/// Pairs are the values before and after.
#[derive(Debug)]
pub(super) enum Effect {
    Settings(Box<[Component; 2]>),
    Transform([Transform; 2]),
    ShiftKeys(Vec3),
}

impl Change {
    pub(super) fn new<'a>(
        items: impl IntoIterator<Item = &'a Item>,
        effect: Option<Effect>,
    ) -> Self {
        let copies = |item: &'a Item| (0..item.copies).map(|copy| item.index_in_scene(copy));
        let mut indices = Vec::from_iter(items.into_iter().flat_map(copies));
        indices.sort_unstable();
        Self { indices, effect }
    }

    /// Makes the same change in a running scene, in every copy of a crowd. A scene at frame 0 is
    /// solved again. False if it must be [loaded](super::Editor::load) again instead.
    pub fn apply_to(&self, scene: &mut Scene) -> bool {
        let Some(effect) = &self.effect else { return false };
        let entities = scene.entities().enumerate();
        let changed = entities.filter(|(index, _)| self.indices.binary_search(index).is_ok());
        let owners =
            Vec::from_iter(changed.map(|(_, it)| Owner { entity: it.entity, node: it.node }));
        let is_shown = owners.into_iter().all(|it| effect.apply(it, scene.world_mut()).is_some());
        if is_shown && scene.frame() == 0 {
            scene.solve_again();
        }
        is_shown
    }
}

impl Effect {
    fn apply(&self, owner: Owner, world: &mut World) -> Option<()> {
        match self {
            Self::Settings(pair) => {
                let [old, new] = &**pair;
                let mut live = owner.component(world, old.name())?;
                live.take_edits(old, new);
                owner.insert(live, world);
            }
            Self::Transform([old, new]) => {
                let live = world.query_one_mut::<&mut Transform>(owner.entity).ok()?;
                live.translation += new.translation - old.translation;
                if old.rotation != new.rotation {
                    live.rotation = new.rotation;
                }
            }
            Self::ShiftKeys(by) => {
                let path = world.query_one_mut::<&mut KeyedPath>(owner.entity).ok()?;
                *path = path.shifted(*by);
            }
        }
        Some(())
    }
}
