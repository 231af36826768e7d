-- The order in which `next` gives a table's keys. Lua's own follows addresses and a random seed.
--
-- A table has an order from the start of a walk until one ends:
--
--   keys, count  the keys that it had at the last look, some of which may have been cleared since
--   first        no key before this place was left when a walk last started
--   at           the place of the key that was given last
--   places       the place of each key, made when `at` first misses
--   is_sorted    whether a key's rank says where it belongs, so that the order can be made again
--   is_stale     whether a walk has started since the last look, and so may be owed new keys
--   credit       how many keys the calls so far have paid to have looked at
local _, kernel = ...
local orders, serials, sorted_keys = kernel.orders, kernel.serials, kernel.sorted_keys
local next, rawget, setmetatable = next, rawget, setmetatable

-- An order must not keep alive the keys of a weak table.
local WEAK_KEYS, WEAK_VALUES = { __mode = "k" }, { __mode = "v" }
-- Enough for several looks at a small table, even when the frame has none left.
local FIRST_CREDIT = 256
local LARGE = 1024

-- The most keys that each large table has been seen with since it was last shrunk.
local peaks = setmetatable({}, WEAK_KEYS)
kernel.peaks = peaks

local last_serial = 0

-- Fixes the rank of an object among keys, so that changing its contents does not move it.
local function enrol(object)
  if not serials[object] then
    last_serial = last_serial + 1
    serials[object] = last_serial
  end
  return object
end
kernel.enrol = enrol

-- The keys of `object` that `known` lacks, sorted.
local function list_keys(object, known)
  local keys, unnumbered = sorted_keys(object, known)
  for behind = unnumbered - 1, 0, -1 do enrol(keys[#keys - behind]) end
  return keys
end

local function track_size(object, size)
  local peak = peaks[object] or 0
  if size < peak // 8 then
    kernel.shrink(object, peak)
    peak = 0
  end
  peak = math.max(peak, size)
  peaks[object] = peak > LARGE and peak or nil
end

local function install(object, keys, is_sorted, places)
  if #keys > LARGE or peaks[object] then track_size(object, #keys) end
  local old = orders[object]
  local order = {
    count = #keys, keys = setmetatable(keys, WEAK_VALUES), first = 1, at = 0, places = places,
    is_sorted = is_sorted, is_stale = false, credit = old and old.credit or FIRST_CREDIT,
  }
  orders[object] = order
  return order
end

function kernel.new_order(object)
  return install(object, list_keys(object), true)
end

-- Drops the cleared keys and puts the new ones last, so that every walk under way can go on.
-- A cleared key takes the place of the last key before it that is left.
local function compact(object, order, has_new_keys)
  local old_keys, keys, count = order.keys, {}, 0
  local places, moved = setmetatable({}, WEAK_KEYS), not has_new_keys and {}
  for at = order.first, order.count do
    local key = old_keys[at]
    if rawget(object, key) ~= nil then
      count = count + 1
      keys[count] = key
    end
    if key ~= nil then places[key] = count end
    if moved then moved[at] = count end
  end
  if has_new_keys then
    -- They have ended any walk that stands at a key which was dropped before.
    for _, key in ipairs(list_keys(object, places)) do
      count = count + 1
      keys[count], places[key] = key, count
    end
  elseif order.places then
    for key, at in next, order.places do places[key] = moved[at] end
  end
  return install(object, keys, false, places)
end

-- Brings an order up to date with its table.
function kernel.refresh_order(object, order)
  local keys, size, left = order.keys, kernel.count_keys(object), 0
  for at = order.first, order.count do
    if rawget(object, keys[at]) ~= nil then left = left + 1 end
  end
  local has_new_keys = size > left
  if not has_new_keys and size > 0 and left > order.count - order.first then
    order.is_stale = false
    return order
  end
  -- A new key ends the walks that began before it came: all of them, unless the order is stale.
  local may_sort = size == 0 or has_new_keys and not order.is_stale
    or not has_new_keys and order.is_sorted
  if may_sort or left == 0 then return install(object, list_keys(object), may_sort) end
  return compact(object, order, has_new_keys)
end

-- Nil if the order does not list `key`.
function kernel.place_in_order(order, key)
  local keys, places = order.keys, order.places
  if rawequal(keys[order.first], key) then return order.first end
  if not places then
    kernel.allow_for(order.count)
    places = setmetatable({}, WEAK_KEYS)
    for at = 1, order.count do
      local listed = keys[at]
      if listed ~= nil then places[listed] = at end
    end
    order.places = places
  end
  return places[key]
end
