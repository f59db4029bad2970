// All that was decided: answers to search and correct, steps to undo or bring back, and rulings.

import { $, Turns, button, counted, element, fill, go, link, number, picture, quiet } from "../parts/dom.js";
import { GRID_HINTS, Grid } from "../parts/grid.js";
import { describeRuling, describeStep } from "../parts/history.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { rule, save, setStep } from "../parts/steps.js";

const turns = new Turns();
const [PAGE, STEPS] = [600, 40];
let lastTotal = 0;
let stepsWanted = STEPS;

const keyOf = (item) => JSON.stringify([item.tag, item.photo]);

const grid = new Grid($("answered"), {
  answer: (item, present) => save([[item, present]]),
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

// An export is undone under Export, since files change only after a preview.
function stepLine(step) {
  const { photo, time, undone } = step;
  const [what, verb] = [describeStep(step), undone ? "Bring back" : "Undo"];
  const act = step.export ? () => go({ view: "export", action: undone ? "" : "undo" }) : () => setStep(step, undone, what);
  const when = time && new Date(1000 * time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return element(
    "div",
    { className: `entry ${undone ? "undone" : ""}` },
    photo && link(picture("small", photo, { loading: "lazy" }), { view: "photos", photo }),
    element("p", {}, what[0].toUpperCase() + what.slice(1), when && element("time", {}, when)),
    button(step.export ? (undone ? "Export…" : "Undo…") : verb, act, { ariaLabel: `${verb}: ${what}` }),
  );
}

function rulingLine(ruling) {
  const text = describeRuling(ruling);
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
