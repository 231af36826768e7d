//! Lua's own random number generator, xoshiro256** (Blackman and Vigna), with a state for each
//! script. The stock functions share one state across all of a host's Lua.

use std::sync::{Arc, Mutex, PoisonError};

use mlua::{Lua, Table, Value};

use super::Meter;
use super::arguments::{Arguments, function};

/// Adds `random` and `randomseed` to `math`.
pub(super) fn define(lua: &Lua, meter: &Arc<Meter>, math: &Table) -> mlua::Result<()> {
    let entity_seed = (meter.error_context.entity.to_bits().get().cast_signed(), 0);
    let generator = Arc::new(Mutex::new(Generator::new(entity_seed)));
    let shared = generator.clone();
    let random = move |arguments: &Arguments| {
        random(&mut shared.lock().unwrap_or_else(PoisonError::into_inner), arguments)
    };
    let randomseed = move |arguments: &Arguments| {
        let seed = if arguments.values.is_empty() { entity_seed } else { read_seed(arguments)? };
        *generator.lock().unwrap_or_else(PoisonError::into_inner) = Generator::new(seed);
        Ok(seed)
    };
    math.raw_set("random", function(lua, meter, "random", random)?)?;
    math.raw_set("randomseed", function(lua, meter, "randomseed", randomseed)?)
}

fn random(generator: &mut Generator, arguments: &Arguments) -> mlua::Result<Value> {
    let bits = generator.next();
    let (low, high) = match arguments.values.len() {
        0 => return Ok(Value::Number((bits >> 11) as f64 / (1_u64 << 53) as f64)),
        1 => match arguments.integer(0)? {
            0 => return Ok(Value::Integer(bits.cast_signed())),
            high => (1, high),
        },
        2 => (arguments.integer(0)?, arguments.integer(1)?),
        _ => return Err(arguments.fail("wrong number of arguments".into())),
    };
    if low > high {
        return Err(arguments.argument_error(0, "interval is empty"));
    }
    Ok(Value::Integer(low.wrapping_add_unsigned(generator.project(bits, high.abs_diff(low)))))
}

/// Reads the seed. If the first number has a fraction, as a time may, its bits are used.
fn read_seed(arguments: &Arguments) -> mlua::Result<(i64, i64)> {
    let bits = arguments.number(0)?.to_bits().cast_signed();
    let second = if arguments.is_given(1) { arguments.integer(1)? } else { 0 };
    Ok((arguments.integer(0).unwrap_or(bits), second))
}

struct Generator([u64; 4]);

impl Generator {
    fn new((first, second): (i64, i64)) -> Self {
        let mut generator = Self([first.cast_unsigned(), 0xff, second.cast_unsigned(), 0]);
        // Discard the first outputs, which are still correlated with the seed.
        for _ in 0..16 {
            generator.next();
        }
        generator
    }

    fn next(&mut self) -> u64 {
        let [a, b, c, d] = self.0;
        let (c, d) = (c ^ a, d ^ b);
        self.0 = [a ^ d, b ^ c, c ^ (b << 17), d.rotate_left(45)];
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    /// Maps `bits` to a uniform value in `0..=last`, by rejection sampling.
    fn project(&mut self, mut bits: u64, last: u64) -> u64 {
        let mask = u64::MAX.unbounded_shr(last.leading_zeros());
        while bits & mask > last {
            bits = self.next();
        }
        bits & mask
    }
}
