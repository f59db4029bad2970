// A photo that is as large as its frame allows, with a mark on the part where a tag was seen.

import { element, quoted } from "./dom.js";

export function framed(image) {
  const inner = element("div", {}, image);
  image.addEventListener("load", () => inner.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight));
  return element("div", { className: "frame" }, inner);
}

// The edges are shares of the photo's width and height.
export function markWindow(frame, [left, top, right, bottom], tag) {
  const label = `${quoted(tag)} fits best here`;
  const mark = element("div", { className: "window", role: "img", ariaLabel: label, title: label }, element("span", {}, tag));
  mark.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  frame.firstChild.append(mark);
}
