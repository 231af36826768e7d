-- `table`, with a price on each loop that runs in C. A length is read once and passed on, since
-- `__len` may give any answer, and another the next time.
local env, kernel = ...
local bounded, charge = kernel.bounded, kernel.charge
local expect, integer = kernel.expect, kernel.integer
local library = env.table

local function charge_for_range(first, last)
  local count = last + 1.0 - first
  -- Floats cannot tell neighbours apart among the largest integers, and integers wrap round.
  if count > 8 or first < last and last - first > 8 then charge(math.max(count, last - first)) end
end

local function move(source, first, last, to, destination)
  charge_for_range(integer(first, 2, "move"), integer(last, 3, "move"))
  return table.move(source, first, last, to, destination)
end
library.move = move

function library.insert(list, ...)
  local count, position, value = select("#", ...), ...
  local after = #expect("table", list, 1, "insert") + 1
  if count == 1 then
    list[after] = ...
    return
  end
  if count ~= 2 then error("wrong number of arguments to 'insert'", 2) end
  position = integer(position, 2, "insert")
  if position < 1 or position > after then
    error("bad argument #2 to 'insert' (position out of bounds)", 2)
  end
  move(list, position, after - 1, position + 1)[position] = value
end

function library.remove(list, position)
  local last = #expect("table", list, 1, "remove")
  position = integer(position or last, 2, "remove")
  if position ~= last and (position < 1 or position > last + 1) then
    error("bad argument #2 to 'remove' (position out of bounds)", 2)
  end
  local removed = list[position]
  if position < last then move(list, position + 1, last, position) end
  list[math.max(position, last)] = nil
  return removed
end

function library.concat(list, separator, first, last)
  expect("table", list, 1, "concat")
  first, last = integer(first or 1, 3, "concat"), integer(last or #list, 4, "concat")
  charge_for_range(first, last)
  return table.concat(list, separator, first, last)
end

function library.unpack(...)
  return bounded(table.unpack(...))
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

-- A stable merge sort. Lua's own picks some of its pivots by the clock.
function library.sort(list, before)
  local count = #expect("table", list, 1, "sort")
  before = expect("function", before or ascending, 2, "sort")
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
