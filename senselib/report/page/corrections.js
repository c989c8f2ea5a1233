// Sentences that can be corrected, and the examples file that is saved from them.
const NONE = "";
const sentences = mapOf(uses?.sentences);
const sentence = (key) => sentences.get(String(key));

// The browser keeps each answer as an item of its own, so that no tab and no other report writes over it. An item is named
// by its question, and holds the row of an examples file: never the sentence, since any page on the disk can read it.
const ANSWER = "senselib answer ", STORE = `senselib ${overview.model_id} ${overview.corpus?.fingerprint}`, TICK = `${STORE} text`;
const itemOf = (key) => ANSWER + sentence(key).question;
const unkept = new Map(); // what the browser would not keep
let isSaved = true;
onbeforeunload = (event) => { if (!isSaved && corrections.size) event.preventDefault(); };

function keep(name, value) {
  try {
    if (value === undefined) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
    unkept.delete(name);
  } catch {
    unkept.set(name, value);
    isSaved = false;
  }
}

function keptItems() {
  try {
    const ours = Object.entries(localStorage).filter(([name]) => name.startsWith("senselib "));
    return new Map([...ours.map(([name, value]) => [name, JSON.parse(value)]), ...unkept]);
  } catch {
    return new Map(unkept);
  }
}

// Sentence's key to concept id; and the items of answers that an earlier report in this file asked for, and this one does not.
let corrections, earlier, holdsText;

function recall() {
  const items = keptItems(), asked = new Set([...sentences.keys()].map(itemOf));
  corrections = new Map([...sentences.keys()].filter((key) => items.get(itemOf(key))).map((key) => [key, items.get(itemOf(key)).concept]));
  earlier = new Map([...items].filter(([name, item]) => item?.page === location.pathname && !asked.has(name)));
  holdsText = items.get(TICK) ?? !overview.corpus?.is_the_builds;
  for (const control of document.querySelectorAll("fieldset, input")) control.refresh?.();
  showUnsaved();
}
onstorage = recall;

function keepAnswer(key, concept) {
  keep(itemOf(key), concept === undefined ? undefined : { concept, page: location.pathname, row: exampleRow(key, concept, false) });
}

// Pages of earlier releases kept all their answers in one item, by document and offset.
function takeOverAnswers() {
  const left = new Map(keptItems().get(STORE));
  if (!left.size) return;
  for (const [key, { id, start }] of sentences) {
    const place = JSON.stringify([id, start]);
    if (left.has(place)) keepAnswer(key, left.get(place));
    left.delete(place);
  }
  if (!unkept.size) keep(STORE, [...left]);
}

function showUnsaved() {
  const footer = document.getElementById("unsaved");
  const verdicts = givenVerdicts().length;
  footer.hidden = !corrections.size && !earlier.size && !verdicts;
  footer.replaceChildren(...present([
    corrections.size > 0 && [link(counted(corrections.size, "answer"), "correct"),
      html("button", { class: "main", onclick: saveExamples }, "Save examples")],
    verdicts > 0 && [link(counted(verdicts, "verdict"), "fix", "doubtful_terms"), html("button", { class: "main", onclick: saveRules }, "Save rules")],
    earlier.size > 0 && html("button", { onclick: saveEarlier }, `Save ${counted(earlier.size, "earlier answer")}`),
  ]));
}

// An apostrophe keeps a spreadsheet from running or changing a cell, and `build` takes it off.
const FORMULA = /^'*[-=+@\t\r]/, guardedCells = mapOf(uses?.guarded);
const guarded = (text) => (FORMULA.test(text) ? `'${text}` : (guardedCells.get(text) ?? text));
const codePoints = (text) => [...text].length;

function exampleRow(key, concept, withText) {
  const { id, start, end, quote: [before, token, after] } = sentence(key);
  const answer = [concept, concept === NONE ? "(none)" : (conceptsById.get(concept)?.label ?? ""), "yes", token].map(guarded);
  if (!withText) return [guarded(id), start, end, ...answer, ""];
  // `build` reads a text as it stands, so here the offsets count the apostrophe.
  const opening = FORMULA.test(before + token) ? `'${before}` : before;
  return ["", codePoints(opening), codePoints(opening + token), ...answer, opening + token + after];
}

const EXAMPLE_COLUMNS = "id,start,end,concept_id,label,verdict,token,text";

function download(name, header, rows, noun = "example") {
  const cell = (value) => (typeof value === "number" ? value : `"${value.replaceAll('"', '""')}"`);
  // One sentence may stand in several documents. If its answers differ, both are saved and `build` names their lines.
  const lines = new Set(rows.map((cells) => cells.map(cell).join(",")));
  const text = [`\ufeff${header}`, ...lines, ""].join("\r\n");
  html("a", { href: URL.createObjectURL(new Blob([text], { type: "text/csv" })), download: name }).click();
  say(`Saved ${counted(lines.size, noun)}`);
}

function saveExamples() {
  recall();
  download("examples.csv", EXAMPLE_COLUMNS, [...corrections].map(([key, concept]) => exampleRow(key, concept, holdsText)));
  isSaved = true;
}
const saveEarlier = () => download("earlier-examples.csv", EXAMPLE_COLUMNS, [...earlier.values()].map((item) => item.row));

