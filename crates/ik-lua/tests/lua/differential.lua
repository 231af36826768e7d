-- What the generated programs call. `try` prints a call's notes, and its results or error.
local notes, ids = {}, {}

local function describe(value)
  local kind = math.type(value) or type(value)
  if kind == "string" then
    -- The manual does not specify a message's position prefix, how it names a function, or how it
    -- tells nil from no argument. Addresses are numbers here.
    value = value:gsub("test%.lua:%d+: ", ""):gsub("to '[%w.? ]+' %(", "to f (")
    value = value:gsub("got no value", "got nil")
    value = value:gsub("0x%x%x%x%x%x%x+", "@"):gsub(": #%d+", ": @")
    return "'" .. value:gsub("[^ -~]", function(byte) return "\\" .. byte:byte() end) .. "'"
  end
  if kind == "float" then return value ~= value and "nan" or ("%.13g f"):format(value) end
  if kind == "integer" or kind == "boolean" or kind == "nil" then return tostring(value) end
  if not ids[value] then
    ids[#ids + 1] = value
    ids[value] = #ids
  end
  return kind .. ids[value]
end

function note(...)
  local values = table.pack(...)
  for index = 1, values.n do values[index] = describe(values[index]) end
  notes[#notes + 1] = "(" .. table.concat(values, ", ") .. ")"
  return ...
end

function try(call)
  notes, ids = {}, {}
  note(pcall(call))
  print(table.concat(notes, " "))
end

function note_items(list)
  if type(list) ~= "table" then return end
  for index = -1, 8 do note(rawget(list, index)) end
end

-- An empty table that passes each access on to `list`, and notes it.
function spy(list)
  return setmetatable({}, {
    __index = function(_, key) return list[note(key)] end,
    __newindex = function(_, key, value) list[key] = select(2, note(key, value)) end,
    __len = function() return note(#list) end,
  })
end

function closer(on_close)
  return setmetatable({}, { __close = function(_, thrown) note("close", thrown) on_close() end })
end

function note_steps(step)
  for _ = 1, 12 do note(step()) end
end

-- Notes what does not depend on the order.
function note_walk(...)
  local entries = {}
  for key, value in ... do entries[#entries + 1] = describe(key) .. "=" .. describe(value) end
  table.sort(entries)
  note(table.concat(entries, " "))
end
