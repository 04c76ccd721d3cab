"""Running drafts against the generation providers. No widgets."""
