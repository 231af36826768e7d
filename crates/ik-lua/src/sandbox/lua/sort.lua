-- A stable `table.sort`, by bottom-up merge sort. Lua's own picks some of its pivots by the clock.
local env, kernel = ...
local move = env.table.move

-- Comparing longer strings takes too long to be charged as one step.
local MAX_PLAIN_STRING_BYTES = 256

-- Whether items that compare equal are identical, so that an unstable sort gives the same result.
local function has_unique_order(list, count)
  local kind_of = math.type(list[1]) and math.type or type
  local kind = kind_of(list[1])
  if kind_of == type and kind ~= "string" then return false end
  for index = 1, count do
    local item = list[index]
    if kind_of(item) ~= kind or item ~= item then return false end
    if kind == "string" and #item > MAX_PLAIN_STRING_BYTES then return false end
    if item == 0 and 1 / item < 0 then return false end
  end
  return true
end

-- The comparisons to charge for a sort: about 2 n log2 n.
local function comparisons(count)
  local depth = 1
  while count >> depth > 0 do depth = depth + 1 end
  return 2 * count * depth
end

local function ascending(a, b)
  return a < b
end

-- Merges the sorted runs `first..middle` and `middle + 1..last` of `from` into `into`.
local function merge(from, into, first, middle, last, before)
  local left, right = first, middle + 1
  for index = first, last do
    if left > middle or right <= last and before(from[right], from[left]) then
      into[index], right = from[right], right + 1
    else
      into[index], left = from[left], left + 1
    end
  end
end

local function merge_sort(list, count, before)
  local from, into, run = move(list, 1, count, 1, {}), {}, 1
  while run < count do
    for first = 1, count, 2 * run do
      local middle, last = math.min(first + run - 1, count), math.min(first + 2 * run - 1, count)
      merge(from, into, first, middle, last, before)
    end
    from, into, run = into, from, 2 * run
  end
  move(from, 1, count, 1, list)
end

function env.table.sort(list, before)
  if not kernel.may_be_list(list, "__len") then kernel.expect("table", list, 1, "sort") end
  local count = math.tointeger(#list) or error("object length is not an integer", 2)
  if count < 2 then return end
  kernel.check(count < 0x7fffffff, 1, "sort", "array too big")
  if before ~= nil then
    merge_sort(list, count, kernel.expect("function", before, 2, "sort"))
  elseif getmetatable(list) == nil and has_unique_order(list, count) then
    kernel.charge(comparisons(count))
    table.sort(list)
  else
    merge_sort(list, count, ascending)
  end
end
