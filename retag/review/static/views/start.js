// For someone who has read nothing: what retag found, in plain words, and what to do next.

import { $, Turns, button, counted, element, fill, go, link, number, percent, picture, quiet } from "../parts/dom.js";
import { library } from "../parts/library.js";
import { get } from "../parts/server.js";

const SAMPLES = 4;
const KINDS = { place: "places", person: "people", equipment: "equipment", event: "events", date: "dates" };
const turns = new Turns();

const tags = () => [...library.tags.values()];
const total = (count) => tags().reduce((sum, tag) => sum + count(tag), 0);
const listed = (names) => new Intl.ListFormat("en").format(names);

function finding(title, text, action, samples = []) {
  const figure = ([photo, caption]) => element("figure", {}, picture("small", photo), element("figcaption", {}, caption));
  return element(
    "div",
    { className: "finding" },
    element("div", {}, ...[title].flat(), quiet(text), action),
    samples.length && element("div", { className: "samples" }, ...samples.map(figure)),
  );
}

const heading = (text) => element("h2", {}, text);

async function show() {
  const isLast = turns.take();
  $("start-title").textContent = `What retag found in ${counted(library.photos, "photo")}`;
  $("start-intro").textContent =
    "retag has compared your tags with what the photos show. Your files change only when you export, " +
    "and every step can be undone. Each answer that you give teaches it.";
  const most = tags().filter((tag) => tag.add).sort((a, b) => b.add - a.add).slice(0, SAMPLES);
  const [round, suspects, ...suggested] = await Promise.all([
    get("round"),
    get("suspects", { count: SAMPLES }),
    ...most.map(({ name }) => get("suggestions", { tag: name })),
  ]);
  if (!isLast()) return;
  const examples = new Map(); // a different photo for each tag
  suggested.forEach((items, at) => {
    const item = items.find(({ photo, action, present }) => action === "add" && present === null && !examples.has(photo));
    if (item) examples.set(item.photo, most[at].name);
  });
  fill($("next-step"), nextStep(suspects, round));
  fill($("findings"), doubted(suspects), missing([...examples]), leftAlone(), answered());
}

function nextStep({ likely }, { left }) {
  const [additions, answers] = [total((tag) => tag.add), total((tag) => tag.reviewed)];
  const [view, title, text, label] = !library.tags.size
    ? ["find", "Make your first tag", "Look for something, and give it a name. retag then finds it on your other photos.", "Find photos"]
    : likely
      ? ["suspects", "Check the tags that look wrong", "One photo at a time, one key each, the likeliest error first.", "Start with the suspects"]
      : left
        ? ["teach", "Teach the suggestions", `About ${counted(left, "round")} of a dozen photos. retag corrects its other suggestions after each.`, "Start a round"]
        : additions || answers
          ? ["export", "Write the tags to your files", "You see every change before it is written.", "Preview the export"]
          : ["keywords", "Tidy your keyword list", "No tag seems wrong or missing. The list itself may have doubles and typos.", "See the proposals"];
  const action = button(label, () => go({ view, ...(view === "suspects" && { queue: "wrong" }) }), { className: "primary" });
  return finding([element("small", {}, "The best next step"), heading(title)], text, action);
}

function doubted({ suspects, total: doubts, likely }) {
  if (!library.learns) {
    const removals = total((tag) => tag.remove);
    return removals && finding(heading(`${counted(removals, "tag")} may be wrong`), "They are listed tag by tag.", link("Review them", { view: "list" }));
  }
  if (!doubts) return library.tags.size && finding(heading("None of your tags looks wrong"), "Only tags that a picture can show are checked.");
  const title = likely ? `${number(likely)} of your tags ${likely === 1 ? "looks" : "look"} wrong` : `${counted(doubts, "tag")} may be worth a look`;
  const others = likely && doubts > likely ? ` ${number(doubts - likely)} more are in some doubt.` : "";
  const samples = suspects.map(({ photo, given }) => [photo, `${given}?`]);
  return finding(heading(title), `None is removed unless you say so.${others}`, link("Go through the suspects", { view: "suspects", queue: "wrong" }), samples);
}

function missing(samples) {
  const [additions, exported] = [total((tag) => tag.add), total((tag) => tag.exported)];
  if (!additions) return library.tags.size && finding(heading("No tag seems to be missing"), "Under Find, you can begin a new one.");
  const right = library.learns ? ` retag expects ${percent(total((tag) => tag.add * tag.sure) / additions)} to be right.` : "";
  const written = exported ? ` ${number(exported)} more are in your files already, marked as unconfirmed.` : "";
  const untagged = library.untagged ? ` ${counted(library.untagged, "photo")} had no keyword at all.` : "";
  const text = `They are spread over ${number(total((tag) => tag.add > 0))} of your tags.${right}${written}${untagged}`;
  const actions = element("p", {}, link("Teach them", { view: "teach" }), " or ", link("see them all", { view: "list" }));
  return finding(heading(`${counted(additions - exported, "tag")} could be added to photos`), text, actions, samples);
}

function leftAlone() {
  const unseen = tags().filter((tag) => tag.kind !== "subject").sort((a, b) => b.uses - a.uses);
  const kinds = Object.entries(KINDS).flatMap(([kind, words]) => {
    const named = unseen.filter((tag) => tag.kind === kind && !tag.judges);
    return named.length ? [`${words} (${named.slice(0, 2).map((tag) => tag.name).join(", ")})`] : [];
  });
  const rare = library.others.length + total((tag) => tag.rare && tag.uses > 0);
  const all = library.others.length + library.tags.size;
  const text = [
    unseen.length && `${number(unseen.length)} name nothing that a picture shows${kinds.length ? `, such as ${listed(kinds)}` : ""}, so they are not spread by looks.`,
    rare && `${number(rare)} are too rare to learn, and stay as they are.`,
    "retag can propose which to merge, correct or file under a heading.",
  ];
  return all && finding(heading(`You have ${counted(all, "keyword")}`), text.filter(Boolean).join(" "), link("Tidy the keywords", { view: "keywords" }));
}

function answered() {
  const answers = total((tag) => tag.reviewed);
  const actions = element("p", {}, link("Look through them", { view: "answers" }), " or ", link("export", { view: "export" }));
  return answers && finding(heading(`You have given ${counted(answers, "answer")}`), "They are saved, and override retag in every export.", actions);
}

export const start = {
  hints: [["Tab", "move"]],
  keys: {},
  focus: () => $("start").firstElementChild.focus(),
  open: show,
  follow: show,
};
