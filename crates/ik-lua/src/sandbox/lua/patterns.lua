-- Lua's own matcher can run for years in one call, and cannot be interrupted. So each search is
-- first made by one that counts its steps, and Lua's runs only once those are paid for.
local env, kernel = ...
local relay = kernel.relay
local library = env.string

function library.find(...)
  local subject, pattern, from, is_plain = ...
  kernel.charge_find(subject, pattern, from, is_plain)
  return relay(pcall(string.find, ...))
end

function library.match(...)
  local subject, pattern, from = ...
  kernel.charge_match(subject, pattern, from)
  return relay(pcall(string.match, ...))
end

function library.gmatch(...)
  local subject, pattern, from = ...
  local ok, step = pcall(string.gmatch, ...)
  if not ok then return relay(ok, step) end
  local last_end
  return function()
    last_end = kernel.charge_gmatch(subject, pattern, from, last_end)
    return relay(pcall(step))
  end
end

function library.gsub(...)
  local subject, pattern, replacement, most = ...
  kernel.charge_gsub(subject, pattern, replacement, most)
  local kind = type(replacement)
  if kind == "function" or kind == "table" then return string.gsub(...) end
  return relay(pcall(string.gsub, ...))
end
