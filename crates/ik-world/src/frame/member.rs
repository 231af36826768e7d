//! One character with what it has been lent: its inputs on the way in, and its outputs on the way out.

use ik_core::glam::{Affine3, Affine3A, Vec3A, Vec4};
use ik_core::integration::CharacterExt;
use ik_core::{AnimationPlayer, Lod, Placement, Status, Task};

use super::Terms;
use super::loan::{HolderLoan, Loan};
use crate::bind::{Bound, Holder, Unmatched};
use crate::components::Host;
use crate::diagnostics::Problem;
use crate::hierarchy::{Hierarchy, Id};

pub(super) struct Member<'a, 'w, H: Host> {
    pub bound: &'a mut Bound,
    pub joints: &'a mut [Loan<'w, H>],
    pub holders: &'a mut [HolderLoan<'w>],
    pub lod: Option<&'w Lod>,
}

/// Where this wave's targets and mounts are, by their readings.
#[derive(Debug, Default)]
pub(super) struct Places {
    pub targets: Vec<Placement>,
    pub mounts: Vec<Placement>,
}

impl Places {
    /// A top-level character is in the world's own space.
    pub fn mount_of(&self, bound: &Bound) -> Placement {
        bound.mount.map_or_else(Placement::default, |mount| self.mounts[mount as usize])
    }
}

impl<H: Host> Member<'_, '_, H> {
    /// Moves its players on, and settles whether it is solved in this frame.
    pub fn begin(&mut self, terms: Terms, tree: &Hierarchy) {
        let Bound { character, holders, mishaps, is_due, .. } = &mut *self.bound;
        mishaps.clear();
        match self.lod {
            Some(lod) => character.lod_mut().clone_from(lod),
            None => *character.lod_mut() = Lod::default(),
        }
        for (holder, loan) in holders.iter_mut().zip(&mut *self.holders) {
            if let (Some(player), Some(animation)) = (&mut loan.player, holder.animation)
                && terms.switches.is_enabled
            {
                let id = Id::of(holder.entity);
                let locate = |problem| tree.diagnostic(id, problem);
                bad_numbers(player).for_each(|problem| mishaps.push(locate(problem)));
                if character.play(animation, player, terms.dt) {
                    holder.unmatched = None;
                } else if !holder.unmatched.as_ref().is_some_and(|known| known.holds_for(player))
                    && let Some(model) = &holder.model
                {
                    holder.unmatched = Some(Box::new(Unmatched::new(player, model, locate)));
                }
            }
            if holder.is_packed && loan.solved.is_some() {
                character.keep_solved_local();
            }
            if loan.make_room(holder) {
                character.make_due();
            }
        }
        let heeds_lod = terms.switches.is_enabled && terms.switches.runs_constraints;
        *is_due = !heeds_lod || character.schedule(terms.number);
    }

    /// Reads its authored pose.
    pub fn read_pose(&mut self) {
        let Bound { character, holders, .. } = &mut *self.bound;
        character.set_authored_from(0, self.joints.iter().map(Loan::local));
        if self.holders.iter().all(|it| it.packed.is_none_or(|it| it.written_pose().is_empty())) {
            return;
        }
        let posed = holders.iter().zip(&*self.holders).filter_map(|(holder, loan)| {
            Some((holder.first_node?, loan.packed?.written_pose())).filter(|it| !it.1.is_empty())
        });
        // In the order of their joints, since each call puts the later ones at rest.
        let next =
            |after| posed.clone().filter(|&(first, _)| Some(first) > after).min_by_key(|it| it.0);
        for (first, pose) in std::iter::successors(next(None), |&(first, _)| next(Some(first))) {
            character.set_authored_from(first as usize, pose.iter().copied());
        }
    }

    pub fn read_places(&mut self, places: &Places) {
        if self.bound.mount.is_some() {
            self.bound.character.set_placement(places.mount_of(self.bound));
        }
        let Bound { character, targets, .. } = &mut *self.bound;
        for (place, &target) in character.outside_places_mut().iter_mut().zip(&*targets) {
            *place = places.targets[target as usize];
        }
    }

    /// Its pose stays where it was. Its root does not, since that is what a game goes by.
    pub fn skip(&mut self, terms: Terms, places: &Places) {
        self.bound.character.skip(terms.dt);
        if !terms.switches.writes_outputs {
            return;
        }
        let root = &mut self.joints[self.bound.root_joint as usize];
        let local = root.local();
        root.set_world(|| {
            places.mount_of(self.bound).centred_on(local.translation).child(&local).world()
        });
    }

    /// Which of its holders' `BoneMatrices` the solver can write itself: that of a lone packed model.
    #[inline]
    fn direct(&self) -> Option<usize> {
        self.bound.lone_pack.map(|it| it as usize).filter(|&it| self.holders[it].bones.is_some())
    }

