// How a concept and a command look on every page.

const GROUP_NAMES = { code: "Code", test: "Tests", system: "Systems", knowledge: "Knowledge" };
const USUAL_STATUSES = ["accepted", "active", "completed", "stable"];
// Each group has a shape as well as a colour.
const SHAPES = {
  code: "M-4.5-4.5h9v9h-9z",
  test: "M0-5.5l5.5 10h-11z",
  system: "M0-6l6 6-6 6-6-6z",
  knowledge: "M0-5a5 5 0 1 0 .01 0z",
  folder: "M-6-5h5l1.5 2h5.5v8h-12z",
};

const shapeOf = (concept) => (isCatalog(concept) ? "folder" : kindOf(concept).group);
const mark = (shape, attributes) => svg(`path.mark.${shape}`, { d: SHAPES[shape], ...attributes });
const glyph = (shape) => svg("svg.glyph", { viewBox: "-7 -7 14 14", "aria-hidden": "true" }, mark(shape));
const legend = () =>
  Object.entries(GROUP_NAMES).map(([group, name]) => el("span.key", null, glyph(group), name));

/** A long path or name, which then wraps between its words. */
const breakable = (text) => text.split(/(?<=\w(?:[/._]|::))/).map((part, at) => [at > 0 && el("wbr"), part]);
const nameElement = (concept, spec, attributes) =>
  isCode(concept)
    ? el(`${spec}.mono`, attributes, breakable(titleOf(concept)))
    : el(spec, attributes, titleOf(concept));

function conceptLink(concept, page = "") {
  const href = hrefFor({ ref: idOf(concept) }, page);
  return nameElement(concept, "a.name", { href, title: refOf(concept) });
}

/** Trust, staleness and status. In a list, trust is only its ticks, and a usual status goes unsaid. */
function marksOf(concept, { inFull = false } = {}) {
  const { trust, stale, status } = kindOf(concept);
  const ticks = { "machine-confirmed": "✓", "human-reviewed": "✓✓" }[trust];
  const brief = { role: "img", "aria-label": trust, title: trust };
  return [
    ticks && (inFull ? tag(`${ticks} ${trust}`, "good") : el("span.tag.good", brief, ticks)),
    stale && tag("! stale", "bad"),
    status && (inFull || !USUAL_STATUSES.includes(status)) && tag(status),
  ];
}

/** A description, in which backticks mark code. */
const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", null, part) : part));

/** A concept on a line or two. `lead` goes before its name and `extra` at the far end. */
function card(concept, { lead, extra, page, name = conceptLink(concept, page), brief = false } = {}) {
  const place = symbolOf(concept) ? pathOf(concept) : "";
  const description = descriptionOf(concept);
  return el(
    "div.card",
    { "data-id": idOf(concept) },
    glyph(shapeOf(concept)),
    el(
      "div.what",
      null,
      el("div.line", null, lead, name, el("span.type", null, typeOf(concept)), marksOf(concept)),
      !brief && el("div.about", null, place, place && description && " · ", withCode(description)),
    ),
    extra && el("div.extra", null, extra),
  );
}

/** A concept as a heading, with the ways to the other pages. */
function headline(concept, level = "h1") {
  const ways = ["Graph", "Pack", "Impact"].filter((page) => page !== pageTitle);
  const way = (page) =>
    el("a.button", { href: hrefFor({ ref: idOf(concept) }, `${page.toLowerCase()}.html`) }, page);
  return el(
    "div.headline",
    { "data-id": idOf(concept) },
    el(
      "div.line",
      null,
      glyph(shapeOf(concept)),
      el("span.type", null, typeOf(concept)),
      marksOf(concept, { inFull: true }),
    ),
    nameElement(concept, level),
    el("p.ref.mono", null, refOf(concept)),
    descriptionOf(concept) && el("p.description", null, withCode(descriptionOf(concept))),
    el("p.ways", null, ways.map(way)),
  );
}

const shellWord = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

/** An okf command that reads what this page holds. Without `confined`, it takes no --only. */
function commandFor(words, { confined = true } = {}) {
  const { flags } = facts.about;
  const own = !confined && flags.includes("--only") ? flags.slice(0, flags.indexOf("--only")) : flags;
  return ["okf", ...words.flat(), ...own].map((word) => shellWord(String(word))).join(" ");
}

/** A concept as an argument, which must not be taken for a flag. */
const argumentFor = (concept) => (refOf(concept).startsWith("-") ? `/${idOf(concept)}.md` : refOf(concept));

/** The command, and the prompt that has an agent run it and then do `task`. */
function takeAway(command, task) {
  return el(
    "div.take",
    null,
    copyable("Command", el("code", { id: "command" }, breakable(command))),
    copyable("Agent prompt", el("p", { id: "prompt" }, breakable(`Run \`${command}\`. ${task}`))),
  );
}

function copyable(label, content) {
  async function copy() {
    try {
      await navigator.clipboard.writeText(content.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(content);
      button.textContent = "Selected: press Ctrl+C";
    }
  }
  const name = `Copy the ${label.toLowerCase()}`;
  const button = el(
    "button",
    { type: "button", "aria-label": name, "aria-live": "polite", click: copy },
    "Copy",
  );
  return el("div.copyable", null, el("div", null, el("span.label", null, label), button), content);
}
