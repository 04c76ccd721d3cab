import random
from itertools import pairwise


def test_notices_stack_clear_of_each_other_however_they_come_and_go(trip):
    notices, chance = trip.app.notices, random.Random(1)
    for number in range(200):
        if notices.shown and chance.random() < 0.45:
            chance.choice(notices.shown).dismiss()
        else:
            notices.show(f"{number}" + " words" * chance.randrange(40))
        if chance.random() < 0.3:
            trip.pump()
            # Placing one in another is what can crash Tk.
            assert all(notice.place_info()["in"] is notices.area for notice in notices.shown)
            for upper, lower in pairwise(notices.shown):
                assert lower.winfo_y() - upper.winfo_y() - upper.winfo_height() == trip.app.theme.px(8)
