-- Coroutines that the meter watches. The thread that a script is called on passes for the main one.
local env, kernel = ...
local caught, expect, vet = kernel.caught, kernel.expect, kernel.vet
local library = env.coroutine

local own = setmetatable({}, { __mode = "k" })

local function create(body)
  local thread = kernel.new_coroutine(expect("function", body, 1, "create"))
  own[thread] = true
  return thread
end
library.create = create

function library.resume(...)
  return vet(coroutine.resume(...))
end

function library.close(thread)
  return vet(coroutine.close(thread))
end

local function unwrap(thread, ok, ...)
  if ok then return ... end
  local thrown = ...
  caught(thrown)
  if coroutine.status(thread) == "dead" then
    local closed, thrown_last = coroutine.close(thread)
    if not closed then thrown = thrown_last end
  end
  error(thrown, 0)
end

function library.wrap(body)
  local thread = create(expect("function", body, 1, "wrap"))
  return function(...)
    return unwrap(thread, coroutine.resume(thread, ...))
  end
end

function library.yield(...)
  if not own[coroutine.running()] then error("attempt to yield from outside a coroutine", 2) end
  return coroutine.yield(...)
end

function library.running()
  local thread = coroutine.running()
  return thread, not own[thread]
end

function library.isyieldable(thread)
  thread = thread or coroutine.running()
  return coroutine.isyieldable(thread) and own[thread] == true
end
