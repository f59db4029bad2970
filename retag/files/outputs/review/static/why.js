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
  if ($("zoom").open) zoom(item.photo);
  waiting = setTimeout(async () => {
    large.src = pictureUrl("large", item.photo);
    const why = await get("why", { photo: item.photo, tag });
    reasons.append(
      ...section(`Most alike with “${tag}”`, "alike", why.alike.map(picture)),
      ...section("Related tags on it", "related", why.related.map(related)),
      ...section("Its tags", "chips", why.tags.map(chip)),
    );
  }, PAUSE);
}

export function zoom(photo) {
  Object.assign($("zoom").querySelector("img"), { src: pictureUrl("large", photo), alt: photo });
  $("zoom").querySelector("p").textContent = photo;
  if (!$("zoom").open) $("zoom").showModal();
}

const related = ([tag, share]) =>
  element("p", {}, element("b", {}, tag), `: ${percent(share)} of its photos have this tag too`);

const chip = (text) => element("span", {}, text);

const picture = (photo) =>
  element("img", { src: pictureUrl("small", photo), alt: "", title: photo, onclick: () => zoom(photo) });

const section = (title, className, children) =>
  children.length ? [element("h2", {}, title), element("div", { className }, ...children)] : [];

$("zoom").onclick = () => $("zoom").close();
