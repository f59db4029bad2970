// The likeliest errors of the whole library, one photo at a time, each answered with one key.
//
// A suspect has a `given` tag that is in doubt, `offers` of tags that the photo may lack, or both.

import { $, GLANCE, Turns, button, chance, element, fill, go, isInView, isLoaded, kbd, link, notify, number, picture, quiet, quoted, remember, whenReady, whyUnseen } from "../parts/dom.js";
import { framed, markWindow } from "../parts/frame.js";
import { announce, library } from "../parts/library.js";
import { get } from "../parts/server.js";
import { saveStep, undo } from "../parts/steps.js";
import { lookAlikes, zoom } from "../parts/zoom.js";

const [AHEAD, UPCOMING, EXAMPLES] = [30, 10, 4];
const NONE = "It shows none of the classes";
const QUEUES = {
  all: ({ likely }) => (likely ? `${number(likely)} likely wrong, then the close calls` : "No tag is likely wrong. These are close calls"),
  wrong: ({ total, likely }) => `${number(likely)} likely, ${number(total - likely)} in some doubt`,
  missing: () => "The likeliest first",
  unsure: () => "Where retag is least sure, so that an answer changes most",
};
const [turns, exampleTurns] = [new Turns(), new Turns()];
const skipped = new Set();
let queue = "all";
let waiting = [];
let current;
let shownAt = 0;

const keyOf = ({ photo, given, offers }) => JSON.stringify([photo, given ?? offers[0].tag]);
const bold = (text) => element("b", {}, text);

// Each choice has its key, its label, and what it says of which tags.
function choicesOf(suspect) {
  if (!suspect.rejected) return choicesOnOffer(suspect);
  const open = [...library.tags.keys()].filter((tag) => !suspect.rejected.includes(tag));
  const none = ["n", [NONE], open.map((tag) => [tag, false])];
  return suspect.isOutlier ? [none, ...choicesOnOffer(suspect)] : [...choicesOnOffer(suspect), none];
}

function choicesOnOffer({ given, offers: [offer] }) {
  if (!offer) return [["a", ["Yes, keep ", bold(given)], [[given, true]]], ["r", ["No, remove it"], [[given, false]]]];
  const { tag } = offer;
  if (!given) return [["a", ["Yes, add ", bold(tag)], [[tag, true]]], ["r", ["No"], [[tag, false]]]];
  const says = (old, rival) => [[given, old], [tag, rival]];
  return [
    ["s", ["Swap it for ", bold(tag)], says(false, true)],
    ["a", ["Keep ", bold(given)], says(true, false)],
    ["r", ["Neither is right"], says(false, false)],
    ...(library.classes ? [] : [["b", ["Both are right"], says(true, true)]]),
  ];
}

// The photo on the screen stays, unless it is no suspect any more and `mayGo`.
async function read(mayGo = false) {
  const isLast = turns.take();
  const found = await get("suspects", { queue, count: AHEAD + skipped.size });
  if (!isLast()) return;
  const fresh = found.suspects.filter((suspect) => !skipped.has(keyOf(suspect)));
  const isCurrent = (suspect) => current && keyOf(suspect) === keyOf(current);
  waiting = fresh.filter((suspect) => !isCurrent(suspect));
  $("suspect-count").textContent = found.total ? QUEUES[queue](found) : "";
  if (current && !(mayGo && !current.isFollowUp && !fresh.some(isCurrent))) return showUpcoming();
  show(waiting.shift(), ending());
}

function ending() {
  if (!library.learns) return ["This method gives no probabilities, so it has no queue. ", link("Review its suggestions", { view: "list" })];
  const again = button("See them again", () => {
    skipped.clear();
    read();
  });
  if (skipped.size) return [`Only the ${number(skipped.size)} that you skipped are left. `, again];
  return ["No suspect is left here. ", link("See what is next", { view: "start" })];
}

function show(suspect, instead = ["Looking…"]) {
  [current, shownAt] = [suspect, performance.now()];
  zoom.close();
  showUpcoming();
  showExamples();
  $("suspects").querySelector("aside").style.visibility = suspect ? "" : "hidden";
  if (!suspect) {
    fill($("choices"));
    return fill($("suspect"), element("p", { className: "end" }, ...instead));
  }
  const { photo, given, probability, offers: [offer] } = suspect;
  const large = picture("large", photo, { onclick: enlarge, onload: () => suspect === current && (shownAt = performance.now()) });
  fill($("suspect"), framed(large), quiet(link(photo, { view: "photos", photo })));
  const asked = given && offer ? ["Is this ", bold(given), ", or ", bold(offer.tag), "?"] : ["Does this show ", bold(given ?? offer.tag), "?"];
  fill($("suspect-question"), suspect.isFollowUp && "Then: ", ...(suspect.isOutlier ? ["Does this show any of the classes?"] : asked));
  $("suspect-doubt").textContent = [
    given && `It is tagged ${quoted(given)}, which is ${chance(probability)} likely to be wrong.`,
    offer && `${quoted(offer.tag)} is ${chance(offer.probability)} likely.`,
  ].filter(Boolean).join(" ");
  const line = (key, label, action) => button(element("span", {}, ...label), action, { ariaKeyShortcuts: key, value: key });
  const lines = [...choicesOf(suspect).map(([key, label]) => line(key, label, () => performance.now() - shownAt >= GLANCE && choose(key, true))), line("j", ["Cannot tell"], skip)];
  for (const choice of lines) choice.prepend(kbd(choice.value.toUpperCase()));
  fill($("choices"), ...lines);
}

