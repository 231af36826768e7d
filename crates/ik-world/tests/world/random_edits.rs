//! After any sequence of edits, the result equals that of a new runtime on the same world.

use std::sync::Arc;

use fastrand::Rng;
use ik_core::{Node, Skeleton, Skin};
use ik_world::glam::{Affine3A, Vec3, vec3};
use ik_world::hecs::{Component, Entity, World};
use ik_world::*;

use crate::support::*;

/// Few names, so that they collide.
const NAMES: [&str; 9] = ["A", "B", "C", "D", "E", "a", "rig:B", "A/B", ""];

struct Editor {
    app: TestApp,
    random: Rng,
    /// Includes despawned entities, which are also used as parents and targets.
    spawned: Vec<Entity>,
}

impl Editor {
    fn new(seed: u64) -> Self {
        let mut editor =
            Self { app: TestApp::default(), random: Rng::with_seed(seed), spawned: Vec::new() };
        (0..6).for_each(|_| editor.spawn_chain());
        editor
    }

    fn name(&mut self) -> &'static str {
        NAMES[self.random.usize(..NAMES.len())]
    }

    fn vector(&mut self) -> Vec3 {
        vec3(self.random.f32(), self.random.f32(), self.random.f32()) * 2.0 - 1.0
    }

    fn transform(&mut self) -> Transform {
        let scale = if self.random.u8(..8) == 0 { self.vector() * 0.3 + 1.0 } else { Vec3::ONE };
        Transform {
            translation: self.vector(),
            rotation: euler_degrees(self.vector() * 180.0),
            scale,
        }
    }

    /// A random entity, nearly always a living one.
    fn entity(&mut self) -> Entity {
        let living = self.spawned.iter().filter(|&&entity| self.app.world.contains(entity));
        let chosen =
            self.random.choice(living.collect::<Vec<_>>()).filter(|_| self.random.u8(..20) > 0);
        *chosen.unwrap_or(&self.spawned[self.random.usize(..self.spawned.len())])
    }

    fn target(&mut self) -> Target {
        match self.random.u8(..6) {
            0 => self.entity().as_target(),
            1 => self.entity().bone(self.name()),
            2 => format!("{}/{}", self.name(), self.name()).as_str().into(),
            _ => self.name().into(),
        }
    }

    fn bone(&mut self) -> &'static str {
        if self.random.u8(..5) == 0 { self.name() } else { "" }
    }

    fn run(&mut self) -> Run {
        [Run::Early, Run::InOrder, Run::InOrder, Run::Late][self.random.usize(..4)]
    }

    fn spawn_chain(&mut self) {
        let mut parent = (!self.spawned.is_empty() && self.random.bool()).then(|| self.entity());
        for _ in 0..self.random.usize(1..6) {
            let parts = (Name::from(self.name()), self.transform(), GlobalTransform::default());
            let entity = self.app.world.spawn(parts);
            parent
                .replace(entity)
                .into_iter()
                .for_each(|above| self.app.put(entity, Parent(above)));
            self.spawned.push(entity);
        }
    }

    /// A model of two random entities, with the first as a skin joint.
    fn model(&mut self) -> ModelInstance {
        let nodes = vec![Node::new("", None, Transform::IDENTITY); 2];
        let mut model = Model::new(Skeleton::new(nodes).unwrap());
        model.add_skin(Skin::new([(0, Affine3A::IDENTITY)])).unwrap();
        ModelInstance::new(&Arc::new(model), [self.entity(), self.entity()])
    }

    /// A chain of three bones, of which the last may have a look-at.
    fn packed(&mut self) -> PackedModel {
        let nodes =
            [None, Some(0), Some(1)].map(|parent| Node::new(self.name(), parent, self.transform()));
        let mut packed =
            PackedModel::new(&Arc::new(Model::new(Skeleton::new(nodes.into()).unwrap())));
        if self.random.bool() {
            packed.insert(2, watch(self.target())).unwrap();
        }
        packed
    }

    /// Puts the component on a random entity, or with a chance of one in `removals` removes it.
    fn toggle<C: Component>(&mut self, removals: u8, make: impl FnOnce(&mut Self) -> C) {
        let (entity, component) = (self.entity(), make(self));
        if self.random.u8(..removals) == 0 {
            _ = self.app.world.remove_one::<C>(entity);
        } else {
            _ = self.app.world.insert_one(entity, component);
        }
    }

    fn edit(&mut self) {
        match self.random.u8(..26) {
            24 => self.toggle(2, |_| SpringCollider::new()),
            // With no weight, it has no running state that a new runtime would lack.
            25 => self.toggle(2, |_| SpringBones::new().weight(0.0)),
            20 => self.toggle(2, |_| CharacterSettings::new().weight(0.5)),
            21 => self.toggle(2, |_| Mover::new()),
            22 => self.toggle(2, |editor| CopyRotation::new().source(editor.target())),
            23 => self.toggle(2, |editor| {
                NodeConstraint::new().source(editor.name()).mode(NodeMode::Aim)
            }),
            0 | 1 if self.app.world.len() < 30 => self.spawn_chain(),
            0..=2 => {
                let entity = self.entity();
                _ = self.app.world.despawn(entity);
            }
            3 | 4 => self.toggle(8, |editor| Name::from(editor.name())),
            5..=7 => self.toggle(8, |editor| Parent(editor.entity())),
            8 => self.toggle(2, |_| CharacterRoot),
            9 => self.toggle(8, Self::transform),
            10 => self.toggle(3, |editor| {
                let arm = reach(editor.target()).target_position(editor.vector()).run(editor.run());
                let pole = if editor.random.bool() { editor.target() } else { Target::None };
                arm.pole_target(pole).upper(editor.bone()).mid(editor.bone())
            }),
            11 => self.toggle(3, |editor| {
                watch(editor.target()).target_position(editor.vector()).run(editor.run())
            }),
            12 => self.toggle(2, |editor| {
                let feet = FootIk::new()
                    .mode(FootMode::Simple)
                    .left_foot(editor.name())
                    .right_foot(editor.bone())
                    .hips(editor.bone());
                feet.fallback_ground_height(0.2)
            }),
            13 => self.toggle(4, Self::model),
            14 => self.toggle(2, |_| AnimationPlayer::new()),
            17 | 18 => self.toggle(3, Self::packed),
            19 => self.toggle(3, |editor| Socket(editor.random.usize(..4))),
            15 => {
                let target = self.target();
                let looks = self.app.world.query_mut::<&mut LookAt>().into_iter();
                looks.filter(|_| self.random.bool()).for_each(|look| look.target = target.clone());
            }
            _ => {
                for look in self.app.world.query_mut::<&mut LookAt>() {
                    look.weight = f32::from(self.random.u8(..4)) / 2.0;
                }
            }
        }
    }
}

