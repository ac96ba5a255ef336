"""The bundled tournaments, runnable by name."""
