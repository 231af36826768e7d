-- Coroutines that the meter watches. The thread that a script is called on passes for the main one.
local env, kernel = ...
local expect, relay, vet = kernel.expect, kernel.relay, kernel.vet
local library = env.coroutine

local own = setmetatable({}, { __mode = "k" })

function library.create(body)
  local thread = kernel.new_coroutine(expect("function", body, 1, "create"))
  own[thread] = true
  return kernel.enrol(thread)
end
local create = library.create

function library.resume(thread, ...)
  return vet(coroutine.resume(expect("thread", thread, 1, "resume"), ...))
end

local function vet_closing(called, ...)
  if called then return vet(...) end
  return relay(called, ...)
end

function library.close(...)
  return vet_closing(pcall(coroutine.close, ...))
end

local function unwrap(thread, ok, ...)
  if ok then return ... end
  local _, thrown = vet(ok, ...)
  if coroutine.status(thread) == "dead" then
    local closed, thrown_last = coroutine.close(thread)
    if not closed and not rawequal(thrown_last, (...)) then _, thrown = vet(closed, thrown_last) end
  end
  error(thrown, 2)
end

function library.wrap(body)
  local thread = create(expect("function", body, 1, "wrap"))
  return kernel.enrol(function(...)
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
