# How do blind luck, human habits and Knuth's minimax compare? A first tournament, which takes
# seconds. To start one of your own: harness list configs quickstart > mine.yaml
seed: 1
games: 500
variants: [letters, mastermind]
codemakers: [random, human]
solvers: [random, consistent, minimax, deducer, forgetful, satisficer]
explain: true
exports: [jsonl]
