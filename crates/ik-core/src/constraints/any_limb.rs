//! A limb of two bones or more, for constraints that work out their own goals one character at a time.

use super::chain::{Aim, Reacher};
use super::concertina::Concertina;
use super::limb::{Chain, Goal, LimbMemory};
use super::{BadInput, ChainMethod, Field, SetupError, Site, Soft};
use crate::math::{Axes, Frame, Point};
use crate::pipeline::View;
use crate::record::record;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct AnyLimb {
    /// From the top to the end, with whatever rides along between them.
    pub joints: Vec<usize>,
    /// `None` for a longer limb, which is solved as `ChainIk` does.
    pub two_bones: Option<Chain>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LimbState {
    memory: LimbMemory<f32>,
    reacher: Reacher,
    /// For the leg of an animated character: the way that its foot points, in world axes. A knee that
    /// starts all but straight goes there, and a longer leg keeps its zigzag.
    pub front: Option<Point>,
}

record!(LimbState { memory, reacher, front });

impl AnyLimb {
    /// The limb down to `end`, which `field` names. With no `top` it is two bones long. With a
    /// `mid` it bends there alone.
    pub fn new(
        site: &Site,
        field: Field,
        [top, mid]: [Option<usize>; 2],
        end: usize,
    ) -> Result<Self, SetupError> {
        let stray =
            |top| SetupError::NotAbove { field, bone: site.name(top), lower: site.name(end) };
        if let (Some(top), None) = (top, mid) {
            let joints =
                site.path(top, end).filter(|joints| joints.len() > 1).ok_or_else(|| stray(top))?;
            if joints.len() != 3 {
                return Ok(Self { joints, two_bones: None });
            }
        }
        let chain = Chain::new(site.skeleton, Some(field), [top, mid], end)?;
        Ok(Self {
            joints: site.path(chain.upper, end).ok_or_else(|| stray(chain.upper))?,
            two_bones: Some(chain),
        })
    }

    pub fn top(&self) -> usize {
        self.joints[0]
    }

    pub fn end(&self) -> usize {
        self.joints[self.joints.len() - 1]
    }

    /// Bends it toward `target`, which is from the character's origin. `space` is the frame of the
    /// top's parent, and `pole` a direction in that, or zero. The end keeps its local rotation,
    /// unless it is given world axes to take, without its own scale.
    pub fn reach(
        &self,
        state: &mut LimbState,
        space: &Frame<f32>,
        (target, pole, end_axes): (Point, Point, Option<Axes<f32>>),
        view: &mut View,
    ) -> Result<(), BadInput> {
        let target = space.axes.to_inner(target - space.point(view.local(self.top()).translation));
        let end_axes = end_axes.map(|axes| space.axes.axes_to_inner(axes));
        let Some(chain) = &self.two_bones else {
            let zigzag =
                state.front.and_then(|_| Concertina::new(&self.joints, |joint| view.local(joint)));
            if let Some(zigzag) = zigzag {
                zigzag.reach(target, view);
                let solved = space.axes.axes_to_inner(view.space_of(self.end()).axes);
                self.turn_end(solved, end_axes, view);
                return Ok(());
            }
            // A leg is near its animated shape, so the finish does nearly all the work.
            let tolerance = 2e-5 * view.length_scale() / space.axes.greatest_scale();
            let aim = Aim {
                target,
                pole,
                soft: Soft::Off,
                method: ChainMethod::Fabrik,
                sweeps: 1,
                steps: 16,
                tolerance,
            };
            let [_, solved] = state.reacher.reach(&self.joints, &aim, view)?;
            self.turn_end(solved, end_axes, view);
            return Ok(());
        };
        let limb = chain.measure(view.locals());
        if view.is_first_frame {
            let outset = view.outset();
            let is_bent =
                limb.is_clearly_bent() || chain.measure(outset.authored).is_clearly_bent();
            state.memory = match state.front.filter(|_| !is_bent) {
                Some(front) => LimbMemory::toward(&limb, space.axes.to_inner(front)),
                None => chain.start(&outset),
            };
        }
        let goal = Goal { offset: target, reach: target.length() / limb.length(), pole };
        let bend = limb.bend(&goal, &mut state.memory, view.dt);
        let turns = limb.bent(&bend);
        view.set_rotation(chain.upper, turns.upper);
        view.set_rotation(chain.mid, turns.mid);
        if let Some(axes) = end_axes {
            view.set_rotation(chain.end, limb.end_along(axes, &bend, &turns));
        }
        Ok(())
    }

    /// Both are in the space of the top's parent.
    fn turn_end(&self, parent: Axes<f32>, wanted: Option<Axes<f32>>, view: &mut View) {
        if let Some(axes) = wanted {
            view.set_rotation(self.end(), parent.axes_to_inner(axes).rotation());
        }
    }
}
