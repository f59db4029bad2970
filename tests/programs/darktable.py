"""darktable with its default settings, worked through Lua. Each step is one sitting."""

import json
import sqlite3
import time
from contextlib import closing, contextmanager

SCRIPT = """
local dt = require "darktable"
local function photo(name, version)
  for _, image in ipairs(dt.database) do
    if image.filename == name and image.duplicate_index == (version or 0) then return image end
  end
end
local function act_on(image, action)
  dt.gui.selection({image})
  dt.control.sleep(500)
  dt.gui.action(action, 0, "", "", 1)
  dt.control.sleep(1000)
end
dt.control.dispatch(function()
  dt.control.sleep(2000)
  dt.gui.selection({})  -- returns once the window answers
  print("Started")
  io.stdout:flush()
  local done, why = pcall(function() %s end)
  print("Result: " .. (done and "done" or why))
  io.stdout:flush()
  dt.gui.action("global/quit", 0, "", "", 1)
end)
"""


class Darktable:
    name, command = "darktable", "darktable"

    def __init__(self, desktop, uses_sidecars=True):
        """Without `uses_sidecars` it has all in its database alone. It writes them by default."""
        self._options = [] if uses_sidecars else ["--conf", "write_sidecar_files=never"]
        self._desktop, self._steps = desktop, []
        self.catalog = desktop.home / ".config/darktable/library.db"

    @contextmanager
    def opened(self):
        self._steps = [] if self.catalog.exists() else [self._import()]
        yield self
        self.catalog.parent.mkdir(parents=True, exist_ok=True)
        self.catalog.with_name("luarc").write_text(SCRIPT % "\n".join(self._steps))
        assert any(self._sit() for _ in range(5)), "darktable does not start"
        log = (self._desktop.home / "log").read_text()
        assert "Result: done" in log, log

    def _sit(self):
        """Returns False where it has deadlocked while starting, as 4.2 may on a busy machine."""
        with self._desktop.running("darktable", "--disable-opencl", *self._options) as process:
            log, deadline = self._desktop.home / "log", time.monotonic() + 40
            while "Started" not in log.read_text():
                time.sleep(0.5)
                if time.monotonic() > deadline:
                    return False
            process.wait(timeout=180)
        return True

    def follow(self, told):
        """Do just what retag has printed."""
        with self.opened():
            if "history stack > write sidecar files" in told:
                for file in sorted(self._desktop.pictures.glob("*.jpg")):
                    action = "lib/copy_history/write sidecar files"
                    self._steps.append(f"act_on(photo('{file.name}'), '{action}')")
            if "import > add to library" in told:
                self.reread()

    def tag(self, name, path):
        self._steps.append(f"dt.tags.attach(dt.tags.create('{path}'), photo('{name}'))")

    def untag(self, name, path):
        self._steps.append(f"dt.tags.detach(dt.tags.find('{path}'), photo('{name}'))")

    def rate(self, name, stars):
        self._steps.append(f"photo('{name}').rating = {stars}")

    def edit(self, name):
        """Turn it, and give it texts and a colour label."""
        self._steps.append(f"photo('{name}').red = true")
        self._steps.append(
            f"act_on(photo('{name}'), 'lib/image/rotate selected images 90 degrees CW')"
        )
        texts = {"title": "Dawn", "creator": "Ada, Bo", "rights": "Ours", "notes": "Print it."}
        self._steps += (f"photo('{name}').{key} = '{text}'" for key, text in texts.items())

    def duplicate(self, name):
        self._steps.append(f"photo('{name}'):duplicate()")

    def reread(self):
        """As import > add to library does."""
        self._steps.append(self._import())

    def _import(self):
        files = sorted(map(str, self._desktop.pictures.glob("*.jpg")))
        return "\n".join(f"dt.database.import({json.dumps(file)})" for file in files)

    def keywords(self, name, version=0):
        rows = self._query(
            "SELECT name FROM data.tags JOIN tagged_images ON tagid = data.tags.id "
            "JOIN images ON images.id = imgid WHERE filename = ? AND version = ?",
            name,
            version,
        )
        return {path for (path,) in rows if not path.startswith("darktable|")}

    def rating(self, name):
        return self._query(
            "SELECT flags & 7 FROM images WHERE filename = ? ORDER BY version", name
        )[0][0]

    def edits(self, name):
        image = "(SELECT id FROM images WHERE filename = ? AND version = 0)"
        queries = (
            f"SELECT operation, op_params FROM history WHERE imgid = {image} ORDER BY num",
            f"SELECT color FROM color_labels WHERE imgid = {image}",
            f"SELECT key, value FROM meta_data WHERE id = {image} AND key < 7 ORDER BY key",
        )
        return [row for query in queries for row in self._query(query, name)]

    def _query(self, query, *values):
        with closing(sqlite3.connect(self.catalog)) as database:
            database.execute("ATTACH ? AS data", [str(self.catalog.with_name("data.db"))])
            return database.execute(query, values).fetchall()
