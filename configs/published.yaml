# Do the classic strategies give their published totals? Every secret is played, so the figures are
# exact. The mastermind totals are those of Shapiro (1983), Knuth (1977), Irving (1979), Neuwirth
# (1982) and Kooi (2005).
games: all
variants: [gentle, letters, mastermind, digits]
solvers: [first, minimax, expected-size, entropy, most-parts]
