// Starts the page, shows the view that the address names, and hands it the keys.

import { $, NAME, address, areKeysHeld, element, inOrder, kbd, once, refuse } from "./parts/dom.js";
import { onChange, take, watch } from "./parts/library.js";
import { get } from "./parts/server.js";
import { redo, restore, undo } from "./parts/steps.js";
import { sortTags } from "./parts/tags.js";
import { zoom } from "./parts/zoom.js";
import { answers } from "./views/answers.js";
import { exporting, markUnexported } from "./views/export.js";
import { find } from "./views/find.js";
import { keywords } from "./views/keywords.js";
import { listing } from "./views/list.js";
import { byPhoto } from "./views/photos.js";
import { start } from "./views/start.js";
import { suspects } from "./views/suspects.js";
import { teach } from "./views/teach.js";

const VIEWS = { start, suspects, teach, list: listing, find, photos: byPhoto, keywords, answers, export: exporting };
const HINTS = [["U", "undo"], ["Shift U", "redo"], ["1–9", "views"]];
const TEXT_BOX = "input:not([type=range], [type=radio])";
const KEYS_TO_A_BOX = ["/", "t", "5"];
let view;
let isTypingAhead = false;

function followAddress() {
  const wanted = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const name = Object.hasOwn(VIEWS, wanted.view) ? wanted.view : wanted.tag ? "list" : "start";
  view = VIEWS[name];
  zoom.close();
  openDrawer(undefined);
  for (const link of $("places").children) {
    link.ariaCurrent = link.dataset.view === name ? "page" : null;
    $(link.dataset.view).hidden = link.dataset.view !== name;
    if (link.ariaCurrent) document.title = `${link.firstChild.textContent} · retag`;
  }
  $("sidebar").hidden = !view.sidebar;
  const hint = ([keys, meaning]) => element("span", {}, kbd(keys), ` ${meaning}`);
  $("hints").replaceChildren(...[...view.hints, ...HINTS].map(hint));
  view.open({ list: wanted.view, ...wanted });
  view.focus();
}

// Shows the view at once, so that the very next key is its own.
function visit(name) {
  if (location.hash === address({ view: name })) return;
  history.pushState(null, "", address({ view: name }));
  followAddress();
}

// In a narrow window the side panels lie over the photos, one at a time.
function openDrawer(id) {
  for (const opener of document.querySelectorAll("[data-opens]")) {
    opener.ariaExpanded = opener.dataset.opens === id;
    $(opener.dataset.opens).classList.toggle("open", opener.dataset.opens === id);
  }
}

const toggleDrawer = (id) => id && openDrawer($(id).classList.contains("open") ? undefined : id);

const KEYS = {
  u: undo,
  "shift+u": redo,
  "ctrl+z": undo,
  "ctrl+shift+z": redo,
  w: () => toggleDrawer(document.querySelector("section:not([hidden]) .opens-right")?.dataset.opens),
  "/": () => {
    if (view.sidebar) openDrawer("sidebar");
    else visit("find");
    $(view.sidebar ? "search" : "words").select();
  },
  ...Object.fromEntries(Object.keys(VIEWS).map((name, index) => [index + 1, () => visit(name)])),
};

function actionFor({ key: typed, ctrlKey, metaKey, shiftKey, altKey }, target) {
  const key = typed.toLowerCase();
  if (key === "escape") return leave;
  if (altKey || target.matches(`${TEXT_BOX}, select`)) return;
  if (zoom.isOpen && key === " ") return () => zoom.close();
  if (zoom.isOpen && !zoom.item) return;
  if (key === " " && target.matches("button, input")) return;
  if (/^(arrow|home)/.test(key) && target.matches("input")) return;
  const name = `${ctrlKey || metaKey ? "ctrl+" : ""}${shiftKey && /^[a-z]$/.test(key) ? "shift+" : ""}${key}`;
  return view.keys[name] ?? KEYS[name];
}

function leave() {
  if (zoom.isOpen) return zoom.close();
  openDrawer(undefined);
  document.activeElement.blur();
  if (view !== find || $("found").querySelector(".card")) view.focus();
}

// Does what the browser would have done with a key, had the text box been open already.
function typeLate(event) {
  const box = document.activeElement;
  if (event.key === "Escape" || !box.matches(TEXT_BOX)) return event.repeat || actionFor(event, box)?.();
  if (event.key === "Enter") return box.form ? box.form.requestSubmit() : box.onkeydown?.(event);
  if (event.key === "Backspace") return document.execCommand("delete");
  if ([...event.key].length === 1) document.execCommand("insertText", false, event.key);
}

addEventListener("keydown", (event) => {
  // While the key that opens a text box waits for its turn, those after it are text and no commands.
  isTypingAhead &&= areKeysHeld();
  if (isTypingAhead && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    return inOrder(() => typeLate(event));
  }
  // A key that is held down only ever moves, and presses no button again.
  const held = event.repeat && !event.key.startsWith("Arrow");
  if (held && event.key === "Enter") return event.preventDefault();
  const action = view && event.key && actionFor(event, event.target);
  if (!action) return;
  event.preventDefault();
  isTypingAhead ||= areKeysHeld() && KEYS_TO_A_BOX.includes(event.key.toLowerCase());
  if (!held) inOrder(action);
});

// After the mouse has used a control, the keys go back to the photos.
$("page").onclick = ({ target, detail }) => {
  const opener = target.closest("[data-opens]");
  if (opener) toggleDrawer(opener.dataset.opens);
  else if (!target.closest(".drawer")) openDrawer(undefined);
  if (detail && !zoom.isOpen && !target.closest("form, input, select, label") && ![exporting, start].includes(view)) view?.focus();
};
for (const id of ["new-tag", "one-more"]) Object.assign($(id), NAME);
$("undo").onclick = once(undo);
$("redo").onclick = once(redo);
addEventListener("unhandledrejection", ({ reason }) => refuse(`That did not work: ${reason.message}.`));

take(await get("tags"));
restore();
sortTags();
onChange((change) => view.follow(change));
addEventListener("hashchange", followAddress);
followAddress();
watch();
markUnexported();