    /// `scratch` has room for each of its joints, and receives those that `write` needs.
    #[inline]
    pub fn task<'t>(&'t mut self, scratch: &'t mut [Affine3]) -> Task<'t> {
        let (mut wants_entities, mut wants_packed) = (false, false);
        for (holder, loan) in self.bound.holders.iter().zip(&*self.holders) {
            let wants = if holder.is_packed { &mut wants_packed } else { &mut wants_entities };
            *wants |= loan.skins.is_some() || loan.bones.is_some();
        }
        let (entities, packed) = scratch.split_at_mut(self.joints.len());
        let last_wanted = self.joints.iter().rposition(Loan::wants_world);
        let first = match wants_entities {
            true => entities,
            false => &mut entities[..last_wanted.map_or(0, |it| it + 1)],
        };
        let packed = if wants_packed { packed } else { &mut [] };
        let direct = self.direct().and_then(|index| self.holders[index].bones.as_mut());
        Task::new(&mut self.bound.character, first, direct.map_or(packed, |bones| &mut bones.0))
    }

    pub fn write(&mut self, scratch: &[Affine3]) {
        for (loan, matrix) in self.joints.iter_mut().zip(scratch) {
            loan.set_world(|| widened(matrix));
        }
        let (direct, Bound { character, holders, .. }) = (self.direct(), &*self.bound);
        for (index, (holder, loan)) in holders.iter().zip(&mut *self.holders).enumerate() {
            let (Some(nodes), Some(model)) = (holder.nodes(), &holder.model) else { continue };
            if let Some(solved) = loan.solved.as_mut().filter(|_| holder.is_packed) {
                solved.0.copy_from_slice(&character.solved_local()[nodes.clone()]);
            }
            let mut matrices = &scratch[nodes];
            if let Some(bones) = loan.bones.as_mut().filter(|_| holder.is_packed) {
                if direct != Some(index) {
                    bones.0.copy_from_slice(matrices);
                }
                matrices = &bones.0;
            }
            if let Some(skins) = &mut loan.skins {
                skins.write(model, |node| Ok(widened(&matrices[node])));
            }
        }
    }

    pub fn report_bad_input(&mut self, tree: &Hierarchy) {
        if !self.bound.character.had_bad_input() {
            return;
        }
        let mut mishaps = std::mem::take(&mut self.bound.mishaps);
        let running = self.bound.running();
        let failed = running.filter(|&(_, id)| self.bound.character.status(id) == Status::BadInput);
        mishaps.extend(failed.map(|(held, id)| {
            let problem = self.bound.character.error(id).map_or(Problem::BadInput, Problem::Custom);
            tree.diagnostic(held.on, problem).in_constraint(held.kind, None)
        }));
        self.bound.mishaps = mishaps;
    }
}

impl HolderLoan<'_> {
    /// Sizes its outputs, and says whether one was new.
    #[inline]
    fn make_room(&mut self, holder: &Holder) -> bool {
        let Some((nodes, model)) = holder.nodes().zip(holder.model.as_ref()) else { return false };
        let mut is_new = self.skins.as_ref().is_some_and(|it| it.0.len() != model.skins().len());
        if holder.is_packed {
            is_new |= self.bones.as_mut().is_some_and(|it| fit(&mut it.0, nodes.len()));
            is_new |= self.solved.as_mut().is_some_and(|it| fit(&mut it.0, nodes.len()));
        }
        is_new
    }
}

/// In whole quads where it can. glam's conversion moves one number at a time.
#[inline(always)]
fn widened(matrix: &Affine3) -> Affine3A {
    let axes: &[f32; 9] = matrix.matrix3.as_ref();
    let quad = |first: usize| Vec3A::from_vec4(Vec4::from_slice(&axes[first..]));
    let [x, y, z] = matrix.translation.to_array();
    let z_axis = Vec3A::from_vec4(Vec4::new(axes[6], axes[7], axes[8], x));
    Affine3A::from_cols(quad(0), quad(3), z_axis, Vec3A::from_vec4(Vec4::new(x, y, z, z)))
}

fn fit<T: Clone + Default>(list: &mut Vec<T>, len: usize) -> bool {
    let is_new = list.len() != len;
    if is_new {
        *list = vec![T::default(); len];
    }
    is_new
}

fn bad_numbers(player: &AnimationPlayer) -> impl Iterator<Item = Problem> {
    let own = (!(player.speed + player.time).is_finite()).then_some(Problem::BadPlayback);
    let of_layers = player.layers.iter().enumerate().filter_map(|(index, layer)| {
        (!(layer.weight + layer.speed + layer.time).is_finite()).then_some(Problem::BadLayer(index))
    });
    own.into_iter().chain(of_layers)
}
