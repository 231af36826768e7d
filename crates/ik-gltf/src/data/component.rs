//! The types of number that an accessor can hold.

use crate::Cause;

#[derive(Clone, Copy)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn from_code(code: u32) -> Result<Self, Cause> {
        match code {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            _ => Err(Cause::unexpected("componentType", code, "5120 to 5123, 5125 or 5126")),
        }
    }

    pub fn unsigned_from_code(code: u32) -> Result<Self, Cause> {
        match Self::from_code(code) {
            Ok(unsigned @ (Self::U8 | Self::U16 | Self::U32)) => Ok(unsigned),
            _ => Err(Cause::unexpected("componentType", code, "5121, 5123 or 5125 (unsigned)")),
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The bits of the component that `bytes` starts with.
    pub fn bits(self, bytes: &[u8]) -> u32 {
        bytes[..self.size()].iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    /// Converts a component's bits to a float. A normalised integer's range maps to -1..=1 or
    /// 0..=1.
    pub fn float(self, bits: u32, normalized: bool) -> f32 {
        let (value, largest) = match self {
            Self::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
            Self::U8 => (bits as f32, f32::from(u8::MAX)),
            Self::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
            Self::U16 => (bits as f32, f32::from(u16::MAX)),
            Self::U32 => (bits as f32, u32::MAX as f32),
            Self::F32 => return f32::from_bits(bits),
        };
        if normalized { (value / largest).max(-1.0) } else { value }
    }
}
