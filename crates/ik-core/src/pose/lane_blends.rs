//! Blends in lanes that never flip: a lane slerp, corrected in the few lanes that have a history.

use super::BlendHistory;
use super::blend_history::NARROW_DOT;
use crate::math::{Lane, Lanewise, MAX_LANES, Quat};

/// The running constraint's blend history in each lane. The runtime lends them only while some lane
/// has a partial weight.
#[derive(Default)]
pub(crate) struct LaneBlends {
    pub histories: [Option<BlendHistory>; MAX_LANES],
    pub is_lent: bool,
}

impl LaneBlends {
    /// The lanes in which the running constraint has a history.
    #[inline(always)]
    pub fn remembers<F: Lane>(&self, lanes: F) -> F::Mask {
        if !self.is_lent {
            return lanes.mask(|_| false);
        }
        lanes.mask(|lane| self.histories[lane].as_ref().is_some_and(BlendHistory::has_own_entries))
    }

    /// [`BlendHistory::blend`](super::BlendHistory::blend) in the lanes of `mask`, and the shortest
    /// way in the others.
    #[inline(always)]
    pub fn blend<F: Lane>(
        &mut self,
        key: usize,
        [from, to]: [Quat<F>; 2],
        weight: F,
        mask: F::Mask,
    ) -> Quat<F> {
        let short_way = from.blend(to, weight);
        if !self.is_lent {
            return short_way;
        }
        let is_wide = from.dot(to).magnitude().under(NARROW_DOT);
        let needs_history = mask & weight.under(1.0) & (is_wide | self.remembers(weight));
        if !F::any(needs_history) {
            return short_way;
        }
        let mut results = [Quat::IDENTITY; MAX_LANES];
        for (lane, result) in results.iter_mut().enumerate().take(F::WIDTH) {
            *result = short_way.lane(lane);
            let history = self.histories[lane].as_mut();
            if let Some(history) = history.filter(|_| F::is_set_in(needs_history, lane)) {
                let detour =
                    history.detour(key as u64, from.lane(lane), to.lane(lane), weight.get(lane));
                *result = detour.unwrap_or(*result);
            }
        }
        Quat::from_lanes(weight, |lane| &results[lane])
    }
}
