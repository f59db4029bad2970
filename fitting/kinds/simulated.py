"""Made-up family libraries of real photos.

Published libraries have few events, few people and few photos to the hour, and hardly a keyword
whose name misleads. These have them all. They are fitted on, and never measured on.
"""

from collections import defaultdict

import numpy as np
from scipy import sparse

from fitting.kinds.examples import Example
from retag.keywords import fold
from retag.system.vectors import unit_rows
from retag.tags import lexicon
from retag.tags.library import Library
from retag.tags.occasions import HOUR, find_occasions
from retag.tags.places.gazetteer import load_gazetteer
from retag.tags.vocabulary import Vocabulary

SOURCE = "simulated"
OUTINGS, THEMES, PHOTOS_OF_A_THEME = 24, 70, 60
NAMES = {
    "person": """Florence, Austin, Chelsea, Savannah, Charlotte, Paris, Georgia, India, Adelaide,
        Sofia, Phoenix, Madison, Orlando, Lincoln, Chad, Regina, Alexandria, Milan, Hazel, Robin,
        Ivy, Holly, Iris, Hunter, Summer, June, Oliver, Mia, Noah, Greta, Tariq, Mei, Jonas,
        Ingrid, Aunt Meg, Grandpa Joe, Susan Park, Liam Byrne, Tobi, Fran""",
    "pet": """Rocky, Molly, Buddy, Coco, Ginger, Pepper, Smokey, Oreo, Loki, Nala, Tilly, Bruno,
        Felix, Minka, Biscuit, Shadow, Boston, Denver, Rio, Cairo, Montana, Aspen, Sahara, Kenya,
        Oscar, Sam, Lucy, Jack, Emily, George""",
    "event": """christening, bar mitzvah, housewarming, summer camp, school play, team offsite,
        Mia's birthday, family reunion, ski trip, weekend away, Diwali, carnival, book fair,
        prom, Midsummer, Hanukkah, open day, retirement party, spring break, city break,
        Interrail, Comic Con, Glastonbury, Tour de France, baby shower, company outing,
        Einschulung, our big adventure, with the Browns, Club Weekend, FOSDEM, Nordkap run""",
    "group": """printed, for sale, calendar, shortlist, top picks, exhibited, delivered, to edit,
        yearbook, backed up, my favourites, all rights reserved, stock, submitted, website,
        archive, highlights, emailed, rated, scrapbook, needs cropping, todo print,
        colour challenge, albums, labels, thingsiseeonmyway""",
    "equipment": "Nikon Z6, Pixel 7, Canon R5, 24-70mm, Ricoh GR, X-T4, Ektar 100, Mavic Air",
    "award": """goldenglobeaward, topshot, bestofday, 500faves, runner-up, picturesqueaward,
        finalist, editors pick, gold medal, ultimateshot, highly commended, greatcapture,
        featured""",
    "other": "nice, wonderful, stuff, mood, superb, idea, whatever, various, great, lovely, pic",
    "date": "2016, 1987, October, 2022-05, Sunday, Q3, autumn 2014, week 12, März, 1970s",
    "landmark": """Tower Bridge, St Paul's Cathedral, Space Needle, Brandenburger Tor, Alhambra,
        Ponte Vecchio, Stephansdom, Petronas Towers, Edinburgh Castle, Mont Blanc, Rialto Bridge,
        Flatiron Building, Nikolaikirche, Gateway Arch, Wat Arun, Forth Bridge, CN Tower""",
    "model": "Corvette, Vespa, Land Rover, Fiat 500, Beetle, Cadillac, Ducati, Routemaster",
    "place": """Lisbon, Porto, Valencia, Bergen, Tallinn, Ljubljana, Dubrovnik, Hanoi, Osaka,
        Cusco, Marrakesh, Vancouver, Savannah, Florence, Nice, Bath, Reading, Split, Cork,
        Mobile, Buffalo, Phoenix, Charlotte, Sofia, Orange, Sandwich, Deal, Wells, Hope, Banff,
        Moab, Zermatt, Bruges, Whitby, Keswick, Matera, Ronda, Sopot, Visby, Nara, Hobart""",
}
BRANCHES = {"person": "Kin", "event": "Events", "place": "Places", "group": "Workflow"}


def simulate(photos: Library, count: int, rng: np.random.Generator) -> list[Example]:
    """Return `count` libraries of the pictures of `photos`, which the common subjects sort."""
    assert photos.looks and photos.vectors
    looks = photos.looks(np.arange(photos.given.shape[0]))
    fits = unit_rows(looks) @ photos.vectors[1].pictured.T
    best = np.argsort(-fits, 0)[:PHOTOS_OF_A_THEME]
    clear = np.argsort(-np.take_along_axis(fits, best, 0).mean(0))[:THEMES]
    subjects = [subject.name for subject in lexicon.subjects()]
    themes = {subjects[n]: best[:, n] for n in clear if not lexicon.are_people()[n]}
    roles = {"person": ["man", "woman", "child", "boy", "girl"], "pet": ["dog", "cat"]}
    roles |= {"model": ["car"], "landmark": ["tower", "church", "bridge"]}
    cast = {role: [best[:, subjects.index(name)] for name in of] for role, of in roles.items()}
    return [_Owner(themes, cast, rng).library(photos, looks) for _ in range(count)]


