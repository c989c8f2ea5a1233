// The two papers' pictures of a word.
const WIDTH = 340, HEIGHT = 240, MARGIN = 28;

// One scale for both axes, so that distances can be compared.
function projection(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const span = (values) => Math.max(...values) - Math.min(...values) || 1;
  const middle = (values) => (Math.max(...values) + Math.min(...values)) / 2;
  const scale = Math.min((WIDTH - 2 * MARGIN) / span(xs), (HEIGHT - 2 * MARGIN) / span(ys));
  return ([x, y]) => [WIDTH / 2 + scale * (x - middle(xs)), HEIGHT / 2 - scale * (y - middle(ys))];
}

const picture = (title, caption, ...marks) => html("figure", {}, html("b", {}, title),
  svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title }, marks),
  html("figcaption", { class: "quiet" }, caption));
const line = ([x1, y1], [x2, y2], style) => svg("line", { x1, y1, x2, y2, ...style });

// Round for a network sense and square for an induced one, as their badges are.
const dot = ([x, y], sense, title, r = 9) => svg("g", {}, svg("title", {}, title),
  svg("rect", { x: x - r, y: y - r, width: 2 * r, height: 2 * r, rx: sense.topics ? 3 : r, fill: sense.colour }),
  r >= 7 && svg("text", { x, y: y + 4, "text-anchor": "middle", fill: "#fff" }, sense.mark));

function derivationPicture({ word, derivation }, senses) {
  const place = projection([derivation.lemma, ...derivation.senses, ...derivation.centroids]);
  const [x, y] = place(derivation.lemma);
  const marks = derivation.of.map((number, at) => {
    const sense = senses[number], point = place(derivation.senses[at]), [cx, cy] = place(derivation.centroids[at]);
    return [
      line([x, y], point, { stroke: "currentColor", "stroke-opacity": 0.25 }),
      line([cx, cy], point, { stroke: sense.colour, "stroke-dasharray": 3 }),
      svg("circle", { cx, cy, r: 5, fill: "none", stroke: sense.colour, "stroke-width": 2 }),
      dot(point, sense, sense.gloss ?? sense.id),
    ];
  });
  return picture("One word, split into its senses",
    "Each sense (dot) stays as near as it can to the average of its related senses (ring), while together they add up to the word's own vector.",
    marks, svg("circle", { cx: x, cy: y, r: 3, fill: "currentColor" }),
    svg("text", { x, y: y - 12, "text-anchor": "middle", "font-weight": 600, fill: "currentColor" }, word));
}

function alignmentPictures({ alignment: { of, before, after } }, senses) {
  const place = projection([...before, ...after]), most = Math.max(...of.map(([, , count]) => count));
  const marks = (points) => of.map(([sense, topic, count], at) =>
    dot(place(points[at]), senses[sense], `${topics.get(topic).name}: ${counted(count, "use")}`, 4 + 8 * Math.sqrt(count / most)));
  return [
    picture("The word in each topic", "One square for each topic, sized by uses and coloured by its commonest induced sense.", marks(after)),
    picture("Before the topics were aligned", "Each topic's vectors are turned to fit the others'. Topics that start from shared vectors need little turning.", marks(before)),
  ];
}
