// The plan of `retag tidy`, to accept, change or refuse. The marks are saved together, on applying,
// since the run is made again after each change to the keywords.

import { $, Turns, button, counted, element, fill, fold, isInView, notify, number, once, quoted } from "../parts/dom.js";
import { describeStep } from "../parts/history.js";
import { get } from "../parts/server.js";
import { changeKeywords, setStep } from "../parts/steps.js";
import { lookAlikes } from "../parts/zoom.js";

const PAGE = 50;
const LISTS = { merge: "Merges", split: "Splits", rename: "New names", move: "Filing", all: "All keywords" };
const ACTIONS = { rename: "Rename to", merge: "Merge into", split: "Split into", move: "File under", delete: "Delete" };
const turns = new Turns();
const marks = new Map(); // by keyword: [action, into]. A refusal is "keep", with the target refused.
let plan;
let rows = new Map();
let list;
let shown = [];
let count = PAGE;
let cursor = 0;
let editing;
let applying = false;
let result; // of the last saving. It stays for as long as the revision is the `saved` one.
let saved;

const isProposed = (row) => row.action !== "keep";
const isRefusal = ([action]) => action === "keep";
const inList = (name) => [...rows.values()].filter((row) => name === "all" || row.action === name);
const lineOf = (row) => $("proposals").children[shown.indexOf(row)];

async function read() {
  const isLast = turns.take();
  const fetched = await get("keywords");
  if (!isLast()) return;
  const fresh = new Map(fetched.keywords.map((row) => [row.keyword, row]));
  for (const keyword of marks.keys()) if (!fresh.has(keyword)) marks.delete(keyword);
  const isSame = JSON.stringify(fetched) === JSON.stringify(plan);
  if (isSame && shown.length) return paintActions();
  [plan, rows] = [fetched, fresh];
  $("known-keywords").replaceChildren(...[...rows.keys()].map((value) => element("option", { value })));
  if (!list || !inList(list).length) list = Object.keys(LISTS).find((name) => inList(name).length) ?? "all";
  showList();
}

function showReading() {
  shown = [];
  fill($("proposals"), element("p", { className: "end" }, "Reading your keywords. The first time, that takes about a second for every ten."));
  paintActions();
}

function showList() {
  const words = fold($("keyword-words").value.trim());
  shown = inList(list).filter(({ keyword, into }) => fold(`${keyword} ${into}`).includes(words));
  if (list === "all") shown.sort((a, b) => (fold(b.keyword) === words) - (fold(a.keyword) === words) || a.keyword.localeCompare(b.keyword));
  [count, cursor, editing] = [PAGE, 0, undefined];
  const tab = ([name, label]) => {
    const choose = () => {
      list = name;
      showList();
    };
    const segment = button(`${label} `, choose, { ariaPressed: name === list });
    segment.append(element("span", {}, number(inList(name).length)));
    return segment;
  };
  fill($("keyword-lists"), ...Object.entries(LISTS).filter(([name]) => name === "all" || inList(name).length).map(tab));
  paint();
  $("proposals").scrollTop = 0;
}

function paint() {
  const more = button(`Show more (${number(shown.length - count)})`, showMore);
  const end = shown.length > count ? more : !shown.length && (rows.size ? "No keyword matches." : "Your photos have no keywords yet.");
  fill($("proposals"), ...shown.slice(0, count).map(line), element("p", { className: "end" }, end));
  paintActions();
}

function showMore() {
  count += PAGE;
  paint();
}

function repaint(...some) {
  for (const row of some) if (row && shown.indexOf(row) < count) lineOf(row)?.replaceWith(line(row));
  paintActions();
}

