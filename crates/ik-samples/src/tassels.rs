//! The mannequin with spring bones.

use glam::Vec3;
use ik_core::{Model, ModelError, Node, Skeleton, SpringBones, SpringCollider, Transform};

/// Each strand's parent bone, and its offset to the left in metres.
const STRANDS: [(&str, f32); 4] =
    [("Head", 0.04), ("Head", -0.04), ("Hips", 0.08), ("Hips", -0.08)];
const BONES: usize = 5;

/// The [mannequin](crate::mannequin) with 20 spring joints, and colliders for its back and its hips.
///
/// They are in four strands, `Strand0_0` to `Strand3_5`, two on its head and two on its hips. The
/// strands have no mesh.
pub fn tasselled() -> Model {
    with_strands(&crate::mannequin()).expect("the mannequin's own parts fit its skeleton")
}

fn with_strands(plain: &Model) -> Result<Model, ModelError> {
    let bone = |name: &str| plain.find_node(name).expect("the mannequin has this bone");
    let mut nodes = plain.skeleton().nodes().to_vec();
    let mut roots = Vec::new();
    for (strand, (on, left)) in STRANDS.into_iter().enumerate() {
        roots.push(nodes.len());
        let mut joint = (bone(on), Vec3::new(left, 0.1, -0.12));
        for index in 0..=BONES {
            nodes.push(Node::new(
                format!("Strand{strand}_{index}"),
                Some(joint.0),
                Transform::at(joint.1),
            ));
            joint = (nodes.len() - 1, Vec3::NEG_Y * 0.09);
        }
    }
    let mut model = with_nodes(plain, nodes)?;
    roots.into_iter().try_for_each(|root| model.add_spring_chain(root, SpringBones::new()))?;
    let ball = SpringCollider::new().radius(0.12);
    model.add_spring_collider(bone("Spine2"), "Back", ball.clone().tail(Vec3::Y * 0.15))?;
    model.add_spring_collider(bone("Hips"), "Seat", ball)?;
    Ok(model)
}

/// A model's skins, meshes and clips on `nodes`, which start with its own.
pub fn with_nodes(plain: &Model, nodes: Vec<Node>) -> Result<Model, ModelError> {
    let mut model = Model::new(Skeleton::new(nodes)?);
    plain.skins().iter().try_for_each(|skin| model.add_skin(skin.clone()).map(drop))?;
    plain.meshes().iter().try_for_each(|mesh| model.add_mesh(mesh.clone()).map(drop))?;
    plain.clips().iter().try_for_each(|clip| model.add_clip(clip.clone()).map(drop))?;
    Ok(model)
}
