-- `math` with the same bits everywhere, and random numbers of the script's own.
local env, kernel = ...
local library = env.math

for name, portable in next, kernel.libm do
  library[name] = portable
end

local state = kernel.seed

-- SplitMix64 (Steele, Lea and Flood), which makes unrelated streams out of neighbouring seeds.
local function random_bits()
  state = state + 0x9e3779b97f4a7c15
  local bits = (state ~ state >> 30) * 0xbf58476d1ce4e5b9
  bits = (bits ~ bits >> 27) * 0x94d049bb133111eb
  return bits ~ bits >> 31
end

function library.random(low, high)
  local bits = random_bits()
  if low == nil then return (bits >> 11) * 0x1p-53 end
  if high == nil then
    if low == 0 then return bits end
    low, high = 1, low
  end
  low, high = kernel.integer(low, 1, "random"), kernel.integer(high, 2, "random")
  if low > high then error("bad argument to 'random' (interval is empty)", 2) end
  local count = high - low + 1
  if count > 0 then return low + bits % count end
  -- The count has wrapped round, so the interval holds at least half of all integers.
  while bits < low or bits > high do bits = random_bits() end
  return bits
end

function library.randomseed(seed)
  seed = kernel.expect("number", seed or kernel.seed, 1, "randomseed")
  state = math.tointeger(seed) or string.unpack("<i8", string.pack("<d", seed))
end
