# A Node.js program plays both sides, beside the built-ins that it resembles.
games: 200
variants: [letters, mastermind]
codemakers:
  - random
  - {use: external, command: [node, player.js], label: node}
solvers:
  - consistent
  - {use: external, command: [node, player.js], label: node}
