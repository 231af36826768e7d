//! Reads the per-frame inputs that batches do not read themselves.

use hecs::{Entity, World};
use ik_core::{AnimationPlayer, CharacterSettings, MoverStatus, Wind};

use super::UpdateContext;
use crate::bind::{AppliedSettings, Bindings, Role};
use crate::components::SolvedTransform;
use crate::hierarchy::Id;

impl UpdateContext<'_> {
    pub(super) fn gather(&mut self, world: &mut World) {
        if self.params.switches.is_enabled && !self.params.switches.was_enabled {
            let players = world.query_mut::<&mut AnimationPlayer>();
            players.into_iter().for_each(AnimationPlayer::finish_fade);
        }
        let Bindings { presence, applied_settings, moved_by_movers, was_windy, .. } =
            &*self.bindings;
        let has_settings = presence.may_have::<CharacterSettings>() || !applied_settings.is_empty();
        let has_movers = presence.may_have::<MoverStatus>() || !moved_by_movers.is_empty();
        let has_wind = presence.may_have::<Wind>() || *was_windy;
        if has_settings {
            self.gather_character_settings(world);
        }
        if has_movers {
            self.gather_grounded(world);
        }
        if has_wind {
            self.gather_wind(world);
        }
        if self.bindings.presence.may_have::<SolvedTransform>() {
            self.request_solved_locals(world);
        }
    }

    fn gather_character_settings(&mut self, world: &mut World) {
        let mut applied = std::mem::take(&mut self.bindings.applied_settings);
        for AppliedSettings { slot, .. } in applied.drain(..) {
            if let Some(bound) = &mut self.bindings.slots[slot as usize] {
                *bound.character.character_settings_mut() = CharacterSettings::default();
            }
        }
        for (entity, settings) in world.query_mut::<(Entity, &CharacterSettings)>() {
            for (slot, rank) in self.bindings.governed_by(Id::of(entity)) {
                applied.push(AppliedSettings { slot, rank, settings: settings.clone() });
            }
        }
        applied.sort_unstable_by_key(|entry| (entry.slot, entry.rank));
        // In reverse, so that the lowest rank is written last.
        for AppliedSettings { slot, settings, .. } in applied.iter().rev() {
            self.bindings.character(*slot).character_settings_mut().clone_from(settings);
        }
        self.bindings.applied_settings = applied;
    }

    /// Tells each character at or under a mover whether that stands on something.
    fn gather_grounded(&mut self, world: &mut World) {
        let mut moved = std::mem::take(&mut self.bindings.moved_by_movers);
        for (slot, ..) in moved.drain(..) {
            if let Some(bound) = &mut self.bindings.slots[slot as usize] {
                bound.character.set_grounded(None);
            }
        }
        for (entity, status) in world.query_mut::<(Entity, &MoverStatus)>() {
            let governed = self.bindings.governed_by(Id::of(entity));
            moved.extend(governed.map(|(slot, rank)| (slot, rank, status.grounded)));
        }
        // In reverse, so that the lowest rank is written last.
        moved.sort_unstable();
        for &(slot, _, grounded) in moved.iter().rev() {
            self.bindings.character(slot).set_grounded(Some(grounded));
        }
        self.bindings.moved_by_movers = moved;
    }

    /// Gives each character the wind in or above it, or else the one that belongs to no character.
    fn gather_wind(&mut self, world: &mut World) {
        let bindings = &mut *self.bindings;
        let winds = world.query_mut::<(Entity, &Wind)>().into_iter();
        let is_windy = winds.len() > 0;
        if !std::mem::replace(&mut bindings.was_windy, is_windy) && !is_windy {
            return;
        }
        let mut local = std::mem::take(&mut bindings.local_winds);
        let mut everywhere: Option<(u32, &Wind)> = None;
        for (entity, wind) in winds {
            let before = local.len();
            let governed = bindings.governed_by(Id::of(entity));
            local.extend(governed.map(|(slot, rank)| (slot, rank, wind.clone())));
            if local.len() == before && everywhere.is_none_or(|(first, _)| entity.id() < first) {
                everywhere = Some((entity.id(), wind));
            }
        }
        for bound in bindings.slots.iter_mut().flatten() {
            bound.character.set_wind(everywhere.map(|(_, wind)| wind.clone()));
        }
        // In reverse, so that the lowest rank is written last.
        local.sort_unstable_by_key(|&(slot, rank, _)| (slot, rank));
        for (slot, _, wind) in local.drain(..).rev() {
            bindings.character(slot).set_wind(Some(wind));
        }
        bindings.local_winds = local;
    }

    fn request_solved_locals(&mut self, world: &mut World) {
        for entity in world.query_mut::<Entity>().with::<&SolvedTransform>() {
            if let Role::Joint { slot, .. } = self.bindings.roles[entity.id() as usize] {
                self.bindings.character(slot).keep_solved_local();
            }
        }
    }
}
