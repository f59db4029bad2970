// Export in two steps: first what would change, then the writing. The same for undoing it.

import { $, Turns, counted, element, fill, number, once, quiet } from "../parts/dom.js";
import { library, onChange } from "../parts/library.js";
import { ask, get } from "../parts/server.js";

const turns = new Turns();
let offer;
let writing = false;

const changes = () => $("changes").querySelector(":checked").value;
const sidecars = (outcome) => counted(outcome.changed.count, "sidecar");

// `offered` is the second step: its button's label, and what it does.
function show(state, outcome, offered) {
  offer = offered;
  $("export-state").textContent = state;
  $("write").hidden = !offer;
  $("write").textContent = offer?.label ?? "";
  $("unwrite").disabled = $("changes").disabled = writing;
  const notes = outcome?.notes?.map((note) => quiet(note)) ?? [];
  fill($("files"), ...notes, ...files("Left alone", outcome?.refused), ...files("File by file", outcome?.changed));
}

function files(title, listed) {
  if (!listed?.count) return [];
  const rows = listed.files.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  const more = listed.count - rows.length;
  return [element("h3", {}, `${title} (${number(listed.count)})`), element("table", {}, ...rows), more && quiet(`and ${number(more)} more`)];
}

async function attempt(state, request, then) {
  const isLast = turns.take();
  show(state);
  try {
    await get("pulse"); // which waits for the answers that are on their way
    const outcome = await request().finally(() => (writing = false));
    if (isLast()) then(outcome);
  } catch (error) {
    if (isLast()) show(`That did not work: ${error.message}.`, null, { label: "Look again", run: preview });
  }
}

function preview() {
  if (writing) return;
  return attempt("Working out what would change…", () => ask("export", { changes: changes() }), (outcome) => {
    const { changed, refused, revision } = outcome;
    $("unexported").hidden = !changed.count && !refused.count;
    if (!changed.count) return show(refused.count ? "Nothing can be written." : "Everything is exported.", outcome);
    const run = () => write("export", { changes: changes(), revision }, "Wrote");
    show(`Not exported yet: ${sidecars(outcome)} would change.`, outcome, { label: `Write ${sidecars(outcome)}`, run, revision });
  });
}

function previewUndo() {
  return attempt("Looking at the last export…", () => ask("export/undo", { preview: true }), (outcome) => {
    const run = () => write("export/undo", { preview: false }, "Put back");
    show(`Undoing would put back ${sidecars(outcome)}.`, outcome, { label: `Put back ${sidecars(outcome)}`, run });
  });
}

function write(path, body, verb) {
  writing = true;
  return attempt("Writing…", () => ask(path, body), (outcome) => {
    $("unexported").hidden = path === "export" && !outcome.refused.count;
    show(`${verb} ${sidecars(outcome)}.`, outcome, path !== "export" && { label: "Look again", run: preview });
    $("unwrite").focus();
  });
}

export async function markUnexported() {
  const revision = library.revision;
  const { photos } = await get("unexported");
  if (revision === library.revision) $("unexported").hidden = !photos;
}

onChange(({ cause }) => ["answer", "undo", "redo", "ruling"].includes(cause) && ($("unexported").hidden = false));

$("changes").onchange = preview;
$("write").onclick = once(() => offer?.run());
$("unwrite").onclick = once(previewUndo);

export const exporting = {
  hints: [["Tab", "move"]],
  keys: {},
  focus: () => $("export").firstElementChild.focus(),
  open: preview,
  follow: () => offer?.revision && offer.revision !== library.revision && preview(),
};
