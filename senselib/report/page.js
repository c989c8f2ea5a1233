"use strict";
// Text from the model reaches the page only through append(), which never parses it as markup.
const { topics, pages } = JSON.parse(document.getElementById("data").textContent);
const topicNames = new Map(topics.map(({ topic, name }) => [topic, name]));
const COLOURS = ["#2563b0", "#c8551b", "#1d8560", "#8a4db8", "#b8336a", "#8a7208", "#0f7f91", "#5f6b7a"];
const SHOWN = 5, MATCHES = 24, WIDTH = 340, HEIGHT = 260, MARGIN = 30;
const search = document.getElementById("search");
let current = pages[0];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const quiet = (text) => html("div", { class: "quiet" }, text);
const panel = (title, note, ...body) => html("div", {}, html("h3", {}, title), ...body, note && quiet(note));
const badge = (sense) => html("div", { class: "badge", style: `background:${sense.colour}`, title: sense.sense_id }, sense.mark);

function senseRow(sense) {
  const named = (sense.topics ?? []).map((topic) => topicNames.get(topic));
  const where = named.slice(0, 3).join("; ") + (named.length > 3 ? ` and ${named.length - 3} more` : "");
  return html("div", { class: "sense" }, badge(sense),
    html("div", {},
      html("div", {}, where || sense.gloss || sense.sense_id),
      where && sense.gloss && quiet(`like: ${sense.gloss}`),
      quiet(`${sense.sense_id} · ${sense.near.join(", ") || "no vector"}`)),
    html("div", {}, sense.weight.toFixed(2),
      html("span", { class: "bar" }, html("span", { style: `width:${100 * sense.weight}%` }))));
}

function senseList(title, senses) {
  const rest = senses.slice(SHOWN);
  return senses.length > 0 && panel(title, "", html("div", { class: "senses" }, senses.slice(0, SHOWN).map(senseRow),
    rest.length > 0 && html("details", {}, html("summary", {}, `${rest.length} more`), rest.map(senseRow))));
}

function heatMap(senses) {
  const peak = (sense) => Math.max(0, ...Object.values(sense.mix));
  const strongest = new Set([...senses].sort((a, b) => peak(b) - peak(a)).slice(0, 6));
  const columns = senses.filter((sense) => strongest.has(sense));
  const rows = topics.filter(({ topic }) => columns.some((sense) => topic in sense.mix));
  const cell = (share = 0) => html("td",
    { style: `background:rgba(37,99,176,${share});color:${share > 0.6 ? "#fff" : "inherit"}` }, Math.round(100 * share));
  return senses.length > 1 && rows.length > 0 && panel("Mix in each topic", "Percent of the word's uses, for the senses that reach most.",
    html("table", { class: "heat" },
      html("tr", {}, html("th", {}), columns.map((sense) => html("th", {}, badge(sense)))),
      rows.map(({ topic, name }) =>
        html("tr", {}, html("th", { title: name }, name), columns.map((sense) => cell(sense.mix[topic]))))));
}

// One scale for both axes, so that distances can be compared.
function projection(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const span = (values) => Math.max(...values) - Math.min(...values) || 1e-9;
  const middle = (values) => (Math.max(...values) + Math.min(...values)) / 2;
  const scale = Math.min((WIDTH - 2 * MARGIN) / span(xs), (HEIGHT - 2 * MARGIN) / span(ys));
  return ([x, y]) => [WIDTH / 2 + scale * (x - middle(xs)), HEIGHT / 2 - scale * (y - middle(ys))];
}
const picture = (label, ...marks) => svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label }, ...marks);
const dot = ([x, y], sense, title, r = 9) => svg("g", {}, svg("title", {}, title),
  svg("circle", { cx: x, cy: y, r, fill: sense.colour, "fill-opacity": 0.85 }),
  r >= 9 && svg("text", { x, y: y + 4, "text-anchor": "middle", fill: "#fff" }, sense.mark));
const line = ([x1, y1], [x2, y2], style) => svg("line", { x1, y1, x2, y2, ...style });

function derivation({ word, senses, derivation: shown }) {
  if (!shown) return null;
  const place = projection([shown.lemma, ...shown.senses, ...shown.centroids]);
  const [x, y] = place(shown.lemma);
  const marks = shown.of.flatMap((number, at) => {
    const sense = senses[number], point = place(shown.senses[at]), [cx, cy] = place(shown.centroids[at]);
    return [line([x, y], point, { stroke: "#c3cad4" }), line([cx, cy], point, { stroke: sense.colour, "stroke-dasharray": 3 }),
      svg("circle", { cx, cy, r: 5, fill: "#fff", stroke: sense.colour, "stroke-width": 2 }), dot(point, sense, sense.sense_id)];
  });
  return panel("Lemma, centroids and senses", "Each sense (dot) is pulled from its neighbours' centroid (ring) until the senses mix to the lemma (square).",
    picture("Lemma, centroids and senses", marks, svg("rect", { x: x - 4, y: y - 4, width: 8, height: 8 }),
      svg("text", { x, y: y - 12, "text-anchor": "middle", "font-weight": 600 }, word)));
}

function alignment({ senses, alignment: shown }) {
  if (!shown) return [];
  const place = projection([...shown.before, ...shown.after]), most = Math.max(...shown.counts);
  const marks = (points) => points.map((point, at) => dot(place(point), senses[shown.of[at]],
    `${topicNames.get(shown.topics[at])}: ${shown.counts[at]} uses`, 4 + 9 * Math.sqrt(shown.counts[at] / most)));
  return [
    panel("Topic vectors before alignment", "With each topic's rotation undone. Warm-started topics hardly need one.",
      picture("Topic vectors before alignment", marks(shown.before))),
    panel("After alignment", "One dot for each topic, sized by uses and coloured by induced sense. Same scale.",
      picture("Topic vectors after alignment", marks(shown.after))),
  ];
}

function showWord(page) {
  current = page;
  const [network, induced] = ["network", "topics"].map((source) => page.senses.filter((sense) => sense.source === source));
  network.forEach((sense, at) => Object.assign(sense, { mark: at + 1, colour: COLOURS[at % COLOURS.length] }));
  induced.forEach((sense, at) => Object.assign(sense, { mark: String.fromCharCode(65 + at), colour: COLOURS[at % COLOURS.length] }));
  document.getElementById("word").replaceChildren(html("h3", {}, page.word),
    html("div", { class: "columns" }, senseList("Network senses", network), heatMap(network), senseList("Induced senses", induced)),
    html("div", { class: "columns" }, derivation(page), alignment(page)));
  showMatches();
}

function matches() {
  const plain = (text) => text.normalize("NFC").toLowerCase().replaceAll("_", " ").trim();
  const query = plain(search.value);
  const rank = ({ word }) => (plain(word) === query ? -1 : plain(word).indexOf(query));
  return pages.filter(({ word }) => plain(word).includes(query)).sort((a, b) => rank(a) - rank(b)).slice(0, MATCHES);
}

function showMatches() {
  const buttons = matches().map((page) =>
    Object.assign(html("button", { "aria-pressed": page === current }, page.word), { onclick: () => showWord(page) }));
  document.getElementById("matches").replaceChildren(
    ...(buttons.length ? buttons : [quiet("No such word on this page. Add it with senselib report --words.")]));
}

search.oninput = showMatches;
search.onkeydown = (event) => { if (event.key === "Enter" && matches().length) showWord(matches()[0]); };
for (const link of document.querySelectorAll("[data-word]")) {
  link.onclick = () => showWord(pages.find(({ word }) => word === link.dataset.word));
}
if (current) showWord(current); else showMatches();
