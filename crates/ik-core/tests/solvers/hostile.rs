//! No input makes a solver panic or hang, and each recovers afterwards.

use fastrand::Rng;
use ik_core::integration::CharacterExt;
use ik_core::weapon::Layers;
use ik_core::*;

use crate::support::*;

const DEGENERATE: [f32; 12] =
    [0.0, -0.0, 1.0, -1.0, 1e-42, 1e-20, 1e-7, 180.0, 4e9, 3e30, -3e30, f32::MAX];
const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

/// `IK_SEEDS` asks for a longer search.
fn seeds() -> impl Iterator<Item = (Rng, Puppet)> {
    let count = std::env::var("IK_SEEDS").map_or(150, |count| count.parse().unwrap());
    let people = [busiest_person(), busiest_person(), soldier(weapon_rig(Layers::new()))];
    (0..count).map(move |seed| (Rng::with_seed(seed), people[seed as usize % 3].clone()))
}

fn extreme_number(rng: &mut Rng) -> f32 {
    rng.choice([&DEGENERATE[..], &NOT_FINITE].concat()).unwrap()
}

/// Replaces one number or boolean. Setting by path rejects numbers that are not finite.
fn corrupt(value: &mut Value, rng: &mut Rng) {
    let number = rng.choice(DEGENERATE).unwrap();
    match value {
        Value::Nil | Value::Number(_) => *value = number.into(),
        Value::Bool(switch) => *switch ^= true,
        Value::Vector(vector) if rng.bool() => *vector = Vec3::splat(number),
        Value::Vector(vector) => vector[rng.usize(..3)] = number,
        Value::List(items) => rng.choice(items).into_iter().for_each(|item| corrupt(item, rng)),
        Value::Record(fields) => {
            rng.choice(fields).into_iter().for_each(|field| corrupt(&mut field.1, rng))
        }
        _ => {}
    }
}

fn corrupt_a_field<C: Settings>(puppet: &mut Puppet, rng: &mut Rng) {
    for &id in &puppet.ids {
        if let Some(settings) = puppet.character.settings_mut::<C>(id).filter(|_| rng.u8(..4) == 0)
        {
            let (mut value, mut spoiled) = (settings.get("").unwrap(), settings.clone());
            corrupt(&mut value, rng);
            if spoiled.set("", &value).is_ok() {
                _ = puppet.character.try_update(id, &spoiled);
            }
        }
    }
}

macro_rules! corrupters {
    ($($kind:ident: $solver:ident,)+) => { &[$(corrupt_a_field::<ik_core::$kind>),+] };
}
const CORRUPTERS: &[fn(&mut Puppet, &mut Rng)] = ik_core::with_constraints!(corrupters);

/// Answers every cast with these numbers.
struct FixedHit(f32, Vec3, Vec3);

impl Ground for FixedHit {
    fn cast(&self, _: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (cast, hit) in casts.iter().zip(hits) {
            *hit = Some(Hit::new(self.0, cast.origin + self.1, self.2));
        }
    }
}

fn walk(puppet: &mut Puppet, frames: std::ops::Range<u8>) {
    for frame in frames {
        puppet.character.set_placement(Transform::at(Vec3::Z * 0.03 * f32::from(frame)));
        puppet.step_on(&hillside(), DT);
    }
}

#[track_caller]
fn assert_finite(puppet: &Puppet, rng: &Rng) {
    let is_finite = puppet.character.relative().iter().all(|joint| joint.is_finite());
    assert!(is_finite, "the generator is at {}", rng.get_seed());
}

#[test]
fn degenerate_settings_never_corrupt_a_valid_pose() {
    for (mut rng, mut puppet) in seeds() {
        for frame in 0..30 {
            CORRUPTERS.iter().for_each(|spoiler| spoiler(&mut puppet, &mut rng));
            walk(&mut puppet, frame..frame + 1);
            assert_finite(&puppet, &rng);
        }
    }
}

