-- The order in which `next` gives a table's keys. Lua's own follows addresses and a random seed.
--
-- A table has an order from the start of a walk until a walk ends. Its fields are:
--
--   keys, count  the table's keys at the last scan, some of which may have been cleared since
--   first        all keys before this position had been cleared when a walk last started
--   at           the position of the key that `next` returned last
--   positions    the position of each key, built the first time that a key is not found at `at`
--   is_sorted    whether the keys are in rank order, so that the order can be rebuilt from scratch
--   is_stale     whether a walk has started since the last scan, and so may be missing new keys
--   credit       how many keys may be scanned with the work that earlier calls were charged
local _, kernel = ...
local orders, serials, sorted_keys = kernel.orders, kernel.serials, kernel.sorted_keys
local next, rawget, setmetatable = next, rawget, setmetatable

-- An order must not keep alive the keys of a weak table.
local WEAK_KEYS, WEAK_VALUES = { __mode = "k" }, { __mode = "v" }
-- Enough for several scans of a small table, even when the frame's allowance has none left.
local INITIAL_CREDIT = 256
local LARGE_TABLE_KEYS = 1024

-- The peak key count of each large table since it was last shrunk.
local peaks = setmetatable({}, WEAK_KEYS)
kernel.peaks = peaks

local last_serial = 0

-- Fixes the rank of an object among keys, so that changing its contents does not move it.
local function assign_serial(object)
  if not serials[object] then
    last_serial = last_serial + 1
    serials[object] = last_serial
  end
  return object
end
kernel.assign_serial = assign_serial

-- The keys of `object` that `known` lacks, sorted.
local function list_keys(object, known)
  local keys, unnumbered = sorted_keys(object, known)
  for behind = unnumbered - 1, 0, -1 do assign_serial(keys[#keys - behind]) end
  return keys
end

local function track_size(object, size)
  local peak = peaks[object] or 0
  if size < peak // 8 then
    kernel.shrink(object, peak)
    peak = 0
  end
  peak = math.max(peak, size)
  peaks[object] = peak > LARGE_TABLE_KEYS and peak or nil
end

local function install(object, keys, is_sorted, positions)
  if #keys > LARGE_TABLE_KEYS or peaks[object] then track_size(object, #keys) end
  local old = orders[object]
  local order = {
    count = #keys, keys = setmetatable(keys, WEAK_VALUES), first = 1, at = 0, positions = positions,
    is_sorted = is_sorted, is_stale = false, credit = old and old.credit or INITIAL_CREDIT,
  }
  orders[object] = order
  return order
end

function kernel.new_order(object)
  return install(object, list_keys(object), true)
end

-- Drops the cleared keys and appends the new ones, so that every walk in progress can continue. A
-- cleared key maps to the position of the last remaining key before it.
local function compact(object, order, has_new_keys)
  local old_keys, keys, count = order.keys, {}, 0
  local positions, moved = setmetatable({}, WEAK_KEYS), not has_new_keys and {}
  for at = order.first, order.count do
    local key = old_keys[at]
    if rawget(object, key) ~= nil then
      count = count + 1
      keys[count] = key
    end
    if key ~= nil then positions[key] = count end
    if moved then moved[at] = count end
  end
  if has_new_keys then
    -- New keys end any walk stopped at a key dropped earlier, so forget those keys.
    for _, key in ipairs(list_keys(object, positions)) do
      count = count + 1
      keys[count], positions[key] = key, count
    end
  elseif order.positions then
    for key, at in next, order.positions do positions[key] = moved[at] end
  end
  return install(object, keys, false, positions)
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
  -- A new key ends the walks that began before it was added: all walks, unless the order is stale.
  local may_sort = size == 0 or has_new_keys and not order.is_stale
    or not has_new_keys and order.is_sorted
  if may_sort or left == 0 then return install(object, list_keys(object), may_sort) end
  return compact(object, order, has_new_keys)
end

-- The position of `key`, or nil if the order does not list it.
function kernel.position_in_order(order, key)
  local keys, positions = order.keys, order.positions
  if rawequal(keys[order.first], key) then return order.first end
  if not positions then
    kernel.allow_for_table(order.count)
    positions = setmetatable({}, WEAK_KEYS)
    for at = 1, order.count do
      local listed = keys[at]
      if listed ~= nil then positions[listed] = at end
    end
    order.positions = positions
  end
  return positions[key]
end
