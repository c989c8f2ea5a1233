// Search. Enter opens only what was asked for, in any inflection; whatever merely contains it is listed.
const basesOf = once(() => {
  const bases = new Map();
  for (const line of data.forms) {
    const [base, ...forms] = line.split(" ");
    for (const form of forms) append(bases, form, base);
  }
  return bases;
});

// The query as it is, then with each of its words in turn as a base form.
function spellings(query) {
  const words = plain(query).split(" ");
  const changed = words.flatMap((word, at) =>
    [...(basesOf().get(word) ?? []), word.replace(/'?s$/, "")].map((base) => words.with(at, base).join(" ")));
  return [...new Set([query.trim(), words.join(" "), ...changed])];
}

function exactAddress(query) {
  for (const word of spellings(query)) {
    const meant = conceptsByTerm().get(plain(word));
    if (wordPage(word)) return address("word", wordPage(word).word);
    if (meant) return meant.length === 1 && holdsAllConcepts ? address("concept", meant[0].id) : address("word", word);
  }
  const named = conceptsWithId(query);
  return named.length === 1 && address("concept", named[0].id);
}

// By the whole id, or by its last part, as 0002113 is of UBERON:0002113.
function conceptsWithId(query) {
  const wanted = query.trim();
  return conceptsById.has(wanted) ? [conceptsById.get(wanted)] : concepts.filter(({ id }) => id.split(/[:/#_]/).at(-1) === wanted);
}

function searchView(query = "") {
  const wanted = spellings(query).map(plain), exact = exactAddress(query);
  const rank = (text) => (wanted.includes(text) ? -1 : 1000 * text.indexOf(wanted[0]) + text.length);
  const best = (entries) => entries.filter(([text]) => wanted.includes(text) || text.includes(wanted[0]))
    .sort(([a], [b]) => rank(a) - rank(b)).map(([, found]) => found);
  const words = best(data.words.map((page) => [plain(page.word), page.word]));
  const meant = [...new Set(present([conceptsWithId(query), best([...conceptsByTerm()])]))];
  const named = best(data.topics.map((topic) => [plain(topic.name), topic.topic]));
  say(`${exact ? "" : "Not on this page. "}${counted(words.length, "word")} and ${counted(meant.length, "concept")} match.`);
  return [
    heading(`Search: ${query}`),
    !exact && query.trim() && addWordCard(query.trim(), "Not on this page", `The page has no word or term “${query.trim()}”, though the model may.`),
    words.length > 0 && card("Words", list(words, (word) => wordLink(word), 30, "chips")),
    meant.length > 0 && card("Concepts", list(meant, conceptRow)),
    named.length > 0 && card("Topics", list(named, topicLink)),
  ];
}
