-- The functions that reach out of the sandbox. They call `bridge`, whose functions are valid for
-- one update at a time.
local env, kernel = ...
local bridge = kernel.bridge

function env.print(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = kernel.tostring(words[index])
  end
  bridge.print(table.concat(words, "\t"))
end

-- Makes the global `name` call `bridge.control` with `code` before its arguments.
function bridge.define(name, code)
  env[name] = function(...)
    return bridge.control(code, ...)
  end
end

-- A vector has the fields x, y and z, which can also be indexed as 1, 2 and 3.
local AXES = { "x", "y", "z" }
local Vector = {
  __index = function(vector, key) return rawget(vector, AXES[key]) end,
  __newindex = function(vector, key, value) rawset(vector, AXES[key] or key, value) end,
  __len = function() return #AXES end,
  __tostring = function(vector) return env.string.format("(%s, %s, %s)", table.unpack(vector)) end,
}
kernel.metatables[Vector] = true

function bridge.vector(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, Vector)
end
