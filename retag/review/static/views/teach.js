// The guided rounds, up to their end. A round is a dozen questions, marked as retag would answer
// them. The marks are saved together, on confirming.

import { range, showAbout, standing, whyNone } from "../parts/about.js";
import { $, Turns, button, counted, element, fill, go, link, notify, number, once, quiet, quoted, remember, whenReady } from "../parts/dom.js";
import { Grid } from "../parts/grid.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { save } from "../parts/steps.js";
import { selectTag } from "../parts/tags.js";
import { lookAlikes, zoom } from "../parts/zoom.js";

const [ROUND, KEPT_MARKS, OFFERED_CHECKS] = [12, 600, 5];
const LEAST_LOOK = 800; // milliseconds before a round can be confirmed
const EFFECTS = [["gained", "yes", "newly suggested"], ["lost", "no", "no longer suggested"],
  ["doubted", "no", "of your tags newly doubted"], ["cleared", "yes", "of your tags no longer doubted"]];

const turns = new Turns();
const skipped = new Set();
let pinned;
let round;
let lesson;
let saving = false;
let marks; // a round that is left, undone or reloaded comes back as it was marked

const storageKey = () => `marks ${library.library}`;
const keyOf = (item) => JSON.stringify([item.tag, item.photo]);
const guessOf = (item) => item.guess ?? true; // what a search has found has none
const markOf = (item) => (item.missing ? null : marks.has(keyOf(item)) ? marks.get(keyOf(item)) : guessOf(item));
const noteOn = (item) => (item.missing ? "cannot be shown" : markOf(item) === null ? "cannot tell" : item.action === "remove" && "your tag");

