-- Metered coroutines. The thread that a script is called on appears to it as the main thread.
local env, kernel = ...
local expect, forward, check_caught = kernel.expect, kernel.forward, kernel.check_caught
local library = env.coroutine

local own = setmetatable({}, { __mode = "k" })

function library.create(body)
  local thread = kernel.new_coroutine(expect("function", body, 1, "create"))
  own[thread] = true
  return kernel.assign_serial(thread)
end
local create = library.create

function library.resume(thread, ...)
  return check_caught(coroutine.resume(expect("thread", thread, 1, "resume"), ...))
end

local function check_closed(called, ...)
  if called then return check_caught(...) end
  return forward(called, ...)
end

function library.close(...)
  return check_closed(pcall(coroutine.close, ...))
end

local function unwrap(thread, ok, ...)
  if ok then return ... end
  local _, thrown = check_caught(ok, ...)
  if coroutine.status(thread) == "dead" then
    local closed, thrown_last = coroutine.close(thread)
    if not closed and not rawequal(thrown_last, (...)) then
      _, thrown = check_caught(closed, thrown_last)
    end
  end
  error(thrown, 2)
end

function library.wrap(body)
  local thread = create(expect("function", body, 1, "wrap"))
  return kernel.assign_serial(function(...)
    return unwrap(thread, coroutine.resume(thread, ...))
  end)
end

function library.yield(...)
  if not own[coroutine.running()] then error("attempt to yield from outside a coroutine", 0) end
  return coroutine.yield(...)
end

function library.running()
  local thread = coroutine.running()
  return thread, not own[thread]
end