class _Owner:
    """Shoots outings, each with a few themes, and tags them by habits that are drawn once."""

    def __init__(self, themes: dict, cast: dict, rng: np.random.Generator) -> None:
        self.themes, self.cast, self.rng = themes, cast, rng
        self.thorough, self.tags_subjects = rng.uniform(0.4, 1.1), rng.choice([0, 0.3, 0.9])
        self.nests, self.has_gps, self.has_fields, self.capitals = rng.random(4) < 0.4
        self.dated = 1 if rng.random() < 0.85 else np.nan
        self.shots: list[tuple[int, float, np.ndarray]] = []
        self.rows: dict[tuple[str, ...], set[int]] = defaultdict(set)
        self.labels: dict[str, tuple[tuple[str, ...], str]] = {}
        self.regulars: dict[str, np.ndarray] = {}
        for outing in range(rng.integers(3, OUTINGS)):
            self.go_out(1.5e9 + outing * 30 * 24 * HOUR)

    def name(self, role: str) -> str:
        return self.rng.choice(NAMES[role].split(",")).strip()

    def tag(self, name: str, kind: str, rows: np.ndarray, branch: str | None = None) -> None:
        name = name[0].upper() + name[1:] if self.capitals else name
        branch = branch or (BRANCHES.get(kind) if self.nests else None)
        path, first = self.labels.setdefault(
            fold(name), ((branch, name) if branch else (name,), kind)
        )
        if kind == first:
            self.rows[path] |= set(rows[self.rng.random(len(rows)) < self.thorough].tolist())

    def go_out(self, time: float) -> None:
        rng, first = self.rng, len(self.shots)
        year, town = str(np.datetime64(int(time), "s"))[:4], self.name("place")
        shown = {
            str(name): ("subject", self.themes[name]) for name in rng.choice(list(self.themes), 3)
        }
        for role in rng.choice(list(self.cast), rng.integers(3), p=[0.45, 0.3, 0.1, 0.15]):
            name = f"{rng.integers(1955, 2016)} " * (role == "model") + self.name(role)
            pool = self.cast[role][rng.integers(len(self.cast[role]))]
            kind = role if role in ("person", "landmark") else "subject"
            shown[name] = kind, self.regulars.setdefault(name, pool)
        if rng.random() < 0.1:  # a portrait sitting
            name = self.name("person")
            shown = {name: ("person", self.regulars.setdefault(name, self.cast["person"][1]))}
        # Now and then the outing is near a town that shares its name with something on the photos.
        namesakes = [name for name in shown if load_gazetteer().find(name)]
        is_near = bool(namesakes) and rng.random() < 0.3
        position, of = _position(namesakes[-1] if is_near else town), defaultdict(list)
        for day in range(rng.choice([1, 1, 1, 2, 3])):
            clock, longest = time + day * 24 * HOUR, rng.choice([1, 2, 5])
            for name in rng.choice(list(shown), rng.integers(3, 12)):
                for photo in rng.choice(shown[name][1], rng.integers(1, longest + 1)):
                    clock += rng.exponential(HOUR / 4)
                    of[name].append(len(self.shots))
                    self.shots.append(
                        (photo, clock, position if self.has_gps else position * np.nan)
                    )
        every = np.arange(first, len(self.shots))
        for name, rows in of.items():
            kind = shown[name][0]
            branch = str(rng.choice(["Events", "Places", "Subjects"])) if self.nests else ""
            if name not in self.themes or rng.random() < self.tags_subjects:
                self.tag(
                    str(name),
                    kind,
                    np.array(rows),
                    branch if kind == "subject" and rng.random() < 0.4 else None,
                )
        dated = f" {year}" * (rng.random() < 0.4)
        if rng.random() < 0.5:
            self.tag(
                (town if dated and rng.random() < 0.5 else self.name("event")) + dated,
                "event",
                every,
            )
        if not is_near and rng.random() < 0.5:
            self.tag(town, "place", every)
        if rng.random() < 0.3:
            picks = rng.choice(every, len(every) // 3), np.array(next(iter(of.values())))
            self.tag(self.name("group") + dated, "group", picks[rng.integers(2)])
        if rng.random() < 0.1:
            self.tag(self.name("equipment"), "equipment", every)
        if rng.random() < 0.3:
            kind = str(rng.choice(["award", "other", "date"]))
            self.tag(self.name(kind), kind, rng.choice(every, 3))

    def library(self, like: Library, looks: np.ndarray) -> Example:
        photos, times, positions = map(np.array, zip(*self.shots, strict=True))
        paths, labels = zip(
            *(tag for tag in self.labels.values() if self.rows[tag[0]]), strict=True
        )
        given = np.zeros((len(photos), len(paths)), np.float32)
        for column, path in enumerate(paths):
            given[list(self.rows[path]), column] = 1
        fields = {n: kind for n, (_, kind) in self.labels.items() if kind in ("place", "equipment")}
        library = Library(
            Vocabulary([path[-1] for path in paths], paths),
            sparse.csc_array(given),
            find_occasions(times * self.dated, positions * self.dated),
            like.read,
            named_in_fields=fields if self.has_fields else {},
            looks=looks[photos].__getitem__,
        )
        return Example(SOURCE, library, np.array(labels))


def _position(town: str) -> np.ndarray:
    x, y, z = load_gazetteer().points[load_gazetteer().find(town)[0].town]
    return np.degrees([np.arcsin(z), np.arctan2(y, x)])
