-- Argument checks for the files that follow. Each blames the caller of the function that uses it.
local _, kernel = ...

local function refuse(wanted, value, position, name)
  local problem = "bad argument #%d to '%s' (%s expected, got %s)"
  error(string.format(problem, position, name, wanted, math.type(value) or type(value)), 4)
end

function kernel.expect(wanted, value, position, name)
  if type(value) ~= wanted then refuse(wanted, value, position, name) end
  return value
end

function kernel.integer(value, position, name)
  return value ~= nil and math.tointeger(value) or refuse("integer", value, position, name)
end

function kernel.text(value, position, name)
  if type(value) == "string" then return value end
  return type(value) == "number" and tostring(value) or refuse("string", value, position, name)
end

-- Every later `...` copies a call's results in one instruction, so their number is bounded.
function kernel.bounded(...)
  local count = select("#", ...)
  if count > 16 then kernel.charge(count) end
  if count > 8000 then error("too many results", 2) end
  return ...
end
