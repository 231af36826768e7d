//! What is measured of a model's clips, once for each.

use std::sync::{Arc, OnceLock};

use super::Model;
use crate::animation::{ClipLibrary, Foot, Gait, Legs, ModelLookup};
use crate::body::{BodySource, Recognition, Sole};
use crate::constraint::{DerivedData, ModelContext};

/// Found when it is first asked for, and dropped when the clips or the body change.
#[derive(Clone, Debug, Default)]
pub(super) struct Measurements {
    gaits: OnceLock<Box<[OnceLock<Gait>]>>,
    derived: DerivedData,
}

impl Model {
    /// A clip's speed, heading and foot contacts. They are measured at the first call.
    ///
    /// A body with no legs has only the speed of the clip's root motion.
    pub fn gait(&self, clip: usize) -> Option<&Gait> {
        (clip < self.clips().len()).then(|| self.gait_of(clip))
    }

    fn legs(&self) -> Legs {
        let body = self.body();
        let of_humanoid = body.humanoid.iter().flat_map(|body| body.legs());
        let of_creature = body.creature().into_iter().flat_map(|body| &body.legs);
        let legs = (of_humanoid.map(|leg| (leg.end, leg.length)))
            .chain(of_creature.map(|leg| (leg.foot, leg.length)));
        let foot = |(index, (ankle, leg_length))| {
            let toe = body.soles.get(index).and_then(|sole: &Sole| sole.toe);
            Foot { joints: [ankle].into_iter().chain(toe).collect(), leg_length }
        };
        Legs {
            feet: legs.enumerate().map(foot).collect(),
            to_upright: body.facing_in_clips.correction().into(),
        }
    }
}

impl ModelLookup for Model {
    fn library(&self) -> &Arc<ClipLibrary> {
        &self.library
    }

    fn find_node(&self, name: &str) -> Option<usize> {
        self.find_node(name)
    }

    fn gait_of(&self, clip: usize) -> &Gait {
        let gaits = &self.measurements.gaits;
        let gaits = gaits.get_or_init(|| vec![OnceLock::new(); self.clips().len()].into());
        gaits[clip]
            .get_or_init(|| Gait::measure(&self.clips()[clip], self.skeleton(), &self.legs()))
    }
}

impl ModelContext for Model {
    fn body(&self) -> &Recognition {
        self.body()
    }

    fn body_source(&self) -> BodySource<'_> {
        self.body_source()
    }

    fn derived(&self) -> &DerivedData {
        &self.measurements.derived
    }
}
