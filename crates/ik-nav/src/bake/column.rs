//! The heights at which the capsule is free, at one point of the map: a line through its
//! configuration space. What it can stand on follows the rules of `Motor`.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::body::Body;
use crate::rect::Rect;
use crate::triangle::{Span, Triangle};

/// The side of the squares that triangles are sorted into, in cells.
const BIN: i32 = 4;
/// The share of its radius by which the body's axis may be beside the ground, as between planks.
const OVERHANG: f64 = 0.25;

/// A range of heights in which the capsule's foot is free.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// −∞ under everything.
    pub floor: f64,
    /// ∞ over everything.
    pub ceiling: f64,
    /// What the capsule touches when it is on the floor. On a step, this is as high as the top.
    pub contact: DVec3,
    pub is_walkable: bool,
}

impl Gap {
    /// The gap of a nearby column that the body gets into from this one's floor.
    pub fn facing(&self, column: &[Gap]) -> Option<usize> {
        let is_open =
            |(_, gap): &(usize, &Gap)| gap.floor < self.ceiling && self.floor < gap.ceiling;
        let rise = |gap: &Gap| (gap.floor - self.floor).abs();
        let open = column.iter().enumerate().filter(is_open);
        open.min_by(|a, b| rise(a.1).total_cmp(&rise(b.1))).map(|(index, _)| index)
    }
}

/// Tries the capsule anywhere in one rectangle.
pub(super) struct Probe<'a> {
    body: &'a Body,
    /// The first cell of the first bin.
    origin: IVec2,
    grid: Rect,
    bins: Vec<Vec<&'a Triangle>>,
    /// The latest column's spans, from the lowest up. They do not overlap.
    spans: Vec<Span>,
}

impl<'a> Probe<'a> {
    pub fn new(area: Rect, triangles: impl Iterator<Item = &'a Triangle>, body: &'a Body) -> Self {
        let (origin, reach) = (area.min, body.reach());
        let grid = Rect { min: IVec2::ZERO, max: (area.size() + BIN - 1) / BIN };
        let mut bins = vec![Vec::new(); grid.area() as usize];
        for triangle in triangles {
            let (low, high) = triangle.bounds();
            let bin_at = |point| (area.nearest_cell(point) - origin) / BIN;
            for bin in (Rect { min: bin_at(low - reach), max: bin_at(high + reach) + 1 }).cells() {
                if triangle.overlaps(Rect::square(origin + bin * BIN, BIN).bounds(reach)) {
                    bins[grid.index(bin)].push(triangle);
                }
            }
        }
        Self { body, origin, grid, bins, spans: Vec::new() }
    }

    /// Adds the gaps at a point, from the lowest up.
    pub fn column(&mut self, at: DVec2, gaps: &mut Vec<Gap>) {
        let near = &self.bins[self.grid.index((at.as_ivec2() - self.origin) / BIN)];
        self.spans.clear();
        for triangle in near {
            // In a fine mesh, most triangles are out of reach or add nothing to those before them.
            if let Some((low, high)) = triangle.span_bounds(at, self.body)
                && !self.spans.iter().any(|span| span.low <= low && high <= span.high)
                && let Some(span) = triangle.span(at, self.body)
            {
                insert(&mut self.spans, span);
            }
        }

        let ceiling = |index| self.spans.get(index).map_or(f64::INFINITY, |span: &Span| span.low);
        let (floor, contact) = (f64::NEG_INFINITY, DVec3::NEG_INFINITY);
        gaps.push(Gap { floor, ceiling: ceiling(0), contact, is_walkable: false });
        for (index, span) in self.spans.iter().enumerate() {
            let footing = footing(self.body, near, at, span);
            gaps.push(Gap {
                floor: span.high,
                ceiling: ceiling(index + 1),
                contact: span.contact.with_y(footing.unwrap_or(span.contact.y)),
                is_walkable: footing.is_some(),
            });
        }
    }
}

/// Merges it with those that it overlaps.
fn insert(spans: &mut Vec<Span>, mut new: Span) {
    let index = spans.iter().take_while(|span| span.high < new.low).count();
    while let Some(&old) = spans.get(index).filter(|old| old.low <= new.high) {
        new = Span { low: old.low.min(new.low), ..if old.high >= new.high { old } else { new } };
        spans.remove(index);
    }
    spans.insert(index, new);
}

/// The height of the ground that bears a body which rests on a span, if it can stand there.
fn footing(body: &Body, near: &[&Triangle], at: DVec2, span: &Span) -> Option<f64> {
    let Span { high: foot, contact, .. } = *span;
    let (to_contact, centre) = (contact.xz() - at, foot + body.radius);
    let is_gentle = centre - contact.y >= body.radius * body.min_normal_y;
    if is_gentle && to_contact.length_squared() <= (OVERHANG * body.radius).powi(2) {
        return Some(contact.y);
    }
    let (inward, look_ahead) = (to_contact.normalize_or_zero(), body.reach() - body.radius);
    let top_of_step = || {
        let (height, top) =
            ground(near, contact.xz() + inward * look_ahead, contact.y + body.radius)?;
        // It is higher than the contact on a riser that leans, and lower on a top that falls away.
        (top.is_walkable(body) && height >= contact.y - look_ahead).then_some(height.max(contact.y))
    };
    let height = if is_gentle { contact.y } else { top_of_step()? };
    // On steep stairs the axis is two steps behind the edge that bears the body.
    let lowest = foot - body.lift(body.min_normal_y) - 2.0 * body.climb(0.0);
    let has_ground = |at| ground(near, at, centre).is_some_and(|(height, _)| height >= lowest);
    (has_ground(at) || has_ground(at + inward * OVERHANG * body.radius)).then_some(height)
}

/// What a ray hits that goes down from `top`.
fn ground<'a>(near: &[&'a Triangle], at: DVec2, top: f64) -> Option<(f64, &'a Triangle)> {
    let hits = near.iter().filter_map(|&triangle| Some((triangle.height_at(at)?, triangle)));
    hits.filter(|&(height, _)| height <= top).max_by(|a, b| a.0.total_cmp(&b.0))
}
