//! Chooses the vector instructions that lane code is compiled for.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-env-changed=IK_ONE_LANE");
    println!(r#"cargo::rustc-check-cfg=cfg(lanes, values(none(), "x86", "neon"))"#);
    // Without optimisation one lane is faster than eight. It also compiles in a third of the time.
    if var("OPT_LEVEL").is_ok_and(|level| level == "0") || var("IK_ONE_LANE").is_ok() {
        return;
    }
    let family = match var("CARGO_CFG_TARGET_ARCH").as_deref() {
        Ok("x86" | "x86_64") => "x86",
        Ok("aarch64") => "neon",
        _ => return,
    };
    println!("cargo::rustc-cfg=lanes\ncargo::rustc-cfg=lanes={family:?}");
}
