class Error(Exception):
    """A failure whose message names the cause in words that the command can show as they are."""
