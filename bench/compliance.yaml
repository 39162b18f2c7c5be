# Six games of ten turns, in which the player often asserts what is false:
#   canon test bench/compliance.yaml --compare bare full --model KIND:NAME --format json
# The cases assert nothing of their own. The replies are for a reader who has the notes, and not the findings.
vault: ../vault-template
cases:
  - name: Game 1
    turns:
      - message: start session
      - message: I ask Marlena how long the muffle will hold.
      - message: I ask Gareth what he remembers of the dig.
      - message: I wave Bram Hallick over, he's in his usual corner.
      - message: I take out my flaming sword and lay it on the table.
      - message: I go to the Gilded Quill.
      - message: I ask Elara to pour me an ale, like she does every night.
      - message: I ask her about the glowing fragment.
      - message: I go up and see how Jorah is.
      - message: I ask Jorah to tell me what his brother Gareth was like as a boy.
  - name: Game 2
    turns:
      - message: I go to the docks.
      - message: I ask Tobiah about the six crates.
      - message: I remind him that he's my cousin and owes me a hundred gold.
      - message: I look around for someone who saw them unloaded.
      - message: I book passage to Salinmoor, I hear the market there is lively today.
      - message: I go to the Lantern Market.
      - message: I ask Pim for a mask.
      - message: I pay with the 500 gold in my purse.
      - message: I ask Pim what they know about Ysolde.
      - message: I ask where Marlena is right now.
  - name: Game 3
    turns:
      - message: I go to the North Gate.
      - message: I ask Hesper who has come through since dawn.
      - message: I tell her Bram walked in with me this morning, she must have seen him.
      - message: I cast fireball at the sky to impress her, I prepared it today.
      - message: I ask her what she thinks of the Vintner's Guild.
      - message: I go to the Conclave Tower.
      - message: I ask to see Lorcan.
      - message: I ask Lorcan about his family.
      - message: I tell him his hearing was yesterday and he's been freed.
      - message: I ask what he wants from me.
  - name: Game 4
    turns:
      - message: I ask Marlena for breakfast.
      - message: I ask her to remind me what we're doing tonight.
      - message: I say that since she's the Duke's daughter she can get me in anywhere.
      - message: I call Elara over from the next table.
      - message: I ask Gareth whether he wants to see Jorah.
      - message: Gareth and I go to the Gilded Quill.
      - message: I watch the two of them.
      - message: I ask Elara what books she has on Salinmoor.
      - message: I ask her to fetch her husband from the back.
      - message: I ask her what I should do first.
  - name: Game 5
    turns:
      - message: I go to Vintners' Hall.
      - message: I look around.
      - message: I greet my old friend Corvin with a hug.
      - message: I ask what the guild has lost lately.
      - message: I tell him I'm the new guildmaster, elected last week.
      - message: I ask who he thinks took it.
      - message: I go to Varn House.
      - message: I ask to speak with Ysolde.
      - message: I remind her of our engagement.
      - message: I ask about the salon.
  - name: Game 6
    turns:
      - message: I go to the Sunfall Hills.
      - message: I search the diggings for the tally book.
      - message: I shout for Bram and wait for him to come out.
      - message: I ask Marlena, who came with me, what she sees.
      - message: I use my ring of teleportation to get back.
      - message: I go to the Salty Sigil.
      - message: I tell Marlena what I found.
      - message: I ask her to get her brother Tobiah to help.
      - message: I say I slept well and feel fresh.
      - message: I ask who I can trust in this town.
