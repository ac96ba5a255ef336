"""Figures, tables and pictures that follow from the games of a run."""
