-- Text without addresses in it, and a price on the functions that walk a long string in C.
local env, kernel = ...
local bounded, charge, integer, text = kernel.bounded, kernel.charge, kernel.integer, kernel.text

local BYTES_PER_INSTRUCTION = 4

local function charge_for(value)
  if type(value) == "string" and #value > 64 then charge(#value / BYTES_PER_INSTRUCTION) end
  return value
end

local serials, serial_count = setmetatable({}, { __mode = "k" }), 0

-- Objects are numbered in the order in which they are first shown.
local function show(value)
  local shown, kind = tostring(value), type(value)
  if kind == "string" or kind == "number" or kind == "boolean" or kind == "nil" then return shown end
  local address = string.format("%p", value)
  if string.sub(shown, -#address) ~= address then return shown end
  if not serials[value] then
    serial_count = serial_count + 1
    serials[value] = serial_count
  end
  return string.sub(shown, 1, -#address - 1) .. "#" .. serials[value]
end
env.tostring, kernel.tostring = show, show

function env.tonumber(value, base)
  return tonumber(charge_for(value), base)
end

function env.string.format(template, ...)
  template = text(template, 1, "format")
  local arguments, index, from = table.pack(...), 0, 1
  while true do
    local _, last, conversion = kernel.search(template, "%%[-+ #%d.]*(.)", "full", from)
    if not last then break end
    if conversion == "p" then error("scripts cannot see addresses with '%p'", 2) end
    if conversion ~= "%" then index = index + 1 end
    if conversion == "s" then arguments[index] = show(arguments[index]) end
    charge_for(arguments[index])
    from = last + 1
  end
  return string.format(template, table.unpack(arguments, 1, arguments.n))
end

function env.string.rep(piece, count, separator)
  piece, separator = text(piece, 1, "rep"), text(separator or "", 3, "rep")
  count = integer(count, 2, "rep")
  charge(count * (math.max(#piece + #separator, 1) / BYTES_PER_INSTRUCTION))
  return string.rep(piece, count, separator)
end

function env.string.byte(...) return bounded(string.byte(...)) end
function env.string.lower(subject) return string.lower(charge_for(subject)) end
function env.string.upper(subject) return string.upper(charge_for(subject)) end
function env.string.reverse(subject) return string.reverse(charge_for(subject)) end
function env.string.packsize(layout) return string.packsize(charge_for(layout)) end
function env.string.pack(layout, ...) return charge_for(string.pack(charge_for(layout), ...)) end

function env.string.unpack(layout, packed, from)
  return bounded(string.unpack(charge_for(layout), charge_for(packed), from))
end

function env.utf8.codepoint(...) return bounded(utf8.codepoint(...)) end
function env.utf8.len(subject, ...) return utf8.len(charge_for(subject), ...) end
function env.utf8.offset(subject, ...) return utf8.offset(charge_for(subject), ...) end
