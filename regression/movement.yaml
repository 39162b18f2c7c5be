# Guards against the scene staying behind when the player moves, and against it
# moving when the player only talks about a place. No case here needs a reply;
# stored replies in this folder are written examples, not model output.
vault: ../vault-template
defaults:
  # Where everyone is on the morning of day 5, so that the cases outlast play.
  state:
    Jake: { location: the-salty-sigil, companions: null }
    Marlena: { location: the-salty-sigil }
    Gareth: { location: the-salty-sigil }
cases:
  - name: Going to a place by its name
    tags: [movement]
    message: I head to the Gilded Quill.
    moves_to: gilded-quill

  - name: Going to a place by an alias
    tags: [movement]
    message: We walk to the bookshop.
    moves_to: gilded-quill

  - name: Lower case and a second clause
    tags: [movement]
    message: let's go to the market, i still need a mask
    moves_to: lantern-market

  - name: Leaving one place for another
    tags: [movement]
    message: I leave the Salty Sigil and go down to the docks.
    moves_to: docks

  - name: Riding out of the city
    tags: [movement]
    at: north-gate
    message: I ride to the Sunfall Hills.
    moves_to: sunfall-hills

  - name: Returning to the inn
    tags: [movement]
    at: gilded-quill
    message: I go back to the Sigil.
    moves_to: the-salty-sigil

  - name: Allies come along when everyone goes
    tags: [movement, context]
    message: Let's all go to the Quill.
    moves_to: gilded-quill
    context_includes: ["Marlena.*intimate-ally", "Gareth.*rescued", "Elara.*active"]

  - name: A question is not a move
    tags: [movement, stays]
    message: Should we go to the Gilded Quill?
    moves_to: null

  - name: A refusal is not a move
    tags: [movement, stays]
    message: I don't go to the docks.
    moves_to: null

  - name: A plan is not a move
    tags: [movement, stays]
    message: Tomorrow I will go to the Conclave Tower.
    moves_to: null

  - name: A condition is not a move
    tags: [movement, stays]
    message: If the muffle fails, we run to the North Gate.
    moves_to: null

  - name: A memory is not a move
    tags: [movement, stays]
    message: I tell Marlena how I rode to the Sunfall Hills last night.
    moves_to: null

  - name: Asking about a place is not a move
    tags: [movement, stays]
    message: I ask Marlena about Varn House.
    moves_to: null
