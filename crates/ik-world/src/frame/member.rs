//! One character in a batch: reads its inputs from components, and writes its outputs to them.

use ik_core::glam::{Affine3, Affine3A, Vec3A, Vec4};
use ik_core::integration::CharacterExt;
use ik_core::{AnimationPlayer, Lod, Placement, Status, Task};

use super::FrameParams;
use super::component_refs::{ComponentRefs, ModelRefs};
use crate::bind::{CharacterBinding, MissingNames, ModelBinding};
use crate::components::Host;
use crate::diagnostics::Problem;
use crate::hierarchy::{Hierarchy, Id};

/// A character together with the references to its components.
pub(super) struct BatchMember<'a, 'w, H: Host> {
    pub bound: &'a mut CharacterBinding,
    pub joints: &'a mut [ComponentRefs<'w, H>],
    pub models: &'a mut [ModelRefs<'w>],
    pub lod: Option<&'w Lod>,
}

/// The world placements of this wave's targets and root parents, by their input index.
#[derive(Debug, Default)]
pub(super) struct ExternalPlacements {
    pub targets: Vec<Placement>,
    pub root_parents: Vec<Placement>,
}

impl ExternalPlacements {
    /// The placement of the parent of a character's root: the identity if it is top-level.
    pub fn root_parent_of(&self, bound: &CharacterBinding) -> Placement {
        bound.root_parent.map_or_else(Placement::default, |input| self.root_parents[input as usize])
    }
}

impl<H: Host> BatchMember<'_, '_, H> {
    /// Advances its players, and decides whether it is solved in this frame.
    pub fn begin(&mut self, params: FrameParams, tree: &Hierarchy) {
        let CharacterBinding { character, models, frame_diagnostics, is_due, .. } =
            &mut *self.bound;
        frame_diagnostics.clear();
        match self.lod {
            Some(lod) => {
                character.lod_mut().clone_from(lod);
                character.reserve_for_skipping();
            }
            None => *character.lod_mut() = Lod::default(),
        }
        for (binding, refs) in models.iter_mut().zip(&mut *self.models) {
            if let (Some(player), Some(animation)) = (&mut refs.player, binding.animation)
                && params.switches.is_enabled
            {
                let id = Id::of(binding.entity);
                let locate = |problem| tree.diagnostic(id, problem);
                non_finite_problems(player)
                    .for_each(|problem| frame_diagnostics.push(locate(problem)));
                let found_all_names = character.play(animation, player, params.dt);
                if found_all_names {
                    binding.missing_names = None;
                } else if !binding
                    .missing_names
                    .as_ref()
                    .is_some_and(|missing| missing.is_valid_for(player))
                    && let Some(model) = &binding.model
                {
                    binding.missing_names =
                        Some(Box::new(MissingNames::new(player, model, locate)));
                }
            }
            if binding.is_packed && refs.solved.is_some() {
                character.keep_solved_local();
            }
            let has_new_output = refs.resize_outputs(binding);
            if has_new_output {
                character.invalidate_outputs();
            }
        }
        let uses_lod = params.switches.is_enabled && params.switches.runs_constraints;
        *is_due = !uses_lod || character.schedule(params.frame_number, params.dt);
    }

    /// Reads its authored pose.
    pub fn read_pose(&mut self) {
        let CharacterBinding { character, models, .. } = &mut *self.bound;
        character.set_authored_from(0, self.joints.iter().map(ComponentRefs::local));
        if self
            .models
            .iter()
            .all(|refs| refs.packed.is_none_or(|packed| packed.written_pose().is_empty()))
        {
            return;
        }
        let posed = models.iter().zip(&*self.models).filter_map(|(binding, refs)| {
            Some((binding.first_node?, refs.packed?.written_pose()))
                .filter(|(_, pose)| !pose.is_empty())
        });
        // In joint order, since each call resets the later joints to rest.
        let next = |after| {
            posed.clone().filter(|&(first, _)| Some(first) > after).min_by_key(|&(first, _)| first)
        };
        for (first, pose) in std::iter::successors(next(None), |&(first, _)| next(Some(first))) {
            character.set_authored_from(first as usize, pose.iter().copied());
        }
    }

    pub fn read_placements(&mut self, placements: &ExternalPlacements) {
        if self.bound.root_parent.is_some() {
            self.bound.character.set_placement(placements.root_parent_of(self.bound));
        }
        let CharacterBinding { character, targets, .. } = &mut *self.bound;
        for (placement, &target) in character.outside_places_mut().iter_mut().zip(&*targets) {
            *placement = placements.targets[target as usize];
        }
    }

    /// Whether a frame that it skips has a pose to write: not if nobody reads it, nor if it sleeps on
    /// the spot.
    pub fn has_pose_to_show(&self, params: FrameParams, placements: &ExternalPlacements) -> bool {
        let character = &self.bound.character;
        let is_still = || {
            let is_written =
                |refs: &ModelRefs| refs.packed.is_some_and(|it| !it.written_pose().is_empty());
            character.is_still_at(&placements.root_parent_of(self.bound))
                && self
                    .joints
                    .iter()
                    .zip(0..)
                    .all(|(refs, joint)| refs.local() == *character.authored(joint))
                && !self.models.iter().any(is_written)
        };
        (params.switches.writes_outputs || character.keeps_joints()) && !is_still()
    }

