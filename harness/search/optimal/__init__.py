"""Perfect play: the exact search, the codemaker's best reply, and trees kept in files."""
