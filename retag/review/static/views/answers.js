// All that was said: answers to search and correct, steps to undo or bring back, and rulings.

import { asKind } from "../parts/about.js";
import { $, Turns, button, counted, element, fill, number, quiet, quoted } from "../parts/dom.js";
import { GRID_HINTS, Grid } from "../parts/grid.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { rule, save, setStep } from "../parts/steps.js";

const MANNERS = { seen: "", check: ", in a check", bulk: ", unseen", program: ", in your photo program" };
const RULES = {
  never: (tag) => `${quoted(tag)} is never suggested`,
  kind: (tag, kind) => `${quoted(tag)} names ${asKind(kind)}`,
  same: (tag, other) => `${quoted(tag)} means the same as ${quoted(other)}`,
  apart: (tag) => `${quoted(tag)} is a tag of its own`,
};
const turns = new Turns();
let listed = false;

const keyOf = (item) => JSON.stringify([item.tag, item.photo]);

const grid = new Grid($("answered"), {
  answer: (item, present) => save(item.tag, [[item, present]]),
  labels: () => ["Yes", "No"],
  caption: (item) => item.tag,
});

// A card whose answer is withdrawn stays, so that it can be answered again.
async function read() {
  const [isLast, words] = [turns.take(), $("answer-words").value];
  const { answers, total, steps } = await get("history", { words });
  if (!isLast()) return;
  const [fresh, shown] = [new Map(answers.map((item) => [keyOf(item), item])), new Set(grid.items.map(keyOf))];
  if (listed && answers.every((item) => shown.has(keyOf(item)))) {
    for (const item of grid.items) item.present = fresh.get(keyOf(item))?.present ?? null;
    grid.paint();
  } else {
    grid.show(answers);
  }
  listed = true;
  const cut = total > answers.length ? `These are the newest ${number(answers.length)}. Search for others.` : "";
  grid.ending = total ? cut : words ? "No answer matches." : "No answers yet.";
  $("answer-count").textContent = counted(total, "answer");
  fill($("steps"), element("h2", {}, "Steps, the newest first"), ...steps.map(stepLine), !steps.length && quiet("None."));
  fill($("rulings"), library.rulings.length && element("h2", {}, "Rulings"), ...library.rulings.map(rulingLine));
}

function stepLine({ step, tags, manner, undone, yes, no, withdrawn }) {
  const counts = Object.entries({ yes, no, withdrawn }).filter(([, count]) => count);
  const what = counts.map(([word, count]) => `${number(count)} ${word}`).join(", ") + MANNERS[manner];
  const name = tags.length > 1 ? counted(tags.length, "tag") : tags[0];
  const verb = undone ? "Bring back" : "Undo";
  const label = `${verb}: ${name}, ${what}`;
  return element(
    "div",
    { className: `entry ${undone ? "undone" : ""}` },
    element("p", {}, element("b", {}, name), ` ${what}`),
    button(verb, () => setStep(step, undone, label), { ariaLabel: label }),
  );
}

function rulingLine(ruling) {
  const text = RULES[ruling[1]](ruling[0], ruling[2]);
  const takeBack = button("Take back", () => rule(ruling, false, `Took back that ${text}`), { ariaLabel: `Take back: ${text}` });
  return element("div", { className: "entry" }, element("p", {}, text), takeBack);
}

function open() {
  listed = false;
  grid.show([]);
  return read();
}

$("answer-words").oninput = open;

export const answers = {
  hints: [["/", "search"], ...GRID_HINTS],
  keys: { ...grid.keys, "/": () => $("answer-words").select() },
  focus: () => grid.focus(),
  open,
  follow: read,
};
