// impact.html

const MAX_DOTS = 600;
const RADIUS = 150;

function drawImpact(selected) {
  const root = selected ?? example(inDegree);
  const [depth, limit] = ["depth", "limit"].map((name) => setting(name, defaults[name]));
  const guesses = address.basis !== "resolved";
  document.querySelector("[name=basis]").value = guesses ? "all" : "resolved";
  if (root === null) return fill(byId("preview"), empty("This bundle has no concepts yet."));
  const found = impact(root, { depth, limit, guesses });
  const hitOf = byConcept(found.hits);
  const levels = [...groupBy(found.kept, (hit) => hit.depth)];
  fill(
    byId("preview"),
    headline(root),
    el("section.box.radius", null, rings(root, found, hitOf), tally(found, depth, limit)),
    el(
      "div.levels",
      { id: "hits" },
      levels.map(([level, hits]) => levelBox(level, hits, hitOf)),
    ),
  );
  const flags = [
    depth === defaults.depth ? [] : ["--depth", depth],
    limit === defaults.limit ? [] : ["--limit", limit],
    guesses ? [] : ["--basis", "resolved"],
  ];
  const task =
    "Check each affected caller, run the tests that it names, and say which decisions need another look.";
  fill(byId("take"), takeAway(commandFor(["impact", argumentFor(root), ...flags]), task));
}

/** The hits from the root down to this one. */
function wayTo(hit, hitOf) {
  const way = [];
  for (let step = hit; step; step = hitOf.get(step.parent)) way.push(step);
  return way.reverse();
}

function tally({ hits, kept, totals, contained, beyondDepth }, depth, limit) {
  const groups = Object.keys(GROUP_NAMES);
  const row = (label, counts) =>
    el(
      "tr",
      null,
      el("th", { scope: "row" }, label),
      cells(...counts.map((count) => (count ? figure(count) : "–"))),
    );
  const levels = [...groupBy(hits, (hit) => hit.depth)].map(([level, inLevel]) =>
    row(
      `Depth ${level}`,
      groups.map((group) => inLevel.filter((hit) => groupOf(hit.concept) === group).length),
    ),
  );
  const remarks = [
    !hits.length &&
      "No edge in the bundle carries a change from here. That does not prove that nothing depends on it.",
    contained && `The root stands for the ${plural(contained, "concept")} in it.`,
    beyondDepth && `More lies beyond depth ${depth}.`,
    hits.length > kept.length &&
      `The limit of ${figure(limit)} a group leaves ${figure(hits.length - kept.length)} out of the lists.`,
    kept.length > MAX_DOTS && `The rings show the first ${MAX_DOTS}.`,
    "The command also reports blind spots, owners and files that change together.",
  ];
  return el(
    "div",
    { id: "tally", "data-total": hits.length, "data-beyond": beyondDepth, role: "status" },
    stat(hits.length, `affected within depth ${depth}`),
    hits.length > 0 &&
      table(
        ["", ...legend()],
        [
          ...levels,
          row(
            "All",
            groups.map((group) => totals[group]),
          ),
        ],
      ),
    el("p.hint", null, remarks.filter(Boolean).join(" ")),
  );
}