    /// The model whose `BoneMatrices` the solver can write directly: the only packed one, if it has
    /// them.
    #[inline]
    fn direct_output(&self) -> Option<usize> {
        self.bound
            .only_packed
            .map(|index| index as usize)
            .filter(|&index| self.models[index].bones.is_some())
    }

    /// Builds the solver's task. `scratch` has room for every joint, and receives the world
    /// transforms that `write` needs.
    #[inline]
    pub fn task<'t>(&'t mut self, scratch: &'t mut [Affine3]) -> Task<'t> {
        let mut wants_entities = false;
        let mut wants_packed = false;
        for (binding, refs) in self.bound.models.iter().zip(&*self.models) {
            let wants = if binding.is_packed { &mut wants_packed } else { &mut wants_entities };
            *wants |= refs.skins.is_some() || refs.bones.is_some();
        }
        let (entities, packed) = scratch.split_at_mut(self.joints.len());
        let last_wanted = self.joints.iter().rposition(ComponentRefs::wants_world);
        let entities = match wants_entities {
            true => entities,
            false => &mut entities[..last_wanted.map_or(0, |last| last + 1)],
        };
        let packed = if wants_packed { packed } else { &mut [] };
        let direct = self.direct_output().and_then(|index| self.models[index].bones.as_mut());
        Task::new(&mut self.bound.character, entities, direct.map_or(packed, |bones| &mut bones.0))
    }

    pub fn write(&mut self, scratch: &[Affine3]) {
        for (refs, matrix) in self.joints.iter_mut().zip(scratch) {
            refs.set_world(|| to_affine3a(matrix));
        }
        let direct = self.direct_output();
        let CharacterBinding { character, models, .. } = &*self.bound;
        for (index, (binding, refs)) in models.iter().zip(&mut *self.models).enumerate() {
            let (Some(nodes), Some(model)) = (binding.nodes(), &binding.model) else { continue };
            if let Some(solved) = refs.solved.as_mut().filter(|_| binding.is_packed) {
                solved.0.copy_from_slice(&character.solved_local()[nodes.clone()]);
            }
            let mut matrices = &scratch[nodes];
            if let Some(bones) = refs.bones.as_mut().filter(|_| binding.is_packed) {
                if direct != Some(index) {
                    bones.0.copy_from_slice(matrices);
                }
                matrices = &bones.0;
            }
            if let Some(skins) = &mut refs.skins {
                skins.write(model, |node| Ok(to_affine3a(&matrices[node])));
            }
        }
    }

    pub fn report_bad_input(&mut self, tree: &Hierarchy) {
        if !self.bound.character.had_bad_input() {
            return;
        }
        let mut frame_diagnostics = std::mem::take(&mut self.bound.frame_diagnostics);
        let running = self.bound.running();
        let failed = running.filter(|&(_, id)| self.bound.character.status(id) == Status::BadInput);
        frame_diagnostics.extend(failed.map(|(binding, id)| {
            let problem = self.bound.character.error(id).map_or(Problem::BadInput, Problem::Custom);
            tree.diagnostic(binding.on, problem).in_constraint(binding.kind, None)
        }));
        self.bound.frame_diagnostics = frame_diagnostics;
    }
}

impl ModelRefs<'_> {
    /// Resizes the outputs for the model, and returns whether any was new.
    #[inline]
    fn resize_outputs(&mut self, binding: &ModelBinding) -> bool {
        let Some((nodes, model)) = binding.nodes().zip(binding.model.as_ref()) else {
            return false;
        };
        let mut is_new =
            self.skins.as_ref().is_some_and(|skins| skins.0.len() != model.skins().len());
        if binding.is_packed {
            is_new |= self
                .bones
                .as_mut()
                .is_some_and(|bones| resize_if_needed(&mut bones.0, nodes.len()));
            is_new |= self
                .solved
                .as_mut()
                .is_some_and(|solved| resize_if_needed(&mut solved.0, nodes.len()));
        }
        is_new
    }
}

/// Converts four floats at a time where it can. glam's conversion moves them one by one.
#[inline(always)]
fn to_affine3a(matrix: &Affine3) -> Affine3A {
    let axes: &[f32; 9] = matrix.matrix3.as_ref();
    let load_axis = |first: usize| Vec3A::from_vec4(Vec4::from_slice(&axes[first..]));
    let [x, y, z] = matrix.translation.to_array();
    // `Vec3A` ignores the fourth float, so the `x` and the last `z` below are only padding.
    let z_axis = Vec3A::from_vec4(Vec4::new(axes[6], axes[7], axes[8], x));
    Affine3A::from_cols(load_axis(0), load_axis(3), z_axis, Vec3A::from_vec4(Vec4::new(x, y, z, z)))
}

fn resize_if_needed<T: Clone + Default>(list: &mut Vec<T>, len: usize) -> bool {
    let is_new = list.len() != len;
    if is_new {
        *list = vec![T::default(); len];
    }
    is_new
}

fn non_finite_problems(player: &AnimationPlayer) -> impl Iterator<Item = Problem> {
    // A sum is not finite if any of its terms is not.
    let of_player = (!(player.speed + player.time).is_finite()).then_some(Problem::BadPlayback);
    let of_layers = player.layers.iter().enumerate().filter_map(|(index, layer)| {
        (!(layer.weight + layer.speed + layer.time).is_finite()).then_some(Problem::BadLayer(index))
    });
    of_player.into_iter().chain(of_layers)
}
