// What graph.html draws. A scene is { boxes, arrows, caption, offered }, and always small enough to read.
//
// A box is { key, title, subtitle, shape, href }, and an arrow { from, to, label, isGuess, width }.
// `offered` counts, for each filter, the values that it could hide here.

const SPLIT_SHARE = 0.2; // an overview opens a folder that holds this much, if there is room
const SPILL = 6; // and for that it gives up drawing this many of the smallest parts
const GROUP_ORDER = { knowledge: 0, system: 1, code: 2, test: 3 };

const offering = () => ({ type: new Map(), rel: new Map(), basis: new Map() });
const offer = (counts, value, count = 1) => counts.set(value, (counts.get(value) ?? 0) + count);

function conceptBox(concept) {
  const file = symbolOf(concept) && pathOf(concept).split("/").pop();
  return {
    key: String(concept),
    title: titleOf(concept),
    subtitle: [typeOf(concept), file, kindOf(concept).stale && "stale"].filter(Boolean).join(" · "),
    shape: shapeOf(concept),
    href: hrefFor({ ref: idOf(concept) }),
  };
}

/** Knowledge before code before tests, and guesses and catalogs last. */
function bestFirst(edges, farEnd) {
  const rank = (edge) =>
    isCatalog(farEnd(edge)) ? 9 : GROUP_ORDER[kindOf(farEnd(edge)).group] + 4 * isGuess(edge);
  return [...edges].sort((one, other) => rank(one) - rank(other));
}

function neighbourhood(root, { hops, most, hidden }) {
  const [offered, walked, seen] = [offering(), new Set(), new Set([root])];
  const shown = new Set([root]);
  function passes(edge, far) {
    const values = Object.entries({ type: typeOf(far), rel: relOf(edge), basis: basisOf(edge) });
    for (const [name, value] of values) offer(offered[name], value);
    return !values.some(([name, value]) => hidden[name].has(value));
  }
  for (let hop = 0, level = [root]; hop < hops; hop++) {
    const [outward, inward] = [
      [edgesFrom, targetOf],
      [edgesTo, sourceOf],
    ].map(([edgesOf, farEnd]) => {
      const edges = edgesOf(level).filter((edge) => !seen.has(farEnd(edge)) && passes(edge, farEnd(edge)));
      return bestFirst(edges, farEnd).map((edge, turn) => ({ edge, turn, concept: farEnd(edge) }));
    });
    level = [];
    // By turns, so that many callers cannot crowd out the callees.
    for (const { edge, concept } of [...outward, ...inward].sort((one, other) => one.turn - other.turn)) {
      if (shown.size < most && shown.has(otherEnd(edge, concept))) shown.add(concept);
      if (!seen.has(concept) && !isCatalog(concept)) level.push(concept);
      seen.add(concept);
      walked.add(edge);
    }
  }
  const between = edgesFrom(shown).filter((edge) => shown.has(targetOf(edge)));
  const drawn = between.filter((edge) => walked.has(edge));
  const arrows = [...groupBy(drawn, (edge) => `${sourceOf(edge)} ${targetOf(edge)}`).values()].map(
    (edges) => ({
      from: String(sourceOf(edges[0])),
      to: String(targetOf(edges[0])),
      label: edges.map((edge) => relOf(edge) + (isGuess(edge) ? "?" : "")).join(", "),
      isGuess: edges.every(isGuess),
      width: 1.2,
    }),
  );
  const caption = [
    `${shown.size < seen.size ? `${shown.size - 1} of ` : ""}${plural(seen.size - 1, "concept")} within ${plural(hops, "hop")}.`,
    between.length > drawn.length &&
      `Not drawn: ${plural(between.length - drawn.length, "more edge")} among these.`,
  ];
  const boxes = [...shown].map((concept) => ({ ...conceptBox(concept), isRoot: concept === root }));
  return { boxes, arrows, caption, offered };
}

/** Where a concept stands in an overview: a symbol stands in its source file. */
const placeOf = (concept) =>
  isCode(concept) ? `${folderOf(concept).split("/")[0]}/${pathOf(concept)}` : idOf(concept);

let leaves = null; // each place with its concepts

/** The folders and concepts directly in `place`, each as { place, leaves, size }. */
function partsOf(place, within) {
  const start = place ? place.length + 1 : 0;
  const partName = ([leaf]) =>
    leaf.includes("/", start) ? leaf.slice(0, leaf.indexOf("/", start) + 1) : leaf;
  const size = (inner) => sum(inner.map(([, concepts]) => concepts.length));
  return [...groupBy(within, partName)].map(([name, inner]) => ({
    place: name,
    leaves: inner,
    size: size(inner),
  }));
}

