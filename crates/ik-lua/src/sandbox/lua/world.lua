-- The functions that reach out of the sandbox. What they call is lent for one turn at a time.
local env, kernel = ...
local link = kernel.link

function env.print(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = kernel.tostring(words[index])
  end
  link.print(table.concat(words, "\t"))
end

-- Makes the global `name` call `link.control` with `code` before its arguments.
function link.define(name, code)
  env[name] = function(...)
    return link.control(code, ...)
  end
end

-- A vector has the fields x, y and z, and answers to 1, 2 and 3 as well.
local AXES = { "x", "y", "z" }
local Vector = {
  __index = function(vector, key) return rawget(vector, AXES[key]) end,
  __newindex = function(vector, key, value) rawset(vector, AXES[key] or key, value) end,
  __len = function() return #AXES end,
  __tostring = function(vector) return env.string.format("(%s, %s, %s)", table.unpack(vector)) end,
}
kernel.metatables[Vector] = true

function link.vector(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, Vector)
end
