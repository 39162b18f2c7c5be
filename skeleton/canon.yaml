# Settings for canon. Every key is optional; remove the # to use one.
version: 1

# lead: Name                  # whose location is the scene
# budget: 2000                # the most tokens in a context block
# allow: [Harvest Fair]       # names that need no note
# rules:
#   player-agency: error      # error, warning or off
# exclude: [archive]          # folders or patterns to leave unread
# secret: [plans]             # folders or patterns for the game master alone
# narrator: [gm/places]       # notes that the narrator reads and the players do not
# kinds:
#   npc: [townsfolk]          # where a folder's name does not say
# keys:
#   voice: [manner]           # your own spellings of a field
