"""From a config to a plan of chunks, played by workers."""
