// Addresses: #/VIEW/ARGUMENT/..., so that Back, reload and a copied address all work.
const VIEWS = [
  { name: "", view: overviewView, tab: "Overview", isOffered: true },
  { name: "concepts", view: conceptsView, tab: "Concepts", isOffered: network },
  { name: "concept", view: conceptView, tab: "Concepts" },
  { name: "fix", view: fixView, tab: "Fix first", isOffered: true },
  { name: "correct", view: correctView, tab: "Correct", isOffered: network },
  { name: "words", view: wordsView, tab: "Words", isOffered: true },
  { name: "word", view: wordView, tab: "Words" },
  { name: "topics", view: topicsView, tab: "Topics", isOffered: topics.size },
  { name: "topic", view: topicView, tab: "Topics" },
  { name: "build", view: buildView, tab: "Build", isOffered: true },
  { name: "search", view: searchView },
];
const TITLE = document.title, main = document.querySelector("main"), search = document.getElementById("search");

function route() {
  try {
    const [name = "", first = "", ...others] = location.hash.split("/").slice(1).map(decodeURIComponent);
    return [VIEWS.find((view) => view.name === name && (view.isOffered || !("isOffered" in view))) ?? VIEWS[0], [first, ...others]];
  } catch {
    return [VIEWS[0], []]; // an address that was cut short
  }
}

// The last views, by their entry in the history, so that Back finds lists and branches as they were left.
const visits = new Map(), KEPT_VISITS = 30;
let shown;

function draw(kept) {
  const [current, parameters] = route(), visit = history.state ?? Math.random();
  shown = kept ?? { nodes: present([current.view(...parameters)]) };
  history.replaceState(visit, "");
  visits.set(visit, shown);
  if (visits.size > KEPT_VISITS) visits.delete(visits.keys().next().value);
  main.replaceChildren(...shown.nodes);
  document.querySelector("nav").replaceChildren(...VIEWS.filter((view) => view.isOffered).map((view) =>
    fill(link(view.tab, view.name), { "aria-current": view.tab === current.tab && "page" }, [])));
  document.title = current.name ? `${main.querySelector("h1").textContent} · ${TITLE}` : TITLE;
  const query = current.name === "search" ? parameters[0] : "";
  if (search.value !== query) search.value = query;
}

function arrive() {
  const kept = visits.get(history.state);
  draw(kept);
  main.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, kept?.top ?? 0);
  if (kept) return recall();
  main.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  const node = main.querySelector(".tree [aria-current]"), box = node?.closest(".tree");
  box?.scrollTo(node.offsetLeft - box.clientWidth / 2, node.offsetTop - box.clientHeight / 2);
}

// One step of history for a whole query, and the focus stays in the field.
search.oninput = () => {
  history[route()[0].name === "search" ? "replaceState" : "pushState"](null, "", address("search", search.value.toWellFormed()));
  draw();
};
search.form.onsubmit = (event) => {
  event.preventDefault();
  const exact = exactAddress(search.value);
  if (exact) location.replace(exact);
};
onhashchange = arrive;
main.addEventListener("click", () => (shown.top = scrollY));
takeOverAnswers();
recall();
arrive();
