-- Catching errors, without a way to catch the meter's verdict or to run where it cannot look.
local env, kernel = ...
local caught, uncaught, metatables = kernel.caught, kernel.uncaught, kernel.metatables
local enrol, relay = kernel.enrol, kernel.relay

-- What Lua puts before the errors that it raises in these files, which have no line numbers.
local NOWHERE = string.match(select(2, pcall(function() return #nil end)), "^%S+ ")

local function tidy(thrown)
  local is_ours = type(thrown) == "string" and string.sub(thrown, 1, #NOWHERE) == NOWHERE
  if is_ours then return string.sub(thrown, #NOWHERE + 1) end
  return thrown
end

-- Passes on what `pcall` or `coroutine.resume` returned, once any error has been vetted.
local function vet(ok, ...)
  if ok then return true, ... end
  return false, tidy(caught((...)))
end
kernel.vet = vet

function env.pcall(...)
  if ... == nil then kernel.check(select("#", ...) > 0, 1, "pcall", "value expected") end
  return vet(pcall(...))
end

-- Hooks are off while Lua handles an error that came from one. That can only be an error from Rust
-- or a full Lua stack. A script's handler for those is put off until the stack has unwound.
local function may_be_from_hook(thrown)
  if type(thrown) ~= "string" then return type(thrown) == "userdata" end
  local ending = string.sub(thrown, -64)
  return string.find(ending, "stack overflow") and not string.find(ending, "C stack overflow$")
end

local function finish_xpcall(call, ok, ...)
  if ok then return true, ... end
  local _, thrown = vet(ok, ...)
  if call.is_put_off then _, thrown = vet(pcall(call.handler, thrown)) end
  return false, thrown
end

function env.xpcall(body, handler, ...)
  local call = { handler = kernel.expect("function", handler, 2, "xpcall"), is_put_off = false }
  local function handle(thrown)
    call.is_put_off = may_be_from_hook(thrown)
    if call.is_put_off then return thrown end
    kernel.charge(0)
    return handler(tidy(thrown))
  end
  return finish_xpcall(call, xpcall(body, handle, ...))
end

function env.setmetatable(...)
  local object, metatable = ...
  if type(metatable) ~= "table" then return relay(pcall(setmetatable, ...)) end
  -- Finalizers run with hooks off, and at moments that the script does not choose.
  if rawget(metatable, "__gc") ~= nil then error("scripts cannot use __gc", 2) end
  metatables[metatable] = true
  -- Instances of a class may be alike in all but the order in which they were made.
  return enrol((setmetatable(object, metatable)))
end

local is_reporting = false

-- Runs none of the script's code for an error that may be from a hook.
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
  thrown = tidy(thrown)
  is_reporting = true
  uncaught(thrown)
  is_reporting = false
end

-- The body of the script's thread. Like a main thread it must not yield, even in a host's function,
-- so it calls the handler from within `gsub`, which Lua cannot yield across.
function kernel.enter(...)
  local call, ok, thrown = table.pack(...), nil, nil
  string.gsub("", "", function()
    ok, thrown = xpcall(call[1], report, table.unpack(call, 2, call.n))
  end)
  return ok, not ok and thrown
end
