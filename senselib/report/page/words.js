// The list of words, and the view of one.
const COLOURS = ["#2563b0", "#b84a14", "#187a57", "#8a4db8", "#b8336a", "#7d6707", "#0d7485", "#8a5a44", "#5a55c9", "#527514"];
const GREY = "#667080";
const PARTS_OF_SPEECH = mapOf({ n: "noun", v: "verb", a: "adjective", s: "adjective", r: "adverb" });

// One colour for one meaning: an induced sense has that of the network sense which it is like.
function marked(page, chosen) {
  const senses = page.senses.map((sense) => ({ ...sense, colour: GREY, isChosen: sense.id === chosen }));
  const listed = senses.filter((sense) => !sense.topics), induced = senses.filter((sense) => sense.topics);
  listed.forEach((sense, at) => (sense.mark = at + 1));
  induced.forEach((sense, at) => {
    sense.mark = String.fromCodePoint(65 + (at % 26));
    sense.like = listed.find(({ concept }) => concept === sense.concept);
  });
  const leading = page.mix.map(([, , sense]) => senses[sense]);
  const meanings = new Set([...listed.slice(0, 3), ...induced.map((sense) => sense.like ?? sense), ...leading, ...listed]);
  [...meanings].slice(0, COLOURS.length).forEach((sense, at) => (sense.colour = COLOURS[at]));
  for (const sense of induced) sense.colour = (sense.like ?? sense).colour;
  return { senses, listed, induced, leading };
}

const tinted = (sense) => `--colour:${sense.colour}`;
const badge = (sense) => html("span", { class: sense.topics ? "badge induced" : "badge", style: tinted(sense) }, sense.mark);

function senseRow(sense, ...body) {
  const near = sense.near.length ? ["Nearest words: ", wordLinks(sense.near)] : "It has no vector.";
  return html("div", { class: sense.isChosen ? "sense marked" : "sense", style: tinted(sense), "aria-current": sense.isChosen },
    badge(sense), div(body[0], quiet(near), body.slice(1)), div(percent(sense.share), bar(sense.share)));
}

function networkSense(sense) {
  const concept = conceptsById.get(sense.concept), [, surest] = usesOf(concept, "sure");
  const facts = [bareConceptLink(concept), concept.parents.length > 0 && html("span", {}, "below ", bareConceptLink(concept.parents[0])),
    PARTS_OF_SPEECH.get(sense.pos) ?? sense.pos, network.basis && counted(concept.own, "use")];
  return senseRow(sense, div(sense.gloss || concept.gloss || concept.label), quiet("Concept: ", joined(facts, " · ")),
    surest !== undefined && quotation(sentence(surest).quote));
}

function inducedSense(sense) {
  const named = sense.topics.map(topicLink), others = named.slice(2);
  return senseRow(sense,
    div(named.length ? ["Used in ", joined(named.slice(0, 2), "; ")] : "Found among the word's uses"),
    others.length > 0 && folded(`and in ${counted(others.length, "more topic")}`, quiet(joined(others, "; "))),
    sense.like ? quiet(`Like sense ${sense.like.mark}: `, sense.like.gloss || conceptWithId(sense.like.concept))
      : network && quiet("Like none of the network's senses."),
    quotations(sense.examples));
}

// The chosen sense is never folded away.
const senseList = (senses, draw) => list(senses, draw, Math.max(6, 1 + senses.findIndex((sense) => sense.isChosen)));

function mixCard(page, senses, leading) {
  function topicMix([topic, count, ...flat]) {
    const shares = pairs(flat), rest = 100 - shares.reduce((sum, [, share]) => sum + share, 0);
    const told = [...shares.map(([at, share]) => `sense ${senses[at].mark}: ${share}%`), rest > 0 && `others: ${rest}%`];
    const segment = ([at, share], place) => html("span",
      { style: `${tinted(senses[at])};flex:${share} ${place ? "" : ";min-width:52px"}`, title: `${share}%: ${senses[at].gloss || senses[at].id}` },
      !place || share >= 20 ? [html("b", {}, senses[at].mark), ` · ${share}%`] : share >= 6 && html("b", {}, senses[at].mark));
    return [
      div(topicLink(topic), html("span", { class: "quiet" }, ` ${number(count)}`)),
      html("div", { class: "stack", role: "img", "aria-label": present(told).join(", ") }, shares.map(segment),
        rest > 0 && html("span", { class: "rest", style: `flex:${rest}`, title: `${rest}%: other senses` }, rest >= 20 && "others")),
    ];
  }
  // A leading sense that the list has folded away is named here.
  const unlisted = [...new Set(leading)].filter((sense) => sense.mark > 6);
  return card("Estimated mix in each topic",
    note("Beside each topic, the word's uses in it. Their split into senses is estimated from vectors, not counted, and is rough where they are few."),
    list(page.mix, topicMix, 8, "mix"), unlisted.map((sense) => note(badge(sense), " ", sense.gloss || sense.id)));
}

const addWordCard = (word, title, why) => card(title, paragraph(why, " To add it, or to print its senses:"),
  command(commands.report, shellWord(`--words=${word}`)), command(commands.show, "--", shellWord(word)));

function bareWordView(word) {
  const meant = conceptsByTerm().get(plain(word)), spelt = word.replaceAll(" ", "_");
  const near = data.words.filter((page) => page.senses.some((sense) => sense.near.includes(spelt)));
  return [
    heading(word),
    meant && card(holdsAllConcepts ? "Concepts with this term" : "Concepts on this page with this term", note(countsNote()), list(meant, conceptRow)),
    meant ? addWordCard(word, "Nearest words and pictures", "This word has no page of its own here.")
      : addWordCard(word, "Not on this page", "The page holds only some of the model's words."),
    near.length > 0 && card("Near a sense of", list(near, (page) => wordLink(page.word), 40, "chips")),
  ];
}

function wordView(word, chosen) {
  const page = wordPage(word);
  if (!page) return bareWordView(word);
  const { senses, listed, induced, leading } = marked(page, chosen);
  const drawn = present([page.derivation && derivationPicture(page, senses), page.alignment && alignmentPictures(page, senses)]);
  const mix = page.mix.length > 0 && mixCard(page, senses, leading);
  const left = listed.length > 0 && card("Senses in the network", note("With each one's share of the word, as the build estimated it. A concept's uses count all its terms, so the two differ."), senseList(listed, networkSense));
  const right = induced.length > 0 && card("Senses induced from the corpus",
    note("Found without the network. With each one's share of the word's uses."), senseList(induced, inducedSense));
  return [
    heading(page.word),
    columns(left && div(left, listed.length < 4 && mix), (right || mix) && div(right, listed.length >= 4 && mix)),
    drawn.length > 0 && card("Where the senses come from", note("Vectors, flattened to a plane: what is close has a like meaning."),
      html("div", { class: "pictures" }, drawn)),
  ];
}

function wordsView() {
  const terms = network && (holdsAllConcepts ? " Search also finds every term of the network." : " Search also finds the terms of the concepts that are here.");
  return [
    heading("Words"),
    paragraph(`${counted(data.words.length, "word")} have a page: those named with --words, then those with several senses, the most `,
      "distinct and common first, then those that other parts of the report mention.", terms),
    card("", list(data.words, (page) => wordLink(page.word), 200, "chips")),
  ];
}
