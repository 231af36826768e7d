-- Slithers: every bone takes the heading that the head had where that bone now lies, so the whole
-- body runs in one winding track. It sets only each control's `y`; the scene's tracks set the rest.
local BONES, BONE_LENGTH = 24, 0.1
local WAVELENGTH, SWING = 1.35, math.rad(52)
local SPEED, STOP_TIME, BRAKING_TIME = 1.05, 4, 1.2

local time, travelled, x, z = 0, 0, 0, 0

local function heading(distance)
  return SWING * math.sin(2 * math.pi * distance / WAVELENGTH)
end

local function bend()
  local before = 0
  for bone = 0, BONES - 1 do
    local own = heading(travelled - (bone + 0.5) * BONE_LENGTH)
    set("ReverseFk.controls.Spine" .. bone .. ".y", math.deg(own - before))
    before = own
  end
end

on_ready = bend

function on_update(dt)
  time = time + dt
  if time >= STOP_TIME then return end
  local step = SPEED * math.min(1, (STOP_TIME - time) / BRAKING_TIME) * dt
  local way = heading(travelled + step / 2)
  travelled, x, z = travelled + step, x + step * math.sin(way), z + step * math.cos(way)
  set("CopyPosition.offset.x", x)
  set("CopyPosition.offset.z", z)
  bend()
end
