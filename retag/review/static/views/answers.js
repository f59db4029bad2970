// All that was said: answers to search and correct, steps to undo or bring back, and rulings.

import { asKind } from "../parts/about.js";
import { $, Turns, button, counted, element, fill, link, number, picture, quiet, quoted } from "../parts/dom.js";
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
const [PAGE, STEPS] = [600, 40];
let lastTotal = 0;
let stepsWanted = STEPS;

const keyOf = (item) => JSON.stringify([item.tag, item.photo]);

const grid = new Grid($("answered"), {
  answer: (item, present) => save(item.tag, [[item, present]]),
  labels: () => ["Yes", "No"],
  caption: (item) => item.tag,
});

// No card moves until the list is made again. One whose answer is withdrawn stays, to be answered.
async function read(more = false) {
  const [isLast, words] = [turns.take(), $("answer-words").value];
  const query = { words, answers: grid.items.length + PAGE, steps: stepsWanted };
  const { answers, total, steps, totalSteps } = await get("history", query);
  if (!isLast()) return;
  const [fresh, shown] = [new Map(answers.map((item) => [keyOf(item), item])), new Set(grid.items.map(keyOf))];
  const unlisted = answers.filter((item) => !shown.has(keyOf(item)));
  if (!grid.items.length || total - lastTotal > PAGE / 2) {
    grid.show(answers.slice(0, PAGE));
  } else {
    for (const item of grid.items) item.present = fresh.get(keyOf(item))?.present ?? null;
    if (more || total <= PAGE) grid.append(unlisted);
    grid.paint();
  }
  lastTotal = total;
  const left = total - grid.items.filter((item) => item.present !== null).length;
  const showMore = button(`Show ${number(Math.min(left, PAGE))} more of ${number(left)}`, () => read(true));
  grid.ending = left > 0 ? showMore : grid.items.length ? "" : words ? "No answer matches." : "No answers yet.";
  $("answer-count").textContent = counted(total, "answer");
  const older = button(`Show older steps (${number(totalSteps - steps.length)})`, () => {
    stepsWanted += 5 * STEPS;
    read();
  });
  fill($("steps"), element("h2", {}, "Steps, the newest first"), ...steps.map(stepLine),
    !steps.length && quiet("None."), totalSteps > steps.length && older);
  fill($("rulings"), library.rulings.length && element("h2", {}, "Rulings"), ...library.rulings.map(rulingLine));
}

function stepLine({ step, tags, photo, time, manner, undone, yes, no, withdrawn, passed }) {
  const counts = Object.entries({ yes, no, withdrawn, "cannot tell": passed }).filter(([, count]) => count);
  const what = counts.map(([word, count]) => `${number(count)} ${word}`).join(", ") + MANNERS[manner];
  const name = tags.length > 3 ? counted(tags.length, "tag") : tags.join(", ");
  const verb = undone ? "Bring back" : "Undo";
  const label = `${verb}: ${name}, ${what}`;
  const when = time && new Date(1000 * time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return element(
    "div",
    { className: `entry ${undone ? "undone" : ""}` },
    photo && link(picture("small", photo, { loading: "lazy" }), { view: "photos", photo }),
    element("p", {}, element("b", {}, name), ` ${what}`, when && element("time", {}, when)),
    button(verb, () => setStep(step, undone, label), { ariaLabel: label }),
  );
}

function rulingLine(ruling) {
  const text = RULES[ruling[1]](ruling[0], ruling[2]);
  const takeBack = button("Take back", () => rule(ruling, false, `Took back that ${text}`), { ariaLabel: `Take back: ${text}` });
  return element("div", { className: "entry" }, element("p", {}, text), takeBack);
}

function search() {
  grid.show([]);
  return read();
}

$("answer-words").oninput = search;

export const answers = {
  hints: [["/", "search"], ...GRID_HINTS],
  keys: { ...grid.keys, "/": () => $("answer-words").select() },
  focus: () => grid.focus(),

  open() {
    fill($("rulings"));
    fill($("steps"));
    return search();
  },

  follow: () => read(),
};
