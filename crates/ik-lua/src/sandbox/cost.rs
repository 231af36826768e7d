//! The cost of each operation, as the number of Lua instructions that take about as long.

/// Crossing into Rust and back.
pub const CALL: u64 = 20;
/// Making and catching an error.
pub const ERROR: u64 = 400;
/// A new coroutine. This also covers its instructions if it ends before the hook first runs.
pub const COROUTINE: u64 = 200;
/// Fetching and sorting one key of a table.
pub const KEY: u64 = 20;
/// A call of the control API.
pub const CONTROL: u64 = 200;
/// A line in the log. Expensive, so that a flood of output ends soon.
pub const LOG_LINE: u64 = 500;
