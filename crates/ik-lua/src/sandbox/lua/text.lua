-- `tostring` and `string.format`, with stable labels in place of addresses.
local env, kernel = ...
local charge_for, forward = kernel.charge_for, kernel.forward

local OBJECT_TYPES = { table = true, ["function"] = true, thread = true, userdata = true }
local labels, label_count = setmetatable({}, { __mode = "k" }), 0

local function is_object(value)
  return OBJECT_TYPES[type(value)]
end

-- Objects are numbered in the order in which they are first shown.
local function label(object)
  if not labels[object] then
    label_count = label_count + 1
    labels[object] = label_count
  end
  return "#" .. labels[object]
end

local function show(...)
  local shown, value = tostring(...), ...
  if not is_object(value) then return shown end
  local address = string.format("%p", value)
  if string.sub(shown, -#address) ~= address then return shown end
  return string.sub(shown, 1, -#address - 1) .. label(value)
end
env.tostring, kernel.tostring = show, show

-- A proxy for an argument of `%s`, so that `__tostring` is called only when Lua reaches it.
local Shown = { __tostring = function(shown) return show(shown[1]) end }

function env.string.format(...)
  local template = charge_for((...))
  if type(template) ~= "string" then return forward(pcall(string.format, ...)) end
  local arguments, index, shows_objects = table.pack(...), 1, false
  for flags, at, conversion in string.gmatch(template, "%%([-+ #%d.]*)()(.?)") do
    if conversion ~= "%" then index = index + 1 end
    local value = conversion ~= "%" and charge_for(arguments[index])
    if conversion == "s" and is_object(value) then
      arguments[index], shows_objects = setmetatable({ value }, Shown), true
    elseif conversion == "p" and (is_object(value) or type(value) == "string") then
      arguments[index] = label(value)
      -- With a precision `%p` is an error, and `%s` would not be.
      if not string.find(flags, ".", 1, true) then
        template = string.sub(template, 1, at - 1) .. "s" .. string.sub(template, at + 1)
      end
    end
  end
  if shows_objects then return string.format(template, table.unpack(arguments, 2, arguments.n)) end
  return forward(pcall(string.format, template, table.unpack(arguments, 2, arguments.n)))
end
