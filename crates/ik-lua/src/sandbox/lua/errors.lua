-- Catching errors, without a way to catch the meter's verdict or to run where it cannot look.
local env, kernel = ...
local caught, uncaught, metatables = kernel.caught, kernel.uncaught, kernel.metatables

-- Passes on what `pcall` or `coroutine.resume` returned, once any error has been vetted.
local function vet(ok, ...)
  if ok then return true, ... end
  return false, caught((...))
end
kernel.vet = vet

function env.pcall(...)
  return vet(pcall(...))
end

local function handle(handler, ok, ...)
  if ok then return true, ... end
  local _, message = vet(pcall(handler, ...))
  return false, message
end

-- The handler runs after the stack has unwound. Lua would run it before, with hooks off.
function env.xpcall(body, handler, ...)
  kernel.expect("function", handler, 2, "xpcall")
  return handle(handler, vet(pcall(body, ...)))
end

function env.setmetatable(object, metatable)
  if type(metatable) == "table" then
    -- Finalizers run with hooks off, and at moments that the script does not choose.
    if rawget(metatable, "__gc") ~= nil then error("scripts cannot use __gc", 2) end
    metatables[metatable] = true
  end
  return setmetatable(object, metatable)
end

local is_reporting = false

local function report(thrown)
  -- mlua throws a Rust panic again from any Rust function that is given it, as `uncaught` was.
  if is_reporting then
    is_reporting = false
    return thrown
  end
  if type(thrown) ~= "userdata" and type(thrown) ~= "string" then
    local ok, text = pcall(kernel.tostring, thrown)
    if ok then thrown = text end
  end
  is_reporting = true
  uncaught(thrown)
  is_reporting = false
end

-- The body of the script's thread. An error from within a hook is userdata or a string, so `report`
-- runs none of the script's code while hooks are off.
function kernel.enter(handler, ...)
  local ok, thrown = xpcall(handler, report, ...)
  return ok, not ok and thrown
end
