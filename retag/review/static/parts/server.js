// Requests. Changes are sent one by one in the order they were made, each until it is answered.

import { $, counted } from "./dom.js";

const PATIENCE = 1200;
const RETRY = 700;

export class Unreachable extends Error {}

const headers = { "Content-Type": "application/json" };
let outbox = Promise.resolve();
let unsaved = 0;
let sent = 0;
let down = false;
let slow = false;

// From now on, a server of another work folder at this address refuses the page.
export const belongTo = (library) => (headers["Retag-Library"] = library);
export const isStalled = () => unsaved > 0 && (down || slow);
export const isSaving = () => unsaved > 0;

export async function ask(path, body) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  let response, text;
  try {
    response = await fetch(`/api/${path}`, { headers, ...options });
    text = await response.text();
  } catch {
    down = true;
    showState();
    throw new Unreachable("retag review is not running");
  }
  down = false;
  showState();
  const plain = response.headers.get("Content-Type").startsWith("text/plain");
  if (!response.ok) throw new Error(plain ? text : "retag failed; its terminal says why");
  return JSON.parse(text);
}

async function insist(path, body) {
  for (;;) {
    try {
      return await ask(path, body);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      await new Promise((resume) => setTimeout(resume, RETRY));
    }
  }
}

// The reply takes in every change that this page has made, even one made while it was awaited.
export async function get(path, query = {}) {
  for (;;) {
    const before = sent;
    await outbox;
    const reply = await insist(`${path}?${new URLSearchParams(query)}`);
    if (before === sent) return reply;
  }
}

// `change` is called in its turn with the function that posts. One that `isLong` gets no warning.
export function inTurn(change, isLong = false) {
  unsaved += 1;
  sent += 1;
  showState();
  const done = outbox.then(async () => {
    const timer = setTimeout(() => {
      slow = !isLong;
      showState();
    }, PATIENCE);
    try {
      return await change(insist);
    } finally {
      clearTimeout(timer);
      slow = false;
      unsaved -= 1;
      showState();
    }
  });
  outbox = done.catch(() => {});
  return done;
}

function showState() {
  const waiting = `Not saved yet: ${counted(unsaved, "change")}. Keep this page open.`;
  const cause = down
    ? "retag review is not running. Start it again, and this page goes on."
    : "retag review has not answered.";
  const text = down || slow ? `${unsaved ? waiting : ""} ${cause}`.trim() : "";
  if (text !== $("trouble").textContent) $("trouble").textContent = text;
  $("trouble").hidden = !text;
  $("saving").textContent = unsaved ? "Saving…" : sent && $("refusal").hidden ? "Saved" : "";
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
