-- Argument checks for the files that follow, and helpers that forward a stock function's results.
local _, kernel = ...

-- Raises the error at the caller of the function that made the check.
local function argument_error(position, name, problem)
  error(string.format("bad argument #%d to '%s' (%s)", position, name, problem), 4)
end

local function mismatch(wanted, value)
  local metatable = getmetatable(value)
  local name = type(metatable) == "table" and rawget(metatable, "__name")
  return wanted .. " expected, got " .. (type(name) == "string" and name or type(value))
end

function kernel.check(condition, position, name, problem)
  if not condition then argument_error(position, name, problem) end
end

function kernel.expect(wanted, value, position, name)
  if type(value) ~= wanted then argument_error(position, name, mismatch(wanted, value)) end
  return value
end

-- Use as `return forward(pcall(stock, ...))` to give a stock function's errors the script's line.
-- Only for a call that runs none of the script's code, whose errors must pass unchanged.
function kernel.forward(ok, ...)
  if ok then return ... end
  local thrown = ...
  if type(thrown) ~= "string" or thrown == kernel.OUT_OF_MEMORY then error(thrown, 0) end
  error((string.gsub(thrown, "^(bad argument #%d+ to ')%w+%.", "%1")), 2)
end

-- Charges for and limits a call's results, since each later `...` copies them all in one
-- instruction.
function kernel.bounded(...)
  local count = select("#", ...)
  if count > 16 then kernel.charge(count) end
  if count > 8000 then error("too many results", 2) end
  return ...
end