let choicesDrawn = 0;
function choices(key, chances = new Map()) {
  const { candidates, concept: given, quote } = sentence(key), name = `choice${choicesDrawn++}`;
  const undo = html("button", { class: "more" }, "Take back");
  function choose(concept) {
    keepAnswer(key, concept);
    recall();
    say(counted(corrections.size, "answer"));
  }
  function choice(id) {
    const concept = conceptsById.get(id);
    return html("label", {},
      html("input", { type: "radio", name, value: id, onchange: () => choose(id) }),
      html("span", {}, id === NONE ? "None of these" : html("b", {}, concept?.label ?? id),
        concept && html("span", { class: "quiet" }, ` ${concept.gloss || concept.parents[0]?.label || id}`)),
      chances.has(id) && html("span", { class: "quiet" }, percent(chances.get(id))));
  }
  const rank = (id) => (id === given || id === corrections.get(key) ? 2 : (chances.get(id) ?? 0));
  const ranked = candidates.toSorted((a, b) => rank(b) - rank(a)), others = ranked.slice(4);
  const other = div(), finder = html("input", { type: "search", placeholder: "Another concept: its term or id", "aria-label": "Another concept" });
  finder.oninput = () => {
    const named = new Set([...conceptsWithId(finder.value), ...(conceptsByTerm().get(plain(finder.value)) ?? [])]);
    other.replaceChildren(...[...named].filter(({ id }) => !candidates.includes(id)).map(({ id }) => choice(id)));
    group.refresh();
  };
  const group = html("fieldset", {}, html("legend", { class: "unseen" }, `What does ${quote[1]} mean here?`),
    ranked.slice(0, 4).map(choice), others.length > 0 && folded(`${others.length} more`, others.map(choice)), choice(NONE), other, finder, undo);
  group.refresh = () => {
    const chosen = corrections.get(key);
    if (chosen && ![...group.querySelectorAll("[type=radio]")].some((input) => input.value === chosen)) other.append(choice(chosen));
    for (const input of group.querySelectorAll("[type=radio]")) input.checked = corrections.get(key) === input.value;
    undo.hidden = !corrections.has(key);
  };
  group.refresh();
  undo.onclick = () => {
    group.querySelector("input").focus();
    choose(undefined);
  };
  return group;
}

function answerLine(key) {
  const { id, concept, probability, candidates } = sentence(key);
  const answer = concept === NONE ? "Refused" : ["Linked to ", conceptWithId(concept)];
  return quiet(answer, candidates.length ? `, ${percent(probability)} sure` : ", as your corrections say", ` · in ${id}`);
}

function mention(key) {
  const { quote, candidates } = sentence(key);
  const form = candidates.length > 0 && fill(folded("Correct", choices(String(key))), { open: corrections.has(String(key)) }, []);
  return [quotation(quote), answerLine(key), form];
}

function forget() {
  if (!confirm("Forget all the answers that you gave on this page?")) return;
  for (const name of [...[...corrections.keys()].map(itemOf), ...earlier.keys(), ...givenVerdicts().map(([name]) => name)]) keep(name, undefined);
  recall();
  say(counted(0, "answer"));
  draw();
}

const forgetting = () => [
  earlier.size > 0 && note("Earlier answers are those given before this report was written again, to mentions that it does not show. ",
    "They are saved apart, by the ids of their documents."),
  html("div", { class: "buttons" }, html("button", { onclick: forget }, "Forget my answers")),
];

function correctView() {
  if (!uses) return [heading("Correct"), card("", corpusHint("doubtful mentions to correct"), earlier.size > 0 && forgetting())];
  const asked = new Map(uses.to_correct.map(([key, chances]) => [String(key), mapOf(chances)]));
  const elsewhere = [...corrections.keys()].filter((key) => !asked.has(key));
  const tick = html("input", { type: "checkbox", checked: holdsText, onchange: () => keep(TICK, (holdsText = tick.checked)) });
  tick.refresh = () => (tick.checked = holdsText);
  const question = ([key, chances]) => [quotation(sentence(key).quote), answerLine(key), choices(key, chances)];
  return [
    heading("Correct"),
    paragraph("The mentions that the model would learn most from. Choose what each means, even where it was right, and skip any that you cannot tell."),
    html("div", { class: "browser correcting" },
      div(card("", asked.size ? list([...asked], question, 20) : paragraph("No mention is in doubt.")),
        elsewhere.length > 0 && card("Corrected elsewhere in the report", list(elsewhere, mention))),
      div(card("Then build again",
        paragraph("Save the examples, and add this to the command that built the model:"),
        command("--examples examples.csv --overwrite"),
        note("If it has examples already, put both files in one folder and give that."),
        html("label", {}, tick,
          html("span", {}, "Save the sentences, not the ids of their documents",
            quiet("For a build whose corpus lacks these documents. It learns from them, but may still answer otherwise in the documents themselves."))),
        forgetting()))),
  ];
}
