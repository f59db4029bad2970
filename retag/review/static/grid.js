// The cards of one list of suggestions. They are made as they scroll near, so any length is quick.

import { $, element, percent, pictureUrl } from "./shared.js";

const PAGE = 60;

// The two answers to a suggestion. The first accepts it.
export const CHOICES = {
  add: [{ label: "Add", present: true }, { label: "No", present: false }],
  remove: [{ label: "Remove", present: false }, { label: "Keep", present: true }],
};

export class Grid {
  items = [];
  index = 0;
  #cards = [];

  // `on` has the callbacks answer(item, present), move(item), zoom() and isAbove(item).
  constructor(on) {
    this.on = on;
    $("scroller").onscroll = () => this.#fill();
    addEventListener("resize", () => this.#fill());
  }

  get current() {
    return this.items[this.index];
  }

  get columns() {
    return getComputedStyle($("grid")).gridTemplateColumns.split(" ").length;
  }

  show(items) {
    this.items = items;
    this.#cards = [];
    $("grid").replaceChildren();
    $("scroller").scrollTop = 0;
    this.#fill();
    this.moveTo(0);
  }

  moveTo(index, scroll = true) {
    this.#cards[this.index]?.classList.remove("current");
    this.index = Math.max(0, Math.min(index, this.items.length - 1));
    this.#make(this.index + 1);
    this.#cards[this.index]?.classList.add("current");
    if (scroll) this.#cards[this.index]?.scrollIntoView({ block: "nearest" });
    this.on.move(this.current);
  }

  paint() {
    this.#cards.forEach((card, index) => this.#paint(card, this.items[index]));
  }

  #fill() {
    const { scrollTop, clientHeight } = $("scroller");
    const short = () => $("grid").offsetHeight < scrollTop + 2 * clientHeight;
    while (this.#cards.length < this.items.length && short()) this.#make(this.#cards.length + PAGE);
  }

  #make(count) {
    for (let index = this.#cards.length; index < Math.min(count, this.items.length); index++) {
      this.#cards.push($("grid").appendChild(this.#card(this.items[index], index)));
    }
  }

  #card(item, index) {
    const picture = element("img", { loading: "lazy", alt: item.photo, ondblclick: this.on.zoom });
    picture.src = pictureUrl("small", item.photo);
    const buttons = CHOICES[item.action].map(({ label, present }) => {
      const onclick = () => this.on.answer(item, item.present === present ? null : present);
      return element("button", { className: present ? "yes" : "no", tabIndex: -1, onclick }, label);
    });
    const sure = element("span", {}, item.confidence === null ? "" : percent(item.confidence));
    const card = element(
      "figure",
      { onclick: () => this.moveTo(index, false), className: "card" },
      picture,
      element("figcaption", {}, sure, ...buttons),
    );
    this.#paint(card, item);
    return card;
  }

  #paint(card, item) {
    card.classList.toggle("present", item.present === true);
    card.classList.toggle("absent", item.present === false);
    card.classList.toggle("above", this.on.isAbove(item));
    card.querySelector(".yes").ariaPressed = item.present === true;
    card.querySelector(".no").ariaPressed = item.present === false;
  }
}
