// okf/query/pack.py, and the length of what okf/query/briefing.py writes.

const MAX_DISPUTES = 10;
const MAX_FITTING = 50;

function packingOf(concept) {
  const [rank, asRoot, asCard, asLabel, asQuote = 0] = facts.packing[concept];
  return { rank, asRoot, asCard, asLabel, asQuote };
}

const characters = (text) => [...text].length;
const countTokens = (size) => Math.ceil(size / 4);

/** Everything within `hops`, best first, as steps of `{ concept, hop, via }`. */
function walkOutbound(root, hops) {
  const steps = [{ concept: root, hop: 0, via: null }];
  const order = new Map([[root, 0]]);
  let [level, waiting, hop] = [[root], [], 0];
  while (level.length || (waiting.length && hop < hops)) {
    let followed = [];
    if (level.length) {
      for (const edge of edgesFrom(level.filter((concept) => concept === root || !isCatalog(concept)))) {
        if (relOf(edge) !== "co_changes") (edgeKindOf(edge).is_free ? followed : waiting).push(edge);
      }
    } else {
      [followed, waiting, hop] = [waiting, [], hop + 1];
    }
    followed.sort((a, b) => isGuess(a) - isGuess(b) || order.get(sourceOf(a)) - order.get(sourceOf(b)));
    const ways = groupBy(followed, targetOf);
    level = [...ways.keys()].filter((concept) => !order.has(concept) && !kindOf(concept).is_bystander);
    level.sort((a, b) => packingOf(a).rank - packingOf(b).rank);
    for (const concept of level) {
      order.set(concept, steps.length);
      steps.push({ concept, hop, via: ways.get(concept)[0] });
    }
  }
  return steps;
}

/** The edges from hand-written concepts to the root or to what is around it, one a concept. */
function citationsOf(root) {
  const targets = [root, ...enclosing(root).filter(isCode)];
  const isWritten = (concept) =>
    !isCode(concept) && concept !== root && !isCatalog(concept) && !kindOf(concept).is_bystander;
  const edges = edgesTo(targets).filter((edge) => isWritten(sourceOf(edge)));
  edges.sort(
    (a, b) =>
      (relOf(a) !== "governs") - (relOf(b) !== "governs") ||
      targets.indexOf(targetOf(a)) - targets.indexOf(targetOf(b)) ||
      byCodePoints(titleOf(sourceOf(a)), titleOf(sourceOf(b))),
  );
  return [...groupBy(edges, sourceOf).values()].map(([first]) => first);
}

function byCodePoints(one, other) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  return (one.codePointAt(at) ?? -1) - (other.codePointAt(at) ?? -1);
}

/** The steps after the root, each under the one that led to it, with its `depth` and all the `edges` there. */
function asTree(kept) {
  const below = groupBy(kept.slice(1), (step) => sourceOf(step.via));
  const under = (parent, depth) => {
    const ways = groupBy(
      edgesFrom([parent]).filter((edge) => relOf(edge) !== "co_changes"),
      targetOf,
    );
    return (below.get(parent) ?? [])
      .map((step) => ({ ...step, depth, edges: ways.get(step.concept) }))
      .reverse();
  };
  const [tree, todo] = [[], under(kept[0].concept, 0)];
  while (todo.length) {
    const step = todo.pop();
    tree.push(step);
    if (below.has(step.concept)) for (const inner of under(step.concept, step.depth + 1)) todo.push(inner);
  }
  return tree;
}

/** `fitting` is the most nodes that are within the budget, where the pack itself is not. */
function pack(root, { hops, nodes, budget }) {
  const [steps, citations] = [walkOutbound(root, hops), citationsOf(root)];
  const tokensAt = (size) => countTokens(briefingSize(steps.slice(0, size), steps.slice(size), citations));
  const [kept, tokens] = [steps.slice(0, nodes), tokensAt(nodes)];
  let fitting = tokens > budget ? Math.min(kept.length - 1, MAX_FITTING) : 0;
  while (fitting && tokensAt(fitting) > budget) fitting--;
  return { kept, cut: steps.slice(nodes), citations, tokens, fitting };
}

function briefingSize(kept, cut, citations) {
  const root = kept[0].concept;
  const treeLine = ({ concept, depth, edges }) => {
    const { asCard, asQuote } = packingOf(concept);
    const rels = sum(edges.map((edge) => edgeKindOf(edge).size + ", ".length)) - ", ".length;
    return 2 * depth + "-  ".length + rels + asCard + (asQuote && 2 * depth + "\n  ".length + asQuote);
  };
  const citationLine = (edge) => {
    const where = targetOf(edge) === root ? "this" : `\`${titleOf(targetOf(edge))}\``;
    return characters(`- ${relOf(edge)} ${where}: `) + packingOf(sourceOf(edge)).asCard;
  };
  const excludedLine = ({ concept }) =>
    characters(`- \`${refOf(concept)}\``) + (isCode(concept) ? 0 : packingOf(concept).asLabel + " ()".length);
  const links = `: \`okf links --in ${shellWord(refOf(root))}\``;
  return sum([
    packingOf(root).asRoot - disputesSize([root]),
    listSize("What points here", citations, citationLine, defaults.citations, links),
    listSize("What it points at", asTree(kept), treeLine),
    disputesSize(kept.map((step) => step.concept)),
    listSize("Excluded (available on request)", cut, excludedLine, defaults.excluded),
  ]);
}

function disputesSize(concepts) {
  const claims = concepts.filter((concept) => typeOf(concept) === "Claim");
  const edges = edgesAt(claims).filter((edge) => relOf(edge) === "contradicts");
  const line = (edge) =>
    "- \n  contradicts ".length + packingOf(sourceOf(edge)).asCard + packingOf(targetOf(edge)).asCard;
  return listSize(
    "Disputed",
    edges.sort((one, other) => one - other),
    line,
    MAX_DISPUTES,
  );
}

function listSize(heading, items, lineSize, most = Infinity, afterRest = "") {
  const lines = items.slice(0, most).map(lineSize);
  if (items.length > most) lines.push(characters(`- and ${items.length - most} more${afterRest}`));
  return lines.length && `\n\n## ${heading}\n`.length + sum(lines) + lines.length;
}

/** What lies within `hops` in either direction. As in a pack, only the root catalog is expanded. */
function walkUndirected(root, hops) {
  const seen = new Set([root]);
  for (let hop = 0, level = [root]; hop < hops && level.length; hop++) {
    const edges = edgesAt(level).filter((edge) => relOf(edge) !== "co_changes");
    const ends = new Set(edges.flatMap((edge) => [sourceOf(edge), targetOf(edge)]));
    const reached = [...ends].filter((concept) => !seen.has(concept) && !kindOf(concept).is_bystander);
    reached.forEach((concept) => seen.add(concept));
    level = reached.filter((concept) => !isCatalog(concept));
  }
  return [...seen];
}
