-- `next` and `pairs`, in the order that orders.lua keeps.
--
-- Only a scan of a whole table shows whether it has new keys. Scanning at each `next(t)` would make
-- draining a queue quadratic, so scans are rationed. A walk that starts without a scan makes one at
-- its end, and visits the new keys there.
local env, kernel = ...
local expect, orders, restart_walk = kernel.expect, kernel.orders, kernel.restart_walk
local new_order, refresh, position_in =
  kernel.new_order, kernel.refresh_order, kernel.position_in_order
local peaks, rawequal, rawget = kernel.peaks, rawequal, rawget

-- `restart` and `resume` return the order to follow, and the position to continue from.
local function restart(object, order)
  local keys, first, count = order.keys, order.first, order.count
  local is_paid = restart_walk(count, count - first + 1, rawget(object, keys[first]) == nil)
  while first <= count and rawget(object, keys[first]) == nil do first = first + 1 end
  order.first, order.credit = first, order.credit + 1

  if not is_paid then
    local left = count - first + 1
    if order.credit < left then
      order.is_stale = true
      return order, first - 1
    end
    order.credit = order.credit - left
  end
  order = refresh(object, order)
  return order, order.first - 1
end

local function resume(object, order, key)
  local is_present = rawget(object, key) ~= nil
  -- An absent key is valid only if it was cleared during a walk, so the table must have been
  -- walked.
  if order == nil and not is_present or key ~= key then error("invalid key to 'next'", 0) end
  order = order or new_order(object)
  local position = position_in(order, key)
  if not position and is_present then
    order = refresh(object, order)
    position = position_in(order, key)
  end
  position = position
    or order.is_sorted and kernel.position_by_rank(order.keys, order.count, key)
    or 0
  return order, position < order.first and order.first - 1 or position
end

local function ordered_next(object, key)
  local order, position = orders[object], nil
  if order and key ~= nil and rawequal(order.keys[order.at], key) then
    position = order.at
  elseif not order and type(object) ~= "table" then
    expect("table", object, 1, "next")
  elseif key ~= nil then
    order, position = resume(object, order, key)
  elseif order then
    order, position = restart(object, order)
  elseif peaks[object] or next(object) ~= nil then
    order, position = new_order(object), 0
  else
    return nil
  end

  local keys = order.keys
  for at = position + 1, order.count do
    local found = keys[at]
    local value = rawget(object, found)
    if value ~= nil then
      order.at = at
      return found, value
    end
    order.credit = order.credit + 1
  end

  if order.is_stale then
    refresh(object, order)
    return ordered_next(object, key)
  end
  if order.is_sorted then orders[object] = false end
  return nil
end
env.next = ordered_next

function env.pairs(...)
  if ... == nil then kernel.check(select("#", ...) > 0, 1, "pairs", "value expected") end
  local iterator, state, first = pairs(...)
  if rawequal(iterator, next) then iterator = ordered_next end
  return iterator, state, first
end
