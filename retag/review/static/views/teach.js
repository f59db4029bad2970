// The guided round: a dozen photos for one tag. The marks are saved together, on confirming.

import { range, showAbout, standing, whyNone } from "../parts/about.js";
import { $, Turns, counted, element, fill, go, notify, number, once, quiet, quoted, remember } from "../parts/dom.js";
import { Grid } from "../parts/grid.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { save } from "../parts/steps.js";
import { selectTag } from "../parts/tags.js";
import { lookAlikes, zoom } from "../parts/zoom.js";

const ROUND = 12;
const LEAST_LOOK = 800; // milliseconds before a round can be confirmed

const turns = new Turns();
const skipped = new Set();
const marks = new Map(); // a round that is left or undone comes back as it was marked
let pinned;
let round;
let lesson;
let saving = false;

const keyOf = (item) => JSON.stringify([item.tag, item.photo]);
const markOf = (item) => (item.missing ? null : marks.has(keyOf(item)) ? marks.get(keyOf(item)) : true);

const grid = new Grid($("round"), {
  size: "medium",
  value: markOf,
  labels: (item) => !item.missing && ["Yes", "No"],
  caption: (item) => (item.missing ? "cannot be shown" : markOf(item) === null ? "cannot tell" : ""),
  answer: mark,
  withdraws: false,
  click: (item) => mark(item, !markOf(item)),
  load(item, loaded) {
    item.missing = !loaded;
    paint();
  },
});

function mark(item, present) {
  if (!saving) marks.set(keyOf(item), present);
  paint();
  showSide();
}

function invert() {
  for (const item of grid.items) if (markOf(item) !== null) mark(item, !markOf(item));
}

async function next(wanted = {}) {
  const isLast = turns.take();
  round = undefined;
  grid.show([]);
  grid.ending = "Choosing photos…";
  paint();
  const fetched = await (wanted.words || wanted.like ? fromSearch(wanted) : fromGuide(wanted));
  if (!isLast()) return;
  round = fetched;
  const tag = round?.summary;
  selectTag(tag?.name, "teach");
  grid.show(round?.items.map((item) => ({ ...item, tag: tag.name })) ?? []);
  grid.ending = grid.items.length ? "" : tag ? whyNoRound(tag) : nothingToAsk();
  $("question").replaceChildren(...question());
  $("instruction").textContent = instruction();
  $("round-actions").hidden = !round;
  $("confirm").hidden = $("invert").hidden = !grid.items.length;
  paint();
  showSide();
}

function fromGuide({ tag = pinned, purpose = "" }) {
  return get("round", tag ? { tag, purpose } : [...skipped].map((name) => ["skip", name]));
}

async function fromSearch({ tag, words, like }) {
  const { items } = await get("search", { tag, open: "", count: ROUND, ...(like ? { like } : { words }) });
  return { purpose: "teach", summary: await get("tag", { tag }), items, basis: library.basis };
}

const whyNoRound = (tag) => (tag.check?.settled ? standing(tag) : whyNone(tag));

const nothingToAsk = () =>
  library.tags.size
    ? "No question is left that would change much. Export when you like, or find photos for a new tag."
    : "There are no tags yet. Under Find, look for something and make it your first.";

function question() {
  if (!round) return ["Nothing to ask"];
  const name = element("em", {}, round.summary.name);
  if (!grid.items.length) return ["Nothing to ask about ", name];
  return [round.purpose === "check" ? "Check: do these show " : "Do these show ", name, "?"];
}

function instruction() {
  if (!grid.items.length) return "";
  const ask = "Click the ones that do not, then confirm.";
  if (round.purpose === "check") return `${ask} They are drawn at random from its suggestions.`;
  if (round.summary.check) return `${ask} This teaches the tag again, so its check begins anew.`;
  if (!library.learns) return `${ask} This method learns from them in the next run.`;
  return round.worth >= 2 ? `${ask} That should correct about ${number(Math.round(round.worth))} other decisions.` : ask;
}

function paint() {
  const count = (present) => grid.items.filter((item) => markOf(item) === present).length;
  $("confirm").textContent = saving ? "Saving…" : `Confirm ${count(true)} yes, ${count(false)} no`;
  $("confirm").disabled = $("invert").disabled = saving || grid.items.every((item) => item.missing);
  grid.paint();
}

