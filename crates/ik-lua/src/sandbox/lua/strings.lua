-- Charges for the functions that scan a long string in C.
local env, kernel = ...
local bounded, charge, forward = kernel.bounded, kernel.charge, kernel.forward

local BYTES_PER_INSTRUCTION = 4

local function charge_bytes(count)
  if count > 64 then charge(count / BYTES_PER_INSTRUCTION) end
end

local function charge_for(value)
  if type(value) == "string" and #value > 64 then charge_bytes(#value) end
  return value
end
kernel.charge_for = charge_for

-- Resolves a string position that may be omitted or negative to one that counts from the start.
local function position(subject, given, default)
  local at = math.tointeger(given) or default
  return at < 0 and #subject + at + 1 or at
end

-- Charges for the bytes between two positions, or from the first on if the second is not known.
local function charge_between(subject, from, to)
  if type(subject) ~= "string" or #subject <= 64 then return end
  local distance = math.abs(position(subject, to, -1) - 1.0 * position(subject, from, 1))
  charge_bytes(math.min(distance, #subject))
end

-- Wraps a function that reads all of its first argument.
local function metered(stock)
  return function(...)
    charge_for((...))
    return forward(pcall(stock, ...))
  end
end

env.tonumber, env.string.packsize = metered(tonumber), metered(string.packsize)
env.string.lower, env.string.upper = metered(string.lower), metered(string.upper)
env.string.reverse = metered(string.reverse)

function env.string.rep(...)
  local piece, count, separator = ...
  count = math.tointeger(count)
  -- Lua would copy nothing, that many times.
  if count and piece == "" and (separator == nil or separator == "") then return "" end
  local ok, result = pcall(string.rep, ...)
  if ok then charge_bytes(count) end
  return forward(ok, result)
end

function env.string.pack(...)
  charge_for((...))
  local ok, packed = pcall(string.pack, ...)
  return forward(ok, charge_for(packed))
end

local function forward_bounded(ok, ...)
  if ok then return bounded(...) end
  return forward(ok, ...)
end

function env.string.byte(...) return forward_bounded(pcall(string.byte, ...)) end

local function finish_unpack(packed, from, ok, ...)
  charge_between(packed, from, ok and select(-1, ...))
  return forward_bounded(ok, ...)
end

function env.string.unpack(...)
  local layout, packed, from = ...
  charge_for(layout)
  return finish_unpack(packed, from, pcall(string.unpack, ...))
end

function env.utf8.codepoint(...)
  local subject, from, to = ...
  if to then charge_between(subject, from, to) end
  return forward_bounded(pcall(utf8.codepoint, ...))
end

function env.utf8.len(...)
  charge_between(...)
  return forward(pcall(utf8.len, ...))
end

function env.utf8.offset(...)
  local subject, count, from = ...
  local ok, found = pcall(utf8.offset, ...)
  if ok then
    local is_backward = math.tointeger(count) < 0
    charge_between(subject, from or is_backward and -1, found or is_backward and 1)
  end
  return forward(ok, found)
end
