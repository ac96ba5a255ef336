# How many guesses does a codemaker's miscounting cost, and which solver suffers most?
# A wrong row is corrected two rows later, or as soon as no code fits.
seed: 1
games: 1000
variants:
  - {use: letters, label: careful}
  - {use: letters, label: one-in-twenty, miscount: {rate: 0.05, found_after: 2}}
  - {use: letters, label: one-in-five, miscount: {rate: 0.2, found_after: 2}}
solvers: [minimax, consistent, deducer, forgetful]
