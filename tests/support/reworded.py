"""Invented notes, each before and after a model reworded every sentence of it. Both are model-written."""

REWORDED = {
    "tightened": (
        """# Sourdough schedule
I have found that the starter really needs to be fed at about nine in the evening if I want to be able to
mix the dough before breakfast. The kitchen is quite cold in winter, so the bulk fermentation usually takes
something like seven hours instead of the four that the recipe promises.
After shaping, the loaves go into the bannetons and then they sit in the fridge overnight. It is important
to preheat the cast iron pot for a full hour, because otherwise the crust stays pale and the ear never opens.
Last time I tried using twenty percent rye flour, and the crumb was a lot denser but the flavour was better.
""",
        """# Baking timetable
Feed the starter at nine in the evening to mix the dough before breakfast. In a cold winter kitchen, bulk
fermentation takes seven hours, not the recipe's four.
Shape the loaves and leave them in bannetons in the fridge overnight. Preheat the cast iron pot for an hour,
or the crust stays pale and the ear won't open.
Twenty percent rye flour gave a denser crumb and better flavour.
""",
    ),
    "polished": (
        """backups are a mess right now. laptop goes to the external disk whenever i remember, which is maybe
monthly. photos only live on the phone + the family server, and the server has one drive thats been clicking
since march. want: nightly snapshots to the server, weekly encrypted copy offsite, and actually test a
restore every quarter. need to price two mirrored drives and decide who keeps the spare passphrase
""",
        """Our backups are currently a mess. The laptop is copied to the external disk whenever I remember,
maybe monthly. Photos live only on the phone and the family server, whose one drive has been clicking since
March.

I want nightly snapshots to the server, a weekly encrypted copy offsite, and a test restore every quarter.
Next, price two mirrored drives and decide who keeps the spare passphrase.
""",
    ),
    "made into a list": (
        """The ferry to the island leaves from the northern harbour twice a day, and tickets for bicycles sell
out early, so we should book those a week ahead. From the landing it is eleven kilometres along the coast
road to the hostel, with one steep climb past the lighthouse. The only grocery shop closes at five and does
not accept cards. If the wind is too strong the afternoon crossing is cancelled, and then we would have to
spend the night on the mainland near the railway station.
""",
        """- Ferry to the island: twice a day from the northern harbour
- Book tickets for bicycles a week ahead (they sell out early)
- Landing to hostel: eleven kilometres along the coast road, one steep climb past the lighthouse
- Only grocery shop closes at five; no cards
- In strong wind the afternoon crossing is cancelled. Spend the night near the railway station instead
""",
    ),
    "expanded": (
        """Search is slow because every keystroke rebuilds the whole index. Debounce the input, keep the index
between queries, and update only the documents that changed. Ranking should prefer titles over body matches.
Measure on the archive of forty thousand tickets before and after. Accents and plurals are out of scope.
""",
        """Search feels slow today because every keystroke rebuilds the whole index from scratch. We will
debounce the input and keep the index in memory between queries, so that we update only the documents that
changed. Ranking should also prefer matches in titles over body matches. To confirm the gain, measure on the
archive of forty thousand tickets both before and after. Accents and plurals remain out of scope for now.
""",
    ),
    "Chinese": (
        """阳台上的番茄最近叶子开始发黄了，我觉得可能是因为浇水浇得太多，花盆底部的排水孔也被堵住了。
周末的时候打算换一个更大的陶土花盆，然后在土里面加一些珍珠岩和腐熟的堆肥。
另外薄荷长得实在太快了，已经挤到了旁边的罗勒，需要把它单独移到窗台上去。
""",
        """阳台番茄叶子发黄，可能因为浇水太多且花盆底部排水孔堵住。
周末换更大的陶土花盆，土里加珍珠岩和腐熟堆肥。
薄荷长得太快，挤到旁边的罗勒，需要单独移到窗台。
""",
    ),
}
