-- Protected calls that can neither catch the error that stops a script nor run code unmetered.
local env, kernel = ...
local caught, uncaught, metatables = kernel.caught, kernel.uncaught, kernel.metatables
local assign_serial, forward = kernel.assign_serial, kernel.forward

-- The prefix that Lua gives to errors raised in these files, which have no line numbers.
local NO_LINE_PREFIX = string.match(select(2, pcall(function() return #nil end)), "^%S+ ")

local function strip_prefix(thrown)
  local is_ours = type(thrown) == "string"
    and string.sub(thrown, 1, #NO_LINE_PREFIX) == NO_LINE_PREFIX
  if is_ours then return string.sub(thrown, #NO_LINE_PREFIX + 1) end
  return thrown
end

-- Forwards the results of `pcall` or `coroutine.resume`, passing any error through `caught`.
local function check_caught(ok, ...)
  if ok then return true, ... end
  return false, strip_prefix(caught((...)))
end
kernel.check_caught = check_caught

function env.pcall(...)
  if ... == nil then kernel.check(select("#", ...) > 0, 1, "pcall", "value expected") end
  return check_caught(pcall(...))
end

-- Hooks are off while Lua handles an error raised in a hook, which can only be an error from Rust
-- or a Lua stack overflow. For such errors, a script's handler is deferred until the stack has
-- unwound.
local function may_be_from_hook(thrown)
  if type(thrown) ~= "string" then return type(thrown) == "userdata" end
  local ending = string.sub(thrown, -64)
  return string.find(ending, "stack overflow") and not string.find(ending, "C stack overflow$")
end

local function finish_xpcall(call, ok, ...)
  if ok then return true, ... end
  local _, thrown = check_caught(ok, ...)
  if call.is_deferred then _, thrown = check_caught(pcall(call.handler, thrown)) end
  return false, thrown
end

function env.xpcall(body, handler, ...)
  local call = { handler = kernel.expect("function", handler, 2, "xpcall"), is_deferred = false }
  local function handle(thrown)
    call.is_deferred = may_be_from_hook(thrown)
    if call.is_deferred then return thrown end
    kernel.charge(0)
    return handler(strip_prefix(thrown))
  end
  return finish_xpcall(call, xpcall(body, handle, ...))
end

function env.setmetatable(...)
  local object, metatable = ...
  if type(metatable) ~= "table" then return forward(pcall(setmetatable, ...)) end
  -- Finalizers run with hooks off, and at moments that the script does not choose.
  if rawget(metatable, "__gc") ~= nil then error("scripts cannot use __gc", 2) end
  metatables[metatable] = true
  -- Instances of a class may differ only in creation order, so that order must rank them as keys.
  return assign_serial((setmetatable(object, metatable)))
end

local is_reporting = false

-- The top-level error handler. It runs none of the script's code for an error that may be from a
-- hook.
local function report(thrown)
  -- Re-entered if `thrown` is a Rust panic: mlua rethrows one that is passed to any Rust function,
  -- here `uncaught`.
  if is_reporting then
    is_reporting = false
    return thrown
  end
  if type(thrown) ~= "userdata" and type(thrown) ~= "string" then
    local ok, text = pcall(kernel.tostring, thrown)
    if ok then thrown = text end
  end
  thrown = strip_prefix(thrown)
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
