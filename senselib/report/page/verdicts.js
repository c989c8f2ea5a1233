// Verdicts on whole terms, and the rules file that is saved from them. The browser keeps each as it keeps an answer.
const VERDICT = "senselib verdict ";
const verdictItem = (found) => VERDICT + JSON.stringify([found.term, found.concept]);
const givenVerdicts = () => [...keptItems()].filter(([name, item]) => name.startsWith(VERDICT) && item?.report === location.pathname);

function saveRules() {
  const rules = new Map(givenVerdicts().map(([, item]) => item).sort((a, b) => a.time - b.time).map((item) => [item.row[0], item.row]));
  download("rules.csv", "term,action,concept_id,match", [...rules.values()], "rule");
}

function verdictChoices(found) {
  const name = `choice${choicesDrawn++}`, undo = html("button", { class: "more" }, "Take back");
  const others = sentence(found.sentences[0]).candidates.filter((id) => id !== found.concept);
  const typed = html("input", { type: "text", "aria-label": "Another concept's id or label", placeholder: "Another concept's id or label" });
  function choose(action, concept = "") {
    const row = [guarded(found.term), action, guarded(concept), ""];
    keep(verdictItem(found), action ? { action, concept, row, report: location.pathname, time: Date.now() } : undefined);
    recall();
  }
  const choice = (action, concept, ...meaning) => html("label", {},
    html("input", { type: "radio", name, value: action + concept, onchange: () => choose(action, concept) }), html("span", {}, meaning));
  const group = html("fieldset", {}, html("legend", { class: "unseen" }, `Your verdict on ${found.term}`),
    choice("keep", "", html("b", {}, "Keep"), ": it is meant"), choice("block", "", html("b", {}, "Block"), ": never link it"),
    folded("Another concept", others.map((id) => choice("link", id, conceptWithId(id))), typed), undo);
  typed.onchange = () => choose(typed.value.trim() && "link", typed.value.trim());
  undo.onclick = () => choose("");
  group.refresh = () => {
    const given = keptItems().get(verdictItem(found));
    for (const input of group.querySelectorAll("[type=radio]")) input.checked = input.value === given?.action + given?.concept;
    typed.value = given?.action === "link" && !others.includes(given.concept) ? given.concept : "";
    undo.hidden = !given;
  };
  group.refresh();
  return group;
}