/// Clears what constraints remember, which a new runtime cannot know: a limb's hinge, a look's side
/// and a blend's way round. A frame at a negative weight does that without rebinding.
fn rest_constraints(app: &mut TestApp) {
    fn negate<C: Component>(world: &mut World, weight: fn(&mut C) -> &mut f32) {
        world.query_mut::<&mut C>().into_iter().for_each(|settings| *weight(settings) *= -1.0);
    }
    let negate_weights = |world: &mut World| {
        negate::<TwoBoneIk>(world, |arm| &mut arm.weight);
        negate::<FootIk>(world, |feet| &mut feet.weight);
        negate::<LookAt>(world, |look| &mut look.weight);
        negate::<CopyRotation>(world, |copy| &mut copy.weight);
        negate::<NodeConstraint>(world, |node| &mut node.weight);
        for packed in world.query_mut::<&mut PackedModel>() {
            packed.get_mut::<LookAt>(2).into_iter().for_each(|look| look.weight *= -1.0);
        }
    };
    let binds = app.ik.stats().binds;
    negate_weights(&mut app.world);
    app.update();
    negate_weights(&mut app.world);
    assert_eq!(app.ik.stats().binds, binds);
}

/// The diagnostics without their suggestions, which depend on the frame in which a name went
/// missing.
fn causes(app: &TestApp) -> Vec<String> {
    let cause = |diagnostic: &Diagnostic| {
        let message = diagnostic.to_string();
        format!("{:?} {}", diagnostic.entity, message.split("; did you mean").next().unwrap())
    };
    let mut causes: Vec<_> = app.ik.diagnostics().map(cause).collect();
    causes.sort();
    causes
}

