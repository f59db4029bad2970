// Photos by any words or by likeness. What is found can be tagged, or begin a new tag.

import { $, Turns, button, counted, fold, go, isName, number, percent, picture, quoted, remember } from "../parts/dom.js";
import { GRID_HINTS, Grid, LABELS } from "../parts/grid.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { save } from "../parts/steps.js";

const PAGE = 120;
const turns = new Turns();
let query;
let shownFor;
let count = PAGE;

const tagName = () => (isName($("new-tag").value) ? $("new-tag").value.trim() : "");

const grid = new Grid($("found"), {
  answer: (item, present) => save([[item, present]]),
  labels: (item) => item.tag && !item.fixed && LABELS[item.action],
  caption: ({ tag, confidence, named }) => (tag ? `${tag} ${confidence ? percent(confidence) : ""}` : (named ?? "")),
});

// The same photos stay in place, and only take in how they stand to the tag.
async function search() {
  const [isLast, asked, tag] = [turns.take(), query, tagName()];
  if (!$("find").hidden) remember({ view: "find", ...asked, tag });
  const found = await get("search", { ...asked, tag, count }).catch((error) => {
    grid.ending = "";
    throw error;
  });
  if (!isLast()) return;
  const items = found.items.map((item) => ({ present: null, action: "add", confidence: null, ...item, tag }));
  if (shownFor === asked) {
    const fresh = new Map(items.map((item) => [item.photo, item]));
    for (const item of grid.items) {
      Object.assign(item, fresh.get(item.photo) ?? { tag: item.tag === tag ? tag : "" });
      fresh.delete(item.photo);
    }
    if (grid.items.length < count) grid.append([...fresh.values()]);
    grid.paint();
  } else {
    grid.show(items);
  }
  shownFor = asked;
  const more = button(`Show ${number(Math.min(PAGE, found.total - items.length))} more`, () => {
    count += PAGE;
    search();
  });
  grid.ending = found.total > items.length ? more : items.length ? "" : `No tag or file name has ${quoted(asked.words)}.`;
  $("found-count").textContent = items.length ? whatWasFound(found) : "";
  $("naming").hidden = !items.length;
}

function whatWasFound({ named, total }) {
  const shown = total > grid.items.length ? ` ${number(grid.items.length)} of ${number(total)} are shown.` : "";
  if (query.like) return `The most alike come first.${shown}`;
  if (!library.readsText) return `${counted(total, "photo")} with that in a tag or file name.${shown}`;
  const first = named ? `First ${counted(named, "photo")} with that in a keyword or file name, then all others` : "All photos";
  return `${first} by how well they fit.${shown}`;
}

const introduction = () =>
  library.readsText
    ? "Type a keyword or a file name, or describe what you are looking for, in any language."
    : "This backbone reads no text, so words are looked for in tags and file names. " +
      "On any photo, press M for more like it.";

// A search phrase is no name for a tag, unless it is one already.
const knownTag = (words = "") => [...library.tags.keys(), ...library.others].find((name) => fold(name) === fold(words));

$("find-form").onsubmit = (event) => {
  event.preventDefault();
  const words = $("words").value.trim();
  if (words && words !== query?.words) go({ view: "find", words }); // other words, so no longer that tag
};
$("naming").onsubmit = (event) => {
  event.preventDefault();
  go({ view: "teach", tag: tagName(), ...query });
};
$("new-tag").oninput = () => {
  for (const item of grid.items) item.tag = ""; // no answer goes to the old name meanwhile
  search();
};

export const find = {
  hints: [["/", "search"], ["T", "name the tag"], ...GRID_HINTS],
  keys: { ...grid.keys, "/": () => $("words").select(), t: () => $("new-tag").select() },
  focus: () => (query ? grid.focus() : $("words").focus()),

  open({ words, like, tag }) {
    if (words === undefined && like === undefined && query) return search();
    $("new-tag").value = tag ?? knownTag(words) ?? "";
    if (query && query.words === words && query.like === like) return search();
    [query, count] = [like ? { like } : words && { words }, PAGE];
    $("words").value = words ?? "";
    $("words").placeholder = like ? "More like this" : library.readsText ? "a red bicycle in the rain" : "A tag or file name";
    $("like").replaceWith(like ? picture("small", like, { id: "like" }) : Object.assign($("like"), { hidden: true }));
    $("naming").hidden = true;
    $("found-count").textContent = "";
    grid.show([]);
    grid.ending = query ? "Looking…" : introduction();
    return query && search();
  },

  follow: () => query && search(),
};
