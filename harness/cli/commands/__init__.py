"""One module a command, named after it. Each defines `command`, and the `PANEL` that lists it."""
