// One photo at a time, folder by folder, with all its tags and suggestions.

import { $, GLANCE, Turns, address, button, element, fill, go, isInView, isLoaded, isName, notify, number, percent, picture, quiet, remember, whenReady, whyUnseen } from "../parts/dom.js";
import { LABELS } from "../parts/grid.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { answerOf, isPending, save } from "../parts/steps.js";

const NEIGHBOURS = 7;
const [folderTurns, tagTurns] = [new Turns(), new Turns()];
let folders = [];
let folder;
let photos = [];
let photo;
let shownAt = 0;
let tags = [];
let areTagsRead = false;
let cursor = 0;
let lastAnswered;
let dates = new Map();

const folderOf = (name) => name.slice(0, Math.max(name.lastIndexOf("/"), 0));
const lineOf = (tag) => tags.find((item) => item.tag.localeCompare(tag, "en", { sensitivity: "accent" }) === 0);

async function open(wanted) {
  const isLast = folderTurns.take();
  const asked = wanted.photo ?? (wanted.folder === undefined ? photo : undefined);
  show(undefined);
  folders = await get("folders");
  const name = asked === undefined ? wanted.folder : folderOf(asked);
  const chosen = (folders.find(([known]) => known === name) ?? folders[0])[0];
  const listed = await get("folder", { folder: chosen });
  if (!isLast()) return;
  [folder, photos, dates] = [chosen, listed.map(([name]) => name), new Map(listed)];
  fill($("folders"), ...folders.map(folderLink));
  $("folders").querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
  await show(photos.includes(asked) ? asked : photos[0]);
}

const folderLink = ([name, count]) =>
  element(
    "a",
    { href: address({ view: "photos", folder: name }), title: name, ariaCurrent: name === folder ? "true" : null },
    element("span", { className: "name" }, name || library.collection),
    element("small", { className: "quiet" }, number(count)),
  );

function show(name) {
  [photo, tags, areTagsRead, cursor, shownAt] = [name, [], false, 0, performance.now()];
  $("one-more").value = "";
  fill($("photo-tags"));
  fill($("photo"), name && picture("large", name));
  tagTurns.take();
  if (name === undefined) return;
  const at = photos.indexOf(name);
  remember({ view: "photos", photo });
  $("photo-name").textContent = name.slice(name.lastIndexOf("/") + 1);
  $("photo-place").textContent = `${number(at + 1)} of ${number(photos.length)}`;
  const taken = dates.get(name) ?? undefined; // by the camera's clock, which has no zone
  $("photo-date").textContent = taken && new Date(1000 * taken).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
  const first = Math.max(0, Math.min(at - NEIGHBOURS, photos.length - 2 * NEIGHBOURS - 1));
  const thumb = (other) =>
    button(picture("small", other), () => show(other), { tabIndex: -1, ariaCurrent: other === name ? "true" : null });
  fill($("strip"), ...photos.slice(first, first + 2 * NEIGHBOURS + 1).map(thumb));
  $("strip").querySelector("[aria-current]").scrollIntoView({ inline: "center", block: "nearest" });
  return readTags();
}

// A tag keeps its line as long as its photo is shown.
async function readTags() {
  const isLast = tagTurns.take();
  const fetched = await get("photo", { photo });
  if (!isLast()) return;
  for (const item of tags) Object.assign(item, { present: null, confidence: null });
  for (const item of fetched) {
    const known = lineOf(item.tag);
    if (known) Object.assign(known, item);
    else tags.push(item);
  }
  areTagsRead = true;
  paint();
}

function paint() {
  const titleOf = (item) => (item.action === "remove" || item.fixed ? "Its tags" : "Suggested and added");
  const lines = tags.flatMap((item, at) => [
    (!at || titleOf(item) !== titleOf(tags[at - 1])) && element("h2", {}, titleOf(item)),
    line(item, at),
  ]);
  fill($("photo-tags"), ...lines, !tags.length && quiet("No tags and no suggestions."));
}

