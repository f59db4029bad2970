// What retag makes of a tag, and the owner's say in that.

import { NAME, button, counted, element, fill, fold, go, link, notify, number, percent, quiet, quoted } from "./dom.js";
import { asKind } from "./history.js";
import { announce, library } from "./library.js";
import { rule, saveStep } from "./steps.js";

export const range = ({ low, high }) => `between ${percent(low)} and ${percent(high)} right`;

export function whyNone(tag) {
  if (tag.never) return "You asked that it is never suggested.";
  if (tag.judges) return "It judges a person, so it goes only where you put it. If it judges no one, `retag tags` can overrule that.";
  if (tag.barred) return "It is kept out of the vocabulary, so it goes only where you put it.";
  if (!tag.leads) return `Photos get ${quoted(tag.same[0])} instead, which you use more.`;
  if (tag.kind !== "subject") return `It is taken for ${asKind(tag.kind)} (${tag.reason}), so it is not spread by looks. If pictures show it, say that it names a subject.`;
  if (tag.visible) return tag.reviewed ? "No suggestion is left." : "No other photo is likely enough.";
  return `It is left alone, as ${tag.reason || "too few photos have it"}. A round or two can teach it.`;
}

// How sure the tag is, and the next thing to do about that.
export function standing(tag, isMarked = false) {
  const { check, name } = tag;
  const mark = (tag.settled || check) && element("b", {}, tag.settled ? "Settled. " : "Not settled yet. ");
  const said = (text) => element("p", { className: tag.settled ? "settled" : "" }, mark, text);
  if (!tag.add) return [said(whyNone(tag))];
  const expected = tag.sure ? `, of which retag expects ${percent(tag.sure)} to be right` : "";
  const start = (purpose, label) => button(label, () => go({ view: "teach", tag: name, purpose }));
  const sample = tag.checkable && start("check", check ? "Check more" : "Check a sample");
  const actions = (...some) => element("div", { className: "line wrap" }, ...some, sample, link("See all", { view: "list", tag: name }));
  if (!check) return [said(`${counted(tag.add, "suggestion")}${expected}.`), actions()];
  const accept = button(`Accept the other ${number(check.rest)}`, () => acceptRest(tag), {
    className: "primary accept-rest",
    disabled: isMarked,
  });
  return [
    said(`${check.right} of ${check.asked} drawn at random were right, so the other ${number(check.rest)} are ${range(check)}.`),
    actions(check.settled ? accept : start("teach", "Teach more")),
    check.settled && isMarked && quiet("Confirm the round that you are marking first."),
  ];
}

// The server refuses this if the check no longer speaks of the suggestions.
async function acceptRest({ name, check }) {
  const label = `${counted(check.rest, "suggestion")} of ${quoted(name)}`;
  if (!(await saveStep("accept-rest", { tag: name, check }, { label, manner: "bulk" }))) return;
  notify(`Accepted ${label}. Press U to undo.`);
  announce({ cause: "answer", tag: name });
}

export function showAbout(container, tag, withStanding = true, isMarked = false) {
  const drawn = JSON.stringify([tag, withStanding, isMarked, library.rulings]);
  if (container.dataset.drawn === drawn) return; // someone may be typing in it
  container.dataset.drawn = drawn;
  if (!tag) return fill(container);
  const { name } = tag;
  const answered = tag.reviewed ? `, with ${counted(tag.reviewed, "answer")}` : "";
  const neverLabel = `${quoted(name)} is ${tag.never ? "suggested again" : "never suggested"}`;
  fill(
    container,
    element("h2", {}, `About ${quoted(name)}`),
    quiet(`On ${number(tag.uses)} of your photos${answered}.`),
    ...(withStanding ? standing(tag, isMarked) : []),
    ...(tag.judges ? [] : [element("h3", {}, "It names"), kinds(tag)]),
    element("h3", {}, "It means the same as"),
    ...synonyms(tag),
    link("Rename or merge it", { view: "keywords", words: name }),
    button(tag.never ? "Suggest this tag again" : "Never suggest this tag",
      () => rule([name, "never", ""], !tag.never, neverLabel), { className: "never" }),
  );
}

function kinds({ name, kind: taken }) {
  const chip = (kind) =>
    button(kind, () => kind === taken || rule([name, "kind", kind], true, `${quoted(name)} names ${asKind(kind)}`), {
      ariaPressed: kind === taken,
    });
  return element("div", { className: "chips kinds", role: "group", ariaLabel: "What it names" }, ...library.kinds.map(chip));
}

function synonyms({ name, same, rare }) {
  if (rare) return [quiet("Too few photos have it to join it with another tag. It can be merged into one.")];
  const join = (other) => rule([name, "same", other], true, `${quoted(name)} means the same as ${quoted(other)}`);
  const ruledJoin = (other) =>
    library.rulings.find(([one, kind, two]) => kind === "same" && `${[one, two].map(fold).sort()}` === `${[name, other].map(fold).sort()}`);
  const part = (other) => rule(ruledJoin(other) ?? [other, "apart", ""], !ruledJoin(other), `${quoted(other)} is a tag of its own`);
  const member = (other) =>
    button(`${other} ×`, () => part(other), { className: "member", ariaLabel: `${other} does not mean the same` });
  const candidate = (other) => button(`${other}?`, () => join(other), { ariaLabel: `${other} means the same` });
  const begins = (one, other) => other.length > 2 && fold(one).startsWith(fold(other));
  const near = [...library.tags.keys()].filter(
    (other) => other !== name && !same.includes(other) && !library.tags.get(other).rare && (begins(name, other) || begins(other, name)),
  );
  const input = element("input", { placeholder: "another tag", ariaLabel: "A tag that means the same", ...NAME });
  input.setAttribute("list", "known-tags");
  const onsubmit = (event) => {
    event.preventDefault();
    join(input.value.trim());
  };
  const likeliest = near.sort((a, b) => a.length - b.length).slice(0, 3);
  return [
    element("div", { className: "chips" }, ...same.map(member), ...likeliest.map(candidate)),
    element("form", { className: "line same", onsubmit }, input, element("button", {}, "Join")),
  ];
}
