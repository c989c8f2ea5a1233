// The tree of concepts, and the view of one.
const mostUsedFirst = (some) => some.toSorted((a, b) => b.all - a.all || b.children.length - a.children.length);

function countsNote() {
  return {
    counted: () => `Uses are counted in the ${counted(uses.documents, "document")} given to the report.`,
    sampled: () => `Uses are counted in a sample of ${counted(uses.documents, "document")} from the corpus given to the report.`,
    estimated: () => "Uses are estimated, for the corpus that the model was built on.",
  }[network.basis]?.() ?? "This model has no counts of uses.";
}

const heldNote = () => (holdsAllConcepts ? `All ${counted(network.total, "concept")} are here.`
  : `${number(concepts.length)} of the ${number(network.total)} concepts are here: the most used, those above them, and those of the report's words.`);

// `path` is open, from one of these siblings down to the current concept.
function tree(siblings, path = []) {
  const ordered = mostUsedFirst(siblings), first = path.length ? 12 : 30;
  if (ordered.indexOf(path[0]) >= first) ordered.unshift(...ordered.splice(ordered.indexOf(path[0]), 1));
  return list(ordered, (concept) => {
    const isOnPath = concept === path[0], below = div();
    const toggle = html("button", { "aria-label": `Below ${concept.label}` });
    function open(isOpen) {
      toggle.setAttribute("aria-expanded", isOpen);
      below.replaceChildren(...(isOpen ? tree(concept.children, isOnPath ? path.slice(1) : []) : []));
      toggle.onclick = () => open(!isOpen);
    }
    open(isOnPath && concept.children.length > 0);
    const label = fill(bareConceptLink(concept), { "aria-current": isOnPath && path.length === 1 && "page" }, []);
    const count = concept.children.length && concept.own ? `${number(concept.own)} / ${number(concept.all)}` : number(concept.all);
    return [html("div", { class: "node" }, concept.children.length ? toggle : div(), label, network.basis && quiet(count)), below];
  }, first, "nodes");
}

function treeCard(path) {
  const isFlat = roots().length === concepts.length;
  const counts = isFlat ? "Uses of each." : "Uses, with those of the concepts below. Of two figures, the first is the concept's own.";
  return card(isFlat ? "All concepts" : "Hierarchy", note(network.basis && counts, isFlat && " The model has no hierarchy."),
    html("div", { class: "tree" }, tree(roots(), path)));
}

const conceptRow = (concept) =>
  row([concept.gloss ? bareConceptLink(concept) : conceptLink(concept), quiet(concept.gloss)], network.basis && counted(concept.own, "use"));

function mostUsedCard(first) {
  const used = concepts.filter((concept) => concept.own).sort((a, b) => b.own - a.own);
  return used.length > 0 && card("Most used concepts", note(countsNote()),
    list(used, (concept) => [row(conceptLink(concept), number(concept.own)), bar(concept.own / used[0].own)], first));
}

const conceptsView = () => [heading("Concepts"), paragraph(heldNote()), columns(treeCard(), mostUsedCard(15))];

const usesOfKind = new Map(["sure", "doubtful", "refused"].map((kind) => [kind, mapOf(uses?.kinds[kind])]));
const usesOf = (concept, kind) => usesOfKind.get(kind).get(concept.id) ?? [0];

function sentenceCard(concept, kind, title, meaning) {
  const [count, ...keys] = usesOf(concept, kind);
  const shown = keys.length ? list(keys, mention) : paragraph("The page has no room for their sentences.");
  return count > 0 && card(`${title} (${number(count)})`, note(meaning), shown);
}

function topicShares(concept) {
  const shares = pairs(concept.shares).map(([topic, share]) => [topicNamed(network.topics[topic]), share]);
  const rest = 100 - shares.reduce((sum, [, share]) => sum + share, 0);
  return shares.length > 0 && card("Share in each topic",
    note(uses ? "Of its uses, by the topic of their document." : "Of its uses, as estimated from its words' vectors in each topic."),
    list([...shares, ...(rest > 2 ? [["Others", rest]] : [])], ([name, share]) => [row(name, `${share}%`), bar(share / 100)]));
}

function conceptView(id) {
  const concept = conceptsById.get(id);
  if (!concept) return [heading("No such concept"), paragraph(`The report has no concept with the id ${id}. `, network && heldNote())];
  const path = pathTo(concept), otherParents = concept.parents.filter((parent) => parent !== path.at(-2));
  const rivals = new Set(concept.terms.flatMap((term) => conceptsByTerm().get(plain(term))));
  rivals.delete(concept);
  const detail = div(
    quiet(joined([link("Concepts", "concepts"), ...path.slice(0, -1).map(bareConceptLink)], " › ")),
    heading(concept.label),
    paragraph(concept.gloss || html("span", { class: "flag" }, "It has no definition.")),
    quiet("Id: ", code(concept.id)),
    quiet("Terms: ", wordLinks(concept.terms)),
    otherParents.length > 0 && quiet("Also below: ", joined(otherParents.map(conceptLink))),
    network.basis && figures([
      [number(concept.own), "uses of its own"],
      [number(concept.all), "with those below it"],
      ...(uses ? ["doubtful", "refused"].map((kind) => [number(usesOf(concept, kind)[0]), kind]) : []),
    ]),
    note(countsNote()),
    uses ? [
      sentenceCard(concept, "sure", "Sure uses", "Those that the model is surest of. If these are wrong, mend the definition."),
      sentenceCard(concept, "doubtful", "Doubtful uses", `Linked, but less than ${percent(uses.sure)} sure. The least sure come first.`),
      sentenceCard(concept, "refused", "Refused", "One of its terms stands here, but was judged to mean none of the concepts."),
    ] : card("", corpusHint("sentences and exact counts")),
    topicShares(concept),
    rivals.size > 0 && card("Concepts that share a term with it", list([...rivals].sort((a, b) => b.own - a.own), conceptRow, 5)));
  return html("div", { class: "browser" }, detail, html("aside", {}, treeCard(path)));
}
