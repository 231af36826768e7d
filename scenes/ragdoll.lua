-- The ragdoll flinches and falls by itself. The script adds the steps that catch a shove.

function on_ready()
    mover_set_facing(0, 0, 1)
    on_walk()
end

function on_walk()
    mover_set_velocity(0, 0, 1.3)
end

function on_shove()
    ragdoll_hit("Chest", -75, 0, 0)
    mover_set_velocity(-1.5, 0, 0.6)
end

-- This is more than he can take.
function on_knock()
    ragdoll_hit("Chest", 0, 0, 230)
end

function on_settle()
    set("Ragdoll.mode", "Powered")
end
