// Sentences that can be corrected, and the examples file that is saved from them.
const NONE = "";
const sentences = mapOf(uses?.sentences);
const sentence = (key) => sentences.get(String(key));
const placeOf = (key) => JSON.stringify([sentence(key).id, sentence(key).start]);

// Sentence's key to concept id. The browser keeps them, by place and without any text, if it lets a file do so.
const corrections = new Map();
const STORE = `senselib ${overview.model_id} ${overview.corpus?.fingerprint}`;
let holdsText = !overview.corpus?.is_the_builds, isSaved = true;

function recall() {
  try {
    const kept = new Map(JSON.parse(localStorage.getItem(STORE)));
    for (const key of sentences.keys()) if (kept.has(placeOf(key))) corrections.set(key, kept.get(placeOf(key)));
  } catch {
    // Nothing was kept.
  }
}

function remember() {
  try {
    localStorage.setItem(STORE, JSON.stringify([...corrections].map(([key, concept]) => [placeOf(key), concept])));
  } catch {
    isSaved = false;
    onbeforeunload = (event) => { if (!isSaved && corrections.size) event.preventDefault(); };
  }
  showUnsaved();
  say(counted(corrections.size, "answer"));
}

function showUnsaved() {
  const footer = document.getElementById("unsaved");
  footer.hidden = !corrections.size;
  footer.replaceChildren(link(counted(corrections.size, "answer"), "correct"),
    html("button", { class: "main", onclick: saveExamples }, "Save examples"));
}

// An apostrophe keeps a spreadsheet from running or changing a cell, and `build` takes it off.
const FORMULA = /^'*[-=+@\t\r]/, guardedCells = mapOf(uses?.guarded);
const guarded = (text) => (FORMULA.test(text) ? `'${text}` : (guardedCells.get(text) ?? text));
const codePoints = (text) => [...text].length;

function exampleRow(key, concept) {
  const { id, start, end, quote: [before, token, after] } = sentence(key);
  if (!holdsText) return [guarded(id), start, end, guarded(concept), guarded(token), ""];
  // `build` reads a text as it stands, so here the offsets count the apostrophe.
  const opening = FORMULA.test(before + token) ? `'${before}` : before;
  return ["", codePoints(opening), codePoints(opening + token), guarded(concept), guarded(token), opening + token + after];
}

function saveExamples() {
  const cell = (value) => (typeof value === "number" ? value : `"${value.replaceAll('"', '""')}"`);
  // One sentence may stand in several documents, and `build` refuses two answers for it, so the last counts.
  const rows = new Map([...corrections].map(([key, concept]) => exampleRow(key, concept))
    .map((cells) => [JSON.stringify([cells[0], cells[1], cells[5]]), cells.map(cell).join(",")]));
  const text = ["\ufeffid,start,end,concept_id,token,text", ...rows.values(), ""].join("\r\n");
  html("a", { href: URL.createObjectURL(new Blob([text], { type: "text/csv" })), download: "examples.csv" }).click();
  isSaved = true;
  say(`Saved ${counted(rows.size, "example")}`);
}

let choicesDrawn = 0;
function choices(key, chances = new Map()) {
  const { candidates, concept: given, quote } = sentence(key), name = `choice${choicesDrawn++}`;
  const undo = html("button", { class: "more" }, "Take back");
  function choose(concept) {
    corrections.delete(key);
    if (concept !== undefined) corrections.set(key, concept);
    undo.hidden = concept === undefined;
    remember();
  }
  function choice(id) {
    const concept = conceptsById.get(id);
    return html("label", {},
      html("input", { type: "radio", name, value: id, checked: corrections.get(key) === id, onchange: () => choose(id) }),
      html("span", {}, concept ? html("b", {}, concept.label) : "None of these",
        concept && html("span", { class: "quiet" }, ` ${concept.gloss || concept.parents[0]?.label || id}`)),
      chances.has(id) && html("span", { class: "quiet" }, percent(chances.get(id))));
  }
  const rank = (id) => (id === given || id === corrections.get(key) ? 2 : (chances.get(id) ?? 0));
  const ranked = candidates.toSorted((a, b) => rank(b) - rank(a)), others = ranked.slice(4);
  const group = html("fieldset", {}, html("legend", { class: "unseen" }, `What does ${quote[1]} mean here?`),
    ranked.slice(0, 4).map(choice), others.length > 0 && folded(`${others.length} more`, others.map(choice)), choice(NONE), undo);
  undo.hidden = !corrections.has(key);
  undo.onclick = () => {
    for (const input of group.querySelectorAll("input")) input.checked = false;
    group.querySelector("input").focus();
    choose(undefined);
  };
  return group;
}

function answerLine(key) {
  const { id, concept, probability, candidates } = sentence(key);
  const answer = concept === NONE ? "Refused" : ["Linked to ", conceptWithId(concept)];
  return quiet(answer, candidates.length ? `, ${percent(probability)} sure` : ", as your examples say", ` · in ${id}`);
}

function mention(key) {
  const { quote, candidates } = sentence(key);
  const form = candidates.length > 0 && fill(folded("Correct", choices(String(key))), { open: corrections.has(String(key)) }, []);
  return [quotation(quote), answerLine(key), form];
}

function correctView() {
  if (!uses) return [heading("Correct"), card("", corpusHint("doubtful mentions to correct"))];
  const asked = new Map(uses.to_correct.map(([key, chances]) => [String(key), mapOf(chances)]));
  const elsewhere = [...corrections.keys()].filter((key) => !asked.has(key));
  function forget() {
    if (!confirm("Forget all the answers that you gave on this page?")) return;
    corrections.clear();
    remember();
    draw();
  }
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
        html("label", {}, html("input", { type: "checkbox", checked: holdsText, onchange: (event) => (holdsText = event.target.checked) }),
          html("span", {}, "Save the sentences, not the ids of their documents",
            quiet("For a build whose corpus lacks these documents. It learns from them, but may still answer otherwise in the documents themselves."))),
        html("div", { class: "buttons" }, html("button", { onclick: forget }, "Forget my answers"))))),
  ];
}
