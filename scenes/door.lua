-- The hero of door.ron. Each `on_<name>` answers the scene's event of that name.

local REACH_SECONDS = 0.4
local is_gripping = false

function on_ready()
    look_at_set_target_entity("", "PasserBy/Head")
    ik_set_target_entity("RightHand", "Handle")
end

function on_grip() is_gripping = true end
function on_let_go() is_gripping = false end

-- In the air, foot IK would pull the feet back down to the floor.
function on_jump() foot_ik_set_weight(0) end
function on_land() foot_ik_set_weight(1) end

function on_update(dt)
    -- The weight is clamped to 0..1, so it stops by itself.
    local change = (is_gripping and dt or -dt) / REACH_SECONDS
    ik_set_weight("RightHand", get("RightHand", "TwoBoneIk.weight") + change)
end