/// Updates with every output cleared, so that one left unwritten shows.
fn outcome(app: &mut TestApp, propagates_scenery: bool) -> Vec<(Entity, [u32; 12])> {
    for output in app.world.query_mut::<&mut GlobalTransform>() {
        output.0 = Affine3A::ZERO;
    }
    app.ik.set_propagates_scenery(propagates_scenery);
    app.update();
    app.bits()
}

#[test]
fn a_runtime_that_saw_every_edit_agrees_with_a_fresh_one() {
    let (mut solved_limbs, mut max_waves) = (0, 0);
    for seed in 0..40 {
        let mut editor = Editor::new(seed);
        for frame in 0..250 {
            (0..editor.random.u8(..5)).for_each(|_| editor.edit());
            let (app, scenery) = (&mut editor.app, seed % 4 != 0);
            let (pose, problems) = (outcome(app, scenery), causes(app));
            let incremental = std::mem::take(&mut app.ik);

            let context = format!("seed {seed}, frame {frame}");
            let fresh_pose = outcome(app, scenery);
            assert_eq!(problems, causes(app), "{context}");
            assert_eq!(
                pose.iter().zip(&fresh_pose).find(|(old, new)| old != new),
                None,
                "{context}"
            );
            let size = |stats: Stats| (stats.characters, stats.joints, stats.rigs, stats.waves);
            assert_eq!(size(incremental.stats()), size(app.ik.stats()), "{context}");

            solved_limbs +=
                pose.iter().filter_map(|&(entity, _)| incremental.reach(entity)).count();
            max_waves = max_waves.max(incremental.stats().waves);
            app.ik = incremental;
            rest_constraints(app);
        }
    }
    assert!(solved_limbs > 2000 && max_waves > 2, "{solved_limbs} limbs, {max_waves} waves");
}

#[test]
fn outputs_recover_from_extreme_numbers_and_stale_snapshots() {
    const EXTREMES: [f32; 7] = [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e-40, 3e30, f32::MAX];
    for seed in 0..40 {
        let (mut editor, mut saved) = (Editor::new(seed), Snapshot::new());
        for _ in 0..150 {
            (0..editor.random.u8(..5)).for_each(|_| editor.edit());
            let extreme = editor.random.choice(EXTREMES).unwrap();
            match editor.random.u8(..12) {
                0 => editor.toggle(9, |editor| Transform::at(editor.vector() * extreme)),
                1 => editor.toggle(9, |editor| editor.transform().with_scale(Vec3::splat(extreme))),
                2 => editor.toggle(3, |_| SpringBones::new().tip_length(0.1).stiffness(extreme)),
                3 => editor.toggle(2, |_| CharacterSettings::new().length_scale(extreme)),
                4 | 5 => editor.toggle(3, |editor| {
                    Lod::new()
                        .every(editor.random.u32(..4))
                        .asleep(editor.random.bool())
                        .rays(editor.random.bool())
                        .fade(extreme)
                }),
                6 => editor.app.update_by(extreme),
                7 => editor.app.ik.save(&editor.app.world, &mut saved),
                8 => _ = editor.app.ik.restore(&mut editor.app.world, &saved),
                _ => {}
            }
            editor.app.update();
        }
        let world = &mut editor.app.world;
        world
            .query_mut::<&mut Transform>()
            .into_iter()
            .for_each(|local| *local = Transform::at(Vec3::Y));
        world.query_mut::<&mut Lod>().into_iter().for_each(|lod| *lod = Lod::new());
        world
            .query_mut::<&mut CharacterSettings>()
            .into_iter()
            .for_each(|settings| settings.length_scale = 1.0);
        (0..2).for_each(|_| editor.app.update());
        let outputs = editor.app.world.query_mut::<&GlobalTransform>();
        assert!(outputs.into_iter().all(|output| output.0.is_finite()), "seed {seed}");
    }
}
