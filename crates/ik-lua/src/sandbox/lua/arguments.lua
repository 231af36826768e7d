-- Argument checks for the files that follow, and ways to pass on what a stock function gave.
local _, kernel = ...

-- Blames the caller of the function that made the check.
local function refuse(position, name, problem)
  error(string.format("bad argument #%d to '%s' (%s)", position, name, problem), 4)
end

local function mismatch(wanted, value)
  local metatable = getmetatable(value)
  local name = type(metatable) == "table" and rawget(metatable, "__name")
  return wanted .. " expected, got " .. (type(name) == "string" and name or type(value))
end

function kernel.check(condition, position, name, problem)
  if not condition then refuse(position, name, problem) end
end

function kernel.expect(wanted, value, position, name)
  if type(value) ~= wanted then refuse(position, name, mismatch(wanted, value)) end
  return value
end

-- As `return relay(pcall(stock, ...))`, gives the stock function's errors the script's line.
-- Only for a call that runs none of the script's code, whose errors must pass unchanged.
function kernel.relay(ok, ...)
  if ok then return ... end
  local thrown = ...
  if type(thrown) ~= "string" or thrown == kernel.OUT_OF_MEMORY then error(thrown, 0) end
  error((string.gsub(thrown, "^(bad argument #%d+ to ')%w+%.", "%1")), 2)
end

-- Every later `...` copies a call's results in one instruction, so their number is bounded.
function kernel.bounded(...)
  local count = select("#", ...)
  if count > 16 then kernel.charge(count) end
  if count > 8000 then error("too many results", 2) end
  return ...
end
