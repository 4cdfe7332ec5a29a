// The graph. An edge is its number, and edges are numbered as the command line sorts them.

const graph = (() => {
  const { rows } = facts.edges;
  const firstOut = new Int32Array(rows.length + 1);
  rows.forEach((row, concept) => (firstOut[concept + 1] = firstOut[concept] + row.length / 2));
  const count = firstOut[rows.length];
  const [sources, targets, edgeKinds, inbound] = Array.from({ length: 4 }, () => new Int32Array(count));
  const firstIn = new Int32Array(rows.length + 1);
  for (let concept = 0, edge = 0; concept < rows.length; concept++) {
    for (let at = 0, row = rows[concept]; at < row.length; at += 2, edge++) {
      sources[edge] = concept;
      edgeKinds[edge] = row[at];
      targets[edge] = row[at + 1];
      firstIn[row[at + 1] + 1]++;
    }
  }
  for (let concept = 0; concept < rows.length; concept++) firstIn[concept + 1] += firstIn[concept];
  const free = firstIn.slice();
  for (let edge = 0; edge < count; edge++) inbound[free[targets[edge]]++] = edge;
  return { count, sources, targets, edgeKinds, firstOut, firstIn, inbound };
})();

const sourceOf = (edge) => graph.sources[edge];
const targetOf = (edge) => graph.targets[edge];
const otherEnd = (edge, concept) => (sourceOf(edge) === concept ? targetOf(edge) : sourceOf(edge));
const edgeKindOf = (edge) => facts.edges.kinds[graph.edgeKinds[edge]];
const relOf = (edge) => edgeKindOf(edge).rel;
const basisOf = (edge) => edgeKindOf(edge).basis;
const isGuess = (edge) => basisOf(edge) === "inferred";
const outDegree = (concept) => graph.firstOut[concept + 1] - graph.firstOut[concept];
const inDegree = (concept) => graph.firstIn[concept + 1] - graph.firstIn[concept];

/** A guess must never look like a proven edge. */
const describeRel = (edge) =>
  ["resolved", "asserted"].includes(basisOf(edge)) ? relOf(edge) : `${relOf(edge)} (${basisOf(edge)})`;

const edgesFrom = (concepts) => gather(concepts, graph.firstOut, (at) => at);
const edgesTo = (concepts) => gather(concepts, graph.firstIn, (at) => graph.inbound[at]);
const edgesAt = (concepts) => [...new Set([...edgesFrom(concepts), ...edgesTo(concepts)])];

function gather(concepts, first, edgeAt) {
  const edges = [];
  for (const concept of new Set(concepts)) {
    for (let at = first[concept]; at < first[concept + 1]; at++) edges.push(edgeAt(at));
  }
  return edges.sort((one, other) => one - other);
}

/** The class, the file and the folders around a code concept, innermost first. */
const enclosing = (concept) => facts.around.chains[facts.around.rows[concept]];

/** A concept worth opening on, by `degree`: well connected, but no hub. Null in an empty bundle. */
function example(degree) {
  return best(allConcepts, (concept) => {
    const { group, is_bystander, holds_code } = kindOf(concept);
    const edges = degree(concept);
    const isPlain = !is_bystander && !holds_code && group !== "test";
    return (
      (edges > 25 ? 1 : Math.min(edges, 8)) +
      9 * isPlain +
      2 * !isCode(concept) +
      Boolean(descriptionOf(concept))
    );
  });
}
