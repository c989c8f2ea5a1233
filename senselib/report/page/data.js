// The page's data, and its indexes. Whatever is keyed by users' text is a Map: "constructor" is a word too.
const data = JSON.parse(document.getElementById("data").textContent);
const { overview, findings, uses, commands } = data;
const mapOf = (object) => new Map(Object.entries(object ?? {}));
const plain = (text) => text.normalize("NFC").toLowerCase().replaceAll("’", "'").replace(/[\s_-]+/g, " ").trim();

function once(make) {
  let made;
  return () => (made ??= make());
}

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  if (map.get(key).at(-1) !== value) map.get(key).push(value);
}

// [a, b, c, d] as [[a, b], [c, d]]
const pairs = (list) => Array.from({ length: list.length / 2 }, (_, at) => list.slice(2 * at, 2 * at + 2));

const topics = new Map(data.topics.map((topic) => [topic.topic, topic]));
const wordPages = new Map([
  ...data.words.toReversed().map((page) => [plain(page.word), page]),
  ...data.words.map((page) => [page.word, page]),
]);
const wordPage = (word) => wordPages.get(word) ?? wordPages.get(plain(word));

const network = data.concepts;
const concepts = (network?.id ?? []).map((id, at) => ({
  id,
  label: network.label[at].replaceAll("_", " "),
  gloss: network.gloss[at],
  terms: network.terms[at],
  own: network.own[at],
  all: network.all[at],
  shares: network.shares[at],
  children: [],
}));
concepts.forEach((concept, at) => {
  concept.parents = network.parents[at].map((parent) => concepts[parent]);
  for (const parent of concept.parents) parent.children.push(concept);
});
const conceptsById = new Map(concepts.map((concept) => [concept.id, concept]));
const holdsAllConcepts = concepts.length === network?.total;

const conceptsByTerm = once(() => {
  const index = new Map();
  for (const concept of concepts) {
    for (const term of [concept.label, ...concept.terms]) append(index, plain(term), concept);
  }
  for (const [term, id] of uses?.spellings ?? []) {
    const concept = conceptsById.get(id);
    if (concept && !index.get(plain(term))?.includes(concept)) append(index, plain(term), concept);
  }
  return index;
});
const isOnPage = (word) => Boolean(wordPage(word)) || conceptsByTerm().has(plain(word));

// Those with no parent, and one of each cycle that hangs from none.
const roots = once(() => {
  const found = [], reached = new Set();
  for (const start of [...concepts.filter((concept) => !concept.parents.length), ...concepts]) {
    if (reached.has(start)) continue;
    found.push(start);
    for (const waiting = [start]; waiting.length; ) {
      const concept = waiting.pop();
      if (!reached.has(concept)) for (const child of concept.children) waiting.push(child);
      reached.add(concept);
    }
  }
  return found;
});

// The shortest way down from a root.
function pathTo(concept) {
  const isRoot = new Set(roots()), paths = new Map([[concept, [concept]]]);
  for (const [top, path] of paths) {
    if (isRoot.has(top)) return path;
    for (const parent of top.parents) if (!paths.has(parent)) paths.set(parent, [parent, ...path]);
  }
}
