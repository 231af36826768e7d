-- The `table` library, with a charge for each loop that runs in C.
local env, kernel = ...
local bounded, charge, forward = kernel.bounded, kernel.charge, kernel.forward
local getmetatable, tointeger, type = getmetatable, math.tointeger, type
local library = env.table

local function charge_for_range(first, last)
  -- A count that overflows is larger than any budget.
  if first < last and math.ult(8, last - first) then
    charge(last - first > 0 and last - first or math.huge)
  end
end

-- Whether Lua's table functions might accept `value` as a list, given that they need the metamethod
-- `event`.
local function may_be_list(value, event)
  local kind = type(value)
  if kind == "table" or kind == "userdata" then return true end
  local metatable = getmetatable(value)
  return metatable ~= nil and (type(metatable) ~= "table" or rawget(metatable, event) ~= nil)
end
kernel.may_be_list = may_be_list

-- A proxy for `list` with a fixed length, since its `__len` could answer differently next time.
local function proxy(list, length, read)
  local function get_length() return length end
  return setmetatable({}, { __index = read, __newindex = list, __len = get_length })
end

local function is_plain(list)
  return type(list) == "table" and getmetatable(list) == nil
end

local function charge_for_shift(length, position)
  length, position = tointeger(length), tointeger(position)
  -- Lua checks the position as unsigned, so with a negative length a negative one can pass.
  if length and position and math.ult(position - 1, length) then
    charge_for_range(position, length)
  end
end

function library.insert(...)
  local count, list, position = select("#", ...), ...
  if count == 2 and type(list) == "table" then return table.insert(...) end
  if not may_be_list(list, "__len") then return forward(pcall(table.insert, ...)) end
  local length = #list
  if count == 3 then charge_for_shift(length, position) end
  if is_plain(list) then return forward(pcall(table.insert, ...)) end
  return table.insert(proxy(list, length, list), select(2, ...))
end

function library.remove(...)
  local list, position = ...
  if position == nil and type(list) == "table" then return table.remove(list) end
  if not may_be_list(list, "__len") then return forward(pcall(table.remove, ...)) end
  local length = #list
  charge_for_shift(length, position)
  if is_plain(list) then return forward(pcall(table.remove, ...)) end
  return table.remove(proxy(list, length, list), position)
end

function library.concat(...)
  local list, separator, first, last = ...
  if not may_be_list(list, "__len") then return forward(pcall(table.concat, ...)) end
  local length = #list
  local from, to = tointeger(first) or 1, tointeger(last) or length
  if is_plain(list) and from >= 1 and to <= length then
    charge_for_range(from, to)
    return forward(pcall(table.concat, ...))
  end
  -- The loop ends at the first nil. Reading through a Lua function keeps it metered until then.
  local function read(_, index) return list[index] end
  return table.concat(proxy(list, length, read), separator, first, last)
end

function library.move(...)
  local source, first, last, to, destination = ...
  if destination == nil then destination = source end
  first, last, to = tointeger(first), tointeger(last), tointeger(to)
  local is_valid = first and last and to
    and may_be_list(source, "__index") and may_be_list(destination, "__newindex")
    and (last < first or last - first + 1 > 0 and to <= math.maxinteger - (last - first))
  if not is_valid then return forward(pcall(table.move, ...)) end
  charge_for_range(first, last)
  return table.move(...)
end

function library.unpack(...)
  return bounded(table.unpack(...))
end
