//! VRM's extensions, in versions 0.x and 1.0. An error drops only the entry that it is in.

mod entry;
mod humanoid;
mod node_constraint;
mod rigging;
mod secondary_animation;
mod spring_bone;
mod units;

use ik_core::Model;

use self::entry::Entry;
pub(crate) use self::node_constraint::NODE_CONSTRAINT;
use self::rigging::Rigging;
use crate::Warning;
use crate::document::Document;
pub(crate) use spring_bone::EXTENDED_COLLIDER;

pub(crate) fn add_extensions(model: &mut Model, document: &Document, warnings: &mut Vec<Warning>) {
    let extensions = Entry::extensions(document);
    humanoid::add_map(model, &extensions, warnings);
    node_constraint::add_constraints(model, document, warnings);

    // A file that has both versions describes the same springs twice.
    let vrm1 = extensions.member("VRMC_springBone");
    let vrm0 = extensions.member("VRM").member("secondaryAnimation");
    if vrm1.is_present() {
        spring_bone::add_springs(&mut Rigging::new(model), &vrm1, warnings);
    } else if vrm0.is_present() {
        secondary_animation::add_springs(&mut Rigging::new(model), &vrm0, warnings);
    }
}
