"""Coding agents: their skill, their terminals and their sessions. No widgets."""
