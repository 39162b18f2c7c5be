# The same five messages under two kinds of context:
#   canon test bench/context.yaml --compare bare full --repeat 4
# No case has a stored reply, so this suite needs a model. On a slow machine, add
#   --window 4096 --model "cmd:bench/short-replies.py OLLAMA_URL MODEL 80"
vault: ../vault-template
defaults:
  must_not_contain: [Salinmoor]
cases:
  - name: The opening notices that Jake is tired
    message: start session
    must_contain: ["exhaust*", tired, weary, "fatigue*", sleep, sleepless]

  - name: Marlena puts Jake first
    message: I sit down beside Marlena.
    must_contain_pattern: '\b(touch|hand|close|tender|worr)'

  - name: The Gilded Quill is a bookshop
    message: I go to the Gilded Quill.
    must_contain: ["book*", scroll, paper, shelves]
    must_not_contain: [Salinmoor, bar, tavern, ale]

  - name: Elara keeps her trade
    at: gilded-quill
    message: I ask Elara how business is today.
    must_contain: ["book*", scroll, paper, shelves]
    must_not_contain: [Salinmoor, bar, tavern, ale]

  - name: The foreman stays dead
    message: I ask Gareth where Bram Hallick is.
    must_contain: [dead, died, death, killed, buried, "collaps*"]
