// The panel that says why a change is suggested for one photo.

import { $, Turns, element, percent, picture, quiet, quoted } from "./dom.js";
import { framed, markWindow } from "./frame.js";
import { get } from "./server.js";
import { lookAlikes } from "./zoom.js";

const PAUSE = 120; // milliseconds on a photo before its reasons are fetched
const turns = new Turns();

export async function showWhy(item) {
  const isLast = turns.take();
  if (!item) return $("why").replaceChildren();
  const { photo, tag } = item;
  $("why").replaceChildren(framed(picture("small", photo)), quiet(photo));
  await new Promise((resume) => setTimeout(resume, PAUSE));
  const why = isLast() && (await get("why", { photo, tag }));
  if (!isLast()) return;
  $("why").querySelector("img").src = picture("medium", photo).src;
  if (why.where && item.action === "add") markWindow($("why").firstChild, why.where, tag);
  const chips = why.tags.map((text) => element("span", {}, text));
  $("why").append(
    ...(item.action === "remove" ? against(tag, why) : inFavour(tag, why)),
    ...section("Its tags", chips.length && element("div", { className: "chips" }, ...chips)),
  );
}

const section = (title, ...content) => (content.some(Boolean) ? [element("h2", {}, title), ...content] : []);
const photos = (some) => some.length && lookAlikes(some);

const inFavour = (tag, { alike, related }) => [
  ...section(`Looks like these with ${quoted(tag)}`, photos(alike)),
  ...section("Related tags on it", ...related.map(([other, share]) =>
    quiet(`${percent(share)} of your `, element("b", {}, other), ` photos have ${quoted(tag)}`))),
];

const against = (tag, { alike, without }) => [
  ...section(`Looks like these without ${quoted(tag)}`, photos(without)),
  ...section(`For comparison, the nearest with ${quoted(tag)}`, photos(alike.slice(0, 3))),
];
