//! Which types of component a world has. A query for any other costs time in every archetype.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

use hecs::World;

/// A Bloom filter of types: it may hold one that is absent, and never lacks one that is present.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Presence([u64; 16]);

impl Presence {
    pub fn of(world: &World) -> Self {
        let mut presence = Self::default();
        for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
            for (word, bit) in archetype.component_types().map(place_of) {
                presence.0[word] |= bit;
            }
        }
        presence
    }

    #[inline]
    pub fn may_have<C: 'static>(&self) -> bool {
        self.may_have_type(TypeId::of::<C>())
    }

    #[inline]
    pub fn may_have_type(&self, type_id: TypeId) -> bool {
        let (word, bit) = place_of(type_id);
        self.0[word] & bit != 0
    }
}

#[inline]
fn place_of(type_id: TypeId) -> (usize, u64) {
    let mut bits = Bits(0);
    type_id.hash(&mut bits);
    ((bits.0 >> 6) as usize % 16, 1 << (bits.0 % 64))
}

/// A type's id is a hash already.
struct Bits(u64);

impl Hasher for Bits {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.0 = self.0.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn write_u64(&mut self, bits: u64) {
        self.0 ^= bits;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
