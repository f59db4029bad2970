// Export in two steps: first what would change, then the writing. The same for taking it back.
// The second step sends the preview's token, so it writes what was shown or nothing.

import { $, Turns, button, counted, element, fill, fold, link, number, once, quiet, remember } from "../parts/dom.js";
import { library, onChange } from "../parts/library.js";
import { Unreachable, ask, get } from "../parts/server.js";

const ROWS = 200;
const KINDS = {
  accepted: ["+", "that you accepted", "yes"],
  unreviewed: ["+", "that no one reviewed", "yes"],
  rename: ["→", "renamed or merged", "quiet"],
  move: ["→", "filed under a heading", "quiet"],
  removal: ["−", "of yours removed", "no"],
  retraction: ["−", "of retag’s taken back", "no"],
};
const VERBS = { sidecars: ["Write", "Wrote"], embed: ["Write", "Wrote"], retract: ["Change", "Changed"], undo: ["Put back", "Put back"] };
const turns = new Turns();
let action; // of the preview on the screen
let takingBack; // the action that the owner asked to see in place of the export
let outcome;
let isOffered = false;
let writing = false;
let written; // how the last writing ended, which stays on the screen above later previews
let [kind, rows] = [undefined, ROWS];

const chosen = (name) => $(name).querySelector(":checked").value;
const isExport = () => action === "sidecars" || action === "embed";
const files = (count) => counted(count, action === "sidecars" ? "sidecar" : "file");
const table = (lines) => element("table", {}, ...lines.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))));

function show(state, result, offered = false) {
  [outcome, isOffered, kind, rows] = [result, offered, undefined, ROWS];
  $("export-state").textContent = state;
  $("write").hidden = !offered;
  if (offered) $("write").textContent = label();
  $("look-again").hidden = writing || (isExport() && (result !== null || offered));
  for (const id of ["unwrite", "retract", "changes", "where"]) $(id).disabled = writing;
  fill($("export-notes"), ...(result?.notes ?? []).map((note) => quiet(note)));
  const section = (title, lines) => (lines?.length ? [element("h3", {}, `${title} (${number(lines.length)})`), table(lines)] : []);
  fill($("files"), result?.otherFiles.length && otherFiles(result));
  $("export-notes").append(...section("Left alone", result?.refused));
  showKeywords();
}

// The table may be long, so it is made when it is opened.
function otherFiles({ otherFiles: lines, keywords }) {
  const what = isExport() ? "with no new tag, only what you had already" : "listed one by one";
  const summary = element("summary", {}, `${keywords.length ? "Also " : ""}${files(lines.length)}, ${what}`);
  const ontoggle = ({ target }) => target.replaceChildren(summary, table(target.open ? lines : []));
  return element("details", { ontoggle, open: !keywords.length && lines.length <= ROWS }, summary);
}

function label() {
  const { unreviewed } = outcome.counts;
  return `${VERBS[action][0]} ${files(outcome.files)}, with ${unreviewed ? counted(unreviewed, "unreviewed keyword") : "no unreviewed keyword"}`;
}

function showKeywords() {
  const tile = ([name, [sign, text]]) => {
    const only = () => {
      [kind, rows] = [kind === name ? undefined : name, ROWS];
      showKeywords();
    };
    const shown = button(element("b", {}, `${sign}${number(outcome.counts[name])}`), only, { ariaPressed: kind === name, value: name });
    shown.append(` ${outcome.counts[name] === 1 ? "keyword" : "keywords"} ${text}`);
    return shown;
  };
  fill($("kinds"), ...Object.entries(KINDS).filter(([name]) => outcome?.counts[name]).map(tile));
  $("changed-keywords").hidden = !outcome?.keywords.length;
  const words = fold($("export-words").value.trim());
  const found = (outcome?.keywords ?? []).filter(([photo, keyword, what, was]) => (!kind || what === kind) && (!words || fold(`${photo} ${keyword} ${was ?? ""}`).includes(words)));
  const line = ([photo, keyword, what, was]) => [
    link(photo, { view: "photos", photo }),
    element("span", { className: KINDS[what][2] }, `${was ? `${was} ` : ""}${KINDS[what][0]} ${keyword}`),
    element("span", { className: "quiet" }, what === "retraction" ? "taken back" : what),
  ];
  const more = button(`Show more (${number(found.length - rows)})`, () => {
    rows *= 3;
    showKeywords();
  });
  fill($("keyword-rows"), table(found.slice(0, rows).map(line)), found.length > rows && more);
}

