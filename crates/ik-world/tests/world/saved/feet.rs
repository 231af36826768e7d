//! `1-feet.snapshot` is from when `FootIk` had another solver, and a walker had no spine or jump.

use std::sync::Arc;

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

const SAVED_FRAME: u32 = 40;
/// Where that release had the watched bones in that frame.
const SHOWN: [Vec3; 4] = [
    vec3(0.09, 0.085, -0.02),
    vec3(0.0, 0.8317, 0.0),
    vec3(0.19, 0.0, 1.0898),
    vec3(-0.19, 0.0, 1.3206),
];

/// One who creeps aside on locked feet, one whose floor has just dropped, and a mount in mid-stride.
struct Cast {
    app: TestApp,
    roots: [Entity; 3],
    watched: Vec<Entity>,
}

impl Cast {
    fn new(unlocked: FootIk) -> Self {
        let mut app = TestApp::default();
        let [(creeper, a), (faller, b)] = ["A", "B"].map(|name| app.mannequin(name, Vec3::ZERO));
        let mount = app.top("C", Vec3::ZERO);
        let c = spawn_model(&mut app.world, mount, &Arc::new(ik_samples::mount())).unwrap();
        let leg = |leg| WalkerLeg::new().foot(format!("Foot{leg}"));
        app.put(creeper, FootIk::new().lock(true));
        app.put(faller, unlocked);
        app.put(mount, (0..4).map(leg).fold(Walker::new(), Walker::leg));
        let bones = [(&a, "LeftFoot"), (&b, "Hips"), (&c, "Foot0"), (&c, "Foot1")];
        let watched = bones.map(|(bones, name)| bones.find(name).unwrap()).to_vec();
        Self { app, roots: [creeper, faller, mount], watched }
    }

    /// Plays one frame, and gives where the watched bones are.
    fn play(&mut self, frame: u32, dt: f32) -> Vec<Vec3> {
        let (time, drop) = (frame as f32 * DT, if frame + 2 < SAVED_FRAME { 0.0 } else { -0.3 });
        for (root, velocity) in self.roots.into_iter().zip([Vec3::X * 0.2, Vec3::ZERO, Vec3::Z]) {
            self.app.edit::<Transform>(root).translation = velocity * time;
        }
        self.app.edit::<FootIk>(self.roots[1]).fallback_ground_height = drop;
        self.app.update_by(dt);
        self.app.assert_no_problems();
        self.watched.iter().map(|&bone| self.app.position(bone)).collect()
    }
}

#[test]
fn feet_and_hips_go_on_from_where_they_were() {
    let saved = Snapshot::from_bytes(include_bytes!("1-feet.snapshot")).unwrap();
    for mode in [FootMode::Planted, FootMode::Simple] {
        let [mut fresh, mut restored] = [(); 2].map(|()| Cast::new(FootIk::new().mode(mode)));
        restored.app.ik.restore(&mut restored.app.world, &saved).unwrap();
        let [fresh, restored] = [&mut fresh, &mut restored].map(|it| it.play(SAVED_FRAME, 1e-4));
        for ((fresh, restored), shown) in fresh.into_iter().zip(restored).zip(SHOWN) {
            assert!(restored.distance(shown) < 2e-3, "{mode:?}: {restored}, not {shown}");
            assert!(fresh.distance(shown) > 0.02, "{shown} needs no state");
        }
    }
}
