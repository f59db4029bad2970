// Answers, rulings and changes to keywords. Each is a step of the one history, and U and Shift U
// walk the steps that this tab has made.
//
// An item's `present` is what the server has saved. An answer on its way is the item's `pending`.

import { $, counted, notify, quoted, refuse } from "./dom.js";
import { announce, library, reload, take, takeReply } from "./library.js";
import { get, inTurn, isStalled } from "./server.js";

const KEPT = 300;
let past = [];
let undone = [];

export const isPending = (item) => item.pending !== undefined;
export const answerOf = (item) => (isPending(item) ? item.pending.present : item.present);

// `answers` are pairs of an item and whether it shows its tag. A round also gives the items of which
// the owner could not tell, and its `least` and `basis`. Gives the reply, or null.
export async function save(answers, manner = "seen", { passed = [], least, basis = library.basis } = {}) {
  const changed = answers.filter(([item, present]) => answerOf(item) !== present);
  if (!changed.length && !passed.length) return null;
  const said = changed.map(([item, present]) => [item.photo, present, answerOf(item), item.tag]);
  const body = { manner, least, basis, answers: said, passed: passed.map((item) => [item.photo, null, null, item.tag]) };
  const marks = changed.map(([item, present]) => (item.pending = { present }));
  const tags = new Set([...answers.map(([item]) => item), ...passed].map((item) => item.tag));
  const label = `${counted(changed.length, "answer")} for ${tags.size > 1 ? counted(tags.size, "tag") : quoted([...tags][0])}`;
  const reply = await saveStep("answers", body, { label, manner, photo: said[0]?.[0], isRound: least !== undefined });
  changed.forEach(([item, present], index) => {
    if (reply) item.present = present;
    if (item.pending === marks[index]) delete item.pending;
  });
  if (reply) announce({ cause: "answer", tag: reply.summary?.name });
  return reply;
}

// Posts one step of answers. `about` has its `label`, and whatever a view needs when it is undone.
// The `basis` says which names the tags had on the screen, should they change while the step waits.
export function saveStep(path, body, about) {
  const { basis } = library;
  return change(`Not saved: ${about.label}`, async (post) => {
    const saved = await post(path, { basis, ...body });
    if (saved.step) record({ ...about, tag: saved.summary?.name, step: saved.step });
    takeReply(saved);
    return saved;
  });
}

// The server refuses a ruling if another tab has since ruled on the same tag.
export async function rule(ruling, stands, label) {
  const { basis } = library;
  const done = await change("Not saved", async (post) => {
    const { step, ...overview } = await post("rulings", { ruling, stands, basis, shown: library.rulings });
    take(overview);
    if (step) record({ label, cause: "ruling", step });
    return true;
  });
  if (!done) return;
  notify(`${label}. Press U to undo.`);
  announce({ cause: "ruling" });
}

// Changes the keyword list that was shown at `revision`. Gives the reply, or null.
export async function changeKeywords(changes, revision, label) {
  const done = await change("Not changed", async (post) => {
    const applied = await post("keywords", { changes, revision });
    if (applied.step) record({ label, isLong: true, step: applied.step });
    return applied;
  }, { isLong: true });
  if (done) await reload("keywords");
  return done;
}

// Undoes a step of any tab or day, or brings it back. U reverses that in turn.
export async function setStep({ number: step, keywords }, stands, what) {
  const [label, isLong] = [`${stands ? "bringing back" : "undoing"} ${what}`, Boolean(keywords)];
  const done = await change("Not changed", async (post) => {
    await post(stands ? "redo" : "undo", { step });
    record({ label, isLong, step, isReversed: !stands });
    return true;
  }, { isLong });
  if (!done) return;
  notify(stands ? `Brought back: ${what}.` : `Undid: ${what}. Press U to bring it back.`);
  await reload(isLong ? "keywords" : "elsewhere");
}

export const undo = () => travel("undo", "Undid");
export const redo = () => travel("redo", "Brought back");

async function travel(direction, verb) {
  if (isStalled()) return notify("That must wait until your last change is saved.");
  const step = await change("Not changed", async (post) => {
    const [from, to] = direction === "undo" ? [past, undone] : [undone, past];
    const last = from.pop(); // one that is refused does not stay in the way of those before it
    if (!last) return notify(`Nothing to ${direction} in this tab. All steps are under Answers.`);
    if (last.refused) return notify("That was not saved, so there is nothing to undo.");
    await post((direction === "undo") === Boolean(last.isReversed) ? "redo" : "undo", { step: last.step });
    to.push(last);
    return last;
  }, { isStep: false, isLong: (direction === "undo" ? past : undone).at(-1)?.isLong });
  store();
  if (!step) return;
  notify(`${verb}: ${step.label}.`);
  take(await get("tags"));
  announce({ cause: direction, ...step });
}

// A refusal takes a place among the steps, so that the undo that was meant for it takes no other.
async function change(failure, action, { isStep = true, isLong = false } = {}) {
  const reply = await inTurn(async (post) => {
    try {
      return await action(post);
    } catch (error) {
      refuse(`${failure}: ${error.message}.`);
      if (isStep) record({ refused: true, label: "nothing" });
      return null;
    }
  }, isLong);
  if (reply === null) reload("refusal").catch(() => {});
  return reply;
}

function record(step) {
  past = [...past.slice(-KEPT), step];
  if (!step.refused) undone = [];
  store();
}

function store() {
  sessionStorage.setItem(`steps ${library.library}`, JSON.stringify([past, undone]));
  for (const [name, steps] of [["undo", past], ["redo", undone]]) {
    $(name).disabled = !steps.length;
    $(name).title = steps.at(-1)?.label ?? "";
  }
}

export function restore() {
  [past, undone] = JSON.parse(sessionStorage.getItem(`steps ${library.library}`)) ?? [[], []];
  store();
}
