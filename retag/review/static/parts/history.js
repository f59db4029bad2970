// The steps of the history, in words.

import { counted, number, quoted } from "./dom.js";

const KINDS = { equipment: "equipment", event: "an event", award: "an award", other: "no subject" };
const MANNERS = { seen: "", check: ", in a check", bulk: ", unseen", program: ", in your photo program" };
const RULES = {
  never: (tag) => `${quoted(tag)} is never suggested`,
  kind: (tag, kind) => `${quoted(tag)} names ${asKind(kind)}`,
  same: (tag, other) => `${quoted(tag)} means the same as ${quoted(other)}`,
  apart: (tag) => `${quoted(tag)} is a tag of its own`,
};

export const asKind = (kind) => KINDS[kind] ?? `a ${kind}`;
export const describeRuling = ([tag, rule, value]) => RULES[rule](tag, value);

const oneOrCounted = (things, describe, noun) => (things.length > 1 ? counted(things.length, noun) : things.length && describe(things[0]));

function describeAnswers({ tags, manner, yes, no, withdrawn, passed }) {
  const counts = Object.entries({ yes, no, withdrawn, "cannot tell": passed }).filter(([, count]) => count);
  const name = tags.length > 3 ? counted(tags.length, "tag") : tags.map(quoted).join(", ");
  return `${counts.map(([word, count]) => `${number(count)} ${word}`).join(", ")} for ${name}${MANNERS[manner]}`;
}

export function describeStep(step) {
  const change = ([old, name]) => (name ? `the change of ${quoted(old)} to ${quoted(name)}` : `the deletion of ${quoted(old)}`);
  return [
    step.export && "an export",
    step.manner && describeAnswers(step),
    oneOrCounted(step.rulings?.made ?? [], (ruling) => `the ruling that ${describeRuling(ruling)}`, "ruling"),
    oneOrCounted(step.rulings?.withdrawn ?? [], (ruling) => `taking back that ${describeRuling(ruling)}`, "withdrawn ruling"),
    oneOrCounted(Object.entries(step.keywords ?? {}), change, "keyword change"),
    oneOrCounted(step.refusals ?? [], ([keyword]) => `the refusal to change ${quoted(keyword)}`, "refusal"),
  ].filter(Boolean).join(" and ");
}
