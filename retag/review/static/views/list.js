// All suggestions of one tag, surest first. A card stays where it is until the list is made again.

import { showAbout, whyNone } from "../parts/about.js";
import { $, GLANCE, Turns, go, notify, number, once, percent, remember, wholePercent } from "../parts/dom.js";
import { GRID_HINTS, Grid } from "../parts/grid.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { answerOf, save } from "../parts/steps.js";
import { firstTag, neighbour, selectTag } from "../parts/tags.js";
import { showWhy } from "../parts/why.js";
import { zoom } from "../parts/zoom.js";

const LISTS = ["add", "remove", "reviewed"];
const turns = new Turns();
let wanted = {};
let tag;
let list;
let items = [];
let gained = 0;

const isOpen = (item) => answerOf(item) === null && !item.withdrawn;
const listOf = (item) => (answerOf(item) === null ? item.action : "reviewed");
const inList = (name) => items.filter((item) => listOf(item) === name);
const isAbove = (item) => isOpen(item) && wholePercent(item.confidence) >= $("threshold").value;

const grid = new Grid($("suggestions"), {
  answer: (item, present) => answer([item], present),
  caption: (item) => (item.withdrawn && answerOf(item) === null ? "unlikely" : item.confidence ? percent(item.confidence) : ""),
  move: showWhy,
});

async function answer(chosen, present, manner = "seen") {
  const saved = save(chosen.map((item) => [item, present]), manner);
  paint();
  if ((await saved) && chosen.length > 1) notify(`Saved ${number(chosen.length)} answers. Press U to undo.`);
  paint();
}

function answerUpToHere(present) {
  if (!tag || zoom.isOpen || grid.age < GLANCE) return;
  answer(grid.items.slice(0, grid.index + 1).filter((item) => isOpen(item) && grid.wasSeen(item)), present);
  grid.moveTo(grid.index + 1);
}

// Reads the tag again. The cards take in what has changed. Gives false if the view has moved on.
async function read() {
  const isLast = turns.take();
  const query = { tag: wanted.tag };
  const summary = await get("tag", query);
  const exists = summary.uses || summary.reviewed || library.tags.has(summary.name) || library.others.includes(summary.name);
  const fetched = exists ? await get("suggestions", query) : [];
  if (!isLast()) return false;
  const cards = new Map(grid.items.map((item) => [item.photo, item]));
  for (const item of grid.items) Object.assign(item, { withdrawn: true, present: null });
  tag = summary;
  items = fetched.map((item) => Object.assign(cards.get(item.photo) ?? {}, item, { tag: tag.name, withdrawn: false }));
  if (grid.items.length) {
    const added = inList(list).filter((item) => !cards.has(item.photo));
    gained += added.length;
    grid.append(added);
  }
  return true;
}

function show(name, photo) {
  list = LISTS.includes(name) ? name : (LISTS.find((other) => inList(other).length) ?? "add");
  remember({ view: "list", tag: tag.name, list });
  const shown = inList(list);
  gained = 0;
  grid.show(shown, shown.findIndex((item) => item.photo === photo));
  paint();
}

function paint() {
  for (const button of $("lists").children) {
    button.ariaPressed = button.dataset.list === list;
    button.firstElementChild.textContent = number(inList(button.dataset.list).length);
  }
  const above = grid.items.filter(isAbove).length;
  const [accept, reject] = list === "add" ? ["Add", "Reject"] : ["Remove", "Keep"];
  $("bulk").hidden = list === "reviewed" || !grid.items.length;
  $("least").textContent = `${$("threshold").value}%`;
  $("accept-all").textContent = `${accept} ${number(above)}`;
  $("reject-all").textContent = `${reject} ${number(above)}`;
  $("accept-all").disabled = $("reject-all").disabled = !above;
  const lost = grid.items.filter((item) => item.withdrawn).length;
  $("relearned").hidden = !gained && !lost;
  $("relearned").firstElementChild.textContent = `Learned again: ${number(gained)} new at the end, ${number(lost)} withdrawn.`;
  if (tag) grid.ending = ending();
  showAbout($("list-about"), tag);
  grid.paint();
}

function ending() {
  if (list === "reviewed") return grid.items.length ? "" : "No answers for this tag yet.";
  if (grid.items.some(isOpen)) return "";
  const why = list === "add" && !grid.items.length ? whyNone(tag) : "";
  return `Nothing ${grid.items.length ? "more " : ""}to ${list}. ${why} Press J for the next tag.`;
}

function visit(name) {
  if (name === undefined) return;
  history.pushState(null, "");
  return open({ tag: name });
}

async function open(asked) {
  wanted = { ...asked, tag: asked.tag ?? wanted.tag ?? firstTag() };
  [tag, items, gained] = [undefined, [], 0];
  grid.show([]);
  grid.ending = library.tags.size || wanted.tag ? "" : "There are no tags yet. Under Find, make your first.";
  $("tag").textContent = wanted.tag ?? "Review";
  selectTag(wanted.tag, "list");
  paint();
  if (wanted.tag !== undefined && (await read())) show(wanted.list, wanted.photo);
}

const listAgain = () => tag && show(list, grid.items.slice(grid.index).find(isOpen)?.photo);
const answerAbove = (accept) => answer(grid.items.filter(isAbove), accept === (list === "add"), "bulk");

$("threshold").oninput = paint;
$("accept-all").onclick = once(() => answerAbove(true));
$("reject-all").onclick = once(() => answerAbove(false));
$("relearned").lastElementChild.onclick = listAgain;
for (const button of $("lists").children) button.onclick = () => tag && show(button.dataset.list);

export const listing = {
  sidebar: true,
  hints: [...GRID_HINTS, ["Shift A", "all to here"], ["J K", "tags"], ["V", "lists"], ["T", "teach"]],
  keys: {
    ...grid.keys,
    "shift+a": () => answerUpToHere(true),
    "shift+r": () => answerUpToHere(false),
    j: () => visit(neighbour(1)),
    k: () => visit(neighbour(-1)),
    l: listAgain,
    t: () => tag && go({ view: "teach", tag: tag.name }),
    v: () => tag && show(LISTS[(LISTS.indexOf(list) + 1) % LISTS.length]),
  },
  focus: () => grid.focus(),
  open,

  async follow({ cause, tag: concerned, photo, manner }) {
    if (wanted.tag === undefined) return;
    const single = cause === "undo" && manner === "seen" && concerned;
    if (single && concerned !== wanted.tag) return open({ tag: concerned, photo });
    const opening = !tag;
    if (!(await read())) return;
    if (opening) return show(wanted.list, wanted.photo);
    if (cause === "run" || cause === "ruling" || !grid.items.length) return show(list, grid.current?.photo);
    const at = single ? grid.items.findIndex((item) => item.photo === photo) : -1;
    if (at >= 0) grid.moveTo(at);
    paint();
  },
};