const grid = new Grid($("round"), {
  size: "medium",
  value: markOf,
  labels: (item) => !item.missing && ["Yes", "No"],
  caption: (item) => [round.purpose === "mixed" && `${item.tag}?`, noteOn(item)].filter(Boolean).join(" · "),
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
  sessionStorage.setItem(storageKey(), JSON.stringify([...marks].slice(-KEPT_MARKS)));
  paint();
  showSide();
}

function invert() {
  for (const item of grid.items) if (markOf(item) !== null) mark(item, !markOf(item));
}

async function next(wanted = {}) {
  const isLast = turns.take();
  grid.show([]);
  round = undefined;
  const { tag = pinned, purpose, words, like } = wanted;
  const asked = Object.entries({ tag, purpose, words, like }).filter(([, value]) => value);
  if (!$("teach").hidden) remember({ view: "teach", ...Object.fromEntries(tag === pinned ? asked : []) });
  grid.ending = "Choosing photos…";
  paint();
  const fetched = await (wanted.words || wanted.like ? fromSearch(wanted) : fromGuide(wanted));
  if (!isLast()) return;
  round = fetched;
  selectTag(round.summary?.name, "teach");
  $("round").classList.toggle("mixed", round.purpose === "mixed");
  grid.show(round.items);
  grid.ending = round.items.length ? "" : round.summary ? whyNoRound(round.summary) : theEnd();
  $("question").replaceChildren(...question());
  $("instruction").textContent = instruction();
  $("round-actions").hidden = round.purpose === "end";
  $("confirm").hidden = $("invert").hidden = !round.items.length;
  showJourney();
  paint();
  showSide();
}

const fromGuide = ({ tag = pinned, purpose = "" }) =>
  get("round", [["purpose", purpose], ...(tag ? [["tag", tag]] : [...skipped].map((name) => ["skip", name]))]);

async function fromSearch({ tag, words, like }) {
  const { items } = await get("search", { tag, among: "lacking", count: ROUND, ...(like ? { like } : { words }) });
  return { purpose: "teach", summary: await get("tag", { tag }), items, basis: library.basis };
}

function showJourney() {
  const { done, left } = round;
  const settled = [...library.tags.values()].filter((tag) => tag.settled).length;
  $("journey").hidden = !left;
  if (!left) return;
  Object.assign($("journey").firstChild, { value: done, max: done + left });
  const coming = left > 1 ? `About ${counted(left, "round")} left` : "The last round";
  $("journey").lastChild.textContent = `${coming}. ${counted(settled, "tag")} settled.`;
}

function whyNoRound(tag) {
  if (!tag.settled) return whyNone(tag);
  const again = !tag.check && library.learns && link("Teach it more", { view: "teach", tag: tag.name, purpose: "teach" });
  return [...standing(tag), element("div", { className: "line wrap" }, link("Go on with other tags", { view: "teach" }), again)];
}

function theEnd() {
  if (!library.tags.size) return "There are no tags yet. Under Find, look for something and make it your first.";
  const worth = Math.round(round.worth ?? 0);
  const verdict = worth > ROUND ? "The tags that matter most are done." : "More answers are hardly worth your time.";
  const checkable = [...library.tags.values()].filter((tag) => tag.checkable).sort((a, b) => b.add - a.add);
  const check = ({ name, add }) =>
    element("li", {}, link(`${name} (${counted(add, "suggestion")})`, { view: "teach", tag: name, purpose: "check" }));
  return [
    element("p", {}, element("b", {}, verdict), worth && ` The best round left should correct about ${counted(worth, "error")}.`),
    element(
      "div",
      { className: "line wrap" },
      button("Preview the export", () => go({ view: "export" }), { className: "primary" }),
      worth && button("Go on anyway", () => next({ purpose: "more" })),
    ),
    checkable.length && element("div", { className: "line wrap" }, "To accept a tag’s suggestions all at once, check a sample:"),
    element("ul", {}, ...checkable.slice(0, OFFERED_CHECKS).map(check)),
  ];
}

function question() {
  if (round.purpose === "end") return ["You are done"];
  if (round.purpose === "mixed") return ["Does each show the tag below it?"];
  const name = element("em", {}, round.summary.name);
  if (!round.items.length) return ["Nothing to ask about ", name];
  return [round.purpose === "check" ? "Check: do these show " : "Do these show ", name, "?"];
}

function instruction() {
  if (!round.items.length) return "";
  const ask = round.items.every(guessOf) ? "Click the ones that do not, then confirm." : "The marks are retag’s guesses. Click the wrong ones, then confirm.";
  if (round.purpose === "check") return `${ask} They are drawn at random from its suggestions.`;
  if (round.summary?.check) return `${ask} This teaches the tag again, so its check begins anew.`;
  return library.learns ? ask : `${ask} This method learns from them in the next run.`;
}

function paint() {
  const count = (present) => grid.items.filter((item) => markOf(item) === present).length;
  $("confirm").textContent = saving ? "Saving…" : `Confirm ${count(true)} yes, ${count(false)} no`;
  $("confirm").disabled = $("invert").disabled = saving || grid.items.every((item) => item.missing);
  grid.paint();
}

// A second press, which comes while the round is saved or the next is chosen, does nothing.
function confirmWhenSeen() {
  const shown = round;
  if ($("confirm").disabled) return;
  zoom.close();
  whenReady(() => grid.age >= LEAST_LOOK, () => shown === round && !saving && confirm());
}

async function confirm() {
  const answered = grid.items.filter((item) => markOf(item) !== null);
  const unseen = answered.find((item) => !grid.wasSeen(item));
  if (unseen) {
    grid.moveTo(grid.items.indexOf(unseen));
    return notify("Not confirmed: some of the photos were not on the screen yet.");
  }
  const { purpose, summary, least, basis } = round;
  const isLast = turns.take();
  saving = true;
  const passed = grid.items.filter((item) => markOf(item) === null && !item.missing);
  const said = answered.map((item) => [item, markOf(item)]);
  const saved = save(said, purpose === "check" ? "check" : "seen", { passed, least, basis });
  paint();
  const reply = await saved;
  saving = false;
  if (reply) lesson = { ...reply, purpose, answers: answered.length };
  if (!isLast()) return paint();
  const goesOn = !reply || (purpose === "check" && reply.summary.checkable);
  const following = next(goesOn && summary ? { tag: summary.name } : {});
  showSide();
  grid.focus();
  await following;
}

function skip() {
  if (!round || saving) return;
  for (const { tag } of round.summary ? [{ tag: round.summary.name }] : round.items) skipped.add(tag);
  pinned ? go({ view: "teach" }) : next();
  grid.focus();
}

function showSide() {
  const latest = (summary) => summary && (library.tags.get(summary.name) ?? summary);
  const [learned, asked] = [latest(lesson?.summary), latest(round?.summary)];
  const isMarked = grid.items.some((item) => marks.has(keyOf(item)));
  const isElsewhere = asked?.name === learned?.name || !grid.items.length;
  if (round !== undefined) showAbout($("teach-about"), asked, !isElsewhere, isMarked);
  $("last-lesson").textContent = lesson ? outcome(learned) : "";
  if (!lesson) return fill($("lesson"));
  const changes = ([name, className, text]) => {
    const { count, elsewhere, photos } = lesson[name];
    const title = `${number(count)} ${text}${elsewhere ? `, ${number(elsewhere)} of them for other tags` : ""}`;
    return count ? [element("h3", { className }, title), photos.length && lookAlikes(photos)] : [];
  };
  const isShown = !learned || (learned.name === asked?.name && !grid.items.length);
  fill(
    $("lesson"),
    element("h2", {}, learned ? `${lesson.purpose === "check" ? "Checked" : "Learned"} ${quoted(learned.name)}` : "Learned"),
    ...(isShown ? [] : standing(learned, isMarked && learned.name === asked?.name)),
    ...EFFECTS.flatMap(changes),
    !EFFECTS.some(([name]) => lesson[name].count) && quiet(`Your ${counted(lesson.answers, "answer")} changed no other suggestion.`),
  );
}

function outcome(tag) {
  const changes = EFFECTS.filter(([name]) => lesson[name].count).map(([name, , text]) => `${number(lesson[name].count)} ${text}`);
  const told = [tag?.settled && "settled", tag?.check && range(tag.check), ...changes].filter(Boolean);
  return `${tag ? quoted(tag.name) : "Saved"}: ${told.join(", ") || "no other suggestion changed"}.`;
}

$("confirm").onclick = once(confirmWhenSeen);
$("invert").onclick = once(invert);
$("skip").onclick = once(skip);

export const teach = {
  sidebar: true,
  hints: [["←↑↓→", "move"], ["A", "yes"], ["R", "no"], ["⌫", "cannot tell"], ["I", "invert"], ["C", "confirm"],
    ["Space", "enlarge"], ["J", "another tag"]],
  keys: { ...grid.keys, c: confirmWhenSeen, i: invert, j: skip },
  focus: () => grid.focus(),

  open(wanted) {
    pinned = wanted.tag;
    $("unpin").hidden = !pinned;
    marks ??= new Map(JSON.parse(sessionStorage.getItem(storageKey())));
    return next(wanted);
  },

  // A round that is being marked stays as it is, unless this tab's own change outdates it.
  follow({ cause, tag, manner, isRound }) {
    if (cause === "export") return;
    if (cause === "undo" || cause === "redo") lesson = undefined;
    if (cause === "undo" && isRound && !pinned) {
      next();
    } else if (cause === "undo" && tag && manner !== "bulk") {
      next({ tag, purpose: manner === "check" ? "check" : "teach" });
    } else if (["ruling", "redo", "keywords"].includes(cause) || (round !== undefined && !grid.items.length)) {
      next();
    } else if (cause === "answer" && !saving && tag && tag === round?.summary?.name) {
      next();
    }
    showSide();
  },
};
