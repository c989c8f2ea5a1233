// The pieces that views are made of. Text reaches the page only through append(), which never parses it as markup.
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const joined = (items, between = ", ") => present(items).flatMap((item, at) => (at ? [between, item] : [item]));
const say = (text) => (document.getElementById("said").textContent = text);

const div = (...children) => html("div", {}, children);
const paragraph = (...children) => html("p", {}, children);
const quiet = (...children) => html("div", { class: "quiet" }, children);
const note = (...children) => html("p", { class: "quiet" }, children);
const code = (text) => html("code", {}, text);
const heading = (...children) => html("h1", { tabindex: -1 }, children);
const card = (title, ...body) => html("section", { class: "card" }, title && html("h2", {}, title), body);
const columns = (...children) => html("div", { class: "columns" }, children);
const row = (left, right) => html("div", { class: "row" }, div(left), right && div(right));
const bar = (share) => html("span", { class: "bar" }, html("span", { style: `width:${100 * (share || 0)}%` }));
const folded = (summary, ...body) => html("details", {}, html("summary", {}, summary), body);
const figures = (items) =>
  html("ul", { class: "figures" }, items.map(([value, meaning]) => html("li", {}, html("b", {}, value), meaning)));
const table = (header, lines) => html("table", {},
  html("tr", {}, header.map((name) => html("th", { scope: "col" }, name))),
  lines.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)))));

// A list that draws its first items, and more at each press of a button.
function list(items, draw, first = 10, kind = "rows") {
  const shown = html("ul", { class: kind }), button = html("button", { class: "more" });
  function extend(count) {
    const done = shown.children.length;
    shown.append(...items.slice(done, done + count).map((item) => html("li", {}, draw(item))));
    const left = items.length - shown.children.length;
    Object.assign(button, { hidden: !left, textContent: `Show more (${number(left)})` });
    return shown.children[done];
  }
  button.onclick = () => fill(extend(Math.max(3 * first, 30)), { tabindex: -1 }, []).focus();
  extend(first);
  return [shown, button];
}

const address = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
const link = (text, ...parts) => html("a", { href: address(...parts) }, text);
const topicLink = (topic) => link(topics.get(topic).name, "topic", topic);

function topicNamed(name) {
  const topic = data.topics.find((topic) => topic.name === name);
  return topic ? topicLink(topic.topic) : name;
}

function wordLink(word, ...sense) {
  const spelt = word.replaceAll("_", " ");
  return isOnPage(spelt) ? link(spelt, "word", spelt, ...sense) : html("span", { class: "quiet" }, spelt);
}
const wordLinks = (words) => joined(words.map((word) => wordLink(word)));

// What tells a concept from others with its label: its parent, or else the start of its definition, or its id.
function qualifier(concept) {
  const namesakes = conceptsByTerm().get(plain(concept.label)).filter((other) => other !== concept && other.label === concept.label);
  if (!namesakes.length) return "";
  const parent = concept.parents[0]?.label;
  if (parent && namesakes.every((other) => other.parents[0]?.label !== parent)) return parent;
  return concept.gloss.replace(/^((?:\S+\s+){3}\S+)\s.*/s, "$1…") || concept.id;
}

const bareConceptLink = (concept) => link(concept.label, "concept", concept.id);
const conceptLink = (concept) =>
  html("span", {}, bareConceptLink(concept), qualifier(concept) && html("span", { class: "quiet" }, ` (${qualifier(concept)})`));
const conceptWithId = (id) => conceptLink(conceptsById.get(id));

const quotation = ([before, token, after]) => html("blockquote", { dir: "auto" }, before, html("mark", {}, token), after);
const quotations = (examples) => (examples ?? []).map(({ quote }) => quote && quotation(quote));

// As a POSIX shell reads it, so that a pasted word is never run.
const shellWord = (text) => (/^[\w=,.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`);
const command = (...words) => html("pre", {}, code(joined(words.join(" ").split(" ").map((word) => html("span", {}, word)), " ")));
const corpusHint = (what) => [paragraph(`For ${what}, give the report a corpus:`), command(commands.report, "--corpus YOUR_TEXT")];
