//! The buffer of planted feet: what is in it, and what is read from it after a solve.
//!
//! It holds the clip's up in the root's space and each [`Sole`], which are measured once, then a
//! [`Body`], and then the [`KEPT_CELLS`] of each [`Foot`].

use std::ops::Range;

use super::context::Level;
use super::foot::{Foot, KEPT_CELLS};
use super::hips::Hips;
use super::root::Root;
use super::sole::Sole;
use crate::constraint::{FootEvent, FootEventKind, GizmoContext, InitContext};
use crate::constraints::foot_ik::layout::Layout;
use crate::math::{Lane, Lanewise, ONE_LANE, Quat, Vec3, cells_of, lanewise};
use crate::query::Gizmo;

lanewise! {
    pub(super) struct Body<F> {
        pub level: Level<F>,
        pub root: Root<F>,
        pub hips: Hips<F>,
    }
}

/// Where each part starts, in cells.
impl Layout {
    #[inline(always)]
    pub(super) fn sole_at(&self, leg: usize) -> usize {
        cells_of::<Vec3>() + leg * cells_of::<Sole>()
    }

    #[inline(always)]
    pub(super) fn body_at(&self) -> usize {
        self.sole_at(self.legs.len())
    }

    #[inline(always)]
    pub(super) fn foot_cells(&self, leg: usize) -> Range<usize> {
        let first = self.body_at() + cells_of::<Body>() + leg * KEPT_CELLS;
        first..first + KEPT_CELLS
    }
}

pub(in crate::constraints::foot_ik) fn buffer_len(layout: &Layout) -> usize {
    layout.foot_cells(layout.legs.len()).start
}

/// Soles outlive a reset, since bones with no rest pose may lie anywhere by then.
pub(in crate::constraints::foot_ik) fn reset(layout: &Layout, buffer: &mut [f32]) {
    buffer[layout.body_at()..].fill(0.0);
}

/// Measures the soles of one lane. `local_up` is the settings' `up` in the root's space.
#[cold]
#[inline(never)]
pub(super) fn measure_soles<F: Lane>(
    layout: &Layout,
    context: &InitContext,
    local_up: Vec3,
    buffer: &mut [F::Stored],
    lane: usize,
) {
    // The skeleton's nearest axis, so that one that starts on a slope is measured as on the flat.
    let rest = layout.root.map_or(Quat::IDENTITY, |it| context.authored.rest[it].rotation.into());
    let local_up = rest.inverse() * (rest * local_up).nearest_axis();
    let is_measured = Vec3::<F>::read_lane(buffer, lane) == local_up;
    Vec3::<F>::write_lane(local_up, buffer, lane);
    for (index, leg) in layout.legs.iter().enumerate() {
        let cells = &mut buffer[layout.sole_at(index)..];
        let sole = Sole::<F>::read_lane(cells, lane);
        if !(is_measured && sole.is_from_entities.get() && sole.is_usable()) {
            Sole::<F>::write_lane(Sole::at_rest(leg, layout.root, local_up, context), cells, lane);
        }
    }
}

/// A foot with only what is kept from frame to frame.
fn kept_foot(cells: &[f32]) -> Foot {
    let mut whole = [0.0; cells_of::<Foot>()];
    whole[..KEPT_CELLS].copy_from_slice(cells);
    Foot::read(ONE_LANE, &whole)
}

#[inline]
pub(in crate::constraints::foot_ik) fn add_events(
    layout: &Layout,
    buffer: &[f32],
    events: &mut Vec<FootEvent>,
) {
    events.reserve(layout.legs.len());
    for leg in 0..layout.legs.len() {
        // `Foot::event` comes first.
        let cells = &buffer[layout.foot_cells(leg)];
        if cells[0] != 0.0 {
            let Foot { event, floor, .. } = kept_foot(cells);
            let kind = if event > 0.0 { FootEventKind::Plant } else { FootEventKind::Lift };
            let (position, normal) = (floor.plane.point.into(), floor.plane.normal.into());
            events.push(FootEvent { kind, leg, position, normal, body: floor.plane.body.id() });
        }
    }
}

/// Draws each sole, and where each swinging foot expects to land.
pub(in crate::constraints::foot_ik) fn draw(layout: &Layout, gizmos: &mut GizmoContext) {
    let Some(buffer) = gizmos.result.buffer else { return };
    let Body { level, .. } = Body::read(ONE_LANE, &buffer[layout.body_at()..]);
    for foot in (0..layout.legs.len()).map(|leg| kept_foot(&buffer[layout.foot_cells(leg)])) {
        let place = |offset| glam::Vec3::from(foot.floor.plane.point + level.in_world(offset));
        let [heel, ball, tip] = foot.pins.map(place);
        gizmos.draw.line(Gizmo::Chain, heel, ball);
        gizmos.draw.line(Gizmo::Chain, ball, tip);
        if foot.landing.is_known.get() {
            gizmos.draw.point(Gizmo::Target, place(foot.landing.offset));
        }
    }
}