// Also waits for the answers that are on their way, and for a server that is down.
async function readState() {
  const { last, ...choices } = await get("export");
  $("unwrite").hidden = !last;
  $("cut-off").hidden = !last || last.finished;
  $("cut-off").textContent = `The last export did not finish: it wrote ${counted(last?.files ?? 0, "file")}. Write again to complete it, or undo it.`;
  return choices;
}

async function preview(wanted) {
  if (writing) return;
  const isLast = turns.take();
  if (written) Object.assign($("export-result"), { textContent: `Before this: ${written}`, hidden: false });
  [action, takingBack] = [wanted ?? "sidecars", wanted];
  show("Working out what would change…");
  try {
    const choices = await readState();
    if (!isLast()) return;
    for (const [name, value] of Object.entries(choices)) {
      if (!$(name).querySelector(":checked")) $(name).querySelector(`[value=${value}]`).checked = true;
    }
    action = wanted ?? chosen("where");
    const result = await ask("export", { action, changes: chosen("changes"), token: null });
    if (!isLast()) return;
    if (isExport()) $("unexported").hidden = !result.files && !result.refused.length;
    show(previewed(result), result, result.files > 0);
  } catch (error) {
    if (isLast()) show(`That did not work: ${error.message}.`, null);
  }
}

function previewed({ files: count, refused }) {
  if (!count && refused.length) return "Nothing can be written.";
  if (action === "undo") return `Undoing the last export would put back ${files(count)}.`;
  if (action === "retract") return count ? `Taking back what no one confirmed would change ${files(count)}.` : "No unconfirmed keyword is in your files.";
  return count ? `Not exported yet: ${files(count)} would change.` : "Everything is exported.";
}

async function write() {
  if (!isOffered) return;
  const body = { action, changes: chosen("changes"), token: outcome.token };
  turns.take();
  [writing, takingBack] = [true, undefined];
  $("export-result").hidden = true;
  show("Writing…");
  let [state, result] = ["", null];
  try {
    result = await ask("export", body);
    library.exports = result.exports;
    state = `${VERBS[action][1]} ${files(result.files)}.`;
    $("unexported").hidden = isExport() && !result.refused.length;
  } catch (error) {
    state = error instanceof Unreachable ? "The connection was lost while writing." : `That did not work: ${error.message}.`;
    show(error instanceof Unreachable ? `${state} Once retag review is back, this page says how far it got.` : state);
  }
  await readState().finally(() => (writing = false));
  show((written = state), result);
  $("export").firstElementChild.focus();
}

export async function markUnexported() {
  const revision = library.revision;
  const isAny = await get("unexported");
  if (revision === library.revision) $("unexported").hidden = !isAny;
}

onChange(({ cause }) => {
  // Counting takes the server a while, so it is not asked between answers.
  if (cause === "answer") $("unexported").hidden = false;
  else if ($("export").hidden && cause !== "refusal") markUnexported();
});

$("changes").onchange = $("where").onchange = $("look-again").onclick = () => preview();
$("write").onclick = once(write);
$("unwrite").onclick = once(() => preview("undo"));
$("retract").onclick = once(() => preview("retract"));
$("export-words").oninput = showKeywords;

export const exporting = {
  hints: [["Tab", "move"]],
  keys: {},
  focus: () => $("export").firstElementChild.focus(),

  open(wanted) {
    $("dataset-note").hidden = !library.classes;
    remember({ view: "export" });
    return preview(wanted.action === "undo" ? "undo" : undefined);
  },

  // Whatever the page says of the files is worked out again once anything has changed.
  follow() {
    if (outcome?.revision !== library.revision || outcome?.exports !== library.exports) preview(takingBack);
  },
};
