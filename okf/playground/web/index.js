// index.html

const ANY = "any";
const WAYS = {
  "graph.html": ["Explore the graph", "Start from the catalogs and packages, and walk to any concept."],
  "pack.html": ["Try a pack", "See what an agent would read about a concept, and what it costs."],
  "impact.html": ["Try an impact", "See what may break if a concept changes, and by which path."],
  "ontology.html": ["Read the ontology", "Each family’s types and rels, declared and used."],
  "trace.html": ["Follow the traces", "Requirements against their code and tests."],
};
const TRUSTS = { "human-reviewed": "good", "machine-confirmed": "", unverified: "plain" };
const BASES = {
  resolved: "by scope, import or type",
  inferred: "a guess from names",
  asserted: "written by someone",
  history: "from commits",
  coverage: "from a test run",
};

const isWritten = (concept) => !isCode(concept) && !["Catalog", "Edge"].includes(typeOf(concept));
const written = allConcepts.filter(isWritten);
const staleConcepts = allConcepts.filter((concept) => kindOf(concept).stale);
const largestFirst = (groups) => [...groups].sort(([, one], [, other]) => other.length - one.length);
const plainCard = (concept) => card(concept, { page: "graph.html" });

function drawIndex(selected) {
  byId("selected").hidden = selected === null;
  fill(byId("selected"), selected !== null && headline(selected, "h2"));
  fill(byId("summary"), el("h1", null, facts.about.name), summary());
  fill(byId("ways"), [...byId("pages").children].map(wayTile));
  fill(byId("holdings"), holdings());
  fill(byId("health"), trustBox(), staleBox(), hubsBox(), orphansBox(), basesBox());
  browse();
  const [words, task] =
    selected === null
      ? [["status"], "Say whether the bundle is current, and what to do if it is not."]
      : [["show", argumentFor(selected)], "Say whether this still holds, and why."];
  fill(byId("take"), takeAway(commandFor(words), task));
}

function summary() {
  return el(
    "div.stats",
    null,
    stat(allConcepts.length, "concepts"),
    stat(sum(Object.values(facts.health.bases)), "edges"),
    stat(allConcepts.filter(isCode).length, "files and symbols"),
    stat(written.length, "knowledge and systems"),
    stat(staleConcepts.length, "stale"),
    stat(facts.health.orphans.length, "orphans"),
  );
}

function wayTile(link) {
  const [title, text] = WAYS[link.pathname.split("/").pop()] ?? [];
  return title && el("a.box", { href: link.getAttribute("href") }, el("b", null, `${title} →`), text);
}

const measure = (label, count, whole, tone) =>
  el("div.measure", null, label, bar(count, whole, tone), figure(count));

function holdings() {
  const families = largestFirst(groupBy(allConcepts, (concept) => kindOf(concept).family));
  const blocks = families.map(([family, concepts]) => {
    const types = largestFirst(groupBy(concepts, typeOf));
    const row = ([type, ofType]) => {
      const click = () => byId("browsed").scrollIntoView({ block: "center" });
      const name = el(
        "a.name",
        { href: hrefFor({ type, trust: null }), "data-key": `${family}:${type}`, click },
        type,
      );
      const shape = shapeOf(ofType[0]);
      return measure(el("span.key", null, glyph(shape), name), ofType.length, types[0][1].length, shape);
    };
    return el(
      "div",
      null,
      el("h3.label", null, `${family || "In no family"} · ${figure(concepts.length)}`),
      longList(types, row, 8),
    );
  });
  const hint = "By family and type. Bars compare the types of one family.";
  return section(
    "What it holds",
    null,
    hint,
    blocks.length ? el("div.families", null, blocks) : empty("Nothing yet."),
  );
}

function browse() {
  const type = menu("type", [ANY, ...[...new Set(kinds.map((kind) => kind.type))].sort()]);
  const trust = menu("trust", [ANY, ...Object.keys(TRUSTS)]);
  const writtenFirst = () => written.concat(allConcepts.filter((concept) => !isWritten(concept)));
  const ofType = type === ANY ? writtenFirst() : allConcepts.filter((concept) => typeOf(concept) === type);
  const found = ofType.filter((concept) => trust === ANY || kindOf(concept).trust === trust);
  fill(
    byId("browsed"),
    found.length ? longList(found, plainCard, 8) : empty("No concept is of this type and trust."),
  );
}

function trustBox() {
  const byTrust = groupBy(written, (concept) => kindOf(concept).trust);
  const rows = Object.entries(TRUSTS).map(([trust, tone]) =>
    measure(el("span", null, trust), byTrust.get(trust)?.length ?? 0, written.length, tone),
  );
  const hint = "Who has confirmed the concepts that are not code.";
  return section(
    "Trust",
    null,
    written.length ? hint : "Nothing is written yet. Start with okf new.",
    written.length && rows,
  );
}

function staleBox() {
  const hint = staleConcepts.length
    ? "Its code has changed, or its date has passed."
    : "Nothing is marked stale.";
  return section(
    "Stale knowledge",
    staleConcepts.length,
    hint,
    el("div", { id: "stale" }, longList(staleConcepts, plainCard, 5)),
  );
}

function orphansBox() {
  const { orphans } = facts.health;
  const hint = orphans.length
    ? "Nothing but a catalog links to or from these."
    : "Every written concept is linked.";
  return section(
    "Orphans",
    orphans.length,
    hint,
    el("div", { id: "orphans" }, longList(orphans, plainCard, 5)),
  );
}

function hubsBox() {
  const row = ([concept, count]) => card(concept, { page: "graph.html", extra: figure(count) });
  const hint = "The concepts that most edges lead to, without guesses and containment.";
  return section("Hubs", null, hint, el("div", { id: "hubs" }, longList(facts.health.hubs, row, 6)));
}

function basesBox() {
  const { bases } = facts.health;
  const row = ([basis, count]) => {
    const label = el("span", null, basis, Object.hasOwn(BASES, basis) && el("div.about", null, BASES[basis]));
    return measure(label, count, sum(Object.values(bases)), basis === "inferred" ? "plain" : "");
  };
  return section("What the edges rest on", null, "", Object.entries(bases).map(row));
}

start(drawIndex);
