"""A made-up world of words and photos, in which a scripted text model reads the tags' names."""

from collections import defaultdict

import numpy as np

from retag.tags import lexicon
from tests.helpers import read_table, write_rows

WIDTH = 256
IN_THE_PROMPT = {"photo", "in", "the"}


class World:
    """Words of one kind share a direction. A photo has its subject's name and look."""

    def __init__(self, root):
        self.root, self.work, self._rng = root, root / "work", np.random.default_rng(0)
        self._kinds, self._looks = defaultdict(self._direction), defaultdict(self._direction)
        self.words, self.photos, self.tags, self.shows = {}, {}, [], {}
        for name, kind in lexicon.kinds().items():
            for word in sorted(set(name.lower().split()) - IN_THE_PROMPT - set(self.words)):
                self.coin(word, kind)

    def coin(self, word, kind="subject", like=None):
        unique = self._direction()
        self.words[word] = (
            self.words[like] + 0.3 * unique if like else unique + 0.6 * self._kinds[kind]
        )

    def shoot(self, count, subject, tags=(), tagged=0.5, look=None, folder="all"):
        """`count` photos of a subject, of which the first share `tagged` get `tags`."""
        names = [f"{folder}/{len(self.photos) + number:04}.jpg" for number in range(count)]
        for name in names:
            clear = 0.3 * self.words[subject] + 0.6 * self._looks[look or subject]
            self.photos[name], self.shows[name] = clear + 0.7 * self._direction(), subject
        self.tags += [(name, tag) for name in names[: round(tagged * count)] for tag in tags]
        return names

    def save(self, folder="source"):
        """SOURCE and its input options."""
        (source := self.root / folder).mkdir(exist_ok=True)
        features = np.float32(list(self.photos.values()))
        np.savez(source / "f.npz", photos=list(self.photos), features=features, backbone="scripted")
        table = write_rows(source / "owner.csv", [("photo", "tag"), *self.tags])
        return [source, "--features", source / "f.npz", *["--tags", table] * bool(self.tags)]

    def changed(self, tag, action="add", work=None):
        rows = read_table(work or self.work)
        return {row["photo"] for row in rows if (row["tag"], row["action"]) == (tag, action)}

    def _direction(self):
        return self._rng.normal(size=WIDTH) / np.sqrt(WIDTH)
