-- Metered pattern matching. Lua's matcher can run for years in one call, and cannot be interrupted.
-- So each search first runs in a Rust matcher that counts its steps, and runs in Lua's only after
-- they have been charged.
local env, kernel = ...
local forward = kernel.forward
local library = env.string

function library.find(...)
  local subject, pattern, from, is_plain = ...
  kernel.charge_find(subject, pattern, from, is_plain)
  return forward(pcall(string.find, ...))
end

function library.match(...)
  local subject, pattern, from = ...
  kernel.charge_match(subject, pattern, from)
  return forward(pcall(string.match, ...))
end

function library.gmatch(...)
  local subject, pattern, from = ...
  local ok, step = pcall(string.gmatch, ...)
  if not ok then return forward(ok, step) end
  local last_end
  return function()
    last_end = kernel.charge_gmatch(subject, pattern, from, last_end)
    return forward(pcall(step))
  end
end

function library.gsub(...)
  local subject, pattern, replacement, max_matches = ...
  kernel.charge_gsub(subject, pattern, replacement, max_matches)
  local kind = type(replacement)
  if kind == "function" or kind == "table" then return string.gsub(...) end
  return forward(pcall(string.gsub, ...))
end