function paintActions() {
  const refusals = [...marks.values()].filter(isRefusal).length;
  const changes = marks.size - refusals;
  const parts = [changes && `Make ${counted(changes, "change")}`, refusals && `${changes ? "refuse" : "Refuse"} ${number(refusals)}`];
  $("apply").textContent = applying ? "Learning again…" : parts.filter(Boolean).join(", ") || "Nothing is marked";
  $("apply").disabled = applying || !marks.size;
  $("accept-shown").textContent = `Accept all ${number(unmarked().length)}`;
  $("accept-shown").hidden = list === "all" || !unmarked().length;
  $("untidy").hidden = !plan?.last;
  $("untidy").disabled = applying;
  $("untidy").textContent = plan?.last ? `Undo ${describeStep(plan.last)}` : "";
  $("tidy-note").textContent = marks.size ? "Not saved yet. Your files change only when you export." : saved && saved === plan?.revision ? result : "";
}

const unmarked = () => shown.filter((row) => isProposed(row) && !marks.has(row.keyword));

function line(row) {
  const mark = marks.get(row.keyword);
  const [action, into] = mark && !isRefusal(mark) ? mark : [row.action, row.into];
  const state = !mark ? "" : isRefusal(mark) ? "absent" : "present";
  const target = action === "merge" && rows.get(into);
  const change = action !== "keep" && element("span", { className: "change" }, ` ${ACTIONS[action].toLowerCase()} `, element("b", {}, into === "|" ? "the top level" : into));
  const isOwn = action !== row.action || into !== row.into;
  const facts = [counted(row.uses, "photo") + (target ? `, and ${number(target.uses)} with ${quoted(into)}` : ""), isOwn ? "your change" : row.reason];
  const choose = () => moveTo(shown.indexOf(row), false);
  const choice = (label, act, pressed) => button(label, () => {
    choose();
    act();
  }, { ariaPressed: pressed, ariaLabel: `${label}: ${row.keyword}` });
  const pictures = (photos) => {
    const thumbs = lookAlikes(photos);
    for (const thumb of thumbs.children) thumb.tabIndex = -1;
    return thumbs;
  };
  const made = element(
    "div",
    { className: `proposal ${state} ${row === shown[cursor] ? "current" : ""}`, onpointerdown: choose },
    element("p", {}, element("b", {}, row.keyword), change, element("small", {}, facts.filter(Boolean).join(" · "))),
    element("div", { className: "line pictures" }, pictures(row.photos), target && "→", target && pictures(target.photos)),
    element(
      "div",
      { className: "line decision" },
      (isProposed(row) || mark) && choice("Accept", () => setMark(row, state === "present" ? undefined : accepted(row)), state === "present"),
      choice(isProposed(row) || mark ? "Change" : "Rename", () => edit(row), null),
      isProposed(row) && choice("Refuse", () => setMark(row, state === "absent" ? undefined : refused(row)), state === "absent"),
    ),
    row === editing && editor(row, action, into),
  );
  made.addEventListener("focusin", choose);
  return made;
}

const accepted = (row) => [row.action, row.into];
const refused = (row) => ["keep", row.into];

// The other keyword that has a new name already, in any letter case. Taking that name is a merge.
function renamedOnto({ keyword }, name) {
  const path = name.includes("|") ? name.split("|").map((level) => level.trim()) : [...keyword.split("|").slice(0, -1), name];
  const wanted = path.join("|");
  const others = [...rows.keys()].filter((other) => other !== keyword);
  return others.find((other) => other === wanted || other === name) ?? others.find((other) => other.toLowerCase() === wanted.toLowerCase() && other.toLowerCase() !== keyword.toLowerCase());
}

function editor(row, action, into) {
  const option = ([value, label]) => element("option", { value, selected: value === action }, label);
  const select = element("select", { ariaLabel: "What to do" }, ...Object.entries(ACTIONS).map(option));
  const input = element("input", { value: into || row.keyword.split("|").at(-1), ariaLabel: "The name", required: true, pattern: ".*\\S.*", title: "Give a name, or several between semicolons to split it.", autocomplete: "off" });
  input.setAttribute("list", "known-keywords");
  select.onchange = () => (input.disabled = select.value === "delete");
  select.onchange();
  const onsubmit = (event) => {
    event.preventDefault();
    const name = input.disabled ? "" : input.value.trim();
    const taken = select.value === "rename" && renamedOnto(row, name);
    const isSame = name === row.keyword && select.value !== "split";
    editing = undefined;
    setMark(row, isSame ? undefined : taken ? ["merge", taken] : [select.value, name]);
    keywords.focus();
  };
  return element("form", { className: "line", onsubmit }, select, input, element("button", {}, "Mark"));
}

