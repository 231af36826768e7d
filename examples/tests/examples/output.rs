//! Runs each example, and checks what it prints against the geometry that it sets up.

use std::process::Command;

fn lines_of(example: &str) -> Vec<String> {
    let output = Command::new(example).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn the_game_loop_stands_on_the_kerb_and_watches_the_bird() {
    let lines = lines_of(env!("CARGO_BIN_EXE_game_loop"));
    assert_eq!(lines[0], "the ankles are at heights 0.25 and 0.10");
    let direction = |line: usize| lines[line].split_once("along").unwrap().1;
    assert_eq!(direction(1), direction(2));
}

#[test]
fn the_custom_step_leans_by_a_fifth_of_a_radian_before_the_hand_reaches() {
    let lines = lines_of(env!("CARGO_BIN_EXE_custom_step"));
    assert_eq!(
        lines,
        ["the spine leans 11.5 degrees forward", "the hand misses the tray by 0.000 m"]
    );
}

#[test]
fn the_crowd_on_plain_arrays_reaches() {
    let lines = lines_of(env!("CARGO_BIN_EXE_no_ecs"));
    assert_eq!(
        lines,
        ["the first hand is at [-0.20, 1.20, 3.13]", "20 of 20 hands are on their targets"]
    );
}

#[test]
fn the_loaded_scene_holds_the_ball_and_lets_go() {
    let lines = lines_of(env!("CARGO_BIN_EXE_load_scene"));
    let metres =
        |line: usize| lines[line].split(' ').find_map(|word| word.parse::<f32>().ok()).unwrap();
    assert_eq!(metres(0), 0.0);
    assert!(metres(1) > 0.3, "{}", lines[1]);
}

#[test]
fn the_ragdoll_falls_in_one_piece_and_gets_up_without_a_pop() {
    let text = lines_of(env!("CARGO_BIN_EXE_ragdoll")).join("\n");
    let metres: Vec<f32> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let [
        hitbox_gap,
        standing,
        fallen,
        limp_gap,
        last_step,
        first_limp_step,
        rising_step,
        from_twin,
    ] = metres[..]
    else {
        panic!("{text}");
    };
    assert!(hitbox_gap < 1e-3, "{text}");
    assert!(standing > 1.7 && (0.1..0.6).contains(&fallen), "{text}");
    assert!(limp_gap < 0.02, "{text}");
    // Neither a jump nor a frozen frame: the limbs carry on at the speed that they had.
    assert!((0.7..1.3).contains(&(first_limp_step / last_step)), "{text}");
    // The head rises 1.5 m in 60 frames, on an arc.
    assert!((0.02..0.1).contains(&rising_step), "{text}");
    assert!(from_twin < 1e-3, "{text}");
}

#[test]
fn the_hero_jumps_under_the_player_and_rounds_the_wall_under_the_ai() {
    assert_eq!(
        lines_of(env!("CARGO_BIN_EXE_movers")),
        [
            // A jump of 1 m lasts 2 √(2 / 9.81) = 0.90 s.
            "0.5 s: jumped",
            "1.4 s: landed",
            // The wall's face is at z = 4, and the capsule's radius is 0.3.
            "3.0 s: the AI takes over at z = 3.7",
            "arrived at [0.0, 0.0, 8.0]",
        ]
    );
}

#[test]
fn the_weapon_breathes_at_the_hip_and_is_on_the_camera_s_line_when_aimed() {
    let lines = lines_of(env!("CARGO_BIN_EXE_weapon"));
    // A quarter of the way through a breath of 2°.
    assert!(lines[0].ends_with("mm and 2.0 degrees off the view"), "{}", lines[0]);
    assert_eq!(lines[1], "the sight is 0 mm and 0.0 degrees off the view");
}

#[test]
fn the_custom_constraint_closes_half_its_gap_in_a_half_life_and_is_captured() {
    let lines = lines_of(env!("CARGO_BIN_EXE_custom_constraint"));
    assert_eq!(lines[0], "after one half-life, the head has turned 45 degrees of 90");
    assert!(lines.concat().contains(r#"Gaze(target: "Bird", neck: "Neck", half_life: 0.5)"#));
}
