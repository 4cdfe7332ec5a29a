// okf/query/reach.py and the ranking of okf/query/impact.py, under the same names.
//
// A `reached` is { concept, depth, via, parent, inferred, byKnowledge, whole, through }.
// An `outlet` is { concept, reached, kind, inferred }: a concept through whose edges a change spreads.

const CRITICALITIES = ["low", "medium", "high", "critical"];
const THROUGH = { itself: "inside", around: "around", base: "overridden by" };
const PEEK = 200;

const groupOf = (concept) => kindOf(concept).group;
const isKnowledge = (concept) => !isCatalog(concept) && groupOf(concept) === "knowledge";
const conceptsOf = (items) => items.map((item) => item.concept);
const byConcept = (items) => new Map(items.map((item) => [item.concept, item]));

class Reach {
  constructor(root, guesses) {
    this.guesses = guesses;
    this.depth = 0;
    this.spread = new Set();
    this.hits = [];
    const byKnowledge = groupOf(root) === "knowledge";
    this.frontier = [
      { concept: root, depth: 0, via: null, parent: null, inferred: false, byKnowledge, whole: true },
    ];
    this.inner = contentsOf(this.frontier);
    this.seen = new Set([root, ...conceptsOf(this.inner)]);
    this.contained = this.inner.length;
  }

  advance() {
    this.frontier = this.nextLevel(this.ownOutlets(), this.spread);
    this.depth++;
    this.inner = contentsOf(this.frontier);
    for (const reached of this.frontier) {
      this.seen.add(reached.concept);
      this.hits.push(reached);
    }
    return this.frontier.length > 0;
  }

  goesFurther() {
    const [outlets, spread] = [this.ownOutlets(), new Set(this.spread)];
    for (let at = 0; at < outlets.length; at += PEEK) {
      if (this.nextLevel(outlets.slice(at, at + PEEK), spread).length) return true;
    }
    return false;
  }

  ownOutlets() {
    const outlet = (reached) => ({
      concept: reached.concept,
      reached,
      kind: "itself",
      inferred: reached.inferred,
    });
    return this.frontier.map(outlet).concat(this.inner);
  }

  nextLevel(outlets, spread) {
    const own = firstVisits(outlets, spread);
    const outbound = edgesFrom(conceptsOf(own));
    const bases = firstVisits(this.bases(own, outbound), spread);
    const around = firstVisits(own.flatMap(outletsAround), spread);
    const asserted = edgesFrom(conceptsOf(around)).filter((edge) => basisOf(edge) === "asserted");
    const steps = [
      ...this.steps(own, outbound, edgesTo(conceptsOf(own))),
      ...this.steps(bases, [], callsThrough(bases)),
      ...this.steps(around, asserted, edgesTo(conceptsOf(around))),
    ];
    steps.sort((one, other) => one.inferred - other.inferred || other.whole - one.whole);
    return [...groupBy(steps, (step) => step.concept).values()].map(([first]) => first);
  }

  *bases(own, outbound) {
    let level = byConcept(own.filter((outlet) => !kindOf(outlet.concept).is_constructor));
    const seen = new Set(level.keys());
    while (level.size) {
      const above = new Map();
      for (const edge of outbound) {
        const [below, concept] = [level.get(sourceOf(edge)), targetOf(edge)];
        if (below && relOf(edge) === "overrides" && this.counts(edge) && !seen.has(concept)) {
          seen.add(concept);
          above.set(concept, {
            concept,
            reached: below.reached,
            kind: "base",
            inferred: below.inferred || isGuess(edge),
          });
        }
      }
      yield* above.values();
      [level, outbound] = [above, edgesFrom(above.keys())];
    }
  }

  counts(edge) {
    return this.guesses || !isGuess(edge);
  }

