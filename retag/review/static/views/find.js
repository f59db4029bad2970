// Photos by any words or by likeness. What is found can be tagged, or begin a new tag.

import { $, Turns, go, percent, picture, quoted } from "../parts/dom.js";
import { GRID_HINTS, Grid, LABELS } from "../parts/grid.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { save } from "../parts/steps.js";

const turns = new Turns();
let query;
let shownFor;

const grid = new Grid($("found"), {
  answer: (item, present) => save(item.tag, [[item, present]]),
  labels: (item) => item.tag && LABELS[item.action],
  caption: (item) => (item.action === "remove" ? "has it" : item.confidence ? percent(item.confidence) : ""),
});

// The same photos stay in place, and only take in how they stand to the tag.
async function search() {
  const [isLast, asked, tag] = [turns.take(), query, $("new-tag").value.trim()];
  const found = await get("search", { ...asked, tag }).catch((error) => {
    grid.ending = "";
    throw error;
  });
  if (!isLast()) return;
  const items = found.map((item) => ({ present: null, action: "add", confidence: null, ...item, tag }));
  if (shownFor === asked) {
    const fresh = new Map(items.map((item) => [item.photo, item]));
    for (const item of grid.items) Object.assign(item, fresh.get(item.photo) ?? { tag });
    return grid.paint();
  }
  shownFor = asked;
  grid.show(items);
  grid.ending = items.length ? "" : `No tag or file name has ${quoted(asked.words)}.`;
  $("naming").hidden = !items.length;
}

const introduction = () =>
  library.readsText
    ? "Describe what you are looking for, in any language. The photos need no tags."
    : "This backbone reads no text, so words are looked for in tags and file names. " +
      "On any photo, press M for more like it.";

$("find-form").onsubmit = (event) => {
  event.preventDefault();
  if ($("words").value.trim()) go({ view: "find", words: $("words").value.trim() });
};
$("naming").onsubmit = (event) => {
  event.preventDefault();
  go({ view: "teach", tag: $("new-tag").value.trim(), ...query });
};
$("new-tag").oninput = () => {
  for (const item of grid.items) item.tag = ""; // no answer goes to the old name meanwhile
  search();
};

export const find = {
  hints: [["/", "search"], ["T", "name the tag"], ...GRID_HINTS],
  keys: { ...grid.keys, "/": () => $("words").select(), t: () => $("new-tag").select() },
  focus: () => (query ? grid.focus() : $("words").focus()),

  open({ words, like }) {
    if (words === undefined && like === undefined && query) return search();
    query = like ? { like } : words && { words };
    $("words").value = words ?? "";
    $("words").placeholder = like ? "More like this" : library.readsText ? "a red bicycle in the rain" : "A tag or file name";
    $("like").replaceWith(like ? picture("small", like, { id: "like" }) : Object.assign($("like"), { hidden: true }));
    if (!like) $("new-tag").value = words ?? "";
    $("naming").hidden = true;
    grid.show([]);
    grid.ending = query ? "Looking…" : introduction();
    return query && search();
  },

  follow: () => query && search(),
};
