//! Corrections with their names looked up and their values checked.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{BodyCorrections, BodyError, SoleCorrection, roles};
use crate::body::{BodySource, Part, Recognition};
use crate::query::Name;
use crate::skeleton::{HumanBone, NodeFinder};

/// The sine of 1°. Two directions that are closer than this span no plane.
const MIN_SINE: f32 = 0.017;

/// What recognition takes as given. Directions have unit length.
#[derive(Clone, Debug, Default)]
pub(crate) struct Corrected {
    pub written: BodyCorrections,
    /// `None` is a role that the body lacks.
    pub(in crate::body) roles: BTreeMap<HumanBone, Option<usize>>,
    pub(in crate::body) up: Option<Vec3>,
    pub(in crate::body) forward: Option<Vec3>,
    pub(in crate::body) scale: Option<f32>,
    /// By the role of the lower leg or arm.
    pub(in crate::body) hinges: BTreeMap<HumanBone, Vec3>,
    /// By the ankle's node.
    pub(in crate::body) soles: BTreeMap<usize, CorrectedSole>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::body) struct CorrectedSole {
    pub height: Option<f32>,
    pub foot_length: Option<f32>,
    pub heel_length: Option<f32>,
    /// `Some(None)` is a foot with no toe.
    pub toe: Option<Option<usize>>,
}

impl Corrected {
    /// Checks `written` against a model, and returns it with the body that results.
    pub fn new(
        written: &BodyCorrections,
        model: BodySource,
        nodes: NodeFinder,
    ) -> Result<(Self, Recognition), BodyError> {
        let mut corrected = Self::before_recognition(written, nodes)?;
        let mut body = Recognition::new(BodySource { corrected: &corrected, ..model });
        corrected.check_directions(&body, model)?;
        roles::check(&corrected, &body, model.skeleton)?;
        // A sole may be named by its role, so soles wait until the feet are known.
        corrected.add_soles(&body, nodes)?;
        if !corrected.soles.is_empty() {
            body = Recognition::new(BodySource { corrected: &corrected, ..model });
        }
        Ok((corrected, body))
    }

    /// Whether a corrected role is on this node.
    pub(in crate::body) fn has_role(&self, node: usize) -> bool {
        self.roles.values().any(|&other| other == Some(node))
    }

    /// An error in the entry of `roles` for this role.
    pub(super) fn role_error(&self, role: HumanBone, message: String) -> BodyError {
        let mut keys = self.written.roles.iter().map(|(key, _)| key.as_str());
        let key = keys.find(|key| HumanBone::from_name(key) == Some(role));
        BodyError::new("roles", key.unwrap_or(role.name()), message)
    }

    fn before_recognition(written: &BodyCorrections, nodes: NodeFinder) -> Result<Self, BodyError> {
        let mut corrected = Self {
            written: written.clone(),
            up: written.up.map(|up| direction("up", "", up)).transpose()?,
            forward: written
                .forward
                .map(|forward| direction("forward", "", forward))
                .transpose()?,
            scale: written.scale,
            ..Self::default()
        };
        if written.scale.is_some_and(|scale| !(scale.is_normal() && scale > 0.0)) {
            return Err(BodyError::new("scale", "", "must be a finite number above 0"));
        }
        for (key, bone) in written.roles.iter() {
            let error = |message| BodyError::new("roles", key, message);
            let bone = bone.unwrap_or_default();
            let node = node_or_none(&bone, nodes).map_err(error)?;
            let role = role("roles", key, &corrected.roles)?;
            let mut earlier = corrected.roles.iter();
            if let Some((other, _)) = earlier.find(|(_, other)| node.is_some() && **other == node) {
                return Err(error(format!("{bone:?} is already {other}, and a bone has one role")));
            }
            corrected.roles.insert(role, node);
        }
        for (key, toward) in written.hinges.iter() {
            let role = role("hinges", key, &corrected.hinges)?;
            corrected.hinges.insert(role, direction("hinges", key, toward)?);
        }
        Ok(corrected)
    }

    fn check_directions(&self, body: &Recognition, model: BodySource) -> Result<(), BodyError> {
        let is_parallel = |a: Vec3, b: Vec3| a.cross(b).length() < MIN_SINE;
        let up = body.facing.up;
        if self.forward.is_some_and(|forward| is_parallel(forward, up)) {
            let message = format!("is parallel to `up`, which is {up}; change one of them");
            return Err(BodyError::new("forward", "", message));
        }
        let rest = model.skeleton.affine_pose(&[]);
        for (key, toward) in self.written.hinges.iter() {
            let error = |message: String| Err(BodyError::new("hinges", key, message));
            let is_named = |part: &Part| Some(part.roles()[1]) == HumanBone::from_name(key);
            let Some(part) = Part::ALL.into_iter().find(is_named) else {
                return error("only a lower leg or a lower arm has a hinge".into());
            };
            let Some(limb) = body.humanoid.as_ref().and_then(|humanoid| humanoid.limb(part)) else {
                return error(format!("the body has no {part}; name its bones in `roles`"));
            };
            let along = Vec3::from(rest[limb.mid].position - rest[limb.upper].position);
            if is_parallel(toward.normalize(), along.normalize_or_zero()) {
                return error(format!("is parallel to the {part}; give a direction across it"));
            }
        }
        Ok(())
    }

