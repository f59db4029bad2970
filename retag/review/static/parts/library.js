// What the page knows of the library, kept in step with other tabs and with new runs.

import { $, element, notify, refuse } from "./dom.js";
import { Unreachable, ask, belongTo, get, isSaving } from "./server.js";

const POLLING = 2000; // milliseconds between two questions for the server's status

export const library = { tags: new Map() };
const listeners = [];

// A change has a `cause`: answer, undo, redo, ruling, refusal, elsewhere, run or export.
export const onChange = (listener) => listeners.push(listener);
export const announce = (change) => listeners.forEach((listener) => listener(change));

const byName = (tags) => new Map(tags.map((tag) => [tag.name, tag]));

export function take(overview) {
  Object.assign(library, overview, { tags: byName(overview.tags) });
  belongTo(library.library);
  $("collection").textContent = library.collection;
  $("relearning").hidden = !library.relearning;
  offerNames();
}

function offerNames() {
  const names = [...new Set([...library.tags.keys(), ...library.others])];
  $("known-tags").replaceChildren(...names.map((value) => element("option", { value })));
}

// Takes in the reply to a change of this page. If something else changed too, the next poll finds it.
export function takeReply({ tags, follows, revision }) {
  const isAnyNew = tags.some((tag) => !library.tags.has(tag.name));
  library.tags = byName(tags);
  if (isAnyNew) offerNames();
  if (follows === library.revision) library.revision = revision;
}

export async function reload(cause) {
  const { run, relearning } = library;
  take(await get("tags"));
  if (run !== library.run && !relearning && cause !== "keywords") notify("The suggestions are those of a new run.");
  announce({ cause: run === library.run ? cause : "run" });
}

async function poll() {
  if (isSaving() || document.hidden) return;
  try {
    const { revision, exports } = await ask("status");
    if (isSaving()) return;
    if (revision !== library.revision) return await reload("elsewhere");
    if (exports === library.exports) return;
    library.exports = exports;
    announce({ cause: "export" });
  } catch (error) {
    if (!(error instanceof Unreachable)) refuse(`Reload the page: ${error.message}.`);
  }
}

export async function watch() {
  for (;;) {
    await new Promise((resume) => {
      document.onvisibilitychange = resume;
      setTimeout(resume, POLLING);
    });
    await poll();
  }
}
