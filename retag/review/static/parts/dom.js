// What every part of the page uses. Users' text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);
export const number = (count) => count.toLocaleString("en");
export const wholePercent = (share) => Math.floor(share * 100 + 1e-6);
export const percent = (share) => `${wholePercent(share)}%`;
export const chance = (probability) => percent(Math.min(probability, 0.99)); // retag is never certain
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const quoted = (text) => `“${text}”`;
export const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export const NAME = { required: true, pattern: ".*[^\\s\\|].*", title: "A name with at least one letter or sign" };
export const isName = (text) => /[^\s|]/.test(text);

// Children that are false, null or "" are left out.
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// The second click of a double click would land on whatever the first one brought up.
export const once = (action) => (event) => event.detail > 1 || action();

export const button = (label, action, properties = {}) =>
  element("button", { type: "button", onclick: once(action), ...properties }, label);

export const link = (label, parameters, properties = {}) =>
  element("a", { href: address(parameters), ...properties }, label);

export const kbd = (keys) => element("kbd", {}, keys);

export const quiet = (...text) => element("p", { className: "quiet" }, ...text);

// Replaces the children. The keyboard's focus stays on the control in the same place.
export function fill(container, ...children) {
  const controls = () => [...container.querySelectorAll("button, a, input")];
  const focused = controls().indexOf(document.activeElement);
  container.replaceChildren(...children.filter(Boolean));
  controls()[focused]?.focus({ preventScroll: true });
}

export const address = (parameters) => `#${new URLSearchParams(parameters)}`;
export const go = (parameters) => (location.hash = address(parameters));
export const remember = (parameters) => history.replaceState(null, "", address(parameters));

const [FIRST_RETRY, SLOWEST_RETRY] = [1000, 8000];

// A picture that fails is asked for again as long as it is on the page: the server may be back.
// If the server refuses it, the reason stands in its place.
export function picture(size, photo, properties = {}) {
  const image = element("img", { alt: photo, ...properties });
  let pause = FIRST_RETRY;
  image.addEventListener("load", () => image.dataset.trouble && (delete image.dataset.trouble, (image.alt = photo)));
  image.addEventListener("error", async () => {
    setTimeout(() => image.isConnected && image.setAttribute("src", image.src), pause);
    pause = Math.min(2 * pause, SLOWEST_RETRY);
    const reply = await fetch(image.src).catch(() => {});
    if (reply?.status === 404) image.alt = image.dataset.trouble = `${photo} cannot be shown: ${await reply.text()}.`;
  });
  image.src = `/picture/${size}?${new URLSearchParams({ photo })}`;
  return image;
}

export const whyUnseen = (image) => `Not answered: ${image?.dataset.trouble ?? "that photo was not on the screen."}`;

// Whether nothing hides the middle of an element: no edge of the window, and no drawer.
export function isInView(shown) {
  const { x, y, width, height } = shown.getBoundingClientRect();
  return shown.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

export const isLoaded = (image) => image.complete && image.naturalWidth > 0;

// No one can judge a photo sooner, so a key that comes earlier was meant for the one before.
export const GLANCE = 300;

const LONGEST_HOLD = 1500;
let heldKeys;

export const areKeysHeld = () => Boolean(heldKeys);
export const inOrder = (action) => (heldKeys ? heldKeys.push(action) : action());

// Acts once its photo has come, or has had its time to. The keys that follow wait their turn.
export async function whenReady(isReady, action) {
  if (isReady()) return action();
  const [later, end] = [(heldKeys = []), performance.now() + LONGEST_HOLD];
  while (!isReady() && performance.now() < end) await new Promise((resume) => setTimeout(resume, 20));
  heldKeys = undefined;
  [action, ...later].forEach(inOrder);
}

// Of overlapping requests only the last counts: `const isLast = turns.take()`.
export class Turns {
  #last = 0;

  take() {
    const turn = ++this.#last;
    return () => turn === this.#last;
  }
}

let fading;

export function notify(text) {
  Object.assign($("notice"), { textContent: text, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => ($("notice").hidden = true), 3500);
}

// Stays until it is closed.
export function refuse(text) {
  $("refusal").firstElementChild.textContent = text;
  $("refusal").hidden = false;
}

$("refusal").lastElementChild.onclick = () => ($("refusal").hidden = true);
