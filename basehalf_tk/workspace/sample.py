"""A small workspace to try things in."""

from pathlib import Path

from basehalf_tk.workspace.layout import Layouts
from basehalf_tk.workspace.placing import Place
from basehalf_tk.workspace.root import Workspace

FILES = {
    "Start here.md": """# Start here

Every card is a plain file in this folder.

- [ ] Open **Itinerary** and select a sentence
- [ ] Press `Ctrl+Enter` to switch to your agent
- [ ] Say *make this shorter*

The right end of the status bar shows what "this" is.
""",
    "Itinerary.md": """---
upstream:
  - "Budget.md"
  - "Research"
---
# Three days on the islands

We take the first ferry on Friday, which leaves at a quarter past seven, so that there is still time to \
walk out to the lighthouse before the hostel opens its doors in the afternoon.

## Saturday

1. Hire bicycles at the harbour
2. Ride the coast road to the north beach
3. Dinner at the smokehouse, if [[Budget]] allows

## Sunday

A slow morning, then the two o'clock ferry home. See [[Packing]] before we leave.
""",
    "Budget.md": """# Budget

For one person, in euros.

| What | Cost |
| --- | --- |
| Ferry | 40 |
| Hostel | 65 |
| Bicycle | 18 |
| Food | 70 |
""",
    "Packing.md": """---
upstream:
  - "Itinerary.md"
---
# Packing

- [x] Rain jacket
- [x] Swimming things
- [ ] Bicycle lights
- [ ] A book for the ferry

> There are no shops on the north side.
""",
    "Research/Ferries.md": "# Ferries\n\nIt takes **fifty minutes**. Bicycles go free outside July.\n",
    "Research/Lighthouse.md": "# Lighthouse\n\nOpen from ten to four. The path floods at spring tides.\n",
    "Research/tides.csv": "day,high,low\nFriday,09:12,15:31\nSaturday,10:01,16:18\nSunday,10:47,17:02\n",
}
PLACES = {
    "Start here.md": Place(0, 0, 608, 184),
    "Research": Place(0, 232, 248, 160),
    "Budget.md": Place(0, 432, 248, 200),
    "Itinerary.md": Place(328, 296, 280, 240),
    "Packing.md": Place(688, 312, 272, 208),
}


def make_sample(folder: Path) -> Path:
    """Writes it only if the folder is not there, so that the user's own changes to it stay."""
    if not folder.exists():
        for name, text in FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        layouts = Layouts(Workspace(folder))
        for path, place in PLACES.items():
            layouts.put(path, place)
        layouts.save()
    return folder
