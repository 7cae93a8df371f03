"""The `priortab` command. A command's module imports the numerical libraries only when it is called."""
