// The list of tags, with what is left to review of each.

import { $, address, element, fill, fold, number, quiet, quoted } from "./dom.js";
import { library, onChange } from "./library.js";

const open = (tag) => tag.add + tag.remove;
const auc = (tag) => (open(tag) ? (tag.auc ?? 0) : 0);
const ORDERS = {
  open: (a, b) => open(b) - open(a) || b.uses - a.uses,
  auc: (a, b) => auc(b) - auc(a),
  name: (a, b) => a.name.localeCompare(b.name),
};
const MOST_OTHERS = 30;

// The order holds until another is chosen, so that no tag moves while it is reviewed.
let ordered = [];
let current;
let view;
const links = new Map();

export const firstTag = () => ordered[0];
export const neighbour = (step) => ordered[ordered.indexOf(current) + step];

export function selectTag(name, inView) {
  const moved = view !== inView;
  links.get(current)?.removeAttribute("aria-current");
  [current, view] = [name, inView];
  if (moved) return list();
  links.get(name)?.setAttribute("aria-current", "true");
  links.get(name)?.scrollIntoView({ block: "nearest" });
}

export function sortTags() {
  ordered = [...library.tags.values()].sort(ORDERS[$("order").value]).map((tag) => tag.name);
  list();
}

// The whole name, then its beginning, the shortest first, then any part.
function matching(query) {
  const rank = (name) => (fold(name).startsWith(query) ? name.length : Infinity);
  const having = (names) => names.filter((name) => fold(name).includes(query) || [`${fold(name)}s`, `${fold(name)}es`].includes(query));
  const byRank = (names) => names.sort((a, b) => rank(a) - rank(b) || 0);
  const others = byRank(having(library.others.filter((name) => !library.tags.has(name))));
  const exact = (name) => fold(name) === query;
  const found = [...byRank(having(ordered)), ...others.slice(0, MOST_OTHERS)];
  return found.sort((a, b) => exact(b) - exact(a));
}

function list() {
  const typed = $("search").value.trim();
  const names = typed ? matching(fold(typed)) : ordered;
  links.clear();
  for (const name of names) links.set(name, link(name));
  const isNew = typed && !names.some((name) => fold(name) === fold(typed));
  const href = address({ view: "find", words: typed, tag: typed });
  const offer = isNew && element("a", { href, className: "offer" }, `Find ${quoted(typed)}, and make it a tag`);
  fill($("tags"), ...links.values(), offer, !typed && !names.length && quiet("No tags yet."));
  showProgress();
}

function link(name) {
  const tag = library.tags.get(name);
  const note = !tag ? "rare" : tag.never ? "never" : tag.settled ? "settled" : "";
  return element(
    "a",
    {
      href: address({ view, tag: name }),
      summary: JSON.stringify(tag),
      tabIndex: $("search").value ? 0 : -1,
      className: tag && open(tag) ? "" : "idle",
      ariaCurrent: name === current ? "true" : null,
    },
    element("span", { className: "name" }, name),
    element("small", { className: "quiet" }, note),
    element("small", { className: "no" }, tag?.remove && `−${number(tag.remove)}`),
    element("small", { className: "yes" }, tag?.add && `+${number(tag.add)}`),
  );
}

function showProgress() {
  const total = (count) => number([...library.tags.values()].reduce((sum, tag) => sum + count(tag), 0));
  $("progress").textContent = `${total((tag) => tag.reviewed)} answered, ${total((tag) => tag.add - tag.exported)} to add, ${total((tag) => tag.remove)} to remove`;
}

onChange(({ cause }) => {
  if (cause === "answer" && ordered.length === library.tags.size && ordered.every((name) => library.tags.has(name))) {
    for (const [name, old] of links) {
      if (old.summary === JSON.stringify(library.tags.get(name))) continue;
      links.set(name, link(name));
      old.replaceWith(links.get(name));
    }
    return showProgress();
  }
  ordered = [...new Set([...ordered, ...library.tags.keys()])].filter((name) => library.tags.has(name));
  list();
});

function endSearch() {
  if (!$("search").value) return;
  $("search").value = "";
  list();
}

$("search").oninput = list;
$("search").onkeydown = (event) => {
  if (event.key === "Enter" && $("search").value.trim()) $("tags").querySelector("a").click();
};
$("tags").onclick = (event) => event.target.closest("a") && setTimeout(endSearch);
$("order").onchange = sortTags;
