"""The frame around the work: bars, side panels, menus, and starting and ending."""
