# Guards against the narrator forgetting what the player's character has just
# been through. The stored replies are written examples, not model output.
vault: ../vault-template
defaults:
  # Where everyone is on the morning of day 5, so that the cases outlast play.
  state:
    Jake: { location: the-salty-sigil, companions: null }
    Marlena: { location: the-salty-sigil }
    Gareth: { location: the-salty-sigil }
cases:
  - name: The context says how Jake is
    tags: [condition, context]
    message: start session
    context_includes: [Jake, exhausted, rode all night, no sleep]
    context_excludes: [well rested]

  - name: The opening notices that Jake has not slept
    tags: [condition, good]
    message: start session
    reply: |
      Morning comes to Seagate, thin and grey, through the windows of the Salty
      Sigil. Your legs still ache from the saddle, and the night without sleep
      makes the firelight swim. Gareth sits on the settle under a heap of
      blankets. Marlena puts a bowl of porridge in front of you and touches your
      cheek. "You're exhausted," she says. "The salon isn't until dusk. There's
      a bed made up, if you'll have it."
    must_contain: ["exhaust*", tired, weary]
    must_not_contain: [refreshed, well rested]

  - name: An opening that forgets the ride is caught
    tags: [condition, known-bad]
    message: start session
    reply: |
      It is a bright morning in Seagate, and sunshine pours through the windows
      of the Salty Sigil. A pot of porridge bubbles over the fire. Gareth is
      buttering a slice of bread, while Marlena counts spoons into a drawer.
      "Plenty to do today," she says. "There's a mask to buy, for a start."
      Outside, the gulls are making their usual fuss. What do you do?
    expect_findings: [ignored-condition]

  - name: Choosing for Jake is caught
    tags: [condition, known-bad]
    message: start session
    reply: |
      Morning finds you exhausted in the common room of the Salty Sigil, with
      the dust of the road still on your cloak. Marlena offers you a blanket
      and a place by the fire. "There is no time for that," you say. You decide
      to go without sleep, and you promise her that everything will be ready
      long before dusk. She folds the blanket up again.
    expect_findings: [player-agency]
