// graph.html

const FILTER_NAMES = { type: "Types", rel: "Rels", basis: "Basis" };
const MOST = innerWidth < 600 ? 12 : 22;

/** The address holds what a filter hides, one value to a line. */
const hiddenBy = (name) => new Set(address[`no-${name}`]?.split("\n"));

function drawGraph(selected) {
  const hidden = Object.fromEntries(Object.keys(FILTER_NAMES).map((name) => [name, hiddenBy(name)]));
  const settings = { hops: setting("hops", 1), most: Math.min(setting("most", MOST), 300), hidden };
  const place = selected === null ? (address.in ?? "") : placeOf(selected).split("/").slice(0, -1).join("/");
  const scene = selected === null ? overview(place, settings) : neighbourhood(selected, settings);
  const filtered = sum(Object.values(hidden).map((values) => values.size));
  byId("hops").hidden = selected === null;
  fill(byId("trail"), trail(place));
  for (const name in FILTER_NAMES) drawFilter(name, scene.offered[name], hidden[name]);
  const caption = [
    ...(scene.boxes.length ? scene.caption : ["Nothing is here."]),
    filtered && `${plural(filtered, "filter")} on.`,
  ];
  byId("caption").textContent = caption.filter(Boolean).join(" ");
  fill(
    byId("panel"),
    selected === null ? overviewPanel(scene, place) : conceptPanel(selected),
    graphCommand(selected, settings.hops),
  );
  byId("panel").scrollTop = 0;
  drawScene(scene);
}

function trail(place) {
  const names = place ? place.split("/") : [];
  const step = (name, depth) =>
    el("a", { href: hrefFor({ ref: null, in: names.slice(0, depth).join("/") || null }) }, name);
  return [step("Overview", 0), names.map((name, at) => [" / ", step(name, at + 1)])];
}

function drawFilter(name, offered, hidden) {
  function option(value) {
    const change = () => {
      if (!hidden.delete(value)) hidden.add(value);
      adjust({ [`no-${name}`]: [...hidden].join("\n") || null });
    };
    const box = el("input", {
      type: "checkbox",
      checked: !hidden.has(value),
      "data-key": `${name} ${value}`,
      change,
    });
    return el(
      "label",
      null,
      box,
      el("span", null, value),
      el("span.count", null, figure(offered.get(value) ?? 0)),
    );
  }
  const values = [...new Set([...offered.keys(), ...hidden])].sort();
  byId(`${name}-summary`).textContent = FILTER_NAMES[name] + (hidden.size ? ` (${hidden.size} off)` : "");
  fill(byId(`${name}-filter`), values.length ? values.map(option) : empty("Nothing to filter here."));
}

function graphCommand(selected, hops) {
  if (selected === null)
    return takeAway(
      commandFor(["export", "--format", "graphml"]),
      "Describe how the parts depend on each other.",
    );
  const command = commandFor([
    "export",
    "--format",
    "mermaid",
    "--root",
    argumentFor(selected),
    "--hops",
    hops,
  ]);
  return takeAway(command, "Explain how this concept fits in with its neighbours.");
}

function closeFilters(event) {
  for (const open of document.querySelectorAll(".tools details[open]")) {
    if (event.key === "Escape") open.firstElementChild.focus();
    if (event.key === "Escape" || (event.type === "pointerdown" && !open.contains(event.target)))
      open.open = false;
  }
}

fill(byId("legend"), legend(), el("span.key", null, "╌ a guess"));
for (const name of ["pointerdown", "keydown"]) addEventListener(name, closeFilters);
bindCamera();
start(drawGraph);
