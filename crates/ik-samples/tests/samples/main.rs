//! The mannequin as a user gets it, checked by forward kinematics and skinning.

mod body;
mod clips;
mod colliders;
mod creatures;
mod feet;
mod jumping;
mod legs;
mod playback;
mod skeleton;

use ik_samples::{BUILTIN_NAMES, builtin};

#[test]
fn builtin_knows_the_listed_names_and_no_others() {
    assert!(BUILTIN_NAMES.contains(&"mannequin"));
    for name in BUILTIN_NAMES {
        assert!(builtin(name).is_some(), "{name}");
    }
    for name in ["", "Mannequin", "builtin:mannequin"] {
        assert!(builtin(name).is_none(), "{name}");
    }
}
