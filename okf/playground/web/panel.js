// The side panel of graph.html.

const edgeNotes = new Map(facts.edges.notes.map(([edge, concept, text]) => [edge, { concept, text }]));

function conceptPanel(concept) {
  const [tokens, fields, lines = []] = facts.texts.rows[concept];
  const [head, body] = [headline(concept, "h1"), prose(tokens)];
  const squeezed = (text) => text.replace(/[\s`…]+/g, "");
  if (squeezed(body.textContent).includes(squeezed(descriptionOf(concept))))
    head.querySelector(".description")?.remove();
  const [outbound, inbound] = [edgesFrom([concept]), edgesTo([concept])];
  const lists = (isWanted) => [
    edgeLists(outbound.filter(isWanted), targetOf, (rel) => `${rel} →`),
    edgeLists(inbound.filter(isWanted), sourceOf, (rel) => `← ${rel}`),
  ];
  const isWritten = (edge) => basisOf(edge) === "asserted";
  return [
    head,
    tokens.length && body,
    fields && folded("Fields", fields),
    sourceOfCode(concept, lines),
    lists(isWritten),
    lists((edge) => !isWritten(edge)),
  ];
}

const folded = (label, text) =>
  el("details.prose", null, el("summary.label", null, label), el("pre", null, text));

function sourceOfCode(concept, spans) {
  if (!Object.hasOwn(facts.texts.sources, pathOf(concept))) return null;
  const lines = facts.texts.sources[pathOf(concept)].split("\n");
  const wanted = symbolOf(concept) ? spans : [[1, lines.length]];
  return wanted.map(([first, last]) =>
    folded(`Source, lines ${first} to ${last}`, lines.slice(first - 1, last).join("\n")),
  );
}

function edgeLists(edges, farEnd, label) {
  function row(edge) {
    const { concept = null, text } = edgeNotes.get(edge) ?? {};
    const basis = describeRel(edge) !== relOf(edge) && tag(basisOf(edge), "guess");
    const why =
      concept !== null && el("a", { href: hrefFor({ ref: idOf(concept) }), title: titleOf(concept) }, " why");
    return [card(farEnd(edge), { extra: [basis, why] }), text && el("p.note", null, text)];
  }
  return [...groupBy(edges, relOf)].map(([rel, ofRel]) =>
    el(
      "section.edges",
      null,
      el("h2.label", null, `${label(rel)} · ${figure(ofRel.length)}`),
      longList(bestFirst(ofRel, farEnd), row, 6),
    ),
  );
}

function overviewPanel(scene, place) {
  const row = (part) =>
    el(
      "div.card",
      null,
      glyph(part.shape),
      el("div.what", null, el("a.name", { href: part.href }, part.title)),
      el("div.extra", null, part.subtitle),
    );
  return [
    el(
      "div",
      null,
      el("p.label", null, "Overview"),
      el("h1", null, place.split("/").pop() || facts.about.name),
    ),
    el("p.hint", null, "Open a folder to go down a level, or a concept to see its neighbourhood."),
    longList(scene.parts, row, 14),
  ];
}
