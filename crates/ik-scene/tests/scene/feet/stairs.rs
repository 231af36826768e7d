//! A `Mover` with `Locomotion` that comes off the flat onto a flight of stairs.

use super::*;

const RISE: f32 = 0.17;
const MANNEQUIN_MODEL: &str = r#"model: "builtin:mannequin""#;

/// Thirty steps that start at z = 1, and a hero who reaches them at `speed` after `lead` seconds.
fn flight(model: &str, goes_down: bool, speed: f32, lead: f32) -> Scene {
    let (top, start) = (30.0 * RISE, 1.0 - speed * lead);
    let (place, y, landing) = match goes_down {
        true => ("position: (0, 0, 10), rotation: (0, 180, 0)", top, -4.0),
        false => ("position: (0, 0, 1)", 0.0, 15.0),
    };
    let landing = block(0.0, landing, Vec3::new(3.0, top, 10.0));
    load(&format!(
        r#"{FLOOR} {landing}
        ({place}, components: [Collider(shape: Stairs(steps: 30, rise: {RISE}, run: 0.3, width: 3))]),
        (name: "Hero", {model}, position: (0, {y}, {start}), components: [
            Locomotion(clips: ["Idle", "Walk", "Run"]), FootIk(), Mover(input: (velocity: (0, 0, {speed})))])"#
    ))
}

/// Plays `frames`, and lists each stance of the clip: where the solved ball is in each of its frames.
fn stances(mut solved: Scene, frames: usize) -> Vec<Vec<Vec3>> {
    let mut free = solved.without_constraints().unwrap();
    let (mut last, mut current, mut stances) = ([None; 2], [vec![], vec![]], vec![]);
    for _ in 0..frames {
        solved.step();
        free.step();
        for (leg, toe) in ["LeftToeBase", "RightToeBase"].into_iter().enumerate() {
            // The ball rests 0.025 m above the floor. In the clip alone it shows the stance.
            let of_clip = at(&free, toe);
            let is_low = of_clip.y - at(&free, "Hero").y < 0.035;
            let is_still =
                last[leg].replace(of_clip.z).is_some_and(|z| (of_clip.z - z).abs() < 0.01);
            if !(is_low && is_still) {
                stances.push(std::mem::take(&mut current[leg]));
            }
            current[leg].push(at(&solved, toe));
        }
    }
    stances.retain(|stance| stance.len() > 1);
    assert!(stances.iter().map(|stance| stance.len() - 1).sum::<usize>() > 30);
    stances
}

#[test]
fn a_runners_foot_stays_where_it_lands() {
    for (goes_down, step) in [false, true].into_iter().flat_map(|it| (0..7).map(move |at| (it, at)))
    {
        let (speed, lead) = (2.2 + 0.3 * step as f32, 0.8 + (0.37 * step as f32) % 0.7);
        for stance in stances(flight(MANNEQUIN_MODEL, goes_down, speed, lead), 200) {
            let slide = stance.iter().map(|ball| (ball.z - stance[0].z).abs()).fold(0.0, f32::max);
            assert!(slide < 0.03, "down: {goes_down}, {speed} m/s, at {}: {slide} m", stance[0]);
        }
    }
}

#[test]
fn the_mannequin_walks_down_with_the_ball_of_each_foot_on_a_tread() {
    for step in 0..10 {
        let (speed, lead) = (0.9 + 0.1 * step as f32, 0.8 + (0.37 * step as f32) % 0.7);
        for stance in stances(flight(MANNEQUIN_MODEL, true, speed, lead), 270) {
            // A ball that is 3 cm past the edge still bears the foot.
            let ball = stance[stance.len() / 2];
            let tread = RISE * ((10.03 - ball.z) / 0.3).ceil().min(30.0);
            assert!(ball.y - tread < 0.1, "{speed} m/s: a ball is in the air at {ball}");
        }
    }
}

#[test]
fn short_legs_climb_with_no_overfolded_knee() {
    let stocky = r#"model: "builtin:stocky", clips: {"Idle": "builtin:mannequin", "Walk": "builtin:mannequin", "Run": "builtin:mannequin"}"#;
    let legs = [["joint31", "joint32", "joint33"], ["joint60", "joint61", "joint62"]];
    for speed in [0.6, 0.8, 1.0] {
        let mut scene = flight(stocky, false, speed, 1.25);
        for _ in 0..480 {
            scene.step();
            for leg in legs {
                let [hip, knee, ankle] = leg.map(|bone| at(&scene, bone));
                let bend = (knee - hip).angle_between(ankle - knee).to_degrees();
                assert!(bend < 127.0, "{speed} m/s, {} s: a knee is at {bend}°", scene.time());
            }
        }
        assert!(at(&scene, "Hero").y > 10.0 * RISE);
    }
}