#[test]
fn wild_poses_ground_and_time_steps_leave_no_poison() {
    for (mut rng, mut puppet) in seeds() {
        let (rest, mut fresh) = (puppet.character.authored_mut().to_vec(), puppet.clone());
        walk(&mut puppet, 0..5);
        for _ in 0..12 {
            let vector = |rng: &mut Rng| {
                Vec3::from([(); 3].map(|()| [1.0, extreme_number(rng)][rng.usize(..2)]))
            };
            let (number, [one, other]) =
                (extreme_number(&mut rng), [(); 2].map(|()| vector(&mut rng)));
            let local = &mut puppet.character.authored_mut()[rng.usize(..rest.len())];
            match rng.u8(..9) {
                0 => local.translation = one,
                1 => local.scale = one,
                2 => local.rotation = Quat::from_vec4(one.extend(number)),
                3 => puppet.character.set_placement(Transform::at(one).with_scale(other)),
                4 => puppet.character.character_settings_mut().length_scale = number,
                5 => puppet.step_on(&FixedHit(number, one, other), DT),
                6 => puppet.step_on(&FixedHit(0.5, Vec3::NEG_Y * 0.5, other), DT),
                7 => puppet.step_on(&hillside(), number),
                _ => puppet.character.authored_mut().copy_from_slice(&rest),
            }
            puppet.step_on(&hillside(), DT);
        }
        puppet.character.authored_mut().copy_from_slice(&rest);
        *puppet.character.character_settings_mut() = CharacterSettings::new();
        walk(&mut puppet, 0..3);
        assert_finite(&puppet, &rng);
        assert!(!puppet.character.had_bad_input(), "the generator is at {}", rng.get_seed());

        puppet.character.reset();
        [&mut puppet, &mut fresh].into_iter().for_each(|puppet| walk(puppet, 0..3));
        assert!(bits(&puppet.character) == bits(&fresh.character), "at {}", rng.get_seed());
    }
}

#[test]
fn damaged_state_is_refused_or_harmless() {
    let mut outcomes = [0; 2];
    for (mut rng, mut puppet) in seeds() {
        walk(&mut puppet, 0..rng.u8(1..25));
        for (id, mut saved) in puppet.ids.clone().into_iter().zip(puppet.saved()) {
            for _ in 0..rng.usize(1..4) {
                let (at, word) = (rng.usize(..saved.len()), extreme_number(&mut rng).to_le_bytes());
                match rng.u8(..8) {
                    0 => saved.truncate(at + 1),
                    1..4 => saved[at] = rng.u8(..6),
                    _ => saved[at..].iter_mut().zip(word).for_each(|(byte, new)| *byte = new),
                }
            }
            outcomes[usize::from(puppet.character.restore_constraint(id, &saved).is_ok())] += 1;
        }
        walk(&mut puppet, 25..30);
        assert_finite(&puppet, &rng);
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn no_number_in_a_saved_spring_makes_a_frame_endless() {
    let mut puppet = Puppet::new(&biped(), "LeftArm", SpringBones::new());
    walk(&mut puppet, 0..5);
    let (id, saved) = (puppet.ids[0], puppet.saved().remove(0));
    let mut restored = 0;
    for at in 0..=saved.len() - size_of::<f32>() {
        let mut damaged = saved.clone();
        damaged[at..][..size_of::<f32>()].copy_from_slice(&4e9_f32.to_le_bytes());
        restored += usize::from(puppet.character.restore_constraint(id, &damaged).is_ok());
        walk(&mut puppet, 5..7);
        assert!(puppet.character.relative().iter().all(|joint| joint.is_finite()), "byte {at}");
    }
    assert!(restored > saved.len() / 2, "{restored} of {}", saved.len());
}

#[test]
fn the_test_characters_have_every_kind_of_constraint() {
    macro_rules! kinds {
        ($($kind:ident: $solver:ident,)+) => { [$(ik_core::ConstraintKind::$kind),+] };
    }
    let people = [busiest_person(), soldier(weapon_rig(Layers::new()))];
    let kinds_of = |puppet: &Puppet| {
        Vec::from_iter(puppet.ids.iter().map(|&id| puppet.character.constraint(id).kind()))
    };
    let present = Vec::from_iter(people.iter().flat_map(kinds_of));
    for kind in ik_core::with_constraints!(kinds) {
        assert!(present.contains(&kind), "add a {kind} to `busiest_person`");
    }
}
