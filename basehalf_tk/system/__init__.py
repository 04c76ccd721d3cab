"""The operating system: files, locks, settings, child processes. Knows nothing of workspaces."""