async function confirm() {
  if ($("confirm").disabled || zoom.isOpen || grid.age < LEAST_LOOK) return;
  const answered = grid.items.filter((item) => markOf(item) !== null);
  const unseen = answered.find((item) => !grid.wasSeen(item));
  if (unseen) {
    grid.moveTo(grid.items.indexOf(unseen));
    return notify("Not confirmed: some of the photos were not on the screen yet.");
  }
  const { purpose, summary } = round;
  const isLast = turns.take();
  saving = true;
  const passed = grid.items.filter((item) => markOf(item) === null && !item.missing);
  const said = answered.map((item) => [item, markOf(item)]);
  const saved = save(summary.name, said, purpose === "check" ? "check" : "seen", { passed, basis: round.basis });
  paint();
  const reply = await saved;
  saving = false;
  if (reply) lesson = { ...reply, purpose, answers: answered.length };
  if (!isLast()) return paint();
  const check = reply?.summary.check;
  const goesOn = purpose === "check" && check && !check.settled;
  const following = next(reply && !goesOn ? {} : { tag: summary.name });
  showSide();
  grid.focus();
  await following;
}

function skip() {
  if (!round || saving) return;
  skipped.add(round.summary.name);
  pinned ? go({ view: "teach" }) : next();
  grid.focus();
}

function showSide() {
  const latest = (summary) => summary && (library.tags.get(summary.name) ?? summary);
  const [learned, asked] = [latest(lesson?.summary), latest(round?.summary)];
  const isMarked = grid.items.some((item) => marks.has(keyOf(item)));
  const isElsewhere = asked?.name === learned?.name || !grid.items.length;
  if (round !== undefined) showAbout($("teach-about"), asked, !isElsewhere, isMarked);
  $("last-lesson").textContent = learned ? `${quoted(learned.name)}: ${outcome(learned)}` : "";
  if (!learned) return fill($("lesson"));
  const changes = ({ count, photos }, className, text) =>
    count ? [element("h3", { className }, `${number(count)} ${text}`), lookAlikes(photos)] : [];
  const unchanged = lesson.purpose === "teach" && !lesson.gained.count && !lesson.lost.count;
  fill(
    $("lesson"),
    element("h2", {}, `${lesson.purpose === "check" ? "Checked" : "Learned"} ${quoted(learned.name)}`),
    ...(learned.name === asked?.name && !grid.items.length ? [] : standing(learned, isMarked && learned.name === asked.name)),
    ...changes(lesson.gained, "yes", "newly suggested"),
    ...changes(lesson.lost, "no", "no longer suggested"),
    unchanged && quiet(`Your ${counted(lesson.answers, "answer")} changed no other photo.`),
  );
}

function outcome({ check }) {
  if (check) return `${check.settled ? "settled, " : ""}${range(check)}.`;
  return `${number(lesson.gained.count)} newly suggested, ${number(lesson.lost.count)} no longer.`;
}

$("confirm").onclick = once(confirm);
$("invert").onclick = once(invert);
$("skip").onclick = once(skip);

export const teach = {
  sidebar: true,
  hints: [["←↑↓→", "move"], ["A", "yes"], ["R", "no"], ["⌫", "cannot tell"], ["I", "invert"], ["C", "confirm"],
    ["Space", "enlarge"], ["J", "another tag"]],
  keys: { ...grid.keys, c: confirm, i: invert, j: skip },
  focus: () => grid.focus(),

  open(wanted) {
    pinned = wanted.tag;
    $("unpin").hidden = !pinned;
    remember(pinned ? { view: "teach", tag: pinned } : { view: "teach" });
    return next(wanted);
  },

  // A round that is being marked stays as it is, unless this tab's own change outdates it.
  follow({ cause, tag, manner }) {
    if (cause === "export") return;
    if (cause === "undo" || cause === "redo") lesson = undefined;
    if (cause === "undo" && tag && manner !== "bulk") {
      next({ tag, purpose: manner === "check" ? "check" : "teach" });
    } else if (["ruling", "redo", "keywords"].includes(cause) || (round !== undefined && !grid.items.length)) {
      next();
    } else if (cause === "answer" && !saving && tag === round?.summary.name) {
      next();
    }
    showSide();
  },
};
