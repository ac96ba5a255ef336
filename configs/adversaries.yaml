# How much can a cunning codemaker cost minimax, and does a disguise win it back?
# The nemesis keeps to the rules. The evasive codemaker fixes no secret, so it has its own variant.
seed: 1
games: 2000
variants:
  - letters
  - {use: letters, adaptive: true, label: no-fixed-secret, games: 200}
codemakers:
  - {use: random, variants: [letters]}
  - {use: nemesis, against: minimax, label: nemesis, variants: [letters]}
  - {use: evasive, variants: [no-fixed-secret]}
solvers:
  - minimax
  - {use: disguised, solver: minimax, label: disguised}
  - consistent
