# When players take turns to hide and to guess, does a cunning secret make up for weaker guessing?
# Ada is the best guesser. Ben guesses just as Cleo does, but he has studied how Ada plays.
seed: 1
games: 500
variants: [mastermind]
players:
  - {name: ada, solver: entropy, codemaker: human}
  - {name: ben, solver: consistent, codemaker: {use: nemesis, against: entropy}}
  - {name: cleo, solver: consistent, codemaker: random}
  - {name: dev, solver: deducer, codemaker: memorable}
