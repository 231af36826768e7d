//! `ik-core` alone: a crowd on plain arrays, with no ECS, physics engine or threads.
//!
//! `cargo run -p ik-examples --bin no_ecs`

use std::error::Error;
use std::sync::Arc;

use glam::Vec3;
use ik_core::{
    AnimationPlayer, Character, FlatGround, FootIk, LookAt, Solver, Transform, TwoBoneIk,
};

const DT: f32 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn Error>> {
    let model = Arc::new(ik_samples::mannequin());

    // One character is built. Its clones share the rig, and so are solved eight at a time.
    let mut builder = Character::builder(model.skeleton());
    let animation = builder.animate(&model);
    let reach = builder.add("RightHand", TwoBoneIk::new())?;
    builder.add("Head", LookAt::new().target("RightHand"))?;
    builder.add("Hips", FootIk::new())?;
    let mut crowd = vec![builder.build(); 20];
    let mut players: Vec<_> = (0..crowd.len())
        .map(|index| AnimationPlayer::new().clip("Walk").time(index as f32 * 0.13))
        .collect();

    let (mut solver, ground) = (Solver::new(), FlatGround::at(0.1));
    for frame in 0..120 {
        for (index, (character, player)) in crowd.iter_mut().zip(&mut players).enumerate() {
            let place =
                Vec3::new(index as f32 * 2.0, 0.0, frame as f32 * DT * ik_samples::WALK_SPEED);
            character.set_placement(Transform::at(place));
            // With an animation system of your own, write `character.authored_mut()` instead.
            character.play(animation, player, DT);
            if let Some(hand) = character.settings_mut::<TwoBoneIk>(reach) {
                hand.target_position = place + Vec3::new(-0.2, 1.2, 0.35);
            }
        }
        solver.solve(&mut crowd, &ground, DT);
    }

    let hand = model.skeleton().find("RightHand").ok_or("the model has no right hand")?;
    println!("the first hand is at {:.2}", crowd[0].world(hand).translation);
    let reached =
        crowd.iter().filter_map(|character| character.reach(reach)).filter(|reach| reach.reached);
    println!("{} of {} hands are on their targets", reached.count(), crowd.len());
    Ok(())
}
