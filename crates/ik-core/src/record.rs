//! Running state as little-endian bytes.
//!
//! Saved bytes outlive a release. Whoever changes what a type records raises [`VERSION`], and has
//! the older form read as before: `tests/world/saved` of `ik-world` holds a file of each.

use std::fmt;

use glam::{Quat, Vec3};

use crate::{BodyId, Name, Transform};

const VERSION: u8 = 1;

/// Saved state is cut short, is damaged, belongs to something else, or is from a later release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadState;

impl fmt::Display for BadState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the saved state is damaged, of something else, or from a later release")
    }
}

impl std::error::Error for BadState {}

pub(crate) trait Record {
    fn save(&self, out: &mut Vec<u8>);
    /// In place, so that lists keep their memory. After `None`, the value means nothing.
    fn load(&mut self, from: &mut &[u8]) -> Option<()>;
}

/// Records a struct field by field. Each field must be listed: before `skip`, or after it if every
/// frame works it out anew. `where` says what the solver relies on.
macro_rules! record {
    ($type:ty { $($field:ident),* $(; skip $($skipped:ident),+)? } $(where $holds:expr)?) => {
        impl $crate::record::Record for $type {
            #[inline]
            fn save(&self, out: &mut Vec<u8>) {
                let Self { $($field,)* $($($skipped: _,)+)? } = self;
                $($crate::record::Record::save($field, out);)*
            }

            #[inline]
            fn load(&mut self, from: &mut &[u8]) -> Option<()> {
                $($crate::record::Record::load(&mut self.$field, from)?;)*
                $(let holds: fn(&Self) -> bool = $holds;
                holds(self).then_some(())?;)?
                Some(())
            }
        }
    };
}
pub(crate) use record;

/// Records an enum with no fields by its place in this list, to which new variants are appended.
macro_rules! record_variants {
    ($type:ident: $($variant:ident),+) => {
        impl $crate::record::Record for $type {
            fn save(&self, out: &mut Vec<u8>) {
                // Fails to compile if a variant is missing.
                let ($(Self::$variant)|+) = self;
                out.extend([$(Self::$variant),+].iter().position(|it| it == self).map(|it| it as u8));
            }

            fn load(&mut self, from: &mut &[u8]) -> Option<()> {
                *self = *[$(Self::$variant),+].get(usize::from($crate::record::take::<u8>(from)?))?;
                Some(())
            }
        }
    };
}
pub(crate) use record_variants;

pub(crate) fn write_whole(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.push(VERSION);
    write(out);
}

pub(crate) fn read_whole(
    mut saved: &[u8],
    read: impl FnOnce(&mut &[u8]) -> Option<()>,
) -> Result<(), BadState> {
    take::<u8>(&mut saved).filter(|&version| version == VERSION).ok_or(BadState)?;
    read(&mut saved).filter(|()| saved.is_empty()).ok_or(BadState)
}

pub(crate) fn take<T: Record + Default>(from: &mut &[u8]) -> Option<T> {
    let mut value = T::default();
    value.load(from).map(|()| value)
}

pub(crate) fn write_numbers(numbers: &[f32], out: &mut Vec<u8>) {
    numbers.len().save(out);
    out.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
}

/// Returns how many were saved. Any past those become zero.
pub(crate) fn read_numbers(numbers: &mut [f32], from: &mut &[u8]) -> Option<usize> {
    let count = take::<usize>(from)?;
    let mut saved = from.split_off(..count.checked_mul(4)?)?.as_chunks().0.iter();
    numbers.fill_with(|| saved.next().map_or(0.0, |&bytes| f32::from_le_bytes(bytes)));
    Some(count)
}

macro_rules! record_numbers {
    ($($type:ty),+) => {$(
        impl Record for $type {
            #[inline]
            fn save(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn load(&mut self, from: &mut &[u8]) -> Option<()> {
                let (bytes, rest) = from.split_first_chunk()?;
                (*self, *from) = (Self::from_le_bytes(*bytes), rest);
                Some(())
            }
        }
    )+};
}
record_numbers!(u8, u32, u64, f32);

/// Records one type as another.
macro_rules! record_as {
    ($($type:ty as $saved:ty: $to:expr, $from:expr;)+) => {$(
        impl Record for $type {
            #[inline]
            fn save(&self, out: &mut Vec<u8>) {
                let to: fn(Self) -> $saved = $to;
                to(*self).save(out);
            }

            #[inline]
            fn load(&mut self, from: &mut &[u8]) -> Option<()> {
                *self = take::<$saved>(from).map($from)?;
                Some(())
            }
        }
    )+};
}
record_as! {
    bool as u8: u8::from, |byte| byte != 0;
    usize as u32: |it| it.try_into().unwrap_or(u32::MAX), |it| it as usize;
    BodyId as u64: |it| it.0, BodyId;
    Vec3 as [f32; 3]: Vec3::into, Vec3::from;
    Quat as [f32; 4]: Quat::into, Quat::from_array;
}
record!(Transform { rotation, translation, scale });

impl Record for Name {
    fn save(&self, out: &mut Vec<u8>) {
        self.len().save(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        let len = take(from)?;
        let bytes = from.split_off(..len)?;
        if self.as_bytes() != bytes {
            *self = str::from_utf8(bytes).ok()?.into();
        }
        Some(())
    }
}

impl<T: Record + Default> Record for Option<T> {
    #[inline]
    fn save(&self, out: &mut Vec<u8>) {
        self.is_some().save(out);
        self.iter().for_each(|value| value.save(out));
    }

    #[inline]
    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        *self = if take(from)? { Some(take(from)?) } else { None };
        Some(())
    }
}

impl<T: Record + Default> Record for Vec<T> {
    fn save(&self, out: &mut Vec<u8>) {
        self.len().save(out);
        self.iter().for_each(|item| item.save(out));
    }

    /// It grows as it reads, so a false length takes no memory.
    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        let len = take(from)?;
        self.truncate(len);
        self.iter_mut().try_for_each(|item| item.load(from))?;
        (self.len()..len).try_for_each(|_| take(from).map(|item| self.push(item)))
    }
}

impl<T: Record, const N: usize> Record for [T; N] {
    #[inline]
    fn save(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.save(out));
    }

    #[inline]
    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        self.iter_mut().try_for_each(|item| item.load(from))
    }
}

impl<A: Record, B: Record> Record for (A, B) {
    #[inline]
    fn save(&self, out: &mut Vec<u8>) {
        self.0.save(out);
        self.1.save(out);
    }

    #[inline]
    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        self.0.load(from).and_then(|()| self.1.load(from))
    }
}

impl<T: Record> Record for Box<T> {
    fn save(&self, out: &mut Vec<u8>) {
        T::save(self, out);
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        T::load(self, from)
    }
}
