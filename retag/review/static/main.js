// One tag's suggestions, and the answers to them. The address holds the tag and the list.

import { CHOICES, Grid } from "./grid.js";
import { $, get, notify, number, post } from "./shared.js";
import { describe, firstListed, neighbour, selectTag, setTags, tags, takeMatch, updateTag } from "./tags.js";
import { showWhy, zoomOn } from "./why.js";

const VIEWS = ["add", "remove", "reviewed"];
const ACCEPT = 0;
const REJECT = 1;

let tag;
let view;
let items = [];
let latestVisit = 0;

const isOpen = (item) => item.present === null;
const viewOf = (item) => (isOpen(item) ? item.action : "reviewed");
const inView = (name) => items.filter((item) => viewOf(item) === name);
const isAbove = (item) => isOpen(item) && Math.floor(item.confidence * 100) >= $("threshold").value;

const grid = new Grid({
  isAbove,
  answer: (item, present) => save([[item, present]]),
  move: (item) => showWhy(tag, item),
  zoom: () => grid.current && zoomOn(tag, grid.current),
});

async function visit(name, wanted) {
  if (!tags.has(name)) return;
  const visitNumber = ++latestVisit;
  selectTag(name);
  const fetched = await get("suggestions", { tag: name });
  if (visitNumber !== latestVisit) return;
  [tag, items] = [name, fetched];
  document.title = `${tag} · retag`;
  $("tag").textContent = tag;
  $("about").textContent = describe(tags.get(tag));
  show(VIEWS.includes(wanted) ? wanted : (VIEWS.find((name) => inView(name).length) ?? "add"));
}

// A card that is answered stays where it is until the list is next opened.
function show(name) {
  view = name;
  history.replaceState(null, "", `#${new URLSearchParams({ tag, view })}`);
  grid.show(inView(view));
  $("scroller").focus();
  refresh();
}

function refresh() {
  for (const button of $("views").children) {
    button.ariaSelected = button.dataset.view === view;
    button.firstElementChild.textContent = number(inView(button.dataset.view).length);
  }
  const above = grid.items.filter(isAbove).length;
  $("bulk").hidden = view === "reviewed" || !grid.items.length;
  $("least").textContent = `${$("threshold").value}%`;
  $("accept-all").textContent = `${view === "add" ? "Add" : "Remove"} ${number(above)}`;
  $("reject-all").textContent = `${view === "add" ? "Reject" : "Keep"} ${number(above)}`;
  $("accept-all").className = view === "add" ? "yes" : "no";
  $("reject-all").className = view === "add" ? "no" : "yes";
  $("accept-all").disabled = $("reject-all").disabled = !above;
  $("end").textContent = ending();
  grid.paint();
}

function ending() {
  if (view === "reviewed") return grid.items.length ? "" : "No answers for this tag yet.";
  if (grid.items.some(isOpen)) return "";
  return `Nothing ${grid.items.length ? "more " : ""}to ${view}. Press J for the next tag.`;
}

// The page changes at once, and changes back if the answers cannot be saved.
async function save(answers) {
  const before = answers.map(([item]) => [item, item.present]);
  const set = (pairs) => {
    for (const [item, present] of pairs) item.present = present;
    refresh();
  };
  set(answers);
  try {
    const verdicts = answers.map(([item, present]) => [item.photo, present]);
    updateTag(await post("verdicts", { tag, verdicts }));
  } catch (error) {
    set(before);
    notify(`Not saved: ${error.message}`, true);
  }
}

function answer(chosen, choice) {
  if (!chosen.length) return;
  const verb = choice === ACCEPT ? "Accepted" : "Rejected";
  if (chosen.length > 1) notify(`${verb} ${number(chosen.length)}. Press U to undo.`);
  save(chosen.map((item) => [item, CHOICES[item.action][choice].present]));
}

function answerAndGoOn(chosen, choice) {
  answer(chosen.filter(Boolean), choice);
  grid.moveTo(grid.index + 1);
}

async function undo() {
  const undone = await post("undo");
  if (!undone.photos.length) return notify("Nothing to undo.");
  notify(`Undid ${number(undone.photos.length)} for “${undone.tag}”.`);
  if (!tags.has(undone.tag)) return;
  updateTag(undone.summary);
  if (undone.tag === tag) {
    const fetched = await get("suggestions", { tag });
    if (undone.tag !== tag) return;
    const now = new Map(fetched.map((item) => [item.photo, item.present]));
    for (const item of items) item.present = now.get(item.photo) ?? null;
  } else {
    await visit(undone.tag);
  }
  const first = items.find((item) => item.photo === undone.photos[0]);
  if (first && !grid.items.includes(first)) show(viewOf(first));
  if (first) grid.moveTo(grid.items.indexOf(first));
  refresh();
}

const upToHere = () => grid.items.slice(0, grid.index + 1).filter(isOpen);

// With the wrong ones rejected first, this answers a row of cards in one stroke.
function acceptRow() {
  const start = grid.index - (grid.index % grid.columns);
  answer(grid.items.slice(start, start + grid.columns).filter(isOpen), ACCEPT);
  grid.moveTo(start + grid.columns);
}

const KEYS = {
  arrowleft: () => grid.moveTo(grid.index - 1),
  arrowright: () => grid.moveTo(grid.index + 1),
  arrowup: () => grid.moveTo(grid.index - grid.columns),
  arrowdown: () => grid.moveTo(grid.index + grid.columns),
  a: (shift) => answerAndGoOn(shift ? upToHere() : [grid.current], ACCEPT),
  r: (shift) => answerAndGoOn(shift ? upToHere() : [grid.current], REJECT),
  enter: () => $("zoom").open || acceptRow(),
  backspace: () => grid.current && !isOpen(grid.current) && save([[grid.current, null]]),
  u: undo,
  j: () => visit(neighbour(1)),
  k: () => visit(neighbour(-1)),
  v: () => tag && show(VIEWS[(VIEWS.indexOf(view) + 1) % VIEWS.length]),
  " ": () => ($("zoom").open ? $("zoom").close() : grid.on.zoom()),
  "/": () => $("search").select(),
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target === $("search")) {
    if (key === "enter") visit(takeMatch());
    if (key === "escape") $("scroller").focus();
    return;
  }
  const usedByControl = event.target.matches("a, input, select, button") && /^(arrow| |enter)/.test(key);
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  const action = chord ? key === "z" && !event.shiftKey && undo : !usedByControl && KEYS[key];
  if (!action) return;
  event.preventDefault();
  if (event.repeat && key === "enter") return; // a held key must not accept rows unseen
  action(event.shiftKey);
});

// After the mouse has used a control, the keys go back to the grid.
for (const part of [document.querySelector("main"), $("tags")]) {
  part.onclick = (event) => event.detail && $("scroller").focus();
}
$("undo").onclick = undo;
$("threshold").oninput = refresh;
$("accept-all").onclick = () => answer(grid.items.filter(isAbove), ACCEPT);
$("reject-all").onclick = () => answer(grid.items.filter(isAbove), REJECT);
for (const button of $("views").children) button.onclick = () => show(button.dataset.view);
addEventListener("unhandledrejection", (event) => notify(event.reason.message, true));

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  visit(tags.has(asked.get("tag")) ? asked.get("tag") : firstListed(), asked.get("view"));
}

get("tags").then((overview) => {
  $("collection").textContent = overview.collection;
  setTags(overview.tags);
  document.querySelector("main header").hidden = !tags.size;
  if (!tags.size) $("end").textContent = "No tag has enough uses to be learned.";
  addEventListener("hashchange", followAddress);
  followAddress();
});
