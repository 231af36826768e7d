//! Moves whole structs of numbers in and out of lanes.

use super::Lane;

/// A struct of lane values, whose `One` is the same struct for a single character.
pub(crate) trait Lanewise<F: Lane>: Copy {
    type One: Copy + 'static;
    /// The number of lane values in the struct.
    const CELLS: usize;

    /// The same scalar struct in every lane.
    fn broadcast(lanes: F, one: &Self::One) -> Self;
    /// Builds the struct from each lane's scalar struct. They are borrowed, since a copy of each for
    /// every field is slow to compile.
    fn from_lanes<'a>(lanes: F, one: impl Fn(usize) -> &'a Self::One + Copy) -> Self;
    fn lane(&self, lane: usize) -> Self::One;
    fn select(mask: F::Mask, yes: Self, no: Self) -> Self;
    /// The sum of every number, which is finite only if they all are.
    fn element_sum(&self) -> F;
    fn read(lanes: F, cells: &[F::Stored]) -> Self;
    fn write(self, cells: &mut [F::Stored]);
    /// Reads one lane. Much faster than `read` followed by `lane`, which copies every lane.
    fn read_lane(cells: &[F::Stored], lane: usize) -> Self::One;
    fn write_lane(one: Self::One, cells: &mut [F::Stored], lane: usize);

    /// As [`from_lanes`](Self::from_lanes), with structs that `one` computes, once for each lane.
    #[inline(always)]
    fn gather(lanes: F, one: impl Fn(usize) -> Self::One) -> Self {
        if const { F::WIDTH == 1 } {
            return Self::broadcast(lanes, &one(0));
        }
        let each = [one(0), one(1), one(2), one(3), one(4), one(5), one(6), one(7)];
        Self::from_lanes(lanes, |lane| &each[lane])
    }
}

/// A branchless `if`: `yes` in the lanes where the mask is set, else `no`.
#[inline(always)]
pub(crate) fn select<F: Lane, T: Lanewise<F>>(mask: F::Mask, yes: T, no: T) -> T {
    T::select(mask, yes, no)
}

/// [`select`] for a mask that is rarely set. The compiler then computes `yes` only when it is
/// needed, and later instructions need not wait for the mask.
#[inline(always)]
pub(crate) fn select_unlikely<F: Lane, T: Lanewise<F>>(mask: F::Mask, yes: T, no: T) -> T {
    if F::any(mask) {
        branches::mark_unlikely();
        return T::select(mask, yes, no);
    }
    no
}

impl<F: Lane> Lanewise<F> for F {
    type One = f32;
    const CELLS: usize = 1;

    #[inline(always)]
    fn broadcast(lanes: F, one: &f32) -> F {
        lanes.splat(*one)
    }
    #[inline(always)]
    fn from_lanes<'a>(lanes: F, one: impl Fn(usize) -> &'a f32 + Copy) -> F {
        lanes.per_lane(|lane| *one(lane))
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self.get(lane)
    }
    #[inline(always)]
    fn select(mask: F::Mask, yes: F, no: F) -> F {
        F::choose(mask, yes, no)
    }
    #[inline(always)]
    fn element_sum(&self) -> F {
        *self
    }
    #[inline(always)]
    fn read(lanes: F, cells: &[F::Stored]) -> F {
        lanes.load(&cells[0])
    }
    #[inline(always)]
    fn write(self, cells: &mut [F::Stored]) {
        cells[0] = self.store();
    }
    #[inline(always)]
    fn read_lane(cells: &[F::Stored], lane: usize) -> f32 {
        F::as_floats(&cells[0])[lane]
    }
    #[inline(always)]
    fn write_lane(one: f32, cells: &mut [F::Stored], lane: usize) {
        F::as_floats_mut(&mut cells[0])[lane] = one;
    }
}

impl<F: Lane, T: Lanewise<F>, const N: usize> Lanewise<F> for [T; N] {
    type One = [T::One; N];
    const CELLS: usize = N * T::CELLS;

    #[inline(always)]
    fn broadcast(lanes: F, one: &Self::One) -> Self {
        array_of(
            #[inline(always)]
            |index| T::broadcast(lanes, &one[index]),
        )
    }
    #[inline(always)]
    fn from_lanes<'a>(lanes: F, one: impl Fn(usize) -> &'a Self::One + Copy) -> Self {
        array_of(
            #[inline(always)]
            |index| T::from_lanes(lanes, move |lane| &one(lane)[index]),
        )
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> Self::One {
        array_of(|index| self[index].lane(lane))
    }
    #[inline(always)]
    fn select(mask: F::Mask, yes: Self, no: Self) -> Self {
        array_of(
            #[inline(always)]
            |index| T::select(mask, yes[index], no[index]),
        )
    }
    #[inline(always)]
    fn element_sum(&self) -> F {
        let mut sum = self[0].element_sum();
        for item in &self[1..] {
            sum = sum + item.element_sum();
        }
        sum
    }
    #[inline(always)]
    fn read(lanes: F, cells: &[F::Stored]) -> Self {
        array_of(
            #[inline(always)]
            |index| T::read(lanes, &cells[index * T::CELLS..]),
        )
    }
    #[inline(always)]
    fn write(self, cells: &mut [F::Stored]) {
        for index in 0..N {
            self[index].write(&mut cells[index * T::CELLS..]);
        }
    }
    #[inline(always)]
    fn read_lane(cells: &[F::Stored], lane: usize) -> Self::One {
        array_of(|index| T::read_lane(&cells[index * T::CELLS..], lane))
    }
    #[inline(always)]
    fn write_lane(one: Self::One, cells: &mut [F::Stored], lane: usize) {
        for index in 0..N {
            T::write_lane(one[index], &mut cells[index * T::CELLS..], lane);
        }
    }
}