function edit(row) {
  const before = editing;
  editing = before === row ? undefined : row;
  repaint(before, row);
  setTimeout(() => lineOf(row)?.querySelector("input")?.select());
}

function setMark(row, mark) {
  if (applying) return;
  mark ? marks.set(row.keyword, mark) : marks.delete(row.keyword);
  repaint(row);
}

function moveTo(index, scroll = true) {
  lineOf(shown[cursor])?.classList.remove("current");
  cursor = Math.max(0, Math.min(index, shown.length));
  if (cursor >= count && count < shown.length) showMore();
  lineOf(shown[cursor])?.classList.add("current");
  if (scroll) lineOf(shown[cursor])?.scrollIntoView({ block: "nearest" });
}

function markByKey(markOf) {
  const row = shown[cursor];
  if (!row || (markOf && !isProposed(row))) return;
  if (!isInView(lineOf(row))) {
    moveTo(cursor);
    return notify("Not marked: that keyword was not on the screen.");
  }
  setMark(row, markOf?.(row));
  if (markOf) moveTo(cursor + 1);
}

async function whileApplying(action) {
  if (applying) return;
  applying = true;
  paintActions();
  await action().finally(() => (applying = false));
  paintActions();
}

async function apply() {
  if (!marks.size) return;
  const changes = [...marks].map(([keyword, mark]) => [keyword, ...mark]);
  const made = changes.filter(([, action]) => action !== "keep");
  const label = made.length === 1 ? `the change of ${quoted(made[0][0])}` : made.length ? `${counted(made.length, "change")} to keywords` : counted(changes.length, "refusal");
  const applied = await changeKeywords(changes, plan.revision, label);
  if (!applied) return;
  marks.clear();
  result = made.length ? `Saved ${label}, on ${counted(applied.photos, "photo")}. Your files change only when you export.` : `Saved ${label}.`;
  saved = applied.revision;
  if (shown.length) paint();
  notify(made.length ? `Saved ${label}. Press U to undo.` : "Those will not be proposed again. Press U to undo.");
}

$("keyword-words").oninput = () => {
  if (!plan) return;
  list = "all";
  showList();
};
$("accept-shown").onclick = once(() => {
  for (const row of applying ? [] : unmarked()) marks.set(row.keyword, accepted(row));
  paint();
});
$("apply").onclick = once(() => whileApplying(apply));
$("untidy").onclick = once(() => whileApplying(() => setStep(plan.last, false, describeStep(plan.last))));
addEventListener("beforeunload", (event) => marks.size && event.preventDefault());

export const keywords = {
  hints: [["↑↓", "move"], ["A", "accept"], ["R", "refuse"], ["E", "change, rename or split"], ["⌫", "no mark"], ["C", "save the marks"], ["/", "search"]],
  keys: {
    arrowup: () => moveTo(cursor - 1),
    arrowdown: () => moveTo(Math.min(cursor + 1, shown.length - 1)),
    a: () => markByKey(accepted),
    r: () => markByKey(refused),
    backspace: () => markByKey(undefined),
    e: () => shown[cursor] && edit(shown[cursor]),
    c: () => whileApplying(apply),
    "/": () => $("keyword-words").select(),
  },
  focus: () => $("proposals").focus({ preventScroll: true }),

  open({ words }) {
    if (words !== undefined) [$("keyword-words").value, list] = [words, "all"];
    showReading();
    return read();
  },

  follow({ cause }) {
    if (["keywords", "run"].includes(cause)) showReading();
    return read();
  },
};
