// ontology.html

const { families, uses } = facts.vocabulary;
const FLOWS = { backward: "← backward", forward: "→ forward", both: "↔ both", none: "· none" };
const TIERS = { low: "●○○ low", medium: "●●○ medium", high: "●●● high" };
const MAX_PAIRS = 3;

const members = groupBy(allConcepts, (concept) => kindOf(concept).family);
const membersOf = (family) => members.get(family.name) ?? [];
const declares = (name, rel) =>
  families.some((family) => family.name === name && Object.hasOwn(family.rels, rel));
const undeclared = {
  name: "",
  description: "Types that no family declares. They read as low-tier knowledge.",
  types: [...groupBy(members.get("") ?? [], typeOf).keys()].map((type) => [type, "low", "", "knowledge"]),
  rels: {},
  owners: [],
  captures: [],
};
const listed = undeclared.types.length ? [...families, undeclared] : families;
const familyName = (family) => family.name || "in no family";

function drawOntology(selected) {
  const wanted = selected === null ? address.family : kindOf(selected).family;
  const family =
    listed.find((each) => each.name === wanted) ?? best(listed, (each) => membersOf(each).length);
  const onlyUsed = address.show === "used";
  document.querySelector("[name=show]").value = onlyUsed ? "used" : "all";
  const byType = groupBy(membersOf(family), typeOf);
  const type = selected === null ? address.type : typeOf(selected);
  fill(
    byId("families"),
    listed.map((each) => familyLink(each, each === family)),
  );
  fill(
    byId("preview"),
    el(
      "div",
      null,
      el("p.label", null, "Family"),
      el("h1", null, familyName(family)),
      el("p", null, family.description),
    ),
    selected !== null && el("div.box", null, headline(selected, "h2")),
    charter(family),
    typesBox(family, byType, type, onlyUsed),
    relsBox(family, onlyUsed),
  );
  fill(byId("take"), commandBox(family, type));
}

function familyLink(family, isCurrent) {
  const href = hrefFor({ family: family.name, type: null, ref: null });
  const attributes = { href, "aria-current": isCurrent && "true", "data-key": `family ${family.name}` };
  return el("a", attributes, familyName(family), el("span.count", null, figure(membersOf(family).length)));
}

function charter({ name, owners, captures, skill, skill_description }) {
  const fact = (label, ...content) => el("div", null, el("dt.label", null, label), el("dd", null, content));
  const code = (text) => el("div", null, el("code", null, text));
  const commands = name === "code" ? ["okf sync"] : captures;
  return el(
    "dl.box.charter",
    null,
    fact("Owner", owners.length ? owners.map(code) : "No actor is named for it under [actors] in okf.toml."),
    fact(
      "Captured by",
      commands.length ? commands.map(code) : "No capture of its own. Write it with okf new.",
    ),
    fact("Skill", skill ? [code(skill), el("p.hint", null, skill_description)] : "None of its own."),
  );
}

function typesBox(family, byType, chosen, onlyUsed) {
  const count = ([name]) => byType.get(name)?.length ?? 0;
  const types = family.types
    .filter((type) => count(type) || !onlyUsed)
    .sort((one, other) => count(other) - count(one));
  const tile = (type) => {
    const [name, tier, catalog, group] = type;
    const href = hrefFor({ family: family.name, type: name, ref: null });
    const browse = hrefFor({ type: name, ref: null }, "index.html");
    return el(
      count(type) ? "li" : "li.unused",
      { "aria-current": name === chosen && "true" },
      el(
        "span.key",
        { title: group },
        glyph(group),
        el("a.name", { href, "data-key": `type ${name}` }, name),
      ),
      count(type)
        ? el("a", { href: browse, title: "List them" }, figure(count(type)))
        : el("span", null, "–"),
      el("code.type", null, catalog && `${catalog}/`),
      el("span.type", null, TIERS[tier]),
    );
  };
  const hint = `${byType.size} of ${family.types.length} in use, each with its catalog and tier. The tier sets a concept’s rank in a pack, and its criticality.`;
  return section("Types", null, hint, el("ul", { id: "types" }, types.map(tile)));
}

/** The uses that start at the family's concepts, and those to which it gives their meaning. */
function usesOf(family) {
  return uses.filter(([rel, [source], [target]]) => {
    const isNearest = !declares(source, rel) && (target === family.name || !declares(target, rel));
    return source === family.name || (declares(family.name, rel) && isNearest);
  });
}

function relsBox(family, onlyUsed) {
  const used = groupBy(usesOf(family), ([rel]) => rel);
  const count = (rel) => sum((used.get(rel) ?? []).map((use) => use[3]));
  const rels = [...new Set([...(onlyUsed ? [] : Object.keys(family.rels)), ...used.keys()])];
  rels.sort((one, other) => count(other) - count(one));
  const row = (rel) => {
    const parts = cells(
      el("code", null, rel),
      declaration(family, rel),
      pairs(used.get(rel) ?? []),
      count(rel) ? figure(count(rel)) : "–",
    );
    return el(count(rel) ? "tr" : "tr.unused", null, parts);
  };
  const hint = "For an edge from A to B, a backward flow means that A is affected when B changes.";
  return section(
    "Rels",
    null,
    hint,
    el("div", { id: "rels" }, table(["Rel", "As declared", "As used here", "Edges"], rels.map(row))),
  );
}

function declaration(family, rel) {
  if (!Object.hasOwn(family.rels, rel)) {
    const others = families.filter((each) => Object.hasOwn(each.rels, rel)).map(familyName);
    return others.length ? el("span.type", null, `by ${others.join(", ")}`) : tag("! undeclared", "warn");
  }
  const { flow, flow_when, ends, requires } = family.rels[rel];
  const inWords = (pattern) =>
    pattern
      .split(" -> ")
      .map((side) => (side === "*" ? "anything" : side.replace("!", "anything but ").replaceAll("|", " or ")))
      .join(" → ");
  const details = [
    ...ends.map(inWords),
    ...Object.entries(flow_when).map(([pattern, special]) => `flow is ${special} for ${inWords(pattern)}`),
    ...Object.entries(requires).map(
      ([pattern, needed]) => `needs ${needed.join(", ")} for ${inWords(pattern)}`,
    ),
  ];
  return [FLOWS[flow], details.map((detail) => el("div.type", null, detail))];
}

function pairs(relUses) {
  const faultsFirst = [...relUses].sort((one, other) => Boolean(other[4]) - Boolean(one[4]));
  const pair = ([, [, source], [, target], count, fault]) =>
    el(
      "div",
      { title: fault || null },
      `${source} → ${target}`,
      el("span.count", null, `${figure(count)} `),
      fault && tag("! illegal ends", "bad"),
    );
  return longList(faultsFirst, pair, MAX_PAIRS);
}

function commandBox(family, type) {
  if (family.name && family.name !== "code" && family.types.some(([name]) => name === type)) {
    const command = commandFor(["new", `${family.name}:${type}`, "TITLE"], { confined: false });
    return takeAway(
      command,
      "Put a real title for TITLE, fill in the outline, and link it to what it concerns.",
    );
  }
  return takeAway(
    commandFor(["types"], { confined: false }),
    "Use only these types and rels when you write concepts.",
  );
}

start(drawOntology);
