// The side panel, which says why a photo was suggested, and the enlarged view.

import { $, element, get, percent, pictureUrl } from "./shared.js";

const PAUSE = 120; // milliseconds on a photo before its reasons are fetched
let waiting;

export function showWhy(tag, item) {
  clearTimeout(waiting);
  if (!item) {
    $("zoom").close();
    $("why").replaceChildren();
    return;
  }
  const large = picture(item.photo);
  const reasons = element("div");
  $("why").replaceChildren(large, element("p", { className: "quiet" }, item.photo), reasons);
  if ($("zoom").open) zoomOn(tag, item);
  waiting = setTimeout(async () => {
    large.src = pictureUrl("large", item.photo);
    const why = await get("why", { photo: item.photo, tag });
    reasons.append(
      ...section(`Looks like these with “${tag}”`, "alike", why.alike.map(picture)),
      ...section("Related tags on it", "related", why.related.map((pair) => related(tag, ...pair))),
      ...section("Its tags", "chips", why.tags.map(chip)),
    );
  }, PAUSE);
}

export function zoomOn(tag, { photo, action, present }) {
  const question = `${action === "add" ? "Add" : "Remove"} “${tag}”?`;
  const answer = present === (action === "add") ? "Accepted." : "Rejected.";
  zoom(photo, present === null ? question : `${question} ${answer}`);
}

function zoom(photo, title = "") {
  Object.assign($("zoom").querySelector("img"), { src: pictureUrl("large", photo), alt: photo });
  $("zoom").querySelector("b").textContent = title;
  $("zoom").querySelector("span").textContent = photo;
  if (!$("zoom").open) $("zoom").showModal();
}

const related = (tag, other, share) =>
  element("p", {}, `${percent(share)} of your `, element("b", {}, other), ` photos have “${tag}”`);

const chip = (text) => element("span", {}, text);

const picture = (photo) =>
  element("img", { src: pictureUrl("small", photo), alt: "", title: photo, onclick: () => zoom(photo) });

const section = (title, className, children) =>
  children.length ? [element("h2", {}, title), element("div", { className }, ...children)] : [];

$("zoom").onclick = () => $("zoom").close();
