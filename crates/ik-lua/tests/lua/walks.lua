-- Interleaves walks of one table with random edits, and checks each walk against a record of the
-- keys that it must visit. Adding a key ends all walks, as the manual says. Returns how many walks
-- came to their end, and a digest of the order.
function check_walks(seed, size)
  math.randomseed(seed)
  local random, pool, numbers = math.random, {}, {}
  for number = 1, size do
    local kinds = { number, number + 0.5, "k" .. number, { id = number } }
    pool[number] = number <= 2 and number == 1 or kinds[random(#kinds)]
    numbers[pool[number]] = number
  end
  local t, walks, finished, digest = {}, {}, 0, 0

  local function clear(key)
    if key == nil then return end
    t[key] = nil
    for _, walk in ipairs(walks) do walk.owed[numbers[key]] = false end
  end

  local function begin()
    local owed = {}
    for number, key in ipairs(pool) do owed[number] = t[key] ~= nil end
    walks[#walks + 1] = { owed = owed }
  end

  local function step(index)
    local walk = walks[index]
    local key, value = next(t, walk.key)
    if key == nil then
      for _, is_owed in ipairs(walk.owed) do assert(not is_owed, "a key was skipped") end
      finished = finished + 1
      return not table.remove(walks, index)
    end
    assert(walk.owed[numbers[key]], "a key came twice, or after it was cleared")
    assert(value == t[key])
    walk.key, walk.owed[numbers[key]], digest = key, false, digest * 31 + numbers[key]
    if type(key) == "table" then key.health = random(100) end
    return true
  end

  for _ = 1, 15 do
    for _ = 1, random(size) do
      local key = pool[random(size)]
      if t[key] == nil then walks = {} end
      t[key] = random(9)
      if random(8) == 1 then assert(t[next(t)]) end
    end
    local clearing = random(0, 3)
    for _ = 1, random(40) do
      if #walks < 3 then begin() end
      local index = random(#walks)
      for _ = 1, random(size // random(8) + 1) do
        if not step(index) then break end
        if random(3) <= clearing then clear(walks[index].key) end
        if random(20) <= clearing then clear(random(2) == 1 and next(t) or pool[random(size)]) end
      end
    end
  end
  return finished, digest
end
