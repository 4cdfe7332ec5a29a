// pack.html

function drawPack(selected) {
  const root = selected ?? example(outDegree);
  const settings = Object.fromEntries(
    ["hops", "nodes", "budget"].map((name) => [name, setting(name, defaults[name])]),
  );
  if (root === null) return fill(byId("preview"), empty("This bundle has no concepts yet."));
  const packed = pack(root, settings);
  fill(
    byId("preview"),
    headline(root),
    budgetBox(root, packed, settings.budget),
    el(
      "div.pair",
      null,
      keptBox(packed),
      el(
        "div.stack",
        null,
        citationsBox(root, packed),
        excludedBox(packed),
        contrastBox(root, packed, settings.hops),
      ),
    ),
  );
  const command = commandFor(["pack", argumentFor(root), packFlags(settings)]);
  fill(
    byId("take"),
    takeAway(command, "Read the pack before you change anything, and keep to the decisions in it."),
  );
}

function packFlags({ hops, nodes, budget }) {
  const flag = (name, value, usual) => (value === usual ? [] : [name, value]);
  const isTiny = hops === defaults.tinyHops && nodes === defaults.tinyNodes;
  const size = isTiny
    ? ["--tiny"]
    : [...flag("--hops", hops, defaults.hops), ...flag("--max-nodes", nodes, defaults.nodes)];
  return [...size, ...flag("--max-tokens", budget, defaults.budget)];
}

function budgetBox(root, { tokens, fitting }, budget) {
  const isOver = tokens > budget;
  const fix = (text, changes) => el("button", { type: "button", click: () => adjust(changes) }, text);
  const estimate = isCode(root)
    ? "Only an estimate: the command counts the root’s source, which is left out here."
    : "An estimate: the command adds line numbers and a commit, which this page lacks.";
  return el(
    "section.box.budget",
    { id: "budget", "data-tokens": tokens, "data-over": isOver, role: "status" },
    el(
      "p.line",
      null,
      el("b", null, (facts.about.live ? "" : "≈ ") + figure(tokens)),
      `of ${plural(budget, "token")}`,
      isOver ? tag("✕ Refused", "bad") : tag("✓ Within budget", "good"),
    ),
    bar(tokens, budget, isOver ? "bad" : ""),
    isOver &&
      el(
        "p.line",
        null,
        "Over budget, okf prints no pack and exits 3. It would fit with",
        fix(`--max-tokens ${tokens}`, { budget: tokens }),
        fitting ? ["or", fix(`--max-nodes ${fitting}`, { nodes: fitting })] : "but not with fewer nodes.",
      ),
    el(
      "p.hint",
      null,
      "Four characters a token. ",
      facts.about.live
        ? "Counted from the sizes of bodies and source as they were when this page was written."
        : estimate,
    ),
  );
}

function keptBox({ kept }) {
  function row({ concept, hop, depth, edges }) {
    const lead = el("span.rel", null, edges.map(describeRel).join(", "));
    const line = card(concept, { lead, extra: `hop ${hop}` });
    line.style.setProperty("--depth", Math.min(depth, 6));
    return line;
  }
  const hint =
    "The root in full, then a card for what it points at: nearest first, then verified, then by tier.";
  const tree = asTree(kept);
  const rest = tree.length ? longList(tree, row, 40) : empty("Only the root is in this pack.");
  return section(
    "Kept",
    kept.length,
    hint,
    el("div", { id: "kept" }, card(kept[0].concept, { extra: "root" }), rest),
  );
}

function citationsBox(root, { citations }) {
  function row(edge) {
    const around = targetOf(edge) === root ? "this" : titleOf(targetOf(edge));
    return card(sourceOf(edge), { extra: `${relOf(edge)} ${around}`, brief: true });
  }
  const hint = `Hand-written concepts that point at the root. A pack has cards for the first ${defaults.citations}.`;
  const list = el("div", { id: "citations" }, longList(citations, row, defaults.citations));
  return citations.length > 0 && section("What points here", citations.length, hint, list);
}

function excludedBox({ cut }) {
  const row = ({ concept, hop }) => card(concept, { extra: `hop ${hop}`, brief: true });
  const hint = `Within reach, but past the number of nodes. A pack names the first ${defaults.excluded}.`;
  const list = el("div", { id: "excluded" }, longList(cut, row, 8));
  return section("Excluded", cut.length, cut.length ? hint : "The number of nodes cuts nothing.", list);
}

function contrastBox(root, { kept, cut, tokens }, hops) {
  const all = walkUndirected(root, hops);
  const outbound = new Set([...kept, ...cut].map((step) => step.concept));
  const extra = all.filter((concept) => !outbound.has(concept));
  const inPack = new Set(kept.map((step) => step.concept));
  const more = all.filter((concept) => !inPack.has(concept));
  const wide = tokens + countTokens(sum(more.map((concept) => packingOf(concept).asCard)));
  const compared = (label, concepts, size, tone) =>
    el(
      "div.compared",
      null,
      el("span", null, label),
      bar(size, wide, tone),
      `${plural(concepts, "concept")}, ${tone && "≈ "}${figure(size)} tokens`,
    );
  return section(
    "An undirected walk would add",
    extra.length,
    "For contrast: the same hops along edges in both directions, with no limit on nodes.",
    compared("This pack", kept.length, tokens, ""),
    compared("Undirected", kept.length + more.length, wide, "plain"),
    el(
      "div",
      { id: "undirected" },
      longList(extra, (concept) => card(concept, { brief: true }), 5),
    ),
  );
}

byId("tiny").addEventListener("click", () => adjust({ hops: defaults.tinyHops, nodes: defaults.tinyNodes }));
byId("usual").addEventListener("click", () => adjust({ hops: null, nodes: null, budget: null }));
start(drawPack);
