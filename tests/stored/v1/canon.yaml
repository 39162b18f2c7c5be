version: 1
lead: Wren
allow: [Lantern Night]
