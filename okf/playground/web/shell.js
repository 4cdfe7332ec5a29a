// The bar and the footer of every page, and the loop that redraws a page when its address changes.

const pageTitle = document.title;

/** `draw` gets the selected concept, or null. */
function start(draw) {
  let drawnRef;
  function redraw() {
    address = readAddress();
    if (chosenBundle() !== bundleNumber) return location.reload();
    const selected = address.ref ? findConcept(address.ref) : null;
    byId("unknown").hidden = !address.ref || selected !== null;
    byId("unknown").textContent = `No one concept here is called “${address.ref}”. Try the search box.`;
    document.title = [selected !== null && titleOf(selected), pageTitle, facts.about.name]
      .filter(Boolean)
      .join(" · ");
    for (const link of byId("pages").children) link.href = hrefFor({}, link.pathname.split("/").pop());
    showTheme();
    keepingFocus(() => draw(selected));
    if (drawnRef !== address.ref) scrollTo(0, 0);
    drawnRef = address.ref;
    document.documentElement.dataset.ready = "";
  }
  fill(byId("bundle"), bundleNames.length > 1 ? bundleMenu() : facts.about.name);
  fill(
    byId("notices"),
    facts.about.notices.map((notice) => el("span", null, `${notice} `)),
  );
  byId("theme").addEventListener("click", () => adjust({ theme: otherTheme() }));
  bindSearch(byId("search"), byId("matches"));
  document.querySelectorAll("form").forEach(bindControls);
  addEventListener("hashchange", redraw);
  redraw();
}

/** A redraw replaces elements. The focus goes to the one with the same `data-key`, else to the main part. */
function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  if (focused.isConnected) return;
  const twin = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === focused.dataset.key,
  );
  (twin ?? document.querySelector("main")).focus({ preventScroll: true });
}

function bundleMenu() {
  const options = bundleNames.map((name, at) =>
    el("option", { value: at, selected: at === bundleNumber }, name),
  );
  const change = ({ target }) => (location.hash = hashOf({ theme: address.theme, bundle: target.value }));
  return el("select", { "aria-label": "Bundle", change }, options);
}

function otherTheme() {
  const isDark = address.theme
    ? address.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  return isDark ? "light" : "dark";
}

function showTheme() {
  document.documentElement.dataset.theme = address.theme ?? "";
  byId("theme").textContent = otherTheme() === "dark" ? "Dark" : "Light";
  byId("theme").setAttribute("aria-label", `Use the ${otherTheme()} theme`);
}