/// `array::from_fn` that is always inlined, for an array that is not empty.
#[inline(always)]
fn array_of<T: Copy, const N: usize>(item: impl Fn(usize) -> T) -> [T; N] {
    let mut array = [item(0); N];
    #[expect(clippy::needless_range_loop, reason = "an iterator adapter may not be inlined")]
    for index in 1..N {
        array[index] = item(index);
    }
    array
}

/// Declares a struct that is generic over the lane type `F`, and implements [`Lanewise`] for it.
macro_rules! lanewise {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident<F> {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $vis struct $name<F = f32> {
            $($(#[$field_meta])* $field_vis $field: $type,)+
        }

        impl<F: $crate::math::Lane> $crate::math::Lanewise<F> for $name<F> {
            type One = $name<f32>;
            const CELLS: usize = 0 $(+ <$type as $crate::math::Lanewise<F>>::CELLS)+;

            #[inline(always)]
            fn broadcast(lanes: F, one: &$name<f32>) -> Self {
                Self { $($field: $crate::math::Lanewise::broadcast(lanes, &one.$field),)+ }
            }
            #[inline(always)]
            fn from_lanes<'a>(lanes: F, one: impl Fn(usize) -> &'a $name<f32> + Copy) -> Self {
                Self {
                    $($field: <$type as $crate::math::Lanewise<F>>::from_lanes(
                        lanes,
                        move |lane| &one(lane).$field,
                    ),)+
                }
            }
            #[inline(always)]
            fn lane(&self, lane: usize) -> $name<f32> {
                $name { $($field: $crate::math::Lanewise::<F>::lane(&self.$field, lane),)+ }
            }
            #[inline(always)]
            fn select(mask: F::Mask, yes: Self, no: Self) -> Self {
                Self { $($field: $crate::math::select::<F, _>(mask, yes.$field, no.$field),)+ }
            }
            #[inline(always)]
            fn element_sum(&self) -> F {
                $crate::math::lanewise!(@sum $($crate::math::Lanewise::<F>::element_sum(&self.$field)),+)
            }
            #[inline(always)]
            fn read(lanes: F, mut cells: &[F::Stored]) -> Self {
                let mut next = |count| cells.split_off(..count).unwrap_or_default();
                Self {
                    $($field: $crate::math::Lanewise::read(lanes, next(<$type as $crate::math::Lanewise<F>>::CELLS)),)+
                }
            }
            #[inline(always)]
            fn write(self, mut cells: &mut [F::Stored]) {
                $($crate::math::Lanewise::<F>::write(
                    self.$field,
                    cells.split_off_mut(..<$type as $crate::math::Lanewise<F>>::CELLS).unwrap_or_default(),
                );)+
            }
            #[inline(always)]
            fn read_lane(mut cells: &[F::Stored], lane: usize) -> $name<f32> {
                let mut next = |count| cells.split_off(..count).unwrap_or_default();
                $name {
                    $($field: <$type as $crate::math::Lanewise<F>>::read_lane(next(<$type as $crate::math::Lanewise<F>>::CELLS), lane),)+
                }
            }
            #[inline(always)]
            fn write_lane(one: $name<f32>, mut cells: &mut [F::Stored], lane: usize) {
                $(<$type as $crate::math::Lanewise<F>>::write_lane(
                    one.$field,
                    cells.split_off_mut(..<$type as $crate::math::Lanewise<F>>::CELLS).unwrap_or_default(),
                    lane,
                );)+
            }
        }

    };
    (@sum $first:expr $(, $rest:expr)*) => { $first $(+ $rest)* };
}
pub(crate) use lanewise;

lanewise! {
    /// A mask that can be stored, as 1 or 0.
    pub(crate) struct Flag<F> {
        value: F,
    }
}

impl<F: Lane> Flag<F> {
    #[inline(always)]
    pub fn new(lanes: F, mask: F::Mask) -> Self {
        Self { value: lanes.splat(1.0).masked(mask) }
    }

    #[inline(always)]
    pub fn get(self) -> F::Mask {
        self.value.over(0.0)
    }

    #[inline(always)]
    pub fn set(&mut self, mask: F::Mask) {
        *self = Self::new(self.value, mask);
    }
}

impl From<bool> for Flag {
    #[inline(always)]
    fn from(is_set: bool) -> Self {
        Self { value: f32::from(is_set) }
    }
}

/// A struct of lane values that are all zero.
#[inline(always)]
pub(crate) fn zeroed<F: Lane, T: Lanewise<F, One: Default>>(lanes: F) -> T {
    T::broadcast(lanes, &Default::default())
}

/// `[a, b].map(|x| body)` for lane code, where a closure may not be inlined.
macro_rules! each {
    ($array:expr, |$item:pat_param| $body:expr) => {
        $crate::math::map_inlined(
            $array,
            #[inline(always)]
            |$item| $body,
        )
    };
}
pub(crate) use each;

#[inline(always)]
pub(crate) fn map_inlined<T: Copy, U: Copy, const N: usize>(
    array: [T; N],
    map: impl Fn(T) -> U,
) -> [U; N] {
    array_of(
        #[inline(always)]
        |index| map(array[index]),
    )
}
