// The first view, which says whether the model is fit to use, and the view of its build.
const INPUTS = mapOf({ network: "Taxonomy or network", corpus: "Corpus", vectors: "Word vectors", examples: "Examples", encoder: "Encoder" });
const duration = (seconds) => (seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${number(Math.round(bytes / 1e5) / 10)} MB`);

function verdictCard() {
  const { cautions, warnings, scores } = overview, count = cautions.length;
  const title = count ? `${counted(count, "thing")} ${count > 1 ? "need" : "needs"} attention` : "The checks found nothing wrong";
  return html("section", { class: count ? "card warn" : "card good" }, html("h2", {}, title),
    html("ul", {}, cautions.map(([fault, remedy, view]) =>
      html("li", {}, html("b", {}, fault), " ", remedy, view && [" ", html("a", { href: `#/${view}` }, "Show")]))),
    network && paragraph(!scores || scores.taught ? "How often its links are right has not been measured on new mentions."
      : `It is right on ${scores.labelled_spans[0].score}% of your labelled mentions.`),
    warnings.length > 0 && folded(`The build gave ${counted(warnings.length, "warning")}`, list(warnings, (text) => text)));
}

function scoresCard() {
  const { scores, examples } = overview;
  if (!scores) {
    return card("How often is it right?",
      paragraph(examples > 0 && `The model obeys the ${counted(examples, "example")} that it was built with, so those are no fair test. `,
        "To measure it, give the report labelled mentions that the model has not seen:"),
      command(commands.report, !uses ? "--corpus YOUR_TEXT --data MENTIONS" : "--data MENTIONS"));
  }
  const points = (value) => value.toFixed(1);
  const measures = (rows) => table(["Percent", "Model", "Finder alone", "Gain, 95% interval"], rows.map((row) =>
    [row.measure, html("b", {}, points(row.score)), points(row.baseline), row.interval.map(points).join(" to ")]));
  const named = (id) => (conceptsById.has(id) ? conceptWithId(id) : id);
  const errorRow = ({ error, token, labelled, linked, count }) => row([html("b", {}, token),
    quiet(error, labelled && [": labelled ", named(labelled)], linked && [labelled ? ", linked " : ": linked ", named(linked)])], number(count));
  return card("How often is it right?",
    scores.taught > 0 && html("p", { class: "flag" },
      `No fair test: ${number(scores.taught)} of these mentions are examples that the model was built with, and it obeys those.`),
    note(`On your ${counted(scores.mentions, "labelled mention")}, beside the finder alone, which reads no context and refuses nothing.`),
    measures(scores.labelled_spans),
    html("h3", {}, "If every mention in those documents is labelled"), measures(scores.results),
    scores.commonest_errors.length > 0 && folded("Commonest errors", list(scores.commonest_errors, errorRow, 20)),
    folded("How it is measured", scores.notes.map((text) => note(text))));
}

function inputsCard() {
  const input = ([role, { names, files, bytes }]) => row(
    [INPUTS.get(role) ?? role, quiet(names?.join(", ") ?? "The release that built this model kept no names.")],
    bytes !== undefined && quiet(`${counted(files, "file")}, ${size(bytes)}`));
  return card("Built from", list(Object.entries(overview.inputs), input));
}

function overviewView() {
  const date = overview.built && ` on ${overview.built.slice(0, 10)} at ${overview.built.slice(11, 16)} UTC`;
  const sources = overview.sources.map((source) => (source === "network" ? "a network" : "the corpus's topics"));
  return [
    heading("Overview"),
    note(`Senses from ${sources.join(" and from ")}. Model ${overview.model_id}, built`, date, ` in ${duration(overview.seconds)}.`),
    verdictCard(),
    figures(overview.figures),
    columns(
      div(network && scoresCard(), inputsCard(),
        data.words.length > 0 && card("Words worth a look", list(data.words.slice(0, 24), (page) => wordLink(page.word), 24, "chips"))),
      div(foundFixes.length > 0 && card("Fix first", list(foundFixes, (fix) => row(link(fix.title, "fix", fix.name), sizeOf(fix)))),
        mostUsedCard(8))),
  ];
}

function buildView() {
  const { stages, sweeps, settings, libraries } = overview, longest = Math.max(...stages.map(([, seconds]) => seconds));
  return [
    heading("Build"),
    columns(
      div(card("Seconds for each stage", note("Stages may run side by side, or be reused from an earlier build."),
        list(stages, ([name, seconds]) => [row(name, number(seconds)), bar(seconds / longest)], 40))),
      div(sweeps && card(`The network's senses ${sweeps.converged ? "settled" : "had not settled"} after ${counted(sweeps.sweeps.length, "sweep")}`,
        folded("Each sweep", table(["Sweep", "Objective", "Movement"],
          sweeps.sweeps.map((sweep, at) => [at + 1, number(sweep.objective), sweep.movement.toPrecision(2)])))),
      card("Settings", table(["Setting", "Value"], settings.map(([key, value]) => [key, String(value)]))),
      card("Libraries", quiet(Object.entries(libraries).map((pair) => present(pair).join(" ")).join(", "))))),
  ];
}
