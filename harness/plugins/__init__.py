"""Finding strategies: hooks, the registry, parameters and checks."""
