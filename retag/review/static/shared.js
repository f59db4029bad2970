// What every part of the page uses. Users' text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);
export const number = (count) => count.toLocaleString("en");
export const percent = (share) => `${Math.floor(share * 100)}%`;

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export const pictureUrl = (size, photo) => `/picture/${size}?${new URLSearchParams({ photo })}`;

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("retag review is not running");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Answers are saved in the order they were given, and a reading waits for those before it.
let saving = Promise.resolve();
let unsaved = 0;
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

export const get = (path, query) =>
  saving.then(() => request(`/api/${path}?${new URLSearchParams(query)}`));

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  const reply = saving.then(() => request(`/api/${path}`, options));
  unsaved += 1;
  saving = reply.catch(() => {}).then(() => (unsaved -= 1));
  return reply;
}

let fading;

export function notify(text, failure = false) {
  Object.assign($("notice"), { textContent: text, hidden: false, className: failure ? "failure" : "" });
  clearTimeout(fading);
  fading = setTimeout(() => ($("notice").hidden = true), failure ? 10000 : 2500);
}
