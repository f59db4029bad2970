"""digiKam, worked by mouse and keys. The places are those of 7.9's window on a screen of `SIZE`."""

import sqlite3
import time
from contextlib import closing, contextmanager

from tests.helpers import wait_until
from tests.programs.desktop import SIZE

USE_SIDECARS = {"Use XMP Sidecar For Reading": "true", "Metadata Writing Mode": "1"}
CLEAN_UP = "Clear Metadata If Rescan"
SAVED = ("Tags", "Rating", "Pick Label", "Color Label", "EXIF Comments", "Date Time", "Position")
SAVE_ALL = {f"Save {what}": "true" for what in (*SAVED, "FaceTags", "Template")}
OFFER = "Download required"
"""At each start it offers to fetch models for faces. The tests decline."""
ALBUM, FIRST_PHOTO, CELL = (110, 120), (524, 294), (169, 254)
NEW_TAG, TAG_SEARCH, SECOND_LEVEL_BOX, APPLY = (1200, 143), (1100, 784), (1116, 245), (1100, 826)
ALBUM_MENU, WRITE, REREAD = (92, 10), (170, 161), (170, 186)


class Digikam:
    name, command = "digiKam", "digikam"

    def __init__(self, desktop, uses_sidecars=True):
        """Without `uses_sidecars` it is as first installed, with all in its database alone."""
        self._desktop, self._uses_sidecars = desktop, uses_sidecars
        self._settings = desktop.home / ".config/digikamrc"
        self.catalog = desktop.pictures / "digikam4.db"

    @contextmanager
    def opened(self):
        if not self.catalog.exists():
            self._set_up()
        desktop = self._desktop
        with desktop.running("digikam"):
            offer = desktop.wait_for(OFFER)
            time.sleep(1)
            desktop.xdotool("windowfocus", "--sync", offer, "key", "Escape")
            wait_until(lambda: not desktop.windows(OFFER))
            window = self._own_windows()[0]
            desktop.xdotool("windowsize", window, *SIZE, "windowfocus", "--sync", window)
            wait_until(
                lambda: (
                    len(self._query("SELECT 1 FROM Images WHERE status = 1")) == len(self._names())
                )
            )
            time.sleep(8)  # until its notice of the scan has left the buttons
            self._click(ALBUM)
            self._key("t")
            yield self
            time.sleep(2)

    def _set_up(self):
        """Take every default of the first-run assistant."""
        with self._desktop.running("digikam"):
            wait_until(self._own_windows)
            self._desktop.xdotool("mousemove", SIZE[0] // 2, SIZE[1] // 2)
            while not self._settings.exists():
                self._key("Return")
            self._desktop.wait_for(OFFER)
        if self._uses_sidecars:
            self._configure(USE_SIDECARS | SAVE_ALL | {CLEAN_UP: "true"})

    def _configure(self, settings):
        """As its dialog of settings does. Of two entries in its file, the later counts."""
        lines = "".join(f"{name}={value}\n" for name, value in settings.items())
        self._settings.write_text(f"{self._settings.read_text()}\n[Metadata Settings]\n{lines}")

    def follow(self, told):
        """Do just what retag has printed."""
        for step in (line for line in told.splitlines() if "Configure digiKam" in line):
            settings = (
                USE_SIDECARS if "turn on reading them, and writing to sidecars only" in step else {}
            )
            if "tick all that is listed" in step:
                settings = settings | SAVE_ALL
            if "tick Image tags and" in step:
                settings = settings | {"Save Tags": "true", CLEAN_UP: "true"}
            if 'rescan files" is off' in step:
                settings = settings | {CLEAN_UP: "false"}
            self._configure(settings)
            with self.opened():
                if "Write Metadata to Files" in step:
                    self._album_menu(WRITE)
                if "Reread Metadata From Files" in step:
                    self.reread()
            if "cleaning up off again" in step:
                self._configure({CLEAN_UP: "false"})

    def tag(self, name, path):
        self._select(name)
        leaf = path.rpartition("|")[2]
        is_known = self._query("SELECT 1 FROM Tags WHERE name = ?", leaf)
        self._type(NEW_TAG, leaf if is_known else "/" + path.replace("|", "/"))
        self._key("Return")
        self._click(APPLY)
        wait_until(lambda: path in self.keywords(name))

    def untag(self, name, path):
        self._select(name)
        self._type(TAG_SEARCH, path.split("|")[1])
        self._key("Return")
        self._click(SECOND_LEVEL_BOX)
        self._click(APPLY)
        wait_until(lambda: path not in self.keywords(name))

    def rate(self, name, stars):
        self._select(name)
        self._key(f"ctrl+{stars}")
        wait_until(lambda: self.rating(name) == stars)

    def edit(self, name):
        """Mark it as accepted."""
        self._select(name)
        self._key("alt+3")
        wait_until(lambda: self.edits(name))

    def trash(self, name):
        self._select(name)
        self._key("Delete")
        self._desktop.xdotool("windowfocus", "--sync", self._desktop.wait_for("About to"))
        self._key("alt+m")
        wait_until(lambda: name not in self._names())

    def reread(self):
        self._album_menu(REREAD)

    def _album_menu(self, entry):
        self._click(ALBUM_MENU)
        self._click(entry)
        time.sleep(8)

    def keywords(self, name):
        """Less the parents, which a photo gets too when a new path is typed for it."""
        return {
            path for path in self._tags(name) if "|" in path and not path.startswith("_Digikam")
        }

    def edits(self, name):
        return [path for path in self._tags(name) if path.endswith("Pick Label Accepted")]

    def texts(self, name):
        """Its captions, headline and places."""
        image = "imageid = (SELECT id FROM Images WHERE name = ?)"
        queries = "SELECT comment FROM ImageComments", "SELECT value FROM ImageProperties"
        return {
            text for query in queries for (text,) in self._query(f"{query} WHERE {image}", name)
        }

    def rating(self, name):
        query = "SELECT rating FROM ImageInformation JOIN Images ON id = imageid WHERE name = ?"
        return self._query(query, name)[0][0]

    def _tags(self, name):
        rows = self._query(
            "WITH RECURSIVE paths(id, path) AS (SELECT id, name FROM Tags WHERE pid = 0 UNION "
            "SELECT Tags.id, path || '|' || name FROM Tags JOIN paths ON pid = paths.id) "
            "SELECT path FROM paths JOIN ImageTags ON tagid = paths.id "
            "JOIN Images ON Images.id = imageid WHERE name = ?",
            name,
        )
        return [path for (path,) in rows]

    def _query(self, query, *values):
        with closing(sqlite3.connect(f"{self.catalog.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(query, values).fetchall()

    def _names(self):
        return sorted(path.name for path in self._desktop.pictures.glob("*.[jm]p[g4]"))

    def _own_windows(self):
        return self._desktop.windows("digikam", by="--class")

    def _select(self, name):
        row, column = divmod(self._names().index(name), 3)
        self._click((FIRST_PHOTO[0] + column * CELL[0], FIRST_PHOTO[1] + row * CELL[1]))

    def _type(self, place, text):
        self._click(place)
        self._act("key", "ctrl+a", "type", text)

    def _click(self, place):
        self._act("mousemove", *place, "click", 1)

    def _key(self, key):
        self._act("key", key)

    def _act(self, *arguments):
        assert not self._desktop.windows(OFFER), "a key could accept the offer"
        self._desktop.xdotool(*arguments)
        time.sleep(1)
