// Cards that ask whether a photo shows a tag. They are made as they scroll near.
//
// A key answers only a photo that is on the screen. Past the last card the cursor rests on none.

import { GLANCE, button, element, go, isInView, isLoaded, notify, once, percent, picture, quoted, whenReady, whyUnseen } from "./dom.js";
import { answerOf, isPending } from "./steps.js";
import { zoom } from "./zoom.js";

const PAGE = 60;
export const LABELS = { add: ["Add", "No"], remove: ["Keep", "Remove"] };

export const GRID_HINTS = [["←↑↓→", "move"], ["A", "shows it"], ["R", "does not"], ["⌫", "no answer"],
  ["Space", "enlarge"], ["M", "more like this"], ["O", "open"]];

const moreLike = ({ photo, tag }) => go({ view: "find", like: photo, ...(tag && { tag }) });
const openPhoto = ({ photo }) => go({ view: "photos", photo });

export class Grid {
  items = [];
  index = 0;
  #cards = [];
  #shownAt = 0;
  #lastAnswered;
  #grid = element("div", { className: "grid", role: "list" });
  #end = element("p", { className: "end" });
  #watcher = new IntersectionObserver((entries) => this.#note(entries), { threshold: 0.6 });

  // Of the options, only answer(item, present) is needed.
  constructor(scroller, options) {
    this.scroller = scroller;
    this.on = {
      value: answerOf,
      labels: (item) => !item.fixed && LABELS[item.action],
      caption: (item) => (item.confidence ? percent(item.confidence) : ""),
      click: () => this.enlarge(),
      move() {},
      load() {},
      size: "small",
      withdraws: true, // whether a click on the answer that stands takes it back
      ...options,
    };
    scroller.append(this.#grid, this.#end);
    scroller.onscroll = () => this.#fill();
    addEventListener("resize", () => this.#fill());
  }

  get current() {
    return this.items[this.index];
  }

  // Text, or a list of texts and elements.
  set ending(content) {
    this.#end.replaceChildren(...[content].flat().filter(Boolean));
  }

  get keys() {
    const columns = () => getComputedStyle(this.#grid).gridTemplateColumns.split(" ").length;
    const step = (by) => this.moveTo(Math.min(this.index + by, this.items.length - 1));
    return {
      arrowleft: () => step(-1),
      arrowright: () => step(1),
      arrowup: () => step(-columns()),
      arrowdown: () => step(columns()),
      home: () => this.moveTo(0),
      a: () => this.#answerByKey(true),
      r: () => this.#answerByKey(false),
      backspace: () => this.#withdraw(),
      " ": () => this.enlarge(),
      m: () => this.current && moreLike(this.current),
      o: () => this.current && openPhoto(this.current),
    };
  }

  show(items, index = 0) {
    zoom.close();
    const focused = this.scroller.contains(document.activeElement);
    this.#watcher.disconnect();
    this.#grid.replaceChildren();
    [this.items, this.#cards, this.#shownAt] = [items, [], performance.now()];
    this.scroller.scrollTop = 0;
    if (focused) this.scroller.focus();
    this.#fill();
    this.moveTo(index);
  }

  // No card moves.
  append(items) {
    if (items.length && !this.current) this.#shownAt = performance.now(); // one comes under the cursor
    this.items = [...this.items, ...items];
    this.#fill();
    this.#cards[this.index]?.classList.add("current");
  }

  focus() {
    (this.#cards[this.index] ?? this.scroller).focus({ preventScroll: true });
  }

  moveTo(index, scroll = true) {
    const focused = this.scroller.contains(document.activeElement);
    const mark = (current) => {
      const card = this.#cards[this.index];
      card?.classList.toggle("current", current);
      card?.setAttribute("tabindex", current ? 0 : -1);
    };
    mark(false);
    this.index = Math.max(0, Math.min(index, this.items.length));
    this.#make(this.index + 1);
    mark(true);
    if (scroll) this.#cards[this.index]?.scrollIntoView({ block: "nearest" });
    if (focused) this.focus();
    if (zoom.item) this.current ? this.enlarge() : zoom.close();
    this.on.move(this.current);
  }

  enlarge() {
    if (this.current) zoom.show(this.current.photo, this.#describe(this.current), this.current, this.#image());
  }

  paint() {
    this.#cards.forEach((card, index) => this.#paint(card, this.items[index]));
    if (zoom.item && zoom.item === this.current) this.enlarge();
  }

  // Whether the photo has been in view since the cards were shown.
  wasSeen(item) {
    const card = this.#cards[this.items.indexOf(item)];
    return Boolean(card?.dataset.seen) && isLoaded(card.querySelector("img"));
  }

  get age() {
    return performance.now() - this.#shownAt;
  }

  #image() {
    return this.#cards[this.index]?.querySelector("img");
  }

  #answerByKey(present) {
    const [item, image] = [this.current, this.#image()];
    if (!item || !this.on.labels(item)) return;
    const isLoading = () => !image.complete && (zoom.isOpen ? !zoom.isReady : isInView(image));
    whenReady(() => this.age >= GLANCE && !isLoading(), () => {
      if (item !== this.current || !(zoom.isOpen ? zoom.item === item && zoom.isReady : isLoaded(image) && isInView(image))) {
        this.moveTo(this.index);
        return notify(whyUnseen(image));
      }
      this.#answer(item, present);
      this.#lastAnswered = item;
      if (present !== null) this.moveTo(this.index + 1);
    });
  }

  // A key that answers moves on, so Backspace goes back to the answer that it gave.
  #withdraw() {
    const isUnanswered = !this.current || this.on.value(this.current) === null;
    if (isUnanswered && this.index && this.items[this.index - 1] === this.#lastAnswered) this.moveTo(this.index - 1);
    this.#answerByKey(null);
  }

  #answer(item, present) {
    const saving = this.on.answer(item, present);
    this.paint();
    saving?.then(() => this.paint());
  }

  #note(entries) {
    for (const { target, intersectionRatio } of entries) if (intersectionRatio >= 0.6) target.dataset.seen = "yes";
  }

  #fill() {
    const { scrollTop, clientHeight } = this.scroller;
    const short = () => this.#grid.offsetHeight < scrollTop + 2 * clientHeight;
    while (this.#cards.length < this.items.length && short()) this.#make(this.#cards.length + PAGE);
  }

  #make(count) {
    for (let index = this.#cards.length; index < Math.min(count, this.items.length); index++) {
      this.#cards.push(this.#grid.appendChild(this.#card(this.items[index], index)));
      this.#watcher.observe(this.#cards[index]);
    }
  }

  #card(item, index) {
    const byClick = (action) => () => {
      this.moveTo(index, false);
      if (this.age >= GLANCE) action();
    };
    const image = picture(this.on.size, item.photo, {
      loading: "lazy",
      onclick: once(byClick(() => this.on.click(item))),
      onload: () => this.on.load(item, true),
      onerror: () => this.on.load(item, false),
    });
    const choice = (present, className) =>
      button("", byClick(() => this.#answer(item, this.on.withdraws && this.on.value(item) === present ? null : present)), {
        className,
        tabIndex: -1,
      });
    const tool = (label, title, action) => button(label, byClick(action), { tabIndex: -1, title, ariaLabel: title });
    const tools = element(
      "div",
      { className: "tools" },
      tool("Zoom", "Enlarge", () => this.enlarge()),
      tool("Alike", "More like this", () => moreLike(item)),
      tool("Open", "Open in Photos", () => openPhoto(item)),
    );
    const caption = element("div", { className: "caption" }, element("span"), choice(true, "yes"), choice(false, "no"));
    const card = element("div", { className: "card", role: "listitem", tabIndex: -1 }, image, tools, caption);
    card.addEventListener("focusin", () => this.index === index || this.moveTo(index, false));
    this.#paint(card, item);
    return card;
  }

  #paint(card, item) {
    const [value, labels] = [this.on.value(item), this.on.labels(item)];
    const [caption, ...choices] = card.lastElementChild.children;
    card.classList.toggle("pending", isPending(item));
    card.classList.toggle("present", value === true && !isPending(item));
    card.classList.toggle("absent", value === false && !isPending(item));
    card.classList.toggle("withdrawn", Boolean(item.withdrawn) && value === null);
    card.ariaLabel = `${item.photo}. ${this.#describe(item)}`;
    caption.textContent = caption.title = isPending(item) ? "saving…" : item.fixed ? "always kept" : this.on.caption(item);
    choices.forEach((choice, at) => {
      Object.assign(choice, { hidden: !labels, textContent: labels?.[at], ariaPressed: value === !at });
    });
  }

  #describe(item) {
    if (!item.tag) return "";
    const value = this.on.value(item);
    const said = value === null ? "" : ` ${value ? "Yes" : "No"}${isPending(item) ? ", not saved yet" : ""}.`;
    return `Does it show ${quoted(item.tag)}?${said}`;
  }
}
