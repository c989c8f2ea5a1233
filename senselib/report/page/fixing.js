// What to fix first: doubtful terms, and the lists of `discover`.
const conceptsOf = (found) => joined(found.concepts.map(({ concept_id }) => conceptWithId(concept_id)));
const lead = (title, count, ...body) => html("div", { class: "lead" }, row(html("b", {}, title), count && quiet(count)), body);

function sentencesOf(found) {
  const [first, ...others] = present(quotations(found.examples));
  return [first, others.length > 0 && folded("More sentences", others)];
}

// In the order in which they are worth mending. `rows` is null if this model cannot tell.
const FIXES = [
  {
    name: "doubtful_terms",
    title: "Doubtful terms",
    advice: "These are expected to cause the most errors. One verdict settles all of a term's mentions.",
    rows: uses?.terms,
    draw: (found) => lead(wordLink(found.term), `${counted(found.uses, "mention")}, about ${number(found.errors)} wrong`,
      quiet("Mostly taken for ", conceptWithId(found.concept)), quotation(sentence(found.sentences[0]).quote),
      folded("Its sentences", list(found.sentences, mention)), verdictChoices(found)),
  },
  {
    name: "uncovered_meanings",
    title: "Meanings that no concept covers",
    advice: "These terms are often used for something else. Add a concept for it, or leave those uses to be refused.",
    draw: (found) => lead(wordLink(found.term), `${counted(found.uses, "use")}, ${percent(found.share)} of the term's`,
      quiet("Used with: ", wordLinks(found.neighbours)), quiet("Its concepts: ", conceptsOf(found)), sentencesOf(found)),
  },
  {
    name: "new_terms",
    title: "Terms that the taxonomy lacks",
    advice: "The corpus uses these as it uses your terms, the likeliest first. The build keeps a thousand at most. Add those that belong.",
    draw: (found) => lead(found.term, counted(found.uses, "use"),
      quiet(joined(found.concepts.slice(0, 3).map(({ concept_id, relation }) =>
        html("span", {}, relation === "synonym" ? "Perhaps a synonym of " : "Perhaps below ", conceptWithId(concept_id))), "; ")),
      sentencesOf(found)),
  },
  {
    name: "unused_concepts",
    title: "Concepts never seen",
    advice: "The build found no use of these, which are in the taxonomy's order. Add the words that your text has for them.",
    draw: (found) => lead(conceptWithId(found.concept_id), found.uses_below > 0 && `${counted(found.uses_below, "use")} below it`),
  },
  {
    name: "shifting_words",
    title: "Words that shift most between topics",
    advice: "Each keeps different company in two topics, so it may need more than one concept.",
    draw: (found) => lead(wordLink(found.word), "", found.topics.map((topic, side) =>
      quiet("In ", topicNamed(topic), ` (${counted(found.support[side], "use")}): ${found.neighbours[side].replaceAll(" ", ", ").replaceAll("_", " ")}`))),
  },
].map((fix) => ({ rows: findings[fix.name], ...fix }));

const totalOf = (fix) => (fix.name === "doubtful_terms" ? uses.matched_terms : findings.totals[fix.name]) ?? fix.rows.length;
const sizeOf = (fix) => (totalOf(fix) > fix.rows.length ? `the first ${fix.rows.length} of ` : "") + number(totalOf(fix));
const foundFixes = FIXES.filter((fix) => fix.rows?.length);

function fixView(name) {
  const chosen = foundFixes.find((fix) => fix.name === name);
  const fixCard = (fix) => card(`${fix.title} (${sizeOf(fix)})`, note(fix.advice, " ", findings.notes[fix.name]),
    list(fix.rows, fix.draw, chosen ? 50 : 5),
    totalOf(fix) > fix.rows.length && [note("For more:"), command(fix.name === "doubtful_terms" ? commands.review : commands.discover)]);
  if (chosen) return [quiet(link("Fix first", "fix")), heading(chosen.title), fixCard(chosen)];
  const empty = FIXES.filter((fix) => !fix.rows?.length && (fix.rows || findings.notes[fix.name]));
  return [
    heading("Fix first"), paragraph("Leads to check."),
    columns([0, 1].map((side) => foundFixes.length > side && div(foundFixes.filter((_, at) => at % 2 === side).map(fixCard)))),
    network && !uses && card("", corpusHint("doubtful terms, and for sentences")),
    empty.length > 0 && card("Nothing to list", list(empty, (fix) => [fix.title, quiet(findings.notes[fix.name] ?? "None were found.")])),
  ];
}
