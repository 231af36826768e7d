-- `pairs` and `next` in sorted order. Lua's own follows addresses and a random hash seed.
local env, kernel = ...
local expect, sorted_keys = kernel.expect, kernel.sorted_keys
local rawget = rawget

-- For each table that `next` is walking: its keys, and how far the walk has come.
local walks = setmetatable({}, { __mode = "k" })

-- The first of `keys` after `index` that is still in the table: its index, itself and its value.
local function advance(object, keys, index)
  for at = index + 1, #keys do
    local value = rawget(object, keys[at])
    if value ~= nil then return at, keys[at], value end
  end
  return #keys
end

local function walk_from(object, key)
  if key == nil then return { keys = sorted_keys(object), index = 0 } end
  local walk = walks[object]
  if walk and rawequal(walk.keys[walk.index], key) then return walk end
  local keys = sorted_keys(object, rawget(object, key) == nil and key or nil)
  for index = 1, #keys do
    if rawequal(keys[index], key) then return { keys = keys, index = index } end
  end
  error("invalid key to 'next'", 3)
end

local function sorted_next(object, key)
  if next(expect("table", object, 1, "next")) == nil then return nil end
  local walk = walk_from(object, key)
  local value
  walk.index, key, value = advance(object, walk.keys, walk.index)
  walks[object] = key ~= nil and walk or nil
  return key, value
end
env.next = sorted_next

function env.pairs(object)
  local iterator, state, first = pairs(object)
  if iterator ~= next then return iterator, state, first end

  local keys, index = sorted_keys(expect("table", state, 1, "pairs")), 0
  return function(_, key)
    -- Anything but a plain loop gets the stateless answer.
    if not rawequal(key, keys[index]) then return sorted_next(state, key) end
    local value
    index, key, value = advance(state, keys, index)
    return key, value
  end, state, nil
end