  *steps(outlets, outbound, inbound) {
    const outletOf = byConcept(outlets);
    for (const [edges, near, far] of [
      [outbound, sourceOf, targetOf],
      [inbound, targetOf, sourceOf],
    ]) {
      for (const edge of edges) {
        const [outlet, concept] = [outletOf.get(near(edge)), far(edge)];
        if (this.seen.has(concept) || !this.counts(edge) || !affects(outlet, edge, concept)) continue;
        const came = outlet.reached;
        yield {
          concept,
          depth: this.depth + 1,
          via: edge,
          parent: came.concept,
          inferred: outlet.inferred || isGuess(edge),
          byKnowledge: came.byKnowledge && groupOf(concept) === "knowledge",
          whole: relOf(edge) === "imports" || (targetOf(edge) === concept && !isCode(outlet.concept)),
          through: outlet.concept === came.concept ? null : THROUGH[outlet.kind],
        };
      }
    }
  }
}

function contentsOf(frontier) {
  const isHolder = (one) => one.whole && !(one.via !== null && relOf(one.via) === "imports");
  const holders = byConcept(frontier.filter((one) => isHolder(one) && kindOf(one.concept).holds_code));
  const inner = [];
  for (let level = [...holders.keys()]; level.length;) {
    const edges = edgesFrom(level).filter((edge) => ["contains", "lists"].includes(relOf(edge)));
    level = [];
    for (const edge of edges) {
      const [concept, reached] = [targetOf(edge), holders.get(sourceOf(edge))];
      if (holders.has(concept) || !(isCode(concept) || isCatalog(concept))) continue;
      holders.set(concept, reached);
      if (kindOf(concept).holds_code) level.push(concept);
      if (isCode(concept)) inner.push({ concept, reached, kind: "itself", inferred: reached.inferred });
    }
  }
  return inner;
}

const outletsAround = (outlet) =>
  enclosing(outlet.concept).map((concept) => ({ ...outlet, concept, kind: "around" }));

function callsThrough(bases) {
  const edges = edgesTo(conceptsOf(bases));
  const ends = (edge) => `${sourceOf(edge)} ${targetOf(edge)}`;
  const overriding = new Set(edges.filter((edge) => relOf(edge) === "overrides").map(ends));
  return edges.filter((edge) => ["calls", "references"].includes(relOf(edge)) && !overriding.has(ends(edge)));
}

function affects(outlet, edge, other) {
  const { rel, flow } = edgeKindOf(edge);
  const forward = targetOf(edge) === other;
  if (kindOf(other).is_bystander || (isCatalog(other) && !(forward && rel === "governs"))) return false;
  if (isCode(other) && (outlet.kind === "around" || (rel === "imports" && !outlet.reached.whole)))
    return false;
  if (flow !== "both" && flow !== (forward ? "forward" : "backward")) return false;
  return outlet.reached.byKnowledge || !isKnowledge(outlet.concept) || isKnowledge(other);
}

function firstVisits(outlets, spread) {
  const isFirst = ({ concept, kind }) => !spread.has(kind + concept) && spread.add(kind + concept);
  return [...outlets].sort((one, other) => one.inferred - other.inferred).filter(isFirst);
}

/** `hits` are all of them, in order, and `kept` those within the limit of their group. */
function impact(root, { depth, limit, guesses }) {
  const reach = new Reach(root, guesses);
  let isOpen = true;
  while (isOpen && reach.depth < depth) isOpen = reach.advance();
  const level = (hit) => kindOf(hit.concept).criticality;
  const hits = [...reach.hits].sort(
    (a, b) => a.depth - b.depth || level(b) - level(a) || a.inferred - b.inferred || a.concept - b.concept,
  );
  const totals = Object.fromEntries(Object.keys(GROUP_NAMES).map((group) => [group, 0]));
  const kept = hits.filter((hit) => ++totals[groupOf(hit.concept)] <= limit);
  return { hits, kept, totals, contained: reach.contained, beyondDepth: isOpen && reach.goesFurther() };
}
