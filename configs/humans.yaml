# What does each human habit cost, next to a player who uses all the feedback?
# To read a game with the reason for each guess: harness replay RUN GAME_ID
seed: 1
games: 250
variants: [letters, digits]
solvers:
  - consistent
  - deducer
  - symbols-first
  - one-change
  - {use: forgetful, sweep: {memory: [1, 2, 4]}}
  - {use: satisficer, sweep: {effort: [3, 10, 30]}}
explain: true