function line(item, at) {
  const value = answerOf(item);
  const state = isPending(item) ? "pending" : { true: "present", false: "absent", null: "" }[value];
  const sure = item.confidence && value === null ? percent(item.confidence) : "";
  const note = isPending(item) ? "saving…" : sure && item.action === "remove" ? `${sure} wrong` : sure;
  const choice = (label, index) =>
    button(label, () => answer(item, value === !index ? null : !index), {
      className: index ? "no" : "yes",
      ariaPressed: value === !index,
      ariaLabel: `${label}: ${item.tag}`,
    });
  const choose = () => {
    $("photo-tags").querySelector(".current")?.classList.remove("current");
    shown.classList.add("current");
    cursor = at;
  };
  const shown = element(
    "div",
    { className: `caption ${state} ${at === cursor ? "current" : ""}`, onpointerdown: choose, onkeyup: ({ key }) => key === "Tab" && choose() },
    element("b", {}, item.tag),
    element("span", {}, item.fixed ? "always kept" : note),
    ...(item.fixed ? [] : LABELS[item.action].map(choice)),
  );
  return shown;
}

async function answer(item, present) {
  const saved = save([[item, present]]);
  paint();
  const reply = await saved;
  if (tags.includes(item)) paint();
  return reply;
}

function answerByKey(present) {
  const [shown, image] = [photo, $("photo").firstChild];
  whenReady(() => !image || (areTagsRead && image.complete && performance.now() - shownAt >= GLANCE), () => {
    const isUnanswered = !tags[cursor] || answerOf(tags[cursor]) === null;
    if (present === null && isUnanswered && cursor && tags[cursor - 1] === lastAnswered) moveCursor(-1);
    const item = tags[cursor];
    if (!item || shown !== photo) return;
    if (!isLoaded(image)) return notify(whyUnseen(image));
    if (!isInView($("photo-tags").querySelector(".current"))) {
      showCursor();
      return notify("Not answered: that tag was not on the screen.");
    }
    lastAnswered = item;
    if (present !== null) cursor += 1;
    item.fixed ? paint() : answer(item, present);
    showCursor();
  });
}

function moveCursor(step) {
  cursor = Math.max(0, Math.min(cursor + step, tags.length - 1));
  paint();
  showCursor();
}

const showCursor = () => $("photo-tags").querySelector(".current")?.scrollIntoView({ block: "nearest" });

const turn = (step) => photo && photos[photos.indexOf(photo) + step] && show(photos[photos.indexOf(photo) + step]);
const moreLikeThis = () => photo && go({ view: "find", like: photo });

function changeFolder(step) {
  const other = folders[folders.findIndex(([name]) => name === folder) + step];
  if (other) go({ view: "photos", folder: other[0] });
}

$("photo-like").onclick = moreLikeThis;
$("adding").onsubmit = (event) => {
  event.preventDefault();
  const tag = $("one-more").value.trim();
  if (!isName(tag) || photo === undefined) return;
  $("one-more").value = "";
  addTag(tag);
};

// The library may have another name for what was typed: `cat` for `Animals|cat`.
async function addTag(typed) {
  const item = lineOf(typed) ?? { photo, tag: typed, action: "add", present: null };
  if (!tags.includes(item)) tags.unshift(item);
  cursor = tags.indexOf(item);
  const saved = answer(item, true);
  showCursor();
  const name = (await saved)?.summary.name;
  if (!tags.includes(item) || !name || lineOf(name) === item) return;
  const chosen = tags[cursor] === item ? (lineOf(name) ?? item) : tags[cursor];
  if (lineOf(name)) tags.splice(tags.indexOf(item), 1);
  else item.tag = name;
  cursor = chosen ? tags.indexOf(chosen) : tags.length;
  paint();
  readTags();
}

export const byPhoto = {
  hints: [["←→", "photos"], ["↑↓", "tags"], ["A", "shows it"], ["R", "does not"], ["⌫", "no answer"], ["T", "add a tag"],
    ["M", "more like this"], ["J K", "folders"]],
  keys: {
    arrowleft: () => turn(-1),
    arrowright: () => turn(1),
    arrowup: () => moveCursor(-1),
    arrowdown: () => moveCursor(1),
    a: () => answerByKey(true),
    r: () => answerByKey(false),
    backspace: () => answerByKey(null),
    t: () => $("one-more").focus(),
    m: moreLikeThis,
    j: () => changeFolder(1),
    k: () => changeFolder(-1),
  },
  focus: () => $("photo").focus(),
  open,
  follow: () => photo && readTags(),
};