function showUpcoming() {
  const jump = (suspect) => {
    waiting = [current, ...waiting].filter((other) => other && other !== suspect);
    show(suspect);
  };
  const thumb = (suspect) => button(picture("small", suspect.photo), () => jump(suspect), { tabIndex: -1, title: suspect.given ?? suspect.offers[0].tag });
  fill($("upcoming"), ...waiting.slice(0, UPCOMING).map(thumb));
}

async function showExamples() {
  const isLast = exampleTurns.take();
  fill($("examples"));
  if (!current) return;
  const { photo, given, offers } = current;
  const tags = [given, offers[0]?.tag].filter(Boolean);
  const reasons = await Promise.all(tags.map((tag) => get("why", { photo, tag })));
  if (!isLast()) return;
  if (offers.length && reasons.at(-1).where) markWindow($("suspect").firstChild, reasons.at(-1).where, offers[0].tag);
  const examples = ({ alike }, at) => (alike.length ? [element("h3", {}, "Your nearest photos of ", bold(tags[at])), lookAlikes(alike.slice(0, EXAMPLES))] : []);
  const others = reasons[0].tags.filter((tag) => !tags.includes(tag)).map((tag) => element("span", {}, tag));
  fill($("examples"), ...reasons.flatMap(examples), others.length && element("h3", {}, "Its other tags"), element("div", { className: "chips" }, ...others));
}

const image = () => $("suspect").querySelector("img");
const wasSeen = () => current && isLoaded(image()) && performance.now() - shownAt >= GLANCE;

async function choose(key, byClick = false) {
  const suspect = current;
  const answers = suspect && choicesOf(suspect).find(([shortcut]) => shortcut === key)?.[2];
  if (!answers) return;
  if (!isLoaded(image()) || !(byClick || zoom.isOpen || isInView(image()))) return notify(whyUnseen(image()));
  const { photo, offers } = suspect;
  const label = key === "n" ? NONE.toLowerCase() : answers.map(([tag, present]) => `${present ? "yes" : "no"} to ${quoted(tag)}`).join(" and ");
  const mayGoOn = key !== "n" && !answers.some(([, present]) => present) && (offers.length > 1 || library.classes);
  turns.take();
  waiting = waiting.filter((other) => other.photo !== photo);
  show(mayGoOn ? undefined : waiting.shift());
  const body = { photo, answers, offers: offers.slice(1).map(({ tag }) => tag) };
  const reply = await saveStep("suspects", body, { label, suspect });
  if (reply?.next && !current) show({ ...reply.next, isFollowUp: true });
  if (reply) announce({ cause: "answer" });
}

function skip() {
  if (!current) return;
  skipped.add(keyOf(current));
  show(waiting.shift());
  read();
}

const enlarge = () => current && zoom.show(current.photo, "", current);

function open(wanted) {
  queue = Object.hasOwn(QUEUES, wanted.queue) ? wanted.queue : queue;
  remember({ view: "suspects", queue });
  for (const tab of $("queues").children) tab.ariaPressed = tab.dataset.queue === queue;
  waiting = [];
  $("suspect-count").textContent = "";
  show(undefined);
  return read();
}

for (const tab of $("queues").children) tab.onclick = () => open(tab.dataset);

export const suspects = {
  hints: [["A", "yes, keep"], ["R", "no"], ["S", "swap"], ["J", "cannot tell"], ["Space", "enlarge"], ["O", "open"], ["V", "queues"]],
  keys: {
    ...Object.fromEntries([..."arsbn"].map((key) => [key, () => whenReady(wasSeen, () => choose(key))])),
    j: skip,
    backspace: undo,
    " ": enlarge,
    m: () => current && go({ view: "find", like: current.photo }),
    o: () => current && go({ view: "photos", photo: current.photo }),
    v: () => open({ queue: Object.keys(QUEUES)[(Object.keys(QUEUES).indexOf(queue) + 1) % Object.keys(QUEUES).length] }),
  },
  focus: () => $("suspect").focus(),
  open,

  follow({ cause, suspect }) {
    if (cause === "undo" && suspect) show(suspect);
    return read(cause !== "answer" && !(cause === "undo" && suspect));
  },
};