function overviewParts(place, most) {
  if (!leaves) {
    const listed = allConcepts.filter((concept) => !["Catalog", "Edge"].includes(typeOf(concept)));
    const units = groupBy(listed, (concept) => pathOf(concept) || concept); // a file with its symbols
    leaves = [...units.values()].map((concepts) => [placeOf(concepts[0]), concepts]);
  }
  const todo = partsOf(
    place,
    leaves.filter(([leaf]) => !place || leaf.startsWith(`${place}/`)),
  );
  const [parts, total] = [[], sum(todo.map((part) => part.size))];
  while (todo.length && todo.length <= most + SPILL) {
    const part = todo.sort((one, other) => one.size - other.size).pop();
    const isLarge = part.place.endsWith("/") && part.size > SPLIT_SHARE * total;
    const inner = isLarge ? partsOf(part.place.slice(0, -1), part.leaves) : [];
    if (inner.length && parts.length + todo.length + inner.length <= most + SPILL) todo.push(...inner);
    else parts.push(part);
  }
  return [...parts, ...todo].sort((one, other) => other.size - one.size);
}

function partBox({ place, size }, concepts, within) {
  const inner = place.slice(within ? within.length + 1 : 0);
  const title = !within && isCode(concepts[0]) ? inner.replace(/^[^/]+\/(?=.)/, "") : inner;
  if (!place.endsWith("/")) {
    const concept = concepts.find((each) => !symbolOf(each)) ?? concepts[0];
    const file = isCode(concept) && { title, subtitle: plural(size - 1, "symbol") };
    return { ...conceptBox(concept), ...file };
  }
  const shape = best([...groupBy(concepts, shapeOf)], ([, ofShape]) => ofShape.length)[0];
  return {
    key: place,
    title,
    subtitle: plural(concepts.length, "concept"),
    shape,
    href: hrefFor({ in: place.slice(0, -1) }),
  };
}

function overview(place, { most, hidden }) {
  const [offered, parts] = [offering(), []];
  const partOf = new Int32Array(allConcepts.length).fill(-1);
  for (const part of overviewParts(place, most)) {
    const all = part.leaves.flatMap(([, concepts]) => concepts);
    for (const concept of all) offer(offered.type, typeOf(concept));
    const concepts = all.filter((concept) => !hidden.type.has(typeOf(concept)));
    if (parts.length < most) concepts.forEach((concept) => (partOf[concept] = parts.length));
    if (concepts.length) parts.push(partBox(part, concepts, place));
  }
  const boxes = parts.slice(0, most);
  const ties = tiesBetween(partOf, boxes.length, hidden, offered);
  const strongest = strongestTies(ties, boxes);
  const arrows = strongest.map(({ from, to, count }) => ({
    from: boxes[from].key,
    to: boxes[to].key,
    hint: plural(count, "edge"),
    width: 1 + 2.5 * Math.sqrt((count - 1) / ties[0].count),
  }));
  const caption = [
    boxes.length < parts.length && `The ${boxes.length} largest of ${figure(parts.length)} parts.`,
    strongest.length < ties.length
      ? `${strongest.length} of ${plural(ties.length, "connection")}, with each part’s strongest.`
      : `${plural(ties.length, "connection")}.`,
    ties.length && "A thicker arrow stands for more edges.",
  ];
  return { boxes, arrows, caption, offered, parts };
}

/** How many edges lead from each part to each other, most first. */
function tiesBetween(partOf, size, hidden, offered) {
  const { kinds: edgeKinds } = facts.edges;
  const passes = edgeKinds.map(({ rel, basis }) => !hidden.rel.has(rel) && !hidden.basis.has(basis));
  const [counts, byKind] = [new Int32Array(size * size), new Int32Array(edgeKinds.length)];
  for (let edge = 0; edge < graph.count; edge++) {
    const from = partOf[graph.sources[edge]];
    const to = partOf[graph.targets[edge]];
    if (from < 0 || to < 0 || from === to) continue;
    byKind[graph.edgeKinds[edge]]++;
    if (passes[graph.edgeKinds[edge]]) counts[from * size + to]++;
  }
  for (const [at, { rel, basis }] of edgeKinds.entries()) {
    if (!byKind[at]) continue;
    offer(offered.rel, rel, byKind[at]);
    offer(offered.basis, basis, byKind[at]);
  }
  const ties = Array.from(counts, (count, at) => ({ from: Math.floor(at / size), to: at % size, count }));
  return ties.filter((tie) => tie.count).sort((one, other) => other.count - one.count);
}

/** Each part's strongest tie, then the strongest of the rest. Of two opposed ties, only the stronger. */
function strongestTies(ties, boxes) {
  const size = boxes.length;
  // Tests reach everything, and would hide how the rest hangs together.
  const isOfTests = (tie) => boxes[tie.from].shape === "test";
  const ranked = [...ties].sort((one, other) => isOfTests(one) - isOfTests(other));
  const pairs = groupBy(ranked, ({ from, to }) => Math.min(from, to) * size + Math.max(from, to));
  const oneWay = [...pairs.values()].map(([tie]) => tie);
  const own = Array.from({ length: size }, (_, part) =>
    oneWay.find(({ from, to }) => from === part || to === part),
  );
  return [...new Set([...own.filter(Boolean), ...oneWay])].slice(0, Math.ceil(1.25 * size));
}