    fn add_soles(&mut self, body: &Recognition, nodes: NodeFinder) -> Result<(), BodyError> {
        for (key, sole) in self.written.soles.iter() {
            let error = |message| BodyError::new("soles", key, message);
            let by_role = || body.bone(HumanBone::from_name(key)?);
            let ankle = node(key, nodes).or_else(|message| by_role().ok_or(error(message)))?;
            if body.soles.iter().all(|sole| sole.ankle != ankle) {
                return Err(error("is not the foot of one of the body's legs".into()));
            }
            let sole = CorrectedSole::new(sole, ankle, nodes).map_err(error)?;
            if let Some(toe) = sole.toe.flatten().filter(|&toe| self.has_role(toe))
                && !matches!(body.role_of(toe), Some(HumanBone::LeftToes | HumanBone::RightToes))
            {
                return Err(error("`toe` has another role in `roles`".into()));
            }
            if self.soles.insert(ankle, sole).is_some() {
                return Err(error("this foot is given twice".into()));
            }
        }
        for part in [Part::LeftLeg, Part::RightLeg] {
            let role = part.on_its_side(HumanBone::LeftToes);
            let (Some(&toe), Some(ankle)) = (self.roles.get(&role), body.bone(part.roles()[2]))
            else {
                continue;
            };
            if *self.soles.entry(ankle).or_default().toe.get_or_insert(toe) != toe {
                let message = "differs from the `toe` of that foot in `soles`".into();
                return Err(self.role_error(role, message));
            }
        }
        Ok(())
    }
}

impl CorrectedSole {
    fn new(written: SoleCorrection, ankle: usize, nodes: NodeFinder) -> Result<Self, String> {
        let SoleCorrection { height, foot_length, heel_length, toe: toe_name } = written;
        let lengths =
            [("height", height), ("foot_length", foot_length), ("heel_length", heel_length)];
        for (field, length) in lengths {
            if length.is_some_and(|length| !(0.0..f32::INFINITY).contains(&length)) {
                return Err(format!("`{field}` must be a finite number, 0 or more"));
            }
        }
        let toe = toe_name.map(|name| match node_or_none(&name, nodes)? {
            Some(toe) if nodes.skeleton.ancestors(toe).all(|above| above != ankle) => {
                Err(format!("{name:?} does not hang on the foot"))
            }
            toe => Ok(toe),
        });
        let toe = toe.transpose().map_err(|message| format!("`toe` {message}"))?;
        Ok(Self { height, foot_length, heel_length, toe })
    }
}

/// The role that the key of a map names. It must not be among the `earlier` ones.
fn role<T>(
    field: &'static str,
    key: &str,
    earlier: &BTreeMap<HumanBone, T>,
) -> Result<HumanBone, BodyError> {
    let message = match HumanBone::from_name(key) {
        Some(role) if earlier.contains_key(&role) => format!("{role} is given twice"),
        Some(role) => return Ok(role),
        None => {
            let near = Name::suggest(key, HumanBone::spellings());
            format!("there is no such role{}", Name::did_you_mean(&near))
        }
    };
    Err(BodyError::new(field, key, message))
}

/// The one node that has this name.
fn node(name: &str, nodes: NodeFinder) -> Result<usize, String> {
    match Vec::from_iter(nodes.find(name))[..] {
        [node] => Ok(node),
        [] => {
            let near = Name::suggest(name, nodes.skeleton.nodes().iter().map(|node| &node.name));
            Err(format!("{name:?} matches no bone{}", Name::did_you_mean(&near)))
        }
        [first, second, ..] => {
            Err(format!("{name:?} matches several bones; write \"#{first}\" or \"#{second}\""))
        }
    }
}

fn node_or_none(name: &str, nodes: NodeFinder) -> Result<Option<usize>, String> {
    (!name.is_empty()).then(|| node(name, nodes)).transpose()
}

fn direction(field: &'static str, key: &str, vector: Vec3) -> Result<Vec3, BodyError> {
    let error = || BodyError::new(field, key, "must be a finite direction that is not zero");
    vector.try_normalize().ok_or_else(error)
}
