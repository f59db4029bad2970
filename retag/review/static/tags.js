// The list of tags: how well each was learned, and what is left to review.

import { $, element, number } from "./shared.js";

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const open = (tag) => tag.add + tag.remove;
const skill = (tag) => (tag.visible ? (tag.skill ?? 0) : 0);
const ORDERS = {
  open: (a, b) => open(b) - open(a) || skill(b) - skill(a),
  skill: (a, b) => (open(b) > 0) - (open(a) > 0) || skill(b) - skill(a),
  name: (a, b) => a.name.localeCompare(b.name),
};

export const tags = new Map();
const links = new Map();
let listed = [];
let current;

const address = (tag) => `#${new URLSearchParams({ tag })}`;
export const firstListed = () => listed[0];
export const neighbour = (step) => listed[listed.indexOf(current) + step];

export function describe(tag) {
  const uses = `On ${number(tag.uses)} of your photos.`;
  if (!tag.visible) return `${uses} The pictures do not show it, so it is left alone.`;
  if (tag.skill === null) return uses;
  const grade = tag.skill >= 0.9 ? "very well" : tag.skill >= 0.8 ? "well" : "roughly";
  return `${uses} Learned ${grade} (AUC ${tag.skill.toFixed(2)}).`;
}

export function setTags(all) {
  for (const tag of all) {
    tags.set(tag.name, tag);
    links.set(tag.name, link(tag));
  }
  list();
}

export function updateTag(tag) {
  tags.set(tag.name, tag);
  const fresh = link(tag);
  links.get(tag.name).replaceWith(fresh);
  links.set(tag.name, fresh);
  showProgress();
}

export function selectTag(name) {
  links.get(current)?.removeAttribute("aria-current");
  current = name;
  links.get(name).ariaCurrent = "true";
  links.get(name).scrollIntoView({ block: "nearest" });
}

// Ends a search, so that J and K lead through all the tags again. Returns the best match.
export function takeMatch() {
  const match = firstListed();
  if (match === undefined) return;
  $("search").value = "";
  list();
  return match;
}

function link(tag) {
  const bar = element("span", { className: "skill" });
  bar.style.setProperty("--fill", `${Math.max(0, skill(tag) - 0.5) * 200}%`); // 0.5 is chance
  return element(
    "a",
    {
      href: address(tag.name),
      title: `${tag.name}\n${describe(tag)}`,
      className: open(tag) ? "" : "idle",
      ariaCurrent: tag.name === current ? "true" : null,
    },
    bar,
    element("span", { className: "name" }, tag.name),
    element("small", { className: "no" }, tag.remove ? `−${number(tag.remove)}` : ""),
    element("small", { className: "yes" }, tag.add ? `+${number(tag.add)}` : ""),
  );
}

function list() {
  const query = fold($("search").value.trim());
  const exact = (tag) => fold(tag.name) === query;
  const order = ORDERS[$("order").value];
  listed = [...tags.values()]
    .filter((tag) => fold(tag.name).includes(query))
    .sort((a, b) => exact(b) - exact(a) || order(a, b))
    .map((tag) => tag.name);
  $("tags").replaceChildren(...listed.map((name) => links.get(name)));
  if (!listed.length) $("tags").append(element("p", { className: "quiet" }, "No such tag."));
  showProgress();
}

function showProgress() {
  const total = (count) => number([...tags.values()].reduce((sum, tag) => sum + count(tag), 0));
  $("progress").textContent = `${total((tag) => tag.reviewed)} reviewed, ${total(open)} to go`;
}

$("search").oninput = list;
$("order").onchange = () => {
  list();
  $("scroller").focus();
};
