"""Git's state, read from its files. Git is never run: a repository's settings can make it run programs."""
