"""One module for each command, and beside it what that command alone imports late."""
