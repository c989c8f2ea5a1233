// The list of topics, and the view of one.
const faultOf = (topic) => topic.fault && html("p", { class: "flag" }, `This topic ${topic.fault}. Distrust senses that rest on it.`);

function topicsView() {
  const ordered = data.topics.toSorted((a, b) => b.share - a.share);
  const topicRow = (topic) => [
    row([html("b", {}, topicLink(topic.topic)), quiet(wordLinks(topic.top_words.slice(0, 12))), faultOf(topic)], percent(topic.share)),
    bar(topic.share / ordered[0].share),
  ];
  return [heading("Topics"), paragraph("The subjects that the corpus was divided into, each with its typical words and its share of the text."),
    card("", list(ordered, topicRow, 50))];
}

function topicView(name) {
  const topic = topics.get(Number(name));
  if (!topic) return [heading("No such topic"), paragraph(`The model has no topic ${name}.`)];
  const column = network?.topics.indexOf(topic.name);
  const shareOf = (concept) => pairs(concept.shares).find(([at]) => at === column)?.[1] ?? 0;
  const typical = concepts.filter((concept) => shareOf(concept) >= 50).sort((a, b) => b.own * shareOf(b) - a.own * shareOf(a));
  const senses = data.words.flatMap((page) => {
    const induced = page.senses.filter((sense) => sense.topics);
    return induced.slice(1).filter((sense) => sense.topics[0] === topic.topic).map((sense) => [page.word, sense]);
  });
  return [
    quiet(link("Topics", "topics")), heading(topic.name), faultOf(topic),
    figures([
      [percent(topic.share), `of the text, ${counted(topic.tokens, "token")}`],
      [number(topic.anchor_count), "anchors: words that mean the same here as everywhere"],
      [topic.error.toFixed(3), "error of alignment: 0 is perfect, 2 is unrelated"],
    ]),
    card("Typical words", list(topic.top_words, (word) => wordLink(word), 20, "chips"), note("The steadiest anchors: ", wordLinks(topic.anchors))),
    columns(
      typical.length > 0 && card("Concepts used mostly here", note("With the share of their uses that is in this topic."),
        list(typical, (concept) => row(conceptLink(concept), `${shareOf(concept)}%`))),
      senses.length > 0 && card("Words with a sense of their own here", note("With the words nearest to that sense."),
        list(senses, ([word, sense]) => [wordLink(word, sense.id), quiet(sense.near.join(", ").replaceAll("_", " "))]))),
  ];
}
