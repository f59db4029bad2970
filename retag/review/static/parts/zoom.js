// One photo, enlarged. It is no modal dialog, since messages must stay above it.

import { $, element, isLoaded, picture } from "./dom.js";

let shown;
let opener;

export const zoom = {
  get isOpen() {
    return $("zoom").open;
  },

  // The card that is enlarged. A look-alike has none, and takes no answer.
  get item() {
    return this.isOpen ? shown.item : undefined;
  },

  // A photo that was on its card is shown in that size until the large one has come.
  get isReady() {
    return isLoaded(shown.image) || Boolean(shown.image.style.background);
  },

  show(photo, title = "", item = undefined, small = undefined) {
    const image = this.isOpen && shown.photo === photo ? shown.image : picture("large", photo);
    if (small && isLoaded(small)) image.style.background = `url("${small.src}") center / contain no-repeat`;
    shown = { photo, item, image };
    $("zoom").replaceChildren(image, element("p", {}, element("b", {}, title), element("span", {}, photo)));
    if (this.isOpen) return;
    opener = document.activeElement;
    $("page").inert = true;
    $("zoom").show();
    $("zoom").focus();
  },

  close() {
    if (!this.isOpen) return;
    $("zoom").close();
    $("page").inert = false;
    (document.querySelector("section:not([hidden]) .card.current") ?? opener).focus();
  },
};

export const lookAlikes = (photos) =>
  element("div", { className: "alike" }, ...photos.map((photo) =>
    element("button", { title: photo, onclick: () => zoom.show(photo) }, picture("small", photo))));

$("zoom").onclick = (event) => event.detail > 1 || zoom.close();