/** A ring for each depth. Each hit stands within the angle of the one that led to it. */
function rings(root, { kept }, hitOf) {
  const drawn = [...new Set(kept.slice(0, MAX_DOTS).flatMap((hit) => wayTo(hit, hitOf)))];
  drawn.sort(
    (one, other) => one.depth - other.depth || groupOf(one.concept).localeCompare(groupOf(other.concept)),
  );
  const widths = new Map();
  for (const { concept, parent } of [...drawn].reverse()) {
    widths.set(concept, widths.get(concept) ?? 1);
    widths.set(parent, (widths.get(parent) ?? 0) + widths.get(concept));
  }
  const deepest = drawn.at(-1)?.depth ?? 1;
  const spots = new Map([[root, { x: 0, y: 0, free: 0 }]]);
  const [lines, marks] = [[], []];
  for (const { concept, parent, depth, inferred } of drawn) {
    const from = spots.get(parent);
    const angle = (2 * Math.PI * (from.free + widths.get(concept) / 2)) / widths.get(root);
    const at = (ring) => [Math.sin(angle), -Math.cos(angle)].map((part) => (part * RADIUS * ring) / deepest);
    const [x, y] = at(depth);
    spots.set(concept, { x, y, free: from.free });
    from.free += widths.get(concept);
    lines.push(
      svg(inferred ? "path.spoke.guess" : "path.spoke", {
        d: `M${from.x} ${from.y}Q${at(depth - 0.6)} ${x} ${y}`,
      }),
    );
    const dot = mark(groupOf(concept), {
      transform: `translate(${x} ${y}) scale(${drawn.length > 120 ? 0.55 : 0.9})`,
    });
    marks.push(fill(dot, svg("title", null, titleOf(concept))));
  }
  return svg(
    "svg.rings",
    {
      viewBox: "-160 -160 320 320",
      role: "img",
      "aria-label": "The hits as rings by depth. The lists below name them.",
    },
    Array.from({ length: deepest }, (_, ring) => svg("circle", { r: (RADIUS * (ring + 1)) / deepest })),
    lines,
    marks,
    mark(shapeOf(root), { transform: "scale(1.7)" }),
  );
}

function levelBox(level, hits, hitOf) {
  const groups = groupBy(hits, (hit) => groupOf(hit.concept));
  const lists = Object.entries(GROUP_NAMES)
    .filter(([group]) => groups.has(group))
    .map(([group, name]) => [
      el("h3.label", null, `${name} · ${figure(groups.get(group).length)}`),
      longList(groups.get(group), (hit) => hitRow(hit, hitOf), 6),
    ]);
  return section(`Depth ${level}`, hits.length, "", lists);
}

function hitRow(hit, hitOf) {
  const { concept, via, inferred } = hit;
  const criticality = CRITICALITIES[kindOf(concept).criticality];
  const tone = { critical: "bad", high: "warn" }[criticality];
  const extra = [criticality !== "low" && tag(criticality, tone), inferred && tag("guess", "guess")];
  const name = nameElement(concept, "span.name");
  const summary = el(
    "summary",
    null,
    card(concept, { name, extra, brief: true }),
    el("div.about", null, edgeInWords(via, concept)),
  );
  const data = {
    "data-depth": hit.depth,
    "data-criticality": criticality,
    "data-parent": idOf(hit.parent),
    "data-via": [idOf(sourceOf(via)), relOf(via), idOf(targetOf(via))].join(" "),
    "data-inferred": inferred,
  };
  const toggle = ({ target }) => target.children.length === 1 && target.append(hitDetails(hit, hitOf));
  return el("details.hit", { ...data, toggle }, summary);
}

function edgeInWords(edge, concept) {
  const other = titleOf(otherEnd(edge, concept));
  return sourceOf(edge) === concept ? `${describeRel(edge)} ${other}` : `${other} ${describeRel(edge)} it`;
}

function hitDetails(hit, hitOf) {
  const way = wayTo(hit, hitOf);
  const step = ({ concept, via, through, parent }) => {
    const where = through ? ` (${through} ${titleOf(parent)})` : "";
    return el("li", null, conceptLink(concept), el("div.about", null, edgeInWords(via, concept) + where));
  };
  const touching = (concepts, isWanted) => {
    const edges = edgesAt(concepts).filter((edge) => edgeKindOf(edge).flow !== "none");
    const ends = new Set(edges.flatMap((edge) => [sourceOf(edge), targetOf(edge)]));
    const found = [...ends].filter(
      (end) => !concepts.includes(end) && isWanted(end) && !kindOf(end).is_bystander,
    );
    return found.length ? longList(found, (concept) => card(concept, { brief: true }), 4) : empty("None.");
  };
  return el(
    "div.why",
    null,
    el("h4.label", null, "Path"),
    el(
      "ol.way",
      null,
      el("li", null, conceptLink(way[0].parent), el("div.about", null, "changes")),
      way.map(step),
    ),
    el("h4.label", null, "Tests that touch it directly"),
    touching([hit.concept], (concept) => groupOf(concept) === "test"),
    el("h4.label", null, "Decisions and other knowledge about it"),
    touching([hit.concept, ...enclosing(hit.concept)], isKnowledge),
  );
}

start(drawImpact);
