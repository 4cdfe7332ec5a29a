// trace.html

const COLUMNS = { affects: "Expected to change", implements: "Implemented by", verified_by: "Verified by" };
// Worst first: a requirement has the status of its worst link.
const STATUSES = {
  STALE: ["! stale", "bad"],
  PROPOSED: ["○ proposed", "warn"],
  VALIDATED: ["✓ validated", "good"],
};

const features = groupBy(facts.traces, (requirement) => requirement.feature);
const statusOf = ({ links }) =>
  Object.keys(STATUSES).find((status) => links.some((link) => link.status === status));
const statusTag = (status) =>
  Object.hasOwn(STATUSES, status) ? tag(...STATUSES[status]) : tag(status ?? "not linked");
const lacks =
  (rel) =>
  ({ links }) =>
    !links.some((link) => link.rel === rel && link.remark !== "not found");
const FILTERS = {
  all: () => true,
  validated: (requirement) => statusOf(requirement) === "VALIDATED",
  proposed: (requirement) => statusOf(requirement) === "PROPOSED",
  stale: (requirement) => statusOf(requirement) === "STALE",
  unimplemented: lacks("implements"),
  untested: lacks("verified_by"),
};

function drawTrace(selected) {
  if (!features.size)
    return fill(byId("preview"), empty("This bundle has no traces. Start one with okf trace init."));
  const isSelected = ({ concept, links }) =>
    selected !== null && (concept === selected || links.some((link) => link.concept === selected));
  const feature = menu("feature", [...features.keys()], facts.traces.find(isSelected)?.feature);
  const status = menu("status", Object.keys(FILTERS));
  const requirements = features.get(feature);
  const shown = requirements.filter(FILTERS[status]);
  const stats = Object.entries(FILTERS).map(([name, passes]) =>
    stat(requirements.filter(passes).length, name === "all" ? "requirements" : name),
  );
  const rows = shown.map((requirement) => requirementRow(requirement, isSelected(requirement)));
  fill(
    byId("preview"),
    el("div", null, el("p.label", null, "Feature"), el("h1", null, feature)),
    el("div.stats", null, stats),
    el(
      "section.box",
      { id: "requirements" },
      shown.length
        ? table(["Requirement", ...Object.values(COLUMNS)], rows)
        : empty(`No requirement is ${status}.`),
    ),
  );
  const command = commandFor(["trace", "summary", feature], { confined: false });
  const task = "Add what is missing, and link it with okf trace implements and okf trace verified-by.";
  fill(byId("take"), takeAway(command, task));
}

function requirementRow(requirement, isCurrent) {
  const { id, concept, links } = requirement;
  const name = [
    el("div.line", null, el("code", null, id), statusTag(statusOf(requirement))),
    conceptLink(concept, "graph.html"),
  ];
  const column = (rel) => {
    const linked = links.filter((link) => link.rel === rel);
    const none = rel === "affects" ? "–" : tag("✕ none", "bad");
    return el("td", { "data-heading": COLUMNS[rel] }, linked.length ? linked.map(linkLine) : none);
  };
  return el(
    "tr",
    { "aria-current": isCurrent && "true", "data-id": id },
    cells(name),
    Object.keys(COLUMNS).map(column),
  );
}

function linkLine({ code, concept, status, remark }) {
  const [path, symbol] = code.split("::");
  const name =
    concept === null ? el("span.name.mono", null, symbol ?? path) : conceptLink(concept, "graph.html");
  return el(
    "div.link",
    null,
    el("div.line", null, name, statusTag(status), remark && tag(`! ${remark}`, "bad")),
    symbol && el("div.type", null, path),
  );
}

start(drawTrace);
