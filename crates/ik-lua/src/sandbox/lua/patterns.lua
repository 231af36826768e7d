-- Pattern matching on a matcher that counts its steps. Lua's own can run for years in one call.
local env, kernel = ...
local integer, search, text = kernel.integer, kernel.search, kernel.text
local library = env.string
local sub = string.sub

-- A position that may count back from the end, as one that counts from the start.
local function from_start(subject, position)
  if position >= 0 then return position end
  return math.max(#subject + position + 1, 1)
end

-- What a match yields: its captures, or all of it if the pattern has none.
local function captures(subject, first, last, ...)
  if not first then return nil end
  if ... then return ... end
  return sub(subject, first, last)
end

local function or_nil(first, ...)
  return first, ...
end

function library.find(subject, pattern, from, plain)
  subject, pattern = text(subject, 1, "find"), text(pattern, 2, "find")
  from = from_start(subject, integer(from or 1, 3, "find"))
  return or_nil(search(subject, pattern, plain and "plain" or "full", from))
end

function library.match(subject, pattern, from)
  subject, pattern = text(subject, 1, "match"), text(pattern, 2, "match")
  from = from_start(subject, integer(from or 1, 3, "match"))
  return captures(subject, search(subject, pattern, "full", from))
end

function library.gmatch(subject, pattern, from)
  subject, pattern = text(subject, 1, "gmatch"), text(pattern, 2, "gmatch")
  from = from_start(subject, integer(from or 1, 3, "gmatch"))
  local last_end
  local function step(first, last, ...)
    if first then from, last_end = last + 1, last end
    return captures(subject, first, last, ...)
  end
  return function()
    return step(search(subject, pattern, "unanchored", from, last_end))
  end
end

-- Fills in the `%0` to `%9` and `%%` of a replacement string.
local function expand(template, whole, ...)
  local pieces, from = {}, 1
  while true do
    local escape = search(template, "%", "plain", from)
    if not escape then return table.concat(pieces) .. sub(template, from) end
    local code = sub(template, escape + 1, escape + 1)
    local index = tonumber(code)
    local filling = code == "%" and "%" or index and (select(index + 1, whole, ...))
    if not filling then error("invalid use of '%" .. code .. "' in replacement string", 0) end
    pieces[#pieces + 1] = sub(template, from, escape - 1) .. filling
    from = escape + 2
  end
end

-- The last argument of `gsub` as a function of the whole match and its captures.
local function replacer(with)
  if type(with) == "function" then return function(_, ...) return with(...) end end
  if type(with) == "table" then return function(_, key) return with[key] end end
  with = text(with, 3, "gsub")
  if not search(with, "%", "plain", 1) then return function() return with end end
  return function(...) return expand(with, ...) end
end

function library.gsub(subject, pattern, with, most)
  subject, pattern = text(subject, 1, "gsub"), text(pattern, 2, "gsub")
  most = integer(most or math.maxinteger, 4, "gsub")
  if sub(pattern, 1, 1) == "^" then most = math.min(most, 1) end
  local replace, pieces, count, last_end = replacer(with), {}, 0, nil

  local function step(from, first, last, ...)
    if not first then return false end
    local whole = sub(subject, first, last)
    local new = replace(whole, captures(subject, first, last, ...)) or whole
    if type(new) ~= "string" and type(new) ~= "number" then
      error("invalid replacement value (a " .. type(new) .. ")", 3)
    end
    count, last_end = count + 1, last
    pieces[count] = sub(subject, from, first - 1) .. new
    return true
  end

  local from = 1
  while count < most and step(from, search(subject, pattern, "full", from, last_end)) do
    from = last_end + 1
  end
  return table.concat(pieces) .. sub(subject, from), count
end
